// Runs one job on many files at once, and hands over the results in the order of the files.
#ifndef DXK_CLI_BATCH_H
#define DXK_CLI_BATCH_H

#include "cli.h"

typedef struct BatchItem {
  char *path;
  bool in_folder; // it was found, not named
  bool skipped;   // found, but not a container
  bool done;
  int error; // an errno value if it could not be read, and then there is no result
  dxk_result result;
} BatchItem;

typedef struct Batch {
  BatchItem *items;
  size_t count, capacity;
} Batch;

// Adds a file, or in order of their names all those in a folder and below. Links to folders inside it are
// not followed. False if memory ran out.
bool batch_add(Batch *batch, const char *path);

typedef struct BatchJob {
  dxk_result (*run)(void *user, dxk_bytes content);  // on any thread
  void (*report)(void *user, const BatchItem *item); // one at a time, in order
  void *user;
  unsigned threads; // 0 for one on each core
} BatchJob;

// Shows progress if standard error is a terminal.
void batch_run(Batch *batch, const BatchJob *job);

void batch_free(Batch *batch);

#endif
