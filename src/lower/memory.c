// Translates loads, stores and atomics by handing each to the code for its kind of object.
#include "lower/translator.h"

static const Object *object_at(const Translator *translator, const Address *address) {
  return lower_object(translator->lowering, address->objects);
}

static void merge_results(Translator *translator, const IrValue *outcomes, uint32_t cases, uint32_t count,
                          IrValue *results) {
  for (uint32_t lane = 0; lane < count; lane++) {
    results[lane] =
        ir_emit(&translator->builder, (IrInstruction){IR_PHI, .type = new_type(translator, outcomes[lane])},
                nullptr, 2 * cases);
    for (uint32_t index = 0; index < cases; index++) {
      const IrValue *outcome = outcomes + (size_t)index * (count + 1);
      ir_set_operand(&translator->builder, results[lane], 2 * index, outcome[lane]);
      ir_set_operand(&translator->builder, results[lane], 2 * index + 1, outcome[count]);
    }
  }
}

void access_each(Translator *translator, Address address, Accessor *accessor, const Access *access,
                 IrValue *results) {
  IrBuilder *builder = &translator->builder;
  ObjectSet set = address.objects;
  ObjectList objects = lower_members(translator->lowering, &set);
  if (objects.count <= 1) {
    if (objects.count)
      accessor(translator, &address, access, results);
    else
      lower_fail(translator->lowering, "this pointer or handle refers to no variable or resource");
    return;
  }
  // For each object: its results, and then the block that it ends in.
  IrValue *outcomes =
      ARENA_NEW(&translator->arena, IrValue, (size_t)objects.count * (access->result_count + 1));
  IrValue done = ir_new_label(builder);
  for (uint32_t index = 0; index < objects.count && context_ok(translator->module->context); index++) {
    IrValue *outcome = outcomes + (size_t)index * (access->result_count + 1), next = done;
    address.objects = objects.items[index];
    if (index + 1 < objects.count) {
      IrValue chosen = ir_new_label(builder);
      next = ir_new_label(builder);
      ir_branch(builder, emit_compare_with(translator, IR_ICMP_EQ, address.selector, address.objects), chosen,
                next);
      ir_place_label(builder, chosen);
    }
    accessor(translator, &address, access, outcome);
    outcome[access->result_count] = builder->block;
    ir_jump(builder, done);
    ir_place_label(builder, next);
  }
  if (context_ok(translator->module->context))
    merge_results(translator, outcomes, objects.count, access->result_count, results);
}

// Flat variables and buffers hold a bool as an i32. Gives the access as they see it, or itself if it has no
// bool.
static const Access *widen_bools(Translator *translator, const Access *access, Access *widened) {
  uint32_t count = access->leaves.count, first = 0;
  while (first < count && access->leaves.items[first].type != IR_I1)
    first++;
  if (first == count)
    return access;
  Leaf *leaves = arena_copy(&translator->arena, access->leaves.items, count, sizeof *leaves);
  IrValue *values =
      access->values ? arena_copy(&translator->arena, access->values, count, sizeof *values) : nullptr;
  if (!leaves || (access->values && !values))
    return access;
  for (uint32_t index = first; index < count; index++) {
    if (values && leaves[index].type == IR_I1)
      values[index] = emit_resize(translator, values[index], IR_I32, false);
    leaves[index].type = leaves[index].type == IR_I1 ? IR_I32 : leaves[index].type;
  }
  *widened = (Access){{leaves, count}, 0, values, access->result_count};
  return widened;
}

void access_load(Translator *translator, const Address *address, const Access *access, IrValue *results) {
  ObjectKind kind = object_at(translator, address)->kind;
  if (kind == OBJECT_TYPED) {
    typed_load(translator, address, access, results);
    return;
  }
  Access widened;
  const Access *stored = widen_bools(translator, access, &widened);
  bool packed =
      !access->detail && lower_is_stated_layout(translator->module, object_at(translator, address)->declared);
  (kind == OBJECT_FLAT ? flat_load
   : packed            ? stated_layout_load
                       : buffer_load)(translator, address, stored, results);
  for (uint32_t index = 0; stored != access && index < access->leaves.count; index++)
    if (access->leaves.items[index].type == IR_I1)
      results[index] = emit_compare_with(translator, IR_ICMP_NE, results[index], 0);
}

void access_store(Translator *translator, const Address *address, const Access *access, IrValue *results) {
  ObjectKind kind = object_at(translator, address)->kind;
  Access widened;
  if (kind == OBJECT_TYPED)
    typed_store(translator, address, access, results);
  else
    (kind == OBJECT_FLAT ? flat_store : buffer_store)(translator, address,
                                                      widen_bools(translator, access, &widened), results);
}

