// Checks attachments and the named metadata that LLVM gives a meaning to, and walks the nodes they reach.
#include "ir/debug_info.h"
#include "ir/verifier.h"

#include <math.h>

static bool is_node(const IrModule *module, IrMetadata id) {
  return ir_metadata(module, id)->kind >= IR_METADATA_TUPLE;
}

static bool is_string(const IrModule *module, IrMetadata id) {
  return ir_metadata(module, id)->kind == IR_METADATA_STRING;
}

static bool note_node(Verifier *verifier, IrMetadata id) {
  if (verifier->checked_nodes[id])
    return true;
  verifier->checked_nodes[id] = true;
  if (id && ir_metadata(verifier->module, id)->kind == IR_METADATA_NULL)
    return verify_fault(verifier, "metadata refers to a node that is never defined");
  return !is_node(verifier->module, id) || VECTOR_PUSH(verifier->context, &verifier->stack, id);
}

// Modern debug nodes were mapped onto LLVM 3.7's, and are not held to its rules.
bool verify_nodes_can_fail(const IrModule *module) {
  unsigned kinds = 0;
  for (IrMetadata id = 1; id < module->metadata.count; id++)
    kinds |= 1U << module->metadata.items[id].kind;
  return module->dialect == IR_DIALECT_DXIL && kinds & (1U << IR_METADATA_NULL | 1U << IR_METADATA_DEBUG);
}

bool verify_node(Verifier *verifier, IrMetadata node) {
  bool valid = !verifier->walks_nodes || note_node(verifier, node);
  while (valid && verifier->stack.count) {
    IrMetadata id = verifier->stack.items[--verifier->stack.count];
    const IrMetadataNode *entry = ir_metadata(verifier->module, id);
    valid = entry->kind != IR_METADATA_DEBUG || verify_debug_node(verifier, id);
    for (uint32_t index = 0; valid && index < entry->count; index++)
      valid = note_node(verifier, entry->operands[index]);
  }
  return valid;
}

// Half-open, and may wrap around.
typedef struct Range {
  uint64_t low, high;
} Range;

static bool ranges_touch(Range a, Range b, uint32_t width) {
  return low_bits(b.low - a.low, width) <= low_bits(a.high - a.low, width) ||
         low_bits(a.low - b.low, width) <= low_bits(b.high - b.low, width);
}

static bool is_range_list(const IrModule *module, IrMetadata node, IrType type) {
  uint32_t count = ir_md_count(module, node), width = ir_bit_width(module, type);
  Range first = {}, last = {};
  for (uint32_t index = 0; index < count; index += 2) {
    const IrConstant *low = ir_constant(module, ir_md_as_value(module, ir_md_operand(module, node, index)));
    const IrConstant *high =
        ir_constant(module, ir_md_as_value(module, ir_md_operand(module, node, index + 1)));
    if (low->kind != IR_CONSTANT_INTEGER || high->kind != IR_CONSTANT_INTEGER || low->type != type ||
        high->type != type || low->bits == high->bits)
      return false;
    Range range = {low->bits, high->bits};
    if (index &&
        (ranges_touch(range, last, width) || sign_extend(range.low, width) <= sign_extend(last.low, width)))
      return false;
    last = range;
    first = index ? first : range;
  }
  return count && (count <= 4 || !ranges_touch(first, last, width));
}

static bool verify_attachment(Verifier *verifier, IrAttachment attachment) {
  const IrModule *module = verifier->module;
  const IrInstruction *instruction = ir_instruction(verifier->body, attachment.instruction);
  IrMetadata node = attachment.node, first = ir_md_operand(module, node, 0);
  const IrConstant *number = ir_constant(module, ir_md_as_value(module, first));
  IrType scalar = ir_scalar_type(module, instruction->type);
  if (!attachment.instruction) {
    if (attachment.kind == IR_KIND_PROF && !verifier->modern &&
        (ir_md_count(module, node) != 2 ||
         !string_is(ir_md_as_string(module, first), "function_entry_count") ||
         !ir_md_as_value(module, ir_md_operand(module, node, 1))))
      return verify_fault(verifier, "expected \"function_entry_count\" and a number in a function's !prof");
    return verify_node(verifier, node);
  }
  switch (attachment.kind) {
  case IR_KIND_FPMATH:
    return (ir_type_kind(module, scalar) == IR_TYPE_FLOAT && ir_md_count(module, node) == 1 &&
            ir_float_value(module, number) > 0 && isfinite(ir_float_value(module, number))) ||
           verify_fault(verifier, "expected one positive number in !fpmath, and a floating-point result");
  case IR_KIND_RANGE:
    return ((instruction->opcode == IR_LOAD || instruction->opcode == IR_CALL) &&
            is_range_list(module, node, verifier->modern ? scalar : instruction->type)) ||
           verify_fault(verifier, "expected separate, rising ranges of the type of a load or call in !range");
  case IR_KIND_NONNULL:
    return (instruction->opcode == IR_LOAD && ir_type_kind(module, instruction->type) == IR_TYPE_POINTER) ||
           verify_fault(verifier, "only the load of a pointer can have !nonnull");
  default: return true;
  }
}

