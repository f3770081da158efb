// What dx.typeAnnotations and dx.dxrPayloadAnnotations say about structs and functions.
#ifndef DXK_MODEL_ANNOTATIONS_H
#define DXK_MODEL_ANNOTATIONS_H

#include "ir/ids.h"
#include "spec/dxil.h"

typedef struct ModelField ModelField;

struct ModelField {
  uint32_t tags; // bit N: the annotation has tag N of TAG_FIELD_*
  String name, semantic;
  uint32_t offset; // in a cbuffer, in bytes
  uint32_t component_type;
  uint32_t interpolation;
  uint32_t rows, columns, orientation; // of a matrix
  uint32_t vector_size;
  uint32_t bit_width;           // of one of another field's bit fields
  const ModelField *bit_fields; // those that share this field's storage
  uint32_t bit_field_count;
  bool precise, used;
  ResourceProperties resource;
};

static inline bool model_field_has(const ModelField *field, unsigned tag) {
  return field->tags >> tag & 1;
}

typedef struct ModelTemplateArgument {
  IrType type; // 0 for an integer
  int64_t integer;
} ModelTemplateArgument;

typedef struct ModelStruct {
  IrType type;
  uint32_t size;      // in a cbuffer, in bytes; 0 if it holds nothing but resources
  ModelField *fields; // one for each member, or none
  uint32_t field_count;
  const ModelTemplateArgument *arguments;
  uint32_t argument_count;
} ModelStruct;

typedef struct ModelParameter {
  uint32_t qualifier; // ParameterQualifier
  ModelField field;
  const uint32_t *semantic_indices;
  uint32_t semantic_index_count;
} ModelParameter;

typedef struct ModelPrototype {
  IrFunction *function;
  ModelParameter *parameters; // the result, and then each parameter
  uint32_t count;
} ModelPrototype;

typedef struct ModelPayload {
  IrType type;
  const uint32_t *access; // for each member; see PAYLOAD_READ
  uint32_t field_count;
} ModelPayload;

typedef struct ModelAnnotations {
  VECTOR(ModelStruct) structs;
  VECTOR(ModelPrototype) prototypes;
  VECTOR(ModelPayload) payloads;
  NumberMap struct_positions; // by type: its position in `structs`, plus one
} ModelAnnotations;

// NULL if the type has none.
static inline const ModelStruct *model_struct(const ModelAnnotations *annotations, IrType type) {
  uint32_t position = number_map_get(&annotations->struct_positions, type);
  return position ? &annotations->structs.items[position - 1] : nullptr;
}

#endif
