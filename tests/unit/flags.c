// Each shader flag follows from its cause, as the validator version has it.
#include "model/flags.h"

#include "support/testing.h"
#include "text/parse.h"

typedef struct Case {
  const char *name;
  const char *code;      // of @main
  const char *functions; // further definitions
  const char *uavs;      // the operands of the list of UAVs
  const char *srvs;
  const char *stage;
  uint32_t model_minor, validator_minor;
  ShaderFlags stated, expected;
  bool may_alias;
} Case;

static const char prelude[] =
    "%H = type { i8* }\n"
    "%Scalar = type { float }\n"
    "%Pair = type { <2 x float> }\n"
    "%Result = type { float, float, float, float, i32 }\n"
    "%Binding = type { i32, i32, i32, i8 }\n"
    "%Properties = type { i32, i32 }\n"
    "@shared = addrspace(3) global i64 undef\n"
    "declare %H @dx.op.createHandle(i32, i8, i32, i32, i1)\n"
    "declare %H @dx.op.createHandleFromBinding(i32, %Binding, i32, i1)\n"
    "declare %H @dx.op.createHandleFromHeap(i32, i32, i1, i1)\n"
    "declare %H @dx.op.annotateHandle(i32, %H, %Properties)\n"
    "declare %Result @dx.op.bufferLoad.f32(i32, %H, i32, i32)\n"
    "declare i64 @dx.op.atomicBinOp.i64(i32, %H, i32, i32, i32, i32, i64)\n"
    "declare %Result @dx.op.sample.f32(i32, %H, %H, float, float, float, float, i32, i32, i32, float)\n"
    "declare i32 @dx.op.waveGetLaneCount(i32)\n"
    "declare float @dx.op.unary.f32(i32, float)\n"
    "declare double @dx.op.tertiary.f64(i32, double, double, double)\n"
    "declare void @foreign(double)\n";

#define UAV(type, size, kind, ordered)                                                                       \
  "!{i32 0, %" #type "* undef, !\"\", i32 0, i32 0, i32 " #size ", i32 " #kind ", i1 0, i1 0, i1 " #ordered  \
  ", null}"
#define TYPED_UAV(type) UAV(type, 1, 10, 0)
#define SRV(kind) "!{i32 0, %Pair* undef, !\"\", i32 0, i32 0, i32 1, i32 " #kind ", i32 0, null}"
#define HANDLE(resource_class)                                                                               \
  "%h = call %H @dx.op.createHandle(i32 57, i8 " #resource_class ", i32 0, i32 0, i1 0)\n"
#define LOAD(handle) "call %Result @dx.op.bufferLoad.f32(i32 68, %H %" #handle ", i32 0, i32 0)\n"
#define SAMPLE(offset, clamp)                                                                                \
  "%n = add i32 1, 1\n"                                                                                      \
  "call %Result @dx.op.sample.f32(i32 60, %H undef, %H undef, float 0.0, float 0.0, float 0.0, float 0.0, "  \
  "i32 0, i32 " offset ", i32 0, float " clamp ")\n"
#define ATOMIC(kind)                                                                                         \
  "%a = call %H @dx.op.annotateHandle(i32 216, %H %h, %Properties {i32 " #kind ", i32 0})\n"                 \
  "call i64 @dx.op.atomicBinOp.i64(i32 78, %H %a, i32 0, i32 0, i32 0, i32 0, i64 1)\n"
#define DERIVATIVE "call float @dx.op.unary.f32(i32 83, float 1.0)\n"

