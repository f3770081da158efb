// Builds a shader call by call, for compilers that want DXIL without LLVM.
//
// The first mistake sticks: later calls do nothing and give id 0, and dxk_builder_finish() reports it. So
// nothing needs checking on the way, not even that there is a builder. Every argument is copied. DXIL's
// enumerations, instructions and ops go by their names, in any letter case; a wrong name's error lists the
// right ones. A builder serves one thread at a time.
#ifndef DXILKIT_BUILDER_H
#define DXILKIT_BUILDER_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dxk_builder dxk_builder;

// Constants and global variables serve in every function; other values, and blocks, only in their own.
typedef struct dxk_value {
  uint32_t id;
} dxk_value;

typedef struct dxk_block {
  uint32_t id;
} dxk_block;

typedef struct dxk_function {
  uint32_t id;
} dxk_function;

typedef struct dxk_resource {
  uint32_t id;
} dxk_resource;

// One of these, or what a dxk_*_type() function gives. As in LLVM, integers have no sign.
typedef uint32_t dxk_type;
enum { DXK_VOID, DXK_I1, DXK_I8, DXK_I16, DXK_I32, DXK_I64, DXK_F16, DXK_F32, DXK_F64 };

typedef struct dxk_builder_options {
  const dxk_allocator *allocator;
  const char *profile; // such as "ps_6_0" or "lib_6_8"
  const char
      *validator_version;     // such as "1.6", for an older runtime; NULL is 1.8, or what the profile needs
  const char *root_signature; // in HLSL's root signature language, or NULL
  bool native_16_bit_types;   // otherwise DXK_F16 and DXK_I16 are minimum-precision types
  bool resources_may_alias;
  bool all_resources_bound;
  bool pack_optimized; // takes fewer registers, but links only with stages that have the same signature
} dxk_builder_options;

// NULL only when memory runs out.
DXK_API dxk_builder *dxk_builder_create(const dxk_builder_options *options);

// DXK_OK until something has gone wrong.
DXK_API dxk_status dxk_builder_status(const dxk_builder *builder);

// Gives a validated, signed container, or the errors, and frees the builder.
DXK_API dxk_result dxk_builder_finish(dxk_builder *builder);

// Frees the builder without a result.
DXK_API void dxk_builder_abandon(dxk_builder *builder);

// Types and constants.

DXK_API dxk_type dxk_array_type(dxk_builder *builder, dxk_type element, uint32_t count);
DXK_API dxk_type dxk_vector_type(dxk_builder *builder, dxk_type element, uint32_t count);
DXK_API dxk_type dxk_struct_type(dxk_builder *builder, const char *name, const dxk_type *members,
                                 size_t count);

// The number must fit the type, signed or unsigned.
DXK_API dxk_value dxk_int(dxk_builder *builder, dxk_type type, int64_t number);
DXK_API dxk_value dxk_float(dxk_builder *builder, dxk_type type, double number);
DXK_API dxk_value dxk_undef(dxk_builder *builder, dxk_type type);

// A constant of one of the structs of integers that ops take, such as "NodeInfo" for %dx.types.NodeInfo.
DXK_API dxk_value dxk_op_struct(dxk_builder *builder, const char *name, const uint32_t *members,
                                size_t count);

// Resources.

typedef struct dxk_resource_info {
  const char *name;
  const char *kind; // "CBuffer", "Sampler", "Texture2D", "TypedBuffer", "RawBuffer", "StructuredBuffer", ...
  bool writable;    // a UAV
  uint32_t space, first_register;
  uint32_t count;             // of an array, or UINT32_MAX for an unbounded one; 0 means 1
  uint32_t size;              // of a cbuffer, or of a structured buffer's element, in bytes
  const char *component_type; // of a texture or typed buffer: "F32", "U32", "UNormF32", ...
  uint32_t component_count, sample_count;
  const char *feedback_type; // "MinMip" or "MipRegionUsed"
  bool comparison;           // of a sampler
  bool has_counter, globally_coherent, rasterizer_ordered;
} dxk_resource_info;

DXK_API dxk_resource dxk_add_resource(dxk_builder *builder, const dxk_resource_info *info);

// Emits what makes a handle in the profile's shader model. `index` is an i32, counted from the resource's
// first register.
DXK_API dxk_value dxk_handle(dxk_builder *builder, dxk_resource resource, dxk_value index, bool non_uniform);

