// Turns HLSL into LLVM IR: clang emits it, its known faults are repaired, and clang then optimises it.
#include "hlsl.h"

#include "hlsl/matrices.h"
#include "hlsl/repair.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { FIXED_WORDS = 64 };

typedef struct Job {
  const Arguments *arguments;
  char target[64], level[4];
  const char **words; // clang's command line
  char **made;        // those of its words that have to be freed
  size_t word_count, made_count;
  bool out_of_memory;
} Job;

bool hlsl_is_source(const char *path) {
  const char *extension = strrchr(path, '.');
  return extension && !strcasecmp(extension, ".hlsl");
}

const char *hlsl_entry(const Arguments *arguments) {
  const char *entry = cli_value(arguments, "entry");
  return entry ? entry : "main";
}

static int choose_target(Job *job) {
  static const struct {
    const char *prefix, *environment;
  } stages[] = {{"cs_6_", "compute"}, {"lib_6_", "library"}, {"vs_6_", "vertex"},
                {"ps_6_", "pixel"},   {"gs_6_", "geometry"}, {"hs_6_", "hull"},
                {"ds_6_", "domain"},  {"ms_6_", "mesh"},     {"as_6_", "amplification"}};
  const char *profile = cli_value(job->arguments, "profile");
  if (!profile)
    return cli_error("HLSL needs a profile, such as -T cs_6_6");
  for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
    size_t size = strlen(stages[i].prefix);
    if (strncmp(profile, stages[i].prefix, size) != 0 || !isdigit((unsigned char)profile[size]) ||
        profile[size + 1])
      continue;
    snprintf(job->target, sizeof job->target, "--target=dxil-pc-shadermodel6.%c-%s", profile[size],
             stages[i].environment);
    if (profile[size] < '2' && cli_switch(job->arguments, "enable-16bit-types"))
      return cli_error("--enable-16bit-types needs shader model 6.2 or later");
    return EXIT_OK;
  }
  return cli_error(
      "cannot compile HLSL for the profile '%s'; a profile is cs, lib, vs, ps, gs, hs, ds, ms or as, "
      "then _6_0 to _6_9",
      profile);
}

static void add_words(Job *job, const char *const *words) {
  for (; *words; words++)
    job->words[job->word_count++] = *words;
  job->words[job->word_count] = nullptr;
}

#define ADD(job, ...) add_words(job, (const char *const[]){__VA_ARGS__, nullptr})

// As part of a longer word, a user's text cannot pass for an option or a file of options.
static void add_joined(Job *job, const char *prefix, const char *text) {
  char *word = job->made[job->made_count++] = clang_join(prefix, text);
  job->out_of_memory |= !word;
  ADD(job, word);
}

static void add_settings(Job *job) {
  for (int i = 0; i < job->arguments->setting_count; i++) {
    const Setting *setting = &job->arguments->settings[i];
    if (!strcmp(setting->option->name, "define") && *setting->value)
      add_joined(job, "-D", setting->value);
    else if (!strcmp(setting->option->name, "include"))
      add_joined(job, *setting->value == '/' ? "-I" : "-I./", setting->value);
  }
  if (cli_switch(job->arguments, "enable-16bit-types"))
    ADD(job, "-Xclang", "-fnative-half-type", "-Xclang", "-fnative-int16-type");
  if (cli_switch(job->arguments, "debug"))
    ADD(job, "-gline-tables-only");
}

static void start_command(Job *job, const char *language) {
  job->word_count = 1;
  ADD(job, "-x", language, job->target, job->level, "-fno-crash-diagnostics");
}

// What every command that reads the source begins with.
static void start_on_source(Job *job, const Clang *clang, const char *path) {
  start_command(job, "hlsl");
  ADD(job, "-isystem", clang->folder, "-Xclang", "-hlsl-entry", "-Xclang", hlsl_entry(job->arguments));
  add_settings(job);
  add_joined(job, *path == '@' || *path == '-' ? "./" : "", path);
}

static int run(const Job *job, Clang *clang) {
  return job->out_of_memory ? EXIT_USAGE : clang_run(clang, job->words);
}

