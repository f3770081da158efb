// Takes a bitstream apart into blocks and records, one at a time, and words errors by their place in it.
#ifndef DXK_BITCODE_STREAM_H
#define DXK_BITCODE_STREAM_H

#include "bitcode/styles.h"

typedef struct Abbreviation {
  const Field *fields;
  uint32_t scalar_count; // the record's code and its operands before an array or blob
  uint8_t tail;          // FIELD_ARRAY, FIELD_BLOB or 0
  const Form *form;      // if it is the one that LLVM defines in this place
  const char *fault;     // why no record can use it; LLVM objects only then
} Abbreviation;

// In the arena. A capacity of 0 marks a list that shares the items of another.
typedef struct Abbreviations {
  Abbreviation *items;
  uint32_t count, capacity;
} Abbreviations;

typedef struct Scope {
  uint32_t block;
  uint32_t width, mask; // of an entry's id
  Abbreviations abbreviations;
  uint64_t stated_end; // by the block's length word, which LLVM trusts only to skip the block
} Scope;

enum {
  STREAM_DEPTH = 3, // module, function, and the function's tables
  STREAM_SLACK = 16,
  NO_BLOCK = 0x7FFFFFFF,
  NO_RECORD = 0x7FFFFFFF
};

typedef enum Entry { AT_END, AT_BLOCK, AT_RECORD, AT_NOTHING } Entry;

typedef struct Stream {
  Context *context;
  Bytes bytes;
  uint64_t position;      // in bits
  uint64_t end, safe_end; // eight bytes can be loaded at any position below the second
  Scope scope, parents[STREAM_DEPTH];
  uint32_t depth;
  Abbreviations inherited[BLOCK_ID_LIMIT]; // from the block information
  bool has_information;
  uint64_t spent; // see stream_spend()
  bool strict;    // every bit must belong to a known block

  // The entry last read. STREAM_SLACK operands past `count` can be read, and hold anything.
  uint64_t start;
  uint32_t code;  // of a record; NO_RECORD for another entry
  uint32_t block; // the id of a block
  uint32_t count, capacity;
  uint64_t *operands;
  String text; // a blob, or the characters of a name; `data` is NULL if they are among the operands

  const char *part;
  const IrFunction *function; // whose body is being read
} Stream;

// Starts after the magic number. The stream must be zeroed but for `context`, `part` and `strict`.
void stream_begin(Stream *stream, Bytes bytes);
void stream_end(Stream *stream);

// Gives AT_END when the block is over, having left it, and also once the context has failed. After AT_BLOCK,
// call stream_enter() or one of the two that skip.
Entry stream_next(Stream *stream);

bool stream_enter(Stream *stream);
bool stream_skip(Stream *stream);

// Steps over the rest of the block that was entered last.
bool stream_leave(Stream *stream);
bool stream_skip_unknown(Stream *stream);

// For blocks that hold only records; false at the end.
static inline bool stream_next_record(Stream *stream) {
  Entry entry;
  while (UNLIKELY((entry = stream_next(stream)) == AT_BLOCK))
    stream_skip_unknown(stream);
  return entry == AT_RECORD;
}

// Reads the block information block, which must not have been entered.
bool stream_read_information(Stream *stream);

// The record's characters from operand `first` on; they live as long as the context.
String stream_text(Stream *stream, uint32_t first);

// Zero past the end. At least 57 of the bits are the stream's.
uint64_t stream_peek_at_end(Bytes bytes, uint64_t position);

static inline uint64_t stream_peek(Bytes bytes, uint64_t position) {
  if (UNLIKELY((position >> 3) + 8 > bytes.size))
    return stream_peek_at_end(bytes, position);
  return load_u64(bytes.data + (position >> 3)) >> (position & 7);
}

// Reads a number in chunks of `width` bits, from 1 to 32, and advances `*position`. LLVM gathers it in a word
// of 32 or 64 `bits`, where the chunks of an overlong number start over at the bottom.
uint64_t stream_vbr(Bytes bytes, uint64_t *position, unsigned width, unsigned bits);

static inline uint64_t stream_bits_left(const Stream *stream) {
  return stream->end - MINIMUM(stream->position, stream->end);
}

// By the block's length word, as far as that can be believed.
static inline uint64_t stream_bits_in_block(const Stream *stream) {
  return MINIMUM(stream->scope.stated_end - stream->position, stream_bits_left(stream));
}

// Counts work that takes up no bits of its own, such as a literal operand or a body's argument, so that time
// and memory stay in proportion to the input. False once that is over the limit.
static inline bool stream_spend(Stream *stream, uint64_t items) {
  enum { SMALLEST_ALLOWANCE = 1 << 12 };
  stream->spent += items;
  return LIKELY(stream->spent <=
                ((uint64_t)stream->bytes.size + SMALLEST_ALLOWANCE) * DXK_MOST_BITCODE_EXPANSION) ||
         context_fail_limit(stream->context, LIMIT_ID_BITCODE_EXPANSION);
}

// These fail the context at the entry last read, and return false.
COLD bool stream_fail(Stream *stream, const char *format, ...) PRINTF_LIKE(2);
COLD bool stream_unsupported(Stream *stream, const char *format, ...) PRINTF_LIKE(2);
COLD bool stream_fail_list(Stream *stream, dxk_status status, const char *format, va_list arguments);
COLD bool stream_fail_count(Stream *stream, uint32_t least, uint32_t most);

// Whether the record has from `least` to `most` operands; fails if not.
static inline bool stream_expect(Stream *stream, uint32_t least, uint32_t most) {
  return LIKELY(stream->count >= least && stream->count <= most) ||
         (stream_fail_count(stream, least, most), false);
}

static inline bool stream_expect_at_least(Stream *stream, uint32_t least) {
  return stream_expect(stream, least, UINT32_MAX);
}

// Operand `index`, or 0 if the record is shorter.
static inline uint64_t stream_optional(const Stream *stream, uint32_t index) {
  return index < stream->count ? stream->operands[index] : 0;
}

#endif
