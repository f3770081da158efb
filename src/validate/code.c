#include "validate/code_checker.h"

IrList code_users(Checker *checker, IrValue local) {
  CodeScope *scope = &checker->scope;
  if (!scope->users.starts && !ir_users_build(&scope->users, &checker->scratch, scope->body))
    scope->users.starts = nullptr;
  return scope->users.starts ? ir_list(scope->users, local) : (IrList){nullptr, 0};
}

const IrFlow *code_flow(Checker *checker) {
  CodeScope *scope = &checker->scope;
  if (!scope->flow.block_count && !ir_flow_build(&scope->flow, &checker->scratch, scope->body))
    scope->flow.block_count = 0;
  return scope->flow.block_count ? &scope->flow : nullptr;
}

// `facts` is 0 for the callee of a call.
void code_note_use(Checker *checker, IrValue instruction, IrValue constant, unsigned facts) {
  constant = code_fold_address(checker->module, constant);
  *code_facts(checker, constant) |= (uint8_t)(FACT_USED | FACT_USED_BY_INSTRUCTION | facts);
  uint32_t *last = &checker->last_reference[ir_index(constant)];
  if (*last <= checker->scope.facts->references.first) {
    if (!VECTOR_PUSH(checker->context, &checker->references, (CodeReference){constant, instruction, false}))
      return;
    *last = checker->references.count;
  }
  checker->references.items[*last - 1].called |= facts == 0;
}

static void note_use_by_constant(Checker *checker, IrValue operand) {
  if (ir_is_constant(operand))
    *code_facts(checker, operand) |= FACT_USED | FACT_ADDRESS_TAKEN | FACT_USED_OUTSIDE_CALLS;
}

static unsigned facts_of_constant(Checker *checker, const IrConstant *constant) {
  const IrModule *module = checker->module;
  switch (constant->kind) {
  case IR_CONSTANT_INTEGER: return constant->type == IR_I8 || constant->type > IR_I64 ? FACT_SUSPECT : 0;
  case IR_CONSTANT_UNDEF:
  case IR_CONSTANT_POISON: return FACT_SUSPECT;
  case IR_CONSTANT_GLOBAL: return FACT_SUSPECT | FACT_SYMBOLIC;
  case IR_CONSTANT_FUNCTION: {
    const IrFunction *function = constant->function;
    bool is_op =
        op_is_function(function) && !ir_has_body(function) && ir_type(module, function->symbol.type)->count;
    return FACT_SUSPECT | FACT_SYMBOLIC | (is_op ? FACT_OP_FUNCTION : 0);
  }
  case IR_CONSTANT_AGGREGATE:
  case IR_CONSTANT_EXPRESSION: {
    unsigned facts = constant->kind == IR_CONSTANT_EXPRESSION ? FACT_SUSPECT : 0;
    for (uint32_t i = 0; i < constant->operand_count; i++) {
      IrValue operand = constant->operands[i];
      if (ir_is_constant(operand) && (*code_facts(checker, operand) & FACT_SYMBOLIC)) {
        note_use_by_constant(checker, operand);
        facts = FACT_SUSPECT | FACT_SYMBOLIC;
      }
    }
    return facts;
  }
  default: return 0;
  }
}

// As in LLVM, a constant uses its operands whether or not anything uses it. Operands have the lower ids.
static void survey_constants(Checker *checker) {
  const IrModule *module = checker->module;
  for (uint32_t i = 1; i < checker->constant_count; i++)
    checker->constant_facts[i] = (uint8_t)facts_of_constant(checker, &module->constants.items[i]);
  for (uint32_t i = 0; i < module->globals.count; i++) {
    const IrGlobal *global = module->globals.items[i];
    note_use_by_constant(checker, global->initializer);
    checker->has_constant_global |= global->is_constant;
  }
}

