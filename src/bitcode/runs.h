// Decodes runs of the records that make up most of a shader straight from the bits, several times faster than
// by way of the stream's operands.
//
// A run takes only the one encoding that LLVM 3.7 chooses for such a record. It stops, having changed
// nothing, before anything else, right or wrong; the block's general reader deals with that.
#ifndef DXK_BITCODE_RUNS_H
#define DXK_BITCODE_RUNS_H

#include "bitcode/reader.h"
#include "bitcode/styles.h"

enum { CHUNK_BITS = 6, LONGEST_SHORT_NUMBER = 3 * CHUNK_BITS };

// The position must be below the stream's `safe_end`.
static ALWAYS_INLINE uint64_t run_load(const uint8_t *data, uint64_t position) {
  return load_u64(data + (position >> 3)) >> (position & 7);
}

// Takes a number of up to three chunks off `*word`. A longer one gives UINT32_MAX, which names nothing.
static ALWAYS_INLINE uint32_t run_take(uint64_t *word, uint64_t *position) {
  uint32_t bits = (uint32_t)*word, number = bits & 31;
  if (!(bits & 32)) {
    *word >>= CHUNK_BITS;
    *position += CHUNK_BITS;
    return number;
  }
  number |= bits >> 1 & 0x3E0;
  if (!(bits & 0x800)) {
    *word >>= 2 * CHUNK_BITS;
    *position += 2 * CHUNK_BITS;
    return number;
  }
  *word >>= 3 * CHUNK_BITS;
  *position += 3 * CHUNK_BITS;
  return bits & 0x20000 ? UINT32_MAX : number | (bits >> 2 & 0x7C00);
}

// The width of the type numbers in the open block if it has the id width and the inherited abbreviations of
// `style`, and otherwise 0.
unsigned bitcode_match_style(const Reader *reader, Style style);

// These need a block that matches STYLE_CODE and STYLE_LOCAL_CONSTANTS. `*type` is that of the next constant.
void bitcode_run_instructions(Reader *reader, unsigned type_width);
void bitcode_run_constants(Reader *reader, unsigned type_width, IrType *type);

// For a block whose ids have three bits, and whose first node has number 0 and id 1.
void bitcode_run_metadata(Reader *reader);

// For a block whose ids have three bits: the attachment kinds that every module lists first.
void bitcode_run_fixed_kinds(Reader *reader);

// For a block that matches STYLE_TYPES: pointers to earlier types. Gives the new number of defined types.
uint32_t bitcode_run_pointers(Reader *reader, unsigned type_width, uint32_t defined, uint32_t *heights);

// For the same block: does what stream_next() would, if the record is a short function or struct type.
bool bitcode_take_type_list(Stream *stream, unsigned type_width);

#endif
