// Bitcode against text: what DXC and LLVM wrote reads as its text does, and what we write reads back the
// same.
#include "support/testing.h"

#include "bitcode/bitcode.h"
#include "bitcode/stream.h"
#include "container/container.h"
#include "ir/builder.h"
#include "ir/metadata.h"
#include "text/parse.h"
#include "text/print.h"

#include <stdio.h>
#include <stdlib.h>

static const char *printed(const IrModule *module) {
  assert_non_null(module);
  Buffer text = {.context = module->context};
  text_print(module, nullptr, &text);
  buffer_char(&text, '\0');
  assert_context_ok(module->context);
  return (const char *)text.data;
}

static IrModule *parse_file(Context *context, const char *path, IrDialect dialect) {
  IrModule *module = text_parse(context, bytes_as_string(test_read_file(context, path)), dialect);
  assert_context_ok(context);
  return module;
}

// From a block of exactly the bitcode's size, so that a sanitizer sees any read past its end.
static IrModule *read_bytes(Context *context, Bytes bytes, unsigned options) {
  uint8_t *copy = memory_resize(context, nullptr, bytes.size, 1);
  return copy ? bitcode_read(context, (Bytes){memcpy(copy, bytes.data, bytes.size), bytes.size}, "DXIL",
                             options)
              : nullptr;
}

static IrModule *read_file(Context *context, const char *path, unsigned options) {
  IrModule *module = read_bytes(context, test_read_file(context, path), options);
  assert_context_ok(context);
  assert_non_null(module);
  return module;
}

static Bytes written(const IrModule *module) {
  Buffer out = {.context = module->context};
  bitcode_write(module, &out);
  assert_context_ok(module->context);
  return buffer_as_bytes(&out);
}

// What llvm-as-22 makes of modern.ll.
static Bytes modern_bitcode(Context *context) {
  return test_read_file(context, "fixtures/bitcode/modern.bc");
}

static void dxcs_bitcode_reads_as_its_text(void **state) {
  assert_string_equal(printed(read_file(*state, "fixtures/bitcode/everything.bc", 0)),
                      printed(parse_file(*state, "fixtures/bitcode/everything.ll", IR_DIALECT_DXIL)));
}

static void debug_information_reads_as_dxc_lists_it(void **state) {
  static const char *const lines[] = {("!4 = !DISubprogram(name: \"main\", scope: !1, file: !1, line: 13, "
                                       "type: !5, isLocal: false, isDefinition: true, scopeLine: 13, flags: "
                                       "DIFlagPrototyped, isOptimized: false, function: void ()* @main)\n"),
                                      ("!15 = !DIDerivedType(tag: DW_TAG_member, name: \"weights\", scope: "
                                       "!13, file: !1, line: 3, baseType: !16, size: 64, align: 32)\n"),
                                      "!74 = !DILocation(line: 9, column: 20, scope: !9, inlinedAt: !75)\n",
                                      "call void @llvm.dbg.value(metadata i32 %"};
  const char *text = printed(read_file(*state, "fixtures/bitcode/debug.bc", 0));
  for (size_t index = 0; index < COUNT_OF(lines); index++)
    assert_non_null(strstr(text, lines[index]));
}

static void written_bitcode_reads_back_the_same(void **state) {
  const IrModule *modules[] = {parse_file(*state, "fixtures/bitcode/everything.ll", IR_DIALECT_DXIL),
                               read_file(*state, "fixtures/bitcode/debug.bc", 0)};
  for (size_t index = 0; index < COUNT_OF(modules); index++) {
    Bytes first = written(modules[index]);
    IrModule *again = read_bytes(*state, first, 0);
    assert_string_equal(printed(again), printed(modules[index]));
    assert_true(bytes_equal(written(again), first));
  }
}

