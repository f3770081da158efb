// Writes the module-wide metadata: versions, resources, subobjects, the root signature and the ViewID state.
#include "model/writer.h"

static void set_named(IrModule *module, String name, IrMetadata node) {
  ir_set_named_metadata(module, name, &node, 1);
}

static IrMetadata version_node(IrModule *module, Version version) {
  return MD_NUMBERS(module, version_major(version), version_minor(version));
}

static void write_versions(const Model *model) {
  IrModule *module = model->module;
  set_named(module, STRING("dx.version"), version_node(module, model->dxil_version));
  set_named(module, STRING("dx.valver"), version_node(module, model->validator_version));
  TupleMaker profile = {.module = module};
  maker_string(&profile, string_from(stage_prefix(model->stage)));
  maker_u32(&profile, version_major(model->shader_model));
  maker_u32(&profile, version_minor(model->shader_model));
  set_named(module, STRING("dx.shaderModel"), maker_finish(&profile));
  if (model->intermediate_options)
    set_named(module, STRING("dx.intermediateOptions"), MD_NUMBERS(module, 0, model->intermediate_options));
}

static IrValue resource_symbol(const Model *model, const ModelResource *resource) {
  IrModule *module = model->module;
  if (!resource->symbol || ir_is_undef(module, resource->symbol))
    return ir_undef(module, resource->type ? resource->type : ir_constant(module, resource->symbol)->type);
  if (!resource->type || resource->type == ir_constant(module, resource->symbol)->type)
    return resource->symbol;
  return ir_expression(module, (IrInstruction){.opcode = IR_BITCAST, .type = resource->type},
                       &resource->symbol, 1);
}

static IrMetadata resource_tags(const Model *model, const ModelResource *resource) {
  TupleMaker tags = {.module = model->module};
  if (resource->resource_class == CLASS_CBUFFER)
    maker_tag_if(&tags, TAG_CBUFFER_IS_TBUFFER, resource->kind == RESOURCE_TBUFFER);
  if (resource->resource_class != CLASS_SRV && resource->resource_class != CLASS_UAV)
    return maker_finish_optional(&tags);
  if (!resource_is_raw_or_structured(resource->kind) &&
      (resource->resource_class == CLASS_SRV || resource->component_type != COMPONENT_INVALID))
    maker_tag_u32(&tags, TAG_RESOURCE_COMPONENT_TYPE, resource->component_type);
  if (resource->kind == RESOURCE_STRUCTURED_BUFFER)
    maker_tag_u32(&tags, TAG_RESOURCE_STRIDE, resource->stride);
  if (resource->resource_class == CLASS_UAV) {
    if (resource_is_feedback(resource->kind))
      maker_tag_u32(&tags, TAG_RESOURCE_FEEDBACK_TYPE, resource->feedback_type);
    if (resource->atomic64 && model_validator_from(model, 6))
      maker_tag_u32(&tags, TAG_RESOURCE_ATOMIC64, 1);
    maker_tag_if(&tags, TAG_RESOURCE_REORDER_COHERENT,
                 resource->reorder_coherent && model_validator_from(model, 9));
  }
  return maker_finish_optional(&tags);
}

static IrMetadata resource_node(const Model *model, const ModelResource *resource) {
  TupleMaker node = {.module = model->module};
  maker_u32(&node, resource->id);
  maker_add(&node, ir_md_value(model->module, resource_symbol(model, resource)));
  maker_string(&node, resource->name);
  maker_u32(&node, resource->space);
  maker_u32(&node, resource->lower_bound);
  maker_u32(&node, resource->range_size);
  switch (resource->resource_class) {
  case CLASS_SRV:
    maker_u32(&node, resource->kind);
    maker_u32(&node, resource->sample_count);
    break;
  case CLASS_UAV:
    maker_u32(&node, resource->kind);
    maker_bool(&node, resource->globally_coherent);
    maker_bool(&node, resource->has_counter);
    maker_bool(&node, resource->rasterizer_ordered);
    break;
  case CLASS_CBUFFER: maker_u32(&node, resource->size); break;
  default: maker_u32(&node, resource->sampler_kind);
  }
  maker_add(&node, resource_tags(model, resource));
  return maker_finish(&node);
}

