// The IR verifier's verdicts on the cases of fixtures/verify.
#include "ir/verify.h"

#include "support/testing.h"
#include "text/parse.h"

static void assert_verdict(Context *context, const char *heading, const char *text) {
  const char *expected = strchr(heading, ' ');
  IrModule *module =
      text_parse(context, string_from(text), heading[0] == 'd' ? IR_DIALECT_DXIL : IR_DIALECT_MODERN);
  assert_context_ok(context);
  IrFault fault;
  bool valid = ir_verify(module, &fault);
  if (expected ? valid || !strstr(fault.text, expected + 1) : !valid)
    fail_msg("\"%s\" for: %s\n%s", valid ? "valid" : fault.text, heading, text);
}

static void gives_each_verdict(void **state) {
  Context *context = *state;
  String file = bytes_as_string(test_read_file(context, "fixtures/verify/cases.txt"));
  unsigned cases = 0;
  for (char *next = strstr(arena_string(&context->arena, file).data, "\n== "); next; cases++) {
    char *heading = next + strlen("\n== "), *text = strchr(heading, '\n');
    next = strstr(text, "\n== ");
    if (next)
      *next = 0;
    *text = 0;
    assert_verdict(context, heading, text + 1);
  }
  assert_true(cases > 60);
}

static void names_the_function_and_instruction(void **state) {
  Context *context = *state;
  IrModule *module = text_parse(context, STRING("define void @f(i8) { add i8 0, 0 fadd i8 0, 0 ret void }"),
                                IR_DIALECT_DXIL);
  assert_false(ir_verify_or_fail(module));
  assert_int_equal(context->status, DXK_MALFORMED);
  assert_string_equal(context->messages->place, "function 'f', instruction 1 (fadd)");
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(gives_each_verdict),
                                     CONTEXT_TEST(names_the_function_and_instruction)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
