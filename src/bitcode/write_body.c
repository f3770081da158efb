// A function's block: its constants, instructions, names, attachments and use orders.
#include "bitcode/writer.h"

static void add(Writer *writer, uint64_t operand) {
  sink_add(&writer->sink, operand);
}

static IrType type_of(const Writer *writer, IrValue value) {
  return ir_type_of(writer->module, writer->body, value);
}

// Metadata has numbers of its own, which stand where a value's would.
static ALWAYS_INLINE uint32_t number_of(const Writer *writer, IrValue value) {
  if (ir_is_local(value))
    return writer->locals.items[value];
  if (!ir_is_constant(value))
    return number_map_get(&writer->wrapped, ir_index(value));
  if (LIKELY(writer->constants.numbers[ir_index(value)]))
    return bitcode_constant_number(writer, value);
  return writer->metadata.numbers[ir_constant(writer->module, value)->detail] - 1;
}

static ALWAYS_INLINE void add_value(Writer *writer, IrValue value) {
  add(writer, writer->next_value - number_of(writer, value));
}

// A value that is not defined yet is followed by its type.
static ALWAYS_INLINE void add_typed(Writer *writer, IrValue value) {
  add_value(writer, value);
  if (number_of(writer, value) >= writer->next_value)
    bitcode_add_type(writer, type_of(writer, value));
}

static void add_operator_flags(Writer *writer, const IrInstruction *instruction) {
  uint32_t flags = bitcode_operator_flags(instruction->opcode, instruction->flags);
  if (flags && instruction->opcode != IR_ICMP)
    add(writer, flags);
}

static void add_flag(Writer *writer, const IrInstruction *instruction, unsigned flag) {
  add(writer, (instruction->flags & flag) != 0);
}

static void add_ordering(Writer *writer, const IrInstruction *instruction) {
  add(writer, ir_ordering(instruction));
  add(writer, instruction->flags & IR_SINGLE_THREAD ? SCOPE_SINGLE_THREAD : SCOPE_ALL_THREADS);
}

// Each of these adds an instruction's operands and gives its record's code.
static uint32_t describe_call(Writer *writer, const IrInstruction *call, const IrValue *operands) {
  uint32_t count = call->operand_count - 1U;
  const IrTypeInfo *pointer = ir_type(writer->module, type_of(writer, operands[count]));
  const IrTypeInfo *type = ir_type(writer->module, pointer->element);
  add(writer, writer->attribute_lists.numbers[call->detail]);
  add(writer, (uint32_t)call->convention << 1 | CALL_STATES_TYPE | (call->flags & IR_TAIL ? CALL_TAIL : 0) |
                  (call->flags & IR_MUST_TAIL ? CALL_TAIL | CALL_MUST_TAIL : 0));
  bitcode_add_type(writer, pointer->element);
  add_typed(writer, operands[count]);
  for (uint32_t index = 0; index < count; index++) {
    if (ir_tag(operands[index]) == IR_TAG_BLOCK)
      add(writer, ir_index(operands[index]));
    else if (index < type->count)
      add_value(writer, operands[index]);
    else
      add_typed(writer, operands[index]);
  }
  return CODE_CALL;
}

static uint32_t describe_access(Writer *writer, const IrInstruction *access, const IrValue *operands) {
  bool is_load = access->opcode == IR_LOAD;
  add_typed(writer, operands[0]);
  if (is_load)
    bitcode_add_type(writer, access->type);
  else
    add_typed(writer, operands[1]);
  add(writer, access->alignment);
  add_flag(writer, access, IR_VOLATILE);
  if (ir_ordering(access) == IR_NOT_ATOMIC)
    return is_load ? CODE_LOAD : CODE_STORE;
  add_ordering(writer, access);
  return is_load ? CODE_ATOMIC_LOAD : CODE_ATOMIC_STORE;
}

