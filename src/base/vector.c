#include "base/vector.h"

bool vector_grow(Context *context, void *items, uint32_t *capacity, uint64_t needed, size_t size) {
  if (!WITHIN_LIMIT(context, TABLE_SIZE, needed))
    return false;
  uint64_t doubled = MINIMUM(MAXIMUM(*capacity * UINT64_C(2), 16), DXK_MOST_TABLE_SIZE);
  uint32_t wanted = (uint32_t)MAXIMUM(needed, doubled);
  void *memory;
  memcpy(&memory, items, sizeof memory);
  memory = memory_resize(context, memory, wanted, size);
  if (!memory)
    return false;
  memcpy(items, &memory, sizeof memory);
  *capacity = wanted;
  return true;
}

bool vector_resize(Context *context, void *items, uint32_t *count, uint32_t *capacity, uint64_t wanted,
                   size_t size) {
  if (wanted > *capacity && !vector_grow(context, items, capacity, wanted, size))
    return false;
  if (wanted > *count) {
    uint8_t *memory;
    memcpy(&memory, items, sizeof memory);
    memset(memory + *count * size, 0, (size_t)(wanted - *count) * size);
  }
  *count = (uint32_t)wanted;
  return true;
}
