// The two functions that the library exports.
#include "com.h"

ComStatus COM_CALL DxcCreateInstance2(void *allocator, const ComId *class_id, const ComId *id,
                                      void **object) {
  static const ComId validator = CLASS_VALIDATOR, builder = CLASS_BUILDER;
  if (!object)
    return COM_POINTER;
  *object = nullptr;
  bool is_validator = com_same_id(class_id, &validator);
  if (!is_validator && !com_same_id(class_id, &builder))
    return COM_NO_CLASS;
  Interface *made = is_validator ? com_create_validator(allocator) : com_create_builder(allocator);
  if (!made)
    return COM_OUT_OF_MEMORY;
  ComStatus status = com_query(made, id, object);
  com_release(made);
  return status;
}

ComStatus COM_CALL DxcCreateInstance(const ComId *class_id, const ComId *id, void **object) {
  return DxcCreateInstance2(nullptr, class_id, id, object);
}
