// Checks a body's blocks and phis, and that each definition dominates its uses.
#include "ir/flow.h"
#include "ir/verifier.h"

// How often a block leads to the block being checked, and what the phi being checked takes from it.
typedef struct Incoming {
  uint32_t target, edges; // `target` is that block plus one
  IrValue phi, value;
  uint32_t entries;
} Incoming;

typedef struct Walk {
  Verifier *verifier;
  IrFlow flow;        // left out for a body of one block
  uint32_t *block_of; // by instruction
  Incoming *incoming; // by block
  uint32_t block;
  IrValue first_instruction; // after the arguments
} Walk;

static bool is_reached(const Walk *walk, uint32_t block) {
  return !walk->block_of || walk->flow.position[block] != IR_UNREACHED;
}

static bool dominates_use(const Walk *walk, IrValue definition, const IrInstruction *user,
                          const IrValue *operand) {
  if (!walk->block_of)
    return false;
  if (user->opcode == IR_PHI)
    return ir_dominates(&walk->flow, walk->block_of[definition], ir_index(operand[1]));
  return walk->block_of[definition] == walk->block
             ? !is_reached(walk, walk->block)
             : ir_dominates(&walk->flow, walk->block_of[definition], walk->block);
}

// Comes before the checks of types, which look operands up.
static ALWAYS_INLINE bool verify_operands(Walk *walk, IrValue value, const IrInstruction *instruction,
                                          IrValue block_start) {
  Verifier *verifier = walk->verifier;
  const IrBody *body = verifier->body;
  const IrConstant *constants = verifier->module->constants.items;
  const IrValue *operand = ir_operands(body, instruction), *end = operand + instruction->operand_count;
  for (; operand < end; operand++) {
    // LLVM 3.7 lets a phi use an earlier phi of its block on any edge.
    if (*operand - block_start < value - block_start && !(verifier->modern && instruction->opcode == IR_PHI))
      continue;
    if (ir_is_constant(*operand)) {
      unsigned kind = constants[ir_index(*operand)].kind;
      bool called = kind == IR_CONSTANT_FUNCTION && instruction->opcode == IR_CALL && operand + 1 == end;
      if (UNLIKELY(kind >= IR_CONSTANT_AGGREGATE) && !called && !verify_constant(verifier, *operand))
        return false;
    } else if (ir_is_local(*operand)) {
      if (*operand >= body->instructions.count || body->instructions.items[*operand].type <= IR_VOID)
        return verify_fault(verifier, "an operand is not a value");
      if (*operand >= walk->first_instruction && !dominates_use(walk, *operand, instruction, operand))
        return verify_fault(verifier, *operand == value && instruction->opcode != IR_PHI
                                          ? "only a phi can use its own value"
                                          : "an operand is not defined on every path to this use");
    } else if (ir_tag(*operand) >= IR_TAG_WRAPPED &&
               (ir_tag(*operand) != IR_TAG_WRAPPED || ir_index(*operand) >= body->instructions.count)) {
      return verify_fault(verifier, "an operand is not a value");
    }
  }
  return true;
}

static bool verify_phi_entries(Walk *walk, IrValue phi) {
  Verifier *verifier = walk->verifier;
  const IrInstruction *instruction = ir_instruction(verifier->body, phi);
  const IrValue *operands = ir_operands(verifier->body, instruction);
  IrList predecessors = walk->block_of ? ir_list(walk->flow.predecessors, walk->block) : (IrList){NULL, 0};
  if (instruction->operand_count != 2 * predecessors.count || (!predecessors.count && !verifier->modern))
    return verify_fault(verifier, "expected one entry for each of the %u edges into the block, found %u",
                        (unsigned)predecessors.count, instruction->operand_count / 2U);
  for (uint32_t index = 0;
       phi == verifier->body->blocks.items[walk->block].first && index < predecessors.count; index++) {
    Incoming *from = &walk->incoming[predecessors.items[index]];
    from->edges = from->target == walk->block + 1 ? from->edges + 1 : 1;
    from->target = walk->block + 1;
  }
  for (uint32_t index = 0; index < instruction->operand_count; index += 2) {
    if (ir_tag(operands[index + 1]) != IR_TAG_BLOCK ||
        ir_index(operands[index + 1]) >= walk->flow.block_count || ir_tag(operands[index]) == IR_TAG_BLOCK)
      return verify_fault(verifier, "expected a value and a block in each entry of the phi");
    Incoming *from = &walk->incoming[ir_index(operands[index + 1])];
    if (from->phi != phi)
      *from = (Incoming){from->target, from->edges, phi, operands[index], 0};
    if (from->target != walk->block + 1 || ++from->entries > from->edges)
      return verify_fault(verifier, "entry %u of the phi matches no edge into the block",
                          (unsigned)index / 2 + 1);
    if (from->value != operands[index])
      return verify_fault(verifier, "the phi takes two different values from one block");
  }
  return true;
}

