// Translates what moves values between lanes or combines lanes.
#include "lower/translator.h"

static void copy_lanes(IrValue *target, Lanes source, uint32_t first, uint32_t count) {
  for (uint32_t index = 0; index < count; index++)
    target[index] = lane_at(source, first + index);
}

// How many lanes one element of the first operand takes: one, unless it is a wide integer.
static uint32_t element_lanes(Translator *translator) {
  IrType vector = old_type(translator, old_operands(translator)[0]);
  return lower_leaves(translator->lowering, ir_scalar_type(translator->module, vector)).count;
}

// An index that is not constant becomes a chain of selects, which keeps the vector in registers.
static void extract_element(Translator *translator, Lanes vector, IrValue index, IrValue *results) {
  uint32_t size = element_lanes(translator);
  uint64_t constant = 0;
  bool known = ir_as_integer(translator->module, index, &constant);
  copy_lanes(results, vector, (uint32_t)MINIMUM(constant * size, vector.count - size), size);
  for (uint32_t lane = size; !known && lane < vector.count; lane++) {
    IrValue chosen =
        emit_compare_with(translator, IR_ICMP_EQ, emit_resize(translator, index, IR_I32, false), lane / size);
    results[lane % size] = emit_select(translator, chosen, vector.items[lane], results[lane % size]);
  }
}

static void insert_element(Translator *translator, Lanes vector, Lanes element, IrValue index,
                           IrValue *results) {
  uint64_t constant;
  bool known = ir_as_integer(translator->module, index, &constant);
  index = known ? 0 : emit_resize(translator, index, IR_I32, false);
  for (uint32_t lane = 0; lane < vector.count && element.count; lane++) {
    IrValue value = element.items[lane % element.count];
    results[lane] =
        known
            ? (constant == lane / element.count ? value : vector.items[lane])
            : emit_select(translator, emit_compare_with(translator, IR_ICMP_EQ, index, lane / element.count),
                          value, vector.items[lane]);
  }
}

static void shuffle(Translator *translator, Lanes first, IrValue *results, uint32_t count) {
  const IrValue *operands = old_operands(translator);
  uint32_t size = element_lanes(translator);
  Lanes second = {};
  for (uint32_t lane = 0; lane < count && first.count; lane += size) {
    uint64_t element = 0;
    ir_as_integer(translator->module, ir_constant_element(translator->module, operands[2], lane / size),
                  &element);
    uint32_t source = (uint32_t)element * size;
    if (source >= first.count && !second.count)
      second = lanes_of(translator, operands[1]);
    copy_lanes(results + lane, source < first.count ? first : second, source % first.count, size);
  }
}

static void access_member(Translator *translator, Lanes aggregate, IrValue *results, uint32_t count) {
  const IrInstruction *instruction = translator->instruction;
  const IrValue *operands = old_operands(translator);
  bool inserts = instruction->opcode == IR_INSERTVALUE;
  IrType type = old_type(translator, operands[0]);
  uint32_t first = 0, index = inserts ? 2 : 1;
  for (; index < instruction->operand_count && !lower_is_indivisible(translator->lowering, type); index++) {
    first += lower_first_leaf(translator->lowering, type, ir_index(operands[index]));
    type = ir_member_type(translator->module, type, ir_index(operands[index]));
  }
  if (index < instruction->operand_count && inserts) {
    lower_fail(translator->lowering, "DXIL cannot change a member of %s",
               ir_type_text(translator->module, type));
  } else if (index < instruction->operand_count) {
    IrValue member = lane_at(aggregate, first);
    for (; index < instruction->operand_count; index++)
      member = ir_extract_value(&translator->builder, member, ir_index(operands[index]));
    split_lanes(translator, member, results, count);
  } else if (!inserts) {
    copy_lanes(results, aggregate, first, count);
  } else {
    copy_lanes(results, aggregate, 0, count);
    if (lower_is_handle(translator->module, type) && !lower_is_padding(translator->module, type))
      results[first] = pack_handle(translator, address_of(translator, operands[1]));
    else
      copy_lanes(results + first, lanes_of(translator, operands[1]), 0,
                 lower_leaves(translator->lowering, type).count);
  }
}

