// Corrects clang 22's known faults in its unoptimised IR.
#include "hlsl/repair.h"

#include "hlsl/breaks.h"
#include "hlsl/packing.h"
#include "hlsl/text.h"
#include "hlsl/triples.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct Repair {
  const char *source;
  Struct *records, *layouts, *last_buffer;
  Triples triples;
  Breaks breaks;
  FILE *out;
  char *measured; // in a structured buffer's GetDimensions: the handle, with its type
  unsigned stride_count;
  bool returns_in_memory; // of the function being read
  bool out_of_memory;
} Repair;

static int refuse(const Repair *repair, const Struct *layout, const char *problem) {
  static const char buffer_prefix[] = "__cblayout_";
  char place[128] = "";
  if (layout) {
    const char *buffer = strstr(layout->name, buffer_prefix);
    const char *name = buffer ? buffer + strlen(buffer_prefix) : layout->name + strspn(layout->name, "%\"");
    snprintf(place, sizeof place, "%s %.*s", buffer ? "cbuffer" : "struct", (int)strcspn(name, "\""), name);
  }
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
  char *cast = strstr(line, " = sext <"), *element = cast ? strchr(cast + strlen(" = sext"), 'x') : nullptr;
  if (element && starts_with(element, "x i1>"))
    cast[strlen(" = ")] = 'z';
}

