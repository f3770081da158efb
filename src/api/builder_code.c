// The builder's instructions on values, and its calls of ops.
#include "api/builder.h"
#include "model/handles.h"

enum { MOST_OP_ARGUMENTS = 32 };

static const char *opcode_name(uint32_t opcode) {
  return ir_opcode_name(opcode);
}

static const char *predicate_name(uint32_t predicate) {
  return ir_predicate_name(predicate);
}

static IrTypeKind scalar_kind(const dxk_builder *builder, IrType type) {
  return ir_type_kind(builder->module, ir_scalar_type(builder->module, type));
}

static uint16_t math_flags(const dxk_builder *builder) {
  return builder->precise ? 0 : IR_LEGACY_MATH_FLAGS;
}

void dxk_set_precise(dxk_builder *builder, bool precise) {
  if (builder_enter(builder, __func__))
    builder->precise = precise;
}

// Reads two operands that must be integers or floating-point numbers of one type, and gives that type.
static IrType read_pair(dxk_builder *builder, dxk_value left, dxk_value right, IrValue operands[2]) {
  operands[0] = builder_value(builder, left, "the left operand");
  IrType type = builder_type_of(builder, operands[0]);
  operands[1] = builder_typed(builder, right, type, "the right operand");
  if (!ir_bit_width(builder->module, ir_scalar_type(builder->module, type)))
    builder_misuse(builder, "the operands are not numbers, but have type %s",
                   ir_type_text(builder->module, type));
  return type;
}

dxk_value dxk_binary(dxk_builder *builder, const char *name, dxk_value left, dxk_value right) {
  if (!builder_enter_block(builder, __func__))
    return (dxk_value){};
  IrValue operands[2];
  IrInstruction shape = {.type = read_pair(builder, left, right, operands)};
  if (scalar_kind(builder, shape.type) == IR_TYPE_FLOAT) {
    shape.opcode = (uint8_t)builder_choose(builder, name, opcode_name, IR_FADD, IR_FREM + 1,
                                           "the operator on floating-point numbers");
    shape.flags = math_flags(builder);
  } else {
    shape.opcode =
        (uint8_t)builder_choose(builder, name, opcode_name, IR_ADD, IR_FADD, "the operator on integers");
  }
  return builder_publish(builder, ir_emit(&builder->code, shape, operands, 2));
}

dxk_value dxk_compare(dxk_builder *builder, const char *predicate, dxk_value left, dxk_value right) {
  if (!builder_enter_block(builder, __func__))
    return (dxk_value){};
  IrValue operands[2];
  bool floats = scalar_kind(builder, read_pair(builder, left, right, operands)) == IR_TYPE_FLOAT;
  uint32_t number = floats ? builder_choose(builder, predicate, predicate_name, IR_FCMP_OEQ, IR_FCMP_TRUE,
                                            "the predicate on floating-point numbers")
                           : builder_choose(builder, predicate, predicate_name, IR_ICMP_EQ, IR_ICMP_SLE + 1,
                                            "the predicate on integers");
  builder->code.math_flags = math_flags(builder);
  return builder_publish(builder, ir_compare(&builder->code, (IrPredicate)number, operands[0], operands[1]));
}

static bool cast_fits(const dxk_builder *builder, uint32_t opcode, IrType from, IrType to) {
  const IrModule *module = builder->module;
  uint32_t from_bits = ir_bit_width(module, ir_scalar_type(module, from));
  uint32_t to_bits = ir_bit_width(module, ir_scalar_type(module, to));
  bool from_float = scalar_kind(builder, from) == IR_TYPE_FLOAT;
  bool to_float = scalar_kind(builder, to) == IR_TYPE_FLOAT;
  if (!from_bits || !to_bits || ir_lane_count(module, from) != ir_lane_count(module, to))
    return false;
  switch (opcode) {
  case IR_TRUNC: return !from_float && !to_float && from_bits > to_bits;
  case IR_ZEXT:
  case IR_SEXT: return !from_float && !to_float && from_bits < to_bits;
  case IR_FPTRUNC: return from_float && to_float && from_bits > to_bits;
  case IR_FPEXT: return from_float && to_float && from_bits < to_bits;
  case IR_FPTOUI:
  case IR_FPTOSI: return from_float && !to_float;
  case IR_UITOFP:
  case IR_SITOFP: return !from_float && to_float;
  default: return from_bits == to_bits;
  }
}

