// The steps that kernels.def lists.
//
// A narrow one has three inputs and one output; a wide one has three pairs of inputs and a pair of outputs.
#ifndef DXK_EXEC_KERNELS_H
#define DXK_EXEC_KERNELS_H

#include "exec/machine.h"

#define NARROW(name, expression) Handler exec_##name;
#define BOTH(name, expression) Handler exec_##name, exec_##name##_wide;
#define NARROW_FLOAT NARROW
#define WIDE NARROW
#define WIDE_FLOAT NARROW
#define BOTH_FLOAT BOTH
#include "exec/kernels.def"
#undef NARROW
#undef NARROW_FLOAT
#undef WIDE
#undef WIDE_FLOAT
#undef BOTH
#undef BOTH_FLOAT

// Direct3D's conversion of a float's bits to a half for storage, which never overflows to an infinity.
uint32_t exec_half_towards_zero(uint32_t bits);

#endif
