// Decodes operators, comparisons, casts and arithmetic ops into the steps of kernels.def.
//
// Halves are computed as floats and rounded back, which gives the correctly rounded result for + - * / and
// the square root. Integers below 32 bits are extended and cut back.
#include "exec/arithmetic.h"

enum {
  SIGNED = 1 << 0,       // narrow integer operands need their sign
  GIVES_WORD = 1 << 1,   // the result is a truth value or a count, whatever the operands' type
  STAYS_NARROW = 1 << 2, // sets no bits above the type's width
  SWAPS = 1 << 3         // takes its two operands in reverse
};

typedef struct Operation {
  Handler *narrow, *wide;
  unsigned traits;
  Handler *by_constant; // of a shift
} Operation;

#define BOTH(name) exec_##name, exec_##name##_wide

static const Operation operators[] = {
    [IR_ADD] = {BOTH(add)},
    [IR_SUB] = {BOTH(subtract)},
    [IR_MUL] = {BOTH(multiply)},
    [IR_UDIV] = {BOTH(divide_unsigned)},
    [IR_SDIV] = {BOTH(divide_signed), SIGNED},
    [IR_UREM] = {BOTH(remainder_unsigned)},
    [IR_SREM] = {BOTH(remainder_signed), SIGNED},
    [IR_SHL] = {BOTH(shift_left), 0, exec_shift_left_by},
    [IR_LSHR] = {BOTH(shift_right), 0, exec_shift_right_by},
    [IR_ASHR] = {BOTH(shift_right_signed), SIGNED, exec_shift_right_signed_by},
    [IR_AND] = {BOTH(and), STAYS_NARROW},
    [IR_OR] = {BOTH(or), STAYS_NARROW},
    [IR_XOR] = {BOTH(xor), STAYS_NARROW},
    [IR_FADD] = {BOTH(float_add)},
    [IR_FSUB] = {BOTH(float_subtract)},
    [IR_FMUL] = {BOTH(float_multiply)},
    [IR_FDIV] = {BOTH(float_divide)},
    [IR_FREM] = {BOTH(float_remainder)},
};

// In the order of the predicates from IR_ICMP_EQ.
static const Operation comparisons[] = {
    {BOTH(equal), GIVES_WORD},
    {BOTH(unequal), GIVES_WORD},
    {BOTH(below), GIVES_WORD | SWAPS},
    {BOTH(not_below), GIVES_WORD},
    {BOTH(below), GIVES_WORD},
    {BOTH(not_below), GIVES_WORD | SWAPS},
    {BOTH(less), GIVES_WORD | SIGNED | SWAPS},
    {BOTH(not_less), GIVES_WORD | SIGNED},
    {BOTH(less), GIVES_WORD | SIGNED},
    {BOTH(not_less), GIVES_WORD | SIGNED | SWAPS},
};

static const Operation float_comparison = {BOTH(float_compare), GIVES_WORD};

