// Traces every pointer and handle back to the objects that it can refer to.
#include "ir/attributes.h"
#include "ir/flow.h"
#include "lower/intrinsics.h"
#include "lower/objects.h"

typedef struct Tracer {
  Lowering *lowering;
  const IrBody *body;
  Origin *origins;
} Tracer;

static uint32_t object_of_argument(Lowering *lowering, const IrFunction *function,
                                   const IrInstruction *argument) {
  const IrModule *module = lowering->module;
  const IrAttributeSetInfo *attributes =
      ir_attributes(module, function->attributes, IR_SLOT_FIRST_PARAMETER + argument->detail);
  IrType pointee = ir_type(module, argument->type)->element;
  const IrAttribute *stated = ir_find_attribute(attributes, IR_ATTRIBUTE_BY_VALUE);
  stated = stated ? stated : ir_find_attribute(attributes, IR_ATTRIBUTE_STRUCT_RETURN);
  const IrAttribute *size = ir_find_attribute(attributes, IR_ATTRIBUTE_DEREFERENCEABLE);
  uint32_t number =
      lower_add_variable(lowering, pointee                                         ? pointee
                                   : stated && stated->value < module->types.count ? (IrType)stated->value
                                                                                   : 0);
  if (number && size && !lower_object(lowering, number)->size)
    lower_object(lowering, number)->size = size->value;
  return number;
}

static uint32_t object_of_alloca(Lowering *lowering, const IrBody *body, const IrInstruction *alloca) {
  uint64_t count;
  if (!ir_as_integer(lowering->module, ir_operands(body, alloca)[0], &count))
    return lower_fail(lowering, "DXIL has no allocas of variable size");
  return lower_add_variable(lowering, count == 1 ? alloca->detail
                                                 : ir_array_type(lowering->module, alloca->detail, count));
}

static Origin origin_of_binding(Lowering *lowering, const IrBody *body, const IrInstruction *call,
                                bool implicit) {
  const IrValue *operands = ir_operands(body, call);
  Origin origin = {lower_add_resource(lowering, body, call, implicit), .slot = operands[3]};
  origin.non_uniform =
      ir_type_of(lowering->module, body, operands[4]) == IR_I1 && !ir_is_null(lowering->module, operands[4]);
  return origin;
}

// Makes an object for each instruction that starts a pointer or a handle.
static void find_sources(Lowering *lowering, const IrFunction *function, Origin *origins) {
  const IrModule *module = lowering->module;
  const IrBody *body = &function->body;
  for (IrValue value = 1; value < body->instructions.count && context_ok(lowering->context); value++) {
    const IrInstruction *instruction = &body->instructions.items[value];
    if (!lower_is_reference(module, instruction->type))
      continue;
    const Intrinsic *intrinsic = lower_intrinsic(lowering, body, instruction);
    const IrFunction *callee = ir_callee(module, body, instruction);
    IrType pointee = callee ? ir_type(module, ir_type(module, callee->symbol.type)->element)->element : 0;
    lowering->instruction = value;
    if (instruction->opcode == IR_ARGUMENT && lower_is_handle(module, instruction->type))
      lower_fail(lowering, "an exported function cannot take a resource");
    else if (instruction->opcode == IR_ARGUMENT)
      origins[value].objects = object_of_argument(lowering, function, instruction);
    else if (instruction->opcode == IR_ALLOCA)
      origins[value].objects = object_of_alloca(lowering, body, instruction);
    else if (intrinsic && (intrinsic->role == ROLE_BINDING || intrinsic->role == ROLE_IMPLICIT_BINDING))
      origins[value] =
          origin_of_binding(lowering, body, instruction, intrinsic->role == ROLE_IMPLICIT_BINDING);
    else if (pointee)
      origins[value].objects = lower_add_variable(lowering, pointee);
  }
}

