// Functions and global variables: their types, attributes and uses.
#include "ir/attributes.h"
#include "validate/code_checker.h"

static void check_objects(Checker *checker, const IrFunction *function) {
  const IrTypeInfo *type = ir_type(checker->module, function->symbol.type);
  for (uint64_t i = 0; i <= type->count; i++) {
    IrType part = i ? type->members[i - 1] : type->element;
    if (code_holds_object(checker, part)) {
      finding_at(checker->validator, RULE_DECL_RESOURCE_IN_FN_SIG, function, 0,
                 "the function %s %s, which is or holds a resource or another built-in object",
                 i ? "takes" : "returns", ir_type_text(checker->module, part));
      return;
    }
  }
}

static void check_attributes(Checker *checker) {
  const IrAttributeSetInfo *set =
      ir_attributes(checker->module, checker->scope.function->attributes, IR_SLOT_FUNCTION);
  for (const IrAttribute *attribute = set->items; set->count && attribute < set->items + set->count;
       attribute++) {
    if (attribute->kind != IR_ATTRIBUTE_STRING || string_is(attribute->key, "waveops-include-helper-lanes"))
      continue;
    if (!string_is(attribute->key, "fp32-denorm-mode"))
      CODE_ERROR(checker, DECL_FN_ATTRIBUTE, 0, "DXIL has no attribute \"%.*s\"", SHOW(attribute->key));
    else if (!string_is(attribute->text, "any") && !string_is(attribute->text, "ftz") &&
             !string_is(attribute->text, "preserve"))
      CODE_ERROR(checker, DECL_FN_ATTRIBUTE, 0, "\"fp32-denorm-mode\" is \"%.*s\", not any, ftz or preserve",
                 SHOW(attribute->text));
  }
}

// The number of structs that a ray tracing stage takes.
static uint32_t struct_parameter_count(uint32_t stage) {
  return stage == STAGE_ANY_HIT || stage == STAGE_CLOSEST_HIT
             ? 2
             : stage == STAGE_MISS || stage == STAGE_CALLABLE;
}

static void check_ray_parameters(Checker *checker, const IrTypeInfo *type, uint32_t stage) {
  const IrModule *module = checker->module;
  uint32_t wanted = struct_parameter_count(stage);
  for (uint32_t i = 0; i < wanted; i++) {
    const char *role = stage == STAGE_CALLABLE ? "parameters" : i ? "attributes" : "payload";
    Rule rule = stage == STAGE_CALLABLE ? RULE_DECL_PARAM_STRUCT
                : i                     ? RULE_DECL_ATTR_STRUCT
                                        : RULE_DECL_PAYLOAD_STRUCT;
    if (i >= type->count)
      CODE_ERROR(checker, DECL_SHADER_MISSING_ARG, 0, "the %s shader has no argument for its %s",
                 stage_name(stage), role);
    else if (ir_type_kind(module, code_pointee(module, type->members[i])) != IR_TYPE_STRUCT)
      finding_at(checker->validator, rule, checker->scope.function, 0, "the %s must be a struct, not %s",
                 role, ir_type_text(module, type->members[i]));
  }
  if (type->count > wanted)
    CODE_ERROR(checker, DECL_EXTRA_ARGS, 0, "the %s shader has %u arguments, not %u", stage_name(stage),
               (unsigned)type->count, (unsigned)wanted);
}

static void check_node_inputs(Checker *checker, const ModelNode *node) {
  static const struct {
    uint32_t granularity;
    const char *text;
  } wanted[] = {[LAUNCH_INVALID] = {UINT32_MAX, "a node without a valid launch takes no"},
                [LAUNCH_BROADCASTING] = {NODE_IO_DISPATCH_RECORD, "a broadcasting node takes only dispatch"},
                [LAUNCH_COALESCING] = {NODE_IO_GROUP_RECORD, "a coalescing node takes only group"},
                [LAUNCH_THREAD] = {NODE_IO_THREAD_RECORD, "a thread node takes only thread"}};
  uint32_t launch = node->launch < COUNT_OF(wanted) ? node->launch : LAUNCH_INVALID;
  if (node->input_count > 1)
    CODE_ERROR(checker, DECL_MULTIPLE_NODE_INPUTS, 0, "the node has %u inputs; the most is 1",
               (unsigned)node->input_count);
  for (uint32_t i = 0; i < node->input_count; i++) {
    uint32_t flags = node->inputs[i].flags;
    bool is_empty = (flags & NODE_IO_EMPTY_RECORD) && (flags & NODE_IO_INPUT);
    if (!is_empty && (flags & NODE_IO_GRANULARITY_MASK) != wanted[launch].granularity)
      CODE_ERROR(checker, DECL_NODE_LAUNCH_INPUT_TYPE, 0, "%s records, but its input has the flags 0x%x",
                 wanted[launch].text, (unsigned)flags);
  }
}

