#include "opt/variables.h"

// A variable with more scalars than this is split no further.
enum { MOST_SCALARS = 256 };

typedef struct Gathering {
  Scalar items[MOST_SCALARS];
  uint32_t count, steps;
} Gathering;

static bool gather_scalars(Variables *variables, Gathering *gathering, IrType type, uint64_t offset) {
  const IrTypeInfo *info = ir_type(variables->module, type);
  if (++gathering->steps > 4 * MOST_SCALARS || offset > INT32_MAX)
    return false;
  if (opt_is_padding(variables->module, type))
    return true;
  if (!ir_is_composite(variables->module, type)) {
    if (gathering->count == MOST_SCALARS)
      return false;
    gathering->items[gathering->count++] = (Scalar){type, (uint32_t)offset};
    return true;
  }
  // The lanes of such a vector have no addresses of their own.
  if (info->kind == IR_TYPE_VECTOR && ir_bit_width(variables->module, info->element) % 8)
    return false;
  for (uint64_t index = 0; index < info->count; index++)
    if (!gather_scalars(variables, gathering, ir_member_type(variables->module, type, index),
                        offset + ir_offset_of(&variables->layout, type, index)))
      return false;
  return true;
}

Scalars opt_scalars_of(Variables *variables, IrType type) {
  Context *context = variables->module->context;
  uint32_t position = number_map_get(&variables->of_types, type);
  if (position)
    return variables->type_scalars.items[position - 1];
  Gathering gathering;
  gathering.count = gathering.steps = 0;
  Scalars scalars = {};
  if (gather_scalars(variables, &gathering, type, 0))
    scalars.items = arena_copy(variables->arena, gathering.items, gathering.count, sizeof(Scalar));
  scalars.count = scalars.items ? gathering.count : 0;
  if (VECTOR_PUSH(context, &variables->type_scalars, scalars))
    number_map_set(context, &variables->of_types, type, variables->type_scalars.count);
  return scalars;
}

static uint32_t add_variable(Variables *variables, IrType type, IrValue initializer) {
  return VECTOR_PUSH(variables->module->context, &variables->list, (Variable){type, initializer})
             ? variables->list.count - 1
             : 0;
}

static bool is_own_global(const IrFunction *function, const uint32_t *global_users, const IrGlobal *global) {
  return global_users && global_users[global->symbol.index] == OPT_FIRST_USER + function->symbol.index &&
         opt_is_private_variable(global);
}

static void keep(Variables *variables, Address address) {
  variables->list.items[address.variable].stays = true;
}

// An address that is not constant, or lies outside the variable, keeps it in memory.
static Address offset_by(Variables *variables, Address base, IrType type, const IrValue *operands,
                         uint32_t count) {
  const IrModule *module = variables->module;
  int64_t offset = base.offset;
  for (uint32_t position = 1; base.variable && position < count; position++) {
    const IrConstant *constant = ir_constant(module, operands[position]);
    int64_t index = constant->kind == IR_CONSTANT_INTEGER ? ir_signed_value(module, constant) : INT64_MAX;
    IrType member = position == 1 ? type : ir_member_type(module, type, (uint64_t)index);
    uint64_t stride = ir_layout_of(&variables->layout, member).size;
    bool fits = index >= INT32_MIN && index <= INT32_MAX && stride <= INT32_MAX;
    if (fits && position > 1 && ir_type_kind(module, type) == IR_TYPE_STRUCT)
      offset += (int64_t)MINIMUM(ir_offset_of(&variables->layout, type, (uint64_t)index), UINT32_MAX);
    else if (fits)
      offset += index * (int64_t)stride;
    type = member;
    if (!fits || offset < 0 || offset > INT32_MAX) {
      keep(variables, base);
      return base;
    }
  }
  return (Address){base.variable, (uint32_t)offset};
}

static Address address_of_constant(Variables *variables, IrValue value, unsigned depth) {
  const IrConstant *constant = ir_constant(variables->module, value);
  if (constant->kind == IR_CONSTANT_GLOBAL &&
      is_own_global(variables->function, variables->global_users, constant->global)) {
    uint32_t *slot = number_map_slot(variables->module->context, &variables->of_globals, value);
    if (slot && !*slot)
      *slot = add_variable(variables, constant->global->symbol.type, constant->global->initializer);
    return (Address){slot ? *slot : 0, 0};
  }
  if (!constant->operand_count || !variables->global_users ||
      !WITHIN_LIMIT(variables->module->context, NESTING, depth))
    return (Address){};
  if (constant->kind == IR_CONSTANT_EXPRESSION && constant->opcode == IR_GEP &&
      ir_constant(variables->module, constant->operands[constant->operand_count - 1])->kind ==
          IR_CONSTANT_INTEGER)
    return offset_by(variables, address_of_constant(variables, constant->operands[0], depth + 1),
                     constant->detail, constant->operands, constant->operand_count);
  // Any other constant lets the addresses in it escape, which need be noted only once.
  if (!number_map_get(&variables->of_globals, value) &&
      number_map_set(variables->module->context, &variables->of_globals, value, true))
    for (uint32_t index = 0; index < constant->operand_count; index++)
      keep(variables, address_of_constant(variables, constant->operands[index], depth + 1));
  return (Address){};
}

