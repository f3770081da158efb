// Calls of ops: the opcode, the function's name and type, the shader model and stage, and the operands of
// those ops that touch neither resources nor signatures.
#include "validate/code_checker.h"

#include <inttypes.h>
#include <math.h>

enum { RAY_FLAG_FORCE_OMM_2_STATE = 0x400, RAY_QUERY_ALLOW_OPACITY_MICROMAPS = 1 };

// The opcodes that shader model 6.10's preview has, from bit 31 up.
constexpr uint32_t FIRST_EXPERIMENTAL_OPCODE = 0x80000000;
enum { EXPERIMENTAL_OPCODE_COUNT = 35 };

#define ARGUMENT_NAME(call, position) SHOW(op_argument_name((call)->op, position))

bool check_constant_argument(Checker *checker, const CodeCall *call, uint32_t position, uint64_t *bits) {
  if (code_integer(checker, call, position, bits))
    return true;
  CODE_ERROR(checker, INSTR_OP_CONST, call->value, "the %.*s of %s must be a constant",
             ARGUMENT_NAME(call, position), code_op_name(call));
  return false;
}

// Passes an argument that is not a constant.
void check_argument_below(Checker *checker, const CodeCall *call, uint32_t position, uint64_t limit) {
  uint64_t number;
  if (code_integer(checker, call, position, &number) && number >= limit)
    CODE_ERROR(checker, INSTR_OPERAND_RANGE, call->value,
               "the %.*s of %s is %" PRIu64 ", but must be below %" PRIu64, ARGUMENT_NAME(call, position),
               code_op_name(call), number, limit);
}

static COLD void refuse_opcode(Checker *checker, IrValue value, IrValue argument) {
  uint64_t opcode;
  if (!ir_as_integer(checker->module, argument, &opcode))
    CODE_ERROR(checker, INSTR_OP_CONST, value, "the opcode must be a constant");
  else if (opcode - FIRST_EXPERIMENTAL_OPCODE < EXPERIMENTAL_OPCODE_COUNT)
    CODE_ERROR(checker, INSTR_EXP_DXIL_OPCODE_REQUIRES_EXP_SM, value,
               "opcode 0x%" PRIx64 " is experimental, and exists only in a preview shader model", opcode);
  else if (opcode >= OP_COUNT)
    CODE_ERROR(checker, INSTR_ILLEGAL_DXIL_OPCODE, value,
               "there is no opcode %" PRIu64 "; those of shader model 6.%u are below %u", opcode,
               (unsigned)checker->minor, (unsigned)op_cap(checker->model->shader_model));
  else
    CODE_ERROR(checker, INSTR_OPCODE_RESERVED, value, "opcode %" PRIu64 " is reserved. %s", opcode,
               op_reserved_description(opcode));
}

// DXC gives a function that is overloaded on a struct its proper name on loading, since linking renames
// structs. Any name therefore does, as long as no other function has a claim to the proper one.
static bool can_take_name(Checker *checker, const IrFunction *callee, String name) {
  const IrFunction *owner = ir_as_function(checker->module, ir_find_symbol(checker->module, name));
  if (owner && owner->symbol.type == callee->symbol.type)
    return false;
  uint32_t *claim = string_map_slot(checker->context, &checker->struct_overloads, name);
  if (claim && !*claim)
    *claim = callee->symbol.value;
  return claim && *claim == callee->symbol.value;
}

static COLD void refuse_name(Checker *checker, IrValue value, Op op, String name, const IrFunction *callee) {
  CODE_ERROR(checker, INSTR_ILLEGAL_DXIL_OP_FUNCTION, value, "opcode %u, %s, belongs to @%.*s, not to @%.*s",
             (unsigned)op, op_info(op)->name, SHOW(name), SHOW(callee->symbol.name));
}

static COLD void refuse_overload(Checker *checker, IrValue value, Op op, IrType overload,
                                 const IrFunction *callee) {
  String stem = op_function_name(checker->module, op, IR_VOID),
         suffix = string_skip(callee->symbol.name, stem.size);
  if (!string_starts_with(callee->symbol.name, stem) || (suffix.size && suffix.data[0] != '.'))
    refuse_name(checker, value, op, stem, callee);
  CODE_ERROR(checker, INSTR_OLOAD, value, "%s has no overload for %s", op_info(op)->name,
             ir_type_text(checker->module, overload ? overload : callee->symbol.type));
}

