// Metadata: its numbering, tuples, and debug nodes in both dialects.
//
// The IR holds LLVM 3.7's debug nodes. Modern text keeps what line tables need: units, files, subprograms,
// blocks and locations.
#include "text/printer.h"

#define SLOT(name) (1U << IR_DI_##name)

// The operands that modern text keeps, as a mask of slots; 0 for a node that it drops.
static unsigned line_table_operands(unsigned kind) {
  switch (kind) {
  case IR_DI_LOCATION: return SLOT(LOCATION_SCOPE) | SLOT(LOCATION_INLINED_AT);
  case IR_DI_FILE: return SLOT(FILE_FILENAME) | SLOT(FILE_DIRECTORY);
  case IR_DI_COMPILE_UNIT: return SLOT(COMPILE_UNIT_FILE) | SLOT(COMPILE_UNIT_PRODUCER);
  case IR_DI_SUBPROGRAM: return SLOT(SUBPROGRAM_FILE) | SLOT(SUBPROGRAM_NAME) | SLOT(SUBPROGRAM_LINKAGE_NAME);
  case IR_DI_BLOCK: return SLOT(BLOCK_FILE) | SLOT(BLOCK_SCOPE);
  case IR_DI_FILE_BLOCK: return SLOT(FILE_BLOCK_FILE) | SLOT(FILE_BLOCK_SCOPE);
  default: return 0;
  }
}

bool print_is_line_table(const Printer *printer, IrMetadata node) {
  unsigned kind = ir_debug_kind(printer->module, node);
  return !kind || line_table_operands(kind);
}

static IrMetadata enclosing(const IrModule *module, IrMetadata node) {
  IrMetadata caller = ir_debug_kind(module, node) == IR_DI_LOCATION
                          ? ir_md_operand(module, node, IR_DI_LOCATION_INLINED_AT)
                          : 0;
  return caller ? caller : ir_debug_operand_named(module, node, STRING("scope"));
}

IrMetadata print_owner(Printer *printer, IrMetadata location) {
  const IrModule *module = printer->module;
  // The first pass marks its path as having no owner, which also ends a cycle; the second corrects that.
  IrMetadata owner = location;
  uint32_t steps = 0;
  for (; owner && ir_debug_kind(module, owner) != IR_DI_SUBPROGRAM; steps++) {
    uint32_t *known = number_map_slot(printer->context, &printer->owners, owner);
    if (!known || *known) {
      owner = known ? *known - 1 : 0;
      break;
    }
    *known = 1;
    owner = enclosing(module, owner);
  }
  for (IrMetadata node = location; steps--; node = enclosing(module, node))
    number_map_set(printer->context, &printer->owners, node, owner + 1);
  return owner;
}

void print_enter_metadata(Printer *printer, IrMetadata node) {
  VECTOR_PUSH(printer->context, &printer->visits, (MetadataVisit){node, 0});
}

// Most operands are strings and numbers, which lead nowhere.
static inline bool is_leaf(const IrModule *module, IrMetadata node) {
  const IrMetadataNode *entry = ir_metadata(module, node);
  return entry->kind < IR_METADATA_VALUE ||
         (entry->kind == IR_METADATA_VALUE && ir_constant(module, entry->value)->kind <= IR_CONSTANT_FLOAT);
}

IrMetadata print_next_metadata(Printer *printer) {
  const IrModule *module = printer->module;
  for (; printer->visits.count; printer->visits.count--) {
    MetadataVisit *visit = &printer->visits.items[printer->visits.count - 1];
    const IrMetadataNode *entry = ir_metadata(module, visit->node);
    for (uint32_t slot = visit->next_operand; slot < entry->count; slot++) {
      if (is_leaf(module, entry->operands[slot]) ||
          (printer->modern && entry->kind == IR_METADATA_DEBUG &&
           !(slot < 32 && line_table_operands(entry->debug_kind) >> slot & 1)))
        continue;
      visit->next_operand = slot + 1;
      return entry->operands[slot];
    }
  }
  return 0;
}

void print_number_metadata(Printer *printer, IrMetadata node) {
  for (; node; node = print_next_metadata(printer)) {
    if (ir_metadata(printer->module, node)->kind >= IR_METADATA_TUPLE &&
        !printer->metadata.numbers.items[node] && context_ok(printer->context) &&
        (!printer->modern || print_is_line_table(printer, node))) {
      print_number_of(printer, &printer->metadata, node);
      print_enter_metadata(printer, node);
    }
  }
}

void print_number_named_metadata(Printer *printer) {
  const IrModule *module = printer->module;
  for (uint32_t i = 0; i < module->named_metadata.count; i++)
    for (uint32_t j = 0; j < module->named_metadata.items[i].count; j++)
      print_number_metadata(printer, module->named_metadata.items[i].operands[j]);
}

