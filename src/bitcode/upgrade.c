// What LLVM 3.7 changes or objects to, unasked, in a module that it has read.
#include "bitcode/reader.h"

#include "ir/attributes.h"

enum { DEBUG_INFO_VERSION = 3 };

IrMetadata bitcode_upgrade_alias_tag(IrModule *module, IrMetadata tag) {
  const IrMetadataNode *node = ir_metadata(module, tag);
  if (node->count >= 3 && ir_metadata(module, node->operands[0])->kind >= IR_METADATA_TUPLE)
    return tag;
  // A tag that is just a scalar type becomes an access to that type at offset 0.
  bool is_flagged = node->count == 3;
  IrMetadata type = is_flagged ? ir_md_tuple(module, node->operands, 2) : tag;
  IrMetadata access[] = {type, type, ir_md_integer(module, IR_I64, 0), ir_md_operand(module, tag, 2)};
  return ir_md_tuple(module, access, is_flagged ? 4 : 3);
}

// An intrinsic has LLVM's attributes, whatever its record says. These are the ones that DXIL may declare.
static void reset_intrinsic(IrModule *module, IrFunction *function) {
  String name = function->symbol.name;
  IrAttributeSet slots[IR_SLOT_FIRST_PARAMETER + 2] = {};
  if (string_is(name, "llvm.dbg.declare") || string_is(name, "llvm.dbg.value")) {
    slots[IR_SLOT_FUNCTION] =
        ir_attribute_set_of(module, IR_ATTRIBUTE_BIT(NO_UNWIND) | IR_ATTRIBUTE_BIT(READ_NONE));
  } else if (string_is(name, "llvm.lifetime.start") || string_is(name, "llvm.lifetime.end")) {
    slots[IR_SLOT_FUNCTION] = ir_attribute_set_of(module, IR_ATTRIBUTE_BIT(NO_UNWIND));
    slots[IR_SLOT_FIRST_PARAMETER + 1] = ir_attribute_set_of(module, IR_ATTRIBUTE_BIT(NO_CAPTURE));
  } else {
    return;
  }
  function->attributes = ir_attribute_list(module, slots, COUNT_OF(slots));
}

static bool has_debug_information(const Reader *reader) {
  const IrModule *module = reader->module;
  for (uint32_t index = 0; index < module->named_metadata.count; index++)
    if (string_starts_with(module->named_metadata.items[index].name, STRING("llvm.dbg.")))
      return true;
  return reader->has_locations || ir_find_symbol(module, STRING("llvm.dbg.declare")) ||
         ir_find_symbol(module, STRING("llvm.dbg.value"));
}

// LLVM passes over a flag that does not say how it merges with another module's.
static uint32_t debug_information_version(const IrModule *module) {
  const IrNamedMetadata *flags = ir_named_metadata(module, STRING("llvm.module.flags"));
  for (uint32_t index = 0; flags && index < flags->count; index++) {
    IrMetadata flag = flags->operands[index];
    uint64_t behavior = 0, version = 0;
    ir_md_as_integer(module, ir_md_operand(module, flag, 0), &behavior);
    if (behavior && behavior <= IR_FLAG_APPEND_UNIQUE &&
        string_is(ir_md_as_string(module, ir_md_operand(module, flag, 1)), "Debug Info Version"))
      return ir_md_as_integer(module, ir_md_operand(module, flag, 2), &version) ? (uint32_t)version : 0;
  }
  return 0;
}

bool bitcode_upgrade(Reader *reader) {
  IrModule *module = reader->module;
  for (uint32_t index = 0; index < module->functions.count; index++)
    if (string_starts_with(module->functions.items[index]->symbol.name, STRING("llvm.")))
      reset_intrinsic(module, module->functions.items[index]);
  if (!reader->stream.strict || !has_debug_information(reader))
    return true;
  uint32_t version = debug_information_version(module);
  return version == DEBUG_INFO_VERSION ||
         stream_fail(
             &reader->stream,
             "expected the module flag \"Debug Info Version\" to be %d beside debug information, found "
             "%" PRIu32,
             DEBUG_INFO_VERSION, version);
}