// If it passes, the call has the operands that the op's signature lists.
static bool check_callee(Checker *checker, IrValue value, Op op, const IrFunction *callee) {
  const IrModule *module = checker->module;
  const OpInfo *info = op_info(op), **fitting = &checker->functions[callee->symbol.index].fitting_op;
  if (*fitting == info)
    return true;
  IrType overload = op_overload_of(module, op, callee->symbol.type);
  if (!op_overload_is_legal(module, op, overload)) {
    refuse_overload(checker, value, op, overload, callee);
    return false;
  }
  if (*fitting && strcmp((*fitting)->class_name, info->class_name) == 0 &&
      strcmp((*fitting)->signature, info->signature) == 0)
    return true;

  bool has_name = op_function_has_name(module, op, overload, callee->symbol.name);
  bool has_type = op_function_has_type(&checker->ops, op, overload, callee->symbol.type);
  if (!has_type)
    finding_at(checker->validator, has_name ? RULE_INSTR_OLOAD : RULE_INSTR_CALL_OLOAD,
               checker->scope.function, value, "%s needs a function of the type %s, not %s", info->name,
               ir_type_text(module, op_function_type(&checker->ops, op, overload)),
               ir_type_text(module, callee->symbol.type));
  if (!has_name) {
    String name = op_function_name(module, op, overload);
    has_name =
        (info->overloads[0] == 'u' || info->overloads[0] == 's') && can_take_name(checker, callee, name);
    if (!has_name)
      refuse_name(checker, value, op, name, callee);
  }
  if (has_name && has_type)
    *fitting = info;
  return has_name && has_type;
}

static bool check_profile(Checker *checker, IrValue value, Op op) {
  const OpInfo *info = op_info(op);
  if (info->first_minor > checker->minor)
    CODE_ERROR(checker, SM_OPCODE, value, "%s (opcode %u) needs shader model 6.%u, not 6.%u", info->name,
               (unsigned)op, info->first_minor, (unsigned)checker->minor);
  else if (info->stages != STAGES_ALL && !stage_in(checker->scope.stage, info->stages))
    CODE_ERROR(checker, SM_OPCODE, value, "%s is for %s code, not for %s code", info->name,
               stage_list(checker->context, info->stages), stage_name(checker->scope.stage));
  else if (op_is(op, OP_IS_GRADIENT) && checker->minor < 6 &&
           stage_in(checker->model->stage, STAGES_THREAD_GROUP))
    CODE_ERROR(checker, SM_OPCODE_IN_INVALID_FUNCTION, value,
               "%s takes derivatives, which need shader model 6.6 in a %s shader", info->name,
               stage_name(checker->model->stage));
  else
    return true;
  return false;
}

static void check_finite(Checker *checker, const CodeCall *call) {
  const IrConstant *constant = ir_constant(checker->module, call->arguments[1]);
  if (constant->kind != IR_CONSTANT_FLOAT || !isinf(ir_float_value(checker->module, constant)))
    return;
  Rule rule = call->op == OP_ASIN   ? RULE_INSTR_NO_INDEFINITE_ASIN
              : call->op == OP_ACOS ? RULE_INSTR_NO_INDEFINITE_ACOS
              : call->op == OP_LOG  ? RULE_INSTR_NO_INDEFINITE_LOG
                                    : RULE_INSTR_NO_INDEFINITE_DSXY;
  finding_at(checker->validator, rule, checker->scope.function, call->value, "%s is given an infinity",
             code_op_name(call));
}

static void check_classification(Checker *checker, const CodeCall *call) {
  if (checker->minor < 9 &&
      ir_scalar_type(checker->module, code_type_of(checker, call->arguments[1])) == IR_HALF)
    CODE_ERROR(checker, SM_IS_SPECIAL_FLOAT, call->value, "%s on half needs shader model 6.9",
               code_op_name(call));
}

static void check_barrier_flags(Checker *checker, const CodeCall *call, uint32_t position, uint64_t known) {
  uint64_t flags;
  if (!code_integer(checker, call, position, &flags))
    CODE_ERROR(checker, INSTR_BARRIER_NON_CONSTANT_FLAG_ARGUMENT, call->value,
               "the %.*s of %s must be a constant", ARGUMENT_NAME(call, position), code_op_name(call));
  else if (flags & ~known)
    CODE_ERROR(checker, INSTR_BARRIER_FLAG_INVALID, call->value,
               "the %.*s have the bits 0x%" PRIx64 ", which mean nothing in shader model 6.%u",
               ARGUMENT_NAME(call, position), flags & ~known, (unsigned)checker->minor);
}