void check_definition(Checker *checker) {
  const IrModule *module = checker->module;
  const ModelEntry *entry = checker->scope.facts->entry;
  const IrTypeInfo *type = ir_type(module, checker->scope.function->symbol.type);
  if (entry || checker->scope.facts->hull) {
    if (entry && struct_parameter_count(entry->stage))
      check_ray_parameters(checker, type, entry->stage);
    else if (type->count)
      CODE_ERROR(checker, FLOW_FUNCTION_CALL, 0,
                 "the shader's function has arguments; inputs come through ops");
    if (type->element != IR_VOID)
      CODE_ERROR(checker, DECL_SHADER_RETURN_VOID, 0, "the shader's function returns %s, not void",
                 ir_type_text(module, type->element));
  }
  if (entry && model_is_node(entry)) {
    if (entry->stage == STAGE_COMPUTE)
      CODE_ERROR(checker, META_COMPUTE_WITH_NODE, 0, "a compute shader has the properties of a node");
    check_node_inputs(checker, &entry->node);
  }
  check_objects(checker, checker->scope.function);
  if (checker->is_library)
    return;
  for (uint64_t i = 0; i < type->count; i++)
    if (ir_type_kind(module, code_strip_arrays(module, code_pointee(module, type->members[i]))) ==
        IR_TYPE_STRUCT)
      CODE_ERROR(checker, DECL_FN_FLATTEN_PARAM, 0,
                 "argument %u is %s, but only a library's functions may take structs", (unsigned)i,
                 ir_type_text(module, type->members[i]));
  check_attributes(checker);
}

void check_declaration(Checker *checker, const IrFunction *function) {
  unsigned facts = *code_facts(checker, function->symbol.value);
  bool is_op = facts & FACT_OP_FUNCTION, is_marker = code_is_lifetime_marker(function);
  if (is_marker && checker->minor >= 6)
    return;
  if (!is_op && !checker->is_library)
    finding_at(checker->validator, RULE_DECL_DXIL_FN_EXTERN, function, 0, "%s",
               is_marker ? "lifetime markers need shader model 6.6"
                         : "outside a library, only ops may be declared without a body");
  else if (!(facts & FACT_USED))
    finding_at(checker->validator, RULE_DECL_USED_EXTERNAL_FUNCTION, function, 0,
               "the function is declared but never called");
  else if (facts & (is_op ? FACT_ADDRESS_TAKEN : FACT_USED_OUTSIDE_CALLS))
    finding_at(checker->validator, RULE_DECL_FN_IS_CALLED, function, 0,
               "the function's address is used other than to call it");
  else if (!is_op && op_is_function(function))
    finding_at(checker->validator, RULE_INSTR_ILLEGAL_DXIL_OP_FUNCTION, function, 0,
               "an op's function must take an opcode");
  if (!is_op && !string_starts_with(function->symbol.name, STRING("llvm.")))
    check_objects(checker, function);
}

String code_place_of_global(const Checker *checker, const IrGlobal *global) {
  return arena_format(&checker->context->arena, "global @%.*s", SHOW(global->symbol.name));
}

void check_global(Checker *checker, const IrGlobal *global) {
  const IrSymbol *symbol = &global->symbol;
  unsigned facts = *code_facts(checker, symbol->value);
  bool holds_data = global->address_space == ADDRESS_SPACE_GROUP_SHARED ||
                    (global->address_space == ADDRESS_SPACE_DEFAULT && symbol->linkage == IR_INTERNAL);
  bool is_librarys =
      checker->is_library && (checker->constant_resource[ir_index(symbol->value)] ||
                              (string_is(symbol->name, "dx.ishelper") && symbol->type == IR_I32));
  if (holds_data)
    check_new_type(checker, symbol->type, 0, global);
  if (!holds_data && !is_librarys) {
    if (facts & FACT_USED_BY_INSTRUCTION)
      finding_in(
          checker->validator, RULE_DECL_NOT_USED_EXTERNAL, code_place_of_global(checker, global),
          "an instruction uses the variable, which is not internal, group-shared or a library's resource");
  } else if (!(facts & FACT_USED)) {
    finding_in(checker->validator, RULE_DECL_USED_INTERNAL, code_place_of_global(checker, global),
               "the variable is never used");
  }
}
