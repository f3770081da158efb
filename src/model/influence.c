// Derives the ViewID state: builds the graph of what influences what, and lets the inputs flow through it.
//
// The graph's nodes are the scalars of the signatures, and for each function its result, its instructions,
// the memory behind each pointer and whether each block runs.
#include "ir/flow.h"
#include "model/accesses.h"
#include "model/dependencies.h"

// The sources are the first nodes, and their numbers are also their bits in a node's set.
enum {
  INPUTS = 0,
  PATCH_INPUTS = INPUTS + SIGNATURE_SCALARS,
  VIEW_ID = PATCH_INPUTS + SIGNATURE_SCALARS,
  SOURCE_COUNT,
  OUTPUTS = SOURCE_COUNT,
  PATCH_OUTPUTS = OUTPUTS + STREAM_COUNT * SIGNATURE_SCALARS,
  FIXED_NODE_COUNT = PATCH_OUTPUTS + SIGNATURE_SCALARS
};

typedef struct SourceSet {
  uint64_t words[(SOURCE_COUNT + 63) / 64];
} SourceSet;

typedef struct Edge {
  uint32_t to;
  uint32_t next; // the edge before it from the same node, plus one
} Edge;

// Which incoming value of a phi a block stands for.
typedef struct Claim {
  IrValue phi;
  IrValue value; // 0 if it is contested
} Claim;

typedef struct Graph {
  const Model *model;
  const IrModule *module;
  Context *context;
  IdVector latest; // by node: its last edge, plus one
  VECTOR(Edge) edges;
  NumberMap memory; // from a function and a pointer, or from a global, to a node
  uint32_t results; // the node of function 0's result

  // The function being added.
  const IrFunction *function;
  const IrBody *body;
  uint32_t values, blocks; // the nodes of instruction 0 and of block 0
  IrFlow flow;
  Claim *claims; // by block
} Graph;

static uint32_t add_nodes(Graph *graph, uint32_t count) {
  uint32_t first = graph->latest.count;
  return VECTOR_RESIZE(graph->context, &graph->latest, (uint64_t)first + count) ? first : 0;
}

static void add_edge(Graph *graph, uint32_t from, uint32_t to) {
  if (context_ok(graph->context) &&
      VECTOR_PUSH(graph->context, &graph->edges, (Edge){to, graph->latest.items[from]}))
    graph->latest.items[from] = graph->edges.count;
}

static void connect_both_ways(Graph *graph, uint32_t one, uint32_t other) {
  add_edge(graph, one, other);
  add_edge(graph, other, one);
}

static uint32_t memory_node(Graph *graph, IrValue pointer) {
  for (const IrConstant *constant;
       (constant = ir_constant(graph->module, pointer))->kind == IR_CONSTANT_EXPRESSION;)
    pointer = constant->operands[0];
  uint64_t key = key_of_pair(ir_is_local(pointer) ? graph->function->symbol.index : 0, pointer);
  uint32_t *node = number_map_slot(graph->context, &graph->memory, key);
  if (node && !*node)
    *node = add_nodes(graph, 1);
  return node ? *node : 0;
}

// Connects `node` with the memory behind each of the instruction's operands that is a pointer.
static void share_memory(Graph *graph, const IrInstruction *instruction, uint32_t count, uint32_t node) {
  for (uint32_t index = 0; index < count; index++) {
    IrValue operand = ir_operands(graph->body, instruction)[index];
    if (ir_type_kind(graph->module, ir_type_of(graph->module, graph->body, operand)) == IR_TYPE_POINTER)
      connect_both_ways(graph, node, memory_node(graph, operand));
  }
}

static void connect_element(Graph *graph, const ElementAccess *access, uint32_t node) {
  const ModelElement *element = access->element;
  if (!model_element_is_placed(element) || element->stream >= STREAM_COUNT)
    return;
  uint32_t base = access->kind == SIGNATURE_INPUT ? INPUTS : OUTPUTS + element->stream * SIGNATURE_SCALARS;
  if (access->kind == SIGNATURE_PATCH)
    base = graph->model->stage == STAGE_DOMAIN ? PATCH_INPUTS : PATCH_OUTPUTS;
  uint32_t rows = access->dynamic ? MINIMUM(element->rows, SIGNATURE_ROWS) : 1;
  for (uint32_t row = 0; row < rows; row++) {
    uint32_t scalar = 4 * ((uint32_t)element->start_row + access->row + row) +
                      (uint32_t)element->start_column + access->column;
    if (scalar < SIGNATURE_SCALARS)
      add_edge(graph, access->writes ? node : base + scalar, access->writes ? base + scalar : node);
  }
}

