// Gives each loop a single entry.
//
// Where a loop has several, every edge into one of them notes its target and goes to a new block that
// switches on the note. Values cross blocks through memory while the graph changes, and are promoted again.
#include "opt/passes.h"

bool opt_is_reducible(const IrFlow *flow) {
  for (uint32_t position = 0; position < flow->reachable_count; position++) {
    IrList successors = ir_list(flow->successors, flow->order[position]);
    for (uint32_t index = 0; index < successors.count; index++)
      if (flow->position[successors.items[index]] <= position &&
          !ir_dominates(flow, successors.items[index], flow->order[position]))
        return false;
  }
  return true;
}

typedef struct Gate {
  bool is_entry;      // of a loop; the search for inner loops ignores the edges into it
  uint32_t leader;    // the first entry of its loop, if there are several; otherwise 0
  uint32_t next;      // the next entry of that loop, or 0
  IrValue dispatch;   // of a leader: the label of the block that switches
  uint32_t component; // the first block of its strongly connected component, plus one
} Gate;

typedef struct Reducer {
  IrModule *module;
  const IrBody *body;
  IrFlow flow;
  Gate *gates;        // by block
  IrValue *homes;     // by instruction: the alloca through which other blocks get its value
  IrValue *mailboxes; // by phi: the alloca in which its predecessors leave its value
  IrLists posts;      // by block: pairs of a phi and the value that the block leaves for it
  IrValue note;       // the alloca that holds the target
  IdVector stack;
  OptCopy copy;
} Reducer;

// The graph without the edges into entries, which hang from the root instead.
static bool build_inner_graph(const Reducer *reducer, IrFlow *graph, Arena *arena) {
  uint32_t count = reducer->flow.block_count, edges = 0;
  IrLists lists = {ARENA_NEW(arena, uint32_t, count + 1),
                   ARENA_NEW(arena, uint32_t, reducer->flow.successors.starts[count] + count)};
  if (!lists.starts || !lists.items)
    return false;
  for (uint32_t block = 0; block < count; block++)
    if (reducer->gates[block].is_entry)
      lists.items[edges++] = block;
  for (uint32_t block = 0; block < count; block++) {
    IrList successors = ir_list(reducer->flow.successors, block);
    for (uint32_t index = 0; index < successors.count; index++)
      if (!reducer->gates[successors.items[index]].is_entry)
        lists.items[edges++] = successors.items[index];
    lists.starts[block + 1] = edges;
  }
  *graph = (IrFlow){.block_count = count, .successors = lists};
  return ir_flow_complete(graph, arena);
}

// Floods backwards from `first`, as in Kosaraju's algorithm, and gives whether that found a loop.
static bool mark_component(Reducer *reducer, const IrFlow *graph, uint32_t first) {
  Context *context = reducer->module->context;
  Gate *gates = reducer->gates;
  IdVector *members = &reducer->stack;
  members->count = 0;
  gates[first].component = first + 1;
  VECTOR_PUSH(context, members, first);
  uint32_t leader = 0;
  for (uint32_t position = 0; position < members->count; position++) {
    uint32_t block = members->items[position];
    IrList predecessors = ir_list(graph->predecessors, block);
    bool entered = false;
    for (uint32_t index = 0; index < predecessors.count; index++) {
      Gate *from = &gates[predecessors.items[index]];
      if (!from->component && VECTOR_PUSH(context, members, predecessors.items[index]))
        from->component = first + 1;
      entered |= from->component != first + 1;
    }
    if (!entered || members->count == 1)
      continue;
    gates[block].is_entry = true;
    if (leader) {
      gates[block].leader = gates[leader].leader = leader;
      gates[block].next = gates[leader].next;
      gates[leader].next = block;
    } else {
      leader = block;
    }
  }
  return leader != 0;
}

