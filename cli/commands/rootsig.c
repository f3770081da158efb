// dxilkit rootsig: compiles, prints and checks root signatures.
#include "cli.h"
#include "dxilkit/root_signature.h"

#include <string.h>

static int read_version(const Arguments *arguments, dxk_root_signature_version *version) {
  static const char *const names[] = {"1.0", "1.1", "1.2"};
  const char *name = cli_value(arguments, "version");
  for (unsigned index = 0; name && index < sizeof names / sizeof *names; index++)
    if (strcmp(name, names[index]) == 0)
      *version = DXK_ROOT_SIGNATURE_1_0 + index;
  return !name || *version ? EXIT_OK : cli_error("--version is 1.0, 1.1 or 1.2, not '%s'", name);
}

static int run(const Arguments *arguments) {
  const char *action = arguments->operands[0], *path = arguments->operands[1];
  const char *shader = cli_value(arguments, "shader"), *output = cli_value(arguments, "output");
  bool compiles = strcmp(action, "compile") == 0, prints = strcmp(action, "print") == 0;
  if (!compiles && !prints && strcmp(action, "check") != 0)
    return cli_error("rootsig takes compile, print or check, not '%s'", action);
  if ((prints && shader) || (!compiles && !prints && output))
    return cli_error("rootsig %s does not take --%s", action, prints ? "shader" : "output");
  dxk_root_signature_options options = {.macro = cli_value(arguments, "macro"),
                                        .part_only = cli_switch(arguments, "part")};
  dxk_bytes input = {};
  int status = read_version(arguments, &options.version);
  if (!status)
    status = cli_read(path, &input);
  if (!status && shader)
    status = cli_read(shader, &options.shader);
  if (!status && shader && !options.shader.size) {
    cli_error("the shader '%s' is an empty file", shader);
    status = EXIT_BAD_INPUT;
  }
  if (!status) {
    dxk_result result = (compiles ? dxk_compile_root_signature
                         : prints ? dxk_print_root_signature
                                  : dxk_check_root_signature)(input, &options);
    status = cli_finish(path, &result, output);
  }
  cli_release(&input);
  cli_release(&options.shader);
  return status;
}

static const Option OPTIONS[] = {
    {"output", 'o', "FILE", "write to FILE instead of standard output"},
    {"shader", 0, "FILE", "compile, check: the root signature must cover this shader's bindings"},
    {"version", 0, "VERSION", "of a root signature given as text: 1.0, 1.1 (the default) or 1.2"},
    {"macro", 'E', "NAME", "the input is HLSL that defines the root signature as this macro"},
    {"part", 0, nullptr, "compile: write the bare RTS0 part instead of a signed container"},
    {0}};

const Command command_rootsig = {
    .name = "rootsig",
    .operands = "compile|print|check IN",
    .summary = "Compile, print or check a root signature",
    .details =
        "compile turns HLSL's root signature language into a container, and print turns the root signature\n"
        "of any container back. check takes either form; a shader's own root signature is checked against "
        "it.",
    .fewest_operands = 2,
    .most_operands = 2,
    .options = OPTIONS,
    .run = run};
