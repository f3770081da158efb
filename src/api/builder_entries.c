// The builder's entry points and their signatures.
#include "api/builder.h"

// The size of the struct that `type` must be, and a pointer to it.
static uint32_t struct_size(dxk_builder *builder, dxk_type type, const char *what, IrType *pointer) {
  IrType known = builder_type(builder, type, what);
  if (ir_type_kind(builder->module, known) != IR_TYPE_STRUCT)
    builder_misuse(builder, "%s must be a struct", what);
  *pointer = ir_pointer_type(builder->module, known, ADDRESS_SPACE_DEFAULT);
  return (uint32_t)MINIMUM(ir_layout_of(&builder->layout, known).size, UINT32_MAX);
}

// Sets the sizes of the payload and the attributes, and gives the function's type.
static IrType describe_parameters(dxk_builder *builder, const dxk_entry_info *info, ModelEntry *entry) {
  IrType parameters[2];
  bool hit = entry->stage == STAGE_ANY_HIT || entry->stage == STAGE_CLOSEST_HIT;
  uint32_t count = hit ? 2 : entry->stage == STAGE_MISS || entry->stage == STAGE_CALLABLE;
  if (count || entry->stage == STAGE_AMPLIFICATION ||
      (entry->stage == STAGE_MESH && info->payload != DXK_VOID))
    entry->payload_size = struct_size(builder, info->payload, "the payload", &parameters[0]);
  if (hit)
    entry->attribute_size = struct_size(builder, info->attributes, "the attributes' type", &parameters[1]);
  return ir_function_type(builder->module, IR_VOID, parameters, count, false);
}

static void describe_geometry(dxk_builder *builder, const dxk_entry_info *info, ModelEntry *entry) {
  entry->geometry.input_primitive =
      builder_choose(builder, info->geometry.input, input_primitive_name, PRIMITIVE_POINT,
                     INPUT_PRIMITIVE_COUNT, "the input primitive");
  entry->geometry.topology = builder_choose(builder, info->geometry.topology, primitive_topology_name,
                                            TOPOLOGY_POINT_LIST, PRIMITIVE_TOPOLOGY_COUNT, "the topology");
  entry->geometry.max_vertices = info->geometry.max_vertices;
  entry->geometry.instances = MAXIMUM(info->geometry.instances, 1);
}

static void describe_tessellation(dxk_builder *builder, const dxk_entry_info *info, ModelEntry *entry) {
  entry->tessellation.domain = builder_choose(builder, info->tessellation.domain, tessellator_domain_name,
                                              DOMAIN_ISOLINE, TESSELLATOR_DOMAIN_COUNT, "the domain");
  entry->tessellation.input_points = info->tessellation.input_points;
  if (entry->stage == STAGE_DOMAIN)
    return;
  entry->tessellation.output_points = info->tessellation.output_points;
  entry->tessellation.partitioning =
      builder_choose(builder, info->tessellation.partitioning, tessellator_partitioning_name,
                     PARTITIONING_INTEGER, TESSELLATOR_PARTITIONING_COUNT, "the partitioning");
  entry->tessellation.output_primitive =
      builder_choose(builder, info->tessellation.output, tessellator_output_name, TESSELLATE_POINT,
                     TESSELLATOR_OUTPUT_COUNT, "the tessellator's output");
  entry->tessellation.max_factor = info->tessellation.max_factor != 0 ? info->tessellation.max_factor : 64;
}

static const ModelPort *describe_ports(dxk_builder *builder, const dxk_port_info *infos, size_t count) {
  ModelPort *ports = builder_list(builder, infos, count, "node's outputs")
                         ? NEW(&builder->context, ModelPort, count)
                         : nullptr;
  for (size_t index = 0; ports && index < count; index++) {
    const dxk_port_info *info = &infos[index];
    ports[index] = (ModelPort){
        .flags = info->flags,
        .record_size = info->record_size,
        .record_alignment = info->record_alignment,
        .grid_offset = info->grid_offset,
        .grid_component_count = info->grid_component_count,
        .output = {arena_string(&builder->context.arena, string_from(info->node)), info->node_index},
        .max_records = info->max_records,
        .max_records_shared_with = (int32_t)(info->shares_max_records_with - 1),
        .array_size = info->array_size,
        .allow_sparse_nodes = info->allow_sparse_nodes};
    if (info->grid_component_count)
      ports[index].grid_component_type =
          builder_choose(builder, info->grid_component_type, component_type_name, COMPONENT_U16,
                         COMPONENT_I64, "the dispatch grid's component type");
  }
  return ports;
}

