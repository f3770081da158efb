// Makes and inspects constants. Equal constants have equal ids. Nothing here folds an expression.
#ifndef DXK_IR_CONSTANTS_H
#define DXK_IR_CONSTANTS_H

#include "ir/types.h"

// The entry of a constant; for any other value, entry 0, whose kind is IR_CONSTANT_NONE.
static inline const IrConstant *ir_constant(const IrModule *module, IrValue value) {
  return &module->constants.items[ir_is_constant(value) ? ir_index(value) : 0];
}

// `bits` is cut to the type's width.
IrValue ir_integer(IrModule *module, IrType type, uint64_t bits);
IrValue ir_float_bits(IrModule *module, IrType type, uint64_t bits);

// Rounds `value` to the type.
IrValue ir_float(IrModule *module, IrType type, double value);

static inline IrValue ir_i32(IrModule *module, uint32_t value) {
  IrValue cached = value < COUNT_OF(module->small_integers) ? module->small_integers[value] : 0;
  return cached ? cached : ir_integer(module, IR_I32, value);
}

static inline IrValue ir_bool(IrModule *module, bool value) {
  return ir_integer(module, IR_I1, value);
}

// Zero of any type.
IrValue ir_null(IrModule *module, IrType type);
IrValue ir_undef(IrModule *module, IrType type);
IrValue ir_poison(IrModule *module, IrType type);

// As in LLVM, elements that are all zero, all undef or all poison give that constant of the whole type.
IrValue ir_aggregate(IrModule *module, IrType type, const IrValue *elements, uint32_t count);

// Takes opcode, flags, type and detail from `shape`.
IrValue ir_expression(IrModule *module, IrInstruction shape, const IrValue *operands, uint32_t count);
IrValue ir_metadata_operand(IrModule *module, IrMetadata node);

// Element `index` of an aggregate, null, undef or poison constant; 0 if there is none.
IrValue ir_constant_element(IrModule *module, IrValue value, uint64_t index);

// Whether `value` is an integer constant; if so, stores it zero-extended.
static inline bool ir_as_integer(const IrModule *module, IrValue value, uint64_t *bits) {
  const IrConstant *constant = ir_constant(module, value);
  if (constant->kind == IR_CONSTANT_INTEGER)
    *bits = constant->bits;
  return constant->kind == IR_CONSTANT_INTEGER;
}

// The value of an integer constant, sign-extended.
static inline int64_t ir_signed_value(const IrModule *module, const IrConstant *constant) {
  return sign_extend(constant->bits, ir_type(module, constant->type)->count);
}

// The value of a floating-point constant.
double ir_float_value(const IrModule *module, const IrConstant *constant);

// True for poison too.
static inline bool ir_is_undef(const IrModule *module, IrValue value) {
  unsigned kind = ir_constant(module, value)->kind;
  return kind == IR_CONSTANT_UNDEF || kind == IR_CONSTANT_POISON;
}

// Whether every bit is zero.
static inline bool ir_is_null(const IrModule *module, IrValue value) {
  const IrConstant *constant = ir_constant(module, value);
  bool scalar = constant->kind == IR_CONSTANT_INTEGER || constant->kind == IR_CONSTANT_FLOAT;
  return scalar ? constant->bits == 0 : constant->kind == IR_CONSTANT_NULL;
}

// These give NULL if the value is something else.
static inline IrGlobal *ir_as_global(const IrModule *module, IrValue value) {
  const IrConstant *constant = ir_constant(module, value);
  return constant->kind == IR_CONSTANT_GLOBAL ? constant->global : nullptr;
}

static inline IrFunction *ir_as_function(const IrModule *module, IrValue value) {
  const IrConstant *constant = ir_constant(module, value);
  return constant->kind == IR_CONSTANT_FUNCTION ? constant->function : nullptr;
}

#endif
