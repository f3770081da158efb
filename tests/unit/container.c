// The container's codecs and its tree, on whole, damaged and hand-made input.
#include "support/testing.h"

#include "base/decimal.h"
#include "base/floats.h"
#include "container/rdat.h"
#include "container/root_signature.h"
#include "container/signature.h"
#include "container/tree.h"
#include "dxilkit/edit.h"
#include "dxilkit/root_signature.h"

#include <stdlib.h>

static const char SHADER[] = "fixtures/container/shader.dxil", LIBRARY[] = "fixtures/model/raytracing.dxil";

static Bytes part_of(Context *context, const char *path, uint32_t name) {
  Container container;
  assert_true(container_read(context, test_read_file(context, path), &container, nullptr));
  assert_non_null(container_find(&container, name));
  return container_find(&container, name)->data;
}

static void md5_matches_its_standard(void **) {
  uint8_t digest[MD5_SIZE];
  md5_of((Bytes){}, digest);
  assert_memory_equal(digest, "\xd4\x1d\x8c\xd9\x8f\x00\xb2\x04\xe9\x80\x09\x98\xec\xf8\x42\x7e", MD5_SIZE);
  md5_of(string_as_bytes(STRING("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789")), digest);
  assert_memory_equal(digest, "\xd1\x74\xab\x98\xd2\x77\xd9\xf5\xa5\x61\x1c\x2c\x9f\x41\x9d\x9f", MD5_SIZE);
}

static void digest_has_five_states(void **state) {
  Bytes file = test_read_file(*state, SHADER);
  assert_int_equal(digest_state(file), DIGEST_MATCHES);
  const DigestState states[] = {DIGEST_ZERO, DIGEST_BYPASS, DIGEST_PREVIEW, DIGEST_MISMATCH};
  for (int byte = 0; byte < 4; byte++) {
    memset((uint8_t *)file.data + CONTAINER_DIGEST_OFFSET, byte, MD5_SIZE);
    assert_int_equal(digest_state(file), states[byte]);
  }
}

static void parts_are_read_at_any_alignment(void **state) {
  Context *context = *state;
  Container container = CONTAINER_EMPTY, read;
  Buffer bytes = {.context = context};
  container_add(context, &container, PART_ISG1, string_as_bytes(STRING("odd")));
  container_add(context, &container, PART_DXIL, part_of(context, SHADER, PART_DXIL));
  assert_true(container_write(&container, &bytes));
  assert_true(container_read(context, buffer_as_bytes(&bytes), &read, nullptr) &&
              container_check_layout(context, &read, nullptr));
  Program program;
  assert_int_equal(read.parts.items[1].offset % 4, 3);
  assert_true(program_decode(context, &read.parts.items[1], &program, nullptr));
  assert_memory_equal(program.bitcode.data, "BC\xC0\xDE", 4);
}

static void bitcode_outside_its_part_is_refused(void **state) {
  for (size_t field = 16; field <= 20; field += 4) {
    Part part = {PART_DXIL, part_of(*state, SHADER, PART_DXIL)};
    store_u32((uint8_t *)part.data.data + field, UINT32_MAX - 3);
    Program program;
    Problem problem;
    assert_false(program_decode(*state, &part, &program, &problem));
    assert_non_null(strstr(problem.text.data, "do not fit"));
  }
  assert_context_ok(*state);
}

static void a_range_has_its_flags_before_its_offset(void **state) {
  RootSignature signature;
  Buffer bytes = {.context = *state};
  assert_true(root_signature_parse(
      *state, STRING("DescriptorTable(UAV(u3, space = 5, offset = 7, flags = DATA_STATIC))"),
      ROOT_VERSION_1_1, &signature));
  root_signature_encode(&signature, &bytes);
  const uint32_t range[] = {RANGE_UAV, 1, 3, 5, ROOT_DATA_STATIC, 7};
  assert_int_equal(bytes.size, 44 + sizeof range);
  for (uint32_t word = 0; word < COUNT_OF(range); word++)
    assert_int_equal(words_at(buffer_as_bytes(&bytes), 11 + word), range[word]);
}

static void psv_versions_follow_the_validator(void **state) {
  const uint32_t versions[] = {0, 1, 1, 1, 1, 1, 2, 2, 3, 3, 4}, sizes[] = {24, 36, 48, 52, 56};
  for (uint32_t minor = 0; minor < COUNT_OF(versions); minor++) {
    Psv psv = psv_begin(psv_version_for_validator(1, minor), 5), read;
    Buffer bytes = {.context = *state};
    assert_true(psv_lay_out(*state, &psv));
    psv_encode(&psv, &bytes);
    assert_true(psv_decode(*state, buffer_as_bytes(&bytes), 5, &read, nullptr));
    assert_int_equal(read.version, versions[minor]);
    assert_int_equal(read.info_size, sizes[read.version]);
  }
}

