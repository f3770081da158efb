// The warning about outputs that depend on the view ID without dx.viewIdState saying so.
#include "model/dependencies.h"
#include "validate/families.h"

static bool depends(const DependencyTable *table, uint32_t output) {
  return output < table->output_count && dependency_on_view_id(table, output);
}

static void check_element(Validator *validator, const ModelElement *element, const DependencyTable *declared,
                          const DependencyTable *derived) {
  const ModelEntry *entry = model_entry(validator->model);
  if (!model_element_is_placed(element))
    return;
  for (uint32_t row = 0; row < element->rows; row++)
    for (uint32_t column = 0; column < element->columns; column++) {
      uint32_t output = ((uint32_t)element->start_row + row) * 4 + (uint32_t)element->start_column + column;
      if (depends(derived, output) && !depends(declared, output))
        warning_at(
            validator, RULE_DXK_VIEW_ID_DEPENDENCY, entry->function, 0,
            "row %u, column %u of output %.*s depends on the view ID, but that dependency is missing from "
            "dx.viewIdState",
            (unsigned)row, (unsigned)column, SHOW(element->name));
    }
}

void validate_view_id(Validator *validator) {
  Model *model = validator->model;
  Dependencies declared, derived;
  if (!(model->flags & FLAG_BIT(VIEW_ID)) || model_is_library(model) || !validator_warns(validator) ||
      !context_ok(validator->context) || validator->context->error_count)
    return;
  model_dependencies(model, &declared);
  if (!model_derive_dependencies(model))
    return;
  model_dependencies(model, &derived);
  const ModelSignature *outputs = &model_entry(model)->signatures[SIGNATURE_OUTPUT];
  const ModelSignature *patch = &model_entry(model)->signatures[SIGNATURE_PATCH];
  for (uint32_t index = 0; index < outputs->count; index++) {
    uint32_t stream = outputs->items[index].stream;
    check_element(validator, &outputs->items[index], &declared.streams[stream], &derived.streams[stream]);
  }
  for (uint32_t index = 0; model->stage != STAGE_DOMAIN && index < patch->count; index++)
    check_element(validator, &patch->items[index], &declared.patch, &derived.patch);
}
