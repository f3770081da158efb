// The pass over a function's instructions, and the rules about LLVM's own.
#include "ir/attributes.h"
#include "validate/code_checker.h"

#include <inttypes.h>

static const char *type_text(const Checker *checker, IrType type) {
  return ir_type_text(checker->module, type);
}

static uint64_t address_space(const Checker *checker, IrType pointer) {
  return ir_type(checker->module, ir_scalar_type(checker->module, pointer))->count;
}

// Whether it is an integer type that needs a word: i8, or one of an odd width.
static bool is_suspect_integer(const IrModule *module, IrType type) {
  return type == IR_I8 || (type >= IR_FIRST_FREE_TYPE && ir_type_kind(module, type) == IR_TYPE_INTEGER);
}

static void check_integer(Checker *checker, IrValue value, IrType type) {
  if (type == IR_I8)
    CODE_ERROR(checker, TYPES_I8, value, "i8 is only for the operands of ops and lifetime markers");
  else
    check_type(checker, type, value);
}

static bool may_be_undef(const IrInstruction *instruction, const IrValue *operands, IrValue operand) {
  switch (instruction->opcode) {
  case IR_PHI: return true;
  case IR_INSERTELEMENT: return operand == operands[0];
  case IR_SHUFFLEVECTOR:
  case IR_STORE: return operand == operands[1];
  default: return false;
  }
}

// `operands` are those of a getelementptr, whose first index does not select within an array.
static void warn_of_indices(Checker *checker, IrValue value, IrType type, const IrValue *operands,
                            uint32_t count) {
  const IrModule *module = checker->module;
  for (uint32_t i = 2; i < count; i++) {
    const IrConstant *index = ir_constant(module, operands[i]);
    int64_t position = index->kind == IR_CONSTANT_INTEGER ? ir_signed_value(module, index) : 0;
    uint64_t length = ir_type(module, type)->count; // 0 stands for an unbounded array
    if (length && (uint64_t)position >= length) {
      warning_at(checker->validator, RULE_DXK_CONSTANT_INDEX, checker->scope.function, value,
                 "the index %" PRId64 " is out of bounds for %s", position, type_text(checker, type));
      return;
    }
    type = ir_member_type(module, type, (uint64_t)position);
  }
}

static void check_constant_operand(Checker *checker, IrValue value, const IrInstruction *instruction,
                                   IrValue operand) {
  const IrModule *module = checker->module;
  const IrConstant *constant = ir_constant(module, operand);
  if (*code_facts(checker, operand) & FACT_SYMBOLIC)
    code_note_use(checker, value, operand, FACT_ADDRESS_TAKEN | FACT_USED_OUTSIDE_CALLS);
  if (ir_is_undef(module, operand) &&
      !may_be_undef(instruction, ir_operands(checker->scope.body, instruction), operand))
    CODE_ERROR(checker, INSTR_NO_READING_UNINITIALIZED, value, "an operand of %s is undef",
               ir_opcode_name(instruction->opcode));
  if (constant->kind == IR_CONSTANT_EXPRESSION) {
    if (code_has_undef_operand(module, constant))
      CODE_ERROR(checker, INSTR_NO_READING_UNINITIALIZED, value,
                 "a constant expression has an undef operand");
    if (constant->opcode == IR_GEP && checker->warns)
      warn_of_indices(checker, value, constant->detail, constant->operands, constant->operand_count);
  }
  if (is_suspect_integer(module, constant->type))
    check_integer(checker, value, constant->type);
}

static bool is_lifetime_marker(const Checker *checker, IrValue value) {
  const IrBody *body = checker->scope.body;
  return code_is_lifetime_marker(ir_callee(checker->module, body, ir_instruction(body, value)));
}

static bool feeds_only_lifetime_markers(Checker *checker, IrValue value) {
  IrList users = code_users(checker, value);
  for (uint32_t i = 0; i < users.count; i++)
    if (!is_lifetime_marker(checker, users.items[i]))
      return false;
  return true;
}

static bool is_address_step(unsigned opcode) {
  return opcode == IR_GEP || opcode == IR_BITCAST;
}

