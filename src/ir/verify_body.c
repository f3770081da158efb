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
  uint32_t starts[8], sizes[8]; // by tag: its part of the verifier's `plain_types`
  IrValue first_instruction;    // after the arguments
} Walk;

// The type of an operand that needs no further look, or 0. It has no branch, which would be mispredicted.
static ALWAYS_INLINE IrType plain_type(const Walk *walk, const IrType *types, IrValue operand) {
  uint32_t index = ir_index(operand), inside = 0U - (index < walk->sizes[ir_tag(operand)]);
  return types[(walk->starts[ir_tag(operand)] + index) & inside];
}

// Only for an array of scalars behind a typed pointer, with two indices of type i32.
static ALWAYS_INLINE bool is_plain_element(const Walk *walk, const IrInstruction *gep,
                                           const IrValue *operands) {
  const IrModule *module = walk->verifier->module;
  const IrType *types = walk->verifier->plain_types;
  const IrTypeInfo *base = ir_type(module, plain_type(walk, types, operands[0]));
  const IrTypeInfo *array = ir_type(module, gep->detail), *result = ir_type(module, gep->type);
  return base->kind == IR_TYPE_POINTER && base->element == gep->detail && array->kind == IR_TYPE_ARRAY &&
         ir_is_basic_scalar(array->element) && result->kind == IR_TYPE_POINTER &&
         result->element == array->element && result->count == base->count &&
         plain_type(walk, types, operands[1]) == IR_I32 && plain_type(walk, types, operands[2]) == IR_I32;
}

// Only for a scalar behind a typed pointer, with no flag and a small alignment.
static ALWAYS_INLINE bool is_plain_access(const Walk *walk, const IrInstruction *access, IrValue pointer,
                                          IrType type) {
  const IrTypeInfo *info =
      ir_type(walk->verifier->module, plain_type(walk, walk->verifier->plain_types, pointer));
  return info->kind == IR_TYPE_POINTER && info->element == type && ir_is_basic_scalar(type) &&
         access->alignment < 8 && !access->flags && !access->detail;
}

