// Follows handles back to their resources, and checks the ops that make them.
#include "validate/code_checker.h"

#include <inttypes.h>

// In the checker's `constant_resource`: a bitcast of a resource's address, which only metadata may name.
constexpr uint32_t CAST_BIT = 0x80000000;

static String resource_name(const Checker *checker, const ModelResource *resource) {
  if (resource->name.size)
    return resource->name;
  return arena_format(&checker->context->arena, "%c%u", resource_register_letter(resource->resource_class),
                      (unsigned)resource->lower_bound);
}

static COLD void refuse_use(Checker *checker, IrValue instruction, uint32_t index) {
  String name = resource_name(checker, checker->resources.items[index & ~CAST_BIT].declared);
  static const char rule[] = "only getelementptr, load and calls may use the resource";
  if (instruction)
    CODE_ERROR(checker, INSTR_RESOURCE_USER, instruction, "%s %.*s", rule, SHOW(name));
  else
    finding(checker->validator, RULE_INSTR_RESOURCE_USER, "%s %.*s, but a constant does", rule, SHOW(name));
}

// Records that a value stands for a resource. True if it stood for none before.
static bool tie_to_resource(Checker *checker, uint32_t *slot, uint32_t index) {
  if (!*slot) {
    *slot = index;
    return true;
  }
  const CodeResource *first = &checker->resources.items[*slot & ~CAST_BIT],
                     *second = &checker->resources.items[index];
  if (first->properties.basic != second->properties.basic ||
      first->properties.detail != second->properties.detail) {
    String names[] = {resource_name(checker, first->declared), resource_name(checker, second->declared)};
    finding(checker->validator, RULE_INSTR_RESOURCE_MAP_TO_SINGLE_ENTRY,
            "one value stands for both %.*s and %.*s, which have different properties", SHOW(names[0]),
            SHOW(names[1]));
  }
  return false;
}

static uint32_t resource_of_constant(const Checker *checker, IrValue value) {
  return checker->constant_resource[ir_is_constant(value) ? ir_index(value) : 0];
}

// LLVM's reader turns a bitcast between address spaces into a detour through an integer.
static bool keeps_address(const IrModule *module, const IrConstant *constant) {
  if (constant->kind != IR_CONSTANT_EXPRESSION)
    return false;
  IrType source = ir_constant(module, constant->operands[0])->type;
  return constant->opcode == IR_GEP ||
         (constant->opcode == IR_BITCAST &&
          ir_type(module, source)->count == ir_type(module, constant->type)->count);
}

static void follow_through_constants(Checker *checker) {
  const IrModule *module = checker->module;
  for (uint32_t i = 1; i < checker->constant_count; i++) {
    const IrConstant *constant = &module->constants.items[i];
    bool is_expression = constant->kind == IR_CONSTANT_EXPRESSION;
    uint32_t count = is_expression || constant->kind == IR_CONSTANT_AGGREGATE ? constant->operand_count : 0;
    for (uint32_t k = 0; k < count; k++) {
      uint32_t index = resource_of_constant(checker, constant->operands[k]);
      if (!index)
        continue;
      if ((index & CAST_BIT) || !keeps_address(module, constant))
        refuse_use(checker, 0, index);
      else if (tie_to_resource(checker, &checker->constant_resource[i], index) &&
               constant->opcode == IR_BITCAST)
        checker->constant_resource[i] |= CAST_BIT;
    }
  }
  for (uint32_t i = 0; i < module->globals.count; i++)
    if (resource_of_constant(checker, module->globals.items[i]->initializer))
      refuse_use(checker, 0, resource_of_constant(checker, module->globals.items[i]->initializer));
}

bool code_prepare_resources(Checker *checker) {
  if (!VECTOR_PUSH(checker->context, &checker->resources, (CodeResource){}))
    return false;
  for (unsigned resource_class = 0; resource_class < RESOURCE_CLASS_COUNT; resource_class++) {
    const ModelResources *list = &checker->model->resources[resource_class];
    checker->first_resource[resource_class] = checker->resources.count;
    for (uint32_t i = 0; i < list->count; i++) {
      const ModelResource *declared = &list->items[i];
      CodeResource resource = {model_resource_properties(checker->module, declared), declared, 0};
      if (!VECTOR_PUSH(checker->context, &checker->resources, resource))
        return false;
      if (checker->is_library && ir_is_constant(declared->symbol))
        tie_to_resource(checker, &checker->constant_resource[ir_index(declared->symbol)],
                        checker->resources.count - 1);
    }
  }
  if (checker->is_library)
    follow_through_constants(checker);
  return true;
}

