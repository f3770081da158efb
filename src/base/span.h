// Views of text and bytes that something else owns, and little-endian access to bytes.
#ifndef DXK_BASE_SPAN_H
#define DXK_BASE_SPAN_H

#include "base/portable.h"
#include "dxilkit/core.h"

#include <string.h>

// Not NUL-terminated, and may hold any byte. `data` may be NULL when the size is 0.
typedef struct String {
  const char *data;
  size_t size;
} String;

typedef dxk_bytes Bytes;

#define STRING(literal) ((String){"" literal, sizeof(literal) - 1})

// The two arguments of a "%.*s" in a message; overlong text is cut.
#define SHOW(string) (int)MINIMUM((string).size, 256), (string).size ? (string).data : ""

static inline String string_from(const char *text) {
  return (String){text, text ? strlen(text) : 0};
}

static inline bool string_starts_with(String string, String prefix) {
  // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only an empty string has no data.
  return string.size >= prefix.size && (!prefix.size || memcmp(string.data, prefix.data, prefix.size) == 0);
}

static inline bool string_equal(String a, String b) {
  return a.size == b.size && string_starts_with(a, b);
}

static inline bool string_is(String string, const char *text) {
  return string_equal(string, string_from(text));
}

// What follows the first `count` bytes.
static inline String string_skip(String string, size_t count) {
  return count < string.size ? (String){string.data + count, string.size - count} : (String){nullptr, 0};
}

// Orders by unsigned bytes, a prefix first.
static inline int string_compare(String a, String b) {
  int order = a.size && b.size ? memcmp(a.data, b.data, MINIMUM(a.size, b.size)) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline char ascii_lower(char letter) {
  return (char)(letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter);
}

static inline bool string_equal_ignoring_case(String a, String b) {
  size_t same = 0;
  while (same < a.size && same < b.size && ascii_lower(a.data[same]) == ascii_lower(b.data[same]))
    same++;
  return same == a.size && same == b.size;
}

static inline String bytes_as_string(Bytes bytes) {
  return (String){(const char *)bytes.data, bytes.size};
}

static inline Bytes string_as_bytes(String string) {
  return (Bytes){(const uint8_t *)string.data, string.size};
}

static inline bool bytes_equal(Bytes a, Bytes b) {
  return string_equal(bytes_as_string(a), bytes_as_string(b));
}

// Whether `size` bytes at `offset` lie inside `bytes`; safe against overflow.
static inline bool bytes_hold(Bytes bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size && size <= bytes.size - offset;
}

static inline uint16_t load_u16(const uint8_t *at) {
  return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t load_u32(const uint8_t *at) {
  return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t load_u64(const uint8_t *at) {
  return load_u32(at) | (uint64_t)load_u32(at + 4) << 32;
}

static inline void store_u16(uint8_t *at, uint16_t value) {
  at[0] = (uint8_t)value;
  at[1] = (uint8_t)(value >> 8);
}

static inline void store_u32(uint8_t *at, uint32_t value) {
  store_u16(at, (uint16_t)value);
  store_u16(at + 2, (uint16_t)(value >> 16));
}

static inline void store_u64(uint8_t *at, uint64_t value) {
  store_u32(at, (uint32_t)value);
  store_u32(at + 4, (uint32_t)(value >> 32));
}

#endif
