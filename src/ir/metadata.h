// Makes and inspects metadata nodes, named metadata and attachment kinds.
#ifndef DXK_IR_METADATA_H
#define DXK_IR_METADATA_H

#include "ir/constants.h"

// LLVM 3.7's fixed attachment kinds.
enum {
  IR_KIND_DBG,
  IR_KIND_TBAA,
  IR_KIND_PROF,
  IR_KIND_FPMATH,
  IR_KIND_RANGE,
  IR_KIND_TBAA_STRUCT,
  IR_KIND_INVARIANT_LOAD,
  IR_KIND_ALIAS_SCOPE,
  IR_KIND_NOALIAS,
  IR_KIND_NONTEMPORAL,
  IR_KIND_PARALLEL_LOOP_ACCESS,
  IR_KIND_NONNULL,
  IR_KIND_DEREFERENCEABLE,
  IR_KIND_DEREFERENCEABLE_OR_NULL,
  IR_FIXED_KIND_COUNT,
  IR_NO_KIND = 0x7FFFFFFF
};

static inline const IrMetadataNode *ir_metadata(const IrModule *module, IrMetadata node) {
  return &module->metadata.items[node];
}

// Gives the id of an equal node made the same way, or of a new one. A distinct node is always new. Operands
// and numbers are copied; a string's text is not.
IrMetadata ir_md_intern(IrModule *module, IrMetadataNode node);

IrMetadata ir_md_string(IrModule *module, String text);
IrMetadata ir_md_value(IrModule *module, IrValue constant);
IrMetadata ir_md_integer(IrModule *module, IrType type, uint64_t bits);
IrMetadata ir_md_tuple(IrModule *module, const IrMetadata *operands, uint32_t count);

// For readers, which meet references before definitions and skip the cost of interning: reserves `count`
// consecutive ids and gives the first, or 0. Until it is defined, a reserved node is IR_METADATA_NULL.
IrMetadata ir_md_reserve(IrModule *module, uint32_t count);

// Defines a reserved node. Nothing is copied, so operands and numbers must be in the context's arena.
static inline void ir_md_define(IrModule *module, IrMetadata id, IrMetadataNode node) {
  if (id)
    module->metadata.items[id] = node;
}

// These take any node, and give 0, false or an empty string if it is of another kind.
static inline uint32_t ir_md_count(const IrModule *module, IrMetadata node) {
  const IrMetadataNode *entry = ir_metadata(module, node);
  return entry->kind >= IR_METADATA_TUPLE ? entry->count : 0;
}

static inline IrMetadata ir_md_operand(const IrModule *module, IrMetadata node, uint32_t index) {
  return index < ir_md_count(module, node) ? ir_metadata(module, node)->operands[index] : 0;
}

static inline IrValue ir_md_as_value(const IrModule *module, IrMetadata node) {
  const IrMetadataNode *entry = ir_metadata(module, node);
  return entry->kind == IR_METADATA_VALUE ? entry->value : 0;
}

static inline bool ir_md_as_integer(const IrModule *module, IrMetadata node, uint64_t *bits) {
  return ir_as_integer(module, ir_md_as_value(module, node), bits);
}

static inline String ir_md_as_string(const IrModule *module, IrMetadata node) {
  const IrMetadataNode *entry = ir_metadata(module, node);
  return entry->kind == IR_METADATA_STRING ? (String){entry->text, entry->count} : (String){nullptr, 0};
}

// NULL if there is none. The pointer is good until named metadata is added or removed.
const IrNamedMetadata *ir_named_metadata(const IrModule *module, String name);

// Replaces the operands, or adds the name at the end. The operands are copied.
void ir_set_named_metadata(IrModule *module, String name, const IrMetadata *operands, uint32_t count);
void ir_remove_named_metadata(IrModule *module, String name);

// How a module flag merges with another module's. LLVM 3.7 knows those from 1 to IR_FLAG_APPEND_UNIQUE.
enum { IR_FLAG_REQUIRE = 3, IR_FLAG_APPEND = 5, IR_FLAG_APPEND_UNIQUE = 6, IR_FLAG_MINIMUM = 8 };

// The attachment kind with this name, added if it is new.
uint32_t ir_metadata_kind(IrModule *module, String name);

// The attachment kind with this name, or IR_NO_KIND.
uint32_t ir_find_metadata_kind(const IrModule *module, String name);

#endif
