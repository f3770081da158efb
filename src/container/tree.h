// A whole container as a tree in the schema of LLVM's obj2yaml, extended so that nothing is lost.
#ifndef DXK_CONTAINER_TREE_H
#define DXK_CONTAINER_TREE_H

#include "container/container.h"
#include "dxilkit/tree.h"

// The nodes live in the context's `kept` arena and may point into `bytes`. With `for_llvm` the tree has only
// what LLVM 22 reads, and a warning names each part that loses something. Gives NULL after a failure.
const dxk_tree_node *tree_from_container(Context *context, Bytes bytes, bool for_llvm);

// With `dxc_layout`, strings are laid out as DXC does unless the tree gives their table, and the sizes and
// offsets that depend on that are computed afresh.
bool tree_to_container(Context *context, const dxk_tree_node *root, bool dxc_layout, Buffer *output);

// Whether two parts of one name hold the same fields, however they are laid out.
bool tree_same_content(Context *context, uint32_t name, Bytes first, Bytes second);

#endif
