#include "ir/types.h"

#include "ir/names.h"

static size_t member_count(const IrTypeInfo *info) {
  return info->kind >= IR_TYPE_STRUCT ? (size_t)info->count + info->number_count : 0;
}

static ALWAYS_INLINE bool same_type(const IrTypeInfo *a, const IrTypeInfo *b) {
  return a->kind == b->kind && a->packed == b->packed && a->variadic == b->variadic && a->count == b->count &&
         a->element == b->element && a->number_count == b->number_count && string_equal(a->name, b->name) &&
         (!member_count(b) || memcmp(a->members, b->members, member_count(b) * sizeof(IrType)) == 0);
}

// The new entry, zeroed, or NULL.
static ALWAYS_INLINE IrTypeInfo *append_type(IrModule *module) {
  if (!IR_TABLE_RESERVE(module, types, 1))
    return nullptr;
  return memset(&module->types.items[module->types.count++], 0, sizeof(IrTypeInfo));
}

static ALWAYS_INLINE IrType intern_type(IrModule *module, IrTypeInfo info) {
  size_t members = member_count(&info);
  uint64_t hash = hash_mix(key_of_pair(info.kind, info.element), info.count << 8);
  for (size_t index = 0; index < members; index++)
    hash = (hash + info.members[index]) * UINT64_C(0x100000001B3);
  hash = info.name.size ? hash_bytes(hash, info.name.data, info.name.size) : hash_mix(hash ^ hash >> 32, 0);
  TableSearch search = table_search(&module->type_table, hash);
  for (IrType type; (type = table_next(&module->type_table, &search));)
    if (same_type(ir_type(module, type), &info))
      return type;
  const IrType *copy = info.kind >= IR_TYPE_STRUCT
                           ? arena_copy(&module->context->arena, info.members, members, sizeof(IrType))
                           : nullptr;
  IrTypeInfo *added = copy || info.kind < IR_TYPE_STRUCT ? append_type(module) : nullptr;
  if (!added)
    return 0;
  // Field by field, since copying a struct that was just put together stalls the processor.
  added->kind = info.kind;
  added->packed = info.packed;
  added->variadic = info.variadic;
  added->number_count = info.number_count;
  added->element = info.element;
  added->count = info.count;
  added->members = copy;
  added->name = info.name;
  return table_add(module->context, &module->type_table, hash, module->types.count - 1)
             ? module->types.count - 1
             : 0;
}

// One copy serves the kinds that are seldom asked for.
static IrType intern_rare_type(IrModule *module, IrTypeInfo info) {
  return intern_type(module, info);
}

IrType ir_integer_type(IrModule *module, uint32_t bits) {
  for (IrType type = IR_I1; type <= IR_I64; type++)
    if (ir_type(module, type)->count == bits)
      return type;
  return intern_rare_type(module, (IrTypeInfo){IR_TYPE_INTEGER, .count = bits});
}

IrType ir_pointer_type(IrModule *module, IrType pointee, uint32_t address_space) {
  if (address_space)
    return intern_type(module, (IrTypeInfo){IR_TYPE_POINTER, .element = pointee, .count = address_space});
  // These are half of all types. They are found through their pointee, and stay out of the hash table.
  IrTypeInfo *added = module->types.items[pointee].pointer ? nullptr : append_type(module);
  if (added) {
    added->kind = IR_TYPE_POINTER;
    added->element = pointee;
    module->types.items[pointee].pointer = module->types.count - 1;
  }
  return module->types.items[pointee].pointer;
}

IrType ir_array_type(IrModule *module, IrType element, uint64_t count) {
  return intern_rare_type(module, (IrTypeInfo){IR_TYPE_ARRAY, .element = element, .count = count});
}

IrType ir_vector_type(IrModule *module, IrType element, uint32_t count) {
  return intern_rare_type(module, (IrTypeInfo){IR_TYPE_VECTOR, .element = element, .count = count});
}

IrType ir_struct_type(IrModule *module, const IrType *members, uint32_t count, bool packed) {
  return intern_rare_type(module,
                          (IrTypeInfo){IR_TYPE_STRUCT, .packed = packed, .count = count, .members = members});
}

IrType ir_function_type(IrModule *module, IrType result, const IrType *parameters, uint32_t count,
                        bool variadic) {
  return intern_type(module, (IrTypeInfo){IR_TYPE_FUNCTION, .variadic = variadic, .element = result,
                                          .count = count, .members = parameters});
}

IrType ir_foreign_type(IrModule *module, String name) {
  return intern_rare_type(module, (IrTypeInfo){IR_TYPE_FOREIGN, .name = name});
}

IrType ir_target_type(IrModule *module, String name, const uint32_t *parameters, uint32_t type_count,
                      uint16_t number_count) {
  return intern_rare_type(module, (IrTypeInfo){IR_TYPE_TARGET, .number_count = number_count,
                                               .count = type_count, .members = parameters, .name = name});
}

IrType ir_identified_struct(IrModule *module, String name) {
  IrType type = module->types.count;
  IrTypeInfo *added = append_type(module);
  if (!added)
    return 0;
  added->kind = IR_TYPE_STRUCT;
  added->identified = added->opaque = true;
  ir_name_struct(module, type, name);
  return type;
}

void ir_name_struct(IrModule *module, IrType type, String name) {
  IrTypeInfo *info = &module->types.items[type];
  if (!info->identified)
    return;
  if (info->name.size)
    string_map_set(module->context, &module->struct_names, info->name, 0);
  info->name = ir_claim_name(module, &module->struct_names, name, type, ".", &module->next_struct_suffix);
}

void ir_define_struct(IrModule *module, IrType type, const IrType *members, uint32_t count, bool packed) {
  IrTypeInfo *info = &module->types.items[type];
  const IrType *copy = arena_copy(&module->context->arena, members, count, sizeof *members);
  if (!info->identified || !copy)
    return;
  info->opaque = false;
  info->packed = packed;
  info->count = count;
  info->members = copy;
}

IrType ir_find_struct(const IrModule *module, String name) {
  return string_map_get(&module->struct_names, name);
}

IrType ir_shaped_like(IrModule *module, IrType scalar, IrType shape) {
  if (ir_type_kind(module, shape) != IR_TYPE_VECTOR)
    return scalar;
  return ir_vector_type(module, scalar, ir_lane_count(module, shape));
}