// The ops that work element by element on up to three operands of one type.
static const Operation ops[] = {
    [OP_FABS] = {BOTH(absolute)},
    [OP_SATURATE] = {BOTH(saturate)},
    [OP_IS_NAN] = {exec_is_nan, nullptr, GIVES_WORD},
    [OP_IS_INF] = {exec_is_infinite, nullptr, GIVES_WORD},
    [OP_IS_FINITE] = {exec_is_finite, nullptr, GIVES_WORD},
    [OP_IS_NORMAL] = {exec_is_normal, nullptr, GIVES_WORD},
    [OP_COS] = {exec_cosine},
    [OP_SIN] = {exec_sine},
    [OP_TAN] = {exec_tangent},
    [OP_ACOS] = {exec_arc_cosine},
    [OP_ASIN] = {exec_arc_sine},
    [OP_ATAN] = {exec_arc_tangent},
    [OP_HCOS] = {exec_hyperbolic_cosine},
    [OP_HSIN] = {exec_hyperbolic_sine},
    [OP_HTAN] = {exec_hyperbolic_tangent},
    [OP_EXP] = {exec_exponential},
    [OP_FRC] = {exec_fraction},
    [OP_LOG] = {exec_logarithm},
    [OP_SQRT] = {exec_square_root},
    [OP_RSQRT] = {exec_reciprocal_root},
    [OP_ROUND_NE] = {exec_round_even},
    [OP_ROUND_NI] = {exec_round_down},
    [OP_ROUND_PI] = {exec_round_up},
    [OP_ROUND_Z] = {exec_round_to_zero},
    [OP_BFREV] = {BOTH(reverse_bits)},
    [OP_COUNTBITS] = {BOTH(count_bits), GIVES_WORD},
    [OP_FIRSTBIT_LO] = {BOTH(first_bit_low), GIVES_WORD},
    [OP_FIRSTBIT_HI] = {BOTH(first_bit_high), GIVES_WORD},
    [OP_FIRSTBIT_SHI] = {BOTH(first_bit_signed), GIVES_WORD | SIGNED},
    [OP_FMAX] = {BOTH(float_maximum)},
    [OP_FMIN] = {BOTH(float_minimum)},
    [OP_IMAX] = {BOTH(maximum_signed), SIGNED},
    [OP_IMIN] = {BOTH(minimum_signed), SIGNED},
    [OP_UMAX] = {BOTH(maximum_unsigned)},
    [OP_UMIN] = {BOTH(minimum_unsigned)},
    [OP_FMAD] = {BOTH(float_multiply_add)},
    [OP_FMA] = {nullptr, exec_fused_multiply_add},
    [OP_IMAD] = {BOTH(multiply_add)},
    [OP_UMAD] = {BOTH(multiply_add)},
    [OP_MSAD] = {exec_masked_differences},
    [OP_IBFE] = {exec_extract_signed},
    [OP_UBFE] = {exec_extract_unsigned},
    [OP_DOT4_ADD_I8_PACKED] = {exec_dot_bytes_signed},
    [OP_DOT4_ADD_U8_PACKED] = {exec_dot_bytes_unsigned},
};

static Words kernel_step(Decoder *decoder, Handler *kernel, Words in, uint32_t k) {
  return decoder_step(decoder, kernel, in, in.count / 3, k, decoder->flushes_denormals ? INT32_MAX : 0);
}

static Register unary(Decoder *decoder, Handler *kernel, Register a, uint32_t k) {
  return word_at(kernel_step(decoder, kernel, WORDS(a, ZERO, ZERO), k), 0);
}

static Scalar wide_unary(Decoder *decoder, Handler *kernel, Scalar a, uint32_t k) {
  return words_as_scalar(kernel_step(decoder, kernel, WORDS(a.low, a.high, ZERO, ZERO, ZERO, ZERO), k));
}

static Scalar narrow(Register word) {
  return (Scalar){word, ZERO};
}

Register exec_compute(Decoder *decoder, Handler *kernel, Register a, Register b, Register c) {
  return word_at(kernel_step(decoder, kernel, WORDS(a, b, c), 32), 0);
}

Register exec_truncate(Decoder *decoder, Register word, uint32_t width) {
  if (width >= 32)
    return word;
  return exec_compute(decoder, exec_and, word, decoder_constant(decoder, (1U << width) - 1), ZERO);
}

static Register with_sign(Decoder *decoder, Register word, uint32_t width) {
  uint32_t value;
  if (width >= 32 || !width)
    return word;
  return decoder_is_constant(decoder, word, &value)
             ? decoder_constant(decoder, (uint32_t)sign_extend(value, width))
             : unary(decoder, exec_sign_extend, word, width);
}

// From a value of the type to what a narrow step takes.
static Register prepare(Decoder *decoder, Register word, IrType type, unsigned traits) {
  if (word == ZERO)
    return word;
  if (type == IR_HALF)
    return unary(decoder, exec_half_to_float, word, 0);
  return traits & SIGNED ? with_sign(decoder, word, ir_bit_width(decoder->module, type)) : word;
}

