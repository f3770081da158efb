// What the bench programs that call DXC's libraries share: files as blobs, a clock, and loading a library.
#ifndef DXK_BENCH_DXC_H
#define DXK_BENCH_DXC_H

#include "../compat/abi.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// An IDxcBlob that is never freed. A NUL follows its bytes.
typedef struct Blob {
  const BlobMethods *methods;
  const char *path;
  uint8_t *data;
  size_t size;
} Blob;

[[noreturn]] static inline void give_up(const char *what, const char *subject) {
  fprintf(stderr, "%s: %s\n", subject, what);
  exit(1);
}

static inline double now() {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline ComStatus blob_query(void *self, const ComId *id, void **object) {
  static const ComId unknown = ID_UNKNOWN;
  static const ComId blob = ID_BLOB;
  *object = memcmp(id, &unknown, sizeof *id) == 0 || memcmp(id, &blob, sizeof *id) == 0 ? self : nullptr;
  return *object ? COM_OK : COM_NO_INTERFACE;
}

static inline ComCount blob_count(void *) {
  return 1;
}

static inline void *blob_pointer(void *self) {
  return ((Blob *)self)->data;
}

static inline size_t blob_size(void *self) {
  return ((Blob *)self)->size;
}

static inline Blob blob_of(const char *path, uint8_t *data, size_t size) {
  static const BlobMethods methods = {
      .unknown = {blob_query, blob_count, blob_count}, .pointer = blob_pointer, .size = blob_size};
  return (Blob){&methods, path, data, size};
}

static inline Blob read_blob(const char *path) {
  FILE *file = fopen(path, "rb");
  long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
  uint8_t *data = size > 0 ? calloc((size_t)size + 1, 1) : nullptr;
  if (!data || fseek(file, 0, SEEK_SET) != 0 || fread(data, (size_t)size, 1, file) != 1)
    give_up("cannot be read", path);
  fclose(file);
  return blob_of(path, data, (size_t)size);
}

static inline CreateInstance *load_dxc_library(const char *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void *symbol = library ? dlsym(library, "DxcCreateInstance") : nullptr;
  if (!symbol)
    give_up(dlerror(), path);
  CreateInstance *create = nullptr;
  memcpy(&create, &symbol, sizeof symbol);
  return create;
}

// Releases an IDxcOperationResult, and says whether its operation succeeded.
static inline bool finish_operation(void *result) {
  ComStatus status = COM_POINTER;
  if (result) {
    METHODS(ResultMethods, result)->status(result, &status);
    METHODS(UnknownMethods, result)->release(result);
  }
  return status == COM_OK;
}

#endif
