#include "model/dependencies.h"

// The state is the number of inputs; then for each stream the number of outputs, their ViewID mask and a mask
// for each input; then the number of patch constants or primitive outputs, and their masks likewise.
typedef struct Words {
  const uint32_t *next;
  uint64_t left;
  bool ran_out;
} Words;

static const uint32_t *take(Words *words, uint64_t count) {
  words->ran_out |= count > words->left;
  if (words->ran_out)
    return nullptr;
  words->left -= count;
  words->next += count;
  return words->next - count;
}

// As in DXC, a signature without registers has no masks, whatever its count says.
static uint32_t take_scalars(Words *words, const Model *model, SignatureKind kind, uint32_t stream) {
  const uint32_t *count = take(words, 1);
  return count && *count && model_signature_rows(&model_entry(model)->signatures[kind], stream) ? *count : 0;
}

static DependencyTable take_table(Words *words, uint32_t inputs, uint32_t outputs, bool has_view_id_mask) {
  DependencyTable table = {inputs, outputs, nullptr, nullptr};
  if (has_view_id_mask)
    table.view_id_mask = take(words, dependency_mask_words(&table));
  table.input_masks = take(words, (uint64_t)inputs * dependency_mask_words(&table));
  return words->ran_out ? (DependencyTable){} : table;
}

// Returns the number of words left over, or -1 if there are too few.
static int64_t lay_tables(const Model *model, Dependencies *dependencies) {
  *dependencies = (Dependencies){};
  if (!model->view_id_state_count || model_is_library(model))
    return 0;
  Words words = {model->view_id_state, model->view_id_state_count, false};
  bool uses_view_id = model->flags & FLAG_BIT(VIEW_ID);
  uint32_t inputs = take_scalars(&words, model, SIGNATURE_INPUT, 0);
  for (uint32_t stream = 0; stream < (model->stage == STAGE_GEOMETRY ? STREAM_COUNT : 1); stream++)
    dependencies->streams[stream] =
        take_table(&words, inputs, take_scalars(&words, model, SIGNATURE_OUTPUT, stream), uses_view_id);
  if (model->stage == STAGE_HULL || model->stage == STAGE_MESH)
    dependencies->patch =
        take_table(&words, inputs, take_scalars(&words, model, SIGNATURE_PATCH, 0), uses_view_id);
  else if (model->stage == STAGE_DOMAIN)
    dependencies->patch = take_table(&words, take_scalars(&words, model, SIGNATURE_PATCH, 0),
                                     dependencies->streams[0].output_count, false);
  return words.ran_out ? -1 : (int64_t)words.left;
}

bool model_dependencies(const Model *model, Dependencies *dependencies) {
  return lay_tables(model, dependencies) >= 0;
}

uint32_t model_signature_scalars(const ModelSignature *signature, uint32_t stream) {
  uint32_t count = 0;
  for (uint32_t index = 0; index < signature->count; index++) {
    const ModelElement *element = &signature->items[index];
    uint32_t last_row = (uint32_t)element->start_row + element->rows - 1;
    if (model_element_is_placed(element) && element->stream == stream)
      count = MAXIMUM(count, 4 * last_row + (uint32_t)element->start_column + element->columns);
  }
  return MINIMUM(count, SIGNATURE_SCALARS);
}

bool model_dependencies_fit(const Model *model) {
  if (model_is_library(model) || model->stage == STAGE_COMPUTE)
    return true;
  const ModelSignature *signatures = model_entry(model)->signatures;
  Dependencies stated;
  bool fit = lay_tables(model, &stated) == 0 &&
             stated.streams[0].input_count == model_signature_scalars(&signatures[SIGNATURE_INPUT], 0);
  for (uint32_t stream = 0; stream < STREAM_COUNT; stream++)
    fit &=
        stated.streams[stream].output_count == model_signature_scalars(&signatures[SIGNATURE_OUTPUT], stream);
  uint32_t patch_count = model->stage == STAGE_DOMAIN ? stated.patch.input_count : stated.patch.output_count;
  return fit && patch_count == model_signature_scalars(&signatures[SIGNATURE_PATCH], 0);
}
