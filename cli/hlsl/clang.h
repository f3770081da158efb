// Runs clang, without a shell, beside a temporary folder that holds dxilkit's HLSL headers.
#ifndef DXK_CLI_HLSL_CLANG_H
#define DXK_CLI_HLSL_CLANG_H

#include "cli.h"

// The files that the steps pass to each other.
typedef enum ClangFile {
  CLANG_PRINTED,
  CLANG_EMITTED,
  CLANG_REPAIRED,
  CLANG_OPTIMISED,
  CLANG_DEPENDENCIES,
  CLANG_FILES
} ClangFile;

typedef struct Clang {
  const char *program; // NULL until one is found
  bool is_checked;     // for its version
  char *folder;
  char *files[CLANG_FILES];
} Clang;

// These return an exit status, after printing what went wrong. Call clang_end() whatever the first gives.
int clang_begin(Clang *clang, const char *program);
void clang_end(Clang *clang);

// `words` ends with NULL, and its first is left for the program. Standard output goes to CLANG_PRINTED.
int clang_run(Clang *clang, const char **words);

// Hands over each line of one of clang's files, until `take` returns an exit status other than 0.
int clang_each_line(const char *path, int (*take)(void *user, char *line), void *user);

// The two strings joined, for free(); NULL after printing an error.
char *clang_join(const char *first, const char *second);

#endif
