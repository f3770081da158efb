// Bitstreams put together record by record, each with one fault, and what the reader says about them.
#include "support/testing.h"

#include "bitcode/writer.h"
#include "ir/metadata.h"

typedef struct Record {
  uint32_t code, count;
  uint64_t operands[11];
} Record;

// clang-format off
#define RECORD(code, ...) {code, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), {__VA_ARGS__}}
// clang-format on

enum { I32, FLOAT, VOID, SIGNATURE, POINTER, PAIR, FLOAT_POINTER, TYPE_COUNT };

// The module is `define void @f(i32, float)`, so in its body @f is 3 values back, the i32 2 and the float 1.
static const Record types[] = {RECORD(TYPES_COUNT, TYPE_COUNT),
                               RECORD(TYPES_INTEGER, 32),
                               {TYPES_FLOAT},
                               {TYPES_VOID},
                               RECORD(TYPES_FUNCTION, 0, VOID, I32, FLOAT),
                               RECORD(TYPES_POINTER, SIGNATURE, 0),
                               RECORD(TYPES_STRUCT, 0, I32, FLOAT),
                               RECORD(TYPES_POINTER, FLOAT, 0)};

typedef struct Case {
  Style style; // of the block that holds the records: the function's, the module's, or a table inside that
  Record records[2];
  const char *place, *text; // NULL if it is to be read
} Case;

