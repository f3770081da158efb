// The state and the steps that the files of the parser share.
//
// A step that fails ends the input and gives 0 or false, so its callers only have to come to an end.
#ifndef DXK_TEXT_PARSER_H
#define DXK_TEXT_PARSER_H

#include "ir/builder.h"
#include "ir/metadata.h"
#include "text/lexer.h"
#include "text/parse.h"

// What the names and numbers after one sigil stand for. A zeroed one is empty.
typedef struct Scope {
  StringMap named;
  IdVector numbered;
  NumberMap far;  // numbers too large for an array, given how little text has been read
  uint32_t start; // the offset in the text at which the scope opened
} Scope;

// Something that was used before its definition.
typedef struct EarlyUse {
  unsigned kind; // the TokenKind of its name
  uint32_t id;
  const char *at;
} EarlyUse;

typedef VECTOR(EarlyUse) EarlyUses;

// The text of a type that ends in a bracket, which is the same type wherever it comes again.
typedef struct KnownType {
  String text;
  IrType type;
} KnownType;

enum { KNOWN_TYPE_BUCKETS = 32, KNOWN_TYPE_WAYS = 6 };

// Set in an IrAttributeList that names a group, and so stands for an entry of `grouped_lists` until the end.
constexpr uint32_t PARSE_GROUPED_LIST = 0x80000000;

typedef struct Parser {
  Lexer lexer;
  Context *context;
  IrModule *module;
  TextParseOptions options;
  bool modern;
  uint32_t depth;
  IdVector stack; // the lists being read, innermost last
  VECTOR(IrAttribute) attributes;
  IdVector argument_sets; // the attributes of a call's arguments
  KnownType known_types[KNOWN_TYPE_BUCKETS][KNOWN_TYPE_WAYS];
  IrType opaque_pointer;

  Scope types, symbols, nodes, groups, comdats;
  NumberMap defined_types;
  NumberMap grouped_lists; // keyed by a list and the group to add to it
  EarlyUses early_uses;
  IdVector unit_members; // pairs of a modern DISubprogram and its unit
  IdVector node_copies;  // pairs of a node and the one that it stands for

  // With the `verify` option: each function's offset in the text, and those of its instructions.
  IdVector offsets, first_offsets;

  // Of the body being read.
  IrBuilder builder;
  Scope locals;
  uint32_t next_number;
  EarlyUses early_locals;
  IdVector wrapped; // pairs of a forward metadata operand and the forward local in it
} Parser;

#define PARSE_FAIL(parser, at, ...) lexer_fail(&(parser)->lexer, DXK_MALFORMED, at, __VA_ARGS__)

static inline const Token *next_token(const Parser *parser) {
  return &parser->lexer.token;
}

static inline bool next_is(const Parser *parser, unsigned kind) {
  return parser->lexer.token.kind == kind;
}

static inline const char *here(const Parser *parser) {
  return parser->lexer.token.start;
}

static inline uint32_t offset_here(const Parser *parser) {
  return (uint32_t)(here(parser) - parser->lexer.text.data);
}

// Gives the number of the token that it takes.
static inline uint64_t take(Parser *parser) {
  uint64_t number = parser->lexer.token.number;
  lexer_advance(&parser->lexer);
  return number;
}

// The input from the next token on, for shortcuts past text whose meaning is known.
static inline String text_from_here(const Parser *parser) {
  return (String){here(parser), (size_t)(parser->lexer.end - here(parser))};
}

static inline void take_text(Parser *parser, size_t size) {
  parser->lexer.at = here(parser) + size;
  lexer_advance(&parser->lexer);
}

static inline bool take_if(Parser *parser, unsigned kind) {
  if (!next_is(parser, kind))
    return false;
  lexer_advance(&parser->lexer);
  return true;
}

// Some attributes double as keywords.
static inline bool take_attribute_word(Parser *parser, IrAttributeKind kind) {
  return next_token(parser)->number == kind && take_if(parser, TOKEN_ATTRIBUTE);
}

static inline bool expect(Parser *parser, unsigned kind) {
  return LIKELY(take_if(parser, kind)) || lexer_expected_token(&parser->lexer, kind);
}

static inline bool expected(Parser *parser, const char *what) {
  return lexer_expected(&parser->lexer, what);
}

// For `for (bool more = list_opens(parser, ')'); more; more = list_goes_on(parser, ')'))`.
static inline bool list_opens(Parser *parser, char closer) {
  return !take_if(parser, (unsigned)closer);
}

static inline bool list_goes_on(Parser *parser, char closer) {
  if (take_if(parser, ','))
    return true;
  if (!take_if(parser, (unsigned)closer))
    expected(parser, closer == ')'   ? "',' or ')'"
                     : closer == '}' ? "',' or '}'"
                     : closer == ']' ? "',' or ']'"
                                     : "',' or '>'");
  return false;
}

