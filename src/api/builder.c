// A builder's life from options to container, and the checks on what callers pass.
#include "api/builder.h"

#include "api/result.h"
#include "container/root_signature.h"
#include "ir/verify.h"
#include "model/dependencies.h"
#include "model/packing.h"
#include "opt/opt.h"
#include "package/package.h"
#include "validate/validate.h"

bool builder_misuse(dxk_builder *builder, const char *format, ...) {
  Place place = {.name = string_from(builder->call)};
  if (builder->code.function)
    place.name = arena_format(&builder->context.arena, "%s, in function %.*s", builder->call,
                              SHOW(builder->code.function->symbol.name));
  va_list arguments;
  va_start(arguments, format);
  context_fail_list(&builder->context, DXK_MISUSE, place, format, arguments);
  va_end(arguments);
  return false;
}

bool builder_enter(dxk_builder *builder, const char *call) {
  if (!builder || !builder_ok(builder))
    return false;
  builder->call = call;
  return true;
}

bool builder_enter_block(dxk_builder *builder, const char *call) {
  return builder_enter(builder, call) &&
         (builder->block_is_open ||
          builder_misuse(builder, builder->code.function
                                      ? "the block has ended; call dxk_begin_block() first"
                                      : "no function has begun; call dxk_begin_entry() first"));
}

IrType builder_type(dxk_builder *builder, dxk_type type, const char *what) {
  if (type != DXK_VOID && type < builder->types.count)
    return builder->types.items[type];
  builder_misuse(builder, "%s is %s", what,
                 type == DXK_VOID ? "DXK_VOID" : "not one of this builder's types");
  return 0;
}

IrValue builder_value(dxk_builder *builder, dxk_value value, const char *what) {
  IrValue known = value.id < builder->values.count ? builder->values.items[value.id] : 0;
  if (LIKELY(known && (value.id >= builder->first_value || ir_is_constant(known))))
    return known;
  builder_misuse(builder, "%s is %s", what,
                 known ? "a value of another function" : "not one of this builder's values");
  return 0;
}

IrValue builder_typed(dxk_builder *builder, dxk_value value, IrType type, const char *what) {
  IrValue known = builder_value(builder, value, what);
  if (!known || builder_type_of(builder, known) == type)
    return known;
  builder_misuse(builder, "%s must have type %s, but has type %s", what, ir_type_text(builder->module, type),
                 ir_type_text(builder->module, builder_type_of(builder, known)));
  return 0;
}

String builder_name(dxk_builder *builder, const char *name) {
  String text = string_from(name);
  if (!text.size)
    builder_misuse(builder, "a name is needed");
  if (string_starts_with(text, STRING("dx.")) || string_starts_with(text, STRING("llvm.")))
    builder_misuse(builder, "the name '%.*s' has a prefix that DXIL reserves", SHOW(text));
  return arena_string(&builder->context.arena, text);
}

bool builder_list(dxk_builder *builder, const void *items, size_t count, const char *what) {
  if (count && !items)
    builder_misuse(builder, "the %s have a count but no data", what);
  return builder_ok(builder) && WITHIN_LIMIT(&builder->context, OPERANDS, count);
}

uint32_t builder_choose(dxk_builder *builder, const char *name, const char *(*name_of)(uint32_t),
                        uint32_t first, uint32_t end, const char *what) {
  String wanted = string_from(name);
  for (uint32_t number = first; number < end && wanted.size; number++) {
    const char *known = name_of(number);
    if (known && ascii_lower(*known) == ascii_lower(*name) &&
        string_equal_ignoring_case(string_from(known), wanted))
      return number;
  }
  Buffer names = {.context = &builder->context};
  for (uint32_t number = first; number < end; number++)
    if (name_of(number))
      buffer_format(&names, "%s%s", names.size ? ", " : "", name_of(number));
  builder_misuse(builder, "%s is '%.*s', but must be one of %s", what, SHOW(wanted),
                 arena_string(&builder->context.arena, buffer_as_string(&names)).data);
  return first;
}

dxk_value builder_publish(dxk_builder *builder, IrValue value) {
  bool added = builder_ok(builder) && VECTOR_PUSH(&builder->context, &builder->values, value);
  return (dxk_value){added ? builder->values.count - 1 : 0};
}

static const char *validator_name(uint32_t minor) {
  static const char *const names[] = {"1.0", "1.1", "1.2", "1.3", "1.4", "1.5",
                                      "1.6", "1.7", "1.8", "1.9", "1.10"};
  return minor < COUNT_OF(names) ? names[minor] : nullptr;
}

static void read_root_signature(dxk_builder *builder, const char *text) {
  RootSignature signature;
  Buffer bytes = {.context = &builder->context};
  if (model_is_library(&builder->model))
    builder_misuse(builder, "a library has no root signature of its own");
  else if (root_signature_parse(&builder->context, string_from(text), ROOT_VERSION_1_1, &signature))
    root_signature_encode(&signature, &bytes);
  builder->model.root_signature = buffer_as_bytes(&bytes);
}

