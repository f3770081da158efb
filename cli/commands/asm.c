// dxilkit asm: DXIL text to a container.
#include "cli.h"
#include "dxilkit/assemble.h"

static int run(const Arguments *arguments) {
  const char *path = arguments->operands[0];
  const char *output = cli_value(arguments, "output");
  if (!output)
    return cli_error("asm needs -o FILE (or -o - for standard output)");
  dxk_assemble_options options = {.no_validate = cli_switch(arguments, "no-validate")};
  dxk_bytes text = {};
  int status = cli_read_original(arguments, &options.like);
  if (status == EXIT_OK)
    status = cli_read(path, &text);
  if (status == EXIT_OK) {
    dxk_result result = dxk_assemble(text, &options);
    status = cli_finish(path, &result, output);
  }
  cli_release(&text);
  cli_release(&options.like);
  return status;
}

static const Option options[] = {
    {"output", 'o', "FILE", "where to write the container"},
    {"like", 0, "ORIGINAL", "keep this container's parts, and what it holds that text cannot"},
    {"no-validate", 0, nullptr, "write just what the text says, valid or not, and leave it unsigned"},
    {0}};

const Command command_asm = {
    .name = "asm",
    .operands = "IN -o OUT",
    .summary = "Assemble DXIL text into a validated, signed container",
    .details =
        "Text cannot hold a root signature, subobjects, reflection, the compiler's version or private\n"
        "data. To keep them when you edit a shader, pass the container that the text came from to --like.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = options,
    .run = run};
