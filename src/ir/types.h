// Makes and inspects types. Equal types have equal ids, except that each identified struct is its own type.
#ifndef DXK_IR_TYPES_H
#define DXK_IR_TYPES_H

#include "base/buffer.h"
#include "ir/module.h"

static inline const IrTypeInfo *ir_type(const IrModule *module, IrType type) {
  return &module->types.items[type];
}

// Constructors copy their lists and do not check that the parts make a legal type.
IrType ir_integer_type(IrModule *module, uint32_t bits);
IrType ir_pointer_type(IrModule *module, IrType pointee, uint32_t address_space);
IrType ir_array_type(IrModule *module, IrType element, uint64_t count);
IrType ir_vector_type(IrModule *module, IrType element, uint32_t count);
IrType ir_struct_type(IrModule *module, const IrType *members, uint32_t count, bool packed);
IrType ir_function_type(IrModule *module, IrType result, const IrType *parameters, uint32_t count,
                        bool variadic);
IrType ir_foreign_type(IrModule *module, String name);

// `parameters` holds the types and then the integers.
IrType ir_target_type(IrModule *module, String name, const uint32_t *parameters, uint32_t type_count,
                      uint16_t number_count);

// A new identified struct, opaque until it gets a body. The name may be empty; a taken one gets a suffix.
IrType ir_identified_struct(IrModule *module, String name);
void ir_name_struct(IrModule *module, IrType type, String name);
void ir_define_struct(IrModule *module, IrType type, const IrType *members, uint32_t count, bool packed);

// The identified struct with this name, or 0.
IrType ir_find_struct(const IrModule *module, String name);

// A pointer to `pointee` in the module's dialect: typed for DXIL, otherwise opaque.
static inline IrType ir_pointer_to(IrModule *module, IrType pointee, uint32_t address_space) {
  return ir_pointer_type(module, module->dialect == IR_DIALECT_DXIL ? pointee : 0, address_space);
}

// One of the integer and floating-point types that every module starts with.
static inline bool ir_is_basic_scalar(IrType type) {
  return type >= IR_I1 && type <= IR_DOUBLE;
}

static inline IrTypeKind ir_type_kind(const IrModule *module, IrType type) {
  return (IrTypeKind)ir_type(module, type)->kind;
}

// A vector's element; any other type itself.
static inline IrType ir_scalar_type(const IrModule *module, IrType type) {
  return ir_type_kind(module, type) == IR_TYPE_VECTOR ? ir_type(module, type)->element : type;
}

// A vector's length; 1 for any other type.
static inline uint32_t ir_lane_count(const IrModule *module, IrType type) {
  return ir_type_kind(module, type) == IR_TYPE_VECTOR ? (uint32_t)ir_type(module, type)->count : 1;
}

// The width of an integer or floating-point type; 0 for any other.
static inline uint32_t ir_bit_width(const IrModule *module, IrType type) {
  const IrTypeInfo *info = ir_type(module, type);
  return info->kind == IR_TYPE_INTEGER || info->kind == IR_TYPE_FLOAT ? (uint32_t)info->count : 0;
}

// Whether it is an array, a vector or a struct.
static inline bool ir_is_composite(const IrModule *module, IrType type) {
  return ir_type_kind(module, type) >= IR_TYPE_ARRAY && ir_type_kind(module, type) <= IR_TYPE_STRUCT;
}

// The type of element `index` of a composite, or 0. Only a struct's index is checked against its count.
static inline IrType ir_member_type(const IrModule *module, IrType type, uint64_t index) {
  const IrTypeInfo *info = ir_type(module, type);
  if (info->kind == IR_TYPE_STRUCT)
    return index < info->count ? info->members[index] : 0;
  return info->kind == IR_TYPE_ARRAY || info->kind == IR_TYPE_VECTOR ? info->element : 0;
}

// `scalar`, or a vector of it if `shape` is a vector.
IrType ir_shaped_like(IrModule *module, IrType scalar, IrType shape);

// Appends the type as IR text spells it. An identified struct without a name is "%" and its id.
void ir_write_type(const IrModule *module, IrType type, Buffer *out);

// Appends the part of an identifier after its sigil, quoted and escaped where LLVM would.
void ir_write_name(String name, Buffer *out);

// Appends text with LLVM's \XX escapes, without the quotes around it.
void ir_write_escaped(String text, Buffer *out);

// The type's text for a message; it lives as long as the context.
COLD const char *ir_type_text(const IrModule *module, IrType type);

#endif