// A handle that comes out of memory can be any resource of its type.
static Origin origin_of_type(Lowering *lowering, IrType type) {
  ObjectSet objects = number_map_get(&lowering->objects_of_type, type);
  for (uint32_t number = objects ? lowering->objects.count : 1; number < lowering->objects.count; number++) {
    const Resource *resource = lower_object(lowering, number)->resource;
    if (resource && resource->handle_type == type)
      objects = lower_unite(lowering, objects, number);
  }
  number_map_set(lowering->context, &lowering->objects_of_type, type, objects);
  return (Origin){objects, .non_uniform = true};
}

static Origin join(Lowering *lowering, Origin a, Origin b) {
  if (!a.objects || !b.objects)
    return a.objects ? a : b;
  uint32_t distance = (uint32_t)(a.start > b.start ? (int64_t)a.start - b.start : (int64_t)b.start - a.start);
  a.objects = lower_unite(lowering, a.objects, b.objects);
  a.step = common_divisor(common_divisor(a.step, b.step), distance);
  // Lanes that come different ways may bring different elements of an array of resources.
  a.non_uniform |= b.non_uniform || a.slot != b.slot;
  a.slot = a.slot == b.slot ? a.slot : 0;
  return a;
}

static Origin origin_of(const Tracer *tracer, IrValue value) {
  return lower_origin(tracer->lowering, tracer->origins, value);
}

static Origin follow_gep(const Tracer *tracer, const IrInstruction *gep) {
  const IrValue *operands = ir_operands(tracer->body, gep);
  Origin origin = origin_of(tracer, operands[0]);
  IrType type = gep->detail;
  for (uint32_t position = 1; position < gep->operand_count; position++) {
    Term term = lower_gep_term(tracer->lowering, tracer->body, &type, position, operands[position]);
    origin.step = common_divisor(origin.step, term.stride);
    origin.start = (int32_t)((uint32_t)origin.start + term.constant);
  }
  return origin;
}

static Origin follow_reference(const Tracer *tracer, IrValue value) {
  Lowering *lowering = tracer->lowering;
  const IrInstruction *instruction = ir_instruction(tracer->body, value);
  const IrValue *operands = ir_operands(tracer->body, instruction);
  const Intrinsic *intrinsic = lower_intrinsic(lowering, tracer->body, instruction);
  Origin origin = tracer->origins[value];
  switch (instruction->opcode) {
  case IR_GEP: return follow_gep(tracer, instruction);
  case IR_BITCAST:
  case IR_ADDRSPACECAST:
  case IR_FREEZE: return origin_of(tracer, operands[0]);
  case IR_SELECT:
    return join(lowering, join(lowering, origin, origin_of(tracer, operands[1])),
                origin_of(tracer, operands[2]));
  case IR_PHI:
    for (uint32_t index = 0; index < instruction->operand_count; index += 2)
      origin = join(lowering, origin, origin_of(tracer, operands[index]));
    return origin;
  case IR_LOAD:
  case IR_EXTRACTVALUE: {
    const Origin *fixed =
        ir_is_constant(operands[0]) ? lower_fixed_handle(lowering, origin_of(tracer, operands[0])) : nullptr;
    return fixed ? *fixed : origin_of_type(lowering, instruction->type);
  }
  default: break;
  }
  if (intrinsic && intrinsic->role == ROLE_POINTER)
    return origin_of(tracer, operands[0]);
  if (ir_is_local(origin.slot))
    origin.non_uniform |= tracer->origins[origin.slot].non_uniform;
  return origin;
}

static bool is_non_uniform(const Tracer *tracer, const IrInstruction *instruction) {
  const Intrinsic *intrinsic = lower_intrinsic(tracer->lowering, tracer->body, instruction);
  const IrValue *operands = ir_operands(tracer->body, instruction);
  for (uint32_t index = 0; index < instruction->operand_count; index++)
    if (ir_is_local(operands[index]) && tracer->origins[operands[index]].non_uniform)
      return true;
  return intrinsic && intrinsic->role == ROLE_NON_UNIFORM;
}

