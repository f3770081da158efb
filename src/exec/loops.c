// Finds a function's loops.
#include "exec/loops.h"

bool exec_loop_holds(const Loops *loops, uint32_t loop, uint32_t block) {
  uint32_t around = loops->blocks[block].loop;
  while (around && around != loop)
    around = loops->blocks[around].parent;
  return around == loop;
}

// Walks back from the header's back edges. Inner loops are known already, and are crossed in one stride.
static void collect_loop(Loops *loops, Context *context, uint32_t header, IdVector *pending) {
  const IrFlow *flow = &loops->flow;
  IrList edges = ir_list(flow->predecessors, header);
  for (uint32_t i = 0; i < edges.count; i++)
    if (flow->position[edges.items[i]] != IR_UNREACHED && ir_dominates(flow, header, edges.items[i])) {
      loops->blocks[header].loop = header;
      VECTOR_PUSH(context, pending, edges.items[i]);
    }
  while (pending->count && context_ok(context)) {
    uint32_t block = pending->items[--pending->count];
    if (flow->position[block] == IR_UNREACHED)
      continue;
    if (loops->blocks[block].loop) {
      block = loops->blocks[block].loop;
      for (uint32_t depth = 1; loops->blocks[block].parent && WITHIN_LIMIT(context, NESTING, depth); depth++)
        block = loops->blocks[block].parent;
      if (block == header)
        continue;
      loops->blocks[block].parent = header;
    } else {
      loops->blocks[block].loop = header;
    }
    edges = ir_list(flow->predecessors, block);
    for (uint32_t i = 0; i < edges.count; i++)
      VECTOR_PUSH(context, pending, edges.items[i]);
  }
}

static bool has_irreducible_edge(const IrFlow *flow, uint32_t block) {
  IrList edges = ir_list(flow->successors, block);
  for (uint32_t i = 0; i < edges.count; i++)
    if (flow->position[edges.items[i]] <= flow->position[block] &&
        (!edges.items[i] || !ir_dominates(flow, edges.items[i], block)))
      return true;
  return false;
}

bool exec_find_loops(Loops *loops, Arena *arena, const IrFunction *function) {
  Context *context = arena->context;
  const IrFlow *flow = &loops->flow;
  LoopBlock *blocks = loops->blocks = ARENA_NEW(arena, LoopBlock, function->body.blocks.count);
  if (!blocks || !ir_flow_build(&loops->flow, arena, &function->body))
    return false;
  for (uint32_t i = 0; i < flow->reachable_count; i++)
    if (has_irreducible_edge(flow, flow->order[i]))
      return context_fail_at(context, DXK_UNSUPPORTED, (Place){.name = function->symbol.name},
                             "the control flow is irreducible");

  IdVector pending = {};
  for (uint32_t i = flow->reachable_count; i-- > 1 && context_ok(context);)
    collect_loop(loops, context, flow->order[i], &pending);
  VECTOR_FREE(context, &pending);

  for (uint32_t i = flow->reachable_count; i-- > 1;) {
    uint32_t block = flow->order[i];
    LoopBlock *owner = &blocks[blocks[block].loop == block ? blocks[block].parent : blocks[block].loop];
    blocks[block].next_member = owner->first_member;
    owner->first_member = block;
  }
  return context_ok(context);
}