// From what a narrow step gives to a value of the type.
static Register settle(Decoder *decoder, Register word, IrType type, unsigned traits) {
  if (type == IR_HALF)
    return unary(decoder, exec_float_to_half, word, 0);
  return traits & STAYS_NARROW ? word : exec_truncate(decoder, word, ir_bit_width(decoder->module, type));
}

static Scalar apply(Decoder *decoder, const Operation *operation, IrType type, const Scalar in[3],
                    uint32_t k) {
  uint32_t width = ir_bit_width(decoder->module, type), traits = operation->traits, count;
  Handler *kernel = width > 32 ? operation->wide : operation->narrow;
  if (!kernel || !width || width > 64 || (width > 32 && width < 64)) {
    decoder_fail(decoder, DXK_UNSUPPORTED, "cannot run this on %s", ir_type_text(decoder->module, type));
    return narrow(ZERO);
  }
  Scalar a = in[traits & SWAPS ? 1 : 0], b = in[traits & SWAPS ? 0 : 1], c = in[2];
  if (width == 64) {
    Words out = kernel_step(decoder, kernel, WORDS(a.low, a.high, b.low, b.high, c.low, c.high), k);
    return traits & GIVES_WORD ? narrow(word_at(out, 0)) : words_as_scalar(out);
  }
  if (operation->by_constant && decoder_is_constant(decoder, b.low, &count)) {
    kernel = operation->by_constant;
    k = count & (width - 1);
  }
  Register words[] = {a.low, b.low, c.low};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    words[i] = prepare(decoder, words[i], type, traits);
  Register out = word_at(kernel_step(decoder, kernel, (Words){words, 3}, k), 0);
  return narrow(traits & GIVES_WORD ? out : settle(decoder, out, type, traits));
}

Scalar exec_binary(Decoder *decoder, IrOpcode opcode, IrType type, Scalar a, Scalar b) {
  return apply(decoder, &operators[opcode], type, (Scalar[3]){a, b}, ir_bit_width(decoder->module, type));
}

Register exec_are_equal(Decoder *decoder, IrType type, Scalar a, Scalar b) {
  bool is_float = ir_type_kind(decoder->module, type) == IR_TYPE_FLOAT;
  return apply(decoder, is_float ? &float_comparison : &comparisons[0], type, (Scalar[3]){a, b}, IR_FCMP_OEQ)
      .low;
}

static Scalar resize_integer(Decoder *decoder, Scalar value, uint32_t from, uint32_t to, bool is_signed) {
  if (to <= from)
    return to > 32 ? value : narrow(exec_truncate(decoder, value.low, to));
  if (!is_signed)
    return value;
  Register low = with_sign(decoder, value.low, from);
  return to > 32 ? (Scalar){low, unary(decoder, exec_shift_right_signed_by, low, 31)}
                 : narrow(exec_truncate(decoder, low, to));
}

static Scalar resize_float(Decoder *decoder, Scalar value, IrType from, IrType to) {
  if (from == to)
    return value;
  if (from == IR_DOUBLE && to == IR_HALF)
    return narrow(wide_unary(decoder, exec_double_to_half, value, 0).low);
  Register single = from == IR_DOUBLE ? wide_unary(decoder, exec_double_to_float, value, 0).low
                                      : prepare(decoder, value.low, from, 0);
  return to == IR_DOUBLE ? wide_unary(decoder, exec_float_to_double, narrow(single), 0)
                         : narrow(settle(decoder, single, to, 0));
}