void print_metadata_name(Printer *printer, String name) {
  PRINT(printer, "!");
  for (size_t i = 0; i < name.size; i++) {
    char character = name.data[i], lower = ascii_lower(character);
    if ((lower >= 'a' && lower <= 'z') || (i && character >= '0' && character <= '9') || character == '.' ||
        character == '_' || character == '-' || character == '$')
      print_bytes(printer, &character, 1);
    else
      buffer_format(&printer->out, "\\%02X", (uint8_t)character);
  }
}

// Gives the nodes that functions use the numbers that printing the whole module would.
static void number_module(Printer *printer) {
  const IrModule *module = printer->module;
  printer->module_numbered = true;
  print_number_named_metadata(printer);
  for (uint32_t i = 0; i < module->functions.count; i++) {
    const IrBody *body = &module->functions.items[i]->body;
    uint32_t attached = 0;
    for (IrValue value = 0; value < body->instructions.count; value++) {
      const IrInstruction *instruction = &body->instructions.items[value];
      for (uint32_t j = 0; j < instruction->operand_count; j++) {
        const IrConstant *constant = ir_constant(module, ir_operands(body, instruction)[j]);
        if (constant->kind == IR_CONSTANT_METADATA)
          print_number_metadata(printer, constant->detail);
      }
      print_number_metadata(printer, ir_location(body, value));
      for (; attached < body->attachments.count && body->attachments.items[attached].instruction == value;
           attached++)
        print_number_metadata(printer, body->attachments.items[attached].node);
    }
  }
}

void print_metadata_operand(Printer *printer, IrMetadata node) {
  const IrMetadataNode *entry = ir_metadata(printer->module, node);
  if (entry->kind == IR_METADATA_VALUE &&
      ir_constant(printer->module, entry->value)->kind != IR_CONSTANT_METADATA) {
    print_typed(printer, entry->value);
  } else if (entry->kind == IR_METADATA_STRING) {
    PRINT(printer, "!");
    print_quoted(printer, (String){entry->text, entry->count});
  } else if (entry->kind < IR_METADATA_TUPLE || (printer->modern && !print_is_line_table(printer, node))) {
    PRINT(printer, "null");
  } else {
    if (printer->excerpt && !printer->module_numbered)
      number_module(printer);
    if (!printer->metadata.numbers.items[node])
      print_number_metadata(printer, node);
    PRINT(printer, "!");
    print_number(printer, printer->metadata.numbers.items[node] - 1);
  }
}

static void print_operand_list(Printer *printer, const IrMetadataNode *entry, uint32_t first) {
  PRINT(printer, "{");
  bool later = false;
  for (uint32_t i = first; i < entry->count; i++) {
    // Modern LLVM would hold a loop's locations to the rule for its function's, which the node cannot know.
    if (printer->modern && ir_debug_kind(printer->module, entry->operands[i]) == IR_DI_LOCATION)
      continue;
    if (later)
      PRINT(printer, ", ");
    later = true;
    print_metadata_operand(printer, entry->operands[i]);
  }
  PRINT(printer, "}");
}

// How many numbers follow an operation.
static unsigned argument_count(uint64_t operation) {
  return operation == IR_DWARF_BIT_PIECE ? 2 : operation == IR_DWARF_PLUS;
}

static bool is_valid_expression(const uint64_t *numbers, uint64_t count) {
  for (uint64_t at = 1; at <= count; at += 1 + argument_count(numbers[at])) {
    uint64_t last = at + argument_count(numbers[at]);
    if (!ir_debug_word(IR_FIELD_OPERATION, numbers[at]) || last > count ||
        (numbers[at] == IR_DWARF_BIT_PIECE && last != count))
      return false;
  }
  return true;
}

void text_write_expression(const IrModule *module, IrMetadata node, Buffer *out) {
  const uint64_t *numbers = ir_metadata(module, node)->numbers;
  uint64_t count = ir_debug_number(module, node, 0);
  uint64_t next_operation = is_valid_expression(numbers, count) ? 1 : 0;
  buffer_text(out, "!DIExpression(");
  for (uint64_t at = 1; at <= count; at++) {
    if (at > 1)
      buffer_text(out, ", ");
    if (at == next_operation) {
      buffer_text(out, ir_debug_word(IR_FIELD_OPERATION, numbers[at]));
      next_operation += 1 + argument_count(numbers[at]);
    } else {
      buffer_unsigned(out, numbers[at]);
    }
  }
  buffer_char(out, ')');
}

static void print_debug_flags(Printer *printer, uint64_t flags) {
  for (const char *separator = ""; flags; separator = " | ") {
    uint64_t flag = flags & 3 ? flags & 3 : flags & (0 - flags);
    const char *word = ir_debug_word(IR_FIELD_FLAGS, flag);
    print_word(printer, separator);
    if (!word) {
      print_number(printer, flags);
      return;
    }
    print_word(printer, word);
    flags ^= flag;
  }
}