static uint32_t describe_memory(Writer *writer, const IrInstruction *instruction, const IrValue *operands) {
  switch (instruction->opcode) {
  case IR_ALLOCA:
    bitcode_add_type(writer, instruction->detail);
    bitcode_add_type(writer, type_of(writer, operands[0]));
    add(writer, number_of(writer, operands[0]));
    add(writer, (instruction->alignment & ALLOCA_ALIGNMENT) | ALLOCA_STATES_TYPE |
                    (instruction->flags & IR_IN_ALLOCA ? ALLOCA_IN_ALLOCA : 0));
    return CODE_ALLOCA;
  case IR_GEP:
    add_flag(writer, instruction, IR_IN_BOUNDS);
    bitcode_add_type(writer, instruction->detail);
    for (uint32_t index = 0; index < instruction->operand_count; index++)
      add_typed(writer, operands[index]);
    return CODE_GEP;
  case IR_FENCE: add_ordering(writer, instruction); return CODE_FENCE;
  case IR_CMPXCHG:
    add_typed(writer, operands[0]);
    add_typed(writer, operands[1]);
    add_value(writer, operands[2]);
    add_flag(writer, instruction, IR_VOLATILE);
    add_ordering(writer, instruction);
    add(writer, instruction->detail);
    add_flag(writer, instruction, IR_WEAK);
    return CODE_CMPXCHG;
  case IR_ATOMICRMW:
    add_typed(writer, operands[0]);
    add_value(writer, operands[1]);
    add(writer, instruction->detail);
    add_flag(writer, instruction, IR_VOLATILE);
    add_ordering(writer, instruction);
    return CODE_ATOMICRMW;
  default: return describe_access(writer, instruction, operands);
  }
}

static uint32_t describe_terminator(Writer *writer, const IrInstruction *instruction,
                                    const IrValue *operands) {
  uint32_t count = instruction->operand_count;
  switch (instruction->opcode) {
  case IR_RET:
    if (count)
      add_typed(writer, operands[0]);
    return CODE_RET;
  case IR_BR:
    for (uint32_t index = count > 1; index < count; index++)
      add(writer, ir_index(operands[index]));
    if (count > 1)
      add_value(writer, operands[0]);
    return CODE_BR;
  case IR_SWITCH:
    bitcode_add_type(writer, type_of(writer, operands[0]));
    add_value(writer, operands[0]);
    for (uint32_t index = 1; index < count; index++)
      add(writer, index % 2 ? ir_index(operands[index]) : number_of(writer, operands[index]));
    return CODE_SWITCH;
  default: return CODE_UNREACHABLE;
  }
}

static uint32_t describe_phi(Writer *writer, const IrInstruction *phi, const IrValue *operands) {
  bitcode_add_type(writer, phi->type);
  for (uint32_t index = 0; index + 1 < phi->operand_count; index += 2) {
    add(writer, signed_to_record((int64_t)writer->next_value - number_of(writer, operands[index])));
    add(writer, ir_index(operands[index + 1]));
  }
  return CODE_PHI;
}

