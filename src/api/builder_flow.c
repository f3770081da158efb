// The builder's functions, blocks, phis and terminators.
#include "api/builder.h"
#include "ir/attributes.h"
#include "ir/rewriter.h"

static void hoist_allocas(void *, IrRewriter *rewriter, IrValue old) {
  const IrBody *body = rewriter->old;
  for (IrValue value = old; old == body->blocks.items[0].first && value < body->instructions.count; value++)
    if (ir_instruction(body, value)->opcode == IR_ALLOCA)
      ir_copy(rewriter, value);
  if (ir_instruction(body, old)->opcode != IR_ALLOCA)
    ir_copy(rewriter, old);
}

static bool has_late_alloca(const IrBody *body) {
  for (IrValue value = body->blocks.items[0].end; value < body->instructions.count; value++)
    if (ir_instruction(body, value)->opcode == IR_ALLOCA)
      return true;
  return false;
}

bool builder_end_function(dxk_builder *builder) {
  IrBuilder *code = &builder->code;
  IrFunction *function = code->function;
  if (!function)
    return true;
  if (builder->block_is_open)
    return builder_misuse(builder, "the last block has not ended; call dxk_return()");
  for (uint32_t label = 0; label < code->labels.count; label++)
    if (!code->labels.items[label].block)
      return builder_misuse(builder, "block %u was made but never begun", builder->first_block + label + 1);
  for (uint32_t index = 0; index < builder->incoming.entries.count; index++) {
    NumberEntry phi = builder->incoming.entries.items[index];
    uint32_t count = ir_instruction(&code->body, (IrValue)phi.key)->operand_count / 2U;
    if (phi.value != count)
      return builder_misuse(builder, "a phi for %u predecessors got only %u", count, phi.value);
  }
  number_map_free(&builder->context, &builder->incoming);
  builder->first_block += code->labels.count;
  builder->first_value = builder->values.count;
  if (ir_builder_finish(code) && builder->has_locals && has_late_alloca(&function->body))
    ir_rewrite_function(builder->module, function, hoist_allocas, nullptr);
  *code = (IrBuilder){.module = builder->module};
  return builder_ok(builder);
}

IrFunction *builder_begin_function(dxk_builder *builder, const char *name, IrType type) {
  IrModule *module = builder->module;
  String own_name = builder_name(builder, name);
  if (ir_find_symbol(module, own_name))
    builder_misuse(builder, "the name '%.*s' is taken", SHOW(own_name));
  IrFunction *function = builder_ok(builder) ? ir_add_function(module, own_name, type) : nullptr;
  if (!function || !ir_builder_begin(&builder->code, module, function))
    return nullptr;
  function->attributes = ir_attribute_list(
      module, (IrAttributeSet[]){ir_attribute_set_of(module, IR_ATTRIBUTE_BIT(NO_UNWIND))}, 1);
  ir_place_label(&builder->code, ir_new_label(&builder->code));
  builder->block_is_open = true;
  return function;
}

dxk_function dxk_begin_function(dxk_builder *builder, const char *name, dxk_type result,
                                const dxk_type *parameters, size_t count, bool exported) {
  if (!builder_enter(builder, __func__) || !builder_end_function(builder) ||
      !builder_list(builder, parameters, count, "parameters"))
    return (dxk_function){};
  if (exported && !model_is_library(&builder->model))
    builder_misuse(builder, "only a library exports functions");
  IrType returned = result == DXK_VOID ? IR_VOID : builder_type(builder, result, "the result");
  IrType *types = NEW(&builder->context, IrType, count);
  for (size_t index = 0; types && index < count; index++)
    types[index] = builder_type(builder, parameters[index], "a parameter");
  IrType type =
      builder_ok(builder) ? ir_function_type(builder->module, returned, types, (uint32_t)count, false) : 0;
  IrFunction *function = builder_begin_function(builder, name, type);
  if (!function || !VECTOR_PUSH(&builder->context, &builder->functions, function->symbol.value))
    return (dxk_function){};
  function->symbol.linkage = exported ? IR_EXTERNAL : IR_INTERNAL;
  return (dxk_function){builder->functions.count};
}

dxk_value dxk_parameter(dxk_builder *builder, uint32_t position) {
  if (!builder_enter_block(builder, __func__))
    return (dxk_value){};
  if (position >= ir_type(builder->module, builder->code.function->symbol.type)->count)
    builder_misuse(builder, "there is no parameter %u", position);
  return builder_publish(builder, ir_argument(position));
}

dxk_value dxk_call(dxk_builder *builder, dxk_function function, const dxk_value *arguments, size_t count) {
  if (!builder_enter_block(builder, __func__) || !builder_list(builder, arguments, count, "arguments") ||
      !(function.id - 1 < builder->functions.count ||
        builder_misuse(builder, "the function is not one of this builder's")))
    return (dxk_value){};
  const IrFunction *callee = ir_as_function(builder->module, builder->functions.items[function.id - 1]);
  const IrTypeInfo *type = ir_type(builder->module, callee->symbol.type);
  if (callee == builder->code.function)
    builder_misuse(builder, "DXIL has no recursion");
  if (count != type->count)
    builder_misuse(builder, "%.*s takes %u arguments, not %u", SHOW(callee->symbol.name),
                   (uint32_t)type->count, (uint32_t)count);
  IrValue *values = NEW(&builder->context, IrValue, count);
  for (size_t index = 0; values && index < count && builder_ok(builder); index++)
    values[index] = builder_typed(builder, arguments[index], type->members[index], "an argument");
  return builder_publish(builder,
                         builder_ok(builder) ? ir_call(&builder->code, callee, values, (uint32_t)count) : 0);
}

