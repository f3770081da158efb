// Compiles small pieces of IR, each set in a compute shader with an output buffer, and looks at the DXIL.
#include "dxilkit/compile.h"

#include "container/container.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>

#define RAW(element) "target(\"dx.RawBuffer\", " element ", 1, 0)"
#define TYPED(element, writable) "target(\"dx.TypedBuffer\", " element ", " writable ", 0, 1)"
#define BIND(name, type, space, first, count, index)                                                         \
  "%" name " = call " type " @llvm.dx.resource.handlefrombinding.tdx." name "(i32 " space ", i32 " first     \
  ", i32 " count ", i32 " index ", ptr @" name ".name)\n"
#define IMPLICIT(name, type, order, count)                                                                   \
  "%" name " = call " type " @llvm.dx.resource.handlefromimplicitbinding.tdx." name "(i32 " order            \
  ", i32 0, i32 " count ", i32 0, ptr @" name ".name)\n"
#define POINTER(name, type)                                                                                  \
  "%" name ".at = call ptr @llvm.dx.resource.getpointer.p0.tdx." name "(" type " %" name ", i32 %id)\n"
#define DECLARE(name, type)                                                                                  \
  "@" name ".name = private constant [2 x i8] c\"" name "\\00\"\n"                                           \
  "declare " type " @llvm.dx.resource.handlefrombinding.tdx." name "(i32, i32, i32, i32, ptr)\n"             \
  "declare " type " @llvm.dx.resource.handlefromimplicitbinding.tdx." name "(i32, i32, i32, i32, ptr)\n"     \
  "declare ptr @llvm.dx.resource.getpointer.p0.tdx." name "(" type ", i32)\n"
#define STORE(name) POINTER(name, RAW("i32")) "store i32 1, ptr %" name ".at\n"
#define FLAG(name) "!llvm.module.flags = !{!9}\n!9 = !{i32 1, !\"" name "\", i32 1}\n"
#define VALIDATOR(minor) "!dx.valver = !{!8}\n!8 = !{i32 1, i32 " #minor "}\n"

// The code has %id and %O.at, a pointer to an i32 at u9. `wanted` lists what the text, or for a case that
// fails its messages, must contain, with | between the items; one that starts with ~ must be absent.
typedef struct Case {
  const char *title, *profile, *code, *rest, *wanted;
  dxk_status status;
  const char *attributes;
} Case;

static dxk_result compile_case(Context *context, const Case *test, bool text) {
  Buffer source = {.context = context};
  buffer_format(
      &source, "define void @main() \"hlsl.shader\"=\"compute\" \"hlsl.numthreads\"=\"4,2,1\" %s {\nentry:\n",
      test->attributes ? test->attributes : "");
  buffer_text(&source, "%id = call i32 @llvm.dx.thread.id(i32 0)\n" BIND("O", RAW("i32"), "0", "9", "1", "0")
                           POINTER("O", RAW("i32")));
  buffer_format(&source, "%s\nret void\n}\n%s\n", test->code, test->rest);
  buffer_text(&source, "declare i32 @llvm.dx.thread.id(i32)\n" DECLARE("O", RAW("i32")));
  return dxk_compile(buffer_as_bytes(&source),
                     &(dxk_compile_options){.profile = test->profile, .text = text});
}

static void check_case(Context *context, const Case *test) {
  dxk_result result = compile_case(context, test, true);
  Buffer seen = {.context = context};
  buffer_append(&seen, result.output.data, result.output.size);
  for (size_t index = 0; index < result.message_count; index++)
    buffer_format(&seen, "%s: %s\n%s\n", result.messages[index].place, result.messages[index].text,
                  result.messages[index].excerpt);
  const char *text = arena_string(&context->arena, buffer_as_string(&seen)).data;
  dxk_status status = result.status;
  dxk_result_free(&result);
  if (status != test->status)
    fail_msg("%s: %s\n%s", test->title, dxk_status_name(status), text);
  for (const char *item = test->wanted; *item;) {
    size_t size = strcspn(item, "|"), absent = *item == '~';
    const char *needle = arena_string(&context->arena, (String){item + absent, size - absent}).data;
    if ((strstr(text, needle) == nullptr) != absent)
      fail_msg("%s: %s \"%s\" in\n%s", test->title, absent ? "unexpected" : "no", needle, text);
    item += size + (item[size] != 0);
  }
}