// The same for a descriptor heap, from shader model 6.6. The info's name, space and registers play no part.
DXK_API dxk_value dxk_heap_handle(dxk_builder *builder, const dxk_resource_info *info, dxk_value index,
                                  bool non_uniform);

// Entry points and functions. Beginning one ends the one before, and opens its first block.

// An input or output of a work-graph node.
typedef struct dxk_port_info {
  uint32_t flags; // DXIL's NodeIOFlags
  uint32_t record_size, record_alignment;
  uint32_t grid_offset, grid_component_count; // of the record's SV_DispatchGrid
  const char *grid_component_type;            // "U32" or "U16"
  const char *node;                           // that an output leads to
  uint32_t node_index, max_records, array_size;
  uint32_t shares_max_records_with; // an output's position, plus one
  bool allow_sparse_nodes;
} dxk_port_info;

// Only the members of its stage count.
typedef struct dxk_entry_info {
  const char *name;
  const char *stage;     // in a library: "compute", "raygeneration", "closesthit", "node", ...
  uint32_t threads[3];   // compute, mesh, amplification, node
  uint32_t wave_size[3]; // the size alone; or minimum, maximum and preferred
  bool early_depth_stencil;
  dxk_type payload; // a struct: of mesh, amplification, hit and miss shaders; a callable shader's parameter
  dxk_type attributes; // a struct: of any-hit and closest-hit shaders
  struct {
    const char *input, *topology; // "Point", "Triangle", ...; "PointList", "LineStrip" or "TriangleStrip"
    uint32_t max_vertices, instances;
  } geometry;
  struct {
    const char *domain; // "IsoLine", "Tri" or "Quad"
    uint32_t input_points, output_points;
    const char *partitioning, *output; // "Integer", "Pow2", "FractionalOdd", ...; "Line", "TriangleCW", ...
    float max_factor;                  // 0 means 64
  } tessellation;
  struct {
    const char *topology; // "Line" or "Triangle"
    uint32_t max_vertices, max_primitives;
  } mesh;
  struct {
    const char *launch; // "Broadcasting", "Coalescing" or "Thread"
    const char *name;   // NULL is the entry's
    uint32_t index, dispatch_grid[3], max_dispatch_grid[3], max_recursion_depth;
    bool is_program_entry;
    const dxk_port_info *input, *outputs;
    size_t output_count;
  } node;
} dxk_entry_info;

DXK_API void dxk_begin_entry(dxk_builder *builder, const dxk_entry_info *info);

// Begins the patch constant function of the hull shader that was begun last.
DXK_API void dxk_begin_patch_function(dxk_builder *builder, const char *name);

// Calls to it are inlined. A library also keeps it if it is `exported`.
DXK_API dxk_function dxk_begin_function(dxk_builder *builder, const char *name, dxk_type result,
                                        const dxk_type *parameters, size_t count, bool exported);

// A parameter of the current function. Those of a ray-tracing shader point to its payload and attributes.
DXK_API dxk_value dxk_parameter(dxk_builder *builder, uint32_t position);

// Signatures.

typedef enum dxk_signature {
  DXK_INPUTS,
  DXK_OUTPUTS,
  DXK_PATCH_CONSTANTS,
  DXK_PRIMITIVE_OUTPUTS = DXK_PATCH_CONSTANTS
} dxk_signature;

typedef struct dxk_element_info {
  const char *semantic;       // with the index of its first row: "TEXCOORD1", "SV_Position"
  const char *component_type; // "F32", "U32", "I32", "F16", ...
  uint32_t columns;
  uint32_t rows;             // 0 means 1
  const char *interpolation; // "Constant", "LinearCentroid", ...; NULL is HLSL's default
  uint32_t stream;
} dxk_element_info;

// Adds to the entry point that was begun last. Gives the constant by which ops such as LoadInput name it.
DXK_API dxk_value dxk_add_element(dxk_builder *builder, dxk_signature signature,
                                  const dxk_element_info *info);

// Variables. These give pointers.

typedef enum dxk_storage { DXK_LOCAL, DXK_STATIC, DXK_GROUP_SHARED } dxk_storage;

