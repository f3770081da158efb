// Reads runs of bits as values of other types and sizes. It works in 32-bit words, so that moving a double
// does not make a shader need 64-bit integers.
#include "lower/translator.h"

static uint32_t width_of(const Translator *translator, IrType type) {
  return ir_bit_width(translator->module, type);
}

static bool has_native_half(const Translator *translator) {
  return !model_uses_min_precision(translator->lowering->model);
}

// An operand of a new value, if an instruction with this opcode made it; otherwise 0.
static IrValue operand_of(const Translator *translator, IrValue value, IrOpcode opcode, uint32_t index) {
  const IrInstruction *instruction = ir_instruction(&translator->builder.body, value);
  return instruction->opcode == opcode ? ir_operands(&translator->builder.body, instruction)[index] : 0;
}

// If from_words() made this i64, the word that it was made of, so that merely copying one needs no i64.
static IrValue original_word(Translator *translator, IrValue value, uint32_t index) {
  IrValue low = operand_of(translator, value, IR_OR, 0), high = operand_of(translator, value, IR_OR, 1);
  if (operand_of(translator, low, IR_SHL, 0)) {
    low = high;
    high = operand_of(translator, value, IR_OR, 0);
  }
  IrValue words[] = {operand_of(translator, low, IR_ZEXT, 0),
                     operand_of(translator, operand_of(translator, high, IR_SHL, 0), IR_ZEXT, 0)};
  return new_type(translator, words[0]) == IR_I32 && new_type(translator, words[1]) == IR_I32 &&
                 operand_of(translator, high, IR_SHL, 1) == ir_integer(translator->module, IR_I64, 32)
             ? words[index != 0]
             : 0;
}

// Word `index` of the piece, zero-extended.
static IrValue word_of(Translator *translator, Piece piece, uint32_t index) {
  IrValue value = piece.value;
  if (piece.type == IR_I64 && original_word(translator, value, index))
    return original_word(translator, value, index);
  if (piece.type == IR_DOUBLE)
    return ir_extract_value(&translator->builder, EMIT_OP(translator, OP_SPLIT_DOUBLE, IR_DOUBLE, value),
                            index);
  if (piece.type == IR_FLOAT)
    return emit_cast(translator, IR_BITCAST, value, IR_I32);
  if (piece.type == IR_HALF && !has_native_half(translator))
    return EMIT_OP(translator, OP_LEGACY_F32_TO_F16, IR_VOID,
                   emit_cast(translator, IR_FPEXT, value, IR_FLOAT));
  if (piece.type == IR_HALF)
    value = emit_cast(translator, IR_BITCAST, value, IR_I16);
  return emit_resize(translator, index ? emit_binary_with(translator, IR_LSHR, value, 32) : value, IR_I32,
                     false);
}

static IrValue from_words(Translator *translator, IrType type, IrValue low, IrValue high) {
  if (type == IR_DOUBLE)
    return EMIT_OP(translator, OP_MAKE_DOUBLE, IR_DOUBLE, low, high);
  if (type == IR_FLOAT)
    return emit_cast(translator, IR_BITCAST, low, type);
  if (type == IR_HALF && !has_native_half(translator))
    return emit_cast(translator, IR_FPTRUNC, EMIT_OP(translator, OP_LEGACY_F16_TO_F32, IR_VOID, low), type);
  if (type == IR_HALF)
    return emit_cast(translator, IR_BITCAST, emit_resize(translator, low, IR_I16, false), type);
  IrValue value = emit_resize(translator, low, lower_legal_type(translator->lowering, type), false);
  if (!high)
    return value;
  return emit_binary(translator, IR_OR, value,
                     emit_binary_with(translator, IR_SHL, emit_resize(translator, high, IR_I64, false), 32));
}

// The bits from `start` up to `end`, at most 32 of them.
static IrValue gather_word(Translator *translator, const Piece *pieces, uint32_t count, uint32_t start,
                           uint32_t end) {
  IrValue word = 0;
  for (const Piece *piece = pieces; piece < pieces + count; piece++) {
    uint32_t piece_end = piece->position + width_of(translator, piece->type);
    for (uint32_t from = piece->position; from < piece_end; from += 32) {
      uint32_t to = MINIMUM(from + 32, piece_end);
      if (to <= start || from >= end)
        continue;
      IrValue part = word_of(translator, *piece, (from - piece->position) / 32);
      if (from != start)
        part = from < start ? emit_binary_with(translator, IR_LSHR, part, start - from)
                            : emit_binary_with(translator, IR_SHL, part, from - start);
      if (to > end && end - start < 32)
        part = emit_binary_with(translator, IR_AND, part, low_bits(UINT64_MAX, end - start));
      word = word ? emit_binary(translator, IR_OR, word, part) : part;
    }
  }
  return word ? word : ir_i32(translator->module, 0);
}

IrValue gather_bits(Translator *translator, const Piece *pieces, uint32_t count, uint32_t position,
                    IrType type) {
  uint32_t width = width_of(translator, type);
  for (const Piece *piece = pieces; piece < pieces + count; piece++)
    if (piece->position == position && width_of(translator, piece->type) == width &&
        (piece->type == type || width != 16 || has_native_half(translator)))
      return piece->type == type ? piece->value : emit_cast(translator, IR_BITCAST, piece->value, type);
  IrValue low = gather_word(translator, pieces, count, position, position + MINIMUM(width, 32));
  return from_words(translator, type, low,
                    width > 32 ? gather_word(translator, pieces, count, position + 32, position + width) : 0);
}

IrValue overlay_bits(Translator *translator, Piece cell, Piece piece) {
  uint32_t width = width_of(translator, cell.type);
  uint32_t start = MAXIMUM(cell.position, piece.position);
  uint32_t end = MINIMUM(cell.position + width, piece.position + width_of(translator, piece.type));
  if (start >= end)
    return cell.value;
  if (end - start == width)
    return gather_bits(translator, &piece, 1, cell.position, cell.type);
  IrType integer = ir_integer_type(translator->module, width);
  uint64_t covered = low_bits(UINT64_MAX, end - start) << (start - cell.position);
  IrValue kept =
      emit_binary_with(translator, IR_AND, reinterpret(translator, cell.value, cell.type, integer), ~covered);
  IrValue merged =
      emit_binary(translator, IR_OR, kept, gather_bits(translator, &piece, 1, cell.position, integer));
  return reinterpret(translator, merged, integer, cell.type);
}

void repack_lanes(Translator *translator, Lanes source, IrType from, IrType to, IrValue *results) {
  Leaves inputs = lower_leaves(translator->lowering, from), outputs = lower_leaves(translator->lowering, to);
  uint32_t first = 0, first_position = 0, start = 0;
  for (uint32_t lane = 0; lane < outputs.count; lane++) {
    Piece pieces[65];
    uint32_t count = 0, end = start + width_of(translator, outputs.items[lane].type);
    for (uint32_t index = first, position = first_position; index < inputs.count && position < end; index++) {
      pieces[count++] = (Piece){lane_at(source, index), inputs.items[index].type, position};
      position += width_of(translator, inputs.items[index].type);
      first = position <= end ? index + 1 : first;
      first_position = position <= end ? position : first_position;
    }
    results[lane] = gather_bits(translator, pieces, count, start, outputs.items[lane].type);
    start = end;
  }
}
