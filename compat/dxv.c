// Stands in for DXC's dxv: the same arguments, the same closing lines and the same exit status.
#include "cli.h"
#include "dxilkit/assemble.h"
#include "dxilkit/validate.h"

#include <string.h>

enum { DXV_SUCCEEDED, DXV_FAILED };

typedef struct Request {
  const char *input, *output;
  bool help;
} Request;

static bool refuse(const char *complaint, const char *argument) {
  fprintf(stderr, "dxv: %s '", complaint);
  cli_print_escaped(stderr, argument, strlen(argument));
  fputs("'. Try: dxv -help\n", stderr);
  return false;
}

// An option has one dash or two, and its value follows an equals sign or is the next argument.
static bool parse_arguments(char **arguments, Request *request) {
  for (bool options_ended = false; *arguments; arguments++) {
    const char *argument = *arguments;
    if (options_ended || argument[0] != '-' || !argument[1]) {
      if (request->input)
        return refuse("expected one input file, found also", argument);
      request->input = argument;
      continue;
    }
    const char *name = argument + (argument[1] == '-' ? 2 : 1);
    if (!*name)
      options_ended = true;
    else if (strcmp(name, "help") == 0 || strcmp(name, "h") == 0 || strcmp(name, "?") == 0)
      request->help = true;
    else if (name[0] != 'o' || (name[1] && name[1] != '='))
      return refuse("unknown argument", argument);
    else if (!(request->output = name[1] ? name + 2 : *++arguments))
      return refuse("expected a file name after", argument);
  }
  return true;
}

static bool write_container(const char *path, dxk_bytes input, dxk_bytes output) {
  if (cli_write(path, output) != EXIT_OK)
    return false;
  bool unchanged = input.size == output.size && memcmp(input.data, output.data, input.size) == 0;
  printf("%s DxilContainer written to \"", unchanged ? "Unchanged" : "Signed");
  cli_print_escaped(stdout, path, strlen(path));
  puts("\"");
  return true;
}

// What is not a container is assembled into one, which validates it, but is not written.
static bool validate(const Request *request, dxk_bytes input) {
  bool is_container = input.size >= 4 && memcmp(input.data, "DXBC", 4) == 0;
  dxk_result result = is_container ? dxk_sign(input, &(dxk_validate_options){.errors_only = true})
                                   : dxk_assemble(input, nullptr);
  for (size_t index = 0; index < result.message_count; index++)
    if (result.messages[index].severity == DXK_ERROR)
      cli_print_message(stdout, request->input, &result.messages[index]);
  bool succeeded = result.status == DXK_OK;
  if (result.status == DXK_LIMIT || result.status == DXK_OUT_OF_MEMORY)
    printf("Validation could not finish: %s.\n", dxk_status_name(result.status));
  else if (!succeeded)
    puts("Validation failed.");
  else if (request->output && *request->output && is_container)
    succeeded = write_container(request->output, input, result.output);
  else if (request->output && *request->output)
    puts("Source was not a DxilContainer, no output file written.");
  if (succeeded)
    puts("Validation succeeded.");
  dxk_result_free(&result);
  return succeeded;
}

int main(int count, char **arguments) {
  Request request = {};
  if (count < 1 || !parse_arguments(arguments + 1, &request))
    return DXV_FAILED;
  if (request.help || !request.input) {
    printf("Validates a DXIL container, DXIL text or bitcode (dxilkit %s).\n\n"
           "Usage: dxv [options] FILE\n\n"
           "  -o FILE  write the signed container to FILE\n"
           "  -help    show this text\n",
           dxk_version());
    return DXV_SUCCEEDED;
  }
  dxk_bytes input;
  bool succeeded = cli_read(request.input, &input) == EXIT_OK && validate(&request, input);
  cli_release(&input);
  return succeeded ? DXV_SUCCEEDED : DXV_FAILED;
}