// Each step of a chain is checked in its turn, so that one link is enough here.
static void check_group_shared_pointer(Checker *checker, IrValue value, const IrInstruction *instruction) {
  const IrModule *module = checker->module;
  const IrBody *body = checker->scope.body;
  if (is_address_step(instruction->opcode)) {
    IrValue base = ir_operands(body, instruction)[0];
    const IrConstant *constant = ir_constant(module, base);
    while (constant->kind == IR_CONSTANT_EXPRESSION && is_address_step(constant->opcode))
      constant = ir_constant(module, constant->operands[0]);
    if (constant->kind == IR_CONSTANT_GLOBAL || is_address_step(ir_instruction(body, base)->opcode))
      return;
  }
  CODE_ERROR(
      checker, INSTR_FAIL_TO_RESLOVE_TGSM_POINTER, value,
      "a pointer to group-shared memory must come from one global, through getelementptr and bitcast only");
}

static void check_result_type(Checker *checker, IrValue value, const IrInstruction *instruction) {
  const IrModule *module = checker->module;
  IrType pointee = code_pointee(module, instruction->type), core = code_strip_arrays(module, pointee);
  if (is_suspect_integer(module, core)) {
    bool for_markers = core == IR_I8 && checker->minor >= 6 && instruction->opcode == IR_BITCAST &&
                       feeds_only_lifetime_markers(checker, value);
    if (!for_markers)
      check_integer(checker, value, core);
  }
  if (pointee != instruction->type && address_space(checker, instruction->type) == ADDRESS_SPACE_GROUP_SHARED)
    check_group_shared_pointer(checker, value, instruction);
}

// Whether constant indices lead outside what the base points to. DXC adds in 32 bits, so it misses an access
// that ends at offset 0.
static bool check_bounds(Checker *checker, IrValue value, const IrInstruction *instruction,
                         const IrValue *operands) {
  const IrModule *module = checker->module;
  for (uint32_t i = 1; i < instruction->operand_count; i++)
    if (ir_constant(module, operands[i])->kind != IR_CONSTANT_INTEGER)
      return true;
  IrType type = instruction->detail;
  uint32_t size = code_size_of(checker, type), offset = 0;
  for (uint32_t i = 1; i < instruction->operand_count; i++) {
    uint64_t index = (uint64_t)ir_signed_value(module, ir_constant(module, operands[i]));
    bool in_struct = i > 1 && ir_type_kind(module, type) == IR_TYPE_STRUCT;
    IrType member = i > 1 ? ir_member_type(module, type, index) : type;
    offset += (uint32_t)(in_struct ? ir_offset_of(&checker->validator->layout, type, index)
                                   : index * code_size_of(checker, member));
    type = member;
  }
  uint32_t length = code_size_of(checker, type);
  if (offset + length <= size)
    return true;
  CODE_ERROR(checker, INSTR_IN_BOUNDS_ACCESS, value, "%u bytes at offset %d lie outside the %u bytes of %s",
             (unsigned)length, (int)offset, (unsigned)size, type_text(checker, instruction->detail));
  return false;
}

// Whether it selects an element within a modest array of scalars, as nearly all do.
static bool is_plain_element(const IrModule *module, const IrInstruction *instruction,
                             const IrValue *operands) {
  const IrTypeInfo *array = ir_type(module, instruction->detail);
  uint64_t index = 0;
  if (instruction->operand_count != 3 || array->kind != IR_TYPE_ARRAY ||
      array->element >= IR_FIRST_FREE_TYPE || array->count > INT8_MAX << 16 ||
      !ir_is_null(module, operands[1]))
    return false;
  return !ir_as_integer(module, operands[2], &index) ||
         (index < array->count && ir_constant(module, operands[2])->type == IR_I32);
}

static void check_element_pointer(Checker *checker, IrValue value, const IrInstruction *instruction,
                                  const IrValue *operands) {
  if (check_type(checker, ir_type(checker->module, instruction->type)->element, value) &&
      !is_plain_element(checker->module, instruction, operands) &&
      check_bounds(checker, value, instruction, operands) && checker->warns)
    warn_of_indices(checker, value, instruction->detail, operands, instruction->operand_count);
}

static bool is_narrow(Checker *checker, IrType type) {
  uint32_t bits = ir_bit_width(checker->module, type);
  return bits ? bits <= 24 : code_size_of(checker, type) < 4;
}

