// Accesses a variable that keeps its declared type, by finding the typed pointer that an address stands for.
#include "lower/translator.h"

static IrType pointee_of(const Translator *translator, IrValue pointer) {
  return ir_type(translator->module, new_type(translator, pointer))->element;
}

IrValue emit_gep(Translator *translator, const IrValue *operands, uint32_t count, uint16_t flags) {
  IrModule *module = translator->module;
  IrType source = pointee_of(translator, operands[0]);
  IrInstruction shape = {IR_GEP, .flags = flags,
                         .type = ir_gep_type(module, &translator->builder.body, source, operands, count),
                         .detail = source};
  uint32_t constants = 0;
  while (constants < count && ir_is_constant(operands[constants]))
    constants++;
  return constants == count ? ir_expression(module, shape, operands, count)
                            : ir_emit(&translator->builder, shape, operands, count);
}

static bool starts_with_type(const IrModule *module, IrType type, IrType wanted) {
  for (unsigned depth = 0; type && type != wanted && depth < DXK_MOST_NESTING; depth++)
    type = ir_member_type(module, type, 0);
  return type == wanted;
}

// A composite that the variable does not have can only be cast from something of its size.
static bool is_nearest(Translator *translator, IrType type, IrType wanted) {
  IrLayout *layout = &translator->lowering->layout;
  return type == wanted || (ir_is_composite(translator->module, wanted) &&
                            !starts_with_type(translator->module, type, wanted) &&
                            ir_layout_of(layout, ir_member_type(translator->module, type, 0)).size <
                                ir_layout_of(layout, wanted).size);
}

// Steps into what `pointer` points to until it meets `wanted` at the offset, or a scalar. Gives 0 if the
// offset is not the start of anything.
static IrValue descend(Translator *translator, IrValue pointer, Offset offset, IrType wanted) {
  IrModule *module = translator->module;
  IrValue operands[DXK_MOST_NESTING + 2] = {pointer, ir_i32(module, 0)};
  uint32_t count = 2;
  IrType type = pointee_of(translator, pointer);
  while ((offset.index || offset.constant || !is_nearest(translator, type, wanted)) &&
         ir_is_composite(module, type) && count < COUNT_OF(operands)) {
    const IrTypeInfo *info = ir_type(module, type);
    if (info->kind == IR_TYPE_STRUCT && !info->count)
      break;
    uint32_t member = info->kind == IR_TYPE_STRUCT ? offset_take_member(translator, &offset, type) : 0;
    type = ir_member_type(module, type, member);
    uint64_t stride = ir_layout_of(&translator->lowering->layout, type).size;
    operands[count++] = info->kind == IR_TYPE_STRUCT || !stride || stride > INT32_MAX
                            ? ir_i32(module, member)
                            : offset_take_index(translator, &offset, (uint32_t)stride);
  }
  if (offset.index || offset.constant)
    return 0;
  return count == 2 ? pointer : emit_gep(translator, operands, count, IR_IN_BOUNDS);
}

IrValue typed_gep(Translator *translator, IrValue pointer, IrInstruction gep, const IrValue *old_operands) {
  IrValue *operands = ARENA_NEW(&translator->arena, IrValue, gep.operand_count);
  if (!operands || !starts_with_type(translator->module, pointee_of(translator, pointer), gep.detail))
    return 0;
  operands[0] = descend(translator, pointer, (Offset){}, gep.detail);
  for (uint32_t index = 1; index < gep.operand_count; index++)
    operands[index] = emit_resize(translator, scalar_of(translator, old_operands[index]), IR_I32, true);
  return emit_gep(translator, operands, gep.operand_count, gep.flags);
}

