// Checks that a module is well-formed IR: types, operands, phis, dominance, attributes, globals and metadata.
//
// For DXIL these are the rules of LLVM 3.7's reader and verifier. Modern IR may also have phis and selects of
// resource handles. Passes, analyses and the writer may rely on a module that has passed.
#ifndef DXK_IR_VERIFY_H
#define DXK_IR_VERIFY_H

#include "ir/body.h"

// The first thing found wrong.
typedef struct IrFault {
  const char *text;           // lives as long as the context
  const IrFunction *function; // or NULL
  IrValue instruction;        // in that function, or 0
  // All else is sound, and only the links between debug nodes are wrong. That is no reason to refuse a
  // listing, since DXC does not verify what it writes into ILDB.
  bool harmless;
} IrFault;

// True if the module is well-formed. Otherwise either `fault->text` is set, or the context has failed for
// lack of memory or at a limit. A fault does not touch the context's status.
bool ir_verify(IrModule *module, IrFault *fault);

// The same, but a fault that is not harmless fails the context as DXK_MALFORMED, naming the function and the
// instruction's number.
bool ir_verify_or_fail(IrModule *module);

#endif
