// Reads dx.entryPoints: each entry's properties and signatures.
#include "base/floats.h"
#include "model/reader.h"

static const TupleShape threads_shape = {"the thread count", "x, y, z", 3, ANY_COUNT};
static const TupleShape grid_shape = {"a dispatch grid", "x, y, z", 3, ANY_COUNT};

// Reads the tuple at `index` into as many of `fields` as its shape demands.
static Tuple read_fields(const Tuple *parent, uint32_t index, const TupleShape *shape,
                         uint32_t *const *fields) {
  Tuple node = tuple_open(parent, index, shape);
  for (uint32_t field = 0; field < shape->least; field++)
    if (fields[field])
      *fields[field] = tuple_u32(&node, field);
  return node;
}

static void read_triple(const Tuple *parent, uint32_t index, const TupleShape *shape, uint32_t values[3]) {
  read_fields(parent, index, shape, (uint32_t *[]){&values[0], &values[1], &values[2]});
}

static ModelNodeId read_node_id(const Tuple *parent, uint32_t index) {
  static const TupleShape shape = {"a node's id", "name, index", 2, ANY_COUNT};
  Tuple node = tuple_open(parent, index, &shape);
  String name = tuple_string(&node, 0);
  return (ModelNodeId){name, tuple_u32(&node, 1)};
}

static void read_record_type(const Tuple *parent, uint32_t index, ModelPort *port) {
  static const TupleShape shape = {"a node's record type", "tag, value", 0, ANY_COUNT};
  static const TupleShape grid = {"a record's dispatch grid", "offset, component type, count", 3, ANY_COUNT};
  Tuple list = tuple_open_tagged(parent, index, &shape, false);
  uint32_t *grid_fields[] = {&port->grid_offset, &port->grid_component_type, &port->grid_component_count};
  for (uint32_t at = 1; at < list.count; at += 2) {
    uint32_t tag = tuple_tag(&list, at - 1);
    if (tag == TAG_RECORD_SIZE)
      port->record_size = tuple_u32(&list, at);
    else if (tag == TAG_RECORD_ALIGNMENT)
      port->record_alignment = tuple_u32(&list, at);
    else if (tag != TAG_RECORD_DISPATCH_GRID)
      reader_pass_over(list.reader, "%s has no tag %u", shape.name, tag);
    else if (read_fields(&list, at, &grid, grid_fields).count > 3)
      reader_pass_over(list.reader, "%s has more than 3 operands", grid.name);
  }
}

static void read_port(const Tuple *list, ModelPort *port) {
  port->max_records_shared_with = -1;
  for (uint32_t at = 1; at < list->count; at += 2) {
    uint32_t tag = tuple_tag(list, at - 1);
    switch (tag) {
    case TAG_PORT_OUTPUT_ID: port->output = read_node_id(list, at); break;
    case TAG_PORT_FLAGS: port->flags = tuple_u32(list, at); break;
    case TAG_PORT_RECORD_TYPE: read_record_type(list, at, port); break;
    case TAG_PORT_MAX_RECORDS: port->max_records = tuple_u32(list, at); break;
    case TAG_PORT_MAX_RECORDS_SHARED_WITH:
      port->max_records_shared_with = (int32_t)tuple_u32(list, at);
      break;
    case TAG_PORT_ARRAY_SIZE: port->array_size = tuple_u32(list, at); break;
    case TAG_PORT_ALLOW_SPARSE_NODES: port->allow_sparse_nodes = tuple_bool(list, at); break;
    default: reader_pass_over(list->reader, "%s has no tag %u", list->shape->name, tag);
    }
  }
}

static const ModelPort *read_ports(const Tuple *parent, uint32_t index, uint32_t *count) {
  static const TupleShape list_shape = {"a node's inputs or outputs", "input or output", 0, ANY_COUNT};
  static const TupleShape port_shape = {"a node's input or output", "tag, value", 0, ANY_COUNT};
  Tuple list = tuple_open(parent, index, &list_shape);
  if (*count)
    reader_pass_over(parent->reader, "a node lists its inputs or its outputs twice");
  ModelPort *ports = tuple_array(&list, sizeof *ports);
  for (uint32_t at = 0; at < list.count; at++) {
    Tuple port = tuple_open_tagged(&list, at, &port_shape, false);
    read_port(&port, &ports[at]);
  }
  *count = list.count;
  return ports;
}

