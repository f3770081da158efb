// The text parser: what it reads, and what it says about what it cannot.
#include "text/parse.h"

#include "ir/constants.h"
#include "support/snapshot.h"

typedef struct Mistake {
  const char *text;
  uint32_t line, column;
  const char *message;
  dxk_status status; // DXK_OK stands for DXK_MALFORMED
} Mistake;

#define BODY(code) "define void @f(i32 %a, float %x) {\n" code "\nret void\n}"

static const Mistake modern_mistakes[] = {
    {"hello", 1, 1, "expected a function, a variable, a type, metadata or a target, found 'hello'"},
    {"\xEF\xBB\xBF@g = globl i32 0", 1, 6, "expected 'global' or 'constant', found 'globl'"},
    {"; ends here\rhello", 1, 13, "found 'hello'"},
    {"\xFF\xFE;", 1, 1, "found the byte 0xFF"},
    {"target triple = \"dxil", 1, 17, "to close this string"},
    {"@g = global i8 256", 1, 16, "expected a value of type i8, found '256'"},
    {"@g = global i8 -129", 1, 16, "expected a value of type i8, found '-129'"},
    {"@g = global i64 18446744073709551616", 1, 17, "expected a value of type i64"},
    {"@g = global i65 36893488147419103232", 1, 17, "expected a value of type i65"},
    {"@g = global float 0.1", 1, 19, "the nearest is 0x3FB99999A0000000"},
    {"@g = global float 1", 1, 19, "expected a value of type float, found '1'"},
    {"@g = global [2 x i8] [i8 1]", 1, 22, "expected 2 elements for [2 x i8], found fewer"},
    {"@g = global [1 x i8] [i8 1, i8 2]", 1, 22, "found more"},
    {"@g = global [1 x i8] [i16 1]", 1, 23, "expected an element of type i8, found i16"},
    {"@g = global [1 x i8] c\"ab\"", 1, 22, "found a string of 2 bytes"},
    {"@g = global [1 x void] undef", 1, 18, "expected the type of a value, found void"},
    {"@g = global <5000 x i8> undef", 1, 14, "4096 elements", DXK_LIMIT},
    {"@g = global i32 0, align 3", 1, 26, "a power of two"},
    {"@g = global i32 0\r\n@g = global i32 0", 2, 1, "'@g' is already defined"},
    {"@g = global ptr @h", 1, 17, "'@h' is never defined"},
    {"@g = global ptr @h\n@h = addrspace(3) global i8 0", 2, 1, "but was used before as ptr"},
    {"@g = external global %T", 1, 22, "'%T' is never defined"},
    {"@g = alias i8, ptr null", 1, 6, "'alias' has no counterpart in DXIL", DXK_UNSUPPORTED},
    {"%T = type {}\n%T = type {}", 2, 1, "'%T' is already defined"},
    {"!n = !{!4000000000}", 1, 8, "'!4000000000' is never defined"},
    {"!0 = !{}\n!0 = !{}", 2, 1, "'!0' is already defined"},
    {"declare void @f() #3", 1, 19, "'#3' is never defined"},
    {"attributes #0 = { nounwnd }", 1, 19, "expected an attribute or '}', found 'nounwnd'"},
    {"define void @f() {\n ret void\n", 2, 10, "expected an instruction, found the end of the input"},
    {"define void @f() {\n fence seq_cst\n}", 3, 1, "'br' or 'ret' to end the block"},
    {BODY("%b = ad i32 %a, 1"), 2, 6, "expected an instruction, found 'ad'"},
    {BODY("%b = add i32 %a 1"), 2, 17, "expected ',', found '1'"},
    {BODY("%b = add i32 %x, 1"), 2, 14, "'%x' has type float, but is used here as i32"},
    {BODY("%b = add i32 %c, 1"), 2, 14, "'%c' is never defined"},
    {BODY("%b = add i32 %c, 1\n%c = fneg float %x"), 3, 1, "'%c' has type float, but was used before as i32"},
    {BODY("%a = add i32 1, 1"), 2, 1, "'%a' is already defined"},
    {BODY("%0 = add i32 1, 1"), 2, 1, "expected a number of at least 1"},
    {BODY("%b = store i32 1, ptr null"), 2, 1, "this 'store' has no result to name"},
    {BODY("br label %nowhere"), 2, 10, "'%nowhere' is never defined"},
    {BODY("br label %b\nb:\nbr label %b\nb:"), 5, 1, "'b' is already defined"},
    {BODY("%b = icmp oeq i32 %a, 1"), 2, 11, "a predicate such as 'eq'"},
    {BODY("%b = extractvalue {i8} undef, 1"), 2, 6, "indices that fit it"},
    {BODY("%b = va_arg ptr null, i32"), 2, 6, "'va_arg' has no counterpart", DXK_UNSUPPORTED},
    {BODY("call void @f(i32 0, float %x) [ \"deopt\"() ]"), 2, 33, "no counterpart", DXK_UNSUPPORTED},
    {BODY("%b = add i32 1, 1\n  %c = add float %x, %x"), 3, 3, "expected integer operands for 'add'"},
};

