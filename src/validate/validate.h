// Validates containers and modules, and signs those that pass.
//
// Findings become messages of the context. Each function returns true only if every check ran to its end and
// the context holds no error.
#ifndef DXK_VALIDATE_VALIDATE_H
#define DXK_VALIDATE_VALIDATE_H

#include "base/context.h"

// Zeroed means the defaults.
typedef struct ValidateOptions {
  bool strict;                   // warnings, and the note on a missing digest, are errors
  bool errors_only;              // unless strict: no warnings or notes, and no time spent on them
  bool ignore_digest;            // the stored digest may be anything
  bool root_signature_only;      // check RTS0, alone or against PSV0, and nothing else
  bool allow_root_signature_1_2; // DXC refuses that version, which Direct3D 12 takes
  Bytes debug_bitcode;           // gives findings their source lines when the container has no ILDB
} ValidateOptions;

// A container with a DXIL part, or with a root signature and no program.
bool validate_container(Context *context, Bytes bytes, ValidateOptions options);

// A module's bare bitcode.
bool validate_bitcode(Context *context, Bytes bitcode, ValidateOptions options);

// Validates, whatever the stored digest, and only on success writes the right one. Nothing else signs.
bool validate_and_sign(Context *context, uint8_t *bytes, size_t size, ValidateOptions options);

#endif