static void what_nothing_reaches_is_not_written(void **state) {
  IrModule *module = read_file(*state, "fixtures/bitcode/debug.bc", 0);
  Bytes before = written(module);
  IrType opaque = ir_pointer_type(module, 0, 0);
  IrMetadata stale = ir_md_value(module, ir_poison(module, opaque));
  ir_metadata_kind(module, STRING("noundef"));
  assert_true(bytes_equal(written(module), before));

  ir_set_named_metadata(module, STRING("stale"), &stale, 1);
  assert_false(bitcode_write(module, &(Buffer){.context = *state}));
  assert_message(*state, "cannot write poison");
}

static void modern_bitcode_reads_as_its_text(void **state) {
  IrModule *module = read_bytes(*state, modern_bitcode(*state), BITCODE_ALLOW_MODERN);
  const char *text = printed(module);
  assert_int_equal(module->dialect, IR_DIALECT_MODERN);
  assert_string_equal(text, printed(parse_file(*state, "fixtures/bitcode/modern.ll", IR_DIALECT_MODERN)));
  assert_non_null(strstr(text, "fneg reassoc nnan float %x, !dbg"));
}

static void modern_bitcode_is_not_dxil(void **state) {
  assert_null(read_bytes(*state, modern_bitcode(*state), BITCODE_TOLERANT));
  assert_message(*state, "expected DXIL, which is the bitcode of LLVM 3.7, found that of LLVM22.");
}

static void bodies_and_names_can_be_skipped(void **state) {
  const char *path = "fixtures/bitcode/everything.bc";
  const IrModule *whole = read_file(*state, path, 0), *bare = read_file(*state, path, BITCODE_SKIP_BODIES);
  assert_int_equal(bare->functions.count, 4);
  for (uint32_t index = 0; index < 4; index++)
    assert_int_equal(bare->functions.items[index]->body.blocks.count, index < 3);
  assert_int_equal(ir_terminator(&bare->functions.items[0]->body, 0)->opcode, IR_UNREACHABLE);
  assert_int_equal(bare->named_metadata.count, whole->named_metadata.count);
  assert_non_null(strstr(printed(whole), "%sum = add nuw nsw i32 %a, 3"));
  assert_non_null(
      strstr(printed(read_file(*state, path, BITCODE_SKIP_LOCAL_NAMES)), "%4 = add nuw nsw i32 %0, 3"));
}

static void a_repeated_symbol_name_changes_as_in_dxc(void **state) {
  IrModule *module = ir_module_create(*state, IR_DIALECT_DXIL);
  for (int i = 0; i < 3; i++)
    ir_add_global(module, (String){nullptr, 0}, IR_I32, 0)->symbol.name = STRING("node");
  const char *text = printed(read_bytes(*state, written(module), 0));
  assert_non_null(strstr(text, "@node = "));
  assert_non_null(strstr(text, "@node1 = "));
  assert_non_null(strstr(text, "@node2 = "));
}

// Operands of every length, on both sides of where the reader of common instructions gives up.
static void far_operands_read_back(void **state) {
  IrModule *module = ir_module_create(*state, IR_DIALECT_DXIL);
  IrType parameters[] = {IR_I32, IR_I32};
  IrFunction *function =
      ir_add_function(module, STRING("far"), ir_function_type(module, IR_I32, parameters, 2, false));
  IrBuilder builder;
  assert_true(ir_builder_begin(&builder, module, function));
  ir_place_label(&builder, ir_new_label(&builder));
  IrValue last = ir_argument(1);
  for (uint32_t count = 0; count < 34000; count++) {
    IrValue arguments[] = {last, ir_argument(0)};
    last = count % 2 ? ir_call(&builder, function, arguments, 2)
                     : ir_binary(&builder, IR_SUB, arguments[1], last);
  }
  ir_return(&builder, last);
  assert_true(ir_builder_finish(&builder));
  assert_string_equal(printed(read_bytes(*state, written(module), 0)), printed(module));
}