#define CHECK_ALL(state, cases)                                                                              \
  for (size_t index = 0; index < COUNT_OF(cases); index++)                                                   \
  check_case(*(state), &(cases)[index])

// clang-format off
static void legalises(void **state) {
  static const Case cases[] = {
    {"a two-dimensional array is indexed by 2 * i + 1", "cs_6_0",
     "%p = getelementptr [2 x [2 x float]], ptr addrspace(3) @g, i32 0, i32 %id, i32 1\n"
     "%v = load float, ptr addrspace(3) %p\n store float %v, ptr %O.at",
     "@g = addrspace(3) global [2 x [2 x float]] zeroinitializer",
     "@g = external addrspace(3) global [4 x float]|%3 = shl i32 %2, 1|%4 = add i32 %3, 1|@g, i32 0, i32 %4"},
    {"an all-zero GEP into a constant", "cs_6_0",
     "%p = getelementptr [4 x i32], ptr @t, i32 0, i32 0\n %v = load i32, ptr %p\n store i32 %v, ptr %O.at",
     "@t = private constant [4 x i32] [i32 71, i32 2, i32 3, i32 4]", "i32 0, i32 71, i32 undef"},
    {"a constant table of vectors", "cs_6_0",
     "%p = getelementptr <2 x i32>, ptr @t, i32 %id, i32 1\n %v = load i32, ptr %p\n store i32 %v, ptr %O.at",
     "@t = private constant [2 x <2 x i32>] [<2 x i32> <i32 1, i32 2>, <2 x i32> <i32 3, i32 poison>]",
     "@t = internal constant [4 x i32] [i32 1, i32 2, i32 3, i32 0]"},
    {"freeze becomes its operand", "cs_6_0", "%f = freeze i32 %id\n store i32 %f, ptr %O.at", "",
     "~freeze|i32 %2, i32 0, i32 %2, i32 undef"},
    {"lifetime markers go", "cs_6_6",
     "%a = alloca [4 x i32]\n call void @llvm.lifetime.start.p0(ptr %a)\n %p = getelementptr i32, ptr %a, i32 %id\n"
     "store i32 5, ptr %p\n %v = load i32, ptr %a\n store i32 %v, ptr %O.at\n call void @llvm.lifetime.end.p0(ptr %a)",
     "declare void @llvm.lifetime.start.p0(ptr)\n declare void @llvm.lifetime.end.p0(ptr)",
     "alloca [4 x i32]|~lifetime|~i8* %"},
    {"module flags that LLVM 3.7 lacks go", "cs_6_0", "store i32 1, ptr %O.at",
     "!llvm.module.flags = !{!0}\n !0 = !{i32 7, !\"Dwarf Version\", i32 5}", "~Dwarf|~llvm.module.flags"},
    {"fneg, poison and fast math", "cs_6_0",
     "%f = uitofp i32 %id to float\n %n = fneg reassoc nnan float %f\n %s = fadd float %n, %f\n"
     "%v = insertelement <2 x float> poison, float %s, i32 0\n store <2 x float> %v, ptr %O.at", "",
     "fsub fast float -0.000000e+00|fadd float|~poison|~<2 x"},
    {"narrowed arithmetic wraps without 16-bit types", "cs_6_0",
     "%t = trunc i32 %id to i16\n %m = mul i16 %t, %t\n %z = zext i16 %m to i32\n store i32 %z, ptr %O.at", "",
     "~i16 %|, 65535"},
    {"an exhaustive switch has no return in the middle", "cs_6_0",
     "switch i32 %id, label %never [i32 0, label %a i32 1, label %b]\n never: unreachable\n"
     "a: store i32 3, ptr %O.at\n br label %end\n b: store i32 4, ptr %O.at\n br label %end\n end:", "",
     "~unreachable|i32 0, i32 3,|i32 0, i32 4,"},
    {"hints about control flow", "cs_6_0",
     "br label %loop\n loop: %i = phi i32 [0, %entry], [%n, %loop]\n store i32 %i, ptr %O.at\n %n = add i32 %i, 1\n"
     "%c = icmp ult i32 %n, %id\n br i1 %c, label %loop, label %end, !llvm.loop !0, !hlsl.controlflow.hint !3\n end:",
     "!0 = distinct !{!0, !1, !2}\n !1 = !{!\"llvm.loop.mustprogress\"}\n !2 = !{!\"llvm.loop.unroll.disable\"}\n"
     "!3 = !{!\"hlsl.controlflow.hint\", i32 1}",
     "llvm.loop.unroll.disable|~mustprogress|!\"dx.controlflow.hints\", i32 1"},
    {"ops mixed with intrinsics", "cs_6_0", "%v = call i32 @dx.op.groupId.i32(i32 94, i32 1)\n store i32 %v, ptr %O.at",
     "declare i32 @dx.op.groupId.i32(i32, i32)", "@dx.op.groupId.i32(i32 94, i32 1)|@dx.op.groupId.i32(i32, i32) #"},
  };
  CHECK_ALL(state, cases);
}