static void check_barrier_mode(Checker *checker, const CodeCall *call, uint64_t mode) {
  if ((mode & BARRIER_MODE_UAV_GLOBAL) && (mode & BARRIER_MODE_UAV_GROUP))
    CODE_ERROR(checker, INSTR_BARRIER_MODE_USELESS_UGROUP, call->value,
               "the mode fences UAVs both for the device (2) and for the group (4)");
  if (!(mode & (BARRIER_MODE_UAV_GLOBAL | BARRIER_MODE_UAV_GROUP | BARRIER_MODE_GROUP_SHARED)))
    CODE_ERROR(checker, INSTR_BARRIER_MODE_NO_MEMORY, call->value,
               "the mode fences neither UAVs (2 or 4) nor group-shared memory (8)");
}

static void check_barrier(Checker *checker, const CodeCall *call) {
  uint32_t stage = checker->scope.stage;
  bool may_have_group = stage_in(stage, STAGES_THREAD_GROUP | STAGE_BIT(LIBRARY));
  uint64_t mode;
  if (call->op == OP_BARRIER_BY_MEMORY_TYPE)
    check_barrier_flags(checker, call, 1, BARRIER_MEMORY_ALL);
  if (call->op != OP_BARRIER)
    check_barrier_flags(checker, call, 2,
                        (checker->minor >= 9 ? BARRIER_REORDER_SCOPE * 2 : BARRIER_REORDER_SCOPE) - 1);
  else if (check_constant_argument(checker, call, 1, &mode) && may_have_group)
    check_barrier_mode(checker, call, mode);

  OpBarrierNeeds needs = op_barrier_needs(checker->module, checker->scope.body, call->instruction, call->op);
  if (needs.node && stage != STAGE_NODE && stage != STAGE_LIBRARY)
    CODE_ERROR(checker, INSTR_BARRIER_REQUIRES_NODE, call->value,
               "the barrier is on node records, but this is a %s shader", stage_name(stage));
  if (needs.group && !may_have_group)
    CODE_ERROR(checker, INSTR_BARRIER_MODE_FOR_NON_CS, call->value,
               "a %s shader has no thread group, so its barriers may only fence UAVs for the device",
               stage_name(stage));
}

static void check_ray_query_flags(Checker *checker, const CodeCall *call) {
  uint64_t ray_flags, query_flags;
  if (call->op == OP_ALLOCATE_RAY_QUERY) {
    if (!ir_is_constant(call->arguments[1]))
      CODE_ERROR(checker, DECL_ALLOCATE_RAY_QUERY_FLAGS_ARE_CONST, call->value,
                 "the ray flags must be a constant");
  } else if (!code_integer(checker, call, 1, &ray_flags) || !code_integer(checker, call, 2, &query_flags)) {
    CODE_ERROR(checker, DECL_ALLOCATE_RAY_QUERY2_FLAGS_ARE_CONST, call->value,
               "the ray flags and the query flags must be constants");
  } else if ((ray_flags & RAY_FLAG_FORCE_OMM_2_STATE) && !(query_flags & RAY_QUERY_ALLOW_OPACITY_MICROMAPS)) {
    CODE_ERROR(checker, DECL_ALLOW_OPACITY_MICROMAPS_EXPECTED_GIVEN_FORCE_OMM2_STATE, call->value,
               "the ray flag ForceOMM2State (0x400) needs the query flag AllowOpacityMicromaps (1)");
  }
}

static void check_defined(Checker *checker, const CodeCall *call, Rule rule, uint32_t first, uint32_t last) {
  for (uint32_t position = first; position <= last; position++)
    if (code_is_undef(checker, call, position))
      finding_at(checker->validator, rule, checker->scope.function, call->value, "the %.*s of %s is undef",
                 ARGUMENT_NAME(call, position), code_op_name(call));
}

