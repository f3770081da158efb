// Expands the integer intrinsics that have no op of their own. `type` is the old type, which may be narrower
// than the values that hold it; the caller wraps the result.
#include "lower/translator.h"

static uint32_t width_of(const Translator *translator, IrType type) {
  return ir_bit_width(translator->module, type);
}

static IrValue integer_like(Translator *translator, IrValue value, uint64_t bits) {
  return ir_integer(translator->module, new_type(translator, value), bits);
}

static IrValue at_least_32_bits(Translator *translator, IrValue value, bool is_signed) {
  return width_of(translator, new_type(translator, value)) < 32
             ? emit_resize(translator, value, IR_I32, is_signed)
             : value;
}

IrValue expand_first(Translator *, const IrValue *arguments, IrType, uint32_t) {
  return arguments[0];
}

IrValue expand_abs(Translator *translator, const IrValue *arguments, IrType, uint32_t) {
  IrValue negated = emit_binary(translator, IR_SUB, integer_like(translator, arguments[0], 0), arguments[0]);
  return EMIT_OP(translator, OP_IMAX, new_type(translator, negated), arguments[0], negated);
}

// One if the right is greater by `less`, minus one if the left is.
static IrValue order_of(Translator *translator, IrPredicate less, IrValue left, IrValue right) {
  IrValue above = emit_resize(translator, emit_compare(translator, less, left, right), IR_I32, false);
  return emit_binary(translator, IR_SUB, above,
                     emit_resize(translator, emit_compare(translator, less, right, left), IR_I32, false));
}

IrValue expand_sign(Translator *translator, const IrValue *arguments, IrType type, uint32_t) {
  IrPredicate less = ir_type_kind(translator->module, type) == IR_TYPE_FLOAT ? IR_FCMP_OLT : IR_ICMP_SLT;
  return order_of(translator, less, ir_null(translator->module, new_type(translator, arguments[0])),
                  arguments[0]);
}

IrValue expand_three_way(Translator *translator, const IrValue *arguments, IrType, uint32_t less) {
  IrType result = lower_legal_type(translator->lowering,
                                   ir_scalar_type(translator->module, translator->instruction->type));
  if (ir_type_kind(translator->module, result) != IR_TYPE_INTEGER)
    return lower_fail(translator->lowering, "a three-way comparison gives an integer");
  return emit_resize(translator, order_of(translator, less, arguments[1], arguments[0]), result, true);
}

// Each maximum op has its minimum as the next opcode.
IrValue expand_clamp(Translator *translator, const IrValue *arguments, IrType type, uint32_t maximum) {
  type = lower_legal_type(translator->lowering, type);
  return EMIT_OP(translator, maximum + 1, type, emit_op(translator, maximum, type, arguments, 2),
                 arguments[2]);
}

// The ops that search from the top count from the top, and all of them give -1 when they find nothing.
IrValue expand_find_bit(Translator *translator, const IrValue *arguments, IrType type, uint32_t op) {
  IrValue value = arguments[0];
  uint32_t spare = width_of(translator, new_type(translator, value)) - width_of(translator, type);
  IrValue found = EMIT_OP(translator, op, new_type(translator, value), value);
  if (!spare || op == OP_FIRSTBIT_LO)
    return found;
  IrValue nothing = emit_compare_with(translator, IR_ICMP_SLT, found, 0);
  return emit_select(translator, nothing, found, emit_binary_with(translator, IR_SUB, found, spare));
}

IrValue expand_count(Translator *translator, const IrValue *arguments, IrType type, uint32_t op) {
  IrValue value = at_least_32_bits(translator, arguments[0], false);
  uint32_t held = width_of(translator, new_type(translator, value)), width = width_of(translator, type);
  IrValue count = EMIT_OP(translator, op, new_type(translator, value), value);
  if (op != OP_COUNTBITS && ir_is_null(translator->module, arguments[1]))
    count = EMIT_OP(translator, OP_UMIN, IR_I32, count,
                    ir_i32(translator->module, op == OP_FIRSTBIT_HI ? held : width));
  if (op == OP_FIRSTBIT_HI)
    count = emit_binary_with(translator, IR_SUB, count, held - width);
  return emit_resize(translator, count, new_type(translator, arguments[0]), false);
}

IrValue expand_reverse(Translator *translator, const IrValue *arguments, IrType type, uint32_t) {
  IrType held = new_type(translator, arguments[0]);
  return emit_binary_with(translator, IR_LSHR, EMIT_OP(translator, OP_BFREV, held, arguments[0]),
                          width_of(translator, held) - width_of(translator, type));
}

IrValue expand_swap_bytes(Translator *translator, const IrValue *arguments, IrType type, uint32_t) {
  Piece whole = {arguments[0], type, 0}, bytes[8];
  uint32_t count = width_of(translator, type) / 8;
  for (uint32_t index = 0; index < count; index++)
    bytes[index] =
        (Piece){gather_bits(translator, &whole, 1, 8 * index, IR_I8), IR_I8, 8 * (count - 1 - index)};
  return gather_bits(translator, bytes, count, 0, type);
}

