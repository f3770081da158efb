// Validates DXIL by the rules of Microsoft's validator, and signs what passes.
//
// A result's status is DXK_OK only if every check ran to its end and none failed. DXK_INVALID, DXK_MALFORMED
// and DXK_UNSUPPORTED refuse the input; any other status says nothing about it. The messages are the
// findings.
#ifndef DXILKIT_VALIDATE_H
#define DXILKIT_VALIDATE_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dxk_validate_scope {
  DXK_VALIDATE_CONTAINER,      // a container with a DXIL program, or with only a root signature
  DXK_VALIDATE_ROOT_SIGNATURE, // only a container's root signature, alone or against its shader's bindings
  DXK_VALIDATE_MODULE          // bare bitcode, which cannot be signed
} dxk_validate_scope;

typedef struct dxk_validate_options {
  const dxk_allocator *allocator;
  dxk_validate_scope scope;
  bool strict;             // warnings are errors, and so is a zero, bypass or preview digest
  bool errors_only;        // unless strict: skip the checks that only give warnings or notes
  bool ignore_digest;      // accept any stored digest, as signing always does
  dxk_bytes debug_bitcode; // the module with debug information, for source lines, if no ILDB part has it
} dxk_validate_options;

// The output is empty.
DXK_API dxk_result dxk_validate(dxk_bytes input, const dxk_validate_options *options);

// The output is a copy of the container with the right digest.
DXK_API dxk_result dxk_sign(dxk_bytes input, const dxk_validate_options *options);

// Writes the digest into the container if it is valid, and otherwise changes nothing. The output is empty.
DXK_API dxk_result dxk_sign_in_place(uint8_t *container, size_t size, const dxk_validate_options *options);

#ifdef __cplusplus
}
#endif
#endif
