// Rules on which parts a container has, and on each part that follows from the module.
#include "container/rdat.h"
#include "container/root_signature.h"
#include "container/signature.h"
#include "container/small_parts.h"
#include "package/package.h"
#include "validate/families.h"

void report_differences(Validator *validator, Rule rule, uint32_t part, const Differences *differences) {
  String place = place_of_part(validator, part);
  for (uint32_t index = 0; index < differences->count; index++) {
    const Difference *difference = &differences->items[index];
    finding_in(validator, rule, place, "%.*s is %.*s, but the module calls for %.*s", SHOW(difference->field),
               SHOW(difference->found), SHOW(difference->expected));
  }
  if (differences->total > differences->count || !differences->count)
    finding_in(validator, rule, place, "%u more fields differ",
               (unsigned)(differences->total - differences->count));
}

void report_problem(Validator *validator, Rule rule, uint32_t part, const Problem *problem) {
  finding_in(validator, rule, place_of_part(validator, part), "at byte %u: %.*s", (unsigned)problem->offset,
             SHOW(problem->text));
}

static bool has_patch_signature(const Model *model) {
  return stage_in(model->stage, STAGE_BIT(HULL) | STAGE_BIT(DOMAIN) | STAGE_BIT(MESH));
}

static void check_signature(Validator *validator, const Part *part) {
  SignatureKind kind = part->name == PART_ISG1   ? SIGNATURE_INPUT
                       : part->name == PART_OSG1 ? SIGNATURE_OUTPUT
                                                 : SIGNATURE_PATCH;
  if (kind == SIGNATURE_PATCH && !has_patch_signature(validator->model)) {
    finding_in(validator, RULE_CONTAINER_PART_MATCHES, place_of_part(validator, part->name),
               "only hull, domain and mesh shaders have this signature");
    return;
  }
  Buffer expected = {.context = validator->context};
  Differences differences = {.context = validator->context};
  if (package_signature(validator->model, kind, &expected) &&
      !signature_compare(&differences, buffer_as_bytes(&expected), part->data))
    report_differences(validator, RULE_CONTAINER_PART_MATCHES, part->name, &differences);
  buffer_free(&expected);
}

static const char *feature_name(unsigned bit) {
  const ShaderFlagInfo *info = shader_feature_info(bit);
  return info ? info->feature_name : "an unknown feature";
}

static void check_features(Validator *validator, const Part *part) {
  uint64_t expected = shader_features(validator->model->flags), found = 0;
  Problem problem = {};
  if (!features_decode(validator->context, part->data, &found, &problem))
    report_problem(validator, RULE_CONTAINER_PART_MATCHES, part->name, &problem);
  else if (found != expected)
    report_bits(validator, RULE_CONTAINER_PART_MATCHES, place_of_part(validator, part->name), expected, found,
                feature_name);
}

static void check_program_header(Validator *validator, const Part *part) {
  Program program;
  if (program_decode(validator->context, part, &program, nullptr) &&
      VERSION(program.major, program.minor) != validator->model->shader_model)
    finding_in(validator, RULE_SM_PROGRAM_VERSION, place_of_part(validator, part->name),
               "the header says shader model %u.%u, but the module says %u.%u", (unsigned)program.major,
               (unsigned)program.minor, SHOW_VERSION(validator->model->shader_model));
}

static void check_hash(Validator *validator, const Part *part) {
  ShaderHash hash;
  Problem problem = {};
  if (!shader_hash_decode(validator->context, part->data, &hash, &problem))
    report_problem(validator, RULE_CONTAINER_PART_INVALID, part->name, &problem);
}

static void check_compiler_version(Validator *validator, const Part *part) {
  CompilerVersion version;
  Problem problem = {};
  if (!compiler_version_decode(validator->context, part->data, &version, &problem))
    report_problem(validator, RULE_CONTAINER_PART_INVALID, part->name, &problem);
}

static void check_runtime_data(Validator *validator, const Part *part) {
  Problem problem = {};
  Buffer expected = {.context = validator->context};
  Differences differences = {.context = validator->context};
  if (!package_read_subobjects(validator->model, part->data, &problem))
    report_problem(validator, RULE_CONTAINER_PART_MATCHES, part->name, &problem);

  else if (package_rdat(validator->model, &validator->analysis, &expected) &&
           !rdat_compare(&differences, buffer_as_bytes(&expected), part->data))
    report_differences(validator, RULE_CONTAINER_PART_MATCHES, part->name, &differences);
  buffer_free(&expected);
}

