#include "dxilkit/explain.h"
#include "cli.h"

#include <string.h>

static int run(const Arguments *arguments) {
  const char *name = arguments->operands[0];
  dxk_result result = dxk_explain((dxk_bytes){(const uint8_t *)name, strlen(name)}, nullptr);
  return cli_finish("dxilkit", &result, cli_value(arguments, "output"));
}

static const Option options[] = {{"output", 'o', "FILE", "write the text there"}, {0}};

const Command command_explain = {
    .name = "explain",
    .operands = "NAME",
    .summary = "Say what an op, opcode number, rule, flag or flag mask means",
    .details =
        "NAME is, in any letter case, an op (Sin), an op's function (dx.op.unary.f32), a flag (WaveOps),\n"
        "a rule (META.FLAGSUSAGE) or a number (57, 0x80010); or ops, flags, rules or limits for a table.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = options,
    .run = run};
