// Finds where the code reads constant buffers. Before validator 1.5, metadata does not say what is used.
#include "model/op_calls.h"
#include "reflect/reflector.h"

#include <stdlib.h>

enum { LONGEST_CHAIN = 6, ROW_SIZE = 16 };

typedef struct Search {
  Reflector *reflector;
  const IrModule *module;
  const IrBody *body;
  NumberMap buffers; // by id, and in a library by global: the position plus one
} Search;

static uint64_t key_of_global(IrValue global) {
  return key_of_pair(1, global);
}

// The position, plus one, of the constant buffer behind a handle; 0 if that is not plain to see.
static uint32_t buffer_of(const Search *search, IrValue value) {
  const IrModule *module = search->module;
  const IrBody *body = search->body;
  for (unsigned step = 0; step < LONGEST_CHAIN && !ir_as_global(module, value); step++) {
    const IrInstruction *source = ir_instruction(body, value);
    const IrConstant *constant = ir_constant(module, value);
    Op op = op_of(module, body, source);
    uint64_t id;
    if (op == OP_CREATE_HANDLE)
      return ir_as_integer(module, op_argument(body, source, 2), &id)
                 ? number_map_get(&search->buffers, (uint32_t)id)
                 : 0;
    if (op == OP_CREATE_HANDLE_FOR_LIB)
      value = op_argument(body, source, 1);
    else if (source->opcode == IR_LOAD || source->opcode == IR_GEP)
      value = ir_operands(body, source)[0];
    else if (constant->kind == IR_CONSTANT_EXPRESSION)
      value = constant->operands[0];
  }
  return number_map_get(&search->buffers, key_of_global(value));
}

// An index without its dynamic part, which leaves the start of the array that it reaches into.
static uint32_t constant_part(const Search *search, IrValue value, unsigned depth) {
  uint64_t bits;
  if (ir_as_integer(search->module, value, &bits))
    return (uint32_t)bits;
  const IrInstruction *sum = ir_instruction(search->body, value);
  if (depth == LONGEST_CHAIN || (sum->opcode != IR_ADD && sum->opcode != IR_OR))
    return 0;
  uint32_t left = constant_part(search, ir_operands(search->body, sum)[0], depth + 1);
  uint32_t right = constant_part(search, ir_operands(search->body, sum)[1], depth + 1);
  return sum->opcode == IR_ADD ? left + right : left | right;
}

// Notes a read `offset` bytes into what `value` loads, if it is a load of this op.
static void note_read(Search *search, IrValue value, Op op, uint32_t offset) {
  const IrInstruction *load = ir_instruction(search->body, value);
  uint32_t buffer = op_of(search->module, search->body, load) == op
                        ? buffer_of(search, op_argument(search->body, load, 1))
                        : 0;
  if (!buffer)
    return;
  offset +=
      constant_part(search, op_argument(search->body, load, 2), 0) * (op == OP_CBUFFER_LOAD ? 1 : ROW_SIZE);
  VECTOR_PUSH(search->reflector->context, &search->reflector->reads, key_of_pair(buffer - 1, offset));
}

static void search_body(Search *search) {
  const IrBody *body = search->body;
  bool native = !model_uses_min_precision(&search->reflector->model);
  for (IrValue value = 1; value < body->instructions.count; value++) {
    const IrInstruction *instruction = &body->instructions.items[value];
    if (instruction->opcode == IR_CALL) {
      note_read(search, value, OP_CBUFFER_LOAD, 0);
    } else if (instruction->opcode == IR_EXTRACTVALUE) {
      const IrValue *operands = ir_operands(body, instruction);
      uint32_t bits = ir_bit_width(search->module, instruction->type);
      note_read(search, operands[0], OP_CBUFFER_LOAD_LEGACY,
                ir_index(operands[1]) * (bits == 64             ? 8
                                         : bits == 16 && native ? 2
                                                                : 4));
    } else if (instruction->opcode == IR_PHI &&
               ir_type_kind(search->module, instruction->type) == IR_TYPE_STRUCT) {
      // A row that flows through a phi counts as read in full.
      for (uint32_t i = 0; i < instruction->operand_count; i += 2)
        for (uint32_t offset = 0; offset < ROW_SIZE; offset += 2)
          note_read(search, ir_operands(body, instruction)[i], OP_CBUFFER_LOAD_LEGACY, offset);
    }
  }
}

static int compare_reads(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

void reflect_find_reads(Reflector *reflector) {
  const IrModule *module = reflector->model.module;
  const ModelResources *buffers = &reflector->model.resources[CLASS_CBUFFER];
  Search search = {.reflector = reflector, .module = module};
  for (uint32_t i = 0; i < buffers->count; i++) {
    number_map_set(reflector->context, &search.buffers, buffers->items[i].id, i + 1);
    if (ir_as_global(module, buffers->items[i].symbol))
      number_map_set(reflector->context, &search.buffers, key_of_global(buffers->items[i].symbol), i + 1);
  }
  for (uint32_t i = 0; buffers->count && i < module->functions.count; i++) {
    search.body = &module->functions.items[i]->body;
    search_body(&search);
  }
  if (reflector->reads.count)
    qsort(reflector->reads.items, reflector->reads.count, sizeof *reflector->reads.items, compare_reads);
}

bool reflect_is_read(const Reflector *reflector, uint32_t position, uint32_t offset, uint32_t size) {
  uint64_t start = key_of_pair(position, offset);
  uint32_t low = 0, high = reflector->reads.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (reflector->reads.items[middle] < start)
      low = middle + 1;
    else
      high = middle;
  }
  return low < reflector->reads.count && reflector->reads.items[low] - start < size;
}
