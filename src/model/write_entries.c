// Writes dx.entryPoints: each entry's properties and signatures.
#include "model/writer.h"

static IrMetadata function_node(IrModule *module, const IrFunction *function) {
  return function ? ir_md_value(module, function->symbol.value) : 0;
}

static IrMetadata element_node(const Model *model, const ModelElement *element, uint32_t id) {
  IrModule *module = model->module;
  TupleMaker tags = {.module = module};
  if (element->stream)
    maker_tag_u32(&tags, TAG_ELEMENT_STREAM, element->stream);
  if (element->dynamic_mask)
    maker_tag_u32(&tags, TAG_ELEMENT_DYNAMIC_MASK, element->dynamic_mask);
  if (element->usage_mask && model_validator_from(model, 5))
    maker_tag_u32(&tags, TAG_ELEMENT_USAGE_MASK, element->usage_mask);
  TupleMaker node = {.module = module};
  maker_u32(&node, id);
  maker_string(&node, model_element_name(element));
  maker_add(&node, ir_md_integer(module, IR_I8, element->component_type));
  maker_add(&node, ir_md_integer(module, IR_I8, element->semantic));
  maker_add(&node, md_numbers(module, element->indices, element->index_count));
  maker_add(&node, ir_md_integer(module, IR_I8, element->interpolation));
  maker_u32(&node, element->rows);
  maker_add(&node, ir_md_integer(module, IR_I8, element->columns));
  maker_u32(&node, (uint32_t)element->start_row);
  maker_add(&node, ir_md_integer(module, IR_I8, (uint32_t)element->start_column));
  maker_add(&node, maker_finish_optional(&tags));
  return maker_finish(&node);
}

static IrMetadata signatures_node(const Model *model, const ModelEntry *entry) {
  IrMetadata lists[SIGNATURE_KIND_COUNT];
  for (uint32_t kind = 0; kind < SIGNATURE_KIND_COUNT; kind++) {
    TupleMaker list = {.module = model->module};
    for (uint32_t id = 0; id < entry->signatures[kind].count; id++)
      maker_add(&list, element_node(model, &entry->signatures[kind].items[id], id));
    lists[kind] = maker_finish_optional(&list);
  }
  return lists[0] || lists[1] || lists[2] ? ir_md_tuple(model->module, lists, SIGNATURE_KIND_COUNT) : 0;
}

static void add_node_id(TupleMaker *list, uint32_t tag, ModelNodeId id) {
  if (!id.name.size)
    return;
  TupleMaker node = {.module = list->module};
  maker_string(&node, id.name);
  maker_u32(&node, id.index);
  maker_tag(list, tag, maker_finish(&node));
}

static IrMetadata record_type_node(IrModule *module, const ModelPort *port) {
  TupleMaker list = {.module = module};
  maker_tag_u32(&list, TAG_RECORD_SIZE, port->record_size);
  if (port->grid_component_count)
    maker_tag(&list, TAG_RECORD_DISPATCH_GRID,
              MD_NUMBERS(module, port->grid_offset, port->grid_component_type, port->grid_component_count));
  if (port->record_alignment)
    maker_tag_u32(&list, TAG_RECORD_ALIGNMENT, port->record_alignment);
  return maker_finish(&list);
}

static IrMetadata port_node(IrModule *module, const ModelPort *port) {
  TupleMaker list = {.module = module};
  maker_tag_u32(&list, TAG_PORT_FLAGS, port->flags);
  if (port->record_size)
    maker_tag(&list, TAG_PORT_RECORD_TYPE, record_type_node(module, port));
  if (port->max_records || model_port_is_output(port))
    maker_tag_u32(&list, TAG_PORT_MAX_RECORDS, port->max_records);
  if (model_port_is_output(port)) {
    if (port->array_size)
      maker_tag_u32(&list, TAG_PORT_ARRAY_SIZE, port->array_size);
    if (port->max_records_shared_with >= 0)
      maker_tag_u32(&list, TAG_PORT_MAX_RECORDS_SHARED_WITH, (uint32_t)port->max_records_shared_with);
    maker_tag_if(&list, TAG_PORT_ALLOW_SPARSE_NODES, port->allow_sparse_nodes);
    add_node_id(&list, TAG_PORT_OUTPUT_ID, port->output);
  }
  return maker_finish(&list);
}

