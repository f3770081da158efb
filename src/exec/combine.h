// Combines two scalars at a time, for atomics and wave reductions, which go lane after lane.
#ifndef DXK_EXEC_COMBINE_H
#define DXK_EXEC_COMBINE_H

#include "base/floats.h"
#include "base/portable.h"

// The first nine are numbered as in AtomicBinOp.
typedef enum Combination {
  COMBINE_ADD,
  COMBINE_AND,
  COMBINE_OR,
  COMBINE_XOR,
  COMBINE_MINIMUM_SIGNED,
  COMBINE_MAXIMUM_SIGNED,
  COMBINE_MINIMUM_UNSIGNED,
  COMBINE_MAXIMUM_UNSIGNED,
  COMBINE_EXCHANGE,
  COMBINE_COMPARE_EXCHANGE,
  COMBINE_SUBTRACT,
  COMBINE_NAND,
  COMBINE_MULTIPLY,
  COMBINE_FLOAT_ADD,
  COMBINE_FLOAT_MULTIPLY,
  COMBINE_FLOAT_MINIMUM,
  COMBINE_FLOAT_MAXIMUM
} Combination;

// Values are zero-extended bits. Only COMBINE_COMPARE_EXCHANGE looks at `comparand`.
uint64_t exec_combine(Combination how, uint32_t width, uint64_t old, uint64_t value, uint64_t comparand);

// What a prefix sum, product, and, or or xor starts from.
uint64_t exec_identity(Combination how, uint32_t width);

#endif
