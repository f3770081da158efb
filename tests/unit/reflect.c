// dxk_reflect(), and how it and dxk_disassemble() meet damaged input.
#include "dxilkit/reflect.h"
#include "base/table.h"
#include "dxilkit/disassemble.h"
#include "support/testing.h"

#include <stdlib.h>

static const dxk_reflection *reflect(Context *context, const char *path, dxk_result *result) {
  const dxk_reflection *shader = nullptr;
  Bytes input = test_read_file(context, path);
  *result = dxk_reflect(input, nullptr, &shader);
  assert_int_equal(result->status, DXK_OK);
  memset((void *)input.data, 0, input.size); // the reflection must not depend on it
  return shader;
}

static const dxk_binding *binding_named(const dxk_reflection *shader, const char *name) {
  size_t i = 0;
  while (i + 1 < shader->binding_count && strcmp(shader->bindings[i].name, name) != 0)
    i++;
  assert_string_equal(shader->bindings[i].name, name);
  return &shader->bindings[i];
}

static void assert_variable(const dxk_variable *variable, const char *type, const char *name, uint32_t offset,
                            uint32_t size) {
  assert_string_equal(variable->type_name, type);
  assert_string_equal(variable->name, name);
  assert_int_equal(variable->offset, offset);
  assert_int_equal(variable->size, size);
}

// DXC takes the first for one of HLSL's Buffer types, and cuts the second to "face".
static void test_structs_keep_their_names(void **state) {
  dxk_result result;
  const dxk_reflection *shader = reflect(*state, "fixtures/reflect/layouts.dxil", &result);
  const dxk_variable *element = binding_named(shader, "results")->variables;
  const dxk_variable *ground = binding_named(shader, "Scene")->variables;
  assert_variable(element, "BufferOutput", "$Element", 0, 16);
  assert_variable(ground, "surface", "ground", 0, 36);
  assert_true(element->shape == DXK_SHAPE_STRUCT && ground->shape == DXK_SHAPE_STRUCT);
  assert_variable(&ground->members[1], "float", "roughness", 16, 20);
  dxk_result_free(&result);
}

static void test_bit_fields_have_names_and_widths(void **state) {
  dxk_result result;
  const dxk_variable *element =
      binding_named(reflect(*state, "fixtures/reflect/layouts.dxil", &result), "results")->variables;
  assert_int_equal(element->member_count, 3);
  assert_variable(&element->members[1], "uint", "kind", 12, 4);
  assert_variable(&element->members[2], "uint", "serial", 12, 4);
  assert_true(element->members[1].bit_offset == 0 && element->members[1].bit_width == 1);
  assert_true(element->members[2].bit_offset == 1 && element->members[2].bit_width == 31);
  dxk_result_free(&result);
}

static void test_a_structured_buffer_is_no_constant_buffer(void **state) {
  dxk_result result;
  const dxk_reflection *shader = reflect(*state, "fixtures/reflect/layouts.dxil", &result);
  size_t constant_buffers = 0;
  for (size_t i = 0; i < shader->binding_count; i++)
    constant_buffers += shader->bindings[i].resource_class.value == DXK_BINDING_CBUFFER;
  assert_int_equal(constant_buffers, 1);
  const dxk_binding *weights = binding_named(shader, "weights");
  assert_true(weights->resource_class.value == DXK_BINDING_SRV && weights->stride == 4 && weights->size == 0);
  dxk_result_free(&result);
}

// The old container's metadata does not say what is used, so that comes from its code.
static void test_constant_buffer_layout_and_use(void **state) {
  static const char *const paths[] = {"fixtures/reflect/layouts.dxil", "fixtures/reflect/layouts_old.dxil"};
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    dxk_result result;
    const dxk_binding *scene = binding_named(reflect(*state, paths[i], &result), "Scene");
    assert_true(scene->first_register == 1 && scene->space == 2 && scene->size == 336 &&
                scene->variable_count == 5);
    const dxk_variable *transforms = &scene->variables[1];
    assert_variable(transforms, "float2x3", "transforms", 48, 188);
    assert_true(transforms->row_major && transforms->stride == 32 && transforms->dimension_count == 2);
    assert_true(transforms->dimensions[0] == 2 && transforms->dimensions[1] == 3);
    assert_variable(&scene->variables[2], "double3", "origin", 240, 24);
    for (size_t j = 0; j < scene->variable_count; j++)
      assert_int_equal(scene->variables[j].used, strcmp(scene->variables[j].name, "unread") != 0);
    dxk_result_free(&result);
  }
}

