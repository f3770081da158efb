// Every kind of public call as a job on one shader, for the tests that ask the same of them all.
#ifndef DXK_JOBS_H
#define DXK_JOBS_H

#include "dxilkit/dxilkit.h"

// What a call gave, reduced to what can be compared.
typedef struct Outcome {
  dxk_status status;
  bool has_output;
  uint64_t fingerprint; // of the output and the messages
} Outcome;

// A container, and its other forms. A form that the container does not have is empty.
typedef struct Subject {
  dxk_bytes container;
  dxk_result listing, modern, root_signature;
} Subject;

typedef struct Job {
  const char *name;
  Outcome (*run)(const Subject *subject, const dxk_allocator *allocator);
} Job;

// Ended by a job without a name.
extern const Job jobs[];

Subject subject_of(dxk_bytes container);
void subject_free(Subject *subject);

// Frees the result.
Outcome outcome_of(dxk_result result);

// Runs a compute shader for a few steps, on made-up views of each of its bindings.
Outcome job_run_shader(const Subject *subject, const dxk_allocator *allocator);

#endif
