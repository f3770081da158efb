// Notes how each object is accessed, which decides whether it is needed and how a variable is stored.
#include "lower/intrinsics.h"
#include "lower/objects.h"

static void note_leaf(const IrModule *module, Object *object, Origin pointer, Leaf leaf,
                      uint32_t stated_alignment) {
  uint32_t size = lower_leaf_size(module, leaf.type);
  // An offset that nothing is known of is taken to be as aligned as the instruction says.
  uint32_t place = pointer.step == 1 ? stated_alignment | leaf.offset
                                     : pointer.step | ((uint32_t)pointer.start + leaf.offset);
  object->unit = UINT32_C(1) << trailing_zeros(object->unit | size | place);
  if (count_bits(size) != 1)
    return;
  IrType *seen = &object->seen[trailing_zeros(size)], type = leaf.type == IR_I1 ? IR_I32 : leaf.type;
  *seen = !*seen || *seen == type ? type : IR_VOID;
}

static void note_access(Lowering *lowering, Origin pointer, Leaves leaves, uint8_t alignment) {
  ObjectList objects = lower_members(lowering, &pointer.objects);
  for (uint32_t index = 0; index < objects.count; index++) {
    Object *object = lower_object(lowering, objects.items[index]);
    object->used = true;
    for (uint32_t leaf = 0; object->kind == OBJECT_FLAT && leaf < leaves.count; leaf++)
      note_leaf(lowering->module, object, pointer, leaves.items[leaf],
                alignment ? UINT32_C(1) << MINIMUM(alignment - 1, 3) : 8);
  }
}

// An atomic works on the bits, whatever the type.
static void note_atomic(Lowering *lowering, Origin pointer, IrType type) {
  note_access(lowering, pointer,
              lower_leaves(lowering, lower_leaf_size(lowering->module, type) == 8 ? IR_I64 : IR_I32), 0);
}

static void note_transfer(Lowering *lowering, const IrBody *body, Origin target, Origin source,
                          IrValue length) {
  Arena arena = {.context = lowering->context};
  uint32_t round = lower_transfer_round(lowering, body, length, target, source);
  Leaves pieces = lower_transfer_pieces(lowering, &arena, target, source, round);
  uint64_t whole = 0;
  if (!ir_as_integer(lowering->module, length, &whole) || whole != round) {
    target.step = common_divisor(target.step, round);
    source.step = common_divisor(source.step, round);
  }
  note_access(lowering, target, pieces, 1);
  note_access(lowering, source, pieces, 1);
  arena_release(&arena);
}

// A variable whose address an op or another module gets must have the type that they expect.
static void note_escapes(Lowering *lowering, const IrBody *body, const Origin *origins,
                         const IrInstruction *call) {
  const IrValue *operands = ir_operands(body, call);
  for (uint32_t index = 0; index + 1 < call->operand_count; index++) {
    if (ir_type_kind(lowering->module, ir_type_of(lowering->module, body, operands[index])) !=
        IR_TYPE_POINTER)
      continue;
    ObjectSet set = lower_origin(lowering, origins, operands[index]).objects;
    Object *object = lower_object(lowering, set & OBJECT_LIST ? 0 : set);
    object->used = true;
    if (object->kind == OBJECT_FLAT && object->declared)
      object->kind = OBJECT_TYPED;
  }
}

static void note_counter(Lowering *lowering, ObjectSet set) {
  ObjectList objects = lower_members(lowering, &set);
  for (uint32_t index = 0; index < objects.count; index++)
    lower_object(lowering, objects.items[index])->resource->record.has_counter = true;
}

static void survey_call(Lowering *lowering, const IrBody *body, const Origin *origins,
                        const IrInstruction *call) {
  const Intrinsic *intrinsic = lower_intrinsic(lowering, body, call);
  const IrValue *operands = ir_operands(body, call);
  if (!intrinsic) {
    note_escapes(lowering, body, origins, call);
    return;
  }
  if (intrinsic->role < ROLE_RESOURCE)
    return;
  Origin first = lower_origin(lowering, origins, operands[0]);
  if (intrinsic->role == ROLE_COUNTER)
    note_counter(lowering, first.objects);
  if (intrinsic->role == ROLE_ATOMIC)
    note_atomic(lowering, first, call->type);
  else if (intrinsic->role == ROLE_COPY || intrinsic->role == ROLE_FILL)
    note_transfer(lowering, body, first,
                  intrinsic->role == ROLE_COPY ? lower_origin(lowering, origins, operands[1]) : first,
                  operands[2]);
  else
    note_access(lowering, first, (Leaves){}, 0);
}

static void survey(Lowering *lowering, const IrBody *body, const Origin *origins,
                   const IrInstruction *instruction) {
  const IrValue *operands = ir_operands(body, instruction);
  if (instruction->opcode == IR_CALL)
    survey_call(lowering, body, origins, instruction);
  if (instruction->opcode != IR_LOAD && instruction->opcode != IR_STORE &&
      instruction->opcode != IR_ATOMICRMW && instruction->opcode != IR_CMPXCHG)
    return;
  Origin pointer = lower_origin(lowering, origins, operands[0]);
  IrType type =
      instruction->opcode == IR_LOAD ? instruction->type : ir_type_of(lowering->module, body, operands[1]);
  if (instruction->opcode == IR_ATOMICRMW || instruction->opcode == IR_CMPXCHG)
    note_atomic(lowering, pointer, type);

  else if (!lower_is_handle(lowering->module, type) || !lower_fixed_handle(lowering, pointer))
    note_access(lowering, pointer, lower_leaves(lowering, lower_stored_type(lowering, type)),
                instruction->alignment);
}

bool lower_survey_accesses(Lowering *lowering) {
  IrModule *module = lowering->module;
  for (uint32_t index = 0; index < lowering->function_count; index++) {
    lowering->function = module->functions.items[index];
    const IrBody *body = &lowering->function->body;
    for (IrValue value = 1; value < body->instructions.count && context_ok(lowering->context); value++)
      survey(lowering, body, lowering->origins[index],
             &body->instructions.items[lowering->instruction = value]);
  }
  lowering->function = nullptr;
  for (uint32_t number = 1; number < lowering->objects.count; number++) {
    Object *object = lower_object(lowering, number);
    if (object->kind != OBJECT_FLAT)
      continue;
    object->unit = object->used ? object->unit : 4;
    IrType agreed = object->seen[trailing_zeros(object->unit)];
    bool whole = ir_bit_width(module, agreed) == 8 * object->unit;
    object->storage = whole ? agreed : ir_integer_type(module, 8 * object->unit);
  }
  return context_ok(lowering->context);
}
