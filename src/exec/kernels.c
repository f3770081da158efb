// Makes a step of each expression in kernels.def.
#include "exec/kernels.h"

#include "base/floats.h"

#include <math.h>

static uint64_t reverse_bits(uint64_t value) {
  uint64_t mask = UINT64_MAX;
  for (unsigned span = 32; span; span /= 2) {
    mask ^= mask << span;
    value = (value >> span & mask) | (value & mask) << span;
  }
  return value;
}

static uint32_t masked_differences(uint32_t reference, uint32_t source, uint32_t sum) {
  uint64_t total = sum;
  for (; reference; reference >>= 8, source >>= 8) {
    uint32_t a = reference & 0xFF, b = source & 0xFF;
    total += a ? MAXIMUM(a, b) - MINIMUM(a, b) : 0;
  }
  return (uint32_t)MINIMUM(total, UINT32_MAX);
}

static uint32_t dot_bytes(uint32_t a, uint32_t b, bool is_signed) {
  uint32_t sum = 0;
  for (int i = 0; i < 4; i++, a >>= 8, b >>= 8)
    sum += is_signed ? (uint32_t)(sign_extend(a, 8) * sign_extend(b, 8)) : (a & 0xFF) * (b & 0xFF);
  return sum;
}

// Stays below 1 even where the subtraction rounds up to it.
static float fraction(float value, uint32_t width) {
  float rest = value - floorf(value), largest = width == 16 ? 0x1.FFCp-1F : 0x1.FFFFFEp-1F;
  return rest > largest ? largest : rest;
}

static uint64_t double_to_signed(double value, uint32_t width) {
  uint64_t lowest = UINT64_C(1) << (width - 1);
  if (value >= (double)lowest)
    return lowest - 1;
  return value > -(double)lowest ? low_bits((uint64_t)(int64_t)value, width) : value < 0 ? lowest : 0;
}

static uint64_t double_to_unsigned(double value, uint32_t width) {
  uint64_t highest = low_bits(UINT64_MAX, width);
  return value >= (double)highest ? highest : value > 0 ? (uint64_t)value : 0;
}

uint32_t exec_half_towards_zero(uint32_t bits) {
  uint32_t nearest = (uint32_t)float_convert(bits, 32, 16), magnitude = bits & 0x7FFFFFFF;
  return nearest - (magnitude < 0x7F800000 && float_convert(nearest & 0x7FFF, 16, 32) > magnitude);
}

static inline uint32_t flushed(uint32_t bits, uint32_t dropped) {
  return bits & ~(dropped & (0 - (uint32_t)!(bits & 0x7F800000)));
}

static inline float read_float(uint32_t bits, uint32_t dropped) {
  return float_from_bits(flushed(bits, dropped));
}

static inline double read_double(uint64_t bits, uint32_t) {
  return double_from_bits(bits);
}

// Processors and C libraries differ in the sign and payload of the NaNs that they make.
static inline uint32_t float_result(float value, uint32_t dropped) {
  return isnan(value) ? 0x7FC00000 : flushed(float_to_bits(value), dropped);
}

static inline uint64_t double_result(double value) {
  return isnan(value) ? UINT64_C(0x7FF8000000000000) : double_to_bits(value);
}

#define LANE_FUNCTION(name, bits, real, expression)                                                          \
  static inline uint##bits##_t name(uint##bits##_t a, uint##bits##_t b, uint##bits##_t c, uint32_t k,        \
                                    uint32_t dropped) {                                                      \
    typedef uint##bits##_t Unsigned;                                                                         \
    typedef int##bits##_t Signed;                                                                            \
    real x = read_##real(a, dropped), y = read_##real(b, dropped), z = read_##real(c, dropped);              \
    (void)x, (void)y, (void)z, (void)(Signed)k;                                                              \
    return (Unsigned)(expression);                                                                           \
  }

// `restrict` only has its effect on parameters, hence the function in the middle.
#define NARROW_STEP(name, expression)                                                                        \
  LANE_FUNCTION(name##_lane, 32, float, expression)                                                          \
  static inline void name##_lanes(uint32_t *restrict out, const uint32_t *a, const uint32_t *b,              \
                                  const uint32_t *c, uint32_t k, uint32_t dropped, size_t width) {           \
    EACH_LANE(lane, width) {                                                                                 \
      out[lane] = name##_lane(a[lane], b[lane], c[lane], k, dropped);                                        \
    }                                                                                                        \
  }                                                                                                          \
  VECTORISED const Step *name(Wave *wave, const Step *step) {                                                \
    name##_lanes(step_output(wave, step, 0), step_input(wave, step, 0), step_input(wave, step, 1),           \
                 step_input(wave, step, 2), step->detail, step->other, wave->width);                         \
    return step + 1;                                                                                         \
  }

#define WIDE_STEP(name, expression)                                                                          \
  LANE_FUNCTION(name##_lane, 64, double, expression)                                                         \
  static inline void name##_lanes(uint32_t *restrict low, uint32_t *restrict high, const Wave *wave,         \
                                  const Step *step) {                                                        \
    EACH_LANE(lane, wave->width) {                                                                           \
      uint64_t result =                                                                                      \
          name##_lane(step_wide_input(wave, step, 0, lane), step_wide_input(wave, step, 2, lane),            \
                      step_wide_input(wave, step, 4, lane), step->detail, step->other);                      \
      low[lane] = (uint32_t)result;                                                                          \
      high[lane] = (uint32_t)(result >> 32);                                                                 \
    }                                                                                                        \
  }                                                                                                          \
  const Step *name(Wave *wave, const Step *step) {                                                           \
    name##_lanes(step_output(wave, step, 0), step_output(wave, step, 1), wave, step);                        \
    return step + 1;                                                                                         \
  }

#define NARROW(name, expression) NARROW_STEP(exec_##name, expression)
#define WIDE(name, expression) WIDE_STEP(exec_##name, expression)
#define NARROW_FLOAT(name, expression) NARROW(name, float_result((float)(expression), dropped))
#define WIDE_FLOAT(name, expression) WIDE(name, double_result((double)(expression)))
#define BOTH(name, expression) NARROW(name, expression) WIDE(name##_wide, expression)
#define BOTH_FLOAT(name, expression) NARROW_FLOAT(name, expression) WIDE_FLOAT(name##_wide, expression)
#include "exec/kernels.def" // NOLINT(performance-type-promotion-in-math-fn)
