// Copies a body through a builder with a map from old values to new: the way in which a pass changes code.
//
// A pass calls ir_rewrite_blocks() with a function that, for each old instruction, either copies it or emits
// something else and maps the old value to the result. It may add blocks; phis that it copies still name the
// right predecessors. A value that is asked for before it is mapped comes as a forward value.
#ifndef DXK_IR_REWRITER_H
#define DXK_IR_REWRITER_H

#include "ir/builder.h"

typedef struct IrRewriter {
  IrBuilder *builder;
  const IrBody *old;
  IrValue *values;      // by old instruction
  uint32_t first_label; // old block N starts at label first_label + 2N, and ends in the label after that
  uint32_t block;       // the old block being copied
} IrRewriter;

// Prepares to copy `old` into the builder. Old arguments map to the builder's, which an inliner overwrites in
// `values`. False if memory ran out.
bool ir_rewriter_begin(IrRewriter *rewriter, IrBuilder *builder, const IrBody *old);
void ir_rewriter_end(IrRewriter *rewriter);

typedef void IrVisit(void *pass, IrRewriter *rewriter, IrValue old);

// Places each of the listed old blocks (NULL: all `count` of them, in order) and visits its instructions,
// with the builder's location set to the instruction's. Stops early if the context fails.
void ir_rewrite_blocks(IrRewriter *rewriter, const uint32_t *blocks, uint32_t count, IrVisit *visit,
                       void *pass);

// All of the above, from ir_builder_begin() to ir_builder_finish(), over every block of a function.
bool ir_rewrite_function(IrModule *module, IrFunction *function, IrVisit *visit, void *pass);

IrValue ir_mapped_slowly(IrRewriter *rewriter, IrValue old);

// The new form of any old operand. A block maps to the label at which it starts.
static inline IrValue ir_mapped(IrRewriter *rewriter, IrValue old) {
  if (ir_is_constant(old))
    return old;
  return ir_is_local(old) && rewriter->values[old] ? rewriter->values[old] : ir_mapped_slowly(rewriter, old);
}

// The label of the new block in which an old block ends, for a phi.
static inline IrValue ir_mapped_exit(const IrRewriter *rewriter, IrValue old_block) {
  return ir_tagged(IR_TAG_BLOCK, rewriter->first_label + 2 * ir_index(old_block) + 1);
}

static inline void ir_map(IrRewriter *rewriter, IrValue old, IrValue value) {
  if (UNLIKELY(ir_tag(rewriter->values[old]) == IR_TAG_FORWARD))
    ir_resolve(rewriter->builder, rewriter->values[old], value);
  rewriter->values[old] = value;
}

// Emits the old instruction with mapped operands, its name and its attachments, and maps it.
IrValue ir_copy(IrRewriter *rewriter, IrValue old);

// Gives a new instruction the attachments of an old one.
void ir_copy_attachments(IrRewriter *rewriter, IrValue old, IrValue value);

#endif
