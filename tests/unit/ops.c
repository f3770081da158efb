// The table of ops, the functions declared from it, and the shader models that allow each opcode.
#include "bitcode/bitcode.h"
#include "ir/attributes.h"
#include "model/op_calls.h"
#include "support/testing.h"
#include "text/parse.h"
#include "validate/validate.h"

static const uint32_t caps[] = {137, 139, 141, 162, 165, 216, 222, 226, 258, 312};

static IrType first_overload(IrModule *module, Op op) {
  IrType record = ir_identified_struct(module, STRING("record"));
  ir_define_struct(module, record, (IrType[]){IR_I32}, 1, false);
  IrType candidates[] = {IR_VOID,
                         IR_I32,
                         IR_FLOAT,
                         IR_DOUBLE,
                         IR_HALF,
                         IR_I1,
                         record,
                         ir_pointer_to(module, record, 0),
                         ir_vector_type(module, IR_I32, 2),
                         ir_vector_type(module, IR_FLOAT, 2)};
  for (size_t i = 0; i < COUNT_OF(candidates); i++)
    if (op_overload_is_legal(module, op, candidates[i]))
      return candidates[i];
  fail_msg("%s has no overload", op_info(op)->name);
  return 0;
}

static void every_row_is_whole(void **state) {
  assert_int_equal(OP_COUNT, 312);
  for (Op op = 0; op < OP_COUNT; op++) {
    IrModule *module = ir_module_create(*state, IR_DIALECT_DXIL);
    IrType overload = first_overload(module, op);
    IrFunction *function = op_declare(&(OpDeclarations){.module = module}, op, overload);
    assert_non_null(function);
    assert_int_equal(op_overload_of(module, op, function->symbol.type), overload);
    assert_int_equal(op_find(string_from(op_info(op)->name)), op);
    assert_true(op_argument_name(op, op_operand_count(op)).size);
    assert_false(op_argument_name(op, op_operand_count(op) + 1).size);
    assert_true(op_description(op)[0]);
  }
  assert_int_equal(op_find(STRING("threadid")), 93);
  assert_int_equal(op_find(STRING("")), OP_NONE);
}

static void declarations_are_dxcs(void **state) {
  static const struct {
    Op op;
    IrType overload;
    const char *name, *type;
    uint64_t attribute;
  } rows[] = {{OP_SIN, IR_HALF, "dx.op.unary.f16", "half (i32, half)", IR_ATTRIBUTE_BIT(READ_NONE)},
              {OP_BARRIER, IR_VOID, "dx.op.barrier", "void (i32, i32)", IR_ATTRIBUTE_BIT(NO_DUPLICATE)},
              {OP_IGNORE_HIT, IR_VOID, "dx.op.ignoreHit", "void (i32)", IR_ATTRIBUTE_BIT(NO_RETURN)},
              {OP_WAVE_ACTIVE_BALLOT, IR_VOID, "dx.op.waveActiveBallot", "%dx.types.fouri32 (i32, i1)", 0},
              {OP_UNPACK_4X8, IR_I16, "dx.op.unpack4x8.i16", "%dx.types.fouri16 (i32, i8, i32)",
               IR_ATTRIBUTE_BIT(READ_NONE)},
              {OP_CBUFFER_LOAD_LEGACY, IR_HALF, "dx.op.cbufferLoadLegacy.f16",
               "%dx.types.CBufRet.f16.8 (i32, %dx.types.Handle, i32)", IR_ATTRIBUTE_BIT(READ_ONLY)},
              {OP_BUFFER_LOAD, IR_I32, "dx.op.bufferLoad.i32",
               "%dx.types.ResRet.i32 (i32, %dx.types.Handle, i32, i32)", IR_ATTRIBUTE_BIT(READ_ONLY)}};
  IrModule *module = ir_module_create(*state, IR_DIALECT_DXIL);
  OpDeclarations declarations = {.module = module, .native_16_bit = true};
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    IrFunction *function = op_declare(&declarations, rows[i].op, rows[i].overload);
    assert_text_equal(function->symbol.name, rows[i].name);
    assert_string_equal(ir_type_text(module, function->symbol.type), rows[i].type);
    assert_int_equal(ir_attributes(module, function->attributes, IR_SLOT_FUNCTION)->kinds,
                     IR_ATTRIBUTE_BIT(NO_UNWIND) | rows[i].attribute);
  }
  assert_ptr_equal(op_declare(&declarations, OP_COS, IR_HALF), module->functions.items[0]);
  IrFunction *test = op_declare(&declarations, OP_IS_NAN, ir_vector_type(module, IR_FLOAT, 5));
  assert_text_equal(test->symbol.name, "dx.op.isSpecialFloat.v5f32");
  assert_string_equal(ir_type_text(module, test->symbol.type), "<5 x i1> (i32, <5 x float>)");

  ir_add_global(module, STRING("dx.op.discard"), IR_I32, 0);
  assert_null(op_declare(&declarations, OP_DISCARD, IR_VOID));
  assert_message(*state, "@dx.op.discard is already declared");
}

