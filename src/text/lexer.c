#include "text/lexer.h"

#include "base/buffer.h"
#include "base/floats.h"

#include <stdlib.h>

typedef struct Word {
  char text[36]; // padded with zeros, so that its start can be compared as a number
  uint8_t size, kind;
  uint16_t value;
} Word;

static const Word words[] = {
#define KEYWORD(name, text) {text, sizeof(text) - 1, KEYWORD_##name, 0},
#define WORD(kind, value, text) {text, sizeof(text) - 1, TOKEN_##kind, value},
#define OPCODE(name, text) WORD(OPCODE, IR_##name, text)
#define ATTRIBUTE(name, kind, text) WORD(ATTRIBUTE, kind, text)
#include "text/keywords.def"
// Kept apart so that the common words come first.
#include "ir/attributes.def"
#include "ir/opcodes.def"
#undef KEYWORD
#undef WORD
#undef OPCODE
#undef ATTRIBUTE
};

// For each ASCII character, whether a name may hold it: letters, digits and "$-._".
static const char name_characters[256] = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                         "\0\0\0\0$\0\0\0\0\0\0\0\0-.\0"
                                         "0123456789\0\0\0\0\0\0\0"
                                         "ABCDEFGHIJKLMNOPQRSTUVWXYZ\0\0\0\0_\0"
                                         "abcdefghijklmnopqrstuvwxyz";

static bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