// Starts undefined. A local belongs to the current function, and needs no memory unless it is indexed
// dynamically, so locals can stand in for phis.
DXK_API dxk_value dxk_add_variable(dxk_builder *builder, dxk_storage storage, const char *name,
                                   dxk_type type);

// A read-only array of scalar constants that have one type.
DXK_API dxk_value dxk_add_table(dxk_builder *builder, const char *name, const dxk_value *constants,
                                size_t count);

// The element of an array, or the member of a struct, that a pointer points to.
DXK_API dxk_value dxk_address(dxk_builder *builder, dxk_value pointer, dxk_value index);
DXK_API dxk_value dxk_load(dxk_builder *builder, dxk_value pointer);
DXK_API void dxk_store(dxk_builder *builder, dxk_value pointer, dxk_value value);

// On group-shared memory: "add", "and", "or", "xor", "min", "max", "umin", "umax" or "xchg". Both give the
// old value.
DXK_API dxk_value dxk_atomic(dxk_builder *builder, const char *operation, dxk_value pointer, dxk_value value);
DXK_API dxk_value dxk_compare_exchange(dxk_builder *builder, dxk_value pointer, dxk_value expected,
                                       dxk_value replacement);

// Instructions, by LLVM's names: "fadd", "lshr"; "olt", "ne"; "fptoui", "bitcast".

DXK_API dxk_value dxk_binary(dxk_builder *builder, const char *name, dxk_value left, dxk_value right);
DXK_API dxk_value dxk_compare(dxk_builder *builder, const char *predicate, dxk_value left, dxk_value right);
DXK_API dxk_value dxk_cast(dxk_builder *builder, const char *name, dxk_value value, dxk_type type);
DXK_API dxk_value dxk_select(dxk_builder *builder, dxk_value condition, dxk_value if_true,
                             dxk_value if_false);

// A member of the struct that an op gives, or an element of a vector.
DXK_API dxk_value dxk_extract(dxk_builder *builder, dxk_value value, uint32_t index);
DXK_API dxk_value dxk_insert(dxk_builder *builder, dxk_value vector, uint32_t index, dxk_value element);
DXK_API dxk_value dxk_call(dxk_builder *builder, dxk_function function, const dxk_value *arguments,
                           size_t count);

// Calls the op with this name, such as "Sample"; `dxilkit explain` shows each one's operands. They follow the
// opcode. `overload` is DXK_VOID if the op has none. A constant integer serves for an integer of any width
// that it fits, and dxk_undef() of DXK_VOID for an operand of any type.
DXK_API dxk_value dxk_op(dxk_builder *builder, const char *name, dxk_type overload, const dxk_value *operands,
                         size_t count);

// The same in C, for one operand or more, written in a row.
#define DXK_OP(builder, name, overload, ...)                                                                 \
  dxk_op(builder, name, overload, (const dxk_value[]){__VA_ARGS__},                                          \
         sizeof((const dxk_value[]){__VA_ARGS__}) / sizeof(dxk_value))

// As in HLSL, drivers may reorder floating-point arithmetic, except what is emitted while this is on.
DXK_API void dxk_set_precise(dxk_builder *builder, bool precise);

// Control flow. Each block ends in one of the last four calls.

DXK_API dxk_block dxk_new_block(dxk_builder *builder);
DXK_API void dxk_begin_block(dxk_builder *builder, dxk_block block);
DXK_API dxk_block dxk_current_block(dxk_builder *builder);

// A phi for `count` predecessors, each of which is added before the function ends.
DXK_API dxk_value dxk_phi(dxk_builder *builder, dxk_type type, uint32_t count);
DXK_API void dxk_add_incoming(dxk_builder *builder, dxk_value phi, dxk_value value, dxk_block predecessor);

typedef struct dxk_case {
  int64_t number;
  dxk_block target;
} dxk_case;

DXK_API void dxk_jump(dxk_builder *builder, dxk_block target);
DXK_API void dxk_branch(dxk_builder *builder, dxk_value condition, dxk_block if_true, dxk_block if_false);
DXK_API void dxk_switch(dxk_builder *builder, dxk_value value, dxk_block otherwise, const dxk_case *cases,
                        size_t count);

// `value` is NULL in a function without a result.
DXK_API void dxk_return(dxk_builder *builder, const dxk_value *value);

#ifdef __cplusplus
}
#endif
#endif
