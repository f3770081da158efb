// Writes a tree as YAML: maps and lists of maps in block style, lists of words in flow style, bytes as hex.
#include "yaml/document.h"

#include "cli.h"

#include <stdlib.h>
#include <yaml.h>

enum { BYTES_PER_LINE = 48, LINE_WIDTH = 110 };

static bool emit_scalar(yaml_emitter_t *emitter, const char *text, size_t size, yaml_scalar_style_t style) {
  yaml_event_t event;
  return yaml_scalar_event_initialize(&event, nullptr, nullptr, (const yaml_char_t *)text, (int)size, 1, 1,
                                      style) &&
         yaml_emitter_emit(emitter, &event);
}

static char *write_hex(char *text, uint8_t byte) {
  *text++ = "0123456789ABCDEF"[byte >> 4];
  *text++ = "0123456789ABCDEF"[byte & 15];
  return text;
}

static bool emit_hex(yaml_emitter_t *emitter, const uint8_t *bytes, size_t size) {
  bool is_block = size > BYTES_PER_LINE;
  char *text = malloc(size * 2 + size / BYTES_PER_LINE + 1), *end = text;
  for (size_t line = 0; text && line < size; line += BYTES_PER_LINE) {
    for (size_t at = line; at < size && at < line + BYTES_PER_LINE; at++)
      end = write_hex(end, bytes[at]);
    if (is_block)
      *end++ = '\n';
  }
  bool fine = text && emit_scalar(emitter, text, (size_t)(end - text),
                                  is_block ? YAML_LITERAL_SCALAR_STYLE : YAML_SINGLE_QUOTED_SCALAR_STYLE);
  free(text);
  return fine;
}

static bool emit_byte(yaml_emitter_t *emitter, uint8_t byte) {
  char text[4] = {'0', 'x'};
  write_hex(text + 2, byte);
  return emit_scalar(emitter, text, sizeof text, YAML_PLAIN_SCALAR_STYLE);
}

static bool emit_node(yaml_emitter_t *emitter, const dxk_tree_node *node, const char *tag) {
  if (node->kind == DXK_TREE_BYTES)
    return emit_hex(emitter, node->bytes, node->size);
  if (node->kind <= DXK_TREE_TEXT)
    return emit_scalar(emitter, node->text, node->size,
                       node->kind == DXK_TREE_WORD ? YAML_PLAIN_SCALAR_STYLE
                                                   : YAML_SINGLE_QUOTED_SCALAR_STYLE);
  yaml_event_t event;
  bool is_map = node->kind == DXK_TREE_MAP, has_bytes = node->kind == DXK_TREE_BYTE_LIST;
  bool is_flow = has_bytes || (node->size && node->items[0].kind == DXK_TREE_WORD);
  bool fine = is_map ? yaml_mapping_start_event_initialize(&event, nullptr, (const yaml_char_t *)tag, !tag,
                                                           YAML_BLOCK_MAPPING_STYLE)
                     : yaml_sequence_start_event_initialize(&event, nullptr, (const yaml_char_t *)tag, !tag,
                                                            is_flow ? YAML_FLOW_SEQUENCE_STYLE
                                                                    : YAML_BLOCK_SEQUENCE_STYLE);
  fine = fine && yaml_emitter_emit(emitter, &event);
  for (size_t index = 0; fine && index < (size_t)node->size * (is_map ? 2 : 1); index++)
    fine =
        has_bytes ? emit_byte(emitter, node->bytes[index]) : emit_node(emitter, &node->items[index], nullptr);
  return fine &&
         (is_map ? yaml_mapping_end_event_initialize(&event) : yaml_sequence_end_event_initialize(&event)) &&
         yaml_emitter_emit(emitter, &event);
}

static bool emit_stream(yaml_emitter_t *emitter, const dxk_tree_node *root, const char *tag) {
  yaml_event_t event;
  return yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
         yaml_emitter_emit(emitter, &event) &&
         yaml_document_start_event_initialize(&event, nullptr, nullptr, nullptr, 0) &&
         yaml_emitter_emit(emitter, &event) && emit_node(emitter, root, tag) &&
         yaml_document_end_event_initialize(&event, 0) && yaml_emitter_emit(emitter, &event) &&
         yaml_stream_end_event_initialize(&event) && yaml_emitter_emit(emitter, &event);
}

int document_write(const char *path, const dxk_tree_node *root, const char *tag) {
  char *text = nullptr;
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
