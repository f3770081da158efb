// Executes a compute shader on the CPU.
#ifndef DXK_EXEC_EXEC_H
#define DXK_EXEC_EXEC_H

#include "container/root_signature.h"
#include "dxilkit/run.h"
#include "model/model.h"

// The model must be that of a valid shader. `root` is its root signature, or NULL. Returns context_ok().
bool exec_dispatch(const Model *model, const RootSignature *root, const uint32_t groups[3],
                   const dxk_run_options *options);

#endif
