// Finds what a module reaches and numbers it, each part before its users, in the order of LLVM's writer.
#include "bitcode/writer.h"

// In a Numbering, marks what the walk has entered but not yet left.
constexpr uint32_t ENTERED = UINT32_MAX;

static COLD void refuse(Writer *writer, const char *what) {
  context_fail(writer->context, DXK_UNSUPPORTED, "cannot write %s as the bitcode of LLVM 3.7", what);
}

static void append(Writer *writer, Numbering *numbering, uint32_t id) {
  if (VECTOR_PUSH(writer->context, &numbering->ids, id))
    numbering->numbers[id] = numbering->ids.count;
}

// Part `index` of a type, or 0 after the last.
static IrType part_of(const IrTypeInfo *info, uint32_t index) {
  if (info->element && !index--)
    return info->element;
  return info->kind >= IR_TYPE_STRUCT && index < info->count ? info->members[index] : 0;
}

// Only an identified struct can be used before its record, so only it is marked on the way in; another type
// on a cycle is entered a second time, and gets its number then.
static void enter_type(Writer *writer, IrType type) {
  const IrTypeInfo *info = ir_type(writer->module, type);
  if (writer->types.numbers[type])
    return;
  if (!type || info->kind == IR_TYPE_TARGET || (info->kind == IR_TYPE_POINTER && !info->element))
    refuse(writer, type ? ir_type_text(writer->module, type) : "a value without a type");
  if (info->identified)
    writer->types.numbers[type] = ENTERED;
  VECTOR_PUSH(writer->context, &writer->type_steps, (Step){type});
}

static void walk_type(Writer *writer, IrType root) {
  enter_type(writer, root);
  while (writer->type_steps.count && context_ok(writer->context)) {
    Step *step = &writer->type_steps.items[writer->type_steps.count - 1];
    IrType part = part_of(ir_type(writer->module, step->id), step->next++);
    if (part) {
      enter_type(writer, part);
      continue;
    }
    writer->type_steps.count--;
    if (!writer->types.numbers[step->id] || writer->types.numbers[step->id] == ENTERED)
      append(writer, &writer->types, step->id);
  }
}

static inline void number_type(Writer *writer, IrType type) {
  if (!writer->types.numbers[type])
    walk_type(writer, type);
}

bool bitcode_is_data(const IrModule *module, const IrConstant *constant) {
  IrType element = ir_type(module, constant->type)->element;
  if (constant->kind != IR_CONSTANT_AGGREGATE || element < IR_I8 || element > IR_DOUBLE || element == IR_HALF)
    return false;
  for (uint32_t index = 0; index < constant->operand_count; index++) {
    unsigned kind = ir_constant(module, constant->operands[index])->kind;
    if (kind != IR_CONSTANT_INTEGER && kind != IR_CONSTANT_FLOAT)
      return false;
  }
  return true;
}

static bool has_operands(const IrModule *module, const IrConstant *constant) {
  return constant->kind == IR_CONSTANT_EXPRESSION ||
         (constant->kind == IR_CONSTANT_AGGREGATE && !bitcode_is_data(module, constant));
}

// Numbers the types that a constant needs and, unless `types_only`, its operands and itself.
static void number_constant(Writer *writer, IrValue value, bool types_only, uint32_t depth) {
  const IrConstant *constant = ir_constant(writer->module, value);
  uint32_t id = ir_is_constant(value) ? ir_index(value) : 0;
  if ((types_only ? writer->typed[id] : writer->constants.numbers[id] != 0) ||
      !WITHIN_LIMIT(writer->context, NESTING, depth / 2))
    return;
  if (constant->kind == IR_CONSTANT_POISON)
    refuse(writer, "poison");
  if (constant->kind == IR_CONSTANT_METADATA)
    refuse(writer, "metadata inside a constant");
  if (constant->kind == IR_CONSTANT_GLOBAL || constant->kind == IR_CONSTANT_FUNCTION)
    refuse(writer, "the address of a symbol that is not in the module");
  writer->typed[id] = true;
  number_type(writer, constant->type);
  if (constant->kind == IR_CONSTANT_EXPRESSION && constant->opcode == IR_GEP)
    number_type(writer, constant->detail);
  uint32_t count = has_operands(writer->module, constant) ? constant->operand_count : 0;
  for (uint32_t index = 0; index < count && context_ok(writer->context); index++)
    number_constant(writer, constant->operands[index], types_only, depth + 1);
  if (!types_only)
    append(writer, &writer->constants, id);
}

