// Checks the operand and result types of instructions and of constants.
#include "ir/verifier.h"

static const IrTypeInfo *scalar_of(const Verifier *verifier, IrType type) {
  const IrTypeInfo *info = ir_type(verifier->module, type);
  return info->kind == IR_TYPE_VECTOR ? ir_type(verifier->module, info->element) : info;
}

// 0 for a scalar, which tells it from a vector of one.
static uint64_t lanes_of(const Verifier *verifier, IrType type) {
  const IrTypeInfo *info = ir_type(verifier->module, type);
  return info->kind == IR_TYPE_VECTOR ? info->count : 0;
}

COLD static bool unfit(Verifier *verifier, const IrInstruction *shape, const char *wanted, IrType found) {
  return verify_fault(verifier, "expected %s for '%s', found %s", wanted, ir_opcode_name(shape->opcode),
                      ir_type_text(verifier->module, found));
}

static bool verify_arithmetic(Verifier *verifier, const IrInstruction *shape, bool floats) {
  return LIKELY(scalar_of(verifier, shape->type)->kind == (floats ? IR_TYPE_FLOAT : IR_TYPE_INTEGER)) ||
         unfit(verifier, shape, floats ? "floating-point operands" : "integer operands", shape->type);
}

static bool can_cast(const Verifier *verifier, unsigned opcode, IrType from_type, IrType to_type) {
  enum { ANY, NARROWER, WIDER, DIFFERENT };
  static const struct {
    uint8_t from, to, change;
  } casts[IR_OPCODE_COUNT] = {[IR_TRUNC] = {IR_TYPE_INTEGER, IR_TYPE_INTEGER, NARROWER},
                              [IR_ZEXT] = {IR_TYPE_INTEGER, IR_TYPE_INTEGER, WIDER},
                              [IR_SEXT] = {IR_TYPE_INTEGER, IR_TYPE_INTEGER, WIDER},
                              [IR_FPTOUI] = {IR_TYPE_FLOAT, IR_TYPE_INTEGER, ANY},
                              [IR_FPTOSI] = {IR_TYPE_FLOAT, IR_TYPE_INTEGER, ANY},
                              [IR_UITOFP] = {IR_TYPE_INTEGER, IR_TYPE_FLOAT, ANY},
                              [IR_SITOFP] = {IR_TYPE_INTEGER, IR_TYPE_FLOAT, ANY},
                              [IR_FPTRUNC] = {IR_TYPE_FLOAT, IR_TYPE_FLOAT, NARROWER},
                              [IR_FPEXT] = {IR_TYPE_FLOAT, IR_TYPE_FLOAT, WIDER},
                              [IR_PTRTOINT] = {IR_TYPE_POINTER, IR_TYPE_INTEGER, ANY},
                              [IR_INTTOPTR] = {IR_TYPE_INTEGER, IR_TYPE_POINTER, ANY},
                              [IR_ADDRSPACECAST] = {IR_TYPE_POINTER, IR_TYPE_POINTER, DIFFERENT}};
  const IrTypeInfo *from = scalar_of(verifier, from_type), *to = scalar_of(verifier, to_type);
  uint64_t from_lanes = lanes_of(verifier, from_type), to_lanes = lanes_of(verifier, to_type);
  if (opcode == IR_BITCAST && (from->kind == IR_TYPE_POINTER || to->kind == IR_TYPE_POINTER))
    return from->kind == to->kind && from->count == to->count && from_lanes == to_lanes;
  if (opcode == IR_BITCAST)
    return (from->kind == IR_TYPE_INTEGER || from->kind == IR_TYPE_FLOAT) &&
           (to->kind == IR_TYPE_INTEGER || to->kind == IR_TYPE_FLOAT) &&
           from->count * MAXIMUM(from_lanes, 1) == to->count * MAXIMUM(to_lanes, 1);
  unsigned change = casts[opcode].change;
  return from->kind == casts[opcode].from && to->kind == casts[opcode].to && from_lanes == to_lanes &&
         (change != NARROWER || to->count < from->count) && (change != WIDER || to->count > from->count) &&
         (change != DIFFERENT || to->count != from->count);
}

