// Reads fixed and chunked numbers, for the files that implement the stream.
#ifndef DXK_BITCODE_CURSOR_H
#define DXK_BITCODE_CURSOR_H

#include "bitcode/stream.h"

// A position in the bitcode, for the loops that keep it in registers.
typedef struct Cursor {
  const Stream *stream;
  const uint8_t *data;
  uint64_t position, safe_end;
} Cursor;

static ALWAYS_INLINE Cursor cursor_of(const Stream *stream) {
  return (Cursor){stream, stream->bytes.data, stream->position, stream->safe_end};
}

static ALWAYS_INLINE uint64_t peek(const Cursor *cursor) {
  if (UNLIKELY(cursor->position >= cursor->safe_end))
    return stream_peek_at_end(cursor->stream->bytes, cursor->position);
  return load_u64(cursor->data + (cursor->position >> 3)) >> (cursor->position & 7);
}

// `width` is at most 57.
static ALWAYS_INLINE uint64_t read_fixed(Cursor *cursor, unsigned width) {
  uint64_t value = peek(cursor) & ((UINT64_C(1) << width) - 1);
  cursor->position += width;
  return value;
}

// Most numbers take one chunk or two. `width` is a constant, at most 8.
static ALWAYS_INLINE uint64_t read_chunks(Cursor *cursor, unsigned width, unsigned bits) {
  uint64_t word = peek(cursor), more = UINT64_C(1) << (width - 1), value = word & (more - 1);
  if (!(word & more)) {
    cursor->position += width;
    return value;
  }
  if (LIKELY(!(word & more << width))) {
    cursor->position += 2 * width;
    return value | (word >> 1 & (more - 1) << (width - 1));
  }
  uint64_t after = cursor->position;
  value = stream_vbr(cursor->stream->bytes, &after, width, bits);
  cursor->position = after;
  return value;
}

static ALWAYS_INLINE uint64_t read_vbr(Cursor *cursor, unsigned width) {
  return read_chunks(cursor, width, 64);
}

// A code, a count or another number of the stream's own structure.
static ALWAYS_INLINE uint32_t read_vbr_32(Cursor *cursor, unsigned width) {
  return (uint32_t)read_chunks(cursor, width, 32);
}

COLD bool stream_fail_at_end(Stream *stream, const char *expected);

#endif