static void binds_resources(void **state) {
  static const Case cases[] = {
    {"before 6.6", "cs_6_5", "store i32 1, ptr %O.at", "", "createHandle(i32 57, i8 1, i32 0, i32 9, i1 false)|~annotate"},
    {"from 6.6", "cs_6_6", "store i32 1, ptr %O.at", "",
     "{ i32 9, i32 9, i32 0, i8 1 }, i32 9, i1 false)|%dx.types.ResourceProperties { i32 4108, i32 4 }"},
    {"an unused resource is left out", "cs_6_0", "", "", "~dx.resources"},
    {"implicit bindings take the first gap that fits, in source order", "cs_6_0",
     BIND("A", RAW("i32"), "0", "1", "1", "0") IMPLICIT("C", RAW("i32"), "1", "1") IMPLICIT("B", RAW("i32"), "0", "3")
     IMPLICIT("D", RAW("i32"), "2", "-1") STORE("A") STORE("B") STORE("C") STORE("D") "store i32 1, ptr %O.at",
     DECLARE("A", RAW("i32")) DECLARE("B", RAW("i32")) DECLARE("C", RAW("i32")) DECLARE("D", RAW("i32")),
     "!\"C\", i32 0, i32 0, i32 1|!\"B\", i32 0, i32 2, i32 3|!\"D\", i32 0, i32 10, i32 -1"},
    {"a non-uniform index, through arithmetic", "cs_6_0",
     "%n = call i32 @llvm.dx.resource.nonuniformindex(i32 %id)\n %i = and i32 %n, 3\n"
     BIND("A", RAW("i32"), "2", "4", "4", "%i") STORE("A"),
     DECLARE("A", RAW("i32")) "declare i32 @llvm.dx.resource.nonuniformindex(i32)", ", i1 true)"},
    {"a counter", "cs_6_0", "%c = call i32 @llvm.dx.resource.updatecounter(" RAW("i32") " %O, i8 -1)",
     "declare i32 @llvm.dx.resource.updatecounter(" RAW("i32") ", i8)", "%1, i8 -1)|i32 12, i1 false, i1 true, i1 false"},
    {"a phi of handles", "cs_6_6",
     BIND("A", RAW("i32"), "0", "0", "1", "0") "%c = icmp eq i32 %id, 0\n br i1 %c, label %a, label %b\n a: br label %b\n"
     "b: %B = phi " RAW("i32") " [%A, %entry], [%O, %a]\n" STORE("B"), DECLARE("A", RAW("i32")) DECLARE("B", RAW("i32")),
     "~phi %dx.types.Handle|~select i1 %6, %dx|!\"A\"|!\"O\""},
    {"part of a typed element", "cs_6_0",
     BIND("A", TYPED("<2 x float>", "1"), "0", "0", "1", "0") POINTER("A", TYPED("<2 x float>", "1"))
     "%p = getelementptr i8, ptr %A.at, i32 4\n store float 2.0, ptr %p", DECLARE("A", TYPED("<2 x float>", "1")),
     "bufferLoad.f32|float %4, float 2.000000e+00, float %4, float %4, i8 15"},
    {"overlapping bindings", "cs_6_0", BIND("A", RAW("i32"), "0", "7", "3", "0") STORE("A") "store i32 1, ptr %O.at",
     DECLARE("A", RAW("i32")), "'A' (u7 to u9, space 0) and 'O' (u9, space 0) overlap", DXK_INVALID},
    {"no room after an unbounded array", "cs_6_0",
     BIND("A", RAW("i32"), "0", "0", "-1", "0") IMPLICIT("B", RAW("i32"), "0", "1") STORE("A") STORE("B"),
     DECLARE("A", RAW("i32")) DECLARE("B", RAW("i32")), "no u registers are left in space 0 for 'B'", DXK_INVALID},
  };
  CHECK_ALL(state, cases);
}

