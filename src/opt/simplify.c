// Folds instructions and branches and merges common subexpressions, in one sweep in reverse postorder.
#include "ir/metadata.h"
#include "opt/passes.h"

// A moment between two writes to memory. Reads can be merged within one; 0 is for what memory has no part in.
typedef uint32_t Epoch;

// An attachment that LLVM does not know, such as dx.precise, sets an instruction apart from its like.
enum { ATTACHED_KNOWN = 1, ATTACHED_UNKNOWN = 2 };

typedef struct BlockState {
  bool live;
  uint32_t only_successor; // plus one, if its branch was folded
  Epoch last_epoch;
  IrValue last_phi; // the last one that took an entry from it
} BlockState;

// Of an instruction in the new body.
typedef struct Emitted {
  uint32_t block; // the old one
  Epoch epoch;
  IrValue first_user; // of those whose latest operand this is; only the others need the hash table
} Emitted;

typedef struct Simplifier {
  IrModule *module;
  const uint8_t *effects;
  OptCopy copy;
  IrFlow flow;
  bool reducible;
  BlockState *blocks;
  Emitted *emitted;  // the new body is never longer than the old
  uint8_t *attached; // by old instruction
  Table table;
  IdVector operands, loop_phis; // the latter: old ones that wait for their back edges
  Epoch epoch, last_epoch;
  IrValue last_store;
} Simplifier;

static bool is_live_edge(const Simplifier *simplifier, uint32_t from, uint32_t to) {
  const BlockState *state = &simplifier->blocks[from];
  return state->live && (!state->only_successor || state->only_successor == to + 1);
}

static bool is_available(const Simplifier *simplifier, IrValue value) {
  return !ir_is_local(value) ||
         ir_dominates(&simplifier->flow, simplifier->emitted[value].block, simplifier->copy.rewriter.block);
}

static IrValue emit(Simplifier *simplifier, IrValue old, IrInstruction shape, const IrValue *operands,
                    Epoch epoch) {
  IrBuilder *builder = &simplifier->copy.builder;
  IrRewriter *rewriter = &simplifier->copy.rewriter;
  IrValue value = ir_emit(builder, shape, operands, shape.operand_count);
  simplifier->emitted[value] = (Emitted){rewriter->block, epoch, 0};
  if (value && ir_name(rewriter->old, old).size)
    ir_set_name(simplifier->module->context, &builder->body, value, ir_name(rewriter->old, old));
  if (value && simplifier->attached[old])
    ir_copy_attachments(rewriter, old, value);
  return value;
}

// Fills in the entries of the live edges, and gives whether they all have one value.
static bool fill_phi(Simplifier *simplifier, IrValue old, IrValue phi) {
  IrRewriter *rewriter = &simplifier->copy.rewriter;
  IrBody *body = &simplifier->copy.builder.body;
  const IrInstruction *instruction = ir_instruction(rewriter->old, old);
  const IrValue *entries = ir_operands(rewriter->old, instruction);
  IrValue *operands = body->operands.items + body->instructions.items[phi].first_operand, common = 0;
  uint32_t count = 0;
  bool trivial = true;
  for (uint32_t index = 0; index < instruction->operand_count; index += 2) {
    BlockState *from = &simplifier->blocks[ir_index(entries[index + 1])];
    if (!is_live_edge(simplifier, ir_index(entries[index + 1]), simplifier->emitted[phi].block) ||
        (from->only_successor && from->last_phi == phi))
      continue;
    from->last_phi = phi;
    IrValue value = operands[count++] = ir_mapped(rewriter, entries[index]);
    operands[count++] = ir_mapped_exit(rewriter, entries[index + 1]);
    trivial &= value == phi || !common || value == common;
    common = value == phi ? common : value;
  }
  body->instructions.items[phi].operand_count = count & DXK_MOST_OPERANDS;
  return trivial;
}