static const char *cast_name(uint32_t opcode) {
  return opcode == IR_PTRTOINT || opcode == IR_INTTOPTR ? nullptr : ir_opcode_name(opcode);
}

dxk_value dxk_cast(dxk_builder *builder, const char *name, dxk_value value, dxk_type type) {
  if (!builder_enter_block(builder, __func__))
    return (dxk_value){};
  uint32_t opcode = builder_choose(builder, name, cast_name, IR_TRUNC, IR_ADDRSPACECAST, "the cast");
  IrValue known = builder_value(builder, value, "the value");
  IrType from = builder_type_of(builder, known);
  IrType to = builder_type(builder, type, "the type");
  if (!cast_fits(builder, opcode, from, to))
    builder_misuse(builder, "%s does not turn %s into %s", ir_opcode_name(opcode),
                   ir_type_text(builder->module, from), ir_type_text(builder->module, to));
  return builder_publish(
      builder, ir_emit(&builder->code, (IrInstruction){.opcode = (uint8_t)opcode, .type = to}, &known, 1));
}

dxk_value dxk_select(dxk_builder *builder, dxk_value condition, dxk_value if_true, dxk_value if_false) {
  if (!builder_enter_block(builder, __func__))
    return (dxk_value){};
  IrValue operands[3];
  IrType type = read_pair(builder, if_true, if_false, operands + 1);
  operands[0] = builder_value(builder, condition, "the condition");
  if (builder_type_of(builder, operands[0]) != IR_I1)
    builder_typed(builder, condition, ir_shaped_like(builder->module, IR_I1, type), "the condition");
  return builder_publish(
      builder, ir_emit(&builder->code, (IrInstruction){.opcode = IR_SELECT, .type = type}, operands, 3));
}

// The type of a part of a vector or, if `structs`, of a struct.
static IrType part_type(dxk_builder *builder, IrValue whole, uint32_t index, bool structs) {
  IrType type = builder_type_of(builder, whole);
  const IrTypeInfo *info = ir_type(builder->module, type);
  if ((info->kind == IR_TYPE_VECTOR || (structs && info->kind == IR_TYPE_STRUCT)) && index < info->count)
    return ir_member_type(builder->module, type, index);
  builder_misuse(builder, "a value of type %s has no %s %u", ir_type_text(builder->module, type),
                 structs ? "part" : "element", index);
  return 0;
}

dxk_value dxk_extract(dxk_builder *builder, dxk_value value, uint32_t index) {
  IrValue whole = builder_enter_block(builder, __func__) ? builder_value(builder, value, "the value") : 0;
  IrType type = whole ? part_type(builder, whole, index, true) : 0;
  if (!type)
    return (dxk_value){};
  if (ir_type_kind(builder->module, builder_type_of(builder, whole)) == IR_TYPE_STRUCT)
    return builder_publish(builder, ir_extract_value(&builder->code, whole, index));
  IrValue operands[] = {whole, ir_i32(builder->module, index)};
  return builder_publish(
      builder,
      ir_emit(&builder->code, (IrInstruction){.opcode = IR_EXTRACTELEMENT, .type = type}, operands, 2));
}

dxk_value dxk_insert(dxk_builder *builder, dxk_value vector, uint32_t index, dxk_value element) {
  IrValue whole = builder_enter_block(builder, __func__) ? builder_value(builder, vector, "the vector") : 0;
  IrType type = whole ? part_type(builder, whole, index, false) : 0;
  if (!type)
    return (dxk_value){};
  IrValue operands[] = {whole, builder_typed(builder, element, type, "the element"),
                        ir_i32(builder->module, index)};
  IrInstruction shape = {.opcode = IR_INSERTELEMENT, .type = builder_type_of(builder, whole)};
  return builder_publish(builder, ir_emit(&builder->code, shape, operands, 3));
}

static IrFunction *declare(dxk_builder *builder, Op op, IrType overload) {
  if (op_first_shader_model(op) > builder->model.shader_model)
    builder_misuse(builder, "the op %s needs shader model %u.%u", op_info(op)->name,
                   SHOW_VERSION(op_first_shader_model(op)));
  return builder_ok(builder) ? op_declare(&builder->ops, op, overload) : nullptr;
}

