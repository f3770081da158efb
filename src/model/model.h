// A module's dx.* metadata as plain structs, and the way between the two.
//
// Numbers that should be values of an enumeration are kept as the file has them; the validator checks them.
#ifndef DXK_MODEL_MODEL_H
#define DXK_MODEL_MODEL_H

#include "ir/metadata.h"
#include "model/annotations.h"
#include "spec/flags.h"
#include "spec/semantics.h"

// One row of a signature, or several if it is an array or a matrix. Ops name it by its position.
typedef struct ModelElement {
  String name;             // as written; see model_element_name()
  uint8_t semantic;        // Semantic, as semantic_at() gives it for `point`
  uint8_t point;           // SignaturePoint
  uint8_t component_type;  // ComponentType
  uint8_t interpolation;   // InterpolationMode, at most INTERPOLATION_INVALID
  const uint32_t *indices; // the semantic index of each row
  uint32_t index_count;
  uint32_t rows, columns;
  int32_t start_row, start_column; // -1 without a register
  uint32_t stream;
  uint32_t dynamic_mask; // the columns, counted from the element's first, whose rows are indexed dynamically
  uint32_t usage_mask;   // likewise, those that are read or written
} ModelElement;

typedef VECTOR(ModelElement) ModelSignature;

typedef struct ModelResource {
  uint32_t resource_class; // ResourceClass
  uint32_t kind;           // ResourceKind
  uint32_t id;
  String name;
  IrValue symbol; // a global, or undef
  IrType type;    // a pointer to its HLSL type, which from SM 6.6 differs from a library's global
  uint32_t space, lower_bound, range_size;
  uint32_t component_type; // SRV, UAV
  uint32_t stride;         // SRV, UAV; unless stated, read as 1 for a raw buffer and otherwise 4
  uint32_t sample_count;   // SRV
  uint32_t feedback_type;  // UAV
  uint32_t size;           // cbuffer, in bytes
  uint32_t sampler_kind;
  bool globally_coherent, reorder_coherent, has_counter, rasterizer_ordered, atomic64; // UAV
} ModelResource;

typedef VECTOR(ModelResource) ModelResources;

typedef struct ModelNodeId {
  String name;
  uint32_t index;
} ModelNodeId;

// An input or output of a work-graph node.
typedef struct ModelPort {
  uint32_t flags; // NODE_IO_*
  uint32_t record_size, record_alignment;
  uint32_t grid_offset, grid_component_type, grid_component_count; // the record's SV_DispatchGrid
  ModelNodeId output;
  uint32_t max_records;
  int32_t max_records_shared_with; // -1 for none
  uint32_t array_size;
  bool allow_sparse_nodes;
} ModelPort;

typedef struct ModelNode {
  uint32_t launch; // NodeLaunch
  bool is_program_entry;
  ModelNodeId id, shares_input_of;
  int32_t local_root_table; // -1 for none
  uint32_t dispatch_grid[3], max_dispatch_grid[3];
  uint32_t max_recursion_depth;
  const ModelPort *inputs, *outputs;
  uint32_t input_count, output_count;
} ModelNode;

typedef struct ModelWaveSize {
  uint32_t minimum;            // 0 if none is asked for
  uint32_t maximum, preferred; // 0 unless it is a range
} ModelWaveSize;

typedef struct ModelEntry {
  IrFunction *function; // NULL only in a broken module
  String name;
  uint32_t stage;
  IrMetadata properties; // the list that it was read from
  uint32_t tags;         // bit N: that list has EntryTag N
  ModelSignature signatures[SIGNATURE_KIND_COUNT];
  uint32_t threads[3]; // compute, mesh, amplification, node
  ModelWaveSize wave_size;
  uint32_t payload_size;    // mesh, amplification, hit and miss; a callable shader's parameter
  uint32_t attribute_size;  // any hit, closest hit
  bool early_depth_stencil; // pixel
  Bytes root_signature;     // of a library's entry
  struct {
    uint32_t input_primitive, max_vertices, stream_mask, topology, instances;
  } geometry;
  struct {
    IrFunction *patch_function;
    uint32_t domain, input_points; // these two in a domain shader too
    uint32_t output_points, partitioning, output_primitive;
    float max_factor;
  } tessellation;
  struct {
    uint32_t max_vertices, max_primitives, topology;
  } mesh;
  ModelNode node;
} ModelEntry;

typedef struct ModelSubobject {
  String name;
  uint32_t kind;  // SubobjectKind
  uint32_t flags; // state object config, pipeline config 1
  uint32_t max_payload_size, max_attribute_size, max_recursion_depth;
  Bytes root_signature;
  String root_signature_text;
  String associated; // the subobject that an association ties to `exports`
  const String *exports;
  uint32_t export_count;
  uint32_t hit_group_type;
  String any_hit, closest_hit, intersection;
} ModelSubobject;

