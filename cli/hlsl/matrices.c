#include "hlsl/matrices.h"

#include "hlsl/clang.h"
#include "hlsl/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct Literal {
  size_t depth; // in the tree; 0 for none
  unsigned long line, column, value;
} Literal;

// A matrix in an initialiser list.
typedef struct Source {
  Literal place;
  bool has_rows, has_columns;
} Source;

// The elements that initialise a matrix come by its columns, and so from several sources in turn.
enum { RECENT_SOURCES = 16 };

typedef struct Scan {
  char file[PATH_MAX];
  unsigned long line, column;
  Literal previous;
  Source sources[RECENT_SOURCES];
  size_t source_count;
  size_t swizzle_length; // if the line before is a swizzle
  const char *problem;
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
      if (!starts_with(start, "line:"))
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

static Source *source_at(Scan *scan, Literal place) {
  for (size_t index = 0; index < RECENT_SOURCES; index++)
    if (same_place(scan->sources[index].place, place))
      return &scan->sources[index];
  Source *source = &scan->sources[scan->source_count++ % RECENT_SOURCES];
  *source = (Source){place};
  return source;
}

// In an initialiser list clang takes a matrix apart by columns, where HLSL does by rows. The subscripts that
// it makes up are two numbers with one place, which differing ones in source never are.
static bool takes_matrix_apart(Scan *scan, const char *text) {
  static const char type[] = "> 'int' ";
  const char *node = strstr(text, "-IntegerLiteral "), *value = node ? strstr(node, type) : nullptr;
  Literal row = scan->previous, column = {};
  if (value)
    column = (Literal){(size_t)(node - text), scan->line, scan->column,
                       strtoul(value + strlen(type), nullptr, 10)};
  scan->previous = column;
  if (!value || row.depth != column.depth || !same_place(row, column) || row.value == column.value)
    return false;
  Source *source = source_at(scan, row);
  source->has_rows |= row.value > 0;
  source->has_columns |= column.value > 0;
  return source->has_rows && source->has_columns;
}

// clang takes a swizzle of a row to be as long as the row, unless that is a temporary's and so no lvalue.
// The lines end in "vectorcomponent zyx" and in "'vector<float, 3>' lvalue matrixcomponent".
static bool swizzles_part_of_row(Scan *scan, const char *text) {
  const char *row = strstr(text, "-MatrixSingleSubscriptExpr ") ? strstr(text, ">' lvalue ") : nullptr;
  bool found = row && scan->swizzle_length && scan->swizzle_length != (size_t)(row[-1] - '0');
  if (strstr(text, "-ExtVectorElementExpr "))
    scan->swizzle_length = strcspn(strrchr(text, ' ') + 1, "\n");
  else if (!strstr(text, "-ParenExpr "))
    scan->swizzle_length = 0;
  return found;
}

static int take_line(void *user, char *text) {
  Scan *scan = user;
  const char *places = strstr(text, " <");
  if (places && !strstr(text, "-StringLiteral "))
    follow_places(scan, places + 1);
  if (takes_matrix_apart(scan, text))
    scan->problem =
        "clang 22 transposes a matrix that stands in an initialiser list; list its elements or rows "
        "there, or assign it afterwards";
  if (swizzles_part_of_row(scan, text))
    scan->problem =
        "clang 22 miscompiles a swizzle of part of a matrix's row; copy the row to a vector first, or write "
        "m[row][column]";
  return scan->problem ? EXIT_BAD_INPUT : EXIT_OK;
}

int matrices_check(const char *tree, const char *source) {
  Scan scan = {};
  int status = clang_each_line(tree, take_line, &scan);
  dxk_message message = {DXK_ERROR, "", "", scan.problem, "", (uint32_t)scan.line, (uint32_t)scan.column};
  if (scan.problem)
    cli_print_message(stderr, *scan.file ? scan.file : source, &message);
  return status;
}
