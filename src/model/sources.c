#include "model/sources.h"

#include "ir/metadata.h"

enum { CONTENTS, DEFINES, MAIN_FILE, ARGUMENTS, LIST_COUNT };

static const char *const names[LIST_COUNT][2] = {{"dx.source.contents", "llvm.dbg.contents"},
                                                 {"dx.source.defines", "llvm.dbg.defines"},
                                                 {"dx.source.mainFileName", "llvm.dbg.mainFileName"},
                                                 {"dx.source.args", "llvm.dbg.args"}};

static IrNamedMetadata find_list(const IrModule *module, unsigned list) {
  const IrNamedMetadata *named = ir_named_metadata(module, string_from(names[list][0]));
  if (!named)
    named = ir_named_metadata(module, string_from(names[list][1]));
  return named ? *named : (IrNamedMetadata){};
}

static String string_at(const IrModule *module, IrMetadata node, uint32_t index) {
  return ir_md_as_string(module, ir_md_operand(module, node, index));
}

static const String *read_strings(const IrModule *module, unsigned list, uint32_t *count) {
  IrNamedMetadata named = find_list(module, list);
  IrMetadata node = named.count ? named.operands[0] : 0;
  String *strings = NEW(module->context, String, ir_md_count(module, node));
  *count = strings ? ir_md_count(module, node) : 0;
  for (uint32_t index = 0; index < *count; index++)
    strings[index] = string_at(module, node, index);
  return strings;
}

bool model_read_sources(const IrModule *module, ModelSources *sources) {
  IrNamedMetadata contents = find_list(module, CONTENTS);
  IrNamedMetadata main_file = find_list(module, MAIN_FILE);
  ModelSourceFile *files = NEW(module->context, ModelSourceFile, contents.count);
  *sources = (ModelSources){.main_file = string_at(module, main_file.count ? main_file.operands[0] : 0, 0),
                            .files = files,
                            .file_count = files ? contents.count : 0};
  for (uint32_t index = 0; index < contents.count && files; index++)
    files[index] = (ModelSourceFile){string_at(module, contents.operands[index], 0),
                                     string_at(module, contents.operands[index], 1)};
  sources->defines = read_strings(module, DEFINES, &sources->define_count);
  sources->arguments = read_strings(module, ARGUMENTS, &sources->argument_count);
  return context_ok(module->context);
}

void model_remove_sources(IrModule *module) {
  for (unsigned list = 0; list < LIST_COUNT; list++) {
    ir_remove_named_metadata(module, string_from(names[list][0]));
    ir_remove_named_metadata(module, string_from(names[list][1]));
  }
  ir_remove_named_metadata(module, STRING("dx.binding.table"));
}