static void access_atomic(Translator *translator, const Address *address, const Access *access,
                          IrValue *results) {
  IrModule *module = translator->module;
  const Object *object = object_at(translator, address);
  if (object->kind == OBJECT_RESOURCE) {
    buffer_atomic(translator, address, access, results);
    return;
  }
  IrValue pointer = object->kind == OBJECT_FLAT ? flat_pointer(translator, object, address->offset)
                                                : typed_pointer(translator, address, access->type);
  const IrTypeInfo *type = ir_type(module, new_type(translator, pointer));
  if (type->count != ADDRESS_SPACE_GROUP_SHARED && type->count != ADDRESS_SPACE_NODE_RECORD)
    lower_fail(translator->lowering, "an atomic works only on groupshared memory and on writable resources");
  if (type->element != access->type)
    lower_fail(translator->lowering,
               "this variable is also accessed in smaller pieces, so it cannot take an atomic of this size");
  IrInstruction shape = {IR_ATOMICRMW, .flags = IR_SEQ_CST << IR_ORDERING_SHIFT, .type = access->type,
                         .detail = access->detail};
  bool compares = access->detail == ATOMIC_COMPARE_EXCHANGE;
  if (compares)
    shape = (IrInstruction){IR_CMPXCHG, .flags = shape.flags,
                            .type = ir_struct_type(module, (IrType[]){access->type, IR_I1}, 2, false),
                            .detail = IR_SEQ_CST};
  IrValue old = ir_emit(&translator->builder, shape,
                        (IrValue[]){pointer, access->values[0], access->values[1]}, 2 + compares);
  results[0] = compares ? ir_extract_value(&translator->builder, old, 0) : old;
}

// The arguments are the pointer, the expected value if it compares, and the operand.
void expand_atomic(Translator *translator, const IrValue *old_arguments, IrValue *results,
                   uint32_t operation) {
  IrType type = old_type(translator, old_arguments[1]);
  uint32_t width = ir_bit_width(translator->module, type);
  if ((width != 32 && width != 64) || (operation > IR_ATOMIC_UMIN && operation != ATOMIC_COMPARE_EXCHANGE) ||
      operation == IR_ATOMIC_NAND) {
    lower_fail(translator->lowering,
               "DXIL has atomics only on 32 and 64 bits, and none for nand or floating-point arithmetic");
    return;
  }
  IrType integer = width == 32 ? IR_I32 : IR_I64;
  IrValue values[2] = {};
  for (uint32_t index = 0; index <= (operation == ATOMIC_COMPARE_EXCHANGE); index++)
    values[index] = reinterpret(translator, scalar_of(translator, old_arguments[index + 1]), type, integer);
  if (operation == IR_ATOMIC_SUB)
    values[0] = emit_binary(translator, IR_SUB, ir_null(translator->module, integer), values[0]);
  Access access = {{0}, integer, values, 1, operation == IR_ATOMIC_SUB ? IR_ATOMIC_ADD : operation};
  access_each(translator, address_of(translator, old_arguments[0]), access_atomic, &access, results);
  results[0] = reinterpret(translator, results[0], integer, type);
}

static void translate_store(Translator *translator, const IrValue *operands) {
  Lowering *lowering = translator->lowering;
  IrType type = old_type(translator, operands[1]), stored = lower_stored_type(lowering, type);
  Access access = {lower_leaves(lowering, stored), stored};
  bool is_handle = lower_is_handle(translator->module, type);
  IrValue *converted =
      is_handle || stored != type ? ARENA_NEW(&translator->arena, IrValue, access.leaves.count + 1) : nullptr;
  if (!context_ok(lowering->context) ||
      (is_handle && lower_fixed_handle(lowering, lower_origin(lowering, translator->origins, operands[0]))))
    return;
  if (converted && is_handle)
    *converted = pack_handle(translator, address_of(translator, operands[1]));
  else if (converted)
    repack_lanes(translator, lanes_of(translator, operands[1]), type, stored, converted);
  access.values = converted ? converted : lanes_of(translator, operands[1]).items;
  if (context_ok(lowering->context))
    access_each(translator, address_of(translator, operands[0]), access_store, &access, nullptr);
}

static void translate_load(Translator *translator, IrValue pointer, IrValue *results) {
  IrType type = translator->instruction->type, stored = lower_stored_type(translator->lowering, type);
  Leaves leaves = lower_leaves(translator->lowering, stored);
  IrValue *loaded = stored == type ? results : ARENA_NEW(&translator->arena, IrValue, leaves.count);
  if (!loaded)
    return;
  access_each(translator, address_of(translator, pointer), access_load,
              &(Access){leaves, stored, nullptr, leaves.count}, loaded);
  if (stored != type)
    repack_lanes(translator, (Lanes){loaded, leaves.count}, stored, type, results);
}

void translate_memory(Translator *translator, IrValue *results) {
  const IrInstruction *instruction = translator->instruction;
  const IrValue *operands = old_operands(translator);
  if (instruction->opcode == IR_STORE) {
    translate_store(translator, operands);
  } else if (instruction->opcode == IR_LOAD) {
    translate_load(translator, operands[0], results);
  } else if (instruction->opcode == IR_ATOMICRMW) {
    expand_atomic(translator, operands, results, instruction->detail);
  } else {
    expand_atomic(translator, operands, results, ATOMIC_COMPARE_EXCHANGE);
    results[1] = emit_compare(translator, IR_ICMP_EQ, results[0], scalar_of(translator, operands[1]));
  }
}