static uint32_t describe_instruction(Writer *writer, const IrInstruction *instruction) {
  const IrValue *operands = ir_operands(writer->body, instruction);
  IrOpcode opcode = instruction->opcode;
  if (opcode == IR_CALL)
    return describe_call(writer, instruction, operands);
  if (opcode == IR_PHI)
    return describe_phi(writer, instruction, operands);
  if (opcode >= IR_GEP)
    return ir_is_terminator(opcode) ? describe_terminator(writer, instruction, operands)
                                    : describe_memory(writer, instruction, operands);
  add_typed(writer, operands[opcode == IR_SELECT]);
  if (ir_is_cast(opcode)) {
    bitcode_add_type(writer, instruction->type);
    add(writer, opcode - IR_TRUNC);
    return CODE_CAST;
  }
  switch (opcode) {
  case IR_SELECT:
    add_value(writer, operands[2]);
    add_typed(writer, operands[0]);
    return CODE_SELECT;
  case IR_EXTRACTELEMENT: add_typed(writer, operands[1]); return CODE_EXTRACTELEMENT;
  case IR_INSERTELEMENT:
  case IR_SHUFFLEVECTOR:
    add_value(writer, operands[1]);
    add_typed(writer, operands[2]);
    return opcode == IR_INSERTELEMENT ? CODE_INSERTELEMENT : CODE_SHUFFLEVECTOR;
  case IR_EXTRACTVALUE:
  case IR_INSERTVALUE:
    if (opcode == IR_INSERTVALUE)
      add_typed(writer, operands[1]);
    for (uint32_t index = opcode == IR_INSERTVALUE ? 2 : 1; index < instruction->operand_count; index++)
      add(writer, ir_index(operands[index]));
    return opcode == IR_INSERTVALUE ? CODE_INSERTVALUE : CODE_EXTRACTVALUE;
  default:
    add_value(writer, operands[1]);
    add(writer, ir_is_binary(opcode) ? bitcode_binary_code(opcode) : instruction->detail);
    add_operator_flags(writer, instruction);
    return ir_is_binary(opcode) ? CODE_BINARY : CODE_COMPARE;
  }
}

static void write_location(Writer *writer, IrMetadata location) {
  const IrModule *module = writer->module;
  add(writer, ir_debug_number(module, location, IR_DI_LOCATION_LINE));
  add(writer, ir_debug_number(module, location, IR_DI_LOCATION_COLUMN));
  add(writer, writer->metadata.numbers[ir_md_operand(module, location, IR_DI_LOCATION_SCOPE)]);
  add(writer, writer->metadata.numbers[ir_md_operand(module, location, IR_DI_LOCATION_INLINED_AT)]);
  sink_record(&writer->sink, CODE_LOCATION);
}

static void write_instructions(Writer *writer) {
  const IrBody *body = writer->body;
  IrMetadata last_location = 0;
  for (IrValue value = 1 + writer->argument_count; value < body->instructions.count; value++) {
    writer->next_value = writer->locals.items[value];
    sink_record(&writer->sink, describe_instruction(writer, &body->instructions.items[value]));
    IrMetadata location = ir_location(body, value);
    if (!location || !bitcode_is_location(writer->module, location))
      continue;
    if (location == last_location)
      sink_record(&writer->sink, CODE_SAME_LOCATION);
    else
      write_location(writer, location);
    last_location = location;
  }
}

// An instruction without a result gets the number of the next value.
static bool number_locals(Writer *writer) {
  const IrBody *body = writer->body;
  if (!VECTOR_RESIZE(writer->context, &writer->locals, body->instructions.count))
    return false;
  uint32_t next = writer->constants.ids.count + writer->argument_count;
  for (IrValue value = 1; value < body->instructions.count; value++) {
    bool is_argument = value <= writer->argument_count;
    writer->locals.items[value] = is_argument ? writer->module_values + value - 1 : next;
    next += !is_argument && body->instructions.items[value].type != IR_VOID;
  }
  return true;
}

// A local that is passed as metadata needs a record that makes it so.
static void write_wrapped_locals(Writer *writer) {
  const IrBody *body = writer->body;
  NumberMap *wrapped = &writer->wrapped;
  for (uint32_t index = 0; index < body->operands.count; index++) {
    IrValue local = ir_index(body->operands.items[index]);
    if (ir_tag(body->operands.items[index]) != IR_TAG_WRAPPED)
      continue;
    uint32_t known = wrapped->entries.count;
    uint32_t *number = number_map_slot(writer->context, wrapped, local);
    if (!number || wrapped->entries.count == known)
      continue;
    *number = writer->metadata.ids.count + known;
    if (!known)
      bitcode_enter(writer, STYLE_PLAIN_METADATA);
    bitcode_add_type(writer, type_of(writer, local));
    add(writer, writer->locals.items[local]);
    sink_record(&writer->sink, METADATA_VALUE);
  }
  if (writer->sink.open[writer->sink.depth].style->block == BLOCK_METADATA)
    sink_leave(&writer->sink);
}