// Returns whether the call's operands influence it. For an output only the value counts, as in DXC.
static bool connect_call(Graph *graph, const IrInstruction *call, uint32_t node) {
  const IrFunction *callee = ir_callee(graph->module, graph->body, call);
  ElementAccess access;
  if (model_element_access(graph->model, graph->body, call, &access)) {
    connect_element(graph, &access, node);
    IrValue value = op_argument(graph->body, call, 4);
    if (access.writes && ir_is_local(value))
      add_edge(graph, graph->values + value, node);
    return !access.writes;
  }
  if (access.op == OP_VIEW_ID)
    add_edge(graph, VIEW_ID, node);
  if (callee && ir_has_body(callee)) {
    add_edge(graph, graph->results + callee->symbol.index, node);
    share_memory(graph, call, call->operand_count - 1, node);
  }
  return true;
}

// Lets a phi's incoming value claim the blocks that dominate its predecessor, as far up as its definition and
// the phi's own dominator `top`. Constants do not contest each other's claims.
static void claim_dominators(Graph *graph, IrValue phi, IrValue value, uint32_t block, uint32_t top) {
  uint32_t definition = ir_is_local(value) ? ir_block_of(graph->body, value) : 0;
  while (block != definition && block != top) {
    block = graph->flow.dominator[block];
    Claim *claim = &graph->claims[block];
    if (claim->phi != phi) {
      *claim = (Claim){phi, value};
      continue;
    }
    if (claim->value != value && !(ir_is_constant(claim->value) && ir_is_constant(value)))
      claim->value = 0;
    return;
  }
}

// A constant has no instruction to carry the conditions under which it is chosen, so it counts as defined in
// the highest block that it claims.
static void connect_constant_choices(Graph *graph, IrValue phi, uint32_t phi_block) {
  const IrInstruction *instruction = ir_instruction(graph->body, phi);
  const IrValue *pairs = ir_operands(graph->body, instruction);
  const uint32_t *dominator = graph->flow.dominator;
  uint32_t top = dominator[phi_block];
  for (uint32_t at = 0; at < instruction->operand_count; at += 2)
    graph->claims[ir_index(pairs[at + 1])] = (Claim){phi, pairs[at]};
  for (uint32_t at = 0; at < instruction->operand_count; at += 2)
    if (dominator[ir_index(pairs[at + 1])] != IR_UNREACHED)
      claim_dominators(graph, phi, pairs[at], ir_index(pairs[at + 1]), top);
  for (uint32_t at = 0; at < instruction->operand_count; at += 2) {
    uint32_t block = ir_index(pairs[at + 1]);
    if (!ir_is_constant(pairs[at]) || dominator[block] == IR_UNREACHED)
      continue;
    uint32_t highest = block;
    for (; graph->claims[block].phi == phi && graph->claims[block].value == pairs[at];
         block = dominator[block])
      if ((highest = block) == top || block == 0)
        break;
    if (highest != top || graph->claims[top].value != pairs[at])
      add_edge(graph, graph->blocks + highest, graph->values + phi);
  }
}

static void connect_instruction(Graph *graph, IrValue value, uint32_t block) {
  const IrInstruction *instruction = ir_instruction(graph->body, value);
  const IrValue *operands = ir_operands(graph->body, instruction);
  uint32_t node = graph->values + value;
  add_edge(graph, graph->blocks + block, node);
  switch (instruction->opcode) {
  case IR_LOAD: add_edge(graph, memory_node(graph, operands[0]), node); break;
  case IR_STORE: add_edge(graph, node, memory_node(graph, operands[0])); break;
  case IR_CMPXCHG:
  case IR_ATOMICRMW: connect_both_ways(graph, node, memory_node(graph, operands[0])); break;
  case IR_RET: add_edge(graph, node, graph->results + graph->function->symbol.index); break;
  case IR_CALL:
    if (!connect_call(graph, instruction, node))
      return;
    break;
  default:
    if (ir_type_kind(graph->module, instruction->type) == IR_TYPE_POINTER)
      share_memory(graph, instruction, instruction->operand_count, memory_node(graph, value));
  }
  if (instruction->opcode == IR_PHI && graph->flow.dominator[block] != IR_UNREACHED)
    connect_constant_choices(graph, value, block);
  for (uint32_t index = 0; index < instruction->operand_count; index++)
    if (ir_is_local(operands[index]))
      add_edge(graph, graph->values + operands[index], node);
}

