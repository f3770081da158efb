// Reads what a call of handlefrombinding says about its resource.
#include "lower/structures.h"

// The C string that a pointer to a constant global points to.
static String name_at(Lowering *lowering, IrValue pointer) {
  IrModule *module = lowering->module;
  const IrGlobal *global = ir_as_global(module, pointer);
  const IrConstant *text = ir_constant(module, global ? global->initializer : 0);
  uint32_t size = 0, longest = text->kind == IR_CONSTANT_AGGREGATE ? text->operand_count : 0;
  char *name = NEW(lowering->context, char, longest + 1);
  for (uint64_t letter;
       name && size < longest && ir_as_integer(module, text->operands[size], &letter) && letter; size++)
    name[size] = (char)letter;
  return (String){name, size};
}

// Typed buffers have no 64-bit formats, so such an element is stored as pairs of 32-bit components.
static uint32_t component_type_of(const IrModule *module, IrType element, bool is_signed) {
  switch (ir_scalar_type(module, element)) {
  case IR_I16: return is_signed ? COMPONENT_I16 : COMPONENT_U16;
  case IR_I32: return is_signed ? COMPONENT_I32 : COMPONENT_U32;
  case IR_HALF: return COMPONENT_F16;
  case IR_FLOAT: return COMPONENT_F32;
  case IR_I1:
  case IR_I64:
  case IR_DOUBLE: return COMPONENT_U32;
  default: return COMPONENT_INVALID;
  }
}

static bool describe_typed(Lowering *lowering, Resource *resource, bool is_signed) {
  const IrModule *module = lowering->module;
  uint32_t lanes = ir_lane_count(module, resource->element);
  resource->record.kind = RESOURCE_TYPED_BUFFER;
  resource->record.component_type = component_type_of(module, resource->element, is_signed);
  if (resource->record.component_type == COMPONENT_INVALID || lanes > 4 ||
      lanes * lower_leaf_size(module, ir_scalar_type(module, resource->element)) > 16)
    return lower_fail(lowering, "a typed buffer holds at most four numbers in 16 bytes, not %s",
                      ir_type_text(module, resource->element));
  return true;
}

// clang gives bit fields only the bytes that they need; in HLSL they fill a word.
static uint32_t stride_of(Lowering *lowering, IrType element) {
  Structure structure = lower_structure(lowering, element);
  return (uint32_t)align_up(structure.size,
                            model_uses_min_precision(lowering->model) || structure.narrowest % 2 ? 4 : 2);
}

static bool describe(Lowering *lowering, Resource *resource) {
  const IrModule *module = lowering->module;
  const IrTypeInfo *type = ir_type(module, resource->handle_type);
  ModelResource *record = &resource->record;
  resource->element = type->count == 1 ? type->members[0] : 0;
  if (resource->element && string_is(type->name, "dx.CBuffer")) {
    const IrTypeInfo *inner = ir_type(module, resource->element);
    record->resource_class = CLASS_CBUFFER;
    record->kind = RESOURCE_CBUFFER;
    // LLVM 21 wraps the struct in dx.Layout, which states its size and offsets.
    record->size =
        inner->kind == IR_TYPE_TARGET && inner->number_count
            ? inner->members[inner->count]
            : (uint32_t)MINIMUM(ir_layout_of(&lowering->layout, resource->element).size, UINT32_MAX);
    return true;
  }
  bool typed = string_is(type->name, "dx.TypedBuffer") && type->number_count == 3;
  if (!resource->element || !(typed || (string_is(type->name, "dx.RawBuffer") && type->number_count == 2)))
    return lower_fail(
        lowering,
        "%s is not a dx.TypedBuffer, dx.RawBuffer or dx.CBuffer, the only resources that LLVM 22 can access",
        ir_type_text(module, resource->handle_type));
  record->resource_class = type->members[1] ? CLASS_UAV : CLASS_SRV;
  record->rasterizer_ordered = type->members[1] && type->members[2];
  if (typed)
    return describe_typed(lowering, resource, type->members[3] != 0);
  bool bytes = resource->element == IR_I8 || resource->element == IR_VOID;
  record->kind = bytes ? RESOURCE_RAW_BUFFER : RESOURCE_STRUCTURED_BUFFER;
  record->stride = bytes ? 1 : stride_of(lowering, resource->element);
  return true;
}

static bool same_resource(const Resource *a, const Resource *b) {
  return a->handle_type == b->handle_type && a->implicit == b->implicit &&
         a->record.space == b->record.space && a->record.lower_bound == b->record.lower_bound &&
         a->record.range_size == b->record.range_size && string_equal(a->record.name, b->record.name);
}

uint32_t lower_add_resource(Lowering *lowering, const IrBody *body, const IrInstruction *call,
                            bool implicit) {
  Context *context = lowering->context;
  const IrValue *operands = ir_operands(body, call);
  uint64_t numbers[3];
  for (size_t index = 0; index < COUNT_OF(numbers); index++)
    if (!ir_as_integer(lowering->module, operands[index], &numbers[index]))
      return lower_fail(lowering, "a resource's space, register and range size must be constants");
  Resource resource = {.handle_type = call->type,
                       .implicit = implicit,
                       .record = {.name = name_at(lowering, operands[call->operand_count - 2]),
                                  .space = (uint32_t)numbers[implicit],
                                  .lower_bound = (uint32_t)numbers[!implicit],
                                  .range_size = numbers[2] ? (uint32_t)numbers[2] : RANGE_UNBOUNDED}};
  uint64_t hash = hash_bytes(hash_bytes(call->type, numbers, 2 * sizeof *numbers), resource.record.name.data,
                             resource.record.name.size);
  TableSearch search = table_search(&lowering->resource_table, hash);
  for (uint32_t number; (number = table_next(&lowering->resource_table, &search));)
    if (same_resource(lower_object(lowering, number)->resource, &resource))
      return number;
  if (!describe(lowering, &resource))
    return 0;
  Object object = {OBJECT_RESOURCE, resource.record.kind == RESOURCE_RAW_BUFFER ? 0 : resource.element,
                   .resource = arena_copy(&context->arena, &resource, 1, sizeof resource)};
  uint32_t number = lowering->objects.count;
  return object.resource && VECTOR_PUSH(context, &lowering->objects, object) &&
                 table_add(context, &lowering->resource_table, hash, number)
             ? number
             : 0;
}