static void read_node_property(const Tuple *list, uint32_t at, uint32_t tag, ModelNode *node) {
  switch (tag) {
  case TAG_NODE_LAUNCH: node->launch = tuple_u32(list, at); break;
  case TAG_NODE_IS_PROGRAM_ENTRY: node->is_program_entry = tuple_bool(list, at); break;
  case TAG_NODE_ID: node->id = read_node_id(list, at); break;
  case TAG_NODE_LOCAL_ROOT_TABLE: node->local_root_table = (int32_t)tuple_u32(list, at); break;
  case TAG_NODE_SHARE_INPUT_OF: node->shares_input_of = read_node_id(list, at); break;
  case TAG_NODE_DISPATCH_GRID: read_triple(list, at, &grid_shape, node->dispatch_grid); break;
  case TAG_NODE_MAX_DISPATCH_GRID: read_triple(list, at, &grid_shape, node->max_dispatch_grid); break;
  case TAG_NODE_MAX_RECURSION_DEPTH: node->max_recursion_depth = tuple_u32(list, at); break;
  case TAG_NODE_INPUTS: node->inputs = read_ports(list, at, &node->input_count); break;
  case TAG_NODE_OUTPUTS: node->outputs = read_ports(list, at, &node->output_count); break;
  default: reader_pass_over(list->reader, "an entry point has no property with tag %u", tag);
  }
}

static void read_geometry_state(const Tuple *list, uint32_t at, ModelEntry *entry) {
  static const TupleShape shape = {"the geometry shader state",
                                   "input primitive, max vertices, stream mask, topology, instances", 5, 5};
  read_fields(list, at, &shape,
              (uint32_t *[]){&entry->geometry.input_primitive, &entry->geometry.max_vertices,
                             &entry->geometry.stream_mask, &entry->geometry.topology,
                             &entry->geometry.instances});
  // A stream is active only by having a topology.
  entry->geometry.stream_mask &=
      entry->geometry.topology == TOPOLOGY_UNDEFINED ? 0 : (1U << STREAM_COUNT) - 1;
  if (!entry->geometry.stream_mask)
    entry->geometry.topology = TOPOLOGY_UNDEFINED;
}

static void read_hull_state(const Tuple *list, uint32_t at, ModelEntry *entry) {
  static const TupleShape shape = {"the hull shader state",
                                   "patch constant function, input points, output points, domain, "
                                   "partitioning, output primitive, max factor",
                                   7, 7};
  const IrModule *module = list->reader->module;
  Tuple node = read_fields(list, at, &shape,
                           (uint32_t *[]){nullptr, &entry->tessellation.input_points,
                                          &entry->tessellation.output_points, &entry->tessellation.domain,
                                          &entry->tessellation.partitioning,
                                          &entry->tessellation.output_primitive, nullptr});
  entry->tessellation.patch_function = ir_as_function(module, tuple_constant(&node, 0));
  const IrConstant *factor = ir_constant(module, tuple_constant(&node, 6));
  if (factor->kind != IR_CONSTANT_FLOAT)
    tuple_mismatch(&node, 6, "a float");
  entry->tessellation.max_factor = float_from_bits((uint32_t)factor->bits);
}

