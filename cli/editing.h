// What the commands that edit a container share: where the result goes, and the edit itself.
#ifndef DXK_CLI_EDITING_H
#define DXK_CLI_EDITING_H

#include "cli.h"
#include "dxilkit/edit.h"

#define EDITING_OPTIONS                                                                                      \
  {"output", 'o', "FILE", "write to FILE instead of standard output"},                                       \
      {"in-place", 'i', nullptr, "replace the input, whole or not at all"}

// Sets `*output` for cli_write() from EDITING_OPTIONS. Returns an exit status.
int cli_edit_target(const Arguments *arguments, const char *input, const char **output);

// Reads the container at `path`, edits it and writes the result. Returns an exit status.
int cli_edit(const Arguments *arguments, const char *path, const dxk_edit_options *options);

#endif
