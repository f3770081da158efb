// Finds the command, parses its options and runs it.
#include "cli.h"
#include "help.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 32, FIRST_LONG_CODE = 256 };

typedef struct OptionTables {
  struct option longs[MOST_OPTIONS + 2];
  char shorts[2 * MOST_OPTIONS + 3];
} OptionTables;

static int code_of(const Command *command, const Option *option) {
  return option->letter ? option->letter : FIRST_LONG_CODE + (int)(option - command->options);
}

static void fill_tables(const Command *command, OptionTables *tables) {
  *tables = (OptionTables){.longs = {{"help", no_argument, nullptr, 'h'}}, .shorts = ":h"};
  char *next_short = tables->shorts + 2;
  struct option *next_long = tables->longs + 1;
  for (const Option *option = command->options; option && option->name; option++) {
    *next_long++ = (struct option){option->name, option->value != nullptr, nullptr, code_of(command, option)};
    if (option->letter)
      *next_short++ = option->letter;
    if (option->letter && option->value)
      *next_short++ = ':';
  }
}

static int run_command(const Command *command, int count, char **words, Setting *settings) {
  OptionTables tables;
  fill_tables(command, &tables);
  Arguments arguments = {.command = command, .settings = settings};
  for (int code; (code = getopt_long(count, words, tables.shorts, tables.longs, nullptr)) != -1;) {
    if (code == 'h')
      return help_print_command(command);
    if (code == ':')
      return cli_error("%s needs a value", words[optind - 1]);
    if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE)
      return cli_error("unknown option -%c; see dxilkit %s --help", optopt, command->name);
    if (code == '?')
      return cli_error("unknown option %s; see dxilkit %s --help", words[optind - 1], command->name);
    const Option *option = command->options;
    while (code_of(command, option) != code)
      option++;
    settings[arguments.setting_count++] = (Setting){option, option->value ? optarg : ""};
  }
  arguments.operands = words + optind;
  arguments.operand_count = count - optind;
  if (arguments.operand_count < command->fewest_operands ||
      (command->most_operands >= 0 && arguments.operand_count > command->most_operands))
    return cli_error("usage: dxilkit %s [OPTIONS] %s", command->name, command->operands);
  return command->run(&arguments);
}

static int dispatch(int count, char **words) {
  if (count < 2) {
    help_print_overview(stderr);
    return EXIT_USAGE;
  }
  if (strcmp(words[1], "--version") == 0)
    return printf("dxilkit %s\n", dxk_version()) < 0 ? EXIT_USAGE : EXIT_OK;
  bool asks_for_help = !strcmp(words[1], "--help") || !strcmp(words[1], "-h") || !strcmp(words[1], "help");
  if (asks_for_help && count == 2)
    return help_print_overview(stdout);
  const char *name = words[asks_for_help ? 2 : 1];
  const Command *command = help_find_command(name);
  if (!command)
    return cli_error("unknown command '%s'; see dxilkit --help", name);
  if (asks_for_help)
    return help_print_command(command);
  // One word can hold several short options, but never more than it has characters.
  size_t characters = 1;
  for (int index = 0; index < count; index++)
    characters += strlen(words[index]) + 1;
  Setting *settings = calloc(characters, sizeof *settings);
  int status = settings ? run_command(command, count - 1, words + 1, settings) : cli_error("out of memory");
  free(settings);
  return status;
}

int main(int count, char **words) {
  // A write past the file size limit then fails like any other, and its temporary file is removed.
  signal(SIGXFSZ, SIG_IGN);
  int status = dispatch(count, words);
  if (fflush(stdout) != 0 || ferror(stdout))
    return status == EXIT_USAGE ? status : cli_error("cannot write to standard output");
  return status;
}
