#include "ir/constants.h"

#include "base/floats.h"

// The caller fills in the entry.
static IrValue add_constant(IrModule *module, uint64_t hash) {
  uint32_t index = module->constants.count;
  if (!IR_TABLE_RESERVE(module, constants, 1) ||
      !table_add(module->context, &module->constant_table, hash, index))
    return 0;
  module->constants.count++;
  return ir_tagged(IR_TAG_CONSTANT, index);
}

// A constant without operands.
static ALWAYS_INLINE IrValue intern_leaf(IrModule *module, IrConstantKind kind, IrType type, uint32_t detail,
                                         uint64_t bits) {
  uint64_t hash = hash_mix(hash_mix(key_of_pair(detail, type << 4 | kind), 0), bits);
  TableSearch search = table_search(&module->constant_table, hash);
  for (uint32_t index; (index = table_next(&module->constant_table, &search));) {
    const IrConstant *known = &module->constants.items[index];
    if (known->kind == kind && known->type == type && known->bits == bits && known->detail == detail)
      return ir_tagged(IR_TAG_CONSTANT, index);
  }
  IrValue value = add_constant(module, hash);
  if (value)
    module->constants.items[ir_index(value)] =
        (IrConstant){(uint8_t)kind, .type = type, .detail = detail, .bits = bits};
  return value;
}

static IrValue intern_compound(IrModule *module, IrConstant constant) {
  size_t size = constant.operand_count * sizeof(IrValue);
  uint64_t hash = hash_bytes(hash_mix(constant.opcode, key_of_pair(constant.type, constant.detail)),
                             constant.operands, size);
  TableSearch search = table_search(&module->constant_table, hash);
  for (uint32_t index; (index = table_next(&module->constant_table, &search));) {
    const IrConstant *known = &module->constants.items[index];
    if (known->kind == constant.kind && known->type == constant.type && known->opcode == constant.opcode &&
        known->flags == constant.flags && known->detail == constant.detail &&
        known->operand_count == constant.operand_count &&
        (!size || memcmp(known->operands, constant.operands, size) == 0))
      return ir_tagged(IR_TAG_CONSTANT, index);
  }
  constant.operands = arena_copy(&module->context->arena, constant.operands, size, 1);
  IrValue value = constant.operands ? add_constant(module, hash) : 0;
  if (value)
    module->constants.items[ir_index(value)] = constant;
  return value;
}

IrValue ir_integer(IrModule *module, IrType type, uint64_t bits) {
  bits = low_bits(bits, ir_type(module, type)->count);
  if (type != IR_I32 || bits >= COUNT_OF(module->small_integers))
    return intern_leaf(module, IR_CONSTANT_INTEGER, type, 0, bits);
  // The small ones are found through their own array and stay out of the hash table.
  if (!module->small_integers[bits] && IR_TABLE_RESERVE(module, constants, 1)) {
    module->small_integers[bits] = ir_tagged(IR_TAG_CONSTANT, module->constants.count);
    module->constants.items[module->constants.count++] =
        (IrConstant){IR_CONSTANT_INTEGER, .type = type, .bits = bits};
  }
  return module->small_integers[bits];
}

IrValue ir_float_bits(IrModule *module, IrType type, uint64_t bits) {
  return intern_leaf(module, IR_CONSTANT_FLOAT, type, 0, low_bits(bits, ir_type(module, type)->count));
}

IrValue ir_float(IrModule *module, IrType type, double value) {
  if (ir_type_kind(module, type) != IR_TYPE_FLOAT)
    return 0;
  return ir_float_bits(module, type, float_convert(double_to_bits(value), 64, ir_bit_width(module, type)));
}

double ir_float_value(const IrModule *module, const IrConstant *constant) {
  if (constant->kind != IR_CONSTANT_FLOAT)
    return 0;
  return double_from_bits(float_convert(constant->bits, ir_bit_width(module, constant->type), 64));
}

IrValue ir_null(IrModule *module, IrType type) {
  switch (ir_type_kind(module, type)) {
  case IR_TYPE_INTEGER: return ir_integer(module, type, 0);
  case IR_TYPE_FLOAT: return ir_float_bits(module, type, 0);
  default: return intern_leaf(module, IR_CONSTANT_NULL, type, 0, 0);
  }
}

IrValue ir_undef(IrModule *module, IrType type) {
  return intern_leaf(module, IR_CONSTANT_UNDEF, type, 0, 0);
}

IrValue ir_poison(IrModule *module, IrType type) {
  return intern_leaf(module, IR_CONSTANT_POISON, type, 0, 0);
}

IrValue ir_aggregate(IrModule *module, IrType type, const IrValue *elements, uint32_t count) {
  bool null = true, undef = true, poison = true;
  for (uint32_t index = 0; index < count && (null || undef || poison); index++) {
    unsigned kind = ir_constant(module, elements[index])->kind;
    null &= ir_is_null(module, elements[index]);
    undef &= kind == IR_CONSTANT_UNDEF;
    poison &= kind == IR_CONSTANT_POISON;
  }
  if (null || undef || poison)
    return null ? ir_null(module, type) : undef ? ir_undef(module, type) : ir_poison(module, type);
  return intern_compound(module, (IrConstant){IR_CONSTANT_AGGREGATE, .type = type, .operand_count = count,
                                              .operands = elements});
}

IrValue ir_expression(IrModule *module, IrInstruction shape, const IrValue *operands, uint32_t count) {
  return intern_compound(module, (IrConstant){IR_CONSTANT_EXPRESSION, shape.opcode, shape.flags, shape.type,
                                              shape.detail, count, .operands = operands});
}

IrValue ir_metadata_operand(IrModule *module, IrMetadata node) {
  return intern_leaf(module, IR_CONSTANT_METADATA, IR_METADATA, node, 0);
}

IrValue ir_constant_element(IrModule *module, IrValue value, uint64_t index) {
  const IrConstant *constant = ir_constant(module, value);
  IrType element = ir_member_type(module, constant->type, index);
  if (!element || index >= ir_type(module, constant->type)->count)
    return 0;
  switch (constant->kind) {
  case IR_CONSTANT_AGGREGATE: return index < constant->operand_count ? constant->operands[index] : 0;
  case IR_CONSTANT_NULL: return ir_null(module, element);
  case IR_CONSTANT_UNDEF: return ir_undef(module, element);
  case IR_CONSTANT_POISON: return ir_poison(module, element);
  default: return 0;
  }
}
