// DXIL's enumerations, address spaces, metadata tags and resource properties.
//
// Files hold any number where they should hold one of these, so structs keep them as plain integers.
#ifndef DXK_SPEC_DXIL_H
#define DXK_SPEC_DXIL_H

#include "base/span.h"

#define ENUMERATION(type, function) typedef enum type {
#define VALUE(identifier, number, name) identifier = (number),
#define END(type, count)                                                                                     \
  count                                                                                                      \
  }                                                                                                          \
  type;
#include "spec/enumerations.def"
#undef ENUMERATION
#undef VALUE
#undef END

// resource_class_name() and the like give NULL for a number that has no name.
#define ENUMERATION(type, function) const char *function(uint32_t value);
#define VALUE(identifier, number, name)
#define END(type, count)
#include "spec/enumerations.def"
#undef ENUMERATION
#undef VALUE
#undef END

enum {
  ADDRESS_SPACE_DEFAULT,
  ADDRESS_SPACE_DEVICE,
  ADDRESS_SPACE_CBUFFER,
  ADDRESS_SPACE_GROUP_SHARED,
  ADDRESS_SPACE_GENERIC,
  ADDRESS_SPACE_IMMEDIATE_CBUFFER,
  ADDRESS_SPACE_NODE_RECORD
};

enum { STREAM_COUNT = 4, SIGNATURE_ROWS = 32 };

// The size of an unbounded range of registers, and the lower bound of a resource that has none yet.
constexpr uint32_t RANGE_UNBOUNDED = UINT32_MAX;
constexpr uint32_t REGISTER_UNBOUND = UINT32_MAX;

// The flags of a work-graph node's input or output.
enum {
  NODE_IO_INPUT = 0x1,
  NODE_IO_OUTPUT = 0x2,
  NODE_IO_READ_WRITE = 0x4,
  NODE_IO_EMPTY_RECORD = 0x8,
  NODE_IO_ARRAY = 0x10,
  NODE_IO_THREAD_RECORD = 0x20,
  NODE_IO_GROUP_RECORD = 0x40,
  NODE_IO_DISPATCH_RECORD = 0x60,
  NODE_IO_GRANULARITY_MASK = 0x60,
  NODE_IO_KIND_MASK = 0x7F,
  NODE_IO_TRACK_RW_INPUT_SHARING = 0x100,
  NODE_IO_GLOBALLY_COHERENT = 0x200
};

enum { STATE_OBJECT_ALLOW_ADDITIONS = 0x4, STATE_OBJECT_FLAGS = 0x7, RAYTRACING_PIPELINE_FLAGS = 0x700 };

// A payload field's access has four bits for each of caller, closest hit, miss and any hit, from the lowest.
enum { PAYLOAD_READ = 1, PAYLOAD_WRITE = 2, PAYLOAD_BITS_PER_STAGE = 4, PAYLOAD_ACCESS_MASK = 0x3333 };

// The tags of metadata's tag-and-value lists.
typedef enum EntryTag {
  TAG_SHADER_FLAGS,
  TAG_GEOMETRY_STATE,
  TAG_DOMAIN_STATE,
  TAG_HULL_STATE,
  TAG_THREAD_COUNT,
  TAG_AUTO_BINDING_SPACE,
  TAG_RAY_PAYLOAD_SIZE,
  TAG_RAY_ATTRIBUTE_SIZE,
  TAG_SHADER_KIND,
  TAG_MESH_STATE,
  TAG_AMPLIFICATION_STATE,
  TAG_WAVE_SIZE,
  TAG_ENTRY_ROOT_SIGNATURE,
  TAG_NODE_LAUNCH,
  TAG_NODE_IS_PROGRAM_ENTRY,
  TAG_NODE_ID,
  TAG_NODE_LOCAL_ROOT_TABLE,
  TAG_NODE_SHARE_INPUT_OF,
  TAG_NODE_DISPATCH_GRID,
  TAG_NODE_MAX_RECURSION_DEPTH,
  TAG_NODE_INPUTS,
  TAG_NODE_OUTPUTS,
  TAG_NODE_MAX_DISPATCH_GRID,
  TAG_WAVE_SIZE_RANGE,
  TAG_GROUP_SHARED_LIMIT,
  ENTRY_TAG_COUNT
} EntryTag;

enum { TAG_ELEMENT_STREAM, TAG_ELEMENT_SYMBOL, TAG_ELEMENT_DYNAMIC_MASK, TAG_ELEMENT_USAGE_MASK };

enum {
  TAG_RESOURCE_COMPONENT_TYPE,
  TAG_RESOURCE_STRIDE,
  TAG_RESOURCE_FEEDBACK_TYPE,
  TAG_RESOURCE_ATOMIC64,
  TAG_RESOURCE_REORDER_COHERENT,
  TAG_CBUFFER_IS_TBUFFER = 0
};

