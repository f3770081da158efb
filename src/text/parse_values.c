// Parses operands: constants of every kind, and the names of symbols and locals.
#include "base/floats.h"
#include "text/parser.h"

static IrValue wrong_type(Parser *parser, const char *at, IrType type) {
  String found = lexer_spelling(&parser->lexer, at);
  return PARSE_FAIL(parser, at, "expected a value of type %s, found '%.*s'",
                    ir_type_text(parser->module, type), SHOW(found));
}

// An integer that is not the sign extension of 64 bits is an aggregate of i32 words, the lowest first.
static IrValue parse_wide_integer(Parser *parser, IrType type, uint64_t width) {
  enum { MOST_WORDS = DXK_MOST_CONSTANT_WIDTH / 32 };
  const Token *token = next_token(parser);
  uint32_t words[MOST_WORDS] = {}, count = (uint32_t)((width + 31) / 32),
           top_bits = (uint32_t)((width - 1) % 32 + 1);
  if (parser->modern && count > MOST_WORDS)
    return lexer_fail(&parser->lexer, DXK_LIMIT, token->start,
                      "over the limit of %d bits in an integer constant", DXK_MOST_CONSTANT_WIDTH);
  if (!parser->modern)
    return lexer_fail(&parser->lexer, DXK_UNSUPPORTED, token->start, "the constant needs more than 64 bits");
  for (const char *digit = token->start + (*token->start < '0'); digit < parser->lexer.at; digit++) {
    uint64_t carry = (unsigned)(*digit - '0');
    for (uint32_t index = 0; index < count; index++, carry >>= 32)
      words[index] = (uint32_t)(carry += words[index] * UINT64_C(10));
    if (carry || bit_length(words[count - 1]) > top_bits)
      return wrong_type(parser, token->start, type);
  }
  uint64_t carry = 1;
  for (uint32_t index = 0; index < count; index++, carry >>= 32) {
    uint32_t word = token->negative ? (uint32_t)(carry += ~words[index]) : words[index];
    words[index] = ir_i32(parser->module, (uint32_t)low_bits(word, index + 1 < count ? 32 : top_bits));
  }
  take(parser);
  return ir_aggregate(parser->module, type, words, count);
}

static IrValue parse_integer(Parser *parser, IrType type) {
  const Token *token = next_token(parser);
  const IrTypeInfo *info = ir_type(parser->module, type);
  if (info->kind != IR_TYPE_INTEGER)
    return wrong_type(parser, token->start, type);
  uint64_t bits = token->negative ? 0 - token->number : token->number;
  unsigned needed = token->negative && bits ? bit_length(token->number - 1) + 1 : bit_length(token->number);
  bool huge = token->kind == TOKEN_HUGE_INTEGER;
  if (info->count > 64 && (huge || needed + !token->negative > 64))
    return parse_wide_integer(parser, type, info->count);
  if (huge || needed > info->count)
    return wrong_type(parser, token->start, type);
  take(parser);
  return ir_integer(parser->module, type, bits);
}

static IrValue parse_float(Parser *parser, IrType type) {
  const Token *token = next_token(parser);
  bool half = token->kind == TOKEN_HALF;
  if (ir_type_kind(parser->module, type) != IR_TYPE_FLOAT || (half && type != IR_HALF))
    return wrong_type(parser, token->start, type);
  unsigned width = ir_bit_width(parser->module, type);
  uint64_t bits = half ? token->number : float_convert(token->number, 64, width);
  uint64_t nearest = float_convert(bits, width, 64);
  if (!half && nearest != token->number)
    return PARSE_FAIL(parser, token->start,
                      "expected a number that a %s holds exactly; the nearest is 0x%llX",
                      ir_type_text(parser->module, type), (unsigned long long)nearest);
  take(parser);
  return ir_float_bits(parser->module, type, bits);
}

static IrValue parse_bytes(Parser *parser, IrType type) {
  String bytes = next_token(parser)->text;
  if (type != ir_array_type(parser->module, IR_I8, bytes.size))
    return PARSE_FAIL(parser, here(parser), "expected a value of type %s, found a string of %zu bytes",
                      ir_type_text(parser->module, type), bytes.size);
  uint32_t base = parser->stack.count;
  for (size_t index = 0; index < bytes.size; index++)
    push(parser, ir_integer(parser->module, IR_I8, (uint8_t)bytes.data[index]));
  take(parser);
  ParsedList elements = pop_list(parser, base);
  return ir_aggregate(parser->module, type, elements.items, elements.count);
}

static IrValue parse_element(Parser *parser, IrType wanted) {
  const char *at = here(parser);
  IrType type = parse_type(parser);
  if (type != wanted)
    return PARSE_FAIL(parser, at, "expected an element of type %s, found %s",
                      ir_type_text(parser->module, wanted), ir_type_text(parser->module, type));
  return parse_constant(parser, type);
}