// Returns whether anything new was learnt.
static bool update(const Tracer *tracer, IrValue value, bool marks_non_uniform) {
  const IrInstruction *instruction = ir_instruction(tracer->body, value);
  Origin *known = &tracer->origins[value], old = *known;
  tracer->lowering->instruction = value;
  if (lower_is_reference(tracer->lowering->module, instruction->type))
    *known = follow_reference(tracer, value);
  else if (marks_non_uniform)
    known->non_uniform = is_non_uniform(tracer, instruction);
  return known->objects != old.objects || known->step != old.step || known->start != old.start ||
         known->slot != old.slot || known->non_uniform != old.non_uniform;
}

static bool uses_later_value(const IrBody *body, IrValue value) {
  const IrInstruction *instruction = ir_instruction(body, value);
  const IrValue *operands = ir_operands(body, instruction);
  for (uint32_t index = 0; index < instruction->operand_count; index++)
    if (ir_is_local(operands[index]) && operands[index] >= value)
      return true;
  return false;
}

// One sweep settles everything but what depends on a later instruction, as a loop's phis do. Those start a
// work list. Each origin changes only a few times, since sets grow and steps shrink.
static void propagate(const Tracer *tracer, bool marks_non_uniform) {
  Context *context = tracer->lowering->context;
  const IrBody *body = tracer->body;
  IdVector pending = {};
  for (IrValue value = 1; value < body->instructions.count && context_ok(context); value++) {
    if (!marks_non_uniform &&
        !lower_is_reference(tracer->lowering->module, body->instructions.items[value].type))
      continue;
    update(tracer, value, marks_non_uniform);
    if (uses_later_value(body, value))
      VECTOR_PUSH(context, &pending, value);
  }
  Arena arena = {.context = context};
  IrLists users = {};
  while (pending.count && context_ok(context) && (users.starts || ir_users_build(&users, &arena, body))) {
    IrValue value = pending.items[--pending.count];
    IrList affected = update(tracer, value, marks_non_uniform) ? ir_list(users, value) : (IrList){};
    for (uint32_t index = 0; index < affected.count; index++)
      VECTOR_PUSH(context, &pending, affected.items[index]);
  }
  arena_release(&arena);
  VECTOR_FREE(context, &pending);
}

bool lower_trace_origins(Lowering *lowering) {
  Context *context = lowering->context;
  IrModule *module = lowering->module;
  lowering->global_origins = NEW(context, Origin, module->globals.count);
  lowering->origins = NEW(context, Origin *, module->functions.count);
  if (!VECTOR_PUSH(context, &lowering->objects, (Object){OBJECT_NONE}) || !lower_find_intrinsics(lowering))
    return false;
  // The globals are objects 1 to N, in order.
  for (uint32_t index = 0; index < module->globals.count && context_ok(context); index++)
    lowering->global_origins[index].objects =
        lower_add_variable(lowering, module->globals.items[index]->symbol.type);
  bool marks_non_uniform = false;
  for (uint32_t index = 0; index < lowering->function_count && context_ok(context); index++) {
    const IrFunction *function = lowering->function = module->functions.items[index];
    marks_non_uniform |= lowering->intrinsics[index] && lowering->intrinsics[index]->role == ROLE_NON_UNIFORM;
    if (ir_has_body(function) &&
        (lowering->origins[index] = HEAP_NEW(context, Origin, function->body.instructions.count)))
      find_sources(lowering, function, lowering->origins[index]);
  }
  lowering->function = nullptr;
  if (!context_ok(context) || !lower_find_fixed_handles(lowering))
    return false;
  for (uint32_t index = 0; index < lowering->function_count; index++) {
    lowering->function = module->functions.items[index];
    propagate(&(Tracer){lowering, &lowering->function->body, lowering->origins[index]}, marks_non_uniform);
  }
  lowering->function = nullptr;
  return context_ok(context);
}
