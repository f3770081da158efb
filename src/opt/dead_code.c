// Removes instructions whose results nothing needs. It only closes gaps, so it works in place.
#include "ir/metadata.h"
#include "opt/passes.h"

// Marks the operands of a live instruction. Those that the backward sweep has passed go on the stack.
static bool mark_operands(Context *context, const IrBody *body, IrValue user, IrValue sweep, IrValue *live,
                          IdVector *stack) {
  const IrInstruction *instruction = &body->instructions.items[user];
  const IrValue *operands = ir_operands(body, instruction);
  for (uint32_t index = 0; index < instruction->operand_count; index++) {
    IrValue operand = operands[index];
    if (!ir_is_local(operand) || (operand > sweep && live[operand]))
      continue;
    live[operand] = true;
    if (operand > sweep && !VECTOR_PUSH(context, stack, operand))
      return false;
  }
  return true;
}

// Debug intrinsics claim to have no effect, but are kept.
static bool is_needed(const IrModule *module, const IrBody *body, const IrInstruction *instruction) {
  return ir_is_terminator(instruction->opcode) || opt_has_effect(module, body, instruction) ||
         opt_calls_intrinsic(ir_callee(module, body, instruction), STRING("llvm.dbg."));
}

static bool mark_live(const IrModule *module, const IrBody *body, IrValue *live) {
  IdVector stack = {};
  bool ok = true;
  for (IrValue value = body->instructions.count - 1; ok && value >= body->blocks.items[0].first; value--) {
    if (!live[value] && !is_needed(module, body, &body->instructions.items[value]))
      continue;
    live[value] = true;
    ok = mark_operands(module->context, body, value, value, live, &stack);
    while (ok && stack.count) {
      IrValue user = stack.items[--stack.count];
      ok = mark_operands(module->context, body, user, value, live, &stack);
    }
  }
  VECTOR_FREE(module->context, &stack);
  return ok;
}

static void renumber_operands(IrModule *module, IrBody *body, const IrInstruction *instruction,
                              const IrValue *places) {
  IrValue *operand = body->operands.items + instruction->first_operand;
  for (const IrValue *end = operand + instruction->operand_count; operand < end; operand++) {
    if (ir_is_local(*operand))
      *operand = places[*operand];
    else if (ir_tag(*operand) == IR_TAG_WRAPPED)
      *operand = places[ir_index(*operand)] ? ir_tagged(IR_TAG_WRAPPED, places[ir_index(*operand)])
                                            : ir_metadata_operand(module, ir_md_tuple(module, nullptr, 0));
  }
}

// `places` gives each instruction's new number, or 0.
static void close_gaps(IrModule *module, IrBody *body, const IrValue *places) {
  IrValue next = body->blocks.items[0].first;
  for (IrBlock *block = body->blocks.items; block < body->blocks.items + body->blocks.count; block++) {
    IrValue value = block->first;
    for (block->first = next; value < block->end; value++) {
      if (!places[value])
        continue;
      renumber_operands(module, body, &body->instructions.items[value], places);
      body->instructions.items[next] = body->instructions.items[value];
      if (next < body->names.count)
        body->names.items[next] = ir_name(body, value);
      if (next < body->locations.count)
        body->locations.items[next] = ir_location(body, value);
      next++;
    }
    block->end = next;
  }
  body->instructions.count = next;
  body->names.count = MINIMUM(body->names.count, next);
  body->locations.count = MINIMUM(body->locations.count, next);
  uint32_t kept = 0;
  for (uint32_t index = 0; index < body->attachments.count; index++) {
    IrAttachment attachment = body->attachments.items[index];
    if (!attachment.instruction || places[attachment.instruction])
      body->attachments.items[kept++] =
          (IrAttachment){places[attachment.instruction], attachment.kind, attachment.node};
  }
  body->attachments.count = kept;
}

bool opt_remove_dead_code(IrModule *module, IrFunction *function) {
  IrBody *body = &function->body;
  IrValue *places =
      ir_has_body(function) ? HEAP_NEW(module->context, IrValue, body->instructions.count) : nullptr;
  if (places && mark_live(module, body, places)) {
    IrValue next = 1;
    for (IrValue value = 1; value < body->instructions.count; value++)
      places[value] = places[value] || value < body->blocks.items[0].first ? next++ : 0;
    if (next < body->instructions.count)
      close_gaps(module, body, places);
  }
  memory_free(module->context, places);
  return context_ok(module->context);
}