// Gives the table, or null if there are no resources.
static IrMetadata write_resources(const Model *model) {
  IrMetadata lists[RESOURCE_CLASS_COUNT];
  bool any = false;
  for (uint32_t resource_class = 0; resource_class < RESOURCE_CLASS_COUNT; resource_class++) {
    const ModelResources *resources = &model->resources[resource_class];
    TupleMaker list = {.module = model->module};
    for (uint32_t index = 0; index < resources->count; index++)
      maker_add(&list, resource_node(model, &resources->items[index]));
    lists[resource_class] = maker_finish_optional(&list);
    any |= resources->count != 0;
  }
  IrMetadata table = any ? ir_md_tuple(model->module, lists, RESOURCE_CLASS_COUNT) : 0;
  if (any)
    set_named(model->module, STRING("dx.resources"), table);
  return table;
}

static IrMetadata subobject_node(IrModule *module, const ModelSubobject *subobject) {
  TupleMaker node = {.module = module};
  TupleMaker exports = {.module = module};
  maker_string(&node, subobject->name);
  maker_u32(&node, subobject->kind);
  switch (subobject->kind) {
  case SUBOBJECT_STATE_OBJECT_CONFIG: maker_u32(&node, subobject->flags); break;
  case SUBOBJECT_GLOBAL_ROOT_SIGNATURE:
  case SUBOBJECT_LOCAL_ROOT_SIGNATURE:
    maker_add(&node, md_data(module, IR_I8, subobject->root_signature.data, subobject->root_signature.size));
    maker_string(&node, subobject->root_signature_text);
    break;
  case SUBOBJECT_ASSOCIATION:
    maker_string(&node, subobject->associated);
    for (uint32_t index = 0; index < subobject->export_count; index++)
      maker_string(&exports, subobject->exports[index]);
    maker_add(&node, maker_finish(&exports));
    break;
  case SUBOBJECT_SHADER_CONFIG:
    maker_u32(&node, subobject->max_payload_size);
    maker_u32(&node, subobject->max_attribute_size);
    break;
  case SUBOBJECT_HIT_GROUP:
    maker_u32(&node, subobject->hit_group_type);
    maker_string(&node, subobject->intersection);
    maker_string(&node, subobject->any_hit);
    maker_string(&node, subobject->closest_hit);
    break;
  default:
    maker_u32(&node, subobject->max_recursion_depth);
    if (subobject->kind == SUBOBJECT_PIPELINE_CONFIG_1)
      maker_u32(&node, subobject->flags);
  }
  return maker_finish(&node);
}

static void write_subobjects(const Model *model) {
  TupleMaker named = {.module = model->module};
  for (uint32_t index = 0; index < model->subobjects.count; index++)
    maker_add(&named, subobject_node(model->module, &model->subobjects.items[index]));
  maker_finish_named(&named, STRING("dx.subobjects"));
}

static void write_view_id_state(const Model *model) {
  bool any = false;
  for (uint32_t index = 0; index < model->view_id_state_count; index++)
    any |= model->view_id_state[index] != 0;
  if (any && model->stage != STAGE_COMPUTE && model_validator_from(model, 1))
    set_named(model->module, STRING("dx.viewIdState"),
              md_data(model->module, IR_I32, model->view_id_state, model->view_id_state_count));
}

bool model_write(const Model *model) {
  static const char *const names[] = {"dx.version",      "dx.valver",
                                      "dx.shaderModel",  "dx.intermediateOptions",
                                      "dx.resources",    "dx.typeAnnotations",
                                      "dx.viewIdState",  "dx.subobjects",
                                      "dx.entryPoints",  "dx.dxrPayloadAnnotations",
                                      "dx.rootSignature"};
  IrModule *module = model->module;
  for (size_t index = 0; index < COUNT_OF(names); index++)
    ir_remove_named_metadata(module, string_from(names[index]));
  write_versions(model);
  IrMetadata resources = write_resources(model);
  model_write_types(model);
  if (model_is_library(model)) {
    model_write_payloads(model);
    write_subobjects(model);
  } else {
    write_view_id_state(model);
  }
  model_write_entries(model, resources);
  if (model->root_signature.size)
    set_named(module, STRING("dx.rootSignature"),
              md_data(module, IR_I8, model->root_signature.data, model->root_signature.size));
  return context_ok(module->context);
}
