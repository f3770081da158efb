// Parses what stands at the top level of a module, and ties its loose ends.
#include "ir/debug_links.h"
#include "ir/verify.h"
#include "text/parser.h"

// Gives the linkage's keyword, if there was one. `external` before a variable makes it a declaration.
static bool parse_symbol_prefix(Parser *parser, IrSymbol *symbol) {
  unsigned linkage = IR_EXTERNAL;
  bool stated = parse_named_number(parser, ir_linkage_name, 0, IR_LINKAGE_COUNT - 1, &linkage);
  symbol->linkage = (uint8_t)linkage;
  take_if(parser, TOKEN_PREEMPTION);
  if (next_is(parser, TOKEN_VISIBILITY))
    symbol->visibility = (uint8_t)take(parser);
  if (next_is(parser, TOKEN_DLL_STORAGE))
    symbol->dll_storage = (uint8_t)take(parser);
  return stated;
}

static void parse_unnamed_address(Parser *parser, IrSymbol *symbol) {
  symbol->unnamed_address |= take_if(parser, KEYWORD_UNNAMED_ADDR);
  take_if(parser, KEYWORD_LOCAL_UNNAMED_ADDR);
}

// A comdat that has only been used has no selection yet.
static uint32_t comdat_named(Parser *parser, const Token *name) {
  IrModule *module = parser->module;
  uint32_t *slot = parse_slot(parser, &parser->comdats, name);
  if (slot && !*slot && VECTOR_PUSH(parser->context, &module->comdats, (IrComdat){name->text, 0})) {
    *slot = module->comdats.count;
    VECTOR_PUSH(parser->context, &parser->early_uses, (EarlyUse){TOKEN_COMDAT, *slot, name->start});
  }
  return slot ? *slot : 0;
}

static void parse_comdat_definition(Parser *parser) {
  const char *at = here(parser);
  uint32_t position = comdat_named(parser, next_token(parser));
  take(parser);
  expect(parser, '=');
  expect(parser, KEYWORD_COMDAT);
  if (!next_is(parser, TOKEN_SELECTION) || !position)
    expected(parser, "a selection kind such as 'any'");
  else if (parser->module->comdats.items[position - 1].selection)
    parse_fail_redefined(parser, at);
  else
    parser->module->comdats.items[position - 1].selection = (uint32_t)take(parser);
}

// Reads a section, an alignment or a comdat, if one comes next.
static bool parse_placement(Parser *parser, IrSymbol *symbol, const Token *name) {
  if (take_if(parser, KEYWORD_SECTION)) {
    symbol->section = parse_string(parser);
  } else if (take_attribute_word(parser, IR_ATTRIBUTE_ALIGN)) {
    symbol->alignment = parse_alignment(parser);
  } else if (!take_if(parser, KEYWORD_COMDAT)) {
    return false;
  } else if (!take_if(parser, '(')) {
    symbol->comdat = comdat_named(parser, name);
  } else if (next_is(parser, TOKEN_COMDAT) || expected(parser, "the name of a comdat")) {
    symbol->comdat = comdat_named(parser, next_token(parser));
    take(parser);
    expect(parser, ')');
  }
  return true;
}

// Gives a symbol that was just added its name and the properties in `read`. Where the name was used before,
// the symbol moves into the constant that those uses hold.
static void define_symbol(Parser *parser, IrSymbol *symbol, IrSymbol read, const Token *name) {
  IrModule *module = parser->module;
  uint32_t *slot = parse_slot(parser, &parser->symbols, name);
  if (!slot)
    return;
  if (*slot) {
    IrConstant *early = &module->constants.items[ir_index(*slot)];
    const IrConstant *address = ir_constant(module, symbol->value);
    String spelling = lexer_spelling(&parser->lexer, name->start);
    if (early->kind != IR_CONSTANT_NONE)
      parse_fail_redefined(parser, name->start);
    else if (early->type != address->type)
      PARSE_FAIL(parser, name->start, "'%.*s' has type %s, but was used before as %s", SHOW(spelling),
                 ir_type_text(module, address->type), ir_type_text(module, early->type));
    *early = module->constants.items[--module->constants.count];
  }
  read.value = *slot = *slot ? *slot : symbol->value;
  read.type = symbol->type;
  read.index = symbol->index;
  *symbol = read;
  ir_rename_symbol(module, symbol, name->text);
}

static uint8_t parse_thread_mode(Parser *parser) {
  if (!take_if(parser, KEYWORD_THREAD_LOCAL))
    return 0;
  if (!take_if(parser, '('))
    return 1;
  uint64_t mode =
      next_is(parser, TOKEN_THREAD_MODE) ? take(parser) : expected(parser, "a thread-local model");
  expect(parser, ')');
  return (uint8_t)mode;
}