#define HALF_CODE "%h = uitofp i32 %id to half\n %s = fadd half %h, %h\n %f = fpext half %s to float\n store float %f, ptr %O.at"
#define COPY_64(change) \
  BIND("A", TYPED("<2 x i64>", "0"), "0", "0", "1", "0") BIND("B", TYPED("<2 x i64>", "1"), "0", "0", "1", "0") \
  POINTER("A", TYPED("<2 x i64>", "0")) POINTER("B", TYPED("<2 x i64>", "1")) \
  "%v = load <2 x i64>, ptr %A.at\n %w = " change "\n store <2 x i64> %w, ptr %B.at"
#define DECLARE_64 DECLARE("A", TYPED("<2 x i64>", "0")) DECLARE("B", TYPED("<2 x i64>", "1"))
#define LOAD_TYPED(element) \
  BIND("A", TYPED(element, "1"), "0", "0", "1", "0") POINTER("A", TYPED(element, "1")) \
  "%v = load i32, ptr %A.at\n store i32 %v, ptr %O.at", DECLARE("A", TYPED(element, "1"))

static void computes_flags(void **state) {
  static const struct {
    Case test;
    uint64_t flags, features;
  } cases[] = {
    {{"a structured buffer", "cs_6_0", "store i32 1, ptr %O.at", ""}, 0x10, 0},
    {{"minimum precision", "cs_6_2", HALF_CODE, ""}, 0x30, 0x10},
    {{"native 16-bit types", "cs_6_2", HALF_CODE, FLAG("dx.nativelowprec")}, 0x800030, 0x40000},
    {{"native 16-bit types, unused", "cs_6_2", "store i32 1, ptr %O.at", FLAG("dx.nativelowprec")}, 0x800010, 0},
    {{"optnone", "cs_6_0", "store i32 1, ptr %O.at", "", .attributes = "noinline optnone"}, 0x11, 0},
    {{"UAVs do not alias from 6.7", "cs_6_7", "store i32 1, ptr %O.at", ""}, 0x200000010, 0},
    {{"unless the module says so", "cs_6_7", "store i32 1, ptr %O.at", FLAG("dx.resmayalias")}, 0x10, 0},
    {{"doubles", "cs_6_0", "%d = load double, ptr %O.at\n %s = fadd double %d, %d\n store double %s, ptr %O.at", ""}, 0x14, 1},
    {{"double division", "cs_6_0", "%d = load double, ptr %O.at\n %s = fdiv double 1.0, %d\n store double %s, ptr %O.at", ""}, 0x54, 0x21},
    {{"wave ops", "cs_6_0", "%v = call i32 @llvm.dx.wave.getlaneindex()\n store i32 %v, ptr %O.at",
      "declare i32 @llvm.dx.wave.getlaneindex()"}, 0x80010, 0x4000},
    {{"more than eight UAVs", "cs_6_0", BIND("A", RAW("i32"), "0", "0", "9", "%id") STORE("A"), DECLARE("A", RAW("i32"))}, 0x8010, 8},
    {{"a typed load of one component", "cs_6_0", LOAD_TYPED("i32")}, 0x10, 0},
    {{"a typed load of several", "cs_6_0", LOAD_TYPED("<2 x i32>")}, 0x2010, 0x800},
    {{"copying int64 leaves none", "cs_6_5", COPY_64("freeze <2 x i64> %v"), DECLARE_64}, 0, 0},
    {{"adding int64", "cs_6_5", COPY_64("add <2 x i64> %v, %v"), DECLARE_64}, 0x100000, 0x8000},
  };
  // clang-format on
  for (size_t index = 0; index < COUNT_OF(cases); index++) {
    Case test = cases[index].test;
    char wanted[64] = "~!{i32 0, i64 ";
    if (cases[index].flags)
      snprintf(wanted, sizeof wanted, "!{i32 0, i64 %llu,", (unsigned long long)cases[index].flags);
    test.wanted = wanted;
    check_case(*state, &test);
    dxk_result result = compile_case(*state, &test, false);
    Container container;
    assert_true(container_read(*state, result.output, &container, &(Problem){}));
    assert_int_equal(load_u64(container_find(&container, PART_SFI0)->data.data), cases[index].features);
    dxk_result_free(&result);
  }
}

