#include "bitcode/bitcode.h"
#include "container/small_parts.h"
#include "model/counters.h"
#include "model/dependencies.h"
#include "package/open.h"
#include "package/package.h"
#include "reflect/reflector.h"

static_assert((unsigned)DXK_BINDING_SRV == CLASS_SRV && (unsigned)DXK_BINDING_UAV == CLASS_UAV &&
                  (unsigned)DXK_BINDING_CBUFFER == CLASS_CBUFFER &&
                  (unsigned)DXK_BINDING_SAMPLER == CLASS_SAMPLER,
              "the public classes are DXIL's");

enum { FIRST_VALIDATOR_WITH_USAGE = 5 };

static bool may_keep(Reflector *reflector, uint64_t size) {
  return WITHIN_LIMIT(reflector->context, REFLECTION_SIZE, reflector->size += size) &&
         context_ok(reflector->context);
}

void *reflect_keep(Reflector *reflector, size_t count, size_t size) {
  if (!may_keep(reflector, (uint64_t)count * size))
    return nullptr;
  return arena_zeroed(&reflector->context->kept, count, size);
}

const char *reflect_text(Reflector *reflector, String text) {
  return text.size && may_keep(reflector, text.size + 1) ? arena_string(&reflector->context->kept, text).data
                                                         : "";
}

dxk_bytes reflect_bytes(Reflector *reflector, Bytes bytes) {
  return (dxk_bytes){(const uint8_t *)reflect_text(reflector, bytes_as_string(bytes)), bytes.size};
}

dxk_word reflect_word(uint32_t value, const char *name_of(uint32_t value)) {
  const char *name = name_of(value);
  return (dxk_word){value, name ? name : "Invalid"};
}

dxk_reflected_flags reflect_flags(Reflector *reflector, uint64_t mask, bool features) {
  dxk_reflected_flag *items = KEEP(reflector, dxk_reflected_flag, count_bits(mask));
  size_t count = 0;
  for (uint64_t rest = mask; items && rest; rest &= rest - 1) {
    unsigned bit = trailing_zeros(rest);
    const ShaderFlagInfo *info = features ? shader_feature_info(bit) : shader_flag_info(bit);
    items[count++] = (dxk_reflected_flag){bit,
                                          !info      ? ""
                                          : features ? info->feature_name
                                                     : info->name,
                                          info ? info->description : ""};
  }
  return (dxk_reflected_flags){mask, items, count};
}

static void describe_binding(Reflector *reflector, const ModelResource *resource, uint32_t position,
                             dxk_binding *binding) {
  bool typed = resource_is_typed(resource->kind);
  *binding = (dxk_binding){
      .name = reflect_text(reflector, resource->name),
      .resource_class = reflect_word(resource->resource_class, resource_class_name),
      .kind = reflect_word(resource->kind, resource_kind_name),
      .id = resource->id,
      .space = resource->space,
      .first_register = resource->lower_bound,
      .count = resource->range_size,
      .component = reflect_word(typed ? resource->component_type : 0, component_type_name),
      .sample_count = resource->sample_count,
      .feedback = resource_is_feedback(resource->kind)
                      ? reflect_word(resource->feedback_type, feedback_type_name)
                      : (dxk_word){0, ""},
      .stride = resource->kind == RESOURCE_STRUCTURED_BUFFER ? resource->stride : 0,
      .size = (uint32_t)align_up(resource->size, 16),
      .comparison = resource->resource_class == CLASS_SAMPLER && resource->sampler_kind == SAMPLER_COMPARISON,
      .has_counter = resource->has_counter,
      .globally_coherent = resource->globally_coherent,
      .reorder_coherent = resource->reorder_coherent,
      .rasterizer_ordered = resource->rasterizer_ordered,
      .atomic64 = resource->atomic64};
  if (typed)
    binding->component_count =
        properties_component_count(model_resource_properties(reflector->model.module, resource));
  if (!resource->name.size)
    reflector->result->missing |= DXK_MISSING_NAMES;
  if (resource->kind == RESOURCE_CBUFFER || resource->kind == RESOURCE_TBUFFER ||
      resource->kind == RESOURCE_STRUCTURED_BUFFER)
    reflect_variables(reflector, resource, position, binding);
}

static void describe_bindings(Reflector *reflector) {
  static const ResourceClass order[] = {CLASS_CBUFFER, CLASS_SAMPLER, CLASS_SRV, CLASS_UAV};
  const ModelResources *resources = reflector->model.resources;
  uint32_t count = 0;
  for (size_t i = 0; i < COUNT_OF(order); i++) {
    reflector->first_binding[order[i]] = count;
    count += resources[order[i]].count;
  }
  dxk_binding *bindings = KEEP(reflector, dxk_binding, count);
  for (unsigned group = 0; bindings && group < RESOURCE_CLASS_COUNT; group++)
    for (uint32_t i = 0; i < resources[group].count; i++)
      describe_binding(reflector, &resources[group].items[i], i,
                       &bindings[reflector->first_binding[group] + i]);
  reflector->result->bindings = bindings;
  reflector->result->binding_count = count;
}