static IrValue simplify_phi(Simplifier *simplifier, IrValue old, const IrInstruction *instruction) {
  IrRewriter *rewriter = &simplifier->copy.rewriter;
  const IrValue *entries = ir_operands(rewriter->old, instruction);
  IrValue common = 0;
  bool varies = false, waits = false, undefined = false;
  for (uint32_t index = 0; index < instruction->operand_count; index += 2) {
    uint32_t from = ir_index(entries[index + 1]);
    bool later = simplifier->flow.position[from] != IR_UNREACHED &&
                 simplifier->flow.position[from] >= simplifier->flow.position[rewriter->block];
    waits |= later;
    if (entries[index] == old || (!later && !is_live_edge(simplifier, from, rewriter->block)))
      continue;
    IrValue value = ir_is_local(entries[index]) ? rewriter->values[entries[index]] : entries[index];
    if (ir_is_undef(simplifier->module, value)) {
      undefined = true;
      continue;
    }
    varies |= !value || ir_tag(value) == IR_TAG_FORWARD || (common && common != value);
    common = value;
  }
  if (!varies && !common)
    return ir_undef(simplifier->module, instruction->type);
  if (!varies && (!undefined || !ir_is_local(common) ||
                  (simplifier->emitted[common].block != rewriter->block && is_available(simplifier, common))))
    return common;
  IrValue phi = emit(simplifier, old, *instruction, nullptr, 0);
  if (waits)
    VECTOR_PUSH(simplifier->module->context, &simplifier->loop_phis, old);
  else if (phi)
    fill_phi(simplifier, old, phi);
  return phi;
}

// The position among the operands of the only block that the terminator can lead to, or 0.
static uint32_t only_target(const IrModule *module, const IrInstruction *shape, const IrValue *operands) {
  uint64_t selector;
  if (shape->opcode == IR_BR && shape->operand_count == 3)
    return ir_as_integer(module, operands[0], &selector)
               ? 2 - (selector != 0)
               : operands[1] == operands[2] || ir_is_undef(module, operands[0]);
  if (shape->opcode != IR_SWITCH)
    return 0;
  bool known = ir_as_integer(module, operands[0], &selector), uniform = true;
  for (uint32_t index = 2; index < shape->operand_count; index += 2) {
    if (known && operands[index] == operands[0])
      return index + 1;
    uniform &= operands[index + 1] == operands[1];
  }
  return known || uniform;
}

static void simplify_terminator(Simplifier *simplifier, IrValue old, IrInstruction shape, IrValue *operands) {
  IrRewriter *rewriter = &simplifier->copy.rewriter;
  BlockState *state = &simplifier->blocks[rewriter->block];
  // Where a loop has several entries, a block can come before the only edge that still leads to it.
  uint32_t target = simplifier->reducible ? only_target(simplifier->module, &shape, operands) : 0;
  state->last_epoch = simplifier->epoch;
  if (target) {
    state->only_successor =
        ir_index(ir_operands(rewriter->old, ir_instruction(rewriter->old, old))[target]) + 1;
    ir_jump(rewriter->builder, operands[target]);
  } else {
    opt_canonicalize(rewriter->builder, &shape, operands);
    emit(simplifier, old, shape, operands, 0);
  }
}

static bool is_same(const Simplifier *simplifier, IrValue known, const IrInstruction *shape,
                    const IrValue *operands) {
  const IrBody *body = &simplifier->copy.builder.body;
  const IrInstruction *other = &body->instructions.items[known];
  if (other->opcode != shape->opcode || other->type != shape->type || other->flags != shape->flags ||
      other->detail != shape->detail || other->operand_count != shape->operand_count)
    return false;
  const IrValue *others = ir_operands(body, other);
  for (uint32_t index = 0; index < shape->operand_count; index++)
    if (others[index] != operands[index])
      return false;
  return true;
}

// Where the last instruction like this one is noted; NULL if there is none, and its hash is then stored.
static IrValue *find_like(Simplifier *simplifier, const IrInstruction *shape, const IrValue *operands,
                          uint64_t *hash) {
  IrValue latest = 0;
  for (uint32_t index = 0; index < shape->operand_count; index++)
    latest = ir_is_local(operands[index]) && operands[index] > latest ? operands[index] : latest;
  IrValue *first = &simplifier->emitted[latest].first_user;
  if (!*first || is_same(simplifier, *first, shape, operands))
    return first;
  *hash = key_of_pair(shape->detail, shape->type << 8 | shape->opcode);
  for (uint32_t index = 0; index < shape->operand_count; index++)
    *hash = hash_mix(*hash, operands[index]);
  Table *table = &simplifier->table;
  TableSearch search = table_search(table, *hash);
  for (IrValue known; (known = table_next(table, &search));)
    if (is_same(simplifier, known, shape, operands))
      return &table->slots[(search.position - 1) & table->mask].id;
  return nullptr;
}

