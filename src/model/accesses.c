#include "model/accesses.h"

#include "model/dependencies.h"

bool model_element_access(const Model *model, const IrBody *body, const IrInstruction *call,
                          ElementAccess *access) {
  *access = (ElementAccess){.op = op_of(model->module, body, call)};
  switch (access->op) {
  case OP_LOAD_INPUT: access->kind = SIGNATURE_INPUT; break;
  case OP_LOAD_PATCH_CONSTANT: access->kind = SIGNATURE_PATCH; break;
  case OP_LOAD_OUTPUT_CONTROL_POINT:
    access->kind = model->stage == STAGE_HULL ? SIGNATURE_OUTPUT : SIGNATURE_INPUT;
    break;
  case OP_STORE_OUTPUT:
  case OP_STORE_VERTEX_OUTPUT:
    access->kind = SIGNATURE_OUTPUT;
    access->writes = true;
    break;
  case OP_STORE_PATCH_CONSTANT:
  case OP_STORE_PRIMITIVE_OUTPUT:
    access->kind = SIGNATURE_PATCH;
    access->writes = true;
    break;
  default: return false;
  }
  const ModelSignature *signature = &model_entry(model)->signatures[access->kind];
  uint64_t id = 0;
  uint64_t row = 0;
  uint64_t column = 0;
  if (!ir_as_integer(model->module, op_argument(body, call, 1), &id) || id >= signature->count ||
      !ir_as_integer(model->module, op_argument(body, call, 3), &column) || column >= 4)
    return false;
  access->element = &signature->items[id];
  access->dynamic = !ir_as_integer(model->module, op_argument(body, call, 2), &row);
  access->row = (uint32_t)row;
  access->column = (uint32_t)column;
  return true;
}

void model_derive_usage(Model *model) {
  if (model_is_library(model))
    return;
  for (uint32_t kind = 0; kind < SIGNATURE_KIND_COUNT; kind++) {
    ModelSignature *signature = &model_entry(model)->signatures[kind];
    for (uint32_t index = 0; index < signature->count; index++)
      signature->items[index].usage_mask = signature->items[index].dynamic_mask = 0;
  }
  for (uint32_t index = 0; index < model->module->functions.count; index++) {
    const IrBody *body = &model->module->functions.items[index]->body;
    ElementAccess access;
    for (IrValue value = 1; value < body->instructions.count; value++) {
      if (!model_element_access(model, body, ir_instruction(body, value), &access))
        continue;
      bool is_control_point = access.op == OP_LOAD_OUTPUT_CONTROL_POINT;
      if (!is_control_point)
        access.element->usage_mask |= 1U << access.column;
      if (access.dynamic && !(is_control_point && model->stage == STAGE_HULL))
        access.element->dynamic_mask |= 1U << access.column;
    }
  }
}
