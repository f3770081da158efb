// Looks up the values of a command's options, and the file that one of them names.
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

const char *cli_value(const Arguments *arguments, const char *name) {
  for (int index = arguments->setting_count - 1; index >= 0; index--)
    if (strcmp(arguments->settings[index].option->name, name) == 0)
      return arguments->settings[index].value;
  return nullptr;
}

bool cli_switch(const Arguments *arguments, const char *name) {
  return cli_value(arguments, name) != nullptr;
}

bool cli_number(const Arguments *arguments, const char *name, uint64_t lowest, uint64_t highest,
                uint64_t *number) {
  const char *text = cli_value(arguments, name);
  if (!text)
    return true;
  char *end;
  errno = 0;
  uintmax_t value = strtoumax(text, &end, 10);
  if (!isdigit((unsigned char)*text) || *end || errno || value < lowest || value > highest) {
    cli_error("--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", name, lowest, highest, text);
    return false;
  }
  *number = value;
  return true;
}

int cli_read_original(const Arguments *arguments, dxk_bytes *content) {
  const char *path = cli_value(arguments, "like");
  if (!path)
    return EXIT_OK;
  if (strcmp(path, "-") == 0 && strcmp(arguments->operands[0], "-") == 0)
    return cli_error("the input and the original cannot both be standard input");
  int status = cli_read(path, content);
  if (status != EXIT_OK || content->size)
    return status;
  cli_error("%s: the original is empty", path);
  return EXIT_BAD_INPUT;
}
