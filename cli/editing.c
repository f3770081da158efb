#include "editing.h"

int cli_edit_target(const Arguments *arguments, const char *input, const char **output) {
  bool in_place = cli_switch(arguments, "in-place");
  if (in_place && cli_value(arguments, "output"))
    return cli_error("--in-place and --output exclude each other");
  *output = in_place ? input : cli_value(arguments, "output");
  return EXIT_OK;
}

int cli_edit(const Arguments *arguments, const char *path, const dxk_edit_options *options) {
  const char *output = nullptr;
  dxk_bytes input = {};
  int status = cli_edit_target(arguments, path, &output);
  if (!status)
    status = cli_read(path, &input);
  if (status)
    return status;
  dxk_result result = dxk_edit(input, options);
  cli_release(&input);
  return cli_finish(path, &result, output);
}
