// Parses HLSL's root signature language. Keywords are read in any case; register letters are lower case.
#include "base/decimal.h"
#include "container/root_language.h"

typedef struct Parser {
  Context *context;
  const RootText *text;
  uint32_t version;
  String token; // empty at the end
  size_t at;    // of the token
  VECTOR(RootRange) ranges;
} Parser;

size_t root_skip_space(String text, size_t at) {
  while (at < text.size) {
    String rest = string_skip(text, at);
    if (rest.data[0] == ' ' || (rest.data[0] >= '\t' && rest.data[0] <= '\r')) {
      at++;
    } else if (string_starts_with(rest, STRING("//"))) {
      const char *end = memchr(rest.data, '\n', rest.size);
      at += end ? (size_t)(end - rest.data) : rest.size;
    } else if (string_starts_with(rest, STRING("/*"))) {
      size_t end = 2;
      while (end < rest.size && !string_starts_with(string_skip(rest, end), STRING("*/")))
        end++;
      if (end >= rest.size)
        break;
      at += end + 2;
    } else {
      break;
    }
  }
  return at;
}

static bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

size_t root_word_length(String text, size_t at) {
  size_t end = at;
  while (end < text.size && (is_digit(text.data[end]) || text.data[end] == '_' ||
                             (ascii_lower(text.data[end]) >= 'a' && ascii_lower(text.data[end]) <= 'z')))
    end++;
  return end - at;
}

static void advance(Parser *parser) {
  String text = parser->text->text;
  size_t at = root_skip_space(text, parser->at + parser->token.size), end = at;
  // Signs and points join a word, so that a number is one token.
  for (size_t step = 1; end < text.size && step; end += step) {
    char next = text.data[end];
    step = next == '+' || next == '-' || next == '.' ? 1 : root_word_length(text, end);
  }
  parser->at = at;
  parser->token = string_skip(text, at);
  parser->token.size = MINIMUM(parser->token.size, MAXIMUM(end - at, 1));
}

static COLD PRINTF_LIKE(3) bool fail_at(Parser *parser, size_t offset, const char *format, ...) {
  const RootText *text = parser->text;
  size_t source_offset = offset;
  for (uint32_t index = 0; index < text->pieces.count && text->pieces.items[index].text_offset <= offset;
       index++)
    source_offset = text->pieces.items[index].source_offset + offset - text->pieces.items[index].text_offset;
  va_list arguments;
  va_start(arguments, format);
  context_fail_list(parser->context, DXK_MALFORMED, place_in_text(text->source, source_offset), format,
                    arguments);
  va_end(arguments);
  return false;
}

static COLD bool unexpected(Parser *parser, const char *expected) {
  if (!parser->token.size)
    return fail_at(parser, parser->at, "expected %s, but the root signature ends", expected);
  return fail_at(parser, parser->at, "expected %s, but found '%.*s'", expected, SHOW(parser->token));
}

static bool accept(Parser *parser, const char *word) {
  bool found = string_equal_ignoring_case(parser->token, string_from(word));
  if (found)
    advance(parser);
  return found;
}

static bool expect(Parser *parser, const char *word) {
  return accept(parser, word) || unexpected(parser, arena_format(&parser->context->arena, "'%s'", word).data);
}

static bool read_number(String digits, uint32_t *number) {
  uint64_t value = 0;
  for (size_t at = 0; at < digits.size && value <= UINT32_MAX; at++)
    value = is_digit(digits.data[at]) ? value * 10 + (uint64_t)(digits.data[at] - '0') : UINT64_MAX;
  *number = (uint32_t)value;
  return digits.size && value <= UINT32_MAX;
}

static bool parse_number(Parser *parser, uint32_t *number) {
  if (!read_number(string_skip(parser->token, string_starts_with(parser->token, STRING("+"))), number))
    return unexpected(parser, "a number from 0 to 4294967295");
  advance(parser);
  return true;
}

