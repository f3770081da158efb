// IDxcContainerBuilder: collects changes to a container's optional parts and makes them in one dxk_edit().
#include "com.h"
#include "dxilkit/edit.h"

#include <string.h>

// The parts that DXC lets a caller add and remove.
static const char *const part_names[] = {"RTS0", "STAT", "ILDB", "ILDN", "PRIV"};
enum { ROOT_SIGNATURE, SLOT_COUNT = sizeof part_names / sizeof *part_names };

typedef struct Slot {
  bool loaded, present; // in the loaded container, and now
  dxk_bytes added;      // `data` is NULL unless the caller added it
} Slot;

// It copies what it is given, as a caller's blob may not outlive the call.
typedef struct Builder {
  Object object;
  Interface interface;
  dxk_bytes container;
  Slot slots[SLOT_COUNT];
} Builder;

static Builder *builder_of(void *self) {
  return (Builder *)((Interface *)self)->object;
}

static ComStatus keep(Builder *builder, dxk_bytes bytes, dxk_bytes *copy) {
  void *data = builder->object.allocator.resize(builder->object.allocator.user, nullptr, bytes.size + 1);
  if (!data)
    return COM_OUT_OF_MEMORY;
  *copy = (dxk_bytes){bytes.size ? memcpy(data, bytes.data, bytes.size) : data, bytes.size};
  return COM_OK;
}

static void drop(Builder *builder, dxk_bytes *copy) {
  if (copy->data)
    builder->object.allocator.resize(builder->object.allocator.user, (void *)copy->data, 0);
  *copy = (dxk_bytes){};
}

static Slot *find_slot(Builder *builder, const char *name) {
  for (size_t index = 0; index < SLOT_COUNT; index++)
    if (memcmp(name, part_names[index], 4) == 0)
      return &builder->slots[index];
  return nullptr;
}

static Slot *slot_of(void *self, uint32_t name) {
  return find_slot(builder_of(self),
                   (char[]){(char)name, (char)(name >> 8), (char)(name >> 16), (char)(name >> 24)});
}

static ComStatus COM_CALL load(void *self, void *container) {
  Builder *builder = builder_of(self);
  if (!container || builder->container.data)
    return COM_INVALID_ARGUMENT;
  dxk_bytes bytes = com_blob_bytes(container);
  const dxk_part *parts = nullptr;
  size_t count = 0;
  dxk_result listing = dxk_list_parts(bytes, &(dxk_part_options){&builder->object.allocator}, &parts, &count);
  ComStatus status = com_status(listing.status, COM_INVALID_ARGUMENT);
  for (size_t index = 0; status == COM_OK && index < count; index++) {
    const Slot *slot = find_slot(builder, parts[index].name);
    if (slot && slot->present)
      status = DXC_DUPLICATE_PART;
  }
  if (status == COM_OK)
    status = keep(builder, bytes, &builder->container);
  for (size_t index = 0; status == COM_OK && index < count; index++) {
    Slot *slot = find_slot(builder, parts[index].name);
    if (slot)
      slot->loaded = slot->present = true;
  }
  dxk_result_free(&listing);
  return status;
}

static ComStatus COM_CALL add_part(void *self, uint32_t name, void *content) {
  Slot *slot = slot_of(self, name);
  if (!slot || !content)
    return COM_INVALID_ARGUMENT;
  if (slot->present)
    return DXC_DUPLICATE_PART;
  ComStatus status = keep(builder_of(self), com_blob_bytes(content), &slot->added);
  slot->present = status == COM_OK;
  return status;
}

static ComStatus COM_CALL remove_part(void *self, uint32_t name) {
  Slot *slot = slot_of(self, name);
  if (!slot)
    return COM_INVALID_ARGUMENT;
  if (!slot->present)
    return DXC_MISSING_PART;
  drop(builder_of(self), &slot->added);
  slot->present = false;
  return COM_OK;
}

static ComStatus COM_CALL serialize(void *self, void **result) {
  static const uint8_t empty[32] = {'D', 'X', 'B', 'C', [20] = 1, [24] = sizeof empty};
  if (!result)
    return COM_INVALID_ARGUMENT;
  *result = nullptr;
  Builder *builder = builder_of(self);
  dxk_part_edit edits[SLOT_COUNT];
  dxk_edit_options options = {&builder->object.allocator, .edits = edits};
  for (size_t index = 0; index < SLOT_COUNT; index++) {
    const Slot *slot = &builder->slots[index];
    if (slot->added.data || slot->present != slot->loaded)
      edits[options.edit_count++] = (dxk_part_edit){part_names[index], slot->added, !slot->present};
  }
  dxk_bytes container = builder->container.data ? builder->container : (dxk_bytes){empty, sizeof empty};
  ComStatus refusal =
      builder->slots[ROOT_SIGNATURE].added.data ? DXC_INCORRECT_ROOT_SIGNATURE : DXC_MALFORMED_CONTAINER;
  return com_create_result(&builder->object, dxk_edit(container, &options), refusal, result);
}

static void finish(Object *object) {
  Builder *builder = (Builder *)object;
  drop(builder, &builder->container);
  for (size_t index = 0; index < SLOT_COUNT; index++)
    drop(builder, &builder->slots[index].added);
}

Interface *com_create_builder(void *heap) {
  static const ComId ids[] = {ID_BUILDER};
  static const BuilderMethods methods = {UNKNOWN_METHODS, load, add_part, remove_part, serialize};
  Builder *made = com_create(heap, sizeof *made, finish);
  if (!made)
    return nullptr;
  made->interface = (Interface){&methods, &made->object, COUNTED(ids)};
  return &made->interface;
}
