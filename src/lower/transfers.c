// Lowers memcpy, memmove and memset to loads and stores of the types that the objects hold.
#include "lower/translator.h"

enum { LONGEST_UNROLLED = 1024 };

// The scalar that an object was declared to have at an offset, or its padding; 0 if none starts there.
static IrType declared_at(Lowering *lowering, IrType type, uint64_t offset, uint64_t *rest) {
  const IrModule *module = lowering->module;
  for (unsigned depth = 0; ir_is_composite(module, type) && depth < DXK_MOST_NESTING; depth++) {
    const IrTypeInfo *info = ir_type(module, type);
    uint64_t low = 0, high = info->count, stride = ir_layout_of(&lowering->layout, info->element).size;
    while (info->kind == IR_TYPE_STRUCT && high - low > 1) {
      uint64_t middle = low + (high - low) / 2;
      *(ir_offset_of(&lowering->layout, type, middle) <= offset ? &low : &high) = middle;
    }
    offset = info->kind == IR_TYPE_STRUCT ? offset - ir_offset_of(&lowering->layout, type, low)
             : stride                     ? offset % stride
                                          : 0;
    type = ir_member_type(module, type, low);
  }
  *rest = ir_layout_of(&lowering->layout, type).size - offset;
  return offset ? 0 : type;
}

// A resource knows best what it holds, since it is accessed by type.
static Origin choose_guide(const Lowering *lowering, Origin target, Origin source, const Object **object) {
  const Object *objects[2];
  for (int side = 0; side < 2; side++) {
    ObjectList members = lower_members(lowering, side ? &source.objects : &target.objects);
    objects[side] = lower_object(lowering, members.count ? members.items[0] : 0);
  }
  bool follows_source =
      objects[1]->declared && (objects[1]->kind > objects[0]->kind || !objects[0]->declared);
  *object = objects[follows_source];
  return follows_source ? source : target;
}

Leaves lower_transfer_pieces(Lowering *lowering, Arena *arena, Origin target, Origin source, uint32_t size) {
  IrModule *module = lowering->module;
  const Object *object;
  Origin guide = choose_guide(lowering, target, source, &object);
  Leaf *pieces = arena_allocate(arena, size, sizeof *pieces);
  uint32_t count = 0;
  for (uint32_t at = 0; pieces && at < size;) {
    uint32_t place = (uint32_t)guide.start + at;
    uint64_t rest = 0;
    IrType type =
        object->declared && guide.start >= 0 ? declared_at(lowering, object->declared, place, &rest) : 0;
    if (lower_is_padding(module, type) && rest) {
      at += (uint32_t)MINIMUM(rest, size - at);
      continue;
    }
    uint32_t width = ir_bit_width(module, type);
    if ((width != 16 && width != 32 && width != 64) || width / 8 > size - at)
      type = ir_integer_type(module, 8U << MINIMUM(trailing_zeros(place | 4), bit_length(size - at) - 1));
    pieces[count++] = (Leaf){type, at};
    at += lower_leaf_size(module, type);
  }
  return (Leaves){pieces, count};
}

uint32_t lower_transfer_round(Lowering *lowering, const IrBody *body, IrValue length, Origin target,
                              Origin source) {
  Term term = lower_linear_term(lowering, body, length, 1);
  if (!term.value && term.constant <= LONGEST_UNROLLED)
    return term.constant;
  // A round is one element of the array that is being moved, if the length allows it.
  const Object *object;
  choose_guide(lowering, target, source, &object);
  IrType element = object->declared;
  while (ir_type_kind(lowering->module, element) == IR_TYPE_ARRAY)
    element = ir_type(lowering->module, element)->element;
  uint64_t size = ir_layout_of(&lowering->layout, element).size;
  return common_divisor(common_divisor(term.stride, term.constant),
                        size && size <= LONGEST_UNROLLED ? (uint32_t)size : 4);
}

typedef struct Transfer {
  Address target, source;
  IrValue filler; // for memset, its byte in each byte of an i32
  Leaves pieces;
} Transfer;