// clang-format off
static const Case cases[] = {
    {STYLE_CODE, {RECORD(CODE_CALL, 0, CALL_STATES_TYPE, SIGNATURE, 3, 2, 1)}},
    {STYLE_CODE, {RECORD(CODE_CALL, 0, CALL_STATES_TYPE, SIGNATURE, 3, 2, 3)},
     "part DXIL, function @f, function block, record CALL, bit ",
     "expected argument 2 of type float, found void (i32, float)*"},
    {STYLE_CODE, {RECORD(CODE_CALL, 0, CALL_STATES_TYPE, SIGNATURE, 3, 2)},
     "CALL", "expected 6 operands, found 5"},
    {STYLE_CODE, {RECORD(CODE_CALL, 0, CALL_STATES_TYPE, PAIR, 3, 2, 1)},
     "CALL", "expected a callee of type { i32, float }, found void (i32, float)"},
    {STYLE_CODE, {RECORD(CODE_CALL, 0, 0, 2)}, "CALL", "expected a pointer to a function to call, found i32"},
    {STYLE_CODE, {RECORD(CODE_BINARY, 2, 1, 0)}, "BINARY", "expected an operand of type i32, found float"},
    {STYLE_CODE, {RECORD(CODE_BINARY, 1, 1, 7)}, "BINARY", "expected an operator on float, found number 7"},
    {STYLE_CODE, {RECORD(CODE_BINARY, 1)}, "BINARY", "expected at least 2 operands, found 1"},
    {STYLE_CODE, {RECORD(CODE_BINARY, 2, 9, 0)}, "BINARY", "expected one of the function's 4 values"},
    {STYLE_CODE, {RECORD(CODE_BINARY, 2, UINT32_MAX, 0), RECORD(CODE_BINARY, 2, 2, 0)},
     "BINARY", "expected a later value of type i32, found float"},
    {STYLE_CODE, {RECORD(CODE_COMPARE, 2, 2, IR_FCMP_OEQ)}, "COMPARE", "a predicate for i32, found number 1"},
    {STYLE_CODE, {RECORD(CODE_CAST, 2, 99, 0)}, "CAST", "one of the module's 7 types, found number 99"},
    {STYLE_CODE, {RECORD(CODE_EXTRACTVALUE, 2, 0)}, "EXTRACTVALUE", "a struct or an array to index"},
    {STYLE_CODE, {RECORD(CODE_LOAD, 2, I32, 3, 0)}, "LOAD", "expected a pointer, found i32"},
    {STYLE_CODE, {RECORD(CODE_CAST, 2, FLOAT_POINTER, 10), RECORD(CODE_STORE, 1, 3, 3, 0)},
     "STORE", "expected a pointer to a value of type i32, found float"},
    {STYLE_CODE, {RECORD(CODE_CAST, 2, FLOAT_POINTER, 10), RECORD(CODE_LOAD, 1, 99, 3, 0)}}, // type inferred
    {STYLE_CODE, {RECORD(CODE_FENCE, IR_MONOTONIC, 1)}, "FENCE", "found monotonic"},
    {STYLE_CODE, {RECORD(CODE_BR, 1)}, "BR", "expected one of 1 basic blocks, found number 1"},
    {STYLE_CODE, {{CODE_UNREACHABLE}}, "RET", "expected the end of the function after its 1 basic blocks"},
    {STYLE_CODE, {{CODE_SAME_LOCATION}}, "SAME_LOCATION", "expected an instruction before its location"},
    {STYLE_CODE, {RECORD(CODE_FREEZE, 1)}, "FREEZE", "expected an instruction that DXIL can hold"},

    {STYLE_CONSTANTS, {{77}}}, // LLVM takes it for undef
    {STYLE_CONSTANTS, {RECORD(CONSTANTS_SET_TYPE, FLOAT), RECORD(CONSTANTS_INTEGER, 2)},
     "constants block, record INTEGER", "expected an integer type for an integer constant, found float"},
    {STYLE_CONSTANTS, {RECORD(CONSTANTS_BINARY, 0, 1, 1)}, "BINARY", "does not contain itself"},
    {STYLE_CONSTANTS, {RECORD(CONSTANTS_SET_TYPE, PAIR), RECORD(CONSTANTS_AGGREGATE, 0)},
     "AGGREGATE", "expected the 2 elements of { i32, float }, found 1"},

    {STYLE_CONSTANTS, {RECORD(CONSTANTS_SET_TYPE, UINT64_C(1) << 32)}, "SET_TYPE", "the module's 7 types"},

    {STYLE_METADATA, {RECORD(METADATA_OLD_LOCAL, 1, 2, 3, 4), RECORD(METADATA_TUPLE, 1)}},
    {STYLE_METADATA, {RECORD(METADATA_TUPLE, 2), RECORD(METADATA_TUPLE, 1)}},
    {STYLE_METADATA, {RECORD(METADATA_TUPLE, 3), RECORD(METADATA_TUPLE, 1)},
     "metadata block, record TUPLE", "expected one of 2 metadata entries, found number 2"},
    {STYLE_METADATA, {RECORD(METADATA_VALUE, I32, 0)}, "VALUE", "of type i32, found void (i32, float)*"},
    {STYLE_METADATA, {RECORD(METADATA_NAME, 'x')}, "bit", "expected the operands of !x after its name"},
    {STYLE_METADATA, {RECORD(METADATA_KIND, UINT32_MAX, 'x')}, "KIND", "the reserved number 4294967295"},
    {STYLE_METADATA, {RECORD(IR_DI_FILE, 0, 0)}, "record DIFile", "expected 3 operands, found 2"},
    {STYLE_METADATA, {RECORD(IR_DI_FILE, 0, 1, 0)}, "bit", "expected a string as the filename of a DIFile"},

    {STYLE_GROUPS, {RECORD(GROUPS_GROUP, 1, 0, GROUP_FLAG, 68)}, "GROUP", "of LLVM 3.7, found kind 68"},
    {STYLE_NAMES, {RECORD(NAMES_VALUE, 5, 'g')}, "symbol table block", "one of 1 values, found number 5"},
    {STYLE_TYPES, {{0}}, "type block", "expected one type table, found a second"},
    {STYLE_MODULE, {{99}}}, // a record that LLVM does not know
    {STYLE_MODULE, {RECORD(MODULE_VERSION, 2)}, "module block", "expected module version 0 or 1, found 2"},
    {STYLE_MODULE, {RECORD(MODULE_DATA_LAYOUT, '?'), RECORD(MODULE_DATA_LAYOUT, 'e')}, "bit", "goes wrong at \"?\""},
    {STYLE_MODULE, {RECORD(MODULE_GLOBAL, I32, 2 | 1 << 26, 0, 0, 0, 0)}, "bit", "at most 24 bits, found 16777216"},
    {STYLE_MODULE, {RECORD(MODULE_GLOBAL, I32, 2, 9, 0, 0, 0)}, "bit", "module's 2 values, found number 8"},
    {STYLE_MODULE, {RECORD(MODULE_FUNCTION, SIGNATURE, 0, 0, 0, 0, 0, 0, 0)}, "bit", "expected the body of"},
    {STYLE_MODULE, {RECORD(MODULE_FUNCTION, SIGNATURE, 0, 1, 0, 0, 0, 0, 0, 0, 0, 99)}},
    {STYLE_MODULE, {RECORD(MODULE_FUNCTION, SIGNATURE, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1)}, "bit", "prologue"},
    {STYLE_ATTACHMENTS, {{0}}, "module block", "expected a block that DXIL allows here, found block 16"},
};
// clang-format on

static void put(Sink *sink, const Record *records, size_t count) {
  for (const Record *record = records; record < records + count && record->code; record++) {
    for (uint32_t index = 0; index < record->count; index++)
      sink_add(sink, record->operands[index]);
    sink_record(sink, record->code);
  }
}

