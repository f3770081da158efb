// Runs clang, without a shell, beside a temporary folder that holds dxilkit's HLSL headers.
#include "hlsl/clang.h"

#include "hlsl/headers.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CLANG_VERSION = 22 };

#define ADVICE "install the package clang-22, or give its path with --clang"

char *clang_join(const char *first, const char *second) {
  size_t size = strlen(first) + strlen(second) + 1;
  char *joined = malloc(size);
  if (joined)
    snprintf(joined, size, "%s%s", first, second);
  else
    cli_error("out of memory");
  return joined;
}

static int write_header(const Clang *clang, const HlslHeader *header) {
  // Diagnostics and debug information then name the header, not the temporary folder.
  char *text;
  int size = asprintf(&text, "#line 1 \"%s\"\n%s", header->name + 1, header->text);
  if (size < 0)
    return cli_error("out of memory");
  char *path = clang_join(clang->folder, header->name);
  int status = path ? cli_write(path, (dxk_bytes){(const uint8_t *)text, (size_t)size}) : EXIT_USAGE;
  free(path);
  free(text);
  return status;
}

int clang_begin(Clang *clang, const char *program) {
  static const char *const names[CLANG_FILES] = {"/printed", "/emitted.ll", "/repaired.ll", "/optimised.ll",
                                                 "/dependencies"};
  const char *parent = getenv("TMPDIR");
  parent = parent && *parent == '/' ? parent : "/tmp";
  *clang = (Clang){.program = program, .folder = clang_join(parent, "/dxilkit-XXXXXX")};
  if (!clang->folder)
    return EXIT_USAGE;
  if (!mkdtemp(clang->folder)) {
    int status = cli_error("cannot make a folder in %s: %s", parent, strerror(errno));
    free(clang->folder);
    clang->folder = nullptr;
    return status;
  }
  int status = EXIT_OK;
  for (size_t i = 0; i < CLANG_FILES && !status; i++) {
    clang->files[i] = clang_join(clang->folder, names[i]);
    status = clang->files[i] ? EXIT_OK : EXIT_USAGE;
  }
  for (const HlslHeader *header = hlsl_headers; header->name && !status; header++)
    status = write_header(clang, header);
  return status;
}

static void discard(char *path) {
  if (path)
    remove(path);
  free(path);
}

void clang_end(Clang *clang) {
  for (const HlslHeader *header = hlsl_headers; header->name && clang->folder; header++)
    discard(clang_join(clang->folder, header->name));
  for (size_t i = 0; i < CLANG_FILES; i++)
    discard(clang->files[i]);
  discard(clang->folder);
}

// Returns 0 or an errno value, and stores the wait status.
static int spawn(const Clang *clang, const char **words, int *outcome) {
  posix_spawn_file_actions_t actions;
  pid_t child;
  words[0] = clang->program;
  int error = posix_spawn_file_actions_init(&actions);
  if (error)
    return error;
  error = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, clang->files[CLANG_PRINTED],
                                           O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (!error)
    error = posix_spawnp(&child, clang->program, &actions, nullptr, (char *const *)words, environ);
  posix_spawn_file_actions_destroy(&actions);
  while (!error && waitpid(child, outcome, 0) < 0)
    error = errno == EINTR ? 0 : errno;
  return error;
}

static int check_version(Clang *clang) {
  const char *words[] = {nullptr, "-dumpversion", nullptr};
  bool is_given = clang->program;
  clang->program = is_given ? clang->program : "clang-22";
  int outcome = 0, error = spawn(clang, words, &outcome);
  if (error == ENOENT && !is_given) {
    clang->program = "clang";
    error = spawn(clang, words, &outcome);
  }
  if (error)
    return cli_error("HLSL needs clang 22, and %s cannot be run (%s); " ADVICE,
                     is_given ? clang->program : "clang-22", strerror(error));
  char version[32] = "";
  FILE *printed = fopen(clang->files[CLANG_PRINTED], "r");
  if (!printed || fscanf(printed, "%31[0-9.]", version) != 1)
    snprintf(version, sizeof version, "unknown");
  if (printed)
    fclose(printed);
  if (strtol(version, nullptr, 10) != CLANG_VERSION)
    return cli_error("HLSL needs clang 22, but the version of %s is %s; " ADVICE, clang->program, version);
  clang->is_checked = true;
  return EXIT_OK;
}

int clang_run(Clang *clang, const char **words) {
  int status = clang->is_checked ? EXIT_OK : check_version(clang), outcome = 0;
  if (status)
    return status;
  int error = spawn(clang, words, &outcome);
  if (error)
    return cli_error("cannot run %s: %s", clang->program, strerror(error));
  if (WIFSIGNALED(outcome))
    cli_error("%s was ended by signal %d", clang->program, WTERMSIG(outcome));
  return outcome ? EXIT_BAD_INPUT : EXIT_OK;
}

int clang_each_line(const char *path, int (*take)(void *user, char *line), void *user) {
  FILE *file = fopen(path, "r");
  if (!file)
    return cli_error("cannot read %s: %s", path, strerror(errno));
  char *line = nullptr;
  size_t capacity = 0;
  int status = EXIT_OK;
  while (!status && getline(&line, &capacity, file) >= 0)
    status = take(user, line);
  if (!status && !feof(file))
    status = cli_error("cannot read %s: %s", path, strerror(errno));
  free(line);
  fclose(file);
  return status;
}
