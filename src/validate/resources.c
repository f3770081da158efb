// Rules on the declarations of SRVs, UAVs, constant buffers and samplers.
#include "validate/families.h"

#include <stdlib.h>

enum { LARGEST_STRIDE = 2048, LARGEST_TYPED_ELEMENT = 16, LARGEST_CBUFFER = 65536 };

COLD static String place_of(Validator *validator, const ModelResource *resource) {
  return arena_format(&validator->context->arena, "%s %u%s%.*s",
                      resource_class_name(resource->resource_class), (unsigned)resource->id,
                      resource->name.size ? " " : "", SHOW(resource->name));
}

#define FINDING(rule, ...) finding_in(validator, RULE_##rule, place_of(validator, resource), __VA_ARGS__)

static void check_kind(Validator *validator, const ModelResource *resource) {
  uint32_t kind = resource->kind;
  if (kind == RESOURCE_INVALID || kind == RESOURCE_CBUFFER || kind == RESOURCE_SAMPLER ||
      kind >= RESOURCE_KIND_COUNT)
    FINDING(SM_INVALID_RESOURCE_KIND, "kind %u is no texture, buffer or acceleration structure",
            (unsigned)kind);
  else if (resource_is_feedback(kind) && resource->feedback_type >= FEEDBACK_TYPE_COUNT)
    FINDING(SM_INVALID_SAMPLER_FEEDBACK_TYPE, "feedback type %u is neither MinMip (0) nor MipRegionUsed (1)",
            (unsigned)resource->feedback_type);
  else if (resource->sample_count && !resource_is_multisampled(kind) &&
           kind < RESOURCE_ACCELERATION_STRUCTURE)
    FINDING(SM_SAMPLE_COUNT_ONLY_ON_2DMS, "a %s is not multisampled, but its sample count is %u",
            resource_kind_name(kind), (unsigned)resource->sample_count);
}

// Up to four components of up to 32 bits, which spares most shaders the reading of their data layout.
static bool surely_fits(const Validator *validator, IrType element) {
  uint32_t bits = ir_bit_width(validator->module, ir_scalar_type(validator->module, element));
  return bits && bits <= 32 && ir_lane_count(validator->module, element) <= 4 &&
         ir_is_dxil_layout(validator->module->data_layout);
}

static void check_element(Validator *validator, const ModelResource *resource) {
  uint32_t type = resource->component_type;
  bool storable = (type >= COMPONENT_I16 && type <= COMPONENT_F64) || type == COMPONENT_SNORM_F32 ||
                  type == COMPONENT_UNORM_F32;
  if (!storable && !resource_is_raw_or_structured(resource->kind) && !resource_is_feedback(resource->kind))
    FINDING(SM_INVALID_RESOURCE_COMP_TYPE, "a resource cannot hold components of type %u (%s)",
            (unsigned)type, component_type_name(type) ? component_type_name(type) : "unknown");
  if (resource->kind == RESOURCE_STRUCTURED_BUFFER) {
    if (resource->stride % 4 && model_uses_min_precision(validator->model))
      FINDING(META_STRUCT_BUF_ALIGNMENT,
              "the stride, %u bytes, must be a multiple of 4 without native 16-bit types",
              (unsigned)resource->stride);
    if (resource->stride > LARGEST_STRIDE)
      FINDING(META_STRUCT_BUF_ALIGNMENT_OUT_OF_BOUND, "the stride is %u bytes; the most is %d",
              (unsigned)resource->stride, LARGEST_STRIDE);
  }
  if (!resource_is_typed(resource->kind))
    return;
  IrType element = ir_member_type(validator->module, model_resource_struct(validator->module, resource), 0);
  if (!element || ir_type_kind(validator->module, resource->type) != IR_TYPE_POINTER)
    FINDING(META_TEXTURE_TYPE, "its type, %s, should point to a struct whose first member is the element",
            ir_type_text(validator->module, resource->type));
  else if (!surely_fits(validator, element) &&
           (uint32_t)validator_size_of(validator, element) > LARGEST_TYPED_ELEMENT)
    FINDING(META_TEXTURE_TYPE, "its element, %s, takes more than %d bytes",
            ir_type_text(validator->module, element), LARGEST_TYPED_ELEMENT);
}

static void check_uav(Validator *validator, const ModelResource *resource) {
  const Model *model = validator->model;
  if (resource->rasterizer_ordered && !stage_in(model->stage, STAGE_BIT(PIXEL) | STAGE_BIT(LIBRARY)))
    FINDING(SM_ROV_ONLY_IN_PS, "only a pixel shader can have a rasterizer-ordered view, not a %s shader",
            stage_name(model->stage));
  if (resource->kind == RESOURCE_TEXTURE_CUBE || resource->kind == RESOURCE_TEXTURE_CUBE_ARRAY)
    FINDING(SM_INVALID_TEXTURE_KIND_ON_UAV, "a UAV cannot be a %s", resource_kind_name(resource->kind));
  if (resource->has_counter && resource->kind != RESOURCE_STRUCTURED_BUFFER)
    FINDING(SM_COUNTER_ONLY_ON_STRUCT_BUF, "it has a counter but is not a structured buffer");
  if (resource->has_counter && (resource->globally_coherent || resource->reorder_coherent))
    FINDING(META_COHERENCE_NOT_ON_APPEND_CONSUME, "a buffer with a counter cannot be %s",
            resource->globally_coherent ? "globallycoherent" : "reordercoherent");
}