static void check_bit_cast(Checker *checker, IrValue value, IrType source, IrType target) {
  const IrModule *module = checker->module;
  IrType from = code_pointee(module, source), to = code_pointee(module, target);
  if (from != source) {
    if (checker->minor >= 6 && to == IR_I8 && address_space(checker, target) == ADDRESS_SPACE_DEFAULT)
      return;
    if (code_size_of(checker, from) != code_size_of(checker, to)) {
      CODE_ERROR(checker, INSTR_PTR_BIT_CAST, value, "a pointer to %u bytes is cast to a pointer to %u bytes",
                 (unsigned)code_size_of(checker, from), (unsigned)code_size_of(checker, to));
      return;
    }
    from = code_strip_arrays(module, from);
    to = code_strip_arrays(module, to);
  }
  if (!checker->is_library &&
      (ir_type_kind(module, from) == IR_TYPE_STRUCT || ir_type_kind(module, to) == IR_TYPE_STRUCT))
    CODE_ERROR(checker, INSTR_STRUCT_BIT_CAST, value, "only a library may cast to or from a struct");
  else if (!checker->ops.native_16_bit && (is_narrow(checker, from) || is_narrow(checker, to)))
    CODE_ERROR(checker, INSTR_MIN_PRECISON_BIT_CAST, value,
               "a minimum-precision value has no fixed bits to cast; that needs native 16-bit types");
}

// The value at the start of a chain of getelementptr and bitcast instructions; 0 if the chain is a cycle.
static IrValue pointer_root(Checker *checker, IrValue pointer) {
  CodeScope *scope = &checker->scope;
  const IrBody *body = scope->body;
  if (!scope->roots && !(scope->roots = ARENA_NEW(&checker->scratch, IrValue, body->instructions.count)))
    return 0;
  const IrValue pending = ir_tagged(IR_TAG_LITERAL, 0);
  IrValue root = pointer;
  while (is_address_step(ir_instruction(body, root)->opcode)) {
    IrValue known = scope->roots[root];
    if (known) {
      root = known == pending ? pointer : known;
      break;
    }
    scope->roots[root] = pending;
    root = ir_operands(body, ir_instruction(body, root))[0];
  }
  for (; ir_is_local(pointer) && scope->roots[pointer] == pending;
       pointer = ir_operands(body, ir_instruction(body, pointer))[0])
    scope->roots[pointer] = root;
  return root;
}

static void check_atomic(Checker *checker, IrValue value, IrValue pointer) {
  const IrModule *module = checker->module;
  IrType type = code_type_of(checker, pointer);
  if (code_pointee(module, type) == IR_I64 && checker->minor < 6)
    CODE_ERROR(checker, SM_OPCODE_IN_INVALID_FUNCTION, value, "64-bit atomics need shader model 6.6");
  uint64_t space = address_space(checker, type);
  if (space != ADDRESS_SPACE_GROUP_SHARED && space != ADDRESS_SPACE_NODE_RECORD)
    CODE_ERROR(checker, INSTR_ATOMIC_OP_NON_GROUPSHARED_OR_RECORD, value,
               "the target is in address space %u, not in group-shared memory (3) or a node record (6)",
               (unsigned)space);
  if (!checker->has_constant_global)
    return;
  const IrConstant *root = ir_constant(module, pointer_root(checker, pointer));
  while (root->kind == IR_CONSTANT_EXPRESSION && root->opcode == IR_GEP)
    root = ir_constant(module, root->operands[0]);
  if (root->kind == IR_CONSTANT_GLOBAL && root->global->is_constant)
    CODE_ERROR(checker, INSTR_ATOMIC_CONST, value, "the target, @%.*s, is a constant",
               SHOW(root->global->symbol.name));
}

static void check_store(Checker *checker, IrValue value, IrType type) {
  check_type(checker, type, value);
  if (type == checker->handle_type && checker->warns)
    warning_at(checker->validator, RULE_DXK_HANDLE_IN_MEMORY, checker->scope.function, value,
               "a handle is stored in memory, where translators cannot follow it to its resource");
}

// Libraries, and mesh and amplification shaders with them, have had a few more instructions from the start.
static bool is_lenient(const Checker *checker) {
  return stage_in(checker->model->stage, STAGE_BIT(LIBRARY) | STAGE_BIT(MESH) | STAGE_BIT(AMPLIFICATION));
}

