// Derives ISG1, OSG1 and PSG1.
#include "container/signature.h"

#include "package/parts.h"

// Values of D3D_NAME.
enum {
  NAME_QUAD_EDGE = 11,
  NAME_QUAD_INSIDE,
  NAME_TRIANGLE_EDGE,
  NAME_TRIANGLE_INSIDE,
  NAME_LINE_DETAIL,
  NAME_LINE_DENSITY
};

static uint32_t system_value(uint32_t semantic, uint32_t domain) {
  static const uint8_t names[SEMANTIC_INVALID + 1] = {[SEMANTIC_POSITION] = 1,
                                                      [SEMANTIC_CLIP_DISTANCE] = 2,
                                                      [SEMANTIC_CULL_DISTANCE] = 3,
                                                      [SEMANTIC_RENDER_TARGET_ARRAY_INDEX] = 4,
                                                      [SEMANTIC_VIEWPORT_ARRAY_INDEX] = 5,
                                                      [SEMANTIC_VERTEX_ID] = 6,
                                                      [SEMANTIC_PRIMITIVE_ID] = 7,
                                                      [SEMANTIC_INSTANCE_ID] = 8,
                                                      [SEMANTIC_IS_FRONT_FACE] = 9,
                                                      [SEMANTIC_SAMPLE_INDEX] = 10,
                                                      [SEMANTIC_BARYCENTRICS] = 23,
                                                      [SEMANTIC_SHADING_RATE] = 24,
                                                      [SEMANTIC_CULL_PRIMITIVE] = 25,
                                                      [SEMANTIC_TARGET] = 64,
                                                      [SEMANTIC_DEPTH] = 65,
                                                      [SEMANTIC_COVERAGE] = 66,
                                                      [SEMANTIC_DEPTH_GREATER_EQUAL] = 67,
                                                      [SEMANTIC_DEPTH_LESS_EQUAL] = 68,
                                                      [SEMANTIC_STENCIL_REF] = 69,
                                                      [SEMANTIC_INNER_COVERAGE] = 70};
  static const uint8_t factors[TESSELLATOR_DOMAIN_COUNT][2] = {
      [DOMAIN_ISOLINE] = {NAME_LINE_DENSITY, 0},
      [DOMAIN_TRI] = {NAME_TRIANGLE_EDGE, NAME_TRIANGLE_INSIDE},
      [DOMAIN_QUAD] = {NAME_QUAD_EDGE, NAME_QUAD_INSIDE}};
  if (semantic != SEMANTIC_TESS_FACTOR && semantic != SEMANTIC_INSIDE_TESS_FACTOR)
    return names[MINIMUM(semantic, SEMANTIC_INVALID)];
  return domain < TESSELLATOR_DOMAIN_COUNT ? factors[domain][semantic == SEMANTIC_INSIDE_TESS_FACTOR] : 0;
}

uint32_t package_register_type(const Model *model, uint32_t component_type) {
  static const uint8_t types[COMPONENT_TYPE_COUNT] = {
      [COMPONENT_U32] = 1, [COMPONENT_I32] = 2, [COMPONENT_F32] = 3, [COMPONENT_U16] = 4, [COMPONENT_I16] = 5,
      [COMPONENT_F16] = 6, [COMPONENT_U64] = 7, [COMPONENT_I64] = 8, [COMPONENT_F64] = 9};
  if (component_type == COMPONENT_I1 && model_validator_from(model, 5))
    component_type = COMPONENT_U32;
  return component_type < COMPONENT_TYPE_COUNT ? types[component_type] : 0;
}

// A value of D3D_MIN_PRECISION.
static uint32_t min_precision(uint32_t component_type) {
  switch (component_type) {
  case COMPONENT_F16: return 1;
  case COMPONENT_I16: return 4;
  case COMPONENT_U16: return 5;
  default: return 0;
  }
}

// What an input always reads, or an output never writes. Early validators know nothing of usage.
static uint8_t exclusive_mask(const Model *model, const ModelElement *element, bool is_input) {
  if (!model_validator_from(model, 5))
    return is_input ? 0 : (uint8_t)~model_element_mask(element);
  uint32_t used = element->usage_mask << (model_element_is_placed(element) ? element->start_column & 31 : 0);
  return (uint8_t)(is_input ? used : ~used & 0xF);
}

static bool is_listed(const ModelElement *element) {
  Interpretation meaning = model_element_meaning(element);
  return meaning != MEANS_NOTHING && meaning != MEANS_NOT_IN_SIGNATURE;
}

static void add_rows(Signature *part, const ModelElement *element, SignatureParameter parameter) {
  for (uint32_t row = 0; row < element->index_count; row++) {
    parameter.semantic_index = element->indices[row];
    part->parameters[part->count++] = parameter;
    if (model_element_is_placed(element))
      parameter.row += element->rows / element->index_count;
    if (parameter.system_value == NAME_LINE_DENSITY)
      parameter.system_value = NAME_LINE_DETAIL;
  }
}

bool package_signature(const Model *model, SignatureKind kind, Buffer *out) {
  const ModelEntry *entry = model_entry(model);
  const ModelSignature *signature = &entry->signatures[kind];
  bool is_input = kind == SIGNATURE_INPUT || (kind == SIGNATURE_PATCH && model->stage == STAGE_DOMAIN);
  bool compact = model_validator_from(model, 7);
  size_t rows = 0;
  for (uint32_t index = 0; index < signature->count; index++)
    rows += signature->items[index].index_count;
  Signature part = {.parameters = NEW(out->context, SignatureParameter, rows)};
  Pool names = {.bytes.context = out->context};
  for (uint32_t index = 0; part.parameters && index < signature->count; index++) {
    const ModelElement *element = &signature->items[index];
    String name = model_element_name(element);
    uint32_t name_offset = pool_add_string(&names, name, compact || semantic_spelling(element->semantic));
    if (is_listed(element))
      add_rows(
          &part, element,
          (SignatureParameter){
              .name = name,
              .name_offset = name_offset,
              .stream = element->stream,
              .system_value = system_value(element->semantic, entry->tessellation.domain),
              .component_type = package_register_type(model, element->component_type),
              .row = (uint32_t)element->start_row,
              .mask = model_element_mask(element),
              .exclusive_mask = exclusive_mask(model, element, is_input),
              .min_precision = model_uses_min_precision(model) ? min_precision(element->component_type) : 0});
  }
  part.names = buffer_as_bytes(&names.bytes);
  signature_sort(&part);
  signature_encode(&part, compact, out);
  return context_ok(out->context);
}
