// Parses debug information into LLVM 3.7's nodes. What modern LLVM has beyond them is stepped over.
#include "ir/debug_info.h"
#include "text/parser.h"

// What a modern node says in fields that LLVM 3.7 has in another form.
typedef struct ModernFields {
  IrMetadata unit, variable;
  bool has_flags, local, definition, optimized;
} ModernFields;

static uint64_t parse_signed(Parser *parser) {
  bool negative = next_token(parser)->negative;
  if (!next_is(parser, TOKEN_INTEGER))
    return expected(parser, "a number");
  return negative ? 0 - take(parser) : take(parser);
}

// A number, or a word of the field's kind. Modern words that LLVM 3.7 lacks read as `unknown`.
static uint64_t parse_word(Parser *parser, IrDebugFieldKind kind, uint64_t unknown) {
  uint64_t value = unknown;
  if (!next_is(parser, TOKEN_WORD))
    return parse_unsigned(parser, kind == IR_FIELD_OPERATION ? UINT64_MAX : UINT32_MAX);
  if (!ir_debug_word_value(kind, next_token(parser)->text, &value) && !parser->modern)
    return expected(parser, "a number or a name that LLVM 3.7 has for this field");
  take(parser);
  return value;
}

static uint64_t parse_number_field(Parser *parser, IrDebugFieldKind kind) {
  enum { C_PLUS_PLUS = 4, UNSPECIFIED_TYPE = 0x3B, LINE_TABLES_ONLY = 2 };
  uint64_t value = 0;
  // Modern sizes, offsets and counts may be nodes.
  if (parser->modern && (next_is(parser, TOKEN_NODE) || next_is(parser, TOKEN_METADATA))) {
    parse_metadata(parser);
    return kind == IR_FIELD_SIGNED ? UINT64_MAX : 0;
  }
  switch (kind) {
  case IR_FIELD_BOOL:
    return take_if(parser, KEYWORD_TRUE) ||
           !(take_if(parser, KEYWORD_FALSE) || expected(parser, "'true' or 'false'"));
  case IR_FIELD_U16: return parse_unsigned(parser, UINT16_MAX);
  case IR_FIELD_U32:
    if (!parser->modern || !next_is(parser, TOKEN_WORD))
      return parse_unsigned(parser, UINT32_MAX);
    // The only such field that has words is a unit's emissionKind.
    value = string_is(next_token(parser)->text, "FullDebug") ? 1 : LINE_TABLES_ONLY;
    take(parser);
    return value;
  case IR_FIELD_U64: return parse_unsigned(parser, UINT64_MAX);
  case IR_FIELD_SIGNED:
  case IR_FIELD_ROTATED: return parse_signed(parser);
  case IR_FIELD_FLAGS:
    do
      value |= parse_word(parser, kind, 0);
    while (take_if(parser, '|'));
    return value;
  case IR_FIELD_LANGUAGE: return parse_word(parser, kind, C_PLUS_PLUS);
  case IR_FIELD_TAG: return parse_word(parser, kind, UNSPECIFIED_TYPE);
  default: return parse_word(parser, kind, 0);
  }
}

static void parse_field(Parser *parser, IrDebugDraft *draft, const IrDebugField *field) {
  if (field->kind == IR_FIELD_STRING) {
    String text = parse_string(parser);
    draft->operands[field->slot] = text.size ? ir_md_string(parser->module, text) : 0;
  } else if (field->kind != IR_FIELD_NODE) {
    draft->numbers[field->slot] = parse_number_field(parser, (IrDebugFieldKind)field->kind);
  } else if (field->options & IR_FIELD_NOT_NULL && next_is(parser, KEYWORD_NULL)) {
    expected(parser, "a metadata node");
  } else {
    draft->operands[field->slot] = parse_metadata(parser);
  }
}

static void parse_modern_field(Parser *parser, String name, ModernFields *modern) {
  if (string_is(name, "unit") || string_is(name, "var")) {
    *(name.data[0] == 'u' ? &modern->unit : &modern->variable) = parse_metadata(parser);
    return;
  }
  modern->has_flags |= string_is(name, "spFlags");
  for (uint32_t open = 0; open || !(next_is(parser, ',') || next_is(parser, ')')); take(parser)) {
    if (next_is(parser, TOKEN_END))
      return;
    String word = next_is(parser, TOKEN_WORD) ? next_token(parser)->text : STRING("");
    modern->local |= string_is(word, "DISPFlagLocalToUnit");
    modern->definition |= string_is(word, "DISPFlagDefinition");
    modern->optimized |= string_is(word, "DISPFlagOptimized");
    open += next_is(parser, '(') || next_is(parser, '{');
    open -= open && (next_is(parser, ')') || next_is(parser, '}'));
  }
}

// Reads up to the closing parenthesis, and gives a bit for each field of the layout that it met. A
// GenericDINode's further operands are left on the stack.
static uint32_t parse_fields(Parser *parser, IrDebugDraft *draft, ModernFields *modern) {
  const IrDebugLayout *layout = draft->layout;
  uint32_t seen = 0;
  for (bool more = list_opens(parser, ')'); more; more = list_goes_on(parser, ')')) {
    Token label = *next_token(parser);
    const IrDebugField *field = layout ? ir_debug_field_named(layout, label.text) : nullptr;
    uint32_t bit = field ? UINT32_C(1) << (field - layout->fields) : 0;
    if (!take_if(parser, TOKEN_LABEL)) {
      expected(parser, "the name of a field");
    } else if (seen & bit) {
      PARSE_FAIL(parser, label.start, "the field '%s' is given twice", field->name);
    } else if (field && !(field->options & IR_FIELD_HIDDEN)) {
      parse_field(parser, draft, field);
    } else if (layout && layout->kind == IR_DI_GENERIC && string_is(label.text, "operands")) {
      for (bool rest = expect(parser, '{') && list_opens(parser, '}'); rest; rest = list_goes_on(parser, '}'))
        push(parser, parse_metadata(parser));
    } else if (parser->modern) {
      parse_modern_field(parser, label.text, modern);
    } else {
      PARSE_FAIL(parser, label.start, "a %s has no field '%.*s'", layout ? layout->name : "node",
                 SHOW(label.text));
    }
    seen |= bit;
  }
  return seen;
}

