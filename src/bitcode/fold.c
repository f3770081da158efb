// LLVM 3.7's reader simplifies each constant expression as it makes it, and DXC sees only the result.
#include "bitcode/reader.h"

// Whether it gives a number from numbers alone. LLVM would work it out, so no producer writes one.
static bool is_arithmetic(const IrModule *module, IrType result, const IdVector *operands) {
  for (uint32_t index = 0; index < operands->count; index++) {
    const IrConstant *operand = ir_constant(module, operands->items[index]);
    if (operand->kind == IR_CONSTANT_EXPRESSION || !ir_bit_width(module, operand->type))
      return false;
  }
  return ir_bit_width(module, result) != 0;
}

// How many first members lead from what one pointer points to, to what the other does; 0 if none do.
static uint32_t depth_of_start(const IrModule *module, IrType outer, IrType inner) {
  const IrTypeInfo *from = ir_type(module, outer), *to = ir_type(module, inner);
  if (from->kind != IR_TYPE_POINTER || from->count != to->count)
    return 0;
  IrType type = from->element;
  for (uint32_t depth = 1; type && depth < DXK_MOST_NESTING; depth++)
    if ((type = ir_member_type(module, type, 0)) == to->element)
      return depth;
  return 0;
}

// A cast to the start of an aggregate becomes the getelementptr that says the same.
static IrValue fold_pointer_cast(Reader *reader, IrInstruction shape, IdVector *operands) {
  IrModule *module = reader->module;
  const IrConstant *inner = ir_constant(module, operands->items[0]);
  if (inner->kind == IR_CONSTANT_EXPRESSION && inner->opcode == IR_BITCAST)
    operands->items[0] = inner->operands[0];
  IrType source = ir_constant(module, operands->items[0])->type;
  if (source == shape.type)
    return operands->items[0];
  uint32_t depth = depth_of_start(module, source, shape.type);
  if (depth) {
    shape = (IrInstruction){IR_GEP, .flags = IR_IN_BOUNDS, .type = shape.type,
                            .detail = ir_type(module, source)->element};
    while (operands->count < depth + 2)
      if (!VECTOR_PUSH(reader->context, operands, ir_i32(module, 0)))
        return 0;
  }
  return ir_expression(module, shape, operands->items, operands->count);
}

IrValue bitcode_fold(Reader *reader, IrInstruction shape, IdVector *operands) {
  IrModule *module = reader->module;
  if (reader->options & BITCODE_VALIDATING && is_arithmetic(module, shape.type, operands))
    return stream_fail(&reader->stream, "expected a number, found a constant %s that is not worked out",
                       ir_opcode_name(shape.opcode));
  if (ir_type_kind(module, shape.type) == IR_TYPE_POINTER && shape.opcode != IR_SELECT) {
    if (ir_is_undef(module, operands->items[0]))
      return ir_undef(module, shape.type);
    if (shape.opcode == IR_BITCAST)
      return fold_pointer_cast(reader, shape, operands);
  }
  return ir_expression(module, shape, operands->items, operands->count);
}