static IrValue parse_aggregate(Parser *parser, IrType type) {
  const char *at = here(parser);
  const IrTypeInfo *info = ir_type(parser->module, type);
  bool is_struct = info->kind == IR_TYPE_STRUCT;
  const char *brackets = is_struct ? "{}" : info->kind == IR_TYPE_ARRAY ? "[]" : "<>";
  if (!ir_is_composite(parser->module, type) || info->opaque || (info->packed && !take_if(parser, '<')) ||
      !take_if(parser, (unsigned)brackets[0]))
    return wrong_type(parser, at, type);
  uint32_t base = parser->stack.count, count = 0;
  for (bool more = list_opens(parser, brackets[1]); more; more = list_goes_on(parser, brackets[1])) {
    if (count++ == info->count)
      break;
    push(parser, parse_element(parser, ir_member_type(parser->module, type, count - 1)));
  }
  ParsedList elements = pop_list(parser, base);
  if (count != info->count)
    return PARSE_FAIL(parser, at, "expected %llu elements for %s, found %s", (unsigned long long)info->count,
                      ir_type_text(parser->module, type), count < info->count ? "fewer" : "more");
  if (info->packed)
    expect(parser, '>');
  return ir_aggregate(parser->module, type, elements.items, elements.count);
}

static IrValue parse_splat(Parser *parser, IrType type) {
  const IrTypeInfo *info = ir_type(parser->module, type);
  if (info->kind != IR_TYPE_VECTOR)
    return wrong_type(parser, here(parser), type);
  take(parser);
  expect(parser, '(');
  IrValue element = parse_element(parser, info->element);
  expect(parser, ')');
  uint32_t base = parser->stack.count;
  for (uint64_t lane = 0; lane < info->count; lane++)
    push(parser, element);
  ParsedList elements = pop_list(parser, base);
  return ir_aggregate(parser->module, type, elements.items, elements.count);
}

static void parse_math_flags(Parser *parser, IrInstruction *shape) {
  // clang puts these on nearly every floating-point instruction of a shader.
  String usual = STRING("reassoc nnan ninf nsz arcp afn ");
  if (parser->modern && string_starts_with(text_from_here(parser), usual)) {
    shape->flags |= IR_MATH_FLAGS & ~(IR_FAST | IR_CONTRACT);
    take_text(parser, usual.size);
  }
  while (next_is(parser, TOKEN_MATH_FLAG)) {
    bool new_word = !(next_token(parser)->number & IR_LEGACY_MATH_FLAGS);
    if (new_word && !parser->modern)
      expected(parser, "a flag of LLVM 3.7");
    shape->flags |= (uint16_t)take(parser);
  }
  if (!parser->modern)
    shape->flags &= (uint16_t)~(IR_MATH_FLAGS & ~IR_LEGACY_MATH_FLAGS);
  else if ((shape->flags & IR_MATH_FLAGS) == (IR_MATH_FLAGS & ~IR_FAST))
    shape->flags |= IR_FAST;
}

void parse_modifiers(Parser *parser, IrInstruction *shape) {
  unsigned opcode = shape->opcode;
  bool wraps = opcode == IR_ADD || opcode == IR_SUB || opcode == IR_MUL || opcode == IR_SHL;
  bool divides = opcode == IR_UDIV || opcode == IR_SDIV || opcode == IR_LSHR || opcode == IR_ASHR;
  for (;; take(parser)) {
    unsigned kind = next_token(parser)->kind;
    bool wrap_flag = kind == KEYWORD_NUW || kind == KEYWORD_NSW;
    if (wrap_flag && wraps)
      shape->flags |= kind == KEYWORD_NUW ? IR_NO_UNSIGNED_WRAP : IR_NO_SIGNED_WRAP;
    else if (kind == KEYWORD_EXACT && divides)
      shape->flags |= IR_EXACT;
    else if (kind == KEYWORD_INBOUNDS && opcode == IR_GEP)
      shape->flags |= IR_IN_BOUNDS;
    else if (!parser->modern ||
             !(kind == TOKEN_PROMISE || (wrap_flag && (opcode == IR_GEP || opcode == IR_TRUNC))))
      break;
  }
  bool modern_math = opcode == IR_FNEG || opcode == IR_CALL || opcode == IR_SELECT || opcode == IR_PHI ||
                     opcode == IR_FPTRUNC || opcode == IR_FPEXT;
  if (next_is(parser, TOKEN_MATH_FLAG) &&
      (ir_is_float_binary(opcode) || opcode == IR_FCMP || (parser->modern && modern_math)))
    parse_math_flags(parser, shape);
  if (opcode != IR_ICMP && opcode != IR_FCMP)
    return;
  unsigned predicate = 0;
  if (opcode == IR_ICMP ? !parse_named_number(parser, ir_predicate_name, IR_ICMP_EQ, IR_ICMP_SLE, &predicate)
                        : !parse_named_number(parser, ir_predicate_name, 0, IR_FCMP_TRUE, &predicate))
    expected(parser, opcode == IR_ICMP ? "a predicate such as 'eq'" : "a predicate such as 'oeq'");
  shape->detail = predicate;
}