static bool follows_final_op(const Checker *checker, IrValue value) {
  const IrBody *body = checker->scope.body;
  const IrFunction *callee = ir_callee(checker->module, body, ir_instruction(body, value - 1));
  return op_is_function(callee) &&
         ir_has_attribute(checker->module, callee->attributes, IR_ATTRIBUTE_NO_RETURN);
}

// What is particular to the opcode.
static void check_operation(Checker *checker, IrValue value, const IrInstruction *instruction,
                            const IrValue *operands) {
  switch (instruction->opcode) {
  case IR_EXTRACTVALUE:
    if (!code_is_op_result(checker, code_type_of(checker, operands[0])) &&
        ir_instruction(checker->scope.body, operands[0])->opcode != IR_CMPXCHG)
      CODE_ERROR(checker, INSTR_EXTRACT_VALUE, value,
                 "extractvalue is only for the results of ops and cmpxchg, not for %s",
                 type_text(checker, code_type_of(checker, operands[0])));
    break;
  case IR_ALLOCA: check_type(checker, instruction->detail, value); break;
  case IR_LOAD: check_type(checker, instruction->type, value); break;
  case IR_STORE: check_store(checker, value, code_type_of(checker, operands[1])); break;
  case IR_GEP: check_element_pointer(checker, value, instruction, operands); break;
  case IR_BITCAST:
    check_bit_cast(checker, value, code_type_of(checker, operands[0]), instruction->type);
    break;
  case IR_CMPXCHG:
  case IR_ATOMICRMW: check_atomic(checker, value, operands[0]); break;
  case IR_SDIV:
  case IR_UDIV:
    if (ir_bit_width(checker->module, instruction->type) && ir_is_null(checker->module, operands[1]))
      finding_at(checker->validator,
                 instruction->opcode == IR_SDIV ? RULE_INSTR_NO_IDIV_BY_ZERO : RULE_INSTR_NO_UDIV_BY_ZERO,
                 checker->scope.function, value, "the divisor is 0");
    break;
  case IR_ADDRSPACECAST:
    if (address_space(checker, instruction->type) != ADDRESS_SPACE_GENERIC &&
        address_space(checker, code_type_of(checker, operands[0])) != ADDRESS_SPACE_GENERIC)
      CODE_ERROR(checker, INSTR_NO_GENERIC_PTR_ADDR_SPACE_CAST, value,
                 "a pointer may be cast only to or from the generic address space (4)");
    break;
  case IR_EXTRACTELEMENT:
  case IR_INSERTELEMENT:
  case IR_SHUFFLEVECTOR:
    if (checker->minor < 9 && !is_lenient(checker))
      CODE_ERROR(checker, INSTR_ALLOWED, value, "%s needs shader model 6.9 in a %s shader",
                 ir_opcode_name(instruction->opcode), stage_name(checker->model->stage));
    break;
  case IR_UNREACHABLE:
    if (!is_lenient(checker) || !follows_final_op(checker, value))
      CODE_ERROR(checker, INSTR_ALLOWED, value, "unreachable may only follow an op that does not return");
    break;
  case IR_FENCE:
  case IR_INSERTVALUE:
  case IR_PTRTOINT:
  case IR_INTTOPTR:
    CODE_ERROR(checker, INSTR_ALLOWED, value, "DXIL has no %s instruction",
               ir_opcode_name(instruction->opcode));
    break;
  default: break;
  }
}

// An integer of such a type is refused where it is made, but one from a call or an argument where it is used.
static void check_integer_users(Checker *checker, IrValue value) {
  const IrBody *body = checker->scope.body;
  IrList users = code_users(checker, value);
  for (uint32_t i = 0; i < users.count; i++)
    if (ir_instruction(body, users.items[i])->opcode != IR_CALL)
      check_integer(checker, users.items[i], ir_instruction(body, value)->type);
}

// The facts of a constant, and 0 for any other value.
static ALWAYS_INLINE unsigned facts_of(const uint8_t *facts, IrValue value) {
  return facts[ir_is_constant(value) ? ir_index(value) : 0];
}

static void note_arguments(Checker *checker, IrValue value, const IrValue *arguments, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (facts_of(checker->constant_facts, arguments[i]) & FACT_SYMBOLIC)
      code_note_use(checker, value, arguments[i], FACT_ADDRESS_TAKEN);
}

