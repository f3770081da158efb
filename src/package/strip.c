// Takes out of a module what the DXIL part leaves to ILDB and STAT.
#include "ir/rewriter.h"
#include "model/sources.h"
#include "package/parts.h"

static bool is_debug_name(String name) {
  return string_starts_with(name, STRING("llvm.dbg."));
}

static bool is_debug_flag(const IrModule *module, IrMetadata flag) {
  String key = ir_md_as_string(module, ir_md_operand(module, flag, 1));
  return string_is(key, "Debug Info Version") || string_is(key, "Dwarf Version");
}

bool package_has_debug_info(const IrModule *module) {
  for (uint32_t index = 0; index < module->named_metadata.count; index++) {
    const IrNamedMetadata *named = &module->named_metadata.items[index];
    if (is_debug_name(named->name))
      return true;
    for (uint32_t at = 0; at < named->count && string_is(named->name, "llvm.module.flags"); at++)
      if (is_debug_flag(module, named->operands[at]))
        return true;
  }
  return false;
}

static void strip_module_flags(IrModule *module) {
  const IrNamedMetadata *flags = ir_named_metadata(module, STRING("llvm.module.flags"));
  IdVector kept = {};
  for (uint32_t index = 0; flags && index < flags->count; index++)
    if (!is_debug_flag(module, flags->operands[index]))
      VECTOR_PUSH(module->context, &kept, flags->operands[index]);
  if (kept.count)
    ir_set_named_metadata(module, STRING("llvm.module.flags"), kept.items, kept.count);
  else
    ir_remove_named_metadata(module, STRING("llvm.module.flags"));
}

static void copy_unless_debug(void *keep, IrRewriter *rewriter, IrValue old) {
  const IrFunction *callee =
      ir_callee(rewriter->builder->module, rewriter->old, ir_instruction(rewriter->old, old));
  if (!callee || ((const bool *)keep)[callee->symbol.index])
    ir_copy(rewriter, old);
}

void package_strip_debug_info(IrModule *module) {
  bool *keep = NEW(module->context, bool, module->functions.count);
  if (!keep)
    return;
  bool has_intrinsics = false;
  for (uint32_t index = 0; index < module->functions.count; index++) {
    const IrSymbol *symbol = &module->functions.items[index]->symbol;
    keep[index] = !is_debug_name(symbol->name) || ir_type(module, symbol->type)->element != IR_VOID;
    has_intrinsics |= !keep[index];
  }
  for (uint32_t index = 0; index < module->functions.count; index++) {
    IrFunction *function = module->functions.items[index];
    VECTOR_FREE(module->context, &function->body.locations);
    if (has_intrinsics && ir_has_body(function))
      ir_rewrite_function(module, function, copy_unless_debug, keep);
  }
  if (context_ok(module->context))
    ir_keep_functions(module, keep);
  model_remove_sources(module);
  for (uint32_t index = module->named_metadata.count; index--;)
    if (is_debug_name(module->named_metadata.items[index].name))
      ir_remove_named_metadata(module, module->named_metadata.items[index].name);
  strip_module_flags(module);
}

static void strip_unused_globals(const Model *model) {
  IrModule *module = model->module;
  References references = {.module = module};
  bool *keep = NEW(module->context, bool, module->globals.count);
  if (!keep || !module->globals.count || !references_begin(&references))
    return;
  for (uint32_t index = 0; index < module->functions.count; index++)
    references_add_function(&references, module->functions.items[index], false);
  for (uint32_t resource_class = 0; resource_class < RESOURCE_CLASS_COUNT; resource_class++)
    for (uint32_t index = 0; index < model->resources[resource_class].count; index++)
      references_add(&references, model->resources[resource_class].items[index].symbol);
  for (uint32_t index = 0; index < module->globals.count; index++)
    if (string_starts_with(module->globals.items[index]->symbol.name, STRING("llvm.")))
      references_add(&references, module->globals.items[index]->symbol.value);
  for (uint32_t index = 0; index < module->globals.count; index++)
    keep[index] = references_hold(&references, module->globals.items[index]->symbol.value);
  ir_keep_globals(module, keep);
}

void package_strip_reflection(const Model *model) {
  IrModule *module = model->module;
  for (uint32_t index = 0; index < module->functions.count; index++) {
    IrBody *body = &module->functions.items[index]->body;
    body->names.count = MINIMUM(body->names.count, body->blocks.count ? body->blocks.items[0].first : 0);
    VECTOR_FREE(module->context, &body->block_names);
  }
  strip_unused_globals(model);

  // A linker needs a library's names, and its annotations to lay out minimum-precision types.
  Model stripped = *model;
  if (!model_is_library(model) || !model_uses_min_precision(model)) {
    stripped.annotations.structs.count = 0;
    if (model_validator_from(model, 5))
      stripped.annotations.prototypes.count = 0;
  }
  for (uint32_t resource_class = 0; resource_class < RESOURCE_CLASS_COUNT && !model_is_library(model);
       resource_class++) {
    ModelResources *resources = &stripped.resources[resource_class];
    resources->items =
        arena_copy(&module->context->arena, resources->items, resources->count, sizeof *resources->items);
    for (uint32_t index = 0; resources->items && index < resources->count; index++)
      resources->items[index].name = STRING("");
  }
  if (context_ok(module->context))
    model_write(&stripped);
}
