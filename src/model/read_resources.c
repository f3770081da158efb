// Reads the four lists of resources.
#include "model/reader.h"

#define COMMON_OPERANDS "id, symbol, name, space, lower bound, range size, "

static const TupleShape shapes[RESOURCE_CLASS_COUNT] = {
    {"an SRV", COMMON_OPERANDS "kind, sample count, tags", 9, 9},
    {"a UAV", COMMON_OPERANDS "kind, globally coherent, has counter, rasterizer ordered, tags", 11, 11},
    {"a cbuffer", COMMON_OPERANDS "size, tags", 8, 8},
    {"a sampler", COMMON_OPERANDS "kind, tags", 8, 8},
};

// False if the class has no such tag.
static bool read_tag(const Tuple *tags, uint32_t index, ModelResource *resource) {
  uint32_t tag = tuple_u32(tags, index++);
  if (resource->resource_class == CLASS_CBUFFER) {
    if (tag == TAG_CBUFFER_IS_TBUFFER && tuple_bool(tags, index))
      resource->kind = RESOURCE_TBUFFER;
    return tag == TAG_CBUFFER_IS_TBUFFER;
  }
  if (resource->resource_class == CLASS_SRV && tag > TAG_RESOURCE_STRIDE)
    return false;
  switch (tag) {
  case TAG_RESOURCE_COMPONENT_TYPE: resource->component_type = tuple_u32(tags, index); return true;
  case TAG_RESOURCE_STRIDE: resource->stride = tuple_u32(tags, index); return true;
  case TAG_RESOURCE_FEEDBACK_TYPE: resource->feedback_type = (uint8_t)tuple_u32(tags, index); return true;
  case TAG_RESOURCE_ATOMIC64: resource->atomic64 = tuple_bool(tags, index); return true;
  case TAG_RESOURCE_REORDER_COHERENT: resource->reorder_coherent = tuple_bool(tags, index); return true;
  default: return false;
  }
}

static void read_binding(const Tuple *node, ModelResource *resource) {
  resource->id = tuple_u32(node, 0);
  resource->symbol = tuple_constant(node, 1);
  const IrConstant *symbol = ir_constant(node->reader->module, resource->symbol);
  resource->type = symbol->type;
  if (node->reader->model->shader_model >= VERSION(6, 6) && symbol->kind == IR_CONSTANT_EXPRESSION &&
      symbol->opcode == IR_BITCAST)
    resource->symbol = symbol->operands[0];
  resource->name = tuple_string(node, 2);
  resource->space = tuple_u32(node, 3);
  resource->lower_bound = tuple_u32(node, 4);
  resource->range_size = tuple_u32(node, 5);
}

static void read_resource(const Tuple *node, ModelResource *resource) {
  static const TupleShape tags_shape = {"a resource's tags", "tag, value", 0, ANY_COUNT};
  read_binding(node, resource);
  uint32_t first = tuple_u32(node, 6);
  switch (resource->resource_class) {
  case CLASS_SAMPLER:
    resource->kind = RESOURCE_SAMPLER;
    resource->sampler_kind = first;
    return; // DXC never looks at a sampler's tags
  case CLASS_CBUFFER:
    resource->kind = RESOURCE_CBUFFER;
    resource->size = first;
    break;
  default: resource->kind = first; resource->stride = first == RESOURCE_RAW_BUFFER ? 1 : 4;
  }
  if (resource->resource_class == CLASS_SRV)
    resource->sample_count = tuple_u32(node, 7);
  if (resource->resource_class == CLASS_UAV) {
    resource->globally_coherent = tuple_bool(node, 7);
    resource->has_counter = tuple_bool(node, 8);
    resource->rasterizer_ordered = tuple_bool(node, 9);
  }
  Tuple tags = tuple_open_tagged(node, node->shape->least - 1, &tags_shape, true);
  for (uint32_t index = 0; index < tags.count; index += 2)
    if (!read_tag(&tags, index, resource))
      reader_pass_over(node->reader, "%s has no tag %u", node->shape->name, tuple_u32(&tags, index));
}

void model_read_resources(const Tuple *entry_point, uint32_t index) {
  static const TupleShape lists_shape = {"the resource table", "SRVs, UAVs, cbuffers, samplers", 4, 4};
  static const TupleShape list_shape = {"a list of resources", "resource", 0, ANY_COUNT};
  ModelReader *reader = entry_point->reader;
  Tuple lists = tuple_open_optional(entry_point, index, &lists_shape);
  for (uint32_t resource_class = 0; resource_class < lists.count; resource_class++) {
    reader->item = nullptr;
    Tuple list = tuple_open_optional(&lists, resource_class, &list_shape);
    ModelResources *resources = &reader->model->resources[resource_class];
    if (!list.count || !VECTOR_RESIZE(reader->context, resources, list.count))
      continue;
    reader->item = resource_class_name(resource_class);
    for (reader->position = 0; reader->position < list.count; reader->position++) {
      Tuple node = tuple_open(&list, reader->position, &shapes[resource_class]);
      resources->items[reader->position].resource_class = resource_class;
      read_resource(&node, &resources->items[reader->position]);
    }
  }
}