static Scalar float_to_integer(Decoder *decoder, Scalar value, IrType from, uint32_t to, bool is_signed) {
  if (from == IR_FLOAT && to == 32)
    return narrow(unary(decoder, is_signed ? exec_float_to_signed : exec_float_to_unsigned, value.low, 0));
  Scalar integer = wide_unary(decoder, is_signed ? exec_double_to_signed : exec_double_to_unsigned,
                              resize_float(decoder, value, from, IR_DOUBLE), MINIMUM(MAXIMUM(to, 1), 64));
  return to > 32 ? integer : narrow(integer.low);
}

// A half can go through a float, since every integer that a float would round is too large for it.
static Scalar integer_to_float(Decoder *decoder, Scalar value, uint32_t from, IrType to, bool is_signed) {
  if (to == IR_DOUBLE)
    return wide_unary(decoder, is_signed ? exec_long_to_double : exec_unsigned_long_to_double,
                      resize_integer(decoder, value, from, 64, is_signed), 0);
  Register single =
      from > 32
          ? wide_unary(decoder, is_signed ? exec_long_to_float : exec_unsigned_long_to_float, value, 0).low
      : is_signed ? unary(decoder, exec_signed_to_float, with_sign(decoder, value.low, from), 0)
                  : unary(decoder, exec_unsigned_to_float, value.low, 0);
  return narrow(settle(decoder, single, to, 0));
}

Scalar exec_convert(Decoder *decoder, IrOpcode cast, Scalar value, IrType from, IrType to) {
  uint32_t from_width = ir_bit_width(decoder->module, from), to_width = ir_bit_width(decoder->module, to);
  switch (cast) {
  case IR_FPTOUI:
  case IR_FPTOSI: return float_to_integer(decoder, value, from, to_width, cast == IR_FPTOSI);
  case IR_UITOFP:
  case IR_SITOFP: return integer_to_float(decoder, value, from_width, to, cast == IR_SITOFP);
  case IR_FPTRUNC:
  case IR_FPEXT: return resize_float(decoder, value, from, to);
  default: return resize_integer(decoder, value, from_width, to_width, cast == IR_SEXT);
  }
}

static IrType element_type(const Decoder *decoder, uint32_t position) {
  return ir_scalar_type(decoder->module, decoder_operand_type(decoder, position));
}

// Applies the operation to each element of the `count` operands from `first` on.
static void apply_to_elements(Decoder *decoder, const Operation *operation, uint32_t first, uint32_t count) {
  const IrInstruction *instruction = decoder->instruction;
  IrType type = element_type(decoder, first);
  uint32_t k = instruction->opcode == IR_FCMP ? instruction->detail : ir_bit_width(decoder->module, type);
  for (uint32_t element = 0; element < ir_lane_count(decoder->module, instruction->type); element++) {
    Scalar in[3] = {{ZERO, ZERO}};
    for (uint32_t i = 0; i < MINIMUM(count, 3); i++)
      in[i] = decoder_scalar(decoder, first + i, element);
    decoder_put_scalar(decoder, apply(decoder, operation, type, in, k),
                       ir_scalar_type(decoder->module, instruction->type));
  }
}

static void convert_elements(Decoder *decoder, IrOpcode cast, uint32_t position) {
  IrType type = decoder->instruction->type, to = ir_scalar_type(decoder->module, type);
  for (uint32_t element = 0; element < ir_lane_count(decoder->module, type); element++) {
    Scalar value = decoder_scalar(decoder, position, element);
    decoder_put_scalar(decoder, exec_convert(decoder, cast, value, element_type(decoder, position), to), to);
  }
}

bool exec_decode_arithmetic(Decoder *decoder) {
  IrOpcode opcode = decoder->instruction->opcode;
  uint32_t comparison = decoder->instruction->detail - IR_ICMP_EQ;
  if (ir_is_binary(opcode))
    apply_to_elements(decoder, &operators[opcode], 0, 2);
  else if (opcode == IR_ICMP && comparison < COUNT_OF(comparisons))
    apply_to_elements(decoder, &comparisons[comparison], 0, 2);
  else if (opcode == IR_FCMP)
    apply_to_elements(decoder, &float_comparison, 0, 2);
  else if (opcode >= IR_TRUNC && opcode <= IR_FPEXT)
    convert_elements(decoder, opcode, 0);
  else
    return false;
  return true;
}

