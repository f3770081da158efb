// Expands the floating-point intrinsics that have no op of their own.
#include "lower/translator.h"

constexpr double PI = 3.14159265358979323846;
constexpr double LOG2_OF_E = 1.44269504088896340736;
constexpr double LOG2_OF_10 = 3.32192809488736234787;

static IrValue number_like(Translator *translator, IrValue value, double number) {
  return ir_float(translator->module, new_type(translator, value), number);
}

static IrValue times(Translator *translator, IrValue value, double factor) {
  return emit_binary(translator, IR_FMUL, value, number_like(translator, value, factor));
}

static IrValue compared(Translator *translator, IrPredicate predicate, IrValue value, double number) {
  return emit_compare(translator, predicate, value, number_like(translator, value, number));
}

static IrValue unary(Translator *translator, Op op, IrValue value) {
  return EMIT_OP(translator, op, new_type(translator, value), value);
}

static IrValue is_nan(Translator *translator, IrValue value) {
  return expand_is_special(translator, &value, new_type(translator, value), OP_IS_NAN);
}

IrValue expand_scaled_exp(Translator *translator, const IrValue *arguments, IrType type, uint32_t decimal) {
  return EMIT_OP(translator, OP_EXP, type, times(translator, arguments[0], decimal ? LOG2_OF_10 : LOG2_OF_E));
}

IrValue expand_scaled_log(Translator *translator, const IrValue *arguments, IrType type, uint32_t decimal) {
  return times(translator, EMIT_OP(translator, OP_LOG, type, arguments[0]),
               1 / (decimal ? LOG2_OF_10 : LOG2_OF_E));
}

// As HLSL defines it, so a negative base gives NaN. But DXC multiplies for a square, and shaders rely on
// that.
IrValue expand_pow(Translator *translator, const IrValue *arguments, IrType type, uint32_t) {
  if (arguments[1] == number_like(translator, arguments[1], 2))
    return emit_binary(translator, IR_FMUL, arguments[0], arguments[0]);
  return EMIT_OP(translator, OP_EXP, type,
                 emit_binary(translator, IR_FMUL, unary(translator, OP_LOG, arguments[0]), arguments[1]));
}

static IrValue constant_power(Translator *translator, IrValue base, int64_t exponent) {
  IrValue one = number_like(translator, base, 1), product = 0;
  for (uint64_t rest = (uint64_t)(exponent < 0 ? -exponent : exponent); rest; rest >>= 1) {
    if (rest & 1)
      product = product ? emit_binary(translator, IR_FMUL, product, base) : base;
    base = rest > 1 ? emit_binary(translator, IR_FMUL, base, base) : 0;
  }
  return !product ? one : exponent < 0 ? emit_binary(translator, IR_FDIV, one, product) : product;
}

IrValue expand_powi(Translator *translator, const IrValue *arguments, IrType type, uint32_t detail) {
  IrValue base = arguments[0], exponent = arguments[1];
  uint64_t constant;
  if (ir_as_integer(translator->module, exponent, &constant))
    return constant_power(translator, base, sign_extend(constant, 32));
  IrValue operands[2] = {unary(translator, OP_FABS, base)};
  operands[1] = emit_cast(translator, IR_SITOFP, exponent, type);
  IrValue magnitude = expand_pow(translator, operands, type, detail);
  IrValue odd = emit_resize(translator, exponent, IR_I1, false);
  IrValue negative = emit_binary(translator, IR_AND, odd, compared(translator, IR_FCMP_OLT, base, 0));
  IrValue power = emit_select(translator, negative, times(translator, magnitude, -1), magnitude);
  return emit_select(translator, emit_compare_with(translator, IR_ICMP_EQ, exponent, 0),
                     number_like(translator, base, 1), power);
}

IrValue expand_ldexp(Translator *translator, const IrValue *arguments, IrType type, uint32_t) {
  return emit_binary(translator, IR_FMUL, arguments[0],
                     unary(translator, OP_EXP, emit_cast(translator, IR_SITOFP, arguments[1], type)));
}

