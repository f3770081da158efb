// dxilkit to-yaml: writes a container as YAML.
#include "cli.h"
#include "yaml/document.h"

static int run(const Arguments *arguments) {
  const char *path = arguments->operands[0];
  dxk_bytes input = {};
  int status = cli_read(path, &input);
  if (status)
    return status;
  const dxk_tree_node *root;
  dxk_result result =
      dxk_to_tree(input, &(dxk_to_tree_options){.llvm = cli_switch(arguments, "llvm")}, &root);
  status = cli_report(path, &result);
  if (!status)
    status = document_write(cli_value(arguments, "output"), root, CONTAINER_TAG);
  dxk_result_free(&result);
  cli_release(&input);
  return status;
}

static const Option OPTIONS[] = {
    {"output", 'o', "FILE", "write to FILE instead of standard output"},
    {"llvm", 0, nullptr, "write only what LLVM 22's yaml2obj reads, and say what is left out"},
    {0}};

const Command command_to_yaml = {
    .name = "to-yaml",
    .operands = "IN",
    .summary = "Write a container as YAML",
    .details = "The schema is that of LLVM's obj2yaml, extended so that from-yaml gives back the same bytes.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .run = run};
