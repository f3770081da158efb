// Derives PSV0.
#include "model/dependencies.h"
#include "package/parts.h"

const uint8_t package_class_order[RESOURCE_CLASS_COUNT] = {CLASS_CBUFFER, CLASS_SAMPLER, CLASS_SRV,
                                                           CLASS_UAV};

uint32_t package_psv_version(const Model *model) {
  return psv_version_for_validator(version_major(model->validator_version),
                                   version_minor(model->validator_version));
}

uint32_t package_signature_traits(const ModelEntry *entry) {
  uint32_t traits = 0;
  const ModelSignature *inputs = &entry->signatures[SIGNATURE_INPUT];
  const ModelSignature *outputs = &entry->signatures[SIGNATURE_OUTPUT];
  for (uint32_t index = 0; index < inputs->count && entry->stage == STAGE_PIXEL; index++)
    if (interpolation_is_per_sample(inputs->items[index].interpolation) ||
        inputs->items[index].semantic == SEMANTIC_SAMPLE_INDEX)
      traits |= RDAT_SAMPLE_FREQUENCY;
  for (uint32_t index = 0; index < outputs->count; index++) {
    if (outputs->items[index].semantic == SEMANTIC_POSITION && entry->stage != STAGE_HULL)
      traits |= RDAT_OUTPUT_POSITION_PRESENT;
    if (semantic_is_depth(outputs->items[index].semantic))
      traits |= RDAT_DEPTH_OUTPUT;
  }
  return traits;
}

static PsvResourceType resource_type(const ModelResource *resource) {
  bool uav = resource->resource_class == CLASS_UAV;
  switch (resource->kind) {
  case RESOURCE_SAMPLER: return PSV_SAMPLER;
  case RESOURCE_CBUFFER: return PSV_CBV;
  case RESOURCE_ACCELERATION_STRUCTURE: return PSV_SRV_RAW;
  case RESOURCE_RAW_BUFFER: return uav ? PSV_UAV_RAW : PSV_SRV_RAW;
  case RESOURCE_STRUCTURED_BUFFER:
    if (!uav)
      return PSV_SRV_STRUCTURED;
    return resource->has_counter ? PSV_UAV_STRUCTURED_WITH_COUNTER : PSV_UAV_STRUCTURED;
  default: return uav ? PSV_UAV_TYPED : PSV_SRV_TYPED;
  }
}

static void describe_resources(const Model *model, Psv *psv) {
  size_t count = 0;
  for (uint32_t resource_class = 0; resource_class < RESOURCE_CLASS_COUNT; resource_class++)
    count += model->resources[resource_class].count;
  psv->resources = NEW(model->module->context, PsvResource, count);
  for (uint32_t order = 0; psv->resources && order < RESOURCE_CLASS_COUNT; order++) {
    const ModelResources *resources = &model->resources[package_class_order[order]];
    for (uint32_t index = 0; index < resources->count; index++) {
      const ModelResource *resource = &resources->items[index];
      psv->resources[psv->resource_count++] = (PsvResource){
          resource_type(resource),     resource->space, resource->lower_bound,
          model_upper_bound(resource), resource->kind,  resource->atomic64 ? PSV_USED_BY_ATOMIC64 : 0};
    }
  }
}

// The part's fields are narrower than metadata's, and hold what is left of a value that does not fit.
static void describe_stage(const Model *model, PsvInfo *info) {
  const ModelEntry *entry = model_entry(model);
  uint32_t traits = package_signature_traits(entry);
  info->output_position_present = (traits & RDAT_OUTPUT_POSITION_PRESENT) != 0;
  info->depth_output = (traits & RDAT_DEPTH_OUTPUT) != 0;
  info->sample_frequency = (traits & RDAT_SAMPLE_FREQUENCY) != 0;
  info->input_control_points = entry->tessellation.input_points;
  info->output_control_points = entry->tessellation.output_points;
  info->tessellator_domain = entry->tessellation.domain;
  info->tessellator_primitive = entry->tessellation.output_primitive;
  info->input_primitive = entry->geometry.input_primitive;
  info->output_topology = entry->geometry.topology;
  info->stream_mask = entry->geometry.stream_mask ? entry->geometry.stream_mask : 1;
  info->max_vertex_count = (uint16_t)entry->geometry.max_vertices;
  info->max_output_vertices = (uint16_t)entry->mesh.max_vertices;
  info->max_output_primitives = (uint16_t)entry->mesh.max_primitives;
  info->mesh_topology = (uint8_t)entry->mesh.topology;
  info->payload_size = entry->payload_size;
  info->uses_view_id = (model->flags & FLAG_BIT(VIEW_ID)) != 0;
  info->maximum_wave_lanes = UINT32_MAX;
  if (model->stage == STAGE_COMPUTE && entry->wave_size.minimum) {
    info->minimum_wave_lanes = entry->wave_size.minimum;
    info->maximum_wave_lanes = entry->wave_size.maximum ? entry->wave_size.maximum : entry->wave_size.minimum;
  }
  if (!stage_in(model->stage, STAGES_THREAD_GROUP))
    return;
  memcpy(info->threads, entry->threads, sizeof info->threads);
  if (model->stage == STAGE_MESH || package_psv_version(model) >= 4)
    info->group_shared_bytes = info->total_group_shared_bytes = model_group_shared_size(model->module);
}

