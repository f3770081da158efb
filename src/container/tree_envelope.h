// What reading and writing a container's tree share: the kinds of parts, and the schema of the header.
#ifndef DXK_CONTAINER_TREE_ENVELOPE_H
#define DXK_CONTAINER_TREE_ENVELOPE_H

#include "container/tree_parts.h"

typedef struct PartKind {
  uint32_t name;
  const char *key;
  PartSchema *schema;
  bool known_to_llvm;
  bool has_strings; // its size depends on whose layout they get
} PartKind;

// NULL for a part that is shown as bytes.
const PartKind *tree_part_kind(uint32_t name);

// Returns whether the key was there and the part decodes.
bool map_content(Mapper *mapper, const char *key, const PartKind *kind, PartMapping *mapping);

typedef struct Header {
  uint8_t digest[MD5_SIZE];
  uint32_t major, minor, size;
  Bytes offsets; // words
  const dxk_tree_node *size_node, *offsets_node;
} Header;

void map_header(Mapper *mapper, Header *header, uint32_t part_count);

#endif
