// Corrects clang 22's known faults in its unoptimised IR, where they can still be told from what was meant.
#ifndef DXK_CLI_HLSL_REPAIR_H
#define DXK_CLI_HLSL_REPAIR_H

#include "hlsl/clang.h"

// Reads CLANG_EMITTED, and the record layouts in CLANG_PRINTED; writes CLANG_REPAIRED. What cannot be
// corrected is an error in `source`. Clears `*may_optimise` if clang's optimiser would undo a correction.
// Returns an exit status.
int repair_ir(const Clang *clang, const char *source, bool *may_optimise);

#endif
