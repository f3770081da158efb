// The 32-bit ids by which the parts of a module refer to each other.
//
// Id 0 means "none" in every kind. It is also a real, harmless entry of its table, which is what a
// constructor gives once the context has failed.
#ifndef DXK_IR_IDS_H
#define DXK_IR_IDS_H

#include "base/table.h"

typedef struct IrModule IrModule;
typedef struct IrGlobal IrGlobal;
typedef struct IrFunction IrFunction;

typedef uint32_t IrType;
typedef uint32_t IrMetadata;
typedef uint32_t IrAttributeSet;
typedef uint32_t IrAttributeList;

// An operand: a tag in the top three bits and an index below it.
typedef uint32_t IrValue;

typedef enum IrTag {
  IR_TAG_LOCAL,    // an argument or instruction; the value itself indexes the body's instructions
  IR_TAG_CONSTANT, // a constant, global, function or metadata operand; indexes the module's constants
  IR_TAG_BLOCK,    // indexes the body's blocks
  IR_TAG_LITERAL,  // a plain number, such as an index of extractvalue
  IR_TAG_WRAPPED,  // a local passed as metadata, as in `metadata i32 %x`
  IR_TAG_FORWARD   // a local that is not defined yet; exists only while a body is being built
} IrTag;

enum { IR_TAG_SHIFT = 29, IR_LARGEST_INDEX = (1 << IR_TAG_SHIFT) - 1 };

static inline IrTag ir_tag(IrValue value) {
  return (IrTag)(value >> IR_TAG_SHIFT);
}

static inline uint32_t ir_index(IrValue value) {
  return value & IR_LARGEST_INDEX;
}

static inline IrValue ir_tagged(IrTag tag, uint32_t index) {
  return (uint32_t)tag << IR_TAG_SHIFT | index;
}

// True for 0 too, which is instruction 0 of every body: IR_NOTHING, of type IR_NO_TYPE.
static inline bool ir_is_local(IrValue value) {
  return ir_tag(value) == IR_TAG_LOCAL;
}

static inline bool ir_is_constant(IrValue value) {
  return ir_tag(value) == IR_TAG_CONSTANT;
}

#endif