// The reversed graph: node 0 leads to the blocks that leave the function, and block N is node N + 1.
static bool find_post_dominators(const IrFlow *flow, Arena *arena, IrFlow *reversed) {
  uint32_t count = flow->block_count;
  uint32_t *starts = ARENA_NEW(arena, uint32_t, count + 2);
  uint32_t *items = ARENA_NEW(arena, uint32_t, (size_t)flow->predecessors.starts[count] + count);
  if (!starts || !items)
    return false;
  uint32_t used = 0;
  for (uint32_t block = 0; block < count; block++)
    if (!ir_list(flow->successors, block).count)
      items[used++] = block + 1;
  for (uint32_t block = 0; block < count; block++) {
    IrList predecessors = ir_list(flow->predecessors, block);
    starts[block + 1] = used;
    for (uint32_t index = 0; index < predecessors.count; index++)
      items[used++] = predecessors.items[index] + 1;
  }
  starts[count + 1] = used;
  *reversed = (IrFlow){.block_count = count + 1, .successors = {starts, items}};
  return ir_flow_complete(reversed, arena);
}

// A branch decides whether the blocks run that lie between it and its post-dominator.
static void connect_control(Graph *graph, const IrFlow *reversed) {
  for (uint32_t block = 0; block < graph->flow.block_count; block++) {
    IrList successors = ir_list(graph->flow.successors, block);
    uint32_t branch = graph->values + graph->body->blocks.items[block].end - 1;
    for (uint32_t index = 0; index < successors.count; index++)
      for (uint32_t node = successors.items[index] + 1;
           node && node != reversed->dominator[block + 1] && reversed->dominator[node] != IR_UNREACHED &&
           context_ok(graph->context);
           node = reversed->dominator[node])
        add_edge(graph, branch, graph->blocks + node - 1);
  }
}

static void add_function(Graph *graph, const IrFunction *function) {
  const IrBody *body = graph->body = &function->body;
  Arena arena = {.context = graph->context};
  IrFlow reversed;
  graph->function = function;
  graph->values = add_nodes(graph, body->instructions.count);
  graph->blocks = add_nodes(graph, body->blocks.count);
  graph->claims = ARENA_NEW(&arena, Claim, body->blocks.count);
  if (context_ok(graph->context) && ir_flow_build(&graph->flow, &arena, body) &&
      find_post_dominators(&graph->flow, &arena, &reversed)) {
    connect_control(graph, &reversed);
    for (uint32_t block = 0; block < body->blocks.count; block++)
      for (IrValue value = body->blocks.items[block].first; value < body->blocks.items[block].end; value++)
        connect_instruction(graph, value, block);
  }
  arena_release(&arena);
}

static bool add_sources(SourceSet *set, const SourceSet *more) {
  uint64_t added = 0;
  for (size_t index = 0; index < COUNT_OF(set->words); index++) {
    added |= more->words[index] & ~set->words[index];
    set->words[index] |= more->words[index];
  }
  return added != 0;
}

// Sweeps the nodes in order, which is mostly that of the flow, and keeps a stack for what flows backwards.
static void spread(Graph *graph, SourceSet *sets, bool *pending) {
  IdVector stack = {};
  for (uint32_t source = 0; source < SOURCE_COUNT; source++) {
    sets[source].words[source / 64] = UINT64_C(1) << source % 64;
    pending[source] = true;
  }
  for (uint32_t swept = 0; swept < graph->latest.count || stack.count;) {
    uint32_t node = swept < graph->latest.count ? swept++ : stack.items[--stack.count];
    if (!pending[node])
      continue;
    pending[node] = false;
    for (uint32_t edge = graph->latest.items[node]; edge; edge = graph->edges.items[edge - 1].next) {
      uint32_t to = graph->edges.items[edge - 1].to;
      if (add_sources(&sets[to], &sets[node]) && !pending[to])
        pending[to] = to >= swept || VECTOR_PUSH(graph->context, &stack, to);
    }
  }
  VECTOR_FREE(graph->context, &stack);
}

