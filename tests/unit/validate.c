// Validation and signing of containers through the public API. The rules on modules are in rules.c.
#include "dxilkit/validate.h"
#include "bitcode/bitcode.h"
#include "container/root_signature.h"
#include "dxilkit/explain.h"
#include "ir/metadata.h"
#include "support/failing_allocator.h"
#include "support/testing.h"
#include "text/parse.h"
#include "text/print.h"

#include <stdlib.h>

static Container load(Context *context, const char *name) {
  Container container = CONTAINER_EMPTY;
  const char *path = arena_format(&context->arena, "fixtures/model/%s.dxil", name).data;
  assert_true(container_read(context, test_read_file(context, path), &container, nullptr));
  return container;
}

static Buffer written(Context *context, const Container *container) {
  Buffer bytes = {.context = context};
  assert_true(container_write(container, &bytes));
  return bytes;
}

static Buffer copy_of(Context *context, Bytes bytes) {
  return (Buffer){context, arena_copy(&context->arena, bytes.data, bytes.size, 1), bytes.size, bytes.size};
}

// Frees the result. With a rule, some message of that rule must have `text` in its text or place.
static void expect(dxk_result result, dxk_status status, const char *rule, const char *text) {
  bool found = !rule;
  for (size_t index = 0; rule && index < result.message_count; index++) {
    const dxk_message *message = &result.messages[index];
    found |=
        strcmp(message->rule, rule) == 0 && (strstr(message->text, text) || strstr(message->place, text));
  }
  for (size_t index = 0; (!found || result.status != status) && index < result.message_count; index++)
    print_error("%s %s: %s\n", result.messages[index].rule, result.messages[index].place,
                result.messages[index].text);
  dxk_result_free(&result);
  assert_int_equal(result.status, status);
  assert_true(found);
}

// Validation and both ways of signing agree, and a container that fails is left as it was.
static void expect_verdict(Context *context, const Container *container, dxk_status status, const char *rule,
                           const char *text) {
  Buffer bytes = written(context, container);
  expect(dxk_validate(buffer_as_bytes(&bytes), nullptr), status, rule, text);
  expect(dxk_sign(buffer_as_bytes(&bytes), nullptr), status, nullptr, nullptr);
  expect(dxk_sign_in_place(bytes.data, bytes.size, nullptr), status, nullptr, nullptr);
  assert_int_equal(digest_state(buffer_as_bytes(&bytes)), status == DXK_OK ? DIGEST_MATCHES : DIGEST_ZERO);
}

static void signs_with_the_digest_that_dxc_wrote(void **state) {
  static const char *const names[] = {"amplification", "compute",
                                      "domain",        "geometry",
                                      "graph",         "hull",
                                      "mesh",          "pixel",
                                      "pixel_debug",   "pixel_validator_1_0",
                                      "raytracing",    "raytracing_validator_1_6",
                                      "vertex",        "vertex_validator_1_4"};
  for (size_t index = 0; index < COUNT_OF(names); index++) {
    Container container = load(*state, names[index]);
    Buffer bytes = copy_of(*state, container.bytes);
    memset(bytes.data + CONTAINER_DIGEST_OFFSET, 0x5A, MD5_SIZE);
    expect(dxk_validate(container.bytes, &(dxk_validate_options){.strict = true}), DXK_OK, nullptr, nullptr);
    dxk_result result = dxk_sign(buffer_as_bytes(&bytes), nullptr);
    assert_true(bytes_equal(result.output, container.bytes));
    dxk_result_free(&result);
  }
}

static void judges_the_stored_digest(void **state) {
  static const char *const kinds[] = {"zero", "bypass", "preview"};
  Buffer copy = copy_of(*state, load(*state, "compute").bytes);
  Bytes bytes = buffer_as_bytes(&copy);
  copy.data[CONTAINER_DIGEST_OFFSET] ^= 1;
  expect(dxk_validate(bytes, nullptr), DXK_INVALID, "DXK.DIGEST", "stored digest");
  expect(dxk_validate(bytes, &(dxk_validate_options){.errors_only = true}), DXK_INVALID, nullptr, nullptr);
  expect(dxk_validate(bytes, &(dxk_validate_options){.ignore_digest = true}), DXK_OK, nullptr, nullptr);
  for (int fill = 0; fill < 3; fill++) {
    memset(copy.data + CONTAINER_DIGEST_OFFSET, fill, MD5_SIZE);
    expect(dxk_validate(bytes, nullptr), DXK_OK, "DXK.UNSIGNED", kinds[fill]);
    expect(dxk_validate(bytes, &(dxk_validate_options){.strict = true}), DXK_INVALID, "DXK.UNSIGNED",
           kinds[fill]);
  }
}

