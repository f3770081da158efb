// Parses metadata: nodes, their definitions, named lists and attachments.
#include "text/parser.h"

IrMetadata parse_store_node(Parser *parser, IrMetadata id, IrMetadataNode node) {
  if (!id)
    return ir_md_intern(parser->module, node);
  Arena *arena = &parser->context->arena;
  node.operands = arena_copy(arena, node.operands, node.count, sizeof *node.operands);
  if (node.numbers)
    node.numbers = arena_copy(arena, node.numbers, (size_t)node.numbers[0] + 1, sizeof *node.numbers);
  if (context_ok(parser->context))
    ir_md_define(parser->module, id, node);
  return id;
}

static IrMetadata parse_node_number(Parser *parser, bool defining) {
  uint32_t *slot = parse_slot(parser, &parser->nodes, next_token(parser));
  if (slot && !*slot) {
    *slot = ir_md_reserve(parser->module, 1);
    if (!defining)
      parse_note_early_use(parser, &parser->early_uses, *slot);
  }
  take(parser);
  return slot ? *slot : 0;
}

// From after the "!".
static IrMetadata parse_tuple(Parser *parser, IrMetadata id, bool distinct) {
  if (!expect(parser, '{') || !parse_descend(parser))
    return 0;
  uint32_t base = parser->stack.count;
  for (bool more = list_opens(parser, '}'); more; more = list_goes_on(parser, '}'))
    push(parser, parse_metadata(parser));
  parser->depth--;
  ParsedList operands = pop_list(parser, base);
  return parse_store_node(parser, id,
                          (IrMetadataNode){IR_METADATA_TUPLE, .distinct = distinct, .count = operands.count,
                                           .operands = operands.items});
}

static IrMetadata parse_node(Parser *parser) {
  if (next_is(parser, TOKEN_NODE))
    return parse_node_number(parser, false);
  if (next_is(parser, TOKEN_METADATA))
    return parse_debug_node(parser, 0, false);
  return take_if(parser, '!') ? parse_tuple(parser, 0, false) : expected(parser, "a metadata node");
}

IrMetadata parse_metadata(Parser *parser) {
  if (next_is(parser, TOKEN_NODE) || next_is(parser, TOKEN_METADATA))
    return parse_node(parser);
  if (take_if(parser, KEYWORD_NULL))
    return 0;
  if (!take_if(parser, '!'))
    return ir_md_value(parser->module, parse_constant(parser, parse_type(parser)));
  return next_is(parser, TOKEN_STRING) ? ir_md_string(parser->module, parse_string(parser))
                                       : parse_tuple(parser, 0, false);
}

void parse_node_definition(Parser *parser) {
  const char *at = here(parser);
  IrMetadata id = parse_node_number(parser, true);
  if (ir_metadata(parser->module, id)->kind != IR_METADATA_NULL)
    parse_fail_redefined(parser, at);
  expect(parser, '=');
  bool distinct = take_if(parser, KEYWORD_DISTINCT);
  if (next_is(parser, TOKEN_METADATA))
    parse_debug_node(parser, id, distinct);
  else if (take_if(parser, '!') || expected(parser, "a metadata node"))
    parse_tuple(parser, id, distinct);
}

void parse_named_metadata(Parser *parser) {
  String name = next_token(parser)->text;
  if (ir_named_metadata(parser->module, name))
    parse_fail_redefined(parser, here(parser));
  take(parser);
  expect(parser, '=');
  expect(parser, '!');
  expect(parser, '{');
  for (bool more = list_opens(parser, '}'); more; more = list_goes_on(parser, '}'))
    push(parser, parse_node(parser));
  ParsedList operands = pop_list(parser, 0);
  ir_set_named_metadata(parser->module, name, operands.items, operands.count);
}

IrMetadata parse_attachment(Parser *parser, uint32_t *kind) {
  *kind = IR_KIND_DBG;
  if (!next_is(parser, TOKEN_METADATA))
    return expected(parser, "an attachment such as '!dbg !0'");
  *kind = ir_metadata_kind(parser->module, next_token(parser)->text);
  take(parser);
  return parse_node(parser);
}
