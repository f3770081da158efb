#include "reflect/reflect.h"

#include "api/result.h"

dxk_result dxk_reflect(dxk_bytes input, const dxk_reflect_options *options,
                       const dxk_reflection **reflection) {
  const dxk_reflect_options defaults = {};
  options = options ? options : &defaults;
  Context context;
  const dxk_reflection *described = nullptr;
  if (api_begin(&context, options->allocator, input) && !reflection)
    context_fail(&context, DXK_MISUSE, "dxk_reflect() needs a place for its answer");
  if (context_ok(&context))
    described = reflect_shader(&context, input, options);
  dxk_result result = api_finish(&context, nullptr);
  if (reflection)
    *reflection = result.status == DXK_OK ? described : nullptr;
  return result;
}
