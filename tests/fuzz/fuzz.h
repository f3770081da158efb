// What the fuzzer's parts share. One program holds every target; the variable FUZZ_TARGET chooses.
#ifndef DXK_FUZZ_H
#define DXK_FUZZ_H

#include "dxilkit/core.h"

typedef struct FuzzTarget {
  const char *name;
  void (*run)(dxk_bytes input);
  bool is_text;                              // mutated by words and lines, not only by bytes
  bool (*gets_past_reader)(dxk_bytes input); // mutations are tried until it holds; may be NULL
} FuzzTarget;

// NULL if there is none of this name.
const FuzzTarget *fuzz_find_target(const char *name);

// Changes one word or line of the text, and returns the new size. `*seed` is the generator's state.
size_t fuzz_mutate_text(uint8_t *data, size_t size, size_t capacity, uint64_t *seed);

// The next number below `bound`, or 0 if there is none.
size_t fuzz_random(uint64_t *seed, size_t bound);

#endif
