// Many threads make their first call together, and must all get the same. `make sanitize` also runs this
// under ThreadSanitizer.
#include "support/jobs.h"
#include "support/testing.h"

#include <pthread.h>

enum { THREADS = 64 };

typedef struct Worker {
  pthread_t thread;
  pthread_barrier_t *start;
  const Bytes *container, *ir;
  size_t first_job;
  uint64_t fingerprint;
} Worker;

static void *work(void *argument) {
  Worker *worker = argument;
  pthread_barrier_wait(worker->start);
  Subject subject = {*worker->container};
  (void)jobs[worker->first_job].run(&subject, nullptr);
  subject = subject_of(*worker->container);
  worker->fingerprint = outcome_of(dxk_compile(*worker->ir, nullptr)).fingerprint;
  for (const Job *job = jobs; job->name; job++)
    worker->fingerprint = 31 * worker->fingerprint + job->run(&subject, nullptr).fingerprint;
  subject_free(&subject);
  return nullptr;
}

static void first_calls_made_together_agree(void **state) {
  const Bytes containers[] = {test_read_file(*state, "fixtures/container/shader.dxil"),
                              test_read_file(*state, "fixtures/run/rules.dxil")};
  Bytes ir = test_read_file(*state, "fixtures/compile/blur.ll");
  pthread_barrier_t start;
  assert_int_equal(pthread_barrier_init(&start, nullptr, THREADS), 0);
  Worker workers[THREADS];
  for (size_t index = 0, job = 0; index < THREADS; index++, job = jobs[job + 1].name ? job + 1 : 0) {
    workers[index] =
        (Worker){.start = &start, .container = &containers[index % 2], .ir = &ir, .first_job = job};
    assert_int_equal(pthread_create(&workers[index].thread, nullptr, work, &workers[index]), 0);
  }
  for (size_t index = 0; index < THREADS; index++) {
    assert_int_equal(pthread_join(workers[index].thread, nullptr), 0);
    assert_int_equal(workers[index].fingerprint, workers[index % 2].fingerprint);
  }
  pthread_barrier_destroy(&start);
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(first_calls_made_together_agree)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
