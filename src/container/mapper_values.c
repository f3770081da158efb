// The values of a tree: numbers, names, strings, bytes and the fields of records.
#include "base/decimal.h"
#include "base/floats.h"
#include "container/mapper_nodes.h"

#include <math.h>

static bool put_text(Mapper *mapper, const char *key, dxk_tree_kind kind, String text) {
  mapper_put(mapper, key, (dxk_tree_node){.kind = kind, .size = (uint32_t)text.size, .text = text.data});
  return true;
}

static String number_text(Arena *arena, uint32_t number, FieldStyle style) {
  char text[12], *start = text + sizeof text;
  uint32_t base = style == FIELD_HEX ? 16 : 10;
  if (style == FIELD_SIGNED && number > INT32_MAX)
    return arena_format(arena, "-%u", 0 - number);
  do
    *--start = "0123456789ABCDEF"[number % base];
  while (number /= base);
  if (style == FIELD_HEX) {
    *--start = 'x';
    *--start = '0';
  }
  return arena_string(arena, (String){start, (size_t)(text + sizeof text - start)});
}

// 16 for what is no digit.
static unsigned digit_value(char letter) {
  letter = ascii_lower(letter);
  return letter >= '0' && letter <= '9'   ? (unsigned)(letter - '0')
         : letter >= 'a' && letter <= 'f' ? (unsigned)(letter - 'a' + 10)
                                          : 16;
}

// As in LLVM and YAML 1.1, a leading 0 means octal.
static bool read_number(String text, uint32_t highest, uint32_t *number) {
  text = string_skip(text, text.size > 1 && text.data[0] == '+');
  unsigned base = 10;
  if (text.size > 1 && text.data[0] == '0') {
    char mark = ascii_lower(text.data[1]);
    base = mark == 'x' ? 16 : mark == 'b' ? 2 : 8;
    text = string_skip(text, base != 8 || mark == 'o' ? 2 : 1);
  }
  uint64_t value = 0;
  for (size_t at = 0; at < text.size; at++) {
    unsigned digit = digit_value(text.data[at]);
    value = value * base + digit;
    if (digit >= base || value > highest)
      return false;
  }
  *number = (uint32_t)value;
  return text.size > 0;
}

static bool map_integer(Mapper *mapper, const char *key, Use use, uint32_t *number, uint32_t highest,
                        FieldStyle style) {
  if (!mapper->reading)
    return use != UNWRITTEN &&
           put_text(mapper, key, DXK_TREE_WORD, number_text(mapper->arena, *number, style));
  const dxk_tree_node *node = mapper_take(mapper, key, use);
  if (!node)
    return false;
  String text = node_text(node);
  if (style == FIELD_SIGNED && string_starts_with(text, STRING("-")) &&
      read_number(string_skip(text, 1), 1U << 31, number)) {
    *number = 0 - *number;
    return true;
  }
  return read_number(text, highest, number) ||
         mapper_expected(mapper, key,
                         arena_format(&mapper->context->arena, "a number from 0 to %u", highest).data);
}

bool map_number(Mapper *mapper, const char *key, Use use, uint32_t *number, uint32_t highest) {
  return map_integer(mapper, key, use, number, highest, FIELD_NUMBER);
}

void map_count(Mapper *mapper, const char *key, uint32_t count) {
  uint32_t stated = count;
  if (map_number(mapper, key, OPTIONAL, &stated, UINT32_MAX) && stated != count)
    mapper_fail(mapper, mapper->last, "%s is %u, but the list has %u; leave the key out to have it counted",
                key, stated, count);
}

// The words that YAML 1.1 reads as false, then as true.
static const char *const BOOLEANS[][4] = {{"false", "no", "off", "n"}, {"true", "yes", "on", "y"}};

static bool read_bool(String text, bool *value) {
  for (size_t truth = 0; truth < 2; truth++)
    for (size_t word = 0; word < COUNT_OF(BOOLEANS[0]); word++)
      if (string_equal_ignoring_case(text, string_from(BOOLEANS[truth][word]))) {
        *value = truth;
        return true;
      }
  return false;
}

bool map_bool(Mapper *mapper, const char *key, Use use, bool *value) {
  if (!mapper->reading)
    return use != UNWRITTEN && put_text(mapper, key, DXK_TREE_WORD, string_from(BOOLEANS[*value][0]));
  const dxk_tree_node *node = mapper_take(mapper, key, use);
  return node && (read_bool(node_text(node), value) || mapper_expected(mapper, key, "true or false"));
}

