// Takes typed fields out of a pipeline's tree.
#include "run/reader.h"

#include "cli.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

void *reader_allocate(Reader *reader, size_t count, size_t size) {
  void *memory = reader->status ? nullptr : calloc(count ? count : 1, size ? size : 1);
  if (!memory && !reader->status)
    reader->status = cli_error("out of memory");
  return memory;
}

static const char *next_key(const char *keys) {
  keys += strcspn(keys, " ");
  return keys + (*keys == ' ');
}

static bool lists_key(const char *keys, const dxk_tree_node *key) {
  for (; *keys; keys = next_key(keys))
    if (strcspn(keys, " !") == key->size && !memcmp(keys, key->text, key->size))
      return true;
  return false;
}

void reader_map(Reader *reader, const dxk_tree_node *node, const char *keys) {
  if (!node)
    return;
  char names[512] = "", name[64];
  for (const char *key = keys; *key; key = next_key(key))
    snprintf(names + strlen(names), sizeof names - strlen(names), "%s%.*s", key == keys ? "" : ", ",
             (int)strcspn(key, " !"), key);
  if (node->kind != DXK_TREE_MAP)
    READER_FAIL(reader, node, "expected a map, whose keys may be %s", names);
  for (size_t i = 0; !reader->status && i < node->size; i++)
    if (!lists_key(keys, &node->items[2 * i]))
      READER_FAIL(reader, &node->items[2 * i], "unknown key '%.64s'; expected one of %s",
                  node->items[2 * i].text, names);
  for (; *keys; keys = next_key(keys)) {
    int size = snprintf(name, sizeof name, "%.*s", (int)strcspn(keys, " !"), keys);
    if (keys[size] == '!' && !document_find(node, name))
      READER_FAIL(reader, node, "the key '%s' is missing", name);
  }
}

NodeList reader_list(Reader *reader, const dxk_tree_node *node) {
  if (node && node->kind == DXK_TREE_LIST)
    return (NodeList){node->items, reader->status ? 0 : node->size};
  if (node && (node->kind != DXK_TREE_WORD || node->size))
    READER_FAIL(reader, node, "expected a list");
  return (NodeList){nullptr, 0};
}

const char *reader_text(Reader *reader, const dxk_tree_node *node) {
  if (node && (node->kind == DXK_TREE_LIST || node->kind == DXK_TREE_MAP))
    READER_FAIL(reader, node, "expected a single value");
  else if (node && strlen(node->text) != node->size)
    READER_FAIL(reader, node, "a value cannot hold a NUL");
  return node && !reader->status ? node->text : "";
}

uint64_t reader_value(Reader *reader, const dxk_tree_node *node, const Format *format) {
  uint64_t bits = 0;
  const char *text = reader_text(reader, node);
  bool is_half = format->type == DXK_CHANNEL_FLOAT && format->bytes == 2;
  if (node && !format_parse(format, text, &bits))
    READER_FAIL(reader, node, "'%.64s' is not a value of %s%s", text, format->name,
                is_half ? ", which is written as its bits, such as 0x3C00" : "");
  return bits;
}

uint32_t reader_number(Reader *reader, const dxk_tree_node *node, uint32_t lowest, uint32_t highest,
                       uint32_t fallback) {
  static const Format unsigned_32 = {"UInt32", 4, DXK_CHANNEL_UINT};
  uint64_t number = fallback;
  const char *text = reader_text(reader, node);
  if (node && (!format_parse(&unsigned_32, text, &number) || number < lowest || number > highest))
    READER_FAIL(reader, node, "expected a number from %u to %u, not '%.64s'", lowest, highest, text);
  return reader->status ? fallback : (uint32_t)number;
}

double reader_real(Reader *reader, const dxk_tree_node *node) {
  static const Format real = {"Float64", 8, DXK_CHANNEL_FLOAT};
  return format_real(&real, reader_value(reader, node, &real));
}

bool reader_flag(Reader *reader, const dxk_tree_node *node) {
  static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "n", "y"};
  const char *text = reader_text(reader, node);
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (!node || !strcasecmp(text, words[i]))
      return i % 2;
  READER_FAIL(reader, node, "expected true or false, not '%.64s'", text);
  return false;
}

size_t reader_choice(Reader *reader, const dxk_tree_node *node, const void *rows, size_t count,
                     size_t row_size) {
  const char *text = reader_text(reader, node);
  char names[512] = "";
  for (size_t i = 0; i < count; i++) {
    const char *name = *(const char *const *)((const char *)rows + i * row_size);
    if (!node || !strcmp(text, name))
      return i;
    snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? ", " : "", name);
  }
  READER_FAIL(reader, node, "expected one of %s, not '%.64s'", names, text);
  return 0;
}
