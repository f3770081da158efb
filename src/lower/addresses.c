// Follows pointers and handles through the code as the integers that make them up.
#include "lower/translator.h"

// A packed handle has the object's number in its low bits and the index into an array above them, which
// leaves room for the million descriptors of the largest heap.
enum { PACKED_OBJECT_BITS = 12 };

Offset offset_add(Translator *translator, Offset offset, IrValue index, uint32_t scale) {
  uint64_t constant;
  if (ir_as_integer(translator->module, index, &constant))
    return offset_plus(offset, (uint32_t)constant * scale);
  if (!offset.index || !scale)
    return scale ? (Offset){index, scale, offset.constant} : offset;
  uint32_t common = common_divisor(offset.scale, scale);
  IrValue first = emit_binary_with(translator, IR_MUL, offset.index, offset.scale / common);
  return (Offset){
      emit_binary(translator, IR_ADD, first, emit_binary_with(translator, IR_MUL, index, scale / common)),
      common, offset.constant};
}

static int64_t divide_down(int64_t value, uint32_t divisor) {
  return (value - (value < 0 ? (int64_t)divisor - 1 : 0)) / (int64_t)divisor;
}

IrValue offset_in_units(Translator *translator, Offset offset, uint32_t unit) {
  uint32_t common = offset.index ? common_divisor(offset.scale, unit) : unit;
  uint32_t constant = (uint32_t)divide_down(offset.constant, common);
  if (!offset.index)
    return ir_i32(translator->module, constant);
  IrValue value =
      emit_binary_with(translator, IR_ADD,
                       emit_binary_with(translator, IR_MUL, offset.index, offset.scale / common), constant);
  uint32_t rest = unit / common;
  return count_bits(rest) == 1 ? emit_binary_with(translator, IR_LSHR, value, trailing_zeros(rest))
                               : emit_binary_with(translator, IR_UDIV, value, rest);
}

IrValue offset_take_index(Translator *translator, Offset *offset, uint32_t stride) {
  int32_t within = (int32_t)((offset->constant % (int64_t)stride + stride) % stride);
  Offset whole = {offset->index, offset->scale, offset->constant - within};
  *offset = (Offset){0, 0, within};
  if (whole.index && whole.scale % stride) {
    uint32_t common = common_divisor(whole.scale, stride);
    IrValue steps = emit_binary_with(translator, IR_MUL, whole.index, whole.scale / common);
    *offset = (Offset){emit_binary_with(translator, IR_UREM, steps, stride / common), common, within};
  }
  return offset_in_units(translator, whole, stride);
}

uint32_t offset_take_member(Translator *translator, Offset *offset, IrType type) {
  IrLayout *layout = &translator->lowering->layout;
  uint32_t member = (uint32_t)ir_type(translator->module, type)->count - 1;
  while (member && (int64_t)ir_offset_of(layout, type, member) > offset->constant)
    member--;
  *offset = offset_plus(*offset, 0 - (uint32_t)ir_offset_of(layout, type, member));
  return member;
}

static Address start_of(Translator *translator, Origin origin) {
  const Object *object = lower_object(translator->lowering, origin.objects);
  return (Address){origin.objects, .slot = origin.slot ? scalar_of(translator, origin.slot) : 0,
                   .offset = {0, 0, origin.start},
                   .typed = object->kind == OBJECT_TYPED && !origin.start ? object->base : 0,
                   .non_uniform = origin.non_uniform};
}

static Address follow_gep(Translator *translator, const IrValue *operands) {
  const IrInstruction *gep = translator->instruction;
  Address address = address_of(translator, operands[0]);
  IrType type = gep->detail;
  for (uint32_t position = 1; position < gep->operand_count; position++) {
    Term term = lower_gep_term(translator->lowering, translator->old, &type, position, operands[position]);
    address.offset = offset_plus(address.offset, term.constant);
    if (!term.value)
      continue;
    IrValue index =
        emit_signed(translator, scalar_of(translator, term.value), old_type(translator, term.value));
    address.offset =
        offset_add(translator, address.offset, emit_resize(translator, index, IR_I32, true), term.stride);
  }
  address.typed = address.typed ? typed_gep(translator, address.typed, *gep, operands) : 0;
  return address;
}

Address address_of(Translator *translator, IrValue old) {
  if (!ir_is_local(old))
    return start_of(translator, lower_origin(translator->lowering, nullptr, old));
  return translator->results[old].address ? *translator->results[old].address : (Address){};
}

void address_to_lanes(Translator *translator, Address address, Origin origin, IrValue *lanes) {
  IrModule *module = translator->module;
  Offset rest = offset_plus(address.offset, 0 - (uint32_t)origin.start);
  lanes[0] = address.objects & OBJECT_LIST ? address.selector : ir_i32(module, address.objects);
  lanes[1] = address.slot ? address.slot : ir_i32(module, 0);
  lanes[2] = address.element ? address.element : ir_i32(module, 0);
  lanes[3] =
      origin.step && address.objects ? offset_in_units(translator, rest, origin.step) : ir_i32(module, 0);
}

