// The ops that work across the lanes of a wave or a quad.
#include "exec/arithmetic.h"
#include "exec/combine.h"

enum { MASK_WORDS = LARGEST_WAVE / 32 };

static void broadcast(uint32_t *out, uint32_t value, size_t width) {
  EACH_LANE(lane, width) {
    out[lane] = value;
  }
}

static const Step *lane_index(Wave *wave, const Step *step) {
  uint32_t *out = step_output(wave, step, 0);
  EACH_LANE(lane, wave->width) {
    out[lane] = (uint32_t)lane;
  }
  return step + 1;
}

static const Step *first_lane_index(Wave *wave, const Step *step) {
  broadcast(step_output(wave, step, 0), wave_first_active_lane(wave), wave->width);
  return step + 1;
}

// Takes a word and the lane to read it from. A lane that is inactive or does not exist reads as zero.
static const Step *read_lane(Wave *wave, const Step *step) {
  const uint32_t *values = step_input(wave, step, 0), *sources = step_input(wave, step, 1);
  uint32_t *out = step_output(wave, step, 0);
  EACH_LANE(lane, wave->width) {
    uint32_t source = sources[lane];
    out[lane] = source < wave->width ? values[source] & wave->active[source] : 0;
  }
  return step + 1;
}

// These three take a value. `detail` is the Combination and `other` the width.
static const Step *reduce(Wave *wave, const Step *step) {
  uint32_t first = wave_first_active_lane(wave);
  uint64_t result = step_wide_input(wave, step, 0, first);
  EACH_ACTIVE_LANE(lane, wave) {
    if (lane != first)
      result = exec_combine(step->detail, step->other, result, step_wide_input(wave, step, 0, lane), 0);
  }
  broadcast(step_output(wave, step, 0), (uint32_t)result, wave->width);
  broadcast(step_output(wave, step, 1), (uint32_t)(result >> 32), wave->width);
  return step + 1;
}

static const Step *scan(Wave *wave, const Step *step) {
  uint64_t result = exec_identity(step->detail, step->other);
  EACH_ACTIVE_LANE(lane, wave) {
    step_set_wide_output(wave, step, lane, result);
    result = exec_combine(step->detail, step->other, result, step_wide_input(wave, step, 0, lane), 0);
  }
  return step + 1;
}

// After the value comes the mask of the lanes that count.
static const Step *scan_partitions(Wave *wave, const Step *step) {
  EACH_ACTIVE_LANE(lane, wave) {
    uint64_t result = exec_identity(step->detail, step->other);
    for (uint32_t lower = 0; lower < lane; lower++)
      if (wave->active[lower] && step_input(wave, step, 2 + lower / 32)[lane] >> lower % 32 & 1)
        result = exec_combine(step->detail, step->other, result, step_wide_input(wave, step, 0, lower), 0);
    step_set_wide_output(wave, step, lane, result);
  }
  return step + 1;
}

static const Step *ballot(Wave *wave, const Step *step) {
  uint32_t mask[MASK_WORDS] = {};
  EACH_ACTIVE_LANE(lane, wave) {
    mask[lane / 32] |= (step_input(wave, step, 0)[lane] & 1) << lane % 32;
  }
  for (uint32_t i = 0; i < MASK_WORDS; i++)
    broadcast(step_output(wave, step, i), mask[i], wave->width);
  return step + 1;
}

// Gives each lane the mask of those in which all inputs have the same bits.
static const Step *match(Wave *wave, const Step *step) {
  EACH_ACTIVE_LANE(lane, wave) {
    uint32_t mask[MASK_WORDS] = {};
    EACH_ACTIVE_LANE(other, wave) {
      uint32_t difference = 0;
      for (uint32_t i = 0; i < step->in_count; i++)
        difference |= step_input(wave, step, i)[lane] ^ step_input(wave, step, i)[other];
      mask[other / 32] |= (uint32_t)!difference << other % 32;
    }
    for (uint32_t i = 0; i < MASK_WORDS; i++)
      step_output(wave, step, i)[lane] = mask[i];
  }
  return step + 1;
}

static Register emit(Decoder *decoder, Handler *run, Words in) {
  return word_at(decoder_step(decoder, run, in, 1, 0, 0), 0);
}

static void put_mask(Decoder *decoder, Handler *run) {
  Words mask = decoder_step(decoder, run, decoder_operand(decoder, 1), MASK_WORDS, 0, 0);
  for (uint32_t i = 0; i < mask.count; i++)
    decoder_put(decoder, mask.items[i]);
}

