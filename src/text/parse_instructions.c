// Parses instructions.
#include "text/parser.h"

// An instruction being read; its operands are on the parser's stack.
typedef struct Draft {
  IrInstruction shape;
  bool took_comma; // the one before its attachments
} Draft;

static IrType push_typed(Parser *parser) {
  IrType type = parse_type(parser);
  push(parser, parse_value(parser, type));
  return type;
}

static void push_typed_list(Parser *parser, unsigned count) {
  for (unsigned index = 0; index < count && (!index || expect(parser, ',')); index++)
    push_typed(parser);
}

static IrValue parse_block(Parser *parser) {
  return next_is(parser, TOKEN_LOCAL) ? parse_local(parser, IR_LABEL)
                                      : expected(parser, "the name of a block");
}

static void push_label(Parser *parser) {
  if (next_token(parser)->number != IR_LABEL || !take_if(parser, TOKEN_TYPE))
    expected(parser, "'label'");
  push(parser, parse_block(parser));
}

// Whether a comma leads to more of the instruction, rather than to its attachments.
static bool goes_on(Parser *parser, Draft *draft) {
  if (draft->took_comma || !take_if(parser, ','))
    return false;
  draft->took_comma = next_is(parser, TOKEN_METADATA);
  return !draft->took_comma;
}

static void parse_alignment_clause(Parser *parser, Draft *draft) {
  if (goes_on(parser, draft) &&
      (take_attribute_word(parser, IR_ATTRIBUTE_ALIGN) || expected(parser, "'align'")))
    draft->shape.alignment = parse_alignment(parser);
}

static unsigned parse_ordering(Parser *parser) {
  unsigned ordering = 0;
  if (!parse_named_number(parser, ir_ordering_name, IR_UNORDERED, IR_SEQ_CST, &ordering))
    expected(parser, "an ordering such as 'seq_cst'");
  return ordering;
}

// Any scope other than one thread is widened to all of them.
static void parse_scope_and_ordering(Parser *parser, IrInstruction *shape) {
  bool single = take_if(parser, KEYWORD_SINGLETHREAD);
  if (!single && take_if(parser, KEYWORD_SYNCSCOPE) && expect(parser, '(')) {
    single = string_is(parse_string(parser), "singlethread");
    expect(parser, ')');
  }
  shape->flags |= (uint16_t)((single ? IR_SINGLE_THREAD : 0) | parse_ordering(parser) << IR_ORDERING_SHIFT);
}

static void parse_volatile(Parser *parser, IrInstruction *shape) {
  shape->flags |= take_if(parser, KEYWORD_VOLATILE) ? IR_VOLATILE : 0;
}

static void parse_access(Parser *parser, Draft *draft) {
  IrInstruction *shape = &draft->shape;
  bool atomic = take_if(parser, KEYWORD_ATOMIC);
  parse_volatile(parser, shape);
  IrType type = parse_type(parser);
  IrValue stored = shape->opcode == IR_STORE ? parse_value(parser, type) : 0;
  expect(parser, ',');
  push_typed(parser);
  if (shape->opcode == IR_STORE)
    push(parser, stored);
  else
    shape->type = type;
  if (atomic)
    parse_scope_and_ordering(parser, shape);
  parse_alignment_clause(parser, draft);
}

static void parse_atomic(Parser *parser, Draft *draft) {
  IrInstruction *shape = &draft->shape;
  bool compares = shape->opcode == IR_CMPXCHG;
  unsigned operation = 0, last = parser->modern ? IR_ATOMIC_FMIN : IR_ATOMIC_UMIN;
  shape->flags |= compares && take_if(parser, KEYWORD_WEAK) ? IR_WEAK : 0;
  parse_volatile(parser, shape);
  if (!compares && !parse_named_number(parser, ir_atomic_operation_name, 0, last, &operation))
    expected(parser, "an atomic operation such as 'add'");
  push_typed_list(parser, compares ? 2 : 1);
  expect(parser, ',');
  IrType type = push_typed(parser);
  parse_scope_and_ordering(parser, shape);
  shape->detail = compares ? parse_ordering(parser) : operation;
  shape->type = compares ? ir_struct_type(parser->module, (IrType[]){type, IR_I1}, 2, false) : type;
  if (parser->modern)
    parse_alignment_clause(parser, draft);
}

static void parse_alloca(Parser *parser, Draft *draft) {
  IrInstruction *shape = &draft->shape;
  shape->flags |= take_attribute_word(parser, IR_ATTRIBUTE_IN_ALLOCA) ? IR_IN_ALLOCA : 0;
  shape->detail = parse_type(parser);
  IrValue count = 0;
  uint32_t space = 0;
  while (goes_on(parser, draft)) {
    if (take_attribute_word(parser, IR_ATTRIBUTE_ALIGN))
      shape->alignment = parse_alignment(parser);
    else if (parser->modern && next_is(parser, KEYWORD_ADDRSPACE))
      space = parse_address_space(parser);
    else
      count = count ? expected(parser, "'align'") : parse_typed_value(parser);
  }
  push(parser, count ? count : ir_i32(parser->module, 1));
  shape->type = ir_pointer_to(parser->module, shape->detail, space);
}