// False unless it is a call of an op, and right in all but its operands.
static bool check_new_call(Checker *checker, IrValue value, const IrValue *operands, uint32_t count) {
  IrValue callee = operands[count];
  if (UNLIKELY(is_suspect_integer(checker->module, checker->scope.body->instructions.items[value].type)))
    check_integer_users(checker, value);
  bool is_op = facts_of(checker->constant_facts, callee) & FACT_OP_FUNCTION;
  if (is_op && code_admit_op(checker, value, operands[0], callee))
    return true;
  note_arguments(checker, value, operands, count);
  if (!ir_as_function(checker->module, callee))
    CODE_ERROR(checker, INSTR_ALLOWED, value, "a call must name its function");
  else if (!is_op)
    code_note_use(checker, value, callee, 0);
  return false;
}

// A call's operands are free of the rules for those of other instructions.
static ALWAYS_INLINE void check_call(Checker *checker, IrValue value, const IrInstruction *instruction,
                                     const IrValue *operands) {
  uint32_t count = instruction->operand_count - 1;
  const IrConstant *opcode = ir_constant(checker->module, operands[0]);
  uint64_t op = opcode->kind == IR_CONSTANT_INTEGER ? MINIMUM(opcode->bits, OP_NONE) : OP_NONE;
  const CodeOp *admitted = &checker->admitted[op];
  if ((admitted->callee != operands[count] || instruction->type == IR_I8) &&
      !check_new_call(checker, value, operands, count))
    return;
  if (checker->module->globals.count) // no overload takes the address of a function
    note_arguments(checker, value, operands, count);
  if (admitted->handles | admitted->family)
    check_op_operands(checker, value, (Op)op, instruction);
}

static void check_other(Checker *checker, IrValue value, const IrInstruction *instruction,
                        const IrValue *operands) {
  for (uint32_t i = 0, count = instruction->operand_count; i < count; i++)
    if (UNLIKELY(facts_of(checker->constant_facts, operands[i]) & FACT_SUSPECT))
      check_constant_operand(checker, value, instruction, operands[i]);
  if (instruction->type == IR_I8 || instruction->type >= IR_FIRST_FREE_TYPE)
    check_result_type(checker, value, instruction);
  check_operation(checker, value, instruction, operands);
}

#define OPCODE_BIT(name) (UINT64_C(1) << IR_##name)
#define OPCODE_RUN(first, last) (OPCODE_BIT(last) * 2 - OPCODE_BIT(first))

// Those with one or two operands and no rule of their own.
#define PLAIN_OPCODES                                                                                        \
  ((OPCODE_RUN(ADD, FPEXT) | OPCODE_RUN(ICMP, FCMP)) & ~(OPCODE_BIT(UDIV) | OPCODE_BIT(SDIV)))

void check_instructions(Checker *checker) {
  const IrBody *body = checker->scope.body;
  const uint8_t *facts = checker->constant_facts;
  const IrInstruction *instructions = body->instructions.items;
  IrValue value = 1;
  for (; value < body->blocks.items[0].first; value++)
    if (is_suspect_integer(checker->module, instructions[value].type))
      check_integer_users(checker, value);

  for (IrValue end = body->instructions.count; value < end; value++) {
    const IrInstruction *instruction = &instructions[value];
    const IrValue *operands = ir_operands(body, instruction);
    if (PLAIN_OPCODES >> instruction->opcode & 1) {
      unsigned found =
          facts_of(facts, operands[0]) | facts_of(facts, operands[instruction->operand_count - 1]);
      if (LIKELY(!(found & FACT_SUSPECT) && instruction->type != IR_I8 &&
                 instruction->type < IR_FIRST_FREE_TYPE))
        continue;
    } else if (instruction->opcode == IR_CALL) {
      check_call(checker, value, instruction, operands);
      continue;
    } else if (instruction->opcode == IR_EXTRACTVALUE && ir_is_local(operands[0]) &&
               instruction->type != IR_I8 && instruction->type < IR_FIRST_FREE_TYPE &&
               (checker->type_facts[instructions[operands[0]].type] & TYPE_OP_RESULT)) {
      continue;
    }
    check_other(checker, value, instruction, operands);
  }
}