static void print_field_value(Printer *printer, IrDebugFieldKind kind, uint64_t value) {
  switch (kind) {
  case IR_FIELD_NODE: print_metadata_operand(printer, (IrMetadata)value); break;
  case IR_FIELD_STRING: print_quoted(printer, ir_md_as_string(printer->module, (IrMetadata)value)); break;
  case IR_FIELD_BOOL: print_word(printer, value ? "true" : "false"); break;
  case IR_FIELD_SIGNED:
  case IR_FIELD_ROTATED: buffer_signed(&printer->out, (int64_t)value); break;
  case IR_FIELD_FLAGS: print_debug_flags(printer, value); break;
  default: {
    const char *word = kind >= IR_FIELD_TAG ? ir_debug_word(kind, value) : nullptr;
    if (word)
      print_word(printer, word);
    else
      print_number(printer, value);
  }
  }
}

static bool is_shown(const Printer *printer, IrMetadata node, const IrDebugField *field, uint64_t value) {
  const IrModule *module = printer->module;
  unsigned kind = ir_metadata(module, node)->debug_kind;
  if (printer->modern && ir_debug_field_is_operand(field) && !(line_table_operands(kind) >> field->slot & 1))
    return false;
  if (printer->modern && !ir_debug_field_is_operand(field)) {
    if (kind == IR_DI_COMPILE_UNIT && field->slot != IR_DI_COMPILE_UNIT_LANGUAGE &&
        field->kind != IR_FIELD_BOOL)
      return false;
    if (kind == IR_DI_SUBPROGRAM && field->slot != IR_DI_SUBPROGRAM_LINE &&
        field->slot != IR_DI_SUBPROGRAM_SCOPE_LINE)
      return false;
  }
  if (field->options & (IR_FIELD_ALWAYS | IR_FIELD_HIDDEN))
    return field->options & IR_FIELD_ALWAYS;
  if (field->kind == IR_FIELD_STRING)
    return ir_md_as_string(module, (IrMetadata)value).size != 0;
  // An argument shows its position even when that is 0.
  if (kind == IR_DI_LOCAL && field->kind == IR_FIELD_U16 &&
      ir_debug_number(module, node, IR_DI_LOCAL_TAG) != IR_DWARF_AUTO_VARIABLE)
    return true;
  return value != field->fallback;
}

static void print_modern_fields(Printer *printer, unsigned kind, const char *separator) {
  if (kind == IR_DI_COMPILE_UNIT) {
    PRINT(printer, ", emissionKind: LineTablesOnly");
  } else if (kind == IR_DI_SUBPROGRAM) {
    print_word(printer, separator);
    PRINT(printer, "type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: ");
    print_metadata_operand(printer, printer->unit);
  }
}

static void print_debug_node(Printer *printer, IrMetadata node, const IrDebugLayout *layout) {
  const IrModule *module = printer->module;
  const IrDebugField *fields[IR_DEBUG_MOST_FIELDS] = {};
  for (unsigned i = 0; i < layout->field_count; i++)
    fields[layout->fields[i].position] = &layout->fields[i];
  PRINT(printer, "!");
  print_word(printer, layout->name);
  PRINT(printer, "(");
  bool first = true;
  for (unsigned i = 0; i < layout->field_count && fields[i]; i++) {
    const IrDebugField *field = fields[i];
    uint64_t value = ir_debug_field_is_operand(field) ? ir_md_operand(module, node, field->slot)
                                                      : ir_debug_number(module, node, field->slot);
    if (!is_shown(printer, node, field, value))
      continue;
    if (!first)
      PRINT(printer, ", ");
    first = false;
    print_word(printer, field->name);
    PRINT(printer, ": ");
    print_field_value(printer, (IrDebugFieldKind)field->kind, value);
  }
  if (layout->kind == IR_DI_GENERIC && ir_md_count(module, node) > layout->operand_count) {
    PRINT(printer, ", operands: ");
    print_operand_list(printer, ir_metadata(module, node), layout->operand_count);
  }
  if (printer->modern)
    print_modern_fields(printer, layout->kind, first ? "" : ", ");
  PRINT(printer, ")");
}

void print_metadata_content(Printer *printer, IrMetadata node) {
  const IrMetadataNode *entry = ir_metadata(printer->module, node);
  unsigned kind = ir_debug_kind(printer->module, node);
  if (entry->distinct || (printer->modern && (kind == IR_DI_COMPILE_UNIT || kind == IR_DI_SUBPROGRAM)))
    PRINT(printer, "distinct ");
  if (entry->kind == IR_METADATA_TUPLE) {
    PRINT(printer, "!");
    print_operand_list(printer, entry, 0);
  } else if (kind == IR_DI_EXPRESSION) {
    text_write_expression(printer->module, node, &printer->out);
  } else if (ir_debug_layout(kind)) {
    print_debug_node(printer, node, ir_debug_layout(kind));
  } else {
    print_metadata_operand(printer, node);
  }
}
