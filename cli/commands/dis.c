#include "cli.h"
#include "dxilkit/disassemble.h"

#include <string.h>

static const Option options[] = {
    {"output", 'o', "FILE", "write to FILE instead of standard output"},
    {"code", 0, nullptr, "leave out the comments on parts and metadata, which may be damaged"},
    {"modern", 0, nullptr, "write IR that LLVM 22 reads and `compile --like` takes back"},
    {"dot", 0, nullptr, "write control-flow graphs for Graphviz"},
    {"function", 0, "NAME", "with --dot: draw this function alone"},
    {"color", 0, "WHEN", "auto (on a terminal, unless NO_COLOR is set), always or never"},
    {nullptr, 0, nullptr, nullptr}};

static int choose_settings(const Arguments *arguments, dxk_disassemble_options *settings) {
  static const char *const formats[] = {
      [DXK_LISTING_CODE] = "code", [DXK_LISTING_MODERN] = "modern", [DXK_LISTING_DOT] = "dot"};
  for (unsigned format = DXK_LISTING_CODE; format <= DXK_LISTING_DOT; format++) {
    if (!cli_switch(arguments, formats[format]))
      continue;
    if (settings->format)
      return cli_error("--%s and --%s exclude each other", formats[settings->format], formats[format]);
    settings->format = (dxk_listing_format)format;
  }
  settings->function = cli_value(arguments, "function");
  if (settings->function && settings->format != DXK_LISTING_DOT)
    return cli_error("--function needs --dot");
  const char *when = cli_value(arguments, "color"), *output = cli_value(arguments, "output");
  if (!when || strcmp(when, "auto") == 0)
    settings->colour = (!output || strcmp(output, "-") == 0) && cli_wants_colour(stdout);
  else if (strcmp(when, "always") == 0)
    settings->colour = true;
  else if (strcmp(when, "never") != 0)
    return cli_error("--color takes auto, always or never, not '%s'", when);
  return EXIT_OK;
}

static int run(const Arguments *arguments) {
  dxk_disassemble_options settings = {};
  dxk_bytes input;
  int status = choose_settings(arguments, &settings);
  if (status == EXIT_OK)
    status = cli_read(arguments->operands[0], &input);
  if (status != EXIT_OK)
    return status;
  dxk_result result = dxk_disassemble(input, &settings);
  cli_release(&input);
  return cli_finish(arguments->operands[0], &result, cli_value(arguments, "output"));
}

const Command command_dis = {.name = "dis",
                             .operands = "SHADER",
                             .summary = "Disassemble a shader, as `dxc -dumpbin` does",
                             .details =
                                 "SHADER is a container, a debug file (.pdb), a DXIL part or bare bitcode.",
                             .fewest_operands = 1,
                             .most_operands = 1,
                             .options = options,
                             .run = run};
