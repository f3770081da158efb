#include "dxilkit/compile.h"

#include "api/result.h"
#include "bitcode/bitcode.h"
#include "ir/verify.h"
#include "lower/lower.h"
#include "package/package.h"
#include "text/parse.h"
#include "text/print.h"
#include "validate/validate.h"

const char *dxk_compile_pass(size_t index) {
  return lower_pass_name(index);
}

static bool check_pass_name(Context *context, const char *name) {
  Buffer known = {.context = context};
  for (size_t index = 0; lower_pass_name(index); index++) {
    if (strcmp(name, lower_pass_name(index)) == 0)
      return true;
    buffer_format(&known, "%s%s", index ? ", " : "", lower_pass_name(index));
  }
  return context_fail(context, DXK_MISUSE, "there is no pass '%s'; the passes are %.*s", name,
                      SHOW(buffer_as_string(&known)));
}

static bool read_options(Context *context, const dxk_compile_options *options, LowerOptions *lower) {
  *lower = (LowerOptions){string_from(options->profile), string_from(options->entry), .debug = options->debug,
                          .stop_after = string_from(options->stop_after)};
  if (options->like.size && !options->like.data)
    return context_fail(context, DXK_MISUSE, "the original has a size but no data");
  for (uint32_t minor = 0; options->validator_version && minor <= version_minor(VALIDATOR_LATEST); minor++)
    if (string_is(arena_format(&context->arena, "1.%u", (unsigned)minor), options->validator_version))
      lower->validator = VERSION(1, minor);
  if (options->validator_version && !lower->validator)
    return context_fail(context, DXK_MISUSE, "the validator version must be from 1.0 to %u.%u, not '%s'",
                        SHOW_VERSION(VALIDATOR_LATEST), options->validator_version);
  return !options->stop_after || check_pass_name(context, options->stop_after);
}

static IrModule *read_module(Context *context, Bytes input, bool keep_names) {
  if (container_has_magic(input)) {
    context_fail(context, DXK_UNSUPPORTED,
                 "this is a container already; dis --modern turns it into IR that can be compiled");
    return nullptr;
  }
  if (!bitcode_has_magic(input))
    return text_parse_with(context, bytes_as_string(input),
                           (TextParseOptions){IR_DIALECT_MODERN, !keep_names, .verify = true});
  IrModule *module = bitcode_read(context, input, nullptr,
                                  BITCODE_ALLOW_MODERN | (keep_names ? 0 : BITCODE_SKIP_LOCAL_NAMES));
  if (module && module->dialect == IR_DIALECT_DXIL)
    context_fail(context, DXK_UNSUPPORTED,
                 "this is LLVM 3.7 bitcode, which is DXIL already; asm puts it in a container");
  return context_ok(context) && ir_verify_or_fail(module) ? module : nullptr;
}

static void compile(Context *context, Bytes input, const dxk_compile_options *options, bool keep_names,
                    Buffer *output) {
  LowerOptions lower;
  Model model;
  IrModule *module =
      read_options(context, options, &lower) ? read_module(context, input, keep_names) : nullptr;
  if (!module || !lower_module(module, &lower, &model))
    return;
  if (options->text || options->stop_after)
    text_print(module, nullptr, output);
  Buffer unused = {.context = context}, *container = options->text ? &unused : output;
  PackageOptions parts = {.reflection = true, .debug = options->debug, .like = options->like};
  if (!options->stop_after && package_module(&model, &parts, container))
    validate_and_sign(context, container->data, container->size, (ValidateOptions){.errors_only = true});
}

static dxk_result attempt(Bytes input, const dxk_compile_options *options, bool keep_names) {
  Context context;
  Buffer output = {.context = &context};
  if (api_begin(&context, options->allocator, input))
    compile(&context, input, options, keep_names, &output);
  return api_finish(&context, &output);
}

// The names of values cost time and memory and matter only where an instruction is shown, so they are read
// only on a second attempt, when the first has met something that it cannot lower.
dxk_result dxk_compile(dxk_bytes ir, const dxk_compile_options *options) {
  static const dxk_compile_options defaults = {};
  options = options ? options : &defaults;
  dxk_result result = attempt(ir, options, options->stop_after != nullptr);
  if (result.status != DXK_UNSUPPORTED || options->stop_after)
    return result;
  dxk_result_free(&result);
  return attempt(ir, options, true);
}
