// Rules on the module's versions, target, named metadata and flags.
#include "validate/families.h"

static void check_version(Validator *validator, String name, const char *what, Version latest) {
  const IrNamedMetadata *named = ir_named_metadata(validator->module, name);
  uint64_t major = 0, minor = 0;
  if (!named || !named->count)
    return;
  // The model keeps only 32 bits of each number.
  ir_md_as_integer(validator->module, ir_md_operand(validator->module, named->operands[0], 0), &major);
  ir_md_as_integer(validator->module, ir_md_operand(validator->module, named->operands[0], 1), &minor);
  if (major != version_major(latest) || minor > version_minor(latest))
    finding_in(validator, RULE_META_VERSION_SUPPORTED, name,
               "%s version %llu.%llu is not one of 1.0 to %u.%u%s", what, (unsigned long long)major,
               (unsigned long long)minor, SHOW_VERSION(latest),
               major || minor ? "" : "; 0.0 marks a module that is not meant to be validated");
}

static void check_versions(Validator *validator) {
  const Model *model = validator->model;
  check_version(validator, STRING("dx.valver"), "validator", VALIDATOR_LATEST);
  check_version(validator, STRING("dx.version"), "DXIL", shader_model_dxil_version(SHADER_MODEL_LATEST));
  Version needed = shader_model_dxil_version(model->shader_model);
  if (model->dxil_version != needed)
    finding_in(validator, RULE_SM_DXIL_VERSION, STRING("dx.version"),
               "shader model %u.%u is DXIL %u.%u, not %u.%u", SHOW_VERSION(model->shader_model),
               SHOW_VERSION(needed), SHOW_VERSION(model->dxil_version));
}

static void check_names(Validator *validator) {
  static const char *const known[] = {"llvm.ident",         "dx.version",     "dx.valver",
                                      "dx.shaderModel",     "dx.resources",   "dx.entryPoints",
                                      "dx.typeAnnotations", "dx.viewIdState", "dx.dxrPayloadAnnotations",
                                      "llvm.module.flags",  "dx.targetTypes"};
  for (uint32_t index = 0; index < validator->module->named_metadata.count; index++) {
    String name = validator->module->named_metadata.items[index].name;
    size_t position = 0;
    while (position < COUNT_OF(known) && !string_is(name, known[position]))
      position++;
    if (position == COUNT_OF(known))
      finding(validator, RULE_META_KNOWN, "the program may not have named metadata !%.*s", SHOW(name));
  }
}

static void check_annotation_lists(Validator *validator) {
  String name = STRING("dx.typeAnnotations");
  const IrNamedMetadata *lists = ir_named_metadata(validator->module, name);
  if (!lists || validator->model->dxil_version < VERSION(1, 2))
    return;
  for (uint32_t index = 0; index < lists->count; index++) {
    uint64_t tag = 0;
    ir_md_as_integer(validator->module, ir_md_operand(validator->module, lists->operands[index], 0), &tag);
    if (ir_md_count(validator->module, lists->operands[index]) < 3 || tag > TAG_FUNCTION_ANNOTATIONS)
      finding_in(
          validator, RULE_META_WELL_FORMED, name,
          "list %u must be tag 0 and at least one annotated struct, or tag 1 and at least one function",
          (unsigned)index);
  }
}

