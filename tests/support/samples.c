#include "support/samples.h"

#include "bitcode/bitcode.h"

static const char **chosen;

void samples_choose(int count, char **arguments) {
  chosen = count > 1 ? (const char **)arguments + 1 : nullptr;
}

bool sample_read_model(Context *context, const Container *container, uint32_t part, Model *model) {
  const Part *found = container_find(container, part);
  Program program;
  if (!found)
    return false;
  IrModule *module = program_decode(context, found, &program, nullptr)
                         ? bitcode_read(context, program.bitcode, nullptr, 0)
                         : nullptr;
  bool read = module && model_read(model, module);
  assert_context_ok(context);
  return read;
}

void samples_check(void (*check)(Sample *sample)) {
  Context names;
  context_begin(&names, nullptr);
  for (const char **path = chosen ? chosen : test_list_files(&names, "fixtures/model", ".dxil"); *path;
       path++) {
    Context context;
    context_begin(&context, nullptr);
    Sample sample = {.path = *path, .context = &context};
    assert_sample(
        &sample, container_read(&context, test_read_file(&context, sample.path), &sample.container, nullptr));
    assert_sample(&sample, sample_read_model(&context, &sample.container, PART_DXIL, &sample.model));
    check(&sample);
    assert_context_ok(&context);
    context_end(&context);
  }
  context_end(&names);
}
