#include "model/model.h"

#include "ir/layout.h"
#include "model/op_calls.h"

void model_begin(Model *model, IrModule *module, Profile profile, Version validator) {
  *model = (Model){.module = module,
                   .stage = profile.stage,
                   .shader_model = profile.shader_model,
                   .dxil_version = shader_model_dxil_version(profile.shader_model),
                   .validator_version = validator,
                   .auto_binding_space = UINT32_MAX};
}

ModelEntry model_new_entry(IrFunction *function, String name, uint32_t stage) {
  return (ModelEntry){.function = function, .name = name, .stage = stage, .node.local_root_table = -1};
}

String model_element_name(const ModelElement *element) {
  const char *spelling = semantic_spelling(element->semantic);
  if (spelling)
    return string_from(spelling);
  const char *end = element->name.size ? memchr(element->name.data, 0, element->name.size) : nullptr;
  return end ? (String){element->name.data, (size_t)(end - element->name.data)} : element->name;
}

uint8_t model_element_mask(const ModelElement *element) {
  uint32_t first = model_element_is_placed(element) ? MINIMUM((uint32_t)element->start_column, 3) : 0;
  uint32_t columns = element->columns ? MINIMUM(element->columns, 4) : 4;
  return (uint8_t)(low_bits(0xF, columns) << first & 0xF);
}

uint32_t model_signature_rows(const ModelSignature *signature, uint32_t stream) {
  uint32_t rows = 0;
  for (uint32_t index = 0; index < signature->count; index++) {
    const ModelElement *element = &signature->items[index];
    if (model_element_is_placed(element) && element->stream == stream)
      rows = MAXIMUM(rows, (uint32_t)element->start_row + element->rows);
  }
  return rows;
}

IrType model_resource_struct(const IrModule *module, const ModelResource *resource) {
  if (ir_type_kind(module, resource->type) != IR_TYPE_POINTER)
    return 0;
  IrType type = ir_type(module, resource->type)->element;
  while (ir_type_kind(module, type) == IR_TYPE_ARRAY)
    type = ir_type(module, type)->element;
  return ir_type_kind(module, type) == IR_TYPE_STRUCT ? type : 0;
}

// A real element has at most four scalars, so the budget only ends the walk of a type that contains itself.
static uint32_t count_components(const IrModule *module, IrType type, uint32_t *budget) {
  const IrTypeInfo *info = ir_type(module, type);
  if (!*budget)
    return 0;
  --*budget;
  if (info->kind == IR_TYPE_ARRAY)
    return (uint32_t)info->count * count_components(module, info->element, budget);
  if (info->kind != IR_TYPE_STRUCT)
    return ir_lane_count(module, type);
  uint32_t count = 0;
  for (uint32_t index = 0; index < info->count && *budget; index++)
    count += count_components(module, info->members[index], budget);
  return count;
}

static uint32_t view_detail(const IrModule *module, const ModelResource *resource) {
  if (resource_is_feedback(resource->kind))
    return resource->feedback_type & 0xFF;
  if (resource->kind == RESOURCE_STRUCTURED_BUFFER)
    return resource->stride;
  if (!resource_is_typed(resource->kind))
    return 0;
  uint32_t budget = DXK_MOST_NESTING;
  IrType element = ir_member_type(module, model_resource_struct(module, resource), 0);
  return (resource->component_type & 0xFF) | (count_components(module, element, &budget) & 0xFF) << 8 |
         (resource->sample_count & 0xFF) << 16;
}

ResourceProperties model_resource_properties(const IrModule *module, const ModelResource *resource) {
  uint32_t basic = resource->kind & 0xFF;
  switch (resource->resource_class) {
  case CLASS_SRV: return (ResourceProperties){basic, view_detail(module, resource)};
  case CLASS_UAV:
    basic |= PROPERTY_UAV | (resource->rasterizer_ordered ? PROPERTY_RASTERIZER_ORDERED : 0) |
             (resource->globally_coherent ? PROPERTY_GLOBALLY_COHERENT : 0) |
             (resource->reorder_coherent ? PROPERTY_REORDER_COHERENT : 0) |
             (resource->has_counter ? PROPERTY_COUNTER : 0);
    return (ResourceProperties){basic, view_detail(module, resource)};
  case CLASS_CBUFFER: return (ResourceProperties){basic, resource->size};
  case CLASS_SAMPLER:
    if (resource->sampler_kind == SAMPLER_COMPARISON)
      basic |= PROPERTY_COMPARISON;
    return (ResourceProperties){resource->sampler_kind == SAMPLER_KIND_COUNT ? RESOURCE_INVALID : basic, 0};
  default: return (ResourceProperties){0, 0};
  }
}

bool model_properties_from_constant(const IrModule *module, IrValue constant,
                                    ResourceProperties *properties) {
  const IrConstant *value = ir_constant(module, constant);
  const IrTypeInfo *type = ir_type(module, value->type);
  *properties = (ResourceProperties){0, 0};
  if (type->kind != IR_TYPE_STRUCT || type->count != 2)
    return false;
  uint64_t basic = 0;
  uint64_t detail = 0;
  if (value->kind != IR_CONSTANT_AGGREGATE || !ir_as_integer(module, value->operands[0], &basic) ||
      !ir_as_integer(module, value->operands[1], &detail))
    return value->kind == IR_CONSTANT_NULL;
  *properties = (ResourceProperties){(uint32_t)basic, (uint32_t)detail};
  return true;
}

IrValue model_properties_constant(IrModule *module, ResourceProperties properties) {
  OpDeclarations declarations = {.module = module};
  IrValue words[] = {ir_i32(module, properties.basic), ir_i32(module, properties.detail)};
  return ir_aggregate(module, op_letter_type(&declarations, 'A', IR_VOID), words, 2);
}

uint32_t model_group_shared_size(const IrModule *module) {
  IrLayout layout = {};
  uint64_t size = 0;
  for (uint32_t index = 0; index < module->globals.count; index++) {
    const IrGlobal *global = module->globals.items[index];
    if (global->address_space != ADDRESS_SPACE_GROUP_SHARED)
      continue;
    if (!layout.module)
      ir_layout_begin(&layout, module, module->data_layout);
    size += ir_layout_of(&layout, global->symbol.type).size;
  }
  return (uint32_t)size;
}