static IrValue emit_once(Simplifier *simplifier, IrValue old, IrInstruction shape, const IrValue *operands,
                         Epoch epoch, bool in_block) {
  uint64_t hash = 0;
  IrValue *like = find_like(simplifier, &shape, operands, &hash);
  if (like && *like && simplifier->emitted[*like].epoch == epoch &&
      (in_block ? simplifier->emitted[*like].block == simplifier->copy.rewriter.block
                : is_available(simplifier, *like)))
    return *like;
  IrValue value = emit(simplifier, old, shape, operands, epoch);
  if (like)
    *like = value;
  else if (value)
    table_add(simplifier->module->context, &simplifier->table, hash, value);
  return value;
}

static IrValue emit_effect(Simplifier *simplifier, IrValue old, IrInstruction shape,
                           const IrValue *operands) {
  simplifier->epoch = ++simplifier->last_epoch;
  IrValue value = emit(simplifier, old, shape, operands, simplifier->epoch);
  simplifier->last_store = shape.opcode == IR_STORE && opt_is_plain_access(&shape) ? value : 0;
  return value;
}

static IrValue simplify_load(Simplifier *simplifier, IrValue old, IrInstruction shape,
                             const IrValue *operands) {
  enum { CONSTANT_BUFFER_SPACE = 2 };
  const IrBuilder *builder = &simplifier->copy.builder;
  if (simplifier->last_store && simplifier->emitted[simplifier->last_store].epoch == simplifier->epoch) {
    const IrValue *stored =
        ir_operands(&builder->body, ir_instruction(&builder->body, simplifier->last_store));
    if (stored[0] == operands[0] && ir_built_type(builder, stored[1]) == shape.type)
      return stored[1];
  }
  bool constant =
      ir_type(simplifier->module, ir_built_type(builder, operands[0]))->count == CONSTANT_BUFFER_SPACE;
  return emit_once(simplifier, old, shape, operands, constant ? 0 : simplifier->epoch, false);
}

static IrValue simplify_call(Simplifier *simplifier, IrValue old, IrInstruction shape,
                             const IrValue *operands) {
  const IrFunction *callee = ir_as_function(simplifier->module, operands[shape.operand_count - 1]);
  uint64_t attributes = opt_call_attributes(simplifier->module, &shape, callee);
  unsigned effect =
      callee && simplifier->effects ? simplifier->effects[callee->symbol.index] : OPT_BY_ATTRIBUTES;
  if (effect != OPT_PURE && !(attributes & (IR_ATTRIBUTE_BIT(READ_NONE) | IR_ATTRIBUTE_BIT(READ_ONLY))))
    return emit_effect(simplifier, old, shape, operands);
  if (shape.type == IR_VOID || simplifier->attached[old] & ATTACHED_UNKNOWN)
    return emit(simplifier, old, shape, operands, 0);
  // Lanes can also leave within a block, through a call such as discard.
  bool convergent = effect == OPT_CONVERGENT ||
                    attributes & (IR_ATTRIBUTE_BIT(CONVERGENT) | IR_ATTRIBUTE_BIT(NO_DUPLICATE));
  bool timeless = !convergent && (effect == OPT_PURE || attributes & IR_ATTRIBUTE_BIT(READ_NONE));
  return emit_once(simplifier, old, shape, operands, timeless ? 0 : simplifier->epoch, convergent);
}

static IrValue simplify_operation(Simplifier *simplifier, IrValue old, IrInstruction shape,
                                  IrValue *operands) {
  IrBuilder *builder = &simplifier->copy.builder;
  if (shape.opcode == IR_CALL)
    return simplify_call(simplifier, old, shape, operands);
  if (opt_has_effect(simplifier->module, nullptr, &shape))
    return emit_effect(simplifier, old, shape, operands);
  opt_canonicalize(builder, &shape, operands);
  IrValue folded = opt_fold(builder, shape, operands, shape.operand_count);
  if (folded)
    return folded;
  if (shape.opcode == IR_ALLOCA || simplifier->attached[old] & ATTACHED_UNKNOWN)
    return emit(simplifier, old, shape, operands, 0);
  return shape.opcode == IR_LOAD ? simplify_load(simplifier, old, shape, operands)
                                 : emit_once(simplifier, old, shape, operands, 0, false);
}