// A compute shader that calls the op with undef operands.
static String shader_calling(Context *context, Op op, unsigned minor) {
  IrModule *module = ir_module_create(context, IR_DIALECT_DXIL);
  const IrFunction *function =
      op_declare(&(OpDeclarations){.module = module}, op, first_overload(module, op));
  const IrTypeInfo *type = ir_type(module, function->symbol.type);
  Buffer text = {.context = context}, parameters = {.context = context}, arguments = {.context = context};
  for (IrType named = IR_FIRST_FREE_TYPE; named < module->types.count; named++) {
    const IrTypeInfo *info = ir_type(module, named);
    if (info->identified)
      buffer_format(
          &text, "%s = type %s\n", ir_type_text(module, named),
          ir_type_text(module, ir_struct_type(module, info->members, (uint32_t)info->count, false)));
  }
  for (uint64_t i = 1; i < type->count; i++) {
    buffer_format(&parameters, ", %s", ir_type_text(module, type->members[i]));
    buffer_format(&arguments, ", %s undef", ir_type_text(module, type->members[i]));
  }
  const char *result = ir_type_text(module, type->element);
  buffer_format(&text,
                "declare %s @%.*s(i32%.*s)\n"
                "define void @main() {\n  call %s @%.*s(i32 %u%.*s)\n  ret void\n}\n"
                "!dx.version = !{!0}\n!dx.valver = !{!0}\n!dx.shaderModel = !{!1}\n!dx.entryPoints = !{!2}\n"
                "!0 = !{i32 1, i32 %u}\n!1 = !{!\"cs\", i32 6, i32 %u}\n"
                "!2 = !{void ()* @main, !\"main\", null, null, !{i32 4, !{i32 4, i32 1, i32 1}}}\n",
                result, SHOW(function->symbol.name), (int)parameters.size,
                parameters.size ? (char *)parameters.data : "", result, SHOW(function->symbol.name),
                (unsigned)op, (int)arguments.size, arguments.size ? (char *)arguments.data : "", minor,
                minor);
  return buffer_as_string(&text);
}

// Whether validating such a shader gives a finding of the rule with the text in it.
static bool is_refused(Op op, unsigned minor, const char *rule, const char *text) {
  Context context;
  context_begin(&context, nullptr);
  Buffer bitcode = {.context = &context};
  IrModule *module = text_parse(&context, shader_calling(&context, op, minor), IR_DIALECT_DXIL);
  assert_context_ok(&context);
  assert_true(bitcode_write(module, &bitcode));
  validate_bitcode(&context, buffer_as_bytes(&bitcode), (ValidateOptions){});
  assert_true(context_ok(&context));
  bool found = false;
  for (uint32_t i = 0; i < context.message_count; i++)
    found |= strcmp(context.messages[i].rule, rule) == 0 && strstr(context.messages[i].text, text);
  context_end(&context);
  return found;
}

static void each_op_starts_at_its_cap(void **state) {
  for (unsigned minor = 0, op = 0; minor < COUNT_OF(caps); minor++) {
    assert_int_equal(op_cap(VERSION(6, minor)), caps[minor]);
    const char *reason = arena_format(&((Context *)*state)->arena, "needs shader model 6.%u,", minor).data;
    for (; op < caps[minor]; op++) {
      if (op_is(op, OP_IS_RESERVED))
        continue;
      if (minor && !is_refused(op, minor - 1, "SM.OPCODE", reason))
        fail_msg("%s is not refused in shader model 6.%u", op_info(op)->name, minor - 1);
      if (is_refused(op, minor, "SM.OPCODE", "needs shader model"))
        fail_msg("%s is refused in shader model 6.%u", op_info(op)->name, minor);
    }
  }
}

static void reserved_opcodes_are_refused_in_every_model(void **) {
  static const struct {
    unsigned first, last;
    const char *was;
  } runs[] = {{226, 237, "WaveMatrix"},
              {259, 261, "block A"},
              {290, 292, "block B"},
              {293, 302, "block C"},
              {305, 308, "cooperative vector"}};
  for (unsigned op = 0, run = 0; op < OP_COUNT; op++) {
    run += run + 1 < COUNT_OF(runs) && op > runs[run].last;
    bool reserved = op >= runs[run].first && op <= runs[run].last;
    assert_int_equal(op_is(op, OP_IS_RESERVED), reserved);
    for (unsigned minor = 0; reserved && minor < COUNT_OF(caps); minor++)
      assert_true(is_refused(op, minor, "INSTR.OPCODERESERVED", runs[run].was));
  }
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(every_row_is_whole), CONTEXT_TEST(declarations_are_dxcs),
                                     CONTEXT_TEST(each_op_starts_at_its_cap),
                                     CONTEXT_TEST(reserved_opcodes_are_refused_in_every_model)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