void translate_vector(Translator *translator, IrValue *results) {
  const IrValue *operands = old_operands(translator);
  Lanes first = lanes_of(translator, operands[0]);
  uint32_t count = lower_leaves(translator->lowering, translator->instruction->type).count;
  if (!context_ok(translator->module->context))
    return;
  switch (translator->instruction->opcode) {
  case IR_EXTRACTELEMENT:
    extract_element(translator, first, scalar_of(translator, operands[1]), results);
    break;
  case IR_INSERTELEMENT:
    insert_element(translator, first, lanes_of(translator, operands[1]), scalar_of(translator, operands[2]),
                   results);
    break;
  case IR_SHUFFLEVECTOR: shuffle(translator, first, results, count); break;
  case IR_BITCAST:
    repack_lanes(translator, first, old_type(translator, operands[0]), translator->instruction->type,
                 results);
    break;
  default: access_member(translator, first, results, count); break;
  }
}

// A floating-point reduction has its starting value before the vector.
void expand_reduce(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t opcode) {
  bool has_start = ir_is_float_binary(opcode);
  Lanes lanes = lanes_of(translator, old_arguments[has_start]);
  IrValue total = scalar_of(translator, old_arguments[0]);
  for (uint32_t lane = !has_start; lane < lanes.count; lane++)
    total = emit_binary(translator, opcode, total, lanes.items[lane]);
  results[0] = emit_wrap(translator, total, translator->instruction->type);
}

void expand_reduce_with_op(Translator *translator, const IrValue *old_arguments, IrValue *results,
                           uint32_t op) {
  IrType type = translator->instruction->type;
  Lanes lanes = lanes_of(translator, old_arguments[0]);
  IrValue total = 0;
  for (uint32_t lane = 0; lane < lanes.count; lane++) {
    IrValue value =
        op == OP_IMAX || op == OP_IMIN ? emit_signed(translator, lanes.items[lane], type) : lanes.items[lane];
    total = lane ? EMIT_OP(translator, op, new_type(translator, value), total, value) : value;
  }
  results[0] = emit_wrap(translator, total, type);
}

void expand_any_or_all(Translator *translator, const IrValue *old_arguments, IrValue *results,
                       uint32_t opcode) {
  Lanes lanes = lanes_of(translator, old_arguments[0]);
  for (uint32_t lane = 0; lane < lanes.count; lane++) {
    IrValue truth = lanes.items[lane];
    IrType type = new_type(translator, truth);
    if (type != IR_I1)
      truth = emit_compare(translator,
                           ir_type_kind(translator->module, type) == IR_TYPE_FLOAT ? IR_FCMP_UNE : IR_ICMP_NE,
                           truth, ir_null(translator->module, type));
    results[0] = lane ? emit_binary(translator, opcode, results[0], truth) : truth;
  }
}

// `op` multiplies and adds.
void expand_dot(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t op) {
  Lanes left = lanes_of(translator, old_arguments[0]), right = lanes_of(translator, old_arguments[1]);
  IrType type = new_type(translator, lane_at(left, 0));
  if ((type == IR_FLOAT || type == IR_HALF) && left.count >= 2 && left.count <= 4) {
    IrValue arguments[8];
    copy_lanes(arguments, left, 0, left.count);
    copy_lanes(arguments + left.count, right, 0, left.count);
    results[0] = emit_op(translator, OP_DOT2 + left.count - 2, type, arguments, 2 * left.count);
    return;
  }
  IrValue total =
      emit_binary(translator, op == OP_FMAD ? IR_FMUL : IR_MUL, lane_at(left, 0), lane_at(right, 0));
  for (uint32_t lane = 1; lane < left.count; lane++)
    total = EMIT_OP(translator, op, type, left.items[lane], lane_at(right, lane), total);
  results[0] =
      emit_wrap(translator, total, ir_scalar_type(translator->module, translator->instruction->type));
}