static const Case cases[] = {
    {"nothing", .expected = 0},
    {"double", "fadd double 1.0, 2.0", .expected = FLAG_BIT(DOUBLES)},
    {"double division", "fdiv double 1.0, 2.0", .expected = FLAG_BIT(DOUBLES) | FLAG_BIT(DOUBLE_EXTENSIONS)},
    {"double to integer", "fptosi double 1.0 to i32",
     .expected = FLAG_BIT(DOUBLES) | FLAG_BIT(DOUBLE_EXTENSIONS)},
    {"fma", "call double @dx.op.tertiary.f64(i32 47, double 1.0, double 1.0, double 1.0)",
     .expected = FLAG_BIT(DOUBLES) | FLAG_BIT(DOUBLE_EXTENSIONS)},
    {"a double that is only passed on", "call void @foreign(double 1.0)", .expected = 0},
    {"int64 operand", "trunc i64 1 to i32", .expected = FLAG_BIT(INT64)},
    {"an i64 index of a vector", "extractelement <2 x float> undef, i64 1", .expected = 0},
    {"half", "fadd half 0xH3C00, 0xH3C00", .expected = FLAG_BIT(LOW_PRECISION)},
    {"native i16", "add i16 1, 1", .stated = FLAG_BIT(NATIVE_LOW_PRECISION),
     .expected = FLAG_BIT(LOW_PRECISION) | FLAG_BIT(NATIVE_LOW_PRECISION)},
    {"chosen flags stay and others go", .stated = FLAGS_CHOSEN | FLAG_BIT(INT64), .expected = FLAGS_CHOSEN},
    {"wave op", "call i32 @dx.op.waveGetLaneCount(i32 112)", .expected = FLAG_BIT(WAVE_OPS)},
    {"raw buffer", .srvs = SRV(11), .expected = FLAG_BIT(RAW_AND_STRUCTURED_BUFFERS)},
    {"structured buffer", .uavs = UAV(Pair, 1, 12, 0), .expected = FLAG_BIT(RAW_AND_STRUCTURED_BUFFERS)},
    {"rasterizer-ordered", .uavs = UAV(Pair, 1, 10, 1), .expected = FLAG_BIT(ROVS)},
    {"eight UAVs", .uavs = UAV(Pair, 8, 10, 0), .expected = 0},
    {"nine UAVs", .uavs = UAV(Pair, 9, 10, 0), .expected = FLAG_BIT(64_UAVS)},
    {"an array is one UAV before 1.6", .uavs = UAV(Pair, 9, 10, 0), .validator_minor = 5, .expected = 0},
    {"vertex UAV", .uavs = TYPED_UAV(Pair), .stage = "vs", .expected = FLAG_BIT(UAVS_AT_EVERY_STAGE)},
    {"mesh UAV", .uavs = TYPED_UAV(Pair), .stage = "ms", .model_minor = 5, .expected = 0},
    {"mesh UAV before 1.8", .uavs = TYPED_UAV(Pair), .stage = "ms", .model_minor = 5, .validator_minor = 7,
     .expected = FLAG_BIT(UAVS_AT_EVERY_STAGE)},
    {"load of two components", HANDLE(1) LOAD(h), .uavs = TYPED_UAV(Pair),
     .expected = FLAG_BIT(TYPED_UAV_LOADS)},
    {"load of one component", HANDLE(1) LOAD(h), .uavs = TYPED_UAV(Scalar), .expected = 0},
    {"load from an SRV", HANDLE(0) LOAD(h), .uavs = TYPED_UAV(Pair), .srvs = SRV(10), .expected = 0},
    {"load through a select", HANDLE(1) "%s = select i1 1, %H %h, %H undef\n" LOAD(s),
     .uavs = TYPED_UAV(Pair), .expected = FLAG_BIT(TYPED_UAV_LOADS)},
    {"load through a cycle",
     "br label %b\nb: %p = phi %H [%p, %b], [undef, %0]\n" LOAD(p) "br i1 0, label %b, label %c\nc:",
     .uavs = TYPED_UAV(Pair), .expected = 0},
    {"used UAV in 6.7", HANDLE(1), .uavs = TYPED_UAV(Pair), .model_minor = 7,
     .expected = FLAG_BIT(RESOURCES_MAY_NOT_ALIAS)},
    {"used UAV in 6.6", HANDLE(1), .uavs = TYPED_UAV(Pair), .model_minor = 6, .expected = 0},
    {"used UAV that may alias", HANDLE(1), .uavs = TYPED_UAV(Pair), .model_minor = 7, .may_alias = true,
     .expected = FLAG_BIT(DISABLE_MATH_REFACTORING)},
    {"used raw UAV that may alias", HANDLE(1), .uavs = UAV(Pair, 1, 11, 0), .model_minor = 7,
     .may_alias = true, .expected = FLAG_BIT(RAW_AND_STRUCTURED_BUFFERS)},
    {"unused UAV that may alias", .uavs = TYPED_UAV(Pair), .model_minor = 7, .may_alias = true,
     .expected = 0},
    {"unused UAV", .uavs = TYPED_UAV(Pair), .model_minor = 7, .expected = 0},
    {"unused UAV before 1.8", .uavs = TYPED_UAV(Pair), .model_minor = 7, .validator_minor = 7,
     .expected = FLAG_BIT(RESOURCES_MAY_NOT_ALIAS)},
    {"clamped level", SAMPLE("0", "1.0"), .expected = FLAG_BIT(TILED_RESOURCES)},
    {"clamp of zero", SAMPLE("0", "0.0"), .expected = 0},
    {"clamped level before 1.8", SAMPLE("0", "1.0"), .validator_minor = 7, .expected = 0},
    {"computed offset", SAMPLE("%n", "undef"), .expected = FLAG_BIT(ADVANCED_TEXTURE_OPS)},
    {"group-shared atomic", "atomicrmw add i64 addrspace(3)* @shared, i64 1 seq_cst",
     .expected = FLAG_BIT(INT64) | FLAG_BIT(ATOMIC64_ON_GROUP_SHARED)},
    {"typed atomic",
     "%h = call %H @dx.op.createHandleFromBinding(i32 217, %Binding {i32 0, i32 0, i32 0, i8 1}, i32 0, i1 "
     "0)\n" ATOMIC(4106),
     .uavs = TYPED_UAV(Scalar), .expected = FLAG_BIT(INT64) | FLAG_BIT(ATOMIC64_ON_TYPED)},
    {"heap atomic", "%h = call %H @dx.op.createHandleFromHeap(i32 218, i32 0, i1 0, i1 0)\n" ATOMIC(4107),
     .expected = FLAG_BIT(INT64) | FLAG_BIT(ATOMIC64_ON_HEAP) | FLAG_BIT(RESOURCE_HEAP)},
    {"sampler heap", "call %H @dx.op.createHandleFromHeap(i32 218, i32 0, i1 1, i1 0)",
     .expected = FLAG_BIT(SAMPLER_HEAP)},
    {"compute derivative", DERIVATIVE, .expected = 0},
    {"mesh derivative in a callee", "call void @callee()", "define void @callee() {" DERIVATIVE "ret void }",
     .stage = "ms", .model_minor = 6, .expected = FLAG_BIT(DERIVATIVES_IN_MESH)},
};