// Takes one round for each level of nested loops.
static bool find_entries(Reducer *reducer) {
  Context *context = reducer->module->context;
  bool found = true;
  for (unsigned depth = 0; found; depth++) {
    Arena arena = {context};
    IrFlow graph;
    if (depth > DXK_MOST_NESTING)
      return context_fail(
          context, DXK_LIMIT,
          "function '%.*s' has a loop with several entries, and loops nested more than %d deep",
          SHOW(reducer->copy.builder.function->symbol.name), DXK_MOST_NESTING);
    if (!build_inner_graph(reducer, &graph, &arena))
      return false;
    found = false;
    for (uint32_t block = 0; block < graph.block_count; block++)
      reducer->gates[block].component = 0;
    for (uint32_t position = 0; position < graph.reachable_count; position++)
      if (!reducer->gates[graph.order[position]].component)
        found |= mark_component(reducer, &graph, graph.order[position]);
    arena_release(&arena);
  }
  return context_ok(context);
}

// Counts the posts of each block, or with `filling` enters them.
static void list_posts(Reducer *reducer, bool filling) {
  for (IrValue value = 1; value < reducer->body->instructions.count; value++) {
    const IrInstruction *phi = &reducer->body->instructions.items[value];
    const IrValue *entries = ir_operands(reducer->body, phi);
    for (uint32_t index = 0; phi->opcode == IR_PHI && index < phi->operand_count; index += 2) {
      uint32_t *cursor = &reducer->posts.starts[ir_index(entries[index + 1]) + (filling ? 1 : 2)];
      if (filling) {
        reducer->posts.items[*cursor] = value;
        reducer->posts.items[*cursor + 1] = entries[index];
      }
      *cursor += 2;
    }
  }
}

// What the entry block defines is still available everywhere.
static void place_allocas(Reducer *reducer) {
  const IrBody *body = reducer->body;
  IrBuilder *builder = &reducer->copy.builder;
  reducer->note = ir_alloca(builder, IR_I32, 0);
  for (uint32_t block = 0; block < body->blocks.count; block++) {
    IrBlock range = body->blocks.items[block];
    for (IrValue value = range.first; value < range.end; value++) {
      const IrInstruction *instruction = &body->instructions.items[value];
      const IrValue *operands = ir_operands(body, instruction);
      if (instruction->opcode == IR_PHI)
        reducer->mailboxes[value] = ir_alloca(builder, instruction->type, 0);
      for (uint32_t index = 0; index < instruction->operand_count; index++) {
        IrValue used = operands[index];
        if (ir_is_local(used) && used >= body->blocks.items[0].end && !reducer->homes[used] &&
            (used < range.first || used >= range.end || instruction->opcode == IR_PHI))
          reducer->homes[used] = ir_alloca(builder, body->instructions.items[used].type, 0);
      }
    }
  }
}

static IrValue fetch(Reducer *reducer, IrValue old) {
  if (ir_tag(old) == IR_TAG_WRAPPED)
    return ir_mapped(&reducer->copy.rewriter,
                     ir_tagged(IR_TAG_WRAPPED, reducer->homes[ir_index(old)] ? 0 : ir_index(old)));
  if (!ir_is_local(old) || !reducer->homes[old])
    return ir_mapped(&reducer->copy.rewriter, old);
  return ir_load(&reducer->copy.builder, reducer->body->instructions.items[old].type, reducer->homes[old], 0);
}

static IrValue copy_fetching(Reducer *reducer, IrValue old) {
  IrBuilder *builder = &reducer->copy.builder;
  const IrInstruction *instruction = &reducer->body->instructions.items[old];
  const IrValue *operands = ir_operands(reducer->body, instruction);
  if (!VECTOR_RESIZE(reducer->module->context, &reducer->stack, instruction->operand_count))
    return 0;
  for (uint32_t index = 0; index < instruction->operand_count; index++) {
    bool diverted =
        ir_tag(operands[index]) == IR_TAG_BLOCK && reducer->gates[ir_index(operands[index])].leader;
    reducer->stack.items[index] = diverted ? ir_new_label(builder) : fetch(reducer, operands[index]);
  }
  IrValue value = ir_emit(builder, *instruction, reducer->stack.items, instruction->operand_count);
  ir_copy_attachments(&reducer->copy.rewriter, old, value);
  for (uint32_t index = 0; index < instruction->operand_count; index++) {
    uint32_t leader =
        ir_tag(operands[index]) == IR_TAG_BLOCK ? reducer->gates[ir_index(operands[index])].leader : 0;
    if (!leader)
      continue;
    ir_place_label(builder, reducer->stack.items[index]);
    ir_store(builder, reducer->note, ir_i32(reducer->module, ir_index(operands[index])), 0);
    ir_jump(builder, reducer->gates[leader].dispatch);
  }
  return value;
}

