// The state of one bitcode_write(): the numbers given to what the module reaches, and the blocks' writers.
#ifndef DXK_BITCODE_WRITER_H
#define DXK_BITCODE_WRITER_H

#include "bitcode/bitcode.h"
#include "bitcode/sink.h"
#include "ir/body.h"
#include "ir/debug_info.h"

// Which entries of one of the module's tables are written, and in which order.
typedef struct Numbering {
  uint32_t *numbers; // by id: its position in `ids` plus one, or 0
  IdVector ids;
} Numbering;

// A place in a walk that uses no recursion.
typedef struct Step {
  uint32_t id, next;
} Step;

typedef struct Writer {
  Sink sink;
  Context *context;
  const IrModule *module;
  Arena scratch;
  Numbering types, metadata, attribute_lists;
  Numbering constants; // the symbols, the module's constants, and while it is written, a function's
  NumberMap groups;    // from a slot and a set to the group's number, from 1
  bool *typed;         // by constant: whether the types that it needs have numbers
  uint32_t *kinds;     // by attachment kind: whether it is used, and once the kinds are written, its number
  VECTOR(Step) type_steps, metadata_steps;

  // The function being written.
  const IrBody *body;
  IdVector locals;   // by instruction: its value's number
  NumberMap wrapped; // from a local to its number as metadata
  uint32_t module_values, argument_count, next_value;
} Writer;

// Numbers all that the module's block needs, and every type and node. Fails on what LLVM 3.7 lacks.
bool bitcode_number_module(Writer *writer);

// Numbers the constants of a body after `constants.ids.count`, and takes them off again.
void bitcode_number_local_constants(Writer *writer, const IrBody *body);
void bitcode_forget_constants(Writer *writer, uint32_t kept);

// Whether an aggregate is written as a list of plain numbers, so that its elements are no values.
bool bitcode_is_data(const IrModule *module, const IrConstant *constant);

// Writes the constants from position `first` on.
void bitcode_write_constants(Writer *writer, uint32_t first, Style style);
void bitcode_write_metadata(Writer *writer);
void bitcode_write_name(Writer *writer, uint32_t code, uint32_t number, String name);
void bitcode_write_body(Writer *writer, const IrFunction *function);

// The operator's code, and the flags that follow it, as a binary operator's record has them.
uint32_t bitcode_binary_code(unsigned opcode);
uint32_t bitcode_operator_flags(unsigned opcode, unsigned flags);

static inline void bitcode_enter(Writer *writer, Style style) {
  sink_enter(&writer->sink, &bitcode_styles[style]);
}

static inline void bitcode_add_type(Writer *writer, IrType type) {
  sink_add(&writer->sink, writer->types.numbers[type] - 1);
}

// A function's arguments come between the module's constants and its own.
static inline uint32_t bitcode_constant_number(const Writer *writer, IrValue constant) {
  uint32_t position = writer->constants.numbers[ir_index(constant)] - 1;
  return position < writer->module_values ? position : position + writer->argument_count;
}

// Whether an instruction's !dbg goes into a LOCATION record, as it does unless the module is invalid.
static inline bool bitcode_is_location(const IrModule *module, IrMetadata node) {
  return ir_debug_kind(module, node) == IR_DI_LOCATION;
}

#endif