void bitcode_write_name(Writer *writer, uint32_t code, uint32_t number, String name) {
  if (!name.size)
    return;
  add(writer, number);
  sink_add_text(&writer->sink, name);
  sink_record(&writer->sink, code);
}

static void write_names(Writer *writer) {
  const IrBody *body = writer->body;
  if (!body->names.count && !body->block_names.count)
    return;
  bitcode_enter(writer, STYLE_NAMES);
  for (IrValue value = 1; value < MINIMUM(body->names.count, body->instructions.count); value++)
    if (body->instructions.items[value].type != IR_VOID)
      bitcode_write_name(writer, NAMES_VALUE, writer->locals.items[value], body->names.items[value]);
  for (uint32_t block = 0; block < body->blocks.count; block++)
    bitcode_write_name(writer, NAMES_BLOCK, block, ir_block_name(body, block));
  sink_leave(&writer->sink);
}

static void add_attachment(Writer *writer, IrAttachment attachment) {
  if (!writer->sink.operands.count && attachment.instruction)
    add(writer, attachment.instruction - 1 - writer->argument_count);
  add(writer, writer->kinds[attachment.kind]);
  add(writer, writer->metadata.numbers[attachment.node] - 1);
}

static void write_attachments(Writer *writer) {
  const IrBody *body = writer->body;
  const IrAttachment *items = body->attachments.items;
  bitcode_enter(writer, STYLE_ATTACHMENTS);
  for (uint32_t index = 0; index < body->attachments.count; index++) {
    add_attachment(writer, items[index]);
    if (index + 1 == body->attachments.count || items[index + 1].instruction != items[index].instruction)
      sink_record(&writer->sink, ATTACHMENTS_LIST);
  }
  for (IrValue value = 1 + writer->argument_count; value < body->locations.count; value++) {
    IrMetadata location = body->locations.items[value];
    if (location && !bitcode_is_location(writer->module, location)) {
      add_attachment(writer, (IrAttachment){value, IR_KIND_DBG, location});
      sink_record(&writer->sink, ATTACHMENTS_LIST);
    }
  }
  sink_leave(&writer->sink);
}

static void write_use_orders(Writer *writer) {
  const IrBody *body = writer->body;
  bitcode_enter(writer, STYLE_USES);
  for (uint32_t index = 0; index < body->use_orders.count; index++) {
    const IrUseOrder *order = &body->use_orders.items[index];
    for (uint32_t use = 0; use < order->count; use++)
      add(writer, order->positions[use]);
    add(writer, order->block);
    sink_record(&writer->sink, USES_BLOCK);
  }
  sink_leave(&writer->sink);
}

void bitcode_write_body(Writer *writer, const IrFunction *function) {
  const IrBody *body = writer->body = &function->body;
  writer->module_values = writer->constants.ids.count;
  writer->argument_count = (uint32_t)ir_type(writer->module, function->symbol.type)->count;
  bitcode_number_local_constants(writer, body);
  if (!context_ok(writer->context) || !number_locals(writer))
    return;
  bitcode_enter(writer, STYLE_CODE);
  add(writer, body->blocks.count);
  sink_record(&writer->sink, CODE_DECLARE_BLOCKS);
  bitcode_write_constants(writer, writer->module_values, STYLE_LOCAL_CONSTANTS);
  write_wrapped_locals(writer);
  write_instructions(writer);
  write_names(writer);
  if (body->attachments.count || body->locations.count)
    write_attachments(writer);
  if (body->use_orders.count)
    write_use_orders(writer);
  sink_leave(&writer->sink);
  bitcode_forget_constants(writer, writer->module_values);
  number_map_free(writer->context, &writer->wrapped);
}