IrValue builder_call_op(dxk_builder *builder, Op op, IrType overload, IrValue *arguments) {
  IrModule *module = builder->module;
  const IrFunction *function = declare(builder, op, overload);
  if (!function)
    return 0;
  arguments[0] = ir_i32(module, op);
  IrValue call = ir_call(&builder->code, function, arguments, op_operand_count(op) + 1);
  if (builder->precise && scalar_kind(builder, overload) == IR_TYPE_FLOAT)
    model_mark(&builder->code, call, STRING("dx.precise"));
  return call;
}

static Op find_op(dxk_builder *builder, String name) {
  uint32_t known = string_map_get(&builder->op_names, name);
  Op op = known ? (Op)(known - 1) : op_find(name);
  if (op == OP_NONE || op_is(op, OP_IS_RESERVED))
    builder_misuse(builder, "there is no op '%.*s'", SHOW(name));
  else if (!known)
    string_map_set(&builder->context, &builder->op_names, arena_string(&builder->context.arena, name),
                   op + 1U);
  return op;
}

// An op on a struct is overloaded on the pointer to it, whose address space is that of its operand.
static IrType find_overload(dxk_builder *builder, Op op, dxk_type type, const dxk_value *operands) {
  const OpInfo *info = op_info(op);
  IrType overload = type == DXK_VOID ? IR_VOID : builder_type(builder, type, "the overload");
  if (ir_type_kind(builder->module, overload) == IR_TYPE_STRUCT && strchr(info->overloads, 'u')) {
    const char *letter = strchr(info->signature + 1, 'o');
    uint32_t space = op == OP_GET_NODE_RECORD_PTR ? ADDRESS_SPACE_NODE_RECORD : ADDRESS_SPACE_DEFAULT;
    IrType given =
        letter ? builder_type_of(builder,
                                 builder_value(builder, operands[letter - info->signature - 1], "an operand"))
               : 0;
    if (ir_type_kind(builder->module, given) == IR_TYPE_POINTER)
      space = (uint32_t)ir_type(builder->module, given)->count;
    overload = ir_pointer_type(builder->module, overload, space);
  }
  if (*info->overloads ? !op_overload_is_legal(builder->module, op, overload) : overload != IR_VOID)
    builder_misuse(builder, "%s has no overload for %s", info->name, ir_type_text(builder->module, overload));
  return overload;
}

static IrValue op_operand(dxk_builder *builder, Op op, uint32_t position, dxk_value operand, IrType type) {
  IrValue value = builder_value(builder, operand, "an operand");
  const IrConstant *constant = ir_constant(builder->module, value);
  if (!value || builder_type_of(builder, value) == type)
    return value;
  if (constant->kind == IR_CONSTANT_UNDEF && constant->type == IR_VOID)
    return ir_undef(builder->module, type);
  if (constant->kind == IR_CONSTANT_INTEGER && ir_type_kind(builder->module, type) == IR_TYPE_INTEGER)
    return builder_integer(builder, type,
                           constant->type == IR_I1 ? (int64_t)constant->bits
                                                   : ir_signed_value(builder->module, constant));
  String name = op_argument_name(op, position);
  return builder_typed(
      builder, operand, type,
      arena_format(&builder->context.arena, "the operand %.*s of %s", SHOW(name), op_info(op)->name).data);
}

dxk_value dxk_op(dxk_builder *builder, const char *name, dxk_type overload, const dxk_value *operands,
                 size_t count) {
  if (!builder_enter_block(builder, __func__) || !builder_list(builder, operands, count, "operands"))
    return (dxk_value){};
  Op op = find_op(builder, string_from(name));
  if (builder_ok(builder) && (count != op_operand_count(op) || count >= MOST_OP_ARGUMENTS))
    builder_misuse(builder, "%s takes %u operands (%s), not %u", op_info(op)->name, op_operand_count(op),
                   op_info(op)->operand_names, (uint32_t)count);
  IrType type = builder_ok(builder) ? find_overload(builder, op, overload, operands) : 0;
  const IrFunction *function = declare(builder, op, type);
  if (!function)
    return (dxk_value){};
  const IrType *parameters = ir_type(builder->module, function->symbol.type)->members;
  IrValue arguments[MOST_OP_ARGUMENTS];
  for (uint32_t position = 1; position <= count; position++)
    arguments[position] = op_operand(builder, op, position, operands[position - 1], parameters[position]);
  return builder_publish(builder, builder_call_op(builder, op, type, arguments));
}
