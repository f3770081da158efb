// How the types of modern IR come apart into DXIL's scalars.
#ifndef DXK_LOWER_VALUES_H
#define DXK_LOWER_VALUES_H

#include "lower/lowering.h"

static inline bool lower_is_handle(const IrModule *module, IrType type) {
  return ir_type_kind(module, type) == IR_TYPE_TARGET;
}

// Whether values of the type are pointers or handles.
static inline bool lower_is_reference(const IrModule *module, IrType type) {
  return ir_type_kind(module, type) == IR_TYPE_POINTER || lower_is_handle(module, type);
}

bool lower_is_padding(const IrModule *module, IrType type);

// Whether it is a well-formed dx.Layout, as LLVM 21 has for the structs of a cbuffer.
bool lower_is_stated_layout(const IrModule *module, IrType type);

// Whether a struct stays one value, as the dx.types.* ones do.
bool lower_is_indivisible(const Lowering *lowering, IrType type);

Leaves lower_find_leaves(Lowering *lowering, IrType type);

// The scalars of a type, in order. A handle among them is an i32, an integer of more than 64 bits is
// words, and padding has none.
static inline Leaves lower_leaves(Lowering *lowering, IrType type) {
  if (type < lowering->leaves.count && lowering->leaves.items[type].items)
    return lowering->leaves.items[type];
  return lower_find_leaves(lowering, type);
}

// The position among a composite's leaves of the first leaf of element `index`.
uint32_t lower_first_leaf(Lowering *lowering, IrType type, uint64_t index);

// What is loaded or stored for a value of the type: the same, but that a vector of bools is packed into bits.
IrType lower_stored_type(Lowering *lowering, IrType type);

// The bytes that a scalar takes in memory. A bool takes four.
static inline uint32_t lower_leaf_size(const IrModule *module, IrType type) {
  return type == IR_I1 || !ir_bit_width(module, type) ? 4 : (ir_bit_width(module, type) + 7) / 8;
}

// The type that holds a scalar in DXIL. An integer of a width that DXIL lacks is kept zero-extended in the
// next wider one.
static inline IrType lower_legal_type(const Lowering *lowering, IrType type) {
  if (ir_type_kind(lowering->module, type) != IR_TYPE_INTEGER || type == IR_I1 ||
      (type == IR_I16 && lowering->keeps_i16))
    return type;
  return ir_bit_width(lowering->module, type) <= 32 ? IR_I32 : IR_I64;
}

static inline uint32_t common_divisor(uint32_t a, uint32_t b) {
  while (b) {
    uint32_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

#endif
