// dxilkit from-yaml: builds a container from YAML.
#include "cli.h"
#include "yaml/document.h"

#include <string.h>

static int run(const Arguments *arguments) {
  const char *path = arguments->operands[0];
  dxk_bytes text = {};
  int status = cli_read(path, &text);
  if (status)
    return status;
  Document document;
  status = document_parse(path, text, &document);
  cli_release(&text);
  if (!status && *document.tag && strcmp(document.tag, CONTAINER_TAG) != 0)
    status = document_error(path, &document.root, "the document is tagged %.100s, not %s", document.tag,
                            CONTAINER_TAG);
  if (!status) {
    dxk_result result =
        dxk_from_tree(&document.root, &(dxk_from_tree_options){.sign = cli_switch(arguments, "sign")});
    status = cli_finish(path, &result, cli_value(arguments, "output"));
  }
  document_free(&document);
  return status;
}

static const Option OPTIONS[] = {{"output", 'o', "FILE", "write to FILE instead of standard output"},
                                 {"sign", 0, nullptr, "lay strings out as DXC does, validate and sign"},
                                 {0}};

const Command command_from_yaml = {
    .name = "from-yaml",
    .operands = "IN",
    .summary = "Build a container from YAML",
    .details = "Reads what to-yaml and LLVM's obj2yaml write. Sizes, offsets and counts that are left out "
               "are computed.\n"
               "Without --sign nothing is validated, and the digest is the one in the YAML.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .run = run};
