#include "ir/attributes.h"

#include <stdlib.h>

enum {
#define ATTRIBUTE(name, kind, text) RANK_##name,
#include "ir/attributes.def"
#undef ATTRIBUTE
  RANK_STRING
};

static const struct {
  const char *name;
  int rank;
} known_kinds[IR_ATTRIBUTE_KIND_COUNT] = {
    {nullptr, RANK_STRING},
#define ATTRIBUTE(name, kind, text) [kind] = {text, RANK_##name},
#include "ir/attributes.def"
#undef ATTRIBUTE
};

const char *ir_attribute_name(uint64_t kind) {
  return kind < IR_ATTRIBUTE_KIND_COUNT ? known_kinds[kind].name : nullptr;
}

static int compare_attributes(const void *left, const void *right) {
  const IrAttribute *a = left, *b = right;
  // LLVM 3.7 puts the attributes that have a number after the plain ones, in the order of their numbers.
  if (a->kind != IR_ATTRIBUTE_STRING && b->kind != IR_ATTRIBUTE_STRING && a->value != b->value)
    return a->value < b->value ? -1 : 1;
  if (a->kind != b->kind)
    return known_kinds[a->kind].rank - known_kinds[b->kind].rank;
  int order = string_compare(a->key, b->key);
  return order ? order : string_compare(a->text, b->text);
}

static bool same_set(const IrAttributeSetInfo *a, const IrAttributeSetInfo *b) {
  uint32_t same = 0;
  while (same < a->count && same < b->count && !compare_attributes(&a->items[same], &b->items[same]))
    same++;
  return same == a->count && same == b->count;
}

IrAttributeSet ir_attribute_set(IrModule *module, IrAttribute *items, uint32_t count) {
  if (!count)
    return 0;
  uint32_t sorted = 1;
  while (sorted < count && compare_attributes(&items[sorted - 1], &items[sorted]) < 0)
    sorted++;
  if (sorted < count)
    qsort(items, count, sizeof *items, compare_attributes);
  IrAttributeSetInfo set = {0, items, 0};
  uint64_t hash = 0;
  for (uint32_t index = 0; index < count; index++) {
    IrAttribute item = items[index];
    if (set.count && !compare_attributes(&items[set.count - 1], &item))
      continue;
    items[set.count++] = item;
    set.kinds |= UINT64_C(1) << item.kind;
    hash = hash_mix(hash + item.kind, item.value);
    if (item.kind == IR_ATTRIBUTE_STRING)
      hash = hash_bytes(hash_bytes(hash, item.key.data, item.key.size), item.text.data, item.text.size);
  }
  TableSearch search = table_search(&module->attribute_set_table, hash);
  for (IrAttributeSet id; (id = table_next(&module->attribute_set_table, &search));)
    if (same_set(&module->attribute_sets.items[id], &set))
      return id;
  set.items = arena_copy(&module->context->arena, items, set.count, sizeof *items);
  if (!set.items || !IR_TABLE_RESERVE(module, attribute_sets, 1) ||
      !table_add(module->context, &module->attribute_set_table, hash, module->attribute_sets.count))
    return 0;
  module->attribute_sets.items[module->attribute_sets.count] = set;
  return module->attribute_sets.count++;
}

IrAttributeSet ir_attribute_set_of(IrModule *module, uint64_t kinds) {
  IrAttribute items[IR_ATTRIBUTE_KIND_COUNT];
  uint32_t count = 0;
  for (kinds = low_bits(kinds, IR_ATTRIBUTE_KIND_COUNT) & ~UINT64_C(1); kinds; kinds &= kinds - 1)
    items[count++] = (IrAttribute){trailing_zeros(kinds)};
  return ir_attribute_set(module, items, count);
}

IrAttributeList ir_attribute_list(IrModule *module, const IrAttributeSet *slots, uint32_t count) {
  while (count && !slots[count - 1])
    count--;
  if (!count)
    return 0;
  uint64_t hash = hash_bytes(0, slots, count * sizeof *slots);
  TableSearch search = table_search(&module->attribute_list_table, hash);
  for (IrAttributeList id; (id = table_next(&module->attribute_list_table, &search));) {
    const IrAttributeListInfo *known = &module->attribute_lists.items[id];
    if (known->count == count && memcmp(known->slots, slots, count * sizeof *slots) == 0)
      return id;
  }
  IrAttributeListInfo list = {arena_copy(&module->context->arena, slots, count, sizeof *slots), count};
  if (!list.slots || !IR_TABLE_RESERVE(module, attribute_lists, 1) ||
      !table_add(module->context, &module->attribute_list_table, hash, module->attribute_lists.count))
    return 0;
  module->attribute_lists.items[module->attribute_lists.count] = list;
  return module->attribute_lists.count++;
}

const IrAttribute *ir_find_attribute(const IrAttributeSetInfo *set, IrAttributeKind kind) {
  for (uint32_t index = 0; (set->kinds >> kind & 1) && index < set->count; index++)
    if (set->items[index].kind == kind)
      return &set->items[index];
  return nullptr;
}

const IrAttribute *ir_find_string_attribute(const IrAttributeSetInfo *set, String key) {
  for (uint32_t index = 0; index < set->count; index++)
    if (set->items[index].kind == IR_ATTRIBUTE_STRING && string_equal(set->items[index].key, key))
      return &set->items[index];
  return nullptr;
}