bool verify_attachments(Verifier *verifier) {
  const IrBody *body = verifier->body;
  for (uint32_t index = 0; index < body->attachments.count; index++) {
    verifier->fault->instruction = body->attachments.items[index].instruction;
    if (!verify_attachment(verifier, body->attachments.items[index]))
      return false;
  }
  for (IrValue value = 1; value < body->locations.count; value++) {
    IrMetadata location = body->locations.items[value];
    if (!location || location == body->locations.items[value - 1])
      continue;
    verifier->fault->instruction = value;
    if (ir_debug_kind(verifier->module, location) != IR_DI_LOCATION)
      return verify_fault(verifier, "expected a DILocation as !dbg");
    if (!verify_node(verifier, location))
      return false;
  }
  return true;
}

// Readers do not merge equal strings and values, so they are compared by content.
static bool same_metadata(const IrModule *module, IrMetadata a, IrMetadata b) {
  if (is_string(module, a) && is_string(module, b))
    return string_equal(ir_md_as_string(module, a), ir_md_as_string(module, b));
  return a == b || (ir_md_as_value(module, a) && ir_md_as_value(module, a) == ir_md_as_value(module, b));
}

static bool verify_module_flag(Verifier *verifier, IrMetadata flag, StringMap *seen) {
  const IrModule *module = verifier->module;
  IrMetadata key = ir_md_operand(module, flag, 1), value = ir_md_operand(module, flag, 2);
  uint64_t behavior = 0;
  ir_md_as_integer(module, ir_md_operand(module, flag, 0), &behavior);
  if (ir_md_count(module, flag) != 3 || !is_string(module, key))
    return verify_fault(verifier, "expected a behaviour, a name and a value in each of !llvm.module.flags");
  String name = ir_md_as_string(module, key);
  if (!behavior || behavior > (verifier->modern ? IR_FLAG_MINIMUM : IR_FLAG_APPEND_UNIQUE))
    return verify_fault(verifier, "the module flag \"%.*s\" has an unknown behaviour", SHOW(name));
  if (behavior == IR_FLAG_REQUIRE)
    return (ir_md_count(module, value) == 2 && is_string(module, ir_md_operand(module, value, 0))) ||
           verify_fault(verifier, "expected a name and a value in the module flag \"%.*s\"", SHOW(name));
  if ((behavior == IR_FLAG_APPEND || behavior == IR_FLAG_APPEND_UNIQUE) && !is_node(module, value))
    return verify_fault(verifier, "expected a list in the module flag \"%.*s\"", SHOW(name));
  if (string_map_get(seen, name))
    return verify_fault(verifier, "the module flag \"%.*s\" is given twice", SHOW(name));
  return string_map_set(verifier->context, seen, name, flag);
}

static bool verify_module_flags(Verifier *verifier, const IrNamedMetadata *flags) {
  const IrModule *module = verifier->module;
  StringMap seen = {};
  bool valid = true;
  for (uint32_t index = 0; valid && index < flags->count; index++)
    valid = verify_module_flag(verifier, flags->operands[index], &seen);
  for (uint32_t index = 0; valid && index < flags->count; index++) {
    uint64_t behavior = 0;
    ir_md_as_integer(module, ir_md_operand(module, flags->operands[index], 0), &behavior);
    IrMetadata pair = ir_md_operand(module, flags->operands[index], 2);
    String name = ir_md_as_string(module, ir_md_operand(module, pair, 0));
    IrMetadata flag = string_map_get(&seen, name);
    if (behavior == IR_FLAG_REQUIRE &&
        !(flag && same_metadata(module, ir_md_operand(module, flag, 2), ir_md_operand(module, pair, 1))))
      valid = verify_fault(verifier, "the module flag \"%.*s\" lacks the value that another requires",
                           SHOW(name));
  }
  string_map_free(verifier->context, &seen);
  return valid;
}

bool verify_named_metadata(Verifier *verifier) {
  const IrModule *module = verifier->module;
  for (uint32_t position = 0; position < module->named_metadata.count; position++) {
    const IrNamedMetadata *named = &module->named_metadata.items[position];
    bool units = string_is(named->name, "llvm.dbg.cu"), idents = string_is(named->name, "llvm.ident");
    for (uint32_t index = 0; index < named->count; index++) {
      IrMetadata node = named->operands[index];
      if (units && ir_debug_kind(module, node) != IR_DI_COMPILE_UNIT)
        return verify_fault(verifier, "expected only DICompileUnit nodes in !llvm.dbg.cu");
      if (idents && (ir_md_count(module, node) != 1 || !is_string(module, ir_md_operand(module, node, 0))))
        return verify_fault(verifier, "expected one string in each node of !llvm.ident");
      if (!verify_node(verifier, node))
        return false;
    }
    if (string_is(named->name, "llvm.module.flags") && !verify_module_flags(verifier, named))
      return false;
  }
  return true;
}
