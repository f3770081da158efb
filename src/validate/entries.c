// Rules on what an entry point states about its stage.
#include "validate/families.h"

enum {
  MOST_CONTROL_POINTS = 32,
  MOST_PASS_THROUGH_SCALARS = 3968,
  MOST_GEOMETRY_VERTICES = 1024,
  MOST_GEOMETRY_INSTANCES = 32,
  MOST_GEOMETRY_SCALARS = 1024,
  MOST_MESH_OUTPUTS = 256,
  MOST_MESH_OUTPUT_BYTES = 32 * 1024,
  MOST_MESH_BYTES = 47 * 1024
};

#define FINDING(rule, ...) finding_at(validator, RULE_##rule, entry->function, 0, __VA_ARGS__)

static void check_range(Validator *validator, const ModelEntry *entry, Rule rule, const char *what,
                        uint64_t value, uint32_t least, uint32_t most) {
  if (value < least || value > most)
    finding_at(validator, rule, entry->function, 0, "%s is %llu; it must be from %u to %u", what,
               (unsigned long long)value, (unsigned)least, (unsigned)most);
}

static uint32_t scalar_count(const ModelSignature *signature) {
  uint32_t count = 0;
  for (uint32_t index = 0; index < signature->count; index++)
    count += signature->items[index].rows * signature->items[index].columns;
  return count;
}

static bool check_lane_count(Validator *validator, const ModelEntry *entry, const char *what,
                             uint32_t lanes) {
  bool valid = lanes >= 4 && lanes <= 128 && count_bits(lanes) == 1;
  if (!valid)
    FINDING(SM_WAVE_SIZE_VALUE, "the %s wave size is %u; it must be 4, 8, 16, 32, 64 or 128", what,
            (unsigned)lanes);
  return valid;
}

static void check_wave_size(Validator *validator, const ModelEntry *entry) {
  unsigned minimum = entry->wave_size.minimum, maximum = entry->wave_size.maximum;
  unsigned preferred = entry->wave_size.preferred;
  if (!minimum) {
    if (maximum || preferred)
      FINDING(SM_WAVE_SIZE_ALL_ZERO_WHEN_UNDEFINED,
              "without a minimum wave size, the maximum (%u) and preferred (%u) must be 0", maximum,
              preferred);
    return;
  }
  if (entry->stage != STAGE_COMPUTE && !model_is_node(entry))
    FINDING(SM_WAVE_SIZE_ON_COMPUTE_OR_NODE,
            "only compute and node shaders have a wave size, not a %s shader", stage_name(entry->stage));
  check_lane_count(validator, entry, "minimum", minimum);
  if (!maximum && preferred)
    FINDING(SM_WAVE_SIZE_MAX_AND_PREFERRED_ZERO_WHEN_NO_RANGE,
            "without a maximum wave size, the preferred (%u) must be 0", preferred);
  if (!maximum || !check_lane_count(validator, entry, "maximum", maximum) || maximum == minimum)
    return;
  if (maximum < minimum)
    FINDING(SM_WAVE_SIZE_MAX_GREATER_THAN_MIN, "the maximum wave size, %u, is below the minimum, %u", maximum,
            minimum);
  else if (preferred && check_lane_count(validator, entry, "preferred", preferred))
    check_range(validator, entry, RULE_SM_WAVE_SIZE_PREFERRED_IN_RANGE, "the preferred wave size", preferred,
                minimum, maximum);
}

static void check_threads(Validator *validator, const ModelEntry *entry, uint32_t most, uint32_t most_deep) {
  static const char *const axes[] = {"the thread count in X", "the thread count in Y",
                                     "the thread count in Z"};
  uint64_t total = 1;
  for (unsigned axis = 0; axis < 3; axis++) {
    check_range(validator, entry, RULE_SM_THREAD_GROUP_CHANNEL_RANGE, axes[axis], entry->threads[axis], 1,
                axis == 2 ? most_deep : most);
    total = MINIMUM(total, UINT32_MAX) * entry->threads[axis];
  }
  if (total > most)
    FINDING(SM_MAX_THEAD_GROUP, "a group has %u x %u x %u threads; the most is %u in all",
            (unsigned)entry->threads[0], (unsigned)entry->threads[1], (unsigned)entry->threads[2],
            (unsigned)most);
}

static void check_factors(Validator *validator, const ModelEntry *entry, Semantic semantic, Rule rule,
                          unsigned rows) {
  const ModelSignature *signature = &entry->signatures[SIGNATURE_PATCH];
  const char *domain = tessellator_domain_name(entry->tessellation.domain);
  bool present = false;
  for (uint32_t index = 0; index < signature->count; index++) {
    const ModelElement *element = &signature->items[index];
    if (element->semantic != semantic)
      continue;
    present = true;
    if (element->rows != rows || element->columns > 1)
      finding_in(validator, rule, place_of_element(validator, entry, element),
                 "it has %u rows of %u columns; the %s domain takes %u rows of 1", (unsigned)element->rows,
                 (unsigned)element->columns, domain, rows);
  }
  if (!present && rows && entry->stage == STAGE_HULL)
    FINDING(SM_TESS_FACTOR_FOR_DOMAIN, "the %s domain needs %s among the patch constants", domain,
            semantic_spelling(semantic));
}

