// Turns DXIL text, as dxk_disassemble() and DXC print it, into a container.
#ifndef DXILKIT_ASSEMBLE_H
#define DXILKIT_ASSEMBLE_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dxk_assemble_options {
  const dxk_allocator *allocator;

  // The container that the text came from, or empty. The result gets the same parts, and from it what text
  // cannot hold: root signature, subobjects, reflection, compiler version and private data. Shader flags and
  // ViewID state that an edit has outdated are brought up to date, with a note.
  dxk_bytes like;

  // Write just what the text says, valid or not, and leave the container unsigned.
  bool no_validate;
} dxk_assemble_options;

// `text` may also be bare DXIL bitcode. The output is a validated, signed container.
DXK_API dxk_result dxk_assemble(dxk_bytes text, const dxk_assemble_options *options);

#ifdef __cplusplus
}
#endif
#endif