static void check_wave_size_node(Validator *validator, bool is_range, IrMetadata node) {
  const IrModule *module = validator->module;
  String place = STRING("dx.entryPoints");
  Version model = validator->model->shader_model;
  bool has_single_size = model == VERSION(6, 6) || model == VERSION(6, 7);
  if (is_range && has_single_size)
    finding_in(validator, RULE_SM_WAVE_SIZE_RANGE_NEEDS_SM68_PLUS, place,
               "a wave size range (tag %d) needs shader model 6.8, not %u.%u", TAG_WAVE_SIZE_RANGE,
               SHOW_VERSION(model));
  if (!is_range && !has_single_size)
    finding_in(validator, RULE_SM_WAVE_SIZE_NEEDS_SM66_OR67, place,
               "a single wave size (tag %d) exists only in shader models 6.6 and 6.7, not %u.%u",
               TAG_WAVE_SIZE, SHOW_VERSION(model));
  if (ir_md_count(module, node) != (is_range ? 3U : 1U))
    finding_in(validator,
               is_range ? RULE_SM_WAVE_SIZE_RANGE_EXPECTS_THREE_PARAMS : RULE_SM_WAVE_SIZE_EXPECTS_ONE_PARAM,
               place, "the wave size node %s should be %s", text_metadata(&validator->excerpts, node).data,
               is_range ? "!{i32 minimum, i32 maximum, i32 preferred}" : "!{i32 size}");
}

static void check_wave_size_tags(Validator *validator) {
  const IrModule *module = validator->module;
  const IrNamedMetadata *entries = ir_named_metadata(module, STRING("dx.entryPoints"));
  if (!entries || !stage_in(validator->model->stage, STAGE_BIT(COMPUTE) | STAGE_BIT(LIBRARY)))
    return;
  for (uint32_t index = 0; index < entries->count; index++) {
    IrMetadata list = ir_md_operand(module, entries->operands[index], 4);
    bool seen = false;
    for (uint32_t at = 0; at < ir_md_count(module, list); at += 2) {
      uint64_t tag = 0;
      ir_md_as_integer(module, ir_md_operand(module, list, at), &tag);
      if (tag != TAG_WAVE_SIZE && tag != TAG_WAVE_SIZE_RANGE)
        continue;
      if (seen)
        finding_in(validator, RULE_SM_WAVE_SIZE_TAG_DUPLICATE, STRING("dx.entryPoints"),
                   "entry point %u states its wave size twice", (unsigned)index);
      seen = true;
      check_wave_size_node(validator, tag == TAG_WAVE_SIZE_RANGE, ir_md_operand(module, list, at + 1));
    }
  }
}

void validate_metadata(Validator *validator) {
  if (validator->model->passed_over.size)
    finding(validator, RULE_META_WELL_FORMED, "%.*s", SHOW(validator->model->passed_over));
  check_versions(validator);
  if (!string_is(validator->module->triple, "dxil-ms-dx"))
    finding(validator, RULE_META_TARGET, "the target triple is \"%.*s\", not \"dxil-ms-dx\"",
            SHOW(validator->module->triple));
  check_names(validator);
  check_annotation_lists(validator);
  check_wave_size_tags(validator);
}

void report_bits(Validator *validator, Rule rule, String place, uint64_t expected, uint64_t found,
                 const char *(*describe)(unsigned bit)) {
  for (uint64_t differing = expected ^ found; differing; differing &= differing - 1) {
    unsigned bit = trailing_zeros(differing);
    finding_in(validator, rule, place, "%s (0x%llx) is %s; expected 0x%llx, found 0x%llx", describe(bit),
               1ULL << bit, found >> bit & 1 ? "set, but the module does not call for it" : "missing",
               (unsigned long long)expected, (unsigned long long)found);
  }
}

static const char *flag_name(unsigned bit) {
  return shader_flag_info(bit)->name;
}

void validate_flags(Validator *validator) {
  const Model *model = validator->model;
  ShaderFlags unchecked = ~FLAGS_CHECKED;
  // These validators also took the flag from subobjects, which have left the module by now.
  if (model_validator_from(model, 5) && !model_validator_from(model, 8))
    unchecked |= model->flags & FLAG_BIT(RAYTRACING_1_1);
  ShaderFlags expected = (validator->analysis.flags & ~unchecked) | (model->flags & unchecked);
  if (expected != model->flags)
    report_bits(validator, RULE_META_FLAGS_USAGE, STRING("module flags"), expected, model->flags, flag_name);
}
