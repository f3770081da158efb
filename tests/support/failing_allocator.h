// An allocator that refuses one request, and counts the blocks that it has handed out.
#ifndef DXK_FAILING_ALLOCATOR_H
#define DXK_FAILING_ALLOCATOR_H

#include "dxilkit/core.h"

typedef struct FailingAllocator {
  dxk_allocator allocator;
  long countdown, live;
  bool refused;
} FailingAllocator;

// Starts afresh, to refuse the request that follows `granted` others.
const dxk_allocator *failing_allocator(FailingAllocator *heap, long granted);

#endif