static bool enter_function(dxk_builder *builder, const char *call) {
  return builder_enter(builder, call) && (builder->code.function || builder_enter_block(builder, call));
}

static dxk_block publish_block(const dxk_builder *builder, IrValue label) {
  return (dxk_block){builder_ok(builder) ? builder->first_block + ir_index(label) + 1 : 0};
}

static IrValue label_of(dxk_builder *builder, dxk_block block) {
  uint32_t label = block.id - 1 - builder->first_block;
  if (label < builder->code.labels.count)
    return ir_tagged(IR_TAG_BLOCK, label);
  builder_misuse(builder, "block %u is not one of this function's", block.id);
  return 0;
}

dxk_block dxk_new_block(dxk_builder *builder) {
  return enter_function(builder, __func__) ? publish_block(builder, ir_new_label(&builder->code))
                                           : (dxk_block){};
}

dxk_block dxk_current_block(dxk_builder *builder) {
  return enter_function(builder, __func__) ? publish_block(builder, builder->code.block) : (dxk_block){};
}

void dxk_begin_block(dxk_builder *builder, dxk_block block) {
  IrValue label = enter_function(builder, __func__) ? label_of(builder, block) : 0;
  if (!label)
    return;
  if (builder->block_is_open)
    builder_misuse(builder, "the block before has not ended; call dxk_jump() or the like");
  else if (builder->code.labels.items[ir_index(label)].block)
    builder_misuse(builder, "block %u was begun before", block.id);
  else
    ir_place_label(&builder->code, label);
  builder->block_is_open = true;
}

dxk_value dxk_phi(dxk_builder *builder, dxk_type type, uint32_t count) {
  if (!builder_enter_block(builder, __func__) || !WITHIN_LIMIT(&builder->context, OPERANDS, count))
    return (dxk_value){};
  IrValue phi = ir_emit(&builder->code,
                        (IrInstruction){.opcode = IR_PHI, .type = builder_type(builder, type, "the type")},
                        nullptr, 2 * count);
  number_map_set(&builder->context, &builder->incoming, phi, 0);
  return builder_publish(builder, phi);
}

void dxk_add_incoming(dxk_builder *builder, dxk_value phi, dxk_value value, dxk_block predecessor) {
  if (!enter_function(builder, __func__))
    return;
  IrValue known = builder_value(builder, phi, "the phi");
  const IrInstruction *instruction = ir_instruction(&builder->code.body, known);
  uint32_t set = number_map_get(&builder->incoming, known);
  if (instruction->opcode != IR_PHI || 2 * set == instruction->operand_count) {
    builder_misuse(builder, "the value is no phi that lacks a predecessor");
    return;
  }
  ir_set_operand(&builder->code, known, 2 * set,
                 builder_typed(builder, value, instruction->type, "the value"));
  ir_set_operand(&builder->code, known, 2 * set + 1, label_of(builder, predecessor));
  number_map_set(&builder->context, &builder->incoming, known, set + 1);
}

static IrValue terminate(dxk_builder *builder, IrOpcode opcode, const IrValue *operands, uint32_t count) {
  builder->block_is_open = false;
  return ir_emit(&builder->code, (IrInstruction){.opcode = (uint8_t)opcode, .type = IR_VOID}, operands,
                 count);
}

void dxk_jump(dxk_builder *builder, dxk_block target) {
  if (builder_enter_block(builder, __func__))
    terminate(builder, IR_BR, (IrValue[]){label_of(builder, target)}, 1);
}

void dxk_branch(dxk_builder *builder, dxk_value condition, dxk_block if_true, dxk_block if_false) {
  if (!builder_enter_block(builder, __func__))
    return;
  IrValue operands[3] = {builder_typed(builder, condition, IR_I1, "the condition")};
  operands[1] = label_of(builder, if_true);
  operands[2] = label_of(builder, if_false);
  terminate(builder, IR_BR, operands, COUNT_OF(operands));
}

void dxk_switch(dxk_builder *builder, dxk_value value, dxk_block otherwise, const dxk_case *cases,
                size_t count) {
  if (!builder_enter_block(builder, __func__) || !builder_list(builder, cases, count, "cases"))
    return;
  IrValue known = builder_value(builder, value, "the value");
  IrType type = builder_type_of(builder, known);
  IrValue instruction = terminate(builder, IR_SWITCH, nullptr, 2 * (uint32_t)count + 2);
  ir_set_operand(&builder->code, instruction, 0, known);
  ir_set_operand(&builder->code, instruction, 1, label_of(builder, otherwise));
  for (uint32_t index = 0; index < count && builder_ok(builder); index++) {
    ir_set_operand(&builder->code, instruction, 2 * index + 2,
                   builder_integer(builder, type, cases[index].number));
    ir_set_operand(&builder->code, instruction, 2 * index + 3, label_of(builder, cases[index].target));
  }
}

void dxk_return(dxk_builder *builder, const dxk_value *value) {
  if (!builder_enter_block(builder, __func__))
    return;
  IrType type = ir_type(builder->module, builder->code.function->symbol.type)->element;
  if ((type == IR_VOID) != !value)
    builder_misuse(builder, "the function's result is %s", ir_type_text(builder->module, type));
  terminate(builder, IR_RET, (IrValue[]){value ? builder_typed(builder, *value, type, "the result") : 0},
            value != nullptr);
}