static bool is_bool_shaped_like(const Verifier *verifier, IrType type, IrType shape) {
  return ir_scalar_type(verifier->module, type) == IR_I1 &&
         lanes_of(verifier, type) == lanes_of(verifier, shape);
}

static bool verify_comparison(Verifier *verifier, const IrInstruction *shape, IrType left, IrType right) {
  unsigned kind = scalar_of(verifier, left)->kind;
  bool floats = shape->opcode == IR_FCMP;
  if (floats ? kind != IR_TYPE_FLOAT : kind != IR_TYPE_INTEGER && kind != IR_TYPE_POINTER)
    return unfit(verifier, shape, floats ? "floating-point operands" : "integers or pointers", left);
  if (floats ? shape->detail > IR_FCMP_TRUE : shape->detail < IR_ICMP_EQ || shape->detail > IR_ICMP_SLE)
    return verify_fault(verifier, "'%s' has no predicate %u", ir_opcode_name(shape->opcode),
                        (unsigned)shape->detail);
  return verify_type(verifier, "a second operand", left, right) &&
         (is_bool_shaped_like(verifier, shape->type, left) ||
          unfit(verifier, shape, "an i1 for each lane as the result", shape->type));
}

static bool verify_mask(Verifier *verifier, const IrInstruction *shape, IrValue mask, uint64_t lanes) {
  const IrModule *module = verifier->module;
  const IrConstant *constant = ir_constant(module, mask);
  bool valid = ir_scalar_type(module, constant->type) == IR_I32 && lanes_of(verifier, constant->type) &&
               lanes_of(verifier, constant->type) == lanes_of(verifier, shape->type) &&
               constant->kind != IR_CONSTANT_EXPRESSION;
  for (uint32_t lane = 0; valid && lane < constant->operand_count; lane++) {
    uint64_t index;
    valid = ir_as_integer(module, constant->operands[lane], &index)
                ? index < 2 * lanes
                : ir_is_undef(module, constant->operands[lane]);
  }
  return valid || verify_fault(verifier, "expected a constant vector of i32 below %u as the mask",
                               (unsigned)(2 * lanes));
}

static bool verify_vector_operation(Verifier *verifier, const IrInstruction *shape, const IrValue *operands) {
  IrType vector = verify_type_of(verifier, operands[0]), second = verify_type_of(verifier, operands[1]);
  IrType last = verify_type_of(verifier, operands[shape->operand_count - 1]);
  IrType element = ir_scalar_type(verifier->module, vector);
  if (!lanes_of(verifier, vector))
    return unfit(verifier, shape, "a vector", vector);
  if (shape->opcode == IR_SHUFFLEVECTOR)
    return verify_type(verifier, "a second operand", vector, second) &&
           verify_type(verifier, "result elements", element, ir_scalar_type(verifier->module, shape->type)) &&
           verify_mask(verifier, shape, operands[2], lanes_of(verifier, vector));
  if (ir_type_kind(verifier->module, last) != IR_TYPE_INTEGER)
    return unfit(verifier, shape, "an integer index", last);
  if (shape->opcode == IR_EXTRACTELEMENT)
    return verify_type(verifier, "a result", element, shape->type);
  return verify_type(verifier, "an element", element, second) &&
         verify_type(verifier, "a result", vector, shape->type);
}

static bool verify_aggregate_operation(Verifier *verifier, const IrInstruction *shape,
                                       const IrValue *operands) {
  bool inserts = shape->opcode == IR_INSERTVALUE;
  IrType whole = verify_type_of(verifier, operands[0]), part = whole;
  for (uint32_t position = inserts ? 2 : 1; position < shape->operand_count; position++) {
    const IrTypeInfo *info = ir_type(verifier->module, part);
    if ((info->kind != IR_TYPE_STRUCT && info->kind != IR_TYPE_ARRAY) ||
        ir_tag(operands[position]) != IR_TAG_LITERAL || ir_index(operands[position]) >= info->count)
      return unfit(verifier, shape, "an array or struct that has the indexed member", part);
    part = ir_member_type(verifier->module, part, ir_index(operands[position]));
  }
  return verify_type(verifier, "a result", inserts ? whole : part, shape->type) &&
         (!inserts || verify_type(verifier, "a member", part, verify_type_of(verifier, operands[1])));
}

