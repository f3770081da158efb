// RDAT: a library's functions, resources and subobjects, as tables of records that refer to shared pools.
//
// Members that are references hold what the file holds. Comments name their kind: a string, an array of
// numbers, of strings or of records, a record, or bytes.
#ifndef DXK_CONTAINER_RDAT_H
#define DXK_CONTAINER_RDAT_H

#include "container/fields.h"
#include "container/pool.h"

constexpr uint32_t RDAT_NONE = UINT32_MAX; // no array or record

enum { RDAT_VERSION = 0x10 };

// The sections, by their number in the file. Those after RDAT_NODE_SHADERS are written only for validator
// 0.0.
typedef enum RdatSection {
  RDAT_STRINGS = 1,
  RDAT_ARRAYS,
  RDAT_RESOURCES, // RdatResource
  RDAT_FUNCTIONS, // RdatFunction
  RDAT_BYTES,
  RDAT_SUBOBJECTS,      // RdatSubobject
  RDAT_NODE_IDS,        // RdatNodeId
  RDAT_IO_ATTRIBUTES,   // RdatAttribute
  RDAT_NODE_ATTRIBUTES, // RdatAttribute
  RDAT_IO_NODES,        // RdatIoNode
  RDAT_NODE_SHADERS,    // RdatNodeShader
  RDAT_ELEMENTS = 13,   // RdatElement
  RDAT_VERTEX_SHADERS,  // RdatStage, like all that follow
  RDAT_PIXEL_SHADERS,
  RDAT_HULL_SHADERS,
  RDAT_DOMAIN_SHADERS,
  RDAT_GEOMETRY_SHADERS,
  RDAT_COMPUTE_SHADERS,
  RDAT_MESH_SHADERS,
  RDAT_AMPLIFICATION_SHADERS,
  RDAT_SECTIONS
} RdatSection;

typedef struct RdatBytes {
  uint32_t offset, size;
} RdatBytes;

enum {
  RDAT_GLOBALLY_COHERENT = 1,
  RDAT_HAS_COUNTER = 2,
  RDAT_RASTERIZER_ORDERED = 4,
  RDAT_DYNAMIC_INDEXING = 8,
  RDAT_USED_BY_ATOMIC64 = 16,
  RDAT_REORDER_COHERENT = 32
};

typedef struct RdatResource {
  uint32_t resource_class, kind, id, space, lower_bound, upper_bound;
  uint32_t name; // string
  uint32_t flags;
} RdatResource;

enum {
  RDAT_NODE_PROGRAM_ENTRY = 1,
  RDAT_OUTPUT_POSITION_PRESENT = 2,
  RDAT_DEPTH_OUTPUT = 4,
  RDAT_SAMPLE_FREQUENCY = 8,
  RDAT_USES_VIEW_ID = 16
};

typedef struct RdatFunction {
  uint32_t name, unmangled_name; // strings
  uint32_t resources;            // array of records
  uint32_t dependencies;         // array of strings
  uint32_t kind, payload_size, attribute_size;
  uint32_t features_low, features_high, stage_mask;
  uint32_t minimum_target; // kind << 16 | major << 4 | minor
  // From validator 1.8.
  uint32_t minimum_wave_lanes, maximum_wave_lanes, flags;
  uint32_t stage_record; // record in the table of its kind
} RdatFunction;

typedef enum RdatSubobjectKind {
  RDAT_STATE_OBJECT_CONFIG = 0,
  RDAT_GLOBAL_ROOT_SIGNATURE = 1,
  RDAT_LOCAL_ROOT_SIGNATURE = 2,
  RDAT_ASSOCIATION = 8,
  RDAT_SHADER_CONFIG = 9,
  RDAT_PIPELINE_CONFIG = 10,
  RDAT_HIT_GROUP = 11,
  RDAT_PIPELINE_CONFIG1 = 12
} RdatSubobjectKind;

// Only the members of its kind count.
typedef struct RdatSubobject {
  uint32_t kind;
  uint32_t name;  // string
  uint32_t flags; // state object config, pipeline config 1
  RdatBytes root_signature;
  uint32_t subobject, exports; // string, array of strings
  uint32_t max_payload_size, max_attribute_size, max_recursion_depth;
  uint32_t hit_group_type;
  uint32_t any_hit, closest_hit, intersection; // strings
} RdatSubobject;

typedef struct RdatNodeId {
  uint32_t name; // string
  uint32_t index;
} RdatNodeId;

typedef enum RdatNodeAttributeKind {
  RDAT_NODE_ID = 1,    // record
  RDAT_NODE_THREADS,   // array
  RDAT_SHARE_INPUT_OF, // record
  RDAT_DISPATCH_GRID,  // array
  RDAT_MAX_RECURSION_DEPTH,
  RDAT_LOCAL_ROOT_TABLE_INDEX,
  RDAT_MAX_DISPATCH_GRID // array
} RdatNodeAttributeKind;

