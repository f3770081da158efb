// Times validating and signing in memory through IDxcValidator, in any library that offers it.
//
// Usage: bench_validate THREADS LIBRARY[,LIBRARY] FILE...
// Prints for each library the seconds that a pass over the files takes in its best turn, with that many
// threads at work. The libraries take turns, so that a busy machine slows them alike, and must sign with the
// same digests.
#include "dxc.h"

#include <pthread.h>

enum { MOST_LIBRARIES = 2, MOST_THREADS = 16, ROUNDS = 20, DIGEST_OFFSET = 4, DIGEST_SIZE = 16 };
static const double seconds_per_turn = 0.02;

typedef struct Shader {
  Blob blob;
  uint8_t digest[DIGEST_SIZE]; // as the first library signed it
} Shader;

typedef struct Work {
  CreateInstance *create;
  Shader *shaders;
  size_t count;
  double length;  // of the turn, in seconds
  double seconds; // of the processor, for the turn
  long passes;
} Work;

static Shader *load_shaders(char **paths, size_t count) {
  Shader *shaders = calloc(count, sizeof *shaders);
  for (size_t index = 0; index < count; index++)
    if (!shaders || (shaders[index].blob = read_blob(paths[index])).size < DIGEST_OFFSET + DIGEST_SIZE)
      give_up("cannot be read as a container", paths[index]);
  return shaders;
}

static void sign(void *validator, Shader *shader) {
  static const uint8_t unsigned_digest[DIGEST_SIZE] = {};
  uint8_t *digest = memset(shader->blob.data + DIGEST_OFFSET, 0, DIGEST_SIZE);
  void *result = nullptr;
  METHODS(ValidatorMethods, validator)->validate(validator, &shader->blob, DXC_IN_PLACE, &result);
  if (!finish_operation(result))
    give_up("was refused", shader->blob.path);
  if (memcmp(shader->digest, unsigned_digest, DIGEST_SIZE) == 0)
    memcpy(shader->digest, digest, DIGEST_SIZE);
  if (memcmp(digest, shader->digest, DIGEST_SIZE) != 0 || memcmp(digest, unsigned_digest, DIGEST_SIZE) == 0)
    give_up("did not get the same digest each time", shader->blob.path);
}

static void *take_turn(void *argument) {
  static const ComId class_id = CLASS_VALIDATOR, id = ID_VALIDATOR;
  Work *work = argument;
  void *validator = nullptr;
  if (work->create(&class_id, &id, &validator) != COM_OK)
    give_up("offers no validator", "a library");
  clock_t start = clock();
  double end = now() + work->length;
  for (work->passes = 0; !work->passes || now() < end; work->passes++)
    for (size_t index = 0; index < work->count; index++)
      sign(validator, &work->shaders[index]);
  work->seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  METHODS(UnknownMethods, validator)->release(validator);
  return nullptr;
}

// Seconds for a pass: the processor's on one thread, and the clock's on several.
static double time_turn(Work *works, long threads) {
  if (threads == 1) {
    take_turn(works);
    return works->seconds / (double)works->passes;
  }
  pthread_t workers[MOST_THREADS];
  long passes = 0;
  double start = now();
  for (long thread = 0; thread < threads; thread++)
    if (pthread_create(&workers[thread], nullptr, take_turn, &works[thread]) != 0)
      give_up("cannot be started", "a thread");
  for (long thread = 0; thread < threads; thread++) {
    pthread_join(workers[thread], nullptr);
    passes += works[thread].passes;
  }
  return (now() - start) / (double)passes;
}

int main(int count, char **arguments) {
  long threads = count > 3 ? strtol(arguments[1], nullptr, 10) : 0;
  if (threads < 1 || threads > MOST_THREADS)
    give_up("THREADS LIBRARY[,LIBRARY] FILE...", "usage");
  static Work works[MOST_THREADS];
  for (long thread = 0; thread < threads; thread++)
    works[thread] = (Work){nullptr, load_shaders(arguments + 3, (size_t)count - 3), (size_t)count - 3};
  CreateInstance *creators[MOST_LIBRARIES];
  int libraries = 0;
  for (char *path = strtok(arguments[2], ","); path && libraries < MOST_LIBRARIES;
       path = strtok(nullptr, ","))
    creators[libraries++] = load_dxc_library(path);
  double best[MOST_LIBRARIES] = {};
  for (int turn = 0; turn < ROUNDS * libraries; turn++) {
    int library = turn % libraries;
    for (long thread = 0; thread < threads; thread++)
      works[thread] = (Work){creators[library], works[thread].shaders, works[thread].count,
                             seconds_per_turn * (double)(threads * threads)};
    double seconds = time_turn(works, threads);
    if (!best[library] || seconds < best[library])
      best[library] = seconds;
  }
  for (int library = 0; library < libraries; library++)
    printf("%.9f\n", best[library]);
  return 0;
}