static void parse_global(Parser *parser) {
  Token name = *next_token(parser);
  IrSymbol read = {};
  take(parser);
  expect(parser, '=');
  bool declared =
      parse_symbol_prefix(parser, &read) && (read.linkage == IR_EXTERNAL || read.linkage == IR_EXTERN_WEAK);
  uint8_t thread_mode = parse_thread_mode(parser);
  parse_unnamed_address(parser, &read);
  uint32_t space = parse_address_space(parser);
  bool externally_initialized = take_if(parser, KEYWORD_EXTERNALLY_INITIALIZED);
  bool is_constant = take_if(parser, KEYWORD_CONSTANT);
  if (next_is(parser, KEYWORD_ALIAS) || next_is(parser, KEYWORD_IFUNC))
    parse_fail_foreign(parser);
  if (!is_constant && !take_if(parser, KEYWORD_GLOBAL))
    expected(parser, "'global' or 'constant'");
  IrGlobal *global = ir_add_global(parser->module, STRING(""), parse_type(parser), space);
  if (!global)
    return;
  define_symbol(parser, &global->symbol, read, &name);
  global->thread_local_mode = thread_mode;
  global->externally_initialized = externally_initialized;
  global->is_constant = is_constant;
  global->initializer = declared ? 0 : parse_constant(parser, global->symbol.type);
  // Modern variables can have attachments and attributes, which say nothing about the program.
  uint32_t kind;
  while (take_if(parser, ','))
    if (!parse_placement(parser, &global->symbol, &name) &&
        (parser->modern || expected(parser, "'align', 'section' or 'comdat'")))
      parse_attachment(parser, &kind);
  if (parser->modern)
    take_if(parser, TOKEN_GROUP);
}

typedef VECTOR(Token) Tokens;

// Leaves each parameter's attributes on the stack, and gives the function's type.
static IrType parse_parameters(Parser *parser, IrType result, Tokens *names) {
  IdVector types = {};
  bool variadic = false;
  expect(parser, '(');
  for (bool more = list_opens(parser, ')'); more; more = list_goes_on(parser, ')')) {
    if (take_if(parser, TOKEN_ELLIPSIS)) {
      variadic = expect(parser, ')');
      break;
    }
    IrType type = parse_type(parser);
    push(parser, parse_attributes(parser));
    Token name =
        next_is(parser, TOKEN_LOCAL) ? *next_token(parser) : (Token){TOKEN_END, .start = here(parser)};
    take_if(parser, TOKEN_LOCAL);
    VECTOR_PUSH(parser->context, &types, type);
    VECTOR_PUSH(parser->context, names, name);
  }
  IrType type = ir_function_type(parser->module, result, types.items, types.count, variadic);
  VECTOR_FREE(parser->context, &types);
  return type;
}

static void parse_function(Parser *parser) {
  bool defined = next_is(parser, KEYWORD_DEFINE);
  if (parser->options.verify) {
    VECTOR_PUSH(parser->context, &parser->first_offsets, parser->offsets.count);
    VECTOR_PUSH(parser->context, &parser->offsets, offset_here(parser));
  }
  take(parser);
  for (uint32_t kind; !defined && next_is(parser, TOKEN_METADATA);)
    parse_attachment(parser, &kind);
  IrSymbol read = {};
  parse_symbol_prefix(parser, &read);
  uint32_t convention = parse_convention(parser);
  push(parser, 0);
  push(parser, parse_attributes(parser));
  IrType result = parse_type(parser);
  Token name = *next_token(parser);
  if (!take_if(parser, TOKEN_GLOBAL))
    expected(parser, "the function's name");
  Tokens parameters = {};
  IrType type = parse_parameters(parser, result, &parameters);
  parse_unnamed_address(parser, &read);
  if (next_is(parser, KEYWORD_ADDRSPACE))
    parse_fail_foreign(parser);
  IrAttributeList attributes = parse_function_attributes(parser, 0, &read.alignment);
  while (parse_placement(parser, &read, &name))
    continue;
  String collector = take_if(parser, KEYWORD_GC) ? parse_string(parser) : STRING("");
  if (next_is(parser, KEYWORD_PREFIX) || next_is(parser, KEYWORD_PROLOGUE) ||
      next_is(parser, KEYWORD_PERSONALITY))
    parse_fail_foreign(parser);
  IrFunction *function =
      context_ok(parser->context) ? ir_add_function(parser->module, STRING(""), type) : nullptr;
  if (!function)
    return;
  define_symbol(parser, &function->symbol, read, &name);
  function->attributes = attributes;
  function->convention = convention;
  function->collector = collector;
  if (defined)
    parse_body(parser, function, parameters.items);
  VECTOR_FREE(parser->context, &parameters);
}

static void parse_setting(Parser *parser, String *setting) {
  expect(parser, '=');
  *setting = parse_string(parser);
}