static void checks_which_parts_there_are(void **state) {
  Context *context = *state;
  static const struct {
    const char *fixture;
    uint32_t dropped, added;
    const char *rule, *text;
  } cases[] = {{"pixel", PART_DXIL, 0, "CONTAINER.PARTMISSING", "DXIL"},
               {"pixel", PART_SFI0, 0, "CONTAINER.PARTMISSING", "SFI0"},
               {"hull", PART_PSG1, 0, "CONTAINER.PARTMISSING", "PSG1"},
               {"graph", PART_RDAT, 0, "CONTAINER.PARTMISSING", "RDAT"},
               {"pixel", 0, PART_SFI0, "CONTAINER.PARTREPEATED", "SFI0"},
               {"pixel", 0, PART_PSG1, "CONTAINER.PARTMATCHES", "only hull"},
               {"pixel", 0, FOURCC('N', 'O', 'P', 'E'), "CONTAINER.PARTINVALID", "NOPE"},
               {"graph", 0, PART_PSV0, "CONTAINER.PARTINVALID", "PSV0"},
               {"pixel", PART_HASH, PART_HASH, "CONTAINER.PARTINVALID", "HASH"},
               {"graph", PART_VERS, PART_VERS, "CONTAINER.PARTINVALID", "VERS"},
               {"graph", PART_RDAT, PART_RDAT, "CONTAINER.PARTMATCHES", "RDAT"},
               {"pixel", PART_STAT, PART_PRIV, nullptr, nullptr}};
  for (size_t index = 0; index < COUNT_OF(cases); index++) {
    Container container = load(context, cases[index].fixture);
    container_remove(&container, cases[index].dropped);
    if (cases[index].added)
      container_add(context, &container, cases[index].added, string_as_bytes(STRING("12345678")));
    expect_verdict(context, &container, cases[index].rule ? DXK_INVALID : DXK_OK, cases[index].rule,
                   cases[index].text);
  }
}

static void names_the_field_that_differs(void **state) {
  Context *context = *state;
  static const struct {
    const char *fixture;
    uint32_t part, offset;
    uint8_t flipped;
    dxk_status status;
    const char *rule, *text;
  } cases[] = {
      {"compute", PART_SFI0, 1, 0x02, DXK_INVALID, "CONTAINER.PARTMATCHES", "StencilRef (0x200) is set"},
      {"vertex", PART_ISG1, 16, 0x40, DXK_INVALID, "CONTAINER.PARTMATCHES", "Index is 64"},
      {"compute", PART_PSV0, 41, 0x10, DXK_INVALID, "CONTAINER.CONTENTMATCHES", "NumThreadsX"},
      {"compute", PART_PSV0, 5, 0x01, DXK_INVALID, "CONTAINER.CONTENTMATCHES", "byte 5 is 0x01"},
      {"compute", PART_PSV0, 1, 0x40, DXK_INVALID, "CONTAINER.CONTENTINVALID", "PSV0"},
      {"compute", PART_PSV0, 52, 0x03, DXK_INVALID, "CONTAINER.UNUSEDITEMINTABLE", "offset 1"},
      {"compute", PART_DXIL, 0, 0x10, DXK_INVALID, "SM.PROGRAMVERSION", "header says shader model 7."},
      {"compute", PART_DXIL, 8, 0x01, DXK_MALFORMED, "CONTAINER.CONTENTINVALID", ""},
      {"compute", PART_DXIL, 24, 0x01, DXK_MALFORMED, "BITCODE.VALID", "DXIL"},
      {"pixel_debug", PART_ILDB, 24, 0x01, DXK_MALFORMED, "BITCODE.VALID", "ILDB"}};
  for (size_t index = 0; index < COUNT_OF(cases); index++) {
    Container container = load(context, cases[index].fixture);
    Buffer part = copy_of(context, container_find(&container, cases[index].part)->data);
    part.data[cases[index].offset] ^= cases[index].flipped;
    container_set(context, &container, cases[index].part, buffer_as_bytes(&part));
    expect_verdict(context, &container, cases[index].status, cases[index].rule, cases[index].text);
  }
}

