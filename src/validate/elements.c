// Rules on a single element of a signature.
#include "validate/families.h"

enum { LONGEST_SEMANTIC = 64, TARGET_COUNT = 8 };

#define TYPE(name) (1U << COMPONENT_##name)

enum {
  FLOATS = TYPE(F16) | TYPE(F32) | TYPE(SNORM_F16) | TYPE(UNORM_F16) | TYPE(SNORM_F32) | TYPE(UNORM_F32),
  INDICES = TYPE(U16) | TYPE(U32),
  NARROW = FLOATS | INDICES | TYPE(I1) | TYPE(I16) | TYPE(I32)
};

// The component types and, unless 0, the number of columns that each system value takes.
static const struct {
  const char *text;
  uint32_t types, columns;
} shapes[SEMANTIC_INVALID + 1] = {
    [SEMANTIC_VERTEX_ID] = {"uint", INDICES, 1},
    [SEMANTIC_INSTANCE_ID] = {"uint", INDICES, 1},
    [SEMANTIC_POSITION] = {"float4", FLOATS, 4},
    [SEMANTIC_RENDER_TARGET_ARRAY_INDEX] = {"uint", INDICES, 1},
    [SEMANTIC_VIEWPORT_ARRAY_INDEX] = {"uint", INDICES, 1},
    [SEMANTIC_CLIP_DISTANCE] = {"made of floats", FLOATS, 0},
    [SEMANTIC_CULL_DISTANCE] = {"made of floats", FLOATS, 0},
    [SEMANTIC_OUTPUT_CONTROL_POINT_ID] = {"uint", TYPE(U32), 1},
    [SEMANTIC_PRIMITIVE_ID] = {"uint", INDICES, 1},
    [SEMANTIC_GS_INSTANCE_ID] = {"uint", INDICES, 1},
    [SEMANTIC_SAMPLE_INDEX] = {"uint", INDICES, 1},
    [SEMANTIC_IS_FRONT_FACE] = {"uint", TYPE(U32) | TYPE(I32), 1},
    [SEMANTIC_COVERAGE] = {"uint", TYPE(U32), 1},
    [SEMANTIC_INNER_COVERAGE] = {"uint", TYPE(U32), 1},
    [SEMANTIC_TARGET] = {"made of components of at most 32 bits", NARROW, 0},
    [SEMANTIC_DEPTH] = {"float", FLOATS, 1},
    [SEMANTIC_DEPTH_LESS_EQUAL] = {"float", FLOATS, 1},
    [SEMANTIC_DEPTH_GREATER_EQUAL] = {"float", FLOATS, 1},
    [SEMANTIC_STENCIL_REF] = {"uint", INDICES, 1},
    [SEMANTIC_TESS_FACTOR] = {"made of floats", FLOATS, 0},
    [SEMANTIC_INSIDE_TESS_FACTOR] = {"made of floats", FLOATS, 0},
    [SEMANTIC_BARYCENTRICS] = {"made of floats", FLOATS, 0},
    [SEMANTIC_SHADING_RATE] = {"uint", INDICES, 1},
    [SEMANTIC_CULL_PRIMITIVE] = {"bool", TYPE(I1), 1},
};

static SignatureKind kind_of(const ModelEntry *entry, const ModelElement *element) {
  for (unsigned kind = 0; kind < SIGNATURE_PATCH; kind++) {
    const ModelSignature *signature = &entry->signatures[kind];
    if ((uintptr_t)element - (uintptr_t)signature->items < signature->count * sizeof *element)
      return (SignatureKind)kind;
  }
  return SIGNATURE_PATCH;
}

String place_of_element(Validator *validator, const ModelEntry *entry, const ModelElement *element) {
  static const char *const kinds[] = {"input", "output", "patch constant"};
  SignatureKind kind = kind_of(entry, element);
  return arena_format(
      &validator->context->arena, "%s %u (%.*s) of %.*s",
      kind == SIGNATURE_PATCH && entry->stage == STAGE_MESH ? "primitive output" : kinds[kind],
      (unsigned)(element - entry->signatures[kind].items), SHOW(element->name), SHOW(entry->name));
}

