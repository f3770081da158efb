#include "hlsl/initialisers.h"

#include "hlsl/clang.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct Literal {
  size_t depth; // in the tree; 0 for none
  unsigned long line, column, value;
} Literal;

typedef struct Scan {
  char file[PATH_MAX];
  unsigned long line, column;
  Literal previous;
  Literal matrix; // the place of the last one that was taken apart
  bool has_rows, has_columns;
} Scan;

// A place is "FILE:LINE:COLUMN", or "line:LINE:COLUMN" or "col:COLUMN" where the rest is as in the one
// before.
static void follow_places(Scan *scan, const char *text) {
  for (const char *at = text; (at = strchr(at, ':')); at++) {
    if (!isdigit((unsigned char)at[1]))
      continue;
    const char *start = at;
    while (start > text && start[-1] != '<' && (start[-1] != ' ' || !strchr(",>", start[-2])))
      start--;
    char *end;
    unsigned long number = strtoul(at + 1, &end, 10);
    if (*end == ':') {
      if (strncmp(start, "line:", strlen("line:")) != 0)
        snprintf(scan->file, sizeof scan->file, "%.*s", (int)(at - start), start);
      scan->line = number;
      number = strtoul(end + 1, &end, 10);
    }
    scan->column = number;
    at = end - 1;
  }
}

static bool same_place(Literal first, Literal second) {
  return first.line == second.line && first.column == second.column;
}

// The subscripts that clang makes up are two numbers with one place, which differing ones in source never
// are.
static int take_line(void *user, char *text) {
  Scan *scan = user;
  const char *node = strstr(text, "-IntegerLiteral "), *value = node ? strstr(node, "> 'int' ") : NULL;
  const char *places = strstr(text, " <");
  if (places && !strstr(text, "-StringLiteral "))
    follow_places(scan, places + 1);
  Literal row = scan->previous, column = {0};
  if (value)
    column = (Literal){(size_t)(node - text), scan->line, scan->column,
                       strtoul(value + strlen("> 'int' "), NULL, 10)};
  scan->previous = column;
  if (!value || row.depth != column.depth || !same_place(row, column) || row.value == column.value)
    return EXIT_OK;
  if (!same_place(row, scan->matrix))
    scan->has_rows = scan->has_columns = false;
  scan->matrix = row;
  scan->has_rows |= row.value > 0;
  scan->has_columns |= column.value > 0;
  return scan->has_rows && scan->has_columns ? EXIT_BAD_INPUT : EXIT_OK;
}

int initialisers_check(const char *tree, const char *source) {
  Scan scan = {0};
  int status = clang_each_line(tree, take_line, &scan);
  if (status == EXIT_BAD_INPUT)
    cli_print_message(
        stderr, *scan.file ? scan.file : source,
        &(dxk_message){DXK_ERROR, "", "",
                       "clang 22 transposes a matrix that stands in an initialiser list; list its "
                       "elements or rows there, or assign it afterwards",
                       "", (uint32_t)scan.line, (uint32_t)scan.column});
  return status;
}
