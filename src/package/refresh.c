// Brings up to date the metadata that follows from the code, after the code has been edited.
#include "model/dependencies.h"
#include "package/parts.h"

static void note_flags(Context *context, ShaderFlags flags, const char *change) {
  for (; flags; flags &= flags - 1)
    context_report(context, DXK_NOTE, nullptr, (Place){.name = STRING("!dx.entryPoints")},
                   "the shader flag %s is %s, to match the code",
                   shader_flag_info(trailing_zeros(flags))->name, change);
}

// Returns whether they changed.
static bool refresh_flags(Model *model) {
  ModelAnalysis analysis;
  if (!model_analyse(model, &analysis))
    return false;
  ShaderFlags changed = (analysis.flags ^ model->flags) & FLAGS_CHECKED;
  // Before validator 1.8 this flag can come from subobjects, which the text lacks.
  if (model_validator_from(model, 5) && !model_validator_from(model, 8))
    changed &= ~(model->flags & FLAG_BIT(RAYTRACING_1_1));
  changed |= analysis.flags & ~model->flags & FLAG_BIT(ROVS);
  note_flags(model->module->context, changed & analysis.flags, "set");
  note_flags(model->module->context, changed & model->flags, "cleared");
  model->flags ^= changed;
  return changed != 0;
}

bool package_refresh_metadata(Model *model) {
  Context *context = model->module->context;
  if (model->passed_over.size)
    return context_ok(context);
  bool changed = refresh_flags(model);
  if (model_validator_from(model, 1) && !model_dependencies_fit(model) && model_derive_dependencies(model)) {
    model_derive_usage(model);
    context_report(context, DXK_NOTE, nullptr, (Place){.name = STRING("!dx.viewIdState")},
                   "the state does not fit the signatures, and is derived anew from the code");
    changed = true;
  }
  return changed ? model_write(model) : context_ok(context);
}