static void assert_difference(const Differences *differences, uint32_t index, const char *field,
                              const char *expected, const char *found) {
  assert_true(index < differences->count);
  assert_text_equal(differences->items[index].field, field);
  assert_text_equal(differences->items[index].expected, expected);
  assert_text_equal(differences->items[index].found, found);
}

static void comparisons_name_the_field(void **state) {
  Context *context = *state;
  Differences differences = {.context = context};
  Psv expected, found;
  assert_true(psv_decode(context, part_of(context, SHADER, PART_PSV0), 0, &expected, nullptr));
  assert_true(psv_decode(context, part_of(context, SHADER, PART_PSV0), 0, &found, nullptr));
  assert_true(psv_compare(&differences, &expected, &found));
  found.resources[1].type = PSV_CBV;
  assert_false(psv_compare(&differences, &expected, &found));
  assert_difference(&differences, 0, "Resources[1].Type", "Sampler", "CBV");

  Bytes signature = part_of(context, SHADER, PART_ISG1);
  ((uint8_t *)signature.data)[SIGNATURE_HEADER_SIZE + 24] = 1;
  assert_false(signature_compare(&differences, part_of(context, SHADER, PART_ISG1), signature));
  assert_difference(&differences, 1, "Parameters[0].Mask", "3", "1");

  Bytes library = part_of(context, LIBRARY, PART_RDAT);
  Rdat rdat;
  assert_true(rdat_decode(context, library, &rdat, nullptr));
  ((uint8_t *)rdat.sections[RDAT_RESOURCES].data.data)[12] = 9;
  assert_false(rdat_compare(&differences, part_of(context, LIBRARY, PART_RDAT), library));
  assert_difference(&differences, 2, "Resources[0].Space", "0", "9");
}

static void floats_survive_text(void **state) {
  Buffer text = {.context = *state};
  for (uint32_t bits = 0, read = 0; bits < 0x7F800000; bits += 0x3FFFF) {
    double value;
    text.size = 0;
    decimal_write_float(&text, float_from_bits(bits));
    assert_true(decimal_read(buffer_as_string(&text), &value) && decimal_fits_float(value, &read));
    assert_int_equal(read, bits);
  }
}

// Either the container is refused with a reason, or its tree gives it back.
static bool survives_the_tree(Bytes bytes) {
  const dxk_tree_node *root;
  dxk_result tree = dxk_to_tree(bytes, nullptr, &root);
  bool is_read = tree.status == DXK_OK;
  if (is_read) {
    dxk_result built = dxk_from_tree(root, nullptr);
    assert_int_equal(built.status, DXK_OK);
    assert_true(bytes_equal(built.output, bytes));
    dxk_result_free(&built);
  } else {
    assert_int_equal(tree.status, DXK_MALFORMED);
    assert_int_equal(tree.message_count, 1);
  }
  dxk_result_free(&tree);
  return is_read;
}

// Changes each byte that is not bitcode in turn.
static void damaged_containers_survive_the_tree(void **state) {
  const char *const paths[] = {SHADER, LIBRARY, "fixtures/model/hull.dxil",
                               "fixtures/model/graph_offline.dxil"};
  for (size_t index = 0; index < COUNT_OF(paths); index++) {
    Container container;
    Buffer bytes = {.context = *state};
    assert_true(container_read(*state, test_read_file(*state, paths[index]), &container, nullptr));
    container_remove(&container, PART_ILDB);
    container_remove(&container, PART_STAT);
    Program program;
    Buffer code = {.context = *state};
    assert_true(program_decode(*state, container_find(&container, PART_DXIL), &program, nullptr));
    program.bitcode.size = 6;
    program_encode(&program, &code);
    container_set(*state, &container, PART_DXIL, buffer_as_bytes(&code));
    assert_true(container_write(&container, &bytes));
    size_t survivors = 0;
    for (size_t at = 0; at < bytes.size; at++) {
      uint8_t change = (uint8_t)(1U << (at / 4 + index) % 8);
      bytes.data[at] ^= change;
      survivors += survives_the_tree(buffer_as_bytes(&bytes));
      bytes.data[at] ^= change;
    }
    assert_true(survivors > bytes.size * 3 / 4);
  }
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(md5_matches_its_standard),
                                     CONTEXT_TEST(digest_has_five_states),
                                     CONTEXT_TEST(parts_are_read_at_any_alignment),
                                     CONTEXT_TEST(bitcode_outside_its_part_is_refused),
                                     CONTEXT_TEST(a_range_has_its_flags_before_its_offset),
                                     CONTEXT_TEST(psv_versions_follow_the_validator),
                                     CONTEXT_TEST(comparisons_name_the_field),
                                     CONTEXT_TEST(floats_survive_text),
                                     CONTEXT_TEST(damaged_containers_survive_the_tree)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
