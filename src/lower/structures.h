// Where HLSL puts the members of a structured buffer's element, which is not always where clang does.
//
// clang 22 gives a vector of three the room of four, and packs structs. HLSL aligns every scalar to its own
// size, and every struct to its widest scalar. The input's offsets follow clang, and are translated at each
// access to the buffer.
#ifndef DXK_LOWER_STRUCTURES_H
#define DXK_LOWER_STRUCTURES_H

#include "lower/translator.h"

struct Structure {
  uint32_t size, alignment;
  uint32_t narrowest;      // the size of its smallest scalar
  bool has_moved;          // some scalar is not where clang has it
  const uint32_t *offsets; // of a struct's members; STRUCTURE_PADDING for clang's filling
};

constexpr uint32_t STRUCTURE_PADDING = UINT32_MAX;

Structure lower_structure(Lowering *lowering, IrType type);

// Does the access through `accessor`, in as many parts as HLSL's layout of `element` needs.
void structure_access(Translator *translator, IrType element, const Address *address, Accessor *accessor,
                      const Access *access, IrValue *results);

#endif
