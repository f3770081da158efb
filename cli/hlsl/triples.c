#include "hlsl/triples.h"

#include "hlsl/text.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_ENDS " ,)\n"

// A name ends where its word does, so that one can be looked up within a line.
static int compare_names(const void *first, const void *second) {
  size_t size = strcspn(first, NAME_ENDS), other = strcspn(second, NAME_ENDS);
  return size == other ? memcmp(first, second, size) : size < other ? -1 : 1;
}

static bool is_array_of_triples(const char *type) {
  const char *element = type;
  while (*element == '[' && strstr(element, " x "))
    element = strstr(element, " x ") + strlen(" x ");
  return element != type && starts_with(element, "<3 x ");
}

static bool note_definition(Triples *triples, const char *line) {
  const char *name = line + strspn(line, " "), *type = strpbrk(name, "[<{\"");
  bool is_address = *name == '@' || strstr(name, " = alloca [") || strstr(name, " = getelementptr ");
  void **names = *name == '@' ? &triples->globals : &triples->locals;
  if (!is_address || !type || !is_array_of_triples(type) || tfind(name, names, compare_names))
    return true;
  char *copy = strndup(name, strcspn(name, NAME_ENDS));
  if (copy && tsearch(copy, names, compare_names))
    return true;
  free(copy);
  return false;
}

// The number must not be longer than the one that it replaces.
static void replace_number(char *digits, unsigned long number) {
  char text[24];
  memset(digits, ' ', strspn(digits, "0123456789"));
  memcpy(digits, text, (size_t)snprintf(text, sizeof text, "%lu", number));
}

// The size is already right where a local is filled from its constant initialiser.
static void shorten_copy(Triples *triples, char *line) {
  static const char size_type[] = ", i32 ";
  bool is_copy = strstr(line, "call void @llvm.memcpy.") && !strstr(line, " @__const.");
  char *flag = is_copy ? strstr(line, ", i1 false)") : nullptr, *size = nullptr;
  bool is_packed = false;
  for (char *at = line; flag && at < flag; at++) {
    is_packed |= *at == '[' ? is_array_of_triples(at)
                            : (*at == '%' || *at == '@') &&
                                  tfind(at, *at == '@' ? &triples->globals : &triples->locals, compare_names);
    if (starts_with(at, size_type))
      size = at + strlen(size_type);
  }
  if (is_packed && size && *size != '%')
    replace_number(size, strtoul(size, nullptr, 10) / 4 * 3);
}

// From a false alignment the optimiser concludes which element an index must select.
static void withdraw_alignments(char *line) {
  if (!strstr(line, " = load ") && !strstr(line, "  store ") && !strstr(line, "call ") && *line != 'd')
    return;
  for (char *at = line; (at = strstr(at, " align "));) {
    at += strlen(" align ");
    if (strtoul(at, nullptr, 10) > 4)
      replace_number(at, 1);
  }
}

bool triples_correct(Triples *triples, char *line) {
  if (*line == '}') {
    tdestroy(triples->locals, free);
    triples->locals = nullptr;
  }
  if (*line == ' ' || *line == 'd') {
    shorten_copy(triples, line);
    withdraw_alignments(line);
  }
  return (*line != ' ' && *line != '@') || note_definition(triples, line);
}

void triples_free(Triples *triples) {
  tdestroy(triples->globals, free);
  tdestroy(triples->locals, free);
}