static bool verify_gep(Verifier *verifier, const IrInstruction *shape, const IrValue *operands) {
  const IrModule *module = verifier->module;
  IrType base = verify_type_of(verifier, operands[0]), type = shape->detail;
  const IrTypeInfo *pointer = scalar_of(verifier, base), *result = scalar_of(verifier, shape->type);
  uint64_t lanes = lanes_of(verifier, shape->type);
  if (pointer->kind != IR_TYPE_POINTER)
    return unfit(verifier, shape, "a pointer", base);
  if (!verify_is_sized(verifier, type))
    return unfit(verifier, shape, "a type that has a size", type);
  if (pointer->element && !verify_type(verifier, "a pointee", type, pointer->element))
    return false;
  for (uint32_t position = 0; position < shape->operand_count; position++) {
    IrType operand = verify_type_of(verifier, operands[position]);
    uint64_t member = UINT64_MAX;
    if ((position && scalar_of(verifier, operand)->kind != IR_TYPE_INTEGER) ||
        (lanes_of(verifier, operand) && lanes_of(verifier, operand) != lanes))
      return unfit(verifier, shape, "integer indices with as many lanes as the result", operand);
    if (operand == IR_I32)
      ir_as_integer(module, operands[position], &member);
    IrType next = position < 2 ? type : ir_member_type(module, type, member);
    if (!next)
      return unfit(verifier, shape, "a type that has the indexed member", type);
    type = next;
  }
  if (result->kind != IR_TYPE_POINTER || result->count != pointer->count)
    return unfit(verifier, shape, "a result in the pointer's address space", shape->type);
  return !result->element || verify_type(verifier, "a result with a pointee", type, result->element);
}

static bool fits_ordering(const IrInstruction *shape) {
  IrOrdering ordering = ir_ordering(shape), failure = (IrOrdering)shape->detail;
  switch (shape->opcode) {
  case IR_FENCE: return ordering >= IR_ACQUIRE;
  case IR_ATOMICRMW: return ordering >= IR_MONOTONIC;
  case IR_CMPXCHG:
    return ordering >= IR_MONOTONIC &&
           (failure == IR_MONOTONIC || failure == IR_ACQUIRE || failure == IR_SEQ_CST);
  default:
    if (ordering == IR_NOT_ATOMIC)
      return !(shape->flags & IR_SINGLE_THREAD);
    return shape->alignment && ordering != IR_ACQ_REL &&
           ordering != (shape->opcode == IR_LOAD ? IR_RELEASE : IR_ACQUIRE);
  }
}

static bool verify_ordering(Verifier *verifier, const IrInstruction *shape) {
  bool fails_stronger = shape->opcode == IR_CMPXCHG && shape->detail > ir_ordering(shape);
  if (LIKELY(fits_ordering(shape) && ir_ordering(shape) < IR_ORDERING_COUNT &&
             (verifier->modern || !fails_stronger)))
    return true;
  return verify_fault(verifier, "'%s' cannot have this memory ordering%s", ir_opcode_name(shape->opcode),
                      shape->opcode <= IR_STORE && !shape->alignment ? " without an alignment" : "");
}

static bool verify_atomic_type(Verifier *verifier, const IrInstruction *shape, IrType type) {
  const IrTypeInfo *info = ir_type(verifier->module, type);
  bool updates = shape->opcode == IR_ATOMICRMW, arithmetic = updates && shape->detail != IR_ATOMIC_XCHG;
  if (updates && shape->detail > (verifier->modern ? IR_ATOMIC_FMIN : IR_ATOMIC_UMIN))
    return verify_fault(verifier, "'atomicrmw' has no operation %u", (unsigned)shape->detail);
  if (updates && shape->detail >= IR_ATOMIC_FADD)
    return info->kind == IR_TYPE_FLOAT || unfit(verifier, shape, "a floating-point value", type);
  if (info->kind == IR_TYPE_POINTER && (shape->opcode <= IR_STORE || (verifier->modern && !arithmetic)))
    return true;
  if (info->kind == IR_TYPE_FLOAT && verifier->modern && !arithmetic && shape->opcode != IR_CMPXCHG)
    return true;
  return (info->kind == IR_TYPE_INTEGER && info->count >= 8 && count_bits(info->count) == 1) ||
         unfit(verifier, shape, "an integer of 8, 16, 32 or more bits", type);
}

