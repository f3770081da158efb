// Moves a shader's resources to other registers and spaces.
#ifndef DXILKIT_REBIND_H
#define DXILKIT_REBIND_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dxk_move {
  const char *from; // a resource's name, or its first register: "t3" (in space 0) or "t3,space1"
  const char *to;   // "t5", "space2" or "t5,space2"; what is left out stays
} dxk_move;

typedef struct dxk_rebind_options {
  const dxk_allocator *allocator;
  const dxk_move *moves; // all at once, so two resources can change places
  size_t move_count;
  bool no_validate; // give an unsigned container, valid or not
} dxk_rebind_options;

// Changes the code, the metadata and every part that follows from them, and keeps the bytes of the others.
// The output is validated and signed.
DXK_API dxk_result dxk_rebind(dxk_bytes container, const dxk_rebind_options *options);

#ifdef __cplusplus
}
#endif
#endif
