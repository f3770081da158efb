// HLSL's types and intrinsics for clang 22, which includes this file ahead of every shader.
//
// What clang has no builtin for is declared under a name of the form dxk.op.* or dxk.atomic.*, which only
// dxilkit's compiler resolves.
#ifndef __DXK_HLSL_H
#define __DXK_HLSL_H

#if __clang_major__ != 22
#error "dxilkit's hlsl.h is written for clang 22"
#endif

// clang 22 lacks the keyword, but stores every matrix in this way.
#define column_major

#include "hlsl_types.h"

#include "hlsl_bits.h"
#include "hlsl_math.h"

#include "hlsl_geometry.h"
#include "hlsl_memory.h"
#include "hlsl_waves.h"

// Otherwise clang asks a struct for a constructor in that address space, which none has.
#define groupshared __attribute__((loader_uninitialized)) groupshared

#endif
