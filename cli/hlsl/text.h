// For reading the lines that clang prints.
#ifndef DXK_CLI_HLSL_TEXT_H
#define DXK_CLI_HLSL_TEXT_H

#include <string.h>

static inline bool starts_with(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

#endif
