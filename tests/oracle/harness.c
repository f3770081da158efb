// Puts variants of valid shaders, each with one change to its code, to this validator and to DXC's.
//
// Usage: code_variants LIBDXIL FOLDER FIRST_SEED COUNT FILE...
// Makes COUNT variants of each file. Where the verdicts differ it prints both sides' messages and keeps the
// variant in FOLDER. Flags and parts are derived anew, so that only the change itself can be at fault.
#include "../../compat/abi.h"
#include "bitcode/bitcode.h"
#include "code_mutations.h"
#include "container/container.h"
#include "ir/verify.h"
#include "package/package.h"
#include "validate/validate.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_PER_VARIANT = 10, LARGEST_FILE = 1 << 24 };

typedef enum Outcome {
  BOTH_ACCEPT,
  BOTH_REJECT,
  DELIBERATE,
  DXC_CRASHES,
  FALSE_ACCEPT,
  FALSE_REJECT,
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
} Job;

typedef struct Blob {
  const BlobMethods *methods;
  Bytes bytes;
} Blob;

static ComStatus blob_query(void *self, const ComId *id, void **object) {
  static const ComId unknown = ID_UNKNOWN, blob = ID_BLOB;
  *object = memcmp(id, &unknown, sizeof *id) == 0 || memcmp(id, &blob, sizeof *id) == 0 ? self : NULL;
  return *object ? COM_OK : COM_NO_INTERFACE;
}

static ComCount blob_count(void *self) {
  (void)self;
  return 1;
}

static void *blob_pointer(void *self) {
  return (void *)(uintptr_t)((Blob *)self)->bytes.data;
}

static size_t blob_size(void *self) {
  return ((Blob *)self)->bytes.size;
}

static bool dxc_accepts(void *validator, Bytes bytes, Buffer *errors) {
  static const BlobMethods methods = {
      {blob_query, blob_count, blob_count}, blob_pointer, blob_size, NULL, NULL, NULL};
  void *result = NULL, *text = NULL;
  ComStatus status = METHODS(ValidatorMethods, validator)
                         ->validate(validator, &(Blob){&methods, bytes}, DXC_IN_PLACE, &result);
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

// The name of the change, or NULL if there is no variant for this seed.
static const char *make_variant(Context *context, Bytes original, uint64_t seed, Buffer *variant) {
  Container container = CONTAINER_EMPTY;
  Program program;
  Model model;
  IrFault fault;
  const Part *part =
      container_read(context, original, &container, NULL) ? container_find(&container, PART_DXIL) : NULL;
  IrModule *module = part && program_decode(context, part, &program, NULL)
                         ? bitcode_read(context, program.bitcode, NULL, 0)
                         : NULL;
  const char *change =
      module && model_read(&model, module) && !profile_is_offline((Profile){model.stage, model.shader_model})
          ? mutate_code(&model, hash_bytes(seed, original.data, original.size))
          : NULL;
  if (!change)
    return NULL;
  if (ir_verify(module, &fault))
    return package_refresh_metadata(&model) &&
                   package_module(&model, &(PackageOptions){.like = original}, variant)
               ? change
               : NULL;
  Buffer bitcode = {.context = context}, content = {.context = context};
  bitcode_write(module, &bitcode);
  program.bitcode = buffer_as_bytes(&bitcode);
  program_encode(&program, &content);
  return container_set(context, &container, PART_DXIL, buffer_as_bytes(&content)) &&
                 container_write(&container, variant)
             ? change
             : NULL;
}

// DXC enforces neither the reserved opcodes nor the cap of shader model 6.8.
static bool is_deliberate(const Context *context) {
  for (uint32_t i = 0; i < context->message_count; i++) {
    const dxk_message *message = &context->messages[i];
    if (strcmp(message->rule, "INSTR.OPCODERESERVED") == 0 || strstr(message->text, "(opcode 309)") ||
        strstr(message->text, "(opcode 310)") || strstr(message->text, "(opcode 311)"))
      return true;
  }
  return false;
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
  context_begin(&making, NULL);
  context_begin(&checking, NULL);
  Buffer variant = {.context = &making}, errors = {.context = &making};
  const char *change = make_variant(&making, original, seed, &variant);
  if (change) {
    bool ours =
        validate_container(&checking, buffer_as_bytes(&variant), (ValidateOptions){.ignore_digest = true});
    job->progress->in_dxc = true;
    bool theirs = dxc_accepts(job->validator, buffer_as_bytes(&variant), &errors);
    job->progress->in_dxc = false;
    Outcome outcome = ours                       ? (theirs ? BOTH_ACCEPT : FALSE_ACCEPT)
                      : !theirs                  ? BOTH_REJECT
                      : is_deliberate(&checking) ? DELIBERATE
                                                 : FALSE_REJECT;
    job->progress->outcomes[outcome]++;
    if (outcome >= FALSE_ACCEPT)
      keep_variant(job, buffer_as_bytes(&variant), change, &checking, buffer_as_string(&errors));
  }
  context_end(&checking);
  context_end(&making);
}

static int work(const Job *job) {
  static uint8_t content[LARGEST_FILE];
  while (job->progress->next < job->total) {
    long index = job->progress->next / job->count;
    FILE *file = fopen(job->paths[index], "rb");
    size_t size = file ? fread(content, 1, sizeof content, file) : 0;
    if (!file || fclose(file) != 0)
      perror(job->paths[index]);
    for (; job->progress->next < (index + 1) * job->count; job->progress->next++) {
      alarm(SECONDS_PER_VARIANT);
      compare(job, (Bytes){content, size}, (uint64_t)(job->first_seed + job->progress->next % job->count));
    }
  }
  return 0;
}

static void *open_validator(const char *path) {
  static const ComId class_id = CLASS_VALIDATOR, id = ID_VALIDATOR;
  void *library = dlopen(path, RTLD_NOW), *address = library ? dlsym(library, "DxcCreateInstance") : NULL,
       *validator = NULL;
  CreateInstance *create = NULL;
  memcpy(&create, &address, sizeof create);
  return create && create(&class_id, &id, &validator) == COM_OK ? validator : NULL;
}

int main(int count, char **arguments) {
  static const char *const names[] = {"both accept", "both reject",   "deliberate differences",
                                      "DXC crashes", "false accepts", "false rejects",
                                      "crashes"};
  FILE *shared = tmpfile();
  if (count < 6 || !shared || ftruncate(fileno(shared), sizeof(Progress)) != 0) {
    fputs("usage: code_variants LIBDXIL FOLDER FIRST_SEED COUNT FILE...\n", stderr);
    return 2;
  }
  Job job = {open_validator(arguments[1]),
             arguments[2],
             strtol(arguments[3], NULL, 10),
             strtol(arguments[4], NULL, 10),
             0,
             arguments + 5,
             mmap(NULL, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED, fileno(shared), 0)};
  if (!job.validator || job.progress == MAP_FAILED) {
    fprintf(stderr, "code_variants: %s offers no validator\n", arguments[1]);
    return 2;
  }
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
  for (unsigned outcome = 0; outcome < OUTCOME_COUNT; outcome++)
    printf("%s: %ld\n", names[outcome], job.progress->outcomes[outcome]);
  return job.progress->outcomes[FALSE_ACCEPT] || job.progress->outcomes[FALSE_REJECT] ||
         job.progress->outcomes[WE_CRASH];
}