// `user` has an operand that stands for a resource. Adds it to `pending` if it now does so itself.
static void follow_use(Checker *checker, IrValue user, uint32_t index, IdVector *pending) {
  const IrBody *body = checker->scope.body;
  const IrInstruction *instruction = ir_instruction(body, user);
  uint32_t *slot = &checker->scope.resources[user];
  switch (index & CAST_BIT ? IR_NOTHING : instruction->opcode) {
  case IR_GEP:
  case IR_LOAD:
    if (tie_to_resource(checker, slot, index))
      VECTOR_PUSH(checker->context, pending, user);
    break;
  case IR_CALL:
    if (op_of(checker->module, body, instruction) == OP_CREATE_HANDLE_FOR_LIB)
      *slot = index;
    break;
  case IR_BITCAST:
    if (code_users(checker, user).count)
      refuse_use(checker, user, index);
    break;
  default: refuse_use(checker, user, index);
  }
}

// In a library, code reaches a resource through its global.
void check_resource_uses(Checker *checker) {
  const IrBody *body = checker->scope.body;
  IdVector pending = {};
  for (IrValue value = body->blocks.items[0].first; value < body->instructions.count; value++) {
    const IrInstruction *instruction = ir_instruction(body, value);
    const IrValue *operands = ir_operands(body, instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
      if (UNLIKELY(resource_of_constant(checker, operands[i])))
        follow_use(checker, value, resource_of_constant(checker, operands[i]), &pending);
  }
  while (pending.count) {
    IrValue value = pending.items[--pending.count];
    IrList users = code_users(checker, value);
    for (uint32_t i = 0; i < users.count; i++)
      follow_use(checker, users.items[i], checker->scope.resources[value], &pending);
  }
  VECTOR_FREE(checker->context, &pending);
}

// The index in the checker's resources of the range that a call of CreateHandle names, or 0.
static uint32_t find_range(const Checker *checker, const IrInstruction *call) {
  const IrBody *body = checker->scope.body;
  uint64_t resource_class, id;
  bool found = ir_as_integer(checker->module, op_argument(body, call, 1), &resource_class) &&
               ir_as_integer(checker->module, op_argument(body, call, 2), &id) &&
               resource_class < RESOURCE_CLASS_COUNT && id < checker->model->resources[resource_class].count;
  return found ? checker->first_resource[resource_class] + (uint32_t)id : 0;
}

// The index in the checker's resources of what a properties constant describes, or 0.
static uint32_t find_annotation(Checker *checker, IrValue constant) {
  CodeResource resource = {};
  if (!ir_is_constant(constant))
    return 0;
  uint32_t *index = &checker->constant_resource[ir_index(constant)];
  if (!*index && model_properties_from_constant(checker->module, constant, &resource.properties) &&
      properties_kind(resource.properties) != RESOURCE_INVALID &&
      VECTOR_PUSH(checker->context, &checker->resources, resource))
    *index = checker->resources.count - 1;
  return *index & ~CAST_BIT;
}

CodeResource *code_resource(Checker *checker, IrValue handle) {
  const IrBody *body = checker->scope.body;
  const IrInstruction *call = ir_instruction(body, handle);
  if (call->opcode != IR_CALL)
    return checker->resources.items;
  uint32_t *index = &checker->scope.resources[handle];
  if (!*index) {
    Op op = op_of(checker->module, body, call);
    if (op == OP_ANNOTATE_HANDLE)
      *index = find_annotation(checker, op_argument(body, call, 2));
    else if (op == OP_CREATE_HANDLE && !checker->is_library)
      *index = find_range(checker, call);
  }
  return &checker->resources.items[*index];
}

static void check_register(Checker *checker, const CodeCall *call, uint32_t position, uint32_t lower,
                           uint32_t upper) {
  uint64_t index;
  if (code_integer(checker, call, position, &index) && (index < lower || index > upper))
    CODE_ERROR(checker, INSTR_OP_CONST_RANGE, call->value,
               "register %" PRIu64 " is outside the range %u to %u", index, (unsigned)lower, (unsigned)upper);
}

static bool check_class(Checker *checker, const CodeCall *call, uint64_t resource_class) {
  if (resource_class >= RESOURCE_CLASS_COUNT)
    CODE_ERROR(checker, INSTR_OP_CONST_RANGE, call->value,
               "the resource class %" PRIu64
               " is invalid; the classes are SRV (0), UAV (1), CBuffer (2) and Sampler (3)",
               resource_class);
  return resource_class < RESOURCE_CLASS_COUNT;
}

static void check_range_handle(Checker *checker, const CodeCall *call) {
  const IrModule *module = checker->module;
  const ModelResource *resource = code_resource(checker, call->value)->declared;
  uint64_t resource_class, number;
  if (!code_integer(checker, call, 1, &resource_class) || !code_integer(checker, call, 2, &number)) {
    CODE_ERROR(checker, INSTR_OP_CONST_RANGE, call->value,
               "the resource class and the range must be constants");
  } else if (!resource) {
    if (check_class(checker, call, resource_class))
      CODE_ERROR(checker, INSTR_OP_CONST_RANGE, call->value,
                 "there is no %s range %" PRIu64 "; the module declares %u",
                 resource_class_name((uint32_t)resource_class), number,
                 (unsigned)checker->model->resources[resource_class].count);
  } else if (!ir_type(module, resource->type)->element) {
    String name = resource_name(checker, resource);
    CODE_ERROR(checker, META_WELL_FORMED, call->value, "the symbol of %.*s has the type %s, not a pointer",
               SHOW(name), ir_type_text(module, resource->type));
  } else if (code_integer(checker, call, 3, &number)) {
    check_register(checker, call, 3, resource->lower_bound, model_upper_bound(resource));
  } else if (ir_type_kind(module, ir_type(module, resource->type)->element) != IR_TYPE_ARRAY) {
    String name = resource_name(checker, resource);
    CODE_ERROR(checker, INSTR_OP_CONST_RANGE, call->value,
               "%.*s is not an array, so the index must be a constant", SHOW(name));
  }
}

static void check_binding_handle(Checker *checker, const CodeCall *call) {
  enum { LOWER, UPPER, SPACE, CLASS, FIELD_COUNT };
  const IrModule *module = checker->module;
  const IrConstant *binding = ir_constant(module, call->arguments[1]);
  uint64_t fields[FIELD_COUNT] = {};
  bool readable = ir_type(module, binding->type)->count == FIELD_COUNT &&
                  (binding->kind == IR_CONSTANT_NULL || binding->kind == IR_CONSTANT_AGGREGATE);
  for (unsigned i = 0; readable && binding->kind == IR_CONSTANT_AGGREGATE && i < FIELD_COUNT; i++)
    readable = ir_as_integer(module, binding->operands[i], &fields[i]);
  if (!readable)
    CODE_ERROR(checker, INSTR_OP_CONST_RANGE, call->value, "the binding must be a constant of four integers");
  else if (check_class(checker, call, fields[CLASS] & UINT8_MAX))
    check_register(checker, call, 2, (uint32_t)fields[LOWER], (uint32_t)fields[UPPER]);
}

void check_handle_creation(Checker *checker, const CodeCall *call) {
  switch (call->op) {
  case OP_CREATE_HANDLE:
    if (checker->is_library || checker->minor >= 6)
      CODE_ERROR(checker, SM_OPCODE_IN_INVALID_FUNCTION, call->value, "%s",
                 checker->is_library
                     ? "a library makes handles with CreateHandleForLib, not CreateHandle"
                     : "from shader model 6.6, CreateHandleFromBinding replaces CreateHandle");
    if (!checker->is_library)
      check_range_handle(checker, call);
    break;
  case OP_CREATE_HANDLE_FOR_LIB:
    if (!checker->is_library)
      CODE_ERROR(checker, SM_OPCODE_IN_INVALID_FUNCTION, call->value,
                 "CreateHandleForLib is only for libraries");
    break;
  case OP_CREATE_HANDLE_FROM_HEAP: check_constant_argument(checker, call, 2, &(uint64_t){}); break;
  case OP_CREATE_HANDLE_FROM_BINDING: check_binding_handle(checker, call); break;
  default:
    if (properties_kind(code_resource(checker, call->value)->properties) == RESOURCE_INVALID)
      CODE_ERROR(checker, INSTR_OP_CONST_RANGE, call->value,
                 "the properties must be a constant that states a resource kind");
  }
}

void check_handle_argument(Checker *checker, const CodeCall *call, uint32_t position) {
  IrValue handle = call->arguments[position];
  if (ir_is_constant(handle) &&
      (ir_is_undef(checker->module, handle) || ir_is_null(checker->module, handle))) {
    CODE_ERROR(checker, INSTR_NO_READING_UNINITIALIZED, call->value, "the handle '%.*s' is undef or zero",
               SHOW(op_argument_name(call->op, position)));
    return;
  }
  if (code_type_of(checker, handle) != checker->handle_type)
    return;
  ResourceProperties properties = code_resource(checker, handle)->properties;
  if (properties_kind(properties) == RESOURCE_INVALID)
    CODE_ERROR(checker, INSTR_HANDLE_NOT_FROM_CREATE_HANDLE, call->value,
               "the handle '%.*s' must come straight from %s", SHOW(op_argument_name(call->op, position)),
               checker->minor >= 6   ? "AnnotateHandle"
               : checker->is_library ? "a CreateHandleForLib of a declared resource"
                                     : "a CreateHandle of a declared resource");
  if ((properties.basic & PROPERTY_REORDER_COHERENT) && checker->minor < 9)
    CODE_ERROR(checker, INSTR_REORDER_COHERENT_REQUIRES_SM69, call->value,
               "a reorder-coherent resource needs shader model 6.9");
}
