#include "ir/pointees.h"

#include "ir/body.h"
#include "ir/metadata.h"

#define FUNCTION_LIST STRING("dx.pointees")
#define POINTER_MARK STRING("dx.pointer")

// The result, and then each parameter.
static IrType signature_type(const IrTypeInfo *signature, uint32_t position) {
  return position ? signature->members[position - 1] : signature->element;
}

// A value can have no function type, and shaders have no pointers to functions.
static IrMetadata pointee_record(IrModule *module, IrType pointer) {
  IrType pointee = ir_type_kind(module, pointer) == IR_TYPE_POINTER ? ir_type(module, pointer)->element : 0;
  return pointee && ir_type_kind(module, pointee) != IR_TYPE_FUNCTION
             ? ir_md_value(module, ir_poison(module, pointee))
             : 0;
}

static void record_value(IrModule *module, IrMetadata node) {
  IrValue value = ir_md_as_value(module, node);
  const IrConstant *constant = ir_constant(module, value);
  IrMetadata pointee = constant->kind == IR_CONSTANT_GLOBAL ? 0 : pointee_record(module, constant->type);
  IrMetadata *operands = pointee ? NEW(module->context, IrMetadata, 3) : nullptr;
  if (!operands)
    return;
  if (constant->kind == IR_CONSTANT_EXPRESSION && constant->opcode == IR_BITCAST)
    value = constant->operands[0];
  operands[0] = ir_md_string(module, POINTER_MARK);
  operands[1] = ir_md_reserve(module, 1);
  operands[2] = pointee;
  ir_md_define(module, operands[1], (IrMetadataNode){.kind = IR_METADATA_VALUE, .value = value});
  ir_md_define(module, node, (IrMetadataNode){.kind = IR_METADATA_TUPLE, .count = 3, .operands = operands});
}

void ir_record_pointees(IrModule *module) {
  Context *context = module->context;
  for (IrMetadata node = 1, count = module->metadata.count; node < count; node++)
    record_value(module, node);
  IdVector records = {}, operands = {};
  for (uint32_t i = 0; i < module->functions.count; i++) {
    const IrSymbol *symbol = &module->functions.items[i]->symbol;
    const IrTypeInfo *signature = ir_type(module, symbol->type);
    // LLVM renames and replaces its own functions as it sees fit.
    if (string_starts_with(symbol->name, STRING("llvm.")) ||
        !VECTOR_RESIZE(context, &operands, signature->count + 2))
      continue;
    bool needed = false;
    for (uint32_t position = 0; position <= signature->count; position++) {
      operands.items[1 + position] = pointee_record(module, signature_type(signature, position));
      needed |= operands.items[1 + position] != 0;
    }
    if (!needed)
      continue;
    operands.items[0] = ir_md_value(module, symbol->value);
    IrMetadata record = ir_md_tuple(module, operands.items, operands.count);
    VECTOR_PUSH(context, &records, record);
  }
  if (records.count)
    ir_set_named_metadata(module, FUNCTION_LIST, records.items, records.count);
  VECTOR_FREE(context, &records);
  VECTOR_FREE(context, &operands);
}

// `type`, with the recorded pointee if it is a pointer.
static IrType restored_type(IrModule *module, IrType type, IrMetadata record) {
  IrType pointee = ir_constant(module, ir_md_as_value(module, record))->type;
  if (!pointee || ir_type_kind(module, type) != IR_TYPE_POINTER)
    return type;
  return ir_pointer_type(module, pointee, (uint32_t)ir_type(module, type)->count);
}

static void restore_value(IrModule *module, IrMetadata node) {
  if (ir_md_count(module, node) != 3 ||
      !string_equal(ir_md_as_string(module, ir_md_operand(module, node, 0)), POINTER_MARK))
    return;
  IrValue value = ir_md_as_value(module, ir_md_operand(module, node, 1));
  const IrGlobal *global = ir_as_global(module, value);
  // An optimiser that deletes a global leaves null.
  IrType type =
      restored_type(module, value ? ir_constant(module, value)->type : ir_pointer_type(module, 0, 0),
                    ir_md_operand(module, node, 2));
  if (!global)
    value = ir_is_null(module, value) ? ir_null(module, type) : ir_undef(module, type);
  else if (global->symbol.type != ir_type(module, type)->element)
    value = ir_expression(module, (IrInstruction){.opcode = IR_BITCAST, .type = type}, &value, 1);
  ir_md_define(module, node, (IrMetadataNode){.kind = IR_METADATA_VALUE, .value = value});
}

static void restore_function(IrModule *module, IrMetadata record) {
  IrFunction *function = ir_as_function(module, ir_md_as_value(module, ir_md_operand(module, record, 0)));
  const IrTypeInfo *signature = ir_type(module, function ? function->symbol.type : 0);
  uint32_t count = (uint32_t)signature->count;
  IrType *types = function && ir_md_count(module, record) == count + 2
                      ? NEW(module->context, IrType, count + 1)
                      : nullptr;
  if (!types)
    return;
  for (uint32_t position = 0; position <= count; position++)
    types[position] = restored_type(module, signature_type(signature, position),
                                    ir_md_operand(module, record, 1 + position));
  IrType type = ir_function_type(module, types[0], types + 1, count, signature->variadic);
  if (!type)
    return;
  function->symbol.type = type;
  for (uint32_t i = 0; i < count && ir_has_body(function); i++)
    function->body.instructions.items[ir_argument(i)].type = types[1 + i];
}

void ir_restore_pointees(IrModule *module) {
  for (IrMetadata node = 1; node < module->metadata.count; node++)
    restore_value(module, node);
  const IrNamedMetadata *records = ir_named_metadata(module, FUNCTION_LIST);
  for (uint32_t i = 0; records && i < records->count; i++)
    restore_function(module, records->operands[i]);
  ir_remove_named_metadata(module, FUNCTION_LIST);
}
