// The families of rules on everything but the code, which validate.c runs in turn.
#ifndef DXK_VALIDATE_FAMILIES_H
#define DXK_VALIDATE_FAMILIES_H

#include "container/psv.h"
#include "validate/validator.h"

// Versions, the target and named metadata.
void validate_metadata(Validator *validator);

// The module's flags against those that its code needs.
void validate_flags(Validator *validator);

void validate_resources(Validator *validator);

// The layout of the constant buffer at `place`, whose type is an annotated struct.
void validate_cbuffer_layout(Validator *validator, String place, IrType type);

// What an entry point states about its stage: thread counts, tessellation, output limits and the like.
void validate_entry(Validator *validator, const ModelEntry *entry);

void validate_signatures(Validator *validator, const ModelEntry *entry);

// One element of a signature, apart from the others.
void validate_element(Validator *validator, const ModelEntry *entry, const ModelElement *element);
COLD String place_of_element(Validator *validator, const ModelEntry *entry, const ModelElement *element);

// Warns of outputs whose dependence on the view ID is not declared. Changes the model, so it comes last.
void validate_view_id(Validator *validator);

// Which parts the container has, and each derived part against the module.
void validate_parts(Validator *validator, const Container *container);

// Leaves in `derived` what the part should say.
void validate_psv(Validator *validator, const Part *part, Psv *derived);

// RTS0 against the bindings of a shader of `stage`, or alone if `psv` is NULL.
void validate_root_signature(Validator *validator, const Part *part, const Psv *psv, uint32_t stage);

// These report what a part's comparison or decoder found.
COLD void report_differences(Validator *validator, Rule rule, uint32_t part, const Differences *differences);
COLD void report_problem(Validator *validator, Rule rule, uint32_t part, const Problem *problem);

// Reports each bit in which two masks differ, by the name that `describe` gives it.
COLD void report_bits(Validator *validator, Rule rule, String place, uint64_t expected, uint64_t found,
                      const char *(*describe)(unsigned bit));

#endif