static void test_stripped_shader_says_what_is_missing(void **state) {
  dxk_result result;
  const dxk_reflection *shader = reflect(*state, "fixtures/reflect/layouts_stripped.dxil", &result);
  assert_int_equal(shader->missing, DXK_MISSING_NAMES | DXK_MISSING_LAYOUTS | DXK_MISSING_STATISTICS);
  assert_int_equal(shader->binding_count, 6);
  assert_true(shader->bindings[0].space == 2 && shader->bindings[0].size == 336);
  assert_int_equal(shader->functions->threads[1], 4);
  dxk_result_free(&result);
}

static void test_mesh_shader_has_threads_and_topology(void **state) {
  dxk_result result;
  const dxk_reflected_function *mesh = reflect(*state, "fixtures/reflect/mesh.dxil", &result)->functions;
  assert_true(mesh->threads[0] == 2 && mesh->threads[1] == 3 && mesh->threads[2] == 1);
  assert_string_equal(mesh->mesh.topology.name, "Triangle");
  dxk_result_free(&result);
}

static void test_miss_shader_has_kind_and_payload(void **state) {
  dxk_result result;
  const dxk_reflection *library = reflect(*state, "fixtures/reflect/miss.dxil", &result);
  const dxk_reflected_function *miss = library->functions;
  assert_string_equal(miss->demangled_name, "paintSky");
  assert_string_equal(miss->stage.name, "miss");
  assert_int_equal(miss->payload_size, 16);
  assert_int_equal(miss->binding_count, 1);
  assert_string_equal(library->bindings[miss->bindings[0]].name, "Sky");
  dxk_result_free(&result);
}

enum { REFLECT = DXK_LISTING_DOT + 1, CALL_COUNT };

static dxk_result call(int which, Bytes input) {
  if (which != REFLECT)
    return dxk_disassemble(input, &(dxk_disassemble_options){nullptr, (dxk_listing_format)which, nullptr,
                                                             which == DXK_LISTING_CODE});
  const dxk_reflection *shader;
  dxk_result result = dxk_reflect(input, &(dxk_reflect_options){nullptr, true, false}, &shader);
  assert_int_equal(shader != nullptr, result.status == DXK_OK);
  return result;
}

static const char *const samples[] = {"fixtures/reflect/layouts_old.dxil", "fixtures/reflect/layouts.pdb",
                                      "fixtures/reflect/miss.dxil",        "fixtures/model/pixel_debug.dxil",
                                      "fixtures/model/graph.dxil",         "fixtures/model/hull.dxil"};

static void test_damage_gives_an_answer_or_a_reason(void **state) {
  const char *rounds = getenv("ROUNDS");
  uint64_t random = 1;
  for (size_t i = 0; i < COUNT_OF(samples); i++) {
    Bytes input = test_read_file(*state, samples[i]);
    for (long round = rounds ? strtol(rounds, nullptr, 10) : 500; round > 0; round--) {
      random = hash_mix(random, 1);
      uint8_t *byte = (uint8_t *)input.data + random % input.size, flip = (uint8_t)(1 << (random >> 40 & 7));
      *byte ^= flip;
      dxk_result result = call((int)(round % CALL_COUNT), input);
      assert_true(result.status == DXK_OK || (result.message_count && !result.output.size));
      dxk_result_free(&result);
      *byte ^= flip;
    }
  }
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(test_structs_keep_their_names),
                                     CONTEXT_TEST(test_bit_fields_have_names_and_widths),
                                     CONTEXT_TEST(test_a_structured_buffer_is_no_constant_buffer),
                                     CONTEXT_TEST(test_constant_buffer_layout_and_use),
                                     CONTEXT_TEST(test_stripped_shader_says_what_is_missing),
                                     CONTEXT_TEST(test_mesh_shader_has_threads_and_topology),
                                     CONTEXT_TEST(test_miss_shader_has_kind_and_payload),
                                     CONTEXT_TEST(test_damage_gives_an_answer_or_a_reason)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