static void describe_node(dxk_builder *builder, const dxk_entry_info *info, ModelNode *node) {
  node->launch = builder_choose(builder, info->node.launch, node_launch_name, LAUNCH_BROADCASTING,
                                LAUNCH_MESH, "the launch");
  node->id =
      (ModelNodeId){builder_name(builder, info->node.name ? info->node.name : info->name), info->node.index};
  node->is_program_entry = info->node.is_program_entry;
  node->max_recursion_depth = info->node.max_recursion_depth;
  memcpy(node->dispatch_grid, info->node.dispatch_grid, sizeof node->dispatch_grid);
  memcpy(node->max_dispatch_grid, info->node.max_dispatch_grid, sizeof node->max_dispatch_grid);
  node->input_count = info->node.input != nullptr;
  node->inputs = describe_ports(builder, info->node.input, node->input_count);
  node->output_count = (uint32_t)info->node.output_count;
  node->outputs = describe_ports(builder, info->node.outputs, info->node.output_count);
}

static void describe_wave_size(dxk_builder *builder, const uint32_t size[3], ModelEntry *entry) {
  entry->wave_size = (ModelWaveSize){size[0], size[1], size[2]};
  if ((size[1] || size[2]) && (!size[0] || builder->model.shader_model < VERSION(6, 8)))
    builder_misuse(builder, "a range of wave sizes needs a minimum, and shader model 6.8");
}

static void describe_stage(dxk_builder *builder, const dxk_entry_info *info, ModelEntry *entry) {
  if (stage_in(entry->stage, STAGES_THREAD_GROUP))
    memcpy(entry->threads, info->threads, sizeof entry->threads);
  if (entry->stage == STAGE_COMPUTE || entry->stage == STAGE_NODE)
    describe_wave_size(builder, info->wave_size, entry);
  switch (entry->stage) {
  case STAGE_PIXEL: entry->early_depth_stencil = info->early_depth_stencil; break;
  case STAGE_GEOMETRY: describe_geometry(builder, info, entry); break;
  case STAGE_HULL:
  case STAGE_DOMAIN: describe_tessellation(builder, info, entry); break;
  case STAGE_NODE: describe_node(builder, info, &entry->node); break;
  case STAGE_MESH:
    entry->mesh.topology = builder_choose(builder, info->mesh.topology, mesh_topology_name,
                                          MESH_TOPOLOGY_LINE, MESH_TOPOLOGY_COUNT, "the topology");
    entry->mesh.max_vertices = info->mesh.max_vertices;
    entry->mesh.max_primitives = info->mesh.max_primitives;
    break;
  default: break;
  }
}

static const char *entry_stage_name(uint32_t stage) {
  return stage == STAGE_LIBRARY ? nullptr : stage_name(stage);
}

void dxk_begin_entry(dxk_builder *builder, const dxk_entry_info *info) {
  if (!builder_enter(builder, __func__) || !builder_end_function(builder))
    return;
  if (!info) {
    builder_misuse(builder, "the entry point's info is NULL");
    return;
  }
  Model *model = &builder->model;
  uint32_t stage = model->stage;
  if (model_is_library(model))
    stage = builder_choose(builder, info->stage, entry_stage_name, 0, STAGE_COUNT, "the stage");
  else if (info->stage)
    builder_choose(builder, info->stage, entry_stage_name, stage, stage + 1, "the stage");
  if (!model_is_library(model) && model->entries.count)
    builder_misuse(builder, "only a library has several entry points");
  ModelEntry entry = model_new_entry(nullptr, builder_name(builder, info->name), stage);
  describe_stage(builder, info, &entry);
  entry.function = builder_begin_function(builder, info->name, describe_parameters(builder, info, &entry));
  if (entry.function)
    VECTOR_PUSH(&builder->context, &model->entries, entry);
}

static ModelEntry *last_entry(dxk_builder *builder) {
  if (builder->model.entries.count)
    return &builder->model.entries.items[builder->model.entries.count - 1];
  builder_misuse(builder, "no entry point has begun");
  return nullptr;
}

void dxk_begin_patch_function(dxk_builder *builder, const char *name) {
  ModelEntry *entry =
      builder_enter(builder, __func__) && builder_end_function(builder) ? last_entry(builder) : nullptr;
  if (entry && (entry->stage != STAGE_HULL || entry->tessellation.patch_function))
    builder_misuse(builder, "%.*s is no hull shader that lacks its patch constant function",
                   SHOW(entry->name));
  else if (entry)
    entry->tessellation.patch_function =
        builder_begin_function(builder, name, ir_function_type(builder->module, IR_VOID, nullptr, 0, false));
}

