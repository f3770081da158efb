// Reading and writing dx.* metadata: what is refused, what is passed over, and what only text can hold.
#include "model/packing.h"
#include "model/sources.h"
#include "package/package.h"
#include "support/samples.h"
#include "text/parse.h"

#define VERSIONS(stage, minor)                                                                               \
  "!dx.version = !{!100}\n!dx.shaderModel = !{!101}\n"                                                       \
  "!100 = !{i32 1, i32 " #minor "}\n!101 = !{!\"" stage "\", i32 6, i32 " #minor "}\n"
#define ENTRY(signatures, resources, properties)                                                             \
  "!dx.entryPoints = !{!102}\n!102 = !{void ()* @main, !\"main\", " signatures ", " resources                \
  ", " properties "}\n"
#define COMPUTE(properties) VERSIONS("cs", 8) ENTRY("null", "null", "!{" properties "}")
#define WITH_UAV(operands) VERSIONS("cs", 0) ENTRY("null", "!{null, !{!{" operands "}}, null, null}", "null")
#define WITH_INPUT(operands) VERSIONS("vs", 0) ENTRY("!{!{!{" operands "}}, null, null}", "null", "null")
#define LIBRARY VERSIONS("lib", 6) "!dx.entryPoints = !{!102}\n!102 = !{null, !\"\", null, null, null}\n"
#define NAMED(name, operands) "!" name " = !{!0}\n!0 = !{" operands "}\n"

typedef struct Case {
  const char *metadata, *message;
} Case;

static bool read_text(Context *context, const char *metadata, Model *model) {
  String text =
      arena_format(&context->arena, "%%S = type { i32 }\ndefine void @main() { ret void }\n%s", metadata);
  IrModule *module = text_parse(context, text, IR_DIALECT_DXIL);
  assert_context_ok(context);
  return model_read(model, module);
}

static void wrong_shapes_are_named(void **) {
  static const Case cases[] = {
      {"", "lacks this named metadata"},
      {VERSIONS("cs", 0), "lacks this named metadata"},
      {VERSIONS("ms", 0), "there is no shader model ms_6_0"},
      {VERSIONS("cs", 0) "!dx.entryPoints = !{}", "must list exactly 1 node, but lists 0"},
      {COMPUTE("") NAMED("dx.valver", "i32 1"), "a version must have 2 operands (major, minor), but has 1"},
      {COMPUTE("i32 23, !{i32 4, i32 8}"),
       "the wave size range must have 3 operands (minimum, maximum, preferred), but has 2"},
      {COMPUTE("i32 4, i32 1"), "the thread count must be a tuple (x, y, z), but is a constant of type i32"},
      {COMPUTE("i32 4, !{i32 1, !\"2\", i32 1}"),
       "operand 1 (y) of the thread count must be an integer, but is a string"},
      {COMPUTE("i32 4"), "must be pairs of a tag and a value, but has 1 operands"},
      {COMPUTE("i32 0, null"), "tag 0 of an entry point's properties has no value"},
      {WITH_UAV("i32 0"), "a UAV must have 11 operands (id, symbol, name,"},
      {WITH_UAV("i32 0, null, !\"\", i32 0, i32 0, i32 1, i32 11, i1 0, i1 0, i1 0, null"),
       "operand 1 (symbol) of a UAV must be a constant, but is null"},
      {WITH_INPUT("i32 0, !\"A\", i8 9, i8 0, null, i8 0, i32 1, i8 4, i32 0, i8 0, null"),
       "an element's semantic indices must be a tuple"},
      {COMPUTE("") NAMED("dx.viewIdState", "[1 x i16] [i16 1]"), "must be an array of i32 numbers"},
      {COMPUTE("") NAMED("dx.rootSignature", "i32 1"), "must be an array of i8 numbers"},
      {LIBRARY NAMED("dx.subobjects", "!\"a\", i32 5"), "there is no subobject kind 5"},
      {LIBRARY NAMED("dx.subobjects", "!\"a\", i32 9, i32 16"),
       "operand 3 (field) of a subobject must be an integer, but is missing"},
      {LIBRARY "!dx.subobjects = !{!0, !0}\n!0 = !{!\"a\", i32 10, i32 1}", "name \"a\" is empty or taken"},
  };
  for (size_t index = 0; index < COUNT_OF(cases); index++) {
    Context context;
    Model model;
    context_begin(&context, nullptr);
    assert_false(read_text(&context, cases[index].metadata, &model));
    assert_int_equal(context.status, DXK_MALFORMED);
    assert_message(&context, cases[index].message);
    context_end(&context);
  }
}