// Whether this is one of the few kinds of instruction that most of a shader consists of, and is right. For
// any other the checks that can name a fault decide.
static ALWAYS_INLINE bool is_plainly_right(const Walk *walk, const IrInstruction *instruction,
                                           const IrValue *operands) {
  const Verifier *verifier = walk->verifier;
  const IrModule *module = verifier->module;
  const IrType *types = verifier->plain_types;
  uint32_t count = instruction->operand_count;
  IrType type = instruction->type;
  if (instruction->opcode == IR_CALL) {
    const IrFunction *callee = count ? ir_as_function(module, operands[--count]) : nullptr;
    const IrTypeInfo *info = ir_type(module, callee ? callee->symbol.type : 0);
    if (!callee || info->count != count ||
        verifier->intrinsics[callee->symbol.index] > VERIFY_UNKNOWN_INTRINSIC ||
        (instruction->detail && verifier->fitting_types[instruction->detail] != callee->symbol.type))
      return false;
    uint32_t wrong = (info->element ^ type) | (instruction->flags & IR_MUST_TAIL) | verifier->has_in_alloca;
    for (uint32_t index = 0; index < count; index++)
      wrong |= plain_type(walk, types, operands[index]) ^ info->members[index];
    return !wrong;
  }
  if (count != 2)
    return instruction->opcode == IR_LOAD
               ? count == 1 && is_plain_access(walk, instruction, operands[0], type)
               : instruction->opcode == IR_GEP && count == 3 && is_plain_element(walk, instruction, operands);
  if (instruction->opcode == IR_STORE)
    return type == IR_VOID &&
           is_plain_access(walk, instruction, operands[0], plain_type(walk, types, operands[1]));
  IrType first = plain_type(walk, types, operands[0]);
  if (instruction->opcode == IR_EXTRACTVALUE) {
    const IrTypeInfo *whole = ir_type(module, first);
    uint32_t member = operands[1] - ir_tagged(IR_TAG_LITERAL, 0);
    return whole->kind == IR_TYPE_STRUCT && member < whole->count && whole->members[member] == type;
  }
  bool floats = ir_is_float_binary(instruction->opcode);
  return ir_is_binary(instruction->opcode) &&
         !((first ^ type) | (plain_type(walk, types, operands[1]) ^ type)) &&
         ir_type_kind(module, type) == (floats ? IR_TYPE_FLOAT : IR_TYPE_INTEGER);
}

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
static bool verify_operands(Walk *walk, IrValue value, const IrInstruction *instruction,
                            IrValue block_start) {
  Verifier *verifier = walk->verifier;
  const IrBody *body = verifier->body;
  const IrValue *operand = ir_operands(body, instruction), *end = operand + instruction->operand_count;
  for (; operand < end; operand++) {
    // LLVM 3.7 lets a phi use an earlier phi of its block on any edge.
    if (plain_type(walk, verifier->plain_types, *operand) > IR_VOID &&
        (instruction->opcode != IR_PHI || !verifier->modern || *operand - block_start >= value - block_start))
      continue;
    if (ir_is_constant(*operand)) {
      unsigned kind = ir_constant(verifier->module, *operand)->kind;
      bool called = kind == IR_CONSTANT_FUNCTION && instruction->opcode == IR_CALL && operand + 1 == end;
      if (kind < IR_CONSTANT_AGGREGATE || called)
        continue;
      if (!verify_constant(verifier, *operand))
        return false;
      // Later uses need no second look.
      if (kind <= IR_CONSTANT_GLOBAL && ir_index(*operand) < walk->sizes[IR_TAG_CONSTANT])
        verifier->plain_types[ir_index(*operand)] = ir_constant(verifier->module, *operand)->type;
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
  IrList predecessors = walk->block_of ? ir_list(walk->flow.predecessors, walk->block) : (IrList){nullptr, 0};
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

static bool verify_instruction(Walk *walk, IrValue value, IrBlock block) {
  Verifier *verifier = walk->verifier;
  const IrInstruction *instruction = &verifier->body->instructions.items[value];
  unsigned opcode = instruction->opcode;
  verifier->fault->instruction = value;
  if (opcode == IR_PHI && value > block.first && instruction[-1].opcode != IR_PHI)
    return verify_fault(verifier, "a phi must come before the other instructions of its block");
  if (ir_is_terminator(opcode) && value + 1 < block.end)
    return verify_fault(verifier, "a '%s' must be the last instruction of its block", ir_opcode_name(opcode));
  return (opcode != IR_PHI || verify_phi_entries(walk, value)) &&
         verify_operands(walk, value, instruction, block.first) &&
         (opcode == IR_CALL
              ? verify_call(verifier, value)
              : verify_operation(verifier, instruction, ir_operands(verifier->body, instruction)));
}

static bool verify_block(Walk *walk, uint32_t number) {
  const IrBody *body = walk->verifier->body;
  IrBlock block = body->blocks.items[walk->block = number];
  IrType *local_types = walk->verifier->plain_types + walk->starts[IR_TAG_LOCAL];
  const IrInstruction *instruction = &body->instructions.items[block.first];
  for (IrValue value = block.first; value < block.end; value++, instruction++) {
    if (!is_plainly_right(walk, instruction, ir_operands(body, instruction)) &&
        !verify_instruction(walk, value, block))
      return false;
    local_types[value] = instruction->type;
  }
  return true;
}

static void forget_values(const Walk *walk, IrValue first, IrValue end) {
  memset(walk->verifier->plain_types + walk->starts[IR_TAG_LOCAL] + first, 0, (end - first) * sizeof(IrType));
}

// Goes down the dominator tree, so that the locals with a plain type are those that dominate the instruction.
// Unreachable blocks come last, and may use anything.
static bool verify_blocks(Walk *walk) {
  const IrFlow *flow = &walk->flow;
  const IrBlock *blocks = walk->verifier->body->blocks.items;
  uint32_t *order = arena_allocate(&walk->verifier->arena, flow->block_count, sizeof *order);
  for (uint32_t block = 0, unreached = flow->reachable_count; order && block < flow->block_count; block++)
    order[is_reached(walk, block) ? flow->enter[block] : unreached++] = block;
  for (uint32_t position = 0; order && position < flow->block_count; position++) {
    uint32_t block = order[position];
    for (uint32_t left = walk->block; position < flow->reachable_count && left != flow->dominator[block];
         left = flow->dominator[left])
      forget_values(walk, blocks[left].first, blocks[left].end);
    if (!verify_block(walk, block))
      return false;
  }
  return order != nullptr;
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
  *verifier->fault = (IrFault){nullptr, function, 0};
  Walk walk = {verifier, .first_instruction = body->blocks.items[0].first};
  walk.starts[IR_TAG_LOCAL] = walk.sizes[IR_TAG_CONSTANT] = verifier->module->constants.count;
  walk.sizes[IR_TAG_LOCAL] = body->instructions.count;
  forget_values(&walk, 0, body->instructions.count);
  for (IrValue argument = 1; argument < walk.first_instruction; argument++)
    verifier->plain_types[walk.starts[IR_TAG_LOCAL] + argument] = body->instructions.items[argument].type;
  return verify_terminators(verifier) &&
         (body->blocks.count > 1 ? map_blocks(&walk) && verify_blocks(&walk) : verify_block(&walk, 0)) &&
         verify_attachments(verifier);
}
