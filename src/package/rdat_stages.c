// Derives the records of RDAT that describe one entry point: a work-graph node, or a shader of another stage.
#include "package/parts.h"

// The attributes of one node, input or output, as references to their records.
typedef struct Attributes {
  RdatBuilder *builder;
  RdatSection table;
  uint32_t records[8];
  uint32_t count;
} Attributes;

static void add_attribute(Attributes *attributes, RdatAttribute attribute) {
  attributes->records[attributes->count++] =
      rdat_add_record(attributes->builder, attributes->table, &attribute);
}

static void add_value(Attributes *attributes, uint32_t kind, uint32_t value) {
  add_attribute(attributes, (RdatAttribute){.kind = kind, .value = value});
}

static void add_nonzero(Attributes *attributes, uint32_t kind, uint32_t value) {
  if (value)
    add_value(attributes, kind, value);
}

static void add_id(Attributes *attributes, uint32_t kind, ModelNodeId id) {
  RdatNodeId record = {rdat_add_string(attributes->builder, id.name), id.index};
  add_value(attributes, kind, rdat_add_record(attributes->builder, RDAT_NODE_IDS, &record));
}

static void add_triple(Attributes *attributes, uint32_t kind, const uint32_t values[3]) {
  if (values[0] || values[1] || values[2])
    add_value(attributes, kind, rdat_add_array(attributes->builder, values, 3));
}

static uint32_t add_port(RdatBuilder *builder, const ModelPort *port) {
  Attributes attributes = {.builder = builder, .table = RDAT_IO_ATTRIBUTES};
  if (model_port_is_output(port)) {
    add_id(&attributes, RDAT_OUTPUT_ID, port->output);
    add_value(&attributes, RDAT_OUTPUT_ARRAY_SIZE, port->array_size);
    add_nonzero(&attributes, RDAT_MAX_RECORDS, port->max_records);
    if (!port->max_records && port->max_records_shared_with >= 0)
      add_value(&attributes, RDAT_MAX_RECORDS_SHARED_WITH, (uint32_t)port->max_records_shared_with);
    add_nonzero(&attributes, RDAT_ALLOW_SPARSE_NODES, port->allow_sparse_nodes);
  } else if (port->flags & NODE_IO_INPUT) {
    add_nonzero(&attributes, RDAT_MAX_RECORDS, port->max_records);
  }
  if (port->record_size) {
    add_value(&attributes, RDAT_RECORD_SIZE, port->record_size);
    if (port->grid_component_type != COMPONENT_INVALID)
      add_attribute(&attributes, (RdatAttribute){.kind = RDAT_RECORD_DISPATCH_GRID,
                                                 .grid_offset = (uint16_t)port->grid_offset,
                                                 .grid_components = port->grid_component_count & 3,
                                                 .grid_component_type = port->grid_component_type & 0x3FFF});
    add_nonzero(&attributes, RDAT_RECORD_ALIGNMENT, port->record_alignment);
  }
  RdatIoNode record = {port->flags, rdat_add_array(builder, attributes.records, attributes.count)};
  return rdat_add_record(builder, RDAT_IO_NODES, &record);
}

static uint32_t *new_references(RdatBuilder *builder, uint32_t count) {
  return NEW(builder->sections[RDAT_STRINGS].bytes.context, uint32_t, count);
}

static uint32_t add_ports(RdatBuilder *builder, const ModelPort *ports, uint32_t count) {
  uint32_t *records = new_references(builder, count);
  for (uint32_t index = 0; records && index < count; index++)
    records[index] = add_port(builder, &ports[index]);
  return rdat_add_array(builder, records, records ? count : 0);
}

uint32_t package_add_node_record(RdatBuilder *builder, const ModelEntry *entry, uint32_t group_shared_bytes) {
  const ModelNode *node = &entry->node;
  Attributes attributes = {.builder = builder, .table = RDAT_NODE_ATTRIBUTES};
  if (node->id.name.size)
    add_id(&attributes, RDAT_NODE_ID, node->id);
  add_triple(&attributes, RDAT_NODE_THREADS, entry->threads);
  if (node->local_root_table >= 0)
    add_value(&attributes, RDAT_LOCAL_ROOT_TABLE_INDEX, (uint32_t)node->local_root_table);
  if (node->shares_input_of.name.size)
    add_id(&attributes, RDAT_SHARE_INPUT_OF, node->shares_input_of);
  add_triple(&attributes, RDAT_DISPATCH_GRID, node->dispatch_grid);
  add_nonzero(&attributes, RDAT_MAX_RECURSION_DEPTH, node->max_recursion_depth);
  add_triple(&attributes, RDAT_MAX_DISPATCH_GRID, node->max_dispatch_grid);
  RdatNodeShader record = {.launch_type = node->launch, .group_shared_bytes = group_shared_bytes};
  record.attributes = rdat_add_array(builder, attributes.records, attributes.count);
  record.inputs = add_ports(builder, node->inputs, node->input_count);
  record.outputs = add_ports(builder, node->outputs, node->output_count);
  return rdat_add_record(builder, RDAT_NODE_SHADERS, &record);
}

