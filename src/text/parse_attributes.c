// Parses attributes and their numbered groups, translating modern ones into LLVM 3.7's.
#include "text/parser.h"

static void add(Parser *parser, IrAttribute attribute) {
  VECTOR_PUSH(parser->context, &parser->attributes, attribute);
}

// Written as `(N)` or, in a group, as `=N`; an alignment also as plain `N`.
static uint64_t parse_amount(Parser *parser, bool alignment) {
  bool parenthesis = take_if(parser, '(');
  if (!parenthesis)
    take_if(parser, '=');
  uint64_t amount =
      alignment ? UINT64_C(1) << parse_alignment(parser) >> 1 : parse_unsigned(parser, UINT64_MAX);
  if (parenthesis)
    expect(parser, ')');
  return amount;
}

static void parse_known(Parser *parser) {
  IrAttribute attribute = {(uint32_t)take(parser)};
  switch (attribute.kind) {
  case IR_ATTRIBUTE_ALIGN:
  case IR_ATTRIBUTE_STACK_ALIGN: attribute.value = parse_amount(parser, true); break;
  case IR_ATTRIBUTE_DEREFERENCEABLE:
  case IR_ATTRIBUTE_DEREFERENCEABLE_OR_NULL: attribute.value = parse_amount(parser, false); break;
  case IR_ATTRIBUTE_BY_VALUE:
  case IR_ATTRIBUTE_IN_ALLOCA:
  case IR_ATTRIBUTE_STRUCT_RETURN:
    if (parser->modern && expect(parser, '(')) {
      attribute.value = parse_type(parser);
      expect(parser, ')');
    }
    break;
  case IR_ATTRIBUTE_UNWIND_TABLE: parse_skip_parentheses(parser); break;
  default: break;
  }
  add(parser, attribute);
}

static void parse_memory(Parser *parser) {
  enum { READ = 1, WRITE = 2 };
  uint64_t by_default = 0, arguments = UINT64_MAX, elsewhere = 0;
  expect(parser, '(');
  do {
    String location = next_token(parser)->text;
    bool located = take_if(parser, TOKEN_LABEL);
    uint64_t access = next_is(parser, TOKEN_ACCESS) ? take(parser) : !expect(parser, KEYWORD_NONE);
    if (!located)
      by_default = access;
    else if (string_is(location, "argmem"))
      arguments = access;
    else
      elsewhere |= access;
  } while (list_goes_on(parser, ')'));
  elsewhere |= by_default;
  uint64_t all = elsewhere | (arguments == UINT64_MAX ? by_default : arguments);
  if (!(all & WRITE))
    add(parser, (IrAttribute){all & READ ? IR_ATTRIBUTE_READ_ONLY : IR_ATTRIBUTE_READ_NONE});
  if (all && !elsewhere)
    add(parser, (IrAttribute){IR_ATTRIBUTE_ARGUMENT_MEMORY_ONLY});
}

static void parse_captures(Parser *parser) {
  if (string_starts_with(text_from_here(parser), STRING("(none)")))
    add(parser, (IrAttribute){IR_ATTRIBUTE_NO_CAPTURE});
  parse_skip_parentheses(parser);
}

// Adds the next attribute to `parser->attributes`, if one comes next.
static bool parse_attribute(Parser *parser) {
  if (next_is(parser, TOKEN_ATTRIBUTE)) {
    parse_known(parser);
  } else if (next_is(parser, TOKEN_STRING)) {
    IrAttribute attribute = {IR_ATTRIBUTE_STRING, .key = parse_string(parser)};
    if (take_if(parser, '='))
      attribute.text = parse_string(parser);
    add(parser, attribute);
  } else if (parser->modern && take_if(parser, TOKEN_HINT)) {
    parse_skip_parentheses(parser);
  } else if (parser->modern && take_if(parser, KEYWORD_MEMORY)) {
    parse_memory(parser);
  } else if (parser->modern && take_if(parser, KEYWORD_CAPTURES)) {
    parse_captures(parser);
  } else {
    return false;
  }
  return true;
}

static IrAttributeSet finish_set(Parser *parser) {
  uint32_t count = parser->attributes.count;
  parser->attributes.count = 0;
  return count ? ir_attribute_set(parser->module, parser->attributes.items, count) : 0;
}

