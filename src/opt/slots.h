// Turns reads and writes of numbered slots into SSA values, placing phis at iterated dominance frontiers.
//
// The caller goes over the blocks twice in `order`: once to note each read and write, and once to copy them.
#ifndef DXK_OPT_SLOTS_H
#define DXK_OPT_SLOTS_H

#include "opt/passes.h"

// Lists are chained through a vector of links, in which link 0 ends them.
typedef struct Link {
  uint32_t item, next;
} Link;

typedef struct Slot {
  IrType type;
  IrValue value;       // what it holds at the point being copied; the caller sets the first
  uint32_t writers;    // a list of blocks
  uint32_t last_write; // a block, plus one
  uint32_t home;       // plus one: a block that writes it first and dominates every access, or UINT32_MAX
  bool crosses_blocks;
} Slot;

typedef struct SlotPhi {
  uint32_t slot;
  IrValue value;
  IrValue *entries;
} SlotPhi;

typedef struct SlotBlock {
  uint32_t frontier, phis;  // lists of blocks, and of positions in `phis`
  uint32_t queued, has_phi; // the last slot for which it is so, plus one
  uint32_t edges_seen;
} SlotBlock;

// What a slot held before a write in `block`.
typedef struct SlotChange {
  uint32_t block, slot;
  IrValue value;
} SlotChange;

typedef struct Slots {
  Arena *arena;
  const IrFlow *flow;
  uint32_t *order; // the blocks in preorder of the dominator tree
  Slot *slots;
  uint32_t count;
  SlotBlock *blocks;
  VECTOR(Link) links;
  VECTOR(SlotPhi) phis;
  VECTOR(SlotChange) changes;
} Slots;

// Every block must be reachable. False if memory ran out.
bool opt_slots_begin(Slots *slots, Arena *arena, const IrFlow *flow, uint32_t count);

void opt_note_slot(Slots *slots, uint32_t number, uint32_t block, bool writes);
bool opt_place_phis(Slots *slots);

// While copying: at the start of the rewriter's block, for each write, and before its terminator.
void opt_enter_block(Slots *slots, IrRewriter *rewriter);
void opt_write_slot(Slots *slots, uint32_t number, uint32_t block, IrValue value);
void opt_leave_block(Slots *slots, IrRewriter *rewriter);

// Gives the phis their entries.
void opt_slots_finish(Slots *slots, IrBuilder *builder);

#endif