Address address_from_lanes(Origin origin, const IrValue *lanes) {
  return (Address){origin.objects,
                   lanes[0],
                   lanes[1],
                   lanes[2],
                   {origin.step ? lanes[3] : 0, origin.step, origin.start},
                   .non_uniform = origin.non_uniform};
}

static Address select_address(Translator *translator, const IrValue *operands, Origin origin) {
  IrValue condition = scalar_of(translator, operands[0]), lanes[2][ADDRESS_LANES];
  address_to_lanes(translator, address_of(translator, operands[1]), origin, lanes[0]);
  address_to_lanes(translator, address_of(translator, operands[2]), origin, lanes[1]);
  for (uint32_t lane = 0; lane < ADDRESS_LANES; lane++)
    lanes[0][lane] = emit_select(translator, condition, lanes[0][lane], lanes[1][lane]);
  return address_from_lanes(origin, lanes[0]);
}

// Pointers into different objects are unequal, and have no order.
IrValue compare_addresses(Translator *translator) {
  const IrInstruction *instruction = translator->instruction;
  if (instruction->opcode != IR_ICMP || instruction->type != IR_I1)
    return lower_fail(translator->lowering, "DXIL cannot use a pointer as a number");
  IrValue lanes[2][ADDRESS_LANES], same = ir_bool(translator->module, true);
  for (uint32_t side = 0; side < 2; side++)
    address_to_lanes(translator, address_of(translator, old_operands(translator)[side]), (Origin){.step = 1},
                     lanes[side]);
  for (uint32_t lane = 0; lane + 1 < ADDRESS_LANES; lane++)
    same = emit_binary(translator, IR_AND,
                       emit_compare(translator, IR_ICMP_EQ, lanes[0][lane], lanes[1][lane]), same);
  IrValue by_offset =
      emit_compare(translator, instruction->detail, lanes[0][ADDRESS_LANES - 1], lanes[1][ADDRESS_LANES - 1]);
  return emit_select(translator, same, by_offset,
                     ir_bool(translator->module, instruction->detail == IR_ICMP_NE));
}

IrValue pack_handle(Translator *translator, Address handle) {
  IrValue lanes[ADDRESS_LANES];
  ObjectList objects = lower_members(translator->lowering, &handle.objects);
  if (objects.count && objects.items[objects.count - 1] >> PACKED_OBJECT_BITS)
    return lower_fail(
        translator->lowering,
        "a handle cannot be kept in memory in a module with more than %u variables and resources",
        1U << PACKED_OBJECT_BITS);
  address_to_lanes(translator, handle, (Origin){}, lanes);
  return emit_binary(translator, IR_OR, emit_binary_with(translator, IR_SHL, lanes[1], PACKED_OBJECT_BITS),
                     lanes[0]);
}

Address unpack_handle(Translator *translator, IrValue packed, Origin origin) {
  IrValue selector = emit_binary_with(translator, IR_AND, packed, (1U << PACKED_OBJECT_BITS) - 1);
  return (Address){origin.objects, selector,
                   emit_binary_with(translator, IR_LSHR, packed, PACKED_OBJECT_BITS),
                   .non_uniform = origin.non_uniform};
}

static Address address_from_call(Translator *translator, const IrValue *operands, Origin origin) {
  const Intrinsic *intrinsic =
      lower_intrinsic(translator->lowering, translator->old, translator->instruction);
  if (intrinsic && intrinsic->role == ROLE_POINTER) {
    Address address = address_of(translator, operands[0]);
    address.element = scalar_of(translator, operands[1]);
    return address;
  }
  if (intrinsic && intrinsic->role == ROLE_IGNORED)
    return (Address){};
  if (!origin.objects)
    lower_fail(translator->lowering, "this call gives a pointer or handle whose target is not known");
  else if (!intrinsic)
    lower_object(translator->lowering, origin.objects)->base = translate_plain_call(translator);
  return start_of(translator, origin);
}

Address translate_address(Translator *translator) {
  const IrValue *operands = old_operands(translator);
  Origin origin = translator->origins[translator->lowering->instruction];
  IrValue packed = 0;
  switch (translator->instruction->opcode) {
  case IR_ARGUMENT:
  case IR_ALLOCA: return start_of(translator, origin);
  case IR_GEP: return follow_gep(translator, operands);
  case IR_SELECT: return select_address(translator, operands, origin);
  case IR_CALL: return address_from_call(translator, operands, origin);
  case IR_BITCAST:
  case IR_ADDRSPACECAST:
  case IR_FREEZE: return address_of(translator, operands[0]);
  case IR_LOAD:
    if (lower_fixed_handle(translator->lowering,
                           lower_origin(translator->lowering, translator->origins, operands[0])))
      return start_of(translator, origin);
    translate_memory(translator, &packed);
    return unpack_handle(translator, packed, origin);
  case IR_EXTRACTVALUE:
    translate_vector(translator, &packed);
    return unpack_handle(translator, packed, origin);
  default: lower_fail(translator->lowering, "DXIL cannot make a pointer in this way"); return (Address){};
  }
}
