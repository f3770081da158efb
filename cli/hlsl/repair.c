// Corrects clang 22's known faults in its unoptimised IR.
#include "hlsl/repair.h"

#include "hlsl/structs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct Repair {
  const char *source;
  Struct *records, *layouts;
  FILE *out;
} Repair;

static int refuse(const Repair *repair, const Struct *layout, const char *problem) {
  static const char buffer_prefix[] = "__cblayout_";
  const char *name = layout ? strstr(layout->name, buffer_prefix) : NULL;
  char place[128] = "";
  if (layout)
    snprintf(place, sizeof place, "%s %.100s", name ? "cbuffer" : "struct",
             name ? name + strlen(buffer_prefix) : layout->name + 1);
  cli_print_message(stderr, repair->source, &(dxk_message){DXK_ERROR, "", place, problem, "", 0, 0});
  return EXIT_BAD_INPUT;
}

static void blank(char *line, const char *words) {
  for (char *at = line; (at = strstr(at, words));)
    memset(at, ' ', strlen(words));
}

// clang promises that no value is a NaN or an infinity, so the optimiser deletes code that makes one.
static void allow_special_floats(char *line) {
  blank(line, " nnan ninf");
  blank(line, " nofpclass(nan inf)");
}

// clang gives a comparison of vectors the value -1 for true, as C does. Nothing else extends truth by sign.
static void make_truth_one(char *line) {
  char *cast = strstr(line, " = sext <"), *element = cast ? strchr(cast + strlen(" = sext"), 'x') : NULL;
  if (element && !strncmp(element, "x i1>", strlen("x i1>")))
    cast[strlen(" = ")] = 'z';
}

// A matrix shows as a bare array of scalars, where a real array has padding. Only a 4x4 one needs none.
static bool has_unpadded_matrix(const char *line) {
  for (const char *at = line; (at = strchr(at, '[')); at++) {
    char *element;
    unsigned long count = strtoul(at + 1, &element, 10);
    bool is_whole = count == 16 && (!strncmp(element, " x float]", 9) || !strncmp(element, " x i32]", 7) ||
                                    !strncmp(element, " x double]", 10) || !strncmp(element, " x i64]", 7));
    if (count > 1 && !is_whole && strlen(element) > 3 && strchr("fdhi", element[3]))
      return true;
  }
  return false;
}

static const Struct *layout_at(const Repair *repair, char *type) {
  size_t size = (size_t)(structs_item_end(type) - type);
  const Struct *layout = repair->layouts;
  while (layout && (strlen(layout->name) != size || memcmp(layout->name, type, size) != 0))
    layout = layout->next;
  return layout;
}

// Writes the text up to `end`. A member's address is "getelementptr inbounds nuw TYPE, POINTER, i32 0, i32
// N", with brackets if it is a constant, and POINTER may be another.
static int write_corrected(Repair *repair, char *text, char *end, unsigned depth) {
  enum { DEEPEST = 256 };
  static const char opening[] = "getelementptr inbounds nuw ", first_index[] = ", i32 0, i32 ";
  for (char *at = text; (at = strstr(at, opening)) && at < end;) {
    at += strlen(opening);
    at += *at == '(';
    const Struct *layout = layout_at(repair, at);
    if (!layout || at[strlen(layout->name)] != ',')
      continue;
    char *number = structs_item_end(at + strlen(layout->name) + 1);
    if (strncmp(number, first_index, strlen(first_index)) != 0)
      continue;
    number += strlen(first_index);
    fwrite(text, 1, (size_t)(at - text), repair->out);
    unsigned long index = strtoul(number, &text, 10);
    if (depth > DEEPEST || !structs_correct_index(layout, repair->records, &index))
      return refuse(repair, layout, "clang 22 reads the wrong members of this struct from a cbuffer");
    int status = write_corrected(repair, at, number, depth + 1);
    if (status)
      return status;
    fprintf(repair->out, "%lu", index);
    at = text;
  }
  fwrite(text, 1, (size_t)(end - text), repair->out);
  return EXIT_OK;
}

static int repair_line(Repair *repair, char *line) {
  if (structs_is_buffer_layout(line)) {
    if (!structs_add(&repair->layouts, line))
      return cli_error("out of memory");
    if (has_unpadded_matrix(line))
      return refuse(repair, repair->layouts,
                    "clang 22 lays out a matrix in a cbuffer wrongly unless it is 4x4 with 32 or 64 bits; "
                    "use that, or vectors");
  } else if (*line == ' ' || *line == 'd') { // an instruction, "define" or "declare"
    allow_special_floats(line);
    make_truth_one(line);
    if (strstr(line, " = addrspacecast <"))
      return refuse(repair, NULL,
                    "clang 22 cannot pass a matrix of bools to a function; use a matrix of integers");
  }
  return write_corrected(repair, line, line + strlen(line), 0);
}

static int note_record(Repair *repair, char *line) {
  static const char label[] = "  LLVMType:";
  bool noted =
      strncmp(line, label, strlen(label)) != 0 || structs_add(&repair->records, line + strlen(label));
  return noted ? EXIT_OK : cli_error("out of memory");
}

static int each_line(Repair *repair, const char *path, int (*take)(Repair *, char *)) {
  FILE *file = fopen(path, "r");
  if (!file)
    return cli_error("cannot read %s: %s", path, strerror(errno));
  char *line = NULL;
  size_t capacity = 0;
  int status = EXIT_OK;
  while (!status && getline(&line, &capacity, file) >= 0)
    status = take(repair, line);
  if (!status && !feof(file))
    status = cli_error("cannot read %s: %s", path, strerror(errno));
  free(line);
  fclose(file);
  return status;
}

int repair_ir(const Clang *clang, const char *source) {
  const char *path = clang->files[CLANG_REPAIRED];
  Repair repair = {.source = source, .out = fopen(path, "w")};
  if (!repair.out)
    return cli_error("cannot write %s: %s", path, strerror(errno));
  int status = each_line(&repair, clang->files[CLANG_PRINTED], note_record);
  if (!status)
    status = each_line(&repair, clang->files[CLANG_EMITTED], repair_line);
  bool failed = ferror(repair.out);
  if ((fclose(repair.out) || failed) && !status)
    status = cli_error("cannot write %s: %s", path, strerror(errno));
  structs_free(repair.records);
  structs_free(repair.layouts);
  return status;
}
