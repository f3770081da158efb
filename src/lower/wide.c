// Translates arithmetic on integers of more than 64 bits, which an optimiser makes out of vectors and copies.
// Such an integer is a list of 32-bit words, the lowest first.
#include "lower/translator.h"

typedef struct Wide {
  IrValue words[DXK_MOST_INTEGER_WIDTH / 32];
  uint32_t count;
} Wide;

// Element `element` of an old operand, extended to `count` words.
static Wide read_wide(Translator *translator, IrValue old, uint32_t element, uint32_t count, bool is_signed) {
  IrType type = ir_scalar_type(translator->module, old_type(translator, old));
  Leaves leaves = lower_leaves(translator->lowering, type);
  Lanes lanes = lanes_of(translator, old);
  Piece pieces[DXK_MOST_INTEGER_WIDTH / 32];
  for (uint32_t index = 0; index < leaves.count; index++)
    pieces[index] =
        (Piece){lane_at(lanes, element * leaves.count + index), leaves.items[index].type, 32 * index};
  uint32_t width = ir_bit_width(translator->module, type);
  IrValue sign =
      is_signed ? emit_resize(translator, gather_bits(translator, pieces, leaves.count, width - 1, IR_I1),
                              IR_I32, true)
                : ir_i32(translator->module, 0);
  Wide wide = {.count = count};
  for (uint32_t index = 0; index < count; index++) {
    wide.words[index] =
        32 * index < width ? gather_bits(translator, pieces, leaves.count, 32 * index, IR_I32) : sign;
    if (index == width / 32 && width % 32)
      wide.words[index] = emit_binary(translator, IR_OR, wide.words[index],
                                      emit_binary_with(translator, IR_SHL, sign, width % 32));
  }
  return wide;
}

// `fill` is what lies above the top word.
static Wide shift_by_constant(Translator *translator, const Wide *value, int64_t right, IrValue fill) {
  Wide shifted = {.count = value->count};
  for (uint32_t index = 0; index < value->count; index++) {
    int64_t start = 32 * (int64_t)index + right + DXK_MOST_INTEGER_WIDTH,
            word = start / 32 - DXK_MOST_INTEGER_WIDTH / 32;
    Piece pair[2];
    for (uint32_t side = 0; side < 2; side++, word++)
      pair[side] = (Piece){word < 0              ? ir_i32(translator->module, 0)
                           : word < value->count ? value->words[word]
                                                 : fill,
                           IR_I32, 32 * side};
    shifted.words[index] = gather_bits(translator, pair, 2, (uint32_t)(start % 32), IR_I32);
  }
  return shifted;
}

// An amount that is not constant is applied one bit at a time.
static Wide shift(Translator *translator, Wide value, IrValue amount, IrOpcode opcode) {
  IrValue fill = opcode == IR_ASHR ? emit_binary_with(translator, IR_ASHR, value.words[value.count - 1], 31)
                                   : ir_i32(translator->module, 0);
  int64_t direction = opcode == IR_SHL ? -1 : 1;
  uint64_t constant;
  if (ir_as_integer(translator->module, amount, &constant))
    return shift_by_constant(translator, &value,
                             direction * (int64_t)MINIMUM(constant, DXK_MOST_INTEGER_WIDTH), fill);
  for (uint32_t step = 1; step < 32 * value.count; step *= 2) {
    Wide shifted = shift_by_constant(translator, &value, direction * step, fill);
    IrValue applies =
        emit_compare_with(translator, IR_ICMP_NE, emit_binary_with(translator, IR_AND, amount, step), 0);
    for (uint32_t index = 0; index < value.count; index++)
      value.words[index] = emit_select(translator, applies, shifted.words[index], value.words[index]);
  }
  return value;
}

static IrValue to_64_bits(Translator *translator, IrValue word) {
  return emit_resize(translator, word, IR_I64, false);
}

// Adds `factor` times `addend`, moved up by `first` words, and `carry` to the sum.
static void accumulate(Translator *translator, Wide *sum, const Wide *addend, IrValue factor, uint32_t first,
                       uint64_t carry) {
  IrValue total = ir_integer(translator->module, IR_I64, carry);
  for (uint32_t index = first; index < sum->count; index++) {
    IrValue word = to_64_bits(translator, addend->words[index - first]);
    IrValue product = emit_binary(translator, IR_MUL, word, to_64_bits(translator, factor));
    total = emit_binary(translator, IR_ADD, product, total);
    total = emit_binary(translator, IR_ADD, total, to_64_bits(translator, sum->words[index]));
    sum->words[index] = emit_resize(translator, total, IR_I32, false);
    total = emit_binary_with(translator, IR_LSHR, total, 32);
  }
}

