// Turns round the links of modern debug information, for the readers of text and of bitcode.
//
// In modern IR a function names its subprogram, which names its unit; in LLVM 3.7 it is the other way round.
#ifndef DXK_IR_DEBUG_LINKS_H
#define DXK_IR_DEBUG_LINKS_H

#include "ir/module.h"

// Both lists hold pairs of nodes. `copies`: a DIGlobalVariableExpression, and the variable that it becomes.
// `members`: a subprogram, and its unit.
void ir_link_debug_nodes(IrModule *module, const IdVector *copies, const IdVector *members);

#endif
