// Merges straight lines of blocks, bypasses empty blocks, and turns small diamonds into selects.
#include "opt/passes.h"

typedef enum Fate {
  FATE_KEPT,
  FATE_APPENDED, // goes on where the block before it ends
  FATE_HOISTED,  // an arm of a diamond, now run whether it is chosen or not
  FATE_BYPASSED
} Fate;

typedef struct Plan {
  uint8_t fate;
  uint32_t sequel;   // the block that is appended to it, or 0
  uint32_t leads_to; // the last block with phis that it was found to branch to
} Plan;

typedef struct Cleaner {
  IrModule *module;
  const IrBody *body;
  IrFlow flow;
  Plan *plans; // by block
  OptCopy copy;
} Cleaner;

static uint32_t count_predecessors(const Cleaner *cleaner, uint32_t block) {
  return ir_list(cleaner->flow.predecessors, block).count;
}

static bool starts_with_phi(const Cleaner *cleaner, uint32_t block) {
  return cleaner->body->instructions.items[cleaner->body->blocks.items[block].first].opcode == IR_PHI;
}

// Hints such as [branch] and [loop] stand on a terminator, which then has to stay.
static bool has_hints(const Cleaner *cleaner, uint32_t block) {
  uint32_t count;
  return ir_attachments(cleaner->body, cleaner->body->blocks.items[block].end - 1, &count) != nullptr;
}

// The block that this one jumps to without a condition, or 0.
static uint32_t jump_target(const Cleaner *cleaner, uint32_t block) {
  const IrInstruction *last = ir_terminator(cleaner->body, block);
  return last->opcode == IR_BR && last->operand_count == 1 ? ir_index(ir_operands(cleaner->body, last)[0])
                                                           : 0;
}

static bool is_cheap_arm(const Cleaner *cleaner, uint32_t block, uint32_t join) {
  enum { MOST_HOISTED = 2 };
  IrBlock range = cleaner->body->blocks.items[block];
  if (count_predecessors(cleaner, block) != 1 || jump_target(cleaner, block) != join ||
      range.end - range.first > MOST_HOISTED + 1)
    return false;
  for (IrValue value = range.first; value + 1 < range.end; value++) {
    unsigned opcode = cleaner->body->instructions.items[value].opcode;
    if (opcode > IR_SELECT || (opcode >= IR_UDIV && opcode <= IR_SREM))
      return false;
  }
  return true;
}

// DXIL selects only numbers.
static bool has_selectable_phis(const Cleaner *cleaner, uint32_t block) {
  enum { MOST_SELECTS = 4 };
  const IrInstruction *phi = &cleaner->body->instructions.items[cleaner->body->blocks.items[block].first];
  for (unsigned count = 0; phi->opcode == IR_PHI; phi++)
    if (++count > MOST_SELECTS || !ir_bit_width(cleaner->module, ir_scalar_type(cleaner->module, phi->type)))
      return false;
  return true;
}

static uint32_t plan_diamond(Cleaner *cleaner, uint32_t head) {
  IrList arms = ir_list(cleaner->flow.successors, head);
  if (ir_terminator(cleaner->body, head)->opcode != IR_BR || arms.count != 2 || has_hints(cleaner, head))
    return 0;
  uint32_t first = arms.items[0], second = arms.items[1];
  uint32_t join = jump_target(cleaner, second) == first ? first : jump_target(cleaner, first);
  if (!join || join == head || first == second || count_predecessors(cleaner, join) != 2 ||
      (first != join && !is_cheap_arm(cleaner, first, join)) ||
      (second != join && !is_cheap_arm(cleaner, second, join)) || !has_selectable_phis(cleaner, join))
    return 0;
  cleaner->plans[first].fate = cleaner->plans[second].fate = FATE_HOISTED;
  return join;
}

static bool is_empty(const Cleaner *cleaner, uint32_t block) {
  IrBlock range = cleaner->body->blocks.items[block];
  return block && range.end - range.first == 1 && jump_target(cleaner, block) &&
         cleaner->plans[block].fate == FATE_KEPT && !has_hints(cleaner, block);
}

// Bypasses the empty blocks before `target`. A loop keeps a block in which its back edges meet, since lanes
// come together there; and a phi cannot tell two edges from one block apart.
static bool plan_bypasses(Cleaner *cleaner, uint32_t target) {
  IrList predecessors = ir_list(cleaner->flow.predecessors, target);
  bool delicate = starts_with_phi(cleaner, target), changed = false;
  for (uint32_t index = 0; index < predecessors.count; index++) {
    cleaner->plans[predecessors.items[index]].leads_to = target;
    delicate |= cleaner->flow.position[predecessors.items[index]] >= cleaner->flow.position[target];
  }
  for (uint32_t index = 0; index < predecessors.count; index++) {
    uint32_t block = predecessors.items[index];
    IrList before = ir_list(cleaner->flow.predecessors, block);
    if (!is_empty(cleaner, block) ||
        (delicate && (before.count != 1 || cleaner->plans[before.items[0]].leads_to == target)))
      continue;
    cleaner->plans[before.items[0]].leads_to = target;
    cleaner->plans[block].fate = FATE_BYPASSED;
    changed = true;
  }
  return changed;
}

