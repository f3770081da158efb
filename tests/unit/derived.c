// What is derived from a module equals what DXC derived: flags, parts, packing, dependencies and metadata.
#include "model/counters.h"
#include "model/dependencies.h"
#include "model/packing.h"
#include "package/package.h"
#include "support/samples.h"

static void check_part(Sample *sample, uint32_t name, const Buffer *derived) {
  const Part *part = container_find(&sample->container, name);
  if (part && !bytes_equal(part->data, buffer_as_bytes(derived)))
    fail_msg("%s: %s differs", sample->path, part_name(name).text);
}

static void check_flags_and_parts(Sample *sample) {
  static const uint32_t signature_parts[] = {PART_ISG1, PART_OSG1, PART_PSG1};
  Model *model = &sample->model;
  const Part *rdat = container_find(&sample->container, PART_RDAT);
  ModelAnalysis analysis;
  assert_sample(sample, !model->passed_over.size);
  assert_sample(sample, !rdat || package_read_subobjects(model, rdat->data, nullptr));
  assert_sample(sample, model_analyse(model, &analysis));
  assert_sample(sample, (analysis.flags & ~FLAGS_CHOSEN) == (model->flags & ~FLAGS_CHOSEN));
  Buffer part = {.context = sample->context};
  buffer_u64(&part, shader_features(model->flags));
  check_part(sample, PART_SFI0, &part);
  part.size = 0;
  assert_sample(sample, rdat ? package_rdat(model, &analysis, &part) : package_psv(model, &part));
  check_part(sample, rdat ? PART_RDAT : PART_PSV0, &part);
  for (SignatureKind kind = SIGNATURE_INPUT; kind < SIGNATURE_KIND_COUNT && !rdat; kind++) {
    part.size = 0;
    assert_sample(sample, package_signature(model, kind, &part));
    check_part(sample, signature_parts[kind], &part);
  }
}

static ModelSignature copy_signature(Context *context, ModelSignature signature) {
  signature.items = arena_copy(&context->arena, signature.items, signature.count, sizeof *signature.items);
  return signature;
}

static bool packs_the_same(Sample *sample, PackingMode mode) {
  bool same = true;
  for (uint32_t entry = 0; entry < sample->model.entries.count; entry++)
    for (uint32_t kind = 0; kind < SIGNATURE_KIND_COUNT; kind++) {
      const ModelSignature *stored = &sample->model.entries.items[entry].signatures[kind];
      ModelSignature packed = copy_signature(sample->context, *stored);
      same &= model_pack_signature(sample->context, &packed, mode, model_uses_min_precision(&sample->model));
      for (uint32_t index = 0; index < packed.count; index++)
        same &= packed.items[index].start_row == stored->items[index].start_row &&
                packed.items[index].start_column == stored->items[index].start_column;
    }
  return same;
}

// A container does not record its mode, but a fixture's name does.
static void check_packing(Sample *sample) {
  bool stable = packs_the_same(sample, PACK_PREFIX_STABLE);
  if (strstr(sample->path, "fixtures/"))
    assert_sample(sample, stable == !strstr(sample->path, "_optimized"));
  assert_sample(sample, stable || packs_the_same(sample, PACK_OPTIMIZED));
}

static void check_dependencies(Sample *sample) {
  const Model *stored = &sample->model;
  if (!model_validator_from(stored, 1))
    return;
  Model derived = *stored;
  assert_sample(sample, model_dependencies_fit(stored));
  assert_sample(sample, model_derive_dependencies(&derived));
  assert_sample(sample,
                !stored->view_id_state_count || derived.view_id_state_count == stored->view_id_state_count);
  for (uint32_t index = 0; index < derived.view_id_state_count; index++)
    assert_sample(sample, derived.view_id_state[index] ==
                              (stored->view_id_state_count ? stored->view_id_state[index] : 0));
}

static void check_usage(Sample *sample) {
  if (model_is_library(&sample->model) || !model_validator_from(&sample->model, 5))
    return;
  ModelSignature *derived = model_entry(&sample->model)->signatures;
  ModelSignature stored[SIGNATURE_KIND_COUNT];
  for (uint32_t kind = 0; kind < SIGNATURE_KIND_COUNT; kind++)
    stored[kind] = copy_signature(sample->context, derived[kind]);
  model_derive_usage(&sample->model);
  for (uint32_t kind = 0; kind < SIGNATURE_KIND_COUNT; kind++)
    for (uint32_t index = 0; index < stored[kind].count; index++) {
      assert_sample(sample, derived[kind].items[index].usage_mask == stored[kind].items[index].usage_mask);
      assert_sample(sample,
                    derived[kind].items[index].dynamic_mask == stored[kind].items[index].dynamic_mask);
    }
}

static bool same_metadata(const IrModule *module, IrMetadata left, IrMetadata right) {
  bool same = ir_metadata(module, left)->kind == ir_metadata(module, right)->kind &&
              ir_md_as_value(module, left) == ir_md_as_value(module, right) &&
              string_equal(ir_md_as_string(module, left), ir_md_as_string(module, right)) &&
              ir_md_count(module, left) == ir_md_count(module, right);
  for (uint32_t index = 0; same && left != right && index < ir_md_count(module, left); index++)
    same = same_metadata(module, ir_md_operand(module, left, index), ir_md_operand(module, right, index));
  return same;
}

static void check_rewritten(Sample *sample, const Model *model) {
  IrModule *module = model->module;
  uint32_t count = module->named_metadata.count;
  IrNamedMetadata *stored =
      arena_copy(&sample->context->arena, module->named_metadata.items, count, sizeof *stored);
  assert_sample(sample, model_write(model));
  for (uint32_t index = 0; index < count; index++) {
    const IrNamedMetadata *written = ir_named_metadata(module, stored[index].name);
    assert_sample(sample, written && written->count == stored[index].count);
    for (uint32_t operand = 0; written && operand < written->count; operand++)
      assert_sample(sample,
                    same_metadata(module, written->operands[operand], stored[index].operands[operand]));
  }
}

static void check_metadata(Sample *sample) {
  Model reflection;
  check_rewritten(sample, &sample->model);
  if (sample_read_model(sample->context, &sample->container, PART_STAT, &reflection))
    check_rewritten(sample, &reflection);
}

// DXC's previews of shader model 6.9 did not count vector loads.
static void check_counters(Sample *sample) {
  Model reflection;
  if (!sample_read_model(sample->context, &sample->container, PART_STAT, &reflection))
    return;
  Counters stored = model_read_counters(reflection.module);
  Counters counted = model_count_instructions(sample->model.module);
  for (Counter counter = 0; counter < COUNTER_COUNT && stored.values[COUNTER_INSTS]; counter++)
    if (counter != COUNTER_TEX_LOAD || sample->model.shader_model < VERSION(6, 9))
      assert_sample(sample, counted.values[counter] == stored.values[counter]);
}

static void run_check(void **state) {
  samples_check(*(void (**)(Sample *))*state);
}

#define CHECK(check)                                                                                         \
  {                                                                                                          \
    .name = #check, .test_func = run_check, .initial_state = &(void (*)(Sample *)) {                         \
      check                                                                                                  \
    }                                                                                                        \
  }

int main(int count, char **arguments) {
  const struct CMUnitTest tests[] = {CHECK(check_flags_and_parts), CHECK(check_packing),
                                     CHECK(check_dependencies),    CHECK(check_usage),
                                     CHECK(check_metadata),        CHECK(check_counters)};
  samples_choose(count, arguments);
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