static void visit(void *pass, IrRewriter *rewriter, IrValue old) {
  Simplifier *simplifier = pass;
  const IrInstruction *instruction = &rewriter->old->instructions.items[old];
  if (instruction->opcode == IR_PHI) {
    ir_map(rewriter, old, simplify_phi(simplifier, old, instruction));
    return;
  }
  if (!VECTOR_RESERVE(simplifier->module->context, &simplifier->operands, instruction->operand_count + 1U))
    return;
  IrValue *operands = simplifier->operands.items;
  const IrValue *old_operands = ir_operands(rewriter->old, instruction);
  for (uint32_t index = 0; index < instruction->operand_count; index++)
    operands[index] = ir_mapped(rewriter, old_operands[index]);
  if (ir_is_terminator(instruction->opcode))
    simplify_terminator(simplifier, old, *instruction, operands);
  else
    ir_map(rewriter, old, simplify_operation(simplifier, old, *instruction, operands));
}

static void simplify_block(Simplifier *simplifier, uint32_t block) {
  IrList predecessors = ir_list(simplifier->flow.predecessors, block);
  bool live = block == 0;
  for (uint32_t index = 0; index < predecessors.count && !live; index++)
    live = is_live_edge(simplifier, predecessors.items[index], block);
  simplifier->blocks[block].live = live;
  if (!live)
    return;
  simplifier->epoch = predecessors.count == 1 ? simplifier->blocks[predecessors.items[0]].last_epoch
                                              : ++simplifier->last_epoch;
  ir_rewrite_blocks(&simplifier->copy.rewriter, &block, 1, visit, simplifier);
}

// Gives whether another sweep would find more.
static bool sweep(IrModule *module, IrFunction *function, const uint8_t *effects) {
  Context *context = module->context;
  const IrBody *old = &function->body;
  Arena arena = {context};
  Simplifier simplifier = {module, effects};
  simplifier.blocks = ARENA_NEW(&arena, BlockState, old->blocks.count);
  simplifier.emitted = ARENA_NEW(&arena, Emitted, old->instructions.count);
  simplifier.attached = ARENA_NEW(&arena, uint8_t, old->instructions.count);
  if (!context_ok(context) || !ir_flow_build(&simplifier.flow, &arena, old) ||
      !opt_copy_begin(&simplifier.copy, module, function))
    return false;
  simplifier.reducible = opt_is_reducible(&simplifier.flow);
  for (uint32_t index = 0; index < old->attachments.count; index++)
    simplifier.attached[old->attachments.items[index].instruction] |=
        old->attachments.items[index].kind < IR_FIXED_KIND_COUNT ? ATTACHED_KNOWN : ATTACHED_UNKNOWN;
  for (uint32_t position = 0; position < simplifier.flow.reachable_count && context_ok(context); position++)
    simplify_block(&simplifier, simplifier.flow.order[position]);
  bool again = false;
  for (uint32_t index = 0; index < simplifier.loop_phis.count && context_ok(context); index++) {
    IrValue phi = simplifier.loop_phis.items[index];
    again |= fill_phi(&simplifier, phi, simplifier.copy.rewriter.values[phi]);
  }
  table_free(context, &simplifier.table);
  VECTOR_FREE(context, &simplifier.operands);
  VECTOR_FREE(context, &simplifier.loop_phis);
  arena_release(&arena);
  return opt_copy_finish(&simplifier.copy) && again;
}

bool opt_simplify(IrModule *module, IrFunction *function, const uint8_t *effects) {
  enum { MOST_SWEEPS = 3 };
  for (unsigned sweeps = 0;
       sweeps < MOST_SWEEPS && ir_has_body(function) && sweep(module, function, effects);)
    sweeps++;
  return context_ok(module->context);
}
