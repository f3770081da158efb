// What follows from the call graph: recursion, each entry point's group-shared memory, and whether all that
// it calls can run in it.
#include "validate/code_checker.h"

enum { GROUP_SHARED_LIMIT = 32768, MESH_GROUP_SHARED_LIMIT = 28672 };

// The function with a body that a reference calls, or NULL.
static const IrFunction *called_function(const Checker *checker, uint32_t position) {
  CodeReference reference = checker->references.items[position];
  const IrFunction *function = ir_as_function(checker->module, reference.constant);
  return reference.called && function && ir_has_body(function) ? function : nullptr;
}

typedef struct CallWalk {
  uint32_t *next;  // by function: the reference to follow next, plus one; 0 before it is reached
  uint32_t *stack; // function indices
  bool *active;    // by function: whether it is on the stack
} CallWalk;

static void walk_calls(Checker *checker, const CallWalk *walk, const IrFunction *root, bool from_entry) {
  uint32_t depth = 0;
  for (const IrFunction *callee = root; callee || depth;) {
    if (callee && !walk->next[callee->symbol.index]) {
      uint32_t index = callee->symbol.index;
      walk->next[index] = checker->functions[index].references.first + 1;
      walk->active[index] = true;
      walk->stack[depth++] = index;
      checker->functions[index].from_entry = from_entry;
    }
    callee = nullptr;
    if (!depth)
      return;
    uint32_t caller = walk->stack[depth - 1], position = walk->next[caller] - 1;
    if (position == checker->functions[caller].references.end) {
      walk->active[caller] = false;
      depth--;
      continue;
    }
    walk->next[caller]++;
    callee = called_function(checker, position);
    if (callee && walk->active[callee->symbol.index])
      finding_at(checker->validator, RULE_FLOW_NO_RECURSION, checker->module->functions.items[caller],
                 checker->references.items[position].instruction, "this call makes @%.*s recursive",
                 SHOW(callee->symbol.name));
  }
}

// In a library, DXC starts from every function that code outside could call.
static bool is_root(const Checker *checker, const IrFunction *function) {
  if (!checker->is_library)
    return checker->functions[function->symbol.index].entry;
  bool is_local = function->symbol.linkage == IR_INTERNAL || function->symbol.linkage == IR_PRIVATE;
  return !is_local || (*code_facts(checker, function->symbol.value) & FACT_ADDRESS_TAKEN);
}

static void check_recursion(Checker *checker) {
  Context *context = checker->context;
  IrFunction *const *functions = checker->module->functions.items;
  uint32_t count = checker->module->functions.count;
  CallWalk walk = {NEW(context, uint32_t, count), NEW(context, uint32_t, count), NEW(context, bool, count)};
  if (!walk.next || !walk.stack || !walk.active)
    return;
  for (uint32_t i = 0; i < count; i++)
    if (ir_has_body(functions[i]) && is_root(checker, functions[i]))
      walk_calls(checker, &walk, functions[i], true);
  for (uint32_t i = 0; i < count; i++) {
    const CodeFunction *facts = &checker->functions[i];
    if (facts->hull && !checker->is_library)
      walk_calls(checker, &walk, functions[i], false);
    if (facts->reads_control_point && facts->from_entry)
      finding_at(
          checker->validator, RULE_SM_OPCODE_IN_INVALID_FUNCTION, functions[i], facts->reads_control_point,
          "LoadOutputControlPoint is only for a patch constant function that is neither called nor exported");
  }
}

// A search through the constants that a function uses, the functions and variables among them, and so on.
typedef struct SymbolSearch {
  uint32_t *marks; // by constant: the last search that reached it
  uint32_t mark;
  IrValue *found;
  uint32_t count;
} SymbolSearch;

static void reach(const Checker *checker, SymbolSearch *search, IrValue value) {
  if (ir_is_constant(value) && (*code_facts(checker, value) & FACT_SYMBOLIC) &&
      search->marks[ir_index(value)] != search->mark) {
    search->marks[ir_index(value)] = search->mark;
    search->found[search->count++] = value;
  }
}

static uint64_t group_shared_bytes(Checker *checker, SymbolSearch *search, const IrFunction *function) {
  uint64_t bytes = 0;
  search->mark++;
  search->count = 0;
  reach(checker, search, function->symbol.value);
  for (uint32_t done = 0; done < search->count; done++) {
    const IrConstant *constant = ir_constant(checker->module, search->found[done]);
    if (constant->kind == IR_CONSTANT_FUNCTION) {
      CodeRange range = checker->functions[constant->function->symbol.index].references;
      for (uint32_t i = range.first; i < range.end; i++)
        reach(checker, search, checker->references.items[i].constant);
    } else if (constant->kind == IR_CONSTANT_GLOBAL) {
      if (constant->global->address_space == ADDRESS_SPACE_GROUP_SHARED)
        bytes += code_size_of(checker, constant->global->symbol.type);
      reach(checker, search, constant->global->initializer);
    } else {
      for (uint32_t i = 0; i < constant->operand_count; i++)
        reach(checker, search, constant->operands[i]);
    }
  }
  return bytes;
}

