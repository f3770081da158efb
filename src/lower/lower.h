// Lowers a module of modern LLVM IR to DXIL.
#ifndef DXK_LOWER_LOWER_H
#define DXK_LOWER_LOWER_H

#include "model/model.h"

typedef struct LowerOptions {
  String profile;    // overrides the triple
  String entry;      // picks one of several entry points
  Version validator; // overrides dx.valver, unless it is 0
  bool debug;        // keep line information
  String stop_after; // the name of the last pass to run
} LowerOptions;

// Runs the passes on a verified module. Unless they stop early, the module is then DXIL and `model` says what
// its metadata does. Returns context_ok().
bool lower_module(IrModule *module, const LowerOptions *options, Model *model);

// The name of pass number `index`; NULL past the last.
const char *lower_pass_name(size_t index);

#endif