#define FINDING(rule, ...)                                                                                   \
  finding_in(validator, RULE_##rule, place_of_element(validator, entry, element), __VA_ARGS__)

static bool is_interpolated(const ModelElement *element) {
  return element->interpolation >= INTERPOLATION_LINEAR && element->interpolation < INTERPOLATION_INVALID;
}

static void check_type(Validator *validator, const ModelEntry *entry, const ModelElement *element) {
  uint32_t type = element->component_type, semantic = element->semantic;
  if (type == COMPONENT_INVALID || type > COMPONENT_UNORM_F64) {
    FINDING(META_SIGNATURE_COMP_TYPE, "a signature cannot hold components of type %u", (unsigned)type);
    return;
  }
  if (!component_is_float(type) && is_interpolated(element))
    FINDING(META_INTEGER_INTERP_MODE, "components of type %s cannot be interpolated, but the mode is %s",
            component_type_name(type), interpolation_mode_name(element->interpolation));
  if (shapes[semantic].text && (!(shapes[semantic].types >> type & 1) ||
                                (shapes[semantic].columns && element->columns != shapes[semantic].columns)))
    FINDING(META_SEMANTIC_COMP_TYPE, "%s must be %s, not %u of %s", semantic_spelling(semantic),
            shapes[semantic].text, (unsigned)element->columns, component_type_name(type));
}

static void check_interpolation(Validator *validator, const ModelEntry *entry, const ModelElement *element) {
  SignatureKind kind = kind_of(entry, element);
  const char *mode = interpolation_mode_name(element->interpolation);
  if (element->interpolation >= INTERPOLATION_INVALID)
    FINDING(META_INTERP_MODE_VALID, "the interpolation mode is none of 0 to %d", INTERPOLATION_INVALID - 1);
  else if (kind == SIGNATURE_PATCH && entry->stage == STAGE_MESH) {
    if (element->interpolation != INTERPOLATION_CONSTANT)
      FINDING(SM_CONSTANT_INTERP_MODE, "a primitive's output has interpolation mode Constant, not %s", mode);
  } else if (element->interpolation != INTERPOLATION_UNDEFINED &&
             (kind == SIGNATURE_PATCH ||
              entry->stage == (kind == SIGNATURE_INPUT ? STAGE_VERTEX : STAGE_PIXEL)))
    FINDING(SM_NO_INTERP_MODE, "nothing interpolates it, so its mode must be Undefined, not %s", mode);
}

static void check_stream(Validator *validator, const ModelEntry *entry, const ModelElement *element) {
  // DXC asks about the module's stage, so a library's geometry shaders have one stream.
  bool has_streams = validator->model->stage == STAGE_GEOMETRY && kind_of(entry, element) == SIGNATURE_OUTPUT;
  if (element->stream >= (has_streams ? STREAM_COUNT : 1U))
    FINDING(SM_STREAM_INDEX_RANGE, "it is in stream %u; %s", (unsigned)element->stream,
            has_streams ? "streams go from 0 to 3"
                        : "only the outputs of a gs profile have streams other than 0");
  else if (entry->geometry.topology != TOPOLOGY_POINT_LIST)
    FINDING(SM_MULTI_STREAM_MUST_BE_POINT, "it is in stream %u, which needs the PointList topology",
            (unsigned)element->stream);
}

static void check_target(Validator *validator, const ModelEntry *entry, const ModelElement *element) {
  uint32_t row = (uint32_t)element->start_row;
  for (uint32_t index = 0; index < element->index_count; index++)
    if (element->indices[index] != row + index) {
      FINDING(SM_PS_TARGET_INDEX_MATCHES_ROW, "SV_Target%u must be in the row of its index, not in row %d",
              (unsigned)element->indices[index], (int)(row + index));
      break;
    }
  if (element->start_column != 0)
    FINDING(SM_PS_TARGET_COL0, "a target starts in column 0, not %d", (int)element->start_column);
  if (row + element->rows > TARGET_COUNT)
    FINDING(META_SEMANTIC_INDEX_MAX, "it reaches target %u; the last is %d",
            (unsigned)(row + element->rows - 1), TARGET_COUNT - 1);
  if (element->rows > 1)
    FINDING(SM_NO_PS_OUTPUT_IDX, "targets cannot be indexed, so it must have 1 row, not %u",
            (unsigned)element->rows);
}

static void check_system_value(Validator *validator, const ModelEntry *entry, const ModelElement *element) {
  Interpretation meaning = model_element_meaning(element);
  bool is_barycentrics = element->semantic == SEMANTIC_BARYCENTRICS;
  if (meaning == MEANS_CLIP_CULL)
    return;
  if (element->index_count && element->indices[0] > is_barycentrics)
    FINDING(META_SEMANTIC_INDEX_MAX, "its semantic index is %u; the greatest is %d",
            (unsigned)element->indices[0], is_barycentrics);
  if (element->rows > 1 && meaning != MEANS_TESS_FACTOR)
    FINDING(META_SYSTEM_VALUE_ROWS, "this system value has 1 row, not %u", (unsigned)element->rows);
  if (is_barycentrics && !is_interpolated(element))
    FINDING(META_BARYCENTRICS_INTERPOLATION, "barycentrics need a linear interpolation mode, not %s",
            interpolation_mode_name(element->interpolation));
  if (is_barycentrics && element->columns != 3)
    FINDING(META_BARYCENTRICS_FLOAT3, "barycentrics have 3 columns, not %u", (unsigned)element->columns);
}

static void check_meaning(Validator *validator, const ModelEntry *entry, const ModelElement *element) {
  Interpretation meaning = model_element_meaning(element);
  if (entry->stage == STAGE_PIXEL && kind_of(entry, element) == SIGNATURE_OUTPUT && meaning == MEANS_NOTHING)
    FINDING(SM_PS_OUTPUT_SEMANTIC,
            "a pixel shader outputs only targets, depth, coverage and the stencil reference");
  if (meaning == MEANS_NOTHING || meaning == MEANS_NOT_IN_SIGNATURE) {
    FINDING(SM_SEMANTIC, "a %s shader cannot have its semantic kind in this signature%s",
            stage_name(entry->stage), meaning == MEANS_NOTHING ? "" : "; an op reads it");
    return;
  }
  if (interpretation_is_packed(meaning) && !model_element_is_placed(element))
    FINDING(META_SEMANTIC_SHOULD_BE_ALLOCATED, "it needs a register, but its row or column is -1");
  if (!interpretation_is_packed(meaning) && model_element_is_placed(element))
    FINDING(META_SEMANTIC_SHOULD_NOT_BE_ALLOCATED,
            "it takes no register, so its row and column must be -1, not %d and %d", (int)element->start_row,
            (int)element->start_column);
  if (element->semantic == SEMANTIC_TARGET)
    check_target(validator, entry, element);
  else if (element->semantic != SEMANTIC_ARBITRARY)
    check_system_value(validator, entry, element);
}

void validate_element(Validator *validator, const ModelEntry *entry, const ModelElement *element) {
  size_t length = model_element_name(element).size;
  if (!length || length > LONGEST_SEMANTIC)
    FINDING(META_SEMANTIC_LEN, "its semantic has %zu characters; it must have 1 to %d", length,
            LONGEST_SEMANTIC);
  check_type(validator, entry, element);
  check_interpolation(validator, entry, element);
  check_meaning(validator, entry, element);
  if (element->stream)
    check_stream(validator, entry, element);
  int32_t column = model_element_is_placed(element) ? element->start_column : 0;
  if ((uint32_t)column + element->columns > 4)
    FINDING(META_SIGNATURE_OUT_OF_RANGE, "%u columns from column %d do not fit a row of 4",
            (unsigned)element->columns, (int)column);
}
