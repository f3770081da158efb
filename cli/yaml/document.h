// Reads YAML into a tree of dxk_tree_node with lines and columns, and writes such a tree as YAML.
#ifndef DXK_CLI_YAML_DOCUMENT_H
#define DXK_CLI_YAML_DOCUMENT_H

#include "dxilkit/tree.h"

#define CONTAINER_TAG "!dxcontainer"

// Plain scalars are DXK_TREE_WORD (an absent value is an empty one), all others DXK_TREE_TEXT. Keys are
// scalars and unique. An alias shares the nodes of its anchor.
typedef struct Document {
  dxk_tree_node root;
  const char *tag; // of the root, such as "!dxcontainer", or ""
  void *blocks;
} Document;

// Reads the one document in `text`. On failure prints a message about `path`. Returns an exit status; call
// document_free() whatever it is.
int document_parse(const char *path, dxk_bytes text, Document *document);
void document_free(Document *document);

// The value of `key`, or NULL if it is absent or `map` is NULL or no map.
const dxk_tree_node *document_find(const dxk_tree_node *map, const char *key);

// Prints "path:line:column: error: ..." and returns EXIT_BAD_INPUT.
int document_error(const char *path, const dxk_tree_node *node, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Writes `root` with the tag `tag`, which may be NULL, as cli_write() does. Returns an exit status.
int document_write(const char *path, const dxk_tree_node *root, const char *tag);

#endif
