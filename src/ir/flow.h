// A body's control-flow graph and dominator tree, and an index of each value's users.
//
// Each is built into an arena when needed, and describes the body as it was then. Every block must end in a
// terminator whose block operands are in range.
#ifndef DXK_IR_FLOW_H
#define DXK_IR_FLOW_H

#include "ir/body.h"

// Lists of numbers, one for each node: list N is items[starts[N]] up to items[starts[N + 1]].
typedef struct IrLists {
  uint32_t *starts, *items;
} IrLists;

typedef struct IrList {
  const uint32_t *items;
  uint32_t count;
} IrList;

static inline IrList ir_list(IrLists lists, uint32_t node) {
  return (IrList){lists.items + lists.starts[node], lists.starts[node + 1] - lists.starts[node]};
}

constexpr uint32_t IR_UNREACHED = UINT32_MAX;

typedef struct IrFlow {
  uint32_t block_count;
  IrLists successors, predecessors; // one entry for each edge, so a block can repeat; in operand order
  uint32_t *order;                  // the reachable blocks in reverse postorder
  uint32_t reachable_count;
  uint32_t *position;      // by block: its place in `order`, or IR_UNREACHED
  uint32_t *dominator;     // by block: its immediate dominator; the entry's is 0; or IR_UNREACHED
  uint32_t *enter, *leave; // by block: its dominator subtree covers these preorder numbers, `leave` excluded
} IrFlow;

// Takes near-linear time and no recursion. False if memory ran out.
bool ir_flow_build(IrFlow *flow, Arena *arena, const IrBody *body);

// The same for any graph whose `block_count` and `successors` are filled in, with node 0 as its root. Given
// the reversed graph under an added root, it finds post-dominators.
bool ir_flow_complete(IrFlow *flow, Arena *arena);

// As in LLVM, a block dominates itself, and every block dominates an unreachable one.
static inline bool ir_dominates(const IrFlow *flow, uint32_t above, uint32_t below) {
  return flow->position[below] == IR_UNREACHED ||
         (flow->enter[above] <= flow->enter[below] && flow->enter[below] < flow->leave[above]);
}

// For each local, the instructions that have it as an operand, in order and once for each use.
bool ir_users_build(IrLists *users, Arena *arena, const IrBody *body);

#endif
