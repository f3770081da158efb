// dxilkit part: lists, extracts, adds and removes a container's parts.
#include "editing.h"

#include <stdlib.h>
#include <string.h>

static int write_list(const char *path, const dxk_part *parts, size_t count) {
  char *text = nullptr;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  for (size_t index = 0; stream && index < count; index++) {
    const char *description = dxk_part_description(parts[index].name);
    cli_print_escaped(stream, parts[index].name, 4);
    fprintf(stream, " %10zu bytes at %-8lu %s\n", parts[index].data.size, (unsigned long)parts[index].offset,
            *description ? description : "unknown");
  }
  int status = stream && fclose(stream) == 0 ? cli_write(path, (dxk_bytes){(const uint8_t *)text, size})
                                             : cli_error("out of memory");
  free(text);
  return status;
}

static int list(const Arguments *arguments, const char *path, dxk_bytes input) {
  const dxk_part *parts;
  size_t count;
  dxk_result result = dxk_list_parts(input, nullptr, &parts, &count);
  int status = cli_report(path, &result);
  if (!status)
    status = write_list(cli_value(arguments, "output"), parts, count);
  dxk_result_free(&result);
  return status;
}

static int extract(const Arguments *arguments, const char *path, dxk_bytes input) {
  dxk_part_options options = {.bitcode = cli_switch(arguments, "bitcode")};
  dxk_result result = dxk_extract_part(input, arguments->operands[2], &options);
  return cli_finish(path, &result, cli_value(arguments, "output"));
}

static int inspect(const Arguments *arguments) {
  const char *path = arguments->operands[1];
  dxk_bytes input = {};
  if (cli_switch(arguments, "in-place"))
    return cli_error("part %s does not take --in-place", arguments->operands[0]);
  int status = cli_read(path, &input);
  if (!status)
    status = (arguments->operand_count == 2 ? list : extract)(arguments, path, input);
  cli_release(&input);
  return status;
}

static int change(const Arguments *arguments, const dxk_part_edit *edits, size_t count) {
  dxk_edit_options options = {
      .edits = edits, .edit_count = count, .no_validate = cli_switch(arguments, "no-validate")};
  return cli_edit(arguments, arguments->operands[1], &options);
}

// Private data can be anything. Any other part is taken out of a file that is itself a container.
static int add(const Arguments *arguments) {
  const char *path = arguments->operands[3];
  dxk_part_edit edit = {.name = arguments->operands[2]};
  dxk_bytes content = {};
  dxk_result inner = {};
  int status = cli_read(path, &content);
  edit.data = content;
  if (!status && content.size >= 4 && memcmp(content.data, "DXBC", 4) == 0 &&
      strcmp(edit.name, "PRIV") != 0) {
    inner = dxk_extract_part(content, edit.name, nullptr);
    status = cli_report(path, &inner);
    edit.data = inner.output;
  }
  if (!status)
    status = change(arguments, &edit, 1);
  dxk_result_free(&inner);
  cli_release(&content);
  return status;
}

static int remove_parts(const Arguments *arguments) {
  size_t count = (size_t)arguments->operand_count - 2;
  dxk_part_edit *edits = calloc(count, sizeof *edits);
  if (!edits)
    return cli_error("out of memory");
  for (size_t index = 0; index < count; index++)
    edits[index] = (dxk_part_edit){.name = arguments->operands[2 + index], .remove = true};
  int status = change(arguments, edits, count);
  free(edits);
  return status;
}

static int run(const Arguments *arguments) {
  static const struct {
    const char *name, *operands;
    int fewest, most;
    int (*run)(const Arguments *arguments);
  } actions[] = {{"list", "IN", 2, 2, inspect},
                 {"extract", "IN NAME", 3, 3, inspect},
                 {"add", "IN NAME FILE", 4, 4, add},
                 {"remove", "IN NAME...", 3, INT32_MAX, remove_parts}};
  for (size_t index = 0; index < sizeof actions / sizeof *actions; index++) {
    if (strcmp(arguments->operands[0], actions[index].name) != 0)
      continue;
    if (arguments->operand_count < actions[index].fewest || arguments->operand_count > actions[index].most)
      return cli_error("usage: dxilkit part %s %s", actions[index].name, actions[index].operands);
    return actions[index].run(arguments);
  }
  return cli_error("part takes list, extract, add or remove, not '%s'", arguments->operands[0]);
}

static const Option OPTIONS[] = {
    EDITING_OPTIONS,
    {"bitcode", 0, nullptr, "extract: only the bitcode inside DXIL, ILDB or STAT"},
    {"no-validate", 0, nullptr, "add, remove: write an unsigned container instead of validating"},
    {0}};

const Command command_part = {
    .name = "part",
    .operands = "list|extract|add|remove IN [NAME [FILE]]",
    .summary = "List, extract, add or remove a container's parts",
    .details =
        "  list IN\n  extract IN NAME\n  add IN NAME FILE   FILE is the part's content, or a container that "
        "has the part\n  remove IN NAME...\n\n"
        "Edits of debug, reflection and private parts, and removing the root signature, keep a signed\n"
        "container signed. Every other edit is validated, and nothing is written if that fails.",
    .fewest_operands = 1,
    .most_operands = -1,
    .options = OPTIONS,
    .run = run};