static Psv psv_of(Context *context, const Container *container) {
  Psv psv;
  assert_true(psv_decode(context, container_find(container, PART_PSV0)->data, 0, &psv, nullptr));
  return psv;
}

static void set_psv(Context *context, Container *container, const Psv *psv) {
  Buffer part = {.context = context};
  psv_encode(psv, &part);
  container_set(context, container, PART_PSV0, buffer_as_bytes(&part));
}

static void takes_the_strings_of_psv0_in_any_order(void **state) {
  Context *context = *state;
  Container container = load(context, "vertex");
  Psv psv = psv_of(context, &container);
  Pool strings = {.bytes.context = context};
  pool_add_string(&strings, STRING(""), true);
  psv.info.entry_name_offset = pool_add_string(&strings, psv.entry_name, true);
  for (unsigned kind = PSV_SIGNATURES; kind--;)
    for (uint32_t index = psv.info.element_counts[kind]; index--;)
      psv.elements[kind][index].name_offset = pool_add_string(&strings, psv.elements[kind][index].name, true);
  buffer_align(&strings.bytes, 4);
  assert_false(bytes_equal(psv.strings, buffer_as_bytes(&strings.bytes)));
  psv.strings = buffer_as_bytes(&strings.bytes);
  set_psv(context, &container, &psv);
  expect_verdict(context, &container, DXK_OK, nullptr, nullptr);
  psv.elements[PSV_INPUT][0].name_offset = 4000;
  set_psv(context, &container, &psv);
  expect_verdict(context, &container, DXK_INVALID, "CONTAINER.CONTENTINVALID", "SigInputElements[0].Name");
}

static Program program_of(Context *context, const Container *container, uint32_t part) {
  Program program;
  assert_true(program_decode(context, container_find(container, part), &program, nullptr));
  return program;
}

static void set_program(Context *context, Container *container, const Program *program) {
  Buffer part = {.context = context};
  program_encode(program, &part);
  container_set(context, container, PART_DXIL, buffer_as_bytes(&part));
}

// Replaces every occurrence of `old` in the text of the DXIL part's module with text of the same length.
static void edit_module(Context *context, Container *container, const char *old, const char *replacement) {
  Program program = program_of(context, container, PART_DXIL);
  Buffer text = {.context = context}, bitcode = {.context = context};
  assert_true(text_print(bitcode_read(context, program.bitcode, nullptr, 0), nullptr, &text));
  char *edited = (char *)arena_string(&context->arena, buffer_as_string(&text)).data;
  assert_non_null(strstr(edited, old));
  for (char *at = edited; (at = strstr(at, old)); at++)
    memcpy(at, replacement, strlen(old)); // NOLINT(bugprone-not-null-terminated-result)
  assert_true(bitcode_write(text_parse(context, string_from(edited), IR_DIALECT_DXIL), &bitcode));
  program.bitcode = buffer_as_bytes(&bitcode);
  set_program(context, container, &program);
}

static void set_validator(Context *context, Container *container, uint32_t minor) {
  Program program = program_of(context, container, PART_DXIL);
  Buffer bitcode = {.context = context};
  IrModule *module = bitcode_read(context, program.bitcode, nullptr, 0);
  IrMetadata numbers[] = {ir_md_integer(module, IR_I32, 1), ir_md_integer(module, IR_I32, minor)};
  ir_set_named_metadata(module, STRING("dx.valver"), (IrMetadata[]){ir_md_tuple(module, numbers, 2)}, 1);
  assert_true(bitcode_write(module, &bitcode));
  program.bitcode = buffer_as_bytes(&bitcode);
  set_program(context, container, &program);
}