static void check_hit_object_call(Checker *checker, const CodeCall *call) {
  uint32_t last = op_operand_count(call->op);
  uint64_t number = 0;
  if (op_info(call->op)->signature[1] == 'O' && call->op != OP_HIT_OBJECT_ATTRIBUTES)
    check_defined(checker, call, RULE_INSTR_UNDEF_HIT_OBJECT, 1, 1);
  switch (call->op) {
  case OP_HIT_OBJECT_TRACE_RAY:
    check_resource_call(checker, call);
    check_defined(checker, call, RULE_INSTR_NO_READING_UNINITIALIZED, 2, last);
    break;
  case OP_HIT_OBJECT_FROM_RAY_QUERY:
  case OP_HIT_OBJECT_FROM_RAY_QUERY_WITH_ATTRS:
    check_defined(checker, call, RULE_INSTR_NO_READING_UNINITIALIZED, 1, last);
    break;
  case OP_HIT_OBJECT_MAKE_MISS:
    check_defined(checker, call, RULE_INSTR_NO_READING_UNINITIALIZED, 1, 2);
    break;
  case OP_HIT_OBJECT_INVOKE:
  case OP_HIT_OBJECT_SET_SHADER_TABLE_INDEX:
  case OP_HIT_OBJECT_LOAD_LOCAL_ROOT_TABLE_CONSTANT:
    check_defined(checker, call, RULE_INSTR_NO_READING_UNINITIALIZED, 2, 2);
    if (call->op == OP_HIT_OBJECT_LOAD_LOCAL_ROOT_TABLE_CONSTANT && code_integer(checker, call, 2, &number) &&
        number % 4)
      CODE_ERROR(checker, INSTR_PARAM_MULTIPLE, call->value, "the offset is %" PRIu64 ", not a multiple of 4",
                 number);
    break;
  case OP_MAYBE_REORDER_THREAD: // the hint matters if any of its bits are used
    code_integer(checker, call, 3, &number);
    check_defined(checker, call, RULE_INSTR_MAY_REORDER_THREAD_UNDEF_COHERENCE_HINT_PARAM, number ? 2 : 3, 3);
    break;
  default: // a component or a row, and then a column
    for (uint32_t position = 2; position <= last && call->op < OP_HIT_OBJECT_GEOMETRY_INDEX; position++)
      if (check_constant_argument(checker, call, position, &number))
        check_argument_below(checker, call, position, position + 1);
  }
}

static void check_thread_position(Checker *checker, const CodeCall *call) {
  if (checker->scope.stage != STAGE_NODE)
    return;
  uint32_t launch = checker->scope.facts->entry->node.launch;
  bool needs_grid = call->op == OP_THREAD_ID || call->op == OP_GROUP_ID;
  if (launch != LAUNCH_BROADCASTING && (needs_grid || launch != LAUNCH_COALESCING))
    CODE_ERROR(checker, INSTR_SV_CONFLICTING_LAUNCH_MODE, call->value,
               "%s needs a node whose launch is broadcasting%s", code_op_name(call),
               needs_grid ? "" : " or coalescing");
}

static void note_single_call(Checker *checker, const CodeCall *call, IrValue *seen, Rule rule) {
  if (*seen)
    finding_at(checker->validator, rule, checker->scope.function, call->value, "this is a second call of %s",
               code_op_name(call));
  *seen = call->value;
}

static void check_mesh_call(Checker *checker, const CodeCall *call) {
  CodeScope *scope = &checker->scope;
  switch (call->op) {
  case OP_SET_MESH_OUTPUT_COUNTS:
    note_single_call(checker, call, &scope->mesh_counts, RULE_INSTR_MULTIPLE_SET_MESH_OUTPUT_COUNTS);
    break;
  case OP_GET_MESH_PAYLOAD:
    note_single_call(checker, call, &scope->mesh_payload, RULE_INSTR_MULTIPLE_GET_MESH_PAYLOAD);
    break;
  case OP_DISPATCH_MESH:
    note_single_call(checker, call, &scope->dispatch_mesh, RULE_INSTR_NOT_ONCE_DISPATCH_MESH);
    break;
  default:
    VECTOR_PUSH(checker->context, &checker->mesh_stores, call->value);
    if (call->op != OP_EMIT_INDICES)
      check_signature_call(checker, call);
  }
}

static void note_completion(Checker *checker, const CodeCall *call) {
  VECTOR_PUSH(checker->context, &checker->completions, call->value);
}

