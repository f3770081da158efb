// Reads a pipeline's buffers, and finds them by name.
#include "run/reader.h"

#include "cli.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_TEXTURE = 1 << 16, MOST_MIP_LEVELS = 17 };

static void allocate_data(Reader *reader, PipelineBuffer *buffer, const dxk_tree_node *node, uint64_t size) {
  reader->buffer_bytes += size * buffer->array_size;
  if (reader->buffer_bytes > (uint64_t)DXK_MOST_PIPELINE_MEMORY << 20)
    READER_FAIL(reader, node, "over the limit of %d MiB in all buffers", DXK_MOST_PIPELINE_MEMORY);
  buffer->data = reader_allocate(reader, buffer->array_size, (size_t)size);
  buffer->size = buffer->data ? (size_t)size : 0;
}

static void fill_data(Reader *reader, PipelineBuffer *buffer, const dxk_tree_node *size,
                      const dxk_tree_node *value) {
  uint64_t bits = reader_value(reader, value, buffer->format);
  allocate_data(reader, buffer, size, reader_number(reader, size, 0, UINT32_MAX, 0));
  for (size_t element = 0; bits && element < buffer->array_size; element++)
    for (size_t i = 0; i < buffer->size; i++)
      buffer->data[element * buffer->size + i] = (uint8_t)(bits >> 8 * (i & (buffer->format->bytes - 1)));
}

// An array of buffers has a list of lists.
static void read_data(Reader *reader, PipelineBuffer *buffer, const dxk_tree_node *node) {
  NodeList elements = buffer->array_size > 1 ? reader_list(reader, node) : (NodeList){node, 1};
  if (elements.count != buffer->array_size)
    READER_FAIL(reader, node, "ArraySize is %u, but Data has %zu lists", buffer->array_size, elements.count);
  for (size_t element = 0; element < elements.count && !reader->status; element++) {
    NodeList values = reader_list(reader, &elements.items[element]);
    uint64_t size = (uint64_t)values.count * buffer->format->bytes;
    if (!element)
      allocate_data(reader, buffer, node, size);
    if (size != buffer->size)
      READER_FAIL(reader, &elements.items[element],
                  "each list of an array needs as many values as the first");
    for (size_t i = 0; i < values.count && !reader->status; i++)
      format_store(buffer->format, buffer->data + element * buffer->size, i,
                   reader_value(reader, &values.items[i], buffer->format));
  }
}

static void read_extent(Reader *reader, PipelineBuffer *buffer, const dxk_tree_node *node) {
  reader_map(reader, node, "Width! Height! Depth! MipLevels ArraySlices");
  buffer->width = reader_number(reader, document_find(node, "Width"), 0, LARGEST_TEXTURE, 0);
  buffer->height = reader_number(reader, document_find(node, "Height"), 0, LARGEST_TEXTURE, 0);
  buffer->depth = reader_number(reader, document_find(node, "Depth"), 0, LARGEST_TEXTURE, 0);
  buffer->mip_levels = reader_number(reader, document_find(node, "MipLevels"), 1, MOST_MIP_LEVELS, 1);
  buffer->layers = reader_number(reader, document_find(node, "ArraySlices"), 1, LARGEST_TEXTURE, 1);
}

static void read_buffer(Reader *reader, PipelineBuffer *buffer, const dxk_tree_node *node) {
  reader_map(reader, node, "Name! Format! Channels Stride ArraySize Data FillSize FillValue OutputProps");
  buffer->name = document_find(node, "Name");
  reader_text(reader, buffer->name);
  buffer->format = &formats[READER_CHOICE(reader, document_find(node, "Format"), formats)];
  buffer->channels = reader_number(reader, document_find(node, "Channels"), 1, INT32_MAX, 1);
  buffer->stride = reader_number(reader, document_find(node, "Stride"), 0, INT32_MAX, 0);
  buffer->array_size = reader_number(reader, document_find(node, "ArraySize"), 1, DXK_MOST_PIPELINE_VIEWS, 1);
  read_extent(reader, buffer, document_find(node, "OutputProps"));
  const dxk_tree_node *data = document_find(node, "Data"), *fill_size = document_find(node, "FillSize");
  const dxk_tree_node *fill_value = document_find(node, "FillValue");
  if (!data == !fill_size)
    READER_FAIL(reader, node, "a buffer needs either Data or FillSize");
  else if (data && fill_value)
    READER_FAIL(reader, fill_value, "FillValue goes with FillSize, not with Data");
  else if (data)
    read_data(reader, buffer, data);
  else
    fill_data(reader, buffer, fill_size, fill_value);
}

static int compare_names(const void *a, const void *b) {
  return strcmp((*(PipelineBuffer *const *)a)->name->text, (*(PipelineBuffer *const *)b)->name->text);
}

void reader_buffers(Reader *reader, const dxk_tree_node *list) {
  Pipeline *pipeline = reader->pipeline;
  NodeList nodes = reader_list(reader, list);
  pipeline->buffers = reader_allocate(reader, nodes.count, sizeof(PipelineBuffer));
  PipelineBuffer **sorted = pipeline->buffers_by_name = reader_allocate(reader, nodes.count, sizeof *sorted);
  for (size_t i = 0; i < nodes.count && !reader->status; i++) {
    sorted[i] = &pipeline->buffers[pipeline->buffer_count++];
    read_buffer(reader, sorted[i], &nodes.items[i]);
  }
  if (reader->status)
    return;
  qsort(sorted, nodes.count, sizeof *sorted, compare_names);
  for (size_t i = 1; i < nodes.count; i++)
    if (!compare_names(&sorted[i - 1], &sorted[i]))
      READER_FAIL(reader, (sorted[i] > sorted[i - 1] ? sorted[i] : sorted[i - 1])->name,
                  "there is already a buffer '%.64s'", sorted[i]->name->text);
}

PipelineBuffer *reader_buffer(Reader *reader, const dxk_tree_node *name) {
  const Pipeline *pipeline = reader->pipeline;
  reader_text(reader, name);
  if (reader->status)
    return nullptr;
  const PipelineBuffer *key = &(PipelineBuffer){.name = name};
  PipelineBuffer **found =
      bsearch(&key, pipeline->buffers_by_name, pipeline->buffer_count, sizeof *found, compare_names);
  if (!found)
    READER_FAIL(reader, name, "there is no buffer '%.64s'", name->text);
  return found ? *found : nullptr;
}