static void read_stage_state(const Tuple *list, uint32_t at, uint32_t tag, ModelEntry *entry) {
  static const TupleShape domain = {"the domain shader state", "domain, input points", 2, 2};
  static const TupleShape mesh = {"the mesh shader state",
                                  "thread count, max vertices, max primitives, topology, payload size", 5, 5};
  static const TupleShape amplification = {"the amplification shader state", "thread count, payload size", 2,
                                           2};
  if (tag == TAG_DOMAIN_STATE) {
    read_fields(list, at, &domain,
                (uint32_t *[]){&entry->tessellation.domain, &entry->tessellation.input_points});
    return;
  }
  Tuple node =
      tag == TAG_MESH_STATE
          ? read_fields(list, at, &mesh,
                        (uint32_t *[]){nullptr, &entry->mesh.max_vertices, &entry->mesh.max_primitives,
                                       &entry->mesh.topology, &entry->payload_size})
          : read_fields(list, at, &amplification, (uint32_t *[]){nullptr, &entry->payload_size});
  read_triple(&node, 0, &threads_shape, entry->threads);
}

// What an entry point's properties say about the whole module; only the first entry point's count.
typedef struct ModuleProperties {
  ShaderFlags flags;
  uint32_t auto_binding_space;
} ModuleProperties;

static void read_property(const Tuple *list, uint32_t at, ModelEntry *entry, ModuleProperties *whole) {
  static const TupleShape space_shape = {"the automatic binding space", "space", 1, ANY_COUNT};
  static const TupleShape size_shape = {"the wave size", "lanes", 1, ANY_COUNT};
  static const TupleShape range_shape = {"the wave size range", "minimum, maximum, preferred", 3, ANY_COUNT};
  ModelWaveSize *wave = &entry->wave_size;
  uint32_t tag = tuple_tag(list, at - 1);
  entry->tags |= tag < ENTRY_TAG_COUNT ? 1U << tag : 0;
  switch (tag) {
  case TAG_SHADER_FLAGS:
    whole->flags = tuple_u64(list, at);
    entry->early_depth_stencil = whole->flags & FLAG_BIT(EARLY_DEPTH_STENCIL);
    break;
  case TAG_GEOMETRY_STATE: read_geometry_state(list, at, entry); break;
  case TAG_HULL_STATE: read_hull_state(list, at, entry); break;
  case TAG_DOMAIN_STATE:
  case TAG_MESH_STATE:
  case TAG_AMPLIFICATION_STATE: read_stage_state(list, at, tag, entry); break;
  case TAG_THREAD_COUNT: read_triple(list, at, &threads_shape, entry->threads); break;
  case TAG_AUTO_BINDING_SPACE:
    read_fields(list, at, &space_shape, (uint32_t *[]){&whole->auto_binding_space});
    break;
  case TAG_RAY_PAYLOAD_SIZE: entry->payload_size = tuple_u32(list, at); break;
  case TAG_RAY_ATTRIBUTE_SIZE: entry->attribute_size = tuple_u32(list, at); break;
  case TAG_SHADER_KIND: entry->stage = tuple_u32(list, at); break;
  case TAG_ENTRY_ROOT_SIGNATURE: entry->root_signature = tuple_root_signature(list, at); break;
  case TAG_WAVE_SIZE: read_fields(list, at, &size_shape, (uint32_t *[]){&wave->minimum}); break;
  case TAG_WAVE_SIZE_RANGE:
    read_fields(list, at, &range_shape, (uint32_t *[]){&wave->minimum, &wave->maximum, &wave->preferred});
    if (list->reader->model->shader_model < VERSION(6, 8))
      reader_pass_over(list->reader, "a wave size range (tag %u) needs shader model 6.8", tag);
    break;
  case TAG_GROUP_SHARED_LIMIT:
    if (list->reader->model->shader_model < SHADER_MODEL_PREVIEW)
      reader_pass_over(list->reader, "a group-shared limit (tag %u) needs shader model 6.10", tag);
    break;
  default: read_node_property(list, at, tag, &entry->node);
  }
}

