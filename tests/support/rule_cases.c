#include "support/rule_cases.h"

#include "support/testing.h"

static const char *replace_once(Context *context, const char *text, const char *old, const char *replacement,
                                const char *origin) {
  const char *found = strstr(text, old);
  if (!found || strstr(found + 1, old)) {
    fail_msg("%s: \"%s\" stands %s in the module", origin, old, found ? "more than once" : "nowhere");
    return text;
  }
  return arena_format(&context->arena, "%.*s%s%s", (int)(found - text), text, replacement,
                      found + strlen(old))
      .data;
}

// The next line without its indentation.
static String take_line(String *rest) {
  const char *end = memchr(rest->data, '\n', rest->size);
  String line = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
  *rest = string_skip(*rest, line.size + 1);
  while (string_starts_with(line, STRING(" ")))
    line = string_skip(line, 1);
  return line;
}

static const char *argument_of(Context *context, String line, size_t prefix) {
  Buffer text = {.context = context};
  for (size_t at = prefix; at < line.size; at++) {
    bool is_break = string_starts_with(string_skip(line, at), STRING("\\n"));
    buffer_append(&text, is_break ? "\n" : line.data + at, 1);
    at += is_break;
  }
  return arena_string(&context->arena, buffer_as_string(&text)).data;
}

static const char *without_comments(Context *context, String rest) {
  Buffer text = {.context = context};
  while (rest.size) {
    const char *start = rest.data;
    String line = take_line(&rest);
    if (line.size && line.data[0] != ';')
      buffer_append(&text, start, (size_t)(line.data - start) + line.size);
    buffer_char(&text, '\n');
  }
  return arena_string(&context->arena, buffer_as_string(&text)).data;
}

void rule_cases_read(Context *context, const char *path, RuleCases *cases) {
  String rest = bytes_as_string(test_read_file(context, path));
  const char *base = without_comments(context, rest), *old = "";
  size_t expectations = 0;
  assert_true(VECTOR_PUSH(context, cases, (RuleCase){path, "valid", base, {0}}));
  for (unsigned number = 1; rest.size; number++) {
    String line = take_line(&rest);
    RuleCase *last = &cases->items[cases->count - 1];
    if (string_starts_with(line, STRING("; CASE "))) {
      const char *origin = arena_format(&context->arena, "%s:%u", path, number).data;
      assert_true(VECTOR_PUSH(context, cases, (RuleCase){origin, argument_of(context, line, 7), base, {0}}));
      expectations = 0;
    } else if (string_starts_with(line, STRING("; - "))) {
      old = argument_of(context, line, 4);
    } else if (string_starts_with(line, STRING("; +"))) {
      last->text = replace_once(context, last->text, old, argument_of(context, line, 4), last->origin);
    } else if (string_starts_with(line, STRING("; = "))) {
      assert_true(expectations < COUNT_OF(last->expected));
      last->expected[expectations++] = argument_of(context, line, 4);
    }
  }
}
