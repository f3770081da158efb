// Writes a pipeline's buffers as YAML.
#include "run/pipeline.h"

#include "cli.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_KEYS = 7 };

// Memory for the whole tree, sized ahead.
typedef struct Pool {
  dxk_tree_node *nodes;
  char *text;
} Pool;

static dxk_tree_node word(const char *text) {
  return (dxk_tree_node){.kind = DXK_TREE_WORD, .size = (uint32_t)strlen(text), .text = text};
}

static dxk_tree_node value(Pool *pool, const Format *format, uint64_t bits) {
  format_print(format, bits, pool->text);
  dxk_tree_node node = word(pool->text);
  pool->text += node.size + 1;
  return node;
}

static dxk_tree_node number(Pool *pool, uint32_t bits) {
  static const Format decimal = {"UInt32", 4, DXK_CHANNEL_UINT};
  return value(pool, &decimal, bits);
}

static dxk_tree_node *take_nodes(Pool *pool, size_t count) {
  pool->nodes += count;
  return pool->nodes - count;
}

static dxk_tree_node list(const dxk_tree_node *items, size_t count) {
  return (dxk_tree_node){.kind = DXK_TREE_LIST, .size = (uint32_t)count, .items = items};
}

static dxk_tree_node buffer_node(Pool *pool, const PipelineBuffer *buffer) {
  size_t count = buffer->size / buffer->format->bytes, elements = buffer->array_size;
  dxk_tree_node *data = take_nodes(pool, elements), *counters = take_nodes(pool, elements);
  for (size_t element = 0; element < elements; element++) {
    dxk_tree_node *values = take_nodes(pool, count);
    for (size_t i = 0; i < count; i++)
      values[i] =
          value(pool, buffer->format, format_load(buffer->format, buffer->data + element * buffer->size, i));
    data[element] = list(values, count);
    counters[element] = number(pool, buffer->counters ? buffer->counters[element] : 0);
  }
  const struct {
    const char *key;
    bool shown;
    dxk_tree_node value;
  } fields[MOST_KEYS] = {{"Name", true, *buffer->name},
                         {"Format", true, word(buffer->format->name)},
                         {"Channels", buffer->channels > 1, number(pool, buffer->channels)},
                         {"Stride", buffer->stride > 0, number(pool, buffer->stride)},
                         {"ArraySize", elements > 1, number(pool, buffer->array_size)},
                         {elements > 1 ? "Counters" : "Counter", buffer->counters != nullptr,
                          elements > 1 ? list(counters, elements) : *counters},
                         {"Data", true, elements > 1 ? list(data, elements) : *data}};
  dxk_tree_node *pairs = take_nodes(pool, 2 * MOST_KEYS), map = {.kind = DXK_TREE_MAP, .items = pairs};
  for (size_t i = 0; i < MOST_KEYS; i++) {
    pairs[2 * map.size] = word(fields[i].key);
    pairs[2 * map.size + 1] = fields[i].value;
    map.size += fields[i].shown;
  }
  return map;
}

int pipeline_dump(const Pipeline *pipeline, const char *path) {
  size_t node_count = 1;
  for (const PipelineBuffer *buffer = pipeline->buffers; buffer < pipeline->buffers + pipeline->buffer_count;
       buffer++)
    node_count += 1 + 2 * MOST_KEYS + buffer->array_size * (2 + buffer->size / buffer->format->bytes);
  const Pool memory = {calloc(node_count, sizeof(dxk_tree_node)), calloc(node_count, FORMAT_TEXT_SIZE)};
  int status;
  if (memory.nodes && memory.text) {
    Pool pool = memory;
    dxk_tree_node *buffers = take_nodes(&pool, pipeline->buffer_count);
    for (size_t i = 0; i < pipeline->buffer_count; i++)
      buffers[i] = buffer_node(&pool, &pipeline->buffers[i]);
    const dxk_tree_node pair[] = {word("Buffers"), list(buffers, pipeline->buffer_count)};
    status = document_write(path, &(dxk_tree_node){.kind = DXK_TREE_MAP, .size = 1, .items = pair}, nullptr);
  } else {
    status = cli_error("out of memory");
  }
  free(memory.nodes);
  free(memory.text);
  return status;
}
