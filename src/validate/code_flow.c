// The shape of a function's control flow, and the ops whose order matters.
#include "validate/code_checker.h"

#include <stdlib.h>

enum { LARGEST_PAYLOAD = 16384 };

static bool branches_back(const IrBody *body) {
  for (uint32_t block = 0; block < body->blocks.count; block++) {
    const IrInstruction *terminator = ir_terminator(body, block);
    const IrValue *operands = ir_operands(body, terminator);
    for (uint32_t i = 0; i < terminator->operand_count; i++)
      if (ir_tag(operands[i]) == IR_TAG_BLOCK && ir_index(operands[i]) <= block)
        return true;
  }
  return false;
}

// Gathers the blocks of the loop that `header` heads, if any, and tells whether none leads out of it.
// `headers` gets the header plus one for each; `blocks` has room for all.
static bool is_endless_loop(const IrFlow *flow, uint32_t header, uint32_t *headers, uint32_t *blocks) {
  uint32_t count = 1;
  bool is_loop = false;
  blocks[0] = header;
  headers[header] = header + 1;
  for (uint32_t done = 0; done < count; done++) {
    IrList sources = ir_list(flow->predecessors, blocks[done]);
    for (uint32_t i = 0; i < sources.count; i++) {
      uint32_t source = sources.items[i];
      if (flow->position[source] == IR_UNREACHED || !ir_dominates(flow, header, source))
        continue;
      is_loop = true;
      if (!headers[source]) {
        headers[source] = header + 1;
        blocks[count++] = source;
      }
    }
  }
  for (uint32_t done = 0; is_loop && done < count; done++) {
    IrList targets = ir_list(flow->successors, blocks[done]);
    for (uint32_t i = 0; i < targets.count; i++)
      if (headers[targets.items[i]] != header + 1)
        return false;
  }
  return is_loop;
}

// A block with a branch into the middle of a loop, or IR_UNREACHED.
static uint32_t find_irreducible_branch(const IrFlow *flow) {
  for (uint32_t position = 0; position < flow->reachable_count; position++) {
    uint32_t block = flow->order[position];
    IrList targets = ir_list(flow->successors, block);
    for (uint32_t i = 0; i < targets.count; i++)
      if (flow->position[targets.items[i]] <= position && !ir_dominates(flow, targets.items[i], block))
        return block;
  }
  return IR_UNREACHED;
}

static void check_loops(Checker *checker, bool is_last_function) {
  const IrBody *body = checker->scope.body;
  const IrFlow *flow = code_flow(checker);
  uint32_t *headers = ARENA_NEW(&checker->scratch, uint32_t, body->blocks.count);
  uint32_t *blocks = ARENA_NEW(&checker->scratch, uint32_t, body->blocks.count);
  if (!flow || !headers || !blocks)
    return;
  // DXC keeps only the last function's answer, and so accepts the fault in any other.
  uint32_t block = find_irreducible_branch(flow);
  if (block != IR_UNREACHED && (is_last_function || checker->warns))
    (is_last_function ? finding_at : warning_at)(checker->validator, RULE_FLOW_REDUCIBLE,
                                                 checker->scope.function, body->blocks.items[block].end - 1,
                                                 "this branch closes a loop that has more than one way in");
  // Outer loops come first, and take the blocks of the inner ones, which need no exit of their own.
  for (uint32_t position = 0; position < flow->reachable_count; position++) {
    block = flow->order[position];
    if (!headers[block] && is_endless_loop(flow, block, headers, blocks))
      CODE_ERROR(checker, FLOW_DEAD_LOOP, body->blocks.items[block].first,
                 "the loop that starts here has no way out");
  }
}

static void check_payload_size(Checker *checker, Rule rule, IrValue call, uint32_t size) {
  if (size > LARGEST_PAYLOAD)
    finding_at(checker->validator, rule, checker->scope.function, call,
               "the payload has %u bytes; the most is %u", (unsigned)size, (unsigned)LARGEST_PAYLOAD);
}

static void check_mesh_shader(Checker *checker, const ModelEntry *entry) {
  const CodeScope *scope = &checker->scope;
  for (uint32_t i = 0; i < checker->mesh_stores.count; i++) {
    IrValue store = checker->mesh_stores.items[i];
    const IrFlow *flow = code_flow(checker);
    if (!scope->mesh_counts)
      CODE_ERROR(checker, INSTR_MISSING_SET_MESH_OUTPUT_COUNTS, store,
                 "the shader writes outputs without calling SetMeshOutputCounts");
    else if (flow && !ir_dominates(flow, ir_block_of(scope->body, scope->mesh_counts),
                                   ir_block_of(scope->body, store)))
      CODE_ERROR(checker, INSTR_NON_DOMINATING_SET_MESH_OUTPUT_COUNTS, store,
                 "a path reaches this output without passing SetMeshOutputCounts");
  }
  if (!scope->mesh_payload)
    return;
  uint32_t size =
      code_size_of(checker, code_pointee(checker->module, code_type_of(checker, scope->mesh_payload)));
  if (size > entry->payload_size)
    CODE_ERROR(checker, SM_MESH_SHADER_PAYLOAD_SIZE_DECLARED, scope->mesh_payload,
               "the payload has %u bytes, but the entry point declares %u", (unsigned)size,
               (unsigned)entry->payload_size);
  check_payload_size(checker, RULE_SM_MESH_SHADER_PAYLOAD_SIZE, scope->mesh_payload, entry->payload_size);
}