static void put_block(Sink *sink, Style style, const Record *records, size_t count) {
  sink_enter(sink, &bitcode_styles[style]);
  put(sink, records, count);
  sink_leave(sink);
}

static Buffer build(Context *context, const Case *test) {
  const BlockStyle *inheriting[] = {&bitcode_styles[STYLE_NAMES], &bitcode_styles[STYLE_CONSTANTS],
                                    &bitcode_styles[STYLE_CODE]};
  Buffer out = {.context = context};
  Sink sink;
  sink_begin(&sink, &out);
  sink.type_width = sink.value_width = 3;
  sink_enter(&sink, &bitcode_styles[STYLE_MODULE]);
  put(&sink, &(Record)RECORD(MODULE_VERSION, 1), 1);
  sink_write_information(&sink, inheriting, COUNT_OF(inheriting));
  put_block(&sink, STYLE_TYPES, types, COUNT_OF(types));
  put(&sink, &(Record)RECORD(MODULE_FUNCTION, SIGNATURE, 0, 0, 0, 0, 0, 0, 0), 1);
  put_block(&sink, STYLE_NAMES, &(Record)RECORD(NAMES_VALUE, 0, 'f'), 1);
  if (test->style == STYLE_MODULE)
    put(&sink, test->records, 2);
  else if (test->style != STYLE_CODE)
    put_block(&sink, test->style, test->records, 2);
  sink_enter(&sink, &bitcode_styles[STYLE_CODE]);
  put(&sink, &(Record)RECORD(CODE_DECLARE_BLOCKS, 1), 1);
  put(&sink, test->records, test->style == STYLE_CODE ? 2 : 0);
  put(&sink, &(Record){CODE_RET}, 1);
  sink_leave(&sink);
  // The reader of common instructions keeps away from the end of the bitcode.
  sink_add_text(&sink,
                STRING("a triple that is long enough to put the instructions within that reader's reach"));
  sink_record(&sink, MODULE_TRIPLE);
  sink_leave(&sink);
  return out;
}

static void each_fault_is_named_and_placed(void **state) {
  for (const Case *test = cases; test < cases + COUNT_OF(cases); test++) {
    Buffer bitcode = build(*state, test);
    Context context;
    context_begin(&context, nullptr);
    IrModule *module = bitcode_read(&context, buffer_as_bytes(&bitcode), "DXIL", 0);
    if (test->text) {
      assert_message(&context, test->text);
      assert_null(module);
      assert_int_equal(context.status, DXK_MALFORMED);
      if (!strstr(context.messages[0].place, test->place))
        fail_msg("\"%s\" is not in \"%s\"", test->place, context.messages[0].place);
    } else {
      assert_context_ok(&context);
    }
    context_end(&context);
  }
}

static void expect_only_tolerated(Bytes bytes, const char *text) {
  for (unsigned options = 0; options <= BITCODE_TOLERANT; options += BITCODE_TOLERANT) {
    Context context;
    context_begin(&context, nullptr);
    assert_true((bitcode_read(&context, bytes, nullptr, options) != nullptr) == (options != 0));
    if (!options)
      assert_message(&context, text);
    context_end(&context);
  }
}

static void only_tolerant_reading_passes_over_extras(void **state) {
  Buffer unknown_block = build(*state, &(Case){STYLE_ATTACHMENTS});
  expect_only_tolerated(buffer_as_bytes(&unknown_block), "found block 16");

  Buffer plain = build(*state, &(Case){STYLE_CODE}), wrapped = {.context = *state};
  const uint32_t wrapper[] = {BITCODE_WRAPPER_MAGIC, 0, 20, (uint32_t)plain.size, 0};
  for (size_t index = 0; index < COUNT_OF(wrapper); index++)
    buffer_u32(&wrapped, wrapper[index]);
  buffer_append(&wrapped, plain.data, plain.size);
  assert_true(bitcode_has_magic(buffer_as_bytes(&wrapped)));
  expect_only_tolerated(buffer_as_bytes(&wrapped), "starts with 42 43 C0 DE, found DE C0 17 0B");

  buffer_u32(&plain, 0);
  expect_only_tolerated(buffer_as_bytes(&plain), "found 4 more bytes");

  IrModule *module = ir_module_create(*state, IR_DIALECT_DXIL);
  ir_set_named_metadata(module, STRING("llvm.dbg.cu"), nullptr, 0);
  IrMetadata flag[] = {ir_md_integer(module, IR_I32, 0), ir_md_string(module, STRING("Debug Info Version")),
                       ir_md_integer(module, IR_I32, 3)};
  IrMetadata without_behavior = ir_md_tuple(module, flag, COUNT_OF(flag));
  ir_set_named_metadata(module, STRING("llvm.module.flags"), &without_behavior, 1);
  Buffer unversioned = {.context = *state};
  assert_true(bitcode_write(module, &unversioned));
  expect_only_tolerated(buffer_as_bytes(&unversioned), "\"Debug Info Version\" to be 3");
}