// Only what passes between the stages that lead to the rasterizer is interpolated.
static uint32_t choose_interpolation(dxk_builder *builder, const char *name, const ModelElement *element) {
  if (signature_point_info(element->point)->packing != PACKING_VERTEX)
    return INTERPOLATION_UNDEFINED;
  uint32_t mode = INTERPOLATION_CONSTANT;
  if (name)
    mode = builder_choose(builder, name, interpolation_mode_name, INTERPOLATION_CONSTANT,
                          INTERPOLATION_INVALID, "the interpolation");
  else if (component_is_float(element->component_type) && element->point != POINT_MESH_PRIMITIVE_OUT)
    mode = INTERPOLATION_LINEAR;
  if (element->semantic != SEMANTIC_POSITION)
    return mode;
  switch (mode) {
  case INTERPOLATION_LINEAR: return INTERPOLATION_NOPERSPECTIVE;
  case INTERPOLATION_CENTROID: return INTERPOLATION_NOPERSPECTIVE_CENTROID;
  case INTERPOLATION_SAMPLE: return INTERPOLATION_NOPERSPECTIVE_SAMPLE;
  default: return mode;
  }
}

static bool describe_semantic(dxk_builder *builder, const char *text, ModelElement *element) {
  uint32_t first_index = 0;
  element->name = semantic_split(builder_name(builder, text), &first_index);
  Semantic semantic = semantic_from_spelling(element->name);
  if (element->point == POINT_GEOMETRY_VERTEX_IN && semantic == SEMANTIC_PRIMITIVE_ID)
    element->point = POINT_GEOMETRY_IN;
  Interpretation meaning = semantic_interpretation(semantic, element->point);
  if (meaning == MEANS_NOT_IN_SIGNATURE)
    return builder_misuse(builder, "%.*s is not part of a signature; an op reads it", SHOW(element->name));
  if (meaning == MEANS_NOTHING || !element->name.size)
    return builder_misuse(builder, "the semantic '%.*s' is not allowed in this signature (%s)",
                          SHOW(string_from(text)), signature_point_info(element->point)->name);
  element->semantic = (uint8_t)semantic_at(semantic, element->point);
  uint32_t *indices = NEW(&builder->context, uint32_t, element->rows);
  for (uint32_t row = 0; indices && row < element->rows; row++)
    indices[row] = first_index + row;
  element->indices = indices;
  element->index_count = element->rows;
  return builder_ok(builder);
}

static bool describe_element(dxk_builder *builder, const dxk_element_info *info, ModelElement *element) {
  if (!info)
    return builder_misuse(builder, "the element's info is NULL");
  if (info->columns < 1 || info->columns > 4 || info->rows > SIGNATURE_ROWS)
    return builder_misuse(builder, "an element has 1 to 4 columns and up to 32 rows, not %u and %u",
                          info->columns, info->rows);
  if (info->stream >= (element->point == POINT_GEOMETRY_OUT ? STREAM_COUNT : 1))
    return builder_misuse(builder, "this signature has no stream %u", info->stream);
  element->rows = MAXIMUM(info->rows, 1);
  element->columns = info->columns;
  element->stream = info->stream;
  element->component_type = (uint8_t)builder_choose(builder, info->component_type, component_type_name,
                                                    COMPONENT_I1, COMPONENT_F64, "the component type");
  if (!describe_semantic(builder, info->semantic, element))
    return false;
  element->interpolation = (uint8_t)choose_interpolation(builder, info->interpolation, element);
  return builder_ok(builder);
}

dxk_value dxk_add_element(dxk_builder *builder, dxk_signature signature, const dxk_element_info *info) {
  ModelEntry *entry = builder_enter(builder, __func__) ? last_entry(builder) : nullptr;
  if (!entry)
    return (dxk_value){};
  SignaturePoint point = (unsigned)signature < SIGNATURE_KIND_COUNT
                             ? signature_point(entry->stage, (SignatureKind)signature)
                             : POINT_INVALID;
  ModelElement element = {.point = (uint8_t)point};
  if (point == POINT_INVALID)
    builder_misuse(builder, "a %s shader has no such signature", stage_name(entry->stage));
  if (point == POINT_INVALID || !describe_element(builder, info, &element))
    return (dxk_value){};
  if (point == POINT_GEOMETRY_OUT)
    entry->geometry.stream_mask |= 1U << element.stream;
  VECTOR_PUSH(&builder->context, &entry->signatures[signature], element);
  return builder_publish(builder, ir_i32(builder->module, entry->signatures[signature].count - 1));
}
