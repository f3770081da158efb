// Combines two scalars at a time.
#include "exec/combine.h"

#include <math.h>

static double as_double(uint64_t bits, uint32_t width) {
  return width == 32 ? float_from_bits((uint32_t)bits) : double_from_bits(float_convert(bits, width, 64));
}

static uint64_t from_double(double value, uint32_t width) {
  if (isnan(value))
    return float_convert(0x7FC00000, 32, width);
  return width == 32 ? float_to_bits((float)value) : float_convert(double_to_bits(value), 64, width);
}

// A double is wide enough that rounding a sum or product twice does no harm.
static uint64_t combine_floats(Combination how, uint32_t width, uint64_t a, uint64_t b) {
  double x = as_double(a, width), y = as_double(b, width);
  switch (how) {
  case COMBINE_FLOAT_ADD: return from_double(x + y, width);
  case COMBINE_FLOAT_MULTIPLY: return from_double(x * y, width);
  case COMBINE_FLOAT_MINIMUM: return x < y || isnan(y) ? a : x == y ? a | b : b;
  default: return x > y || isnan(y) ? a : x == y ? a & b : b;
  }
}

uint64_t exec_combine(Combination how, uint32_t width, uint64_t old, uint64_t value, uint64_t comparand) {
  switch (how) {
  case COMBINE_ADD: return low_bits(old + value, width);
  case COMBINE_AND: return old & value;
  case COMBINE_OR: return old | value;
  case COMBINE_XOR: return old ^ value;
  case COMBINE_MINIMUM_SIGNED: return sign_extend(old, width) < sign_extend(value, width) ? old : value;
  case COMBINE_MAXIMUM_SIGNED: return sign_extend(old, width) > sign_extend(value, width) ? old : value;
  case COMBINE_MINIMUM_UNSIGNED: return MINIMUM(old, value);
  case COMBINE_MAXIMUM_UNSIGNED: return MAXIMUM(old, value);
  case COMBINE_EXCHANGE: return value;
  case COMBINE_COMPARE_EXCHANGE: return old == comparand ? value : old;
  case COMBINE_SUBTRACT: return low_bits(old - value, width);
  case COMBINE_NAND: return low_bits(~(old & value), width);
  case COMBINE_MULTIPLY: return low_bits(old * value, width);
  default: return combine_floats(how, width, old, value);
  }
}

uint64_t exec_identity(Combination how, uint32_t width) {
  switch (how) {
  case COMBINE_AND: return low_bits(UINT64_MAX, width);
  case COMBINE_MULTIPLY: return 1;
  case COMBINE_FLOAT_MULTIPLY: return from_double(1, width);
  default: return 0;
  }
}
