// libFuzzer's entry points. Built without libFuzzer, the program replays files and a few mutations of each.
#include "cli.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned first_seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const FuzzTarget *chosen_target() {
  const FuzzTarget *target = fuzz_find_target(getenv("FUZZ_TARGET"));
  if (!target)
    exit(cli_error("FUZZ_TARGET must name one of the targets in tests/fuzz/targets.c"));
  return target;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  chosen_target()->run((dxk_bytes){data, size});
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned first_seed) {
  enum { TRIES = 8 };
  const FuzzTarget *target = chosen_target();
  uint64_t seed = first_seed;
  if (!target->is_text || !size || (!target->gets_past_reader && fuzz_random(&seed, 2)))
    return LLVMFuzzerMutate(data, size, capacity);
  if (!target->gets_past_reader)
    return fuzz_mutate_text(data, size, capacity, &seed);
  uint8_t *trial = malloc(capacity);
  for (int tries = 0; trial && tries < TRIES; tries++) {
    memcpy(trial, data, size);
    size_t new_size = fuzz_mutate_text(trial, size, capacity, &seed);
    if ((new_size != size || memcmp(trial, data, size) != 0) &&
        target->gets_past_reader((dxk_bytes){trial, new_size})) {
      memcpy(data, trial, size = new_size);
      if (fuzz_random(&seed, 2))
        break;
    }
  }
  free(trial);
  return size;
}

#ifndef WITH_LIBFUZZER
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity) {
  static uint64_t seed;
  if (size && size <= capacity)
    data[fuzz_random(&seed, size)] ^= (uint8_t)(1 << fuzz_random(&seed, 8));
  return size;
}

static void replay(dxk_bytes input, unsigned mutations) {
  LLVMFuzzerTestOneInput(input.data, input.size);
  size_t capacity = 2 * input.size + 1;
  uint8_t *copy = malloc(capacity);
  for (unsigned seed = 0; copy && seed < mutations; seed++) {
    memcpy(copy, input.data, input.size);
    LLVMFuzzerTestOneInput(copy, LLVMFuzzerCustomMutator(copy, input.size, capacity, seed));
  }
  free(copy);
}

// Usage: fuzzer MUTATIONS FILE...
int main(int count, char **words) {
  for (int index = 2; index < count; index++) {
    dxk_bytes input;
    if (cli_read(words[index], &input) != EXIT_OK)
      return EXIT_USAGE;
    replay(input, (unsigned)strtoul(words[1], nullptr, 10));
    cli_release(&input);
  }
  return count > 2 ? EXIT_OK : cli_error("usage: fuzzer MUTATIONS FILE...");
}
#endif