static uint32_t group_shared_limit(const ModelEntry *entry) {
  if (entry->stage == STAGE_COMPUTE || entry->stage == STAGE_AMPLIFICATION || model_is_node(entry))
    return GROUP_SHARED_LIMIT;
  return entry->stage == STAGE_MESH ? MESH_GROUP_SHARED_LIMIT : 0;
}

static void check_group_shared(Checker *checker) {
  const IrModule *module = checker->module;
  bool has_any = false;
  for (uint32_t i = 0; i < module->globals.count; i++)
    has_any |= module->globals.items[i]->address_space == ADDRESS_SPACE_GROUP_SHARED;
  if (!has_any)
    return;
  SymbolSearch search = {.marks = NEW(checker->context, uint32_t, checker->constant_count),
                         .found = NEW(checker->context, IrValue, checker->constant_count)};
  for (uint32_t i = 0; search.marks && search.found && i < module->functions.count; i++) {
    const IrFunction *function = module->functions.items[i];
    const ModelEntry *entry = checker->functions[i].entry;
    if (!entry && !checker->functions[i].hull)
      continue;
    unsigned long long bytes = group_shared_bytes(checker, &search, function);
    unsigned limit = entry ? group_shared_limit(entry) : 0;
    if (bytes > limit && limit)
      finding_at(checker->validator, RULE_SM_MAX_TGSM_SIZE_ON_ENTRY, function, 0,
                 "the shader uses %llu bytes of group-shared memory; the most for a %s shader is %u", bytes,
                 stage_name(entry->stage), limit);
    else if (bytes > limit)
      finding_at(checker->validator, RULE_SM_TGSM_UNSUPPORTED, function, 0,
                 "a %s shader has no group-shared memory, but this one uses %llu bytes",
                 stage_name(entry ? entry->stage : STAGE_HULL), bytes);
  }
}

typedef enum Conflict {
  CONFLICT_STAGE,
  CONFLICT_SHADER_MODEL,
  CONFLICT_DERIVATIVE_LAUNCH,
  CONFLICT_DERIVATIVE_THREADS,
  CONFLICT_DERIVATIVE_MODEL,
  CONFLICT_GROUP,
  CONFLICT_COUNT
} Conflict;

static bool threads_form_quads(const uint32_t threads[3]) {
  return threads[1] == 1 && threads[2] == 1 ? threads[0] % 4 == 0
                                            : threads[0] % 2 == 0 && threads[1] % 2 == 0;
}

static bool has_conflict(const Checker *checker, const ModelEntry *entry, const IrFunction *function,
                         Conflict conflict) {
  const FunctionNeeds *needs = &checker->validator->analysis.functions[function->symbol.index];
  bool derives = needs->flags & FLAG_BIT(USES_DERIVATIVES),
       has_group = stage_in(entry->stage, STAGES_THREAD_GROUP);
  bool is_thread_node = entry->stage == STAGE_NODE && entry->node.launch == LAUNCH_THREAD;
  switch (conflict) {
  case CONFLICT_STAGE: return !stage_in(entry->stage, needs->stages);
  case CONFLICT_SHADER_MODEL: return needs->shader_model > checker->model->shader_model;
  case CONFLICT_DERIVATIVE_LAUNCH: return derives && is_thread_node;
  case CONFLICT_DERIVATIVE_THREADS: return derives && has_group && !threads_form_quads(entry->threads);
  case CONFLICT_DERIVATIVE_MODEL:
    return derives && has_group && entry->stage != STAGE_NODE && checker->minor < 6;
  default: return (needs->flags & FLAG_BIT(REQUIRES_GROUP)) && (!has_group || is_thread_node);
  }
}

// Follows the calls that have the conflict, down to the function that brings it in.
static const IrFunction *find_origin(const Checker *checker, const ModelEntry *entry, Conflict conflict) {
  const IrFunction *origin = entry->function;
  CodeRange rest = checker->functions[origin->symbol.index].references;
  for (unsigned depth = 0; rest.first < rest.end && depth < DXK_MOST_NESTING;) {
    const IrFunction *callee = called_function(checker, rest.first++);
    if (callee && has_conflict(checker, entry, callee, conflict)) {
      origin = callee;
      rest = checker->functions[origin->symbol.index].references;
      depth++;
    }
  }
  return origin;
}