// Writes the text up to `end`. A member's address is "getelementptr inbounds nuw TYPE, POINTER, i32 0, i32
// N", with brackets if it is a constant, and POINTER may be another.
static int write_corrected(Repair *repair, char *text, char *end, unsigned depth) {
  static const char opening[] = "getelementptr inbounds nuw ", first_index[] = ", i32 0, i32 ";
  for (char *at = text; (at = strstr(at, opening)) && at < end;) {
    at += strlen(opening);
    at += *at == '(';
    const Struct *layout = structs_find(repair->layouts, at);
    if (!layout || at[strlen(layout->name)] != ',')
      continue;
    char *number = structs_item_end(at + strlen(layout->name) + 1);
    if (!starts_with(number, first_index))
      continue;
    number += strlen(first_index);
    fwrite(text, 1, (size_t)(at - text), repair->out);
    unsigned long index = strtoul(number, &text, 10);
    if (depth > DXK_MOST_NESTING || !structs_correct_index(layout, repair->records, &index))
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

// clang takes a bool in memory to be 0 or 1 and reads its lowest bit. In a buffer, any other value is true
// too.
static bool test_whole_bool(Repair *repair, char *line) {
  char *range = strstr(line, ", !range !"), *cast = strstr(line, " = trunc "),
       *to = cast ? strstr(cast, " to ") : nullptr;
  if (range && strstr(line, " = load "))
    memset(range, ' ', 1 + strcspn(range + 1, ",\n"));
  const char *end = to ? to + strcspn(to, ",\n") : nullptr;
  if (!end || (strncmp(end - 3, " i1", 3) != 0 && strncmp(end - 4, " i1>", 4) != 0))
    return false;
  blank(cast, " nuw");
  const char *value = cast + strlen(" = trunc ");
  fprintf(repair->out, "%.*s = icmp ne %.*s, zeroinitializer%s", (int)(cast - line), line, (int)(to - value),
          value, end);
  return true;
}

// GetDimensions asks for a structured buffer's length, and then stores the size that clang has for its
// element. That store gets the real stride instead, from a function that is declared after this one.
static bool ask_for_stride(Repair *repair, char *line) {
  static const char store[] = "  store i32 ";
  char *call = strstr(line, " = call i32 @llvm.dx.resource.getdimensions.x.");
  char *handle = call ? strstr(call, "target(\"dx.RawBuffer\", ") : nullptr;
  if (handle && strchr("%[", handle[strlen("target(\"dx.RawBuffer\", ")]) && !repair->measured) {
    repair->measured = strndup(handle, (size_t)(structs_item_end(handle) - handle));
    repair->out_of_memory |= !repair->measured;
  } else if (repair->measured && starts_with(line, store) && isdigit((unsigned char)line[strlen(store)])) {
    fprintf(repair->out, "  %%dxk.stride = call i32 @llvm.dxk.stride.n%u(%s)\n%s%%dxk.stride%s",
            repair->stride_count, repair->measured, store, structs_item_end(line));
    return true;
  } else if (repair->measured && *line == '}') {
    *strrchr(repair->measured, ' ') = '\0';
    fprintf(repair->out, "}\ndeclare i32 @llvm.dxk.stride.n%u(%s)\n", repair->stride_count++,
            repair->measured);
    free(repair->measured);
    repair->measured = nullptr;
    return true;
  }
  return false;
}

// Load(index, status) reads a struct but never returns it. The function's first argument is where it belongs.
static bool return_loaded_struct(Repair *repair, char *line) {
  static const char extraction[] = " = extractvalue { ";
  char *at = strstr(line, extraction), *type = at ? at + strlen(extraction) : nullptr;
  if (!type || !repair->returns_in_memory || !strchr("%[", *type))
    return false;
  char *end = structs_item_end(type),
       *index = strncmp(end, ", i1 } ", 7) == 0 ? strchr(end + 1, ',') : nullptr;
  if (!index || strncmp(index, ", 0", 3) != 0)
    return false;
  fprintf(repair->out, "%s  store %.*s%.*s, ptr %%0, align 1\n", line, (int)(end - type), type,
          (int)(at - line) - 1, line + 1);
  return true;
}

static int repair_line(void *user, char *line) {
  Repair *repair = user;
  if (breaks_rewrite(&repair->breaks, line, repair->out))
    return EXIT_OK;
  if (starts_with(line, "define "))
    repair->returns_in_memory = strstr(line, " sret(");
  repair->out_of_memory |= !triples_correct(&repair->triples, line);
  if (structs_is_buffer_layout(line)) {
    Struct *layout = structs_find(repair->layouts, line);
    const char *problem = packing_settle(layout, repair->layouts);
    packing_write(layout, repair->out);
    return problem ? refuse(repair, layout, problem) : EXIT_OK;
  }
  if (*line == ' ' || *line == 'd') { // an instruction, "define" or "declare"
    allow_special_floats(line);
    make_truth_one(line);
    if ((strstr(line, " = add ") || strstr(line, " = sub ")) && strstr(line, " x i1> "))
      return refuse(repair, nullptr,
                    "clang 22 adds vectors of bools in one bit; cast them to integers first");
    if (strstr(line, " = addrspacecast <"))
      return refuse(repair, nullptr,
                    "clang 22 cannot pass a matrix of bools to a function; use a matrix of integers");
    if (strstr(line, " = insertelement <") && strstr(line, " x i1> ") && !strstr(line, ", i1 "))
      return refuse(repair, nullptr,
                    "clang 22 cannot read a row of a matrix of bools; use a matrix of integers");
  }
  if ((*line == ' ' && (test_whole_bool(repair, line) || return_loaded_struct(repair, line))) ||
      ask_for_stride(repair, line))
    return EXIT_OK;
  return repair->out_of_memory ? cli_error("out of memory")
                               : write_corrected(repair, line, line + strlen(line), 0);
}

static int note_record(void *user, char *line) {
  Repair *repair = user;
  static const char label[] = "  LLVMType:";
  bool noted = !starts_with(line, label) || structs_add(&repair->records, line + strlen(label));
  return noted ? EXIT_OK : cli_error("out of memory");
}

// A cbuffer's global is followed by those of its members, which hlsl.h makes weak if they have a packoffset.
static bool note_layout(Repair *repair, const char *line) {
  static const char buffer[] = "target(\"dx.CBuffer\", ";
  const char *type = *line == '@' ? strstr(line, buffer) : nullptr;
  if (type)
    repair->last_buffer = structs_find(repair->layouts, type + strlen(buffer));
  else if (*line == '@' && repair->last_buffer && strstr(line, " = extern_weak "))
    repair->last_buffer->has_explicit_offsets = true;
  return !structs_is_buffer_layout(line) || structs_add(&repair->layouts, line);
}

static int note_line(void *user, char *line) {
  Repair *repair = user;
  return note_layout(repair, line) && breaks_note(&repair->breaks, line) ? EXIT_OK
                                                                         : cli_error("out of memory");
}

int repair_ir(const Clang *clang, const char *source, bool *may_optimise) {
  const char *path = clang->files[CLANG_REPAIRED];
  Repair repair = {.source = source, .out = fopen(path, "w")};
  if (!repair.out)
    return cli_error("cannot write %s: %s", path, strerror(errno));
  int status = clang_each_line(clang->files[CLANG_PRINTED], note_record, &repair);
  if (!status)
    status = clang_each_line(clang->files[CLANG_EMITTED], note_line, &repair);
  if (!status)
    status = clang_each_line(clang->files[CLANG_EMITTED], repair_line, &repair);
  breaks_finish(&repair.breaks, repair.out);
  *may_optimise &= !repair.breaks.has_rewritten;
  bool failed = ferror(repair.out);
  if ((fclose(repair.out) || failed) && !status)
    status = cli_error("cannot write %s: %s", path, strerror(errno));
  free(repair.measured);
  breaks_free(&repair.breaks);
  triples_free(&repair.triples);
  structs_free(repair.records);
  structs_free(repair.layouts);
  return status;
}
