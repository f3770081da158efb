// The parser's smallest steps: names, numbers, strings and the errors about them.
#include "text/parser.h"

uint32_t *parse_slot(Parser *parser, Scope *scope, const Token *token) {
  if (token->text.data)
    return string_map_slot(parser->context, &scope->named, token->text);
  uint64_t number = token->number;
  if (number < scope->numbered.count && scope->numbered.items[number])
    return &scope->numbered.items[number];
  if (number > 256 + (offset_here(parser) - scope->start) / 4 ||
      (scope->far.entries.count && number_map_get(&scope->far, number)))
    return number_map_slot(parser->context, &scope->far, number);
  if (number >= scope->numbered.count && !VECTOR_RESIZE(parser->context, &scope->numbered, number + 64))
    return nullptr;
  return &scope->numbered.items[number];
}

void parse_clear_scope(Parser *parser, Scope *scope) {
  string_map_free(parser->context, &scope->named);
  number_map_free(parser->context, &scope->far);
  VECTOR_FREE(parser->context, &scope->numbered);
  scope->start = offset_here(parser);
}

void parse_note_early_use(Parser *parser, EarlyUses *uses, uint32_t id) {
  VECTOR_PUSH(parser->context, uses, (EarlyUse){next_token(parser)->kind, id, here(parser)});
}

bool parse_fail_undefined(Parser *parser, const char *at) {
  String name = lexer_spelling(&parser->lexer, at);
  return PARSE_FAIL(parser, at, "'%.*s' is never defined", SHOW(name));
}

bool parse_fail_redefined(Parser *parser, const char *at) {
  String name = lexer_spelling(&parser->lexer, at);
  return PARSE_FAIL(parser, at, "'%.*s' is already defined", SHOW(name));
}

bool parse_fail_foreign(Parser *parser) {
  String word = lexer_spelling(&parser->lexer, here(parser));
  return lexer_fail(&parser->lexer, DXK_UNSUPPORTED, here(parser), "'%.*s' has no counterpart in DXIL",
                    SHOW(word));
}

bool parse_descend(Parser *parser) {
  if (parser->depth >= DXK_MOST_NESTING)
    return lexer_fail(&parser->lexer, DXK_LIMIT, here(parser), "over the limit of %d levels of nesting",
                      DXK_MOST_NESTING);
  parser->depth++;
  return true;
}

uint64_t parse_unsigned(Parser *parser, uint64_t largest) {
  const Token *token = next_token(parser);
  if (LIKELY(token->kind == TOKEN_INTEGER && !token->negative && token->number <= largest))
    return take(parser);
  String what = arena_format(&parser->context->arena, "a number from 0 to %llu", (unsigned long long)largest);
  return expected(parser, what.data);
}

String parse_string(Parser *parser) {
  String text = next_token(parser)->text;
  return take_if(parser, TOKEN_STRING) || expected(parser, "a string") ? text : STRING("");
}

uint8_t parse_alignment(Parser *parser) {
  const Token *token = next_token(parser);
  unsigned largest = parser->modern ? 32 : 29;
  if (token->kind != TOKEN_INTEGER || token->negative || count_bits(token->number) != 1 ||
      token->number > UINT64_C(1) << largest)
    return expected(parser, parser->modern ? "an alignment, which is a power of two up to 2^32"
                                           : "an alignment, which is a power of two up to 2^29");
  return (uint8_t)bit_length(take(parser));
}

uint32_t parse_address_space(Parser *parser) {
  if (!take_if(parser, KEYWORD_ADDRSPACE))
    return 0;
  expect(parser, '(');
  uint32_t space = (uint32_t)parse_unsigned(parser, (1 << 24) - 1);
  expect(parser, ')');
  return space;
}

uint32_t parse_convention(Parser *parser) {
  if (next_is(parser, TOKEN_CONVENTION))
    return (uint32_t)take(parser);
  // LLVM prints "cc10", and reads it as two tokens.
  if (next_is(parser, TOKEN_WORD) && string_starts_with(next_token(parser)->text, STRING("cc"))) {
    parser->lexer.at = here(parser) + 2;
    parser->lexer.token.kind = KEYWORD_CC;
  }
  return take_if(parser, KEYWORD_CC) ? (uint32_t)parse_unsigned(parser, 1023) : 0;
}

bool parse_named_number(Parser *parser, const char *(*name_of)(unsigned), unsigned first, unsigned last,
                        unsigned *number) {
  const Token *token = next_token(parser);
  for (unsigned candidate = first; token->kind >= TOKEN_WORD && candidate <= last; candidate++) {
    const char *name = name_of(candidate);
    if (name[0] == token->text.data[0] && string_is(token->text, name)) {
      take(parser);
      *number = candidate;
      return true;
    }
  }
  return false;
}

void parse_skip_parentheses(Parser *parser) {
  for (uint32_t open = take_if(parser, '('); open; take(parser)) {
    if (next_is(parser, TOKEN_END) && !expect(parser, ')'))
      return;
    open += (uint32_t)(next_is(parser, '(') - next_is(parser, ')'));
  }
}

void parse_use_order(Parser *parser) {
  // The value may hold braces of its own, but only the list of positions opens with one and a number.
  while (!next_is(parser, TOKEN_END) && !(take_if(parser, '{') && next_is(parser, TOKEN_INTEGER)))
    take(parser);
  do
    parse_unsigned(parser, UINT32_MAX);
  while (list_goes_on(parser, '}'));
}
