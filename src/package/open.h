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

enum {
  OPEN_DEBUG_PROGRAM = 1,  // take ILDB even if there is a DXIL part
  OPEN_WITHOUT_PROGRAM = 2 // a container may have neither, and the bitcode is then empty
};

// Fails the context if there is no program.
bool package_open(Context *context, Bytes input, unsigned options, OpenShader *shader);

#endif