static void validator_1_10_takes_psv0_versions_3_and_4(void **state) {
  Context *context = *state;
  Container container = load(context, "vertex");
  set_validator(context, &container, 10);
  expect_verdict(context, &container, DXK_OK, nullptr, nullptr);
  Psv psv = psv_of(context, &container);
  psv.version = 4;
  psv.info_size = psv_begin(4, 0).info_size;
  set_psv(context, &container, &psv);
  expect_verdict(context, &container, DXK_OK, nullptr, nullptr);
  set_validator(context, &container, 9);
  expect_verdict(context, &container, DXK_INVALID, "CONTAINER.CONTENTMATCHES",
                 "56 bytes, but validator 1.9 calls for 52");
}

static void dependency_counts_must_fit(void **state) {
  static const char *const cases[][2] = {{"[i32 5, i32 4,", "too short for its own counts"},
                                         {"[i32 9, i32 4,", "counts more inputs than their signature has"}};
  for (size_t index = 0; index < COUNT_OF(cases); index++) {
    Container container = load(*state, "hull");
    edit_module(*state, &container, "[i32 4, i32 4,", cases[index][0]);
    expect_verdict(*state, &container, DXK_INVALID, "CONTAINER.CONTENTMATCHES", cases[index][1]);
  }
}

static void says_when_only_newer_checks_fail(void **state) {
  Context *context = *state;
  Container container = load(context, "vertex");
  set_validator(context, &container, 7);
  Buffer bytes = written(context, &container);
  digest_compute(buffer_as_bytes(&bytes), bytes.data + CONTAINER_DIGEST_OFFSET);
  expect(dxk_validate(buffer_as_bytes(&bytes), nullptr), DXK_INVALID, "DXK.OLDERVALIDATOR",
         "correctly signed");
  container_remove(&container, PART_SFI0);
  bytes = written(context, &container);
  dxk_result result = dxk_validate(buffer_as_bytes(&bytes), nullptr);
  for (size_t index = 0; index < result.message_count; index++)
    assert_string_not_equal(result.messages[index].rule, "DXK.OLDERVALIDATOR");
  dxk_result_free(&result);
}

static void gives_the_source_line(void **state) {
  Context *context = *state;
  Container container = load(context, "pixel_debug");
  edit_module(context, &container, "(i32 5, i32 0,", "(i32 5, i32 9,");
  expect_verdict(context, &container, DXK_INVALID, "INSTR.OPCONSTRANGE", "pixel.hlsl:");
  dxk_validate_options options = {.debug_bitcode = program_of(context, &container, PART_ILDB).bitcode};
  container_remove(&container, PART_ILDB);
  Buffer bytes = written(context, &container);
  expect(dxk_validate(buffer_as_bytes(&bytes), &options), DXK_INVALID, "INSTR.OPCONSTRANGE", "pixel.hlsl:");
}

static void refuses_preview_and_offline_models_by_name(void **state) {
  Context *context = *state;
  Container container = load(context, "graph_offline");
  expect_verdict(context, &container, DXK_UNSUPPORTED, "", "lib_6_x");
  container = load(context, "compute");
  Program program = program_of(context, &container, PART_DXIL);
  program.minor = 10;
  set_program(context, &container, &program);
  expect_verdict(context, &container, DXK_UNSUPPORTED, "", "6.10");
}

static void set_root_signature(Context *context, Container *container, const char *text, uint32_t version) {
  RootSignature signature;
  Buffer part = {.context = context};
  assert_true(root_signature_parse(context, string_from(text), version, &signature));
  root_signature_encode(&signature, &part);
  container_set(context, container, PART_RTS0, buffer_as_bytes(&part));
}

static void checks_root_signatures_alone_and_against_the_shader(void **state) {
  Context *context = *state;
  const char *rule = "CONTAINER.ROOTSIGNATUREINCOMPATIBLE";
  dxk_validate_options narrow = {.scope = DXK_VALIDATE_ROOT_SIGNATURE};
  Container alone = CONTAINER_EMPTY, shader = load(context, "compute");
  set_root_signature(context, &alone, "CBV(b0), CBV(b0)", ROOT_VERSION_1_1);
  expect_verdict(context, &alone, DXK_INVALID, rule, "b0");
  set_root_signature(context, &alone, "CBV(b0)", ROOT_VERSION_1_2);
  expect_verdict(context, &alone, DXK_OK, nullptr, nullptr);
  Buffer bytes = written(context, &alone);
  expect(dxk_validate(buffer_as_bytes(&bytes), &narrow), DXK_INVALID, rule, "1.2");
  set_root_signature(context, &shader, "CBV(b99)", ROOT_VERSION_1_1);
  expect_verdict(context, &shader, DXK_INVALID, rule, "");
}

