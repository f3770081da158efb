#include "harness.h"

#include "../../bench/dxc.h"
#include "bitcode/bitcode.h"
#include "container/container.h"
#include "ir/verify.h"
#include "package/package.h"
#include "validate/validate.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_PER_VARIANT = 5, MOST_MEMORY = 1 << 29 };

typedef enum Outcome {
  BOTH_ACCEPT,
  BOTH_REJECT,
  DELIBERATE,
  DXC_CRASHES,
  FALSE_ACCEPT,
  FALSE_REJECT,
  OTHER_DIGEST,
  WE_CRASH,
  OUTCOME_COUNT
} Outcome;

// Shared with the child processes, one of which takes over when the last has crashed.
typedef struct Progress {
  long next; // counts the variants of all files
  bool in_dxc;
  long outcomes[OUTCOME_COUNT];
} Progress;

typedef struct Job {
  void *validator;
  const char *folder;
  long first_seed, count, total;
  char **paths;
  volatile Progress *progress;
  bool unchanged;
} Job;

static bool dxc_signs(void *validator, Buffer *container, Buffer *errors) {
  Blob blob = blob_of("", container->data, container->size);
  void *result = nullptr, *text = nullptr;
  ComStatus status = METHODS(ValidatorMethods, validator)->validate(validator, &blob, DXC_IN_PLACE, &result);
  if (status != COM_OK)
    return false;
  METHODS(ResultMethods, result)->status(result, &status);
  if (METHODS(ResultMethods, result)->errors(result, &text) == COM_OK && text) {
    buffer_append(errors, METHODS(BlobMethods, text)->pointer(text), METHODS(BlobMethods, text)->size(text));
    METHODS(UnknownMethods, text)->release(text);
  }
  METHODS(UnknownMethods, result)->release(result);
  return status == COM_OK;
}

Bytes bitcode_of(Context *context, Bytes bytes) {
  Container container = CONTAINER_EMPTY;
  Program program;
  const Part *part =
      container_read(context, bytes, &container, nullptr) ? container_find(&container, PART_DXIL) : nullptr;
  return part && program_decode(context, part, &program, nullptr) ? program.bitcode : (Bytes){};
}

static bool derive_part(Model *model, const ModelAnalysis *analysis, const Part *part, Buffer *out) {
  Problem problem;
  bool is_shader = !model_is_library(model);
  switch (part->name) {
  case PART_SFI0: buffer_u64(out, shader_features(model->flags)); return true;
  case PART_ISG1: return is_shader && package_signature(model, SIGNATURE_INPUT, out);
  case PART_OSG1: return is_shader && package_signature(model, SIGNATURE_OUTPUT, out);
  case PART_PSG1: return is_shader && package_signature(model, SIGNATURE_PATCH, out);
  case PART_PSV0: return is_shader && package_psv(model, out);
  case PART_RDAT:
    return !is_shader && package_read_subobjects(model, part->data, &problem) &&
           package_rdat(model, analysis, out);
  default: return false;
  }
}

bool replace_bitcode(Bytes bytes, Bytes bitcode, bool derive, Buffer *variant) {
  Context reading;
  Container container = CONTAINER_EMPTY;
  Program program;
  Model model;
  ModelAnalysis analysis;
  IrFault fault;
  context_begin(&reading, nullptr);
  IrModule *module = derive ? bitcode_read(&reading, bitcode, nullptr, 0) : nullptr;
  derive =
      module && ir_verify(module, &fault) && model_read(&model, module) && model_analyse(&model, &analysis);
  container_read(variant->context, bytes, &container, nullptr);
  for (uint32_t index = 0; index < container.parts.count; index++) {
    Part *part = &container.parts.items[index];
    Buffer content = {.context = variant->context};
    if (part->name == PART_DXIL && program_decode(variant->context, part, &program, nullptr)) {
      program.bitcode = bitcode;
      if (derive) {
        program.major = version_major(model.shader_model);
        program.minor = version_minor(model.shader_model);
      }
      program_encode(&program, &content);
      part->data = buffer_as_bytes(&content);
    } else if (derive && derive_part(&model, &analysis, part, &content)) {
      part->data = buffer_as_bytes(&content);
    }
  }
  bool written = container_write(&container, variant);
  context_end(&reading);
  return written;
}

// DXC enforces neither the reserved opcodes nor the cap of shader model 6.8, and has a use for lib_6_x.
static bool refused_deliberately(const Context *context) {
  static const char *const marks[] = {"(opcode 309)", "(opcode 310)", "(opcode 311)", "lib_6_x"};
  for (uint32_t index = 0; index < context->message_count; index++) {
    const dxk_message *message = &context->messages[index];
    for (size_t mark = 0; mark < COUNT_OF(marks); mark++)
      if (strcmp(message->rule, "INSTR.OPCODERESERVED") == 0 || strstr(message->text, marks[mark]))
        return true;
  }
  return false;
}

static bool accepted_deliberately(Buffer *errors) {
  buffer_char(errors, '\0');
  return errors->data && strstr((const char *)errors->data, "Validator version in metadata (1.10)");
}

