// Lays out a structured buffer's element as HLSL does, and moves accesses from clang's layout to that.
#include "lower/structures.h"

static bool ends_in_three_lanes(const IrModule *module, IrType type) {
  while (ir_type_kind(module, type) == IR_TYPE_ARRAY)
    type = ir_type(module, type)->element;
  return ir_lane_count(module, type) == 3;
}

// Bytes that follow anything else hold bit fields.
static bool is_filling(const IrModule *module, const IrTypeInfo *info, uint64_t member) {
  const IrTypeInfo *type = ir_type(module, info->members[member]);
  return member && type->kind == IR_TYPE_ARRAY && type->element == IR_I8 &&
         ends_in_three_lanes(module, info->members[member - 1]);
}

static Structure lay_out_struct(Lowering *lowering, IrType type) {
  const IrTypeInfo *info = ir_type(lowering->module, type);
  uint32_t *offsets = NEW(lowering->context, uint32_t, (size_t)info->count);
  Structure whole = {.alignment = 1, .narrowest = 8, .offsets = offsets};
  for (uint64_t index = 0; index < info->count && context_ok(lowering->context); index++) {
    if (is_filling(lowering->module, info, index)) {
      offsets[index] = STRUCTURE_PADDING;
      whole.has_moved = true;
      continue;
    }
    Structure member = lower_structure(lowering, info->members[index]);
    offsets[index] = (uint32_t)align_up(whole.size, member.alignment);
    whole.size = offsets[index] + member.size;
    whole.alignment = MAXIMUM(whole.alignment, member.alignment);
    whole.narrowest = MINIMUM(whole.narrowest, member.narrowest);
    whole.has_moved |= member.has_moved || offsets[index] != ir_offset_of(&lowering->layout, type, index);
  }
  whole.size = (uint32_t)align_up(whole.size, whole.alignment);
  return whole;
}

static Structure lay_out(Lowering *lowering, IrType type) {
  const IrTypeInfo *info = ir_type(lowering->module, type);
  if (info->kind == IR_TYPE_STRUCT)
    return lay_out_struct(lowering, type);
  if (!ir_is_composite(lowering->module, type) || ir_scalar_type(lowering->module, type) == IR_I1) {
    IrTypeLayout given = ir_layout_of(&lowering->layout, type);
    return (Structure){(uint32_t)given.size, MAXIMUM(given.alignment, 1), (uint32_t)given.size};
  }
  Structure whole = lower_structure(lowering, info->element);
  whole.has_moved |= info->count > 1 && whole.size != ir_offset_of(&lowering->layout, type, 1);
  whole.size *= (uint32_t)info->count;
  return whole;
}

Structure lower_structure(Lowering *lowering, IrType type) {
  if (type < lowering->structures.count && lowering->structures.items[type].alignment)
    return lowering->structures.items[type];

  // Laying the type out refuses one that is nested too deeply for the recursion here.
  const Structure nothing = {.alignment = 1};
  uint64_t size = ir_layout_of(&lowering->layout, type).size;
  if (!context_ok(lowering->context) || !WITHIN_LIMIT(lowering->context, AGGREGATE_LEAVES, size / 8))
    return nothing;
  Structure structure = lay_out(lowering, type);
  if (!context_ok(lowering->context) ||
      !VECTOR_RESIZE(lowering->context, &lowering->structures, lowering->module->types.count))
    return nothing;
  return lowering->structures.items[type] = structure;
}

// What becomes of one byte of clang's layout. Both values fold to constants where the offset allows.
typedef struct Move {
  IrValue distance;   // an i32 to add
  IrValue is_padding; // an i1
} Move;

static Move move_of(Translator *translator, IrType type, Offset offset);

// Whether some value of the offset's index could bring it into these bytes.
static bool can_reach(Offset offset, uint64_t first, uint64_t size) {
  int64_t past_first = (int64_t)offset.constant - (int64_t)first, step = offset.index ? offset.scale : 0;
  return (uint64_t)(step ? (past_first % step + step) % step : past_first) < size;
}

