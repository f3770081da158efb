// The schema of each part that is shown as fields.
#ifndef DXK_CONTAINER_TREE_PARTS_H
#define DXK_CONTAINER_TREE_PARTS_H

#include "container/mapper.h"

constexpr uint32_t UNSTATED = UINT32_MAX; // as a size or an offset

typedef struct PartMapping {
  Part part;      // writing: the part; reading: its name
  uint32_t stage; // writing: the container's, which PSV0 of version 0 does not state
  Buffer *output; // reading: gets the content

  size_t padding;  // reading: the zeros that end the part unless its size is stated
  bool dxc_layout; // reading: lay strings out as DXC does unless a table is given
} PartMapping;

// Each maps the keys of an open map. Writing returns false if the part does not decode.
typedef bool PartSchema(Mapper *mapper, PartMapping *mapping);

PartSchema tree_program, tree_features, tree_shader_hash, tree_debug_name, tree_compiler_version,
    tree_signature, tree_psv, tree_rdat, tree_root_signature;

// A table of NUL-terminated strings, as a list. Writing leaves out the zeros that pad it to 4 bytes if
// `is_padded`.
bool map_string_table(Mapper *mapper, const char *key, Use use, Bytes *table, bool is_padded);

// Finds names in a table that was given, and appends those that an edit has left without a place.
typedef struct NamePlacer {
  Buffer table;
  StringMap firsts; // the offset of each string's first occurrence, plus one
} NamePlacer;

NamePlacer placer_begin(Context *context, Bytes table);

// `offset` if the name is there, and otherwise the first place where it is.
uint32_t placer_find(NamePlacer *placer, String name, uint32_t offset);

// Maps a name's offset, which is written only if the name is not at its first place.
void map_name_offset(Mapper *mapper, const char *key, NamePlacer *placer, String name, uint32_t *offset);

#endif
