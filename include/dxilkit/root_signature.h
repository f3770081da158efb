// Compiles, prints and checks root signatures.
//
// Where a call takes a root signature as bytes, they are a container with an RTS0 part, or that part alone.
#ifndef DXILKIT_ROOT_SIGNATURE_H
#define DXILKIT_ROOT_SIGNATURE_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dxk_root_signature_version {
  DXK_ROOT_SIGNATURE_DEFAULT, // the version that printed text states, or else 1.1
  DXK_ROOT_SIGNATURE_1_0,
  DXK_ROOT_SIGNATURE_1_1,
  DXK_ROOT_SIGNATURE_1_2
} dxk_root_signature_version;

typedef struct dxk_root_signature_options {
  const dxk_allocator *allocator;
  dxk_bytes shader; // a container whose bindings the root signature must cover, or empty
  // For text:
  dxk_root_signature_version version;
  const char *macro; // the text is HLSL, and this macro's strings are the root signature
  bool part_only;    // compile to the content of RTS0 instead of a signed container
} dxk_root_signature_options;

// Compiles and checks HLSL's root signature language.
DXK_API dxk_result dxk_compile_root_signature(dxk_bytes text, const dxk_root_signature_options *options);

// The output is text that compiles to the same root signature.
DXK_API dxk_result dxk_print_root_signature(dxk_bytes root_signature,
                                            const dxk_root_signature_options *options);

// Takes bytes or text. Without a shader in the options, one that is in the same container is used.
DXK_API dxk_result dxk_check_root_signature(dxk_bytes root_signature,
                                            const dxk_root_signature_options *options);

#ifdef __cplusplus
}
#endif
#endif