static void parse_phi(Parser *parser, Draft *draft) {
  draft->shape.type = parse_type(parser);
  // A phi in a block that nothing leads to has no entries.
  for (bool more = next_is(parser, '['); more; more = goes_on(parser, draft)) {
    expect(parser, '[');
    push(parser, parse_value(parser, draft->shape.type));
    expect(parser, ',');
    push(parser, parse_block(parser));
    expect(parser, ']');
  }
}

// Convergence tokens and assumptions only restrict or inform optimisers.
static void parse_bundles(Parser *parser, bool is_assumption) {
  for (bool more = list_opens(parser, ']'); more; more = list_goes_on(parser, ']')) {
    if (!is_assumption && !string_is(next_token(parser)->text, "convergencectrl"))
      parse_fail_foreign(parser);
    parse_string(parser);
    parse_skip_parentheses(parser);
  }
}

// Leaves the arguments on the stack, and above them the slots of their attributes.
static uint32_t parse_arguments(Parser *parser, IrAttributeSet of_result) {
  IdVector *slots = &parser->argument_sets;
  uint32_t count = 0;
  slots->count = 0;
  expect(parser, '(');
  for (bool more = list_opens(parser, ')'); more; more = list_goes_on(parser, ')'), count++) {
    IrType type = parse_type(parser);
    IrAttributeSet set = type == IR_METADATA ? 0 : parse_attributes(parser);
    if (set && VECTOR_RESIZE(parser->context, slots, count + 1))
      slots->items[count] = set;
    push(parser, parse_value(parser, type));
  }
  push(parser, 0);
  push(parser, of_result);
  for (uint32_t index = 0; index < slots->count; index++)
    push(parser, slots->items[index]);
  return count;
}

// With typed pointers, the callee's type follows from the arguments unless it is written out.
static IrType callee_type(Parser *parser, IrType written, uint32_t count) {
  IrModule *module = parser->module;
  if (parser->modern)
    return parse_opaque_pointer(parser);
  if (ir_type_kind(module, written) != IR_TYPE_FUNCTION) {
    for (uint32_t index = 0; index < count; index++)
      push(parser, ir_built_type(&parser->builder, parser->stack.items[index]));
    ParsedList parameters = pop_list(parser, count);
    written = ir_function_type(module, written, parameters.items, parameters.count, false);
  }
  return ir_pointer_type(module, written, 0);
}

// The type of a callee is known only after the arguments, so one that is not a symbol is read last.
static IrValue parse_callee_at(Parser *parser, const Token *callee, IrType type) {
  if (callee->kind == TOKEN_GLOBAL)
    return parse_symbol_address(parser, callee, type);
  Lexer *lexer = &parser->lexer;
  const char *resume = lexer->taken_end;
  lexer->at = callee->start;
  take(parser);
  IrValue value = parse_value(parser, type);
  lexer->at = value ? resume : lexer->end;
  take(parser);
  return value;
}

static void parse_call(Parser *parser, IrInstruction *shape) {
  shape->convention = parse_convention(parser) & 1023;
  IrAttributeSet of_result = parse_attributes(parser);
  IrType written = parse_type(parser);
  const IrTypeInfo *info = ir_type(parser->module, written);
  shape->type = info->kind == IR_TYPE_FUNCTION ? info->element : written;
  Token callee = *next_token(parser);
  if (callee.kind == KEYWORD_ASM)
    parse_fail_foreign(parser);
  else if (callee.kind == '(')
    expected(parser, "the function to call");
  take(parser);
  if (callee.kind == TOKEN_OPCODE)
    parse_skip_parentheses(parser);
  uint32_t count = parse_arguments(parser, of_result);
  if (!context_ok(parser->context))
    return;
  shape->detail = parse_function_attributes(parser, count, nullptr);
  if (parser->modern && take_if(parser, '['))
    parse_bundles(parser, string_is(callee.text, "llvm.assume"));
  if (context_ok(parser->context))
    push(parser, parse_callee_at(parser, &callee, callee_type(parser, written, count)));
}

static void parse_branch(Parser *parser) {
  if (next_is(parser, TOKEN_TYPE) && next_token(parser)->number == IR_LABEL) {
    push_label(parser);
    return;
  }
  push_typed(parser);
  for (int target = 0; target < 2 && expect(parser, ','); target++)
    push_label(parser);
}

