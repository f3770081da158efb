// The optimiser's passes. Each takes a verified module of either dialect, leaves it verified, takes time
// linear in its size and returns context_ok().
//
// Calls are judged by their attributes: one that is readnone or readonly may be removed when unused, and may
// be merged with an equal one. `convergent` and `noduplicate` ones are merged only inside one block.
#ifndef DXK_OPT_OPT_H
#define DXK_OPT_OPT_H

#include "ir/builder.h"

// The whole sequence for unoptimised input: inlines, promotes, simplifies, removes what is dead and makes
// control flow reducible. Cheap when there is nothing to do. An internal variable of address space 0 is
// promoted like an alloca if its only user is a function with the "hlsl.shader" attribute and no caller.
bool opt_module(IrModule *module);

// Inlines every call to a function that has a body, whatever its attributes, and removes the symbols that are
// then dead. Refuses recursion.
bool opt_inline(IrModule *module);

// Splits allocas and keeps their parts in registers. One that is indexed dynamically, or escapes, stays.
bool opt_promote(IrModule *module, IrFunction *function);

// What the caller knows about a declared function beyond its attributes.
typedef enum OptEffect {
  OPT_BY_ATTRIBUTES,
  OPT_PURE,       // equal arguments give equal results anywhere: a cbuffer load, createHandle
  OPT_CONVERGENT, // depends on which lanes are active, whatever its attributes say: a gradient
} OptEffect;

// `effects` is indexed by `symbol.index` and holds an OptEffect for every function, or is NULL.
// In one sweep: folds constants, identities and branches, merges common subexpressions, and leaves out
// unreachable blocks. The blocks end up in reverse postorder.
bool opt_simplify(IrModule *module, IrFunction *function, const uint8_t *effects);

// Merges straight lines of blocks, bypasses empty ones and turns small diamonds into selects.
bool opt_clean_flow(IrModule *module, IrFunction *function);

// Removes instructions whose results nothing with an effect needs. Does not copy a body that has none.
bool opt_remove_dead_code(IrModule *module, IrFunction *function);

// Removes the symbols that no root reaches. The roots are named metadata, other than debug information, and
// the definitions that are neither internal, private nor linkonce.
bool opt_remove_dead_symbols(IrModule *module);

// Gives each loop a single entry, where one has several.
bool opt_make_reducible(IrModule *module, IrFunction *function);

// The value of the instruction that `shape` and `operands` describe, if it is a constant or a value that the
// builder already holds; otherwise 0. Emits nothing.
IrValue opt_fold(IrBuilder *builder, IrInstruction shape, const IrValue *operands, uint32_t count);

// Turns an instruction that opt_fold() left into an equal one that is cheaper, or more likely to be met
// again.
void opt_canonicalize(IrBuilder *builder, IrInstruction *shape, IrValue *operands);

// ir_emit() unless opt_fold() knows better.
static inline IrValue opt_emit(IrBuilder *builder, IrInstruction shape, const IrValue *operands,
                               uint32_t count) {
  IrValue folded = opt_fold(builder, shape, operands, count);
  return folded ? folded : ir_emit(builder, shape, operands, count);
}

#endif