static void unknown_tags_and_bad_annotations_are_passed_over(void **state) {
  static const Case cases[] = {
      {VERSIONS("as", 5) ENTRY("null", "null", "!{i32 0, i64 8}"),
       "!dx.entryPoints, entry point 0: the flag ForceEarlyDepthStencil is for pixel shaders"},
      {COMPUTE("i32 99, i32 1"),
       "!dx.entryPoints, entry point 0: an entry point has no property with tag 99"},
      {VERSIONS("cs", 7) ENTRY("null", "null", "!{i32 23, !{i32 4, i32 8, i32 0}}"),
       "!dx.entryPoints, entry point 0: a wave size range (tag 23) needs shader model 6.8"},
      {VERSIONS("ds", 7) ENTRY("null", "null", "!{i32 2, !{i32 2, i32 3}, i32 7, i32 1}"),
       "!dx.entryPoints, entry point 0: the properties hold the state of more than one stage"},
      {WITH_UAV("i32 0, %S* undef, !\"\", i32 0, i32 0, i32 1, i32 11, i1 0, i1 0, i1 0, !{i32 9, null}"),
       "!dx.entryPoints, UAV 0: a UAV has no tag 9"},
      {COMPUTE("") NAMED("dx.typeAnnotations", "i32 0, %S undef, !{i32 4, !{}, !{}, !{}}"),
       "!dx.typeAnnotations, struct 0: the annotation of %S must have a size and 1 fields, but has 4 "
       "operands"},
      {LIBRARY NAMED("dx.dxrPayloadAnnotations", "i32 0, %S undef, !{!{i32 0, i32 4}}"),
       "!dx.dxrPayloadAnnotations: a payload field's annotation must be tag 0 and a mask within 0x3333"},
  };
  for (size_t index = 0; index < COUNT_OF(cases); index++) {
    Model model;
    assert_true(read_text(*state, cases[index].metadata, &model));
    assert_text_equal(model.passed_over, cases[index].message);
    assert_int_equal(model.annotations.structs.count, 0);
  }
}

static void bit_fields_that_contain_themselves_end(void **state) {
  Model model;
  assert_true(read_text(
      *state,
      COMPUTE("") NAMED("dx.typeAnnotations", "i32 0, %S undef, !{i32 4, !1}") "!1 = !{i32 11, !{!1}}",
      &model));
  assert_int_equal(model.annotations.structs.items[0].fields[0].bit_field_count, 1);
}

static void psv_version_follows_the_validator(void **state) {
  static const uint32_t versions[] = {0, 1, 1, 1, 1, 1, 2, 2, 3, 3, 4};
  Model model;
  assert_true(read_text(*state, COMPUTE(""), &model));
  assert_int_equal(model.validator_version, VERSION(1, 0));
  for (uint32_t minor = 0; minor < COUNT_OF(versions); minor++) {
    Buffer bytes = {.context = *state};
    Psv psv = {};
    model.validator_version = VERSION(1, minor);
    assert_true(package_psv(&model, &bytes) &&
                psv_decode(*state, buffer_as_bytes(&bytes), STAGE_COMPUTE, &psv, nullptr));
    assert_int_equal(psv.version, versions[minor]);
  }
}

static Container read_fixture(Context *context, const char *path, uint32_t part, Model *model) {
  Container container;
  assert_true(container_read(context, test_read_file(context, path), &container, nullptr));
  assert_true(sample_read_model(context, &container, part, model));
  return container;
}

// Writes the model as metadata, reads that, and packages it: the part must be the original's.
static void assert_moves_to_part(Context *context, const Model *model, const Part *original) {
  Model reread;
  Buffer bytes = {.context = context};
  Container container;
  assert_true(model_write(model) && model_read(&reread, model->module));
  assert_true(package_module(&reread, &(PackageOptions){}, &bytes));
  assert_true(container_read(context, buffer_as_bytes(&bytes), &container, nullptr));
  assert_true(bytes_equal(container_find(&container, original->name)->data, original->data));
  assert_true(sample_read_model(context, &container, PART_DXIL, &reread));
  assert_int_equal(reread.subobjects.count + reread.root_signature.size, 0);
}

static void subobjects_pass_through_metadata(void **state) {
  Model model;
  Container container = read_fixture(*state, "fixtures/model/raytracing.dxil", PART_DXIL, &model);
  const Part *rdat = container_find(&container, PART_RDAT);
  assert_true(package_read_subobjects(&model, rdat->data, nullptr));
  assert_int_equal(model.subobjects.count, 7);
  assert_moves_to_part(*state, &model, rdat);
}