static void a_root_signature_check_never_signs_a_bad_program(void **state) {
  Context *context = *state;
  dxk_validate_options narrow = {.scope = DXK_VALIDATE_ROOT_SIGNATURE};
  Container shader = load(context, "hull");
  set_root_signature(context, &shader,
                     "DescriptorTable(CBV(b0, numDescriptors = 99), SRV(t0, numDescriptors = 99))",
                     ROOT_VERSION_1_1);
  expect_verdict(context, &shader, DXK_OK, nullptr, nullptr);
  edit_module(context, &shader, "dxil-ms-dx", "dxil-ms-xd");
  Buffer bytes = written(context, &shader);
  expect(dxk_validate(buffer_as_bytes(&bytes), &narrow), DXK_OK, nullptr, nullptr);
  expect(dxk_sign(buffer_as_bytes(&bytes), &narrow), DXK_INVALID, "META.TARGET", "dxil-ms-xd");
}

static void validates_bare_bitcode_and_refuses_misuse(void **state) {
  Container container = load(*state, "mesh");
  Bytes bitcode = program_of(*state, &container, PART_DXIL).bitcode;
  dxk_validate_options module = {.scope = DXK_VALIDATE_MODULE};
  expect(dxk_validate(bitcode, &module), DXK_OK, nullptr, nullptr);
  expect(dxk_validate(bitcode, nullptr), DXK_MALFORMED, nullptr, nullptr);
  expect(dxk_sign(bitcode, &module), DXK_MISUSE, nullptr, nullptr);
  expect(dxk_validate((Bytes){nullptr, 1}, nullptr), DXK_MISUSE, nullptr, nullptr);
  expect(dxk_validate(bitcode, &(dxk_validate_options){.scope = (dxk_validate_scope)3}), DXK_MISUSE, nullptr,
         nullptr);
  expect(dxk_sign((Bytes){nullptr, 0}, nullptr), DXK_MALFORMED, nullptr, nullptr);
  expect(dxk_explain((Bytes){nullptr, 0}, nullptr), DXK_INVALID, nullptr, nullptr);
}

static void a_lack_of_memory_is_no_verdict(void **state) {
  static const char *const names[] = {"pixel_debug", "hull", "raytracing", "graph"};
  for (size_t index = 0; index < 2 * COUNT_OF(names); index++) {
    Container container = load(*state, names[index / 2]);
    if (index % 2)
      edit_module(*state, &container, "dxil-ms-dx", "dxil-ms-xd");
    Buffer bytes = written(*state, &container);
    FailingAllocator heap = {.refused = true};
    for (long allowed = 0; heap.refused; allowed++) {
      dxk_result result = dxk_sign(buffer_as_bytes(&bytes),
                                   &(dxk_validate_options){.allocator = failing_allocator(&heap, allowed)});
      expect(result, heap.refused ? DXK_OUT_OF_MEMORY : index % 2 ? DXK_INVALID : DXK_OK, nullptr, nullptr);
    }
  }
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(signs_with_the_digest_that_dxc_wrote),
                                     CONTEXT_TEST(judges_the_stored_digest),
                                     CONTEXT_TEST(checks_which_parts_there_are),
                                     CONTEXT_TEST(names_the_field_that_differs),
                                     CONTEXT_TEST(takes_the_strings_of_psv0_in_any_order),
                                     CONTEXT_TEST(validator_1_10_takes_psv0_versions_3_and_4),
                                     CONTEXT_TEST(dependency_counts_must_fit),
                                     CONTEXT_TEST(says_when_only_newer_checks_fail),
                                     CONTEXT_TEST(gives_the_source_line),
                                     CONTEXT_TEST(refuses_preview_and_offline_models_by_name),
                                     CONTEXT_TEST(checks_root_signatures_alone_and_against_the_shader),
                                     CONTEXT_TEST(a_root_signature_check_never_signs_a_bad_program),
                                     CONTEXT_TEST(validates_bare_bitcode_and_refuses_misuse),
                                     CONTEXT_TEST(a_lack_of_memory_is_no_verdict)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
