// Moves resources to other registers, in a module's code and metadata.
#ifndef DXK_MODEL_REBIND_H
#define DXK_MODEL_REBIND_H

#include "model/model.h"

typedef struct Rebinding {
  uint32_t resource_class, position; // in the model's resources
  uint32_t space, lower_bound;       // the new ones
} Rebinding;

// The code must be verified, and each resource must exist and be named once. Returns context_ok().
bool model_rebind(Model *model, const Rebinding *moves, size_t count);

#endif
