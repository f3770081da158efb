// Heap blocks and arenas that belong to a context.
//
// Every function that allocates returns NULL (or an empty string) on failure and fails the context.
#ifndef DXK_BASE_MEMORY_H
#define DXK_BASE_MEMORY_H

#include "base/context.h"

// Like realloc(), for `count` items of `size` bytes. A count of 0 still gives a block.
void *memory_resize(Context *context, void *memory, size_t count, size_t size);
void *memory_zeroed(Context *context, size_t count, size_t size);

// Releases a block before its context ends. Takes NULL.
void memory_free(Context *context, void *memory);

// A zeroed heap array, for tables that are freed once a step is over.
#define HEAP_NEW(context, Type, count) ((Type *)memory_zeroed(context, count, sizeof(Type)))

// Moves a block, or all of an arena's, out of the context and onto `*list`, for memory_free_list(). The
// context must end before the list is freed.
void memory_detach(Context *context, void *memory, void **list);
void arena_detach(Arena *arena, void **list);
void memory_free_list(const dxk_allocator *allocator, void *list);

void *arena_grow(Arena *arena, size_t size);

// Uninitialised, and aligned to 8 bytes.
static inline void *arena_allocate(Arena *arena, size_t count, size_t size) {
  if (UNLIKELY(size && count > SIZE_MAX / 4 / size))
    return arena_grow(arena, SIZE_MAX / 2);
  size_t total = (count * size + 7) & ~(size_t)7;
  if (UNLIKELY(total >= (uintptr_t)arena->end - (uintptr_t)arena->next))
    return arena_grow(arena, total);
  arena->next += total;
  return arena->next - total;
}

static inline void *arena_zeroed(Arena *arena, size_t count, size_t size) {
  void *memory = arena_allocate(arena, count, size);
  return memory && count ? memset(memory, 0, count * size) : memory;
}

#define ARENA_NEW(arena, Type, count) ((Type *)arena_zeroed(arena, count, sizeof(Type)))

// A zeroed array that lives as long as the context.
#define NEW(context, Type, count) ARENA_NEW(&(context)->arena, Type, count)

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);

// These results are NUL-terminated, and their `data` is never NULL.
String arena_string(Arena *arena, String text);
String arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
String arena_format_list(Arena *arena, const char *format, va_list arguments);

// Releases all that the arena handed out; it can be used again.
void arena_release(Arena *arena);

#endif
