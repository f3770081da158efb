// Settles what to compile for: the profile, the validator version, the chosen flags and the entry points.
#include "ir/attributes.h"
#include "ir/pointees.h"
#include "lower/lowering.h"

// Takes the text up to the next `separator` off the front of `*rest`.
static String take_field(String *rest, char separator) {
  const char *end = rest->size ? memchr(rest->data, separator, rest->size) : nullptr;
  String field = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
  *rest = string_skip(*rest, field.size + 1);
  return field;
}

// Reads exactly `count` decimal numbers.
static bool read_numbers(String text, char separator, uint32_t *numbers, size_t count) {
  for (size_t index = 0; index < count; index++) {
    String field = take_field(&text, separator);
    if (!field.size || field.size > 9)
      return false;
    numbers[index] = 0;
    for (size_t at = 0; at < field.size; at++) {
      if (field.data[at] < '0' || field.data[at] > '9')
        return false;
      numbers[index] = numbers[index] * 10 + (uint32_t)(field.data[at] - '0');
    }
  }
  return !text.size;
}

// A triple such as dxilv1.6-pc-shadermodel6.6-compute.
static bool profile_from_triple(Context *context, String triple, Profile *profile) {
  String rest = triple, architecture = take_field(&rest, '-');
  take_field(&rest, '-');
  String system = take_field(&rest, '-'), model = string_skip(system, strlen("shadermodel"));
  uint32_t version[2] = {6, version_minor(SHADER_MODEL_OFFLINE)};
  profile->stage = stage_from_name(rest);
  if (!string_starts_with(architecture, STRING("dxil")) ||
      !string_starts_with(system, STRING("shadermodel")) ||
      !(string_is(model, "6.x") || read_numbers(model, '.', version, 2)) || profile->stage == STAGE_INVALID)
    return context_fail(context, DXK_UNSUPPORTED,
                        "the target triple \"%.*s\" names no shader model and stage; expected one like "
                        "dxil-pc-shadermodel6.6-compute, or a profile such as -T cs_6_6",
                        SHOW(triple));
  profile->shader_model = VERSION(version[0], version[1]);
  return profile_require(context, *profile);
}

static bool choose_validator(Lowering *lowering, Version stated) {
  Model *model = lowering->model;
  Version needed = shader_model_first_validator(model->shader_model);
  // clang states 1.8 whatever the shader model, so a version in the input is only a lower bound.
  model->validator_version =
      lowering->options->validator ? lowering->options->validator : MAXIMUM(stated, needed);
  if (model->validator_version < needed || model->validator_version > VALIDATOR_LATEST)
    return context_fail(lowering->context, DXK_UNSUPPORTED,
                        "shader model %u.%u needs a validator from %u.%u to %u.%u, not %u.%u",
                        SHOW_VERSION(model->shader_model), SHOW_VERSION(needed),
                        SHOW_VERSION(VALIDATOR_LATEST), SHOW_VERSION(model->validator_version));
  return true;
}

static Version stated_validator(Lowering *lowering) {
  const IrModule *module = lowering->module;
  const IrNamedMetadata *named = ir_named_metadata(module, STRING("dx.valver"));
  uint64_t major = 1, minor = 8;
  if (named &&
      (named->count != 1 || !ir_md_as_integer(module, ir_md_operand(module, named->operands[0], 0), &major) ||
       !ir_md_as_integer(module, ir_md_operand(module, named->operands[0], 1), &minor)))
    context_fail(lowering->context, DXK_MALFORMED, "dx.valver must be one node of two integers");
  return major || minor ? VERSION(major, minor) : VERSION(1, 8);
}

static bool has_module_flag(const IrModule *module, const char *name) {
  const IrNamedMetadata *flags = ir_named_metadata(module, STRING("llvm.module.flags"));
  uint64_t value = 0;
  for (uint32_t index = 0; flags && index < flags->count; index++)
    if (string_is(ir_md_as_string(module, ir_md_operand(module, flags->operands[index], 1)), name))
      ir_md_as_integer(module, ir_md_operand(module, flags->operands[index], 2), &value);
  return value != 0;
}

static String attribute_text(const IrModule *module, const IrFunction *function, const char *key) {
  const IrAttribute *attribute = ir_find_string_attribute(
      ir_attributes(module, function->attributes, IR_SLOT_FUNCTION), string_from(key));
  return attribute ? attribute->text : (String){};
}