static void follows_the_validator_version(void **state) {
  static const struct {
    const char *profile, *rest;
    uint32_t psv_size;
  } cases[] = {{"cs_6_0", VALIDATOR(0), 24}, {"cs_6_0", VALIDATOR(1), 36}, {"cs_6_0", VALIDATOR(5), 36},
               {"cs_6_0", VALIDATOR(6), 48}, {"cs_6_0", VALIDATOR(7), 48}, {"cs_6_0", "", 52},
               {"cs_6_9", VALIDATOR(8), 52}, {"cs_6_0", VALIDATOR(10), 56}};
  for (size_t index = 0; index < COUNT_OF(cases); index++) {
    dxk_result result = compile_case(*state, &(Case){"", cases[index].profile, "", cases[index].rest}, false);
    Container container;
    assert_true(container_read(*state, result.output, &container, &(Problem){}));
    assert_int_equal(load_u32(container_find(&container, PART_PSV0)->data.data), cases[index].psv_size);
    dxk_result_free(&result);
  }
}

// clang-format off
static void writes_metadata(void **state) {
  static const Case cases[] = {
    {"versions", "cs_6_3", "", "", "!0 = !{i32 1, i32 3}|!1 = !{i32 1, i32 8}|!{!\"cs\", i32 6, i32 3}|!{i32 4, i32 2, i32 1}"},
    {"the validator that 6.9 needs", "cs_6_9", "", VALIDATOR(8), "!dx.valver = !{!0}|!0 = !{i32 1, i32 9}"},
    {"a wave size", "cs_6_6", "", "", "i32 11, !|!{i32 32}", .attributes = "\"hlsl.wavesize\"=\"32,0,0\""},
    {"a range of them", "cs_6_8", "", "", "i32 23, !|!{i32 16, i32 64, i32 32}", .attributes = "\"hlsl.wavesize\"=\"16,64,32\""},
    {"a library keeps what it exports", "lib_6_3", "store i32 1, ptr %O.at",
     "define float @f(<2 x float> %v) {\n %x = extractelement <2 x float> %v, i32 1\n ret float %x\n}\n"
     "define hidden void @g() {\n ret void\n}", "define float @f(<2 x float>)|~@g(|createHandleForLib|!{!\"lib\", i32 6, i32 3}"},
  };
  CHECK_ALL(state, cases);
}

