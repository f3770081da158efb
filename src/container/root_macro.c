// Gathers a root signature's text from the string literals and macros in which HLSL files keep it.
#include "container/root_language.h"

enum { DEFINED_TWICE = INT32_MAX };

typedef struct Gatherer {
  Context *context;
  String source;
  StringMap macros; // where the body of each starts, or DEFINED_TWICE
  Buffer text;
  RootText result;
  size_t work; // bytes of macro bodies visited
} Gatherer;

static COLD bool refuse(Gatherer *gatherer, size_t at, const char *problem, String name) {
  return context_fail_at(gatherer->context, DXK_MALFORMED, place_in_text(gatherer->source, at), "%s%.*s",
                         problem, SHOW(name));
}

// The end of the line, where a backslash joins lines.
static size_t line_end(String source, size_t at) {
  for (char last = 0; at < source.size && (source.data[at] != '\n' || last == '\\'); at++)
    if (source.data[at] != '\r' && source.data[at] != ' ')
      last = source.data[at];
  return at;
}

static size_t skip_blanks(String text, size_t at) {
  while ((at = root_skip_space(text, at)) < text.size && text.data[at] == '\\')
    at++;
  return at;
}

// Returns the first macro whose body starts with a string, and counts those.
static String index_macros(Gatherer *gatherer, uint32_t *string_macros) {
  String source = gatherer->source, first = {};
  for (size_t at = 0; (at = root_skip_space(source, at)) < source.size;) {
    // Only a comment that never ends is not skipped.
    if (string_starts_with(string_skip(source, at), STRING("/*")))
      break;
    String line = {source.data, line_end(source, at)};
    size_t word = skip_blanks(line, at + 1);
    if (source.data[at] == '#' &&
        string_is((String){source.data + word, root_word_length(line, word)}, "define")) {
      size_t start = skip_blanks(line, word + strlen("define"));
      String name = {source.data + start, root_word_length(line, start)};
      size_t body = skip_blanks(line, start + name.size);
      uint32_t *slot = string_map_slot(gatherer->context, &gatherer->macros, name);
      if (slot)
        *slot = *slot ? DEFINED_TWICE : (uint32_t)(start + name.size);
      if (body < line.size && source.data[body] == '"' && !(*string_macros)++)
        first = name;
    }
    at = line.size;
  }
  return first;
}

static bool expand(Gatherer *gatherer, String name, size_t at, unsigned depth);

// Appends the string literals and macros from `at` to the end of `body`.
static bool gather(Gatherer *gatherer, String body, size_t at, unsigned depth) {
  gatherer->work += body.size - at + 1;
  if (gatherer->work / DXK_MOST_SHARING > gatherer->source.size)
    return context_fail_limit(gatherer->context, LIMIT_ID_SHARING);
  while ((at = skip_blanks(body, at)) < body.size) {
    String name = {body.data + at, root_word_length(body, at)};
    if (name.size) {
      if (!expand(gatherer, name, at, depth + 1))
        return false;
      at += name.size;
      continue;
    }
    const char *end = body.data[at] == '"' ? memchr(body.data + at + 1, '"', body.size - at - 1) : nullptr;
    if (!end)
      return refuse(gatherer, at, "expected a whole string literal or the name of a macro without parameters",
                    STRING(""));
    VECTOR_PUSH(gatherer->context, &gatherer->result.pieces,
                (RootPiece){(uint32_t)gatherer->text.size, (uint32_t)at + 1});
    // A backslash can only be joining lines here.
    while (body.data + ++at < end)
      buffer_char(&gatherer->text, (char)(body.data[at] == '\\' ? ' ' : body.data[at]));
    at++;
  }
  return context_ok(gatherer->context);
}

static bool expand(Gatherer *gatherer, String name, size_t at, unsigned depth) {
  uint32_t body = string_map_get(&gatherer->macros, name);
  if (!body && !depth)
    return context_fail(gatherer->context, DXK_MALFORMED, "the file has no #define of %.*s", SHOW(name));
  if (!body)
    return refuse(gatherer, at, "includes are not followed, and this file has no #define of ", name);
  if (body == DEFINED_TWICE)
    return refuse(gatherer, at, "conditions are not evaluated, so it is unclear which #define holds for ",
                  name);
  return WITHIN_LIMIT(gatherer->context, NESTING, depth) &&
         gather(gatherer, (String){gatherer->source.data, line_end(gatherer->source, body)}, body, depth);
}

// root_signature_print() starts with this comment where the version is not the usual one.
static uint32_t version_in_comment(String source) {
  return string_starts_with(source, STRING("// Version 1.0"))   ? ROOT_VERSION_1_0
         : string_starts_with(source, STRING("// Version 1.2")) ? ROOT_VERSION_1_2
                                                                : ROOT_VERSION_1_1;
}

bool root_signature_parse_hlsl(Context *context, String source, String macro, uint32_t version,
                               RootSignature *signature) {
  source = string_skip(source, string_starts_with(source, STRING("\xEF\xBB\xBF")) ? 3 : 0);
  if (!source.data)
    source = STRING("");
  if (!version)
    version = version_in_comment(source);
  Gatherer gatherer = {context, source, .text.context = context, .result.source = source};
  uint32_t string_macros = 0;
  String only = index_macros(&gatherer, &string_macros);
  size_t start = root_skip_space(source, 0);
  bool is_quoted = !macro.size && start < source.size && source.data[start] == '"';
  if (!macro.size && start == source.size)
    context_report(context, DXK_WARNING, nullptr, (Place){},
                   "the text is empty, so the root signature binds nothing");
  if (!macro.size && !is_quoted && !gatherer.macros.entries.count)
    return context_ok(context) && root_signature_parse(context, source, version, signature);
  if (!macro.size && !is_quoted && string_macros != 1)
    return context_fail(context, DXK_MALFORMED,
                        "%u macros in the file are strings; name the one that is the root signature",
                        string_macros);
  if (is_quoted ? !gather(&gatherer, source, start, 0)
                : !expand(&gatherer, macro.size ? macro : only, start, 0))
    return false;
  gatherer.result.text = buffer_as_string(&gatherer.text);
  return root_parse_text(context, &gatherer.result, version, signature);
}
