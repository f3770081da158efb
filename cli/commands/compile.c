// dxilkit compile: HLSL or modern LLVM IR to a container.
#include "dxilkit/compile.h"

#include "cli.h"
#include "hlsl.h"

static int run(const Arguments *arguments) {
  const char *path = arguments->operands[0], *output = cli_value(arguments, "output");
  dxk_compile_options options = {.profile = cli_value(arguments, "profile"),
                                 .entry = hlsl_is_source(path) ? hlsl_entry(arguments)
                                                               : cli_value(arguments, "entry"),
                                 .validator_version = cli_value(arguments, "validator-version"),
                                 .stop_after = cli_value(arguments, "stop-after"),
                                 .text = cli_switch(arguments, "text"),
                                 .debug = cli_switch(arguments, "debug")};
  if (!output && !options.text && !options.stop_after)
    return cli_error("compile needs -o FILE (or -o - for standard output), or -S");
  dxk_bytes ir = {};
  int status = cli_read_original(arguments, &options.like);
  if (status == EXIT_OK)
    status = hlsl_is_source(path) ? hlsl_translate(arguments, path, &ir) : cli_read(path, &ir);
  if (status == EXIT_OK) {
    dxk_result result = dxk_compile(ir, &options);
    status = cli_finish(path, &result, output);
  }
  cli_release(&ir);
  cli_release(&options.like);
  return status;
}

static const Option options[] = {
    {"output", 'o', "FILE", "where to write the container or text"},
    {"profile", 'T', "PROFILE", "such as cs_6_6; overrides the target triple"},
    {"text", 'S', nullptr, "write the DXIL as text"},
    {"stop-after", 0, "PASS", "write the module as text after this pass"},
    {"debug", 'g', nullptr, "keep line information"},
    {"validator-version", 0, "1.N", "make the container for an older runtime"},
    {"like", 0, "ORIGINAL", "keep this container's parts, and what it holds that IR cannot"},
    {"entry", 'E', "NAME", "the entry point (for HLSL, main by default)"},
    {"define", 'D', "NAME[=VALUE]", "HLSL: define a macro"},
    {"include", 'I', "FOLDER", "HLSL: search this folder for included files"},
    {"optimize", 'O', "LEVEL", "HLSL: 0 to 3 (default: 2)"},
    {"enable-16bit-types", 0, nullptr, "HLSL: make half, int16_t and uint16_t 16 bits wide"},
    {"depfile", 0, "FILE", "HLSL: write a Makefile rule that lists the included files"},
    {"clang", 0, "PATH", "HLSL: the clang 22 to run (default: clang-22, then clang)"},
    {0}};

const Command command_compile = {
    .name = "compile",
    .operands = "IN -o OUT",
    .summary = "Compile HLSL or LLVM IR into a validated, signed container",
    .details = "IN is HLSL if its name ends in .hlsl; otherwise the text or bitcode of LLVM 21 or 22.\n"
               "The passes are read, target, optimize, ops, clean, metadata and flags.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = options,
    .run = run};