static bool verify_alignment(Verifier *verifier, const IrInstruction *shape) {
  return shape->alignment <= (verifier->modern ? 33 : 30) ||
         verify_fault(verifier, "the alignment is too large");
}

static bool verify_access(Verifier *verifier, const IrInstruction *shape, const IrValue *operands) {
  IrType address = verify_type_of(verifier, operands[0]);
  IrType type = shape->opcode == IR_LOAD ? shape->type : verify_type_of(verifier, operands[1]);
  const IrTypeInfo *pointer = ir_type(verifier->module, address);
  if (pointer->kind != IR_TYPE_POINTER)
    return unfit(verifier, shape, "a pointer", address);
  if (ir_type_kind(verifier->module, type) < IR_TYPE_INTEGER ||
      ir_type_kind(verifier->module, type) == IR_TYPE_FUNCTION ||
      (verifier->modern && !verify_is_sized(verifier, type)))
    return unfit(verifier, shape, "a type that has a size", type);
  if ((pointer->element && !verify_type(verifier, "a value", pointer->element, type)) ||
      !verify_alignment(verifier, shape) || !verify_ordering(verifier, shape) ||
      (ir_ordering(shape) && !verify_atomic_type(verifier, shape, type)))
    return false;
  if (shape->opcode != IR_CMPXCHG)
    return verify_type(verifier, "a result", shape->opcode == IR_STORE ? IR_VOID : type, shape->type);
  return verify_type(verifier, "a replacement", type, verify_type_of(verifier, operands[2])) &&
         verify_type(verifier, "an old value", type, ir_member_type(verifier->module, shape->type, 0)) &&
         verify_type(verifier, "an outcome", IR_I1, ir_member_type(verifier->module, shape->type, 1));
}

static bool verify_alloca(Verifier *verifier, const IrInstruction *shape, IrType count) {
  const IrTypeInfo *result = ir_type(verifier->module, shape->type);
  if (!verify_is_sized(verifier, shape->detail))
    return unfit(verifier, shape, "a type that has a size", shape->detail);
  if (ir_type_kind(verifier->module, count) != IR_TYPE_INTEGER)
    return unfit(verifier, shape, "an integer count", count);
  if (result->kind != IR_TYPE_POINTER || (result->count && !verifier->modern) ||
      (result->element && result->element != shape->detail))
    return unfit(verifier, shape, "a plain pointer to the allocated type as the result", shape->type);
  return verify_alignment(verifier, shape);
}

static bool verify_targets(Verifier *verifier, const IrValue *operands, uint32_t first, uint32_t count,
                           uint32_t step) {
  for (uint32_t index = first; index < count; index += step)
    if (ir_tag(operands[index]) != IR_TAG_BLOCK || ir_index(operands[index]) >= verifier->body->blocks.count)
      return verify_fault(verifier, "expected a block of this function as operand %u", (unsigned)index);
  return true;
}

static bool verify_switch(Verifier *verifier, const IrInstruction *shape, const IrValue *operands) {
  IrType type = verify_type_of(verifier, operands[0]);
  if (ir_type_kind(verifier->module, type) != IR_TYPE_INTEGER)
    return unfit(verifier, shape, "an integer", type);
  NumberMap seen = {};
  bool valid = verify_targets(verifier, operands, 1, shape->operand_count, 2);
  for (uint32_t index = 2; valid && index < shape->operand_count; index += 2) {
    const IrConstant *constant = ir_constant(verifier->module, operands[index]);
    if (constant->kind != IR_CONSTANT_INTEGER || constant->type != type)
      valid = verify_fault(verifier, "expected a constant %s for each case",
                           ir_type_text(verifier->module, type));
    else if (number_map_get(&seen, constant->bits))
      valid = verify_fault(verifier, "the case %lld is given twice",
                           (long long)ir_signed_value(verifier->module, constant));
    else
      valid = number_map_set(verifier->context, &seen, constant->bits, true);
  }
  number_map_free(verifier->context, &seen);
  return valid;
}