typedef struct StateMaker {
  Context *context;
  const SourceSet *sets;
  IdVector words;
} StateMaker;

static void add_masks(StateMaker *maker, uint32_t first_source, uint32_t sources, uint32_t first_output,
                      uint32_t outputs) {
  for (uint32_t source = first_source; source < first_source + sources; source++)
    for (uint32_t start = 0; start < outputs; start += 32) {
      uint32_t mask = 0;
      for (uint32_t output = start; output < MINIMUM(outputs, start + 32); output++)
        mask |= (uint32_t)(maker->sets[first_output + output].words[source / 64] >> source % 64 & 1)
                << output % 32;
      VECTOR_PUSH(maker->context, &maker->words, mask);
    }
}

static void make_state(Model *model, const SourceSet *sets) {
  StateMaker maker = {.context = model->module->context, .sets = sets};
  const ModelSignature *signatures = model_entry(model)->signatures;
  uint32_t view_ids = (model->flags & FLAG_BIT(VIEW_ID)) != 0;
  uint32_t inputs = model_signature_scalars(&signatures[SIGNATURE_INPUT], 0);
  uint32_t patch = model_signature_scalars(&signatures[SIGNATURE_PATCH], 0);
  VECTOR_PUSH(maker.context, &maker.words, inputs);
  for (uint32_t stream = 0; stream < (model->stage == STAGE_GEOMETRY ? STREAM_COUNT : 1); stream++) {
    uint32_t outputs = model_signature_scalars(&signatures[SIGNATURE_OUTPUT], stream);
    VECTOR_PUSH(maker.context, &maker.words, outputs);
    add_masks(&maker, VIEW_ID, view_ids, OUTPUTS + stream * SIGNATURE_SCALARS, outputs);
    add_masks(&maker, INPUTS, inputs, OUTPUTS + stream * SIGNATURE_SCALARS, outputs);
  }
  if (signature_point(model->stage, SIGNATURE_PATCH) != POINT_INVALID)
    VECTOR_PUSH(maker.context, &maker.words, patch);
  if (model->stage == STAGE_DOMAIN) {
    add_masks(&maker, PATCH_INPUTS, patch, OUTPUTS,
              model_signature_scalars(&signatures[SIGNATURE_OUTPUT], 0));
  } else if (model->stage == STAGE_HULL || model->stage == STAGE_MESH) {
    add_masks(&maker, VIEW_ID, view_ids, PATCH_OUTPUTS, patch);
    add_masks(&maker, INPUTS, inputs, PATCH_OUTPUTS, patch);
  }
  model->view_id_state = maker.words.items;
  model->view_id_state_count = maker.words.count;
}

bool model_derive_dependencies(Model *model) {
  const IrModule *module = model->module;
  Context *context = module->context;
  model->view_id_state_count = 0;
  if (model_is_library(model) || model->stage == STAGE_COMPUTE)
    return context_ok(context);
  Graph graph = {.model = model, .module = module, .context = context};
  add_nodes(&graph, FIXED_NODE_COUNT);
  graph.results = add_nodes(&graph, module->functions.count);
  for (uint32_t index = 0; index < module->functions.count; index++)
    if (ir_has_body(module->functions.items[index]))
      add_function(&graph, module->functions.items[index]);
  SourceSet *sets = HEAP_NEW(context, SourceSet, graph.latest.count);
  bool *pending = HEAP_NEW(context, bool, graph.latest.count);
  if (context_ok(context)) {
    spread(&graph, sets, pending);
    make_state(model, sets);
  }
  memory_free(context, sets);
  memory_free(context, pending);
  VECTOR_FREE(context, &graph.latest);
  VECTOR_FREE(context, &graph.edges);
  number_map_free(context, &graph.memory);
  return context_ok(context);
}
