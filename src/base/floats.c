#include "base/floats.h"

#include "base/portable.h"

typedef struct Format {
  unsigned fraction_bits;
  int top_exponent; // the biased exponent of infinity
} Format;

static Format format_of(unsigned width) {
  return width == 16 ? (Format){10, 31} : width == 32 ? (Format){23, 255} : (Format){52, 2047};
}

static uint64_t shift_right_rounding(uint64_t value, int shift) {
  if (shift <= 0)
    return value << -shift;
  if (shift > 60)
    return 0;
  return (value + (UINT64_C(1) << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

uint64_t float_convert(uint64_t bits, unsigned from_width, unsigned to_width) {
  Format from = format_of(from_width), to = format_of(to_width);
  uint64_t sign = (bits >> (from_width - 1) & 1) << (to_width - 1);
  uint64_t fraction = low_bits(bits, from.fraction_bits);
  uint64_t infinity = (uint64_t)to.top_exponent << to.fraction_bits;
  int exponent = (int)(bits >> from.fraction_bits & (uint64_t)from.top_exponent);
  if (exponent == from.top_exponent) {
    uint64_t payload = fraction << (64 - from.fraction_bits) >> (64 - to.fraction_bits);
    return sign | infinity | (fraction && !payload ? UINT64_C(1) << (to.fraction_bits - 1) : payload);
  }
  if (!exponent && !fraction)
    return sign;
  uint64_t significand = exponent ? fraction | UINT64_C(1) << from.fraction_bits : fraction;
  int leading = (int)bit_length(significand) - 1;
  int biased =
      MAXIMUM(exponent, 1) - from.top_exponent / 2 + leading - (int)from.fraction_bits + to.top_exponent / 2;
  if (biased >= to.top_exponent)
    return sign | infinity;
  // The leading bit, and any carry from rounding, add themselves to the exponent field.
  int field = MAXIMUM(biased, 1);
  uint64_t rounded = shift_right_rounding(significand, leading - (int)to.fraction_bits + field - biased);
  return sign | (((uint64_t)(field - 1) << to.fraction_bits) + rounded);
}
