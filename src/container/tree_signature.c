// The schema of ISG1, OSG1 and PSG1, and the tables of names that they have in common with other parts.
#include "container/signature.h"
#include "container/tree_parts.h"

#include <stdlib.h>

static void write_string_table(Mapper *mapper, Bytes table, bool is_padded) {
  for (uint32_t offset = 0; offset < table.size;) {
    // What lacks a terminator is written as zeros, and shows among the part's unknown bits.
    String entry = pool_string(table, offset);
    if (is_padded && offset % 4 && table.size - offset < 4 && !entry.size && !table.data[table.size - 1] &&
        !table.data[MINIMUM(offset + 1, table.size - 1)])
      return;
    map_string(mapper, nullptr, OPTIONAL, &entry);
    offset += (uint32_t)entry.size + 1;
    for (; !entry.data && offset < table.size; offset++)
      map_string(mapper, nullptr, OPTIONAL, &entry);
  }
}

bool map_string_table(Mapper *mapper, const char *key, Use use, Bytes *table, bool is_padded) {
  uint32_t count = 0;
  if (!map_open_list(mapper, key, use, &count))
    return false;
  if (mapper->reading) {
    Pool pool = {.bytes.context = mapper->context};
    for (String entry; count-- && map_name(mapper, nullptr, REQUIRED, &entry);)
      pool_add_string(&pool, entry, false);
    *table = buffer_as_bytes(&pool.bytes);
  } else {
    write_string_table(mapper, *table, is_padded);
  }
  map_close(mapper);
  return true;
}

NamePlacer placer_begin(Context *context, Bytes table) {
  NamePlacer placer = {.table.context = context};
  buffer_append(&placer.table, table.data, table.size);
  String entry;
  for (uint32_t offset = 0; (entry = pool_string(table, offset)).data; offset += (uint32_t)entry.size + 1)
    if (!string_map_get(&placer.firsts, entry))
      string_map_set(context, &placer.firsts, entry, offset + 1);
  return placer;
}

uint32_t placer_find(NamePlacer *placer, String name, uint32_t offset) {
  Bytes table = buffer_as_bytes(&placer->table);
  if (table.data && bytes_hold(table, offset, name.size + 1) && !table.data[offset + name.size] &&
      string_equal(name, (String){(const char *)table.data + offset, name.size}))
    return offset;
  uint32_t first = string_map_get(&placer->firsts, name);
  if (first)
    return first - 1;
  string_map_set(placer->table.context, &placer->firsts, name, (uint32_t)table.size + 1);
  buffer_string(&placer->table, name);
  buffer_char(&placer->table, '\0');
  return (uint32_t)table.size;
}

void map_name_offset(Mapper *mapper, const char *key, NamePlacer *placer, String name, uint32_t *offset) {
  if (mapper->reading)
    *offset = UNSTATED;
  map_number(mapper, key,
             only_if(mapper->detail == DETAIL_EXPLICIT && !mapper->reading &&
                     string_map_get(&placer->firsts, name) != *offset + 1),
             offset, UINT32_MAX);
}

static int compare_parameters(const void *left, const void *right) {
  const SignatureParameter *a = *(const SignatureParameter *const *)left,
                           *b = *(const SignatureParameter *const *)right;
  return signature_precedes(a, b) ? -1 : signature_precedes(b, a) ? 1 : (a > b) - (a < b);
}

// LLVM sorts by DXC's keys, but stably.
static void sort_as_llvm(Context *context, Signature *signature) {
  const SignatureParameter **order = NEW(context, const SignatureParameter *, signature->count);
  SignatureParameter *sorted = NEW(context, SignatureParameter, signature->count);
  if (!order || !sorted)
    return;
  for (uint32_t index = 0; index < signature->count; index++)
    order[index] = &signature->parameters[index];
  qsort((void *)order, signature->count, sizeof *order, compare_parameters);
  for (uint32_t index = 0; index < signature->count; index++)
    sorted[index] = *order[index];
  signature->parameters = sorted;
}

static void encode_signature(Context *context, Signature signature, bool has_table, bool is_padded,
                             Buffer *output) {
  NamePlacer placer = placer_begin(context, signature.names);
  for (uint32_t index = 0; index < signature.count; index++) {
    SignatureParameter *parameter = &signature.parameters[index];
    parameter->name_offset = placer_find(&placer, parameter->name, parameter->name_offset);
  }
  signature.names = buffer_as_bytes(&placer.table);
  if (!has_table)
    sort_as_llvm(context, &signature);
  signature_encode(&signature, is_padded, output);
}

// Whether zeros follow the last terminator.
static bool has_padding(Bytes names) {
  return names.size && names.size % 4 == 0 && !load_u16(names.data + names.size - 2);
}

bool tree_signature(Mapper *mapper, PartMapping *mapping) {
  Signature signature = {};
  Problem problem;
  if (!mapper->reading && !signature_decode(mapper->context, &mapping->part, &signature, &problem))
    return false;
  NamePlacer placer = placer_begin(mapper->context, signature.names);
  if (map_open_array(mapper, "Parameters", OPTIONAL, (void *)&signature.parameters, &signature.count,
                     sizeof *signature.parameters)) {
    for (uint32_t index = 0; index < signature.count && map_open(mapper, nullptr, REQUIRED); index++) {
      SignatureParameter *parameter = &signature.parameters[index];
      map_field(mapper, SIGNATURE_PARAMETER_FIELDS, OPTIONAL, parameter);
      map_name(mapper, "Name", REQUIRED, &parameter->name);
      map_name_offset(mapper, "NameOffset", &placer, parameter->name, &parameter->name_offset);
      map_record(mapper, (Shape){SIGNATURE_PARAMETER_FIELDS + 1, SIGNATURE_PARAMETER_SIZE, 0}, parameter,
                 nullptr);
      map_close(mapper);
    }
    map_close(mapper);
  }
  bool is_padded = has_padding(signature.names);
  bool has_table = map_string_table(mapper, "StringTable", only_if(mapper->detail == DETAIL_EXPLICIT),
                                    &signature.names, is_padded);
  map_bool(mapper, "Padded", only_if(is_padded && mapper->detail != DETAIL_LLVM), &is_padded);
  if (mapper->reading && context_ok(mapper->context))
    encode_signature(mapper->context, signature, has_table, is_padded || (mapping->dxc_layout && !has_table),
                     mapping->output);
  return true;
}
