// Packs the members of a constant buffer as HLSL does.
//
// HLSL aligns a vector to the size of its scalars, and moves it to the next 16-byte row only if it would
// straddle one. clang 22 aligns a vector of two or four to its whole size.
#ifndef DXK_CLI_HLSL_PACKING_H
#define DXK_CLI_HLSL_PACKING_H

#include "hlsl/structs.h"

#include <stdio.h>

// Sets the offset and index of each member of `layout`, which is one of `layouts`. Returns NULL, or why it
// cannot be done.
const char *packing_settle(Struct *layout, Struct *layouts);

// Writes the line that defines a settled layout.
void packing_write(const Struct *layout, FILE *out);

#endif
