// Lists the files that operands name.
#include "batch/batch.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Takes over `path`, which is NULL if memory ran out.
static bool add_item(Batch *batch, char *path, bool in_folder, int error) {
  if (path && batch->count == batch->capacity) {
    BatchItem *items = realloc(batch->items, (batch->capacity * 2 + 16) * sizeof *items);
    if (items) {
      batch->items = items;
      batch->capacity = batch->capacity * 2 + 16;
    }
  }
  if (!path || batch->count == batch->capacity) {
    free(path);
    return false;
  }
  batch->items[batch->count++] = (BatchItem){.path = path, .in_folder = in_folder, .error = error};
  return true;
}

static int by_name(const struct dirent **left, const struct dirent **right) {
  return strcmp((*left)->d_name, (*right)->d_name);
}

static int is_child(const struct dirent *entry) {
  return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool add_folder(Batch *batch, const char *folder);

static bool add_child(Batch *batch, const char *folder, const struct dirent *entry) {
  size_t length = strlen(folder), size = length + strlen(entry->d_name) + 2;
  char *path = malloc(size);
  if (!path)
    return false;
  snprintf(path, size, "%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", entry->d_name);
  struct stat status;
  if (entry->d_type == DT_REG || (stat(path, &status) != 0 || S_ISREG(status.st_mode)))
    return add_item(batch, path, true, 0);
  bool added = lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || add_folder(batch, path);
  free(path);
  return added;
}

// The system's limit on the length of a path bounds the recursion.
static bool add_folder(Batch *batch, const char *folder) {
  struct dirent **entries;
  int count = scandir(folder, &entries, is_child, by_name), error = errno;
  if (count < 0)
    return add_item(batch, strdup(folder), false, error);
  bool added = true;
  for (int index = 0; index < count; index++) {
    added = added && add_child(batch, folder, entries[index]);
    free(entries[index]);
  }
  free((void *)entries);
  return added;
}

bool batch_add(Batch *batch, const char *path) {
  struct stat status;
  if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    return add_folder(batch, path);
  return add_item(batch, strdup(path), false, 0);
}

void batch_free(Batch *batch) {
  for (size_t index = 0; index < batch->count; index++)
    free(batch->items[index].path);
  free(batch->items);
}
