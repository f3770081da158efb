#include "json.h"

#include "cli.h"

#include <stdlib.h>
#include <string.h>

json_t *cli_json_text(const char *text) {
  json_t *value = json_string(text);
  char *escaped = nullptr;
  size_t size = 0;
  FILE *stream = value ? nullptr : open_memstream(&escaped, &size);
  if (stream) {
    cli_print_escaped(stream, text, strlen(text));
    value = fclose(stream) == 0 ? json_string(escaped) : nullptr;
    free(escaped);
  }
  return value;
}
