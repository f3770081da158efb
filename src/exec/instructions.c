// Hands each instruction to its family, and decodes those that only rearrange registers.
#include "exec/arithmetic.h"

static void put_words(Decoder *decoder, Words words, uint64_t first, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    decoder_put(decoder, word_at(words, first + i));
}

// Where the member starts that the literal operands from `position` on lead to.
static uint64_t member_offset(Decoder *decoder, uint32_t position) {
  IrType type = decoder_operand_type(decoder, 0);
  uint64_t offset = 0;
  for (; position < decoder->instruction->operand_count; position++) {
    offset += decoder_offset_of(decoder, type, ir_index(decoder->operands[position]));
    type = ir_member_type(decoder->module, type, ir_index(decoder->operands[position]));
  }
  return offset;
}

// Operand 0 with the words of operand 1 at `offset`.
static void put_replacing(Decoder *decoder, uint64_t offset) {
  Words whole = decoder_operand(decoder, 0), part = decoder_operand(decoder, 1);
  for (uint32_t i = 0; i < whole.count; i++)
    decoder_put(decoder, i - offset < part.count ? part.items[i - offset] : whole.items[i]);
}

static Register is_element(Decoder *decoder, Register index, uint32_t element) {
  return exec_compute(decoder, exec_equal, index, decoder_constant(decoder, element), ZERO);
}

static void decode_extract_element(Decoder *decoder) {
  Words vector = decoder_operand(decoder, 0), result = decoder->result;
  Register index = decoder_word(decoder, 1);
  uint32_t known;
  if (decoder_is_constant(decoder, index, &known)) {
    put_words(decoder, vector, (uint64_t)known * result.count, result.count);
    return;
  }
  for (uint32_t element = 0; result.count && element < vector.count / result.count; element++) {
    Register chosen = is_element(decoder, index, element);
    for (uint32_t i = 0; i < result.count; i++)
      result.items[i] = exec_compute(decoder, exec_select, chosen, vector.items[element * result.count + i],
                                     result.items[i]);
  }
}

static void decode_insert_element(Decoder *decoder) {
  Words vector = decoder_operand(decoder, 0), part = decoder_operand(decoder, 1);
  Register index = decoder_word(decoder, 2);
  uint32_t known;
  if (decoder_is_constant(decoder, index, &known)) {
    put_replacing(decoder, (uint64_t)known * part.count);
    return;
  }
  for (uint32_t element = 0; part.count && element < vector.count / part.count; element++) {
    Register chosen = is_element(decoder, index, element);
    for (uint32_t i = 0; i < part.count; i++)
      decoder_put(decoder, exec_compute(decoder, exec_select, chosen, part.items[i],
                                        vector.items[element * part.count + i]));
  }
}

static void decode_shuffle(Decoder *decoder) {
  IrType type = decoder_operand_type(decoder, 0);
  uint32_t length = ir_lane_count(decoder->module, type);
  Words mask = decoder_operand(decoder, 2);
  for (uint32_t i = 0, element; i < mask.count; i++) {
    decoder_is_constant(decoder, mask.items[i], &element);
    decoder_put_scalar(decoder, decoder_scalar(decoder, element >= length, element % length),
                       ir_scalar_type(decoder->module, type));
  }
}

static void decode_select(Decoder *decoder) {
  Words conditions = decoder_operand(decoder, 0);
  Words if_true = decoder_operand(decoder, 1), if_false = decoder_operand(decoder, 2);
  for (uint32_t i = 0; i < if_true.count; i++) {
    Register condition = word_at(conditions, (uint64_t)i * conditions.count / if_true.count);
    Register a = if_true.items[i], b = word_at(if_false, i);
    decoder_put(decoder, a == b ? a : exec_compute(decoder, exec_select, condition, a, b));
  }
}

// Between elements of different widths, as from <2 x half> to i32, the bits are cut or joined.
static void decode_bitcast(Decoder *decoder) {
  const IrModule *module = decoder->module;
  uint32_t from = MINIMUM(ir_bit_width(module, ir_scalar_type(module, decoder_operand_type(decoder, 0))), 32);
  uint32_t to = MINIMUM(ir_bit_width(module, ir_scalar_type(module, decoder->instruction->type)), 32);
  Words source = decoder_operand(decoder, 0);
  if (from == to || !from || !to) {
    put_words(decoder, source, 0, source.count);
    return;
  }
  for (uint32_t i = 0; i < decoder->result.count; i++) {
    Register word = ZERO;
    for (uint32_t done = 0; done < to; done += from) {
      uint32_t bit = i * to + done;
      Register piece = exec_compute(decoder, exec_shift_right, word_at(source, bit / from),
                                    decoder_constant(decoder, bit % from), ZERO);
      piece = exec_compute(decoder, exec_shift_left, piece, decoder_constant(decoder, done), ZERO);
      word = exec_compute(decoder, exec_or, word, piece, ZERO);
    }
    decoder_put(decoder, exec_truncate(decoder, word, to));
  }
}

static void decode_call(Decoder *decoder) {
  const IrFunction *callee = ir_callee(decoder->module, decoder->frame->body, decoder->instruction);
  String name = callee ? callee->symbol.name : STRING("a pointer");
  if (string_starts_with(name, STRING("llvm.dbg.")) || string_starts_with(name, STRING("llvm.lifetime.")))
    return;
  Op op = op_of(decoder->module, decoder->frame->body, decoder->instruction);
  if (op == OP_NONE)
    decoder_fail(decoder, DXK_UNSUPPORTED, "cannot run a call of %.*s", SHOW(name));
  else if (!exec_decode_arithmetic_op(decoder, op) && !exec_decode_handle_op(decoder, op) &&
           !exec_decode_resource_op(decoder, op) && !exec_decode_wave_op(decoder, op) &&
           !exec_decode_group_op(decoder, op))
    decoder_fail(decoder, DXK_UNSUPPORTED, "cannot run the op %s (%u)", op_info(op)->name, (unsigned)op);
}

void exec_decode_instruction(Decoder *decoder) {
  switch (decoder->instruction->opcode) {
  case IR_EXTRACTVALUE:
    put_words(decoder, decoder_operand(decoder, 0), member_offset(decoder, 1), decoder->result.count);
    break;
  case IR_INSERTVALUE: put_replacing(decoder, member_offset(decoder, 2)); break;
  case IR_EXTRACTELEMENT: decode_extract_element(decoder); break;
  case IR_INSERTELEMENT: decode_insert_element(decoder); break;
  case IR_SHUFFLEVECTOR: decode_shuffle(decoder); break;
  case IR_SELECT: decode_select(decoder); break;
  case IR_BITCAST:
  case IR_ADDRSPACECAST: decode_bitcast(decoder); break;
  case IR_CALL: decode_call(decoder); break;
  default:
    if (!exec_decode_arithmetic(decoder) && !exec_decode_memory(decoder))
      decoder_fail(decoder, DXK_UNSUPPORTED, "cannot run the instruction %s",
                   ir_opcode_name(decoder->instruction->opcode));
  }
}
