// Entry points and a library's exports.
#include "container/rdat.h"
#include "reflect/reflector.h"

static dxk_reflected_signature describe_signature(Reflector *reflector, const ModelSignature *signature) {
  dxk_reflected_element *elements = KEEP(reflector, dxk_reflected_element, signature->count);
  for (uint32_t i = 0; elements && i < signature->count; i++) {
    const ModelElement *element = &signature->items[i];
    bool placed = model_element_is_placed(element);
    uint32_t *indices = KEEP(reflector, uint32_t, element->index_count);
    for (uint32_t row = 0; indices && row < element->index_count; row++)
      indices[row] = element->indices[row];
    elements[i] = (dxk_reflected_element){
        .name = reflect_text(reflector, model_element_name(element)),
        .semantic = reflect_word(element->semantic, semantic_name),
        .indices = indices,
        .rows = element->index_count,
        .first_register = placed ? element->start_row : -1,
        .mask = model_element_mask(element),
        .used_mask = element->usage_mask << (placed ? element->start_column & 3 : 0) & 15,
        .stream = element->stream,
        .component = reflect_word(element->component_type, component_type_name),
        .interpolation = reflect_word(element->interpolation, interpolation_mode_name)};
  }
  return (dxk_reflected_signature){elements, signature->count};
}

static const char *port_kind(uint32_t flags) {
  static const char *const inputs[][2] = {{"NodeInputRecord", "RWNodeInputRecord"},
                                          {"ThreadNodeInputRecord", "RWThreadNodeInputRecord"},
                                          {"GroupNodeInputRecords", "RWGroupNodeInputRecords"},
                                          {"DispatchNodeInputRecord", "RWDispatchNodeInputRecord"}};
  bool empty = flags & NODE_IO_EMPTY_RECORD;
  if (flags & NODE_IO_INPUT)
    return empty ? "EmptyNodeInput"
                 : inputs[(flags & NODE_IO_GRANULARITY_MASK) / NODE_IO_THREAD_RECORD]
                         [(flags & NODE_IO_READ_WRITE) != 0];
  if (flags & NODE_IO_ARRAY)
    return empty ? "EmptyNodeOutputArray" : "NodeOutputArray";
  return empty ? "EmptyNodeOutput" : "NodeOutput";
}

static dxk_node_id describe_node_id(Reflector *reflector, ModelNodeId id) {
  return (dxk_node_id){reflect_text(reflector, id.name), id.index};
}

static const dxk_node_port *describe_ports(Reflector *reflector, const ModelPort *sources, uint32_t count) {
  dxk_node_port *ports = KEEP(reflector, dxk_node_port, count);
  for (uint32_t i = 0; ports && i < count; i++) {
    const ModelPort *port = &sources[i];
    ports[i] = (dxk_node_port){.kind = port_kind(port->flags),
                               .flags = port->flags,
                               .record_size = port->record_size,
                               .record_alignment = port->record_alignment,
                               .grid_offset = port->grid_offset,
                               .grid_component_count = port->grid_component_count,
                               .grid_component = reflect_word(port->grid_component_type, component_type_name),
                               .target = describe_node_id(reflector, port->output),
                               .max_records = port->max_records,
                               .array_size = port->array_size,
                               .max_records_shared_with = port->max_records_shared_with,
                               .allow_sparse_nodes = port->allow_sparse_nodes};
  }
  return ports;
}

static const dxk_node *describe_node(Reflector *reflector, const ModelNode *source) {
  dxk_node *node = KEEP(reflector, dxk_node, 1);
  if (!node)
    return nullptr;
  *node = (dxk_node){.launch = reflect_word(source->launch, node_launch_name),
                     .id = describe_node_id(reflector, source->id),
                     .shares_input_of = describe_node_id(reflector, source->shares_input_of),
                     .is_program_entry = source->is_program_entry,
                     .local_root_table = source->local_root_table,
                     .max_recursion_depth = source->max_recursion_depth,
                     .inputs = describe_ports(reflector, source->inputs, source->input_count),
                     .outputs = describe_ports(reflector, source->outputs, source->output_count),
                     .input_count = source->input_count,
                     .output_count = source->output_count};
  memcpy(node->dispatch_grid, source->dispatch_grid, sizeof node->dispatch_grid);
  memcpy(node->max_dispatch_grid, source->max_dispatch_grid, sizeof node->max_dispatch_grid);
  return node;
}

static bool runs_per_sample(const ModelEntry *entry) {
  const ModelSignature *inputs = &entry->signatures[SIGNATURE_INPUT];
  for (uint32_t i = 0; entry->stage == STAGE_PIXEL && i < inputs->count; i++)
    if (interpolation_is_per_sample(inputs->items[i].interpolation) ||
        inputs->items[i].semantic == SEMANTIC_SAMPLE_INDEX)
      return true;
  return false;
}

