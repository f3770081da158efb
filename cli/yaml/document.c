#include "yaml/document.h"

#include "cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

// Aliases share nodes, but whoever walks the tree visits them each time.
enum { BLOCK_SIZE = 1 << 16, FREE_ALIAS_WEIGHT = 1 << 20 };

typedef struct Anchor {
  const char *name;
  dxk_tree_node node;
  size_t weight;
} Anchor;

typedef struct Reader {
  const char *path;
  dxk_bytes text;
  Document *document;
  yaml_parser_t parser;
  yaml_event_t event;
  int status;
  char *free_space;
  size_t free_size;
  size_t weight; // the nodes and scalar bytes so far, with aliases expanded
  Anchor anchors[DXK_MOST_YAML_ANCHORS];
  size_t anchor_count;
} Reader;

// Each block starts with a link to the one before.
typedef union BlockHeader {
  void *previous;
  dxk_tree_node alignment;
} BlockHeader;

static void adopt(Document *document, BlockHeader *block) {
  block->previous = document->blocks;
  document->blocks = block;
}

static bool run_out_of_memory(Reader *reader) {
  reader->status = cli_error("%s: out of memory", reader->path);
  return false;
}

static void *allocate(Reader *reader, size_t size, size_t alignment) {
  size_t padding = (0 - (uintptr_t)reader->free_space) % alignment;
  if (size + padding > reader->free_size || !reader->free_space) {
    size_t capacity = size > BLOCK_SIZE ? size : BLOCK_SIZE;
    BlockHeader *block = malloc(sizeof *block + capacity);
    if (!block) {
      run_out_of_memory(reader);
      return nullptr;
    }
    adopt(reader->document, block);
    reader->free_space = (char *)(block + 1);
    reader->free_size = capacity;
    padding = 0;
  }
  reader->free_space += padding + size;
  reader->free_size -= padding + size;
  return reader->free_space - size;
}

static const char *copy_text(Reader *reader, const yaml_char_t *text, size_t size) {
  char *copy = allocate(reader, size + 1, 1);
  return copy ? memcpy(copy, text, size + 1) : nullptr;
}

int document_error(const char *path, const dxk_tree_node *node, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  cli_print_message(
      stderr, path,
      &(dxk_message){DXK_ERROR, "", "", text, "", node ? node->line : 0, node ? node->column : 0});
  return EXIT_BAD_INPUT;
}

static dxk_tree_node node_at(yaml_mark_t mark) {
  return (dxk_tree_node){.line = (uint32_t)mark.line + 1, .column = (uint32_t)mark.column + 1};
}

static bool refuse(Reader *reader, const char *problem) {
  dxk_tree_node place = node_at(reader->event.start_mark);
  reader->status = document_error(reader->path, &place, "%s", problem);
  return false;
}

static bool refuse_over(Reader *reader, int limit, const char *counted) {
  char text[100];
  snprintf(text, sizeof text, "over the limit of %d %s", limit, counted);
  return refuse(reader, text);
}

// libyaml gives only a byte offset for text that it cannot decode.
static dxk_tree_node node_at_offset(dxk_bytes text, size_t offset) {
  yaml_mark_t mark = {};
  for (size_t at = 0; at < offset && at < text.size; at++) {
    mark.line += text.data[at] == '\n';
    mark.column = text.data[at] == '\n' ? 0 : mark.column + 1;
  }
  return node_at(mark);
}

static bool advance(Reader *reader) {
  yaml_parser_t *parser = &reader->parser;
  yaml_event_delete(&reader->event);
  if (yaml_parser_parse(parser, &reader->event))
    return true;
  if (parser->error == YAML_MEMORY_ERROR)
    return run_out_of_memory(reader);
  dxk_tree_node place = parser->error == YAML_READER_ERROR
                            ? node_at_offset(reader->text, parser->problem_offset)
                            : node_at(parser->problem_mark);
  reader->status = document_error(reader->path, &place, "not valid YAML: %s%s%s", parser->problem,
                                  parser->context ? " " : "", parser->context ? parser->context : "");
  return false;
}

static int compare_text(const dxk_tree_node *a, const dxk_tree_node *b) {
  return a->size != b->size ? (a->size < b->size ? -1 : 1) : memcmp(a->text, b->text, a->size);
}

static int compare_keys(const void *left, const void *right) {
  const dxk_tree_node *a = *(const dxk_tree_node *const *)left, *b = *(const dxk_tree_node *const *)right;
  int order = compare_text(a, b);
  return order ? order : (a > b) - (a < b);
}

static bool check_keys(Reader *reader, const dxk_tree_node *map) {
  const dxk_tree_node **keys = malloc((map->size + 1) * sizeof *keys);
  if (!keys)
    return run_out_of_memory(reader);
  for (size_t index = 0; index < map->size && !reader->status; index++) {
    keys[index] = &map->items[2 * index];
    if (keys[index]->kind >= DXK_TREE_LIST)
      reader->status = document_error(reader->path, keys[index], "a key must be a scalar");
  }
  if (!reader->status)
    qsort((void *)keys, map->size, sizeof *keys, compare_keys);
  for (size_t index = 1; index < map->size && !reader->status; index++)
    if (!compare_text(keys[index - 1], keys[index]))
      reader->status = document_error(reader->path, keys[index],
                                      "the key '%.200s' is repeated; it first appears on line %u",
                                      keys[index]->text, (unsigned)keys[index - 1]->line);
  free((void *)keys);
  return !reader->status;
}

static bool read_node(Reader *reader, dxk_tree_node *node, unsigned depth);