// The call of an op that brings in a conflict of stage or shader model; 0 if a flag does.
static IrValue find_op(const Checker *checker, const ModelEntry *entry, const IrBody *body,
                       Conflict conflict) {
  const Model *model = checker->model;
  for (IrValue value = 1; value < body->instructions.count; value++) {
    const IrInstruction *call = ir_instruction(body, value);
    Op op = op_of(checker->module, body, call);
    OpNeeds needs =
        op_call_needs(checker->module, body, call, op, model->validator_version, checker->is_library);
    if (op != OP_NONE && (conflict == CONFLICT_STAGE ? !stage_in(entry->stage, needs.stages)
                                                     : needs.shader_model > model->shader_model))
      return value;
  }
  return 0;
}

static COLD void report_conflict(Checker *checker, const ModelEntry *entry, const IrFunction *origin,
                                 Conflict conflict) {
  Validator *validator = checker->validator;
  IrValue call = conflict <= CONFLICT_SHADER_MODEL ? find_op(checker, entry, &origin->body, conflict) : 0;
  Op op = op_of(checker->module, &origin->body, ir_instruction(&origin->body, call));
  const char *culprit = call ? op_info(op)->name : "the function";
  switch (conflict) {
  case CONFLICT_STAGE:
    finding_at(validator, RULE_SM_INCOMPATIBLE_STAGE, origin, call, "%s cannot run in a %s shader%s", culprit,
               stage_name(entry->stage),
               op_is(op, OP_IS_GRADIENT) && stage_in(entry->stage, op_info(op)->stages)
                   ? " whose validator version is below 1.8"
                   : "");
    break;
  case CONFLICT_SHADER_MODEL:
    finding_at(validator, RULE_SM_INCOMPATIBLE_SHADER_MODEL, origin, call,
               "%s needs shader model %u.%u, not 6.%u", culprit,
               SHOW_VERSION(validator->analysis.functions[origin->symbol.index].shader_model),
               (unsigned)checker->minor);
    break;
  case CONFLICT_DERIVATIVE_LAUNCH:
    finding_at(validator, RULE_SM_INCOMPATIBLE_DERIV_LAUNCH, origin, 0,
               "the function takes derivatives, which a thread node lacks");
    break;
  case CONFLICT_DERIVATIVE_THREADS:
    finding_at(validator, RULE_SM_INCOMPATIBLE_THREAD_GROUP_DIM, origin, 0,
               "the function takes derivatives, but %u x %u x %u threads form no quads: X must be a multiple "
               "of 4 in "
               "one dimension, and otherwise X and Y must be even",
               (unsigned)entry->threads[0], (unsigned)entry->threads[1], (unsigned)entry->threads[2]);
    break;
  case CONFLICT_DERIVATIVE_MODEL:
    finding_at(validator, RULE_SM_INCOMPATIBLE_DERIV_IN_COMPUTE_SHADER_MODEL, origin, 0,
               "the function takes derivatives, which need shader model 6.6 in a %s shader",
               stage_name(entry->stage));
    break;
  default:
    finding_at(validator, RULE_SM_INCOMPATIBLE_REQUIRES_GROUP, origin, 0,
               "the function needs a thread group, which @%.*s lacks", SHOW(entry->function->symbol.name));
  }
}

static void check_compatibility(Checker *checker, const ModelEntry *entry) {
  const IrFunction *blamed = nullptr;
  for (unsigned conflict = 0; conflict < CONFLICT_COUNT; conflict++) {
    if (!has_conflict(checker, entry, entry->function, conflict))
      continue;
    const IrFunction *origin = find_origin(checker, entry, conflict);
    if (origin != blamed && origin == entry->function)
      finding_at(checker->validator, RULE_SM_INCOMPATIBLE_OPERATION, origin, 0,
                 "the entry point's own code does not suit its stage, shader model or properties");
    else if (origin != blamed)
      finding_at(checker->validator, RULE_SM_INCOMPATIBLE_CALL_IN_ENTRY, entry->function, 0,
                 "the entry point calls @%.*s, which cannot run in it", SHOW(origin->symbol.name));
    blamed = origin;
    report_conflict(checker, entry, origin, conflict);
  }
}

void check_call_graph(Checker *checker) {
  check_recursion(checker);
  check_group_shared(checker);
  for (uint32_t i = 0; i < checker->module->functions.count; i++)
    if (checker->functions[i].entry && ir_has_body(checker->module->functions.items[i]))
      check_compatibility(checker, checker->functions[i].entry);
}