static void a_root_signature_passes_through_metadata(void **state) {
  Model model;
  Container container = read_fixture(*state, "fixtures/model/compute.dxil", PART_DXIL, &model);
  model.root_signature = container_find(&container, PART_RTS0)->data;
  assert_moves_to_part(*state, &model, container_find(&container, PART_RTS0));
}

static void sources_are_read_and_stripped(void **state) {
  Model model;
  ModelSources sources;
  Buffer bytes = {.context = *state};
  Container container = read_fixture(*state, "fixtures/model/pixel_debug.dxil", PART_ILDB, &model);
  assert_true(model_read_sources(model.module, &sources));
  assert_text_equal(sources.main_file, "pixel.hlsl");
  assert_true(bytes_equal(string_as_bytes(sources.files[0].text),
                          test_read_file(*state, "fixtures/model/pixel.hlsl")));
  assert_true(package_module(&model, &(PackageOptions){.strip_reflection = true}, &bytes));
  assert_true(container_read(*state, buffer_as_bytes(&bytes), &container, nullptr));
  assert_null(container_find(&container, PART_ILDB));
  assert_true(sample_read_model(*state, &container, PART_DXIL, &model) &&
              model_read_sources(model.module, &sources));
  assert_int_equal(sources.file_count + sources.argument_count, 0);
  assert_null(ir_named_metadata(model.module, STRING("llvm.dbg.cu")));
  assert_int_equal(model.resources[CLASS_SRV].items[0].name.size + model.annotations.structs.count, 0);
}

static void assert_no_room(Context *context, uint8_t semantic, uint32_t rows, const char *message) {
  ModelElement element = {.name = STRING("BIG"),
                          .semantic = semantic,
                          .point = POINT_VERTEX_OUT,
                          .component_type = COMPONENT_F32,
                          .rows = rows,
                          .columns = 3};
  ModelElement elements[] = {element, element, element};
  assert_false(model_pack_signature(context, &(ModelSignature){elements, 3, 3}, PACK_PREFIX_STABLE, true));
  assert_message(context, message);
}

static void a_full_signature_names_the_element(void **state) {
  assert_no_room(*state, SEMANTIC_ARBITRARY, 16,
                 "element 2 (BIG, 16 by 3) does not fit into the signature's 32 rows");
}

static void distances_have_two_rows(void **state) {
  assert_no_room(*state, SEMANTIC_CLIP_DISTANCE, 1,
                 "element 2 (SV_ClipDistance, 1 by 3) does not fit into the two rows");
}

static void semantics_depend_on_the_point(void **) {
  uint32_t index = 0;
  assert_int_equal(semantic_from_spelling(semantic_split(STRING("sv_target12"), &index)), SEMANTIC_TARGET);
  assert_int_equal(index, 12);
  assert_int_equal(semantic_from_spelling(STRING("SV_Nothing")), SEMANTIC_INVALID);
  assert_int_equal(semantic_from_spelling(STRING("S")), SEMANTIC_ARBITRARY);
  assert_int_equal(semantic_at(SEMANTIC_POSITION, POINT_VERTEX_IN), SEMANTIC_ARBITRARY);
  assert_int_equal(semantic_at(SEMANTIC_POSITION, POINT_PIXEL_OUT), SEMANTIC_INVALID);
  assert_int_equal(semantic_interpretation(SEMANTIC_GROUP_ID, POINT_AMPLIFICATION_IN),
                   MEANS_NOT_IN_SIGNATURE);
  assert_int_equal(signature_point(STAGE_HULL, SIGNATURE_INPUT), POINT_HULL_POINT_IN);
  assert_int_equal(signature_point(STAGE_VERTEX, SIGNATURE_PATCH), POINT_INVALID);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(wrong_shapes_are_named),
                                     CONTEXT_TEST(unknown_tags_and_bad_annotations_are_passed_over),
                                     CONTEXT_TEST(bit_fields_that_contain_themselves_end),
                                     CONTEXT_TEST(psv_version_follows_the_validator),
                                     CONTEXT_TEST(subobjects_pass_through_metadata),
                                     CONTEXT_TEST(a_root_signature_passes_through_metadata),
                                     CONTEXT_TEST(sources_are_read_and_stripped),
                                     CONTEXT_TEST(a_full_signature_names_the_element),
                                     CONTEXT_TEST(distances_have_two_rows),
                                     cmocka_unit_test(semantics_depend_on_the_point)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
