// Makes each rule on modules fire, and checks that none is left without a case or a reason.
#include "spec/rules.h"
#include "bitcode/bitcode.h"
#include "support/rule_cases.h"
#include "support/testing.h"
#include "text/parse.h"
#include "validate/validate.h"

static RuleCases read_cases(Context *context) {
  RuleCases cases = {};
  for (const char **path = test_list_files(context, "fixtures/rules", ".ll"); *path; path++)
    rule_cases_read(context, *path, &cases);
  return cases;
}

static String take_word(const char **words) {
  String word = {*words, strcspn(*words, " ")};
  *words += word.size + strspn(*words + word.size, " ");
  return word;
}

static bool has_message(const Context *context, String rule, const char *text) {
  for (uint32_t index = 0; index < context->message_count; index++) {
    const dxk_message *message = &context->messages[index];
    if (text ? strstr(message->text, text) || strstr(message->place, text) || strstr(message->excerpt, text)
             : string_is(rule, message->rule))
      return true;
  }
  return false;
}

static bool case_holds(const RuleCase *rule_case) {
  Context context;
  context_begin(&context, nullptr);
  Buffer bitcode = {.context = &context};
  IrModule *module = text_parse(&context, string_from(rule_case->text), IR_DIALECT_DXIL);
  bool holds = module && bitcode_write(module, &bitcode);
  bool valid =
      holds && validate_bitcode(&context, buffer_as_bytes(&bitcode), (ValidateOptions){.strict = true});
  for (const char *words = rule_case->words; *words;) {
    String word = take_word(&words);
    if (!string_is(word, "beyond"))
      holds &= string_is(word, "valid") ? valid : !valid && has_message(&context, word, nullptr);
  }
  for (size_t index = 0; index < COUNT_OF(rule_case->expected) && rule_case->expected[index]; index++)
    holds &= has_message(&context, STRING(""), rule_case->expected[index]);
  if (!holds)
    print_error("%s: expected %s\n", rule_case->origin, rule_case->words);
  for (const dxk_message *message = context.messages;
       !holds && message && message < context.messages + context.message_count; message++)
    print_error("  %s %s: %s | %s\n", message->rule, message->place, message->text, message->excerpt);
  context_end(&context);
  return holds;
}

static void each_case_gets_its_findings(void **state) {
  RuleCases cases = read_cases(*state);
  unsigned failures = 0;
  for (uint32_t index = 0; index < cases.count; index++)
    failures += !case_holds(&cases.items[index]);
  assert_int_equal(failures, 0);
}

static const char *read_text(Context *context, const char *path) {
  return arena_string(&context->arena, bytes_as_string(test_read_file(context, path))).data;
}

static void each_rule_is_tested_or_listed_as_unable_to_fire(void **state) {
  Context *context = *state;
  RuleCases cases = read_cases(context);
  bool has_case[RULE_COUNT + 1] = {};
  for (uint32_t index = 0; index < cases.count; index++)
    for (const char *words = cases.items[index].words; *words;)
      has_case[rule_find(take_word(&words))] = true;
  const char *container_tests = read_text(context, "unit/validate.c");
  const char *listed = strstr(read_text(context, "../docs/validation.md"), "## Rules that cannot fire");
  assert_non_null(listed);
  unsigned failures = 0;
  for (unsigned rule = 0; rule < RULE_COUNT; rule++) {
    const char *name = rule_name((Rule)rule);
    bool tested =
        has_case[rule] || strstr(container_tests, arena_format(&context->arena, "\"%s\"", name).data);
    if (tested == (strstr(listed, arena_format(&context->arena, "`%s`", name).data) != nullptr)) {
      print_error("%s %s\n", name, tested ? "fires, but the docs say that it cannot" : "has no test");
      failures++;
    }
  }
  assert_int_equal(failures, 0);
}

static void each_rule_is_found_by_its_name(void **) {
  for (unsigned rule = 0; rule < RULE_COUNT; rule++) {
    assert_int_equal(rule_find(string_from(rule_name((Rule)rule))), rule);
    assert_true(strlen(rule_description((Rule)rule)) > 0);
  }
  assert_int_equal(rule_find(STRING("MetaFlagsUsage")), RULE_META_FLAGS_USAGE);
  assert_int_equal(rule_find(STRING("META.FLAGS")), RULE_COUNT);
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(each_case_gets_its_findings),
                                     CONTEXT_TEST(each_rule_is_tested_or_listed_as_unable_to_fire),
                                     cmocka_unit_test(each_rule_is_found_by_its_name)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
