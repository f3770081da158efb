// Parses types and the definitions of named ones.
#include "text/parser.h"

// A type that can be a member, an element or a parameter.
static IrType parse_part(Parser *parser, bool parameter) {
  const char *at = here(parser);
  IrType type = parse_type(parser);
  IrTypeKind kind = ir_type_kind(parser->module, type);
  if (kind == IR_TYPE_VOID || kind == IR_TYPE_FUNCTION ||
      (!parameter && (kind == IR_TYPE_LABEL || kind == IR_TYPE_METADATA)))
    return PARSE_FAIL(parser, at, "expected the type of a value, found %s",
                      ir_type_text(parser->module, type));
  return type;
}

// From after the opening brace.
static ParsedList parse_members(Parser *parser, bool packed) {
  uint32_t base = parser->stack.count;
  for (bool more = list_opens(parser, '}'); more; more = list_goes_on(parser, '}'))
    push(parser, parse_part(parser, false));
  if (packed)
    expect(parser, '>');
  return pop_list(parser, base);
}

static IrType parse_struct(Parser *parser, bool packed) {
  ParsedList members = parse_members(parser, packed);
  return ir_struct_type(parser->module, members.items, members.count, packed);
}

static IrType parse_array(Parser *parser) {
  uint64_t count = parse_unsigned(parser, UINT64_MAX);
  expect(parser, KEYWORD_X);
  IrType element = parse_part(parser, false);
  return expect(parser, ']') ? ir_array_type(parser->module, element, count) : 0;
}

static IrType parse_vector(Parser *parser) {
  const char *at = here(parser);
  if (next_is(parser, KEYWORD_VSCALE))
    return parse_fail_foreign(parser);
  uint64_t count = parse_unsigned(parser, UINT32_MAX);
  if (!count)
    return PARSE_FAIL(parser, at, "expected a vector of at least one element");
  if (count > DXK_MOST_VECTOR_LENGTH)
    return lexer_fail(&parser->lexer, DXK_LIMIT, at, "over the limit of %d elements in one vector",
                      DXK_MOST_VECTOR_LENGTH);
  expect(parser, KEYWORD_X);
  at = here(parser);
  IrType element = parse_type(parser);
  if (!ir_bit_width(parser->module, element) && ir_type_kind(parser->module, element) != IR_TYPE_POINTER)
    return PARSE_FAIL(parser, at,
                      "expected an integer, floating-point or pointer type as a vector's element");
  return expect(parser, '>') ? ir_vector_type(parser->module, element, (uint32_t)count) : 0;
}

static IrType parse_target(Parser *parser) {
  uint32_t base = parser->stack.count;
  uint16_t numbers = 0;
  expect(parser, '(');
  String name = parse_string(parser);
  while (numbers < UINT16_MAX && take_if(parser, ',')) {
    numbers = (uint16_t)(numbers + (numbers || next_is(parser, TOKEN_INTEGER)));
    push(parser, numbers ? (uint32_t)parse_unsigned(parser, UINT32_MAX) : parse_type(parser));
  }
  ParsedList list = pop_list(parser, base);
  if (!expect(parser, ')') || !context_ok(parser->context))
    return 0;
  return ir_target_type(parser->module, name, list.items, list.count - numbers, numbers);
}

static IrType parse_bracketed(Parser *parser) {
  unsigned opener = next_token(parser)->kind;
  take(parser);
  switch (opener) {
  case '[': return parse_array(parser);
  case '{': return parse_struct(parser, false);
  case '<': return take_if(parser, '{') ? parse_struct(parser, true) : parse_vector(parser);
  default: return parse_target(parser);
  }
}

// Half of a shader's text can be the same few vector and resource types, so their text is remembered.
static IrType parse_composite(Parser *parser) {
  String rest = text_from_here(parser);
  uint64_t key = rest.size >= 8 ? load_u64((const uint8_t *)rest.data) : 0;
  KnownType *bucket = parser->known_types[hash_mix(0, key) % KNOWN_TYPE_BUCKETS];
  for (const KnownType *known = bucket; known < bucket + KNOWN_TYPE_WAYS && known->type; known++) {
    if (string_starts_with(rest, known->text)) {
      take_text(parser, known->text.size);
      return known->type;
    }
  }
  if (!parse_descend(parser))
    return 0;
  IrType type = parse_bracketed(parser);
  parser->depth--;
  memmove(bucket + 1, bucket, (KNOWN_TYPE_WAYS - 1) * sizeof *bucket);
  *bucket = (KnownType){{rest.data, (size_t)(parser->lexer.taken_end - rest.data)}, type};
  return type;
}