static void refuses_clearly(void **state) {
  static const Case cases[] = {
    {"an op that is too new", "cs_6_3", "%sum = call i32 @llvm.dx.dot4add.i8packed(i32 0, i32 %id, i32 %id)",
     "declare i32 @llvm.dx.dot4add.i8packed(i32, i32, i32)",
     "function 'main': the op Dot4AddI8Packed needs shader model 6.4, but the target is 6.3|%sum = call", DXK_UNSUPPORTED},
    {"a missing overload", "cs_6_0", "%s = call double @llvm.sin.f64(double 1.0)", "declare double @llvm.sin.f64(double)",
     "the op Sin does not take double", DXK_UNSUPPORTED},
    {"an unknown intrinsic", "cs_6_0", "call void @llvm.trap()", "declare void @llvm.trap()", "'llvm.trap' has no equivalent", DXK_UNSUPPORTED},
    {"a misdeclared intrinsic", "cs_6_0", "%s = call float @llvm.sin.f32(i32 1)", "declare float @llvm.sin.f32(i32)",
     "declared as float (i32)", DXK_MALFORMED},
    {"an undefined function", "cs_6_0", "call void @f()", "declare void @f()", "'f' is declared but not defined", DXK_UNSUPPORTED},
    {"an undefined variable", "cs_6_0", "%v = load i32, ptr @x\n store i32 %v, ptr %O.at", "@x = external global i32",
     "'x' is used, but is neither defined", DXK_UNSUPPORTED},
    {"a pointer as a number", "cs_6_0", "%n = ptrtoint ptr %O.at to i32\n store i32 %n, ptr %O.at", "", "pointer as a number|%n = ptrtoint", DXK_UNSUPPORTED},
    {"a null pointer", "cs_6_0", "store i32 1, ptr null", "", "refers to no variable or resource", DXK_UNSUPPORTED},
    {"a read-only buffer", "cs_6_0", BIND("A", TYPED("i32", "0"), "0", "0", "1", "0") POINTER("A", TYPED("i32", "0")) "store i32 1, ptr %A.at",
     DECLARE("A", TYPED("i32", "0")), "'A' is read-only", DXK_UNSUPPORTED},
    {"initial values in group-shared memory", "cs_6_0", "%v = load i32, ptr addrspace(3) @g\n store i32 %v, ptr %O.at",
     "@g = addrspace(3) global i32 5", "'g' cannot have an initial value", DXK_UNSUPPORTED},
    {"16-bit types too early", "cs_6_1", "", FLAG("dx.nativelowprec"), "need shader model 6.2", DXK_UNSUPPORTED},
    {"a wave size too early", "cs_6_5", "", "", "needs shader model 6.6", DXK_UNSUPPORTED, "\"hlsl.wavesize\"=\"32,0,0\""},
    {"another stage", "ps_6_0", "", "", "it is a compute shader, but the profile is for a pixel shader", DXK_UNSUPPORTED},
    {"offline linking", "lib_6_x", "", "", "lib_6_x", DXK_UNSUPPORTED},
    {"no such profile", "cs_5_0", "", "", "cs_5_0|6_9", DXK_UNSUPPORTED},
    {"no profile at all", nullptr, "", "", "names no shader model", DXK_UNSUPPORTED},
    {"what the validator refuses is not given out", "cs_6_0", "store i32 1, ptr addrspace(3) @g",
     "@g = addrspace(3) global [9000 x i32] undef", "36000|~define", DXK_INVALID},
  };
  CHECK_ALL(state, cases);
}
// clang-format on

int main() {
  const struct CMUnitTest tests[] = {
      CONTEXT_TEST(legalises),       CONTEXT_TEST(binds_resources),
      CONTEXT_TEST(computes_flags),  CONTEXT_TEST(follows_the_validator_version),
      CONTEXT_TEST(writes_metadata), CONTEXT_TEST(refuses_clearly)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
