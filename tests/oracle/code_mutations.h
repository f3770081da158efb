// Makes one random change to a module's code.
#ifndef DXK_ORACLE_CODE_MUTATIONS_H
#define DXK_ORACLE_CODE_MUTATIONS_H

#include "model/model.h"

// The same seed gives the same change. Returns its name, or NULL if the seed found nothing to change.
const char *mutate_code(Model *model, uint64_t seed);

#endif
