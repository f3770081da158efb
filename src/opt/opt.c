// The sequence of passes for unoptimised input, and the steps with which passes begin and end.
#include "opt/passes.h"

bool opt_copy_begin(OptCopy *copy, IrModule *module, IrFunction *function) {
  const IrBody *old = &function->body;
  if (!ir_builder_begin(&copy->builder, module, function) ||
      !ir_rewriter_begin(&copy->rewriter, &copy->builder, old))
    return false;
  ir_copy_attachments(&copy->rewriter, 0, 0);
  for (IrValue argument = 1; argument < MINIMUM(old->blocks.items[0].first, old->names.count); argument++)
    ir_set_name(module->context, &copy->builder.body, argument, ir_name(old, argument));
  return context_ok(module->context);
}

bool opt_copy_finish(OptCopy *copy) {
  ir_rewriter_end(&copy->rewriter);
  return WITHIN_LIMIT(copy->builder.module->context, EXPANDED_INSTRUCTIONS,
                      copy->builder.body.instructions.count) &&
         ir_builder_finish(&copy->builder);
}

bool opt_reachable_flow(IrModule *module, IrFunction *function, IrFlow *flow, Arena *arena) {
  if (!ir_flow_build(flow, arena, &function->body))
    return false;
  return flow->reachable_count == flow->block_count ||
         (opt_simplify(module, function, nullptr) && ir_flow_build(flow, arena, &function->body));
}

// Promoting a pointer's variable uncovers the accesses through it, so there is a round for each level of
// indirection. Whatever is left after the last round stays in memory.
bool opt_promote_fully(IrModule *module, IrFunction *function, const uint32_t *global_users) {
  enum { MOST_ROUNDS = 8 };
  unsigned rounds = 0;
  while (rounds < MOST_ROUNDS && opt_promote_once(module, function, global_users) &&
         opt_simplify(module, function, nullptr) && opt_remove_dead_code(module, function))
    rounds++;
  return rounds != 0;
}

bool opt_promote(IrModule *module, IrFunction *function) {
  opt_promote_fully(module, function, nullptr);
  return context_ok(module->context);
}

static bool is_entry_point(const IrModule *module, const IrFunction *function) {
  return ir_find_string_attribute(ir_attributes(module, function->attributes, IR_SLOT_FUNCTION),
                                  STRING("hlsl.shader"));
}

bool opt_module(IrModule *module) {
  Context *context = module->context;
  Arena arena = {context};
  NumberMap inlined = {};
  OptUsers users;
  if (!opt_inline_noting(module, &inlined) || !opt_find_users(module, &users, &arena))
    return false;
  bool *has_statics = ARENA_NEW(&arena, bool, OPT_FIRST_USER + module->functions.count);
  for (uint32_t index = 0; has_statics && index < module->globals.count; index++)
    has_statics[users.of_globals[index]] |= opt_is_private_variable(module->globals.items[index]);
  for (uint32_t index = 0; index < module->functions.count && context_ok(context); index++) {
    IrFunction *function = module->functions.items[index];
    if (!ir_has_body(function))
      continue;
    bool changed = number_map_get(&inlined, function->symbol.value);
    bool owns_statics = has_statics[OPT_FIRST_USER + index] && is_entry_point(module, function);
    changed |= opt_promote_fully(module, function, owns_statics ? users.of_globals : nullptr);
    if (changed && context_ok(context) && opt_clean_flow(module, function) &&
        opt_simplify(module, function, nullptr))
      opt_remove_dead_code(module, function);
    if (context_ok(context))
      opt_make_reducible(module, function);
  }
  arena_release(&arena);
  number_map_free(context, &inlined);
  return context_ok(context) && opt_remove_dead_symbols(module);
}
