// Moves values between structs and a tree of dxk_tree_node in either direction, so that a schema is stated
// once.
//
// Each call names a key of the open map, or with NULL the next item of the open list. Writing adds the value
// to the tree. Reading stores it if it is there and otherwise leaves the variable, which holds the default,
// alone. The calls return whether there was a value; an error fails the context with the node's position.
#ifndef DXK_CONTAINER_MAPPER_H
#define DXK_CONTAINER_MAPPER_H

#include "container/fields.h"
#include "container/pool.h"
#include "dxilkit/tree.h"

// How much writing says about a part's layout. The least that gives back the part's bytes is used.
typedef enum Detail {
  DETAIL_LLVM,    // only what LLVM 22 reads, even if something is lost
  DETAIL_CONTENT, // all fields, in the layout that reading defaults to
  DETAIL_COMMON,  // also the keys that select DXC's layout
  DETAIL_EXPLICIT // also tables and offsets
} Detail;

typedef enum Use {
  UNWRITTEN, // read if it is there
  OPTIONAL,  // always written
  REQUIRED
} Use;

static inline Use only_if(bool condition) {
  return condition ? OPTIONAL : UNWRITTEN;
}

typedef struct Frame {
  const dxk_tree_node *node; // reading: the open list or map
  uint64_t used;       // reading: a bit for each pair of a map, or the number of items taken from a list
  const char *missing; // reading: the first required key that was absent
  uint32_t start;      // writing: where its nodes start in `pending`
  dxk_tree_kind kind;
} Frame;

enum { MAPPER_DEPTH = 16 };

typedef struct Mapper {
  Context *context;
  bool reading;
  Detail detail;       // writing
  bool changed_values; // writing: DETAIL_LLVM had to replace a value
  Arena *arena;        // writing: holds the nodes
  VECTOR(dxk_tree_node) pending;
  Frame frames[MAPPER_DEPTH];
  uint32_t depth;
  const dxk_tree_node *last; // reading: the node that was taken last
} Mapper;

// The root is the one item of an open list.
Mapper mapper_for_writing(Context *context, Arena *arena, Detail detail);
Mapper mapper_for_reading(Context *context, const dxk_tree_node *root);

// Ends writing and returns the root, or NULL.
const dxk_tree_node *mapper_finish(Mapper *mapper);

// `node` may be NULL for the open list or map. Returns false.
COLD bool mapper_fail(Mapper *mapper, const dxk_tree_node *node, const char *format, ...) PRINTF_LIKE(3);

// A few digits can call for any amount of padding. False, after failing at the open map, if a container of
// this size is over the limit.
bool mapper_may_build(Mapper *mapper, uint64_t size);

// When reading, the value of a key, without taking it; otherwise NULL.
const dxk_tree_node *mapper_peek(const Mapper *mapper, const char *key);

// Takes a key without looking at its value.
void map_skip(Mapper *mapper, const char *key);

// Call map_close() if these return true. Closing a map refuses the keys that were not asked for.
bool map_open(Mapper *mapper, const char *key, Use use);
bool map_open_list(Mapper *mapper, const char *key, Use use, uint32_t *count);
void map_close(Mapper *mapper);

// Opens a list of `*count` structs. When reading it allocates them; `items` is the address of their pointer.
bool map_open_array(Mapper *mapper, const char *key, Use use, void *items, uint32_t *count, size_t size);

bool map_number(Mapper *mapper, const char *key, Use use, uint32_t *number, uint32_t highest);
bool map_bool(Mapper *mapper, const char *key, Use use, bool *value);
bool map_string(Mapper *mapper, const char *key, Use use, String *text);

// A string that is stored with a terminator, and so cannot hold a NUL.
bool map_name(Mapper *mapper, const char *key, Use use, String *text);

// Reading takes hex digits or a list of numbers. `as_list` says which to write.
bool map_bytes(Mapper *mapper, const char *key, Use use, Bytes *bytes, bool as_list);
bool map_digest(Mapper *mapper, const char *key, uint8_t digest[MD5_SIZE]);

// A list of 32-bit numbers.
bool map_words(Mapper *mapper, const char *key, Use use, Bytes *words, FieldStyle style);

// A count that follows from a list: written, and checked if it is read.
void map_count(Mapper *mapper, const char *key, uint32_t count);

// Flags whose name is "" become keys of the open map; others get a map of their own.
bool map_field(Mapper *mapper, const Field *field, Use use, void *record);

// Maps the fields of the shape that hold plain values. `required` is a key that must be there, or NULL.
void map_record(Mapper *mapper, Shape shape, void *record, const char *required);

#endif