// Sums in floats the products of `count` pairs: of two vectors, or of two runs of operands from `first` on.
static void decode_dot(Decoder *decoder, uint32_t first, uint32_t count, bool of_vectors) {
  IrType type = element_type(decoder, first), result = decoder->instruction->type;
  Scalar sum = narrow(ZERO);
  for (uint32_t i = 0; i < count; i++) {
    Scalar a = decoder_scalar(decoder, of_vectors ? first : first + i, i);
    Scalar b = decoder_scalar(decoder, of_vectors ? first + 1 : first + count + i, i);
    Scalar product = exec_binary(decoder, IR_FMUL, IR_FLOAT, resize_float(decoder, a, type, IR_FLOAT),
                                 resize_float(decoder, b, type, IR_FLOAT));
    sum = i ? exec_binary(decoder, IR_FADD, IR_FLOAT, sum, product) : product;
  }
  if (first > 1)
    sum = exec_binary(decoder, IR_FADD, IR_FLOAT, sum, decoder_scalar(decoder, 1, 0));
  decoder_put(decoder, resize_float(decoder, sum, IR_FLOAT, result).low);
}

static void decode_reduction(Decoder *decoder, IrOpcode opcode) {
  IrType type = element_type(decoder, 1);
  Scalar result = decoder_scalar(decoder, 1, 0);
  for (uint32_t i = 1; i < ir_lane_count(decoder->module, decoder_operand_type(decoder, 1)); i++)
    result = exec_binary(decoder, opcode, type, result, decoder_scalar(decoder, 1, i));
  decoder_put_scalar(decoder, result, type);
}

static void decode_pair(Decoder *decoder, Handler *first, Handler *second) {
  Register a = decoder_word(decoder, 1), b = decoder_word(decoder, 2);
  decoder_put(decoder, exec_compute(decoder, first, a, b, ZERO));
  decoder_put(decoder, exec_compute(decoder, second, a, b, ZERO));
}

static void decode_add_with_carry(Decoder *decoder) {
  Register a = decoder_word(decoder, 1),
           sum = exec_compute(decoder, exec_add, a, decoder_word(decoder, 2), ZERO);
  decoder_put(decoder, sum);
  decoder_put(decoder, exec_compute(decoder, exec_below, sum, a, ZERO));
}

static void decode_insert_field(Decoder *decoder) {
  Register offset = decoder_word(decoder, 2);
  Register mask = exec_compute(decoder, exec_field_mask, decoder_word(decoder, 1), offset, ZERO);
  Register field = exec_compute(decoder, exec_shift_left, decoder_word(decoder, 3), offset, ZERO);
  decoder_put(decoder, exec_compute(decoder, exec_select_bits, mask, field, decoder_word(decoder, 4)));
}

static void decode_unpack(Decoder *decoder) {
  Handler *extract = decoder_immediate(decoder, 1) ? exec_extract_signed : exec_extract_unsigned;
  uint32_t width =
      ir_bit_width(decoder->module, ir_member_type(decoder->module, decoder->instruction->type, 0));
  for (uint32_t i = 0; i < 4; i++) {
    Register byte = exec_compute(decoder, extract, decoder_constant(decoder, 8),
                                 decoder_constant(decoder, 8 * i), decoder_word(decoder, 2));
    decoder_put(decoder, exec_truncate(decoder, byte, width));
  }
}

