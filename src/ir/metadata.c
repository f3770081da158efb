#include "ir/metadata.h"

// The bytes that tell nodes of one kind apart, other than a debug node's numbers.
static Bytes content_of(const IrMetadataNode *node) {
  if (node->kind == IR_METADATA_VALUE)
    return (Bytes){(const uint8_t *)&node->value, sizeof node->value};
  if (node->kind == IR_METADATA_STRING)
    return (Bytes){(const uint8_t *)node->text, node->count};
  return (Bytes){(const uint8_t *)node->operands, node->count * sizeof(IrMetadata)};
}

static Bytes numbers_of(const IrMetadataNode *node) {
  size_t count = node->numbers ? (size_t)node->numbers[0] + 1 : 0;
  return (Bytes){(const uint8_t *)node->numbers, count * sizeof(uint64_t)};
}

IrMetadata ir_md_intern(IrModule *module, IrMetadataNode node) {
  Bytes content = content_of(&node), numbers = numbers_of(&node);
  uint64_t hash = hash_bytes(node.kind, content.data, content.size);
  if (numbers.size)
    hash = hash_bytes(hash, numbers.data, numbers.size);
  TableSearch search = table_search(&module->metadata_table, hash);
  for (IrMetadata id; !node.distinct && (id = table_next(&module->metadata_table, &search));) {
    const IrMetadataNode *known = ir_metadata(module, id);
    if (known->kind == node.kind && known->debug_kind == node.debug_kind &&
        bytes_equal(content_of(known), content) && bytes_equal(numbers_of(known), numbers))
      return id;
  }
  Arena *arena = &module->context->arena;
  if (node.kind >= IR_METADATA_TUPLE && !(node.operands = arena_copy(arena, content.data, content.size, 1)))
    return 0;
  if (numbers.size && !(node.numbers = arena_copy(arena, numbers.data, numbers.size, 1)))
    return 0;
  IrMetadata id = ir_md_reserve(module, 1);
  ir_md_define(module, id, node);
  if (id && !node.distinct)
    table_add(module->context, &module->metadata_table, hash, id);
  return id;
}

IrMetadata ir_md_string(IrModule *module, String text) {
  return ir_md_intern(module,
                      (IrMetadataNode){IR_METADATA_STRING, .count = (uint32_t)text.size, .text = text.data});
}

IrMetadata ir_md_value(IrModule *module, IrValue constant) {
  return constant ? ir_md_intern(module, (IrMetadataNode){IR_METADATA_VALUE, .value = constant}) : 0;
}

IrMetadata ir_md_integer(IrModule *module, IrType type, uint64_t bits) {
  return ir_md_value(module, ir_integer(module, type, bits));
}

IrMetadata ir_md_tuple(IrModule *module, const IrMetadata *operands, uint32_t count) {
  return ir_md_intern(module, (IrMetadataNode){IR_METADATA_TUPLE, .count = count, .operands = operands});
}

IrMetadata ir_md_reserve(IrModule *module, uint32_t count) {
  if (!IR_TABLE_RESERVE(module, metadata, count))
    return 0;
  IrMetadata first = module->metadata.count;
  memset(module->metadata.items + first, 0, count * sizeof(IrMetadataNode));
  module->metadata.count += count;
  return first;
}

const IrNamedMetadata *ir_named_metadata(const IrModule *module, String name) {
  uint32_t position = string_map_get(&module->named_metadata_names, name);
  return position ? &module->named_metadata.items[position - 1] : nullptr;
}

void ir_set_named_metadata(IrModule *module, String name, const IrMetadata *operands, uint32_t count) {
  Context *context = module->context;
  IrNamedMetadata named = {name, arena_copy(&context->arena, operands, count, sizeof *operands), count};
  uint32_t *position =
      named.operands ? string_map_slot(context, &module->named_metadata_names, name) : nullptr;
  if (position && *position)
    module->named_metadata.items[*position - 1] = named;
  else if (position && VECTOR_PUSH(context, &module->named_metadata, named))
    *position = module->named_metadata.count;
}

void ir_remove_named_metadata(IrModule *module, String name) {
  uint32_t position = string_map_get(&module->named_metadata_names, name);
  if (!position)
    return;
  string_map_set(module->context, &module->named_metadata_names, name, 0);
  for (IrNamedMetadata *items = module->named_metadata.items; position < module->named_metadata.count;
       position++) {
    items[position - 1] = items[position];
    string_map_set(module->context, &module->named_metadata_names, items[position].name, position);
  }
  module->named_metadata.count--;
}

uint32_t ir_find_metadata_kind(const IrModule *module, String name) {
  for (uint32_t kind = 0; kind < IR_FIXED_KIND_COUNT; kind++)
    if (string_equal(module->metadata_kinds.items[kind], name))
      return kind;
  uint32_t kind = string_map_get(&module->kind_names, name);
  return kind ? kind : IR_NO_KIND;
}

uint32_t ir_metadata_kind(IrModule *module, String name) {
  uint32_t kind = ir_find_metadata_kind(module, name);
  if (kind != IR_NO_KIND)
    return kind;
  kind = module->metadata_kinds.count;
  return VECTOR_PUSH(module->context, &module->metadata_kinds, name) &&
                 string_map_set(module->context, &module->kind_names, name, kind)
             ? kind
             : 0;
}