// Each change of type costs a record, so the constants without operands go first, by their kind of type.
static void group_constants(Writer *writer, uint32_t first) {
  Numbering *constants = &writer->constants;
  enum { LAST_GROUP = IR_FIRST_FREE_TYPE };
  uint32_t count = constants->ids.count - first, starts[LAST_GROUP + 2] = {};
  uint32_t *ids = count ? memory_resize(writer->context, nullptr, count, sizeof *ids) : nullptr;
  if (!ids)
    return;
  memcpy(ids, constants->ids.items + first, count * sizeof *ids);
  for (uint32_t index = 0; index < count; index++) {
    const IrConstant *constant = &writer->module->constants.items[ids[index]];
    uint32_t group =
        constant->kind == IR_CONSTANT_EXPRESSION ? LAST_GROUP : MINIMUM(constant->type, LAST_GROUP);
    constants->numbers[ids[index]] = group;
    starts[group + 1]++;
  }
  for (uint32_t group = 1; group <= LAST_GROUP; group++)
    starts[group] += starts[group - 1];
  for (uint32_t index = 0; index < count; index++) {
    uint32_t position = first + starts[constants->numbers[ids[index]]]++;
    constants->ids.items[position] = ids[index];
    constants->numbers[ids[index]] = position + 1;
  }
  memory_free(writer->context, ids);
}

static void enter_metadata(Writer *writer, IrMetadata id) {
  const IrMetadataNode *node = ir_metadata(writer->module, id);
  if (writer->metadata.numbers[id] || node->kind == IR_METADATA_NULL)
    return;
  if (node->kind == IR_METADATA_VALUE)
    number_constant(writer, node->value, false, 0);
  writer->metadata.numbers[id] = ENTERED;
  VECTOR_PUSH(writer->context, &writer->metadata_steps, (Step){id});
}

static void number_metadata(Writer *writer, IrMetadata root) {
  enter_metadata(writer, root);
  while (writer->metadata_steps.count && context_ok(writer->context)) {
    Step *step = &writer->metadata_steps.items[writer->metadata_steps.count - 1];
    if (step->next < ir_md_count(writer->module, step->id)) {
      enter_metadata(writer, ir_md_operand(writer->module, step->id, step->next++));
      continue;
    }
    writer->metadata_steps.count--;
    append(writer, &writer->metadata, step->id);
  }
}

// For the places in which bitcode has no way to say null.
static void number_node(Writer *writer, IrMetadata root) {
  if (ir_metadata(writer->module, root)->kind == IR_METADATA_NULL)
    refuse(writer, "null in place of a metadata node");
  number_metadata(writer, root);
}

static void number_attributes(Writer *writer, IrAttributeList list) {
  if (!list || writer->attribute_lists.numbers[list])
    return;
  append(writer, &writer->attribute_lists, list);
  const IrAttributeListInfo *info = &writer->module->attribute_lists.items[list];
  for (uint32_t slot = 0; slot < info->count; slot++) {
    uint32_t *number = info->slots[slot] ? number_map_slot(writer->context, &writer->groups,
                                                           key_of_pair(slot, info->slots[slot]))
                                         : nullptr;
    if (number && !*number)
      *number = writer->groups.entries.count;
  }
}

static void number_symbol(Writer *writer, const IrSymbol *symbol) {
  number_type(writer, ir_constant(writer->module, symbol->value)->type);
  number_type(writer, symbol->type);
  writer->typed[ir_index(symbol->value)] = true;
  append(writer, &writer->constants, ir_index(symbol->value));
}

static void number_instruction(Writer *writer, const IrBody *body, const IrInstruction *instruction) {
  const IrValue *operands = ir_operands(body, instruction);
  for (uint32_t index = 0; index < instruction->operand_count; index++) {
    if (!ir_is_constant(operands[index]) || writer->typed[ir_index(operands[index])])
      continue;
    const IrConstant *constant = ir_constant(writer->module, operands[index]);
    if (constant->kind == IR_CONSTANT_METADATA)
      number_node(writer, constant->detail);
    else
      number_constant(writer, operands[index], true, 0);
  }
  number_type(writer, instruction->type);
  if (instruction->opcode == IR_CALL)
    number_attributes(writer, instruction->detail);
  else if (instruction->opcode == IR_GEP || instruction->opcode == IR_ALLOCA)
    number_type(writer, instruction->detail);
  else if (instruction->opcode < IR_ARGUMENT || instruction->opcode == IR_FNEG ||
           instruction->opcode == IR_FREEZE)
    refuse(writer, ir_opcode_name(instruction->opcode));
}