IrValue expand_atan2(Translator *translator, const IrValue *arguments, IrType type, uint32_t) {
  IrModule *module = translator->module;
  IrValue y = arguments[0], x = arguments[1];
  IrValue angle = unary(translator, OP_ATAN, emit_binary(translator, IR_FDIV, y, x));
  IrValue below = compared(translator, IR_FCMP_OLT, y, 0);
  IrValue half_turn = emit_select(translator, below, ir_float(module, type, -PI), ir_float(module, type, PI));
  IrValue turned = emit_binary(translator, IR_FADD, angle, half_turn);
  angle = emit_select(translator, compared(translator, IR_FCMP_OLT, x, 0), turned, angle);
  IrValue upright = times(translator, half_turn, 0.5);
  return emit_select(translator, compared(translator, IR_FCMP_OEQ, x, 0), upright, angle);
}

IrValue expand_copysign(Translator *translator, const IrValue *arguments, IrType type, uint32_t) {
  IrValue negative = gather_bits(translator, &(Piece){arguments[1], type, 0}, 1,
                                 ir_bit_width(translator->module, type) - 1, IR_I1);
  IrValue magnitude = unary(translator, OP_FABS, arguments[0]);
  translator->builder.math_flags = 0;
  return emit_select(translator, negative,
                     emit_binary(translator, IR_FSUB, number_like(translator, magnitude, -0.0), magnitude),
                     magnitude);
}

// Halves go away from zero.
IrValue expand_round(Translator *translator, const IrValue *arguments, IrType type, uint32_t detail) {
  IrValue whole = unary(translator, OP_ROUND_Z, arguments[0]);
  IrValue fraction = unary(translator, OP_FABS, emit_binary(translator, IR_FSUB, arguments[0], whole));
  IrValue step =
      expand_copysign(translator, (IrValue[]){number_like(translator, whole, 1), arguments[0]}, type, detail);
  IrValue further = emit_binary(translator, IR_FADD, whole, step);
  return emit_select(translator, compared(translator, IR_FCMP_OGE, fraction, 0.5), further, whole);
}

// DXIL promises a fused result only for doubles.
IrValue expand_fma(Translator *translator, const IrValue *arguments, IrType type, uint32_t) {
  return emit_op(translator, type == IR_DOUBLE ? OP_FMA : OP_FMAD, type, arguments, 3);
}

// Unlike the op, these give NaN if either operand is.
IrValue expand_propagating_bound(Translator *translator, const IrValue *arguments, IrType type, uint32_t op) {
  IrValue bound = emit_op(translator, op, type, arguments, 2);
  bound = emit_select(translator, is_nan(translator, arguments[0]), arguments[0], bound);
  return emit_select(translator, is_nan(translator, arguments[1]), arguments[1], bound);
}

// Drivers take the ops on half only from shader model 6.9 on, and never on double.
IrValue expand_is_special(Translator *translator, const IrValue *arguments, IrType type, uint32_t op) {
  if (type == IR_DOUBLE) {
    enum { NANS = 0x3, INFINITIES = 0x204 };
    return expand_class(
        translator,
        (IrValue[]){arguments[0], ir_i32(translator->module, op == OP_IS_NAN ? NANS : INFINITIES)}, type, 0);
  }
  bool widens = translator->lowering->model->shader_model < VERSION(6, 9);
  return unary(translator, op,
               widens ? emit_cast(translator, IR_FPEXT, arguments[0], IR_FLOAT) : arguments[0]);
}

// The top word of a value without its sign, with bit 0 set if a double has anything in its other word. Then
// each class of llvm.is.fpclass is a range of that number.
static IrValue magnitude_bits(Translator *translator, Piece piece) {
  uint32_t width = ir_bit_width(translator->module, piece.type), top = MINIMUM(width, 32);
  IrValue bits = emit_binary_with(translator, IR_AND, gather_bits(translator, &piece, 1, width - top, IR_I32),
                                  low_bits(UINT64_MAX, top - 1));
  if (width <= 32)
    return bits;
  IrValue sticky =
      emit_compare_with(translator, IR_ICMP_NE, gather_bits(translator, &piece, 1, 0, IR_I32), 0);
  return emit_binary(translator, IR_OR, bits, emit_resize(translator, sticky, IR_I32, false));
}

