// Compiles modern LLVM IR to DXIL.
#ifndef DXILKIT_COMPILE_H
#define DXILKIT_COMPILE_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

// Every string may be NULL.
typedef struct dxk_compile_options {
  const dxk_allocator *allocator;
  const char *profile;           // such as "cs_6_6"; overrides the target triple
  const char *entry;             // picks one of several entry points
  const char *validator_version; // such as "1.6", for an older runtime; overrides dx.valver
  const char *stop_after;        // give the module as text after this pass; see dxk_compile_pass()
  bool text;                     // give the validated DXIL as text, not as a container
  bool debug;                    // keep the input's line information, in an ILDB part
  dxk_bytes like;                // a container to take over the parts from that IR cannot hold
} dxk_compile_options;

// Takes the text or bitcode of LLVM 21 or 22, and gives a validated, signed container.
DXK_API dxk_result dxk_compile(dxk_bytes ir, const dxk_compile_options *options);

// The name of the compiler's pass number `index`, from 0; NULL past the last.
DXK_API const char *dxk_compile_pass(size_t index);

#ifdef __cplusplus
}
#endif
#endif