// To build one, start with model_begin() and add entries from model_new_entry().
typedef struct Model {
  IrModule *module;
  Stage stage; // STAGE_LIBRARY for a library
  Version shader_model, dxil_version;
  Version validator_version; // 1.0 if it is not stated; 0.0 means that none applies
  ShaderFlags flags;
  bool resources_may_alias;    // keeps the analysis from giving ResMayNotAlias
  uint32_t auto_binding_space; // UINT32_MAX for none
  uint32_t intermediate_options;
  VECTOR(ModelEntry) entries; // exactly one, except in a library, whose leading record is not among them
  ModelResources resources[RESOURCE_CLASS_COUNT];
  ModelAnnotations annotations;
  VECTOR(ModelSubobject) subobjects; // in a container's module these have moved to RDAT
  Bytes root_signature;              // and this to RTS0
  const uint32_t *view_id_state;     // see model/dependencies.h
  uint32_t view_id_state_count;

  // Names the first thing that reading passed over: an unknown tag, or annotations of the wrong shape, which
  // are then dropped. Such a module can be used, but is not valid. Empty if there is none.
  String passed_over;
} Model;

// An empty model whose DXIL version follows from the shader model.
void model_begin(Model *model, IrModule *module, Profile profile, Version validator);

// A zeroed entry but for the arguments and the fields whose "none" is -1.
ModelEntry model_new_entry(IrFunction *function, String name, uint32_t stage);

// Fails the context with DXK_MALFORMED where metadata has a shape that DXC cannot load.
bool model_read(Model *model, IrModule *module);

// Needs only the validator version and the shader model. At any other fault it stops, and sets `passed_over`.
bool model_read_leniently(Model *model, IrModule *module);

// Replaces the module's dx.* metadata. Leaves out what the validator version does not know.
bool model_write(const Model *model);

static inline bool model_is_library(const Model *model) {
  return model->stage == STAGE_LIBRARY;
}

// The entry of a module that is not a library.
static inline ModelEntry *model_entry(const Model *model) {
  return model->entries.items;
}

// Whether the module is made for validator 1.`minor` or a later one. Version 0.0 counts as the newest.
static inline bool model_validator_from(const Model *model, uint32_t minor) {
  return model->validator_version >= VERSION(1, minor) || version_major(model->validator_version) == 0;
}

static inline bool model_uses_min_precision(const Model *model) {
  return !(model->flags & FLAG_BIT(NATIVE_LOW_PRECISION));
}

static inline bool model_is_node(const ModelEntry *entry) {
  return entry->stage == STAGE_NODE || entry->node.launch != LAUNCH_INVALID;
}

// Whether it is an output node, as opposed to an input or a record.
static inline bool model_port_is_output(const ModelPort *port) {
  return (port->flags & (NODE_IO_OUTPUT | NODE_IO_GRANULARITY_MASK)) == NODE_IO_OUTPUT;
}

// A system value's own spelling; otherwise the name as written, up to a NUL.
String model_element_name(const ModelElement *element);

static inline bool model_element_is_placed(const ModelElement *element) {
  return element->start_row != -1 && element->start_column != -1;
}

static inline Interpretation model_element_meaning(const ModelElement *element) {
  return semantic_interpretation(element->semantic, element->point);
}

// The components of a register that the element takes, x being bit 0.
uint8_t model_element_mask(const ModelElement *element);

// One past the last register that the stream's elements take.
uint32_t model_signature_rows(const ModelSignature *signature, uint32_t stream);

static inline uint32_t model_upper_bound(const ModelResource *resource) {
  return resource->range_size == RANGE_UNBOUNDED ? UINT32_MAX
                                                 : resource->lower_bound + resource->range_size - 1;
}

// The resource's struct, without the pointer and arrays around it; 0 if there is none.
IrType model_resource_struct(const IrModule *module, const ModelResource *resource);

// What annotateHandle says of the resource, but for a structured buffer's alignment, which metadata lacks.
ResourceProperties model_resource_properties(const IrModule *module, const ModelResource *resource);

// Reads a %dx.types.ResourceProperties constant. False, with zeros stored, for any other value.
bool model_properties_from_constant(const IrModule *module, IrValue constant, ResourceProperties *properties);

// Makes one.
IrValue model_properties_constant(IrModule *module, ResourceProperties properties);

// The bytes of all group-shared globals, modulo 2^32.
uint32_t model_group_shared_size(const IrModule *module);

#endif
