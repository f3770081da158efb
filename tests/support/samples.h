// Runs checks over containers that DXC made: the fixtures, or the files that a test's command line names.
#ifndef DXK_SAMPLES_H
#define DXK_SAMPLES_H

#include "container/container.h"
#include "model/model.h"
#include "support/testing.h"

typedef struct Sample {
  const char *path;
  Context *context;
  Container container;
  Model model; // of the DXIL part
} Sample;

// Call first, with main()'s arguments.
void samples_choose(int count, char **arguments);

// Gives each container in turn to `check`, in a context of its own, which must end without an error.
void samples_check(void (*check)(Sample *sample));

// Reads the model of a part that holds a program. False if the container has no such part.
bool sample_read_model(Context *context, const Container *container, uint32_t part, Model *model);

#define assert_sample(sample, condition)                                                                     \
  do {                                                                                                       \
    if (!(condition))                                                                                        \
      fail_msg("%s: %s", (sample)->path, #condition);                                                        \
  } while (0)

#endif
