// Sizes, alignments and member offsets of types under a module's data layout.
#ifndef DXK_IR_LAYOUT_H
#define DXK_IR_LAYOUT_H

#include "ir/types.h"

// DXIL's two data layouts: without and with native 16-bit types.
#define IR_MIN_PRECISION_LAYOUT                                                                              \
  "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
#define IR_NATIVE_LAYOUT "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"

static inline bool ir_is_dxil_layout(String layout) {
  return string_equal(layout, STRING(IR_MIN_PRECISION_LAYOUT)) ||
         string_equal(layout, STRING(IR_NATIVE_LAYOUT));
}

// Whether LLVM 3.7 can read the data layout. If not, `*wrong_item` is where it goes wrong.
bool ir_layout_parses(String layout, String *wrong_item);

typedef struct IrTypeLayout {
  uint64_t size;           // the distance between array elements, in bytes; saturates
  uint32_t alignment;      // in bytes
  const uint64_t *offsets; // of a struct's members
} IrTypeLayout;

typedef struct IrAlignmentRule {
  char kind; // 'i', 'f' or 'v'
  uint32_t bits, alignment;
} IrAlignmentRule;

typedef struct IrLayout {
  const IrModule *module;
  VECTOR(IrAlignmentRule) rules;
  uint32_t pointer_size, pointer_alignment;
  bool packs_vectors;         // DXC lays a vector out like an array
  VECTOR(IrTypeLayout) known; // by type; an alignment of 0 means not computed yet
} IrLayout;

// Reads a data layout string over LLVM's defaults. What it does not understand has no effect.
void ir_layout_begin(IrLayout *layout, const IrModule *module, String data_layout);

// An unsized type has size 0. target("dx.Padding", N) is N bytes, dx.Layout is its struct, and other target
// types are like pointers. A type nested past the limit, as one that contains itself is, fails the context;
// `offsets` may then be NULL.
IrTypeLayout ir_layout_of(IrLayout *layout, IrType type);

// The offset of element `index` of a struct, array or vector.
uint64_t ir_offset_of(IrLayout *layout, IrType type, uint64_t index);

#endif
