// Finds the instructions whose value is already at hand: a constant, an operand, or an operand's operand.
#include "opt/evaluate.h"
#include "opt/passes.h"

// How far to look back through a chain of insertions, so that long ones take no quadratic time.
enum { MOST_STEPS = 32 };

static bool is_number(const IrModule *module, const IrConstant *constant) {
  return constant->kind == IR_CONSTANT_FLOAT ||
         (constant->kind == IR_CONSTANT_INTEGER && ir_bit_width(module, constant->type) <= 64);
}

// The operands of the instruction that defines `value`, if it has this opcode; otherwise NULL.
static const IrValue *made_by(const IrBuilder *builder, IrValue value, unsigned opcode) {
  const IrInstruction *instruction = ir_instruction(&builder->body, value);
  return instruction->opcode == opcode ? ir_operands(&builder->body, instruction) : nullptr;
}

static IrValue fold_undefined(IrModule *module, const IrInstruction *shape, IrValue left, IrValue right) {
  bool both = ir_is_undef(module, left) && ir_is_undef(module, right);
  if (both || shape->opcode == IR_ADD || shape->opcode == IR_SUB || shape->opcode == IR_XOR)
    return ir_undef(module, shape->type);
  if (ir_is_float_binary(shape->opcode))
    return opt_not_a_number(module, shape->type);
  return ir_integer(module, shape->type, shape->opcode == IR_OR ? UINT64_MAX : 0);
}

// `other` with the constant on its right.
static IrValue fold_integer_identity(IrModule *module, const IrInstruction *shape, IrValue other,
                                     IrValue constant) {
  uint64_t bits = ir_constant(module, constant)->bits;
  bool all_ones = bits == low_bits(UINT64_MAX, ir_bit_width(module, shape->type));
  switch (shape->opcode) {
  case IR_MUL: return bits == 1 ? other : bits == 0 ? constant : 0;
  case IR_AND: return all_ones ? other : bits == 0 ? constant : 0;
  case IR_OR: return bits == 0 ? other : all_ones ? constant : 0;
  case IR_UDIV:
  case IR_SDIV:
  case IR_UREM:
  case IR_SREM:
    // DXIL forbids a constant divisor of zero; Direct3D's division by zero gives all ones.
    if (bits == 0)
      return ir_integer(module, shape->type, UINT64_MAX);
    return bits != 1 ? 0 : shape->opcode <= IR_SDIV ? other : ir_null(module, shape->type);
  default: return bits == 0 ? other : 0;
  }
}

static IrValue fold_float_identity(const IrModule *module, const IrInstruction *shape, IrValue other,
                                   IrValue constant) {
  double value = ir_float_value(module, ir_constant(module, constant));
  bool positive_zero = ir_is_null(module, constant), any_zero = shape->flags & (IR_FAST | IR_NO_SIGNED_ZEROS);
  switch (shape->opcode) {
  case IR_FADD: return value == 0 && (any_zero || !positive_zero) ? other : 0;
  case IR_FSUB: return value == 0 && (any_zero || positive_zero) ? other : 0;
  case IR_FMUL:
    return value == 1                                                        ? other
           : value == 0 && any_zero && shape->flags & (IR_FAST | IR_NO_NANS) ? constant
                                                                             : 0;
  case IR_FDIV: return value == 1 ? other : 0;
  default: return 0;
  }
}

static IrValue fold_binary(IrBuilder *builder, const IrInstruction *shape, IrValue left, IrValue right) {
  IrModule *module = builder->module;
  unsigned opcode = shape->opcode;
  if (LIKELY(!ir_is_constant(left) && !ir_is_constant(right))) {
    if (left == right && (opcode == IR_AND || opcode == IR_OR))
      return left;
    return left == right && (opcode == IR_SUB || opcode == IR_XOR) ? ir_null(module, shape->type) : 0;
  }
  if (!ir_bit_width(module, shape->type) || ir_bit_width(module, shape->type) > 64)
    return 0;
  if (ir_is_undef(module, left) || ir_is_undef(module, right))
    return fold_undefined(module, shape, left, right);
  const IrConstant *first = ir_constant(module, left), *second = ir_constant(module, right);
  IrValue value = is_number(module, first) && is_number(module, second)
                      ? opt_evaluate_binary(module, opcode, first, second)
                      : 0;
  if (value)
    return value;
  if (!is_number(module, second) && is_number(module, first) && opt_is_commutative(opcode))
    return (ir_is_float_binary(opcode) ? fold_float_identity(module, shape, right, left)
                                       : fold_integer_identity(module, shape, right, left));
  if (is_number(module, second))
    return (ir_is_float_binary(opcode) ? fold_float_identity(module, shape, left, right)
                                       : fold_integer_identity(module, shape, left, right));
  return opcode >= IR_UDIV && opcode <= IR_ASHR && ir_is_null(module, left) ? left : 0;
}