static void decode_pack(Decoder *decoder) {
  enum { TRUNCATE, CLAMP_UNSIGNED };
  uint32_t mode = decoder_immediate(decoder, 1);
  Register lowest = decoder_constant(decoder, mode == CLAMP_UNSIGNED ? 0 : (uint32_t)INT8_MIN);
  Register highest = decoder_constant(decoder, mode == CLAMP_UNSIGNED ? UINT8_MAX : INT8_MAX);
  Register packed = ZERO;
  for (uint32_t i = 0; i < 4; i++) {
    Register value = prepare(decoder, decoder_word(decoder, 2 + i), element_type(decoder, 2), SIGNED);
    if (mode != TRUNCATE)
      value = exec_compute(decoder, exec_minimum_signed,
                           exec_compute(decoder, exec_maximum_signed, value, lowest, ZERO), highest, ZERO);
    value = unary(decoder, exec_shift_left_by, exec_truncate(decoder, value, 8), 8 * i);
    packed = exec_compute(decoder, exec_or, packed, value, ZERO);
  }
  decoder_put(decoder, packed);
}

// For the ops whose result is the bits of their operands.
static void put_operands(Decoder *decoder, Op op) {
  for (uint32_t i = 1; i <= op_operand_count(op); i++)
    decoder_put_scalar(decoder, decoder_scalar(decoder, i, 0), element_type(decoder, i));
}

bool exec_decode_arithmetic_op(Decoder *decoder, Op op) {
  if (op < COUNT_OF(ops) && (ops[op].narrow || ops[op].wide)) {
    apply_to_elements(decoder, &ops[op], 1, op_operand_count(op));
    return true;
  }
  switch (op) {
  case OP_IMUL: decode_pair(decoder, exec_multiply_high_signed, exec_multiply); break;
  case OP_UMUL: decode_pair(decoder, exec_multiply_high_unsigned, exec_multiply); break;
  case OP_UDIV: decode_pair(decoder, exec_divide_unsigned, exec_remainder_unsigned); break;
  case OP_UADDC: decode_add_with_carry(decoder); break;
  case OP_USUBB: decode_pair(decoder, exec_subtract, exec_below); break;
  case OP_BFI: decode_insert_field(decoder); break;
  case OP_DOT2:
  case OP_DOT3:
  case OP_DOT4: decode_dot(decoder, 1, op_operand_count(op) / 2, false); break;
  case OP_DOT2_ADD_HALF: decode_dot(decoder, 2, 2, false); break;
  case OP_FDOT:
    decode_dot(decoder, 1, ir_lane_count(decoder->module, decoder_operand_type(decoder, 1)), true);
    break;
  case OP_VECTOR_REDUCE_AND: decode_reduction(decoder, IR_AND); break;
  case OP_VECTOR_REDUCE_OR: decode_reduction(decoder, IR_OR); break;
  case OP_UNPACK_4X8: decode_unpack(decoder); break;
  case OP_PACK_4X8: decode_pack(decoder); break;
  case OP_MAKE_DOUBLE:
  case OP_SPLIT_DOUBLE:
  case OP_BITCAST_I16_TO_F16:
  case OP_BITCAST_F16_TO_I16:
  case OP_BITCAST_I32_TO_F32:
  case OP_BITCAST_F32_TO_I32:
  case OP_BITCAST_I64_TO_F64:
  case OP_BITCAST_F64_TO_I64: put_operands(decoder, op); break;
  case OP_LEGACY_F32_TO_F16:
    decoder_put(decoder, unary(decoder, exec_float_to_half_towards_zero, decoder_word(decoder, 1), 0));
    break;
  case OP_LEGACY_F16_TO_F32:
    decoder_put(decoder, unary(decoder, exec_half_to_float, decoder_word(decoder, 1), 0));
    break;
  case OP_LEGACY_DOUBLE_TO_FLOAT: convert_elements(decoder, IR_FPTRUNC, 1); break;
  case OP_LEGACY_DOUBLE_TO_SINT32: convert_elements(decoder, IR_FPTOSI, 1); break;
  case OP_LEGACY_DOUBLE_TO_UINT32: convert_elements(decoder, IR_FPTOUI, 1); break;
  default: return false;
  }
  return true;
}
