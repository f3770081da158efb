// What the program's commands share: their description, their arguments, files and reporting.
//
// A command is one file, commands/NAME.c, that defines `const Command command_NAME`. The build lists them.
#ifndef DXK_CLI_H
#define DXK_CLI_H

#include "dxilkit/core.h"
#include "dxilkit/limits.h"

#include <stdio.h>

enum { EXIT_OK = 0, EXIT_BAD_INPUT = 1, EXIT_USAGE = 2 };

typedef struct Option {
  const char *name;  // the long form, without dashes; NULL ends the list
  char letter;       // the short form, or 0
  const char *value; // what its value is called in the help, or NULL for a switch
  const char *help;
} Option;

typedef struct Setting {
  const Option *option;
  const char *value; // "" for a switch
} Setting;

typedef struct Command Command;

typedef struct Arguments {
  const Command *command;
  char **operands;
  int operand_count;
  const Setting *settings; // in command-line order
  int setting_count;
} Arguments;

struct Command {
  const char *name;
  const char *operands;               // for the usage line
  const char *summary;                // one line
  const char *details;                // more for --help, or NULL
  int fewest_operands, most_operands; // -1 for no upper bound
  const Option *options;
  int (*run)(const Arguments *arguments);
};

// The last value of the option with this long name, or NULL if it was not given.
const char *cli_value(const Arguments *arguments, const char *name);
bool cli_switch(const Arguments *arguments, const char *name);

// Leaves `*number` alone if the option was not given. Reports a value that is not a number in the range.
bool cli_number(const Arguments *arguments, const char *name, uint64_t lowest, uint64_t highest,
                uint64_t *number);

// Prints "dxilkit: error: ..." with control characters escaped, and returns EXIT_USAGE.
int cli_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Reads a whole file, or standard input for "-". Returns 0 or an errno value, and prints nothing.
int cli_try_read(const char *path, dxk_bytes *content);

// The same, but reports a failure. Returns an exit status.
int cli_read(const char *path, dxk_bytes *content);
void cli_release(dxk_bytes *content);

// Reads the file that the option "like" names, if it was given. Returns an exit status.
int cli_read_original(const Arguments *arguments, dxk_bytes *content);

// Replaces the file whole or not at all; NULL or "-" is standard output. Returns an exit status.
int cli_write(const char *path, dxk_bytes content);

// Writes text that came from a user's file, with control characters and broken UTF-8 as \xNN.
void cli_print_escaped(FILE *stream, const char *text, size_t size);

// Whether the stream is a terminal and NO_COLOR does not forbid colour.
bool cli_wants_colour(FILE *stream);

// Prints a message about the input `path` as "path:line:column: error: text", then its excerpt.
void cli_print_message(FILE *stream, const char *path, const dxk_message *message);

int cli_exit_status(dxk_status status);

// Prints the result's messages on standard error and returns its exit status.
int cli_report(const char *path, const dxk_result *result);

// Reports the result, writes its output if it succeeded, frees it and returns the exit status.
int cli_finish(const char *input_path, dxk_result *result, const char *output_path);

#endif