static Move move_in_struct(Translator *translator, IrType type, Offset offset) {
  Lowering *lowering = translator->lowering;
  IrModule *module = translator->module;
  const IrTypeInfo *info = ir_type(module, type);
  const uint32_t *offsets = lower_structure(lowering, type).offsets;
  const Move dropped = {ir_i32(module, 0), ir_bool(module, true)};
  Move move = {};
  for (uint64_t index = 0; offsets && index < info->count && context_ok(lowering->context); index++) {
    uint32_t first = (uint32_t)ir_offset_of(&lowering->layout, type, index);
    if (!can_reach(offset, first, ir_layout_of(&lowering->layout, info->members[index]).size))
      continue;
    Move inner = dropped;
    if (offsets[index] != STRUCTURE_PADDING) {
      inner = move_of(translator, info->members[index], offset_plus(offset, 0 - first));
      inner.distance = emit_binary_with(translator, IR_ADD, inner.distance, offsets[index] - first);
    }
    if (move.distance) {
      IrValue is_here =
          emit_compare_with(translator, IR_ICMP_UGE, offset_in_units(translator, offset, 1), first);
      inner = (Move){emit_select(translator, is_here, inner.distance, move.distance),
                     emit_select(translator, is_here, inner.is_padding, move.is_padding)};
    }
    move = inner;
  }
  return move.distance ? move : dropped;
}

static Move move_in_array(Translator *translator, IrType element, Offset offset) {
  uint32_t stride = (uint32_t)ir_layout_of(&translator->lowering->layout, element).size;
  if (!stride)
    return (Move){ir_i32(translator->module, 0), ir_bool(translator->module, true)};
  IrValue bytes = offset_in_units(translator, offset, 1);
  uint32_t step = offset.index ? common_divisor(offset.scale, stride) : stride;
  Offset rest = {0, 0, (int32_t)((offset.constant % (int64_t)step + step) % step)};
  if (step != stride) {
    rest.index =
        emit_binary_with(translator, IR_UDIV, emit_binary_with(translator, IR_UREM, bytes, stride), step);
    rest.scale = step;
  }
  Move move = move_of(translator, element, rest);
  IrValue by_earlier =
      emit_binary_with(translator, IR_MUL, emit_binary_with(translator, IR_UDIV, bytes, stride),
                       lower_structure(translator->lowering, element).size - stride);
  return (Move){emit_binary(translator, IR_ADD, by_earlier, move.distance), move.is_padding};
}

static Move move_of(Translator *translator, IrType type, Offset offset) {
  const IrTypeInfo *info = ir_type(translator->module, type);
  Structure structure = lower_structure(translator->lowering, type);
  if (!structure.has_moved)
    return (Move){ir_i32(translator->module, 0),
                  ir_bool(translator->module, !offset.index && (uint32_t)offset.constant >= structure.size)};
  return info->kind == IR_TYPE_STRUCT ? move_in_struct(translator, type, offset)
                                      : move_in_array(translator, info->element, offset);
}

typedef struct Moving {
  Translator *translator;
  IrType element;
  const Address *address;
  Accessor *accessor;
  const Access *access;
  IrValue *results;
  IrValue mapped; // of all parts so far, if the access asks
} Moving;

static bool is_atomic(const Access *access) {
  return access->values && access->result_count;
}

// Accesses `leaves` at `address`. `values` and `results` start at the first of them.
static void access_part(Moving *moving, Address address, Leaves leaves, const IrValue *values,
                        IrValue *results) {
  Translator *translator = moving->translator;
  Access part = *moving->access;
  bool asks_if_mapped = part.result_count > part.leaves.count;
  IrValue *outcome = ARENA_NEW(&translator->arena, IrValue, leaves.count + 1);
  if (!outcome || !leaves.count)
    return;
  part.leaves = leaves;
  part.values = values;
  part.result_count = part.result_count ? leaves.count + asks_if_mapped : 0;
  moving->accessor(translator, &address, &part, outcome);
  if (part.result_count)
    memcpy(results, outcome, leaves.count * sizeof *outcome);
  if (asks_if_mapped)
    moving->mapped = emit_binary(translator, IR_AND, moving->mapped, outcome[leaves.count]);
}

// Padding that only shows at run time is sent to an element out of bounds, where it has no effect.
static IrValue access_scalar(Moving *moving, Leaf leaf, Move move, const IrValue *values) {
  Translator *translator = moving->translator;
  IrModule *module = translator->module;
  IrValue result = ir_null(module, lower_legal_type(translator->lowering, leaf.type));
  if (move.is_padding == ir_bool(module, true))
    return result;
  Address address = *moving->address;
  address.offset = offset_plus(address.offset, leaf.offset);
  uint64_t known;
  if (ir_as_integer(module, move.distance, &known))
    address.offset = offset_plus(address.offset, (uint32_t)known);
  else
    address.offset = (Offset){
        emit_binary(translator, IR_ADD, offset_in_units(translator, address.offset, 1), move.distance), 1, 0};
  if (ir_type_kind(module, leaf.type) == IR_TYPE_INTEGER)
    address.element = emit_select(translator, move.is_padding, ir_i32(module, UINT32_MAX), address.element);
  access_part(moving, address, (Leaves){&(Leaf){leaf.type, 0}, 1}, values, &result);
  return result;
}