IrValue expand_class(Translator *translator, const IrValue *arguments, IrType type, uint32_t) {
  uint64_t mask = 0;
  if (!ir_as_integer(translator->module, arguments[1], &mask))
    return lower_fail(translator->lowering, "the classes to test for must be a constant");
  uint32_t normal = type == IR_HALF ? 1U << 10 : type == IR_FLOAT ? 1U << 23 : 1U << 20;
  uint32_t end = type == IR_HALF ? 1U << 15 : 1U << 31, infinity = end - normal;
  // For each class: where it starts, and the bits of the mask for its negative and its positive values.
  const struct {
    uint32_t start, negative, positive;
  } classes[] = {{0, 5, 6},
                 {1, 4, 7},
                 {normal, 3, 8},
                 {infinity, 2, 9},
                 {infinity + 1, 0, 0},
                 {infinity + normal / 2, 1, 1},
                 {end}};
  Piece piece = {arguments[0], type, 0};
  IrValue bits = magnitude_bits(translator, piece), result = ir_bool(translator->module, false);
  IrValue negative = gather_bits(translator, &piece, 1, ir_bit_width(translator->module, type) - 1, IR_I1);
  for (size_t index = 0; index + 1 < COUNT_OF(classes); index++) {
    bool if_negative = mask >> classes[index].negative & 1, if_positive = mask >> classes[index].positive & 1;
    if (!if_negative && !if_positive)
      continue;
    IrValue within = emit_compare_with(translator, IR_ICMP_ULT,
                                       emit_binary_with(translator, IR_SUB, bits, classes[index].start),
                                       classes[index + 1].start - classes[index].start);
    if (if_negative != if_positive)
      within = emit_binary(translator, IR_AND, within,
                           emit_binary_with(translator, IR_XOR, negative, if_positive));
    result = emit_binary(translator, IR_OR, within, result);
  }
  return result;
}

IrValue expand_saturating_convert(Translator *translator, const IrValue *arguments, IrType type,
                                  uint32_t opcode) {
  IrModule *module = translator->module;
  bool is_signed = opcode == IR_FPTOSI;
  IrValue value = type == IR_HALF ? emit_cast(translator, IR_FPEXT, arguments[0], IR_FLOAT) : arguments[0];
  translator->builder.math_flags = 0;
  IrValue result = emit_cast(translator, opcode, value, IR_I32);
  result = emit_select(translator, compared(translator, IR_FCMP_OGE, value, is_signed ? 0x1p31 : 0x1p32),
                       ir_i32(module, is_signed ? INT32_MAX : UINT32_MAX), result);
  result = emit_select(translator, compared(translator, IR_FCMP_OLE, value, is_signed ? -0x1p31 : 0),
                       ir_i32(module, is_signed ? 1U << 31 : 0), result);
  return emit_select(translator, is_nan(translator, value), ir_i32(module, 0), result);
}

IrValue expand_angle(Translator *translator, const IrValue *arguments, IrType, uint32_t to_degrees) {
  return times(translator, arguments[0], to_degrees ? 180 / PI : PI / 180);
}

IrValue expand_lerp(Translator *translator, const IrValue *arguments, IrType, uint32_t) {
  IrValue span = emit_binary(translator, IR_FSUB, arguments[1], arguments[0]);
  return emit_binary(translator, IR_FADD, arguments[0], emit_binary(translator, IR_FMUL, arguments[2], span));
}

IrValue expand_step(Translator *translator, const IrValue *arguments, IrType type, uint32_t) {
  IrValue below = emit_compare(translator, IR_FCMP_OLT, arguments[1], arguments[0]);
  IrValue zero = ir_null(translator->module, type);
  return emit_select(translator, below, zero, ir_float(translator->module, type, 1));
}