// Everything is loaded before anything is stored, so the two sides may overlap.
static void move_once(Translator *translator, const Transfer *transfer) {
  uint32_t count = transfer->pieces.count;
  IrValue *values = ARENA_NEW(&translator->arena, IrValue, count);
  if (!values || !count)
    return;
  if (!transfer->filler)
    access_each(translator, transfer->source, access_load, &(Access){transfer->pieces, 0, nullptr, count},
                values);
  Piece words[] = {{transfer->filler, IR_I32, 0}, {transfer->filler, IR_I32, 32}};
  for (uint32_t index = 0; transfer->filler && index < count; index++) {
    IrType type = transfer->pieces.items[index].type;
    values[index] = ir_is_null(translator->module, transfer->filler)
                        ? ir_null(translator->module, lower_legal_type(translator->lowering, type))
                        : gather_bits(translator, words, 2, 0, type);
  }
  if (context_ok(translator->module->context))
    access_each(translator, transfer->target, access_store, &(Access){transfer->pieces, 0, values}, nullptr);
}

static void move_in_loop(Translator *translator, Transfer transfer, IrValue length, uint32_t round,
                         bool may_overlap) {
  IrBuilder *builder = &translator->builder;
  IrValue rounds = offset_in_units(translator, (Offset){length, 1, 0}, round),
          backwards = ir_bool(translator->module, false);
  if (may_overlap) {
    IrValue target = offset_in_units(translator, transfer.target.offset, 1);
    backwards =
        emit_compare(translator, IR_ICMP_SGT, target, offset_in_units(translator, transfer.source.offset, 1));
  }
  IrValue before = builder->block, test = ir_new_label(builder), body = ir_new_label(builder),
          done = ir_new_label(builder);
  ir_jump(builder, test);
  ir_place_label(builder, test);
  IrValue counter = ir_emit(builder, (IrInstruction){IR_PHI, .type = IR_I32},
                            (IrValue[]){ir_i32(translator->module, 0), before, 0, 0}, 4);
  ir_branch(builder, ir_compare(builder, IR_ICMP_ULT, counter, rounds), body, done);
  ir_place_label(builder, body);
  IrValue next = ir_binary(builder, IR_ADD, counter, ir_i32(translator->module, 1));
  IrValue index = emit_select(translator, backwards, emit_binary(translator, IR_SUB, rounds, next), counter);
  transfer.target.offset = offset_add(translator, transfer.target.offset, index, round);
  transfer.source.offset = offset_add(translator, transfer.source.offset, index, round);
  transfer.target.typed = transfer.source.typed = 0;
  move_once(translator, &transfer);
  ir_set_operand(builder, counter, 2, next);
  ir_set_operand(builder, counter, 3, builder->block);
  ir_jump(builder, test);
  ir_place_label(builder, done);
}

void expand_transfer(Translator *translator, const IrValue *old_arguments, IrValue *, uint32_t may_overlap) {
  Lowering *lowering = translator->lowering;
  bool fills = !lower_is_reference(translator->module, old_type(translator, old_arguments[1]));
  Origin target = lower_origin(lowering, translator->origins, old_arguments[0]);
  Origin source = lower_origin(lowering, translator->origins, old_arguments[!fills]);
  uint32_t round = lower_transfer_round(lowering, translator->old, old_arguments[2], target, source);
  Transfer transfer = {address_of(translator, old_arguments[0]),
                       address_of(translator, old_arguments[!fills]), 0,
                       lower_transfer_pieces(lowering, &translator->arena, target, source, round)};
  if (fills)
    transfer.filler = emit_binary_with(
        translator, IR_MUL, emit_resize(translator, scalar_of(translator, old_arguments[1]), IR_I32, false),
        0x01010101);
  IrValue length = emit_resize(translator, scalar_of(translator, old_arguments[2]), IR_I32, false);
  if (!round || length == ir_i32(translator->module, round))
    move_once(translator, &transfer);
  else
    move_in_loop(translator, transfer, length, round, may_overlap);
}
