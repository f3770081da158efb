#include "support/testing.h"

#include "base/vector.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int test_context_begin(void **state) {
  *state = malloc(sizeof(Context));
  if (*state)
    context_begin(*state, nullptr);
  return !*state;
}

int test_context_end(void **state) {
  context_end(*state);
  free(*state);
  return 0;
}

Bytes test_read_file(Context *context, const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file)
    fail_msg("cannot open %s", path);
  assert_non_null(file);
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  size_t size = (size_t)status.st_size;
  uint8_t *data = memory_resize(context, nullptr, size, 1);
  assert_non_null(data);
  assert_int_equal(fread(data, 1, size, file), size);
  fclose(file);
  return (Bytes){data, size};
}

static int compare_paths(const void *first, const void *second) {
  return strcmp(*(const char *const *)first, *(const char *const *)second);
}

const char **test_list_files(Context *context, const char *folder, const char *suffix) {
  VECTOR(const char *) paths = {};
  DIR *listing = opendir(folder);
  assert_non_null(listing);
  for (const struct dirent *entry; (entry = readdir(listing));) {
    String path = arena_format(&context->arena, "%s/%s", folder, entry->d_name);
    if (strcmp(path.data + path.size - MINIMUM(strlen(suffix), path.size), suffix) == 0)
      VECTOR_PUSH(context, &paths, path.data);
  }
  closedir(listing);
  assert_true(paths.count > 0);
  VECTOR_PUSH(context, &paths, nullptr);
  qsort(paths.items, paths.count - 1, sizeof *paths.items, compare_paths);
  return paths.items;
}

static void print_messages(const Context *context) {
  for (uint32_t index = 0; index < context->message_count; index++) {
    const dxk_message *message = &context->messages[index];
    print_error("%s %u:%u: %s\n", message->place, message->line, message->column, message->text);
  }
}

void assert_context_ok(const Context *context) {
  if (context_ok(context) && !context->error_count)
    return;
  print_messages(context);
  fail_msg("the context has failed with status %d", context->status);
}

void assert_message(const Context *context, const char *text) {
  for (uint32_t index = 0; index < context->message_count; index++)
    if (strstr(context->messages[index].text, text))
      return;
  print_messages(context);
  fail_msg("no message contains \"%s\"", text);
}

void assert_text_equal(String actual, const char *expected) {
  if (!string_is(actual, expected))
    fail_msg("\"%.*s\" instead of \"%s\"", (int)actual.size, actual.size ? actual.data : "", expected);
}