static Move move_at(const Moving *moving, uint32_t bytes) {
  return move_of(moving->translator, moving->element, offset_plus(moving->address->offset, bytes));
}

// An optimiser copies neighbouring members, and the padding between them, as one integer.
static IrValue access_pieces(Moving *moving, Leaf leaf, uint32_t unit, const IrValue *value) {
  Translator *translator = moving->translator;
  Piece pieces[4];
  IrType type = unit == 2 ? IR_I16 : IR_I32;
  uint32_t count = lower_leaf_size(translator->module, leaf.type) / unit;
  for (uint32_t index = 0; index < count; index++) {
    Leaf piece = {type, leaf.offset + index * unit};
    IrValue bits =
        value ? gather_bits(translator, &(Piece){*value, leaf.type, 0}, 1, 8 * unit * index, type) : 0;
    pieces[index] =
        (Piece){access_scalar(moving, piece, move_at(moving, piece.offset), &bits), type, 8 * unit * index};
  }
  return gather_bits(translator, pieces, count, 0, leaf.type);
}

// Leaves that move by a known distance stay together, so that they can still share an op.
static void access_leaves(Moving *moving, Leaf *moved) {
  const IrModule *module = moving->translator->module;
  const Access *access = moving->access;
  uint32_t unit = lower_structure(moving->translator->lowering, moving->element).narrowest == 2 ? 2 : 4,
           first = 0;
  for (uint32_t index = 0; index <= access->leaves.count; index++) {
    Leaf leaf = index < access->leaves.count ? access->leaves.items[index] : (Leaf){};
    uint32_t size = lower_leaf_size(module, leaf.type);
    Move move = leaf.type ? move_at(moving, leaf.offset) : (Move){};
    bool may_straddle = leaf.type && ir_type_kind(module, leaf.type) == IR_TYPE_INTEGER && size > unit &&
                        size % unit == 0 && !is_atomic(access);
    for (uint32_t bytes = unit, same = 1; may_straddle && bytes < size; bytes += unit) {
      Move later = move_at(moving, leaf.offset + bytes);
      same &= later.distance == move.distance && later.is_padding == move.is_padding;
      may_straddle = !same || bytes + unit < size;
    }
    uint64_t distance, is_padding;
    if (!may_straddle && !is_atomic(access) && ir_as_integer(module, move.distance, &distance) &&
        ir_as_integer(module, move.is_padding, &is_padding) && !is_padding) {
      moved[index] = (Leaf){leaf.type, leaf.offset + (uint32_t)distance};
      continue;
    }
    const IrValue *values = access->values;
    access_part(moving, *moving->address, (Leaves){moved + first, index - first},
                values ? values + first : nullptr, moving->results + first);
    first = index + 1;
    if (leaf.type)
      moving->results[index] = may_straddle
                                   ? access_pieces(moving, leaf, unit, values ? values + index : nullptr)
                                   : access_scalar(moving, leaf, move, values ? values + index : nullptr);
  }
}

void structure_access(Translator *translator, IrType element, const Address *address, Accessor *accessor,
                      const Access *access, IrValue *results) {
  // An atomic lists no leaves, having just the one.
  const Access atomic = {{&(Leaf){access->type, 0}, 1}, access->type, access->values, 1, access->detail};
  access = is_atomic(access) ? &atomic : access;
  uint32_t count = access->leaves.count;
  Moving moving = {translator,
                   element,
                   address,
                   accessor,
                   access,
                   ARENA_NEW(&translator->arena, IrValue, count + 1),
                   ir_bool(translator->module, true)};
  Leaf *moved = ARENA_NEW(&translator->arena, Leaf, count + 1);
  if (!moved || !moving.results)
    return;
  access_leaves(&moving, moved);
  moving.results[count] = moving.mapped;
  for (uint32_t index = 0; index < MINIMUM(access->result_count, count + 1); index++)
    results[index] = moving.results[index];
}
