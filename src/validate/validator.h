// What the families of rules share: the module under validation, and the way to report a finding.
#ifndef DXK_VALIDATE_VALIDATOR_H
#define DXK_VALIDATE_VALIDATOR_H

#include "ir/layout.h"
#include "model/flags.h"
#include "spec/rules.h"
#include "text/print.h"
#include "validate/validate.h"

typedef struct Validator {
  Context *context;
  ValidateOptions options;
  IrModule *module;       // has passed the IR verifier
  Model *model;           // holds what the metadata says, its flags included
  ModelAnalysis analysis; // holds what the code needs
  const IrModule *debug;  // the same program with debug information, for source lines; or NULL
  TextExcerpts excerpts;
  IrLayout layout;           // use validator_size_of()
  const IrFunction *located; // the function that `debug_locations` describes
  IdVector debug_locations;  // by instruction: its location in `debug`
} Validator;

// An error about the module or the container as a whole.
COLD void finding(Validator *validator, Rule rule, const char *format, ...) PRINTF_LIKE(3);

// An error about what `place` names, such as "part PSV0" or "resource lights".
COLD void finding_in(Validator *validator, Rule rule, String place, const char *format, ...) PRINTF_LIKE(4);

// An error about an instruction, which is quoted with its source line; or, given 0, about the function.
COLD void finding_at(Validator *validator, Rule rule, const IrFunction *function, IrValue instruction,
                     const char *format, ...) PRINTF_LIKE(5);

// The same for what DXC accepts: a warning, or an error in strict mode. Skip the check that leads to it
// unless validator_warns().
COLD void warning_at(Validator *validator, Rule rule, const IrFunction *function, IrValue instruction,
                     const char *format, ...) PRINTF_LIKE(5);

// The place of a finding about a container's part.
COLD String place_of_part(Validator *validator, uint32_t name);

// The bytes that the type takes under the module's own data layout.
uint64_t validator_size_of(Validator *validator, IrType type);

static inline bool validator_warns(const Validator *validator) {
  return validator->options.strict || !validator->options.errors_only;
}

#endif