void expand_sincos(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t) {
  Lanes lanes = lanes_of(translator, old_arguments[0]);
  for (uint32_t lane = 0; lane < lanes.count; lane++) {
    results[lane] = unary(translator, OP_SIN, lanes.items[lane]);
    results[lanes.count + lane] = unary(translator, OP_COS, lanes.items[lane]);
  }
}

void expand_modf(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t) {
  Lanes lanes = lanes_of(translator, old_arguments[0]);
  for (uint32_t lane = 0; lane < lanes.count; lane++) {
    results[lanes.count + lane] = unary(translator, OP_ROUND_Z, lanes.items[lane]);
    results[lane] = emit_binary(translator, IR_FSUB, lanes.items[lane], results[lanes.count + lane]);
  }
}

// Works on a float's bits. Denormals count as zero, as they do in Direct3D.
void expand_frexp(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t) {
  IrModule *module = translator->module;
  Lanes lanes = lanes_of(translator, old_arguments[0]);
  IrType type = new_type(translator, lane_at(lanes, 0));
  if (type == IR_DOUBLE ||
      ir_scalar_type(module, ir_member_type(module, translator->instruction->type, 1)) != IR_I32)
    lower_fail(translator->lowering, "frexp is lowered only for half and float, with an i32 exponent");
  for (uint32_t lane = 0; lane < lanes.count; lane++) {
    IrValue bits = emit_cast(translator, IR_BITCAST,
                             emit_cast(translator, IR_FPEXT, lanes.items[lane], IR_FLOAT), IR_I32);
    IrValue field =
        emit_binary_with(translator, IR_AND, emit_binary_with(translator, IR_LSHR, bits, 23), 255);
    IrValue ordinary =
        emit_compare_with(translator, IR_ICMP_ULT, emit_binary_with(translator, IR_SUB, field, 1), 254);
    IrValue scaled = emit_binary_with(translator, IR_OR,
                                      emit_binary_with(translator, IR_AND, bits, 0x807FFFFF), 126U << 23);
    results[lane] = emit_cast(
        translator, IR_FPTRUNC,
        emit_cast(translator, IR_BITCAST, emit_select(translator, ordinary, scaled, bits), IR_FLOAT), type);
    IrValue exponent = emit_binary_with(translator, IR_SUB, field, 126);
    results[lanes.count + lane] = emit_select(translator, ordinary, exponent, ir_i32(module, 0));
  }
}

void expand_split_double(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t) {
  Lanes lanes = lanes_of(translator, old_arguments[0]);
  for (uint32_t lane = 0; lane < lanes.count; lane++) {
    IrValue words = unary(translator, OP_SPLIT_DOUBLE, lanes.items[lane]);
    results[lane] = ir_extract_value(&translator->builder, words, 0);
    results[lanes.count + lane] = ir_extract_value(&translator->builder, words, 1);
  }
}

void expand_cross(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t) {
  Lanes left = lanes_of(translator, old_arguments[0]), right = lanes_of(translator, old_arguments[1]);
  if (left.count != 3)
    lower_fail(translator->lowering, "a cross product needs vectors of three elements");
  for (uint32_t lane = 0; lane < left.count; lane++) {
    IrValue forwards =
        emit_binary(translator, IR_FMUL, lane_at(left, (lane + 1) % 3), lane_at(right, (lane + 2) % 3));
    IrValue backwards =
        emit_binary(translator, IR_FMUL, lane_at(left, (lane + 2) % 3), lane_at(right, (lane + 1) % 3));
    results[lane] = emit_binary(translator, IR_FSUB, forwards, backwards);
  }
}

void expand_normalize(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t) {
  Lanes lanes = lanes_of(translator, old_arguments[0]);
  IrValue square;
  expand_dot(translator, (IrValue[]){old_arguments[0], old_arguments[0]}, &square, OP_FMAD);
  IrValue scale = unary(translator, OP_RSQRT, square);
  for (uint32_t lane = 0; lane < lanes.count; lane++)
    results[lane] = emit_binary(translator, IR_FMUL, lanes.items[lane], scale);
}
