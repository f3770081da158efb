// Shares a batch's files among threads.
#include "batch/batch.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

typedef struct Run {
  Batch *batch;
  const BatchJob *job;
  pthread_mutex_t lock; // guards all that follows, and each item's `done`
  size_t started, reported;
  bool shows_progress, progress_visible;
  time_t tenths; // of a second, when progress was last drawn
} Run;

// A file that is named like a shader is never passed over, however damaged its start is.
static bool may_be_container(const char *path) {
  static const char *const extensions[] = {".dxil", ".cso", ".dxo", ".dxbc"};
  const char *dot = strrchr(path, '.');
  for (size_t index = 0; dot && index < sizeof extensions / sizeof *extensions; index++)
    if (strcasecmp(dot, extensions[index]) == 0)
      return true;
  char magic[4] = {};
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return true; // so that the failure is reported
  bool unreadable = read(file, magic, sizeof magic) < 0;
  close(file);
  return unreadable || memcmp(magic, "DXBC", sizeof magic) == 0;
}

static void process(const BatchJob *job, BatchItem *item) {
  dxk_bytes content;
  item->skipped = item->in_folder && !may_be_container(item->path);
  if (item->skipped || item->error)
    return;
  item->error = cli_try_read(item->path, &content);
  if (!item->error)
    item->result = job->run(job->user, content);
  cli_release(&content);
}

static void hide_progress(Run *run) {
  if (run->progress_visible) {
    fputs("\r\033[K", stderr);
    fflush(stderr);
  }
  run->progress_visible = false;
}

static void show_progress(Run *run) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  time_t tenths = now.tv_sec * 10 + now.tv_nsec / 100000000;
  if (run->tenths && tenths != run->tenths) {
    fprintf(stderr, "\r%zu of %zu files", run->reported, run->batch->count);
    fflush(stderr);
    run->progress_visible = true;
  }
  run->tenths = tenths;
}

static void report_finished(Run *run) {
  for (; run->reported < run->batch->count && run->batch->items[run->reported].done; run->reported++) {
    BatchItem *item = &run->batch->items[run->reported];
    if (item->error || item->result.message_count || (run->progress_visible && isatty(STDOUT_FILENO)))
      hide_progress(run);
    run->job->report(run->job->user, item);
    dxk_result_free(&item->result);
  }
  if (run->shows_progress)
    show_progress(run);
}

static void *work(void *argument) {
  Run *run = argument;
  pthread_mutex_lock(&run->lock);
  while (run->started < run->batch->count) {
    BatchItem *item = &run->batch->items[run->started++];
    pthread_mutex_unlock(&run->lock);
    process(run->job, item);
    pthread_mutex_lock(&run->lock);
    item->done = true;
    report_finished(run);
  }
  pthread_mutex_unlock(&run->lock);
  return nullptr;
}

void batch_run(Batch *batch, const BatchJob *job) {
  Run run = {batch, job, PTHREAD_MUTEX_INITIALIZER, .shows_progress = isatty(STDERR_FILENO)};
  long cores = job->threads ? (long)job->threads : batch->count > 1 ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
  size_t wanted = cores < 1 ? 1 : (size_t)cores < batch->count ? (size_t)cores : batch->count, started = 0;
  pthread_t *threads = wanted > 1 ? calloc(wanted, sizeof *threads) : nullptr;
  // This thread works too, so the batch is done even if no other can start.
  while (threads && started + 1 < wanted && pthread_create(&threads[started], nullptr, work, &run) == 0)
    started++;
  work(&run);
  while (started)
    pthread_join(threads[--started], nullptr);
  free(threads);
  hide_progress(&run);
}
