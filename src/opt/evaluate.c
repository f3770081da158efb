#include "opt/evaluate.h"

#include "base/floats.h"

#include <math.h>

IrValue opt_not_a_number(IrModule *module, IrType type) {
  return ir_float(module, type, double_from_bits(UINT64_C(0x7FF8000000000000)));
}

// A double has over twice the digits of a float, so rounding to it first changes none of these results.
static IrValue evaluate_float(IrModule *module, unsigned opcode, IrType type, double left, double right) {
  double result = opcode == IR_FADD   ? left + right
                  : opcode == IR_FSUB ? left - right
                  : opcode == IR_FMUL ? left * right
                  : opcode == IR_FDIV ? left / right
                                      : fmod(left, right);
  return isnan(result) ? opt_not_a_number(module, type) : ir_float(module, type, result);
}

IrValue opt_evaluate_binary(IrModule *module, unsigned opcode, const IrConstant *left,
                            const IrConstant *right) {
  IrType type = left->type;
  if (ir_is_float_binary(opcode))
    return evaluate_float(module, opcode, type, ir_float_value(module, left), ir_float_value(module, right));
  uint64_t a = left->bits, b = right->bits, width = ir_bit_width(module, type), result;
  int64_t signed_a = ir_signed_value(module, left), signed_b = ir_signed_value(module, right);
  if ((opcode >= IR_UDIV && opcode <= IR_SREM && !b) || (opcode >= IR_SHL && opcode <= IR_ASHR && b >= width))
    return 0;
  switch (opcode) {
  case IR_ADD: result = a + b; break;
  case IR_SUB: result = a - b; break;
  case IR_MUL: result = a * b; break;
  case IR_UDIV: result = a / b; break;
  case IR_UREM: result = a % b; break;
  case IR_SDIV: result = signed_b == -1 ? 0 - a : (uint64_t)(signed_a / signed_b); break;
  case IR_SREM: result = signed_b == -1 ? 0 : (uint64_t)(signed_a % signed_b); break;
  case IR_SHL: result = a << b; break;
  case IR_LSHR: result = a >> b; break;
  case IR_ASHR: result = (uint64_t)sign_extend(a >> b, width - b); break;
  case IR_AND: result = a & b; break;
  case IR_OR: result = a | b; break;
  default: result = a ^ b; break;
  }
  return ir_integer(module, type, result);
}

static IrValue float_to_integer(IrModule *module, double value, IrType type, bool is_signed) {
  double whole = trunc(value), limit = ldexp(1, (int)ir_bit_width(module, type) - is_signed);
  if (!(whole < limit && whole >= (is_signed ? -limit : 0)))
    return 0;
  return ir_integer(module, type, is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole);
}

// Going through a double could round twice on the way to a float; a half is infinite long before that.
static IrValue integer_to_float(IrModule *module, uint64_t magnitude, bool negative, IrType type) {
  double value = type == IR_FLOAT ? (double)(float)magnitude : (double)magnitude;
  return ir_float(module, type, negative ? -value : value);
}

IrValue opt_evaluate_cast(IrModule *module, unsigned opcode, const IrConstant *value, IrType type) {
  uint32_t width = ir_bit_width(module, type), from = ir_bit_width(module, value->type);
  if (!width || width > 64)
    return 0;
  int64_t extended = ir_signed_value(module, value);
  switch (opcode) {
  case IR_TRUNC:
  case IR_ZEXT: return ir_integer(module, type, value->bits);
  case IR_SEXT: return ir_integer(module, type, (uint64_t)extended);
  case IR_FPTOUI:
  case IR_FPTOSI: return float_to_integer(module, ir_float_value(module, value), type, opcode == IR_FPTOSI);
  case IR_UITOFP: return integer_to_float(module, value->bits, false, type);
  case IR_SITOFP:
    return integer_to_float(module, extended < 0 ? 0 - (uint64_t)extended : (uint64_t)extended, extended < 0,
                            type);
  case IR_FPTRUNC:
  case IR_FPEXT: return ir_float_bits(module, type, float_convert(value->bits, from, width));
  case IR_BITCAST:
    return ir_type_kind(module, type) == IR_TYPE_FLOAT ? ir_float_bits(module, type, value->bits)
                                                       : ir_integer(module, type, value->bits);
  default: return 0;
  }
}

bool opt_evaluate_comparison(const IrModule *module, unsigned predicate, const IrConstant *left,
                             const IrConstant *right) {
  // A floating-point predicate is the set of outcomes for which it holds.
  enum { EQUAL = IR_FCMP_OEQ, GREATER = IR_FCMP_OGT, LESS = IR_FCMP_OLT, UNORDERED = IR_FCMP_UNO };
  static const uint8_t outcomes[] = {EQUAL,   GREATER | LESS,  GREATER, GREATER | EQUAL, LESS, LESS | EQUAL,
                                     GREATER, GREATER | EQUAL, LESS,    LESS | EQUAL};
  if (predicate < IR_ICMP_EQ) {
    double a = ir_float_value(module, left), b = ir_float_value(module, right);
    return predicate & (a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED);
  }
  bool less = predicate >= IR_ICMP_SGT ? ir_signed_value(module, left) < ir_signed_value(module, right)
                                       : left->bits < right->bits;
  return outcomes[predicate - IR_ICMP_EQ] & (less ? LESS : left->bits == right->bits ? EQUAL : GREATER);
}
