#include "spec/semantics.h"

static const struct {
  const char *name, *spelling;
  uint8_t first_minor;
  char interpretations[28];
} semantics[] = {
#define SEMANTIC(identifier, ...) {__VA_ARGS__},
#include "spec/semantics.def"
};

enum { NO_SIGNATURE = SIGNATURE_KIND_COUNT };

static const struct {
  SignaturePointInfo info;
  uint8_t column; // in a semantic's interpretations
} points[POINT_INVALID + 1] = {
    {{"VSIn", STAGE_VERTEX, SIGNATURE_INPUT, PACKING_INPUT_ASSEMBLER}, 0},
    {{"VSOut", STAGE_VERTEX, SIGNATURE_OUTPUT, PACKING_VERTEX}, 1},
    {{"PCIn", STAGE_HULL, NO_SIGNATURE, PACKING_NONE}, 3},
    {{"HSIn", STAGE_HULL, NO_SIGNATURE, PACKING_NONE}, 4},
    {{"HSCPIn", STAGE_HULL, SIGNATURE_INPUT, PACKING_VERTEX}, 5},
    {{"HSCPOut", STAGE_HULL, SIGNATURE_OUTPUT, PACKING_VERTEX}, 6},
    {{"PCOut", STAGE_HULL, SIGNATURE_PATCH, PACKING_PATCH_CONSTANT}, 7},
    {{"DSIn", STAGE_DOMAIN, SIGNATURE_PATCH, PACKING_PATCH_CONSTANT}, 9},
    {{"DSCPIn", STAGE_DOMAIN, SIGNATURE_INPUT, PACKING_VERTEX}, 10},
    {{"DSOut", STAGE_DOMAIN, SIGNATURE_OUTPUT, PACKING_VERTEX}, 11},
    {{"GSVIn", STAGE_GEOMETRY, SIGNATURE_INPUT, PACKING_VERTEX}, 13},
    {{"GSIn", STAGE_GEOMETRY, NO_SIGNATURE, PACKING_NONE}, 14},
    {{"GSOut", STAGE_GEOMETRY, SIGNATURE_OUTPUT, PACKING_VERTEX}, 15},
    {{"PSIn", STAGE_PIXEL, SIGNATURE_INPUT, PACKING_VERTEX}, 17},
    {{"PSOut", STAGE_PIXEL, SIGNATURE_OUTPUT, PACKING_TARGET}, 18},
    {{"CSIn", STAGE_COMPUTE, NO_SIGNATURE, PACKING_NONE}, 20},
    {{"MSIn", STAGE_MESH, NO_SIGNATURE, PACKING_NONE}, 22},
    {{"MSOut", STAGE_MESH, SIGNATURE_OUTPUT, PACKING_VERTEX}, 23},
    {{"MSPOut", STAGE_MESH, SIGNATURE_PATCH, PACKING_VERTEX}, 24},
    {{"ASIn", STAGE_AMPLIFICATION, NO_SIGNATURE, PACKING_NONE}, 26},
    {{"Invalid", STAGE_COUNT, NO_SIGNATURE, PACKING_NONE}, 2},
};

const char *semantic_name(uint32_t semantic) {
  return semantic < SEMANTIC_INVALID ? semantics[semantic].name : nullptr;
}

const char *semantic_spelling(uint32_t semantic) {
  return semantic < SEMANTIC_INVALID ? semantics[semantic].spelling : nullptr;
}

uint32_t semantic_first_minor(uint32_t semantic) {
  return semantic < SEMANTIC_INVALID ? semantics[semantic].first_minor : 0;
}

Semantic semantic_from_spelling(String name) {
  if (!string_equal_ignoring_case((String){name.data, MINIMUM(name.size, 3)}, STRING("SV_")))
    return SEMANTIC_ARBITRARY;
  uint32_t semantic = SEMANTIC_ARBITRARY + 1;
  while (semantic < SEMANTIC_INVALID &&
         !string_equal_ignoring_case(name, string_from(semantics[semantic].spelling)))
    semantic++;
  return (Semantic)semantic;
}

String semantic_split(String text, uint32_t *index) {
  size_t size = text.size;
  while (size && text.data[size - 1] >= '0' && text.data[size - 1] <= '9')
    size--;
  uint32_t number = 0;
  for (size_t at = size; at < text.size; at++)
    number = number * 10 + (uint32_t)(text.data[at] - '0');
  if (index)
    *index = number;
  return (String){text.data, size};
}

Interpretation semantic_interpretation(uint32_t semantic, uint32_t point) {
  static const uint8_t meanings[128] = {
      ['V'] = MEANS_SYSTEM_VALUE,     ['G'] = MEANS_GENERATED_VALUE, ['A'] = MEANS_ARBITRARY,
      ['N'] = MEANS_NOT_IN_SIGNATURE, ['U'] = MEANS_NOT_PACKED,      ['T'] = MEANS_TARGET,
      ['F'] = MEANS_TESS_FACTOR,      ['S'] = MEANS_SHADOW,          ['C'] = MEANS_CLIP_CULL};
  if (semantic >= SEMANTIC_INVALID || point >= POINT_INVALID)
    return MEANS_NOTHING;
  return (Interpretation)meanings[(uint8_t)semantics[semantic].interpretations[points[point].column]];
}

Semantic semantic_at(uint32_t semantic, uint32_t point) {
  switch (semantic_interpretation(semantic, point)) {
  case MEANS_NOTHING: return SEMANTIC_INVALID;
  case MEANS_ARBITRARY: return SEMANTIC_ARBITRARY;
  default: return (Semantic)semantic;
  }
}

const char *interpretation_name(Interpretation interpretation) {
  static const char *const names[INTERPRETATION_COUNT] = {
      "NA", "SV", "SGV", "Arb", "NotInSig", "NotPacked", "Target", "TessFactor", "Shadow", "ClipCull"};
  return interpretation < INTERPRETATION_COUNT ? names[interpretation] : "Invalid";
}

SignaturePoint signature_point(uint32_t stage, SignatureKind kind) {
  // A stage whose inputs all come from ops still has a point for its empty input signature.
  SignaturePoint found = POINT_INVALID;
  for (uint32_t point = 0; point < POINT_INVALID; point++) {
    const SignaturePointInfo *info = &points[point].info;
    if (info->stage == stage && info->kind == kind)
      return (SignaturePoint)point;
    if (info->stage == stage && info->kind == NO_SIGNATURE && kind == SIGNATURE_INPUT)
      found = (SignaturePoint)point;
  }
  return found;
}

const SignaturePointInfo *signature_point_info(uint32_t point) {
  return &points[MINIMUM(point, POINT_INVALID)].info;
}
