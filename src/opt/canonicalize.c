// Rewrites one instruction into another with as many operands, which is cheaper or has a settled form.
#include "opt/evaluate.h"
#include "opt/passes.h"

static void become(IrInstruction *shape, IrValue *operands, unsigned opcode, IrValue left, IrValue right) {
  *shape = (IrInstruction){(uint8_t)opcode, .type = shape->type, .operand_count = 2};
  operands[0] = left;
  operands[1] = right;
}

static unsigned inverse_predicate(unsigned predicate) {
  static const uint8_t inverses[] = {IR_ICMP_NE,  IR_ICMP_EQ,  IR_ICMP_ULE, IR_ICMP_ULT, IR_ICMP_UGE,
                                     IR_ICMP_UGT, IR_ICMP_SLE, IR_ICMP_SLT, IR_ICMP_SGE, IR_ICMP_SGT};
  return predicate < IR_ICMP_EQ ? IR_FCMP_TRUE - predicate : inverses[predicate - IR_ICMP_EQ];
}

// What `value` is the negation of, or 0.
static IrValue negated(const IrBuilder *builder, IrValue value) {
  const IrInstruction *instruction = ir_instruction(&builder->body, value);
  uint64_t bit = 0;
  if (instruction->opcode == IR_XOR && instruction->type == IR_I1)
    ir_as_integer(builder->module, ir_operands(&builder->body, instruction)[1], &bit);
  return bit ? ir_operands(&builder->body, instruction)[0] : 0;
}

// An integer operation with the constant `bits` on its right.
static void reduce_strength(IrModule *module, IrInstruction *shape, IrValue *operands, uint64_t bits) {
  unsigned opcode = shape->opcode;
  if (opcode == IR_SUB)
    become(shape, operands, IR_ADD, operands[0], ir_integer(module, shape->type, 0 - bits));
  else if (opcode == IR_UREM && count_bits(bits) == 1)
    become(shape, operands, IR_AND, operands[0], ir_integer(module, shape->type, bits - 1));
  else if ((opcode == IR_MUL || opcode == IR_UDIV) && count_bits(bits) == 1)
    become(shape, operands, opcode == IR_MUL ? IR_SHL : IR_LSHR, operands[0],
           ir_integer(module, shape->type, trailing_zeros(bits)));
}

// Joins an operation with a constant to a like one that made its operand.
static void join_constants(IrBuilder *builder, IrInstruction *shape, IrValue *operands) {
  IrModule *module = builder->module;
  const IrInstruction *inner = ir_instruction(&builder->body, operands[0]);
  const IrValue *inner_operands = ir_operands(&builder->body, inner);
  unsigned opcode = shape->opcode;
  if (opcode == IR_XOR && shape->type == IR_I1 && !ir_is_null(module, operands[1]) &&
      (inner->opcode == IR_ICMP || inner->opcode == IR_FCMP)) {
    become(shape, operands, inner->opcode, inner_operands[0], inner_operands[1]);
    shape->flags = inner->flags;
    shape->detail = inverse_predicate(inner->detail);
    return;
  }
  if (inner->opcode != opcode || ir_constant(module, inner_operands[1])->kind != IR_CONSTANT_INTEGER)
    return;
  const IrConstant *first = ir_constant(module, inner_operands[1]),
                   *second = ir_constant(module, operands[1]);
  uint64_t width = ir_bit_width(module, shape->type);
  if (opt_is_commutative(opcode))
    become(shape, operands, opcode, inner_operands[0], opt_evaluate_binary(module, opcode, first, second));
  else if (opcode >= IR_SHL && first->bits < width && second->bits < width - first->bits)
    become(shape, operands, opcode, inner_operands[0],
           ir_integer(module, shape->type, first->bits + second->bits));
}

static void canonicalize_binary(IrBuilder *builder, IrInstruction *shape, IrValue *operands) {
  uint64_t bits;
  // Constants sort after locals, and so go to the right.
  if (opt_is_commutative(shape->opcode) && operands[0] > operands[1]) {
    IrValue left = operands[1];
    operands[1] = operands[0];
    operands[0] = left;
  }
  if (!ir_as_integer(builder->module, operands[1], &bits) || ir_bit_width(builder->module, shape->type) > 64)
    return;
  reduce_strength(builder->module, shape, operands, bits);
  join_constants(builder, shape, operands);
}

void opt_canonicalize(IrBuilder *builder, IrInstruction *shape, IrValue *operands) {
  IrModule *module = builder->module;
  const IrInstruction *inner = ir_instruction(&builder->body, shape->operand_count ? operands[0] : 0);
  IrValue source = inner->operand_count ? ir_operands(&builder->body, inner)[0] : 0;
  unsigned opcode = shape->opcode;
  if (opcode == IR_ICMP && shape->detail == IR_ICMP_EQ && inner->opcode == IR_ZEXT &&
      ir_built_type(builder, source) == IR_I1 && ir_is_null(module, operands[1]))
    become(shape, operands, IR_XOR, source, ir_bool(module, true));
  if (ir_is_binary(shape->opcode)) {
    canonicalize_binary(builder, shape, operands);
  } else if ((opcode == IR_SELECT || opcode == IR_BR) && negated(builder, operands[0])) {
    IrValue if_true = operands[2];
    operands[0] = source;
    operands[2] = operands[1];
    operands[1] = if_true;
  } else if (inner->opcode == opcode &&
             (opcode == IR_ZEXT || opcode == IR_SEXT || opcode == IR_TRUNC || opcode == IR_BITCAST)) {
    operands[0] = source;
  }
}