// The far operand is shifted in two steps, so that no shift is by the whole width.
IrValue expand_funnel(Translator *translator, const IrValue *arguments, IrType type, uint32_t opcode) {
  uint32_t width = width_of(translator, type);
  bool left = opcode == IR_SHL;
  IrOpcode opposite = left ? IR_LSHR : IR_SHL;
  IrValue amount = count_bits(width) == 1 ? emit_binary_with(translator, IR_AND, arguments[2], width - 1)
                                          : emit_binary_with(translator, IR_UREM, arguments[2], width);
  IrValue near = emit_binary(translator, opcode, arguments[!left], amount), far;
  uint64_t constant = 0;
  if (ir_as_integer(translator->module, amount, &constant) && constant) {
    far = emit_binary_with(translator, opposite, arguments[left], width - constant);
  } else {
    IrValue rest = emit_binary(translator, IR_SUB, integer_like(translator, amount, width - 1), amount);
    far = emit_binary(translator, opposite, emit_binary_with(translator, opposite, arguments[left], 1), rest);
  }
  return emit_binary(translator, IR_OR, near, far);
}

// Dividing the product by one factor gives the other unless it overflowed. That needs no wider type, but must
// not divide by 0, nor the most negative number by -1.
static IrValue product_overflows(Translator *translator, IrValue left, IrValue right, IrValue product,
                                 IrType type, bool is_signed) {
  IrValue trivial = emit_compare_with(translator, IR_ICMP_EQ, left, 0),
          special = ir_bool(translator->module, false);
  if (is_signed) {
    uint64_t sign_bit = low_bits(UINT64_MAX, width_of(translator, type)) / 2 + 1;
    IrValue lowest = emit_compare_with(translator, IR_ICMP_EQ, right, sign_bit);
    left = emit_signed(translator, left, type);
    right = emit_signed(translator, right, type);
    product = emit_signed(translator, product, type);
    IrValue negates = emit_compare_with(translator, IR_ICMP_EQ, left, UINT64_MAX);
    special = emit_binary(translator, IR_AND, negates, lowest);
    trivial = emit_binary(translator, IR_OR, trivial, negates);
  }
  IrValue divisor = emit_select(translator, trivial, integer_like(translator, left, 1), left);
  IrValue differs =
      emit_compare(translator, IR_ICMP_NE,
                   emit_binary(translator, is_signed ? IR_SDIV : IR_UDIV, product, divisor), right);
  return emit_select(translator, trivial, special, differs);
}

// Stores the wrapped result, and returns whether it overflowed.
static IrValue checked(Translator *translator, const IrValue *operands, IrType type, uint32_t detail,
                       IrValue *result) {
  IrOpcode opcode = detail / 2;
  IrValue left = operands[0], right = operands[1];
  *result = emit_wrap(translator, emit_binary(translator, opcode, left, right), type);
  if (opcode == IR_MUL)
    return product_overflows(translator, left, right, *result, type, detail % 2);
  if (detail % 2 == 0)
    return opcode == IR_ADD ? emit_compare(translator, IR_ICMP_ULT, *result, left)
                            : emit_compare(translator, IR_ICMP_ULT, left, right);
  IrValue changed = emit_binary(translator, IR_XOR, left, *result);
  IrValue could = emit_binary(translator, IR_XOR, right, opcode == IR_ADD ? *result : left);
  return emit_compare_with(translator, IR_ICMP_SLT,
                           emit_signed(translator, emit_binary(translator, IR_AND, changed, could), type), 0);
}

IrValue expand_saturating(Translator *translator, const IrValue *arguments, IrType type, uint32_t detail) {
  IrValue result, overflows = checked(translator, arguments, type, detail, &result);
  uint64_t ones = low_bits(UINT64_MAX, width_of(translator, type));
  IrValue bound = integer_like(translator, result, detail / 2 == IR_ADD ? ones : 0);
  // The largest signed value plus the left operand's sign bit is the bound on that side.
  if (detail % 2)
    bound = emit_binary_with(
        translator, IR_ADD,
        emit_binary_with(translator, IR_LSHR, arguments[0], width_of(translator, type) - 1), ones / 2);
  return emit_select(translator, overflows, bound, result);
}

void expand_overflow(Translator *translator, const IrValue *old_arguments, IrValue *results,
                     uint32_t detail) {
  Lanes left = lanes_of(translator, old_arguments[0]), right = lanes_of(translator, old_arguments[1]);
  IrType type = ir_scalar_type(translator->module, old_type(translator, old_arguments[0]));
  for (uint32_t lane = 0; lane < left.count; lane++)
    results[left.count + lane] = checked(translator, (IrValue[]){left.items[lane], lane_at(right, lane)},
                                         type, detail, &results[lane]);
}
