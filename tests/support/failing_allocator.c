#include "support/failing_allocator.h"

#include <stdlib.h>

static void *resize(void *user, void *block, size_t size) {
  FailingAllocator *heap = user;
  if (!size) {
    heap->live -= block != nullptr;
    free(block);
    return nullptr;
  }
  if (heap->countdown-- == 0) {
    heap->refused = true;
    return nullptr;
  }
  heap->live += !block;
  return realloc(block, size);
}

const dxk_allocator *failing_allocator(FailingAllocator *heap, long granted) {
  *heap = (FailingAllocator){{resize, heap}, granted};
  return &heap->allocator;
}