static Wide combine(Translator *translator, Wide left, Wide right, IrOpcode opcode) {
  Wide result = left;
  for (uint32_t index = 0; index < left.count; index++) {
    if (opcode == IR_AND || opcode == IR_OR || opcode == IR_XOR)
      result.words[index] = emit_binary(translator, opcode, left.words[index], right.words[index]);
    else if (opcode == IR_SUB)
      right.words[index] = emit_binary_with(translator, IR_XOR, right.words[index], UINT32_MAX);
    else if (opcode == IR_MUL)
      result.words[index] = ir_i32(translator->module, 0);
  }
  if (opcode == IR_ADD || opcode == IR_SUB)
    accumulate(translator, &result, &right, ir_i32(translator->module, 1), 0, opcode == IR_SUB);
  for (uint32_t index = 0; opcode == IR_MUL && index < left.count; index++)
    accumulate(translator, &result, &left, right.words[index], index, 0);
  return result;
}

// The highest word that differs decides; only the top one has a sign.
static IrValue compare(Translator *translator, const Wide *left, const Wide *right, IrPredicate predicate) {
  IrPredicate unsigned_predicate =
      predicate >= IR_ICMP_SGT ? predicate - (IR_ICMP_SGT - IR_ICMP_UGT) : predicate;
  IrValue result = emit_compare(translator, unsigned_predicate, left->words[0], right->words[0]);
  for (uint32_t index = 1; index < left->count; index++) {
    IrValue here = emit_compare(translator, index + 1 < left->count ? unsigned_predicate : predicate,
                                left->words[index], right->words[index]);
    result =
        emit_select(translator, emit_compare(translator, IR_ICMP_EQ, left->words[index], right->words[index]),
                    result, here);
  }
  return result;
}

static Wide compute(Translator *translator, uint32_t element, uint32_t count) {
  const IrInstruction *instruction = translator->instruction;
  const IrValue *operands = old_operands(translator);
  IrOpcode opcode = instruction->opcode;
  bool is_signed =
      opcode == IR_SEXT || opcode == IR_ASHR || (opcode == IR_ICMP && instruction->detail >= IR_ICMP_SGT);
  Wide first = read_wide(translator, operands[opcode == IR_SELECT], element, count, is_signed);
  if (opcode == IR_TRUNC || opcode == IR_ZEXT || opcode == IR_SEXT || opcode == IR_FREEZE)
    return first;
  if (ir_is_cast(opcode) || (opcode >= IR_UDIV && opcode <= IR_SREM)) {
    lower_fail(translator->lowering,
               "integers of more than 64 bits cannot be divided, or converted to or from floating point");
    return first;
  }
  Wide second = read_wide(translator, operands[1 + (opcode == IR_SELECT)], element, count, is_signed);
  if (opcode == IR_ICMP)
    return (Wide){
        {emit_resize(translator, compare(translator, &first, &second, instruction->detail), IR_I32, false)},
        1};
  if (opcode >= IR_SHL && opcode <= IR_ASHR)
    return shift(translator, first, second.words[0], opcode);
  if (opcode != IR_SELECT)
    return combine(translator, first, second, opcode);
  for (uint32_t index = 0; index < count; index++)
    first.words[index] = emit_select(translator, lane_at(lanes_of(translator, operands[0]), element),
                                     first.words[index], second.words[index]);
  return first;
}

void translate_wide(Translator *translator, IrValue *results, uint32_t width) {
  IrType type = translator->instruction->type;
  Leaves leaves = lower_leaves(translator->lowering, ir_scalar_type(translator->module, type));
  for (uint32_t element = 0;
       element < ir_lane_count(translator->module, type) && context_ok(translator->module->context);
       element++) {
    Wide value = compute(translator, element, (width + 31) / 32);
    Piece pieces[COUNT_OF(value.words)];
    for (uint32_t index = 0; index < value.count; index++)
      pieces[index] = (Piece){value.words[index], IR_I32, 32 * index};
    for (uint32_t index = 0; index < leaves.count; index++)
      *results++ = gather_bits(translator, pieces, value.count, 32 * index, leaves.items[index].type);
  }
}
