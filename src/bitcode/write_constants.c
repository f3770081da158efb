// Blocks of constants.
#include "bitcode/writer.h"

uint32_t bitcode_binary_code(unsigned opcode) {
  uint32_t code = 0;
  while (code + 1 < BINARY_CODE_COUNT && bitcode_binary_opcodes[code][ir_is_float_binary(opcode)] != opcode)
    code++;
  return code;
}

uint32_t bitcode_operator_flags(unsigned opcode, unsigned flags) {
  return ir_is_float_binary(opcode) || opcode == IR_FCMP ? flags & IR_LEGACY_MATH_FLAGS
                                                         : flags >> OPERATOR_FLAG_SHIFT & 3;
}

static void add_value(Writer *writer, IrValue constant) {
  sink_add(&writer->sink, bitcode_constant_number(writer, constant));
}

static void add_typed(Writer *writer, IrValue constant) {
  bitcode_add_type(writer, ir_constant(writer->module, constant)->type);
  add_value(writer, constant);
}

// Each of these adds a constant's operands and gives its record's code.
static uint32_t describe_integer(Writer *writer, const IrConstant *constant) {
  int64_t number = ir_signed_value(writer->module, constant);
  uint64_t width = ir_type(writer->module, constant->type)->count;
  sink_add(&writer->sink, signed_to_record(number));
  for (uint64_t bit = 64; number < 0 && bit < width; bit += 64)
    sink_add(&writer->sink, signed_to_record((int64_t)low_bits(UINT64_MAX, width - bit)));
  return width > 64 ? CONSTANTS_WIDE_INTEGER : CONSTANTS_INTEGER;
}

static uint32_t describe_data(Writer *writer, const IrConstant *constant) {
  const IrModule *module = writer->module;
  const IrTypeInfo *type = ir_type(module, constant->type);
  uint32_t count = constant->operand_count, zeros = 0;
  for (uint32_t index = 0; index < count; index++)
    zeros += ir_is_null(module, constant->operands[index]);
  bool is_string = type->kind == IR_TYPE_ARRAY && type->element == IR_I8;
  bool is_terminated = is_string && zeros == 1 && ir_is_null(module, constant->operands[count - 1]);
  for (uint32_t index = 0; index < count - is_terminated; index++)
    sink_add(&writer->sink, ir_constant(module, constant->operands[index])->bits);
  return is_terminated ? CONSTANTS_C_STRING : is_string ? CONSTANTS_STRING : CONSTANTS_DATA;
}

static uint32_t describe_operator(Writer *writer, const IrConstant *constant) {
  Sink *sink = &writer->sink;
  if (ir_is_cast(constant->opcode)) {
    sink_add(sink, constant->opcode - IR_TRUNC);
    add_typed(writer, constant->operands[0]);
    return CONSTANTS_CAST;
  }
  if (!ir_is_binary(constant->opcode))
    return context_fail(writer->context, DXK_UNSUPPORTED,
                        "cannot write a constant %s as the bitcode of LLVM 3.7",
                        ir_opcode_name(constant->opcode));
  sink_add(sink, bitcode_binary_code(constant->opcode));
  add_value(writer, constant->operands[0]);
  add_value(writer, constant->operands[1]);
  if (bitcode_operator_flags(constant->opcode, constant->flags))
    sink_add(sink, bitcode_operator_flags(constant->opcode, constant->flags));
  return CONSTANTS_BINARY;
}

static void add_values(Writer *writer, const IrConstant *constant, uint32_t count) {
  for (uint32_t index = 0; index < count; index++)
    add_value(writer, constant->operands[index]);
}

static uint32_t describe_expression(Writer *writer, const IrConstant *constant) {
  const IrValue *operands = constant->operands;
  IrType first = ir_constant(writer->module, operands[0])->type;
  switch (constant->opcode) {
  case IR_GEP:
    bitcode_add_type(writer, constant->detail);
    for (uint32_t index = 0; index < constant->operand_count; index++)
      add_typed(writer, operands[index]);
    return constant->flags & IR_IN_BOUNDS ? CONSTANTS_IN_BOUNDS_GEP : CONSTANTS_GEP;
  case IR_SELECT: add_values(writer, constant, 3); return CONSTANTS_SELECT;
  case IR_EXTRACTELEMENT:
    add_typed(writer, operands[0]);
    add_typed(writer, operands[1]);
    return CONSTANTS_EXTRACTELEMENT;
  case IR_INSERTELEMENT:
    add_values(writer, constant, 2);
    add_typed(writer, operands[2]);
    return CONSTANTS_INSERTELEMENT;
  case IR_SHUFFLEVECTOR:
    if (first != constant->type)
      bitcode_add_type(writer, first);
    add_values(writer, constant, 3);
    return first != constant->type ? CONSTANTS_RESIZING_SHUFFLE : CONSTANTS_SHUFFLE;
  case IR_ICMP:
  case IR_FCMP:
    bitcode_add_type(writer, first);
    add_values(writer, constant, 2);
    sink_add(&writer->sink, constant->detail);
    return CONSTANTS_COMPARE;
  default: return describe_operator(writer, constant);
  }
}

static uint32_t describe_constant(Writer *writer, IrValue value) {
  const IrConstant *constant = ir_constant(writer->module, value);
  if (ir_is_null(writer->module, value))
    return CONSTANTS_NULL;
  switch (constant->kind) {
  case IR_CONSTANT_INTEGER: return describe_integer(writer, constant);
  case IR_CONSTANT_FLOAT: sink_add(&writer->sink, constant->bits); return CONSTANTS_FLOAT;
  case IR_CONSTANT_EXPRESSION: return describe_expression(writer, constant);
  case IR_CONSTANT_AGGREGATE:
    if (bitcode_is_data(writer->module, constant))
      return describe_data(writer, constant);
    add_values(writer, constant, constant->operand_count);
    return CONSTANTS_AGGREGATE;
  default: return CONSTANTS_UNDEF;
  }
}

void bitcode_write_constants(Writer *writer, uint32_t first, Style style) {
  const IdVector *ids = &writer->constants.ids;
  if (first == ids->count)
    return;
  bitcode_enter(writer, style);
  IrType type = IR_NO_TYPE;
  for (uint32_t position = first; position < ids->count; position++) {
    IrValue value = ir_tagged(IR_TAG_CONSTANT, ids->items[position]);
    if (ir_constant(writer->module, value)->type != type) {
      type = ir_constant(writer->module, value)->type;
      bitcode_add_type(writer, type);
      sink_record(&writer->sink, CONSTANTS_SET_TYPE);
    }
    sink_record(&writer->sink, describe_constant(writer, value));
  }
  sink_leave(&writer->sink);
}