static IrValue fold_cast(IrBuilder *builder, const IrInstruction *shape, IrValue value) {
  IrModule *module = builder->module;
  unsigned opcode = shape->opcode;
  if (opcode == IR_BITCAST && ir_built_type(builder, value) == shape->type)
    return value;
  if (is_number(module, ir_constant(module, value)))
    return opt_evaluate_cast(module, opcode, ir_constant(module, value), shape->type);
  if (ir_is_undef(module, value))
    return opcode == IR_BITCAST || opcode == IR_TRUNC || opcode == IR_FPTRUNC ? ir_undef(module, shape->type)
                                                                              : ir_null(module, shape->type);
  const IrInstruction *inner = ir_instruction(&builder->body, value);
  bool undoes = opcode == IR_TRUNC     ? inner->opcode == IR_ZEXT || inner->opcode == IR_SEXT
                : opcode == IR_FPTRUNC ? inner->opcode == IR_FPEXT
                                       : opcode == IR_BITCAST && inner->opcode == IR_BITCAST;
  IrValue source = undoes ? ir_operands(&builder->body, inner)[0] : 0;
  return source && ir_built_type(builder, source) == shape->type ? source : 0;
}

static IrValue fold_comparison(IrBuilder *builder, const IrInstruction *shape, IrValue left, IrValue right) {
  IrModule *module = builder->module;
  const IrConstant *first = ir_constant(module, left), *second = ir_constant(module, right);
  unsigned predicate = shape->detail;
  if (shape->type != IR_I1)
    return 0;
  if (is_number(module, first) && is_number(module, second))
    return ir_bool(module, opt_evaluate_comparison(module, predicate, first, second));
  if (predicate == IR_FCMP_FALSE || predicate == IR_FCMP_TRUE)
    return ir_bool(module, predicate == IR_FCMP_TRUE);
  // An undefined operand may be taken to equal the other, or to be a NaN.
  bool undefined = ir_is_undef(module, left) || ir_is_undef(module, right);
  if (shape->opcode == IR_FCMP)
    return undefined ? ir_bool(module, predicate & IR_FCMP_UNO) : 0;
  if (left == right || undefined) {
    const IrConstant zero = {IR_CONSTANT_INTEGER, .type = IR_I32};
    return ir_bool(module, opt_evaluate_comparison(module, predicate, &zero, &zero));
  }
  if (!ir_is_null(module, right))
    return 0;
  if (predicate == IR_ICMP_ULT || predicate == IR_ICMP_UGE)
    return ir_bool(module, predicate == IR_ICMP_UGE);
  const IrValue *widened = made_by(builder, left, IR_ZEXT);
  IrValue truth = widened ? widened[0] : left;
  return predicate == IR_ICMP_NE && ir_built_type(builder, truth) == IR_I1 ? truth : 0;
}

static IrValue fold_select(IrModule *module, const IrInstruction *shape, const IrValue *operands) {
  uint64_t condition, first, second;
  if (ir_as_integer(module, operands[0], &condition))
    return operands[condition ? 1 : 2];
  if (operands[1] == operands[2] || ir_is_undef(module, operands[2]) || ir_is_undef(module, operands[0]))
    return operands[1];
  if (ir_is_undef(module, operands[1]))
    return operands[2];
  return shape->type == IR_I1 && ir_as_integer(module, operands[1], &first) && first &&
                 ir_as_integer(module, operands[2], &second)
             ? operands[0]
             : 0;
}

static IrValue fold_lane(IrBuilder *builder, IrValue vector, uint64_t lane, IrType element) {
  IrModule *module = builder->module;
  for (unsigned step = 0; step < MOST_STEPS; step++) {
    const IrValue *inserted = made_by(builder, vector, IR_INSERTELEMENT),
                  *shuffled = made_by(builder, vector, IR_SHUFFLEVECTOR);
    uint64_t other;
    if (lane >= ir_lane_count(module, ir_built_type(builder, vector)))
      return 0;
    if (inserted && ir_as_integer(module, inserted[2], &other)) {
      if (other == lane)
        return inserted[1];
      vector = inserted[0];
    } else if (shuffled) {
      uint32_t lanes = ir_lane_count(module, ir_built_type(builder, shuffled[0]));
      if (!ir_as_integer(module, ir_constant_element(module, shuffled[2], lane), &other))
        return ir_undef(module, element);
      vector = shuffled[other >= lanes];
      lane = other % lanes;
    } else {
      return ir_constant_element(module, vector, lane);
    }
  }
  return 0;
}

