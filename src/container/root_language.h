// The clauses and arguments of HLSL's root signature language, for its parser and its printer.
#ifndef DXK_CONTAINER_ROOT_LANGUAGE_H
#define DXK_CONTAINER_ROOT_LANGUAGE_H

#include "container/root_signature.h"

// An argument that is written `keyword = value`.
typedef struct RootArgument {
  const char *keyword; // NULL ends a list
  uint16_t member;
  uint8_t style;         // FIELD_NUMBER, FIELD_FLOAT, FIELD_ENUM or FIELD_FLAGS
  uint8_t first_version; // 0 for all
  NameOf *name_of;
  const char *prefix;  // what the language puts before an enumerator's name
  const char *special; // a word for `special_value`, or NULL
  uint32_t special_value;
  bool required;
} RootArgument;

typedef struct RootClause {
  const char *keyword; // NULL ends a list
  uint32_t type;       // RootParameterType or RootRangeType
  char letter;         // of its register, or 0
  uint16_t register_member;
  const RootArgument *arguments;
} RootClause;

// Indexed by type.
extern const RootClause ROOT_PARAMETER_CLAUSES[], ROOT_RANGE_CLAUSES[];
extern const RootClause ROOT_SAMPLER_CLAUSE;
extern const RootArgument ROOT_FLAGS_ARGUMENT;

typedef struct RootWord {
  char text[72];
} RootWord;

// The language's word for an enumerator, or for the flag with this bit number; empty if there is none.
RootWord root_word(const RootArgument *argument, uint32_t value);

// Text that was gathered from string literals, with where each piece came from.
typedef struct RootPiece {
  uint32_t text_offset, source_offset;
} RootPiece;

typedef struct RootText {
  String source, text;
  VECTOR(RootPiece) pieces;
} RootText;

// The offset of the first byte from `at` on that is neither white space nor in a comment.
size_t root_skip_space(String text, size_t at);

// The length of the run of letters, digits and underscores at `at`.
size_t root_word_length(String text, size_t at);

bool root_parse_text(Context *context, const RootText *text, uint32_t version, RootSignature *signature);

#endif