static void apply_modern_fields(Parser *parser, IrDebugDraft *draft, const ModernFields *modern,
                                IrMetadata id) {
  uint64_t *numbers = draft->numbers;
  if (draft->layout->kind == IR_DI_LOCAL)
    numbers[IR_DI_LOCAL_TAG] = numbers[IR_DI_LOCAL_ARG] ? IR_DWARF_ARGUMENT_VARIABLE : IR_DWARF_AUTO_VARIABLE;
  if (draft->layout->kind != IR_DI_SUBPROGRAM)
    return;
  if (modern->has_flags) {
    numbers[IR_DI_SUBPROGRAM_IS_LOCAL] = modern->local;
    numbers[IR_DI_SUBPROGRAM_IS_DEFINITION] = modern->definition;
    numbers[IR_DI_SUBPROGRAM_IS_OPTIMIZED] = modern->optimized;
  }
  if (id && modern->unit) {
    VECTOR_PUSH(parser->context, &parser->unit_members, id);
    VECTOR_PUSH(parser->context, &parser->unit_members, modern->unit);
  }
}

static IrMetadata parse_laid_out(Parser *parser, const IrDebugLayout *layout, IrMetadata id, bool distinct) {
  const char *at = parser->lexer.taken_end - 1;
  IrDebugDraft draft = ir_debug_draft((IrDebugKind)layout->kind);
  ModernFields modern = {};
  uint32_t base = parser->stack.count;
  for (uint32_t slot = 0; slot < layout->operand_count; slot++)
    push(parser, 0);
  uint32_t seen = parse_fields(parser, &draft, &modern);
  for (uint32_t index = 0; index < layout->field_count && !parser->modern; index++)
    if (layout->fields[index].options & IR_FIELD_REQUIRED && !(seen >> index & 1))
      PARSE_FAIL(parser, at, "expected the field '%s' in this %s", layout->fields[index].name, layout->name);
  if (parser->modern)
    apply_modern_fields(parser, &draft, &modern, id);
  ParsedList operands = pop_list(parser, base);
  if (!context_ok(parser->context))
    return 0;
  memcpy(operands.items, draft.operands, layout->operand_count * sizeof *draft.operands);
  draft.distinct = distinct;
  IrMetadataNode node = ir_debug_node(&draft);
  node.operands = operands.items;
  node.count = operands.count;
  return parse_store_node(parser, id, node);
}

static IrMetadata parse_expression(Parser *parser, IrMetadata id, bool distinct) {
  VECTOR(uint64_t) numbers = {};
  VECTOR_PUSH(parser->context, &numbers, 0);
  // Modern operations describe where variables are, which is not kept.
  if (parser->modern)
    parse_skip_parentheses(parser);
  else
    for (bool more = expect(parser, '(') && list_opens(parser, ')'); more; more = list_goes_on(parser, ')')) {
      uint64_t element = parse_word(parser, IR_FIELD_OPERATION, 0);
      VECTOR_PUSH(parser->context, &numbers, element);
    }
  if (!context_ok(parser->context) || !numbers.items)
    return 0;
  numbers.items[0] = numbers.count - 1;
  id = parse_store_node(
      parser, id, (IrMetadataNode){IR_METADATA_DEBUG, IR_DI_EXPRESSION, distinct, .numbers = numbers.items});
  VECTOR_FREE(parser->context, &numbers);
  return id;
}

// A DIGlobalVariableExpression stands for its variable; any other node that LLVM 3.7 lacks is an empty tuple.
static IrMetadata parse_modern_only(Parser *parser, String name, IrMetadata id) {
  ModernFields modern = {};
  if (string_is(name, "DIGlobalVariableExpression") && expect(parser, '('))
    parse_fields(parser, &(IrDebugDraft){}, &modern);
  else
    parse_skip_parentheses(parser);
  if (modern.variable && !id)
    return modern.variable;
  if (modern.variable) {
    VECTOR_PUSH(parser->context, &parser->node_copies, id);
    VECTOR_PUSH(parser->context, &parser->node_copies, modern.variable);
  }
  return parse_store_node(parser, id, (IrMetadataNode){IR_METADATA_TUPLE});
}

IrMetadata parse_debug_node(Parser *parser, IrMetadata id, bool distinct) {
  String name = next_token(parser)->text;
  const IrDebugLayout *layout = ir_debug_layout_named(name);
  if (!layout && !(parser->modern && string_starts_with(name, STRING("DI"))))
    return expected(parser, "a metadata node");
  if (!parse_descend(parser))
    return 0;
  take(parser);
  if (!layout)
    id = parse_modern_only(parser, name, id);
  else if (layout->kind == IR_DI_EXPRESSION)
    id = parse_expression(parser, id, distinct);
  else
    id = expect(parser, '(') ? parse_laid_out(parser, layout, id, distinct) : 0;
  parser->depth--;
  return id;
}

void parse_debug_record(Parser *parser) {
  if (!parser->modern || !string_starts_with(next_token(parser)->text, STRING("dbg_")))
    expected(parser, "an instruction");
  take(parser);
  if (!next_is(parser, '('))
    expect(parser, '(');
  parse_skip_parentheses(parser);
}
