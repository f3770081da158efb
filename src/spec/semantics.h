// Semantics, the points at which a stage has signatures, and what each semantic means at each point.
#ifndef DXK_SPEC_SEMANTICS_H
#define DXK_SPEC_SEMANTICS_H

#include "spec/shader_model.h"

// Values as in metadata and PSV0.
typedef enum Semantic {
#define SEMANTIC(identifier, name, spelling, first_minor, interpretations) SEMANTIC_##identifier,
#include "spec/semantics.def"
#undef SEMANTIC
  SEMANTIC_INVALID
} Semantic;

// The third holds a hull or domain shader's patch constants, or a mesh shader's primitive outputs.
typedef enum SignatureKind {
  SIGNATURE_INPUT,
  SIGNATURE_OUTPUT,
  SIGNATURE_PATCH,
  SIGNATURE_KIND_COUNT
} SignatureKind;

typedef enum SignaturePoint {
  POINT_VERTEX_IN,
  POINT_VERTEX_OUT,
  POINT_PATCH_IN, // a patch constant function's inputs that are not per control point
  POINT_HULL_IN,  // likewise for the control point function
  POINT_HULL_POINT_IN,
  POINT_HULL_POINT_OUT,
  POINT_PATCH_OUT,
  POINT_DOMAIN_IN,
  POINT_DOMAIN_POINT_IN,
  POINT_DOMAIN_OUT,
  POINT_GEOMETRY_VERTEX_IN,
  POINT_GEOMETRY_IN,
  POINT_GEOMETRY_OUT,
  POINT_PIXEL_IN,
  POINT_PIXEL_OUT,
  POINT_COMPUTE_IN,
  POINT_MESH_IN,
  POINT_MESH_OUT,
  POINT_MESH_PRIMITIVE_OUT,
  POINT_AMPLIFICATION_IN,
  POINT_INVALID
} SignaturePoint;

typedef enum Interpretation {
  MEANS_NOTHING, // the semantic is not allowed at this point
  MEANS_SYSTEM_VALUE,
  MEANS_GENERATED_VALUE,
  MEANS_ARBITRARY,
  MEANS_NOT_IN_SIGNATURE, // an op reads it
  MEANS_NOT_PACKED,       // listed in the signature, without a register
  MEANS_TARGET,
  MEANS_TESS_FACTOR,
  MEANS_SHADOW, // listed without a register, and an op reads it
  MEANS_CLIP_CULL,
  INTERPRETATION_COUNT
} Interpretation;

// The rules by which a point's elements get their registers.
typedef enum Packing {
  PACKING_NONE,
  PACKING_INPUT_ASSEMBLER,
  PACKING_VERTEX,
  PACKING_PATCH_CONSTANT,
  PACKING_TARGET
} Packing;

typedef struct SignaturePointInfo {
  const char *name; // such as "VSIn"
  uint8_t stage;
  uint8_t kind;    // SignatureKind; SIGNATURE_KIND_COUNT for a point that has no signature
  uint8_t packing; // Packing
} SignaturePointInfo;

// "Position", and "SV_Position". NULL for an invalid semantic; an arbitrary one has no spelling.
const char *semantic_name(uint32_t semantic);
const char *semantic_spelling(uint32_t semantic);

// The semantic that a name without its index spells, in any case. A name that does not start with "SV_" is
// arbitrary; an unknown one that does is invalid.
Semantic semantic_from_spelling(String name);

// "TEXCOORD12" without its "12", which is stored in `*index` unless that is NULL.
String semantic_split(String text, uint32_t *index);

// In the newest shader model.
Interpretation semantic_interpretation(uint32_t semantic, uint32_t point);

// The N of the first shader model 6.N that has the semantic.
uint32_t semantic_first_minor(uint32_t semantic);

// SEMANTIC_INVALID where it is not allowed, SEMANTIC_ARBITRARY where it has no special meaning, else itself.
Semantic semantic_at(uint32_t semantic, uint32_t point);

// Such as "SV" or "NotPacked".
const char *interpretation_name(Interpretation interpretation);

// Whether an element with this meaning needs a register.
static inline bool interpretation_is_packed(Interpretation meaning) {
  return meaning != MEANS_NOTHING && meaning != MEANS_NOT_IN_SIGNATURE && meaning != MEANS_NOT_PACKED &&
         meaning != MEANS_SHADOW;
}

static inline bool semantic_is_depth(uint32_t semantic) {
  return semantic >= SEMANTIC_DEPTH && semantic <= SEMANTIC_DEPTH_GREATER_EQUAL;
}

// POINT_INVALID if the stage has no such signature.
SignaturePoint signature_point(uint32_t stage, SignatureKind kind);

// Never NULL: POINT_INVALID has a row too.
const SignaturePointInfo *signature_point_info(uint32_t point);

#endif
