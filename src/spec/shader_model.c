#include "spec/shader_model.h"

#include "base/buffer.h"

#include <stdio.h>

static const struct {
  char name[16], prefix[4];
  uint8_t first_minor;
} stages[STAGE_COUNT] = {
    [STAGE_PIXEL] = {"pixel", "ps", 0},
    [STAGE_VERTEX] = {"vertex", "vs", 0},
    [STAGE_GEOMETRY] = {"geometry", "gs", 0},
    [STAGE_HULL] = {"hull", "hs", 0},
    [STAGE_DOMAIN] = {"domain", "ds", 0},
    [STAGE_COMPUTE] = {"compute", "cs", 0},
    [STAGE_LIBRARY] = {"library", "lib", 1},
    [STAGE_RAY_GENERATION] = {"raygeneration", "", 3},
    [STAGE_INTERSECTION] = {"intersection", "", 3},
    [STAGE_ANY_HIT] = {"anyhit", "", 3},
    [STAGE_CLOSEST_HIT] = {"closesthit", "", 3},
    [STAGE_MISS] = {"miss", "", 3},
    [STAGE_CALLABLE] = {"callable", "", 3},
    [STAGE_MESH] = {"mesh", "ms", 5},
    [STAGE_AMPLIFICATION] = {"amplification", "as", 5},
    [STAGE_NODE] = {"node", "", 8},
};

static const char accepted_profiles[] =
    "the profiles are vs, ps, gs, hs, ds and cs from 6_0, lib from 6_1, and "
    "ms and as from 6_5, each up to 6_9, as in cs_6_6";

const char *stage_name(uint32_t stage) {
  return stage < STAGE_COUNT ? stages[stage].name : "invalid";
}

const char *stage_prefix(uint32_t stage) {
  return stage < STAGE_COUNT && stages[stage].prefix[0] ? stages[stage].prefix : nullptr;
}

Stage stage_from_name(String name) {
  unsigned stage = 0;
  while (stage < STAGE_COUNT && !string_is(name, stages[stage].name))
    stage++;
  return (Stage)stage;
}

Stage stage_from_prefix(String prefix) {
  unsigned stage = 0;
  while (stage < STAGE_COUNT && !(prefix.size && string_is(prefix, stages[stage].prefix)))
    stage++;
  return (Stage)stage;
}

const char *stage_list(Context *context, StageMask mask) {
  Buffer list = {.context = context};
  for (mask &= STAGES_ALL; mask; mask &= mask - 1) {
    if (list.size)
      buffer_text(&list, mask & (mask - 1) ? ", " : " or ");
    buffer_text(&list, stage_name(trailing_zeros(mask)));
  }
  const char *text = list.size ? arena_string(&context->arena, buffer_as_string(&list)).data : "no";
  buffer_free(&list);
  return text;
}

Version shader_model_dxil_version(Version shader_model) {
  return VERSION(1, version_minor(shader_model == SHADER_MODEL_OFFLINE ? SHADER_MODEL_LATEST : shader_model));
}

Version shader_model_first_validator(Version shader_model) {
  return shader_model == SHADER_MODEL_OFFLINE ? VERSION(0, 0) : shader_model_dxil_version(shader_model);
}

Version stage_first_shader_model(uint32_t stage) {
  return VERSION(6, stage < STAGE_COUNT ? stages[stage].first_minor : 0);
}

bool profile_exists(Profile profile) {
  return profile_is_offline(profile) ||
         (stage_prefix(profile.stage) && profile.shader_model >= stage_first_shader_model(profile.stage) &&
          profile.shader_model <= SHADER_MODEL_LATEST);
}

// Finds the text among the names of the profiles that exist and of the preview ones.
static bool find_profile(String text, Profile *found) {
  size_t prefix_size = 0;
  while (prefix_size < text.size && text.data[prefix_size] != '_')
    prefix_size++;
  Profile profile = {stage_from_prefix((String){text.data, prefix_size}), SHADER_MODEL_FIRST};
  for (; profile.stage != STAGE_INVALID && profile.shader_model <= SHADER_MODEL_OFFLINE;
       profile.shader_model++) {
    bool known = profile_exists(profile) || profile.shader_model == SHADER_MODEL_PREVIEW;
    ProfileName name = profile_name(profile);
    if (known && string_is(text, name.text)) {
      *found = profile;
      return true;
    }
  }
  return false;
}

bool profile_parse(String text, Profile *profile) {
  return find_profile(text, profile) && profile_exists(*profile);
}

bool profile_require(Context *context, Profile profile) {
  if (profile_is_offline(profile))
    return context_fail(context, DXK_UNSUPPORTED,
                        "lib_6_x is for offline linking only: its files can be read and listed, but not "
                        "compiled or validated");
  if (profile_exists(profile))
    return true;
  ProfileName name = profile_name(profile);
  if (profile.shader_model == SHADER_MODEL_PREVIEW)
    return context_fail(context, DXK_UNSUPPORTED, "%s is not supported: shader model 6.10 is a preview; %s",
                        name.text, accepted_profiles);
  return context_fail(context, DXK_UNSUPPORTED, "there is no profile %s; %s", name.text, accepted_profiles);
}

bool profile_require_text(Context *context, String text, Profile *profile) {
  if (find_profile(text, profile))
    return profile_require(context, *profile);
  return context_fail(context, DXK_UNSUPPORTED, "there is no profile '%.*s'; %s", SHOW(text),
                      accepted_profiles);
}

ProfileName profile_name(Profile profile) {
  ProfileName name = {"lib_6_x"};
  const char *prefix = stage_prefix(profile.stage);
  if (profile_is_offline(profile))
    return name;
  uint32_t major = version_major(profile.shader_model), minor = version_minor(profile.shader_model);
  if (prefix && major < 10 && minor < 10) { // snprintf() would be a fiftieth of a shader's reflection
    size_t size = strlen(prefix);
    memcpy(name.text, prefix, size);
    memcpy(name.text + size, (char[]){'_', (char)('0' + major), '_', (char)('0' + minor), '\0'}, 5);
  } else {
    (void)snprintf(name.text, sizeof name.text, "%.15s_%u_%u", prefix ? prefix : stage_name(profile.stage),
                   major, minor);
  }
  return name;
}
