// What the files that derive parts share among themselves.
#ifndef DXK_PACKAGE_PARTS_H
#define DXK_PACKAGE_PARTS_H

#include "container/rdat.h"
#include "package/package.h"

// A ComponentType as D3D_REGISTER_COMPONENT_TYPE.
uint32_t package_register_type(const Model *model, uint32_t component_type);

// The order in which PSV0 and RDAT list resources.
extern const uint8_t package_class_order[RESOURCE_CLASS_COUNT];

// What an entry's signatures imply, as RDAT_OUTPUT_POSITION_PRESENT, _DEPTH_OUTPUT and _SAMPLE_FREQUENCY.
uint32_t package_signature_traits(const ModelEntry *entry);

// Add the record of a work-graph node, or of a shader that has signatures or a thread group, and return it.
uint32_t package_add_node_record(RdatBuilder *builder, const ModelEntry *entry, uint32_t group_shared_bytes);
uint32_t package_add_stage_record(RdatBuilder *builder, const ModelEntry *entry, uint32_t group_shared_bytes);

// Finds the constants that code refers to: its operands, theirs, and the initializers of the globals among
// them. Starts as {.module = module}.
typedef struct References {
  const IrModule *module;
  uint32_t *marks; // by constant: the search that last found it
  uint32_t search;
  IdVector found; // each once; scalars and arrays of them are left out
} References;

// Starts a search. False if memory ran out.
bool references_begin(References *references);

// Add to the search; the second goes on into the functions that it finds if `through_calls`.
void references_add(References *references, IrValue constant);
void references_add_function(References *references, const IrFunction *function, bool through_calls);

static inline bool references_hold(const References *references, IrValue constant) {
  return references->marks[ir_index(constant)] == references->search;
}

// Also removes the sources.
void package_strip_debug_info(IrModule *module);

// Removes from the module, but not from the model, the names and annotations that STAT keeps.
void package_strip_reflection(const Model *model);

// Gives the model the names and annotations that it lacks and that the bitcode of a STAT part has.
bool package_import_reflection(Model *model, Bytes bitcode);

// Appends the bitcode of STAT, which is what it reduces the module to.
bool package_reflection(const Model *model, Buffer *out);

#endif
