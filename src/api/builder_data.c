// The builder's types, constants, variables and the instructions on memory.
#include "api/builder.h"

static dxk_type publish_type(dxk_builder *builder, IrType type) {
  return builder_ok(builder) && VECTOR_PUSH(&builder->context, &builder->types, type)
             ? builder->types.count - 1
             : DXK_VOID;
}

dxk_type dxk_array_type(dxk_builder *builder, dxk_type element, uint32_t count) {
  if (!builder_enter(builder, __func__))
    return DXK_VOID;
  IrType known = builder_type(builder, element, "the element");
  if (!count)
    builder_misuse(builder, "an array needs an element at least");
  return publish_type(builder, ir_array_type(builder->module, known, count));
}

dxk_type dxk_vector_type(dxk_builder *builder, dxk_type element, uint32_t count) {
  if (!builder_enter(builder, __func__) || !WITHIN_LIMIT(&builder->context, VECTOR_LENGTH, count))
    return DXK_VOID;
  IrType known = builder_type(builder, element, "the element");
  if (!count || !ir_bit_width(builder->module, known))
    builder_misuse(builder, "a vector is one scalar or more");
  return publish_type(builder, ir_vector_type(builder->module, known, count));
}

dxk_type dxk_struct_type(dxk_builder *builder, const char *name, const dxk_type *members, size_t count) {
  if (!builder_enter(builder, __func__) || !builder_list(builder, members, count, "members"))
    return DXK_VOID;
  IrType *known = NEW(&builder->context, IrType, count);
  for (size_t index = 0; known && index < count; index++)
    known[index] = builder_type(builder, members[index], "a member");
  String own_name = builder_name(builder, name);
  if (!builder_ok(builder))
    return DXK_VOID;
  IrType type = ir_identified_struct(builder->module,
                                     arena_format(&builder->context.arena, "struct.%s", own_name.data));
  ir_define_struct(builder->module, type, known, (uint32_t)count, false);
  return publish_type(builder, type);
}

IrValue builder_integer(dxk_builder *builder, IrType type, int64_t number) {
  uint32_t width = ir_bit_width(builder->module, type);
  if (ir_type_kind(builder->module, type) == IR_TYPE_INTEGER &&
      (sign_extend((uint64_t)number, width) == number ||
       low_bits((uint64_t)number, width) == (uint64_t)number))
    return ir_integer(builder->module, type, (uint64_t)number);
  builder_misuse(builder, "the integer %lld is not a value of type %s", (long long)number,
                 ir_type_text(builder->module, type));
  return 0;
}

dxk_value dxk_int(dxk_builder *builder, dxk_type type, int64_t number) {
  if (!builder_enter(builder, __func__))
    return (dxk_value){};
  return builder_publish(builder, builder_integer(builder, builder_type(builder, type, "the type"), number));
}

dxk_value dxk_float(dxk_builder *builder, dxk_type type, double number) {
  if (!builder_enter(builder, __func__) || !((type >= DXK_F16 && type <= DXK_F64) ||
                                             builder_misuse(builder, "the type is not a floating-point one")))
    return (dxk_value){};
  return builder_publish(builder, ir_float(builder->module, builder->types.items[type], number));
}

dxk_value dxk_undef(dxk_builder *builder, dxk_type type) {
  if (!builder_enter(builder, __func__))
    return (dxk_value){};
  IrType known = type == DXK_VOID ? IR_VOID : builder_type(builder, type, "the type");
  return builder_publish(builder, ir_undef(builder->module, known));
}

static const char struct_letters[] = "ABIJ";

static const char *op_struct_name(uint32_t number) {
  return op_letter_text(struct_letters[number]) + strlen("%dx.types.");
}

