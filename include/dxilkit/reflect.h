// Describes a shader's interface as plain structs: bindings, buffer layouts, signatures and entry points.
//
// Strings are never NULL and end at their first NUL; they may hold any other bytes. A member that does not
// apply to a stage or kind is zero.
#ifndef DXILKIT_REFLECT_H
#define DXILKIT_REFLECT_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

// A value of one of DXIL's enumerations, numbered and named as in its specification: {2, "Texture2D"}.
typedef struct dxk_word {
  uint32_t value;
  const char *name;
} dxk_word;

typedef struct dxk_version_number {
  uint32_t major, minor;
} dxk_version_number;

typedef struct dxk_reflected_flag {
  uint32_t bit;
  const char *name, *description; // "" for a bit that means nothing
} dxk_reflected_flag;

typedef struct dxk_reflected_flags {
  uint64_t mask;
  const dxk_reflected_flag *items; // one for each bit that is set
  size_t count;
} dxk_reflected_flags;

typedef enum dxk_shape {
  DXK_SHAPE_SCALAR,
  DXK_SHAPE_VECTOR,
  DXK_SHAPE_MATRIX,
  DXK_SHAPE_STRUCT,
  DXK_SHAPE_OBJECT // a resource declared among a buffer's variables; it takes no room
} dxk_shape;

// A variable of a buffer, or a member of a struct.
typedef struct dxk_variable {
  const char *name;
  const char *type_name; // "float4x4" or "Light", without array dimensions
  dxk_shape shape;
  dxk_word component; // of a scalar, vector or matrix: "F32"
  uint32_t rows, columns;
  bool row_major;
  bool used; // whether the code reads it; known only for a constant buffer's own variables, else true

  uint32_t offset;                // in bytes, from the start of the struct or buffer that holds it
  uint32_t size;                  // in bytes, up to the end of its last element
  uint32_t bit_offset, bit_width; // of a bit-field, within the scalar at `offset`

  const uint32_t *dimensions; // of an array, outermost first
  size_t dimension_count;
  uint32_t stride; // the bytes from one innermost element to the next

  const struct dxk_variable *members;
  size_t member_count;
} dxk_variable;

typedef enum dxk_binding_class {
  DXK_BINDING_SRV,
  DXK_BINDING_UAV,
  DXK_BINDING_CBUFFER,
  DXK_BINDING_SAMPLER
} dxk_binding_class;

#define DXK_UNBOUNDED UINT32_MAX

typedef struct dxk_binding {
  const char *name;
  dxk_word resource_class; // the value is a dxk_binding_class
  dxk_word kind;           // "Texture2D", "StructuredBuffer", "CBuffer", ...
  uint32_t id;             // among those of its class
  uint32_t space;
  uint32_t first_register; // UINT32_MAX in a library that leaves the choice to the linker
  uint32_t count;          // or DXK_UNBOUNDED

  dxk_word component; // of a texture or typed buffer
  uint32_t component_count, sample_count;
  dxk_word feedback; // of a feedback texture
  uint32_t stride;   // of a structured buffer
  uint32_t size;     // of a constant or texture buffer, in whole 16-byte rows
  bool comparison;   // of a sampler
  bool has_counter, globally_coherent, reorder_coherent, rasterizer_ordered, atomic64; // of a UAV

  // A constant or texture buffer's variables, or a structured buffer's one, which is named "$Element".
  const dxk_variable *variables;
  size_t variable_count;
} dxk_binding;

// An input or output. An array or matrix has several rows, in consecutive registers.
typedef struct dxk_reflected_element {
  const char *name;        // the semantic without its index
  dxk_word semantic;       // "Position", or "Arbitrary" if it is no system value
  const uint32_t *indices; // the semantic index of each row
  size_t rows;
  int32_t first_register;   // -1 if it has none
  uint32_t mask, used_mask; // the register's components that it takes, and that the code reads or writes
  uint32_t stream;
  dxk_word component, interpolation;
} dxk_reflected_element;

typedef struct dxk_reflected_signature {
  const dxk_reflected_element *elements;
  size_t count;
} dxk_reflected_signature;

typedef struct dxk_node_id {
  const char *name;
  uint32_t index;
} dxk_node_id;

// An input or output of a work-graph node.
typedef struct dxk_node_port {
  const char *kind; // its HLSL type: "DispatchNodeInputRecord", "NodeOutputArray", ...
  uint32_t flags;   // DXIL's node I/O flags
  uint32_t record_size, record_alignment;
  uint32_t grid_offset, grid_component_count; // the record's SV_DispatchGrid, if the count is not 0
  dxk_word grid_component;
  dxk_node_id target; // of an output
  uint32_t max_records, array_size;
  int32_t max_records_shared_with; // the position of another output, or -1
  bool allow_sparse_nodes;
} dxk_node_port;

