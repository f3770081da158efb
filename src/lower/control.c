// Translates phis and terminators.
#include "ir/flow.h"
#include "lower/translator.h"

// One incoming pointer or handle of a phi. Its lanes are computed at the end of the block that it comes from.
struct Edge {
  IrValue phi, old;
  uint32_t next; // the same block's edge before this one, plus one
  IrValue lanes[ADDRESS_LANES];
};

static bool merges_addresses(const Translator *translator, const IrInstruction *instruction) {
  return instruction->opcode == IR_PHI && lower_is_reference(translator->module, instruction->type);
}

bool prepare_phis(Translator *translator) {
  Context *context = translator->module->context;
  const IrBody *old = translator->old;
  translator->first_edge = ARENA_NEW(&translator->arena, uint32_t, old->blocks.count);
  for (uint32_t block = 0; context_ok(context) && block < old->blocks.count; block++) {
    for (IrValue value = old->blocks.items[block].first; ir_instruction(old, value)->opcode == IR_PHI;
         value++) {
      const IrInstruction *phi = ir_instruction(old, value);
      const IrValue *operands = ir_operands(old, phi);
      for (uint32_t index = 0; merges_addresses(translator, phi) && index < phi->operand_count; index += 2) {
        uint32_t *first = &translator->first_edge[ir_index(operands[index + 1])];
        if (VECTOR_PUSH(context, &translator->edges, (Edge){value, operands[index], *first}))
          *first = translator->edges.count;
      }
    }
  }
  return context_ok(context);
}

static void leave_block(Translator *translator) {
  const Edge *previous = nullptr;
  for (uint32_t at = translator->first_edge[translator->rewriter.block]; at; at = previous->next) {
    Edge *edge = &translator->edges.items[at - 1];
    // A switch can have several edges to one block, which must all bring the very same values.
    if (previous && previous->phi == edge->phi)
      memcpy(edge->lanes, previous->lanes, sizeof edge->lanes);
    else
      address_to_lanes(translator, address_of(translator, edge->old), translator->origins[edge->phi],
                       edge->lanes);
    previous = edge;
  }
}

// The new phis are consecutive, and get their operands from complete_phis().
void translate_phi(Translator *translator, IrValue *results, uint32_t count) {
  const IrInstruction *phi = translator->instruction;
  Leaves leaves =
      merges_addresses(translator, phi) ? (Leaves){} : lower_leaves(translator->lowering, phi->type);
  for (uint32_t lane = 0; lane < count; lane++) {
    IrType type =
        lane < leaves.count ? lower_legal_type(translator->lowering, leaves.items[lane].type) : IR_I32;
    results[lane] =
        ir_emit(&translator->builder, (IrInstruction){IR_PHI, .type = type}, nullptr, phi->operand_count);
  }
}

// Leaves out what comes from blocks that are never reached. Returns the edge after the phi's own.
static const Edge *complete_phi(Translator *translator, IrValue value, const Edge *edge,
                                const uint32_t *block_positions) {
  IrBuilder *builder = &translator->builder;
  const IrInstruction *phi = ir_instruction(translator->old, value);
  const IrValue *operands = ir_operands(translator->old, phi);
  bool addresses = merges_addresses(translator, phi);
  const Address *address = addresses ? translator->results[value].address : nullptr;
  Lanes phis = addresses ? (Lanes){address ? &address->selector : nullptr, address ? ADDRESS_LANES : 0}
                         : lanes_of(translator, value);
  uint32_t kept = 0;
  translator->lowering->instruction = value;
  for (uint32_t index = 0; index < phi->operand_count; index += 2, edge = addresses ? edge + 1 : edge) {
    if (!phis.count || block_positions[ir_index(operands[index + 1])] == IR_UNREACHED)
      continue;
    Lanes incoming = addresses ? (Lanes){edge->lanes, ADDRESS_LANES} : lanes_of(translator, operands[index]);
    for (uint32_t lane = 0; lane < phis.count; lane++) {
      ir_set_operand(builder, phis.items[0] + lane, kept, lane_at(incoming, lane));
      ir_set_operand(builder, phis.items[0] + lane, kept + 1,
                     ir_mapped_exit(&translator->rewriter, operands[index + 1]));
    }
    kept += 2;
  }
  for (uint32_t lane = 0; lane < phis.count; lane++)
    builder->body.instructions.items[phis.items[0] + lane].operand_count = kept & DXK_MOST_OPERANDS;
  return edge;
}

void complete_phis(Translator *translator, const uint32_t *block_positions) {
  const IrBody *old = translator->old;
  const Edge *edge = translator->edges.items;
  for (uint32_t block = 0; block < old->blocks.count; block++)
    for (IrValue value = old->blocks.items[block].first;
         ir_instruction(old, value)->opcode == IR_PHI && context_ok(translator->module->context); value++)
      edge = complete_phi(translator, value, edge, block_positions);
}

// DXIL has no `unreachable`. A return in its place would change where lanes meet again, so a switch that
// covers all cases makes its last case the default instead.
static uint32_t drop_impossible_default(Translator *translator, IrValue *operands, uint32_t count) {
  IrBlock fallback = translator->old->blocks.items[ir_index(old_operands(translator)[1])];
  if (count < 4 || ir_instruction(translator->old, fallback.first)->opcode != IR_UNREACHABLE)
    return count;
  operands[1] = operands[count - 1];
  return count - 2;
}

static void translate_return(Translator *translator) {
  IrModule *module = translator->module;
  IrType type = ir_type(module, translator->builder.function->symbol.type)->element;
  IrValue value = type == IR_VOID ? 0
                  : translator->instruction->operand_count
                      ? join_lanes(translator, lanes_of(translator, old_operands(translator)[0]), type)
                      : ir_null(module, type);
  ir_return(&translator->builder, value);
}

void translate_terminator(Translator *translator) {
  const IrInstruction *terminator = translator->instruction;
  uint32_t count = terminator->operand_count;
  if (terminator->opcode == IR_RET || terminator->opcode == IR_UNREACHABLE) {
    translate_return(translator);
    return;
  }
  leave_block(translator);
  IrValue *operands = arena_copy(&translator->arena, old_operands(translator), count, sizeof *operands);
  if (!operands)
    return;
  for (uint32_t index = 0; index < count; index++)
    operands[index] = ir_tag(operands[index]) == IR_TAG_BLOCK
                          ? ir_mapped(&translator->rewriter, operands[index])
                          : scalar_of(translator, operands[index]);
  if (terminator->opcode == IR_SWITCH)
    count = drop_impossible_default(translator, operands, count);
  ir_emit(&translator->builder, *terminator, operands, count);
}
