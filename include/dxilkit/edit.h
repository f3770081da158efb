// Lists, extracts, adds and removes the parts of a container.
#ifndef DXILKIT_EDIT_H
#define DXILKIT_EDIT_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dxk_part {
  char name[5];    // four bytes, such as "DXIL", and a NUL
  uint32_t offset; // of the part's header in the container
  dxk_bytes data;  // points into the container
} dxk_part;

typedef struct dxk_part_options {
  const dxk_allocator *allocator;
  bool bitcode; // dxk_extract_part() gives the bitcode inside DXIL, ILDB or STAT instead of the whole part
} dxk_part_options;

// `*parts` lives as long as the result. Legacy containers are read too.
DXK_API dxk_result dxk_list_parts(dxk_bytes container, const dxk_part_options *options,
                                  const dxk_part **parts, size_t *count);

// The output is the first part with this name. DXK_INVALID if there is none.
DXK_API dxk_result dxk_extract_part(dxk_bytes container, const char *name, const dxk_part_options *options);

// What a part holds, in a few words; "" for an unknown one.
DXK_API const char *dxk_part_description(const char *name);

// Replaces or adds the part `name`, or with `remove` takes it out, which is an error if it is not there.
typedef struct dxk_part_edit {
  const char *name;
  dxk_bytes data;
  bool remove;
} dxk_part_edit;

enum {
  DXK_STRIP_DEBUG = 1, // debug code and sources; the name of the debug file stays
  DXK_STRIP_REFLECTION = 2,
  DXK_STRIP_ROOT_SIGNATURE = 4,
  DXK_STRIP_PRIVATE = 8
};

typedef struct dxk_edit_options {
  const dxk_allocator *allocator;
  unsigned strip;             // DXK_STRIP_* bits; done before the edits
  const dxk_part_edit *edits; // done in order
  size_t edit_count;
  bool no_validate; // where an edit calls for validation, give an unsigned container instead
} dxk_edit_options;

// The output is the edited container, in which untouched parts have their old bytes.
//
// Adding or removing debug, reflection and private parts, and removing the root signature, leave the program
// as it was: a signed container is signed again and an unsigned one stays unsigned. After any other edit the
// container is validated, and signed if it passes.
DXK_API dxk_result dxk_edit(dxk_bytes container, const dxk_edit_options *options);

#ifdef __cplusplus
}
#endif
#endif