typedef struct dxk_node {
  dxk_word launch;
  dxk_node_id id, shares_input_of;
  bool is_program_entry;
  int32_t local_root_table; // or -1
  uint32_t dispatch_grid[3], max_dispatch_grid[3], max_recursion_depth;
  const dxk_node_port *inputs, *outputs;
  size_t input_count, output_count;
} dxk_node;

// An entry point, or a function that a library exports, whose stage is "library".
typedef struct dxk_reflected_function {
  const char *name, *demangled_name;
  dxk_word stage; // "pixel", "closesthit", ...
  dxk_reflected_flags features;
  const uint32_t *bindings; // the positions of those that it uses
  size_t binding_count;

  dxk_reflected_signature inputs, outputs;
  dxk_reflected_signature patch; // patch constants, or a mesh shader's primitive outputs
  uint32_t threads[3];
  struct {
    uint32_t minimum, maximum, preferred; // all 0 if any will do
  } wave_size;
  uint32_t payload_size; // of a mesh, amplification, hit or miss shader; a callable shader's parameter
  uint32_t attribute_size;
  bool early_depth_stencil, sample_frequency;
  struct {
    dxk_word input_primitive, output_topology;
    uint32_t max_vertices, instances, stream_mask;
  } geometry;
  struct {
    dxk_word domain, partitioning, output_primitive;
    uint32_t input_control_points, output_control_points;
    float max_factor;
  } tessellation;
  struct {
    dxk_word topology;
    uint32_t max_vertices, max_primitives;
  } mesh;
  const dxk_node *node; // NULL unless it is a work-graph node

  // In a library only.
  dxk_version_number minimum_shader_model;
  uint32_t stage_mask;             // bit N: it may be called from stage N
  const char *const *dependencies; // the functions that it calls and the library does not define
  size_t dependency_count;
} dxk_reflected_function;

typedef struct dxk_subobject {
  const char *name;
  dxk_word kind;
  uint32_t flags;
  uint32_t max_payload_size, max_attribute_size, max_recursion_depth;
  dxk_bytes root_signature; // serialised, as in an RTS0 part
  const char *associated;   // the subobject that an association ties to its exports
  const char *const *exports;
  size_t export_count;
  dxk_word hit_group_type;
  const char *any_hit, *closest_hit, *intersection;
} dxk_subobject;

typedef struct dxk_statistic {
  const char *name;
  uint32_t value;
} dxk_statistic;

// What a stripped shader no longer tells.
enum { DXK_MISSING_NAMES = 1, DXK_MISSING_LAYOUTS = 2, DXK_MISSING_STATISTICS = 4, DXK_MISSING_PROGRAM = 8 };

typedef struct dxk_reflection {
  unsigned missing;    // DXK_MISSING_* bits
  const char *profile; // "ps_6_0"
  dxk_word stage;
  dxk_version_number shader_model, dxil_version;
  const char *producer;
  const char *hash, *debug_name; // the shader hash in hexadecimal, and the name of its debug file
  dxk_reflected_flags features;  // as in the SFI0 part
  dxk_reflected_flags flags;     // the module's
  uint32_t group_shared_size;
  dxk_bytes root_signature; // the RTS0 part

  const dxk_binding *bindings; // constant buffers, samplers, SRVs, UAVs
  size_t binding_count;
  const dxk_reflected_function *functions; // exactly one, except in a library
  size_t function_count;
  const dxk_subobject *subobjects;
  size_t subobject_count;
  const dxk_statistic *statistics; // instruction counts
  size_t statistic_count;

  // Only with the option `thorough`.
  dxk_version_number validator_version;
  const char *digest; // "matches", "zero", "bypass", "preview" or "mismatch"; "" for bare bitcode
} dxk_reflection;

typedef struct dxk_reflect_options {
  const dxk_allocator *allocator;
  bool thorough;   // also check the digest and read the code, counting instructions if the compiler did not
  bool no_program; // take a container without DXIL too, and report DXK_MISSING_PROGRAM
} dxk_reflect_options;

// Takes what dxk_disassemble() does. `*reflection` is NULL unless the call succeeds, and lives as long as the
// result; it does not point into the input.
DXK_API dxk_result dxk_reflect(dxk_bytes input, const dxk_reflect_options *options,
                               const dxk_reflection **reflection);

#ifdef __cplusplus
}
#endif
#endif
