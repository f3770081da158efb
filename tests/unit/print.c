// The IR printer: its agreement with DXC's text, numbers, excerpts and limits.
#include "text/print.h"
#include "base/floats.h"
#include "ir/debug_info.h"
#include "ir/pointees.h"
#include "support/testing.h"
#include "text/parse.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static IrModule *parse(Context *context, String text, IrDialect dialect) {
  IrModule *module = text_parse(context, text, dialect);
  assert_context_ok(context);
  return module;
}

static const char *print(const IrModule *module, bool modern) {
  Buffer out = {.context = module->context};
  assert_true(text_print(module, &(TextOptions){.modern = modern}, &out));
  return arena_string(&module->context->arena, buffer_as_string(&out)).data;
}

static void assert_has(const char *text, const char *part) {
  if (!strstr(text, part))
    fail_msg("no '%s' in:\n%s", part, text);
}

// tour.ll is what DXC prints for tour.bc.
static void test_dxc_text_is_a_fixed_point(void **state) {
  String text = bytes_as_string(test_read_file(*state, "fixtures/listing/tour.ll"));
  assert_text_equal(text, print(parse(*state, text, IR_DIALECT_DXIL), false));
}

static void assert_double_text(TextExcerpts *excerpts, IrModule *module, double value) {
  char expected[40];
  snprintf(expected, sizeof expected, "%e", value);
  if (strtod(expected, nullptr) != value || !isfinite(value))
    snprintf(expected, sizeof expected, "0x%llX", (unsigned long long)double_to_bits(value));
  assert_text_equal(text_operand(excerpts, nullptr, ir_float_bits(module, IR_DOUBLE, double_to_bits(value))),
                    expected);
}

static void test_floats_are_decimal_only_when_that_is_exact(void **state) {
  IrModule *module = ir_module_create(*state, IR_DIALECT_DXIL);
  TextExcerpts excerpts = {.module = module};
  uint64_t random = 1;
  for (int exponent = -330; exponent < 310; exponent++) {
    for (int round = 0; round < 40; round++) {
      random = hash_mix(random, 1);
      char text[40];
      unsigned digits = round == 0 ? 1000000 : round == 1 ? 9999999 : (unsigned)(random % 20000000);
      snprintf(text, sizeof text, "%s%ue%d", round % 3 ? "" : "-", digits, exponent);
      double value = strtod(text, nullptr);
      assert_double_text(&excerpts, module, value);
      assert_double_text(&excerpts, module, double_from_bits(double_to_bits(value) ^ 1));
      assert_double_text(&excerpts, module, (float)(random % 100000) / (float)(1 << round / 2));
    }
  }
}

static void test_excerpts_are_numbered_like_the_listing(void **state) {
  IrModule *module =
      parse(*state, bytes_as_string(test_read_file(*state, "fixtures/listing/tour.ll")), IR_DIALECT_DXIL);
  TextExcerpts excerpts = {.module = module};
  const IrFunction *tour = module->functions.items[0];
  IrValue first = tour->body.blocks.items[0].first, last = tour->body.blocks.items[0].end - 1;
  assert_text_equal(text_instruction(&excerpts, tour, first + 2), "%4 = add nuw nsw i32 %0, -1");
  assert_text_equal(text_instruction(&excerpts, tour, last),
                    "switch i32 %17, label %18 [ i32 0, label %done i32 7, label %18 ]");
  assert_text_equal(text_operand(&excerpts, tour, ir_argument(1)), "%a_rather_long_name");
  assert_text_equal(text_operand(&excerpts, tour, ir_tagged(IR_TAG_BLOCK, 1)), "%18");
  assert_text_equal(text_operand(&excerpts, tour, 100000), "<badref>");
  IrMetadata empty = ir_named_metadata(module, STRING("list"))->operands[1];
  assert_text_equal(text_metadata(&excerpts, ir_md_tuple(module, &empty, 1)), "!{!1}");
}

static void test_labels_count_past_each_power_of_ten(void **state) {
  Buffer text = {.context = *state};
  buffer_text(&text, "\ndefine i32 @f(i32) {\n  %2 = add i32 %0, 1\n");
  for (unsigned number = 3; number < 10010; number++)
    buffer_format(&text, "  %%%u = add i32 %%%u, 1\n", number, number - 1);
  buffer_text(&text, "  ret i32 %10009\n}\n");
  assert_text_equal(buffer_as_string(&text),
                    print(parse(*state, buffer_as_string(&text), IR_DIALECT_DXIL), false));
}

static void test_modern_text_reads_back(void **state) {
  const char *text = "\ndefine float @f(ptr captures(none) %0, target(\"dx.RawBuffer\", float, 1, 0) %b) {\n"
                     "  %2 = load float, ptr %0, align 4\n"
                     "  %3 = fneg reassoc nsz afn float %2\n"
                     "  %4 = call nnan float @g(float poison) #0\n"
                     "  br label %5\n\n"
                     "5:                                                ; preds = %1\n"
                     "  %6 = freeze float %3\n"
                     "  ret float %6\n}\n\n"
                     "; Function Attrs: nounwind memory(argmem: read)\n"
                     "declare float @g(float) #0\n\n"
                     "attributes #0 = { nounwind memory(argmem: read) }\n";
  assert_string_equal(print(parse(*state, string_from(text), IR_DIALECT_MODERN), false), text);
}