static inline void push(Parser *parser, uint32_t item) {
  VECTOR_PUSH(parser->context, &parser->stack, item);
}

typedef struct ParsedList {
  uint32_t *items;
  uint32_t count;
} ParsedList;

// Takes off the stack what was pushed since it had `base` items; they are readable until the next push.
static inline ParsedList pop_list(Parser *parser, uint32_t base) {
  ParsedList list = {parser->stack.items + base, parser->stack.count - base};
  parser->stack.count = base;
  return list;
}

// parse_tokens.c

// The entry for the name or number of `token`, which is 0 at first; NULL if memory ran out.
uint32_t *parse_slot(Parser *parser, Scope *scope, const Token *token);
void parse_clear_scope(Parser *parser, Scope *scope);

// Remembers that the next token names `id`, which is not defined yet.
void parse_note_early_use(Parser *parser, EarlyUses *uses, uint32_t id);
COLD bool parse_fail_undefined(Parser *parser, const char *at);
COLD bool parse_fail_redefined(Parser *parser, const char *at);

// Refuses the next token as something that DXIL has no use for.
COLD bool parse_fail_foreign(Parser *parser);

// Steps one level into a type, constant or node, unless that is past the limit. Undone by `depth--`.
bool parse_descend(Parser *parser);

uint64_t parse_unsigned(Parser *parser, uint64_t largest);
String parse_string(Parser *parser);

// Reads the bytes after `align`, and gives their log2 plus one.
uint8_t parse_alignment(Parser *parser);

// 0 unless `addrspace` comes next.
uint32_t parse_address_space(Parser *parser);
uint32_t parse_convention(Parser *parser);

// Takes the word that `name_of` gives to a number from `first` to `last`, and stores the number.
bool parse_named_number(Parser *parser, const char *(*name_of)(unsigned), unsigned first, unsigned last,
                        unsigned *number);

// Steps over a list in parentheses, if one comes next.
void parse_skip_parentheses(Parser *parser);

// Steps over the rest of a `uselistorder`, which has no bearing on the program.
void parse_use_order(Parser *parser);

// parse_types.c
IrType parse_type(Parser *parser);
void parse_type_definition(Parser *parser);

static inline IrType parse_opaque_pointer(Parser *parser) {
  if (!parser->opaque_pointer)
    parser->opaque_pointer = ir_pointer_type(parser->module, 0, 0);
  return parser->opaque_pointer;
}

// parse_values.c
IrValue parse_value(Parser *parser, IrType type);
IrValue parse_typed_value(Parser *parser);
IrValue parse_constant(Parser *parser, IrType type);

// The address of the symbol that `token` names, which must have this type.
IrValue parse_symbol_address(Parser *parser, const Token *token, IrType type);

// The flags and the predicate that follow an opcode.
void parse_modifiers(Parser *parser, IrInstruction *shape);

// Works out `shape->type` for the opcodes that constant expressions share with instructions, casts aside.
bool parse_result_type(Parser *parser, const char *at, IrInstruction *shape, ParsedList operands);

// parse_attributes.c

// The attributes of a parameter or result.
IrAttributeSet parse_attributes(Parser *parser);

// Reads the function's attributes and makes a list of them and the other slots, which are on the stack from
// `base`. An alignment among them is stored apart.
IrAttributeList parse_function_attributes(Parser *parser, uint32_t base, uint8_t *alignment);
void parse_attribute_group(Parser *parser);
void parse_resolve_groups(Parser *parser);

// parse_metadata.c
IrMetadata parse_metadata(Parser *parser);
void parse_node_definition(Parser *parser);
void parse_named_metadata(Parser *parser);

// Reads `!kind !node`, and stores the kind.
IrMetadata parse_attachment(Parser *parser, uint32_t *kind);

// Defines the reserved node `id`, or interns the node if `id` is 0.
IrMetadata parse_store_node(Parser *parser, IrMetadata id, IrMetadataNode node);

// parse_debug.c
IrMetadata parse_debug_node(Parser *parser, IrMetadata id, bool distinct);
void parse_debug_record(Parser *parser);

// parse_body.c

// Reads from the attachments to the closing brace. `parameters` holds the token that names each, if any.
void parse_body(Parser *parser, IrFunction *function, const Token *parameters);

// Takes a TOKEN_LOCAL, which must have this type.
IrValue parse_local(Parser *parser, IrType type);

// parse_instructions.c

// Reads and emits an instruction, from its opcode to its attachments.
IrValue parse_instruction(Parser *parser);

#endif