static bool make_plans(Cleaner *cleaner) {
  bool changed = false;
  for (uint32_t position = 0; position < cleaner->flow.block_count; position++) {
    uint32_t block = cleaner->flow.order[position], next = jump_target(cleaner, block);
    if (!next)
      next = plan_diamond(cleaner, block);
    else if (count_predecessors(cleaner, next) != 1)
      continue;
    if (next) {
      cleaner->plans[block].sequel = next;
      cleaner->plans[next].fate = FATE_APPENDED;
      changed = true;
    }
  }
  for (uint32_t position = 0; position < cleaner->flow.block_count; position++)
    if (cleaner->plans[cleaner->flow.order[position]].fate == FATE_KEPT)
      changed |= plan_bypasses(cleaner, cleaner->flow.order[position]);
  return changed;
}

static void copy_range(Cleaner *cleaner, IrValue first, IrValue end) {
  for (IrValue value = first; value < end; value++) {
    cleaner->copy.builder.location = ir_location(cleaner->body, value);
    ir_copy(&cleaner->copy.rewriter, value);
  }
}

// Replaces the phis of the block that is appended to `head`, and gives the first instruction after them.
static IrValue resolve_phis(Cleaner *cleaner, uint32_t head, uint32_t join) {
  IrRewriter *rewriter = &cleaner->copy.rewriter;
  const IrBody *body = cleaner->body;
  const IrValue *branch = ir_operands(body, ir_terminator(body, head));
  IrValue value = body->blocks.items[join].first;
  for (; body->instructions.items[value].opcode == IR_PHI; value++) {
    const IrInstruction *phi = &body->instructions.items[value];
    const IrValue *entries = ir_operands(body, phi);
    IrValue result = ir_mapped(rewriter, entries[0]);
    if (phi->operand_count > 2) {
      bool first_if_true = ir_index(entries[1]) == (ir_index(branch[1]) == join ? head : ir_index(branch[1]));
      IrValue other = ir_mapped(rewriter, entries[2]);
      IrValue operands[] = {ir_mapped(rewriter, branch[0]), first_if_true ? result : other,
                            first_if_true ? other : result};
      result = opt_emit(rewriter->builder, (IrInstruction){IR_SELECT, .type = phi->type}, operands, 3);
    }
    ir_map(rewriter, value, result);
  }
  return value;
}

static void copy_line(Cleaner *cleaner, uint32_t block) {
  IrRewriter *rewriter = &cleaner->copy.rewriter;
  IrBuilder *builder = rewriter->builder;
  const IrBody *body = cleaner->body;
  ir_place_label(builder, ir_mapped(rewriter, ir_tagged(IR_TAG_BLOCK, block)));
  if (ir_block_name(body, block).size && context_ok(cleaner->module->context))
    ir_set_block_name(cleaner->module->context, &builder->body, builder->body.blocks.count - 1,
                      ir_block_name(body, block));
  IrValue first = body->blocks.items[block].first;
  for (uint32_t sequel; (sequel = cleaner->plans[block].sequel); block = sequel) {
    copy_range(cleaner, first, body->blocks.items[block].end - 1);
    IrList arms = ir_list(cleaner->flow.successors, block);
    for (uint32_t index = 0; index < arms.count; index++)
      if (arms.items[index] != sequel)
        copy_range(cleaner, body->blocks.items[arms.items[index]].first,
                   body->blocks.items[arms.items[index]].end - 1);
    first = resolve_phis(cleaner, block, sequel);
  }
  copy_range(cleaner, first, body->blocks.items[block].end);
  ir_alias_label(builder, ir_mapped_exit(rewriter, block), builder->block);
}

static void bypass(Cleaner *cleaner, uint32_t block) {
  IrRewriter *rewriter = &cleaner->copy.rewriter;
  ir_alias_label(rewriter->builder, ir_mapped(rewriter, ir_tagged(IR_TAG_BLOCK, block)),
                 ir_mapped(rewriter, ir_tagged(IR_TAG_BLOCK, jump_target(cleaner, block))));
  ir_alias_label(rewriter->builder, ir_mapped_exit(rewriter, block),
                 ir_mapped_exit(rewriter, ir_list(cleaner->flow.predecessors, block).items[0]));
}

// Gives whether it changed anything.
static bool clean_once(IrModule *module, IrFunction *function) {
  Arena arena = {module->context};
  Cleaner cleaner = {module, &function->body};
  bool changed = opt_reachable_flow(module, function, &cleaner.flow, &arena) &&
                 (cleaner.plans = ARENA_NEW(&arena, Plan, cleaner.flow.block_count)) &&
                 make_plans(&cleaner) && opt_copy_begin(&cleaner.copy, module, function);
  for (uint32_t position = 0; changed && position < cleaner.flow.block_count && context_ok(module->context);
       position++) {
    uint32_t block = cleaner.flow.order[position];
    if (cleaner.plans[block].fate == FATE_KEPT)
      copy_line(&cleaner, block);
    else if (cleaner.plans[block].fate == FATE_BYPASSED)
      bypass(&cleaner, block);
  }
  arena_release(&arena);
  return changed && opt_copy_finish(&cleaner.copy);
}

bool opt_clean_flow(IrModule *module, IrFunction *function) {
  enum { MOST_ROUNDS = 4 };
  for (unsigned rounds = 0;
       rounds < MOST_ROUNDS && function->body.blocks.count > 1 && clean_once(module, function);)
    rounds++;
  return context_ok(module->context);
}
