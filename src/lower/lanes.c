// Takes constants and whole vectors apart into lanes, and puts vectors together.
#include "lower/translator.h"

// DXIL forbids reading undef, and zero is as good a value for it as any.
static IrValue legal_constant(Translator *translator, IrValue value, IrType type) {
  IrModule *module = translator->module;
  const IrConstant *constant = ir_constant(module, value);
  IrType legal = lower_legal_type(translator->lowering, lower_is_handle(module, type) ? IR_I32 : type);
  if (constant->kind == IR_CONSTANT_EXPRESSION)
    return lower_fail(translator->lowering, "a constant %s expression cannot be lowered",
                      ir_opcode_name(constant->opcode));
  if (ir_is_undef(module, value) && ir_type_kind(module, type) == IR_TYPE_STRUCT)
    return ir_undef(module, type);
  if (ir_is_undef(module, value) || constant->kind == IR_CONSTANT_NULL)
    return ir_null(module, legal);
  return legal == type ? value : ir_integer(module, legal, constant->bits);
}

// A wide constant either lists its words, or holds 64 bits that are sign-extended.
static IrValue *write_words(Translator *translator, IrValue value, Leaves words, IrValue *next) {
  IrModule *module = translator->module;
  const IrConstant *constant = ir_constant(module, value);
  for (uint32_t index = 0; index < words.count; index++) {
    uint64_t bits = constant->kind != IR_CONSTANT_INTEGER ? 0
                    : index < 2                           ? constant->bits >> 32 * index
                                                          : 0 - (constant->bits >> 63);
    if (constant->kind == IR_CONSTANT_AGGREGATE && index < constant->operand_count)
      ir_as_integer(module, constant->operands[index], &bits);
    IrType type = words.items[index].type;
    *next++ = legal_constant(
        translator, constant->kind == IR_CONSTANT_EXPRESSION ? value : ir_integer(module, type, bits), type);
  }
  return next;
}

static IrValue *write_constant(Translator *translator, IrValue value, IrType type, IrValue *next) {
  IrModule *module = translator->module;
  Leaves leaves = lower_leaves(translator->lowering, type);
  if (!leaves.count || ir_bit_width(module, type) > 64)
    return write_words(translator, value, leaves, next);
  if (!ir_is_composite(module, type) || lower_is_indivisible(translator->lowering, type) ||
      ir_constant(module, value)->kind == IR_CONSTANT_EXPRESSION) {
    *next = legal_constant(translator, value, type);
    return next + 1;
  }
  for (uint64_t index = 0; index < ir_type(module, type)->count && context_ok(module->context); index++)
    next = write_constant(translator, ir_constant_element(module, value, index),
                          ir_member_type(module, type, index), next);
  return next;
}

Lanes constant_lanes(Translator *translator, IrValue constant) {
  IrType type = old_type(translator, constant);
  uint32_t count = lower_leaves(translator->lowering, type).count;
  IrValue *items = ARENA_NEW(&translator->arena, IrValue, count);
  if (!items)
    return (Lanes){};
  write_constant(translator, constant, type, items);
  return (Lanes){items, count};
}

IrValue join_lanes(Translator *translator, Lanes lanes, IrType type) {
  IrModule *module = translator->module;
  if (ir_type_kind(module, type) != IR_TYPE_VECTOR)
    return lane_at(lanes, 0);
  uint32_t constants = 0;
  while (constants < lanes.count && ir_is_constant(lanes.items[constants]))
    constants++;
  if (constants == lanes.count)
    return ir_aggregate(module, type, lanes.items, lanes.count);
  IrValue vector = ir_undef(module, type);
  for (uint32_t index = 0; index < lanes.count; index++)
    vector = ir_emit(&translator->builder, (IrInstruction){IR_INSERTELEMENT, .type = type},
                     (IrValue[]){vector, lanes.items[index], ir_i32(module, index)}, 3);
  return vector;
}

void split_lanes(Translator *translator, IrValue value, IrValue *lanes, uint32_t count) {
  IrType type = new_type(translator, value), element = ir_scalar_type(translator->module, type);
  for (uint32_t index = 0; index < count; index++)
    lanes[index] = type == element
                       ? value
                       : ir_emit(&translator->builder, (IrInstruction){IR_EXTRACTELEMENT, .type = element},
                                 (IrValue[]){value, ir_i32(translator->module, index)}, 2);
}
