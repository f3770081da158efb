// Makes and inspects attribute sets, and the lists of them that functions and calls carry. Equal sets, and
// equal lists, have equal ids; 0 is the empty one.
#ifndef DXK_IR_ATTRIBUTES_H
#define DXK_IR_ATTRIBUTES_H

#include "ir/module.h"

typedef enum IrAttributeKind {
  IR_ATTRIBUTE_STRING = 0,
#define ATTRIBUTE(name, kind, text) IR_ATTRIBUTE_##name = (kind),
#include "ir/attributes.def"
#undef ATTRIBUTE
  IR_ATTRIBUTE_KIND_COUNT = 46
} IrAttributeKind;

#define IR_ATTRIBUTE_BIT(name) (UINT64_C(1) << IR_ATTRIBUTE_##name)

// NULL for IR_ATTRIBUTE_STRING and unknown kinds.
const char *ir_attribute_name(uint64_t kind);

// Sorts `items` in place into the order in which LLVM 3.7 prints them and drops exact repeats. Every kind
// must be known.
IrAttributeSet ir_attribute_set(IrModule *module, IrAttribute *items, uint32_t count);

// The set of the valueless attributes whose IR_ATTRIBUTE_BIT is in `kinds`.
IrAttributeSet ir_attribute_set_of(IrModule *module, uint64_t kinds);

// `slots` is indexed by IR_SLOT_*.
IrAttributeList ir_attribute_list(IrModule *module, const IrAttributeSet *slots, uint32_t count);

static inline IrAttributeSet ir_attribute_slot(const IrModule *module, IrAttributeList list, uint32_t slot) {
  const IrAttributeListInfo *info = &module->attribute_lists.items[list];
  return slot < info->count ? info->slots[slot] : 0;
}

static inline const IrAttributeSetInfo *ir_attributes(const IrModule *module, IrAttributeList list,
                                                      uint32_t slot) {
  return &module->attribute_sets.items[ir_attribute_slot(module, list, slot)];
}

// Whether the list's function slot has the attribute.
static inline bool ir_has_attribute(const IrModule *module, IrAttributeList list, IrAttributeKind kind) {
  return ir_attributes(module, list, IR_SLOT_FUNCTION)->kinds >> kind & 1;
}

// These give NULL if the set has no such attribute.
const IrAttribute *ir_find_attribute(const IrAttributeSetInfo *set, IrAttributeKind kind);
const IrAttribute *ir_find_string_attribute(const IrAttributeSetInfo *set, String key);

#endif
