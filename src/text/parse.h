// Parses IR text: LLVM 21 and 22 in the modern dialect, or a listing of DXC's in the DXIL dialect.
//
// The parser checks the syntax, that every name is defined, and that each value has the type written before
// it. The rest is left to ir_verify(). The module points into the text, which must outlive it.
//
// Of modern debug information it keeps what LLVM 3.7's nodes can hold, and no records of where variables are.
#ifndef DXK_TEXT_PARSE_H
#define DXK_TEXT_PARSE_H

#include "ir/module.h"

typedef struct TextParseOptions {
  IrDialect dialect;
  bool drop_local_names; // saves time and memory when nothing will print them
  bool verify;           // runs ir_verify() too, and gives the line of what it finds
} TextParseOptions;

// Gives NULL and fails the context, with the line and column, if the text cannot be read.
IrModule *text_parse_with(Context *context, String text, TextParseOptions options);

static inline IrModule *text_parse(Context *context, String text, IrDialect dialect) {
  return text_parse_with(context, text, (TextParseOptions){dialect, false, false});
}

#endif