enum {
  TAG_FIELD_MATRIX = 2,
  TAG_FIELD_OFFSET,
  TAG_FIELD_SEMANTIC,
  TAG_FIELD_INTERPOLATION,
  TAG_FIELD_NAME,
  TAG_FIELD_COMPONENT_TYPE,
  TAG_FIELD_PRECISE,
  TAG_FIELD_USED,
  TAG_FIELD_RESOURCE,
  TAG_FIELD_BIT_FIELDS,
  TAG_FIELD_BIT_WIDTH,
  TAG_FIELD_VECTOR_SIZE
};

enum {
  TAG_PORT_OUTPUT_ID,
  TAG_PORT_FLAGS,
  TAG_PORT_RECORD_TYPE,
  TAG_PORT_MAX_RECORDS,
  TAG_PORT_MAX_RECORDS_SHARED_WITH,
  TAG_PORT_ARRAY_SIZE,
  TAG_PORT_ALLOW_SPARSE_NODES
};

enum { TAG_RECORD_SIZE, TAG_RECORD_DISPATCH_GRID, TAG_RECORD_ALIGNMENT };
enum { TAG_STRUCT_ANNOTATIONS, TAG_FUNCTION_ANNOTATIONS };
enum { TAG_TEMPLATE_TYPE, TAG_TEMPLATE_INTEGER };

// The two words of %dx.types.ResourceProperties, as annotateHandle takes them. `basic` is a ResourceKind in
// its low byte, and PROPERTY_* bits. `detail` is a structured buffer's stride, a cbuffer's size, a
// FeedbackType, or for a typed resource one byte each of ComponentType, component count and sample count.
typedef struct ResourceProperties {
  uint32_t basic, detail;
} ResourceProperties;

enum {
  PROPERTY_ALIGNMENT_SHIFT = 8, // four bits: log2 of a structured buffer's base alignment
  PROPERTY_UAV = 1 << 12,
  PROPERTY_RASTERIZER_ORDERED = 1 << 13,
  PROPERTY_GLOBALLY_COHERENT = 1 << 14,
  PROPERTY_COUNTER = 1 << 15,    // of a UAV
  PROPERTY_COMPARISON = 1 << 15, // of a sampler
  PROPERTY_REORDER_COHERENT = 1 << 16
};

static inline uint32_t properties_kind(ResourceProperties properties) {
  return properties.basic & 0xFF;
}

static inline uint32_t properties_component_type(ResourceProperties properties) {
  return properties.detail & 0xFF;
}

static inline uint32_t properties_component_count(ResourceProperties properties) {
  return properties.detail >> 8 & 0xFF;
}

static inline uint32_t properties_sample_count(ResourceProperties properties) {
  return properties.detail >> 16 & 0xFF;
}

// RESOURCE_CLASS_COUNT if the kind is RESOURCE_INVALID.
static inline ResourceClass properties_class(ResourceProperties properties) {
  switch (properties_kind(properties)) {
  case RESOURCE_INVALID: return RESOURCE_CLASS_COUNT;
  case RESOURCE_CBUFFER: return CLASS_CBUFFER;
  case RESOURCE_SAMPLER: return CLASS_SAMPLER;
  default: return properties.basic & PROPERTY_UAV ? CLASS_UAV : CLASS_SRV;
  }
}

static inline bool resource_is_texture(uint32_t kind) {
  return kind >= RESOURCE_TEXTURE_1D && kind <= RESOURCE_TEXTURE_CUBE_ARRAY;
}

static inline bool resource_is_typed(uint32_t kind) {
  return resource_is_texture(kind) || kind == RESOURCE_TYPED_BUFFER;
}

static inline bool resource_is_multisampled(uint32_t kind) {
  return kind == RESOURCE_TEXTURE_2D_MS || kind == RESOURCE_TEXTURE_2D_MS_ARRAY;
}

static inline bool resource_is_raw_or_structured(uint32_t kind) {
  return kind == RESOURCE_RAW_BUFFER || kind == RESOURCE_STRUCTURED_BUFFER;
}

static inline bool resource_is_feedback(uint32_t kind) {
  return kind == RESOURCE_FEEDBACK_2D || kind == RESOURCE_FEEDBACK_2D_ARRAY;
}

static inline bool interpolation_is_per_sample(uint32_t mode) {
  return mode == INTERPOLATION_SAMPLE || mode == INTERPOLATION_NOPERSPECTIVE_SAMPLE;
}

// The letter of the class's registers in HLSL, or '?'.
char resource_register_letter(uint32_t resource_class);

// The width of one component; 0 for an invalid type.
uint32_t component_bits(uint32_t type);

// Normalised types count as floating-point.
bool component_is_float(uint32_t type);

#endif
