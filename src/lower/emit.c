// Emits single instructions and op calls.
#include "lower/translator.h"
#include "opt/opt.h"

IrValue emit_binary(Translator *translator, IrOpcode opcode, IrValue left, IrValue right) {
  IrInstruction shape = {(uint8_t)opcode,
                         .flags = ir_is_float_binary(opcode) ? translator->builder.math_flags : 0,
                         .type = new_type(translator, left)};
  return opt_emit(&translator->builder, shape, (IrValue[]){left, right}, 2);
}

IrValue emit_cast(Translator *translator, IrOpcode opcode, IrValue value, IrType type) {
  if (new_type(translator, value) == type)
    return value;
  return opt_emit(&translator->builder, (IrInstruction){(uint8_t)opcode, .type = type}, &value, 1);
}

IrValue emit_compare(Translator *translator, IrPredicate predicate, IrValue left, IrValue right) {
  bool floats = predicate < IR_ICMP_EQ;
  IrInstruction shape = {floats ? IR_FCMP : IR_ICMP, .flags = floats ? translator->builder.math_flags : 0,
                         .type = IR_I1, .detail = predicate};
  return opt_emit(&translator->builder, shape, (IrValue[]){left, right}, 2);
}

IrValue emit_select(Translator *translator, IrValue condition, IrValue if_true, IrValue if_false) {
  IrInstruction shape = {IR_SELECT, .type = new_type(translator, if_true)};
  return opt_emit(&translator->builder, shape, (IrValue[]){condition, if_true, if_false}, 3);
}

IrValue emit_binary_with(Translator *translator, IrOpcode opcode, IrValue left, uint64_t right) {
  return emit_binary(translator, opcode, left,
                     ir_integer(translator->module, new_type(translator, left), right));
}

IrValue emit_compare_with(Translator *translator, IrPredicate predicate, IrValue left, uint64_t right) {
  return emit_compare(translator, predicate, left,
                      ir_integer(translator->module, new_type(translator, left), right));
}

IrValue emit_resize(Translator *translator, IrValue value, IrType type, bool is_signed) {
  bool narrows =
      ir_bit_width(translator->module, type) < ir_bit_width(translator->module, new_type(translator, value));
  return emit_cast(translator, narrows ? IR_TRUNC : is_signed ? IR_SEXT : IR_ZEXT, value, type);
}

IrValue emit_wrap(Translator *translator, IrValue value, IrType type) {
  if (lower_legal_type(translator->lowering, type) == type)
    return value;
  return emit_binary_with(translator, IR_AND, value,
                          low_bits(UINT64_MAX, ir_bit_width(translator->module, type)));
}

IrValue emit_signed(Translator *translator, IrValue value, IrType type) {
  IrType legal = lower_legal_type(translator->lowering, type);
  if (legal == type)
    return value;
  uint32_t spare = ir_bit_width(translator->module, legal) - ir_bit_width(translator->module, type);
  return emit_binary_with(translator, IR_ASHR, emit_binary_with(translator, IR_SHL, value, spare), spare);
}

static IrFunction *declare(Translator *translator, Op op, IrType overload, uint32_t count) {
  Lowering *lowering = translator->lowering;
  const OpInfo *info = op_info(op);
  if (op_first_shader_model(op) > lowering->model->shader_model)
    lower_fail(lowering, "the op %s needs shader model %u.%u, but the target is %u.%u", info->name,
               SHOW_VERSION(op_first_shader_model(op)), SHOW_VERSION(lowering->model->shader_model));
  else if (count != op_operand_count(op))
    lower_fail(lowering, "the op %s takes %u operands, not %u", info->name, (unsigned)op_operand_count(op),
               (unsigned)count);
  else if (*info->overloads && !op_overload_is_legal(translator->module, op, overload))
    lower_fail(lowering, "the op %s does not take %s", info->name,
               ir_type_text(translator->module, overload));
  return context_ok(lowering->context) ? op_declare(&lowering->ops, op, *info->overloads ? overload : IR_VOID)
                                       : nullptr;
}

IrValue emit_op(Translator *translator, Op op, IrType overload, const IrValue *arguments, uint32_t count) {
  IrModule *module = translator->module;
  IrValue operands[24];
  const IrFunction *function =
      count < COUNT_OF(operands) ? declare(translator, op, overload, count) : nullptr;
  if (!function)
    return lower_fail(translator->lowering, "the op %s cannot be called with these operands",
                      op_info(op)->name);
  const IrType *parameters = ir_type(module, function->symbol.type)->members + 1;
  operands[0] = ir_i32(module, op);
  for (uint32_t index = 0; index < count; index++) {
    IrValue argument = arguments[index] ? arguments[index] : ir_undef(module, parameters[index]);
    IrType type = new_type(translator, argument);
    if (type != parameters[index] && (ir_type_kind(module, type) != IR_TYPE_INTEGER ||
                                      ir_type_kind(module, parameters[index]) != IR_TYPE_INTEGER))
      return lower_fail(translator->lowering, "the op %s takes %s as its %.*s, not %s", op_info(op)->name,
                        ir_type_text(module, parameters[index]), SHOW(op_argument_name(op, index + 1)),
                        ir_type_text(module, type));
    operands[index + 1] =
        type == parameters[index] ? argument : emit_resize(translator, argument, parameters[index], false);
  }
  return ir_call(&translator->builder, function, operands, count + 1);
}
