// The passes, in order.
#include "lower/lowering.h"
#include "model/dependencies.h"
#include "model/flags.h"
#include "opt/opt.h"

static bool read_only(Lowering *lowering) {
  return context_ok(lowering->context);
}

// A library that was DXIL before keeps its calls, since it may keep them on purpose.
static bool optimize(Lowering *lowering) {
  if (!lowering->from_dxil)
    return opt_module(lowering->module);
  return opt_remove_dead_symbols(lowering->module);
}

static bool lower_ops(Lowering *lowering) {
  IrModule *module = lowering->module;
  if (!lower_trace_origins(lowering) || !lower_survey_accesses(lowering) || !lower_retype_symbols(lowering) ||
      !lower_bind_resources(lowering))
    return false;
  for (uint32_t index = 0; index < lowering->function_count; index++)
    if (ir_has_body(module->functions.items[index]) &&
        !lower_translate(lowering, module->functions.items[index]))
      return false;
  return true;
}

// Ops of one class share a function and, as far as these effects go, their behaviour.
static const uint8_t *find_effects(Lowering *lowering) {
  static const struct {
    const char *prefix;
    OptEffect effect;
  } known[] = {{"dx.op.cbufferLoad", OPT_PURE}, {"dx.op.createHandle", OPT_PURE}};
  IrModule *module = lowering->module;
  uint8_t *effects = NEW(lowering->context, uint8_t, module->functions.count);
  for (uint32_t index = 0; effects && index < module->functions.count; index++) {
    const IrFunction *function = module->functions.items[index];
    for (size_t row = 0; row < COUNT_OF(known); row++)
      if (string_starts_with(function->symbol.name, string_from(known[row].prefix)))
        effects[index] = (uint8_t)known[row].effect;
  }
  for (uint32_t index = 0; effects && index < module->functions.count; index++) {
    const IrBody *body = &module->functions.items[index]->body;
    for (IrValue value = 1; value < body->instructions.count; value++) {
      const IrInstruction *instruction = &body->instructions.items[value];
      if (instruction->opcode == IR_CALL &&
          op_is(op_of(module, body, instruction), OP_IS_GRADIENT | OP_IS_WAVE))
        effects[ir_callee(module, body, instruction)->symbol.index] = OPT_CONVERGENT;
    }
  }
  return effects;
}

static bool clean_up(Lowering *lowering) {
  IrModule *module = lowering->module;
  const uint8_t *effects = find_effects(lowering);
  for (uint32_t index = 0; index < module->functions.count && context_ok(lowering->context); index++) {
    IrFunction *function = module->functions.items[index];
    if (ir_has_body(function) && opt_make_reducible(module, function) &&
        opt_simplify(module, function, effects) && opt_remove_dead_code(module, function))
      opt_clean_flow(module, function);
  }
  return context_ok(lowering->context) && lower_finish_symbols(lowering);
}

// The metadata names all that must stay, so dead symbols go after it is written.
static bool write_metadata(Lowering *lowering) {
  return model_write(lowering->model) && opt_remove_dead_symbols(lowering->module);
}

static bool analyse_flags(Lowering *lowering) {
  Model *model = lowering->model;
  model_derive_usage(model);
  return model_update_flags(model) && model_derive_dependencies(model) && model_write(model);
}

static const struct {
  const char *name;
  bool (*run)(Lowering *lowering);
} passes[] = {
    {"read", read_only}, {"target", lower_choose_target}, {"optimize", optimize},   {"ops", lower_ops},
    {"clean", clean_up}, {"metadata", write_metadata},    {"flags", analyse_flags},
};

const char *lower_pass_name(size_t index) {
  return index < COUNT_OF(passes) ? passes[index].name : nullptr;
}

bool lower_module(IrModule *module, const LowerOptions *options, Model *model) {
  Lowering lowering = {module->context, module, options, model};
  for (size_t index = 0; index < COUNT_OF(passes) && passes[index].run(&lowering); index++)
    if (string_is(options->stop_after, passes[index].name))
      break;
  return context_ok(module->context);
}