static void visit(void *pass, IrRewriter *rewriter, IrValue old) {
  Reducer *reducer = pass;
  const IrInstruction *instruction = &reducer->body->instructions.items[old];
  IrList posts = ir_list(reducer->posts, rewriter->block);
  for (uint32_t index = 0; ir_is_terminator(instruction->opcode) && index < posts.count; index += 2)
    ir_store(rewriter->builder, reducer->mailboxes[posts.items[index]],
             fetch(reducer, posts.items[index + 1]), 0);
  IrValue value = instruction->opcode == IR_PHI
                      ? ir_load(rewriter->builder, instruction->type, reducer->mailboxes[old], 0)
                      : copy_fetching(reducer, old);
  ir_map(rewriter, old, value);
  if (reducer->homes[old])
    ir_store(rewriter->builder, reducer->homes[old], value, 0);
}

static void emit_dispatch(Reducer *reducer, uint32_t leader) {
  Context *context = reducer->module->context;
  IrBuilder *builder = &reducer->copy.builder;
  IdVector *operands = &reducer->stack;
  operands->count = 0;
  ir_place_label(builder, reducer->gates[leader].dispatch);
  for (uint32_t entry = leader; entry; entry = reducer->gates[entry].next) {
    VECTOR_PUSH(context, operands,
                entry == leader ? ir_load(builder, IR_I32, reducer->note, 0)
                                : ir_i32(reducer->module, entry));
    VECTOR_PUSH(context, operands, ir_mapped(&reducer->copy.rewriter, ir_tagged(IR_TAG_BLOCK, entry)));
  }
  ir_emit(builder, (IrInstruction){IR_SWITCH, .type = IR_VOID}, operands->items, operands->count);
}

static bool reduce(Reducer *reducer, IrFunction *function, Arena *arena) {
  const IrBody *body = reducer->body;
  IrBuilder *builder = &reducer->copy.builder;
  uint32_t blocks = body->blocks.count;
  reducer->gates = ARENA_NEW(arena, Gate, blocks);
  reducer->homes = ARENA_NEW(arena, IrValue, body->instructions.count);
  reducer->mailboxes = ARENA_NEW(arena, IrValue, body->instructions.count);
  reducer->posts =
      (IrLists){ARENA_NEW(arena, uint32_t, blocks + 2), ARENA_NEW(arena, uint32_t, body->operands.count)};
  if (!opt_copy_begin(&reducer->copy, reducer->module, function) || !find_entries(reducer))
    return false;
  list_posts(reducer, false);
  for (uint32_t block = 0; block < blocks; block++) {
    reducer->posts.starts[block + 2] += reducer->posts.starts[block + 1];
    reducer->gates[block].dispatch =
        block && reducer->gates[block].leader == block ? ir_new_label(builder) : 0;
  }
  list_posts(reducer, true);
  ir_place_label(builder, ir_new_label(builder));
  place_allocas(reducer);
  ir_jump(builder, ir_mapped(&reducer->copy.rewriter, ir_tagged(IR_TAG_BLOCK, 0)));
  ir_rewrite_blocks(&reducer->copy.rewriter, reducer->flow.order, blocks, visit, reducer);
  builder->location = 0;
  for (uint32_t block = 0; block < blocks; block++)
    if (reducer->gates[block].dispatch)
      emit_dispatch(reducer, block);
  return opt_copy_finish(&reducer->copy) && opt_promote(reducer->module, function) &&
         opt_clean_flow(reducer->module, function);
}

bool opt_make_reducible(IrModule *module, IrFunction *function) {
  Arena arena = {module->context};
  Reducer reducer = {module, &function->body};
  if (function->body.blocks.count > 2 && ir_flow_build(&reducer.flow, &arena, &function->body) &&
      !opt_is_reducible(&reducer.flow) && opt_reachable_flow(module, function, &reducer.flow, &arena))
    reduce(&reducer, function, &arena);
  VECTOR_FREE(module->context, &reducer.stack);
  arena_release(&arena);
  return context_ok(module->context);
}
