// Variants whose code has one change. Flags and parts are derived anew, so only the change can be at fault.
#include "bitcode/bitcode.h"
#include "code_mutations.h"
#include "harness.h"
#include "ir/verify.h"
#include "package/package.h"

const char *make_variant(Context *context, Bytes original, uint64_t seed, Buffer *variant) {
  IrModule *module = bitcode_read(context, bitcode_of(context, original), nullptr, 0);
  Model model;
  if (!module || !model_read(&model, module) || model.shader_model == SHADER_MODEL_OFFLINE)
    return nullptr;
  const char *change = mutate_code(&model, hash_bytes(seed, original.data, original.size));
  if (!change)
    return nullptr;
  IrFault fault;
  Buffer bitcode = {.context = context};
  bool made = ir_verify(module, &fault)
                  ? package_refresh_metadata(&model) &&
                        package_module(&model, &(PackageOptions){.like = original}, variant)
                  : bitcode_write(module, &bitcode) &&
                        replace_bitcode(original, buffer_as_bytes(&bitcode), false, variant);
  return made ? change : nullptr;
}