static PsvElement describe_element(const Model *model, const ModelElement *element) {
  bool placed = model_element_is_placed(element);
  return (PsvElement){.name = element->semantic == SEMANTIC_ARBITRARY && element->name.size
                                  ? model_element_name(element)
                                  : STRING(""),
                      .indices = words_from(model->module->context, element->indices, element->index_count),
                      .rows = (uint8_t)element->rows,
                      .start_row = placed ? (uint8_t)element->start_row : 0,
                      .columns = element->columns & 0xF,
                      .start_column = placed ? (uint32_t)element->start_column & 3 : 0,
                      .allocated = placed,
                      .kind = element->semantic,
                      .component_type = package_register_type(model, element->component_type),
                      .interpolation = element->interpolation,
                      .dynamic_mask = element->dynamic_mask & 0xF,
                      .stream = element->stream & 3};
}

static void describe_signatures(const Model *model, Psv *psv) {
  const ModelSignature *signatures = model_entry(model)->signatures;
  for (uint32_t kind = 0; kind < SIGNATURE_KIND_COUNT; kind++) {
    uint8_t count = (uint8_t)signatures[kind].count;
    psv->elements[kind] = NEW(model->module->context, PsvElement, count);
    psv->info.element_counts[kind] = psv->elements[kind] ? count : 0;
    for (uint32_t index = 0; index < psv->info.element_counts[kind]; index++)
      psv->elements[kind][index] = describe_element(model, &signatures[kind].items[index]);
  }
  psv->info.input_vectors = (uint8_t)model_signature_rows(&signatures[SIGNATURE_INPUT], 0);
  for (uint32_t stream = 0; stream < STREAM_COUNT; stream++)
    psv->info.output_vectors[stream] = (uint8_t)model_signature_rows(&signatures[SIGNATURE_OUTPUT], stream);
  if (signature_point(model->stage, SIGNATURE_PATCH) != POINT_INVALID)
    psv->info.patch_or_primitive_vectors = (uint8_t)model_signature_rows(&signatures[SIGNATURE_PATCH], 0);
}

static void describe_table(Context *context, const DependencyTable *table, Bytes *view_id, Bytes *inputs) {
  if (table->view_id_mask)
    *view_id = words_from(context, table->view_id_mask, dependency_mask_words(table));
  if (table->input_masks)
    *inputs =
        words_from(context, table->input_masks, (size_t)table->input_count * dependency_mask_words(table));
}

static void describe_dependencies(const Model *model, Psv *psv) {
  Context *context = model->module->context;
  Dependencies dependencies;
  model_dependencies(model, &dependencies);
  for (uint32_t stream = 0; stream < STREAM_COUNT; stream++)
    describe_table(context, &dependencies.streams[stream], &psv->masks[PSV_VIEW_ID_OUTPUTS + stream],
                   &psv->masks[PSV_INPUT_TO_OUTPUTS + stream]);
  describe_table(context, &dependencies.patch, &psv->masks[PSV_VIEW_ID_PATCH_OR_PRIMITIVE],
                 &psv->masks[model->stage == STAGE_DOMAIN ? PSV_PATCH_TO_OUTPUT : PSV_INPUT_TO_PATCH]);
}

bool package_describe_psv(const Model *model, Psv *psv) {
  *psv = psv_begin(package_psv_version(model), model->stage);
  psv->entry_name = model_entry(model)->name.size ? model_entry(model)->name : STRING("");
  describe_stage(model, &psv->info);
  describe_resources(model, psv);
  if (psv->version > 0) {
    describe_signatures(model, psv);
    describe_dependencies(model, psv);
  }
  return context_ok(model->module->context);
}

bool package_psv(const Model *model, Buffer *out) {
  Psv psv;
  if (package_describe_psv(model, &psv) && psv_lay_out(out->context, &psv))
    psv_encode(&psv, out);
  return context_ok(out->context);
}