static bool verify_block(Walk *walk) {
  Verifier *verifier = walk->verifier;
  const IrBody *body = verifier->body;
  IrBlock block = body->blocks.items[walk->block];
  IrValue first_other = block.first;
  for (; body->instructions.items[first_other].opcode == IR_PHI; first_other++) {
    verifier->fault->instruction = first_other;
    if (!verify_phi_entries(walk, first_other))
      return false;
  }
  for (IrValue value = block.first; value < block.end; value++) {
    const IrInstruction *instruction = &body->instructions.items[value];
    unsigned opcode = instruction->opcode;
    verifier->fault->instruction = value;
    if (UNLIKELY(opcode == IR_PHI && value > first_other))
      return verify_fault(verifier, "a phi must come before the other instructions of its block");
    if (UNLIKELY(ir_is_terminator(opcode) && value + 1 < block.end))
      return verify_fault(verifier, "a '%s' must be the last instruction of its block",
                          ir_opcode_name(opcode));
    if (!verify_operands(walk, value, instruction, block.first) ||
        !(opcode == IR_CALL ? verify_call(verifier, value)
                            : verify_operation(verifier, instruction, ir_operands(body, instruction))))
      return false;
  }
  return true;
}

// What building the graph relies on.
static bool verify_terminators(Verifier *verifier) {
  const IrBody *body = verifier->body;
  for (uint32_t index = 0; index < body->blocks.count; index++) {
    IrBlock block = body->blocks.items[index];
    const IrInstruction *last = ir_terminator(body, index);
    verifier->fault->instruction = block.end - 1;
    if (block.first == block.end || !ir_is_terminator(last->opcode))
      return verify_fault(verifier, "block %u does not end in a branch or a return", (unsigned)index);
    for (uint32_t position = 0; position < last->operand_count; position++) {
      IrValue operand = ir_operands(body, last)[position];
      if (ir_tag(operand) == IR_TAG_BLOCK && (!ir_index(operand) || ir_index(operand) >= body->blocks.count))
        return verify_fault(verifier, ir_index(operand) ? "the branch leaves the function"
                                                        : "nothing can branch to the entry block");
    }
  }
  return true;
}

static bool map_blocks(Walk *walk) {
  const IrBody *body = walk->verifier->body;
  Arena *arena = &walk->verifier->arena;
  arena_release(arena);
  walk->block_of = arena_allocate(arena, body->instructions.count, sizeof *walk->block_of);
  walk->incoming = ARENA_NEW(arena, Incoming, body->blocks.count);
  if (!walk->block_of || !walk->incoming || !ir_flow_build(&walk->flow, arena, body))
    return false;
  for (uint32_t index = 0; index < body->blocks.count; index++)
    for (IrValue value = body->blocks.items[index].first, end = body->blocks.items[index].end; value < end;
         value++)
      walk->block_of[value] = index;
  return true;
}

bool verify_body(Verifier *verifier, const IrFunction *function) {
  const IrBody *body = verifier->body = &function->body;
  *verifier->fault = (IrFault){NULL, function, 0};
  Walk walk = {verifier, .first_instruction = body->blocks.items[0].first};
  if (!verify_terminators(verifier) || (body->blocks.count > 1 && !map_blocks(&walk)))
    return false;
  for (; walk.block < body->blocks.count; walk.block++)
    if (!verify_block(&walk))
      return false;
  return verify_attachments(verifier);
}