dxk_value dxk_op_struct(dxk_builder *builder, const char *name, const uint32_t *members, size_t count) {
  if (!builder_enter(builder, __func__) || !builder_list(builder, members, count, "members"))
    return (dxk_value){};
  uint32_t number = builder_choose(builder, name, op_struct_name, 0, sizeof struct_letters - 1, "the struct");
  IrType type = op_letter_type(&builder->ops, struct_letters[number], IR_VOID);
  const IrTypeInfo *info = ir_type(builder->module, type);
  IrValue values[4] = {};
  if (count != info->count)
    builder_misuse(builder, "%s has %u members, not %u", op_struct_name(number), (uint32_t)info->count,
                   (uint32_t)count);
  for (size_t index = 0; index < MINIMUM(count, COUNT_OF(values)) && builder_ok(builder); index++)
    values[index] = builder_integer(builder, info->members[index], members[index]);
  return builder_publish(
      builder, builder_ok(builder) ? ir_aggregate(builder->module, type, values, (uint32_t)count) : 0);
}

uint8_t builder_alignment(dxk_builder *builder, IrType type) {
  return (uint8_t)bit_length(ir_layout_of(&builder->layout, type).alignment);
}

static IrGlobal *add_global(dxk_builder *builder, const char *name, IrType type, uint32_t address_space) {
  String own_name = builder_name(builder, name);
  IrGlobal *global =
      builder_ok(builder) ? ir_add_global(builder->module, own_name, type, address_space) : nullptr;
  if (global) {
    global->symbol.linkage = IR_INTERNAL;
    global->symbol.alignment = builder_alignment(builder, type);
    global->initializer = ir_undef(builder->module, type);
  }
  return global;
}

dxk_value dxk_add_variable(dxk_builder *builder, dxk_storage storage, const char *name, dxk_type type) {
  if (!(storage == DXK_LOCAL ? builder_enter_block : builder_enter)(builder, __func__))
    return (dxk_value){};
  IrType known = builder_type(builder, type, "the type");
  if (storage == DXK_LOCAL) {
    builder->has_locals = true;
    return builder_publish(builder, ir_alloca(&builder->code, known, builder_alignment(builder, known)));
  }
  if (storage != DXK_STATIC && storage != DXK_GROUP_SHARED)
    builder_misuse(builder, "there is no storage %d", (int)storage);
  IrGlobal *global = add_global(builder, name, known,
                                storage == DXK_STATIC ? ADDRESS_SPACE_DEFAULT : ADDRESS_SPACE_GROUP_SHARED);
  return builder_publish(builder, global ? global->symbol.value : 0);
}

dxk_value dxk_add_table(dxk_builder *builder, const char *name, const dxk_value *constants, size_t count) {
  if (!builder_enter(builder, __func__) || !builder_list(builder, constants, count, "constants") ||
      !(count || builder_misuse(builder, "a table needs a constant at least")))
    return (dxk_value){};
  IrModule *module = builder->module;
  IrType element = builder_type_of(builder, builder_value(builder, constants[0], "a constant"));
  IrValue *values = NEW(&builder->context, IrValue, count);
  for (size_t index = 0; values && index < count && builder_ok(builder); index++) {
    values[index] = builder_typed(builder, constants[index], element, "each constant");
    if (!ir_is_constant(values[index]) || !ir_bit_width(module, element))
      builder_misuse(builder, "entry %u of the table is not a scalar constant", (uint32_t)index);
  }
  IrGlobal *global = add_global(builder, name, ir_array_type(module, element, count), ADDRESS_SPACE_DEFAULT);
  if (!global)
    return (dxk_value){};
  global->is_constant = true;
  global->initializer = ir_aggregate(module, global->symbol.type, values, (uint32_t)count);
  return builder_publish(builder, global->symbol.value);
}

// Starts a call on memory, and gives the type that the pointer points to, or 0.
static IrType enter_memory(dxk_builder *builder, const char *call, dxk_value pointer, IrValue *known) {
  if (!builder_enter_block(builder, call))
    return 0;
  *known = builder_value(builder, pointer, "the pointer");
  IrType type = builder_type_of(builder, *known);
  if (ir_type_kind(builder->module, type) == IR_TYPE_POINTER)
    return ir_type(builder->module, type)->element;
  builder_misuse(builder, "a pointer is needed, not a value of type %s", ir_type_text(builder->module, type));
  return 0;
}

