#include "opt/slots.h"

static void prepend(Slots *slots, uint32_t *list, uint32_t item) {
  Context *context = slots->arena->context;
  if (WITHIN_LIMIT(context, EXPANDED_INSTRUCTIONS, slots->links.count) &&
      VECTOR_PUSH(context, &slots->links, (Link){item, *list}))
    *list = slots->links.count - 1;
}

bool opt_slots_begin(Slots *slots, Arena *arena, const IrFlow *flow, uint32_t count) {
  *slots = (Slots){arena,
                   flow,
                   ARENA_NEW(arena, uint32_t, flow->block_count),
                   ARENA_NEW(arena, Slot, count),
                   count,
                   ARENA_NEW(arena, SlotBlock, flow->block_count)};
  if (!VECTOR_PUSH(arena->context, &slots->links, (Link){}) || !context_ok(arena->context))
    return false;
  for (uint32_t block = 0; block < flow->block_count; block++)
    slots->order[flow->enter[block]] = block;
  return true;
}

void opt_note_slot(Slots *slots, uint32_t number, uint32_t block, bool writes) {
  Slot *slot = &slots->slots[number];
  if (!slot->home)
    slot->home = writes ? block + 1 : UINT32_MAX;
  else if (slot->home != UINT32_MAX && !ir_dominates(slots->flow, slot->home - 1, block))
    slot->home = UINT32_MAX;
  if (slot->last_write == block + 1)
    return;
  slot->crosses_blocks |= !writes;
  if (writes) {
    slot->last_write = block + 1;
    prepend(slots, &slot->writers, block);
  }
}

static void find_frontiers(Slots *slots) {
  const IrFlow *flow = slots->flow;
  for (uint32_t block = 0; block < flow->block_count && context_ok(slots->arena->context); block++) {
    IrList predecessors = ir_list(flow->predecessors, block);
    for (uint32_t index = 0; index < predecessors.count; index++) {
      for (uint32_t at = predecessors.items[index]; at != flow->dominator[block]; at = flow->dominator[at]) {
        uint32_t *frontier = &slots->blocks[at].frontier;
        if (*frontier && slots->links.items[*frontier].item == block)
          break;
        prepend(slots, frontier, block);
      }
    }
  }
}

static void enqueue(Slots *slots, IdVector *queue, uint32_t block, uint32_t slot) {
  if (slots->blocks[block].queued != slot + 1)
    VECTOR_PUSH(slots->arena->context, queue, block);
  slots->blocks[block].queued = slot + 1;
}

static void place_slot_phis(Slots *slots, uint32_t number, IdVector *queue) {
  Context *context = slots->arena->context;
  const Slot *slot = &slots->slots[number];
  for (uint32_t link = slot->writers; link; link = slots->links.items[link].next)
    enqueue(slots, queue, slots->links.items[link].item, number);
  while (queue->count && context_ok(context)) {
    for (uint32_t link = slots->blocks[queue->items[--queue->count]].frontier; link;
         link = slots->links.items[link].next) {
      uint32_t block = slots->links.items[link].item;
      // Outside its home's subtree, nothing reads a slot before it is written again.
      bool dead = slot->home != UINT32_MAX &&
                  (block == slot->home - 1 || !ir_dominates(slots->flow, slot->home - 1, block));
      if (dead || slots->blocks[block].has_phi == number + 1)
        continue;
      IrValue *entries =
          ARENA_NEW(slots->arena, IrValue, 2 * ir_list(slots->flow->predecessors, block).count);
      if (!entries || !VECTOR_PUSH(context, &slots->phis, (SlotPhi){number, 0, entries}))
        return;
      slots->blocks[block].has_phi = number + 1;
      prepend(slots, &slots->blocks[block].phis, slots->phis.count - 1);
      enqueue(slots, queue, block, number);
    }
  }
}

bool opt_place_phis(Slots *slots) {
  Context *context = slots->arena->context;
  IdVector queue = {};
  find_frontiers(slots);
  // Backwards, so that each block's list has its phis in the order of the slots.
  for (uint32_t number = slots->count; number-- && context_ok(context);)
    if (slots->slots[number].crosses_blocks)
      place_slot_phis(slots, number, &queue);
  VECTOR_FREE(context, &queue);
  return context_ok(context);
}

void opt_write_slot(Slots *slots, uint32_t number, uint32_t block, IrValue value) {
  Slot *slot = &slots->slots[number];
  if (slot->crosses_blocks)
    VECTOR_PUSH(slots->arena->context, &slots->changes, (SlotChange){block, number, slot->value});
  slot->value = value;
}

void opt_enter_block(Slots *slots, IrRewriter *rewriter) {
  uint32_t block = rewriter->block;
  for (; slots->changes.count; slots->changes.count--) {
    SlotChange change = slots->changes.items[slots->changes.count - 1];
    if (ir_dominates(slots->flow, change.block, block))
      break;
    slots->slots[change.slot].value = change.value;
  }
  for (uint32_t link = slots->blocks[block].phis; link; link = slots->links.items[link].next) {
    SlotPhi *phi = &slots->phis.items[slots->links.items[link].item];
    phi->value = ir_emit(rewriter->builder, (IrInstruction){IR_PHI, .type = slots->slots[phi->slot].type},
                         nullptr, 2 * ir_list(slots->flow->predecessors, block).count);
    opt_write_slot(slots, phi->slot, block, phi->value);
  }
}

void opt_leave_block(Slots *slots, IrRewriter *rewriter) {
  IrList successors = ir_list(slots->flow->successors, rewriter->block);
  for (uint32_t index = 0; index < successors.count; index++) {
    SlotBlock *successor = &slots->blocks[successors.items[index]];
    uint32_t entry = 2 * successor->edges_seen++;
    for (uint32_t link = successor->phis; link; link = slots->links.items[link].next) {
      SlotPhi *phi = &slots->phis.items[slots->links.items[link].item];
      phi->entries[entry] = slots->slots[phi->slot].value;
      phi->entries[entry + 1] = ir_mapped_exit(rewriter, rewriter->block);
    }
  }
}

void opt_slots_finish(Slots *slots, IrBuilder *builder) {
  Context *context = slots->arena->context;
  for (uint32_t position = 0; position < slots->phis.count; position++) {
    const SlotPhi *phi = &slots->phis.items[position];
    for (uint32_t index = 0; index < ir_instruction(&builder->body, phi->value)->operand_count; index++)
      ir_set_operand(builder, phi->value, index, phi->entries[index]);
  }
  VECTOR_FREE(context, &slots->links);
  VECTOR_FREE(context, &slots->phis);
  VECTOR_FREE(context, &slots->changes);
}
