// Growable arrays of any type. A zeroed one is empty.
//
// The macros take a pointer to the vector and evaluate it more than once. Those that grow it give false, and
// leave it as it was, when memory runs out. Growing moves the items.
#ifndef DXK_BASE_VECTOR_H
#define DXK_BASE_VECTOR_H

#include "base/memory.h"

#define VECTOR(Type)                                                                                         \
  struct {                                                                                                   \
    Type *items;                                                                                             \
    uint32_t count, capacity;                                                                                \
  }

typedef VECTOR(uint32_t) IdVector;

// `items` is the address of the pointer to the items.
bool vector_grow(Context *context, void *items, uint32_t *capacity, uint64_t needed, size_t size);
bool vector_resize(Context *context, void *items, uint32_t *count, uint32_t *capacity, uint64_t wanted,
                   size_t size);

// Makes room for `extra` more items.
#define VECTOR_RESERVE(context, vector, extra)                                                               \
  (LIKELY((uint64_t)(extra) <= (vector)->capacity - (vector)->count) ||                                      \
   vector_grow(context, &(vector)->items, &(vector)->capacity, (vector)->count + (uint64_t)(extra),          \
               sizeof *(vector)->items))

static inline bool vector_outcome(bool grown) {
  return grown;
}

// The item must not read or change the vector.
#define VECTOR_PUSH(context, vector, ...)                                                                    \
  vector_outcome(VECTOR_RESERVE(context, vector, 1) &&                                                       \
                 ((vector)->items[(vector)->count] = (__VA_ARGS__), (vector)->count++, true))

// Sets the count; added items are zeroed.
#define VECTOR_RESIZE(context, vector, wanted)                                                               \
  vector_resize(context, &(vector)->items, &(vector)->count, &(vector)->capacity, wanted,                    \
                sizeof *(vector)->items)

#define VECTOR_FREE(context, vector)                                                                         \
  (memory_free(context, (vector)->items), (vector)->items = nullptr, (vector)->count = (vector)->capacity = 0)

#endif