// The length of the well-formed UTF-8 character at the start of `text`, or 0.
static size_t character_length(String text) {
  static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
  uint8_t first = (uint8_t)text.data[0];
  size_t length = first < 0x80   ? 1
                  : first < 0xC0 ? 0
                  : first < 0xE0 ? 2
                  : first < 0xF0 ? 3
                  : first < 0xF8 ? 4
                                 : 0;
  if (length < 2 || length > text.size)
    return length == 1;
  uint32_t code = first & 0x7FU >> length;
  for (size_t at = 1; at < length; at++) {
    if ((text.data[at] & 0xC0) != 0x80)
      return 0;
    code = code << 6 | (text.data[at] & 0x3FU);
  }
  return code >= lowest[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

// Whether every YAML reader takes the text for a string without quotes.
static bool is_plain(String text) {
  bool ignored;
  for (size_t at = 0; at < text.size; at++) {
    char letter = ascii_lower(text.data[at]);
    if (!(letter >= 'a' && letter <= 'z') && letter != '_' && !(at && letter >= '0' && letter <= '9'))
      return false;
  }
  return text.size && !read_bool(text, &ignored) && !string_equal_ignoring_case(text, STRING("null"));
}

// YAML holds only Unicode, so other bytes are written as {Hex: ...}.
static bool put_string(Mapper *mapper, const char *key, String text) {
  char *copy = arena_zeroed(mapper->arena, text.size + 1, 1);
  bool is_unicode = true;
  for (size_t at = 0; copy && at < text.size;) {
    size_t length = character_length(string_skip(text, at));
    memcpy(copy + at, length ? text.data + at : "?", MAXIMUM(length, 1));
    is_unicode &= length > 0;
    at += MAXIMUM(length, 1);
  }
  if (!is_unicode && mapper->detail != DETAIL_LLVM && map_open(mapper, key, OPTIONAL)) {
    Bytes bytes = string_as_bytes(text);
    map_bytes(mapper, "Hex", REQUIRED, &bytes, false);
    map_close(mapper);
    return true;
  }
  mapper->changed_values |= !is_unicode;
  return copy &&
         put_text(mapper, key, is_plain(text) ? DXK_TREE_WORD : DXK_TREE_TEXT, (String){copy, text.size});
}

bool map_string(Mapper *mapper, const char *key, Use use, String *text) {
  if (!mapper->reading)
    return use != UNWRITTEN && put_string(mapper, key, *text);
  const dxk_tree_node *node = mapper_peek(mapper, key);
  if (node && node->kind == DXK_TREE_MAP && map_open(mapper, key, use)) {
    Bytes bytes = {};
    map_bytes(mapper, "Hex", REQUIRED, &bytes, false);
    map_close(mapper);
    *text = bytes_as_string(bytes);
    return true;
  }
  node = mapper_take(mapper, key, use);
  if (!node)
    return false;
  *text = node_text(node);
  return node->kind <= DXK_TREE_TEXT || mapper_expected(mapper, key, "a string");
}

bool map_name(Mapper *mapper, const char *key, Use use, String *text) {
  if (!map_string(mapper, key, use, text))
    return false;
  return !mapper->reading || !text->size || !memchr(text->data, 0, text->size) ||
         mapper_fail(mapper, mapper->last, "a name cannot hold a NUL");
}

// Counts lines only within a literal block, whose first line follows the node's.
static COLD bool refuse_digit(Mapper *mapper, const char *key, size_t at) {
  dxk_tree_node place = *mapper->last;
  uint32_t lines = 0;
  for (size_t before = 0; before < at; before++)
    lines += place.text[before] == '\n';
  bool is_block = memchr(place.text, '\n', place.size) != nullptr;
  place.line += is_block && place.line ? lines + 1 : 0;
  return mapper_fail(mapper, &place, "%s must be pairs of hex digits, but has '%.1s' where a digit belongs",
                     key ? key : "the item", at < place.size ? place.text + at : "");
}

static bool read_hex(Mapper *mapper, const char *key, Bytes *bytes) {
  // Each digit's value plus one.
  static const uint8_t values[256] = {['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
                                      12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
  Bytes text = string_as_bytes(node_text(mapper->last));
  uint8_t *data = arena_allocate(&mapper->context->arena, text.size / 2 + 1, 1);
  size_t size = 0;
  for (size_t at = 0; data && at < text.size; at++) {
    unsigned high = values[text.data[at]], low = at + 1 < text.size ? values[text.data[at + 1]] : 0;
    if (LIKELY(high && low)) {
      data[size++] = (uint8_t)((high - 1) << 4 | (low - 1));
      at++;
    } else if (high || !text.data[at] || !strchr(" \t\r\n", text.data[at])) {
      return refuse_digit(mapper, key, at + (high != 0));
    }
  }
  *bytes = (Bytes){data, size};
  return data != nullptr;
}

// Reads a list of numbers that are `width` bytes wide.
static bool read_list(Mapper *mapper, const char *key, Use use, Bytes *bytes, size_t width) {
  uint8_t *data = nullptr;
  uint32_t count = 0;
  if (!map_open_array(mapper, key, use, (void *)&data, &count, width))
    return false;
  for (uint32_t index = 0, number = 0; index < count && map_number(mapper, nullptr, REQUIRED, &number,
                                                                   (uint32_t)low_bits(UINT32_MAX, 8 * width));
       index++)
    for (size_t byte = 0; byte < width; byte++)
      data[index * width + byte] = (uint8_t)(number >> 8 * byte);
  map_close(mapper);
  *bytes = (Bytes){data, count * width};
  return true;
}

bool map_bytes(Mapper *mapper, const char *key, Use use, Bytes *bytes, bool as_list) {
  dxk_tree_kind kind = as_list ? DXK_TREE_BYTE_LIST : DXK_TREE_BYTES;
  if (!mapper->reading && use != UNWRITTEN)
    mapper_put(mapper, key,
               (dxk_tree_node){.kind = kind, .size = (uint32_t)bytes->size, .bytes = bytes->data});
  if (!mapper->reading)
    return use != UNWRITTEN;
  const dxk_tree_node *node = mapper_peek(mapper, key);
  if (!node || node->kind == DXK_TREE_LIST)
    return read_list(mapper, key, use, bytes, 1);
  mapper_take(mapper, key, use);
  if (node->kind == DXK_TREE_MAP)
    return mapper_expected(mapper, key, "hex digits or a list of bytes");
  if (node->kind <= DXK_TREE_TEXT)
    return read_hex(mapper, key, bytes);
  *bytes = (Bytes){node->bytes, node->size};
  return true;
}

bool map_digest(Mapper *mapper, const char *key, uint8_t digest[MD5_SIZE]) {
  Bytes bytes = {mapper->reading ? digest : arena_copy(mapper->arena, digest, 1, MD5_SIZE), MD5_SIZE};
  const dxk_tree_node *node = mapper_peek(mapper, key);
  if (!bytes.data || !map_bytes(mapper, key, OPTIONAL, &bytes, true) || !bytes.size)
    return false;
  if (bytes.size != MD5_SIZE)
    return mapper_fail(mapper, node, "%s must have %d bytes or none, not %u", key, MD5_SIZE,
                       (unsigned)bytes.size);
  memmove(digest, bytes.data, MD5_SIZE);
  return true;
}

bool map_words(Mapper *mapper, const char *key, Use use, Bytes *words, FieldStyle style) {
  uint32_t count = words_count(*words);
  if (mapper->reading)
    return read_list(mapper, key, use, words, 4);
  if (!map_open_list(mapper, key, use, &count))
    return false;
  for (uint32_t index = 0; index < count; index++)
    put_text(mapper, nullptr, DXK_TREE_WORD, number_text(mapper->arena, words_at(*words, index), style));
  map_close(mapper);
  return true;
}

static bool put_float(Mapper *mapper, const char *key, float value) {
  // LLVM spells infinity and NaN without YAML's leading point.
  const char *point = mapper->detail == DETAIL_LLVM ? "" : ".";
  Buffer text = {.context = mapper->context};
  if (isfinite(value))
    decimal_write_float(&text, value);
  else
    buffer_format(&text, "%s%s%s", value < 0 ? "-" : "", point, isnan(value) ? "nan" : "inf");
  put_text(mapper, key, DXK_TREE_WORD, arena_string(mapper->arena, buffer_as_string(&text)));
  buffer_free(&text);
  return true;
}

static bool map_float(Mapper *mapper, const char *key, Use use, uint32_t *bits) {
  if (!mapper->reading)
    return use != UNWRITTEN && put_float(mapper, key, float_from_bits(*bits));
  const dxk_tree_node *node = mapper_take(mapper, key, use);
  if (!node)
    return false;
  String text = node_text(node), word = string_skip(text, string_starts_with(text, STRING("-")));
  uint32_t sign = word.size < text.size ? 1U << 31 : 0;
  word = string_skip(word, string_starts_with(word, STRING(".")));
  double value;
  if (string_equal_ignoring_case(word, STRING("inf")))
    *bits = sign | 0x7F800000;
  else if (string_equal_ignoring_case(word, STRING("nan")))
    *bits = sign | 0x7FC00000;
  else if (!decimal_read(text, &value) || !decimal_fits_float(value, bits))
    return mapper_expected(mapper, key, "a number that fits a float");
  return true;
}

static COLD bool refuse_name(Mapper *mapper, const Field *field) {
  Buffer names = {.context = mapper->context};
  uint32_t count = 0;
  for (uint32_t value = 0; value <= LAST_NAMED_VALUE; value++)
    if (field->name_of(value) && count++ < 10)
      buffer_format(&names, "%s, ", field->name_of(value));
  return mapper_expected(mapper, field->name,
                         arena_format(&mapper->context->arena, "one of %.*s%sor a number",
                                      SHOW(buffer_as_string(&names)), count > 10 ? "... " : "")
                             .data);
}

static bool map_enumerator(Mapper *mapper, const Field *field, Use use, uint32_t *value) {
  if (mapper->reading) {
    const dxk_tree_node *node = mapper_take(mapper, field->name, use);
    return node && (read_number(node_text(node), (uint32_t)low_bits(UINT32_MAX, field->width), value) ||
                    value_named(field->name_of, node_text(node), value) || refuse_name(mapper, field));
  }
  const char *name = field->name_of(*value);
  // LLVM reads only names.
  for (uint32_t stand_in = 0; !name && mapper->detail == DETAIL_LLVM; stand_in++) {
    name = field->name_of(stand_in);
    mapper->changed_values = true;
  }
  return name ? use != UNWRITTEN && put_text(mapper, field->name, DXK_TREE_WORD, string_from(name))
              : map_number(mapper, field->name, use, value, UINT32_MAX);
}

// Only the flags that are set are written.
static void map_flags(Mapper *mapper, const Field *field, uint32_t *flags) {
  uint32_t unnamed = *flags;
  for (uint32_t bit = 0; bit < (mapper->reading ? field->width : bit_length(*flags)); bit++) {
    const char *name = field->name_of(bit);
    bool is_set = *flags >> bit & 1;
    if (name && map_bool(mapper, name, only_if(is_set), &is_set))
      *flags = (*flags & ~(1U << bit)) | (uint32_t)is_set << bit;
    unnamed &= ~(name ? 1U << bit : 0);
  }
  if (map_integer(mapper, "UnknownFlags", only_if(unnamed && mapper->detail != DETAIL_LLVM), &unnamed,
                  (uint32_t)low_bits(UINT32_MAX, field->width), FIELD_HEX))
    *flags |= unnamed;
}

bool map_field(Mapper *mapper, const Field *field, Use use, void *record) {
  uint32_t value = field_get(field, record);
  bool is_set = value != 0, present = true;
  if (field->style == FIELD_FLAGS && !*field->name) {
    map_flags(mapper, field, &value);
  } else if (field->style == FIELD_FLAGS) {
    present = map_open(mapper, field->name, use);
    if (present) {
      map_flags(mapper, field, &value);
      map_close(mapper);
    }
  } else if (field->style == FIELD_BOOL) {
    present = map_bool(mapper, field->name, use, &is_set);
    value = is_set;
  } else if (field->style == FIELD_FLOAT) {
    present = map_float(mapper, field->name, use, &value);
  } else if (field->style == FIELD_ENUM) {
    present = map_enumerator(mapper, field, use, &value);
  } else {
    present = map_integer(mapper, field->name, use, &value, (uint32_t)low_bits(UINT32_MAX, field->width),
                          field->style);
  }
  field_set(field, record, value);
  return present;
}

void map_record(Mapper *mapper, Shape shape, void *record, const char *required) {
  for (const Field *field = shape.fields; field->name; field++)
    if (shape_has(shape, field) && field->style < FIELD_ITEM)
      map_field(mapper, field, required && strcmp(required, field->name) == 0 ? REQUIRED : OPTIONAL, record);
}
