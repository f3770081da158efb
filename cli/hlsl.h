// Turns HLSL into LLVM IR by running clang 22 with dxilkit's own hlsl.h.
#ifndef DXK_CLI_HLSL_H
#define DXK_CLI_HLSL_H

#include "cli.h"

// Whether the name ends in .hlsl, in any letter case.
bool hlsl_is_source(const char *path);

// The name that -E gives, or "main".
const char *hlsl_entry(const Arguments *arguments);

// Takes the options of `compile`. Stores the IR as text, for cli_release(). clang's diagnostics go straight
// to standard error. Returns an exit status, after printing what went wrong.
int hlsl_translate(const Arguments *arguments, const char *path, dxk_bytes *ir);

#endif
