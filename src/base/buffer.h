// A growable run of bytes for building text and binary output. Starts as {.context = context}.
//
// When memory runs out the context fails and the append is dropped, so callers check once, at the end.
#ifndef DXK_BASE_BUFFER_H
#define DXK_BASE_BUFFER_H

#include "base/memory.h"

typedef struct Buffer {
  Context *context;
  uint8_t *data;
  size_t size, capacity;
} Buffer;

bool buffer_grow(Buffer *buffer, size_t extra);

// Makes room for `extra` more bytes.
static inline bool buffer_reserve(Buffer *buffer, size_t extra) {
  return LIKELY(extra < buffer->capacity - buffer->size) || buffer_grow(buffer, extra);
}

// Adds `size` uninitialised bytes and returns them, or NULL.
static inline uint8_t *buffer_extend(Buffer *buffer, size_t size) {
  if (!buffer_reserve(buffer, size))
    return nullptr;
  buffer->size += size;
  return buffer->data + buffer->size - size;
}

static inline void buffer_append(Buffer *buffer, const void *data, size_t size) {
  uint8_t *room = size ? buffer_extend(buffer, size) : nullptr;
  if (room)
    memcpy(room, data, size);
}

static inline void buffer_char(Buffer *buffer, char character) {
  buffer_append(buffer, &character, 1);
}

static inline void buffer_text(Buffer *buffer, const char *text) {
  buffer_append(buffer, text, strlen(text));
}

static inline void buffer_string(Buffer *buffer, String string) {
  buffer_append(buffer, string.data, string.size);
}

// Little-endian binary.
void buffer_u16(Buffer *buffer, uint16_t value);
void buffer_u32(Buffer *buffer, uint32_t value);
void buffer_u64(Buffer *buffer, uint64_t value);

// Decimal text.
void buffer_unsigned(Buffer *buffer, uint64_t value);
void buffer_signed(Buffer *buffer, int64_t value);

void buffer_fill(Buffer *buffer, uint8_t byte, size_t count);

// Pads with zeros to a multiple of `alignment`, a power of two.
void buffer_align(Buffer *buffer, size_t alignment);

void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_free(Buffer *buffer);

static inline Bytes buffer_as_bytes(const Buffer *buffer) {
  return (Bytes){buffer->data, buffer->size};
}

static inline String buffer_as_string(const Buffer *buffer) {
  return bytes_as_string(buffer_as_bytes(buffer));
}

#endif
