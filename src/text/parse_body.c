// Parses a function's body: its blocks, and the names and numbers of its locals.
#include "text/parser.h"

COLD static IrValue wrong_type(Parser *parser, const char *at, IrType actual, const char *relation,
                               IrType other) {
  String name = lexer_spelling(&parser->lexer, at);
  return PARSE_FAIL(parser, at, "'%.*s' has type %s, but %s %s", SHOW(name),
                    ir_type_text(parser->module, actual), relation, ir_type_text(parser->module, other));
}

IrValue parse_local(Parser *parser, IrType type) {
  IrBuilder *builder = &parser->builder;
  uint32_t *slot = parse_slot(parser, &parser->locals, next_token(parser));
  if (!slot)
    return 0;
  if (!*slot) {
    *slot = type == IR_LABEL ? ir_new_label(builder) : ir_forward(builder, type);
    parse_note_early_use(parser, &parser->early_locals, *slot);
  }
  if (UNLIKELY(ir_built_type(builder, *slot) != type))
    return wrong_type(parser, here(parser), ir_built_type(builder, *slot), "is used here as", type);
  take(parser);
  return *slot;
}

// The entry for a definition. `name` is a token, or has the kind TOKEN_END where the text gives none. Numbers
// must rise but may have gaps, so that deleting a line from a listing needs no renumbering.
static uint32_t *claim(Parser *parser, Token *name) {
  if (name->kind == TOKEN_END)
    name->number = parser->next_number;
  if (!name->text.data && name->number < parser->next_number) {
    PARSE_FAIL(parser, name->start,
               "expected a number of at least %u here; a name such as %%x needs no order",
               (unsigned)parser->next_number);
    return nullptr;
  }
  if (!name->text.data)
    parser->next_number = (uint32_t)name->number + 1;
  return parse_slot(parser, &parser->locals, name);
}

static ALWAYS_INLINE void define_local(Parser *parser, Token *name, IrValue value) {
  IrBuilder *builder = &parser->builder;
  uint32_t *slot = claim(parser, name);
  if (!slot)
    return;
  if (*slot) {
    IrType type = ir_built_type(builder, value), earlier = ir_built_type(builder, *slot);
    if (ir_is_local(*slot) || (earlier == IR_LABEL && builder->labels.items[ir_index(*slot)].block))
      parse_fail_redefined(parser, name->start);
    else if (type != earlier)
      wrong_type(parser, name->start, type, "was used before as", earlier);
    ir_resolve(builder, *slot, value);
  }
  *slot = value;
  if (name->text.size && !parser->options.drop_local_names)
    ir_set_name(parser->context, &builder->body, value, name->text);
}

// LLVM 3.7 prints the number of a block only in a comment. Heeding it keeps a listing's branches right after
// lines were deleted.
static void read_label_comment(Parser *parser) {
  String marker = STRING("; <label>:");
  const char *end = here(parser), *at = parser->lexer.taken_end;
  for (; (at = memchr(at, ';', (size_t)(end - at))); at++) {
    if ((at[-1] != '\n' && at[-1] != '\r') || !string_starts_with((String){at, (size_t)(end - at)}, marker))
      continue;
    uint64_t number = 0;
    for (const char *digit = at + marker.size; digit < end && *digit >= '0' && *digit <= '9'; digit++)
      number = MINIMUM(number * 10 + (unsigned)(*digit - '0'), UINT32_MAX - 1);
    parser->next_number = MAXIMUM(parser->next_number, (uint32_t)number);
  }
}

static void begin_block(Parser *parser) {
  IrBuilder *builder = &parser->builder;
  Token name = next_is(parser, TOKEN_LABEL) ? *next_token(parser) : (Token){TOKEN_END, .start = here(parser)};
  if (!take_if(parser, TOKEN_LABEL) && !parser->modern)
    read_label_comment(parser);
  uint32_t *slot = claim(parser, &name);
  if (!slot || (!*slot && !(*slot = ir_new_label(builder))))
    return;
  if (ir_tag(*slot) == IR_TAG_FORWARD)
    wrong_type(parser, name.start, IR_LABEL, "was used before as", ir_built_type(builder, *slot));
  else if (ir_tag(*slot) != IR_TAG_BLOCK || builder->labels.items[ir_index(*slot)].block)
    parse_fail_redefined(parser, name.start);
  ir_place_label(builder, *slot);
  if (name.text.size && !parser->options.drop_local_names && context_ok(parser->context))
    ir_set_block_name(parser->context, &builder->body, builder->body.blocks.count - 1, name.text);
}

// Gives whether the block goes on.
static bool parse_statement(Parser *parser) {
  while (next_is(parser, TOKEN_RECORD))
    parse_debug_record(parser);
  if (parser->options.verify)
    VECTOR_PUSH(parser->context, &parser->offsets, offset_here(parser));
  Token name = next_is(parser, TOKEN_LOCAL) ? *next_token(parser) : (Token){TOKEN_END, .start = here(parser)};
  if (take_if(parser, TOKEN_LOCAL))
    expect(parser, '=');
  IrValue value = parse_instruction(parser);
  const IrInstruction *instruction = ir_instruction(&parser->builder.body, value);
  if (!value || !context_ok(parser->context))
    return false;
  if (instruction->type != IR_VOID)
    define_local(parser, &name, value);
  else if (name.kind != TOKEN_END)
    PARSE_FAIL(parser, name.start, "this '%s' has no result to name", ir_opcode_name(instruction->opcode));
  return !ir_is_terminator(instruction->opcode);
}

static void finish_body(Parser *parser) {
  IrBuilder *builder = &parser->builder;
  for (uint32_t index = 0; index < parser->early_locals.count && context_ok(parser->context); index++) {
    EarlyUse use = parser->early_locals.items[index];
    if (ir_tag(use.id) == IR_TAG_BLOCK ? !builder->labels.items[ir_index(use.id)].block
                                       : !builder->body.forwards.items[ir_index(use.id)].value)
      parse_fail_undefined(parser, use.at);
  }
  for (uint32_t index = 0; index < parser->wrapped.count && context_ok(parser->context); index += 2) {
    IrValue local = builder->body.forwards.items[ir_index(parser->wrapped.items[index + 1])].value;
    ir_resolve(builder, parser->wrapped.items[index], ir_tagged(IR_TAG_WRAPPED, local));
  }
  ir_builder_finish(builder);
}

void parse_body(Parser *parser, IrFunction *function, const Token *parameters) {
  IrBuilder *builder = &parser->builder;
  if (!ir_builder_begin(builder, parser->module, function))
    return;
  parse_clear_scope(parser, &parser->locals);
  parser->next_number = parser->early_locals.count = parser->wrapped.count = 0;
  for (uint32_t index = 0; index < ir_type(parser->module, function->symbol.type)->count; index++) {
    Token name = parameters[index];
    define_local(parser, &name, ir_argument(index));
  }
  while (next_is(parser, TOKEN_METADATA)) {
    uint32_t kind;
    IrMetadata node = parse_attachment(parser, &kind);
    ir_attach(parser->context, &builder->body, 0, kind, node);
  }
  expect(parser, '{');
  do {
    begin_block(parser);
    while (parse_statement(parser))
      continue;
    while (take_if(parser, KEYWORD_USELISTORDER))
      parse_use_order(parser);
  } while (context_ok(parser->context) && !take_if(parser, '}'));
  finish_body(parser);
}