static const char *or_else(const char *text, const char *otherwise) {
  return text ? text : otherwise;
}

static void read_case(Context *context, const Case *test, Model *model) {
  String text = arena_format(
      &context->arena,
      "%s%s\ndefine void @main() {\n%s\nret void\n}\n"
      "!dx.version = !{!0}\n!dx.valver = !{!1}\n!dx.shaderModel = !{!2}\n!dx.entryPoints = !{!3}\n"
      "!0 = !{i32 1, i32 %u}\n!1 = !{i32 1, i32 %u}\n!2 = !{!\"%s\", i32 6, i32 %u}\n"
      "!3 = !{void ()* @main, !\"main\", null, !{!{%s}, !{%s}, null, null}, null}\n",
      prelude, or_else(test->functions, ""), or_else(test->code, ""), test->model_minor,
      test->validator_minor ? test->validator_minor : 9, or_else(test->stage, "cs"), test->model_minor,
      or_else(test->srvs, ""), or_else(test->uavs, ""));
  IrModule *module = text_parse(context, text, IR_DIALECT_DXIL);
  assert_context_ok(context);
  assert_true(model_read(model, module));
  model->flags = test->stated;
  model->resources_may_alias = test->may_alias;
}

static void each_flag_follows_from_its_cause(void **state) {
  for (size_t index = 0; index < COUNT_OF(cases); index++) {
    Model model;
    read_case(*state, &cases[index], &model);
    assert_true(model_update_flags(&model));
    if (model.flags != cases[index].expected)
      fail_msg("%s: flags 0x%llx", cases[index].name, (unsigned long long)model.flags);
  }
}

static FunctionNeeds needs_of_main(Context *context, uint32_t validator_minor) {
  Case recursive = {.code = "call void @outer()",
                    .functions = "define void @outer() { call void @inner() ret void }\n"
                                 "define void @inner() {" DERIVATIVE
                                 "fadd double 1.0, 1.0 call void @outer() ret void }",
                    .validator_minor = validator_minor};
  Model model;
  ModelAnalysis analysis;
  read_case(context, &recursive, &model);
  assert_true(model_analyse(&model, &analysis));
  assert_int_equal(analysis.flags, FLAG_BIT(DOUBLES));
  return analysis.functions[model_entry(&model)->function->symbol.index];
}

static void needs_pass_through_calls_from_validator_1_8(void **state) {
  FunctionNeeds needs = needs_of_main(*state, 8);
  assert_int_equal(needs.flags, FLAG_BIT(DOUBLES) | FLAG_BIT(USES_DERIVATIVES));
  assert_int_equal(needs.shader_model, VERSION(6, 6));
  assert_int_equal(needs.stages, STAGE_BIT(COMPUTE));
  needs = needs_of_main(*state, 7);
  assert_int_equal(needs.flags, 0);
  assert_int_equal(needs.shader_model, VERSION(6, 0));
}

static void low_precision_is_one_feature_or_the_other(void **) {
  assert_int_equal(shader_features(FLAG_BIT(LOW_PRECISION)), 0x10);
  assert_int_equal(shader_features(FLAG_BIT(LOW_PRECISION) | FLAG_BIT(NATIVE_LOW_PRECISION)), 0x40000);
  assert_int_equal(shader_features(FLAG_BIT(NATIVE_LOW_PRECISION)), 0);
}

static void every_feature_bit_has_one_flag(void **) {
  for (unsigned bit = 0; bit <= 32; bit++) {
    const ShaderFlagInfo *info = shader_feature_info(bit);
    assert_non_null(info);
    assert_ptr_equal(shader_flag_info(info->bit), info);
  }
  assert_null(shader_feature_info(33));
  assert_int_equal(shader_feature_info(27)->bit, FLAG_RESERVED);
  assert_int_equal(shader_features(FLAG_BIT(SAMPLE_COMPARE_GRADIENT_OR_BIAS)), 0x80000000);
  assert_int_equal(shader_features(FLAG_BIT(EXTENDED_COMMAND_INFO)), 0x100000000);
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(each_flag_follows_from_its_cause),
                                     CONTEXT_TEST(needs_pass_through_calls_from_validator_1_8),
                                     cmocka_unit_test(low_precision_is_one_feature_or_the_other),
                                     cmocka_unit_test(every_feature_bit_has_one_flag)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
