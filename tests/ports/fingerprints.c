// Prints a fingerprint of what each public call gives for each file in a folder, to compare between
// platforms.
//
// Usage: fingerprints FOLDER. It takes each NAME.dxil as it is, and compiles each NAME.ll first.
#include "support/jobs.h"
#include "support/testing.h"

#include <inttypes.h>
#include <stdio.h>

static void print_outcome(const char *path, const char *job, Outcome outcome) {
  printf("%s: %s: %s %016" PRIx64 "\n", path, job, dxk_status_name(outcome.status), outcome.fingerprint);
}

static void print_jobs(const char *path, dxk_bytes container) {
  Subject subject = subject_of(container);
  for (const Job *job = jobs; job->name; job++)
    print_outcome(path, job->name, job->run(&subject, nullptr));
  subject_free(&subject);
}

int main(int count, char **arguments) {
  if (count != 2)
    return 2;
  Context context;
  context_begin(&context, nullptr);
  for (const char **path = test_list_files(&context, arguments[1], ".dxil"); *path; path++)
    print_jobs(*path, test_read_file(&context, *path));
  for (const char **path = test_list_files(&context, arguments[1], ".ll"); *path; path++) {
    dxk_result compiled = dxk_compile(test_read_file(&context, *path), nullptr);
    print_jobs(*path, compiled.output);
    print_outcome(*path, "first compile", outcome_of(compiled));
  }
  context_end(&context);
  return 0;
}