static bool survey_entries(Checker *checker) {
  for (uint32_t i = checker->model->entries.count; i-- > 0;) {
    const ModelEntry *entry = &checker->model->entries.items[i];
    CodeFunction *function = &checker->functions[entry->function->symbol.index];
    if (function->entry) // the last record of a function replaces the others
      continue;
    function->entry = entry;
    for (unsigned kind = SIGNATURE_OUTPUT; kind < SIGNATURE_KIND_COUNT; kind++)
      checker->entries[i].written[kind] = NEW(checker->context, uint32_t, entry->signatures[kind].count);
    if (entry->stage == STAGE_HULL && entry->tessellation.patch_function) {
      CodeFunction *patch = &checker->functions[entry->tessellation.patch_function->symbol.index];
      checker->entries[i].next_hull = patch->hull;
      patch->hull = entry;
    }
  }
  return context_ok(checker->context);
}

static bool prepare(Checker *checker, Validator *validator) {
  Context *context = validator->context;
  IrModule *module = validator->module;
  const Model *model = validator->model;
  checker->validator = validator;
  checker->context = checker->scratch.context = context;
  checker->module = checker->ops.module = module;
  checker->model = model;
  checker->admitted_stage = model->stage;
  checker->minor = version_minor(model->shader_model);
  checker->is_library = model_is_library(model);
  checker->warns = validator_warns(validator);
  checker->ops.native_16_bit = !model_uses_min_precision(model);
  checker->handle_type = ir_find_struct(module, STRING("dx.types.Handle"));
  checker->type_count = module->types.count;
  checker->constant_count = module->constants.count;
  checker->constant_facts = NEW(context, uint8_t, checker->constant_count);
  checker->constant_resource = NEW(context, uint32_t, checker->constant_count);
  checker->last_reference = NEW(context, uint32_t, checker->constant_count);
  checker->type_facts = NEW(context, uint8_t, checker->type_count);
  checker->functions = NEW(context, CodeFunction, module->functions.count);
  checker->entries = NEW(context, CodeEntry, model->entries.count);
  if (!context_ok(context))
    return false;
  survey_constants(checker);
  return survey_entries(checker) && code_prepare_resources(checker);
}

static void check_function(Checker *checker, const IrFunction *function, bool is_last) {
  CodeFunction *facts = &checker->functions[function->symbol.index];
  uint32_t stage = checker->model->stage;
  if (checker->is_library && (facts->entry || facts->hull))
    stage = facts->entry ? facts->entry->stage : STAGE_HULL;
  if (stage != checker->admitted_stage)
    memset(checker->admitted, 0, sizeof checker->admitted);
  checker->admitted_stage = stage;
  checker->scope = (CodeScope){.function = function, .body = &function->body, .facts = facts, .stage = stage};
  checker->scope.resources = ARENA_NEW(&checker->scratch, uint32_t, function->body.instructions.count);
  checker->mesh_stores.count = checker->completions.count = 0;
  if (!checker->scope.resources)
    return;

  facts->references.first = checker->references.count;
  check_definition(checker);
  if (checker->is_library)
    check_resource_uses(checker);
  check_instructions(checker);
  check_attachments(checker);
  check_flow(checker, is_last);
  facts->references.end = checker->references.count;
  arena_release(&checker->scratch);
}

void validate_code(Validator *validator) {
  Checker *checker = NEW(validator->context, Checker, 1);
  if (!checker || !prepare(checker, validator))
    return;
  const IrModule *module = checker->module;
  uint32_t end = module->functions.count;
  while (end && !ir_has_body(module->functions.items[end - 1]))
    end--;
  for (uint32_t i = 0; i < end && context_ok(checker->context); i++)
    if (ir_has_body(module->functions.items[i]))
      check_function(checker, module->functions.items[i], i + 1 == end);
  if (!context_ok(checker->context))
    return;

  checker->scope = (CodeScope){};
  for (uint32_t i = 0; i < module->functions.count; i++) {
    if (!ir_has_body(module->functions.items[i]))
      check_declaration(checker, module->functions.items[i]);
    if (checker->functions[i].entry)
      check_signature_use(checker, checker->functions[i].entry);
  }
  for (uint32_t i = 0; i < module->globals.count; i++)
    check_global(checker, module->globals.items[i]);
  check_call_graph(checker);
}
