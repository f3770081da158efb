// Reads LLVM bitcode, 3.7 (DXIL) or modern, into a module, and writes a module as LLVM 3.7 bitcode.
#ifndef DXK_BITCODE_BITCODE_H
#define DXK_BITCODE_BITCODE_H

#include "base/buffer.h"
#include "ir/module.h"

enum {
  // Takes the output of LLVM 21 and 22 too, as a module of IR_DIALECT_MODERN.
  BITCODE_ALLOW_MODERN = 1 << 0,
  // Steps over function bodies. A function that has one gets a single block that holds `unreachable`.
  BITCODE_SKIP_BODIES = 1 << 1,
  // Checks the names of instructions and blocks but does not keep them.
  BITCODE_SKIP_LOCAL_NAMES = 1 << 2,
  // Passes over what DXC's validator refuses but its other tools read: unknown blocks, a wrapper, bytes after
  // the module, and debug information of another version.
  BITCODE_TOLERANT = 1 << 3,
  // For a verdict like DXC's. A reference to metadata that does not exist leads to a node of kind
  // IR_METADATA_NULL, for the verifier to object to if it gets there, and a function's prefix data, prologue
  // data and personality are dropped. Otherwise these are errors.
  BITCODE_VALIDATING = 1 << 4,
  // For reflection, with BITCODE_SKIP_BODIES: also steps over attributes, the names of symbols and the kinds
  // of attachments.
  BITCODE_SKIP_LINKAGE = 1 << 5
};

// Whether the bytes start like bitcode, bare or in LLVM's wrapper.
bool bitcode_has_magic(Bytes bytes);

// Gives NULL after failing the context. `part` names the input in messages, such as "DXIL"; it may be NULL.
// The module may point into `bytes`.
//
// In the result every id is in range, each instruction has the operands that opcodes.def lists, and each
// block ends in its only terminator. Types agree only as far as LLVM's reader checks them; the rest is the
// verifier's job. Identified structs and metadata nodes may form cycles; constants do not.
IrModule *bitcode_read(Context *context, Bytes bytes, const char *part, unsigned options);

// Appends the module, which must hold nothing that LLVM 3.7 lacks, to `out`. Only the types, constants,
// attributes and metadata that its symbols and named metadata reach are written. Returns context_ok().
bool bitcode_write(const IrModule *module, Buffer *out);

#endif
