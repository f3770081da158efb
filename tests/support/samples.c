#include "support/samples.h"

#include "bitcode/bitcode.h"

#include <glob.h>

static glob_t fixtures;
static char **paths;
static size_t path_count;

void samples_choose(int count, char **arguments) {
  paths = arguments + 1;
  path_count = (size_t)count - 1;
  if (!path_count && glob("fixtures/model/*.dxil", 0, NULL, &fixtures) == 0) {
    paths = fixtures.gl_pathv;
    path_count = fixtures.gl_pathc;
  }
}

bool sample_read_model(Context *context, const Container *container, uint32_t part, Model *model) {
  const Part *found = container_find(container, part);
  Program program;
  if (!found)
    return false;
  IrModule *module =
      program_decode(context, found, &program, NULL) ? bitcode_read(context, program.bitcode, NULL, 0) : NULL;
  bool read = module && model_read(model, module);
  assert_context_ok(context);
  return read;
}

void samples_check(void (*check)(Sample *sample)) {
  assert_true(path_count > 0);
  for (size_t index = 0; index < path_count; index++) {
    Context context;
    context_begin(&context, NULL);
    Sample sample = {.path = paths[index], .context = &context};
    assert_sample(&sample,
                  container_read(&context, test_read_file(&context, sample.path), &sample.container, NULL));
    assert_sample(&sample, sample_read_model(&context, &sample.container, PART_DXIL, &sample.model));
    check(&sample);
    assert_context_ok(&context);
    context_end(&context);
  }
}