static void parse_top_level(Parser *parser, Buffer *assembly) {
  IrModule *module = parser->module;
  unsigned kind = next_token(parser)->kind;
  switch (kind) {
  case KEYWORD_DEFINE:
  case KEYWORD_DECLARE: parse_function(parser); return;
  case TOKEN_GLOBAL: parse_global(parser); return;
  case TOKEN_LOCAL: parse_type_definition(parser); return;
  case TOKEN_NODE: parse_node_definition(parser); return;
  case TOKEN_METADATA: parse_named_metadata(parser); return;
  case TOKEN_COMDAT: parse_comdat_definition(parser); return;
  default: break;
  }
  if (take_if(parser, KEYWORD_ATTRIBUTES)) {
    parse_attribute_group(parser);
  } else if (take_if(parser, KEYWORD_SOURCE_FILENAME)) {
    parse_setting(parser, &module->source_name);
  } else if (take_if(parser, KEYWORD_TARGET)) {
    bool triple = take_if(parser, KEYWORD_TRIPLE);
    if (triple || take_if(parser, KEYWORD_DATALAYOUT) || expected(parser, "'triple' or 'datalayout'"))
      parse_setting(parser, triple ? &module->triple : &module->data_layout);
  } else if (take_if(parser, KEYWORD_MODULE)) {
    expect(parser, KEYWORD_ASM);
    buffer_string(assembly, parse_string(parser));
    buffer_char(assembly, '\n');
    module->assembly = buffer_as_string(assembly);
  } else if (take_if(parser, KEYWORD_USELISTORDER) || take_if(parser, KEYWORD_USELISTORDER_BB)) {
    parse_use_order(parser);
  } else {
    expected(parser, "a function, a variable, a type, metadata or a target");
  }
}

static bool is_defined(Parser *parser, EarlyUse use) {
  const IrModule *module = parser->module;
  const uint32_t *group;
  switch (use.kind) {
  case TOKEN_GLOBAL: return ir_constant(module, use.id)->kind != IR_CONSTANT_NONE;
  case TOKEN_NODE: return ir_metadata(module, use.id)->kind != IR_METADATA_NULL;
  case TOKEN_COMDAT: return module->comdats.items[use.id - 1].selection != 0;
  case TOKEN_GROUP:
    return (group = parse_slot(parser, &parser->groups, &(Token){.number = use.id})) && *group > 1;
  default: return number_map_get(&parser->defined_types, use.id) != 0;
  }
}

static void verify(Parser *parser) {
  IrFault fault;
  if (ir_verify(parser->module, &fault) || !fault.text || fault.harmless)
    return;
  if (!fault.function) {
    context_fail(parser->context, DXK_MALFORMED, "%s", fault.text);
    return;
  }
  const IrBody *body = &fault.function->body;
  bool inside = body->blocks.count && fault.instruction >= body->blocks.items[0].first;
  uint32_t position = parser->first_offsets.items[fault.function->symbol.index] +
                      (inside ? 1 + fault.instruction - body->blocks.items[0].first : 0);
  PARSE_FAIL(parser, parser->lexer.text.data + parser->offsets.items[position], "%s", fault.text);
}

static void release(Parser *parser) {
  Context *context = parser->context;
  Scope *scopes[] = {&parser->types,  &parser->symbols, &parser->nodes,
                     &parser->groups, &parser->comdats, &parser->locals};
  for (size_t index = 0; index < COUNT_OF(scopes); index++)
    parse_clear_scope(parser, scopes[index]);
  VECTOR_FREE(context, &parser->stack);
  VECTOR_FREE(context, &parser->early_uses);
  VECTOR_FREE(context, &parser->early_locals);
}

IrModule *text_parse_with(Context *context, String text, TextParseOptions options) {
  Parser *parser = WITHIN_LIMIT(context, INPUT_SIZE, text.size) ? HEAP_NEW(context, Parser, 1) : nullptr;
  IrModule *module = parser ? ir_module_create(context, options.dialect) : nullptr;
  if (!module || !VECTOR_RESERVE(context, &parser->stack, 64))
    return nullptr;
  parser->context = context;
  parser->module = module;
  parser->options = options;
  parser->modern = options.dialect == IR_DIALECT_MODERN;
  lexer_begin(&parser->lexer, context, text);
  Buffer assembly = {.context = context};
  while (!next_is(parser, TOKEN_END) && context_ok(context))
    parse_top_level(parser, &assembly);
  for (uint32_t index = 0; index < parser->early_uses.count && context_ok(context); index++)
    if (!is_defined(parser, parser->early_uses.items[index]))
      parse_fail_undefined(parser, parser->early_uses.items[index].at);
  if (context_ok(context))
    parse_resolve_groups(parser);
  if (context_ok(context) && parser->modern)
    ir_link_debug_nodes(module, &parser->node_copies, &parser->unit_members);
  release(parser);
  if (context_ok(context) && options.verify)
    verify(parser);
  VECTOR_FREE(context, &parser->offsets);
  memory_free(context, parser);
  return context_ok(context) ? module : nullptr;
}
