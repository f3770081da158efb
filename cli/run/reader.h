// Takes typed fields out of a pipeline's tree.
//
// Only the first error is printed. After it every function gives a harmless value.
#ifndef DXK_CLI_RUN_READER_H
#define DXK_CLI_RUN_READER_H

#include "run/pipeline.h"

typedef struct Reader {
  Pipeline *pipeline;
  int status;
  uint64_t buffer_bytes;
  size_t view_capacity;
} Reader;

typedef struct NodeList {
  const dxk_tree_node *items;
  size_t count;
} NodeList;

#define READER_FAIL(reader, ...)                                                                             \
  (void)((reader)->status || ((reader)->status = document_error((reader)->pipeline->path, __VA_ARGS__)))

// Zeroed memory, or NULL after failing.
void *reader_allocate(Reader *reader, size_t count, size_t size);

// Demands a map with only these keys, which spaces part. A key that ends in ! must be there.
void reader_map(Reader *reader, const dxk_tree_node *node, const char *keys);

// These take NULL for a field that is absent, and then give nothing or the fallback.
NodeList reader_list(Reader *reader, const dxk_tree_node *node);
const char *reader_text(Reader *reader, const dxk_tree_node *node);
uint64_t reader_value(Reader *reader, const dxk_tree_node *node, const Format *format);
uint32_t reader_number(Reader *reader, const dxk_tree_node *node, uint32_t lowest, uint32_t highest,
                       uint32_t fallback);
double reader_real(Reader *reader, const dxk_tree_node *node);
bool reader_flag(Reader *reader, const dxk_tree_node *node);

// The row of a table whose first member, a string, is the node's text. Gives row 0 for an absent node.
#define READER_CHOICE(reader, node, table)                                                                   \
  reader_choice(reader, node, table, sizeof(table) / sizeof *(table), sizeof *(table))
size_t reader_choice(Reader *reader, const dxk_tree_node *node, const void *rows, size_t count,
                     size_t row_size);

// buffers.c
void reader_buffers(Reader *reader, const dxk_tree_node *list);

// The buffer that the node names, or NULL after failing.
PipelineBuffer *reader_buffer(Reader *reader, const dxk_tree_node *name);

#endif