static Address address_of(Variables *variables, IrValue value) {
  return ir_is_local(value) ? variables->addresses[value] : address_of_constant(variables, value, 0);
}

static Access access_of_call(Variables *variables, const IrInstruction *call, const IrValue *operands) {
  const IrModule *module = variables->module;
  const IrFunction *callee = ir_as_function(module, operands[call->operand_count - 1]);
  if (call->type != IR_VOID || call->operand_count < 2 || !opt_calls_intrinsic(callee, STRING("llvm.")))
    return (Access){ACCESS_NONE};
  if (opt_calls_intrinsic(callee, STRING("llvm.lifetime.")))
    return (Access){ACCESS_LIFETIME, address_of(variables, operands[call->operand_count - 2])};
  // Only opaque pointers can be offset by bytes, as the other end of a copy needs.
  uint64_t size, byte;
  if (module->dialect != IR_DIALECT_MODERN || call->operand_count != 5 ||
      !ir_as_integer(module, operands[2], &size) || size > INT32_MAX || !ir_is_null(module, operands[3]))
    return (Access){ACCESS_NONE};
  if (opt_calls_intrinsic(callee, STRING("llvm.memset.p")) && ir_as_integer(module, operands[1], &byte))
    return (Access){ACCESS_FILL, address_of(variables, operands[0]), .size = (uint32_t)size};
  if (opt_calls_intrinsic(callee, STRING("llvm.memcpy.p")) ||
      opt_calls_intrinsic(callee, STRING("llvm.memmove.p")))
    return (Access){ACCESS_COPY, address_of(variables, operands[0]), address_of(variables, operands[1]),
                    (uint32_t)size};
  return (Access){ACCESS_NONE};
}

Access opt_access_of(Variables *variables, const IrInstruction *instruction) {
  const IrBody *body = &variables->function->body;
  const IrValue *operands = ir_operands(body, instruction);
  if (instruction->opcode == IR_LOAD && opt_is_plain_access(instruction))
    return (Access){ACCESS_LOAD, .source = address_of(variables, operands[0]), .type = instruction->type};
  if (instruction->opcode == IR_STORE && opt_is_plain_access(instruction))
    return (Access){ACCESS_STORE, address_of(variables, operands[0]),
                    .type = ir_type_of(variables->module, body, operands[1])};
  return instruction->opcode == IR_CALL ? access_of_call(variables, instruction, operands)
                                        : (Access){ACCESS_NONE};
}