static void number_body(Writer *writer, const IrBody *body) {
  const IrModule *module = writer->module;
  for (IrValue value = 1; value < body->instructions.count; value++)
    number_instruction(writer, body, &body->instructions.items[value]);
  for (uint32_t index = 0; index < body->attachments.count; index++) {
    writer->kinds[body->attachments.items[index].kind] = 1;
    number_node(writer, body->attachments.items[index].node);
  }
  for (IrValue value = 1; value < body->locations.count; value++) {
    IrMetadata location = body->locations.items[value];
    if (!bitcode_is_location(module, location)) {
      number_metadata(writer, location);
      continue;
    }
    number_metadata(writer, ir_md_operand(module, location, IR_DI_LOCATION_SCOPE));
    number_metadata(writer, ir_md_operand(module, location, IR_DI_LOCATION_INLINED_AT));
  }
}

static bool allocate_numbers(Writer *writer) {
  const IrModule *module = writer->module;
  Arena *arena = &writer->scratch;
  writer->types.numbers = ARENA_NEW(arena, uint32_t, module->types.count);
  writer->constants.numbers = ARENA_NEW(arena, uint32_t, module->constants.count);
  writer->metadata.numbers = ARENA_NEW(arena, uint32_t, module->metadata.count);
  writer->attribute_lists.numbers = ARENA_NEW(arena, uint32_t, module->attribute_lists.count);
  writer->typed = ARENA_NEW(arena, bool, module->constants.count);
  writer->kinds = ARENA_NEW(arena, uint32_t, module->metadata_kinds.count);
  return context_ok(writer->context);
}

bool bitcode_number_module(Writer *writer) {
  const IrModule *module = writer->module;
  if (!allocate_numbers(writer))
    return false;
  for (uint32_t index = 0; index < module->globals.count; index++)
    number_symbol(writer, &module->globals.items[index]->symbol);
  for (uint32_t index = 0; index < module->functions.count; index++) {
    number_symbol(writer, &module->functions.items[index]->symbol);
    number_attributes(writer, module->functions.items[index]->attributes);
  }
  uint32_t symbol_count = writer->constants.ids.count;
  for (uint32_t index = 0; index < module->globals.count; index++)
    if (module->globals.items[index]->initializer)
      number_constant(writer, module->globals.items[index]->initializer, false, 0);
  number_type(writer, IR_METADATA);
  for (uint32_t index = 0; index < module->named_metadata.count; index++)
    for (uint32_t operand = 0; operand < module->named_metadata.items[index].count; operand++)
      number_node(writer, module->named_metadata.items[index].operands[operand]);
  for (uint32_t index = 0; index < module->functions.count; index++)
    if (ir_has_body(module->functions.items[index]))
      number_body(writer, &module->functions.items[index]->body);
  if (context_ok(writer->context))
    group_constants(writer, symbol_count);
  return context_ok(writer->context);
}

void bitcode_number_local_constants(Writer *writer, const IrBody *body) {
  uint32_t first = writer->constants.ids.count;
  for (IrValue value = 1; value < body->instructions.count; value++) {
    const IrInstruction *instruction = &body->instructions.items[value];
    const IrValue *operands = ir_operands(body, instruction);
    for (uint32_t index = 0; index < instruction->operand_count; index++)
      if (ir_is_constant(operands[index]) && !writer->constants.numbers[ir_index(operands[index])] &&
          ir_constant(writer->module, operands[index])->kind != IR_CONSTANT_METADATA)
        number_constant(writer, operands[index], false, 0);
  }
  group_constants(writer, first);
}

void bitcode_forget_constants(Writer *writer, uint32_t kept) {
  while (writer->constants.ids.count > kept)
    writer->constants.numbers[writer->constants.ids.items[--writer->constants.ids.count]] = 0;
}
