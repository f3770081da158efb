#include "ir/builder.h"

bool ir_builder_begin(IrBuilder *builder, IrModule *module, IrFunction *function) {
  *builder = (IrBuilder){.module = module, .function = function};
  const IrTypeInfo *type = ir_type(module, function->symbol.type);
  if (!VECTOR_RESERVE(module->context, &builder->body.instructions, type->count + 16) ||
      !VECTOR_RESERVE(module->context, &builder->body.operands, 32))
    return false;
  ir_emit(builder, (IrInstruction){IR_NOTHING}, nullptr, 0);
  for (uint32_t index = 0; index < type->count; index++)
    ir_emit(builder, (IrInstruction){IR_ARGUMENT, .type = type->members[index], .detail = index}, nullptr, 0);
  return true;
}

IrValue ir_new_label(IrBuilder *builder) {
  if (!VECTOR_PUSH(builder->module->context, &builder->labels, (IrLabel){}))
    return 0;
  return ir_tagged(IR_TAG_BLOCK, builder->labels.count - 1);
}

static void end_block(IrBody *body) {
  if (body->blocks.count)
    body->blocks.items[body->blocks.count - 1].end = body->instructions.count;
}

void ir_place_label(IrBuilder *builder, IrValue label) {
  IrBody *body = &builder->body;
  end_block(body);
  IrBlock block = {body->instructions.count, body->instructions.count};
  if (ir_tag(label) != IR_TAG_BLOCK || !VECTOR_PUSH(builder->module->context, &body->blocks, block))
    return;
  builder->labels.items[ir_index(label)].block = body->blocks.count;
  builder->block = label;
}

void ir_alias_label(IrBuilder *builder, IrValue label, IrValue target) {
  if (ir_tag(label) == IR_TAG_BLOCK)
    builder->labels.items[ir_index(label)].alias = target;
}

IrValue ir_forward(IrBuilder *builder, IrType type) {
  if (!VECTOR_PUSH(builder->module->context, &builder->body.forwards, (IrForward){type, 0}))
    return 0;
  return ir_tagged(IR_TAG_FORWARD, builder->body.forwards.count - 1);
}

void ir_resolve(IrBuilder *builder, IrValue forward, IrValue value) {
  if (ir_tag(forward) == IR_TAG_FORWARD)
    builder->body.forwards.items[ir_index(forward)].value = value;
}

// Follows a chain of forward values, and shortens it for the next use. A cycle never gets a value: undef.
static IrValue final_value(IrBuilder *builder, IrValue forward) {
  IrForward *forwards = builder->body.forwards.items;
  IrValue value = forward;
  for (uint32_t steps = 0; ir_tag(value) == IR_TAG_FORWARD; steps++) {
    const IrForward *link = &forwards[ir_index(value)];
    value = steps > builder->body.forwards.count ? ir_undef(builder->module, link->type) : link->value;
  }
  while (ir_tag(forward) == IR_TAG_FORWARD) {
    IrForward *link = &forwards[ir_index(forward)];
    forward = link->value;
    link->value = value;
  }
  return value;
}

static IrValue final_block(IrBuilder *builder, IrValue label) {
  IrLabel *labels = builder->labels.items, *last = &labels[ir_index(label)];
  for (uint32_t steps = 0; !last->block && last->alias && steps < builder->labels.count; steps++)
    last = &labels[ir_index(last->alias)];
  if (!last->block)
    return 0;
  for (IrLabel *link = &labels[ir_index(label)]; !link->block; link = &labels[ir_index(link->alias)])
    link->block = last->block;
  return ir_tagged(IR_TAG_BLOCK, last->block - 1);
}

bool ir_builder_finish(IrBuilder *builder) {
  Context *context = builder->module->context;
  IrBody *body = &builder->body;
  end_block(body);
  IrValue *operand = body->operands.items;
  for (IrValue *end = operand + (context_ok(context) ? body->operands.count : 0); operand < end; operand++) {
    IrTag tag = ir_tag(*operand);
    if (tag != IR_TAG_BLOCK && tag != IR_TAG_FORWARD)
      continue;
    *operand = tag == IR_TAG_BLOCK ? final_block(builder, *operand) : final_value(builder, *operand);
    if (!*operand)
      context_fail(context, DXK_MALFORMED, "function '%.*s' uses a %s that is never defined",
                   SHOW(builder->function->symbol.name), tag == IR_TAG_BLOCK ? "block" : "value");
  }
  VECTOR_FREE(context, &builder->labels);
  VECTOR_FREE(context, &body->forwards);
  // After a failure the function keeps the body it had, which is at least sound.
  if (context_ok(context)) {
    ir_body_free(context, &builder->function->body);
    builder->function->body = *body;
  }
  return context_ok(context);
}

