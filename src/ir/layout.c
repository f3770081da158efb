#include "ir/layout.h"

// Far above any real size, and low enough that adding two sizes cannot overflow.
constexpr uint64_t LARGEST_SIZE = UINT64_C(1) << 60;

static void set_rule(IrLayout *layout, IrAlignmentRule rule) {
  enum { MOST_RULES = 64 };
  for (uint32_t index = 0; index < layout->rules.count; index++) {
    if (layout->rules.items[index].kind == rule.kind && layout->rules.items[index].bits == rule.bits) {
      layout->rules.items[index] = rule;
      return;
    }
  }
  if (layout->rules.count < MOST_RULES)
    VECTOR_PUSH(layout->module->context, &layout->rules, rule);
}

// One item of the string: a letter and up to three numbers with colons between them.
static void read_item(IrLayout *layout, String item) {
  uint32_t numbers[3] = {}, position = 0;
  for (size_t at = 1; at < item.size && position < COUNT_OF(numbers); at++) {
    if (item.data[at] == ':')
      position++;
    else if (item.data[at] >= '0' && item.data[at] <= '9' && numbers[position] < 1 << 24)
      numbers[position] = numbers[position] * 10 + (uint32_t)(item.data[at] - '0');
    else
      return;
  }
  char kind = item.data[0];
  uint32_t alignment = numbers[kind == 'p' ? 2 : 1] / 8;
  if (count_bits(alignment) != 1)
    return;
  if (kind == 'i' || kind == 'f' || kind == 'v') {
    set_rule(layout, (IrAlignmentRule){kind, numbers[0], alignment});
  } else if (kind == 'p' && numbers[0] == 0) {
    layout->pointer_size = numbers[1] / 8;
    layout->pointer_alignment = alignment;
  }
}

void ir_layout_begin(IrLayout *layout, const IrModule *module, String data_layout) {
  static const IrAlignmentRule defaults[] = {
      {'i', 1, 1}, {'i', 8, 1}, {'i', 16, 2}, {'i', 32, 4}, {'i', 64, 4}};
  *layout = (IrLayout){.module = module,
                       .pointer_size = 8,
                       .pointer_alignment = 8,
                       .packs_vectors = module->dialect == IR_DIALECT_DXIL};
  for (size_t index = 0; index < COUNT_OF(defaults); index++)
    set_rule(layout, defaults[index]);
  while (data_layout.size) {
    const char *dash = memchr(data_layout.data, '-', data_layout.size);
    size_t size = dash ? (size_t)(dash - data_layout.data) : data_layout.size;
    if (size)
      read_item(layout, (String){data_layout.data, size});
    data_layout = string_skip(data_layout, size + 1);
  }
}

// An integer without a rule takes that of the next wider one, or else of the widest. Floats and vectors
// without one are aligned to their size, rounded up to a power of two.
static IrTypeLayout scalar_layout(const IrLayout *layout, char kind, uint64_t bits) {
  const IrAlignmentRule *best = nullptr;
  for (uint32_t index = 0; index < layout->rules.count; index++) {
    const IrAlignmentRule *rule = &layout->rules.items[index];
    if (rule->kind != kind || (kind != 'i' && rule->bits != bits))
      continue;
    if (!best ||
        (best->bits < bits ? rule->bits > best->bits : rule->bits >= bits && rule->bits < best->bits))
      best = rule;
  }
  uint64_t bytes = MAXIMUM((bits + 7) / 8, 1);
  uint32_t alignment = best ? best->alignment : UINT32_C(1) << MINIMUM(bit_length(bytes - 1), 30);
  return (IrTypeLayout){align_up(bytes, alignment), alignment, nullptr};
}

static uint64_t multiply_sizes(uint64_t size, uint64_t count) {
  return size && count > LARGEST_SIZE / size ? LARGEST_SIZE : size * count;
}

static IrTypeLayout layout_at_depth(IrLayout *layout, IrType type, unsigned depth);