static void check_domain(Validator *validator, const ModelEntry *entry) {
  uint32_t domain = entry->tessellation.domain;
  if (domain == DOMAIN_UNDEFINED || domain >= TESSELLATOR_DOMAIN_COUNT) {
    FINDING(SM_VALID_DOMAIN, "domain %u is none of IsoLine (1), Tri (2) and Quad (3)", (unsigned)domain);
    return;
  }
  // The three domains have 2, 3 and 4 edge factors, and 0, 1 and 2 inside.
  check_factors(validator, entry, SEMANTIC_TESS_FACTOR, RULE_SM_TESS_FACTOR_SIZE_MATCH_DOMAIN, domain + 1);
  check_factors(validator, entry, SEMANTIC_INSIDE_TESS_FACTOR, RULE_SM_INSIDE_TESS_FACTOR_SIZE_MATCH_DOMAIN,
                domain - 1);
}

static void check_tessellator(Validator *validator, const ModelEntry *entry) {
  uint32_t domain = entry->tessellation.domain, output = entry->tessellation.output_primitive;
  float factor = entry->tessellation.max_factor;
  // DXC refuses only the enumerations' own markers, and lets other unknown values pass.
  if (entry->tessellation.partitioning == PARTITIONING_UNDEFINED)
    FINDING(META_TESSELLATOR_PARTITION,
            "partitioning 0 is none of Integer (1), Pow2 (2), FractionalOdd (3) and FractionalEven (4)");
  if (output == TESSELLATE_UNDEFINED || output == TESSELLATOR_OUTPUT_COUNT)
    FINDING(META_TESSELLATOR_OUTPUT_PRIMITIVE,
            "output primitive %u is none of Point (1), Line (2), TriangleCW (3) and TriangleCCW (4)",
            (unsigned)output);
  if (factor < 1 || factor > 64)
    FINDING(META_MAX_TESS_FACTOR, "the maximum tessellation factor is %s; it must be from 1 to 64",
            factor < 1 ? "below 1" : "above 64");
  if (domain == DOMAIN_ISOLINE && (output == TESSELLATE_TRIANGLE_CW || output == TESSELLATE_TRIANGLE_CCW))
    FINDING(SM_ISO_LINE_OUTPUT_PRIMITIVE_MISMATCH, "the IsoLine domain gives points or lines, not triangles");
  if ((domain == DOMAIN_TRI || domain == DOMAIN_QUAD) && output == TESSELLATE_LINE)
    FINDING(SM_TRI_OUTPUT_PRIMITIVE_MISMATCH, "the %s domain gives points or triangles, not lines",
            tessellator_domain_name(domain));
}

static void check_hull(Validator *validator, const ModelEntry *entry) {
  uint32_t inputs = entry->tessellation.input_points, outputs = entry->tessellation.output_points;
  check_range(validator, entry, RULE_SM_HS_INPUT_CONTROL_POINT_COUNT_RANGE, "the input control point count",
              inputs, 0, MOST_CONTROL_POINTS);
  check_range(validator, entry, RULE_SM_OUTPUT_CONTROL_POINT_COUNT_RANGE, "the output control point count",
              outputs, 1, MOST_CONTROL_POINTS);
  if (!inputs && entry->signatures[SIGNATURE_INPUT].count)
    FINDING(SM_ZERO_HS_INPUT_CONTROL_POINT_WITH_INPUT,
            "it has an input signature but no input control points");
  check_tessellator(validator, entry);
  check_domain(validator, entry);
  if (ir_has_body(entry->function))
    return;
  if (inputs < outputs)
    FINDING(SM_HULL_PASS_THRU_CONTROL_POINT_COUNT_MATCH,
            "without a body it passes its %u input control points through, and cannot give %u",
            (unsigned)inputs, (unsigned)outputs);
  check_range(validator, entry, RULE_SM_OUTPUT_CONTROL_POINTS_TOTAL_SCALARS,
              "the number of scalars passed through",
              scalar_count(&entry->signatures[SIGNATURE_OUTPUT]) * outputs, 0, MOST_PASS_THROUGH_SCALARS);
}

