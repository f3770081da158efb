// dxk_run(): textures and their formats, misuse, and running out of memory.
#include "support/testing.h"

#include "dxilkit/run.h"

#include <stdlib.h>

enum { VIEW_COUNT = 6 };

typedef struct Scene {
  uint16_t volume[2 * (8 + 1)];
  uint8_t rows[9], colours[8];
  int32_t samples[4];
  uint32_t counts[4];
  float out[6];
  dxk_view views[VIEW_COUNT];
} Scene;

#define MEMORY(array) .data = (array), .size = sizeof(array)

static void set_scene(Scene *scene) {
  *scene = (Scene){
      .volume = {[15] = 0x4200, [16] = 0xC000, [8] = 0x3C00}, // as halves: 3, -2 and 1
      .rows = {1, 2, 10, 3, 4, 20, 5, 6, 30},                 // each layer with its second mip level
      .colours = {51},
      .samples = {-1, -2, -3, -4},
      .counts = {0, 0, 10, 0},
      .views = {
          {"volume", DXK_VIEW_TEXTURE, .index = 0, MEMORY(scene->volume), .channel_bits = 16, .width = 2,
           .height = 2, .depth = 2, .mip_levels = 2},
          {"rows", DXK_VIEW_TEXTURE, .index = 1, MEMORY(scene->rows), .channel_bits = 8, .width = 2,
           .depth = 3, .mip_levels = 2, .shape = "Texture1DArray"},
          {"samples", DXK_VIEW_TEXTURE, .index = 2, MEMORY(scene->samples), .width = 2, .samples = 2},
          {"colours", DXK_VIEW_TEXTURE, true, .index = 0, MEMORY(scene->colours),
           .channel_type = DXK_CHANNEL_UNORM, .channel_bits = 8, .depth = 2},
          {"counts", DXK_VIEW_TEXTURE, true, .index = 1, MEMORY(scene->counts), .width = 2, .height = 2},
          {"out", DXK_VIEW_STRUCTURED, true, .index = 2, MEMORY(scene->out)}}};
}

static dxk_result run_scene(void **state, const Scene *scene, uint32_t groups,
                            const dxk_allocator *allocator) {
  return dxk_run(test_read_file(*state, "fixtures/run/textures.dxil"), groups, 1, 1,
                 &(dxk_run_options){allocator, scene->views, VIEW_COUNT});
}

static void textures_are_addressed_and_converted(void **state) {
  Scene scene;
  set_scene(&scene);
  dxk_result result = run_scene(state, &scene, 2, nullptr);
  assert_int_equal(result.status, DXK_OK);
  assert_memory_equal(scene.out, ((float[]){1112, 3, -2, 0, 6, -4}), sizeof scene.out);
  assert_memory_equal(scene.colours, ((uint8_t[]){51, 0, 0, 0, 128, 0, 255, 51}), sizeof scene.colours);
  assert_memory_equal(scene.counts, ((uint32_t[]){0, 0, 20, 0}), sizeof scene.counts);
  dxk_result_free(&result);
}

static void assert_refused(void **state, Scene *scene, uint32_t groups, dxk_status status, const char *text) {
  dxk_result result = run_scene(state, scene, groups, nullptr);
  assert_int_equal(result.status, status);
  assert_non_null(strstr(result.messages[0].text, text));
  assert_int_equal(scene->counts[2], 10);
  dxk_result_free(&result);
  set_scene(scene);
}

static void bad_views_are_refused_before_the_shader_starts(void **state) {
  Scene scene;
  set_scene(&scene);
  assert_refused(state, &scene, 65536, DXK_MISUSE, "at most 65535 groups");
  scene.views[0].size -= 1;
  assert_refused(state, &scene, 1, DXK_INVALID, "'volume' has 35 bytes, but its dimensions need 36");
  scene.views[1].size -= 1;
  assert_refused(state, &scene, 1, DXK_INVALID, "'rows' has 8 bytes, but its dimensions need 9");
  scene.views[1].shape = "Texture2D";
  assert_refused(state, &scene, 1, DXK_INVALID, "as a Texture2D, but the shader declares a Texture1DArray");
  scene.views[1].data = nullptr;
  assert_refused(state, &scene, 1, DXK_MISUSE, "'rows' has a size but no data");
  scene.views[1].channel_bits = 12;
  assert_refused(state, &scene, 1, DXK_MISUSE, "8, 16, 32 or 64 bits");
  scene.views[2].index = 1;
  assert_refused(state, &scene, 1, DXK_INVALID, "'rows' and 'samples' are bound to the same place");
  scene.views[5].place = DXK_AT_ROOT_PARAMETER;
  assert_refused(state, &scene, 1, DXK_INVALID, "no root signature");
  scene.views[5].space = 1;
  assert_refused(state, &scene, 1, DXK_INVALID, "RWStructuredBuffer at u2, space 0: nothing is bound");
}

int main() {
  const struct CMUnitTest tests[] = {
      CONTEXT_TEST(textures_are_addressed_and_converted),
      CONTEXT_TEST(bad_views_are_refused_before_the_shader_starts),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
