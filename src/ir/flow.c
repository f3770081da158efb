#include "ir/flow.h"

// Lists are built in three steps: count each node's items into starts[node + 2], open the lists, then add the
// items through starts[node + 1], which leaves every start in its place.
static bool open_lists(IrLists *lists, Arena *arena, uint32_t node_count) {
  for (uint32_t node = 0; node < node_count; node++)
    lists->starts[node + 2] += lists->starts[node + 1];
  lists->items = arena_allocate(arena, lists->starts[node_count + 1], sizeof(uint32_t));
  return lists->items != nullptr;
}

static void add_to_list(IrLists *lists, uint32_t node, uint32_t item) {
  lists->items[lists->starts[node + 1]++] = item;
}

bool ir_users_build(IrLists *users, Arena *arena, const IrBody *body) {
  uint32_t count = body->instructions.count;
  users->starts = ARENA_NEW(arena, uint32_t, count + 2);
  if (!users->starts)
    return false;
  for (int filling = 0; filling < 2; filling++) {
    if (filling && !open_lists(users, arena, count))
      return false;
    for (IrValue user = 1; user < count; user++) {
      const IrInstruction *instruction = &body->instructions.items[user];
      const IrValue *operands = ir_operands(body, instruction);
      for (uint32_t index = 0; index < instruction->operand_count; index++) {
        if (ir_is_local(operands[index]) && filling)
          add_to_list(users, operands[index], user);
        else if (ir_is_local(operands[index]))
          users->starts[operands[index] + 2]++;
      }
    }
  }
  return true;
}

bool ir_flow_build(IrFlow *flow, Arena *arena, const IrBody *body) {
  uint32_t count = body->blocks.count, edges = 0;
  size_t most_edges = 0;
  for (uint32_t block = 0; block < count; block++)
    most_edges += ir_terminator(body, block)->operand_count;
  IrLists successors = {arena_allocate(arena, count + 1, sizeof(uint32_t)),
                        arena_allocate(arena, most_edges, sizeof(uint32_t))};
  if (!successors.starts || !successors.items)
    return false;
  for (uint32_t block = 0; block < count; block++) {
    const IrInstruction *terminator = ir_terminator(body, block);
    const IrValue *operands = ir_operands(body, terminator);
    successors.starts[block] = edges;
    for (uint32_t index = 0; index < terminator->operand_count; index++)
      if (ir_tag(operands[index]) == IR_TAG_BLOCK)
        successors.items[edges++] = ir_index(operands[index]);
  }
  successors.starts[count] = edges;
  *flow = (IrFlow){.block_count = count, .successors = successors};
  return ir_flow_complete(flow, arena);
}

static bool find_predecessors(IrFlow *flow, Arena *arena) {
  IrLists *lists = &flow->predecessors;
  lists->starts = ARENA_NEW(arena, uint32_t, flow->block_count + 2);
  if (!lists->starts)
    return false;
  for (uint32_t edge = 0; edge < flow->successors.starts[flow->block_count]; edge++)
    lists->starts[flow->successors.items[edge] + 2]++;
  if (!open_lists(lists, arena, flow->block_count))
    return false;
  for (uint32_t block = 0; block < flow->block_count; block++) {
    IrList successors = ir_list(flow->successors, block);
    for (uint32_t index = 0; index < successors.count; index++)
      add_to_list(lists, successors.items[index], block);
  }
  return true;
}

// The state of Lengauer and Tarjan's algorithm for one block; blocks are named by their preorder numbers.
typedef struct Vertex {
  uint32_t block, parent, next_edge;
  uint32_t semi, best, ancestor, dominator;
  uint32_t bucket, next_in_bucket; // those whose semidominator this is; 0 ends the list
} Vertex;

// Numbers the blocks in preorder into `number`, and lists them in postorder. Takes the last successor first,
// so that in reverse postorder a branch's targets keep their order.
static void search_depth_first(IrFlow *flow, Vertex *vertices, uint32_t *number) {
  uint32_t reached = 1, finished = 0;
  number[0] = 0;
  vertices[0] = (Vertex){.parent = IR_UNREACHED, .ancestor = IR_UNREACHED};
  for (uint32_t at = 0; at != IR_UNREACHED;) {
    Vertex *vertex = &vertices[at];
    IrList successors = ir_list(flow->successors, vertex->block);
    if (vertex->next_edge == successors.count) {
      flow->order[finished++] = vertex->block;
      at = vertex->parent;
      continue;
    }
    uint32_t next = successors.items[successors.count - ++vertex->next_edge];
    if (number[next] == IR_UNREACHED) {
      vertices[reached] = (Vertex){next, at, .semi = reached, .best = reached, .ancestor = IR_UNREACHED};
      at = number[next] = reached++;
    }
  }
  flow->reachable_count = reached;
}

