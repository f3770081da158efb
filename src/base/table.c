#include "base/table.h"

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
  const uint8_t *bytes = data;
  hash += size;
  if (size >= 8) {
    for (size_t at = 0; at + 8 < size; at += 8)
      hash = hash_mix(hash, load_u64(bytes + at));
    return hash_mix(hash_mix(hash, load_u64(bytes + size - 8)), 0);
  }
  uint64_t word = 0;
  if (size >= 4)
    word = (uint64_t)load_u32(bytes) << 32 | load_u32(bytes + size - 4);
  else if (size)
    word = (uint64_t)bytes[0] << 24 | (uint64_t)bytes[size / 2] << 16 | (uint64_t)bytes[size - 1] << 8;
  return hash_mix(hash_mix(hash, word), 0);
}

bool table_grow(Context *context, Table *table, uint32_t extra) {
  uint64_t needed = (uint64_t)table->count + extra;
  if (!WITHIN_LIMIT(context, TABLE_SIZE, needed))
    return false;
  uint32_t size = UINT32_C(1) << bit_length(MAXIMUM(needed * 2, 63));
  Table grown = {HEAP_NEW(context, TableSlot, size), table->count, size - 1};
  if (!grown.slots)
    return false;
  for (uint32_t position = 0; table->slots && position <= table->mask; position++)
    if (table->slots[position].id)
      table_place(&grown, table->slots[position]);
  memory_free(context, table->slots);
  *table = grown;
  return true;
}

void table_free(Context *context, Table *table) {
  memory_free(context, table->slots);
  *table = (Table){};
}

static StringEntry *find_string(const StringMap *map, String key, uint64_t hash) {
  TableSearch search = table_search(&map->table, hash);
  for (uint32_t id; (id = table_next(&map->table, &search));)
    if (string_equal(map->entries.items[id - 1].key, key))
      return &map->entries.items[id - 1];
  return nullptr;
}

uint32_t string_map_get(const StringMap *map, String key) {
  const StringEntry *entry = find_string(map, key, hash_bytes(0, key.data, key.size));
  return entry ? entry->value : 0;
}

uint32_t *string_map_slot(Context *context, StringMap *map, String key) {
  uint64_t hash = hash_bytes(0, key.data, key.size);
  StringEntry *entry = find_string(map, key, hash);
  if (entry)
    return &entry->value;
  if (!VECTOR_PUSH(context, &map->entries, (StringEntry){key, 0}) ||
      !table_add(context, &map->table, hash, map->entries.count))
    return nullptr;
  return &map->entries.items[map->entries.count - 1].value;
}

static bool fill_slot(uint32_t *slot, uint32_t value) {
  if (slot)
    *slot = value;
  return slot != nullptr;
}

bool string_map_set(Context *context, StringMap *map, String key, uint32_t value) {
  return fill_slot(string_map_slot(context, map, key), value);
}

void string_map_free(Context *context, StringMap *map) {
  table_free(context, &map->table);
  VECTOR_FREE(context, &map->entries);
}

static uint64_t hash_number(uint64_t key) {
  return hash_mix(hash_mix(0, key), 0);
}

static NumberEntry *find_number(const NumberMap *map, uint64_t key) {
  TableSearch search = table_search(&map->table, hash_number(key));
  for (uint32_t id; (id = table_next(&map->table, &search));)
    if (map->entries.items[id - 1].key == key)
      return &map->entries.items[id - 1];
  return nullptr;
}

uint32_t number_map_get(const NumberMap *map, uint64_t key) {
  const NumberEntry *entry = find_number(map, key);
  return entry ? entry->value : 0;
}

uint32_t *number_map_slot(Context *context, NumberMap *map, uint64_t key) {
  NumberEntry *entry = find_number(map, key);
  if (entry)
    return &entry->value;
  if (!VECTOR_PUSH(context, &map->entries, (NumberEntry){key, 0}) ||
      !table_add(context, &map->table, hash_number(key), map->entries.count))
    return nullptr;
  return &map->entries.items[map->entries.count - 1].value;
}

bool number_map_set(Context *context, NumberMap *map, uint64_t key, uint32_t value) {
  return fill_slot(number_map_slot(context, map, key), value);
}

void number_map_free(Context *context, NumberMap *map) {
  table_free(context, &map->table);
  VECTOR_FREE(context, &map->entries);
}