static bool parse_float(Parser *parser, uint32_t *bits) {
  String text = parser->token;
  double value;
  text.size -= text.size && ascii_lower(text.data[text.size - 1]) == 'f';
  if (!decimal_read(text, &value) || !decimal_fits_float(value, bits))
    return unexpected(parser, "a number that fits a float");
  // The integer -0 has no sign.
  uint32_t magnitude;
  if (value == 0 && read_number(string_skip(parser->token, 1), &magnitude))
    *bits = 0;
  advance(parser);
  return true;
}

static bool parse_word(Parser *parser, const RootArgument *argument, uint32_t *value) {
  for (*value = 0; parser->token.size && *value <= LAST_NAMED_VALUE; ++*value)
    if (argument->name_of(*value) && accept(parser, root_word(argument, *value).text))
      return true;
  Buffer words = {.context = parser->context};
  uint32_t count = 0;
  for (uint32_t candidate = 0; candidate <= LAST_NAMED_VALUE; candidate++)
    if (argument->name_of(candidate) && count++ < 5)
      buffer_format(&words, "%s%s", count > 1 ? ", " : "", root_word(argument, candidate).text);
  return unexpected(parser, arena_format(&parser->context->arena, "a value of %s (%.*s%s)", argument->keyword,
                                         SHOW(buffer_as_string(&words)), count > 5 ? "..." : "")
                                .data);
}

static bool parse_flags(Parser *parser, const RootArgument *argument, uint32_t *flags) {
  *flags = 0;
  if (accept(parser, "0"))
    return true;
  do {
    uint32_t bit;
    if (!parse_word(parser, argument, &bit))
      return false;
    *flags |= 1U << bit;
  } while (accept(parser, "|"));
  return true;
}

static bool parse_value(Parser *parser, const RootArgument *argument, uint32_t *value) {
  if (argument->special && accept(parser, argument->special)) {
    *value = argument->special_value;
    return true;
  }
  switch (argument->style) {
  case FIELD_FLOAT: return parse_float(parser, value);
  case FIELD_ENUM: return parse_word(parser, argument, value);
  case FIELD_FLAGS: return parse_flags(parser, argument, value);
  default: return parse_number(parser, value);
  }
}

static const RootClause *accept_clause(Parser *parser, const RootClause *clauses) {
  for (; clauses->keyword; clauses++)
    if (accept(parser, clauses->keyword))
      return clauses;
  return nullptr;
}

static COLD bool unexpected_argument(Parser *parser, const RootClause *clause) {
  Buffer list = {.context = parser->context};
  if (clause->letter)
    buffer_format(&list, "a register such as %c0", clause->letter);
  else
    buffer_text(&list, "CBV, SRV, UAV, Sampler");
  for (const RootArgument *argument = clause->arguments; argument->keyword; argument++)
    if (argument->first_version <= parser->version)
      buffer_format(&list, "%s%s",
                    argument[1].keyword && argument[1].first_version <= parser->version ? ", " : " or ",
                    argument->keyword);
  return unexpected(parser, arena_format(&parser->context->arena, "%.*s in %s", SHOW(buffer_as_string(&list)),
                                         clause->keyword)
                                .data);
}

enum { SEEN_REGISTER = 1 << 30 };

// `*seen` has a bit for each argument.
static bool parse_argument(Parser *parser, const RootClause *clause, char *record, uint32_t *seen) {
  size_t start = parser->at;
  uint32_t number;
  if (clause->letter && parser->token.size && parser->token.data[0] == clause->letter &&
      read_number(string_skip(parser->token, 1), &number)) {
    if (*seen & SEEN_REGISTER)
      return fail_at(parser, start, "%s has a register already", clause->keyword);
    *seen |= SEEN_REGISTER;
    memcpy(record + clause->register_member, &number, sizeof number);
    advance(parser);
    return true;
  }
  for (const RootArgument *argument = clause->arguments; argument->keyword; argument++) {
    uint32_t bit = 1U << (argument - clause->arguments);
    if (!accept(parser, argument->keyword))
      continue;
    if (*seen & bit)
      return fail_at(parser, start, "%s is given twice", argument->keyword);
    if (argument->first_version > parser->version)
      return fail_at(parser, start, "%s of %s need root signature version 1.%d", argument->keyword,
                     clause->keyword, argument->first_version - 1);
    *seen |= bit;
    return expect(parser, "=") && parse_value(parser, argument, (uint32_t *)(record + argument->member));
  }
  return unexpected_argument(parser, clause);
}