static void add_ports(TupleMaker *list, uint32_t tag, const ModelPort *ports, uint32_t count) {
  TupleMaker nodes = {.module = list->module};
  for (uint32_t index = 0; index < count; index++)
    maker_add(&nodes, port_node(list->module, &ports[index]));
  if (count)
    maker_tag(list, tag, maker_finish(&nodes));
}

static void add_grid(TupleMaker *list, uint32_t tag, const uint32_t grid[3]) {
  if (grid[0] || grid[1] || grid[2])
    maker_tag(list, tag, md_numbers(list->module, grid, 3));
}

static void add_wave_size(TupleMaker *list, const Model *model, ModelWaveSize size) {
  if (size.minimum && model->shader_model >= VERSION(6, 8))
    maker_tag(list, TAG_WAVE_SIZE_RANGE,
              MD_NUMBERS(list->module, size.minimum, size.maximum, size.preferred));
  else if (size.minimum)
    maker_tag(list, TAG_WAVE_SIZE, MD_NUMBERS(list->module, size.minimum));
}

static void add_node_properties(TupleMaker *list, const Model *model, const ModelEntry *entry) {
  const ModelNode *node = &entry->node;
  maker_tag_u32(list, TAG_NODE_LAUNCH, node->launch);
  add_wave_size(list, model, entry->wave_size);
  maker_tag_if(list, TAG_NODE_IS_PROGRAM_ENTRY, node->is_program_entry);
  add_node_id(list, TAG_NODE_ID, node->id);
  maker_tag_u32(list, TAG_NODE_LOCAL_ROOT_TABLE, (uint32_t)node->local_root_table);
  add_node_id(list, TAG_NODE_SHARE_INPUT_OF, node->shares_input_of);
  add_grid(list, TAG_NODE_DISPATCH_GRID, node->dispatch_grid);
  add_grid(list, TAG_NODE_MAX_DISPATCH_GRID, node->max_dispatch_grid);
  if (node->max_recursion_depth)
    maker_tag_u32(list, TAG_NODE_MAX_RECURSION_DEPTH, node->max_recursion_depth);
  add_ports(list, TAG_NODE_INPUTS, node->inputs, node->input_count);
  add_ports(list, TAG_NODE_OUTPUTS, node->outputs, node->output_count);
}

static IrMetadata hull_state_node(IrModule *module, const ModelEntry *entry) {
  TupleMaker node = {.module = module};
  maker_add(&node, function_node(module, entry->tessellation.patch_function));
  maker_u32(&node, entry->tessellation.input_points);
  maker_u32(&node, entry->tessellation.output_points);
  maker_u32(&node, entry->tessellation.domain);
  maker_u32(&node, entry->tessellation.partitioning);
  maker_u32(&node, entry->tessellation.output_primitive);
  maker_add(&node, ir_md_value(module, ir_float(module, IR_FLOAT, entry->tessellation.max_factor)));
  return maker_finish(&node);
}

static IrMetadata mesh_state_node(IrModule *module, const ModelEntry *entry) {
  TupleMaker node = {.module = module};
  maker_add(&node, md_numbers(module, entry->threads, 3));
  if (entry->stage == STAGE_MESH) {
    maker_u32(&node, entry->mesh.max_vertices);
    maker_u32(&node, entry->mesh.max_primitives);
    maker_u32(&node, entry->mesh.topology);
  }
  maker_u32(&node, entry->payload_size);
  return maker_finish(&node);
}

