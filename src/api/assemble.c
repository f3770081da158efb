#include "dxilkit/assemble.h"

#include "api/result.h"
#include "bitcode/bitcode.h"
#include "ir/verify.h"
#include "package/package.h"
#include "text/parse.h"
#include "validate/validate.h"

static IrModule *read_module(Context *context, Bytes input, bool verify) {
  if (container_has_magic(input)) {
    context_fail(context, DXK_UNSUPPORTED,
                 "this is a container already; the assembler takes its disassembly");
    return nullptr;
  }
  if (!bitcode_has_magic(input))
    return text_parse_with(context, bytes_as_string(input),
                           (TextParseOptions){.dialect = IR_DIALECT_DXIL, .verify = verify});
  IrModule *module = bitcode_read(context, input, nullptr, 0);
  return module && (!verify || ir_verify_or_fail(module)) ? module : nullptr;
}

static bool has_nameless_resource(const Model *model) {
  for (uint32_t resource_class = 0; resource_class < RESOURCE_CLASS_COUNT; resource_class++)
    for (uint32_t index = 0; index < model->resources[resource_class].count; index++)
      if (!model->resources[resource_class].items[index].name.size)
        return true;
  return false;
}

// Takes the next line off the text, and gives it without the blanks around it.
static String take_line(String *text) {
  const char *end = memchr(text->data, '\n', text->size);
  String line = {text->data, end ? (size_t)(end - text->data) : text->size};
  *text = string_skip(*text, line.size + 1);
  while (line.size && (uint8_t)line.data[line.size - 1] <= ' ')
    line.size--;
  while (line.size && (uint8_t)line.data[0] <= ' ')
    line = string_skip(line, 1);
  return line;
}

static void warn_of_loss(Context *context, uint32_t line, const char *what) {
  context_report(
      context, DXK_WARNING, nullptr, (Place){.line = line, .column = 1},
      "the listing shows that its container had %s, which text cannot hold; pass that container as "
      "the original (--like) to lose nothing",
      what);
}

// A listing's opening comments describe other parts of its container too.
static void warn_of_losses(Context *context, String text, const Model *model) {
  enum { ELSEWHERE, BINDINGS_HEADER, BINDINGS } section = ELSEWHERE;
  bool lacks_names = has_nameless_resource(model);
  bool lacks_layouts = !model->annotations.structs.count;
  if (string_starts_with(text, STRING("\xEF\xBB\xBF")))
    text = string_skip(text, 3);
  for (uint32_t number = 1; text.size; number++) {
    String line = take_line(&text);
    if (line.size && line.data[0] != ';')
      return;
    if (string_is(line, "; Subobjects:") && !model->subobjects.count)
      warn_of_loss(context, number, "subobjects");
    if (string_starts_with(line, STRING("; shader debug name: ")) && !package_has_debug_info(model->module))
      warn_of_loss(context, number, "a debug name");
    if (string_is(line, ";") && section == BINDINGS)
      section = ELSEWHERE;
    bool shows_name = section == BINDINGS && line.size > 2 && line.data[2] != ' ';
    bool shows_layout =
        line.size > 14 && string_starts_with(string_skip(line, line.size - 14), STRING("; Offset:"));
    if ((lacks_names && shows_name) || (lacks_layouts && shows_layout)) {
      warn_of_loss(context, number, "reflection (the names and layouts of resources)");
      lacks_names = lacks_layouts = false;
    }
    if (string_is(line, "; Resource Bindings:"))
      section = BINDINGS_HEADER;
    else if (section == BINDINGS_HEADER && string_starts_with(line, STRING("; ---")))
      section = BINDINGS;
  }
}

static void assemble(Context *context, Bytes input, const dxk_assemble_options *options, Buffer *output) {
  if (options->like.size && !options->like.data) {
    context_fail(context, DXK_MISUSE, "the original has a size but no data");
    return;
  }
  IrModule *module = read_module(context, input, !options->no_validate);
  Model model;
  if (!module || !(options->no_validate ? model_read_leniently : model_read)(&model, module))
    return;
  if (options->no_validate && model.passed_over.size)
    context_report(context, DXK_WARNING, nullptr, (Place){}, "the derived parts may be incomplete: %s",
                   model.passed_over.data);
  if (!options->like.size && !bitcode_has_magic(input))
    warn_of_losses(context, bytes_as_string(input), &model);
  if (options->like.size && !options->no_validate)
    package_refresh_metadata(&model);
  PackageOptions parts = {.reflection = true, .debug = true, .like = options->like};
  if (package_module(&model, &parts, output) && !options->no_validate)
    validate_and_sign(context, output->data, output->size, (ValidateOptions){.errors_only = true});
}

dxk_result dxk_assemble(dxk_bytes text, const dxk_assemble_options *options) {
  static const dxk_assemble_options defaults = {};
  options = options ? options : &defaults;
  Context context;
  Buffer output = {.context = &context};
  if (api_begin(&context, options->allocator, text))
    assemble(&context, text, options, &output);
  return api_finish(&context, &output);
}
