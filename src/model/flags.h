// Works out the shader flags of a module and what each function needs, as its validator version does.
#ifndef DXK_MODEL_FLAGS_H
#define DXK_MODEL_FLAGS_H

#include "model/model.h"

// From validator 1.8 on, this includes what the function's callees need.
typedef struct FunctionNeeds {
  ShaderFlags flags;
  Version shader_model;    // the first that has all that it uses
  StageMask stages;        // those in which it can run
  const ModelEntry *entry; // NULL unless it is an entry point
} FunctionNeeds;

typedef struct ModelAnalysis {
  // What follows from the code and the declarations, with those of the model's DisableOptimizations,
  // AllResourcesBound and UseNativeLowPrecision.
  ShaderFlags flags;
  FunctionNeeds *functions; // by symbol index; a declaration needs nothing
} ModelAnalysis;

// Takes one pass over the code, which may be invalid. Sets `atomic64` on the UAVs that 64-bit atomic ops
// reach, and changes nothing else in the model. Returns context_ok().
bool model_analyse(Model *model, ModelAnalysis *analysis);

// What the subobjects add to every function's flags, which they do from validator 1.5 to 1.7.
ShaderFlags model_subobject_flags(const Model *model);

// Analyses, and keeps only FLAGS_CHOSEN of the model's flags, adding those that follow.
bool model_update_flags(Model *model);

#endif
