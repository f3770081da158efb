// The bit patterns of half, float and double, and conversion to and from half.
#ifndef DXK_BASE_FLOATS_H
#define DXK_BASE_FLOATS_H

#include <stdint.h>
#include <string.h>

static inline float float_from_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t float_to_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline double double_from_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint64_t double_to_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Converts between the binary formats of 16, 32 and 64 bits, rounding to nearest even. It works on the bits
// alone, so a NaN keeps the top of its payload and every machine gives the same result.
uint64_t float_convert(uint64_t bits, unsigned from_width, unsigned to_width);

#endif
