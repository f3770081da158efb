#include "cli.h"
#include "dxilkit/validate.h"

static int run(const Arguments *arguments) {
  const char *path = arguments->operands[0], *output = cli_value(arguments, "output");
  if (!output)
    return cli_error("sign needs -o FILE, which may be the input itself, or - for standard output");
  dxk_bytes input;
  int status = cli_read(path, &input);
  if (status != EXIT_OK)
    return status;
  dxk_result result = dxk_sign(input, &(dxk_validate_options){.strict = cli_switch(arguments, "strict")});
  cli_release(&input);
  return cli_finish(path, &result, output);
}

static const Option options[] = {{"output", 'o', "FILE", "write the signed container there"},
                                 {"strict", 0, nullptr, "treat warnings as errors"},
                                 {0}};

const Command command_sign = {
    .name = "sign",
    .operands = "IN -o OUT",
    .summary = "Validate a container, then write its digest",
    .details = "Any digest that was there is replaced. Nothing is written unless the container is valid.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = options,
    .run = run};
