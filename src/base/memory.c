#include "base/memory.h"

#include <stdio.h>

// What precedes a block: its links if it came from the allocator, or else its size class in the pool.
struct Block {
  Block *next;
  union {
    Block *previous;
    uintptr_t size_class; // plus one, which is no block's address
  };
};

// A small shader needs dozens of small blocks, and the allocator would take a tenth of its validation. They
// come from a pool instead, except where a sanitizer should see the bounds of each.
enum { SMALLEST_POOLED_BITS = 7 };
#ifdef DXK_SANITIZED
enum { LARGEST_POOLED = 0 };
#else
enum { LARGEST_POOLED = 1 << (SMALLEST_POOLED_BITS + POOL_CLASS_COUNT - 1) };
#endif

// Each chunk of an arena starts with a pointer to the one before.
enum { CHUNK_HEADER = 8, FIRST_CHUNK = 16 << 10, LARGEST_CHUNK = 1 << 20 };

static bool is_pooled(const Block *block) {
  return block->size_class - 1 < POOL_CLASS_COUNT;
}

static size_t pooled_size(const Block *block) {
  return (size_t)1 << (SMALLEST_POOLED_BITS + block->size_class - 1);
}

static Block *take_from_pool(Context *context, size_t size) {
  unsigned size_class = bit_length((size - (size != 0)) >> SMALLEST_POOLED_BITS);
  Block *block = context->spare_blocks[size_class];
  if (block)
    context->spare_blocks[size_class] = block->next;
  else if ((block = arena_allocate(&context->pool, 1,
                                   sizeof *block + ((size_t)1 << (SMALLEST_POOLED_BITS + size_class)))))
    block->size_class = size_class + 1;
  return block;
}

static void link_block(Context *context, Block *block) {
  *block = (Block){context->blocks, {nullptr}};
  if (block->next)
    block->next->previous = block;
  context->blocks = block;
}

static void unlink_block(Context *context, const Block *block) {
  *(block->previous ? &block->previous->next : &context->blocks) = block->next;
  if (block->next)
    block->next->previous = block->previous;
}

static Block *resize_unpooled(Context *context, Block *old, size_t size) {
  if (old)
    unlink_block(context, old);
  Block *block = size < SIZE_MAX / 2
                     ? context->allocator.resize(context->allocator.user, old, sizeof(Block) + size)
                     : nullptr;
  if (block || old)
    link_block(context, block ? block : old);
  if (!block && context_ok(context))
    context->status = DXK_OUT_OF_MEMORY;
  return block;
}

void *memory_resize(Context *context, void *memory, size_t count, size_t size) {
  bool is_huge = (count | size) >> 15 && size && count >= SIZE_MAX / 2 / size;
  size_t total = is_huge ? SIZE_MAX / 2 : count * size;
  Block *old = memory ? (Block *)memory - 1 : nullptr, *block;
  if (old && !is_pooled(old))
    return (block = resize_unpooled(context, old, total)) ? block + 1 : nullptr;
  if (old && total <= pooled_size(old))
    return memory;
  block = LARGEST_POOLED > 0 && total <= LARGEST_POOLED ? take_from_pool(context, total)
                                                        : resize_unpooled(context, nullptr, total);
  if (block && old) {
    memcpy(block + 1, memory, pooled_size(old));
    memory_free(context, memory);
  }
  return block ? block + 1 : nullptr;
}

void *memory_zeroed(Context *context, size_t count, size_t size) {
  void *memory = memory_resize(context, nullptr, count, size);
  return memory ? memset(memory, 0, count * size) : nullptr;
}

void memory_free(Context *context, void *memory) {
  if (!memory)
    return;
  Block *block = (Block *)memory - 1;
  if (is_pooled(block)) {
    block->next = context->spare_blocks[block->size_class - 1];
    context->spare_blocks[block->size_class - 1] = block;
  } else {
    unlink_block(context, block);
    context->allocator.resize(context->allocator.user, block, 0);
  }
}

static void detach_unpooled(Context *context, Block *block, void **list) {
  unlink_block(context, block);
  block->next = *list;
  *list = block;
}

// A pooled block takes the whole pool with it.
void memory_detach(Context *context, void *memory, void **list) {
  if (!memory)
    return;
  if (is_pooled((Block *)memory - 1))
    arena_detach(&context->pool, list);
  else
    detach_unpooled(context, (Block *)memory - 1, list);
}

void memory_free_list(const dxk_allocator *allocator, void *list) {
  for (Block *block = list, *next; block; block = next) {
    next = block->next;
    allocator->resize(allocator->user, block, 0);
  }
}

void *arena_grow(Arena *arena, size_t size) {
  size_t usual = MAXIMUM(arena->chunk_size, FIRST_CHUNK);
  // A large piece gets its own chunk, and the current one stays in use. A sanitizer sees every piece alone.
  bool alone = size > usual / 4 || !LARGEST_POOLED;
  Block *block = resize_unpooled(arena->context, nullptr, CHUNK_HEADER + (alone ? size : usual));
  if (!block)
    return nullptr;
  uint8_t *chunk = (uint8_t *)(block + 1);
  *(void **)chunk = arena->chunks;
  arena->chunks = chunk;
  if (!alone) {
    arena->next = chunk + CHUNK_HEADER + size;
    arena->end = chunk + CHUNK_HEADER + usual;
    arena->chunk_size = MINIMUM(usual * 2, LARGEST_CHUNK);
  }
  return chunk + CHUNK_HEADER;
}

void arena_detach(Arena *arena, void **list) {
  for (void *chunk = arena->chunks; chunk; chunk = *(void **)chunk)
    detach_unpooled(arena->context, (Block *)chunk - 1, list);
  *arena = (Arena){.context = arena->context};
}

void arena_release(Arena *arena) {
  void *list = nullptr;
  arena_detach(arena, &list);
  memory_free_list(&arena->context->allocator, list);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
  void *copy = arena_allocate(arena, count, size);
  return copy && count ? memcpy(copy, items, count * size) : copy;
}

String arena_string(Arena *arena, String text) {
  char *copy = text.size ? arena_allocate(arena, text.size + 1, 1) : nullptr;
  if (!copy)
    return STRING("");
  memcpy(copy, text.data, text.size);
  copy[text.size] = '\0';
  return (String){copy, text.size};
}

String arena_format_list(Arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int size = vsnprintf(nullptr, 0, format, again);
  va_end(again);
  char *text = size > 0 ? arena_allocate(arena, (size_t)size + 1, 1) : nullptr;
  if (!text)
    return STRING("");
  vsnprintf(text, (size_t)size + 1, format, arguments);
  return (String){text, (size_t)size};
}

String arena_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  String text = arena_format_list(arena, format, arguments);
  va_end(arguments);
  return text;
}
