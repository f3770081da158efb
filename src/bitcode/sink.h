// Puts blocks and records together into a bitstream.
#ifndef DXK_BITCODE_SINK_H
#define DXK_BITCODE_SINK_H

#include "base/buffer.h"
#include "bitcode/format.h"

enum {
  FORM_MOST_FIELDS = 6,
  SINK_DEPTH = 3,
  // Stand for the number of bits that the module's type numbers and value numbers need.
  WIDTH_OF_TYPES = 254,
  WIDTH_OF_VALUES = 255
};

// An abbreviation. Its first field is the record's code, and an array can only come last but one.
typedef struct Form {
  uint8_t count;
  Field fields[FORM_MOST_FIELDS];
} Form;

// A kind of block. The block information defines its first `inherited` forms, and each block the others.
typedef struct BlockStyle {
  uint8_t block;
  uint8_t width; // of an entry's id
  uint8_t inherited, count;
  const Form *forms;
} BlockStyle;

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
