// Reads whole files, and writes them so that they appear whole or not at all.
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_all(int file, size_t capacity, dxk_bytes *content) {
  uint8_t *data = nullptr;
  size_t size = 0;
  for (ssize_t got = 1; got;) {
    if (!data || size == capacity) {
      capacity *= data ? 2 : 1;
      uint8_t *grown = realloc(data, capacity);
      if (!grown)
        return ENOMEM;
      content->data = data = grown;
    }
    got = read(file, data + size, capacity - size);
    if (got < 0 && errno != EINTR)
      return errno;
    content->size = size += got > 0 ? (size_t)got : 0;
    if (size > (size_t)DXK_MOST_INPUT_SIZE)
      return EFBIG;
  }
  return 0;
}

int cli_try_read(const char *path, dxk_bytes *content) {
  *content = (dxk_bytes){};
  bool is_standard = strcmp(path, "-") == 0;
  int file = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return errno;
  struct stat status;
  uint64_t size = fstat(file, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 1 << 16;
  int error = size > (size_t)DXK_MOST_INPUT_SIZE ? EFBIG : read_all(file, (size_t)size + 1, content);
  if (!is_standard)
    close(file);
  if (error)
    cli_release(content);
  return error;
}

int cli_read(const char *path, dxk_bytes *content) {
  int error = cli_try_read(path, content);
  if (error != EFBIG)
    return error ? cli_error("cannot read %s: %s", path, strerror(error)) : EXIT_OK;
  cli_error("%s is over the limit of %zu bytes of input", path, (size_t)DXK_MOST_INPUT_SIZE);
  return EXIT_BAD_INPUT;
}

void cli_release(dxk_bytes *content) {
  free((void *)content->data);
  *content = (dxk_bytes){};
}

static int write_all(int file, dxk_bytes content) {
  for (size_t done = 0; done < content.size;) {
    ssize_t written = write(file, content.data + done, content.size - done);
    if (written < 0 && errno != EINTR)
      return errno;
    done += written > 0 ? (size_t)written : 0;
  }
  return 0;
}

static int write_and_close(int file, dxk_bytes content) {
  int error = file < 0 ? errno : write_all(file, content);
  return file >= 0 && close(file) != 0 && !error ? errno : error;
}

// Gives the file a name only once it is whole, so that not even a kill leaves part of it behind. EOPNOTSUPP
// where the system cannot do that.
static int write_unnamed(const char *folder, const char *name, mode_t mode, dxk_bytes content) {
  int error = EOPNOTSUPP;
#ifdef O_TMPFILE
  int file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (file < 0)
    return error;
  char link[32];
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  (void)fchmod(file, mode);
  error = write_all(file, content);
  if (!error && linkat(AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
    error = EOPNOTSUPP;
  close(file);
#endif
  return error;
}

static int write_named(char *name_template, mode_t mode, dxk_bytes content) {
  int file = mkstemp(name_template);
  if (file < 0)
    return errno;
  (void)fchmod(file, mode); // some file systems have no modes
  int error = write_and_close(file, content);
  if (error)
    unlink(name_template);
  return error;
}

static int replace_file(const char *path, mode_t mode, dxk_bytes content) {
  char folder[PATH_MAX], temporary[PATH_MAX];
  const char *slash = strrchr(path, '/');
  snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash - path + 1) : 0, path);
  if (snprintf(temporary, sizeof temporary, "%sdxilkit-%d-XXXXXX", folder, (int)getpid()) >= PATH_MAX)
    return ENAMETOOLONG;
  int error = write_unnamed(folder, temporary, mode, content);
  if (error == EOPNOTSUPP)
    error = write_named(temporary, mode, content);
  if (!error && rename(temporary, path) != 0) {
    error = errno;
    unlink(temporary);
  }
  return error;
}

static int write_file(const char *path, dxk_bytes content) {
  struct stat status;
  if (stat(path, &status) != 0) {
    mode_t mask = umask(0);
    umask(mask);
    return replace_file(path, 0666 & ~mask, content);
  }
  if (!S_ISREG(status.st_mode))
    return write_and_close(open(path, O_WRONLY | O_CLOEXEC), content);
  char target[PATH_MAX]; // a symbolic link stays, and the file behind it is replaced
  if (!realpath(path, target) || access(target, W_OK) != 0)
    return errno;
  return replace_file(target, status.st_mode & 0777, content);
}

int cli_write(const char *path, dxk_bytes content) {
  bool is_standard = !path || strcmp(path, "-") == 0;
  if (is_standard)
    fflush(stdout);
  int error = is_standard ? write_all(STDOUT_FILENO, content) : write_file(path, content);
  return error ? cli_error("cannot write %s: %s", is_standard ? "to standard output" : path, strerror(error))
               : EXIT_OK;
}
