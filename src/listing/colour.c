// Colours IR text for a terminal, token by token.
#include "listing/comments.h"

#define COMMENT "\033[90m"
#define KEYWORD "\033[1m"
#define TYPE "\033[32m"
#define LOCAL "\033[36m"
#define GLOBAL "\033[33m"
#define METADATA "\033[34m"
#define LITERAL "\033[35m"
#define PLAIN "\033[0m"

static bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

static bool is_word_character(char character) {
  char lower = ascii_lower(character);
  return (lower >= 'a' && lower <= 'z') || is_digit(character) || (character && strchr("._-+$\\", character));
}

// `first` is whether no word came before it on the line, which makes it an opcode or the like.
static const char *word_colour(String word, bool first) {
  static const char *const types[] = {"void", "half", "float", "double", "ptr", "label", "metadata"};
  static const char *const literals[] = {"true", "false", "null", "undef", "poison", "zeroinitializer"};
  if (word.size > 1 && word.data[0] == 'i' && is_digit(word.data[1]))
    return TYPE;
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (string_is(word, types[i]))
      return TYPE;
  for (size_t i = 0; i < COUNT_OF(literals); i++)
    if (string_is(word, literals[i]))
      return LITERAL;
  return is_digit(word.data[0]) || word.data[0] == '-' ? LITERAL : first ? KEYWORD : nullptr;
}

static size_t find(String text, size_t at, char wanted) {
  const char *found = memchr(text.data + at, wanted, text.size - at);
  return found ? (size_t)(found - text.data) : text.size;
}

// The end of the word or quoted text at `at`.
static size_t token_end(String text, size_t at) {
  if (at < text.size && text.data[at] == '"')
    return MINIMUM(find(text, at + 1, '"') + 1, text.size);
  while (at < text.size && is_word_character(text.data[at]))
    at++;
  return at;
}

// Only comments can hold bytes past ASCII, and a terminal may take some of those for commands.
static void append_comment(Buffer *out, String comment) {
  for (size_t i = 0; i < comment.size; i++) {
    if ((uint8_t)comment.data[i] < 0x80)
      buffer_char(out, comment.data[i]);
    else
      buffer_format(out, "\\%02X", (uint8_t)comment.data[i]);
  }
}

bool listing_colour(String text, Buffer *out) {
  bool first = true;
  for (size_t at = 0, end; at < text.size; at = end) {
    char character = text.data[at];
    const char *colour = nullptr;
    end = at + 1;
    if (character == ';') {
      end = find(text, at, '\n');
      colour = COMMENT;
    } else if (character == '%' || character == '@' || character == '!' || character == '#') {
      end = token_end(text, end);
      colour = character == '%' ? LOCAL : character == '@' ? GLOBAL : METADATA;
    } else if (character == '"') {
      end = token_end(text, at);
      colour = LITERAL;
    } else if (character != ' ' && is_word_character(character)) {
      end = token_end(text, at);
      colour = word_colour((String){text.data + at, end - at}, first);
      first = false;
    }
    first = character == '\n' || (first && character != '(');
    if (colour)
      buffer_text(out, colour);
    if (character == ';')
      append_comment(out, (String){text.data + at, end - at});
    else
      buffer_append(out, text.data + at, end - at);
    if (colour)
      buffer_text(out, PLAIN);
  }
  return context_ok(out->context);
}
