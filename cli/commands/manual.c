// dxilkit manual: the manual page and shell completions, from the same descriptions as --help.
#include "help.h"

#include <stdlib.h>
#include <string.h>

#define EACH_COMMAND(command) for (const Command *const *at = all_commands, *command; (command = *at); at++)
#define EACH_OPTION(option, command)                                                                         \
  for (const Option *option = (command)->options; option && option->name; option++)

// A dot or an apostrophe at the start of a line would be a request.
static void put_roff(FILE *out, const char *before, const char *text) {
  fputs(before, out);
  for (; *text; text++)
    if (*text == '.' || *text == '\'' || *text == '-')
      fprintf(out, *text == '-' ? "\\%c" : "\\&%c", *text);
    else if (*text == '\\')
      fputs("\\e", out);
    else
      fputc(*text, out);
}

static void write_page(FILE *out) {
  fprintf(out,
          ".TH DXILKIT 1 \"\" \"dxilkit %s\"\n.SH NAME\ndxilkit \\- the DXIL toolchain\n"
          ".SH SYNOPSIS\n\\fBdxilkit\\fR COMMAND [OPTIONS] ...\n",
          dxk_version());
  put_roff(out, ".SH DESCRIPTION\n", help_conventions);
  fputs("\n.SH COMMANDS", out);
  EACH_COMMAND(command) {
    put_roff(out, "\n.SS dxilkit ", command->name);
    put_roff(out, " [OPTIONS] ", command->operands);
    put_roff(out, "\n", command->summary);
    fputc('.', out);
    if (command->details)
      put_roff(out, "\n.PP\n", command->details);
    EACH_OPTION(option, command) {
      fputs("\n.TP\n", out);
      if (option->letter)
        fprintf(out, "\\fB\\-%c\\fR, ", option->letter);
      put_roff(out, "\\fB\\-\\-", option->name);
      put_roff(out, "\\fR ", option->value ? option->value : "");
      put_roff(out, "\n", option->help);
    }
  }
  fputc('\n', out);
}

// A first operand written as "one|two" is a choice of words. Writes them with spaces between.
static bool put_choices(FILE *out, const char *before, const Command *command) {
  size_t size = strcspn(command->operands, " ");
  if (!memchr(command->operands, '|', size))
    return false;
  fputs(before, out);
  for (size_t index = 0; index < size; index++)
    fputc(command->operands[index] == '|' ? ' ' : command->operands[index], out);
  return true;
}

static void write_bash(FILE *out) {
  fputs("_dxilkit() {\n  local word=${COMP_WORDS[COMP_CWORD]} options='' choices=''\n"
        "  case ${COMP_WORDS[1]} in\n",
        out);
  EACH_COMMAND(command) {
    fprintf(out, "  %s) options='", command->name);
    EACH_OPTION(option, command) {
      fprintf(out, "--%s ", option->name);
    }
    put_choices(out, "' choices='", command);
    fputs("' ;;\n", out);
  }
  fputs("  esac\n  if [ \"$COMP_CWORD\" = 1 ]; then\n    choices='--help --version", out);
  EACH_COMMAND(command) {
    fprintf(out, " %s", command->name);
  }
  fputs("'\n  elif [[ $word = -* ]]; then\n    choices=\"$options --help\"\n"
        "  elif [ \"$COMP_CWORD\" != 2 ]; then\n    choices=''\n  fi\n"
        "  mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
        "}\ncomplete -o default -F _dxilkit dxilkit\n",
        out);
}

// For the inside of single quotes, in a specification where brackets and colons have a meaning.
static void put_zsh(FILE *out, const char *text) {
  for (; *text; text++)
    if (*text == '\'')
      fputs("'\\''", out);
    else
      fprintf(out, strchr("[]:\\", *text) ? "\\%c" : "%c", *text);
}

static void write_zsh(FILE *out) {
  fputs("#compdef dxilkit\nlocal -a commands=(\n", out);
  EACH_COMMAND(command) {
    fprintf(out, "  '%s:", command->name);
    put_zsh(out, command->summary);
    fputs("'\n", out);
  }
  fputs(")\nif (( CURRENT == 2 )); then\n  _describe command commands\n  return\nfi\n"
        "shift words\n(( CURRENT-- ))\ncase $words[1] in\n",
        out);
  EACH_COMMAND(command) {
    fprintf(out, "%s) _arguments", command->name);
    EACH_OPTION(option, command) {
      fprintf(out, " '*--%s[", option->name);
      put_zsh(out, option->help);
      fputs(option->value ? "]:value:_files'" : "]'", out);
    }
    if (put_choices(out, " '1:action:(", command))
      fputs(")'", out);
    fputs(" '*:file:_files' ;;\n", out);
  }
  fputs("esac\n", out);
}

static int run(const Arguments *arguments) {
  const char *format = arguments->operands[0];
  void (*write_text)(FILE *) = !strcmp(format, "man")    ? write_page
                               : !strcmp(format, "bash") ? write_bash
                               : !strcmp(format, "zsh")  ? write_zsh
                                                         : nullptr;
  if (!write_text)
    return cli_error("unknown format '%s'; expected man, bash or zsh", format);
  char *text = nullptr;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (out)
    write_text(out);
  int status = out && fclose(out) == 0
                   ? cli_write(cli_value(arguments, "output"), (dxk_bytes){(const uint8_t *)text, size})
                   : cli_error("out of memory");
  free(text);
  return status;
}

static const Option options[] = {{"output", 'o', "FILE", "write the text there"}, {0}};

const Command command_manual = {.name = "manual",
                                .operands = "man|bash|zsh",
                                .summary = "Write the manual page, or completions for a shell",
                                .fewest_operands = 1,
                                .most_operands = 1,
                                .options = options,
                                .run = run};
