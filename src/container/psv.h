// PSV0: what the runtime needs to check a pipeline state without reading the bitcode.
#ifndef DXK_CONTAINER_PSV_H
#define DXK_CONTAINER_PSV_H

#include "container/fields.h"
#include "container/pool.h"

enum { PSV_LATEST_VERSION = 4, PSV_STREAMS = 4, PSV_ELEMENT_SIZE = 16 };

typedef enum PsvResourceType {
  PSV_INVALID,
  PSV_SAMPLER,
  PSV_CBV,
  PSV_SRV_TYPED,
  PSV_SRV_RAW,
  PSV_SRV_STRUCTURED,
  PSV_UAV_TYPED,
  PSV_UAV_RAW,
  PSV_UAV_STRUCTURED,
  PSV_UAV_STRUCTURED_WITH_COUNTER
} PsvResourceType;

enum { PSV_USED_BY_ATOMIC64 = 1 };

// DXC lists constant buffers, samplers, SRVs, then UAVs.
typedef struct PsvResource {
  uint32_t type, space, lower_bound, upper_bound;
  uint32_t kind, flags; // from version 2
} PsvResource;

typedef struct PsvElement {
  String name;   // empty for a system value; `data` is NULL if a decoded offset is out of range
  Bytes indices; // one word for each row; `data` is NULL if a decoded offset is out of range
  uint32_t name_offset, indices_offset; // set by psv_lay_out()
  uint32_t rows, start_row, columns, start_column, allocated;
  uint32_t kind;           // the semantic's
  uint32_t component_type; // D3D_REGISTER_COMPONENT_TYPE
  uint32_t interpolation, dynamic_mask, stream;
} PsvElement;

typedef enum PsvSignature { PSV_INPUT, PSV_OUTPUT, PSV_PATCH_OR_PRIMITIVE, PSV_SIGNATURES } PsvSignature;

// The bit masks that end the part, in their order. The first of each group of four is stream 0's.
typedef enum PsvMask {
  PSV_VIEW_ID_OUTPUTS,
  PSV_VIEW_ID_PATCH_OR_PRIMITIVE = PSV_VIEW_ID_OUTPUTS + PSV_STREAMS,
  PSV_INPUT_TO_OUTPUTS,
  PSV_INPUT_TO_PATCH = PSV_INPUT_TO_OUTPUTS + PSV_STREAMS,
  PSV_PATCH_TO_OUTPUT,
  PSV_MASKS
} PsvMask;

// Only the fields of the stage and version are decoded, encoded and compared.
typedef struct PsvInfo {
  uint32_t output_position_present;                        // vertex, domain, geometry
  uint32_t input_control_points, tessellator_domain;       // hull, domain
  uint32_t output_control_points, tessellator_primitive;   // hull
  uint32_t input_primitive, output_topology, stream_mask;  // geometry
  uint32_t depth_output, sample_frequency;                 // pixel
  uint32_t group_shared_bytes, view_id_group_shared_bytes; // mesh
  uint32_t max_output_vertices, max_output_primitives;     // mesh
  uint32_t payload_size;                                   // mesh, amplification
  uint32_t minimum_wave_lanes, maximum_wave_lanes;
  // Version 1.
  uint32_t stage, uses_view_id;
  uint32_t max_vertex_count;           // geometry
  uint32_t patch_or_primitive_vectors; // hull, domain, mesh
  uint32_t mesh_topology;              // mesh
  uint32_t element_counts[PSV_SIGNATURES];
  uint32_t input_vectors, output_vectors[PSV_STREAMS];
  // Version 2.
  uint32_t threads[3];
  // Version 3; set by psv_lay_out().
  uint32_t entry_name_offset;
  // Version 4.
  uint32_t total_group_shared_bytes;
} PsvInfo;

typedef struct Psv {
  uint32_t version;
  uint32_t info_size, resource_size, element_size; // as stored; set by psv_begin()
  PsvInfo info;
  String entry_name; // `data` is NULL if a decoded offset is out of range
  PsvResource *resources;
  uint32_t resource_count;
  PsvElement *elements[PSV_SIGNATURES]; // counted by info.element_counts
  Bytes strings, indices;               // the tables; set by psv_lay_out()
  Bytes masks[PSV_MASKS];               // words; encoding pads with zeros or cuts to psv_mask_words()
  Bytes info_bytes, trailing;           // as decoded: the runtime info, and what follows the last mask
} Psv;

extern const Field PSV_INFO_FIELDS[], PSV_RESOURCE_FIELDS[], PSV_ELEMENT_FIELDS[];
extern const char *const PSV_SIGNATURE_NAMES[PSV_SIGNATURES];
NameOf psv_mask_name;

Shape psv_info_shape(const Psv *psv);

uint32_t psv_version_for_validator(uint32_t major, uint32_t minor);

// An empty part with the record sizes of this version.
Psv psv_begin(uint32_t version, uint32_t stage);

// How many words the part holds for this mask, given its info.
uint32_t psv_mask_words(const Psv *psv, PsvMask mask);

// Version 0 does not state its stage, and takes `stage`.
bool psv_decode(Context *context, Bytes bytes, uint32_t stage, Psv *psv, Problem *problem);

// Builds the string and index tables from the names and indices, as DXC does.
bool psv_lay_out(Context *context, Psv *psv);
bool psv_lay_out_indices(Context *context, Psv *psv);
void psv_encode(const Psv *psv, Buffer *output);

// Compare content, not the layout of the tables, and return whether it is equal.
bool psv_compare(Differences *differences, const Psv *expected, const Psv *found);
bool psv_compare_info(Differences *differences, const Psv *expected, const Psv *found);
bool psv_compare_resources(Differences *differences, const Psv *expected, const Psv *found);
bool psv_compare_elements(Differences *differences, const Psv *expected, const Psv *found);
bool psv_compare_masks(Differences *differences, const Psv *expected, const Psv *found);

#endif
