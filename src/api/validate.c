#include "dxilkit/validate.h"

#include "api/result.h"
#include "validate/validate.h"

// Begins the context. Returns context_ok().
static bool begin(Context *context, Bytes input, const dxk_validate_options *given, bool signing,
                  ValidateOptions *options) {
  dxk_validate_options chosen = given ? *given : (dxk_validate_options){};
  *options = (ValidateOptions){.strict = chosen.strict,
                               .errors_only = chosen.errors_only,
                               .ignore_digest = chosen.ignore_digest,
                               .root_signature_only = chosen.scope == DXK_VALIDATE_ROOT_SIGNATURE,
                               .debug_bitcode = chosen.debug_bitcode};
  if (!api_begin(context, chosen.allocator, input))
    return false;
  if ((unsigned)chosen.scope > DXK_VALIDATE_MODULE)
    return context_fail(context, DXK_MISUSE, "the scope is not a dxk_validate_scope");
  if (signing && chosen.scope == DXK_VALIDATE_MODULE)
    return context_fail(context, DXK_MISUSE, "only a container can be signed");
  if (!chosen.debug_bitcode.data && chosen.debug_bitcode.size)
    return context_fail(context, DXK_MISUSE, "the debug bitcode has a size but no data");
  return WITHIN_LIMIT(context, INPUT_SIZE, chosen.debug_bitcode.size);
}

dxk_result dxk_validate(dxk_bytes input, const dxk_validate_options *given) {
  Context context;
  ValidateOptions options;
  if (begin(&context, input, given, false, &options))
    (given && given->scope == DXK_VALIDATE_MODULE ? validate_bitcode : validate_container)(&context, input,
                                                                                           options);
  return api_finish(&context, nullptr);
}

dxk_result dxk_sign(dxk_bytes input, const dxk_validate_options *given) {
  Context context;
  ValidateOptions options;
  Buffer copy = {.context = &context};
  if (begin(&context, input, given, true, &options))
    buffer_append(&copy, input.data, input.size);
  if (context_ok(&context))
    validate_and_sign(&context, copy.data, copy.size, options);
  return api_finish(&context, &copy);
}

dxk_result dxk_sign_in_place(uint8_t *container, size_t size, const dxk_validate_options *given) {
  Context context;
  ValidateOptions options;
  if (begin(&context, (Bytes){container, size}, given, true, &options))
    validate_and_sign(&context, container, size, options);
  return api_finish(&context, nullptr);
}
