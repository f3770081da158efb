// The metadata that instructions may carry.
#include "validate/code_checker.h"

typedef struct Attached {
  Checker *checker;
  const IrModule *module;
  IrValue value;
  uint32_t kind;
  IrMetadata node;
} Attached;

static void malformed(const Attached *attached, const char *expected) {
  Checker *checker = attached->checker;
  CODE_ERROR(checker, META_WELL_FORMED, attached->value, "!%.*s must %s",
             SHOW(attached->module->metadata_kinds.items[attached->kind]), expected);
}

static bool is_node(const IrModule *module, IrMetadata node) {
  return ir_metadata(module, node)->kind >= IR_METADATA_TUPLE;
}

// Marks a node of a chain. False if it needs no look: an earlier chain had it, or this one has come round.
static bool enter_chain(const Attached *attached, IrMetadata node) {
  Checker *checker = attached->checker;
  uint32_t *chain =
      number_map_slot(checker->context, &checker->visited_metadata, key_of_pair(attached->kind, node));
  if (chain && *chain == checker->attachment_number)
    malformed(attached, "not lead back to itself");
  if (!chain || *chain)
    return false;
  *chain = checker->attachment_number;
  return true;
}

static void check_alias_tag(const Attached *attached) {
  const IrModule *module = attached->module;
  IrMetadata node = attached->node;
  // LLVM's reader turns this old form into one of four operands, which DXC refuses.
  if (ir_md_count(module, node) == 3 && !is_node(module, ir_md_operand(module, node, 0)))
    malformed(attached, "start with a type node when it has three operands");
  while (enter_chain(attached, node)) {
    uint32_t count = ir_md_count(module, node);
    if (count == 1 && ir_metadata(module, ir_md_operand(module, node, 0))->kind == IR_METADATA_STRING)
      return;
    uint64_t constant = 0;
    bool has_flag =
        count == 3 && ir_md_as_integer(module, ir_md_operand(module, node, 2), &constant) && constant <= 1;
    node = ir_md_operand(module, node, 1);
    if ((count != 2 && !has_flag) || !is_node(module, node)) {
      malformed(attached, "be a root's name, or have a parent node second and at most a 0 or 1 third");
      return;
    }
  }
}

static bool is_unroll_hint(const IrModule *module, IrMetadata hint) {
  String name = ir_md_as_string(module, ir_md_operand(module, hint, 0));
  uint64_t times;
  return ir_md_count(module, hint) <= 2 &&
         (string_is(name, "llvm.loop.unroll.full") || string_is(name, "llvm.loop.unroll.disable") ||
          (string_is(name, "llvm.loop.unroll.count") &&
           ir_md_as_integer(module, ir_md_operand(module, hint, 1), &times)));
}

static void check_loop(const Attached *attached) {
  const IrModule *module = attached->module;
  for (IrMetadata node = attached->node; enter_chain(attached, node);) {
    uint32_t count = ir_md_count(module, node);
    if (count > 2 || ir_md_operand(module, node, 0) != node) {
      malformed(attached, "hold itself and at most one hint");
      return;
    }
    node = ir_md_operand(module, node, 1);
    if (count == 1 || is_unroll_hint(module, node))
      return;
    if (!node || ir_md_operand(module, node, 0) != node) {
      malformed(attached, "have llvm.loop.unroll.full, .disable, or .count and a number as its hint");
      return;
    }
  }
}

