// Cuts IR text into tokens, one at a time. After an error it gives only TOKEN_END.
#ifndef DXK_TEXT_LEXER_H
#define DXK_TEXT_LEXER_H

#include "ir/attributes.h"

// A punctuation mark is its own character.
typedef enum TokenKind {
  TOKEN_END,
  TOKEN_INTEGER = 128, // number: its magnitude
  TOKEN_HUGE_INTEGER,  // does not fit 64 bits
  TOKEN_FLOAT,         // number: the bits of a double
  TOKEN_HALF,          // number: the bits of a half
  TOKEN_STRING,        // text
  TOKEN_BYTES,         // c"text"
  TOKEN_ELLIPSIS,

  // These have a text, or else a number.
  TOKEN_LOCAL,    // %name
  TOKEN_GLOBAL,   // @name
  TOKEN_LABEL,    // name:
  TOKEN_COMDAT,   // $name
  TOKEN_NODE,     // !12
  TOKEN_METADATA, // !name
  TOKEN_GROUP,    // #12
  TOKEN_RECORD,   // #dbg_value

  // Every kind from here on is a word, and has its text.
  TOKEN_WORD,         // one that the lexer does not know
  TOKEN_INTEGER_TYPE, // number: the bits of one that is not a TOKEN_TYPE
  TOKEN_OPCODE,       // number: the IrOpcode
  TOKEN_ATTRIBUTE,    // number: the IrAttributeKind
  TOKEN_TYPE,         // keywords.def lists the words of the families from here on
  TOKEN_FOREIGN_TYPE,
  TOKEN_MATH_FLAG,
  TOKEN_VISIBILITY,
  TOKEN_DLL_STORAGE,
  TOKEN_PREEMPTION,
  TOKEN_THREAD_MODE,
  TOKEN_SELECTION,
  TOKEN_CONVENTION,
  TOKEN_ACCESS,
  TOKEN_FOREIGN_OPCODE,
  TOKEN_PROMISE,
  TOKEN_HINT,
#define KEYWORD(name, text) KEYWORD_##name,
#define WORD(kind, value, text)
#include "text/keywords.def"
#undef KEYWORD
#undef WORD
} TokenKind;

typedef struct Token {
  unsigned kind; // TokenKind, or a character
  bool negative;
  const char *start; // in the input
  String text;       // without sigil or quotes, and with escapes decoded; `data` is NULL if there is none
  uint64_t number;
} Token;

enum { LEXER_WORD_SLOTS = 2048 };

typedef struct Lexer {
  Token token; // the next one to be taken
  const char *at, *end;
  const char *taken_end; // of the token before
  Context *context;
  String text;
  uint16_t words[LEXER_WORD_SLOTS]; // a hash table of positions in the list of words, plus one
} Lexer;

// Reads the first token.
void lexer_begin(Lexer *lexer, Context *context, String text);
void lexer_advance(Lexer *lexer);

// Fail the context, pointing at a place in the input or at the token, and end the input. Return false.
COLD bool lexer_fail(Lexer *lexer, dxk_status status, const char *at, const char *format, ...) PRINTF_LIKE(4);
COLD bool lexer_expected(Lexer *lexer, const char *what);
COLD bool lexer_expected_token(Lexer *lexer, unsigned kind);

// The token that starts at `at`, as it is written.
COLD String lexer_spelling(const Lexer *lexer, const char *at);

#endif