IrType ir_gep_type(IrModule *module, const IrBody *body, IrType source, const IrValue *operands,
                   uint32_t count) {
  IrType type = source, shape = 0, pointer = 0;
  for (uint32_t index = 0; index < count && type; index++) {
    IrType operand =
        body ? ir_type_of(module, body, operands[index]) : ir_constant(module, operands[index])->type;
    uint64_t member = UINT64_MAX;
    if (ir_type_kind(module, operand) == IR_TYPE_VECTOR)
      shape = operand;
    if (index == 0)
      pointer = ir_scalar_type(module, operand);
    if (operand == IR_I32)
      ir_as_integer(module, operands[index], &member);
    if (index >= 2)
      type = ir_member_type(module, type, member);
  }
  const IrTypeInfo *base = ir_type(module, pointer);
  if (!type || base->kind != IR_TYPE_POINTER)
    return 0;
  return ir_shaped_like(
      module, base->element ? ir_pointer_type(module, type, (uint32_t)base->count) : pointer, shape);
}

IrValue ir_binary(IrBuilder *builder, IrOpcode opcode, IrValue left, IrValue right) {
  IrInstruction shape = {(uint8_t)opcode, .flags = ir_is_float_binary(opcode) ? builder->math_flags : 0,
                         .type = ir_built_type(builder, left)};
  return ir_emit(builder, shape, (IrValue[]){left, right}, 2);
}

IrValue ir_cast(IrBuilder *builder, IrOpcode opcode, IrValue value, IrType type) {
  return ir_emit(builder, (IrInstruction){(uint8_t)opcode, .type = type}, &value, 1);
}

IrValue ir_compare(IrBuilder *builder, IrPredicate predicate, IrValue left, IrValue right) {
  bool floats = predicate < IR_ICMP_EQ;
  IrInstruction shape = {floats ? IR_FCMP : IR_ICMP, .flags = floats ? builder->math_flags : 0,
                         .type = ir_shaped_like(builder->module, IR_I1, ir_built_type(builder, left)),
                         .detail = predicate};
  return ir_emit(builder, shape, (IrValue[]){left, right}, 2);
}

IrValue ir_select(IrBuilder *builder, IrValue condition, IrValue if_true, IrValue if_false) {
  IrInstruction shape = {IR_SELECT, .type = ir_built_type(builder, if_true)};
  return ir_emit(builder, shape, (IrValue[]){condition, if_true, if_false}, 3);
}

IrValue ir_extract_value(IrBuilder *builder, IrValue aggregate, uint32_t index) {
  IrType type = ir_member_type(builder->module, ir_built_type(builder, aggregate), index);
  return ir_emit(builder, (IrInstruction){IR_EXTRACTVALUE, .type = type},
                 (IrValue[]){aggregate, ir_tagged(IR_TAG_LITERAL, index)}, 2);
}

IrValue ir_alloca(IrBuilder *builder, IrType type, uint8_t alignment) {
  IrInstruction shape = {IR_ALLOCA, alignment, .type = ir_pointer_to(builder->module, type, 0),
                         .detail = type};
  return ir_emit(builder, shape, (IrValue[]){ir_i32(builder->module, 1)}, 1);
}

IrValue ir_gep(IrBuilder *builder, IrType source, const IrValue *operands, uint32_t count, uint16_t flags) {
  IrType type = ir_gep_type(builder->module, &builder->body, source, operands, count);
  return ir_emit(builder, (IrInstruction){IR_GEP, .flags = flags, .type = type, .detail = source}, operands,
                 count);
}

IrValue ir_load(IrBuilder *builder, IrType type, IrValue pointer, uint8_t alignment) {
  return ir_emit(builder, (IrInstruction){IR_LOAD, alignment, .type = type}, &pointer, 1);
}

void ir_store(IrBuilder *builder, IrValue pointer, IrValue value, uint8_t alignment) {
  ir_emit(builder, (IrInstruction){IR_STORE, alignment, .type = IR_VOID}, (IrValue[]){pointer, value}, 2);
}

IrValue ir_call(IrBuilder *builder, const IrFunction *callee, const IrValue *arguments, uint32_t count) {
  if (!callee)
    return 0;
  IrInstruction shape = {IR_CALL, .type = ir_type(builder->module, callee->symbol.type)->element,
                         .convention = callee->convention & 1023};
  IrValue call = ir_emit(builder, shape, nullptr, count + 1);
  if (!call)
    return 0;
  IrValue *slots = builder->body.operands.items + builder->body.operands.count - count - 1;
  for (uint32_t index = 0; index < count; index++)
    slots[index] = arguments[index];
  slots[count] = callee->symbol.value;
  return call;
}

void ir_jump(IrBuilder *builder, IrValue label) {
  ir_emit(builder, (IrInstruction){IR_BR, .type = IR_VOID}, &label, 1);
}

void ir_branch(IrBuilder *builder, IrValue condition, IrValue if_true, IrValue if_false) {
  ir_emit(builder, (IrInstruction){IR_BR, .type = IR_VOID}, (IrValue[]){condition, if_true, if_false}, 3);
}

void ir_return(IrBuilder *builder, IrValue value) {
  ir_emit(builder, (IrInstruction){IR_RET, .type = IR_VOID}, &value, value != 0);
}