// Parses the parentheses after a clause's keyword. A table's ranges are added to the parser's.
static bool parse_clause(Parser *parser, const RootClause *clause, void *record) {
  uint32_t seen = 0;
  if (!expect(parser, "("))
    return false;
  do {
    const RootClause *nested = clause->letter ? nullptr : accept_clause(parser, ROOT_RANGE_CLAUSES);
    RootRange range = ROOT_DEFAULT_RANGE(nested ? nested->type : 0);
    if (nested
            ? !parse_clause(parser, nested, &range) || !VECTOR_PUSH(parser->context, &parser->ranges, range)
            : !parse_argument(parser, clause, record, &seen))
      return false;
  } while (accept(parser, ","));
  size_t end = parser->at;
  if (!accept(parser, ")"))
    return unexpected(parser, "',' or ')'");
  if (clause->letter && !(seen & SEEN_REGISTER))
    return fail_at(parser, end, "%s needs a register such as %c0", clause->keyword, clause->letter);
  for (const RootArgument *argument = clause->arguments; argument->keyword; argument++)
    if (argument->required && !(seen >> (argument - clause->arguments) & 1))
      return fail_at(parser, end, "%s needs %s", clause->keyword, argument->keyword);
  return true;
}

static bool parse_parameter(Parser *parser, RootParameter *parameter) {
  const RootClause *clause = accept_clause(parser, ROOT_PARAMETER_CLAUSES);
  if (!clause)
    return unexpected(parser, "RootFlags, RootConstants, CBV, SRV, UAV, DescriptorTable or StaticSampler");
  *parameter = (RootParameter){.type = clause->type};
  parser->ranges.count = 0;
  if (!parse_clause(parser, clause, parameter))
    return false;
  parameter->range_count = parser->ranges.count;
  parameter->ranges =
      arena_copy(&parser->context->arena, parser->ranges.items, parser->ranges.count, sizeof(RootRange));
  return context_ok(parser->context);
}

bool root_parse_text(Context *context, const RootText *text, uint32_t version, RootSignature *signature) {
  Parser parser = {context, text, version};
  VECTOR(RootParameter) parameters = {};
  VECTOR(RootSampler) samplers = {};
  uint32_t flags = 0;
  bool has_flags = false, fine = true;
  *signature = (RootSignature){.version = version};
  for (advance(&parser); fine && parser.token.size;) {
    size_t start = parser.at;
    RootSampler sampler = root_sampler_default();
    RootParameter parameter = {};
    if (accept(&parser, ROOT_FLAGS_ARGUMENT.keyword)) {
      fine = has_flags ? fail_at(&parser, start, "RootFlags is given twice")
                       : expect(&parser, "(") && parse_flags(&parser, &ROOT_FLAGS_ARGUMENT, &flags) &&
                             expect(&parser, ")");
      has_flags = true;
    } else if (accept(&parser, ROOT_SAMPLER_CLAUSE.keyword)) {
      fine =
          parse_clause(&parser, &ROOT_SAMPLER_CLAUSE, &sampler) && VECTOR_PUSH(context, &samplers, sampler);
    } else {
      fine = parse_parameter(&parser, &parameter) && VECTOR_PUSH(context, &parameters, parameter);
    }
    fine = fine && (!parser.token.size || expect(&parser, ","));
  }
  if (fine)
    *signature =
        (RootSignature){version, flags, parameters.items, samplers.items, parameters.count, samplers.count};
  return fine;
}

bool root_signature_parse(Context *context, String text, uint32_t version, RootSignature *signature) {
  return root_parse_text(context, &(RootText){text, text}, version, signature);
}