static void put_from_lane(Decoder *decoder, Register source) {
  Words words = decoder_operand(decoder, 1);
  for (uint32_t i = 0; i < words.count; i++)
    decoder_put(decoder, emit(decoder, read_lane, WORDS(words.items[i], source)));
}

static IrType element_type(const Decoder *decoder) {
  return ir_scalar_type(decoder->module, decoder_operand_type(decoder, 1));
}

static uint32_t element_count(const Decoder *decoder) {
  return ir_lane_count(decoder->module, decoder_operand_type(decoder, 1));
}

// The width is the result's, so that truth values can be counted.
static void put_combined(Decoder *decoder, Handler *run, Combination how) {
  IrType type = ir_scalar_type(decoder->module, decoder->instruction->type);
  uint32_t width = MAXIMUM(ir_bit_width(decoder->module, type), 1);
  for (uint32_t element = 0; element < element_count(decoder); element++) {
    Scalar value = decoder_scalar(decoder, 1, element);
    Register in[2 + MASK_WORDS] = {value.low, value.high};
    for (uint32_t i = 0; i < MASK_WORDS && run == scan_partitions; i++)
      in[2 + i] = decoder_word(decoder, 2 + i);
    Words out = decoder_step(decoder, run, (Words){in, COUNT_OF(in)}, 2, how, width);
    decoder_put_scalar(decoder, words_as_scalar(out), type);
  }
}

// The operand at `position` picks a row; its columns are for signed, unsigned and floating-point values.
static Combination choose(Decoder *decoder, const Combination (*rows)[3], uint32_t row_count,
                          uint32_t position, bool has_sign) {
  uint32_t row = decoder_immediate(decoder, position);
  if (row >= row_count)
    decoder_fail(decoder, DXK_INVALID, "there is no such wave operation");
  bool is_float = ir_type_kind(decoder->module, element_type(decoder)) == IR_TYPE_FLOAT;
  return rows[row % row_count][is_float ? 2 : has_sign && decoder_immediate(decoder, position + 1)];
}

static const Combination arithmetic[][3] = {
    {COMBINE_ADD, COMBINE_ADD, COMBINE_FLOAT_ADD},
    {COMBINE_MULTIPLY, COMBINE_MULTIPLY, COMBINE_FLOAT_MULTIPLY},
    {COMBINE_MINIMUM_SIGNED, COMBINE_MINIMUM_UNSIGNED, COMBINE_FLOAT_MINIMUM},
    {COMBINE_MAXIMUM_SIGNED, COMBINE_MAXIMUM_UNSIGNED, COMBINE_FLOAT_MAXIMUM}};

// WaveActiveBit has the three in the middle.
static const Combination partitioned[][3] = {{COMBINE_ADD, COMBINE_ADD, COMBINE_FLOAT_ADD},
                                             {COMBINE_AND, COMBINE_AND, COMBINE_AND},
                                             {COMBINE_OR, COMBINE_OR, COMBINE_OR},
                                             {COMBINE_XOR, COMBINE_XOR, COMBINE_XOR},
                                             {COMBINE_MULTIPLY, COMBINE_MULTIPLY, COMBINE_FLOAT_MULTIPLY}};

static void decode_all_equal(Decoder *decoder) {
  Register first = emit(decoder, first_lane_index, NO_WORDS);
  for (uint32_t element = 0; element < element_count(decoder); element++) {
    Scalar value = decoder_scalar(decoder, 1, element);
    Scalar sample = {emit(decoder, read_lane, WORDS(value.low, first)),
                     emit(decoder, read_lane, WORDS(value.high, first))};
    Register same = exec_are_equal(decoder, element_type(decoder), value, sample);
    decoder_put(decoder, word_at(decoder_step(decoder, reduce, WORDS(same, ZERO), 2, COMBINE_AND, 1), 0));
  }
}

// The lane of the quad whose index has the bits of `mask` replaced by those of `bits`.
static Register quad_lane(Decoder *decoder, uint32_t mask, Register bits) {
  return exec_compute(decoder, exec_select_bits, decoder_constant(decoder, mask), bits,
                      emit(decoder, lane_index, NO_WORDS));
}

static Register opposite_lane(Decoder *decoder, uint32_t flipped) {
  return exec_compute(decoder, exec_xor, emit(decoder, lane_index, NO_WORDS),
                      decoder_constant(decoder, flipped), ZERO);
}

static void decode_quad_vote(Decoder *decoder) {
  Handler *vote = decoder_immediate(decoder, 2) ? exec_and : exec_or;
  for (uint32_t element = 0; element < element_count(decoder); element++) {
    Register result = decoder_scalar(decoder, 1, element).low;
    for (uint32_t flipped = 1; flipped <= 2; flipped++)
      result = exec_compute(decoder, vote, result,
                            emit(decoder, read_lane, WORDS(result, opposite_lane(decoder, flipped))), ZERO);
    decoder_put(decoder, result);
  }
}

