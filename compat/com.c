#include "com.h"

#include <stdlib.h>
#include <string.h>

static void *resize(void *heap, void *block, size_t size) {
  if (size)
    return !heap   ? realloc(block, size)
           : block ? METHODS(MallocMethods, heap)->resize(heap, block, size)
                   : METHODS(MallocMethods, heap)->allocate(heap, size);
  if (heap)
    METHODS(MallocMethods, heap)->free(heap, block);
  else
    free(block);
  return nullptr;
}

void *com_create(void *heap, size_t size, void (*finish)(Object *)) {
  Object *object = resize(heap, nullptr, size);
  if (!object)
    return nullptr;
  memset(object, 0, size);
  atomic_init(&object->references, 1);
  object->allocator = (dxk_allocator){resize, heap};
  object->finish = finish;
  if (heap)
    METHODS(UnknownMethods, heap)->retain(heap);
  return object;
}

ComStatus com_status(dxk_status status, ComStatus refusal) {
  switch (status) {
  case DXK_OK: return COM_OK;
  case DXK_LIMIT: return COM_BOUNDS;
  case DXK_OUT_OF_MEMORY: return COM_OUT_OF_MEMORY;
  case DXK_MISUSE: return COM_INVALID_ARGUMENT;
  default: return refusal;
  }
}

bool com_same_id(const ComId *a, const ComId *b) {
  return memcmp(a, b, sizeof *a) == 0;
}

static bool serves(const Interface *interface, const ComId *id) {
  for (size_t index = 0; index < interface->id_count; index++)
    if (com_same_id(&interface->ids[index], id))
      return true;
  return false;
}

// IUnknown must be the same pointer from each interface of a ring, so it is the one that comes first.
ComStatus COM_CALL com_query(void *self, const ComId *id, void **object) {
  static const ComId unknown = ID_UNKNOWN, no_marshal = ID_NO_MARSHAL;
  if (!object)
    return COM_POINTER;
  bool any = com_same_id(id, &unknown) || com_same_id(id, &no_marshal);
  Interface *found = nullptr, *interface = self;
  do {
    if (any ? !found || interface < found : serves(interface, id))
      found = interface;
    interface = interface->sibling;
  } while (interface && interface != self);
  *object = found;
  if (found)
    com_retain(found);
  return found ? COM_OK : COM_NO_INTERFACE;
}

ComCount COM_CALL com_retain(void *self) {
  return atomic_fetch_add(&((Interface *)self)->object->references, 1) + 1;
}

ComCount COM_CALL com_release(void *self) {
  Object *object = ((Interface *)self)->object;
  ComCount left = atomic_fetch_sub(&object->references, 1) - 1;
  if (left)
    return left;
  void *heap = object->allocator.user;
  if (object->finish)
    object->finish(object);
  resize(heap, object, 0);
  if (heap)
    METHODS(UnknownMethods, heap)->release(heap);
  return 0;
}