// What the variable has at the address plus `extra`: a `wanted` if there is one, otherwise a scalar.
static IrValue nearest_pointer(Translator *translator, const Address *address, uint32_t extra,
                               IrType wanted) {
  IrValue pointer =
      address->typed ? descend(translator, address->typed, (Offset){0, 0, (int32_t)extra}, wanted) : 0;
  uint64_t room =
      address->typed
          ? ir_layout_of(&translator->lowering->layout, pointee_of(translator, address->typed)).size
          : 0;
  bool climbs = address->typed && ir_is_composite(translator->module, wanted) &&
                (!pointer || pointee_of(translator, pointer) != wanted);
  if (!pointer || (extra && extra >= room) || climbs)
    pointer = descend(translator, lower_object(translator->lowering, address->objects)->base,
                      offset_plus(address->offset, extra), wanted);
  return pointer ? pointer
                 : lower_fail(translator->lowering,
                              "this address is not the start of any member of its variable");
}

IrValue typed_pointer(Translator *translator, const Address *address, IrType type) {
  IrModule *module = translator->module;
  IrValue pointer = nearest_pointer(translator, address, 0, type);
  IrInstruction cast = {
      IR_BITCAST,
      .type = ir_pointer_type(module, type, (uint32_t)ir_type(module, new_type(translator, pointer))->count)};
  if (pointee_of(translator, pointer) == type)
    return pointer;
  return ir_is_constant(pointer) ? ir_expression(module, cast, &pointer, 1)
                                 : ir_emit(&translator->builder, cast, &pointer, 1);
}

// A pointer to the whole of a vector that is accessed as one, or 0.
static IrValue vector_pointer(Translator *translator, const Address *address, IrType type) {
  IrValue pointer = ir_type_kind(translator->module, type) == IR_TYPE_VECTOR
                        ? nearest_pointer(translator, address, 0, type)
                        : 0;
  return pointee_of(translator, pointer) == type ? pointer : 0;
}

static IrValue leaf_pointer(Translator *translator, const Address *address, Leaf leaf) {
  if (ir_type_kind(translator->module, leaf.type) == IR_TYPE_STRUCT && !leaf.offset)
    return typed_pointer(translator, address, leaf.type);
  IrValue pointer = nearest_pointer(translator, address, leaf.offset, leaf.type);
  IrType held = pointee_of(translator, pointer);
  if (held != leaf.type &&
      (!ir_bit_width(translator->module, held) ||
       ir_bit_width(translator->module, held) != ir_bit_width(translator->module, leaf.type)))
    lower_fail(translator->lowering, "the variable has %s at this address, which cannot be accessed as %s",
               ir_type_text(translator->module, held), ir_type_text(translator->module, leaf.type));
  return pointer;
}

static uint8_t alignment_of(const Translator *translator, const Access *access) {
  return access->type && access->leaves.count == ir_lane_count(translator->module, access->type)
             ? translator->instruction->alignment
             : 0;
}

void typed_load(Translator *translator, const Address *address, const Access *access, IrValue *results) {
  IrValue whole = vector_pointer(translator, address, access->type);
  if (whole)
    split_lanes(translator,
                ir_load(&translator->builder, access->type, whole, alignment_of(translator, access)), results,
                access->leaves.count);
  for (uint32_t index = 0; !whole && index < access->leaves.count; index++) {
    IrValue pointer = leaf_pointer(translator, address, access->leaves.items[index]);
    IrType held = pointee_of(translator, pointer);
    IrValue value =
        ir_load(&translator->builder, held, pointer, index ? 0 : alignment_of(translator, access));
    results[index] = reinterpret(translator, value, held, access->leaves.items[index].type);
  }
}

void typed_store(Translator *translator, const Address *address, const Access *access, IrValue *) {
  IrValue whole = vector_pointer(translator, address, access->type);
  if (whole)
    ir_store(&translator->builder, whole,
             join_lanes(translator, (Lanes){access->values, access->leaves.count}, access->type),
             alignment_of(translator, access));
  for (uint32_t index = 0; !whole && index < access->leaves.count; index++) {
    IrValue pointer = leaf_pointer(translator, address, access->leaves.items[index]);
    IrValue value = reinterpret(translator, access->values[index], access->leaves.items[index].type,
                                pointee_of(translator, pointer));
    ir_store(&translator->builder, pointer, value, index ? 0 : alignment_of(translator, access));
  }
}
