// Builds a function's body by appending. It neither checks types nor folds.
//
// Blocks are made as labels, which can be branched to at once and are placed later; finishing renumbers them
// in the order in which they were placed. Once the context has failed, every function may give 0.
#ifndef DXK_IR_BUILDER_H
#define DXK_IR_BUILDER_H

#include "ir/body.h"

typedef struct IrLabel {
  uint32_t block; // its position plus one; 0 until it is placed
  IrValue alias;  // the label that it stands for instead, or 0
} IrLabel;

typedef struct IrBuilder {
  IrModule *module;
  IrFunction *function;
  IrBody body; // the function keeps its old body until ir_builder_finish()
  VECTOR(IrLabel) labels;
  IrValue block;       // the label of the block being filled
  IrMetadata location; // given to each new instruction
  uint16_t math_flags; // given to floating-point operators and comparisons by ir_binary() and ir_compare()
} IrBuilder;

// Starts a body that has the arguments of the function's type. False if memory ran out.
bool ir_builder_begin(IrBuilder *builder, IrModule *module, IrFunction *function);

// Resolves labels and forward values and replaces the function's body. Fails the context if one that is in
// use was never placed or resolved; readers check that first, to say where. Returns context_ok().
bool ir_builder_finish(IrBuilder *builder);

// Labels are numbered from 0 in the order in which they are made.
IrValue ir_new_label(IrBuilder *builder);

// Ends the current block and starts the label's.
void ir_place_label(IrBuilder *builder, IrValue label);

// Makes every use of `label`, which is never placed, a use of `target`.
void ir_alias_label(IrBuilder *builder, IrValue label, IrValue target);

// A stand-in for a value that is defined later.
IrValue ir_forward(IrBuilder *builder, IrType type);
void ir_resolve(IrBuilder *builder, IrValue forward, IrValue value);

// Appends an instruction with the fields of `shape`. `operands` must not point into the body being built. If
// it is NULL the operands are 0, for ir_set_operand().
static inline IrValue ir_emit(IrBuilder *builder, IrInstruction shape, const IrValue *operands,
                              uint32_t count) {
  Context *context = builder->module->context;
  IrBody *body = &builder->body;
  if (!WITHIN_LIMIT(context, OPERANDS, count) || !VECTOR_RESERVE(context, &body->operands, count) ||
      !VECTOR_RESERVE(context, &body->instructions, 1))
    return 0;
  shape.first_operand = body->operands.count;
  shape.operand_count = count & DXK_MOST_OPERANDS;
  IrValue *slots = body->operands.items + shape.first_operand;
  for (uint32_t index = 0; index < count; index++)
    slots[index] = operands ? operands[index] : 0;
  body->operands.count += count;
  IrValue value = body->instructions.count++;
  body->instructions.items[value] = shape;
  if (builder->location)
    ir_set_location(context, body, value, builder->location);
  return value;
}

static inline void ir_set_operand(IrBuilder *builder, IrValue instruction, uint32_t index, IrValue operand) {
  const IrInstruction *target = ir_instruction(&builder->body, instruction);
  if (index < target->operand_count)
    builder->body.operands.items[target->first_operand + index] = operand;
}

static inline IrType ir_built_type(const IrBuilder *builder, IrValue value) {
  return ir_type_of(builder->module, &builder->body, value);
}

// The result type of a GEP over `source` with these operands (the pointer first); 0 if the indices do not fit
// it. `body` may be NULL if all operands are constants.
IrType ir_gep_type(IrModule *module, const IrBody *body, IrType source, const IrValue *operands,
                   uint32_t count);

// Shorthands that work out the result type.
IrValue ir_binary(IrBuilder *builder, IrOpcode opcode, IrValue left, IrValue right);
IrValue ir_cast(IrBuilder *builder, IrOpcode opcode, IrValue value, IrType type);
IrValue ir_compare(IrBuilder *builder, IrPredicate predicate, IrValue left, IrValue right);
IrValue ir_select(IrBuilder *builder, IrValue condition, IrValue if_true, IrValue if_false);
IrValue ir_extract_value(IrBuilder *builder, IrValue aggregate, uint32_t index);
IrValue ir_alloca(IrBuilder *builder, IrType type, uint8_t alignment);
IrValue ir_gep(IrBuilder *builder, IrType source, const IrValue *operands, uint32_t count, uint16_t flags);
IrValue ir_load(IrBuilder *builder, IrType type, IrValue pointer, uint8_t alignment);
void ir_store(IrBuilder *builder, IrValue pointer, IrValue value, uint8_t alignment);
IrValue ir_call(IrBuilder *builder, const IrFunction *callee, const IrValue *arguments, uint32_t count);
void ir_jump(IrBuilder *builder, IrValue label);
void ir_branch(IrBuilder *builder, IrValue condition, IrValue if_true, IrValue if_false);

// `value` is 0 for `ret void`.
void ir_return(IrBuilder *builder, IrValue value);

#endif