static const Mistake dxil_mistakes[] = {
    {"@g = global ptr null", 1, 13, "'ptr' is a type of modern LLVM"},
    {"@g = global i32 poison", 1, 17, "expected a value of type i32, found 'poison'"},
    {"@g = global i128 9223372036854775808", 1, 18, "more than 64 bits", DXK_UNSUPPORTED},
    {"@g = global void* null", 1, 17, "there is no pointer to void"},
    {BODY("%b = freeze i32 %a"), 2, 6, "expected an instruction of LLVM 3.7"},
    {BODY("%b = fadd afn float %x, %x"), 2, 11, "expected a flag of LLVM 3.7"},
    {BODY("call void @f(i32 0)"), 2, 11,
     "'@f' has type void (i32, float)*, but void (i32)* is expected here"},
    {"!0 = !DIFile(filename: \"a\")", 1, 13, "expected the field 'directory' in this DIFile"},
    {"!0 = !DISubrange(count: 1, count: 2)", 1, 28, "the field 'count' is given twice"},
    {"!0 = !DISubrange(stride: 1)", 1, 18, "a DISubrange has no field 'stride'"},
    {"!0 = !DILabel()", 1, 6, "expected a metadata node, found '!DILabel'"},
};

static void assert_mistakes(const Mistake *mistakes, size_t count, IrDialect dialect) {
  for (const Mistake *mistake = mistakes; mistake < mistakes + count; mistake++) {
    Context context;
    context_begin(&context, nullptr);
    if (text_parse_with(&context, string_from(mistake->text), (TextParseOptions){dialect, .verify = true}))
      fail_msg("accepted: %s", mistake->text);
    assert_message(&context, mistake->message);
    const dxk_message *message = context.messages;
    if (message->line != mistake->line || message->column != mistake->column)
      fail_msg("%u:%u is the wrong place for: %s", message->line, message->column, message->text);
    assert_non_null(strstr(mistake->text, message->excerpt));
    assert_int_equal(context.status, mistake->status ? mistake->status : DXK_MALFORMED);
    context_end(&context);
  }
}

static void reads_both_dialects(void **) {
  assert_snapshots("fixtures/parse", nullptr);
}

static void says_where_and_what(void **) {
  assert_mistakes(modern_mistakes, COUNT_OF(modern_mistakes), IR_DIALECT_MODERN);
  assert_mistakes(dxil_mistakes, COUNT_OF(dxil_mistakes), IR_DIALECT_DXIL);
}

static void limits_nesting(void **state) {
  static const char *const openings[][2] = {
      {"@g = global ", "[1 x "},       {"@g = global i8", "*"}, {"@g = global ", "void ("},
      {"@g = global i8 ", "add (i8 "}, {"!0 = ", "!{"},         {"!0 = ", "!DILocation(scope: "}};
  for (size_t index = 0; index < COUNT_OF(openings); index++) {
    Buffer text = {.context = *state};
    buffer_text(&text, openings[index][0]);
    for (int level = 0; level < 100000; level++)
      buffer_text(&text, openings[index][1]);
    Context context;
    context_begin(&context, nullptr);
    assert_null(text_parse(&context, buffer_as_string(&text), IR_DIALECT_DXIL));
    assert_int_equal(context.status, DXK_LIMIT);
    context_end(&context);
  }
}

static void reads_wide_integers_as_words(void **state) {
  static const uint32_t expected[][3] = {{1, 0, 2}, {UINT32_MAX, UINT32_MAX, 0xFD}};
  IrModule *module = text_parse_with(*state,
                                     STRING("@a = global i72 36893488147419103233\n"
                                            "@b = global i72 -36893488147419103233"),
                                     (TextParseOptions){IR_DIALECT_MODERN, .verify = true});
  assert_context_ok(*state);
  for (uint32_t index = 0; index < COUNT_OF(expected); index++) {
    const IrConstant *constant = ir_constant(module, module->globals.items[index]->initializer);
    assert_int_equal(constant->operand_count, 3);
    for (uint32_t word = 0; word < 3; word++)
      assert_int_equal(constant->operands[word], ir_i32(module, expected[index][word]));
  }
}

static void can_drop_local_names(void **state) {
  IrModule *module = text_parse_with(*state, STRING(BODY("start:\n%b = add i32 %a, 1")),
                                     (TextParseOptions){IR_DIALECT_MODERN, .drop_local_names = true});
  assert_context_ok(*state);
  assert_int_equal(
      module->functions.items[0]->body.names.count + module->functions.items[0]->body.block_names.count, 0);
}

// Gives either a module or a message, from a block of exactly the text's size.
static void assert_outcome(String head, String tail, IrDialect dialect) {
  Context context;
  context_begin(&context, nullptr);
  char *text = memory_resize(&context, nullptr, head.size + tail.size, 1);
  memcpy(text, head.data, head.size);
  memcpy(text + head.size, tail.data, tail.size);
  IrModule *module = text_parse_with(&context, (String){text, head.size + tail.size},
                                     (TextParseOptions){dialect, .verify = true});
  assert_int_equal(context.message_count, module == nullptr);
  context_end(&context);
}

static void survives_cut_and_missing_text(void **state) {
  for (int modern = 0; modern < 2; modern++) {
    String text = bytes_as_string(
        test_read_file(*state, modern ? "fixtures/parse/modern.ll" : "fixtures/parse/listing_dxil.ll"));
    for (size_t size = 0; size < text.size; size++) {
      String head = {text.data, size}, tail = {text.data + size + 1, text.size - size - 1};
      assert_outcome(head, STRING(""), modern ? IR_DIALECT_MODERN : IR_DIALECT_DXIL);
      assert_outcome(head, tail, modern ? IR_DIALECT_MODERN : IR_DIALECT_DXIL);
    }
  }
}

int main() {
  const struct CMUnitTest tests[] = {
      CONTEXT_TEST(reads_both_dialects),  CONTEXT_TEST(says_where_and_what),
      CONTEXT_TEST(limits_nesting),       CONTEXT_TEST(reads_wide_integers_as_words),
      CONTEXT_TEST(can_drop_local_names), CONTEXT_TEST(survives_cut_and_missing_text)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