static bool read_group_shape(Lowering *lowering, ModelEntry *entry) {
  String threads = attribute_text(lowering->module, entry->function, "hlsl.numthreads");
  String waves = attribute_text(lowering->module, entry->function, "hlsl.wavesize");
  uint32_t sizes[3] = {};
  if (!read_numbers(threads, ',', entry->threads, 3))
    return lower_fail(lowering,
                      "a compute shader needs the attribute \"hlsl.numthreads\"=\"X,Y,Z\"; found \"%.*s\"",
                      SHOW(threads));
  if (waves.size && !read_numbers(waves, ',', sizes, 3))
    return lower_fail(lowering, "\"hlsl.wavesize\" must be \"MINIMUM,MAXIMUM,PREFERRED\"; found \"%.*s\"",
                      SHOW(waves));
  Version needed = sizes[1] ? VERSION(6, 8) : VERSION(6, 6);
  if (waves.size && lowering->model->shader_model < needed)
    return lower_fail(lowering, "a wave size%s needs shader model %u.%u", sizes[1] ? " range" : "",
                      SHOW_VERSION(needed));
  entry->wave_size = (ModelWaveSize){sizes[0], sizes[1], sizes[2]};
  return true;
}

static bool add_entry(Lowering *lowering, IrFunction *function, Stage stage) {
  Model *model = lowering->model;
  const IrTypeInfo *type = ir_type(lowering->module, function->symbol.type);
  lowering->function = function;
  if (stage != STAGE_COMPUTE)
    return lower_fail(lowering,
                      "this is a %s shader, for which clang 22 emits no usable signature; only compute "
                      "shaders compile from its IR, and other stages need DXIL's own dx.* metadata",
                      stage_name(stage));
  if (type->element != IR_VOID || type->count)
    return lower_fail(lowering, "an entry point takes no arguments and returns void");
  ModelEntry entry = model_new_entry(function, function->symbol.name, stage);
  *(model_is_library(model) ? &entry.root_signature : &model->root_signature) =
      lower_root_signature(lowering, function);
  if (ir_has_attribute(lowering->module, function->attributes, IR_ATTRIBUTE_OPTIMIZE_NONE))
    model->flags |= FLAG_BIT(DISABLE_OPTIMIZATIONS);
  return read_group_shape(lowering, &entry) && VECTOR_PUSH(lowering->context, &model->entries, entry);
}

// Adds the function to the model if it is an entry point, and makes it internal unless it is one or is
// exported.
static bool classify_function(Lowering *lowering, IrFunction *function) {
  const Model *model = lowering->model;
  String stage = attribute_text(lowering->module, function, "hlsl.shader"), wanted = lowering->options->entry;
  bool library = model_is_library(model);
  bool is_entry = wanted.size && !library ? string_equal(wanted, function->symbol.name) : stage.size != 0;
  bool exported = library && function->symbol.linkage == IR_EXTERNAL && !function->symbol.visibility;
  function->symbol.linkage = is_entry || exported ? IR_EXTERNAL : IR_INTERNAL;
  if (!is_entry)
    return true;
  lowering->function = function;
  if (!library && stage.size && stage_from_name(stage) != model->stage)
    return lower_fail(lowering, "it is a %.*s shader, but the profile is for a %s shader", SHOW(stage),
                      stage_name(model->stage));
  if (!library && model->entries.count)
    return lower_fail(lowering, "'%.*s' is an entry point too; choose one with -E, or compile a library",
                      SHOW(model_entry(model)->name));
  return add_entry(lowering, function, library ? stage_from_name(stage) : model->stage);
}

static bool find_entries(Lowering *lowering) {
  IrModule *module = lowering->module;
  for (uint32_t index = 0; index < module->functions.count; index++)
    if (ir_has_body(module->functions.items[index]) &&
        !classify_function(lowering, module->functions.items[index]))
      return false;
  lowering->function = nullptr;
  if (model_is_library(lowering->model) || lowering->model->entries.count)
    return true;
  if (lowering->options->entry.size)
    return lower_fail(lowering, "no function named '%.*s' is defined", SHOW(lowering->options->entry));
  return lower_fail(lowering, "no function has the attribute \"hlsl.shader\", so there is no entry point");
}

