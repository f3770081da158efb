// Disassembly: DXC's listing with its comments, the same code as modern IR, a flow graph, and colour.
//
// Each function appends to `out` and returns context_ok().
#ifndef DXK_LISTING_LISTING_H
#define DXK_LISTING_LISTING_H

#include "ir/module.h"
#include "package/open.h"

// The comments that precede the code: what the container's parts and the module's metadata say.
bool listing_header(const OpenShader *shader, IrModule *module, Buffer *out);

// The module, with a comment on each op call and source location.
bool listing_code(const IrModule *module, bool modern, Buffer *out);

// The module as IR that LLVM 22 reads and ir_restore_pointees() takes back. Changes the module.
bool listing_modern(IrModule *module, Buffer *out);

// The control-flow graph of the named function for Graphviz; of every function if the name is empty.
bool listing_graph(const IrModule *module, String function, Buffer *out);

// IR text with ANSI colours.
bool listing_colour(String text, Buffer *out);

#endif
