// Turns a DXIL shader into text.
#ifndef DXILKIT_DISASSEMBLE_H
#define DXILKIT_DISASSEMBLE_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dxk_listing_format {
  DXK_LISTING_DXC,    // what `dxc -dumpbin` prints
  DXK_LISTING_CODE,   // the same without the comments at the top; works even if parts or metadata are damaged
  DXK_LISTING_MODERN, // IR that LLVM 22 reads and dxk_compile() takes back
  DXK_LISTING_DOT     // control-flow graphs for Graphviz
} dxk_listing_format;

typedef struct dxk_disassemble_options {
  const dxk_allocator *allocator;
  dxk_listing_format format;
  const char *function; // for DXK_LISTING_DOT: the one function to draw; NULL draws all
  bool colour;          // add ANSI colours; a graph has none
} dxk_disassemble_options;

// The input is a container, a debug file (.pdb), the content of a DXIL part, or bare LLVM 3.7 bitcode. It
// need not be valid. Where there is a program with debug information (ILDB), that is the one listed.
DXK_API dxk_result dxk_disassemble(dxk_bytes input, const dxk_disassemble_options *options);

#ifdef __cplusplus
}
#endif
#endif
