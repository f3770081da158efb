#include "lower/values.h"

#include "text/print.h"

bool lower_fail(Lowering *lowering, const char *format, ...) {
  Place place = {};
  if (lowering->function && context_ok(lowering->context)) {
    place.name =
        arena_format(&lowering->context->arena, "function '%.*s'", SHOW(lowering->function->symbol.name));
    if (lowering->instruction)
      place.excerpt = text_instruction(&(TextExcerpts){.module = lowering->module}, lowering->function,
                                       lowering->instruction);
  }
  va_list arguments;
  va_start(arguments, format);
  context_fail_list(lowering->context, DXK_UNSUPPORTED, place, format, arguments);
  va_end(arguments);
  return false;
}

bool lower_is_padding(const IrModule *module, IrType type) {
  return lower_is_handle(module, type) && string_is(ir_type(module, type)->name, "dx.Padding");
}

bool lower_is_indivisible(const Lowering *lowering, IrType type) {
  const IrTypeInfo *info = ir_type(lowering->module, type);
  return info->identified && (lowering->from_dxil || string_starts_with(info->name, STRING("dx.types.")));
}

static Leaves composite_leaves(Lowering *lowering, IrType type) {
  const IrTypeInfo *info = ir_type(lowering->module, type);
  Context *context = lowering->context;
  // Laying the type out first refuses one that is nested too deeply for the recursion below.
  uint64_t size = ir_layout_of(&lowering->layout, type).size, count = 0;
  if (!context_ok(context) || !WITHIN_LIMIT(context, AGGREGATE_LEAVES, size / 8) ||
      !WITHIN_LIMIT(context, AGGREGATE_LEAVES, info->count) ||
      (info->kind == IR_TYPE_VECTOR && !WITHIN_LIMIT(context, VECTOR_LENGTH, info->count)))
    return (Leaves){};
  for (uint64_t index = 0; index < info->count; index++)
    count += lower_leaves(lowering, ir_member_type(lowering->module, type, index)).count;
  Leaf *items = context_ok(context) && WITHIN_LIMIT(context, AGGREGATE_LEAVES, count)
                    ? NEW(context, Leaf, (size_t)count)
                    : nullptr;
  if (!items)
    return (Leaves){};
  Leaf *next = items;
  for (uint64_t index = 0; index < info->count; index++) {
    IrType member = ir_member_type(lowering->module, type, index);
    Leaves inner = lower_leaves(lowering, member);
    uint64_t offset = ir_offset_of(&lowering->layout, type, index);
    for (uint32_t leaf = 0; leaf < inner.count; leaf++)
      *next++ = (Leaf){inner.items[leaf].type, (uint32_t)offset + inner.items[leaf].offset};
  }
  return (Leaves){items, (uint32_t)count};
}

static Leaves word_leaves(Lowering *lowering, uint32_t width) {
  uint32_t count = (width + 31) / 32;
  Leaf *words =
      WITHIN_LIMIT(lowering->context, INTEGER_WIDTH, width) ? NEW(lowering->context, Leaf, count) : nullptr;
  for (uint32_t index = 0; words && index < count; index++)
    words[index] = (Leaf){ir_integer_type(lowering->module, MINIMUM(width - 32 * index, 32)), 4 * index};
  return (Leaves){words, count};
}

static Leaves scalar_leaves(Lowering *lowering, IrType type) {
  const IrModule *module = lowering->module;
  IrTypeKind kind = ir_type_kind(module, type);
  if (ir_bit_width(module, type) > 64)
    return word_leaves(lowering, ir_bit_width(module, type));
  if (kind == IR_TYPE_POINTER)
    lower_fail(lowering, "DXIL cannot keep a pointer in memory or inside another value");
  else if (kind == IR_TYPE_FOREIGN)
    lower_fail(lowering, "DXIL has no type that can hold %s", ir_type_text(module, type));
  Leaf leaf = {kind == IR_TYPE_TARGET ? IR_I32 : type, 0};
  const Leaf *items = arena_copy(&lowering->context->arena, &leaf, 1, sizeof leaf);
  return (Leaves){items, items && type != IR_VOID && !lower_is_padding(module, type)};
}

Leaves lower_find_leaves(Lowering *lowering, IrType type) {
  bool divisible = ir_is_composite(lowering->module, type) && !lower_is_indivisible(lowering, type);
  Leaves leaves = divisible ? composite_leaves(lowering, type) : scalar_leaves(lowering, type);
  if (!context_ok(lowering->context) ||
      (type >= lowering->leaves.count &&
       !VECTOR_RESIZE(lowering->context, &lowering->leaves, lowering->module->types.count)))
    return (Leaves){};
  return lowering->leaves.items[type] = leaves;
}

uint32_t lower_first_leaf(Lowering *lowering, IrType type, uint64_t index) {
  const IrTypeInfo *info = ir_type(lowering->module, type);
  if (info->kind != IR_TYPE_STRUCT)
    return (uint32_t)index * lower_leaves(lowering, info->element).count;
  uint32_t first = 0;
  for (uint64_t member = 0; member < index; member++)
    first += lower_leaves(lowering, info->members[member]).count;
  return first;
}

IrType lower_stored_type(Lowering *lowering, IrType type) {
  IrModule *module = lowering->module;
  if (type == IR_I1 || ir_scalar_type(module, type) != IR_I1 || lowering->from_dxil)
    return type;
  uint32_t bits = ir_lane_count(module, type);
  return bits % 32 ? ir_vector_type(module, IR_I8, (bits + 7) / 8)
                   : ir_vector_type(module, IR_I32, bits / 32);
}