static bool verify_phi(Verifier *verifier, const IrInstruction *shape, const IrValue *operands) {
  if (ir_type_kind(verifier->module, shape->type) < IR_TYPE_INTEGER)
    return unfit(verifier, shape, "the type of a value", shape->type);
  for (uint32_t index = 0; index < shape->operand_count; index += 2)
    if (!verify_type(verifier, "an incoming value", shape->type, verify_type_of(verifier, operands[index])))
      return false;
  return verify_targets(verifier, operands, 1, shape->operand_count, 2);
}

static bool has_operand_count(unsigned opcode, uint32_t count) {
  switch (opcode) {
  case IR_FENCE:
  case IR_UNREACHABLE: return count == 0;
  case IR_RET: return count <= 1;
  case IR_BR: return count == 1 || count == 3;
  case IR_SWITCH: return count && count % 2 == 0;
  case IR_PHI: return count % 2 == 0;
  case IR_GEP: return count >= 1;
  case IR_EXTRACTVALUE: return count >= 2;
  case IR_INSERTVALUE: return count >= 3;
  case IR_SELECT:
  case IR_INSERTELEMENT:
  case IR_SHUFFLEVECTOR:
  case IR_CMPXCHG: return count == 3;
  case IR_FNEG:
  case IR_FREEZE:
  case IR_ALLOCA:
  case IR_LOAD: return count == 1;
  default: return count == (ir_is_cast(opcode) ? 1U : 2U);
  }
}

static bool verify_other(Verifier *verifier, const IrInstruction *shape, const IrValue *operands,
                         IrType first) {
  uint32_t count = shape->operand_count;
  switch (shape->opcode) {
  case IR_ICMP:
  case IR_FCMP: return verify_comparison(verifier, shape, first, verify_type_of(verifier, operands[1]));
  case IR_FNEG:
  case IR_FREEZE:
    if (!verifier->modern)
      return verify_fault(verifier, "LLVM 3.7 has no '%s'", ir_opcode_name(shape->opcode));
    return verify_type(verifier, "an operand", shape->type, first) &&
           (shape->opcode == IR_FREEZE || verify_arithmetic(verifier, shape, true));
  case IR_SELECT:
    if (first != IR_I1 && !is_bool_shaped_like(verifier, first, shape->type))
      return unfit(verifier, shape, "an i1, or one for each lane, as the condition", first);
    if (ir_type_kind(verifier->module, shape->type) < IR_TYPE_INTEGER)
      return unfit(verifier, shape, "the type of a value", shape->type);
    return verify_type(verifier, "a choice", shape->type, verify_type_of(verifier, operands[1])) &&
           verify_type(verifier, "a choice", shape->type, verify_type_of(verifier, operands[2]));
  case IR_PHI: return verify_phi(verifier, shape, operands);
  case IR_EXTRACTELEMENT:
  case IR_INSERTELEMENT:
  case IR_SHUFFLEVECTOR: return verify_vector_operation(verifier, shape, operands);
  case IR_EXTRACTVALUE:
  case IR_INSERTVALUE: return verify_aggregate_operation(verifier, shape, operands);
  case IR_GEP: return verify_gep(verifier, shape, operands);
  case IR_ALLOCA: return verify_alloca(verifier, shape, first);
  case IR_LOAD:
  case IR_STORE:
  case IR_CMPXCHG:
  case IR_ATOMICRMW: return verify_access(verifier, shape, operands);
  case IR_FENCE: return verify_ordering(verifier, shape);
  case IR_RET:
    return verify_type(verifier, "a returned value",
                       ir_type(verifier->module, verifier->fault->function->symbol.type)->element, first);
  case IR_BR:
    return (count == 1 || verify_type(verifier, "a condition", IR_I1, first)) &&
           verify_targets(verifier, operands, count == 3, count, 1);
  case IR_SWITCH: return verify_switch(verifier, shape, operands);
  case IR_UNREACHABLE: return true;
  default: return verify_fault(verifier, "expected an instruction, found opcode %u", shape->opcode);
  }
}

