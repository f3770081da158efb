#include "base/buffer.h"

#include <stdio.h>

// The capacity always exceeds the size, which leaves room for a NUL after the content.
bool buffer_grow(Buffer *buffer, size_t extra) {
  if (!WITHIN_LIMIT(buffer->context, OUTPUT_SIZE, extra) ||
      !WITHIN_LIMIT(buffer->context, OUTPUT_SIZE, (uint64_t)buffer->size + extra))
    return false;
  size_t doubled = MINIMUM(MAXIMUM(buffer->capacity, 128), DXK_MOST_OUTPUT_SIZE / 2) * 2;
  size_t capacity = MAXIMUM(buffer->size + extra + 1, doubled);
  uint8_t *data = memory_resize(buffer->context, buffer->data, capacity, 1);
  if (!data)
    return false;
  buffer->data = data;
  buffer->capacity = capacity;
  return true;
}

static void append_little_endian(Buffer *buffer, uint64_t value, size_t size) {
  uint8_t bytes[8];
  store_u64(bytes, value);
  buffer_append(buffer, bytes, size);
}

void buffer_u16(Buffer *buffer, uint16_t value) {
  append_little_endian(buffer, value, 2);
}

void buffer_u32(Buffer *buffer, uint32_t value) {
  append_little_endian(buffer, value, 4);
}

void buffer_u64(Buffer *buffer, uint64_t value) {
  append_little_endian(buffer, value, 8);
}

void buffer_unsigned(Buffer *buffer, uint64_t value) {
  size_t digits = 1;
  for (uint64_t rest = value; rest >= 10; rest /= 10)
    digits++;
  uint8_t *room = buffer_extend(buffer, digits);
  for (; room && digits; value /= 10)
    room[--digits] = (uint8_t)('0' + value % 10);
}

void buffer_signed(Buffer *buffer, int64_t value) {
  if (value < 0)
    buffer_char(buffer, '-');
  buffer_unsigned(buffer, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void buffer_fill(Buffer *buffer, uint8_t byte, size_t count) {
  uint8_t *room = buffer_extend(buffer, count);
  if (room)
    memset(room, byte, count);
}

void buffer_align(Buffer *buffer, size_t alignment) {
  buffer_fill(buffer, 0, (0 - buffer->size) & (alignment - 1));
}

void buffer_format(Buffer *buffer, const char *format, ...) {
  for (size_t needed = 64; buffer_reserve(buffer, needed);) {
    size_t room = buffer->capacity - buffer->size;
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf((char *)buffer->data + buffer->size, room, format, arguments);
    va_end(arguments);
    needed = size > 0 ? (size_t)size : 0;
    if (needed < room) {
      buffer->size += needed;
      return;
    }
  }
}

void buffer_free(Buffer *buffer) {
  memory_free(buffer->context, buffer->data);
  *buffer = (Buffer){.context = buffer->context};
}