static IrTypeLayout struct_layout(IrLayout *layout, const IrTypeInfo *info, unsigned depth) {
  Context *context = layout->module->context;
  uint64_t *offsets = NEW(context, uint64_t, (size_t)info->count);
  IrTypeLayout whole = {0, 1, offsets};
  for (uint64_t index = 0; offsets && index < info->count && context_ok(context); index++) {
    IrTypeLayout member = layout_at_depth(layout, info->members[index], depth + 1);
    uint32_t alignment = info->packed ? 1 : member.alignment;
    offsets[index] = align_up(whole.size, alignment);
    whole.size = MINIMUM(offsets[index] + member.size, LARGEST_SIZE);
    whole.alignment = MAXIMUM(whole.alignment, alignment);
  }
  whole.size = align_up(whole.size, whole.alignment);
  return whole;
}

static IrTypeLayout array_layout(IrLayout *layout, const IrTypeInfo *info, unsigned depth) {
  IrTypeLayout element = layout_at_depth(layout, info->element, depth + 1);
  return (IrTypeLayout){multiply_sizes(element.size, info->count), element.alignment, nullptr};
}

static IrTypeLayout compute_layout(IrLayout *layout, const IrTypeInfo *info, unsigned depth) {
  IrTypeLayout pointer = {layout->pointer_size, layout->pointer_alignment, nullptr};
  // DXC lays a vector out like an array, so that a float3 takes 12 bytes.
  switch (info->kind) {
  case IR_TYPE_INTEGER: return scalar_layout(layout, 'i', info->count);
  case IR_TYPE_FLOAT: return scalar_layout(layout, 'f', info->count);
  case IR_TYPE_FOREIGN: return scalar_layout(layout, 'f', string_is(info->name, "x86_mmx") ? 64 : 128);
  case IR_TYPE_POINTER: return pointer;
  case IR_TYPE_STRUCT: return struct_layout(layout, info, depth);
  case IR_TYPE_VECTOR: {
    if (layout->packs_vectors)
      return array_layout(layout, info, depth);
    uint32_t bits = ir_bit_width(layout->module, info->element);
    return scalar_layout(layout, 'v', multiply_sizes(bits ? bits : layout->pointer_size * 8, info->count));
  }
  case IR_TYPE_ARRAY: return array_layout(layout, info, depth);
  case IR_TYPE_TARGET:
    if (info->number_count && string_is(info->name, "dx.Padding"))
      return (IrTypeLayout){info->members[info->count], 1, nullptr};
    if (info->count && string_is(info->name, "dx.Layout"))
      return layout_at_depth(layout, info->members[0], depth + 1);
    return pointer;
  default: return (IrTypeLayout){0, 1, nullptr};
  }
}

static IrTypeLayout layout_at_depth(IrLayout *layout, IrType type, unsigned depth) {
  Context *context = layout->module->context;
  if (!WITHIN_LIMIT(context, NESTING, depth) ||
      (type >= layout->known.count && !VECTOR_RESIZE(context, &layout->known, layout->module->types.count)))
    return (IrTypeLayout){0, 1, nullptr};
  if (!layout->known.items[type].alignment) {
    IrTypeLayout computed = compute_layout(layout, ir_type(layout->module, type), depth);
    layout->known.items[type] = computed;
  }
  return layout->known.items[type];
}

IrTypeLayout ir_layout_of(IrLayout *layout, IrType type) {
  return layout_at_depth(layout, type, 0);
}

uint64_t ir_offset_of(IrLayout *layout, IrType type, uint64_t index) {
  const IrTypeInfo *info = ir_type(layout->module, type);
  if (info->kind != IR_TYPE_STRUCT)
    return ir_layout_of(layout, info->element).size * index;
  const uint64_t *offsets = ir_layout_of(layout, type).offsets;
  return offsets && index < info->count ? offsets[index] : 0;
}