static IrType indexed_type(const IrModule *module, IrType type, const IrValue *indices, uint32_t count) {
  for (uint32_t position = 0; position < count; position++) {
    uint32_t index = ir_index(indices[position]);
    bool fits = ir_tag(indices[position]) == IR_TAG_LITERAL && index < ir_type(module, type)->count &&
                ir_type_kind(module, type) != IR_TYPE_VECTOR;
    type = fits ? ir_member_type(module, type, index) : 0;
  }
  return count ? type : 0;
}

// 0 if the operands do not fit.
static IrType result_type(Parser *parser, const IrInstruction *shape, const IrValue *operands,
                          uint32_t count) {
  IrModule *module = parser->module;
  const IrBody *body = &parser->builder.body;
  IrType first = ir_type_of(module, body, operands[0]);
  IrType last = ir_type_of(module, body, operands[count - 1]);
  bool vector = ir_type_kind(module, first) == IR_TYPE_VECTOR;
  switch (shape->opcode) {
  case IR_ICMP:
  case IR_FCMP: return count == 2 ? ir_shaped_like(module, IR_I1, first) : 0;
  case IR_SELECT: return count == 3 ? last : 0;
  case IR_EXTRACTELEMENT: return count == 2 && vector ? ir_scalar_type(module, first) : 0;
  case IR_INSERTELEMENT: return count == 3 && vector ? first : 0;
  case IR_SHUFFLEVECTOR:
    return count == 3 && vector ? ir_shaped_like(module, ir_scalar_type(module, first), last) : 0;
  case IR_EXTRACTVALUE: return indexed_type(module, first, operands + 1, count - 1);
  case IR_INSERTVALUE: return count > 2 && indexed_type(module, first, operands + 2, count - 2) ? first : 0;
  case IR_GEP: return ir_gep_type(module, body, shape->detail, operands, count);
  default: return count == 2 && ir_is_binary(shape->opcode) ? first : 0;
  }
}

bool parse_result_type(Parser *parser, const char *at, IrInstruction *shape, ParsedList operands) {
  if (!context_ok(parser->context))
    return false;
  shape->type = result_type(parser, shape, operands.items, operands.count);
  if (LIKELY(shape->type))
    return true;
  const char *wanted = shape->opcode == IR_GEP            ? "a pointer and indices that fit the type"
                       : shape->opcode >= IR_EXTRACTVALUE ? "an array or struct and indices that fit it"
                                                          : "other operands";
  return PARSE_FAIL(parser, at, "expected %s for '%s'", wanted, ir_opcode_name(shape->opcode));
}

static IrValue parse_expression(Parser *parser, IrType type) {
  const char *at = here(parser);
  IrInstruction shape = {(uint8_t)take(parser)};
  parse_modifiers(parser, &shape);
  if (take_if(parser, KEYWORD_INRANGE))
    parse_skip_parentheses(parser);
  if (!take_if(parser, '('))
    return wrong_type(parser, at, type);
  if (shape.opcode == IR_GEP) {
    shape.detail = parse_type(parser);
    expect(parser, ',');
  }
  uint32_t base = parser->stack.count;
  do {
    push(parser, next_is(parser, TOKEN_INTEGER)
                     ? ir_tagged(IR_TAG_LITERAL, (uint32_t)parse_unsigned(parser, IR_LARGEST_INDEX))
                     : parse_constant(parser, parse_type(parser)));
  } while (!ir_is_cast(shape.opcode) && take_if(parser, ','));
  if (ir_is_cast(shape.opcode) && expect(parser, KEYWORD_TO))
    shape.type = parse_type(parser);
  expect(parser, ')');
  ParsedList operands = pop_list(parser, base);
  if (!shape.type && !parse_result_type(parser, at, &shape, operands))
    return 0;
  if (shape.type != type)
    return PARSE_FAIL(parser, at, "expected a value of type %s, found an expression of type %s",
                      ir_type_text(parser->module, type), ir_type_text(parser->module, shape.type));
  return ir_expression(parser->module, shape, operands.items, operands.count);
}

