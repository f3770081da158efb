// ISG1, OSG1 and PSG1: a stage's inputs or outputs, one parameter for each row of each element.
#ifndef DXK_CONTAINER_SIGNATURE_H
#define DXK_CONTAINER_SIGNATURE_H

#include "container/fields.h"
#include "container/pool.h"

enum { SIGNATURE_HEADER_SIZE = 8, SIGNATURE_PARAMETER_SIZE = 32 };

typedef struct SignatureParameter {
  String name;          // as decoded; encoding uses the offset
  uint32_t name_offset; // in Signature.names
  uint32_t stream, semantic_index;
  uint32_t system_value;   // D3D_NAME
  uint32_t component_type; // D3D_REGISTER_COMPONENT_TYPE
  uint32_t row;            // the register
  uint32_t mask;
  uint32_t exclusive_mask; // what an input always reads, or an output never writes
  uint32_t min_precision;  // D3D_MIN_PRECISION
} SignatureParameter;

typedef struct Signature {
  SignatureParameter *parameters;
  uint32_t count;
  Bytes names; // all that follows the parameters
} Signature;

extern const Field SIGNATURE_PARAMETER_FIELDS[];
NameOf signature_component_name;

bool signature_decode(Context *context, const Part *part, Signature *signature, Problem *problem);

// The order of parameters: by stream, register and the offset of the name.
bool signature_precedes(const SignatureParameter *a, const SignatureParameter *b);

// To get DXC's bytes: add the name of every element to a Pool in metadata order, even of those that get no
// parameter; list the parameters in that order; sort; encode. From validator 1.7 on, all names are shared and
// the part is padded. Before, only the names of system values are shared.
void signature_sort(Signature *signature);
void signature_encode(const Signature *signature, bool padded, Buffer *output);

// Whether the bytes are equal. If not, adds at least one difference, by field where `found` decodes.
bool signature_compare(Differences *differences, Bytes expected, Bytes found);

// Whether both decode to the same parameters, in any order and with any layout of names.
bool signature_same_parameters(Context *context, Bytes first, Bytes second);

#endif