static void describe_subobjects(Reflector *reflector) {
  const Model *model = &reflector->model;
  dxk_subobject *subobjects = KEEP(reflector, dxk_subobject, model->subobjects.count);
  for (uint32_t i = 0; subobjects && i < model->subobjects.count; i++) {
    const ModelSubobject *source = &model->subobjects.items[i];
    const char **exports = KEEP(reflector, const char *, source->export_count);
    for (uint32_t j = 0; exports && j < source->export_count; j++)
      exports[j] = reflect_text(reflector, source->exports[j]);
    subobjects[i] =
        (dxk_subobject){.name = reflect_text(reflector, source->name),
                        .kind = reflect_word(source->kind, subobject_kind_name),
                        .flags = source->flags,
                        .max_payload_size = source->max_payload_size,
                        .max_attribute_size = source->max_attribute_size,
                        .max_recursion_depth = source->max_recursion_depth,
                        .root_signature = reflect_bytes(reflector, source->root_signature),
                        .associated = reflect_text(reflector, source->associated),
                        .exports = exports,
                        .export_count = source->export_count,
                        .hit_group_type = reflect_word(source->hit_group_type, hit_group_type_name),
                        .any_hit = reflect_text(reflector, source->any_hit),
                        .closest_hit = reflect_text(reflector, source->closest_hit),
                        .intersection = reflect_text(reflector, source->intersection)};
  }
  reflector->result->subobjects = subobjects;
  reflector->result->subobject_count = model->subobjects.count;
}

static bool has_counters(const IrModule *module) {
  return ir_named_metadata(module, STRING("dx.counters")) != nullptr;
}

// Counts the code of `program`, if there is one, where the compiler did not.
static void describe_statistics(Reflector *reflector, const IrModule *program) {
  bool recorded = has_counters(reflector->model.module);
  if (!recorded && !program) {
    reflector->result->missing |= DXK_MISSING_STATISTICS;
    return;
  }
  Counters counters =
      recorded ? model_read_counters(reflector->model.module) : model_count_instructions(program);
  dxk_statistic *statistics = KEEP(reflector, dxk_statistic, COUNTER_COUNT);
  for (unsigned i = 0; statistics && i < COUNTER_COUNT; i++)
    statistics[i] = (dxk_statistic){model_counter_name((Counter)i), counters.values[i]};
  reflector->result->statistics = statistics;
  reflector->result->statistic_count = COUNTER_COUNT;
}

static dxk_version_number version_number(Version version) {
  return (dxk_version_number){version_major(version), version_minor(version)};
}

static void describe_module(Reflector *reflector) {
  const Model *model = &reflector->model;
  const IrModule *module = model->module;
  dxk_reflection *result = reflector->result;
  const IrNamedMetadata *producers = ir_named_metadata(module, STRING("llvm.ident"));
  if (producers && producers->count)
    result->producer =
        reflect_text(reflector, ir_md_as_string(module, ir_md_operand(module, producers->operands[0], 0)));
  ProfileName profile = profile_name((Profile){model->stage, model->shader_model});
  result->profile = reflect_text(reflector, string_from(profile.text));
  result->stage = reflect_word(model->stage, stage_name);
  result->shader_model = version_number(model->shader_model);
  result->dxil_version = version_number(model->dxil_version);
  result->flags = reflect_flags(reflector, model->flags, false);
  result->features = reflect_flags(reflector, shader_features(model->flags), true);
  result->group_shared_size = model_group_shared_size(module);
}

static void describe_container(Reflector *reflector, const Container *container, bool thorough) {
  Context *context = reflector->context;
  dxk_reflection *result = reflector->result;
  const Part *part = container_find(container, PART_HASH);
  ShaderHash hash;
  if (part && shader_hash_decode(context, part->data, &hash, nullptr)) {
    Md5Text digits = md5_text(hash.digest);
    result->hash = reflect_text(reflector, string_from(digits.text));
  }
  DebugName name;
  part = container_find(container, PART_ILDN);
  if (part && debug_name_decode(context, part->data, &name, nullptr))
    result->debug_name = reflect_text(reflector, name.name);
  part = container_find(container, PART_RTS0);
  if (part)
    result->root_signature = reflect_bytes(reflector, part->data);
  if (thorough && container->bytes.size)
    result->digest = digest_state_name(digest_state(container->bytes));
}

