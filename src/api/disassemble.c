#include "dxilkit/disassemble.h"

#include "api/result.h"
#include "bitcode/bitcode.h"
#include "listing/listing.h"

static bool write_listing(Bytes input, const dxk_disassemble_options *options, Buffer *out) {
  Context *context = out->context;
  if ((unsigned)options->format > DXK_LISTING_DOT)
    return context_fail(context, DXK_MISUSE, "%u is not a listing format", (unsigned)options->format);
  OpenShader shader;
  // Modern text is for changing the code that runs, and could hold little of the debug information.
  if (!package_open(context, input, options->format == DXK_LISTING_MODERN ? 0 : OPEN_DEBUG_PROGRAM, &shader))
    return false;
  IrModule *module = bitcode_read(context, shader.program.bitcode, shader.part, BITCODE_TOLERANT);
  if (!module)
    return false;
  switch (options->format) {
  case DXK_LISTING_DXC:
    if (listing_header(&shader, module, out) && listing_code(module, false, out))
      buffer_char(out, '\n');
    return context_ok(context);
  case DXK_LISTING_CODE: return listing_code(module, false, out);
  case DXK_LISTING_MODERN: return listing_modern(module, out);
  default: return listing_graph(module, string_from(options->function), out);
  }
}

dxk_result dxk_disassemble(dxk_bytes input, const dxk_disassemble_options *options) {
  const dxk_disassemble_options defaults = {};
  options = options ? options : &defaults;
  Context context;
  Buffer text = {.context = &context}, coloured = {.context = &context};
  bool colour = options->colour && options->format != DXK_LISTING_DOT;
  if (api_begin(&context, options->allocator, input) && write_listing(input, options, &text) && colour)
    listing_colour(buffer_as_string(&text), &coloured);
  return api_finish(&context, colour ? &coloured : &text);
}
