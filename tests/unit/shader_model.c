// Stages and profiles.
#include "spec/shader_model.h"
#include "support/testing.h"

static void profiles_parse_from_their_first_model(void **state) {
  static const struct {
    const char *prefix;
    Stage stage;
    unsigned first;
  } rows[] = {{"ps", STAGE_PIXEL, 0},    {"vs", STAGE_VERTEX, 0}, {"gs", STAGE_GEOMETRY, 0},
              {"hs", STAGE_HULL, 0},     {"ds", STAGE_DOMAIN, 0}, {"cs", STAGE_COMPUTE, 0},
              {"lib", STAGE_LIBRARY, 1}, {"ms", STAGE_MESH, 5},   {"as", STAGE_AMPLIFICATION, 5}};
  Context *context = *state;
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    for (unsigned minor = 0; minor <= 16; minor++) {
      String text = arena_format(&context->arena, "%s_6_%u", rows[i].prefix, minor);
      Profile profile;
      bool exists = minor >= rows[i].first && minor <= 9;
      assert_int_equal(profile_parse(text, &profile), exists);
      if (!exists)
        continue;
      assert_int_equal(profile.stage, rows[i].stage);
      assert_int_equal(shader_model_dxil_version(profile.shader_model), VERSION(1, minor));
      assert_true(profile_require(context, profile));
      ProfileName name = profile_name(profile);
      assert_text_equal(text, name.text);
    }
  }
}

static void other_profiles_are_refused_with_a_reason(void **) {
  static const char *const rows[][2] = {{"lib_6_x", "lib_6_x is for offline linking only"},
                                        {"cs_6_10", "shader model 6.10 is a preview"},
                                        {"cs_6_x", "no profile 'cs_6_x'; the profiles are"},
                                        {"cs_5_0", "ms and as from 6_5"},
                                        {"ms_6_4", "no profile"},
                                        {"cs_6_6 ", "no profile"},
                                        {"node_6_8", "no profile"},
                                        {"_6_0", "no profile"},
                                        {"", "no profile"}};
  Profile profile;
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    Context context;
    context_begin(&context, nullptr);
    assert_false(profile_require_text(&context, string_from(rows[i][0]), &profile));
    assert_int_equal(context.status, DXK_UNSUPPORTED);
    assert_message(&context, rows[i][1]);
    context_end(&context);
  }
  assert_true(profile_parse(STRING("lib_6_x"), &profile) && profile_is_offline(profile));
}

static void stages_have_names(void **state) {
  for (unsigned stage = 0; stage < STAGE_COUNT; stage++)
    assert_int_equal(stage_from_name(string_from(stage_name(stage))), stage);
  assert_int_equal(stage_from_name(STRING("closesthit")), 10);
  assert_int_equal(stage_from_name(STRING("cs")), STAGE_INVALID);
  assert_string_equal(stage_list(*state, STAGES_THREAD_GROUP), "compute, mesh, amplification or node");
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(profiles_parse_from_their_first_model),
                                     CONTEXT_TEST(other_profiles_are_refused_with_a_reason),
                                     CONTEXT_TEST(stages_have_names)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