// The vertex with the least semidominator on the linked path above `start`, which it compresses.
static uint32_t evaluate(Vertex *vertices, uint32_t start, uint32_t *stack) {
  if (vertices[start].ancestor == IR_UNREACHED)
    return start;
  uint32_t depth = 0;
  for (uint32_t at = start; vertices[vertices[at].ancestor].ancestor != IR_UNREACHED;
       at = vertices[at].ancestor)
    stack[depth++] = at;
  while (depth) {
    Vertex *vertex = &vertices[stack[--depth]];
    const Vertex *above = &vertices[vertex->ancestor];
    if (vertices[above->best].semi < vertices[vertex->best].semi)
      vertex->best = above->best;
    vertex->ancestor = above->ancestor;
  }
  return vertices[start].best;
}

static void find_dominators(IrFlow *flow, Vertex *vertices, const uint32_t *number, uint32_t *stack) {
  for (uint32_t at = flow->reachable_count - 1; at > 0; at--) {
    Vertex *vertex = &vertices[at], *parent = &vertices[vertex->parent];
    IrList predecessors = ir_list(flow->predecessors, vertex->block);
    for (uint32_t index = 0; index < predecessors.count; index++) {
      uint32_t from = number[predecessors.items[index]];
      uint32_t semi = from == IR_UNREACHED ? at : vertices[evaluate(vertices, from, stack)].semi;
      vertex->semi = MINIMUM(vertex->semi, semi);
    }
    vertex->next_in_bucket = vertices[vertex->semi].bucket;
    vertices[vertex->semi].bucket = at;
    vertex->ancestor = vertex->parent;
    for (; parent->bucket; parent->bucket = vertices[parent->bucket].next_in_bucket) {
      uint32_t least = evaluate(vertices, parent->bucket, stack);
      vertices[parent->bucket].dominator =
          vertices[least].semi < vertices[parent->bucket].semi ? least : vertex->parent;
    }
  }
  for (uint32_t at = 0; at < flow->reachable_count; at++) {
    Vertex *vertex = &vertices[at];
    if (vertex->dominator != vertex->semi)
      vertex->dominator = vertices[vertex->dominator].dominator;
    flow->dominator[vertex->block] = vertices[vertex->dominator].block;
  }
}

// A dominator comes before its subtree in `order`, so two sweeps give the subtrees' sizes and places.
static void number_dominator_tree(IrFlow *flow) {
  uint32_t *size = flow->enter, *next = flow->leave;
  for (uint32_t at = 0; at < flow->reachable_count; at++)
    size[flow->order[at]] = 1;
  for (uint32_t at = flow->reachable_count - 1; at > 0; at--)
    size[flow->dominator[flow->order[at]]] += size[flow->order[at]];
  flow->enter[0] = 0;
  next[0] = 1;
  for (uint32_t at = 1; at < flow->reachable_count; at++) {
    uint32_t block = flow->order[at], start = next[flow->dominator[block]];
    next[flow->dominator[block]] += size[block];
    flow->enter[block] = start;
    next[block] = start + 1;
  }
}

bool ir_flow_complete(IrFlow *flow, Arena *arena) {
  size_t count = flow->block_count;
  uint32_t *numbers = arena_allocate(arena, count, 6 * sizeof(uint32_t));
  Vertex *vertices = arena_allocate(arena, count, sizeof(Vertex));
  if (!numbers || !vertices || !find_predecessors(flow, arena))
    return false;
  memset(numbers, 0xFF, 6 * count * sizeof(uint32_t));
  flow->order = numbers;
  flow->position = numbers + count;
  flow->dominator = numbers + 2 * count;
  flow->enter = numbers + 3 * count;
  flow->leave = numbers + 4 * count;
  if (!count)
    return true;
  search_depth_first(flow, vertices, flow->position);
  find_dominators(flow, vertices, flow->position, numbers + 5 * count);
  for (uint32_t low = 0, high = flow->reachable_count; low < high--; low++) {
    uint32_t first = flow->order[high], last = flow->order[low];
    flow->order[flow->position[first] = low] = first;
    flow->order[flow->position[last] = high] = last;
  }
  number_dominator_tree(flow);
  return true;
}
