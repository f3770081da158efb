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
    return NULL;
  words->left -= count;
  words->next += count;
  return words->next - count;
}

static uint32_t take_count(Words *words) {
  const uint32_t *count = take(words, 1);
  return count ? *count : 0;
}

static DependencyTable take_table(Words *words, uint32_t inputs, uint32_t outputs, bool has_view_id_mask) {
  DependencyTable table = {inputs, outputs, NULL, NULL};
  if (has_view_id_mask)
    table.view_id_mask = take(words, dependency_mask_words(&table));
  table.input_masks = take(words, (uint64_t)inputs * dependency_mask_words(&table));
  return words->ran_out ? (DependencyTable){0} : table;
}

bool model_dependencies(const Model *model, Dependencies *dependencies) {
  *dependencies = (Dependencies){0};
  if (!model->view_id_state_count)
    return true;
  Words words = {model->view_id_state, model->view_id_state_count, false};
  bool uses_view_id = model->flags & FLAG_BIT(VIEW_ID);
  uint32_t inputs = take_count(&words);
  for (uint32_t stream = 0; stream < (model->stage == STAGE_GEOMETRY ? STREAM_COUNT : 1); stream++)
    dependencies->streams[stream] = take_table(&words, inputs, take_count(&words), uses_view_id);
  if (model->stage == STAGE_HULL || model->stage == STAGE_MESH)
    dependencies->patch = take_table(&words, inputs, take_count(&words), uses_view_id);
  else if (model->stage == STAGE_DOMAIN)
    dependencies->patch =
        take_table(&words, take_count(&words), dependencies->streams[0].output_count, false);
  return !words.ran_out;
}
