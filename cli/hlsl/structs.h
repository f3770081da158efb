// The struct types in clang's text, and which member of a constant buffer's struct clang meant to read.
//
// clang 22 gives a struct in a constant buffer a second type with that buffer's padding, but indexes it with
// the member numbers of the first type. So it reads the wrong member wherever the two are padded differently.
#ifndef DXK_CLI_HLSL_STRUCTS_H
#define DXK_CLI_HLSL_STRUCTS_H

#include <stddef.h>

typedef struct Member {
  const char *type;
  const char *padding;             // the type of what fills the room before it, or NULL
  unsigned long index;             // padding counts
  unsigned long long offset, size; // see packing.h
} Member;

typedef struct Struct {
  struct Struct *next;
  const char *name; // with its %
  Member *members;  // without the padding
  size_t member_count;
  unsigned long long size, clang_size; // see packing.h
  bool has_explicit_offsets, is_settled;
  char text[];
} Struct;

// Adds the type that a line of the form "%name = type { ... }" defines. False if memory ran out.
bool structs_add(Struct **list, const char *line);
void structs_free(Struct *list);

// The one whose name the text starts with, or NULL.
Struct *structs_find(Struct *list, const char *text);

// Whether the line defines a type of the second kind.
bool structs_is_buffer_layout(const char *line);

// Turns clang's index into `layout` into the right one. False if `records` leave it in doubt.
bool structs_correct_index(const Struct *layout, const Struct *records, unsigned long *index);

// The comma or closing bracket that ends the item of a list at `text`, or else the end of the text.
char *structs_item_end(const char *text);

#endif
