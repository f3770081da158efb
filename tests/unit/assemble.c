// Disassembling and assembling again loses nothing, through the public API.
#include "dxilkit/assemble.h"

#include "dxilkit/disassemble.h"
#include "support/samples.h"

// Moves the output into the sample's context.
static Bytes take_output(Sample *sample, dxk_result result) {
  if (result.status != DXK_OK)
    fail_msg("%s: %s", sample->path,
             result.message_count ? result.messages[result.message_count - 1].text : "");
  String copy = arena_string(&sample->context->arena, bytes_as_string(result.output));
  dxk_result_free(&result);
  return string_as_bytes(copy);
}

static Container assemble(Sample *sample, Bytes listing, Bytes like) {
  Container container;
  Bytes bytes = take_output(sample, dxk_assemble(listing, &(dxk_assemble_options){.like = like}));
  assert_sample(sample, container_read(sample->context, bytes, &container, nullptr));
  assert_sample(sample, digest_state(bytes) == DIGEST_MATCHES);
  return container;
}

// Leaves out the comments on the hash, and those on a block's predecessors, whose order text does not hold.
static String comparable(Sample *sample, Bytes listing) {
  static const char *const skipped[] = {"; shader hash: ", "; shader debug name: ", "; preds = "};
  Buffer kept = {.context = sample->context};
  for (const char *at = (const char *)listing.data; *at; at++) {
    for (size_t index = 0; *at == ';' && index < COUNT_OF(skipped); index++)
      if (strncmp(at, skipped[index], strlen(skipped[index])) == 0)
        at += strcspn(at, "\n");
    buffer_char(&kept, *at);
  }
  return arena_string(&sample->context->arena, buffer_as_string(&kept));
}

static bool holds_bitcode_or_its_hash(uint32_t name) {
  return name == PART_DXIL || name == PART_ILDB || name == PART_ILDN || name == PART_STAT ||
         name == PART_HASH;
}

static void check_like(Sample *sample) {
  const Container *original = &sample->container;
  if (profile_is_offline((Profile){sample->model.stage, sample->model.shader_model}))
    return;
  Bytes listing = take_output(sample, dxk_disassemble(original->bytes, nullptr));
  Container result = assemble(sample, listing, original->bytes);
  assert_sample(sample, result.parts.count == original->parts.count);
  for (uint32_t index = 0; index < result.parts.count; index++) {
    const Part *part = &result.parts.items[index];
    assert_sample(sample, part->name == original->parts.items[index].name);
    assert_sample(sample, holds_bitcode_or_its_hash(part->name) ||
                              bytes_equal(part->data, original->parts.items[index].data));
  }
  Bytes again = take_output(sample, dxk_disassemble(result.bytes, nullptr));
  assert_sample(sample, string_equal(comparable(sample, again), comparable(sample, listing)));
}

static void check_alone(Sample *sample) {
  static const uint32_t same[] = {PART_SFI0, PART_ISG1, PART_OSG1, PART_PSG1, PART_PSV0};
  if (profile_is_offline((Profile){sample->model.stage, sample->model.shader_model}))
    return;
  Container result =
      assemble(sample, take_output(sample, dxk_disassemble(sample->container.bytes, nullptr)), (Bytes){});
  for (size_t index = 0; index < COUNT_OF(same); index++) {
    const Part *original = container_find(&sample->container, same[index]);
    const Part *derived = container_find(&result, same[index]);
    assert_sample(sample, !original || (derived && bytes_equal(derived->data, original->data)));
  }
}

static void like_keeps_every_part(void **) {
  samples_check(check_like);
}

static void the_text_alone_gives_the_derived_parts(void **) {
  samples_check(check_alone);
}

int main(int count, char **arguments) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(like_keeps_every_part),
                                     cmocka_unit_test(the_text_alone_gives_the_derived_parts)};
  samples_choose(count, arguments);
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
