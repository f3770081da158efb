// The rules about a module's code: instructions, op calls, types, control flow, functions and variables.
#ifndef DXK_VALIDATE_CODE_H
#define DXK_VALIDATE_CODE_H

#include "validate/validator.h"

// Needs the validator's analysis, a profile that exists, and a function for each entry.
void validate_code(Validator *validator);

#endif
