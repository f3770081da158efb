// The optimiser's passes. Given a file of modern IR, this program prints it optimised instead.
#include "opt/passes.h"

#include "ir/verify.h"
#include "support/failing_allocator.h"
#include "support/snapshot.h"
#include "text/parse.h"
#include "text/print.h"

#include <stdio.h>
#include <stdlib.h>

static bool simplify(IrModule *module, IrFunction *function) {
  uint8_t *effects = NEW(module->context, uint8_t, module->functions.count);
  for (uint32_t index = 0; effects && index < module->functions.count; index++) {
    String name = module->functions.items[index]->symbol.name;
    effects[index] = string_is(name, "pure")       ? OPT_PURE
                     : string_is(name, "gradient") ? OPT_CONVERGENT
                                                   : OPT_BY_ATTRIBUTES;
  }
  return opt_simplify(module, function, effects);
}

// The line is "; passes: NAME NAME...".
static void run_passes(IrModule *module, String line) {
  static const struct {
    const char *name;
    bool (*on_module)(IrModule *);
    bool (*on_function)(IrModule *, IrFunction *);
  } passes[] = {{" module", opt_module},
                {" inline", opt_inline},
                {" promote", nullptr, opt_promote},
                {" reducible", nullptr, opt_make_reducible},
                {" simplify", nullptr, simplify},
                {" flow", nullptr, opt_clean_flow},
                {" dead-code", nullptr, opt_remove_dead_code},
                {" dead-symbols", opt_remove_dead_symbols}};
  const char *names = arena_string(&module->context->arena, line).data;
  for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
    if (!strstr(names, passes[pass].name))
      continue;
    if (passes[pass].on_module)
      passes[pass].on_module(module);
    for (uint32_t index = 0; passes[pass].on_function && index < module->functions.count; index++)
      passes[pass].on_function(module, module->functions.items[index]);
  }
}

static void gives_the_expected_code(void **) {
  assert_snapshots("fixtures/opt", run_passes);
}

static void refuses_recursion(void **state) {
  IrModule *module = text_parse(*state,
                                STRING("define void @main() { call void @a()\n ret void }\n"
                                       "define internal void @a() { call void @b()\n ret void }\n"
                                       "define internal void @b() { call void @a()\n ret void }\n"),
                                IR_DIALECT_MODERN);
  assert_false(opt_inline(module));
  assert_int_equal(module->context->status, DXK_UNSUPPORTED);
  assert_message(*state, "function 'a' is recursive");
}

static IrModule *chain_of_calls(Context *context, unsigned depth, unsigned calls) {
  Buffer text = {.context = context};
  for (unsigned level = 0; level <= depth; level++) {
    buffer_format(&text, "define %s void @f%u() {\n", level ? "internal" : "", level);
    for (unsigned call = 0; level < depth && call < calls; call++)
      buffer_format(&text, "call void @f%u()\n", level + 1);
    buffer_text(&text, "ret void }\n");
  }
  return text_parse(context, buffer_as_string(&text), IR_DIALECT_MODERN);
}

static void refuses_exponential_growth(void **state) {
  assert_false(opt_inline(chain_of_calls(*state, 60, 2)));
  assert_int_equal(((Context *)*state)->status, DXK_LIMIT);
}

static void limits_the_depth_of_calls(void **state) {
  IrModule *module = chain_of_calls(*state, DXK_MOST_NESTING, 1);
  assert_true(opt_module(module));
  assert_int_equal(module->functions.count, 1);
  assert_false(opt_inline(chain_of_calls(*state, DXK_MOST_NESTING + 1, 1)));
  assert_message(*state, "nested more than 256 deep");
}

static void survives_each_failed_allocation(void **state) {
  static const char *const files[] = {"fixtures/opt/module.ll", "fixtures/opt/reducible.ll",
                                      "fixtures/opt/promote.ll"};
  for (size_t index = 0; index < COUNT_OF(files); index++) {
    String text = bytes_as_string(test_read_file(*state, files[index]));
    dxk_status status = DXK_OUT_OF_MEMORY;
    for (long granted = 0; status == DXK_OUT_OF_MEMORY; granted++) {
      FailingAllocator heap;
      Context context;
      context_begin(&context, failing_allocator(&heap, granted));
      IrModule *module =
          text_parse_with(&context, text, (TextParseOptions){IR_DIALECT_MODERN, .verify = true});
      bool done = module && opt_module(module);
      status = context.status;
      assert_int_equal(status, done ? DXK_OK : DXK_OUT_OF_MEMORY);
      context_end(&context);
    }
  }
}

static int print_optimised(const char *path) {
  Context context;
  context_begin(&context, nullptr);
  Arena arena = {&context};
  Buffer output = {.context = &context};
  IrModule *module = text_parse_with(&context, bytes_as_string(test_read_file(&context, path)),
                                     (TextParseOptions){IR_DIALECT_MODERN, .verify = true});
  bool done =
      module && opt_module(module) && ir_verify_or_fail(module) && text_print(module, nullptr, &output);
  for (uint32_t index = 0; done && index < module->functions.count; index++) {
    IrFlow flow;
    done = ir_flow_build(&flow, &arena, &module->functions.items[index]->body) && opt_is_reducible(&flow);
  }
  assert_context_ok(&context);
  done = done && fwrite(output.data, 1, output.size, stdout) == output.size;
  context_end(&context);
  return !done;
}

int main(int count, char **arguments) {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(gives_the_expected_code), CONTEXT_TEST(refuses_recursion),
                                     CONTEXT_TEST(refuses_exponential_growth),
                                     CONTEXT_TEST(limits_the_depth_of_calls),
                                     CONTEXT_TEST(survives_each_failed_allocation)};
  return count > 1 ? print_optimised(arguments[1]) : cmocka_run_group_tests(tests, nullptr, nullptr);
}