static void read_element_tags(const Tuple *node, ModelElement *element) {
  static const TupleShape shape = {"a signature element's tags", "tag, value", 0, ANY_COUNT};
  Tuple tags = tuple_open_tagged(node, 10, &shape, true);
  for (uint32_t at = 1; at < tags.count; at += 2) {
    uint32_t tag = tuple_u32(&tags, at - 1);
    switch (tag) {
    case TAG_ELEMENT_STREAM: element->stream = tuple_u32(&tags, at); break;
    case TAG_ELEMENT_SYMBOL: break;
    case TAG_ELEMENT_DYNAMIC_MASK: element->dynamic_mask = tuple_u32(&tags, at); break;
    case TAG_ELEMENT_USAGE_MASK: element->usage_mask = (uint8_t)tuple_u32(&tags, at); break;
    default: reader_pass_over(node->reader, "a signature element has no tag %u", tag);
    }
  }
}

static void read_element(const Tuple *node, SignaturePoint point, ModelElement *element) {
  static const TupleShape indices_shape = {"an element's semantic indices", "index", 0, ANY_COUNT};
  static const uint32_t index_zero = 0;
  tuple_u32(node, 0); // its position is its id, whatever this says
  element->name = tuple_string(node, 1);
  uint8_t type = (uint8_t)tuple_u32(node, 2);
  element->component_type =
      type == COMPONENT_PACKED_S8X32 || type == COMPONENT_PACKED_U8X32 ? COMPONENT_U32 : type;
  uint8_t semantic = (uint8_t)tuple_u32(node, 3);
  if (point == POINT_GEOMETRY_VERTEX_IN && semantic == SEMANTIC_PRIMITIVE_ID)
    point = POINT_GEOMETRY_IN;
  element->point = (uint8_t)point;
  element->semantic = (uint8_t)semantic_at(semantic, point);
  Tuple indices = tuple_open(node, 4, &indices_shape);
  element->indices = tuple_numbers(&indices, &element->index_count);
  if (!element->index_count && element->semantic != SEMANTIC_ARBITRARY) {
    element->indices = &index_zero;
    element->index_count = 1;
  }
  uint8_t interpolation = (uint8_t)tuple_u32(node, 5);
  element->interpolation = MINIMUM(interpolation, INTERPOLATION_INVALID);
  element->rows = tuple_u32(node, 6);
  element->columns = (uint8_t)tuple_u32(node, 7);
  element->start_row = (int32_t)tuple_u32(node, 8);
  element->start_column = (int32_t)sign_extend(tuple_u32(node, 9), 8);
  read_element_tags(node, element);
}

static void read_signatures(const Tuple *entry_point, ModelEntry *entry) {
  static const TupleShape lists_shape = {"the signature table", "inputs, outputs, patch constants", 3, 3};
  static const TupleShape list_shape = {"a signature", "element", 0, ANY_COUNT};
  static const TupleShape element_shape = {
      "a signature element",
      "id, name, component type, semantic, indices, interpolation, rows, "
      "columns, start row, start column, tags",
      11, 11};
  static const char *const items[] = {"input element", "output element",
                                      "patch constant or primitive element"};
  ModelReader *reader = entry_point->reader;
  Tuple lists = tuple_open_optional(entry_point, 2, &lists_shape);
  for (uint32_t kind = 0; kind < MINIMUM(lists.count, SIGNATURE_KIND_COUNT); kind++) {
    reader->item = nullptr;
    Tuple list = tuple_open_optional(&lists, kind, &list_shape);
    if (!list.count || !VECTOR_RESIZE(reader->context, &entry->signatures[kind], list.count))
      continue;
    SignaturePoint point = signature_point(entry->stage, (SignatureKind)kind);
    reader->item = items[kind];
    for (reader->position = 0; reader->position < list.count; reader->position++) {
      Tuple node = tuple_open(&list, reader->position, &element_shape);
      read_element(&node, point, &entry->signatures[kind].items[reader->position]);
    }
  }
}

// DXC keeps all stages' state in one union, where this pixel shader's flag sets the first byte to 1.
static bool early_depth_stencil_does_harm(const ModelEntry *entry) {
  switch (entry->stage) {
  case STAGE_GEOMETRY: return entry->geometry.input_primitive != 1;
  case STAGE_DOMAIN: return entry->tessellation.domain != 1;
  case STAGE_MESH: return (uint8_t)entry->mesh.max_vertices != 1;
  default: return entry->stage == STAGE_HULL || entry->stage == STAGE_AMPLIFICATION || entry->payload_size;
  }
}

