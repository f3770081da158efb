// The few extensions in use, which GCC and clang share, and arithmetic on bits.
#ifndef DXK_BASE_PORTABLE_H
#define DXK_BASE_PORTABLE_H

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold, noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#if defined(__MINGW32__) && !defined(__clang__)
// There `printf` names Microsoft's formats, although ISO C programs get MinGW's standard ones.
#define PRINTF_LIKE(position) __attribute__((format(gnu_printf, position, (position) + 1)))
#else
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#endif

// The number of bits needed to hold `value`: 0 for 0, 1 for 1, 2 for 2 and 3.
static inline unsigned bit_length(uint64_t value) {
  return 64 - (unsigned)__builtin_clzg(value, 64);
}

// `value` must not be 0.
static inline unsigned trailing_zeros(uint64_t value) {
  return (unsigned)__builtin_ctzg(value);
}

static inline unsigned count_bits(uint64_t value) {
  return (unsigned)__builtin_popcountg(value);
}

// `alignment` must be a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

static inline uint64_t low_bits(uint64_t value, uint64_t width) {
  return width >= 64 ? value : value & ((UINT64_C(1) << width) - 1);
}

static inline int64_t sign_extend(uint64_t value, uint64_t width) {
  uint64_t sign = UINT64_C(1) << ((MINIMUM(width, 64) - 1) & 63);
  return (int64_t)((low_bits(value, width) ^ sign) - sign);
}

#endif
