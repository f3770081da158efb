// Recognises the ops that read and write signature elements.
#ifndef DXK_MODEL_ACCESSES_H
#define DXK_MODEL_ACCESSES_H

#include "model/model.h"
#include "model/op_calls.h"

typedef struct ElementAccess {
  ModelElement *element;
  SignatureKind kind;
  Op op;
  bool writes;
  bool dynamic; // its row is not a constant
  uint32_t row, column;
} ElementAccess;

// False for other instructions, and for an element or a column that does not exist.
bool model_element_access(const Model *model, const IrBody *body, const IrInstruction *call,
                          ElementAccess *access);

#endif
