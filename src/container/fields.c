#include "container/fields.h"

bool value_named(NameOf *name_of, String name, uint32_t *value) {
  for (uint32_t candidate = 0; candidate <= LAST_NAMED_VALUE; candidate++) {
    const char *text = name_of(candidate);
    if (text && string_is(name, text)) {
      *value = candidate;
      return true;
    }
  }
  return false;
}

void record_decode(Shape shape, const uint8_t *bytes, void *record) {
  for (const Field *field = shape.fields; field->name; field++)
    field_decode(shape, field, bytes, record);
}

void record_store(Shape shape, const void *record, uint8_t *bytes) {
  for (const Field *field = shape.fields; field->name; field++)
    field_encode(shape, field, record, bytes);
}

static String flags_text(Context *context, NameOf *name_of, uint32_t flags) {
  String text = STRING("");
  for (uint32_t rest = flags; rest; rest &= rest - 1) {
    const char *name = name_of(trailing_zeros(rest));
    if (name)
      text = arena_format(&context->arena, "%s%s%s", text.data, text.size ? ", " : "", name);
  }
  return arena_format(&context->arena, text.size ? "0x%X (%s)" : "0x%X%s", flags, text.data);
}

String field_text(Context *context, const Field *field, uint32_t value) {
  if (field->style == FIELD_FLAGS)
    return flags_text(context, field->name_of, value);
  const char *name = field->style == FIELD_ENUM ? field->name_of(value) : nullptr;
  if (name)
    return string_from(name);
  return arena_format(&context->arena,
                      field->style == FIELD_HEX || field->style == FIELD_FLOAT ? "0x%X" : "%u", value);
}

static bool is_full(const Differences *differences) {
  return differences->count == COUNT_OF(differences->items);
}

void differences_add(Differences *differences, String expected, String found, const char *format, ...) {
  differences->total++;
  if (is_full(differences))
    return;
  Arena *arena = &differences->context->arena;
  va_list arguments;
  va_start(arguments, format);
  String field = arena_format_list(arena, format, arguments);
  va_end(arguments);
  differences->items[differences->count++] =
      (Difference){field, arena_string(arena, expected), arena_string(arena, found)};
}

bool number_compare(Differences *differences, const char *name, uint64_t expected, uint64_t found) {
  Arena *arena = &differences->context->arena;
  if (expected != found)
    differences_add(differences, arena_format(arena, "%llu", (unsigned long long)expected),
                    arena_format(arena, "%llu", (unsigned long long)found), "%s", name);
  return expected == found;
}

bool record_compare(Differences *differences, Shape shape, const char *list, uint32_t index,
                    const void *expected, const void *found) {
  bool equal = true;
  for (const Field *field = shape.fields; field->name; field++) {
    uint32_t wanted = field_get(field, expected), actual = field_get(field, found);
    if (LIKELY(wanted == actual) || !low_bits(wanted ^ actual, field->width) || !shape_has(shape, field) ||
        field->style == FIELD_DERIVED)
      continue;
    equal = false;
    if (is_full(differences)) {
      differences->total++;
      continue;
    }
    String before = field_text(differences->context, field, wanted),
           after = field_text(differences->context, field, actual);
    if (list)
      differences_add(differences, before, after, "%s[%u].%s", list, index, field->name);
    else
      differences_add(differences, before, after, "%s", field->name);
  }
  return equal;
}

bool name_compare(Differences *differences, const char *list, uint32_t index, const char *field,
                  String expected, String found) {
  if (found.data && string_equal(expected, found))
    return true;
  Arena *arena = &differences->context->arena;
  String before = arena_format(arena, "\"%.*s\"", SHOW(expected));
  String after = found.data ? arena_format(arena, "\"%.*s\"", SHOW(found))
                            : STRING("an offset outside the string table");
  if (list)
    differences_add(differences, before, after, "%s[%u].%s", list, index, field);
  else
    differences_add(differences, before, after, "%s", field);
  return false;
}

bool bytes_compare(Differences *differences, const char *name, Bytes expected, Bytes found) {
  Arena *arena = &differences->context->arena;
  if (expected.size != found.size)
    return number_compare(differences, arena_format(arena, "size of %s", name).data, expected.size,
                          found.size);
  for (size_t at = 0; at < expected.size; at++)
    if (expected.data[at] != found.data[at]) {
      differences_add(differences, arena_format(arena, "0x%02X", expected.data[at]),
                      arena_format(arena, "0x%02X", found.data[at]), "byte %u of %s", (unsigned)at, name);
      return false;
    }
  return true;
}
