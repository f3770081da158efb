// The struct types in clang's text, and which member of a constant buffer's struct clang meant to read.
#include "hlsl/structs.h"

#include "hlsl/text.h"

#include <stdlib.h>
#include <string.h>

static const char definition[] = " = type ";

char *structs_item_end(const char *text) {
  bool quoted = false;
  for (int depth = 0; *text; text++) {
    quoted ^= *text == '"';
    if (quoted)
      continue;
    depth += !!strchr("([{<", *text) - !!strchr(")]}>", *text);
    if (depth < 0 || (!depth && *text == ','))
      break;
  }
  return (char *)text;
}

// HLSL has no bytes, and a constant buffer leaves out resources.
static bool is_padding(const char *type) {
  const char *element = *type == '[' ? strchr(type, 'x') + 2 : type;
  return !*type || starts_with(element, "i8") || starts_with(type, "target(") || strstr(type, "hlsl::");
}

bool structs_add(Struct **list, const char *line) {
  size_t size = strlen(line) + 1, commas = 0;
  for (const char *at = line; *at; at++)
    commas += *at == ',';
  Struct *added = calloc(1, sizeof *added + size);
  if (!added)
    return false;
  *added = (Struct){.next = *list, .name = added->text, .members = calloc(commas + 1, sizeof(Member))};
  *list = added;
  char *name_end = strstr(memcpy(added->text, line, size), definition);
  char *at = name_end && added->members ? strchr(name_end, '{') : nullptr;
  const char *padding = nullptr;
  for (unsigned long index = 0; at; index++) {
    char *type = at + 1 + (at[1] == ' '), *end = structs_item_end(type);
    at = *end == ',' ? end : nullptr;
    end[end > type && end[-1] == ' ' ? -1 : 0] = '\0';
    if (!is_padding(type))
      added->members[added->member_count++] = (Member){type, padding, index};
    padding = is_padding(type) ? type : nullptr;
  }
  if (name_end)
    *name_end = '\0';
  return added->members;
}

void structs_free(Struct *list) {
  for (Struct *next; list; list = next) {
    next = list->next;
    free(list->members);
    free(list);
  }
}

Struct *structs_find(Struct *list, const char *text) {
  while (list && !(starts_with(text, list->name) && strchr(", ])", text[strlen(list->name)])))
    list = list->next;
  return list;
}

bool structs_is_buffer_layout(const char *line) {
  const char *name = line + 1 + (*line && line[1] == '"');
  return *line == '%' && strstr(line, " = type <{") && !starts_with(name, "struct.") &&
         !starts_with(name, "class.");
}

typedef struct Name {
  const char *text;
  size_t size;
} Name;

// Without its kind, its namespaces and the number that makes it unique.
static Name plain_name(const char *name, bool has_kind) {
  name += 1 + (name[1] == '"');
  const char *dot = has_kind ? strchr(name, '.') : nullptr, *scope = strrchr(name, ':');
  name = scope ? scope + 1 : dot ? dot + 1 : name;
  return (Name){name, strcspn(name, ".\"")};
}

static bool is_aggregate(const char *type) {
  return *type == '%' || *type == '[' || starts_with(type, "<{");
}

// Members are paired from the end, because a layout starts with the members of a base, not with the base.
static bool could_be_layout_of(const Struct *layout, const Struct *record) {
  Name name = plain_name(layout->name, false), other = plain_name(record->name, true);
  bool same_name = name.size == other.size && !memcmp(name.text, other.text, name.size);
  bool is_unnamed = name.size == strlen("anon") && starts_with(name.text, "anon");
  if (record->member_count > layout->member_count ||
      !(same_name || (is_unnamed && record->member_count == layout->member_count)))
    return false;
  for (size_t i = 0, paired = layout->member_count - record->member_count; i < record->member_count; i++) {
    const char *type = record->members[i].type;
    if (!is_aggregate(type) && strcmp(type, layout->members[paired + i].type) != 0)
      return false;
  }
  return true;
}

bool structs_correct_index(const Struct *layout, const Struct *records, unsigned long *index) {
  const Member *meant = nullptr;
  for (const Struct *record = records; record; record = record->next) {
    size_t count = could_be_layout_of(layout, record) ? record->member_count : 0;
    for (size_t i = 0; i < count; i++) {
      const Member *paired = &layout->members[layout->member_count - count + i];
      if (record->members[i].index != *index)
        continue;
      if (meant && meant != paired)
        return false;
      meant = paired;
    }
  }
  if (meant)
    *index = meant->index;
  return meant;
}
