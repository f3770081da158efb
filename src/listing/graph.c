// Control-flow graphs in Graphviz's DOT language.
#include "listing/comments.h"
#include "text/print.h"

// Printed IR is plain ASCII, in which only these mean something to DOT.
static void write_label_text(Buffer *out, String text) {
  for (size_t i = 0; i < text.size; i++) {
    if (text.data[i] == '"' || text.data[i] == '\\')
      buffer_char(out, '\\');
    if (text.data[i] == '&')
      buffer_text(out, "&amp;");
    else
      buffer_char(out, text.data[i]);
  }
}

static void write_edges(TextExcerpts *excerpts, const IrFunction *function, uint32_t block, Buffer *out) {
  const IrInstruction *last = ir_terminator(&function->body, block);
  for (uint32_t i = 0; i < last->operand_count; i++) {
    const IrValue *operands = ir_operands(&function->body, last);
    if (ir_tag(operands[i]) != IR_TAG_BLOCK)
      continue;
    listing_format(out, "    f%ub%u -> f%ub%u", function->symbol.index, block, function->symbol.index,
                   ir_index(operands[i]));
    if (i) {
      buffer_text(out, " [label=\"");
      if (last->opcode == IR_BR)
        buffer_text(out, i == 1 ? "true" : "false");
      else
        write_label_text(out, i == 1 ? STRING("default") : text_operand(excerpts, function, operands[i - 1]));
      buffer_text(out, "\"]");
    }
    buffer_text(out, ";\n");
  }
}

static void write_function(TextExcerpts *excerpts, const IrFunction *function, Buffer *out) {
  listing_format(out, "  subgraph cluster_%u {\n    label=\"", function->symbol.index);
  write_label_text(out, text_operand(excerpts, nullptr, function->symbol.value));
  buffer_text(out, "\";\n");
  for (uint32_t block = 0; block < function->body.blocks.count && context_ok(out->context); block++) {
    listing_format(out, "    f%ub%u [label=\"", function->symbol.index, block);
    write_label_text(out, text_operand(excerpts, function, ir_tagged(IR_TAG_BLOCK, block)));
    buffer_text(out, ":\\l");
    IrBlock range = function->body.blocks.items[block];
    for (IrValue value = range.first;
         value < range.end && WITHIN_LIMIT(out->context, PRINTED_TEXT, out->size); value++) {
      // One quoted piece a line: Graphviz cannot read a long one.
      buffer_text(out, "\"\n      + \"  ");
      write_label_text(out, text_instruction(excerpts, function, value));
      buffer_text(out, "\\l");
    }
    buffer_text(out, "\"];\n");
    write_edges(excerpts, function, block, out);
  }
  buffer_text(out, "  }\n");
}

// A library's functions also go by the name in the source: "\01?name@@...".
static bool is_called(const IrFunction *function, String name) {
  String symbol = function->symbol.name, mangled = string_skip(symbol, 2);
  return string_equal(symbol, name) ||
         (string_starts_with(symbol, STRING("\1?")) && string_starts_with(mangled, name) &&
          string_starts_with(string_skip(mangled, name.size), STRING("@")));
}

bool listing_graph(const IrModule *module, String function, Buffer *out) {
  TextExcerpts excerpts = {.module = module};
  bool found = false;
  buffer_text(out, "digraph shader {\n  node [shape=box, fontname=monospace];\n");
  for (uint32_t i = 0; i < module->functions.count; i++) {
    const IrFunction *candidate = module->functions.items[i];
    if (ir_has_body(candidate) && (!function.size || is_called(candidate, function))) {
      write_function(&excerpts, candidate, out);
      found = true;
    }
  }
  buffer_text(out, "}\n");
  if (function.size && !found)
    context_fail(module->context, DXK_MISUSE, "the shader defines no function named '%.*s'", SHOW(function));
  return context_ok(module->context);
}
