#include "dxilkit/root_signature.h"

#include "api/result.h"
#include "container/root_signature.h"
#include "validate/validate.h"

static const dxk_root_signature_options DEFAULTS = {};

// A bare part starts with a small version number, and so with bytes that text does not have.
static bool is_binary(Bytes bytes) {
  return container_has_magic(bytes) || (bytes.size >= 4 && load_u32(bytes.data) < ' ');
}

static bool read_binary(Context *context, Bytes bytes, Container *container, RootSignature *signature) {
  *container = CONTAINER_EMPTY;
  if (!is_binary(bytes))
    return context_fail(context, DXK_MALFORMED, "the input is neither a container nor an RTS0 part");
  if (!container_has_magic(bytes))
    return root_signature_decode(context, bytes, signature, nullptr);
  if (!container_read(context, bytes, container, nullptr))
    return false;
  const Part *part = container_find(container, PART_RTS0);
  if (!part)
    return context_fail(context, DXK_INVALID, "the container has no root signature (no RTS0 part)");
  return root_signature_decode(context, part->data, signature, nullptr);
}

static bool read_text(Context *context, Bytes text, const dxk_root_signature_options *options,
                      RootSignature *signature) {
  uint32_t version = options->version;
  if (version > ROOT_VERSION_1_2)
    return context_fail(context, DXK_MISUSE, "%u is no dxk_root_signature_version", version);
  if (is_binary(text))
    return context_fail(context, DXK_MALFORMED, "the input is compiled already; text was expected");
  return root_signature_parse_hlsl(context, bytes_as_string(text), string_from(options->macro), version,
                                   signature);
}

static bool check_against(Context *context, const RootSignature *signature, const Container *shader) {
  const Part *code = container_find(shader, PART_DXIL), *bindings = container_find(shader, PART_PSV0);
  if (!code || !bindings)
    return context_fail(context, DXK_UNSUPPORTED,
                        "a root signature is checked against a shader's DXIL and PSV0 parts, which libraries "
                        "and legacy shaders lack");
  Program program;
  Psv psv;
  return program_decode(context, code, &program, nullptr) &&
         psv_decode(context, bindings->data, program.kind, &psv, nullptr) &&
         root_signature_check_shader(context, signature, program.kind, &psv, nullptr);
}

static bool check(Context *context, const RootSignature *signature, const Container *own, Bytes shader) {
  Container other;
  if (shader.size && !shader.data)
    return context_fail(context, DXK_MISUSE, "the shader has a size but no data");
  if (shader.size)
    return container_read(context, shader, &other, nullptr) && check_against(context, signature, &other);
  return container_find(own, PART_PSV0) ? check_against(context, signature, own)
                                        : root_signature_check(context, signature, nullptr);
}

static void compile(Context *context, Bytes text, const dxk_root_signature_options *options, Buffer *output) {
  RootSignature signature = {};
  Container container = CONTAINER_EMPTY;
  Buffer part = {.context = context};
  if (!read_text(context, text, options, &signature))
    return;
  root_signature_encode(&signature, options->part_only ? output : &part);
  if (check(context, &signature, &container, options->shader) && !options->part_only &&
      container_add(context, &container, PART_RTS0, buffer_as_bytes(&part)) &&
      container_write(&container, output))
    validate_and_sign(context, output->data, output->size,
                      (ValidateOptions){.errors_only = true, .allow_root_signature_1_2 = true});
}

dxk_result dxk_compile_root_signature(dxk_bytes text, const dxk_root_signature_options *options) {
  Context context;
  Buffer output = {.context = &context};
  options = options ? options : &DEFAULTS;
  if (api_begin(&context, options->allocator, text))
    compile(&context, text, options, &output);
  return api_finish(&context, &output);
}

dxk_result dxk_print_root_signature(dxk_bytes root_signature, const dxk_root_signature_options *options) {
  Context context;
  Buffer output = {.context = &context};
  Container container;
  RootSignature signature = {};
  if (api_begin(&context, options ? options->allocator : nullptr, root_signature) &&
      read_binary(&context, root_signature, &container, &signature))
    root_signature_print(&signature, &output);
  return api_finish(&context, &output);
}

dxk_result dxk_check_root_signature(dxk_bytes root_signature, const dxk_root_signature_options *options) {
  Context context;
  Container container = CONTAINER_EMPTY;
  RootSignature signature = {};
  options = options ? options : &DEFAULTS;
  if (api_begin(&context, options->allocator, root_signature) &&
      (is_binary(root_signature) ? read_binary(&context, root_signature, &container, &signature)
                                 : read_text(&context, root_signature, options, &signature) &&
                                       root_signature_lay_out(&context, &signature)))
    check(&context, &signature, &container, options->shader);
  return api_finish(&context, nullptr);
}