dxk_value dxk_address(dxk_builder *builder, dxk_value pointer, dxk_value index) {
  IrValue operands[3] = {};
  IrType type = enter_memory(builder, __func__, pointer, &operands[0]);
  if (!type || !(operands[2] = builder_typed(builder, index, IR_I32, "the index")))
    return (dxk_value){};
  const IrTypeInfo *info = ir_type(builder->module, type);
  uint64_t position = 0;
  bool constant = ir_as_integer(builder->module, operands[2], &position);
  if (!ir_is_composite(builder->module, type) ||
      (constant ? position >= info->count : info->kind == IR_TYPE_STRUCT)) {
    builder_misuse(builder, "the index names no part of %s", ir_type_text(builder->module, type));
    return (dxk_value){};
  }
  operands[1] = ir_i32(builder->module, 0);
  return builder_publish(builder, ir_gep(&builder->code, type, operands, COUNT_OF(operands), IR_IN_BOUNDS));
}

dxk_value dxk_load(dxk_builder *builder, dxk_value pointer) {
  IrValue known = 0;
  IrType type = enter_memory(builder, __func__, pointer, &known);
  return type ? builder_publish(builder,
                                ir_load(&builder->code, type, known, builder_alignment(builder, type)))
              : (dxk_value){};
}

void dxk_store(dxk_builder *builder, dxk_value pointer, dxk_value value) {
  IrValue known = 0;
  IrType type = enter_memory(builder, __func__, pointer, &known);
  IrValue stored = type ? builder_typed(builder, value, type, "the value") : 0;
  if (stored)
    ir_store(&builder->code, known, stored, builder_alignment(builder, type));
}

static IrInstruction atomic_shape(dxk_builder *builder, IrOpcode opcode, IrType type, uint32_t detail) {
  if (type != IR_I32 && type != IR_I64)
    builder_misuse(builder, "atomics work on i32 and i64, not on %s", ir_type_text(builder->module, type));
  return (IrInstruction){
      .opcode = (uint8_t)opcode, .flags = IR_SEQ_CST << IR_ORDERING_SHIFT, .type = type, .detail = detail};
}

static const char *atomic_name(uint32_t operation) {
  return operation == IR_ATOMIC_SUB || operation == IR_ATOMIC_NAND ? nullptr
                                                                   : ir_atomic_operation_name(operation);
}

dxk_value dxk_atomic(dxk_builder *builder, const char *operation, dxk_value pointer, dxk_value value) {
  IrValue operands[2] = {};
  IrType type = enter_memory(builder, __func__, pointer, &operands[0]);
  if (!type)
    return (dxk_value){};
  operands[1] = builder_typed(builder, value, type, "the value");
  uint32_t number =
      builder_choose(builder, operation, atomic_name, IR_ATOMIC_XCHG, IR_ATOMIC_FADD, "the operation");
  return builder_publish(
      builder, ir_emit(&builder->code, atomic_shape(builder, IR_ATOMICRMW, type, number), operands, 2));
}

dxk_value dxk_compare_exchange(dxk_builder *builder, dxk_value pointer, dxk_value expected,
                               dxk_value replacement) {
  IrValue operands[3] = {};
  IrType type = enter_memory(builder, __func__, pointer, &operands[0]);
  if (!type)
    return (dxk_value){};
  operands[1] = builder_typed(builder, expected, type, "the expected value");
  operands[2] = builder_typed(builder, replacement, type, "the replacement");
  IrInstruction shape = atomic_shape(builder, IR_CMPXCHG, type, IR_SEQ_CST);
  shape.type = ir_struct_type(builder->module, (IrType[]){type, IR_I1}, 2, false);
  IrValue pair = ir_emit(&builder->code, shape, operands, 3);
  return builder_publish(builder, ir_extract_value(&builder->code, pair, 0));
}
