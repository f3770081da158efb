// Turns HLSL into LLVM IR by running clang 22 with dxilkit's own hlsl.h.
#ifndef DXK_CLI_HLSL_H
#define DXK_CLI_HLSL_H

#include "cli.h"

// The rows that a command adds to its options for hlsl_translate(). It also reads "profile" and "debug".
#define HLSL_OPTIONS                                                                                         \
  {"entry", 'E', "NAME", "HLSL: the entry point (default: main)"},                                           \
      {"define", 'D', "NAME[=VALUE]", "HLSL: define a macro"},                                               \
      {"include", 'I', "FOLDER", "HLSL: search this folder for included files"},                             \
      {"optimize", 'O', "LEVEL", "HLSL: 0 to 3 (default: 2)"},                                               \
      {"enable-16bit-types", 0, NULL, "HLSL: make half, int16_t and uint16_t 16 bits wide"}, {               \
    "clang", 0, "PATH", "HLSL: the clang 22 to run (default: clang-22, then clang)"                          \
  }

// Whether the name ends in .hlsl, in any letter case.
bool hlsl_is_source(const char *path);

// Stores the IR as text, for cli_release(). clang's diagnostics go straight to standard error. Returns an
// exit status, after printing what went wrong.
int hlsl_translate(const Arguments *arguments, const char *path, dxk_bytes *ir);

#endif