// Byte-address buffers read one type as another, and HLSL code passes uninitialised values around freely.
// clang starts the lifetime of an `inout` array's copy after filling it, which would discard its values.
static int emit(Job *job, Clang *clang, const char *path) {
  start_on_source(job, clang, path);
  ADD(job, "-S", "-emit-llvm", "-o", clang->files[CLANG_EMITTED], "-fno-strict-aliasing",
      "-fdiscard-value-names", "-Xclang", "-no-enable-noundef-analysis", "-Xclang",
      "-disable-lifetime-markers", "-Xclang", "-disable-llvm-passes", "-Xclang", "-fdump-record-layouts");
  if (cli_value(job->arguments, "depfile")) {
    ADD(job, "-MMD", "-MF", clang->files[CLANG_DEPENDENCIES]);
    add_joined(job, "-MQ", cli_value(job->arguments, "output"));
  }
  return run(job, clang);
}

// Every shader is checked, because a matrix that is folded away leaves no trace in the IR.
static int check_matrices(Job *job, Clang *clang, const char *path) {
  start_on_source(job, clang, path);
  ADD(job, "-fsyntax-only", "-w", "-fno-color-diagnostics", "-Xclang", "-ast-dump");
  int status = run(job, clang);
  return status ? status : matrices_check(clang->files[CLANG_PRINTED], path);
}

static int optimise(Job *job, Clang *clang) {
  start_command(job, "ir");
  ADD(job, "-S", "-emit-llvm", "-o", clang->files[CLANG_OPTIMISED], clang->files[CLANG_REPAIRED]);
  return run(job, clang);
}

static int write_dependencies(const Clang *clang, const char *path) {
  dxk_bytes rule;
  int status = cli_read(clang->files[CLANG_DEPENDENCIES], &rule);
  if (!status)
    status = cli_write(path, rule);
  cli_release(&rule);
  return status;
}

static int translate(Job *job, const char *path, bool optimises, dxk_bytes *ir) {
  Clang clang;
  int status = clang_begin(&clang, cli_value(job->arguments, "clang"));
  if (!status)
    status = emit(job, &clang, path);
  if (!status && cli_value(job->arguments, "depfile"))
    status = write_dependencies(&clang, cli_value(job->arguments, "depfile"));
  if (!status)
    status = repair_ir(&clang, path, &optimises);
  if (!status)
    status = check_matrices(job, &clang, path);
  if (!status && optimises)
    status = optimise(job, &clang);
  if (!status)
    status = cli_read(clang.files[optimises ? CLANG_OPTIMISED : CLANG_REPAIRED], ir);
  clang_end(&clang);
  return status;
}

int hlsl_translate(const Arguments *arguments, const char *path, dxk_bytes *ir) {
  Job job = {.arguments = arguments};
  uint64_t level = 2;
  *ir = (dxk_bytes){};
  if (!cli_number(arguments, "optimize", 0, 3, &level) || choose_target(&job))
    return EXIT_USAGE;
  if (cli_value(arguments, "depfile") && !cli_value(arguments, "output"))
    return cli_error("--depfile needs -o FILE, which is the target of its rule");
  const char *entry = hlsl_entry(arguments);
  if (!isalpha((unsigned char)*entry) && *entry != '_')
    return cli_error("'%s' is not the name of a function", entry);
  snprintf(job.level, sizeof job.level, "-O%c", (char)('0' + level));

  // A file that cannot be read is the user's slip, not an invalid shader, which is all that clang would say.
  if (access(path, R_OK) != 0)
    return cli_error("cannot read %s: %s", path, strerror(errno));
  job.words = calloc(FIXED_WORDS + arguments->setting_count, sizeof *job.words);
  job.made = calloc(3 + 2 * (size_t)arguments->setting_count, sizeof *job.made);
  int status = job.words && job.made ? translate(&job, path, level > 0, ir) : cli_error("out of memory");
  for (size_t i = 0; job.made && i < job.made_count; i++)
    free(job.made[i]);
  free(job.made);
  free(job.words);
  return status;
}