static void validation_leaves_unresolved_metadata_to_the_verifier(void **state) {
  Buffer bitcode = build(*state, &(Case){STYLE_METADATA, {RECORD(METADATA_TUPLE, 500, 0)}});
  const IrModule *module = bitcode_read(*state, buffer_as_bytes(&bitcode), nullptr, BITCODE_VALIDATING);
  assert_context_ok(*state);
  IrMetadata missing = ir_md_operand(module, 1, 0);
  assert_in_range(missing, 2, module->metadata.count - 1);
  assert_int_equal(ir_metadata(module, missing)->kind, IR_METADATA_NULL);

  bitcode = build(*state, &(Case){STYLE_METADATA, {RECORD(METADATA_TUPLE, 1 << 29)}});
  assert_null(bitcode_read(*state, buffer_as_bytes(&bitcode), nullptr, BITCODE_VALIDATING));
  assert_int_equal(((Context *)*state)->status, DXK_LIMIT);
}

// The count is seven empty chunks and then a 1, which LLVM shifts by 35 modulo 32.
static void an_overlong_count_wraps_as_in_llvm(void **state) {
  Buffer out = {.context = *state};
  Sink sink;
  sink_begin(&sink, &out);
  sink_enter(&sink, &bitcode_styles[STYLE_MODULE]);
  sink_enter(&sink, &bitcode_styles[STYLE_PLAIN_METADATA]);
  buffer_u64(&out, ENTRY_PLAIN | METADATA_TUPLE << 3 | (UINT64_C(0x20820820820) | UINT64_C(1) << 42) << 9);
  buffer_u32(&out, 0);
  sink.bit_count = 9; // the last of eight operands that are 0
  sink_leave(&sink);
  sink_leave(&sink);
  const IrModule *module = bitcode_read(*state, buffer_as_bytes(&out), nullptr, 0);
  assert_context_ok(*state);
  assert_int_equal(ir_md_count(module, 1), 8);
}

// Each repeat of a name would copy all the operands before it.
static void work_out_of_proportion_is_over_a_limit(void **state) {
  const Record pair[] = {RECORD(METADATA_NAME, 'x'), RECORD(METADATA_NAMED_TUPLE, 0)};
  Buffer out = {.context = *state};
  Sink sink;
  sink_begin(&sink, &out);
  sink_enter(&sink, &bitcode_styles[STYLE_MODULE]);
  sink_enter(&sink, &bitcode_styles[STYLE_METADATA]);
  put(&sink, &(Record){METADATA_TUPLE}, 1);
  for (int repeat = 0; repeat < 5000; repeat++)
    put(&sink, pair, 2);
  sink_leave(&sink);
  sink_leave(&sink);
  assert_null(bitcode_read(*state, buffer_as_bytes(&out), nullptr, 0));
  assert_int_equal(((Context *)*state)->status, DXK_LIMIT);
}

static void another_llvm_is_refused_by_version(void **state) {
  static const BlockStyle identification = {BLOCK_IDENTIFICATION, 5};
  Buffer out = {.context = *state};
  Sink sink;
  sink_begin(&sink, &out);
  sink_enter(&sink, &identification);
  sink_add_text(&sink, STRING("LLVM23.1.0"));
  sink_record(&sink, IDENTIFICATION_PRODUCER);
  sink_leave(&sink);
  assert_null(bitcode_read(*state, buffer_as_bytes(&out), nullptr, BITCODE_ALLOW_MODERN));
  assert_int_equal(((Context *)*state)->status, DXK_UNSUPPORTED);
  assert_message(*state, "expected the bitcode of LLVM 21 or 22, or DXIL, found that of LLVM23.1.0");
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(each_fault_is_named_and_placed),
                                     CONTEXT_TEST(only_tolerant_reading_passes_over_extras),
                                     CONTEXT_TEST(validation_leaves_unresolved_metadata_to_the_verifier),
                                     CONTEXT_TEST(an_overlong_count_wraps_as_in_llvm),
                                     CONTEXT_TEST(work_out_of_proportion_is_over_a_limit),
                                     CONTEXT_TEST(another_llvm_is_refused_by_version)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
