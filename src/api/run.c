// The public call that executes a compute shader.
#include "dxilkit/run.h"

#include "api/result.h"
#include "bitcode/bitcode.h"
#include "exec/exec.h"
#include "validate/validate.h"

static void run(Context *context, Bytes bytes, const uint32_t groups[3], const dxk_run_options *options) {
  Container container = CONTAINER_EMPTY;
  if (!validate_container(context, bytes, (ValidateOptions){.errors_only = true}) ||
      !container_read(context, bytes, &container, nullptr))
    return;
  const Part *code = container_find(&container, PART_DXIL),
             *root_part = container_find(&container, PART_RTS0);
  if (!code) {
    context_fail(context, DXK_UNSUPPORTED, "the container holds no DXIL program");
    return;
  }
  Program program;
  RootSignature root;
  if (!program_decode(context, code, &program, nullptr) ||
      (root_part && !root_signature_decode(context, root_part->data, &root, nullptr)))
    return;
  Model model;
  IrModule *module = bitcode_read(context, program.bitcode, "DXIL", 0);
  if (module && model_read(&model, module))
    exec_dispatch(&model, root_part ? &root : nullptr, groups, options);
}

dxk_result dxk_run(dxk_bytes container, uint32_t x, uint32_t y, uint32_t z, const dxk_run_options *options) {
  dxk_run_options settings = options ? *options : (dxk_run_options){};
  Context context;
  if (api_begin(&context, settings.allocator, container))
    run(&context, container, (uint32_t[]){x, y, z}, &settings);
  return api_finish(&context, nullptr);
}
