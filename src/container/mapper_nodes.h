// What the mapper's two files share.
#ifndef DXK_CONTAINER_MAPPER_NODES_H
#define DXK_CONTAINER_MAPPER_NODES_H

#include "container/mapper.h"

// Empty unless the node is a word or text.
static inline String node_text(const dxk_tree_node *node) {
  return node->kind <= DXK_TREE_TEXT ? (String){node->text, node->size} : (String){};
}

// The key must outlive the tree.
void mapper_put(Mapper *mapper, const char *key, dxk_tree_node node);

// Gives NULL if there is no such value, and after a failure.
const dxk_tree_node *mapper_take(Mapper *mapper, const char *key, Use use);

// Fails because the node that was taken last is not what `expected` describes.
COLD bool mapper_expected(Mapper *mapper, const char *key, const char *expected);

#endif
