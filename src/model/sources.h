// The source text and compiler arguments that a module with debug information carries.
#ifndef DXK_MODEL_SOURCES_H
#define DXK_MODEL_SOURCES_H

#include "ir/module.h"

typedef struct ModelSourceFile {
  String name, text;
} ModelSourceFile;

typedef struct ModelSources {
  String main_file;
  const ModelSourceFile *files;
  const String *defines, *arguments;
  uint32_t file_count, define_count, argument_count;
} ModelSources;

// Reads dx.source.*, or their older names. What is missing or misshapen is empty. Returns context_ok().
bool model_read_sources(const IrModule *module, ModelSources *sources);

void model_remove_sources(IrModule *module);

#endif