static IrModule *read_module(Context *context, Bytes bitcode, const char *part, bool with_code) {
  return bitcode_read(context, bitcode, part,
                      BITCODE_TOLERANT | BITCODE_SKIP_LOCAL_NAMES |
                          (with_code ? 0 : BITCODE_SKIP_BODIES | BITCODE_SKIP_LINKAGE));
}

// The version that dx.valver states; a module without one is for validator 1.0.
static dxk_version_number stated_validator(const IrModule *module) {
  const IrNamedMetadata *stated = ir_named_metadata(module, STRING("dx.valver"));
  uint64_t numbers[2] = {1, 0};
  for (uint32_t i = 0; stated && stated->count && i < COUNT_OF(numbers); i++)
    ir_md_as_integer(module, ir_md_operand(module, stated->operands[0], i), &numbers[i]);
  return (dxk_version_number){(uint32_t)numbers[0], (uint32_t)numbers[1]};
}

// For a shader without a reflection module.
static bool read_program_model(Reflector *reflector, const OpenShader *shader, bool with_code) {
  IrModule *module = read_module(reflector->context, shader->program.bitcode, shader->part, with_code);
  if (!module || !model_read(&reflector->model, module))
    return false;
  if (model_validator_from(&reflector->model, FIRST_VALIDATOR_WITH_USAGE))
    return true;
  if (!with_code)
    return read_program_model(reflector, shader, true);
  reflector->usage_from_code = true;
  reflect_find_reads(reflector);
  model_derive_usage(&reflector->model);
  return context_ok(reflector->context);
}

// Reads the module that describes the shader: STAT if that will do, and otherwise the program. If `thorough`,
// stores the program, with its code unless the instructions are counted already.
static bool read_model(Reflector *reflector, const OpenShader *shader, bool thorough, IrModule **program) {
  Context *context = reflector->context;
  const Container *container = &shader->container;
  // A library's functions are described by RDAT, which can only be derived from the code.
  bool underived = !container->bytes.size ||
                   (shader->program.kind == STAGE_LIBRARY && !container_find(container, PART_RDAT));
  if (underived || !shader->reflection.size) {
    // The hash came with the validator whose metadata says what is used, so without one the code is needed.
    bool read =
        read_program_model(reflector, shader, thorough || underived || !container_find(container, PART_HASH));
    *program = read && thorough ? reflector->model.module : nullptr;
    return read;
  }
  IrModule *module = read_module(context, shader->reflection, "STAT", false);
  if (!module || !model_read(&reflector->model, module))
    return false;
  *program =
      thorough ? read_module(context, shader->program.bitcode, shader->part, !has_counters(module)) : nullptr;
  return context_ok(context);
}

static Bytes runtime_data(Reflector *reflector, const Container *container) {
  Model *model = &reflector->model;
  const Part *part = container_find(container, PART_RDAT);
  Buffer derived = {.context = reflector->context};
  ModelAnalysis analysis;
  if (part) {
    model->subobjects.count = 0;
    package_read_subobjects(model, part->data, nullptr);
    return part->data;
  }
  if (model_analyse(model, &analysis))
    package_rdat(model, &analysis, &derived);
  return buffer_as_bytes(&derived);
}

const dxk_reflection *reflect_shader(Context *context, Bytes input, const dxk_reflect_options *options) {
  Reflector reflector = {.context = context, .scratch.context = context};
  dxk_reflection *result = reflector.result = KEEP(&reflector, dxk_reflection, 1);
  if (!result)
    return nullptr;
  *result = (dxk_reflection){.profile = "",
                             .stage = reflect_word(STAGE_INVALID, stage_name),
                             .producer = "",
                             .hash = "",
                             .debug_name = "",
                             .digest = ""};
  OpenShader shader;
  if (!package_open(context, input, options->no_program ? OPEN_WITHOUT_PROGRAM : 0, &shader))
    return nullptr;
  describe_container(&reflector, &shader.container, options->thorough);
  IrModule *program;
  if (!shader.program.bitcode.size) {
    result->missing = DXK_MISSING_PROGRAM;
  } else if (read_model(&reflector, &shader, options->thorough, &program)) {
    describe_module(&reflector);
    describe_bindings(&reflector);
    describe_statistics(&reflector, program);
    if (program)
      result->validator_version = stated_validator(program);
    bool library = model_is_library(&reflector.model);
    reflect_functions(&reflector,
                      library ? runtime_data(&reflector, &shader.container) : (Bytes){nullptr, 0});
    describe_subobjects(&reflector);
  }
  return context_ok(context) ? result : nullptr;
}