static void check_view(Validator *validator, const ModelResource *resource) {
  if (resource->reorder_coherent && validator->model->shader_model < VERSION(6, 9))
    FINDING(INSTR_REORDER_COHERENT_REQUIRES_SM69, "reordercoherent needs shader model 6.9, not %u.%u",
            SHOW_VERSION(validator->model->shader_model));
  check_kind(validator, resource);
  check_element(validator, resource);
  if (resource->resource_class == CLASS_UAV)
    check_uav(validator, resource);
}

static void check_cbuffer(Validator *validator, const ModelResource *resource) {
  const IrModule *module = validator->module;
  IrType type =
      ir_type_kind(module, resource->type) == IR_TYPE_POINTER ? ir_type(module, resource->type)->element : 0;
  bool is_array = ir_type_kind(module, type) == IR_TYPE_ARRAY;
  if (is_array)
    type = ir_type(module, type)->element;
  if (ir_type_kind(module, type) != IR_TYPE_STRUCT || (resource->range_size != 1 && !is_array))
    FINDING(SM_CBUFFER_TEMPLATE_TYPE_MUST_BE_STRUCT, "its type, %s, should point to %s",
            ir_type_text(module, resource->type),
            resource->range_size == 1 ? "a struct" : "an array of structs");
  else if (resource->size > LARGEST_CBUFFER)
    FINDING(SM_CBUFFER_SIZE, "it takes %u bytes; the most is %d", (unsigned)resource->size, LARGEST_CBUFFER);
  else if (model_struct(&validator->model->annotations, type))
    validate_cbuffer_layout(validator, place_of(validator, resource), type);
}

static void check_resource(Validator *validator, const ModelResource *resource, uint32_t position) {
  if (resource->id != position)
    FINDING(META_DENSE_RES_IDS, "it stands at position %u of its list, so that must be its id",
            (unsigned)position);
  if (resource->resource_class == CLASS_CBUFFER)
    check_cbuffer(validator, resource);
  else if (resource->resource_class != CLASS_SAMPLER)
    check_view(validator, resource);
  else if (resource->sampler_kind == SAMPLER_KIND_COUNT) // DXC lets greater values pass
    FINDING(META_VALID_SAMPLER_MODE, "mode %d is none of Default (0), Comparison (1) and Mono (2)",
            SAMPLER_KIND_COUNT);
}

typedef struct Range {
  uint32_t space, first, last;
  const ModelResource *resource;
} Range;

static int compare_ranges(const void *left, const void *right) {
  const Range *a = left, *b = right;
  uint64_t first = key_of_pair(a->space, a->first), second = key_of_pair(b->space, b->first);
  return first != second ? (first > second) - (first < second)
                         : (a->resource > b->resource) - (a->resource < b->resource);
}

static void check_overlap(Validator *validator, const ModelResources *resources) {
  Range *ranges = resources->count > 1 ? NEW(validator->context, Range, resources->count) : nullptr;
  uint32_t count = 0;
  for (uint32_t index = 0; ranges && index < resources->count; index++) {
    const ModelResource *resource = &resources->items[index];
    uint32_t first = resource->lower_bound, last = first + resource->range_size - 1;
    if (first != REGISTER_UNBOUND || !model_is_library(validator->model))
      ranges[count++] = (Range){resource->space, first, last < first ? resource->range_size : last, resource};
  }
  if (count < 2)
    return;
  qsort(ranges, count, sizeof *ranges, compare_ranges);
  const Range *furthest = ranges;
  for (const Range *range = ranges + 1; range < ranges + count; range++) {
    const ModelResource *resource = range->resource;
    if (range->space == furthest->space && range->first <= furthest->last && range->last >= furthest->first)
      FINDING(
          SM_RESOURCE_RANGE_OVERLAP, "its register %c%u in space %u also belongs to %s, which has %u to %u",
          resource_register_letter(resource->resource_class), (unsigned)range->first, (unsigned)range->space,
          place_of(validator, furthest->resource).data, (unsigned)furthest->first, (unsigned)furthest->last);
    if (range->space != furthest->space || range->last > furthest->last)
      furthest = range;
  }
}

void validate_resources(Validator *validator) {
  for (unsigned resource_class = 0; resource_class < RESOURCE_CLASS_COUNT; resource_class++) {
    const ModelResources *resources = &validator->model->resources[resource_class];
    for (uint32_t index = 0; index < resources->count; index++)
      check_resource(validator, &resources->items[index], index);
    check_overlap(validator, resources);
  }
}
