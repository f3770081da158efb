// Computes instructions on scalar constants, with the same result on every machine.
#ifndef DXK_OPT_EVALUATE_H
#define DXK_OPT_EVALUATE_H

#include "ir/constants.h"

// These take integer and floating-point constants, and give 0 where LLVM leaves the result open.
IrValue opt_evaluate_binary(IrModule *module, unsigned opcode, const IrConstant *left,
                            const IrConstant *right);
IrValue opt_evaluate_cast(IrModule *module, unsigned opcode, const IrConstant *value, IrType type);
bool opt_evaluate_comparison(const IrModule *module, unsigned predicate, const IrConstant *left,
                             const IrConstant *right);

// The quiet NaN without sign or payload.
IrValue opt_not_a_number(IrModule *module, IrType type);

#endif