static void add_stage_properties(TupleMaker *list, const Model *model, const ModelEntry *entry) {
  IrModule *module = model->module;
  switch (entry->stage) {
  case STAGE_COMPUTE:
    maker_tag(list, TAG_THREAD_COUNT, md_numbers(module, entry->threads, 3));
    add_wave_size(list, model, entry->wave_size);
    break;
  case STAGE_NODE: maker_tag(list, TAG_THREAD_COUNT, md_numbers(module, entry->threads, 3)); break;
  case STAGE_GEOMETRY:
    maker_tag(list, TAG_GEOMETRY_STATE,
              MD_NUMBERS(module, entry->geometry.input_primitive, entry->geometry.max_vertices,
                         entry->geometry.stream_mask, entry->geometry.topology, entry->geometry.instances));
    break;
  case STAGE_DOMAIN:
    maker_tag(list, TAG_DOMAIN_STATE,
              MD_NUMBERS(module, entry->tessellation.domain, entry->tessellation.input_points));
    break;
  case STAGE_HULL: maker_tag(list, TAG_HULL_STATE, hull_state_node(module, entry)); break;
  case STAGE_MESH: maker_tag(list, TAG_MESH_STATE, mesh_state_node(module, entry)); break;
  case STAGE_AMPLIFICATION: maker_tag(list, TAG_AMPLIFICATION_STATE, mesh_state_node(module, entry)); break;
  case STAGE_ANY_HIT:
  case STAGE_CLOSEST_HIT:
    maker_tag_u32(list, TAG_RAY_PAYLOAD_SIZE, entry->payload_size);
    maker_tag_u32(list, TAG_RAY_ATTRIBUTE_SIZE, entry->attribute_size);
    break;
  case STAGE_MISS:
  case STAGE_CALLABLE: maker_tag_u32(list, TAG_RAY_PAYLOAD_SIZE, entry->payload_size); break;
  default: break;
  }
}

// The first entry point speaks for the whole module.
static IrMetadata properties_node(const Model *model, const ModelEntry *entry, bool first) {
  IrModule *module = model->module;
  TupleMaker list = {.module = module};
  ShaderFlags flags = first ? model->flags : 0;
  if (entry->stage == STAGE_PIXEL && entry->early_depth_stencil)
    flags |= FLAG_BIT(EARLY_DEPTH_STENCIL);
  if (flags)
    maker_tag(&list, TAG_SHADER_FLAGS, ir_md_integer(module, IR_I64, flags));
  if (model_is_library(model) && entry->stage != STAGE_LIBRARY)
    maker_tag_u32(&list, TAG_SHADER_KIND, entry->stage);
  if (model_is_node(entry))
    add_node_properties(&list, model, entry);
  add_stage_properties(&list, model, entry);
  uint32_t space = first ? model->auto_binding_space : 0;
  if (space != UINT32_MAX && model->shader_model >= VERSION(6, 3))
    maker_tag(&list, TAG_AUTO_BINDING_SPACE, MD_NUMBERS(module, space));
  if (entry->root_signature.size && model_annotations_from(model, 7))
    maker_tag(&list, TAG_ENTRY_ROOT_SIGNATURE,
              md_data(module, IR_I8, entry->root_signature.data, entry->root_signature.size));
  return maker_finish_optional(&list);
}

static IrMetadata entry_node(const Model *model, const ModelEntry *entry, IrMetadata resources, bool first) {
  TupleMaker node = {.module = model->module};
  maker_add(&node, function_node(model->module, entry->function));
  maker_string(&node, entry->name);
  maker_add(&node, signatures_node(model, entry));
  maker_add(&node, first ? resources : 0);
  maker_add(&node, properties_node(model, entry, first));
  return maker_finish(&node);
}

void model_write_entries(const Model *model, IrMetadata resources) {
  TupleMaker named = {.module = model->module};
  if (model_is_library(model)) {
    ModelEntry library = model_new_entry(nullptr, STRING(""), STAGE_LIBRARY);
    maker_add(&named, entry_node(model, &library, resources, true));
  }
  for (uint32_t index = 0; index < model->entries.count; index++)
    maker_add(&named, entry_node(model, &model->entries.items[index], resources, !model_is_library(model)));
  maker_finish_named(&named, STRING("dx.entryPoints"));
}