// In that union, the state of another stage overwrites the entry's own.
static bool mixes_stage_states(const ModelEntry *entry) {
  uint32_t rays = entry->tags & (1U << TAG_RAY_PAYLOAD_SIZE | 1U << TAG_RAY_ATTRIBUTE_SIZE);
  uint32_t others = entry->tags & (1U << TAG_GEOMETRY_STATE | 1U << TAG_HULL_STATE | 1U << TAG_DOMAIN_STATE |
                                   1U << TAG_MESH_STATE | 1U << TAG_AMPLIFICATION_STATE);
  return others && (rays || (others & (others - 1)));
}

// Reads all but the signatures and resources, and returns the entry point's tuple.
static Tuple read_entry(const Tuple *named, uint32_t index, ModelEntry *entry, ModuleProperties *whole) {
  static const TupleShape shape = {"an entry point", "function, name, signatures, resources, properties", 5,
                                   5};
  static const TupleShape list_shape = {"an entry point's properties", "tag, value", 0, ANY_COUNT};
  ModelReader *reader = named->reader;
  reader->item = "entry point";
  reader->position = index;
  Tuple node = tuple_open(named, index, &shape);
  IrFunction *function = ir_as_function(reader->module, ir_md_as_value(reader->module, tuple_at(&node, 0)));
  if (!function && ir_metadata(reader->module, tuple_at(&node, 0))->kind != IR_METADATA_NULL)
    tuple_mismatch(&node, 0, "a function or null");
  Tuple list = tuple_open_tagged(&node, 4, &list_shape, true);
  *entry = model_new_entry(function, tuple_string(&node, 1),
                           index && !tuple_at(&node, 4) ? STAGE_INVALID : reader->model->stage);
  entry->properties = tuple_at(&node, 4);
  for (uint32_t at = 1; at < list.count; at += 2)
    read_property(&list, at, entry, whole);
  if (entry->early_depth_stencil && early_depth_stencil_does_harm(entry))
    reader_pass_over(reader, "the flag ForceEarlyDepthStencil is for pixel shaders");
  if (mixes_stage_states(entry))
    reader_pass_over(reader, "the properties hold the state of more than one stage");
  return node;
}

// Of several entry points with one function, the last counts.
static void read_library_entries(const Tuple *named) {
  ModelReader *reader = named->reader;
  Model *model = reader->model;
  uint32_t *positions = NEW(reader->context, uint32_t, reader->module->functions.count + 1);
  for (uint32_t index = 1; positions && index < named->count && !reader->failed; index++) {
    ModelEntry entry;
    ModuleProperties ignored;
    Tuple node = read_entry(named, index, &entry, &ignored);
    read_signatures(&node, &entry);
    uint32_t *position = &positions[entry.function ? entry.function->symbol.index + 1 : 0];
    if (*position)
      model->entries.items[*position - 1] = entry;
    else if (VECTOR_PUSH(reader->context, &model->entries, entry))
      *position = model->entries.count;
  }
}

void model_read_entries(ModelReader *reader) {
  Model *model = reader->model;
  Tuple named =
      tuple_named(reader, STRING("dx.entryPoints"), 1, model_is_library(model) ? ANY_COUNT : 1, true);
  ModelEntry first;
  ModuleProperties whole = {.auto_binding_space = UINT32_MAX};
  Tuple node = read_entry(&named, 0, &first, &whole);
  model->flags = whole.flags;
  model->auto_binding_space = whole.auto_binding_space;
  model->resources_may_alias = whole.flags && !(whole.flags & FLAG_BIT(RESOURCES_MAY_NOT_ALIAS));
  if (model_is_library(model)) {
    read_library_entries(&named);
  } else {
    read_signatures(&node, &first);
    if (VECTOR_RESIZE(reader->context, &model->entries, 1))
      model->entries.items[0] = first;
  }
  reader->item = nullptr;
  model_read_resources(&node, 3);
}
