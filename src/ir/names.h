// Keeps the names of symbols and of structs unique.
#ifndef DXK_IR_NAMES_H
#define DXK_IR_NAMES_H

#include "ir/module.h"

// Enters `id` under `name`, or under `name` with a suffix if that is taken, and gives the name it got. The
// empty name is never entered.
String ir_claim_name(IrModule *module, StringMap *names, String name, uint32_t id, const char *separator,
                     uint32_t *next_suffix);

#endif
