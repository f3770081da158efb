// What the library's COM objects share: memory, reference counts and the choice among their interfaces.
#ifndef DXK_COMPAT_COM_H
#define DXK_COMPAT_COM_H

#include "abi.h"
#include "dxilkit/core.h"

#include <stdatomic.h>

typedef struct Object Object;

// What an interface pointer points to. An object has one for each of its method tables.
typedef struct Interface {
  const void *methods;
  Object *object;
  const ComId *ids; // of the interfaces that the table serves, besides IUnknown
  size_t id_count;
  struct Interface *sibling; // the next in a ring of those that QueryInterface connects, or NULL
} Interface;

// The first member of each object.
struct Object {
  atomic_ulong references;
  dxk_allocator allocator;        // `user` is the caller's IMalloc, or NULL for libc's
  void (*finish)(Object *object); // releases what it holds; may be NULL
};

#define COUNTED(array) array, sizeof(array) / sizeof((array)[0])
#define UNKNOWN_METHODS {com_query, com_retain, com_release}

// A zeroed object with one reference, or NULL. `heap` is an IMalloc, or NULL.
void *com_create(void *heap, size_t size, void (*finish)(Object *));

ComStatus COM_CALL com_query(void *self, const ComId *id, void **object);
ComCount COM_CALL com_retain(void *self);
ComCount COM_CALL com_release(void *self);

// `refusal` stands for the statuses that refuse the input.
ComStatus com_status(dxk_status status, ComStatus refusal);

bool com_same_id(const ComId *a, const ComId *b);

// A caller's blob may be home-made and live on its stack, so only these two of its methods are ever called.
static inline dxk_bytes com_blob_bytes(void *blob) {
  return (dxk_bytes){METHODS(BlobMethods, blob)->pointer(blob), METHODS(BlobMethods, blob)->size(blob)};
}

// These give a new object's first interface, or NULL.
Interface *com_create_validator(void *heap);
Interface *com_create_builder(void *heap);

// Makes an IDxcResult that takes over `outcome`: its output is the object, and its messages the error text.
// `refusal` is the status if it refuses the input. Returns what the call should, COM_OK or COM_OUT_OF_MEMORY.
ComStatus com_create_result(const Object *maker, dxk_result outcome, ComStatus refusal, void **made);

#endif