// Whatever is read must be whole enough to print and to write.
static bool survives(Bytes bytes, unsigned options) {
  Context context;
  context_begin(&context, nullptr);
  IrModule *module = read_bytes(&context, bytes, options);
  assert_true((module != nullptr) == context_ok(&context));
  if (module && text_print(module, nullptr, &(Buffer){.context = &context}) && !options)
    bitcode_write(module, &(Buffer){.context = &context});
  else if (!module && context.status != DXK_LIMIT)
    assert_non_null(strstr(context.messages[0].place, "bit "));
  context_end(&context);
  return module != nullptr;
}

static void damage_gives_a_module_or_a_place(void **state) {
  Bytes inputs[] = {test_read_file(*state, "fixtures/bitcode/everything.bc"),
                    test_read_file(*state, "fixtures/bitcode/debug.bc"), modern_bitcode(*state)};
  for (size_t input = 0; input < COUNT_OF(inputs); input++) {
    Bytes bytes = inputs[input];
    assert_non_null(bytes.data);
    unsigned options = input == 2 ? BITCODE_ALLOW_MODERN : 0;
    for (size_t size = 0; size < bytes.size && !options; size += 12)
      assert_false(survives((Bytes){bytes.data, size}, options));
    uint32_t read = 0, refused = 0;
    for (size_t bit = 0; bit < bytes.size * 8; bit += 13) {
      uint8_t *byte = (uint8_t *)bytes.data + bit / 8, flip = (uint8_t)(1U << bit % 8);
      *byte ^= flip;
      *(survives(bytes, options) ? &read : &refused) += 1;
      *byte ^= flip;
    }
    assert_true(read > 100 && refused > 100);
  }
}

// Otherwise the runs that depend on them would be passed over, which no result shows.
static void dxcs_abbreviations_are_recognised(void **state) {
  static const Style order[] = {STYLE_TYPES, STYLE_CONSTANTS, STYLE_METADATA, STYLE_NAMES, STYLE_CODE};
  Container container = CONTAINER_EMPTY;
  Program program;
  assert_true(
      container_read(*state, test_read_file(*state, "fixtures/model/pixel.dxil"), &container, nullptr));
  assert_true(program_decode(*state, container_find(&container, PART_DXIL), &program, nullptr));
  Stream stream = {.context = *state};
  stream_begin(&stream, program.bitcode);
  assert_true(stream_next(&stream) == AT_BLOCK && stream_enter(&stream));
  for (const Style *next = order; next < order + COUNT_OF(order);) {
    const BlockStyle *style = &bitcode_styles[*next];
    Entry entry = stream_next(&stream);
    assert_true(entry != AT_END);
    if (entry != AT_BLOCK)
      continue;
    if (stream.block != style->block) {
      assert_true(stream.block == BLOCK_INFO ? stream_read_information(&stream) : stream_skip(&stream));
      continue;
    }
    assert_true(stream_enter(&stream));
    assert_int_equal(stream.scope.abbreviations.count, style->count);
    for (unsigned index = 0; index < style->count; index++)
      assert_ptr_equal(stream.scope.abbreviations.items[index].form, &style->forms[index]);
    assert_true(stream_leave(&stream));
    next++;
  }
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(dxcs_bitcode_reads_as_its_text),
                                     CONTEXT_TEST(dxcs_abbreviations_are_recognised),
                                     CONTEXT_TEST(debug_information_reads_as_dxc_lists_it),
                                     CONTEXT_TEST(written_bitcode_reads_back_the_same),
                                     CONTEXT_TEST(what_nothing_reaches_is_not_written),
                                     CONTEXT_TEST(modern_bitcode_reads_as_its_text),
                                     CONTEXT_TEST(modern_bitcode_is_not_dxil),
                                     CONTEXT_TEST(bodies_and_names_can_be_skipped),
                                     CONTEXT_TEST(a_repeated_symbol_name_changes_as_in_dxc),
                                     CONTEXT_TEST(far_operands_read_back),
                                     CONTEXT_TEST(damage_gives_a_module_or_a_place)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
