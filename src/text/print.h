// Prints IR as text: a DXIL module as LLVM 3.7 does, byte for byte, and a modern one so that LLVM 22 reads
// it.
//
// Any finished body can be printed, verified or not, with typed pointers, opaque ones or both.
#ifndef DXK_TEXT_PRINT_H
#define DXK_TEXT_PRINT_H

#include "ir/body.h"

// Appends a comment to the line of an instruction.
typedef void TextAnnotate(void *user, const IrFunction *function, IrValue instruction, Buffer *out);

typedef struct TextOptions {
  TextAnnotate *annotate; // called for each call, and each other instruction that has a debug location
  void *user;
  bool modern; // write a DXIL module in the modern dialect, whose debug information is line tables only
} TextOptions;

// Appends the module; `options` may be NULL. Returns context_ok().
bool text_print(const IrModule *module, const TextOptions *options, Buffer *out);

// Appends a DIExpression's content, as in `!DIExpression(DW_OP_deref)`.
void text_write_expression(const IrModule *module, IrMetadata node, Buffer *out);

// Prints single instructions and operands for messages, numbered as text_print() numbers them. It works out
// a function's numbers once and keeps them until it is asked about another function or the body is replaced.
// Starts as {.module = module}, which costs nothing; its memory belongs to the module's context.
typedef struct TextExcerpts {
  const IrModule *module;
  struct Printer *printer;
} TextExcerpts;

// The results are NUL-terminated, live as long as the context, and are empty if memory ran out.

// "%3 = fadd float %1, %2", without indentation, attribute group or attachments.
String text_instruction(TextExcerpts *excerpts, const IrFunction *function, IrValue instruction);

// Any operand without its type: "%3", "@name", "1.000000e+00", or a block. `function` may be NULL for a
// constant.
String text_operand(TextExcerpts *excerpts, const IrFunction *function, IrValue value);

// A metadata node's content: `!{i32 1, !4}`.
String text_metadata(TextExcerpts *excerpts, IrMetadata node);

#endif
