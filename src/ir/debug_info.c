#include "ir/debug_info.h"

enum {
  ALWAYS = IR_FIELD_ALWAYS,
  REQUIRED = IR_FIELD_REQUIRED,
  NOT_NULL = IR_FIELD_NOT_NULL,
  HIDDEN = IR_FIELD_HIDDEN
};

// Each node has a blank row before its fields, so that counting rows gives its place.
enum {
#define NODE(name, code, text, operands, numbers, fields) ROW_##name,
#define FIELD(node, name, text, kind, slot, position, options, fallback) ROW_##node##__##name,
#include "ir/debug_info.def"
#undef NODE
#undef FIELD
  ROW_COUNT
};

static const IrDebugField rows[ROW_COUNT] = {
#define NODE(name, code, text, operands, numbers, fields) {nullptr},
#define FIELD(node, name, text, kind, slot, position, options, fallback)                                     \
  {text, IR_FIELD_##kind, slot, position, options, fallback},
#include "ir/debug_info.def"
#undef NODE
#undef FIELD
};

static const IrDebugLayout layouts[IR_DI_KIND_LIMIT] = {
#define NODE(name, code, text, operands, numbers, fields)                                                    \
  [code] = {text, &rows[ROW_##name + 1], code, fields, operands, numbers},
#define FIELD(node, name, text, kind, slot, position, options, fallback)
#include "ir/debug_info.def"
#undef NODE
#undef FIELD
};

static const struct {
  uint16_t kind, value;
  const char *text;
} words[] = {
#define WORD(kind, value, text) {IR_FIELD_##kind, value, text},
#include "ir/dwarf.def"
#undef WORD
};

const IrDebugLayout *ir_debug_layout(uint64_t record_code) {
  return record_code < IR_DI_KIND_LIMIT && layouts[record_code].name ? &layouts[record_code] : nullptr;
}

const IrDebugLayout *ir_debug_layout_named(String name) {
  for (size_t i = 0; i < COUNT_OF(layouts); i++)
    if (layouts[i].name && string_is(name, layouts[i].name))
      return &layouts[i];
  return nullptr;
}

const IrDebugField *ir_debug_field_named(const IrDebugLayout *layout, String name) {
  for (const IrDebugField *field = layout->fields; field < layout->fields + layout->field_count; field++)
    if (name.size && name.data[0] == field->name[0] && string_is(name, field->name))
      return field;
  return nullptr;
}

const char *ir_debug_word(IrDebugFieldKind kind, uint64_t value) {
  if (value > UINT16_MAX)
    return nullptr;
  switch ((uint32_t)kind << 16 | (uint32_t)value) {
#define WORD(kind, value, text)                                                                              \
  case IR_FIELD_##kind << 16 | (value): return text;
#include "ir/dwarf.def"
#undef WORD
  default: return nullptr;
  }
}

bool ir_debug_word_value(IrDebugFieldKind kind, String word, uint64_t *value) {
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    if (words[i].kind == kind && string_is(word, words[i].text)) {
      *value = words[i].value;
      return true;
    }
  }
  return false;
}

IrDebugDraft ir_debug_draft(IrDebugKind kind) {
  const IrDebugLayout *layout = &layouts[kind];
  IrDebugDraft draft = {.layout = layout, .numbers = {layout->number_count}};
  for (unsigned i = 0; i < layout->field_count; i++)
    if (layout->fields[i].fallback)
      draft.numbers[layout->fields[i].slot] = layout->fields[i].fallback;
  return draft;
}

IrMetadata ir_debug_location(IrModule *module, uint32_t line, uint32_t column, IrMetadata scope,
                             IrMetadata inlined_at) {
  // LLVM keeps 16 bits of column, and treats one that does not fit as unknown.
  uint64_t numbers[] = {2, line, column <= UINT16_MAX ? column : 0};
  IrMetadata operands[] = {scope, inlined_at};
  return ir_md_intern(module, (IrMetadataNode){.kind = IR_METADATA_DEBUG,
                                               .debug_kind = IR_DI_LOCATION,
                                               .count = COUNT_OF(operands),
                                               .operands = operands,
                                               .numbers = numbers});
}

IrMetadata ir_debug_operand_named(const IrModule *module, IrMetadata node, String name) {
  const IrDebugLayout *layout = ir_debug_layout(ir_debug_kind(module, node));
  const IrDebugField *field = layout ? ir_debug_field_named(layout, name) : nullptr;
  return field && ir_debug_field_is_operand(field) ? ir_md_operand(module, node, field->slot) : 0;
}

IrSourcePosition ir_source_position(const IrModule *module, IrMetadata location) {
  if (ir_debug_kind(module, location) != IR_DI_LOCATION)
    return (IrSourcePosition){{nullptr, 0}, 0, 0};
  IrMetadata file = ir_md_operand(module, location, IR_DI_LOCATION_SCOPE);
  if (ir_debug_kind(module, file) != IR_DI_FILE)
    file = ir_debug_operand_named(module, file, STRING("file"));
  return (IrSourcePosition){ir_md_as_string(module, ir_debug_operand_named(module, file, STRING("filename"))),
                            (uint32_t)ir_debug_number(module, location, IR_DI_LOCATION_LINE),
                            (uint32_t)ir_debug_number(module, location, IR_DI_LOCATION_COLUMN)};
}
