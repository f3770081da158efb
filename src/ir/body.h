// Reads the instructions of a function's body, and sets what stands beside them.
#ifndef DXK_IR_BODY_H
#define DXK_IR_BODY_H

#include "ir/constants.h"

// The instruction that defines a local; for any other value, instruction 0, whose opcode is IR_NOTHING.
static inline const IrInstruction *ir_instruction(const IrBody *body, IrValue value) {
  return &body->instructions.items[ir_is_local(value) ? value : 0];
}

static inline const IrValue *ir_operands(const IrBody *body, const IrInstruction *instruction) {
  return body->operands.items + instruction->first_operand;
}

static inline IrValue ir_argument(uint32_t position) {
  return position + 1;
}

static inline IrType ir_type_of(const IrModule *module, const IrBody *body, IrValue value) {
  if (LIKELY(ir_is_local(value)))
    return body->instructions.items[value].type;
  switch (ir_tag(value)) {
  case IR_TAG_CONSTANT: return module->constants.items[ir_index(value)].type;
  case IR_TAG_BLOCK: return IR_LABEL;
  case IR_TAG_WRAPPED: return IR_METADATA;
  case IR_TAG_FORWARD: return body->forwards.items[ir_index(value)].type;
  default: return IR_NO_TYPE;
  }
}

// The function that a call names; NULL for an indirect call, or an instruction that is not a call.
static inline IrFunction *ir_callee(const IrModule *module, const IrBody *body, const IrInstruction *call) {
  if (call->opcode != IR_CALL)
    return nullptr;
  return ir_as_function(module, ir_operands(body, call)[call->operand_count - 1]);
}

// The last instruction of a block. Its operands tagged IR_TAG_BLOCK are the block's successors.
static inline const IrInstruction *ir_terminator(const IrBody *body, uint32_t block) {
  return &body->instructions.items[body->blocks.items[block].end - 1];
}

// The block that holds an instruction, by binary search; 0 for an argument.
uint32_t ir_block_of(const IrBody *body, IrValue instruction);

static inline String ir_name(const IrBody *body, IrValue local) {
  return local < body->names.count ? body->names.items[local] : (String){nullptr, 0};
}

static inline String ir_block_name(const IrBody *body, uint32_t block) {
  return block < body->block_names.count ? body->block_names.items[block] : (String){nullptr, 0};
}

static inline IrMetadata ir_location(const IrBody *body, IrValue instruction) {
  return instruction < body->locations.count ? body->locations.items[instruction] : 0;
}

// The attachments of an instruction (0: of the function), by binary search. Stores their number.
const IrAttachment *ir_attachments(const IrBody *body, IrValue instruction, uint32_t *count);

// The node attached under `kind`, or 0.
IrMetadata ir_attachment(const IrBody *body, IrValue instruction, uint32_t kind);

void ir_set_name(Context *context, IrBody *body, IrValue local, String name);
void ir_set_block_name(Context *context, IrBody *body, uint32_t block, String name);
void ir_set_location(Context *context, IrBody *body, IrValue instruction, IrMetadata location);

// Replaces an attachment of the same kind. Takes constant time when called in instruction order.
void ir_attach(Context *context, IrBody *body, IrValue instruction, uint32_t kind, IrMetadata node);

// Frees the arrays, which leaves a declaration.
void ir_body_free(Context *context, IrBody *body);

#endif