// The runs of opcodes that have rules of their own, in order. DXC has none for the others.
static const struct {
  uint16_t first, last;
  void (*check)(Checker *, const CodeCall *);
} families[] = {{OP_LOAD_INPUT, OP_STORE_OUTPUT, check_signature_call},
                {OP_IS_NAN, OP_IS_NORMAL, check_classification},
                {OP_ACOS, OP_ASIN, check_finite},
                {OP_LOG, OP_LOG, check_finite},
                {OP_CREATE_HANDLE, OP_CREATE_HANDLE, check_handle_creation},
                {OP_CBUFFER_LOAD, OP_TEXTURE_GATHER_CMP, check_resource_call},
                {OP_ATOMIC_BIN_OP, OP_ATOMIC_COMPARE_EXCHANGE, check_resource_call},
                {OP_BARRIER, OP_BARRIER, check_barrier},
                {OP_CALCULATE_LOD, OP_CALCULATE_LOD, check_resource_call},
                {OP_DERIV_COARSE_X, OP_DERIV_FINE_Y, check_finite},
                {OP_EVAL_SNAPPED, OP_EVAL_CENTROID, check_signature_call},
                {OP_COVERAGE, OP_INNER_COVERAGE, check_signature_call},
                {OP_THREAD_ID, OP_FLATTENED_THREAD_ID_IN_GROUP, check_thread_position},
                {OP_EMIT_STREAM, OP_EMIT_THEN_CUT_STREAM, check_signature_call},
                {OP_LOAD_OUTPUT_CONTROL_POINT, OP_LOAD_OUTPUT_CONTROL_POINT, check_signature_call},
                {OP_DOMAIN_LOCATION, OP_OUTPUT_CONTROL_POINT_ID, check_signature_call},
                {OP_ATTRIBUTE_AT_VERTEX, OP_VIEW_ID, check_signature_call},
                {OP_RAW_BUFFER_LOAD, OP_RAW_BUFFER_STORE, check_resource_call},
                {OP_CREATE_HANDLE_FOR_LIB, OP_CREATE_HANDLE_FOR_LIB, check_handle_creation},
                {OP_SET_MESH_OUTPUT_COUNTS, OP_DISPATCH_MESH, check_mesh_call},
                {OP_ALLOCATE_RAY_QUERY, OP_ALLOCATE_RAY_QUERY, check_ray_query_flags},
                {OP_ANNOTATE_HANDLE, OP_CREATE_HANDLE_FROM_HEAP, check_handle_creation},
                {OP_SAMPLE_CMP_LEVEL, OP_SAMPLE_CMP_LEVEL, check_resource_call},
                {OP_OUTPUT_COMPLETE, OP_OUTPUT_COMPLETE, note_completion},
                {OP_BARRIER_BY_MEMORY_TYPE, OP_BARRIER_BY_NODE_RECORD_HANDLE, check_barrier},
                {OP_SAMPLE_CMP_GRAD, OP_SAMPLE_CMP_BIAS, check_resource_call},
                {OP_ALLOCATE_RAY_QUERY2, OP_ALLOCATE_RAY_QUERY2, check_ray_query_flags},
                {OP_HIT_OBJECT_TRACE_RAY, OP_HIT_OBJECT_ATTRIBUTES, check_hit_object_call},
                {OP_RAW_BUFFER_VECTOR_LOAD, OP_RAW_BUFFER_VECTOR_STORE, check_resource_call},
                {OP_NONE, OP_NONE, nullptr}};

// The op's row in `families`, plus one; or 0.
static uint8_t family_of(Op op) {
  uint8_t row = 0;
  while (families[row].last < op)
    row++;
  return families[row].first <= op ? (uint8_t)(row + 1) : 0;
}

// Handles stand among an op's first three operands. The ops that annotate one take any.
static uint8_t handle_arguments(Op op) {
  if (op == OP_ANNOTATE_HANDLE || op == OP_ANNOTATE_NODE_HANDLE || op == OP_ANNOTATE_NODE_RECORD_HANDLE)
    return 0;
  const char *signature = op_info(op)->signature;
  unsigned handles = 0;
  for (unsigned position = 1; position <= 3 && signature[position]; position++)
    handles |=
        (unsigned)(signature[position] == 'H' || signature[position] == 'N' || signature[position] == 'R')
        << position;
  return (uint8_t)handles;
}

bool code_admit_op(Checker *checker, IrValue value, IrValue opcode_argument, IrValue callee) {
  uint64_t opcode = OP_NONE;
  ir_as_integer(checker->module, opcode_argument, &opcode);
  *code_facts(checker, callee) |= FACT_USED;
  if (opcode >= OP_COUNT || op_is(opcode, OP_IS_RESERVED)) {
    refuse_opcode(checker, value, opcode_argument);
    return false;
  }
  Op op = (Op)opcode;
  if (!check_callee(checker, value, op, ir_as_function(checker->module, callee)) ||
      !check_profile(checker, value, op))
    return false;
  CodeOp *admitted = &checker->admitted[op];
  if (!admitted->callee) {
    admitted->handles = handle_arguments(op);
    admitted->family = family_of(op);
  }
  admitted->callee = callee;
  return true;
}

void check_op_operands(Checker *checker, IrValue value, Op op, const IrInstruction *instruction) {
  CodeCall call = {value, op, instruction, ir_operands(checker->scope.body, instruction)};
  const CodeOp *admitted = &checker->admitted[op];
  for (unsigned handles = admitted->handles; handles; handles &= handles - 1)
    check_handle_argument(checker, &call, trailing_zeros(handles));
  if (admitted->family)
    families[admitted->family - 1].check(checker, &call);
}