// clang's entry point has the locations of two inlined functions, and LLVM wants those of one.
static void test_modern_locations_lie_in_one_subprogram(void **state) {
  const char *text =
      "define void @f() {\n  fence acquire, !dbg !4\n  br label %a, !dbg !5, !llvm.loop !6\n"
      "a:\n  ret void\n}\n!llvm.dbg.cu = !{!0}\n"
      "!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)\n"
      "!1 = !DIFile(filename: \"a\", directory: \"\")\n"
      "!2 = !DISubprogram(name: \"first\", file: !1)\n!3 = !DISubprogram(name: \"last\", file: !1)\n"
      "!4 = !DILocation(line: 1, scope: !2)\n!5 = !DILocation(line: 2, scope: !3)\n"
      "!6 = distinct !{!6, !4}\n";
  const char *modern = print(parse(*state, string_from(text), IR_DIALECT_DXIL), true);
  assert_has(modern, "define void @f() !dbg !2 {\n  fence acquire\n  br label %a, !dbg !3, !llvm.loop !4\n");
  assert_has(modern, "!2 = distinct !DISubprogram(name: \"last\"");
  assert_has(modern, "!4 = distinct !{!4}");
}

static void test_wide_integers_keep_every_bit(void **state) {
  IrModule *module = parse(*state, STRING("@a = global i72 36893488147419103233"), IR_DIALECT_MODERN);
  assert_has(print(module, false), "i72 u0x000000020000000000000001");
}

static void test_pointees_survive_opaque_pointers(void **state) {
  const char *text = "\n%P = type { float }\n%H = type { i8* }\n%T = type { i32 }\n\n"
                     "@g = external constant %H\n\n"
                     "define void @f(i32 %n, %P* %p) {\n  ret void\n}\n\n"
                     "declare %P addrspace(6)* @record(i32)\n\n"
                     "!list = !{!0}\n\n!0 = !{%T* undef, [2 x %T]* undef, %T* null}\n";
  IrModule *module = parse(*state, string_from(text), IR_DIALECT_DXIL);
  ir_record_pointees(module);
  const char *modern = print(module, true);
  assert_null(strchr(modern, '*'));
  module = parse(*state, string_from(modern), IR_DIALECT_MODERN);
  ir_restore_pointees(module);
  const char *restored = print(module, false);
  assert_has(restored, "define void @f(i32 %n, %P* %p)");
  assert_has(restored, "declare %P addrspace(6)* @record(i32)");
  assert_has(restored, "!0 = !{%T* undef, [2 x %T]* undef, %T* null}");
  assert_null(strstr(restored, "dx.point"));
}

static void test_debug_table_is_consistent(void **) {
  for (unsigned code = 0; code < IR_DI_KIND_LIMIT; code++) {
    const IrDebugLayout *layout = ir_debug_layout(code);
    if (!layout)
      continue;
    assert_ptr_equal(ir_debug_layout_named(string_from(layout->name)), layout);
    assert_true(layout->field_count <= IR_DEBUG_MOST_FIELDS &&
                layout->operand_count <= IR_DEBUG_MOST_OPERANDS &&
                layout->number_count <= IR_DEBUG_MOST_NUMBERS);
    uint32_t positions = 0, operands = 0, numbers = 0;
    for (const IrDebugField *field = layout->fields; field < layout->fields + layout->field_count; field++) {
      positions |= 1U << field->position;
      *(ir_debug_field_is_operand(field) ? &operands : &numbers) |= 1U << field->slot;
    }
    assert_int_equal(positions, (1U << layout->field_count) - 1);
    assert_int_equal(operands, (1U << layout->operand_count) - 1);
    assert_int_equal(numbers, (2U << layout->number_count) - 2);
  }
}

static void test_deep_types_are_refused(void **state) {
  Context *context = *state;
  IrModule *module = ir_module_create(context, IR_DIALECT_DXIL);
  IrType type = IR_I32;
  for (int depth = 0; depth < 100000; depth++)
    type = ir_array_type(module, type, 1);
  ir_add_global(module, STRING("g"), type, 0);
  assert_false(text_print(module, nullptr, &(Buffer){.context = context}));
  assert_int_equal(context->status, DXK_LIMIT);
}

static void test_long_metadata_chains_need_no_stack(void **state) {
  IrModule *module = ir_module_create(*state, IR_DIALECT_DXIL);
  IrMetadata node = 0;
  for (int depth = 0; depth < 200000; depth++)
    node = ir_md_tuple(module, &node, 1);
  ir_set_named_metadata(module, STRING("chain"), &node, 1);
  assert_non_null(strstr(print(module, false), "!199998 = !{!199999}\n!199999 = !{null}\n"));
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(test_dxc_text_is_a_fixed_point),
                                     CONTEXT_TEST(test_floats_are_decimal_only_when_that_is_exact),
                                     CONTEXT_TEST(test_excerpts_are_numbered_like_the_listing),
                                     CONTEXT_TEST(test_labels_count_past_each_power_of_ten),
                                     CONTEXT_TEST(test_modern_text_reads_back),
                                     CONTEXT_TEST(test_modern_locations_lie_in_one_subprogram),
                                     CONTEXT_TEST(test_wide_integers_keep_every_bit),
                                     CONTEXT_TEST(test_pointees_survive_opaque_pointers),
                                     CONTEXT_TEST(test_debug_table_is_consistent),
                                     CONTEXT_TEST(test_deep_types_are_refused),
                                     CONTEXT_TEST(test_long_metadata_chains_need_no_stack)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
