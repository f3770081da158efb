// A function's loops, and an order of its blocks in which each loop is one run and other edges lead forward.
#ifndef DXK_EXEC_LOOPS_H
#define DXK_EXEC_LOOPS_H

#include "ir/flow.h"

// A loop goes by its header. Block 0 heads none, so it stands for the function as a whole.
typedef struct LoopBlock {
  uint32_t loop;                      // the innermost that holds the block; a header's is itself
  uint32_t parent;                    // of a header: the loop around its own
  uint32_t first_member, next_member; // a loop's blocks and inner loops after its header, in order; 0 ends
} LoopBlock;

typedef struct Loops {
  IrFlow flow;
  LoopBlock *blocks;
} Loops;

// Fails the context if the flow is irreducible or nested too deeply.
bool exec_find_loops(Loops *loops, Arena *arena, const IrFunction *function);

bool exec_loop_holds(const Loops *loops, uint32_t loop, uint32_t block);

#endif
