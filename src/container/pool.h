// The tables of strings, bytes and numbers that parts refer to by offset.
#ifndef DXK_CONTAINER_POOL_H
#define DXK_CONTAINER_POOL_H

#include "base/buffer.h"
#include "base/table.h"

// Starts as {.bytes.context = context}.
typedef struct Pool {
  Buffer bytes;
  StringMap offsets; // of the shared entries, plus one
} Pool;

// These return the entry's offset. A shared entry reuses an earlier shared one that is equal.
uint32_t pool_add_bytes(Pool *pool, Bytes bytes, bool shared);
uint32_t pool_add_string(Pool *pool, String text, bool shared); // followed by a NUL

// The NUL-terminated string at `offset`. Its `data` is NULL if it does not end inside the table.
String pool_string(Bytes table, uint32_t offset);

// Little-endian 32-bit numbers, at any alignment.
static inline uint32_t words_count(Bytes words) {
  return (uint32_t)(words.size / 4);
}

// 0 past the end.
static inline uint32_t words_at(Bytes words, uint32_t index) {
  return index < words_count(words) ? load_u32(words.data + (size_t)index * 4) : 0;
}

// A copy that lives as long as the context.
Bytes words_from(Context *context, const uint32_t *numbers, size_t count);

#endif
