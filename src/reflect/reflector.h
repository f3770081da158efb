// What the files that build a reflection share.
#ifndef DXK_REFLECT_REFLECTOR_H
#define DXK_REFLECT_REFLECTOR_H

#include "ir/layout.h"
#include "model/model.h"
#include "reflect/reflect.h"

typedef struct Reflector {
  Context *context;
  dxk_reflection *result;
  uint64_t size; // the bytes kept so far
  Model model;
  IrLayout layout;
  Buffer scratch;
  uint32_t first_binding[RESOURCE_CLASS_COUNT];

  // Where the code reads constant buffers, as sorted pairs of position and byte offset; for a module too old
  // to say which variables are used.
  bool usage_from_code;
  VECTOR(uint64_t) reads;
} Reflector;

// Zeroed memory that lives as long as the result; NULL after failing the context.
void *reflect_keep(Reflector *reflector, size_t count, size_t size);
#define KEEP(reflector, Type, count) ((Type *)reflect_keep(reflector, count, sizeof(Type)))

// Copies that live as long as the result.
const char *reflect_text(Reflector *reflector, String text);
dxk_bytes reflect_bytes(Reflector *reflector, Bytes bytes);

dxk_word reflect_word(uint32_t value, const char *name_of(uint32_t value));
dxk_reflected_flags reflect_flags(Reflector *reflector, uint64_t mask, bool features);

// Describes the variables of a constant, texture or structured buffer.
void reflect_variables(Reflector *reflector, const ModelResource *resource, uint32_t position,
                       dxk_binding *binding);

void reflect_find_reads(Reflector *reflector);
bool reflect_is_read(const Reflector *reflector, uint32_t position, uint32_t offset, uint32_t size);

// `runtime_data` is a library's RDAT.
void reflect_functions(Reflector *reflector, Bytes runtime_data);

#endif
