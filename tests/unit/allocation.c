// Fails each allocation of each public call in turn. The call must say so or give its usual result, and free
// all that it took.
#include "support/failing_allocator.h"
#include "support/jobs.h"
#include "support/testing.h"

static void fail_each_allocation(const char *path, const Job *job, const Subject *subject) {
  Outcome usual = job->run(subject, nullptr);
  FailingAllocator heap = {.refused = true};
  for (long turn = 0; heap.refused; turn++) {
    Outcome outcome = job->run(subject, failing_allocator(&heap, turn));
    bool is_clean_error = outcome.status == DXK_OUT_OF_MEMORY && heap.refused && !outcome.has_output;
    if (!is_clean_error && (outcome.status != usual.status || outcome.fingerprint != usual.fingerprint))
      fail_msg("%s %s gives another result (%s) when allocation %ld fails", job->name, path,
               dxk_status_name(outcome.status), turn);
    if (heap.live)
      fail_msg("%s %s leaks %ld blocks when allocation %ld fails", job->name, path, heap.live, turn);
  }
}

static void calls_on_containers(void **state) {
  static const char *const paths[] = {"fixtures/model/arrays_debug.dxil", "fixtures/model/hull.dxil",
                                      "fixtures/model/raytracing.dxil", "fixtures/container/shader.dxil",
                                      "fixtures/run/vectors.dxil"};
  for (size_t index = 0; index < COUNT_OF(paths); index++) {
    Subject subject = subject_of(test_read_file(*state, paths[index]));
    for (const Job *job = jobs; job->name; job++)
      fail_each_allocation(paths[index], job, &subject);
    subject_free(&subject);
  }
}

static Outcome compile(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(dxk_compile(subject->modern.output, &(dxk_compile_options){allocator, .debug = true}));
}

static void compiling_what_clang_emits(void **state) {
  static const char *const paths[] = {"fixtures/compile/blur.ll", "fixtures/compile/llvm21.ll",
                                      "fixtures/bitcode/debug.bc"};
  for (size_t index = 0; index < COUNT_OF(paths); index++)
    fail_each_allocation(paths[index], &(Job){"compile", compile},
                         &(Subject){.modern.output = test_read_file(*state, paths[index])});
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(calls_on_containers),
                                     CONTEXT_TEST(compiling_what_clang_emits)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