static uint32_t count_before(Scalars scalars, uint64_t offset) {
  uint32_t low = 0, high = scalars.count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (scalars.items[middle].offset < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// The variable's scalars that start within the access; `first` counts from the variable's first.
static SlotRange scalars_within(Variables *variables, const Access *access, Address address) {
  Scalars all = opt_scalars_of(variables, variables->list.items[address.variable].type);
  uint32_t first = count_before(all, address.offset);
  uint32_t count = access->type ? opt_scalars_of(variables, access->type).count
                                : count_before(all, (uint64_t)address.offset + access->size) - first;
  return (SlotRange){first, MINIMUM(count, all.count - first), all.items ? all.items + first : nullptr};
}

SlotRange opt_slots_of(Variables *variables, const Access *access, Address address) {
  const Variable *variable = &variables->list.items[address.variable];
  if (variable->stays || access->kind == ACCESS_LIFETIME)
    return (SlotRange){};
  SlotRange range = variable->split ? scalars_within(variables, access, address) : (SlotRange){0, 1, nullptr};
  range.first += variable->first_slot;
  return range;
}

// Whether `wanted`, moved by `shift`, are the range's scalars, or differ from them only by bitcasts.
static bool matches(const IrModule *module, SlotRange range, Scalars wanted, uint32_t shift) {
  if (!range.scalars || !wanted.items || range.count != wanted.count)
    return false;
  for (uint32_t index = 0; index < range.count; index++) {
    Scalar a = range.scalars[index], b = wanted.items[index];
    if (a.offset != b.offset + shift ||
        (a.type != b.type &&
         (!ir_bit_width(module, a.type) || ir_bit_width(module, a.type) != ir_bit_width(module, b.type))))
      return false;
  }
  return true;
}

static uint32_t end_of(Variables *variables, Scalar scalar) {
  return scalar.offset + (uint32_t)ir_layout_of(&variables->layout, scalar.type).size;
}

// One end of a copy or a fill must not cut through a scalar. Gives whether it takes in padding.
static bool check_bytes(Variables *variables, const Access *access, Address address) {
  if (!address.variable)
    return false;
  SlotRange range = scalars_within(variables, access, address);
  uint32_t covered = 0, end = address.offset + access->size;
  bool fits = range.scalars && !(range.first && end_of(variables, range.scalars[-1]) > address.offset);
  for (uint32_t index = 0; fits && index < range.count; index++) {
    Scalar scalar = range.scalars[index];
    uint32_t width = ir_bit_width(variables->module, scalar.type);
    covered += end_of(variables, scalar) - scalar.offset;
    fits = end_of(variables, scalar) <= end && (access->kind == ACCESS_COPY || (width && width <= 64));
  }
  variables->list.items[address.variable].split = true;
  variables->list.items[address.variable].stays |= !fits;
  return covered != access->size;
}

static void check_access(Variables *variables, const Access *access) {
  Address address = access->kind == ACCESS_LOAD ? access->source : access->target;
  Variable *variable = &variables->list.items[address.variable];
  if (access->type && !variable->stays && (address.offset || access->type != variable->type)) {
    variable->split = true;
    variable->stays = !matches(variables->module, scalars_within(variables, access, address),
                               opt_scalars_of(variables, access->type), address.offset);
  }
  if (access->kind != ACCESS_COPY && access->kind != ACCESS_FILL)
    return;
  variable->padding_written |= check_bytes(variables, access, access->target) && access->kind == ACCESS_COPY;
  variables->list.items[access->source.variable].padding_read |=
      check_bytes(variables, access, access->source);
  if (!access->source.variable || !access->target.variable)
    return;
  SlotRange source = scalars_within(variables, access, access->source);
  if (!matches(variables->module, scalars_within(variables, access, access->target),
               (Scalars){source.scalars, source.count}, access->target.offset - access->source.offset))
    keep(variables, access->source);
}

static void trace_addresses(Variables *variables, const IrFlow *flow) {
  const IrBody *body = &variables->function->body;
  for (uint32_t position = 0; position < flow->block_count; position++) {
    IrBlock block = body->blocks.items[flow->order[position]];
    for (IrValue value = block.first; value < block.end; value++) {
      const IrInstruction *instruction = &body->instructions.items[value];
      const IrValue *operands = ir_operands(body, instruction);
      uint64_t count;
      if (instruction->opcode == IR_ALLOCA && ir_as_integer(variables->module, operands[0], &count))
        variables->addresses[value].variable = add_variable(
            variables,
            count == 1 ? instruction->detail : ir_array_type(variables->module, instruction->detail, count),
            0);
      else if (instruction->opcode == IR_GEP || instruction->opcode == IR_BITCAST)
        variables->addresses[value] = offset_by(variables, address_of(variables, operands[0]),
                                                instruction->detail, operands, instruction->operand_count);
    }
  }
}

static void check_uses(Variables *variables) {
  const IrBody *body = &variables->function->body;
  for (IrValue value = 1; value < body->instructions.count; value++) {
    const IrInstruction *instruction = &body->instructions.items[value];
    Access access = opt_access_of(variables, instruction);
    if (access.kind)
      check_access(variables, &access);
    if ((access.kind && access.kind != ACCESS_STORE) || variables->addresses[value].variable)
      continue;
    const IrValue *operands = ir_operands(body, instruction);
    for (uint32_t index = access.kind == ACCESS_STORE; index < instruction->operand_count; index++)
      keep(variables, address_of(variables, operands[index]));
  }
}

bool opt_find_variables(Variables *variables, const IrFlow *flow) {
  Context *context = variables->module->context;
  ir_layout_begin(&variables->layout, variables->module, variables->module->data_layout);
  variables->addresses = ARENA_NEW(variables->arena, Address, variables->function->body.instructions.count);
  if (!variables->addresses || !VECTOR_PUSH(context, &variables->list, (Variable){.stays = true}))
    return false;
  trace_addresses(variables, flow);
  check_uses(variables);
  bool any = false;
  uint64_t slots = 0;
  for (Variable *variable = variables->list.items; variable < variables->list.items + variables->list.count;
       variable++) {
    // Slots cannot carry bytes through padding, nor take apart an initializer that is an expression.
    variable->stays |= (variable->padding_read && variable->padding_written) ||
                       (variable->split && ir_constant(variables->module, variable->initializer)->kind ==
                                               IR_CONSTANT_EXPRESSION);
    variable->first_slot = (uint32_t)slots;
    slots += variable->stays ? 0 : variable->split ? opt_scalars_of(variables, variable->type).count : 1;
    any |= !variable->stays;
  }
  variables->slot_count = (uint32_t)slots;
  return WITHIN_LIMIT(context, EXPANDED_INSTRUCTIONS, slots) && context_ok(context) && any;
}

void opt_free_variables(Variables *variables) {
  Context *context = variables->module->context;
  VECTOR_FREE(context, &variables->list);
  VECTOR_FREE(context, &variables->type_scalars);
  VECTOR_FREE(context, &variables->layout.rules);
  VECTOR_FREE(context, &variables->layout.known);
  number_map_free(context, &variables->of_globals);
  number_map_free(context, &variables->of_types);
}