static void check_geometry(Validator *validator, const ModelEntry *entry) {
  uint32_t topology = entry->geometry.topology, primitive = entry->geometry.input_primitive;
  uint32_t vertices = entry->geometry.max_vertices;
  check_range(validator, entry, RULE_SM_GS_OUTPUT_VERTEX_COUNT_RANGE, "the maximum vertex count", vertices, 0,
              MOST_GEOMETRY_VERTICES);
  check_range(validator, entry, RULE_SM_GS_INSTANCE_COUNT_RANGE, "the instance count",
              entry->geometry.instances, 1, MOST_GEOMETRY_INSTANCES);
  check_range(validator, entry, RULE_SM_GS_TOTAL_OUTPUT_VERTEX_DATA_RANGE,
              "the maximum vertex count times the output scalars",
              (uint64_t)vertices * scalar_count(&entry->signatures[SIGNATURE_OUTPUT]), 0,
              MOST_GEOMETRY_SCALARS);
  if (!low_bits(entry->geometry.stream_mask, STREAM_COUNT))
    FINDING(SM_GS_VALID_OUTPUT_PRIMITIVE_TOPOLOGY,
            "no output stream is active, so there is no output topology");
  else if (topology != TOPOLOGY_POINT_LIST && topology != TOPOLOGY_LINE_STRIP &&
           topology != TOPOLOGY_TRIANGLE_STRIP)
    FINDING(SM_GS_VALID_OUTPUT_PRIMITIVE_TOPOLOGY,
            "output topology %u is none of PointList (1), LineStrip (3) and TriangleStrip (5)",
            (unsigned)topology);
  if (primitive == PRIMITIVE_RESERVED_4 || primitive == PRIMITIVE_RESERVED_5 ||
      primitive >= INPUT_PRIMITIVE_COUNT)
    FINDING(SM_GS_VALID_INPUT_PRIMITIVE, "input primitive %u does not exist", (unsigned)primitive);
}

static void check_mesh(Validator *validator, const ModelEntry *entry) {
  check_range(validator, entry, RULE_SM_MESH_SHADER_MAX_VERTEX_COUNT, "the maximum vertex count",
              entry->mesh.max_vertices, 0, MOST_MESH_OUTPUTS);
  check_range(validator, entry, RULE_SM_MESH_SHADER_MAX_PRIMITIVE_COUNT, "the maximum primitive count",
              entry->mesh.max_primitives, 0, MOST_MESH_OUTPUTS);
  // Room is set aside for 32 vertices or primitives at a time, at four bytes a scalar.
  uint32_t bytes = (uint32_t)(4 * (scalar_count(&entry->signatures[SIGNATURE_OUTPUT]) *
                                       align_up(entry->mesh.max_vertices, 32) +
                                   scalar_count(&entry->signatures[SIGNATURE_PATCH]) *
                                       align_up(entry->mesh.max_primitives, 32)));
  check_range(validator, entry, RULE_SM_MESH_SHADER_OUTPUT_SIZE, "the size in bytes of all outputs", bytes, 0,
              MOST_MESH_OUTPUT_BYTES);
  check_range(validator, entry, RULE_SM_MESH_SHADER_IN_OUT_SIZE,
              "the size in bytes of the payload and all outputs", (uint32_t)(bytes + entry->payload_size), 0,
              MOST_MESH_BYTES);
}

static void check_ray_parameter(Validator *validator, const ModelEntry *entry, uint32_t position,
                                const char *what, uint32_t declared) {
  const IrTypeInfo *signature = ir_type(validator->module, entry->function->symbol.type);
  if (position >= signature->count)
    return;
  IrType type = signature->members[position];
  if (ir_type_kind(validator->module, type) == IR_TYPE_POINTER)
    type = ir_type(validator->module, type)->element;
  uint64_t size = validator_size_of(validator, type);
  if (declared < MINIMUM(size, UINT32_MAX))
    FINDING(SM_RAY_SHADER_PAYLOAD_SIZE, "the %s is declared as %u bytes, but %s takes %llu", what,
            (unsigned)declared, ir_type_text(validator->module, type), (unsigned long long)size);
}

void validate_entry(Validator *validator, const ModelEntry *entry) {
  check_wave_size(validator, entry);
  if (!ir_has_body(entry->function) && entry->stage != STAGE_HULL)
    FINDING(META_ENTRY_FUNCTION, "the entry point has no body");
  // Node metadata makes any entry count as a node here.
  uint32_t stage = model_is_node(entry) ? STAGE_NODE : entry->stage;
  if (stage == STAGE_COMPUTE || stage == STAGE_NODE)
    check_threads(validator, entry, 1024, 64);
  else if (stage == STAGE_MESH || stage == STAGE_AMPLIFICATION)
    check_threads(validator, entry, 128, 128);
  // It hides the properties of every stage but the ray tracing ones.
  switch (stage_in(entry->stage, STAGES_RAY) ? entry->stage : stage) {
  case STAGE_HULL: check_hull(validator, entry); break;
  case STAGE_GEOMETRY: check_geometry(validator, entry); break;
  case STAGE_MESH: check_mesh(validator, entry); break;
  case STAGE_DOMAIN:
    check_range(validator, entry, RULE_SM_DS_INPUT_CONTROL_POINT_COUNT_RANGE, "the input control point count",
                entry->tessellation.input_points, 0, MOST_CONTROL_POINTS);
    check_domain(validator, entry);
    break;
  case STAGE_ANY_HIT:
  case STAGE_CLOSEST_HIT:
    check_ray_parameter(validator, entry, 0, "payload", entry->payload_size);
    check_ray_parameter(validator, entry, 1, "attribute struct", entry->attribute_size);
    break;
  case STAGE_MISS: check_ray_parameter(validator, entry, 0, "payload", entry->payload_size); break;
  case STAGE_CALLABLE: check_ray_parameter(validator, entry, 0, "parameter", entry->payload_size); break;
  default: break;
  }
}
