// Emits arithmetic and conversions on scalars of any width, for the families that build on them.
#ifndef DXK_EXEC_ARITHMETIC_H
#define DXK_EXEC_ARITHMETIC_H

#include "exec/decoder.h"
#include "exec/kernels.h"

// Emits a narrow step on 32-bit values.
Register exec_compute(Decoder *decoder, Handler *kernel, Register a, Register b, Register c);

// Clears all but the low `width` bits.
Register exec_truncate(Decoder *decoder, Register word, uint32_t width);

// Applies one of LLVM's casts between integers and floating-point numbers.
Scalar exec_convert(Decoder *decoder, IrOpcode cast, Scalar value, IrType from, IrType to);

// Applies one of LLVM's binary operators.
Scalar exec_binary(Decoder *decoder, IrOpcode opcode, IrType type, Scalar a, Scalar b);

// Compares as == does in HLSL.
Register exec_are_equal(Decoder *decoder, IrType type, Scalar a, Scalar b);

#endif
