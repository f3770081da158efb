// Stores a variable as a one-dimensional array of a single scalar type, its unit, whatever it was declared
// as. An access that is wider than the unit, or of another type, is made of whole units.
#include "lower/translator.h"

static uint64_t unit_count(const Object *object) {
  return MAXIMUM((object->size + object->unit - 1) / object->unit, 1);
}

// A variable of one unit is a scalar, unless it was declared as an array.
IrType flat_type(Lowering *lowering, const Object *object) {
  IrType unit = lower_legal_type(lowering, object->storage);
  if (unit_count(object) == 1 && ir_type_kind(lowering->module, object->declared) != IR_TYPE_ARRAY)
    return unit;
  WITHIN_LIMIT(lowering->context, AGGREGATE_LEAVES, unit_count(object));
  return ir_array_type(lowering->module, unit, unit_count(object));
}

static void write_bytes(Lowering *lowering, IrValue value, uint8_t *bytes, uint64_t room) {
  const IrConstant *constant = ir_constant(lowering->module, value);
  if (constant->kind == IR_CONSTANT_INTEGER || constant->kind == IR_CONSTANT_FLOAT) {
    uint8_t little_endian[8];
    store_u64(little_endian, constant->bits);
    memcpy(bytes, little_endian,
           (size_t)MINIMUM(MINIMUM(lower_leaf_size(lowering->module, constant->type), 8), room));
  } else if (constant->kind == IR_CONSTANT_AGGREGATE) {
    for (uint32_t index = 0; index < constant->operand_count; index++) {
      uint64_t offset = ir_offset_of(&lowering->layout, constant->type, index);
      if (offset < room)
        write_bytes(lowering, constant->operands[index], bytes + offset, room - offset);
    }
  } else if (constant->kind >= IR_CONSTANT_EXPRESSION) {
    lower_fail(lowering, "DXIL cannot initialise a variable with an address");
  }
}

IrValue flat_initializer(Lowering *lowering, const Object *object, IrValue old) {
  IrModule *module = lowering->module;
  IrType type = flat_type(lowering, object), unit = lower_legal_type(lowering, object->storage);
  if (ir_is_undef(module, old) || ir_is_null(module, old) || !context_ok(lowering->context))
    return ir_is_undef(module, old) ? ir_undef(module, type) : ir_null(module, type);
  size_t count = (size_t)unit_count(object);
  Arena arena = {.context = lowering->context};
  uint8_t *bytes = ARENA_NEW(&arena, uint8_t, count * object->unit + 8);
  IrValue *units = ARENA_NEW(&arena, IrValue, count), initializer = 0;
  if (bytes && units) {
    write_bytes(lowering, old, bytes, object->size);
    for (size_t index = 0; index < count; index++) {
      uint64_t bits = low_bits(load_u64(bytes + index * object->unit), 8 * object->unit);
      units[index] =
          (ir_type_kind(module, unit) == IR_TYPE_FLOAT ? ir_float_bits : ir_integer)(module, unit, bits);
    }
    initializer = type == unit ? units[0] : ir_aggregate(module, type, units, (uint32_t)count);
  }
  arena_release(&arena);
  return initializer;
}

IrValue flat_pointer(Translator *translator, const Object *object, Offset offset) {
  IrModule *module = translator->module;
  bool is_array =
      ir_type_kind(module, ir_type(module, new_type(translator, object->base))->element) == IR_TYPE_ARRAY;
  if (!is_array && object->size)
    return object->base;
  IrValue index = offset_in_units(translator, offset, object->unit);
  if (is_array)
    return emit_gep(translator, (IrValue[]){object->base, ir_i32(module, 0), index}, 3, IR_IN_BOUNDS);
  return ir_is_null(module, index) ? object->base
                                   : emit_gep(translator, (IrValue[]){object->base, index}, 2, IR_IN_BOUNDS);
}

static uint8_t unit_alignment(const Translator *translator, IrType unit) {
  return (uint8_t)bit_length(lower_leaf_size(translator->module, unit));
}

void flat_load(Translator *translator, const Address *address, const Access *access, IrValue *results) {
  const Object *object = lower_object(translator->lowering, address->objects);
  IrType unit = lower_legal_type(translator->lowering, object->storage);
  for (uint32_t index = 0; index < access->leaves.count; index++) {
    Leaf leaf = access->leaves.items[index];
    Piece pieces[8];
    uint32_t count = 0;
    for (uint32_t at = 0; at < lower_leaf_size(translator->module, leaf.type); at += object->unit) {
      IrValue pointer = flat_pointer(translator, object, offset_plus(address->offset, leaf.offset + at));
      pieces[count++] =
          (Piece){ir_load(&translator->builder, unit, pointer, unit_alignment(translator, unit)),
                  object->storage, 8 * at};
    }
    results[index] = gather_bits(translator, pieces, count, 0, leaf.type);
  }
}

void flat_store(Translator *translator, const Address *address, const Access *access, IrValue *) {
  const Object *object = lower_object(translator->lowering, address->objects);
  uint8_t alignment = unit_alignment(translator, lower_legal_type(translator->lowering, object->storage));
  for (uint32_t index = 0; index < access->leaves.count; index++) {
    Leaf leaf = access->leaves.items[index];
    for (uint32_t at = 0; at < lower_leaf_size(translator->module, leaf.type); at += object->unit) {
      IrValue value =
          gather_bits(translator, &(Piece){access->values[index], leaf.type, 0}, 1, 8 * at, object->storage);
      ir_store(&translator->builder,
               flat_pointer(translator, object, offset_plus(address->offset, leaf.offset + at)), value,
               alignment);
    }
  }
}
