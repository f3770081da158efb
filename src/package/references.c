#include "ir/constants.h"
#include "package/parts.h"

bool references_begin(References *references) {
  if (!references->marks)
    references->marks = NEW(references->module->context, uint32_t, references->module->constants.count);
  references->search++;
  references->found.count = 0;
  return references->marks != nullptr;
}

static inline void note(References *references, IrValue value) {
  const IrModule *module = references->module;
  const IrConstant *constant = ir_constant(module, value);
  if (constant->kind < IR_CONSTANT_NULL || references_hold(references, value))
    return;
  references->marks[ir_index(value)] = references->search;
  if (constant->kind != IR_CONSTANT_AGGREGATE ||
      !ir_bit_width(module, ir_type(module, constant->type)->element))
    VECTOR_PUSH(module->context, &references->found, value);
}

static void note_body(References *references, const IrBody *body) {
  for (IrValue value = 1; value < body->instructions.count; value++) {
    const IrInstruction *instruction = &body->instructions.items[value];
    for (uint32_t index = 0; index < instruction->operand_count; index++)
      note(references, body->operands.items[instruction->first_operand + index]);
  }
}

static void follow(References *references, uint32_t first, bool through_calls) {
  for (uint32_t next = first; next < references->found.count; next++) {
    const IrConstant *constant = ir_constant(references->module, references->found.items[next]);
    if (constant->kind == IR_CONSTANT_GLOBAL)
      note(references, constant->global->initializer);
    else if (constant->kind == IR_CONSTANT_FUNCTION && through_calls)
      note_body(references, &constant->function->body);
    else if (constant->kind == IR_CONSTANT_AGGREGATE || constant->kind == IR_CONSTANT_EXPRESSION)
      for (uint32_t index = 0; index < constant->operand_count; index++)
        note(references, constant->operands[index]);
  }
}

void references_add(References *references, IrValue constant) {
  uint32_t first = references->found.count;
  note(references, constant);
  follow(references, first, false);
}

void references_add_function(References *references, const IrFunction *function, bool through_calls) {
  uint32_t first = references->found.count;
  note_body(references, &function->body);
  follow(references, first, through_calls);
}
