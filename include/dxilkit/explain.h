// Says what DXIL's ops, flags and validation rules mean.
#ifndef DXILKIT_EXPLAIN_H
#define DXILKIT_EXPLAIN_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dxk_explain_options {
  const dxk_allocator *allocator;
} dxk_explain_options;

// The input is a name in any letter case: an op ("Sin"), an op's function ("dx.op.unary.f32"), a flag, a
// feature or a rule. Or it is a number, explained as an opcode and as a mask of flags; or "ops", "flags",
// "rules" or "limits" for a whole table. The output is text. An unknown name gives DXK_INVALID.
DXK_API dxk_result dxk_explain(dxk_bytes name, const dxk_explain_options *options);

#ifdef __cplusplus
}
#endif
#endif
