#include "base/memory.h"

#include <stdio.h>

struct Block {
  Block *previous, *next;
};

// Each chunk of an arena starts with a pointer to the one before.
enum { CHUNK_HEADER = 8, FIRST_CHUNK = 16 << 10, LARGEST_CHUNK = 1 << 20 };

static void link_block(Context *context, Block *block) {
  *block = (Block){NULL, context->blocks};
  if (block->next)
    block->next->previous = block;
  context->blocks = block;
}

static void unlink_block(Context *context, const Block *block) {
  *(block->previous ? &block->previous->next : &context->blocks) = block->next;
  if (block->next)
    block->next->previous = block->previous;
}

void *memory_resize(Context *context, void *memory, size_t count, size_t size) {
  Block *old = memory ? (Block *)memory - 1 : NULL;
  Block *block = NULL;
  if (old)
    unlink_block(context, old);
  if (!size || count < SIZE_MAX / 2 / size)
    block = context->allocator.resize(context->allocator.user, old, sizeof(Block) + count * size);
  if (block || old)
    link_block(context, block ? block : old);
  if (!block && context_ok(context))
    context->status = DXK_OUT_OF_MEMORY;
  return block ? block + 1 : NULL;
}

void *memory_zeroed(Context *context, size_t count, size_t size) {
  void *memory = memory_resize(context, NULL, count, size);
  return memory ? memset(memory, 0, count * size) : NULL;
}

void memory_free(Context *context, void *memory) {
  void *list = NULL;
  memory_detach(context, memory, &list);
  memory_free_list(&context->allocator, list);
}

void memory_detach(Context *context, void *memory, void **list) {
  if (!memory)
    return;
  Block *block = (Block *)memory - 1;
  unlink_block(context, block);
  block->next = *list;
  *list = block;
}

void memory_free_list(const dxk_allocator *allocator, void *list) {
  for (Block *block = list, *next; block; block = next) {
    next = block->next;
    allocator->resize(allocator->user, block, 0);
  }
}

void *arena_grow(Arena *arena, size_t size) {
  size_t usual = MAXIMUM(arena->chunk_size, FIRST_CHUNK);
  bool alone = size > usual / 4; // a large piece gets its own chunk, and the current one stays in use
  uint8_t *chunk = memory_resize(arena->context, NULL, CHUNK_HEADER + (alone ? size : usual), 1);
  if (!chunk)
    return NULL;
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
    memory_detach(arena->context, chunk, list);
  *arena = (Arena){.context = arena->context};
}

void arena_release(Arena *arena) {
  void *list = NULL;
  arena_detach(arena, &list);
  memory_free_list(&arena->context->allocator, list);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
  void *copy = arena_allocate(arena, count, size);
  return copy && count ? memcpy(copy, items, count * size) : copy;
}

String arena_string(Arena *arena, String text) {
  char *copy = text.size ? arena_allocate(arena, text.size + 1, 1) : NULL;
  if (!copy)
    return STRING("");
  memcpy(copy, text.data, text.size);
  copy[text.size] = '\0';
  return (String){copy, text.size};
}

String arena_format_list(Arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int size = vsnprintf(NULL, 0, format, again);
  va_end(again);
  char *text = size > 0 ? arena_allocate(arena, (size_t)size + 1, 1) : NULL;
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
