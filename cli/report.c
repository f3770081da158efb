// Prints messages for a person, so that nothing from an input can act on the terminal.
#include "cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The length of the printable UTF-8 character at `text`, or 0.
static size_t printable_length(const unsigned char *text, size_t size) {
  if (text[0] < 0x80)
    return (text[0] >= ' ' && text[0] != 0x7F) || text[0] == '\t';
  size_t length = text[0] >= 0xF0 ? 4 : text[0] >= 0xE0 ? 3 : 2;
  if (text[0] < 0xC2 || text[0] > 0xF4 || length > size)
    return 0;
  uint32_t code = text[0] & (0x7FU >> length);
  for (size_t index = 1; index < length; index++) {
    if ((text[index] & 0xC0) != 0x80)
      return 0;
    code = code << 6 | (text[index] & 0x3FU);
  }
  bool reorders_text = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code >= (length == 2 ? 0xA0U : length == 3 ? 0x800U : 0x10000U) && !reorders_text ? length : 0;
}

void cli_print_escaped(FILE *stream, const char *text, size_t size) {
  const unsigned char *bytes = (const unsigned char *)text;
  for (size_t at = 0; at < size;) {
    size_t start = at;
    for (size_t length; at < size && (length = printable_length(bytes + at, size - at));)
      at += length;
    fwrite(bytes + start, 1, at - start, stream);
    if (at < size)
      fprintf(stream, "\\x%02X", bytes[at++]);
  }
}

static void print_text(FILE *stream, const char *text) {
  cli_print_escaped(stream, text, strlen(text));
}

int cli_error(const char *format, ...) {
  char text[8192];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  fputs("dxilkit: error: ", stderr);
  print_text(stderr, text);
  fputc('\n', stderr);
  return EXIT_USAGE;
}

bool cli_wants_colour(FILE *stream) {
  const char *refusal = getenv("NO_COLOR");
  return !(refusal && *refusal) && isatty(fileno(stream));
}

static void print_excerpt(FILE *stream, const dxk_message *message) {
  fputs("  ", stream);
  print_text(stream, message->excerpt);
  fputc('\n', stream);
  if (!message->column || message->column > strlen(message->excerpt) + 1)
    return;
  fputs("  ", stream);
  for (uint32_t at = 0; at + 1 < message->column; at++)
    if ((message->excerpt[at] & 0xC0) != 0x80)
      fputc(message->excerpt[at] == '\t' ? '\t' : ' ', stream);
  fputs("^\n", stream);
}

void cli_print_message(FILE *stream, const char *path, const dxk_message *message) {
  static const char *const names[] = {"note", "warning", "error"};
  static const char *const colours[] = {"36", "35", "31"};
  print_text(stream, strcmp(path, "-") == 0 ? "<stdin>" : path);
  if (message->line)
    fprintf(stream, ":%u:%u", (unsigned)message->line, (unsigned)message->column);
  if (cli_wants_colour(stream))
    fprintf(stream, ": \033[1;%sm%s:\033[0m ", colours[message->severity], names[message->severity]);
  else
    fprintf(stream, ": %s: ", names[message->severity]);
  if (*message->place) {
    print_text(stream, message->place);
    fputs(": ", stream);
  }
  print_text(stream, message->text);
  if (*message->rule)
    fprintf(stream, " [%s]", message->rule);
  fputc('\n', stream);
  if (*message->excerpt)
    print_excerpt(stream, message);
}

int cli_exit_status(dxk_status status) {
  return status == DXK_OK                                      ? EXIT_OK
         : status == DXK_MISUSE || status == DXK_OUT_OF_MEMORY ? EXIT_USAGE
                                                               : EXIT_BAD_INPUT;
}

int cli_report(const char *path, const dxk_result *result) {
  for (size_t index = 0; index < result->message_count; index++)
    cli_print_message(stderr, path, &result->messages[index]);
  return cli_exit_status(result->status);
}

int cli_finish(const char *input_path, dxk_result *result, const char *output_path) {
  int status = cli_report(input_path, result);
  if (status == EXIT_OK)
    status = cli_write(output_path, result->output);
  dxk_result_free(result);
  return status;
}
