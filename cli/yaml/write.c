// Writes a tree as YAML: maps and lists of maps in block style, lists of words in flow style, bytes as hex.
#include "yaml/document.h"

#include "cli.h"

#include <stdlib.h>
#include <yaml.h>

enum { BYTES_PER_LINE = 48, LINE_WIDTH = 110 };

static bool emit_scalar(yaml_emitter_t *emitter, const char *text, size_t size, yaml_scalar_style_t style) {
  yaml_event_t event;
  return yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, (int)size, 1, 1,
                                      style) &&
         yaml_emitter_emit(emitter, &event);
}

static bool emit_bytes(yaml_emitter_t *emitter, const dxk_node *node) {
  bool is_block = node->size > BYTES_PER_LINE;
  char *text = malloc((size_t)node->size * 2 + node->size / BYTES_PER_LINE + 2), *end = text;
  if (!text)
    return false;
  for (size_t index = 0; index < node->size; index++) {
    *end++ = "0123456789ABCDEF"[node->bytes[index] >> 4];
    *end++ = "0123456789ABCDEF"[node->bytes[index] & 15];
    if (is_block && ((index + 1) % BYTES_PER_LINE == 0 || index + 1 == node->size))
      *end++ = '\n';
  }
  *end = '\0';
  bool fine = emit_scalar(emitter, text, (size_t)(end - text),
                          is_block ? YAML_LITERAL_SCALAR_STYLE : YAML_SINGLE_QUOTED_SCALAR_STYLE);
  free(text);
  return fine;
}

static bool emit_node(yaml_emitter_t *emitter, const dxk_node *node, const char *tag) {
  if (node->kind == DXK_NODE_BYTES)
    return emit_bytes(emitter, node);
  if (node->kind < DXK_NODE_LIST)
    return emit_scalar(emitter, node->text, node->size,
                       node->kind == DXK_NODE_WORD ? YAML_PLAIN_SCALAR_STYLE
                                                   : YAML_SINGLE_QUOTED_SCALAR_STYLE);
  yaml_event_t event;
  bool is_map = node->kind == DXK_NODE_MAP, is_flow = node->size && node->items[0].kind == DXK_NODE_WORD;
  bool fine = is_map ? yaml_mapping_start_event_initialize(&event, NULL, (const yaml_char_t *)tag, !tag,
                                                           YAML_BLOCK_MAPPING_STYLE)
                     : yaml_sequence_start_event_initialize(&event, NULL, (const yaml_char_t *)tag, !tag,
                                                            is_flow ? YAML_FLOW_SEQUENCE_STYLE
                                                                    : YAML_BLOCK_SEQUENCE_STYLE);
  fine = fine && yaml_emitter_emit(emitter, &event);
  for (size_t index = 0; fine && index < (size_t)node->size * (is_map ? 2 : 1); index++)
    fine = emit_node(emitter, &node->items[index], NULL);
  return fine &&
         (is_map ? yaml_mapping_end_event_initialize(&event) : yaml_sequence_end_event_initialize(&event)) &&
         yaml_emitter_emit(emitter, &event);
}

static bool emit_stream(yaml_emitter_t *emitter, const dxk_node *root, const char *tag) {
  yaml_event_t event;
  return yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
         yaml_emitter_emit(emitter, &event) &&
         yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 0) &&
         yaml_emitter_emit(emitter, &event) && emit_node(emitter, root, tag) &&
         yaml_document_end_event_initialize(&event, 0) && yaml_emitter_emit(emitter, &event) &&
         yaml_stream_end_event_initialize(&event) && yaml_emitter_emit(emitter, &event);
}

int document_write(const char *path, const dxk_node *root, const char *tag) {
  char *text = NULL;
  size_t size = 0;
  yaml_emitter_t emitter;
  FILE *stream = open_memstream(&text, &size);
  bool fine = stream && yaml_emitter_initialize(&emitter);
  if (fine) {
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_set_width(&emitter, LINE_WIDTH);
    fine = emit_stream(&emitter, root, tag);
    yaml_emitter_delete(&emitter);
  }
  fine = stream && fclose(stream) == 0 && fine;
  int status = fine ? cli_write(path, (dxk_bytes){(const uint8_t *)text, size})
                    : cli_error("out of memory while writing YAML");
  free(text);
  return status;
}