static void check_hints(const Attached *attached, const IrInstruction *instruction) {
  Checker *checker = attached->checker;
  if (!ir_is_terminator(instruction->opcode)) {
    CODE_ERROR(checker, META_CONTROL_FLOW_HINT_NOT_ON_CONTROL_FLOW, attached->value,
               "a control flow hint belongs on a block's last instruction");
    return;
  }
  uint32_t *hints = number_map_slot(checker->context, &checker->visited_metadata,
                                    key_of_pair(attached->kind, attached->node));
  if (!hints)
    return;
  uint32_t count = *hints ? 0 : ir_md_count(attached->module, attached->node);
  *hints |= 1 << HINT_UNDEFINED;
  for (uint32_t i = 2; i < count; i++) {
    uint64_t number = 0;
    bool is_integer =
        ir_md_as_integer(attached->module, ir_md_operand(attached->module, attached->node, i), &number);
    uint32_t hint = (uint32_t)number;
    if (!is_integer)
      malformed(attached, "have integers after its first two operands");
    else if (hint == HINT_BRANCH || hint == HINT_FLATTEN || hint == HINT_FORCE_CASE)
      *hints |= 1u << hint;
    else
      CODE_ERROR(checker, META_INVALID_CONTROL_FLOW_HINT, attached->value,
                 "the hint %u is not branch (1), flatten (2) or force case (5)", (unsigned)hint);
  }
  if ((*hints >> HINT_BRANCH & 1) && (*hints >> HINT_FLATTEN & 1))
    CODE_ERROR(checker, META_BRANCH_FLATTEN, attached->value, "the hints ask both to branch and to flatten");
  if ((*hints >> HINT_FORCE_CASE & 1) && instruction->opcode != IR_SWITCH)
    CODE_ERROR(checker, META_FORCE_CASE_ON_SWITCH, attached->value,
               "the hint force case is only for a switch");
}

// Reads a node of one integer from `least` to 1.
static bool read_switch(const Attached *attached, uint64_t least) {
  uint64_t number = 0;
  if (ir_md_count(attached->module, attached->node) != 1 ||
      !ir_md_as_integer(attached->module, ir_md_operand(attached->module, attached->node, 0), &number))
    malformed(attached, "hold one integer");
  else if (number < least || number > 1)
    CODE_ERROR(attached->checker, META_VALUE_RANGE, attached->value, "!%.*s holds %llu, not %s",
               SHOW(attached->module->metadata_kinds.items[attached->kind]), (unsigned long long)number,
               least ? "1" : "0 or 1");
  return number == 1;
}

// DXC looks at the node only in a module that states minimum precision.
static void check_precise(const Attached *attached, const IrInstruction *instruction) {
  Checker *checker = attached->checker;
  if (checker->ops.native_16_bit || !(checker->model->flags & FLAG_BIT(LOW_PRECISION)) ||
      !read_switch(attached, 0))
    return;
  for (uint32_t i = 0; i < instruction->operand_count; i++) {
    IrType type = code_type_of(checker, ir_operands(checker->scope.body, instruction)[i]);
    if (type == IR_HALF || type == IR_I16) {
      CODE_ERROR(checker, INSTR_MIN_PRECISION_NOT_PRECISE, attached->value,
                 "a precise instruction has a minimum-precision operand");
      return;
    }
  }
}

static void check_non_uniform(const Attached *attached, const IrInstruction *instruction) {
  if (!attached->checker->is_library)
    CODE_ERROR(attached->checker, META_USED, attached->value, "!dx.nonuniform is only for libraries");
  if (instruction->opcode != IR_GEP)
    malformed(attached, "be on a getelementptr");
  read_switch(attached, 1);
}

void check_attachments(Checker *checker) {
  const IrModule *module = checker->module;
  const IrBody *body = checker->scope.body;
  for (uint32_t i = 0; i < body->attachments.count; i++) {
    IrAttachment attachment = body->attachments.items[i];
    Attached attached = {checker, module, attachment.instruction, attachment.kind, attachment.node};
    const IrInstruction *instruction = ir_instruction(body, attached.value);
    String name = module->metadata_kinds.items[attached.kind];
    checker->attachment_number++;
    if (!attached.value)
      CODE_ERROR(checker, META_USED, 0, "the function has !%.*s, but may have no metadata", SHOW(name));
    else if (string_equal(name, STRING("dx.precise")))
      check_precise(&attached, instruction);
    else if (attached.kind == IR_KIND_TBAA)
      check_alias_tag(&attached);
    else if (string_equal(name, STRING("dx.controlflow.hints")))
      check_hints(&attached, instruction);
    else if (string_equal(name, STRING("llvm.loop")))
      check_loop(&attached);
    else if (string_equal(name, STRING("dx.nonuniform")))
      check_non_uniform(&attached, instruction);
    else if (attached.kind != IR_KIND_RANGE && attached.kind != IR_KIND_NOALIAS &&
             attached.kind != IR_KIND_ALIAS_SCOPE)
      CODE_ERROR(checker, META_USED, attached.value, "DXIL has no metadata of the kind !%.*s", SHOW(name));
  }
}
