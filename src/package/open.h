// Finds the program in what people hand to a tool: a container, a debug file, a program part or bare bitcode.
#ifndef DXK_PACKAGE_OPEN_H
#define DXK_PACKAGE_OPEN_H

#include "container/container.h"

typedef struct OpenShader {
  Container container; // without parts, unless the input is a container or a debug file
  Program program;     // only its bitcode, if that is bare
  const char *part;    // the program's part, for messages; or NULL
  Bytes reflection;    // the bitcode of STAT, if it holds a program
} OpenShader;

// Takes ILDB over DXIL if `debug`, and otherwise only in its absence. Fails the context if there is no
// program.
bool package_open(Context *context, Bytes input, bool debug, OpenShader *shader);

#endif