typedef enum RdatIoAttributeKind {
  RDAT_OUTPUT_ID = 1, // record
  RDAT_MAX_RECORDS,
  RDAT_MAX_RECORDS_SHARED_WITH,
  RDAT_RECORD_SIZE,
  RDAT_RECORD_DISPATCH_GRID, // has the grid members instead of a value
  RDAT_OUTPUT_ARRAY_SIZE,
  RDAT_ALLOW_SPARSE_NODES,
  RDAT_RECORD_ALIGNMENT
} RdatIoAttributeKind;

typedef struct RdatAttribute {
  uint32_t kind, value;
  uint32_t grid_offset, grid_components, grid_component_type;
} RdatAttribute;

typedef struct RdatIoNode {
  uint32_t flags_and_kind;
  uint32_t attributes; // array of records
} RdatIoNode;

typedef struct RdatNodeShader {
  uint32_t launch_type, group_shared_bytes;
  uint32_t attributes, outputs, inputs; // arrays of records
} RdatNodeShader;

typedef struct RdatElement {
  uint32_t name, indices; // string, array
  uint32_t kind, component_type, interpolation;
  uint32_t start_row; // 255 if not allocated
  uint32_t columns_minus_one, start_column, stream, usage_mask, dynamic_mask;
} RdatElement;

// Only the members of its table count.
typedef struct RdatStage {
  uint32_t inputs, outputs, patch_or_primitive; // arrays of records
  RdatBytes view_id_outputs, view_id_patch_or_primitive, input_to_outputs, input_to_patch, patch_to_output;
  uint32_t input_control_points, output_control_points, tessellator_domain, tessellator_primitive;
  uint32_t input_primitive, output_topology, max_vertex_count, stream_mask;
  uint32_t threads; // array
  uint32_t group_shared_bytes, view_id_group_shared_bytes, payload_size;
  uint32_t max_output_vertices, max_output_primitives, mesh_topology;
} RdatStage;

typedef union RdatRecord {
  RdatStage stage;
  RdatResource resource;
  RdatFunction function;
  RdatSubobject subobject;
  RdatNodeId node_id;
  RdatAttribute attribute;
  RdatIoNode io_node;
  RdatNodeShader node_shader;
  RdatElement element;
} RdatRecord;

typedef struct RdatTable {
  const char *name;
  const Field *fields;  // NULL for the pools
  uint32_t stride;      // the latest
  uint32_t record_size; // of the struct
  bool has_kinds;       // whether its first field says which others a record has
} RdatTable;

extern const RdatTable RDAT_TABLES[RDAT_SECTIONS];

// The fields of a record, given its struct.
Shape rdat_shape(RdatSection table, uint32_t stride, const void *record);

typedef struct Rdat {
  uint32_t version;
  struct {
    Bytes data;             // of a table, its records
    uint32_t count, stride; // of a table
  } sections[RDAT_SECTIONS];
  uint8_t order[RDAT_SECTIONS]; // the sections as the file has them, ending with 0
} Rdat;

// Skips unknown sections. References are checked when they are followed.
bool rdat_decode(Context *context, Bytes bytes, Rdat *rdat, Problem *problem);

// Fills the table's struct. False, with a zeroed struct, if there is no such record.
bool rdat_record(const Rdat *rdat, RdatSection table, uint32_t index, void *record);

// These give NULL `data` for RDAT_NONE and for a reference that is out of range.
String rdat_string(const Rdat *rdat, uint32_t reference);
Bytes rdat_array(const Rdat *rdat, uint32_t reference); // words
Bytes rdat_bytes(const Rdat *rdat, RdatBytes reference);

// Whether the bytes are equal. If not, adds at least one difference, by field where `found` decodes.
bool rdat_compare(Differences *differences, Bytes expected, Bytes found);

// The bytes depend on the order in which strings, arrays and records are added.
typedef struct RdatBuilder {
  Pool sections[RDAT_SECTIONS];
  uint32_t strides[RDAT_SECTIONS];
  uint8_t order[RDAT_SECTIONS + 1]; // ends with 0
  bool share_records;
} RdatBuilder;

// Sets the order of sections, the size of function records and the sharing of equal records as DXC does for
// this validator version, where 0.0 means the latest.
void rdat_begin(Context *context, RdatBuilder *builder, uint32_t validator_major, uint32_t validator_minor);

// These return the reference. Equal strings, arrays and bytes are shared.
uint32_t rdat_add_string(RdatBuilder *builder, String text);
uint32_t rdat_add_array(RdatBuilder *builder, const uint32_t *numbers, uint32_t count);
RdatBytes rdat_add_bytes(RdatBuilder *builder, Bytes bytes);
uint32_t rdat_add_record(RdatBuilder *builder, RdatSection table, const void *record);

void rdat_encode(const RdatBuilder *builder, Buffer *output);

#endif
