#include "help.h"

#include <string.h>

#define COMMAND(name) extern const Command command_##name;
#include "commands.def"
#undef COMMAND

const Command *const all_commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.def"
#undef COMMAND
    nullptr};

const char help_conventions[] =
    "A file named - is standard input or output.\n"
    "Exit status: 0 success; 1 invalid, malformed or unsupported input; 2 usage or I/O.";

const Command *help_find_command(const char *name) {
  const Command *const *command = all_commands;
  while (*command && strcmp((*command)->name, name) != 0)
    command++;
  return *command;
}

int help_print_overview(FILE *stream) {
  fputs("usage: dxilkit COMMAND [OPTIONS] ...\n\n", stream);
  for (const Command *const *command = all_commands; *command; command++)
    fprintf(stream, "  %-11s %s\n", (*command)->name, (*command)->summary);
  fprintf(stream, "\nSee dxilkit COMMAND --help. %s\n", help_conventions);
  return EXIT_OK;
}

int help_print_command(const Command *command) {
  printf("usage: dxilkit %s [OPTIONS] %s\n\n%s\n\n", command->name, command->operands, command->summary);
  if (command->details)
    printf("%s\n\n", command->details);
  for (const Option *option = command->options; option && option->name; option++) {
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width += printf("--%s %s", option->name, option->value ? option->value : "");
    printf("%*s %s\n", width < 34 ? 34 - width : 0, "", option->help);
  }
  printf("%-34s %s\n", "  -h, --help", "show this help");
  return EXIT_OK;
}
