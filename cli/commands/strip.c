// dxilkit strip: removes the parts that a shader does not need to run.
#include "editing.h"

static int run(const Arguments *arguments) {
  unsigned chosen = (cli_switch(arguments, "debug") ? DXK_STRIP_DEBUG : 0U) |
                    (cli_switch(arguments, "reflection") ? DXK_STRIP_REFLECTION : 0U) |
                    (cli_switch(arguments, "root-signature") ? DXK_STRIP_ROOT_SIGNATURE : 0U) |
                    (cli_switch(arguments, "private") ? DXK_STRIP_PRIVATE : 0U);
  dxk_edit_options options = {.strip = chosen ? chosen
                                              : DXK_STRIP_DEBUG | DXK_STRIP_REFLECTION | DXK_STRIP_PRIVATE};
  return cli_edit(arguments, arguments->operands[0], &options);
}

static const Option OPTIONS[] = {
    EDITING_OPTIONS,
    {"debug", 0, nullptr, "remove debug code and sources, but keep the name of the debug file"},
    {"reflection", 0, nullptr, "remove reflection data"},
    {"private", 0, nullptr, "remove private data"},
    {"root-signature", 0, nullptr, "remove the root signature"},
    {0}};

const Command command_strip = {
    .name = "strip",
    .operands = "IN",
    .summary = "Remove debug, reflection and other optional parts",
    .details =
        "Without a choice it removes debug, reflection and private data. A signed container stays signed.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .run = run};
