// What is left of a constant address once LLVM's reader has folded it, which is all that DXC judges.
#include "validate/code_checker.h"

static bool keeps_position(const IrModule *module, const IrConstant *constant) {
  if (constant->kind != IR_CONSTANT_EXPRESSION ||
      (constant->opcode != IR_BITCAST && constant->opcode != IR_ADDRSPACECAST && constant->opcode != IR_GEP))
    return false;
  for (uint32_t i = 1; i < constant->operand_count; i++)
    if (!ir_is_null(module, constant->operands[i]))
      return false;
  return true;
}

// LLVM's reader folds away an expression that changes neither an address nor its type.
IrValue code_fold_address(const IrModule *module, IrValue address) {
  IrValue base = address;
  while (keeps_position(module, ir_constant(module, base)))
    base = ir_constant(module, base)->operands[0];
  return ir_constant(module, base)->type == ir_constant(module, address)->type ? base : address;
}

// Whether `step` more elements are within what the getelementptr's last index selects from.
static bool has_room_for(const IrModule *module, const IrConstant *address, IrValue step) {
  const IrConstant *number = ir_constant(module, step);
  if (number->kind != IR_CONSTANT_INTEGER)
    return false;
  uint64_t elements = (uint64_t)ir_signed_value(module, number);
  if (!elements || address->operand_count <= 2)
    return true;
  IrType type = address->detail;
  for (uint32_t i = 2; i + 1 < address->operand_count; i++) {
    const IrConstant *index = ir_constant(module, address->operands[i]);
    type = ir_member_type(module, type,
                          index->kind == IR_CONSTANT_INTEGER ? (uint64_t)ir_signed_value(module, index) : 0);
  }
  return ir_type_kind(module, type) != IR_TYPE_STRUCT && elements < ir_type(module, type)->count;
}

// LLVM's reader makes one getelementptr of two where it can.
static bool merges_with_base(const IrModule *module, const IrConstant *expression, const IrConstant *base) {
  return base->kind == IR_CONSTANT_EXPRESSION && expression->opcode == IR_GEP &&
         (expression->operand_count < 2 ||
          (base->opcode == IR_GEP && has_room_for(module, base, expression->operands[1])));
}

bool code_has_undef_operand(const IrModule *module, const IrConstant *expression) {
  for (;;) {
    for (uint32_t i = 0; i < expression->operand_count; i++)
      if (ir_is_undef(module, expression->operands[i]))
        return true;
    const IrConstant *base = ir_constant(module, expression->operands[0]);
    if (!merges_with_base(module, expression, base))
      return false;
    expression = base;
  }
}
