// Puts variants of valid shaders, each with one change, to this validator and to DXC's, in one process.
//
// Usage: PROGRAM LIBDXIL FOLDER FIRST_SEED COUNT FILE...
// Makes COUNT variants of each file; a COUNT of 0 compares the files as they are. Where verdicts or digests
// differ it prints both sides' messages and keeps the variant in FOLDER. A child process does the work, and
// another takes over when DXC crashes or hangs. Each program adds a way to make variants.
#ifndef DXK_ORACLE_HARNESS_H
#define DXK_ORACLE_HARNESS_H

#include "base/buffer.h"
#include "ir/module.h"

typedef struct Random {
  uint64_t state;
} Random;

static inline uint32_t random_below(Random *random, uint64_t limit) {
  random->state += UINT64_C(0x632BE59BD9B4E019);
  return limit ? (uint32_t)(hash_mix(hash_mix(random->state, random->state >> 29), 1) % limit) : 0;
}

// Appends the variant and gives the name of its change, or gives NULL if there is none for this seed.
const char *make_variant(Context *context, Bytes original, uint64_t seed, Buffer *variant);

// The bitcode in the container's DXIL part; empty if there is none.
Bytes bitcode_of(Context *context, Bytes bytes);

// Appends the container with other bitcode. `derive` renews the parts that follow from it, where it can be
// read.
bool replace_bitcode(Bytes bytes, Bytes bitcode, bool derive, Buffer *variant);

#endif