static IrType parse_type_name(Parser *parser) {
  uint32_t *slot = parse_slot(parser, &parser->types, next_token(parser));
  if (slot && !*slot) {
    *slot = ir_identified_struct(parser->module, next_token(parser)->text);
    parse_note_early_use(parser, &parser->early_uses, *slot);
  }
  take(parser);
  return slot ? *slot : 0;
}

static IrType refuse_modern_type(Parser *parser) {
  return PARSE_FAIL(parser, here(parser), "'%.*s' is a type of modern LLVM, which is compiled, not assembled",
                    SHOW(next_token(parser)->text));
}

static IrType parse_base_type(Parser *parser) {
  Token token = *next_token(parser);
  switch (token.kind) {
  case TOKEN_LOCAL: return parse_type_name(parser);
  case '[':
  case '{':
  case '<': return parse_composite(parser);
  case KEYWORD_TARGET: return parser->modern ? parse_composite(parser) : refuse_modern_type(parser);
  case KEYWORD_PTR:
    if (!parser->modern)
      return refuse_modern_type(parser);
    take(parser);
    if (next_is(parser, KEYWORD_ADDRSPACE))
      return ir_pointer_type(parser->module, 0, parse_address_space(parser));
    return parse_opaque_pointer(parser);
  case TOKEN_INTEGER_TYPE:
    if (!token.number || token.number >= 1 << 23)
      return expected(parser, "an integer type of 1 to 8388607 bits");
    return ir_integer_type(parser->module, (uint32_t)take(parser));
  case TOKEN_FOREIGN_TYPE: take(parser); return ir_foreign_type(parser->module, token.text);
  default: return expected(parser, "a type");
  }
}

// From the opening parenthesis.
static IrType parse_function_type(Parser *parser, IrType result) {
  uint32_t base = parser->stack.count;
  bool variadic = false;
  take(parser);
  for (bool more = list_opens(parser, ')'); more; more = list_goes_on(parser, ')')) {
    if (take_if(parser, TOKEN_ELLIPSIS)) {
      variadic = expect(parser, ')');
      break;
    }
    push(parser, parse_part(parser, true));
  }
  ParsedList parameters = pop_list(parser, base);
  return ir_function_type(parser->module, result, parameters.items, parameters.count, variadic);
}

static bool suffix_follows(const Parser *parser) {
  return next_is(parser, '*') || next_is(parser, '(') || next_is(parser, KEYWORD_ADDRSPACE);
}

// Like LLVM, the modern dialect reads a typed pointer as an opaque one.
static IrType parse_suffixes(Parser *parser, IrType type) {
  uint32_t depth = parser->depth;
  while (suffix_follows(parser) && parse_descend(parser)) {
    if (next_is(parser, '(')) {
      type = parse_function_type(parser, type);
    } else if (type >= IR_VOID && type <= IR_METADATA) {
      PARSE_FAIL(parser, here(parser), "there is no pointer to %s", ir_type_text(parser->module, type));
    } else {
      type = ir_pointer_to(parser->module, type, parse_address_space(parser));
      expect(parser, '*');
    }
  }
  parser->depth = depth;
  return type;
}

IrType parse_type(Parser *parser) {
  IrType type = next_is(parser, TOKEN_TYPE) ? (IrType)take(parser) : parse_base_type(parser);
  return suffix_follows(parser) ? parse_suffixes(parser, type) : type;
}

void parse_type_definition(Parser *parser) {
  const char *at = here(parser);
  IrType type = parse_type_name(parser);
  if (number_map_get(&parser->defined_types, type))
    parse_fail_redefined(parser, at);
  number_map_set(parser->context, &parser->defined_types, type, true);
  expect(parser, '=');
  expect(parser, KEYWORD_TYPE);
  if (take_if(parser, KEYWORD_OPAQUE))
    return;
  bool packed = take_if(parser, '<');
  expect(parser, '{');
  ParsedList members = parse_members(parser, packed);
  ir_define_struct(parser->module, type, members.items, members.count, packed);
}
