// The list of commands, and the help that is made from their descriptions.
#ifndef DXK_CLI_HELP_H
#define DXK_CLI_HELP_H

#include "cli.h"

// In alphabetical order, ended by NULL.
extern const Command *const all_commands[];

// What holds for every command.
extern const char help_conventions[];

const Command *help_find_command(const char *name);

// These return EXIT_OK.
int help_print_overview(FILE *stream);
int help_print_command(const Command *command);

#endif