// Until its definition, a symbol's address is a constant that has a type and no kind.
IrValue parse_symbol_address(Parser *parser, const Token *token, IrType type) {
  IrModule *module = parser->module;
  uint32_t *slot = parse_slot(parser, &parser->symbols, token);
  if (!slot || (!*slot && !IR_TABLE_RESERVE(module, constants, 1)))
    return 0;
  if (!*slot) {
    *slot = ir_tagged(IR_TAG_CONSTANT, module->constants.count);
    module->constants.items[module->constants.count++] = (IrConstant){IR_CONSTANT_NONE, .type = type};
    VECTOR_PUSH(parser->context, &parser->early_uses, (EarlyUse){TOKEN_GLOBAL, *slot, token->start});
  }
  IrType actual = ir_constant(module, *slot)->type;
  if (LIKELY(actual == type))
    return *slot;
  String name = lexer_spelling(&parser->lexer, token->start);
  return PARSE_FAIL(parser, token->start, "'%.*s' has type %s, but %s is expected here", SHOW(name),
                    ir_type_text(module, actual), ir_type_text(module, type));
}

static IrValue parse_nested(Parser *parser, IrType type) {
  if (!parse_descend(parser))
    return 0;
  IrValue value = next_is(parser, TOKEN_OPCODE)    ? parse_expression(parser, type)
                  : next_is(parser, KEYWORD_SPLAT) ? parse_splat(parser, type)
                                                   : parse_aggregate(parser, type);
  parser->depth--;
  return value;
}

// A constant that is one word.
static IrValue word_value(Parser *parser, unsigned word, IrType type) {
  IrModule *module = parser->module;
  IrTypeKind kind = ir_type_kind(module, type);
  if (kind < IR_TYPE_INTEGER || kind == IR_TYPE_FUNCTION)
    return 0;
  switch (word) {
  case KEYWORD_TRUE:
  case KEYWORD_FALSE: return type == IR_I1 ? ir_bool(module, word == KEYWORD_TRUE) : 0;
  case KEYWORD_NULL: return kind == IR_TYPE_POINTER ? ir_null(module, type) : 0;
  case KEYWORD_NONE: return kind == IR_TYPE_FOREIGN ? ir_null(module, type) : 0;
  case KEYWORD_ZEROINITIALIZER: return ir_null(module, type);
  case KEYWORD_UNDEF: return ir_undef(module, type);
  case KEYWORD_POISON: return parser->modern ? ir_poison(module, type) : 0;
  case TOKEN_GLOBAL:
    return kind == IR_TYPE_POINTER ? parse_symbol_address(parser, next_token(parser), type) : 0;
  default: return 0;
  }
}

IrValue parse_constant(Parser *parser, IrType type) {
  unsigned kind = next_token(parser)->kind;
  switch (kind) {
  case TOKEN_INTEGER:
  case TOKEN_HUGE_INTEGER: return parse_integer(parser, type);
  case TOKEN_FLOAT:
  case TOKEN_HALF: return parse_float(parser, type);
  case TOKEN_BYTES: return parse_bytes(parser, type);
  case '[':
  case '{':
  case '<':
  case KEYWORD_SPLAT:
  case TOKEN_OPCODE: return parse_nested(parser, type);
  case KEYWORD_ASM:
  case KEYWORD_BLOCKADDRESS:
  case TOKEN_FOREIGN_OPCODE: return parse_fail_foreign(parser);
  case TOKEN_LOCAL: return expected(parser, "a constant");
  case TOKEN_END: return expected(parser, "a value");
  default: break;
  }
  IrValue value = word_value(parser, kind, type);
  if (!value)
    return wrong_type(parser, here(parser), type);
  take(parser);
  return value;
}

// `metadata i32 %x` wraps a local; anything else after `metadata` is a node.
static IrValue parse_metadata_argument(Parser *parser) {
  IrModule *module = parser->module;
  if (next_is(parser, '!') || next_is(parser, TOKEN_NODE) || next_is(parser, TOKEN_METADATA))
    return ir_metadata_operand(module, parse_metadata(parser));
  IrType type = parse_type(parser);
  if (!next_is(parser, TOKEN_LOCAL) || type == IR_LABEL)
    return ir_metadata_operand(module, ir_md_value(module, parse_constant(parser, type)));
  IrValue local = parse_local(parser, type);
  if (ir_is_local(local))
    return ir_tagged(IR_TAG_WRAPPED, local);
  IrValue wrapper = ir_forward(&parser->builder, IR_METADATA);
  VECTOR_PUSH(parser->context, &parser->wrapped, wrapper);
  VECTOR_PUSH(parser->context, &parser->wrapped, local);
  return wrapper;
}

IrValue parse_value(Parser *parser, IrType type) {
  if (UNLIKELY(type == IR_METADATA))
    return parse_metadata_argument(parser);
  return next_is(parser, TOKEN_LOCAL) ? parse_local(parser, type) : parse_constant(parser, type);
}

IrValue parse_typed_value(Parser *parser) {
  return parse_value(parser, parse_type(parser));
}