// Nothing outside the module can reach a variable, and a shader's constructors are called by its entry point.
static void internalize_globals(Lowering *lowering) {
  IrModule *module = lowering->module;
  for (uint32_t index = 0; index < module->globals.count; index++) {
    IrGlobal *global = module->globals.items[index];
    bool runs_when_linked =
        model_is_library(lowering->model) && string_is(global->symbol.name, "llvm.global_ctors");
    if (global->initializer && !runs_when_linked)
      global->symbol.linkage = IR_INTERNAL;
  }
}

// Without native 16-bit types, i16 means "at least 16 bits". That suits a program whose resources or exports
// have the type, but not the i16 that an optimiser narrows i32 arithmetic to, which must wrap exactly.
static bool declares_i16(const IrModule *module) {
  for (IrType type = IR_FIRST_FREE_TYPE; type < module->types.count; type++) {
    const IrTypeInfo *info = ir_type(module, type);
    if (info->kind == IR_TYPE_TARGET && info->count && ir_scalar_type(module, info->members[0]) == IR_I16)
      return true;
  }
  for (uint32_t index = 0; index < module->functions.count; index++) {
    const IrFunction *function = module->functions.items[index];
    const IrTypeInfo *type = ir_type(module, function->symbol.type);
    for (uint64_t at = 0;
         ir_has_body(function) && function->symbol.linkage == IR_EXTERNAL && at <= type->count; at++)
      if (ir_scalar_type(module, at < type->count ? type->members[at] : type->element) == IR_I16)
        return true;
  }
  return false;
}

static bool adopt_dxil_metadata(Lowering *lowering) {
  Model *model = lowering->model;
  if (!model_read(model, lowering->module))
    return false;
  Profile profile = {model->stage, model->shader_model};
  if (lowering->options->profile.size
          ? !profile_require_text(lowering->context, lowering->options->profile, &profile)
          : !profile_require(lowering->context, profile))
    return false;
  if (profile.stage != model->stage)
    return lower_fail(lowering, "dx.shaderModel describes a %s shader, but the profile is for a %s shader",
                      stage_name(model->stage), stage_name(profile.stage));
  model->shader_model = profile.shader_model;
  model->dxil_version = shader_model_dxil_version(profile.shader_model);
  lowering->keeps_i16 = true;
  return choose_validator(lowering, model->validator_version ? model->validator_version : VERSION(1, 8));
}

static bool adopt_triple(Lowering *lowering) {
  IrModule *module = lowering->module;
  Model *model = lowering->model;
  Profile profile = {};
  if (lowering->options->profile.size
          ? !profile_require_text(lowering->context, lowering->options->profile, &profile)
          : !profile_from_triple(lowering->context, module->triple, &profile))
    return false;
  model_begin(model, module, profile, 0);
  bool native = has_module_flag(module, "dx.nativelowprec");
  if (native && profile.shader_model < VERSION(6, 2))
    return lower_fail(lowering,
                      "native 16-bit types (the module flag dx.nativelowprec) need shader model 6.2");
  model->flags |= native ? FLAG_BIT(NATIVE_LOW_PRECISION) : 0;
  model->flags |= has_module_flag(module, "dx.allresourcesbound") ? FLAG_BIT(ALL_RESOURCES_BOUND) : 0;
  model->resources_may_alias = has_module_flag(module, "dx.resmayalias");
  if (!choose_validator(lowering, stated_validator(lowering)) || !find_entries(lowering))
    return false;
  internalize_globals(lowering);
  ir_remove_named_metadata(module, STRING("dx.rootsignatures"));
  lowering->keeps_i16 = native || declares_i16(module);
  return true;
}

bool lower_choose_target(Lowering *lowering) {
  IrModule *module = lowering->module;
  lowering->from_dxil = ir_named_metadata(module, STRING("dx.entryPoints")) != nullptr;
  ir_layout_begin(&lowering->layout, module,
                  module->data_layout.size ? module->data_layout : STRING(IR_NATIVE_LAYOUT));
  if (module->assembly.size)
    return lower_fail(lowering, "DXIL cannot hold module-level assembly");
  ir_restore_pointees(module);
  return context_ok(lowering->context) &&
         (lowering->from_dxil ? adopt_dxil_metadata(lowering) : adopt_triple(lowering));
}