static int hex_digit(char character) {
  char letter = ascii_lower(character);
  return is_digit(letter) ? letter - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

static char peek(const Lexer *lexer, const char *at) {
  return (char)(at < lexer->end ? *at : 0);
}

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

// The top bit of each of the eight bytes that lies from `low` to `high`. The bytes must be ASCII.
static ALWAYS_INLINE uint64_t bytes_within(uint64_t bytes, unsigned low, unsigned high) {
  return (bytes + EACH_BYTE(128 - low)) & ~(bytes + EACH_BYTE(127 - high));
}

// Takes eight bytes at a time, since a loop over single ones mispredicts the end of every name.
static ALWAYS_INLINE const char *skip_name(const char *at, const char *end) {
  while (end - at > 8) {
    uint64_t raw = load_u64((const uint8_t *)at), bytes = raw & EACH_BYTE(127);
    uint64_t common = bytes_within(bytes | EACH_BYTE(' '), 'a', 'z') | bytes_within(bytes, '0', '9') |
                      bytes_within(bytes, '-', '.');
    uint64_t others = (~common | raw) & EACH_BYTE(128);
    at += others ? trailing_zeros(others) / 8 : 8;
    if (!name_characters[(uint8_t)*at])
      return at;
    at++;
  }
  while (at < end && name_characters[(uint8_t)*at])
    at++;
  return at;
}

String lexer_spelling(const Lexer *lexer, const char *at) {
  const char *end = lexer->end, *stop = at + (at < end && *at != '"');
  if (stop < end && *stop == '"') {
    for (stop++; stop < end && *stop != '"' && *stop != '\r' && *stop != '\n';)
      stop++;
    stop += stop < end && *stop == '"';
  } else if (at < end && (name_characters[(uint8_t)*at] || (*at && strchr("%@!#", *at)))) {
    stop = skip_name(stop, end);
  }
  return (String){at, (size_t)(stop - at)};
}

bool lexer_fail(Lexer *lexer, dxk_status status, const char *at, const char *format, ...) {
  if (context_ok(lexer->context)) {
    va_list arguments;
    va_start(arguments, format);
    Place place = place_in_text(lexer->text, (size_t)(at - lexer->text.data));
    context_fail_list(lexer->context, status, place, format, arguments);
    va_end(arguments);
  }
  lexer->at = lexer->end;
  lexer->token = (Token){TOKEN_END, .start = lexer->end};
  return false;
}

bool lexer_expected(Lexer *lexer, const char *what) {
  if (lexer->token.kind == TOKEN_END)
    return lexer_fail(lexer, DXK_MALFORMED, lexer->taken_end, "expected %s, found the end of the input",
                      what);
  String found = lexer_spelling(lexer, lexer->token.start);
  return lexer_fail(lexer, DXK_MALFORMED, lexer->token.start, "expected %s, found '%.*s'", what, SHOW(found));
}

bool lexer_expected_token(Lexer *lexer, unsigned kind) {
  char mark = (char)kind;
  String text = {&mark, 1};
  for (size_t index = 0; index < COUNT_OF(words); index++)
    if (words[index].kind == kind)
      text = string_from(words[index].text);
  if (!context_ok(lexer->context))
    return lexer_expected(lexer, "");
  return lexer_expected(lexer, arena_format(&lexer->context->arena, "'%.*s'", SHOW(text)).data);
}

static ALWAYS_INLINE uint32_t word_slot(uint64_t start) {
  return (uint32_t)(start * UINT64_C(0x9E3779B97F4A7C15) >> 40) % LEXER_WORD_SLOTS;
}

static ALWAYS_INLINE const Word *find_word(const Lexer *lexer, const char *text, size_t size) {
  uint8_t padded[8] = {};
  const uint8_t *bytes = LIKELY(lexer->end - text >= 8) ? (const uint8_t *)text : memcpy(padded, text, size);
  uint64_t start = load_u64(bytes) & UINT64_MAX >> (64 - 8 * MINIMUM(size, 8));
  for (uint32_t slot = word_slot(start); lexer->words[slot]; slot = (slot + 1) % LEXER_WORD_SLOTS) {
    const Word *word = &words[lexer->words[slot] - 1];
    if (load_u64((const uint8_t *)word->text) == start && word->size == size &&
        (size <= 8 || memcmp(word->text, text, size) == 0))
      return word;
  }
  return nullptr;
}

// Stores the value of a run of digits, and gives its end. One that does not fit sets `*huge`.
static ALWAYS_INLINE const char *read_digits(const char *at, const char *end, uint64_t *value, bool *huge) {
  uint64_t sum = 0;
  for (; at < end && is_digit(*at); at++) {
    unsigned digit = (unsigned)(*at - '0');
    if (UNLIKELY(sum >= UINT64_MAX / 10))
      *huge |= sum > (UINT64_MAX - digit) / 10;
    sum = sum * 10 + digit;
  }
  *value = sum;
  return at;
}

// Decodes "\\" and "\XX", and reads a CRLF as the line end that it stands for.
static String decode(Lexer *lexer, String raw) {
  char *text = arena_allocate(&lexer->context->arena, raw.size, 1);
  size_t size = 0;
  for (const char *at = raw.data, *end = at + raw.size; text && at < end; at++) {
    bool escape = *at == '\\' && end - at > 1;
    if (escape && end - at > 2 && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0) {
      text[size++] = (char)(hex_digit(at[1]) * 16 + hex_digit(at[2]));
      at += 2;
      continue;
    }
    at += (escape && at[1] == '\\') || (*at == '\r' && end - at > 1 && at[1] == '\n');
    text[size++] = *at;
  }
  return (String){text ? text : "", size};
}

// `at` is past the opening quote.
static NEVER_INLINE void read_quoted(Lexer *lexer, const char *at, TokenKind kind) {
  const char *close = memchr(at, '"', (size_t)(lexer->end - at));
  if (!close) {
    lexer_fail(lexer, DXK_MALFORMED, at - 1, "expected a '\"' to close this string");
    return;
  }
  String text = {at, (size_t)(close - at)};
  bool plain = !memchr(at, '\\', text.size) && !memchr(at, '\r', text.size);
  bool label = kind == TOKEN_STRING && peek(lexer, close + 1) == ':';
  lexer->token.text = plain ? text : decode(lexer, text);
  lexer->token.kind = label ? TOKEN_LABEL : kind;
  lexer->at = close + 1 + label;
}

// A word that is not in the list.
COLD static void classify_word(Lexer *lexer) {
  Token *token = &lexer->token;
  char first = token->text.data[0];
  bool huge = false;
  if (first == 'i' && token->text.size > 1 &&
      read_digits(token->start + 1, lexer->at, &token->number, &huge) == lexer->at && !huge) {
    token->kind = TOKEN_INTEGER_TYPE;
  } else if (token->text.size == 1 && peek(lexer, lexer->at) == '"' && (first == 'c' || first == '$')) {
    read_quoted(lexer, lexer->at + 1, first == 'c' ? TOKEN_BYTES : TOKEN_COMDAT);
  } else if (first == '$') {
    token->kind = TOKEN_COMDAT;
    token->text = string_skip(token->text, 1);
  } else {
    token->kind = string_is(token->text, "...") ? TOKEN_ELLIPSIS : TOKEN_WORD;
  }
}

static NEVER_INLINE void read_word(Lexer *lexer, const char *start) {
  Token *token = &lexer->token;
  const char *at = lexer->at = skip_name(start + 1, lexer->end);
  token->text = (String){start, (size_t)(at - start)};
  if (peek(lexer, at) == ':') {
    token->kind = TOKEN_LABEL;
    lexer->at++;
    return;
  }
  const Word *word = find_word(lexer, start, token->text.size);
  if (!word) {
    classify_word(lexer);
    return;
  }
  token->kind = word->kind;
  token->number = word->value;
}

// What follows a sigil: a number, which makes a `numbered` token, or a name.
static NEVER_INLINE void read_name(Lexer *lexer, const char *at, TokenKind named, TokenKind numbered) {
  Token *token = &lexer->token;
  char first = peek(lexer, at);
  bool huge = false;
  if (is_digit(first)) {
    token->kind = numbered;
    lexer->at = read_digits(at, lexer->end, &token->number, &huge);
    if (huge || token->number >= UINT32_MAX)
      lexer_fail(lexer, DXK_MALFORMED, token->start, "expected a number that fits 32 bits");
  } else if (first == '"') {
    read_quoted(lexer, at + 1, named);
  } else {
    token->kind = named;
    lexer->at = skip_name(at, lexer->end);
    token->text = (String){at, (size_t)(lexer->at - at)};
    if (lexer->at == at)
      lexer_fail(lexer, DXK_MALFORMED, token->start, "expected a name or a number after '%c'", at[-1]);
  }
}

// A metadata name is never quoted, but may hold escapes.
static NEVER_INLINE void read_metadata(Lexer *lexer, const char *start) {
  const char *at = skip_name(start, lexer->end);
  bool plain = peek(lexer, at) != '\\';
  while (peek(lexer, at) == '\\')
    at = skip_name(at + 1, lexer->end);
  String text = {start, (size_t)(at - start)};
  lexer->token.kind = text.size ? TOKEN_METADATA : '!';
  lexer->token.text = plain ? text : decode(lexer, text);
  lexer->at = at;
}

static void read_hexadecimal(Lexer *lexer, const char *at) {
  Token *token = &lexer->token;
  bool half = peek(lexer, at) == 'H';
  const char *first = at += half;
  token->kind = half ? TOKEN_HALF : TOKEN_FLOAT;
  for (token->number = 0; hex_digit(peek(lexer, at)) >= 0; at++)
    token->number = token->number << 4 | (unsigned)hex_digit(*at);
  lexer->at = at;
  if (at == first || at - first > (half ? 4 : 16))
    lexer_fail(lexer, DXK_MALFORMED, token->start, "expected the hexadecimal digits of a double or a half");
}

// Hands strtod() the digits without their point, which it would read by the locale.
static NEVER_INLINE void read_decimal(Lexer *lexer, const char *first, const char *point) {
  uint64_t fraction, exponent = 0;
  bool ignored = false, huge = false;
  const char *last = read_digits(point + 1, lexer->end, &fraction, &ignored);
  char sign = '+';
  lexer->at = last;
  if (ascii_lower(peek(lexer, last)) == 'e') {
    sign = peek(lexer, last + 1);
    const char *digits = last + 1 + (sign == '+' || sign == '-');
    if (is_digit(peek(lexer, digits)))
      lexer->at = read_digits(digits, lexer->end, &exponent, &huge);
  }
  int64_t scale = (int64_t)(huge ? INT32_MAX : MINIMUM(exponent, INT32_MAX));
  scale = (sign == '-' ? -scale : scale) - (last - point - 1);
  double value = 0;
  if (last - first <= 16 && scale >= -22 && scale <= 22) {
    // Both numbers are exact as doubles, so one operation rounds correctly.
    double power = 1;
    for (const char *at = first; at < last; at++)
      value = at == point ? value : value * 10 + (*at - '0');
    for (int64_t step = 0; step < scale || step < -scale; step++)
      power *= 10;
    value = scale < 0 ? value / power : value * power;
  } else {
    Buffer text = {.context = lexer->context};
    buffer_append(&text, first, (size_t)(point - first));
    buffer_append(&text, point + 1, (size_t)(last - point - 1));
    buffer_char(&text, 'e');
    buffer_signed(&text, scale);
    buffer_char(&text, 0);
    value = context_ok(lexer->context) && text.data ? strtod((const char *)text.data, nullptr) : 0;
    buffer_free(&text);
  }
  lexer->token.kind = TOKEN_FLOAT;
  lexer->token.number = double_to_bits(lexer->token.negative ? -value : value);
}

static NEVER_INLINE void read_number(Lexer *lexer, const char *start) {
  Token *token = &lexer->token;
  bool huge = false;
  const char *first = start + !is_digit(*start);
  const char *at = read_digits(first, lexer->end, &token->number, &huge);
  char next = peek(lexer, at);
  token->negative = *start == '-';
  token->kind = huge ? TOKEN_HUGE_INTEGER : TOKEN_INTEGER;
  lexer->at = at;
  if (LIKELY(at > first && next != ':' && !name_characters[(uint8_t)next]))
    return;
  if (next == ':' && first == start && !huge && token->number < UINT32_MAX) {
    token->kind = TOKEN_LABEL;
    lexer->at++;
  } else if (at == first || peek(lexer, skip_name(at, lexer->end)) == ':') {
    read_word(lexer, start);
  } else if (next == 'x' && at == start + 1 && *start == '0') {
    read_hexadecimal(lexer, at + 1);
  } else if (next == '.') {
    read_decimal(lexer, first, at);
  }
}

// A lone CR ends a line too. Searching piece by piece keeps a file without any LF linear.
static const char *find_line_end(const char *at, const char *end) {
  for (size_t size; at < end; at += size) {
    size = MINIMUM((size_t)(end - at), 256);
    const char *feed = memchr(at, '\n', size), *back = memchr(at, '\r', feed ? (size_t)(feed - at) : size);
    if (feed || back)
      return back ? back : feed;
  }
  return nullptr;
}

static NEVER_INLINE void read_after_comments(Lexer *lexer, const char *at) {
  const char *taken_end = lexer->taken_end, *end = lexer->end;
  while (at < end && (*at == ';' || *at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) {
    const char *last = *at == ';' ? find_line_end(at, end) : at;
    at = last ? last + 1 : end;
  }
  lexer->at = at;
  lexer_advance(lexer);
  lexer->taken_end = taken_end;
}

// All but the simplest tokens are left to calls that end this function, so that it saves no registers.
void lexer_advance(Lexer *lexer) {
  Token *token = &lexer->token;
  const char *at = lexer->taken_end = lexer->at, *end = lexer->end;
  token->text = (String){nullptr, 0};
  for (at += at < end && *at == ' '; at < end; at++) {
    token->start = at;
    if ((unsigned)((*at | ' ') - 'a') < 26) {
      read_word(lexer, at);
      return;
    }
    switch (*at) {
    case ' ':
    case '\n':
    case '\r':
    case '\t': continue;
    case ';': read_after_comments(lexer, at); return;
    case '%': read_name(lexer, at + 1, TOKEN_LOCAL, TOKEN_LOCAL); return;
    case '@': read_name(lexer, at + 1, TOKEN_GLOBAL, TOKEN_GLOBAL); return;
    case '#': read_name(lexer, at + 1, TOKEN_RECORD, TOKEN_GROUP); return;
    case '"': read_quoted(lexer, at + 1, TOKEN_STRING); return;
    case '!':
      if (is_digit(peek(lexer, at + 1)))
        read_name(lexer, at + 1, TOKEN_NODE, TOKEN_NODE);
      else
        read_metadata(lexer, at + 1);
      return;
    case '$':
    case '.':
    case '_': read_word(lexer, at); return;
    default:
      if (is_digit(*at) || *at == '-' || *at == '+') {
        read_number(lexer, at);
      } else if (*at > ' ' && *at <= '~') {
        token->kind = (uint8_t)*at;
        lexer->at = at + 1;
      } else {
        lexer_fail(lexer, DXK_MALFORMED, at, "expected IR text, found the byte 0x%02X", (uint8_t)*at);
      }
      return;
    }
  }
  lexer->at = token->start = end;
  token->kind = TOKEN_END;
}

void lexer_begin(Lexer *lexer, Context *context, String text) {
  if (string_starts_with(text, STRING("\xEF\xBB\xBF")))
    text = string_skip(text, 3);
  text.data = text.size ? text.data : "";
  *lexer = (Lexer){.at = text.data, .end = text.data + text.size, .context = context, .text = text};
  for (size_t index = 0; index < COUNT_OF(words); index++) {
    uint32_t slot = word_slot(load_u64((const uint8_t *)words[index].text));
    while (lexer->words[slot])
      slot = (slot + 1) % LEXER_WORD_SLOTS;
    lexer->words[slot] = (uint16_t)(index + 1);
  }
  lexer_advance(lexer);
}