static uint32_t add_element(RdatBuilder *builder, const ModelElement *element) {
  RdatElement record = {.kind = element->semantic,
                        .component_type = element->component_type,
                        .interpolation = element->interpolation,
                        .start_row =
                            model_element_is_placed(element) ? (uint8_t)element->start_row : UINT8_MAX,
                        .columns_minus_one = (element->columns - 1) & 3,
                        .start_column = (uint32_t)element->start_column & 3,
                        .stream = element->stream & 3,
                        .usage_mask = element->usage_mask & 0xF,
                        .dynamic_mask = element->dynamic_mask & 0xF};
  record.name = rdat_add_string(builder, semantic_split(model_element_name(element), nullptr));
  record.indices = rdat_add_array(builder, element->indices, element->index_count);
  return rdat_add_record(builder, RDAT_ELEMENTS, &record);
}

// 0 for a signature that the stage does not have.
static uint32_t add_signature(RdatBuilder *builder, const ModelEntry *entry, SignatureKind kind) {
  const ModelSignature *signature = &entry->signatures[kind];
  if (signature_point_info(signature_point(entry->stage, kind))->kind != kind)
    return 0;
  uint32_t *records = new_references(builder, signature->count);
  for (uint32_t index = 0; records && index < signature->count; index++)
    records[index] = add_element(builder, &signature->items[index]);
  return rdat_add_array(builder, records, records ? signature->count : 0);
}

uint32_t package_add_stage_record(RdatBuilder *builder, const ModelEntry *entry,
                                  uint32_t group_shared_bytes) {
  static const uint8_t tables[STAGE_COUNT] = {
      [STAGE_PIXEL] = RDAT_PIXEL_SHADERS,       [STAGE_VERTEX] = RDAT_VERTEX_SHADERS,
      [STAGE_GEOMETRY] = RDAT_GEOMETRY_SHADERS, [STAGE_HULL] = RDAT_HULL_SHADERS,
      [STAGE_DOMAIN] = RDAT_DOMAIN_SHADERS,     [STAGE_COMPUTE] = RDAT_COMPUTE_SHADERS,
      [STAGE_MESH] = RDAT_MESH_SHADERS,         [STAGE_AMPLIFICATION] = RDAT_AMPLIFICATION_SHADERS};
  if (entry->stage >= STAGE_COUNT || !tables[entry->stage])
    return RDAT_NONE;
  RdatStage record = {.input_control_points = (uint8_t)entry->tessellation.input_points,
                      .output_control_points = (uint8_t)entry->tessellation.output_points,
                      .tessellator_domain = (uint8_t)entry->tessellation.domain,
                      .tessellator_primitive = (uint8_t)entry->tessellation.output_primitive,
                      .input_primitive = (uint8_t)entry->geometry.input_primitive,
                      .output_topology =
                          entry->geometry.stream_mask & 1 ? (uint8_t)entry->geometry.topology : 0,
                      .max_vertex_count = (uint8_t)entry->geometry.max_vertices,
                      .group_shared_bytes = group_shared_bytes,
                      .payload_size = entry->payload_size,
                      .max_output_vertices = (uint16_t)entry->mesh.max_vertices,
                      .max_output_primitives = (uint16_t)entry->mesh.max_primitives,
                      .mesh_topology = (uint8_t)entry->mesh.topology};
  record.inputs = add_signature(builder, entry, SIGNATURE_INPUT);
  record.outputs = add_signature(builder, entry, SIGNATURE_OUTPUT);
  record.patch_or_primitive = add_signature(builder, entry, SIGNATURE_PATCH);
  for (uint32_t index = 0; index < entry->signatures[SIGNATURE_OUTPUT].count; index++)
    record.stream_mask |= 1U << (entry->signatures[SIGNATURE_OUTPUT].items[index].stream & 7);
  if (stage_in(entry->stage, STAGES_THREAD_GROUP))
    record.threads = rdat_add_array(builder, entry->threads, 3);
  return rdat_add_record(builder, (RdatSection)tables[entry->stage], &record);
}