bool verify_operation(Verifier *verifier, const IrInstruction *shape, const IrValue *operands) {
  unsigned opcode = shape->opcode;
  if (LIKELY(ir_is_binary(opcode) && shape->operand_count == 2))
    return verify_type(verifier, "an operand", shape->type, verify_type_of(verifier, operands[0])) &&
           verify_type(verifier, "an operand", shape->type, verify_type_of(verifier, operands[1])) &&
           verify_arithmetic(verifier, shape, ir_is_float_binary(opcode));
  if (!has_operand_count(opcode, shape->operand_count))
    return verify_fault(verifier, "the instruction cannot have %u operands", (unsigned)shape->operand_count);
  IrType first = shape->operand_count ? verify_type_of(verifier, operands[0]) : IR_VOID;
  if (!ir_is_cast(opcode))
    return verify_other(verifier, shape, operands, first);
  return can_cast(verifier, opcode, first, shape->type) ||
         verify_fault(verifier, "'%s' cannot turn %s into %s", ir_opcode_name(opcode),
                      ir_type_text(verifier->module, first), ir_type_text(verifier->module, shape->type));
}

static bool verify_constant_alone(Verifier *verifier, const IrConstant *constant) {
  const IrModule *module = verifier->module;
  if (constant->kind == IR_CONSTANT_EXPRESSION) {
    IrInstruction shape = {constant->opcode, .flags = constant->flags, .type = constant->type,
                           .operand_count = constant->operand_count & DXK_MOST_OPERANDS,
                           .detail = constant->detail};
    if (shape.opcode > IR_GEP || shape.opcode == IR_PHI)
      return verify_fault(verifier, "expected a constant expression, found opcode %u", shape.opcode);
    return verify_operation(verifier, &shape, constant->operands);
  }
  // A modern integer of over 64 bits may be a list of words.
  const IrTypeInfo *type = ir_type(module, constant->type);
  bool wide = verifier->modern && type->kind == IR_TYPE_INTEGER && type->count > 64;
  if ((!wide && !ir_is_composite(module, constant->type)) ||
      constant->operand_count != (wide ? (type->count + 31) / 32 : type->count))
    return verify_fault(verifier, "a constant of type %s cannot have %u elements",
                        ir_type_text(module, constant->type), (unsigned)constant->operand_count);
  for (uint32_t index = 0; index < constant->operand_count; index++)
    if (!verify_type(verifier, "a constant element",
                     wide ? IR_I32 : ir_member_type(module, constant->type, index),
                     ir_constant(module, constant->operands[index])->type))
      return false;
  return true;
}

static bool note_constant(Verifier *verifier, IrValue value) {
  const IrConstant *constant = ir_constant(verifier->module, value);
  if (constant->kind == IR_CONSTANT_FUNCTION && verifier->intrinsics[constant->function->symbol.index])
    return verify_fault(verifier, "the intrinsic '@%.*s' can only be called",
                        SHOW(constant->function->symbol.name));
  if (!constant->operand_count || verifier->checked_constants[ir_index(value)])
    return true;
  verifier->checked_constants[ir_index(value)] = true;
  return VECTOR_PUSH(verifier->context, &verifier->stack, value);
}

bool verify_constant(Verifier *verifier, IrValue constant) {
  uint32_t base = verifier->stack.count;
  bool valid = note_constant(verifier, constant);
  while (valid && verifier->stack.count > base) {
    const IrConstant *next = ir_constant(verifier->module, verifier->stack.items[--verifier->stack.count]);
    valid = verify_constant_alone(verifier, next);
    for (uint32_t index = 0; valid && index < next->operand_count; index++)
      valid = note_constant(verifier, next->operands[index]);
  }
  return valid;
}