static void describe_entry(Reflector *reflector, const ModelEntry *entry, dxk_reflected_function *function) {
  function->stage = reflect_word(entry->stage, stage_name);
  function->inputs = describe_signature(reflector, &entry->signatures[SIGNATURE_INPUT]);
  function->outputs = describe_signature(reflector, &entry->signatures[SIGNATURE_OUTPUT]);
  function->patch = describe_signature(reflector, &entry->signatures[SIGNATURE_PATCH]);
  memcpy(function->threads, entry->threads, sizeof function->threads);
  function->wave_size.minimum = entry->wave_size.minimum;
  function->wave_size.maximum = MAXIMUM(entry->wave_size.maximum, entry->wave_size.minimum);
  function->wave_size.preferred = entry->wave_size.preferred;
  function->payload_size = entry->payload_size;
  function->attribute_size = entry->attribute_size;
  function->early_depth_stencil =
      entry->early_depth_stencil ||
      (reflector->model.stage == STAGE_PIXEL && reflector->model.flags & FLAG_BIT(EARLY_DEPTH_STENCIL));
  function->sample_frequency = runs_per_sample(entry);
  function->geometry.input_primitive = reflect_word(entry->geometry.input_primitive, input_primitive_name);
  function->geometry.output_topology = reflect_word(entry->geometry.topology, primitive_topology_name);
  function->geometry.max_vertices = entry->geometry.max_vertices;
  function->geometry.instances = entry->geometry.instances;
  function->geometry.stream_mask = entry->geometry.stream_mask;
  function->tessellation.domain = reflect_word(entry->tessellation.domain, tessellator_domain_name);
  function->tessellation.partitioning =
      reflect_word(entry->tessellation.partitioning, tessellator_partitioning_name);
  function->tessellation.output_primitive =
      reflect_word(entry->tessellation.output_primitive, tessellator_output_name);
  function->tessellation.input_control_points = entry->tessellation.input_points;
  function->tessellation.output_control_points = entry->tessellation.output_points;
  function->tessellation.max_factor = entry->tessellation.max_factor;
  function->mesh.topology = reflect_word(entry->mesh.topology, mesh_topology_name);
  function->mesh.max_vertices = entry->mesh.max_vertices;
  function->mesh.max_primitives = entry->mesh.max_primitives;
  function->node = model_is_node(entry) ? describe_node(reflector, &entry->node) : nullptr;
}

static void describe_shader(Reflector *reflector) {
  dxk_reflection *result = reflector->result;
  dxk_reflected_function *function = KEEP(reflector, dxk_reflected_function, 1);
  uint32_t *bindings = KEEP(reflector, uint32_t, result->binding_count);
  if (!function || !bindings)
    return;
  for (uint32_t i = 0; i < result->binding_count; i++)
    bindings[i] = i;
  const ModelEntry *entry = model_entry(&reflector->model);
  function->name = function->demangled_name = reflect_text(reflector, entry->name);
  function->features = result->features;
  function->bindings = bindings;
  function->binding_count = result->binding_count;
  describe_entry(reflector, entry, function);
  result->functions = function;
  result->function_count = 1;
}

static void describe_uses(Reflector *reflector, const Rdat *rdat, const RdatFunction *record,
                          dxk_reflected_function *function) {
  Bytes resources = rdat_array(rdat, record->resources), callees = rdat_array(rdat, record->dependencies);
  uint32_t *bindings = KEEP(reflector, uint32_t, resources.size / 4);
  const char **dependencies = KEEP(reflector, const char *, callees.size / 4);
  if (!bindings || !dependencies)
    return;
  for (size_t at = 0; at < resources.size; at += 4) {
    RdatResource resource;
    if (!rdat_record(rdat, RDAT_RESOURCES, load_u32(resources.data + at), &resource) ||
        resource.resource_class >= RESOURCE_CLASS_COUNT ||
        resource.id >= reflector->model.resources[resource.resource_class].count) {
      context_fail_at(reflector->context, DXK_MALFORMED, (Place){.name = STRING("RDAT")},
                      "function '%.256s' uses a resource that the module does not declare", function->name);
      return;
    }
    bindings[function->binding_count++] = reflector->first_binding[resource.resource_class] + resource.id;
  }
  for (size_t at = 0; at < callees.size; at += 4)
    dependencies[function->dependency_count++] =
        reflect_text(reflector, rdat_string(rdat, load_u32(callees.data + at)));
  function->bindings = bindings;
  function->dependencies = dependencies;
}

static void describe_library(Reflector *reflector, const Rdat *rdat) {
  const Model *model = &reflector->model;
  StringMap entries = {};
  for (uint32_t i = 0; i < model->entries.count; i++)
    string_map_set(reflector->context, &entries, model->entries.items[i].name, i + 1);
  uint32_t count = rdat->sections[RDAT_FUNCTIONS].count;
  dxk_reflected_function *functions = KEEP(reflector, dxk_reflected_function, count);
  const ModelEntry plain = model_new_entry(nullptr, STRING(""), STAGE_LIBRARY);
  for (uint32_t i = 0; functions && i < count && context_ok(reflector->context); i++) {
    RdatFunction record;
    rdat_record(rdat, RDAT_FUNCTIONS, i, &record);
    String name = rdat_string(rdat, record.name);
    dxk_reflected_function *function = &functions[i];
    function->name = reflect_text(reflector, name);
    function->demangled_name = reflect_text(reflector, rdat_string(rdat, record.unmangled_name));
    function->features =
        reflect_flags(reflector, key_of_pair(record.features_high, record.features_low), true);
    function->minimum_shader_model =
        (dxk_version_number){record.minimum_target >> 4 & 15, record.minimum_target & 15};
    function->stage_mask = record.stage_mask;
    describe_uses(reflector, rdat, &record, function);
    uint32_t position = string_map_get(&entries, name);
    describe_entry(reflector, position ? &model->entries.items[position - 1] : &plain, function);
  }
  reflector->result->functions = functions;
  reflector->result->function_count = count;
}

void reflect_functions(Reflector *reflector, Bytes runtime_data) {
  Rdat rdat;
  if (!model_is_library(&reflector->model))
    describe_shader(reflector);
  else if (context_ok(reflector->context) && rdat_decode(reflector->context, runtime_data, &rdat, nullptr))
    describe_library(reflector, &rdat);
}