void validate_root_signature(Validator *validator, const Part *part, const Psv *psv, uint32_t stage) {
  Context *context = validator->context;
  Rule rule = RULE_CONTAINER_ROOT_SIGNATURE_INCOMPATIBLE;
  RootSignature signature;
  Problem problem = {};
  bool passed = false;
  uint32_t errors = context->error_count;
  if (!root_signature_decode(context, part->data, &signature, &problem))
    report_problem(validator, rule, part->name, &problem);
  else if (signature.version > ROOT_VERSION_1_1 && !validator->options.allow_root_signature_1_2)
    finding_in(validator, rule, place_of_part(validator, part->name),
               "a signed container takes root signature version 1.0 or 1.1, not 1.2");
  else if (!psv)
    passed = root_signature_check(context, &signature, rule_name(rule));

  else
    passed = root_signature_check_shader(context, &signature, stage, psv, rule_name(rule));
  if (!passed && context->error_count == errors)
    finding_in(validator, rule, place_of_part(validator, part->name),
               "the root signature could not be checked");
}

typedef enum Presence { FORBIDDEN, ALLOWED, REQUIRED } Presence;

static const struct KnownPart {
  uint32_t name;
  Presence in_shader, in_library;
  void (*check)(Validator *validator, const Part *part);
} known_parts[] = {
    {PART_SFI0, REQUIRED, ALLOWED, check_features},
    {PART_ISG1, REQUIRED, FORBIDDEN, check_signature},
    {PART_OSG1, REQUIRED, FORBIDDEN, check_signature},
    {PART_PSG1, ALLOWED, FORBIDDEN, check_signature},
    {PART_PSV0, REQUIRED, FORBIDDEN, nullptr},
    {PART_RTS0, ALLOWED, FORBIDDEN, nullptr},
    {PART_RDAT, FORBIDDEN, REQUIRED, check_runtime_data},
    {PART_VERS, FORBIDDEN, ALLOWED, check_compiler_version},
    {PART_STAT, ALLOWED, ALLOWED, nullptr},
    {PART_HASH, ALLOWED, ALLOWED, check_hash},
    {PART_DXIL, REQUIRED, REQUIRED, check_program_header},
    {PART_ILDB, ALLOWED, ALLOWED, check_program_header},
    {PART_ILDN, ALLOWED, ALLOWED, nullptr},
    {PART_RDEF, ALLOWED, ALLOWED, nullptr},
    {PART_PRIV, ALLOWED, ALLOWED, nullptr},
};

static Presence presence_of(const Model *model, const struct KnownPart *known) {
  if (model_is_library(model))
    return known->in_library;
  if (known->name == PART_PSG1 && has_patch_signature(model) &&
      model_entry(model)->signatures[SIGNATURE_PATCH].count)
    return REQUIRED;
  return known->in_shader;
}

void validate_parts(Validator *validator, const Container *container) {
  const Model *model = validator->model;
  const char *owner = model_is_library(model) ? "library" : "shader";
  bool seen[COUNT_OF(known_parts)] = {};
  for (uint32_t index = 0; index < container->parts.count; index++) {
    const Part *part = &container->parts.items[index];
    size_t row = 0;
    while (row < COUNT_OF(known_parts) && known_parts[row].name != part->name)
      row++;
    if (row == COUNT_OF(known_parts) || presence_of(model, &known_parts[row]) == FORBIDDEN) {
      finding(validator, RULE_CONTAINER_PART_INVALID, "a %s's container cannot have a part named %s", owner,
              part_name(part->name).text);
    } else if (seen[row]) {
      finding(validator, RULE_CONTAINER_PART_REPEATED, "the container has more than one %s part",
              part_name(part->name).text);
    } else {
      seen[row] = true;
      if (known_parts[row].check)
        known_parts[row].check(validator, part);
    }
  }
  for (size_t row = 0; row < COUNT_OF(known_parts); row++)
    if (!seen[row] && presence_of(model, &known_parts[row]) == REQUIRED)
      finding(validator, RULE_CONTAINER_PART_MISSING, "the container has no %s part, which this %s needs",
              part_name(known_parts[row].name).text, owner);
  const Part *signature = container_find(container, PART_RTS0), *psv = container_find(container, PART_PSV0);
  Psv derived;
  if (!psv || model_is_library(model))
    return;
  validate_psv(validator, psv, &derived);
  if (signature && context_ok(validator->context))
    validate_root_signature(validator, signature, &derived, model->stage);
}
