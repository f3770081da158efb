#include "model/rebind.h"

#include "ir/rewriter.h"
#include "model/op_calls.h"

// The members of %dx.types.ResBind.
enum { LOWER_BOUND, UPPER_BOUND, SPACE, CLASS, BINDING_SIZE };

typedef struct Rebinder {
  const Model *model;
  IrModule *module;
  const Rebinding *moves;
  // By class, to the move's position plus one: from a resource's position, and from its space and register.
  NumberMap by_position[RESOURCE_CLASS_COUNT], by_binding[RESOURCE_CLASS_COUNT];
} Rebinder;

static uint32_t move_of_handle(const Rebinder *rebinder, const IrBody *body, const IrInstruction *call) {
  uint64_t resource_class = 0;
  uint64_t id = 0;
  bool has_class = ir_as_integer(rebinder->module, op_argument(body, call, 1), &resource_class);
  if (has_class &&
      (resource_class >= RESOURCE_CLASS_COUNT || !rebinder->by_position[resource_class].entries.count))
    return 0;
  if (has_class && ir_as_integer(rebinder->module, op_argument(body, call, 2), &id))
    return number_map_get(&rebinder->by_position[resource_class], id);
  context_fail(rebinder->module->context, DXK_UNSUPPORTED,
               "a call of createHandle chooses its resource at run time");
  return 0;
}

static uint32_t move_of_binding(const Rebinder *rebinder, IrValue binding) {
  uint64_t members[BINDING_SIZE] = {};
  bool known = ir_type(rebinder->module, ir_constant(rebinder->module, binding)->type)->count == BINDING_SIZE;
  for (uint32_t index = 0; known && index < BINDING_SIZE; index++)
    known = ir_as_integer(rebinder->module, ir_constant_element(rebinder->module, binding, index),
                          &members[index]);
  if (!known)
    context_fail(rebinder->module->context, DXK_UNSUPPORTED,
                 "a call of createHandleFromBinding has no constant binding");
  if (!known || members[CLASS] >= RESOURCE_CLASS_COUNT)
    return 0;
  return number_map_get(&rebinder->by_binding[members[CLASS]],
                        key_of_pair((uint32_t)members[SPACE], (uint32_t)members[LOWER_BOUND]));
}

static IrValue moved_binding(IrModule *module, IrValue old, const ModelResource *resource,
                             const Rebinding *move) {
  ModelResource moved = *resource;
  moved.lower_bound = move->lower_bound;
  uint32_t numbers[BINDING_SIZE] = {moved.lower_bound, model_upper_bound(&moved), move->space,
                                    move->resource_class};
  IrType type = ir_constant(module, old)->type;
  IrValue members[BINDING_SIZE];
  for (uint32_t index = 0; index < BINDING_SIZE; index++)
    members[index] = ir_integer(module, ir_member_type(module, type, index), numbers[index]);
  return ir_aggregate(module, type, members, BINDING_SIZE);
}

// A handle's index counts from register 0 of its space, not from the resource's first.
static IrValue moved_index(IrRewriter *rewriter, IrValue old, uint32_t distance) {
  IrModule *module = rewriter->builder->module;
  uint64_t number = 0;
  if (ir_as_integer(module, old, &number))
    return ir_i32(module, (uint32_t)number + distance);
  IrValue index = ir_mapped(rewriter, old);
  return distance ? ir_binary(rewriter->builder, IR_ADD, index, ir_i32(module, distance)) : index;
}

static void rebind_instruction(void *pass, IrRewriter *rewriter, IrValue old) {
  const Rebinder *rebinder = pass;
  const IrInstruction *call = ir_instruction(rewriter->old, old);
  Op op = op_of(rebinder->module, rewriter->old, call);
  uint32_t position = 0;
  if (op == OP_CREATE_HANDLE)
    position = move_of_handle(rebinder, rewriter->old, call);
  else if (op == OP_CREATE_HANDLE_FROM_BINDING)
    position = move_of_binding(rebinder, op_argument(rewriter->old, call, 1));
  uint32_t index_operand = op == OP_CREATE_HANDLE ? 3 : 2;
  if (!position || ir_type_of(rebinder->module, rewriter->old,
                              op_argument(rewriter->old, call, index_operand)) != IR_I32) {
    ir_copy(rewriter, old);
    return;
  }
  const Rebinding *move = &rebinder->moves[position - 1];
  const ModelResource *resource = &rebinder->model->resources[move->resource_class].items[move->position];
  IrValue index = moved_index(rewriter, op_argument(rewriter->old, call, index_operand),
                              move->lower_bound - resource->lower_bound);
  IrValue copy = ir_copy(rewriter, old);
  ir_set_operand(rewriter->builder, copy, index_operand, index);
  if (op == OP_CREATE_HANDLE_FROM_BINDING)
    ir_set_operand(rewriter->builder, copy, 1,
                   moved_binding(rebinder->module, op_argument(rewriter->old, call, 1), resource, move));
}

bool model_rebind(Model *model, const Rebinding *moves, size_t count) {
  IrModule *module = model->module;
  Context *context = module->context;
  Rebinder rebinder = {.model = model, .module = module, .moves = moves};
  for (uint32_t index = 0; index < count; index++) {
    const ModelResource *resource =
        &model->resources[moves[index].resource_class].items[moves[index].position];
    number_map_set(context, &rebinder.by_position[resource->resource_class], moves[index].position,
                   index + 1);
    number_map_set(context, &rebinder.by_binding[resource->resource_class],
                   key_of_pair(resource->space, resource->lower_bound), index + 1);
  }
  for (uint32_t index = 0; index < module->functions.count && context_ok(context); index++)
    if (ir_has_body(module->functions.items[index]))
      ir_rewrite_function(module, module->functions.items[index], rebind_instruction, &rebinder);
  for (size_t index = 0; index < count; index++) {
    ModelResource *resource = &model->resources[moves[index].resource_class].items[moves[index].position];
    resource->space = moves[index].space;
    resource->lower_bound = moves[index].lower_bound;
  }
  return context_ok(context) && model_write(model);
}
