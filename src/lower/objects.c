#include "lower/objects.h"

uint32_t lower_add_variable(Lowering *lowering, IrType declared) {
  Object object = {lowering->from_dxil && declared ? OBJECT_TYPED : OBJECT_FLAT, declared,
                   ir_layout_of(&lowering->layout, declared).size, .unit = 8};
  return VECTOR_PUSH(lowering->context, &lowering->objects, object) ? lowering->objects.count - 1 : 0;
}

ObjectSet lower_unite(Lowering *lowering, ObjectSet first, ObjectSet second) {
  if (!first || !second || first == second)
    return first | second;
  Context *context = lowering->context;
  ObjectSet united = number_map_get(&lowering->unions, key_of_pair(first, second));
  if (united)
    return united;
  ObjectList a = lower_members(lowering, &first), b = lower_members(lowering, &second);
  uint32_t items[2 * DXK_MOST_CHOICES], count = 0;
  for (uint32_t in_a = 0, in_b = 0; in_a < a.count || in_b < b.count; count++) {
    uint32_t next_a = in_a < a.count ? a.items[in_a] : UINT32_MAX,
             next_b = in_b < b.count ? b.items[in_b] : UINT32_MAX;
    items[count] = MINIMUM(next_a, next_b);
    in_a += next_a <= next_b;
    in_b += next_b <= next_a;
  }
  // An unchanged set keeps its number, which is how the analysis knows that it has settled.
  united = count == a.count ? first : count == b.count ? second : OBJECT_LIST | lowering->object_lists.count;
  if (count != a.count && count != b.count) {
    ObjectList list = {arena_copy(&context->arena, items, count, sizeof *items), count};
    if (!list.items || !WITHIN_LIMIT(context, CHOICES, count) ||
        !VECTOR_PUSH(context, &lowering->object_lists, list))
      return first;
  }
  number_map_set(context, &lowering->unions, key_of_pair(first, second), united);
  return united;
}

static bool as_signed(const IrModule *module, IrValue value, uint32_t *number) {
  const IrConstant *constant = ir_constant(module, value);
  if (constant->kind == IR_CONSTANT_INTEGER)
    *number = (uint32_t)ir_signed_value(module, constant);
  return constant->kind == IR_CONSTANT_INTEGER;
}

Term lower_linear_term(const Lowering *lowering, const IrBody *body, IrValue value, uint32_t stride) {
  enum { DEEPEST = 4, LARGEST_FACTOR = 1 << 16 };
  Term term = {value, stride, 0};
  uint32_t number;
  if (!body || !ir_is_local(value))
    return (Term){0, 0, as_signed(lowering->module, value, &number) ? number * stride : 0};
  for (unsigned depth = 0; depth < DEEPEST && term.stride < LARGEST_FACTOR; depth++) {
    const IrInstruction *instruction = ir_instruction(body, term.value);
    const IrValue *operands = ir_operands(body, instruction);
    if (!ir_is_binary(instruction->opcode) || instruction->type != IR_I32 || !ir_is_local(operands[0]) ||
        !as_signed(lowering->module, operands[1], &number))
      break;
    if (instruction->opcode == IR_ADD)
      term.constant += number * term.stride;
    else if (instruction->opcode == IR_MUL && number && number < LARGEST_FACTOR)
      term.stride *= number;
    else if (instruction->opcode == IR_SHL && number < 16)
      term.stride <<= number;
    else
      break;
    term.value = operands[0];
  }
  return term;
}

Term lower_gep_term(Lowering *lowering, const IrBody *body, IrType *type, uint32_t position, IrValue index) {
  const IrModule *module = lowering->module;
  if (position > 1 && ir_type_kind(module, *type) == IR_TYPE_STRUCT) {
    uint64_t member = 0;
    ir_as_integer(module, index, &member);
    Term term = {0, 0, (uint32_t)ir_offset_of(&lowering->layout, *type, member)};
    *type = ir_member_type(module, *type, member);
    return term;
  }
  if (position > 1)
    *type = ir_member_type(module, *type, 0);
  uint32_t stride = (uint32_t)ir_layout_of(&lowering->layout, *type).size;
  if (ir_constant(module, index)->kind == IR_CONSTANT_EXPRESSION)
    lower_fail(lowering, "an index that is a constant expression cannot be lowered");
  // Only an index in bytes hides its stride in the arithmetic before it.
  if (stride > 1 && ir_is_local(index))
    return (Term){index, stride, 0};
  return stride ? lower_linear_term(lowering, body, index, stride) : (Term){};
}

Origin lower_origin(Lowering *lowering, const Origin *origins, IrValue value) {
  if (ir_is_local(value))
    return origins[value];
  uint32_t offset = 0;
  const IrConstant *constant = ir_constant(lowering->module, value);
  for (; constant->kind == IR_CONSTANT_EXPRESSION;
       constant = ir_constant(lowering->module, constant->operands[0])) {
    if (constant->opcode != IR_GEP && constant->opcode != IR_BITCAST && constant->opcode != IR_ADDRSPACECAST)
      return (Origin){};
    IrType type = constant->detail;
    for (uint32_t position = 1; position < constant->operand_count; position++)
      offset += lower_gep_term(lowering, nullptr, &type, position, constant->operands[position]).constant;
  }
  if (constant->kind != IR_CONSTANT_GLOBAL)
    return (Origin){};
  Origin origin = lowering->global_origins[constant->global->symbol.index];
  origin.start = (int32_t)((uint32_t)origin.start + offset);
  return origin;
}
