// Shader stages, version numbers, and the profiles (such as cs_6_6) that pair a stage with a shader model.
#ifndef DXK_SPEC_SHADER_MODEL_H
#define DXK_SPEC_SHADER_MODEL_H

#include "base/context.h"

// Values as in the program header and in metadata.
typedef enum Stage {
  STAGE_PIXEL,
  STAGE_VERTEX,
  STAGE_GEOMETRY,
  STAGE_HULL,
  STAGE_DOMAIN,
  STAGE_COMPUTE,
  STAGE_LIBRARY,
  STAGE_RAY_GENERATION,
  STAGE_INTERSECTION,
  STAGE_ANY_HIT,
  STAGE_CLOSEST_HIT,
  STAGE_MISS,
  STAGE_CALLABLE,
  STAGE_MESH,
  STAGE_AMPLIFICATION,
  STAGE_NODE,
  STAGE_INVALID,
  STAGE_COUNT = STAGE_INVALID
} Stage;

// A set of stages, as RDAT stores it.
typedef uint32_t StageMask;

#define STAGE_BIT(name) (1 << STAGE_##name)

enum {
  STAGES_ALL = (1 << STAGE_COUNT) - 1,
  STAGES_GRAPHICS = STAGE_BIT(PIXEL) | STAGE_BIT(VERTEX) | STAGE_BIT(GEOMETRY) | STAGE_BIT(HULL) |
                    STAGE_BIT(DOMAIN) | STAGE_BIT(MESH),
  STAGES_THREAD_GROUP = STAGE_BIT(COMPUTE) | STAGE_BIT(MESH) | STAGE_BIT(AMPLIFICATION) | STAGE_BIT(NODE),
  STAGES_HIT = STAGE_BIT(INTERSECTION) | STAGE_BIT(ANY_HIT) | STAGE_BIT(CLOSEST_HIT),
  STAGES_RAY = STAGES_HIT | STAGE_BIT(RAY_GENERATION) | STAGE_BIT(MISS) | STAGE_BIT(CALLABLE)
};

// Takes any number as the stage.
static inline bool stage_in(uint32_t stage, StageMask stages) {
  return stage < STAGE_COUNT && (stages >> stage & 1);
}

// As in a target triple and a [shader("...")] attribute: "compute", "closesthit". "invalid" for other
// numbers.
const char *stage_name(uint32_t stage);

// As in a profile and in dx.shaderModel: "cs", "lib". NULL for a stage that exists only inside libraries.
const char *stage_prefix(uint32_t stage);

// These give STAGE_INVALID for other text.
Stage stage_from_name(String name);
Stage stage_from_prefix(String prefix);

// "compute, mesh or node", for a message; it lives as long as the context.
const char *stage_list(Context *context, StageMask mask);

// A shader model, DXIL version or validator version. Versions compare as plain numbers.
typedef uint64_t Version;

#define VERSION(major, minor) ((Version)(uint32_t)(major) << 32 | (uint32_t)(minor))

static inline uint32_t version_major(Version version) {
  return (uint32_t)(version >> 32);
}

static inline uint32_t version_minor(Version version) {
  return (uint32_t)version;
}

// The two arguments of a "%u.%u" in a message.
#define SHOW_VERSION(version) (unsigned)version_major(version), (unsigned)version_minor(version)

#define SHADER_MODEL_FIRST VERSION(6, 0)
#define SHADER_MODEL_LATEST VERSION(6, 9)
#define SHADER_MODEL_PREVIEW VERSION(6, 10)
#define SHADER_MODEL_OFFLINE VERSION(6, 15) // the x of lib_6_x
#define VALIDATOR_LATEST VERSION(1, 10)

// Shader model 6.N is DXIL 1.N and needs validator 1.N; lib_6_x is the latest DXIL and validator 0.0.
Version shader_model_dxil_version(Version shader_model);
Version shader_model_first_validator(Version shader_model);

// The first shader model with this stage: 6.0; 6.1 for libraries; 6.3, 6.5 or 6.8 for the later stages.
Version stage_first_shader_model(uint32_t stage);

typedef struct Profile {
  Stage stage;
  Version shader_model;
} Profile;

// Whether it is a DXIL profile: a stage with a prefix, from its first model to the latest; or lib_6_x.
bool profile_exists(Profile profile);

static inline bool profile_is_offline(Profile profile) {
  return profile.stage == STAGE_LIBRARY && profile.shader_model == SHADER_MODEL_OFFLINE;
}

// Reads a profile that exists, lib_6_x included. Otherwise gives false.
bool profile_parse(String text, Profile *profile);

// True if programs of this profile can be compiled and validated. Otherwise fails the context with
// DXK_UNSUPPORTED and a message that names lib_6_x or the preview model, or lists what is accepted.
bool profile_require(Context *context, Profile profile);

// profile_parse() and profile_require() for a user's text.
bool profile_require_text(Context *context, String text, Profile *profile);

typedef struct ProfileName {
  char text[40];
} ProfileName;

// "cs_6_6" or "lib_6_x". Takes any values; a stage without a prefix gives its name.
ProfileName profile_name(Profile profile);

#endif
