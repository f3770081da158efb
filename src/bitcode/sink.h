// Puts blocks and records together into a bitstream.
#ifndef DXK_BITCODE_SINK_H
#define DXK_BITCODE_SINK_H

#include "base/buffer.h"
#include "bitcode/styles.h"

enum { SINK_DEPTH = 3 };

typedef struct OpenBlock {
  const BlockStyle *style;
  size_t length_offset;
} OpenBlock;

typedef struct Sink {
  Buffer *out;
  uint64_t bits; // that do not fill a word yet
  unsigned bit_count;
  uint8_t type_width, value_width;
  OpenBlock open[SINK_DEPTH + 1];
  uint32_t depth;
  VECTOR(uint64_t) operands; // of the record being made
} Sink;

// Writes the magic number.
void sink_begin(Sink *sink, Buffer *out);
void sink_enter(Sink *sink, const BlockStyle *style);
void sink_leave(Sink *sink);
void sink_write_information(Sink *sink, const BlockStyle *const *styles, size_t count);

static inline void sink_add(Sink *sink, uint64_t operand) {
  VECTOR_PUSH(sink->out->context, &sink->operands, operand);
}

void sink_add_text(Sink *sink, String text);

// Writes the added operands as a record, in the last of the block's forms that they fit, if any.
void sink_record(Sink *sink, uint32_t code);

#endif