// `axis` is 1 for x and 2 for y. A coarse derivative takes the quad's first row or column for all its lanes.
static void decode_derivative(Decoder *decoder, uint32_t axis, bool is_coarse) {
  Register near = quad_lane(decoder, is_coarse ? 3 : axis, ZERO);
  Register far = quad_lane(decoder, is_coarse ? 3 : axis, decoder_constant(decoder, axis));
  for (uint32_t element = 0; element < element_count(decoder); element++) {
    Register value = decoder_scalar(decoder, 1, element).low;
    Scalar to = {emit(decoder, read_lane, WORDS(value, far)), ZERO};
    Scalar from = {emit(decoder, read_lane, WORDS(value, near)), ZERO};
    decoder_put(decoder, exec_binary(decoder, IR_FSUB, element_type(decoder), to, from).low);
  }
}

static void decode_is_first_lane(Decoder *decoder) {
  Register first = emit(decoder, first_lane_index, NO_WORDS);
  decoder_put(decoder, exec_compute(decoder, exec_equal, emit(decoder, lane_index, NO_WORDS), first, ZERO));
}

bool exec_decode_wave_op(Decoder *decoder, Op op) {
  decoder->machine->uses_quads |= op_is(op, OP_IS_QUAD | OP_IS_GRADIENT);
  switch (op) {
  case OP_WAVE_IS_FIRST_LANE: decode_is_first_lane(decoder); break;
  case OP_WAVE_GET_LANE_INDEX: decoder_put(decoder, emit(decoder, lane_index, NO_WORDS)); break;
  case OP_WAVE_GET_LANE_COUNT:
    decoder_put(decoder, decoder_constant(decoder, decoder->machine->wave_size));
    break;
  case OP_IS_HELPER_LANE: decoder_put(decoder, ZERO); break;
  case OP_WAVE_ANY_TRUE: put_combined(decoder, reduce, COMBINE_OR); break;
  case OP_WAVE_ALL_TRUE: put_combined(decoder, reduce, COMBINE_AND); break;
  case OP_WAVE_ALL_BIT_COUNT: put_combined(decoder, reduce, COMBINE_ADD); break;
  case OP_WAVE_PREFIX_BIT_COUNT: put_combined(decoder, scan, COMBINE_ADD); break;
  case OP_WAVE_MULTI_PREFIX_BIT_COUNT: put_combined(decoder, scan_partitions, COMBINE_ADD); break;
  case OP_WAVE_ACTIVE_OP: put_combined(decoder, reduce, choose(decoder, arithmetic, 4, 2, true)); break;
  case OP_WAVE_PREFIX_OP: put_combined(decoder, scan, choose(decoder, arithmetic, 2, 2, true)); break;
  case OP_WAVE_ACTIVE_BIT:
    put_combined(decoder, reduce, choose(decoder, partitioned + 1, 3, 2, false));
    break;
  case OP_WAVE_MULTI_PREFIX_OP:
    put_combined(decoder, scan_partitions, choose(decoder, partitioned, 5, 6, true));
    break;
  case OP_WAVE_ACTIVE_ALL_EQUAL: decode_all_equal(decoder); break;
  case OP_WAVE_ACTIVE_BALLOT: put_mask(decoder, ballot); break;
  case OP_WAVE_MATCH: put_mask(decoder, match); break;
  case OP_WAVE_READ_LANE_AT: put_from_lane(decoder, decoder_word(decoder, 2)); break;
  case OP_WAVE_READ_LANE_FIRST: put_from_lane(decoder, emit(decoder, first_lane_index, NO_WORDS)); break;
  case OP_QUAD_READ_LANE_AT: put_from_lane(decoder, quad_lane(decoder, 3, decoder_word(decoder, 2))); break;
  case OP_QUAD_OP:
    put_from_lane(decoder, opposite_lane(decoder, (decoder_immediate(decoder, 2) + 1) & 3));
    break;
  case OP_QUAD_VOTE: decode_quad_vote(decoder); break;
  case OP_DERIV_COARSE_X: decode_derivative(decoder, 1, true); break;
  case OP_DERIV_COARSE_Y: decode_derivative(decoder, 2, true); break;
  case OP_DERIV_FINE_X: decode_derivative(decoder, 1, false); break;
  case OP_DERIV_FINE_Y: decode_derivative(decoder, 2, false); break;
  default: return false;
  }
  return true;
}
