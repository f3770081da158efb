// Makes the %dx.types.Handle of a resource, in the way that the shader model has for it.
#ifndef DXK_MODEL_HANDLES_H
#define DXK_MODEL_HANDLES_H

#include "ir/builder.h"
#include "model/model.h"
#include "model/op_calls.h"

// Where the instructions go.
typedef struct HandleSite {
  const Model *model;
  OpDeclarations *ops;
  IrBuilder *code;
} HandleSite;

// `slot` is an i32 that counts from the resource's first register. The handle is annotated.
IrValue model_emit_handle(HandleSite site, const ModelResource *resource, IrValue slot, bool non_uniform);

// Before shader model 6.6 this gives the handle as it is.
IrValue model_annotate_handle(HandleSite site, const ModelResource *resource, IrValue handle);

// Attaches a mark such as dx.precise or dx.nonuniform. Does nothing to a value that is no instruction.
void model_mark(IrBuilder *code, IrValue value, String kind);

#endif