static void keep_variant(const Job *job, Bytes variant, const char *change, const Context *findings,
                         String errors) {
  char path[4096];
  long number = job->progress->next;
  snprintf(path, sizeof path, "%s/%ld-%ld.dxil", job->folder, job->first_seed, number);
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(variant.data, variant.size, 1, file) != 1 || fclose(file) != 0)
    perror(path);
  printf("%s: %s changed in %s\n  DXC: %.*s\n", path, change, job->paths[number / job->count],
         (int)MINIMUM(errors.size, 600), errors.size ? errors.data : "");
  for (uint32_t i = 0; i < MINIMUM(findings->message_count, 3); i++)
    printf("  ours: %s %s | %s\n", findings->messages[i].rule, findings->messages[i].text,
           findings->messages[i].excerpt);
  fflush(stdout);
}

static void compare(const Job *job, Bytes original, uint64_t seed) {
  Context making, checking;
  context_begin(&making, nullptr);
  context_begin(&checking, nullptr);
  Buffer variant = {.context = &making}, copy = {.context = &making}, errors = {.context = &making};
  const char *change =
      job->unchanged
          ? "nothing"
          : make_variant(&making, original, hash_bytes(seed, original.data, original.size), &variant);
  if (job->unchanged)
    buffer_append(&variant, original.data, original.size);
  buffer_append(&copy, variant.data, variant.size);
  if (change && variant.data && copy.data && context_ok(&making)) {
    bool ours = validate_and_sign(&checking, variant.data, variant.size, (ValidateOptions){});
    job->progress->in_dxc = true;
    bool theirs = dxc_signs(job->validator, &copy, &errors);
    job->progress->in_dxc = false;
    Outcome outcome = BOTH_REJECT;
    if (ours && theirs)
      outcome = bytes_equal(buffer_as_bytes(&variant), buffer_as_bytes(&copy)) ? BOTH_ACCEPT : OTHER_DIGEST;
    else if (ours)
      outcome = accepted_deliberately(&errors) ? DELIBERATE : FALSE_ACCEPT;
    else if (theirs)
      outcome = refused_deliberately(&checking) ? DELIBERATE : FALSE_REJECT;
    job->progress->outcomes[outcome]++;
    if (outcome >= FALSE_ACCEPT)
      keep_variant(job, buffer_as_bytes(&variant), change, &checking, buffer_as_string(&errors));
  }
  context_end(&checking);
  context_end(&making);
}

static int work(const Job *job) {
#ifndef __SANITIZE_ADDRESS__ // which reserves terabytes
  // DXC believes the counts in damaged bitcode, and would take all of the machine's memory.
  setrlimit(RLIMIT_DATA, &(struct rlimit){MOST_MEMORY, MOST_MEMORY});
#endif
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  while (job->progress->next < job->total) {
    long index = job->progress->next / job->count;
    Blob file = read_blob(job->paths[index]);
    for (; job->progress->next < (index + 1) * job->count; job->progress->next++) {
      alarm(SECONDS_PER_VARIANT);
      compare(job, (Bytes){file.data, file.size},
              (uint64_t)(job->first_seed + job->progress->next % job->count));
    }
    free(file.data);
  }
  return 0;
}

static void *open_validator(const char *path) {
  static const ComId class_id = CLASS_VALIDATOR, id = ID_VALIDATOR;
  void *validator = nullptr;
  return load_dxc_library(path)(&class_id, &id, &validator) == COM_OK ? validator : nullptr;
}

int main(int count, char **arguments) {
  static const char *const names[] = {"both accept",   "both reject",   "deliberate differences",
                                      "DXC crashes",   "false accepts", "false rejects",
                                      "other digests", "crashes"};
  if (count < 6) {
    fputs("usage: PROGRAM LIBDXIL FOLDER FIRST_SEED COUNT FILE...\n", stderr);
    return 2;
  }
  Job job = {open_validator(arguments[1]),
             arguments[2],
             strtol(arguments[3], nullptr, 10),
             strtol(arguments[4], nullptr, 10),
             0,
             arguments + 5,
             mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
             false};
  if (!job.validator || job.progress == MAP_FAILED) {
    fprintf(stderr, "%s offers no validator\n", arguments[1]);
    return 2;
  }
  job.unchanged = job.count < 1;
  job.count = MAXIMUM(job.count, 1);
  job.total = job.count * (count - 5);
  for (volatile Progress *progress = job.progress; progress->next < job.total; progress->next++) {
    fflush(stdout);
    pid_t child = fork();
    if (child <= 0)
      _exit(child ? 2 : work(&job));
    int status = 0;
    if (waitpid(child, &status, 0) == child && !status)
      break;
    progress->outcomes[progress->in_dxc ? DXC_CRASHES : WE_CRASH]++;
    if (!progress->in_dxc)
      printf("crash with seed %ld on %s\n", job.first_seed + progress->next % job.count,
             job.paths[progress->next / job.count]);
    progress->in_dxc = false;
  }
  METHODS(UnknownMethods, job.validator)->release(job.validator);
  for (unsigned outcome = 0; outcome < OUTCOME_COUNT; outcome++)
    printf("%s: %ld\n", names[outcome], job.progress->outcomes[outcome]);
  return job.progress->outcomes[FALSE_ACCEPT] || job.progress->outcomes[FALSE_REJECT] ||
         job.progress->outcomes[OTHER_DIGEST] || job.progress->outcomes[WE_CRASH];
}