static IrValue fold_member(IrBuilder *builder, IrValue whole, const IrValue *path, uint32_t length) {
  for (unsigned step = 0; whole && length && step < MOST_STEPS; step++) {
    const IrValue *inserted = made_by(builder, whole, IR_INSERTVALUE);
    if (!inserted) {
      whole = ir_constant_element(builder->module, whole, ir_index(*path++));
      length--;
      continue;
    }
    uint32_t depth = ir_instruction(&builder->body, whole)->operand_count - 2U;
    bool apart = memcmp(inserted + 2, path, MINIMUM(depth, length) * sizeof *path) != 0;
    if (!apart && depth > length)
      return 0;
    whole = inserted[!apart];
    path += apart ? 0 : depth;
    length -= apart ? 0 : depth;
  }
  return length ? 0 : whole;
}

static IrValue fold_gep(IrBuilder *builder, const IrInstruction *shape, const IrValue *operands,
                        uint32_t count) {
  IrModule *module = builder->module;
  bool zeros = true;
  for (uint32_t index = 1; index < count; index++) {
    if (ir_constant(module, operands[index])->kind != IR_CONSTANT_INTEGER)
      return 0;
    zeros &= ir_is_null(module, operands[index]);
  }
  if (zeros && ir_built_type(builder, operands[0]) == shape->type)
    return operands[0];
  return ir_as_global(module, operands[0]) ? ir_expression(module, *shape, operands, count) : 0;
}

// A load from a constant variable, at an address that follows the variable's type.
static IrValue fold_load(IrModule *module, const IrInstruction *shape, IrValue pointer) {
  const IrConstant *address = ir_constant(module, pointer);
  bool indexed =
      address->kind == IR_CONSTANT_EXPRESSION && address->opcode == IR_GEP && address->operand_count > 1;
  const IrGlobal *global = ir_as_global(module, indexed ? address->operands[0] : pointer);
  if (!global || !global->is_constant || global->externally_initialized || !opt_is_plain_access(shape) ||
      (indexed && (address->detail != global->symbol.type || !ir_is_null(module, address->operands[1]))))
    return 0;
  IrValue value = global->initializer;
  uint64_t index;
  for (uint32_t position = 2; indexed && position < address->operand_count; position++)
    value = ir_as_integer(module, address->operands[position], &index)
                ? ir_constant_element(module, value, index)
                : 0;
  return ir_constant(module, value)->type == shape->type ? value : 0;
}

IrValue opt_fold(IrBuilder *builder, IrInstruction shape, const IrValue *operands, uint32_t count) {
  IrModule *module = builder->module;
  if (ir_is_binary(shape.opcode))
    return fold_binary(builder, &shape, operands[0], operands[1]);
  if (ir_is_cast(shape.opcode))
    return fold_cast(builder, &shape, operands[0]);
  const IrConstant *first = ir_constant(module, count ? operands[0] : 0);
  uint64_t lane;
  switch (shape.opcode) {
  case IR_FNEG:
    return is_number(module, first)
               ? ir_float_bits(module, shape.type,
                               first->bits ^ (low_bits(UINT64_MAX, ir_bit_width(module, shape.type)) / 2 + 1))
               : 0;
  case IR_FREEZE: return is_number(module, first) ? operands[0] : 0;
  case IR_ICMP:
  case IR_FCMP: return fold_comparison(builder, &shape, operands[0], operands[1]);
  case IR_SELECT: return fold_select(module, &shape, operands);
  case IR_EXTRACTELEMENT:
    return ir_as_integer(module, operands[1], &lane) ? fold_lane(builder, operands[0], lane, shape.type) : 0;
  case IR_EXTRACTVALUE: return fold_member(builder, operands[0], operands + 1, count - 1);
  case IR_GEP: return fold_gep(builder, &shape, operands, count);
  case IR_LOAD: return fold_load(module, &shape, operands[0]);
  default: return 0;
  }
}
