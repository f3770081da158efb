#include "container/pool.h"

static uint32_t add(Pool *pool, String entry, size_t terminator, bool shared) {
  Context *context = pool->bytes.context;
  uint32_t known = shared ? string_map_get(&pool->offsets, entry) : 0;
  if (known)
    return known - 1;
  uint32_t offset = (uint32_t)pool->bytes.size;
  if (shared)
    string_map_set(context, &pool->offsets, arena_string(&context->arena, entry), offset + 1);
  buffer_string(&pool->bytes, entry);
  buffer_append(&pool->bytes, "", terminator);
  return offset;
}

uint32_t pool_add_bytes(Pool *pool, Bytes bytes, bool shared) {
  return add(pool, bytes_as_string(bytes), 0, shared);
}

uint32_t pool_add_string(Pool *pool, String text, bool shared) {
  return add(pool, text, 1, shared);
}

String pool_string(Bytes table, uint32_t offset) {
  const uint8_t *end = offset < table.size ? memchr(table.data + offset, 0, table.size - offset) : nullptr;
  return end ? (String){(const char *)table.data + offset, (size_t)(end - table.data) - offset} : (String){};
}

Bytes words_from(Context *context, const uint32_t *numbers, size_t count) {
  uint8_t *words = arena_allocate(&context->arena, count, 4);
  for (size_t index = 0; words && index < count; index++)
    store_u32(words + index * 4, numbers[index]);
  return (Bytes){words, words ? count * 4 : 0};
}
