// Translates the instructions that work on each lane alone: operators, comparisons, casts and selects.
#include "lower/translator.h"
#include "opt/opt.h"

static IrValue binary_lane(Translator *translator, IrValue left, IrValue right, IrType type) {
  IrInstruction shape = *translator->instruction;
  IrOpcode opcode = shape.opcode;
  if (ir_is_float_binary(opcode))
    return emit_binary(translator, opcode, left, right);
  if (lower_legal_type(translator->lowering, type) == type) {
    shape.type = type;
    return opt_emit(&translator->builder, shape, (IrValue[]){left, right}, 2);
  }
  bool divides_signed = opcode == IR_SDIV || opcode == IR_SREM,
       is_signed = divides_signed || opcode == IR_ASHR;
  left = is_signed ? emit_signed(translator, left, type) : left;
  right = divides_signed ? emit_signed(translator, right, type) : right;
  IrValue result = emit_binary(translator, opcode, left, right);
  bool can_overflow = opcode == IR_ADD || opcode == IR_SUB || opcode == IR_MUL || opcode == IR_SHL;
  return is_signed || can_overflow ? emit_wrap(translator, result, type) : result;
}

static IrValue compare_lane(Translator *translator, IrValue left, IrValue right, IrType type) {
  IrPredicate predicate = translator->instruction->detail;
  if (predicate >= IR_ICMP_SGT) {
    left = emit_signed(translator, left, type);
    right = emit_signed(translator, right, type);
  }
  return emit_compare(translator, predicate, left, right);
}

static IrValue cast_lane(Translator *translator, IrValue value, IrType from, IrType to) {
  IrOpcode opcode = translator->instruction->opcode;
  IrType legal = lower_legal_type(translator->lowering, to);
  if (opcode == IR_SEXT || opcode == IR_SITOFP)
    value = emit_signed(translator, value, from);
  bool resizes = opcode == IR_TRUNC || opcode == IR_ZEXT || opcode == IR_SEXT;
  value = resizes ? emit_resize(translator, value, legal, opcode == IR_SEXT)
                  : emit_cast(translator, opcode, value, legal);
  return opcode == IR_ZEXT ? value : emit_wrap(translator, value, to);
}

void translate_arithmetic(Translator *translator, IrValue *results) {
  IrModule *module = translator->module;
  const IrInstruction *instruction = translator->instruction;
  const IrValue *operands = old_operands(translator);
  IrType from = ir_scalar_type(module, old_type(translator, operands[0])),
         to = ir_scalar_type(module, instruction->type);
  if (ir_type_kind(module, from) == IR_TYPE_POINTER) {
    results[0] = compare_addresses(translator);
    return;
  }
  uint32_t widest = MAXIMUM(ir_bit_width(module, from), ir_bit_width(module, to));
  if (widest > 64) {
    translate_wide(translator, results, widest);
    return;
  }
  Lanes lanes[3] = {{0}};
  for (uint32_t index = 0; index < instruction->operand_count; index++)
    lanes[index] = lanes_of(translator, operands[index]);
  uint32_t count = lower_leaves(translator->lowering, instruction->type).count;
  for (uint32_t lane = 0; lane < count; lane++) {
    IrValue first = lane_at(lanes[0], lane), second = lane_at(lanes[1], lane);
    switch (instruction->opcode) {
    case IR_FREEZE: results[lane] = first; break;
    case IR_FNEG: results[lane] = emit_binary(translator, IR_FSUB, ir_float(module, to, -0.0), first); break;
    case IR_SELECT: results[lane] = emit_select(translator, first, second, lane_at(lanes[2], lane)); break;
    case IR_ICMP:
    case IR_FCMP: results[lane] = compare_lane(translator, first, second, from); break;
    default:
      results[lane] = ir_is_cast(instruction->opcode) ? cast_lane(translator, first, from, to)
                                                      : binary_lane(translator, first, second, to);
    }
  }
}