IrAttributeSet parse_attributes(Parser *parser) {
  if (next_is(parser, TOKEN_LOCAL) || next_is(parser, TOKEN_INTEGER))
    return 0;
  while (parse_attribute(parser))
    continue;
  return finish_set(parser);
}

IrAttributeList parse_function_attributes(Parser *parser, uint32_t base, uint8_t *alignment) {
  uint32_t first_group = parser->stack.count;
  for (;;) {
    if (next_is(parser, TOKEN_GROUP)) {
      // A group's entry is its set plus two, or 1 while it has only been used.
      uint32_t *slot = parse_slot(parser, &parser->groups, next_token(parser));
      if (slot && !*slot) {
        *slot = 1;
        parse_note_early_use(parser, &parser->early_uses, (uint32_t)next_token(parser)->number);
      }
      push(parser, (uint32_t)take(parser));
    } else if (alignment && take_attribute_word(parser, IR_ATTRIBUTE_ALIGN)) {
      *alignment = parse_alignment(parser);
    } else if (!parse_attribute(parser)) {
      break;
    }
  }
  ParsedList groups = pop_list(parser, first_group), slots = pop_list(parser, base);
  if (!context_ok(parser->context))
    return 0;
  slots.items[IR_SLOT_FUNCTION] = finish_set(parser);
  IrAttributeList list = ir_attribute_list(parser->module, slots.items, slots.count);
  for (uint32_t index = 0; index < groups.count; index++) {
    NumberMap *lists = &parser->grouped_lists;
    uint32_t *slot = number_map_slot(parser->context, lists, key_of_pair(list, groups.items[index]));
    if (slot && !*slot)
      *slot = PARSE_GROUPED_LIST | (lists->entries.count - 1);
    list = slot ? *slot : 0;
  }
  return list;
}

void parse_attribute_group(Parser *parser) {
  Token name = *next_token(parser);
  if (!take_if(parser, TOKEN_GROUP))
    expected(parser, "the number of a group, such as '#0'");
  expect(parser, '=');
  expect(parser, '{');
  IrAttributeSet set = parse_attributes(parser);
  if (!take_if(parser, '}'))
    expected(parser, "an attribute or '}'");
  uint32_t *slot = context_ok(parser->context) ? parse_slot(parser, &parser->groups, &name) : nullptr;
  if (slot && *slot > 1)
    parse_fail_redefined(parser, name.start);
  else if (slot)
    *slot = set + 2;
}

static IrAttributeList resolved(const Parser *parser, IrAttributeList list) {
  return list & PARSE_GROUPED_LIST ? parser->grouped_lists.entries.items[list & ~PARSE_GROUPED_LIST].value
                                   : list;
}

static IrAttributeList with_function_attributes(Parser *parser, IrAttributeList list, IrAttributeSet added) {
  IrModule *module = parser->module;
  IrAttributeSet sets[] = {ir_attribute_slot(module, list, IR_SLOT_FUNCTION), added};
  for (size_t which = 0; sets[0] && which < COUNT_OF(sets); which++)
    for (uint32_t index = 0; index < module->attribute_sets.items[sets[which]].count; index++)
      add(parser, module->attribute_sets.items[sets[which]].items[index]);
  push(parser, sets[0] ? finish_set(parser) : added);
  for (uint32_t slot = IR_SLOT_RESULT; slot < module->attribute_lists.items[list].count; slot++)
    push(parser, ir_attribute_slot(module, list, slot));
  ParsedList slots = pop_list(parser, 0);
  return ir_attribute_list(module, slots.items, slots.count);
}

void parse_resolve_groups(Parser *parser) {
  for (uint32_t index = 0; index < parser->grouped_lists.entries.count; index++) {
    NumberEntry *entry = &parser->grouped_lists.entries.items[index];
    const uint32_t *group = parse_slot(parser, &parser->groups, &(Token){.number = (uint32_t)entry->key});
    IrAttributeList list = resolved(parser, (IrAttributeList)(entry->key >> 32));
    entry->value = group ? with_function_attributes(parser, list, *group - 2) : 0;
  }
  for (uint32_t index = 0; index < parser->module->functions.count; index++) {
    IrFunction *function = parser->module->functions.items[index];
    function->attributes = resolved(parser, function->attributes);
    for (IrValue value = 1; value < function->body.instructions.count; value++) {
      IrInstruction *instruction = &function->body.instructions.items[value];
      if (instruction->opcode == IR_CALL)
        instruction->detail = resolved(parser, instruction->detail);
    }
  }
}