static void parse_switch(Parser *parser) {
  push_typed(parser);
  expect(parser, ',');
  push_label(parser);
  expect(parser, '[');
  while (!take_if(parser, ']') && context_ok(parser->context)) {
    push(parser, parse_constant(parser, parse_type(parser)));
    expect(parser, ',');
    push_label(parser);
  }
}

// The instructions whose result type parse_result_type() works out.
static void parse_computation(Parser *parser, Draft *draft) {
  unsigned opcode = draft->shape.opcode;
  if (opcode == IR_GEP) {
    draft->shape.detail = parse_type(parser);
    expect(parser, ',');
    do
      push_typed(parser);
    while (goes_on(parser, draft));
  } else if (opcode == IR_EXTRACTVALUE || opcode == IR_INSERTVALUE) {
    push_typed_list(parser, opcode == IR_EXTRACTVALUE ? 1 : 2);
    while (goes_on(parser, draft))
      push(parser, ir_tagged(IR_TAG_LITERAL, (uint32_t)parse_unsigned(parser, IR_LARGEST_INDEX)));
  } else if (ir_is_binary(opcode) || opcode == IR_ICMP || opcode == IR_FCMP) {
    IrType type = push_typed(parser);
    expect(parser, ',');
    push(parser, parse_value(parser, type));
  } else {
    push_typed_list(parser, opcode == IR_EXTRACTELEMENT ? 2 : 3);
  }
}

static void parse_operands(Parser *parser, Draft *draft, const char *at) {
  IrInstruction *shape = &draft->shape;
  IrType type;
  switch (shape->opcode) {
  case IR_CALL: parse_call(parser, shape); break;
  case IR_LOAD:
  case IR_STORE: parse_access(parser, draft); break;
  case IR_CMPXCHG:
  case IR_ATOMICRMW: parse_atomic(parser, draft); break;
  case IR_FENCE: parse_scope_and_ordering(parser, shape); break;
  case IR_ALLOCA: parse_alloca(parser, draft); break;
  case IR_PHI: parse_phi(parser, draft); break;
  case IR_BR: parse_branch(parser); break;
  case IR_SWITCH: parse_switch(parser); break;
  case IR_UNREACHABLE: break;
  case IR_RET:
    if ((type = parse_type(parser)) != IR_VOID)
      push(parser, parse_value(parser, type));
    break;
  case IR_FNEG:
  case IR_FREEZE:
    if (!parser->modern)
      PARSE_FAIL(parser, at, "expected an instruction of LLVM 3.7, found '%s'",
                 ir_opcode_name(shape->opcode));
    shape->type = push_typed(parser);
    break;
  default:
    if (ir_is_cast(shape->opcode)) {
      push_typed(parser);
      expect(parser, KEYWORD_TO);
      shape->type = parse_type(parser);
    } else {
      parse_computation(parser, draft);
      parse_result_type(parser, at, shape, (ParsedList){parser->stack.items, parser->stack.count});
    }
  }
}

static bool parse_opcode(Parser *parser, IrInstruction *shape) {
  unsigned kind = next_token(parser)->kind;
  if (kind == KEYWORD_TAIL || kind == KEYWORD_MUSTTAIL || kind == KEYWORD_NOTAIL) {
    shape->flags = kind == KEYWORD_TAIL ? IR_TAIL : kind == KEYWORD_MUSTTAIL ? IR_TAIL | IR_MUST_TAIL : 0;
    take(parser);
    if (!next_is(parser, TOKEN_OPCODE) || next_token(parser)->number != IR_CALL)
      return expected(parser, "'call'");
  }
  if (kind == TOKEN_FOREIGN_OPCODE)
    return parse_fail_foreign(parser);
  if (!next_is(parser, TOKEN_OPCODE))
    return expected(parser, kind == '}' || kind == TOKEN_LABEL
                                ? "an instruction such as 'br' or 'ret' to end the block"
                                : "an instruction");
  shape->opcode = (uint8_t)take(parser);
  parse_modifiers(parser, shape);
  return true;
}

IrValue parse_instruction(Parser *parser) {
  const char *at = here(parser);
  Draft draft = {{.type = IR_VOID}, false};
  if (!parse_opcode(parser, &draft.shape))
    return 0;
  parse_operands(parser, &draft, at);
  ParsedList operands = pop_list(parser, 0);
  IrValue value = context_ok(parser->context)
                      ? ir_emit(&parser->builder, draft.shape, operands.items, operands.count)
                      : 0;
  for (bool more = draft.took_comma || take_if(parser, ','); more; more = take_if(parser, ',')) {
    uint32_t kind;
    IrMetadata node = parse_attachment(parser, &kind);
    if (kind == IR_KIND_DBG)
      ir_set_location(parser->context, &parser->builder.body, value, node);
    else
      ir_attach(parser->context, &parser->builder.body, value, kind, node);
  }
  return value;
}
