// Finds the globals in which clang keeps one handle for good, and through them the members of each cbuffer.
//
// Such a global is written by every entry point, or by a library's constructor, so other functions can use
// the handle without seeing where it was made.
#include "lower/intrinsics.h"
#include "lower/objects.h"

static uint64_t place_of(Origin pointer) {
  return key_of_pair(pointer.objects, (uint32_t)pointer.start);
}

// While searching, a global that is marked as used is one whose memory is really needed.
const Origin *lower_fixed_handle(const Lowering *lowering, Origin pointer) {
  if (pointer.step || (pointer.objects & OBJECT_LIST) || lower_object(lowering, pointer.objects)->used)
    return nullptr;
  uint32_t position = number_map_get(&lowering->fixed_handles, place_of(pointer));
  return position ? &lowering->fixed_origins.items[position - 1] : nullptr;
}

static bool record_store(Lowering *lowering, Origin pointer, Origin handle) {
  uint32_t *position = number_map_slot(lowering->context, &lowering->fixed_handles, place_of(pointer));
  if (!position || !handle.objects || !ir_is_constant(handle.slot))
    return false;
  if (!*position && VECTOR_PUSH(lowering->context, &lowering->fixed_origins, handle))
    *position = lowering->fixed_origins.count;
  const Origin *earlier = *position ? &lowering->fixed_origins.items[*position - 1] : nullptr;
  return earlier && earlier->objects == handle.objects && earlier->slot == handle.slot;
}

static void examine(Lowering *lowering, const IrBody *body, const Origin *origins,
                    const IrInstruction *instruction) {
  const IrModule *module = lowering->module;
  const IrValue *operands = ir_operands(body, instruction);
  for (uint32_t index = 0; index < instruction->operand_count; index++) {
    unsigned kind = ir_constant(module, operands[index])->kind;
    if (kind != IR_CONSTANT_GLOBAL && kind != IR_CONSTANT_EXPRESSION)
      continue;
    const Intrinsic *intrinsic = lower_intrinsic(lowering, body, instruction);
    if (intrinsic && (intrinsic->role == ROLE_IGNORED || intrinsic->role == ROLE_BINDING ||
                      intrinsic->role == ROLE_IMPLICIT_BINDING))
      continue;
    Origin pointer = lower_origin(lowering, origins, operands[index]);
    bool loads = instruction->opcode == IR_LOAD && lower_is_handle(module, instruction->type);
    bool stores =
        instruction->opcode == IR_STORE && lower_is_handle(module, ir_type_of(module, body, operands[1]));
    if (!loads && !(stores && record_store(lowering, pointer, lower_origin(lowering, origins, operands[1]))))
      lower_object(lowering, pointer.objects)->used = true;
  }
}

// Operand 0 of the record is the global that holds the handle. The others are the members in order, with null
// for one that was removed.
static bool place_members(Lowering *lowering, IrMetadata record) {
  IrModule *module = lowering->module;
  const IrGlobal *holder = ir_as_global(module, ir_md_as_value(module, ir_md_operand(module, record, 0)));
  const Origin *handle =
      holder ? lower_fixed_handle(lowering, lowering->global_origins[holder->symbol.index]) : nullptr;
  const Resource *resource = handle ? lower_object(lowering, handle->objects)->resource : nullptr;
  if (!resource || resource->record.kind != RESOURCE_CBUFFER)
    return true;
  IrType type = lower_is_stated_layout(module, resource->element)
                    ? ir_type(module, resource->element)->members[0]
                    : resource->element;
  const IrTypeInfo *layout = ir_type(module, type);
  uint64_t member = 0, count = layout->kind == IR_TYPE_STRUCT ? layout->count : 0;
  for (uint32_t operand = 1; operand < ir_md_count(module, record); operand++, member++) {
    while (member < count && lower_is_padding(module, layout->members[member]))
      member++;
    if (member >= count)
      return lower_fail(lowering, "hlsl.cbs lists more members than cbuffer '%.*s' has",
                        SHOW(resource->record.name));
    const IrGlobal *global =
        ir_as_global(module, ir_md_as_value(module, ir_md_operand(module, record, operand)));
    if (!global)
      continue;
    Origin *origin = &lowering->global_origins[global->symbol.index];
    lower_object(lowering, origin->objects)->used = false;
    *origin = *handle;
    origin->start = (int32_t)ir_offset_of(&lowering->layout, type, member);
  }
  return true;
}

bool lower_find_fixed_handles(Lowering *lowering) {
  IrModule *module = lowering->module;
  for (uint32_t index = 0; index < lowering->function_count; index++) {
    const IrBody *body = &module->functions.items[index]->body;
    for (IrValue value = 1; value < body->instructions.count; value++)
      examine(lowering, body, lowering->origins[index], &body->instructions.items[value]);
  }
  const IrNamedMetadata *buffers = ir_named_metadata(module, STRING("hlsl.cbs"));
  for (uint32_t index = 0; buffers && index < buffers->count && context_ok(lowering->context); index++)
    place_members(lowering, buffers->operands[index]);
  return context_ok(lowering->context);
}