// Whether some path from the entry to the function's end avoids the block.
static bool can_be_avoided(Checker *checker, uint32_t avoided) {
  const IrFlow *flow = avoided ? code_flow(checker) : nullptr;
  bool *seen = flow ? ARENA_NEW(&checker->scratch, bool, flow->block_count) : nullptr;
  uint32_t *blocks = seen ? ARENA_NEW(&checker->scratch, uint32_t, flow->block_count) : nullptr;
  if (!blocks)
    return false;
  seen[0] = seen[avoided] = true;
  for (uint32_t done = 0, count = 1; done < count; done++) {
    IrList targets = ir_list(flow->successors, blocks[done]);
    if (!targets.count)
      return true;
    for (uint32_t i = 0; i < targets.count; i++) {
      if (!seen[targets.items[i]])
        blocks[count++] = targets.items[i];
      seen[targets.items[i]] = true;
    }
  }
  return false;
}

static void check_amplification_shader(Checker *checker, const ModelEntry *entry) {
  const IrBody *body = checker->scope.body;
  IrValue call = checker->scope.dispatch_mesh;
  if (!call) {
    CODE_ERROR(checker, INSTR_NOT_ONCE_DISPATCH_MESH, 0, "an amplification shader must call DispatchMesh");
    return;
  }
  if (can_be_avoided(checker, ir_block_of(body, call)))
    CODE_ERROR(checker, INSTR_NON_DOMINATING_DISPATCH_MESH, call,
               "a path through the shader misses DispatchMesh");
  IrType pointer = code_type_of(checker, op_argument(body, ir_instruction(body, call), 4));
  uint32_t size = code_size_of(checker, code_pointee(checker->module, pointer));
  // DXC holds the declared size against the size of the pointer, not of the payload.
  if (entry->payload_size < code_size_of(checker, pointer))
    CODE_ERROR(checker, SM_AMPLIFICATION_SHADER_PAYLOAD_SIZE_DECLARED, call,
               "the entry point declares %u bytes of payload; the least is %u, and this one has %u",
               (unsigned)entry->payload_size, (unsigned)code_size_of(checker, pointer), (unsigned)size);
  check_payload_size(checker, RULE_SM_AMPLIFICATION_SHADER_PAYLOAD_SIZE, call,
                     MAXIMUM(size, entry->payload_size));
}

// An instruction that takes a record handle. In this order, those that one dominates come right after it.
typedef struct RecordUse {
  uint32_t preorder, block;
  IrValue user;
  bool completes;
} RecordUse;

static int compare_record_uses(const void *left, const void *right) {
  const RecordUse *a = left, *b = right;
  uint64_t first = key_of_pair(a->preorder, a->user), second = key_of_pair(b->preorder, b->user);
  return (first > second) - (first < second);
}

static void check_record_handle(Checker *checker, const IrFlow *flow, IrValue handle) {
  const IrBody *body = checker->scope.body;
  IrList users = code_users(checker, handle);
  RecordUse *uses = ARENA_NEW(&checker->scratch, RecordUse, users.count);
  if (!uses)
    return;
  for (uint32_t i = 0; i < users.count; i++) {
    uint32_t block = ir_block_of(body, users.items[i]);
    bool completes = op_of(checker->module, body, ir_instruction(body, users.items[i])) == OP_OUTPUT_COMPLETE;
    // Everything dominates unreachable code, whatever the order there.
    uint32_t preorder = flow->position[block] == IR_UNREACHED ? IR_UNREACHED - completes : flow->enter[block];
    uses[i] = (RecordUse){preorder, block, users.items[i], completes};
  }
  qsort(uses, users.count, sizeof *uses, compare_record_uses);
  const RecordUse *completion = nullptr;
  for (const RecordUse *use = uses; use < uses + users.count; use++) {
    if (completion && ir_dominates(flow, completion->block, use->block))
      CODE_ERROR(checker, INSTR_NODE_RECORD_HANDLE_USE_AFTER_COMPLETE, use->user,
                 "the records are used after OutputComplete");
    else if (use->completes)
      completion = use;
  }
}

static void check_completions(Checker *checker) {
  const IrBody *body = checker->scope.body;
  const IrFlow *flow = code_flow(checker);
  bool *checked = ARENA_NEW(&checker->scratch, bool, body->instructions.count);
  for (uint32_t i = 0; flow && checked && i < checker->completions.count; i++) {
    IrValue handle = op_argument(body, ir_instruction(body, checker->completions.items[i]), 1);
    if (ir_is_local(handle) && !checked[handle]) {
      checked[handle] = true;
      check_record_handle(checker, flow, handle);
    }
  }
}

void check_flow(Checker *checker, bool is_last_function) {
  const ModelEntry *entry = checker->scope.facts->entry;
  if (branches_back(checker->scope.body))
    check_loops(checker, is_last_function);
  if (entry && entry->stage == STAGE_MESH)
    check_mesh_shader(checker, entry);
  if (entry && entry->stage == STAGE_AMPLIFICATION)
    check_amplification_shader(checker, entry);
  if (checker->completions.count)
    check_completions(checker);
}