// The items grow in a block of their own, which is cut to size and kept.
static bool read_items(Reader *reader, dxk_tree_node *node, yaml_event_type_t end, unsigned depth) {
  if (depth >= DXK_MOST_YAML_NESTING)
    return refuse_over(reader, DXK_MOST_YAML_NESTING, "levels of nesting");
  BlockHeader *block = nullptr;
  size_t count = 0, capacity = 0;
  while (advance(reader) && reader->event.type != end) {
    if (count == capacity) {
      capacity += capacity / 2 + 16;
      BlockHeader *grown = realloc(block, sizeof *block + capacity * sizeof(dxk_tree_node));
      if (!grown) {
        run_out_of_memory(reader);
        break;
      }
      block = grown;
    }
    if (!read_node(reader, (dxk_tree_node *)(block + 1) + count++, depth + 1))
      break;
  }
  if (block) {
    BlockHeader *cut = realloc(block, sizeof *block + count * sizeof(dxk_tree_node));
    block = cut ? cut : block;
    adopt(reader->document, block);
    node->items = (dxk_tree_node *)(block + 1);
  }
  node->size = (uint32_t)(node->kind == DXK_TREE_MAP ? count / 2 : count);
  return !reader->status && (node->kind != DXK_TREE_MAP || check_keys(reader, node));
}

static bool read_alias(Reader *reader, dxk_tree_node *node) {
  for (size_t index = reader->anchor_count; index--;) {
    const Anchor *anchor = &reader->anchors[index];
    if (strcmp(anchor->name, (const char *)reader->event.data.alias.anchor) != 0)
      continue;
    *node = anchor->node;
    reader->weight += anchor->weight;
    return reader->weight / DXK_MOST_YAML_ALIASES <= FREE_ALIAS_WEIGHT + reader->text.size ||
           refuse_over(reader, DXK_MOST_YAML_ALIASES, "times the document's size in aliases");
  }
  return refuse(reader, "no finished node has the anchor that this alias names");
}

static bool read_content(Reader *reader, dxk_tree_node *node, unsigned depth) {
  const yaml_event_t *event = &reader->event;
  if (event->type != YAML_SCALAR_EVENT) {
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    node->kind = is_map ? DXK_TREE_MAP : DXK_TREE_LIST;
    return read_items(reader, node, is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT, depth);
  }
  node->kind = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? DXK_TREE_WORD : DXK_TREE_TEXT;
  node->size = (uint32_t)event->data.scalar.length;
  node->text = copy_text(reader, event->data.scalar.value, node->size);
  reader->weight += node->size;
  return node->text != nullptr;
}

static bool read_node(Reader *reader, dxk_tree_node *node, unsigned depth) {
  *node = node_at(reader->event.start_mark);
  if (reader->event.type == YAML_ALIAS_EVENT)
    return read_alias(reader, node);
  // Scalars, sequences and mappings all have their anchor and tag in the same place.
  const yaml_char_t *anchor = reader->event.data.scalar.anchor, *tag = reader->event.data.scalar.tag;
  const char *name = anchor ? copy_text(reader, anchor, strlen((const char *)anchor)) : nullptr;
  if (tag && !depth)
    reader->document->tag = copy_text(reader, tag, strlen((const char *)tag));
  size_t weight = reader->weight++;
  if (reader->status || !read_content(reader, node, depth))
    return false;
  if (name && reader->anchor_count == DXK_MOST_YAML_ANCHORS)
    return refuse_over(reader, DXK_MOST_YAML_ANCHORS, "anchors");
  if (name)
    reader->anchors[reader->anchor_count++] = (Anchor){name, *node, reader->weight - weight};
  return true;
}

static bool advance_twice(Reader *reader) {
  bool fine = advance(reader);
  return fine && advance(reader);
}

static bool read_stream(Reader *reader) {
  if (!advance_twice(reader))
    return false;
  if (reader->event.type == YAML_STREAM_END_EVENT)
    return refuse(reader, "the file holds no YAML document");
  if (!advance(reader) || !read_node(reader, &reader->document->root, 0) || !advance_twice(reader))
    return false;
  return reader->event.type == YAML_STREAM_END_EVENT ||
         refuse(reader, "a second document starts here, but only one is read");
}

int document_parse(const char *path, dxk_bytes text, Document *document) {
  *document = (Document){.root.text = "", .tag = ""};
  if (text.size > (size_t)DXK_MOST_INPUT_SIZE)
    return document_error(path, nullptr, "the file has more than %zu bytes", (size_t)DXK_MOST_INPUT_SIZE);
  Reader reader = {.path = path, .text = text, .document = document};
  if (!yaml_parser_initialize(&reader.parser))
    return cli_error("%s: out of memory", path);
  yaml_parser_set_input_string(&reader.parser, text.size ? text.data : (const uint8_t *)"", text.size);
  read_stream(&reader);
  yaml_event_delete(&reader.event);
  yaml_parser_delete(&reader.parser);
  return reader.status;
}

void document_free(Document *document) {
  while (document->blocks) {
    BlockHeader *block = document->blocks;
    document->blocks = block->previous;
    free(block);
  }
}

const dxk_tree_node *document_find(const dxk_tree_node *map, const char *key) {
  dxk_tree_node wanted = {.size = (uint32_t)strlen(key), .text = key};
  for (size_t index = 0; map && map->kind == DXK_TREE_MAP && index < map->size; index++)
    if (!compare_text(&map->items[2 * index], &wanted))
      return &map->items[2 * index + 1];
  return nullptr;
}
