// Hash tables: one of ids whose keys the caller stores, and maps from strings and numbers built on it.
// A zeroed table is empty.
#ifndef DXK_BASE_TABLE_H
#define DXK_BASE_TABLE_H

#include "base/vector.h"

static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
  return hash ^ hash >> 32;
}

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);

typedef struct TableSlot {
  uint32_t hash, id;
} TableSlot;

// Holds ids other than 0. To intern a key:
//
//   TableSearch search = table_search(&table, hash);
//   for (uint32_t id; (id = table_next(&table, &search));)
//     if (key of id equals the key)
//       return id;
//   table_add(context, &table, hash, new_id);
typedef struct Table {
  TableSlot *slots;
  uint32_t count, mask;
} Table;

typedef struct TableSearch {
  uint32_t hash, position;
} TableSearch;

static inline TableSearch table_search(const Table *table, uint64_t hash) {
  return (TableSearch){(uint32_t)hash, (uint32_t)hash & table->mask};
}

// The next id that was added with the searched hash, or 0.
static inline uint32_t table_next(const Table *table, TableSearch *search) {
  while (table->slots) {
    TableSlot slot = table->slots[search->position];
    search->position = (search->position + 1) & table->mask;
    if (!slot.id || slot.hash == search->hash)
      return slot.id;
  }
  return 0;
}

bool table_grow(Context *context, Table *table, uint32_t extra);

// Makes room for `extra` more ids in one step.
static inline bool table_reserve(Context *context, Table *table, uint32_t extra) {
  return LIKELY(((uint64_t)table->count + extra) * 2 <= table->mask) || table_grow(context, table, extra);
}

static inline void table_place(Table *table, TableSlot slot) {
  uint32_t position = slot.hash & table->mask;
  while (table->slots[position].id)
    position = (position + 1) & table->mask;
  table->slots[position] = slot;
}

static inline bool table_add(Context *context, Table *table, uint64_t hash, uint32_t id) {
  if (!table_reserve(context, table, 1))
    return false;
  table_place(table, (TableSlot){(uint32_t)hash, id});
  table->count++;
  return true;
}
void table_free(Context *context, Table *table);

// In both maps a missing key reads as 0, and `entries` lists the keys in the order of their first use. A slot
// starts at 0, stays valid until the next key is added, and is NULL when memory runs out.
typedef struct StringEntry {
  String key; // not copied
  uint32_t value;
} StringEntry;

typedef struct StringMap {
  Table table;
  VECTOR(StringEntry) entries;
} StringMap;

uint32_t string_map_get(const StringMap *map, String key);
uint32_t *string_map_slot(Context *context, StringMap *map, String key);
bool string_map_set(Context *context, StringMap *map, String key, uint32_t value);
void string_map_free(Context *context, StringMap *map);

typedef struct NumberEntry {
  uint64_t key;
  uint32_t value;
} NumberEntry;

typedef struct NumberMap {
  Table table;
  VECTOR(NumberEntry) entries;
} NumberMap;

uint32_t number_map_get(const NumberMap *map, uint64_t key);
uint32_t *number_map_slot(Context *context, NumberMap *map, uint64_t key);
bool number_map_set(Context *context, NumberMap *map, uint64_t key, uint32_t value);
void number_map_free(Context *context, NumberMap *map);

static inline uint64_t key_of_pair(uint32_t first, uint32_t second) {
  return (uint64_t)first << 32 | second;
}

#endif
