// Which outputs depend on which inputs and on the view ID: dx.viewIdState, and its derivation from the code.
#ifndef DXK_MODEL_DEPENDENCIES_H
#define DXK_MODEL_DEPENDENCIES_H

#include "model/model.h"

enum { SIGNATURE_SCALARS = 4 * SIGNATURE_ROWS };

// Inputs and outputs are scalars, numbered 4 * register + component. A mask has a bit for each output.
typedef struct DependencyTable {
  uint32_t input_count, output_count;
  const uint32_t *view_id_mask; // NULL unless the module has the ViewID flag
  const uint32_t *input_masks;  // one mask for each input
} DependencyTable;

typedef struct Dependencies {
  DependencyTable streams[STREAM_COUNT]; // only a geometry shader has more than the first

  // From inputs to a hull shader's patch constants or a mesh shader's primitive outputs, or from a domain
  // shader's patch constants to its outputs.
  DependencyTable patch;
} Dependencies;

static inline uint32_t dependency_mask_words(const DependencyTable *table) {
  return table->output_count / 32 + (table->output_count % 32 != 0);
}

static inline bool dependency_on_view_id(const DependencyTable *table, uint32_t output) {
  return table->view_id_mask && table->view_id_mask[output / 32] >> output % 32 & 1;
}

static inline bool dependency_on_input(const DependencyTable *table, uint32_t input, uint32_t output) {
  return table->input_masks[(size_t)input * dependency_mask_words(table) + output / 32] >> output % 32 & 1;
}

// Lays the tables over the model's view_id_state. If that is too short, the tables from there on are empty
// and the result is false. No state at all gives empty tables and true.
bool model_dependencies(const Model *model, Dependencies *dependencies);

// Replaces view_id_state with what the code shows. Needs packed signatures, final flags and verified code.
// Libraries and compute shaders have no state. Returns context_ok().
bool model_derive_dependencies(Model *model);

// Whether view_id_state has room for just the scalars of the signatures, and for the ViewID flag.
bool model_dependencies_fit(const Model *model);

// Sets the elements' usage and dynamic masks from the code. Libraries state none.
void model_derive_usage(Model *model);

// One past the last scalar that the stream's elements take, and at most SIGNATURE_SCALARS.
uint32_t model_signature_scalars(const ModelSignature *signature, uint32_t stream);

#endif