static void configure(dxk_builder *builder, const dxk_builder_options *options) {
  static const IrType scalars[] = {IR_VOID, IR_I1,   IR_I8,    IR_I16,   IR_I32,
                                   IR_I64,  IR_HALF, IR_FLOAT, IR_DOUBLE};
  Context *context = &builder->context;
  Profile profile;
  IrModule *module = builder->module = ir_module_create(context, IR_DIALECT_DXIL);
  if (!module || !profile_require_text(context, string_from(options->profile), &profile))
    return;
  uint32_t needed = version_minor(shader_model_first_validator(profile.shader_model));
  uint32_t validator = options->validator_version
                           ? builder_choose(builder, options->validator_version, validator_name, needed,
                                            version_minor(VALIDATOR_LATEST) + 1, "the validator version")
                           : MAXIMUM(needed, 8);
  if (options->native_16_bit_types && profile.shader_model < VERSION(6, 2))
    builder_misuse(builder, "native 16-bit types need shader model 6.2");
  module->triple = STRING("dxil-ms-dx");
  module->data_layout =
      options->native_16_bit_types ? STRING(IR_NATIVE_LAYOUT) : STRING(IR_MIN_PRECISION_LAYOUT);
  ir_layout_begin(&builder->layout, module, module->data_layout);
  model_begin(&builder->model, module, profile, VERSION(1, validator));
  builder->model.flags = (options->native_16_bit_types ? FLAG_BIT(NATIVE_LOW_PRECISION) : 0) |
                         (options->all_resources_bound ? FLAG_BIT(ALL_RESOURCES_BOUND) : 0);
  builder->model.resources_may_alias = options->resources_may_alias;
  builder->ops = (OpDeclarations){.module = module, .native_16_bit = options->native_16_bit_types};
  builder->code.module = module;
  builder->pack_optimized = options->pack_optimized;
  for (size_t index = 0; index < COUNT_OF(scalars); index++)
    VECTOR_PUSH(context, &builder->types, scalars[index]);
  VECTOR_PUSH(context, &builder->values, 0);
  if (options->root_signature)
    read_root_signature(builder, options->root_signature);
}

dxk_builder *dxk_builder_create(const dxk_builder_options *options) {
  static const dxk_builder_options defaults = {};
  options = options ? options : &defaults;
  // The builder holds its context, so it cannot be among that context's blocks.
  Context outside;
  context_begin(&outside, options->allocator);
  dxk_builder *builder = outside.allocator.resize
                             ? outside.allocator.resize(outside.allocator.user, nullptr, sizeof *builder)
                             : nullptr;
  context_end(&outside);
  if (!builder)
    return nullptr;
  *builder = (dxk_builder){.call = __func__};
  context_begin(&builder->context, options->allocator);
  configure(builder, options);
  return builder;
}

dxk_status dxk_builder_status(const dxk_builder *builder) {
  return builder ? builder->context.status : DXK_OUT_OF_MEMORY;
}

static void release(dxk_builder *builder, dxk_allocator allocator) {
  allocator.resize(allocator.user, builder, 0);
}

void dxk_builder_abandon(dxk_builder *builder) {
  if (!builder)
    return;
  dxk_allocator allocator = builder->context.allocator;
  context_end(&builder->context);
  release(builder, allocator);
}

static bool complete_entries(dxk_builder *builder) {
  Model *model = &builder->model;
  if (!model->entries.count && !model_is_library(model))
    return builder_misuse(builder, "the shader has no entry point");
  for (uint32_t index = 0; index < model->entries.count && builder_ok(builder); index++) {
    ModelEntry *entry = &model->entries.items[index];
    if (entry->stage == STAGE_HULL && !entry->tessellation.patch_function)
      return builder_misuse(builder, "the hull shader %.*s has no patch constant function",
                            SHOW(entry->name));
    for (uint32_t kind = 0; kind < SIGNATURE_KIND_COUNT; kind++)
      model_pack_signature(&builder->context, &entry->signatures[kind],
                           builder->pack_optimized ? PACK_OPTIMIZED : PACK_PREFIX_STABLE,
                           model_uses_min_precision(model));
  }
  return builder_ok(builder);
}

// What the calls could not see: values that do not dominate their uses, and phis that miss a predecessor.
static bool verify(dxk_builder *builder) {
  IrFault fault = {};
  if (ir_verify(builder->module, &fault))
    return true;
  String name = fault.function ? fault.function->symbol.name : STRING("the module");
  return fault.text && builder_misuse(builder, "in %.*s: %s", SHOW(name), fault.text);
}

// The metadata keeps alive all that it names, so it is written before dead symbols go.
static bool legalize(dxk_builder *builder) {
  IrModule *module = builder->module;
  if (!model_write(&builder->model) || (builder->functions.count && !opt_inline(module)))
    return false;
  for (uint32_t index = 0; index < module->functions.count && builder_ok(builder); index++) {
    IrFunction *function = module->functions.items[index];
    if (ir_has_body(function) && (!builder->has_locals || opt_promote(module, function)) &&
        opt_make_reducible(module, function))
      opt_remove_dead_code(module, function);
  }
  return builder_ok(builder) && opt_remove_dead_symbols(module);
}

static void finish(dxk_builder *builder, Buffer *output) {
  Model *model = &builder->model;
  if (!builder_end_function(builder) || !complete_entries(builder) || !verify(builder) || !legalize(builder))
    return;
  model_derive_usage(model);
  if (model_update_flags(model) && model_derive_dependencies(model) && model_write(model) &&
      package_module(model, &(PackageOptions){.reflection = true}, output))
    validate_and_sign(&builder->context, output->data, output->size, (ValidateOptions){.errors_only = true});
}

dxk_result dxk_builder_finish(dxk_builder *builder) {
  if (!builder) {
    static const dxk_message message = {DXK_ERROR, "", "", "out of memory: there is no builder", "", 0, 0};
    return (dxk_result){.status = DXK_OUT_OF_MEMORY, .messages = &message, .message_count = 1};
  }
  dxk_allocator allocator = builder->context.allocator;
  Buffer output = {.context = &builder->context};
  if (builder_enter(builder, __func__))
    finish(builder, &output);
  dxk_result result = api_finish(&builder->context, &output);
  release(builder, allocator);
  return result;
}
