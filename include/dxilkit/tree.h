// A container as a tree of named fields, and back: the content of dxilkit's YAML without its syntax.
#ifndef DXILKIT_TREE_H
#define DXILKIT_TREE_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dxk_tree_kind {
  DXK_TREE_WORD,      // a number, boolean or name as text; in YAML, a scalar without quotes
  DXK_TREE_TEXT,      // UTF-8 that must stay a string
  DXK_TREE_BYTES,     // raw bytes; where a tree is read, hex digits as text do as well
  DXK_TREE_BYTE_LIST, // the same, but YAML shows a list of numbers
  DXK_TREE_LIST,
  DXK_TREE_MAP
} dxk_tree_kind;

typedef struct dxk_tree_node {
  dxk_tree_kind kind;
  uint32_t size;         // bytes of a scalar, items of a list, or pairs of a map
  uint32_t line, column; // counted from 1 and used in messages; 0 if unknown
  union {
    const char *text; // NUL-terminated, but may hold NULs
    const uint8_t *bytes;
    const struct dxk_tree_node *items; // of a map: key, value, key, value...
  };
} dxk_tree_node;

typedef struct dxk_to_tree_options {
  const dxk_allocator *allocator;
  bool llvm; // only what LLVM 22's yaml2obj reads; warnings say what is lost
} dxk_to_tree_options;

// By default dxk_from_tree() gives back the very same bytes. `*root` lives as long as the result, and may
// point into the container.
DXK_API dxk_result dxk_to_tree(dxk_bytes container, const dxk_to_tree_options *options,
                               const dxk_tree_node **root);

typedef struct dxk_from_tree_options {
  const dxk_allocator *allocator;
  bool sign; // lay strings out as DXC does, validate and sign; otherwise the digest is the tree's
} dxk_from_tree_options;

// The output is the container.
DXK_API dxk_result dxk_from_tree(const dxk_tree_node *root, const dxk_from_tree_options *options);

#ifdef __cplusplus
}
#endif
#endif
