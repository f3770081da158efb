#include "ir/module.h"

#include "ir/metadata.h"
#include "ir/names.h"

bool ir_table_grow(IrModule *module, void *items, uint32_t count, uint32_t *capacity, uint64_t extra,
                   size_t size) {
  if (!WITHIN_LIMIT(module->context, TABLE_SIZE, extra) ||
      !WITHIN_LIMIT(module->context, TABLE_SIZE, count + extra))
    return false;
  uint64_t wanted = MAXIMUM(count + extra, MINIMUM(*capacity * UINT64_C(2), DXK_MOST_TABLE_SIZE));
  void *grown = arena_allocate(&module->context->arena, (size_t)wanted, size);
  if (!grown)
    return false;
  if (count) {
    void *old;
    memcpy(&old, items, sizeof old);
    memcpy(grown, old, count * size);
  }
  memcpy(items, &grown, sizeof grown);
  *capacity = (uint32_t)wanted;
  return true;
}

#define NAME(literal) {literal, sizeof(literal) - 1}

IrModule *ir_module_create(Context *context, IrDialect dialect) {
  static const IrTypeInfo first_types[IR_FIRST_FREE_TYPE] = {{IR_TYPE_NONE},
                                                             {IR_TYPE_VOID},
                                                             {IR_TYPE_LABEL},
                                                             {IR_TYPE_METADATA},
                                                             {IR_TYPE_INTEGER, .count = 1},
                                                             {IR_TYPE_INTEGER, .count = 8},
                                                             {IR_TYPE_INTEGER, .count = 16},
                                                             {IR_TYPE_INTEGER, .count = 32},
                                                             {IR_TYPE_INTEGER, .count = 64},
                                                             {IR_TYPE_FLOAT, .count = 16},
                                                             {IR_TYPE_FLOAT, .count = 32},
                                                             {IR_TYPE_FLOAT, .count = 64}};
  static const String fixed_kinds[IR_FIXED_KIND_COUNT] = {NAME("dbg"),
                                                          NAME("tbaa"),
                                                          NAME("prof"),
                                                          NAME("fpmath"),
                                                          NAME("range"),
                                                          NAME("tbaa.struct"),
                                                          NAME("invariant.load"),
                                                          NAME("alias.scope"),
                                                          NAME("noalias"),
                                                          NAME("nontemporal"),
                                                          NAME("llvm.mem.parallel_loop_access"),
                                                          NAME("nonnull"),
                                                          NAME("dereferenceable"),
                                                          NAME("dereferenceable_or_null")};
  IrModule *module = NEW(context, IrModule, 1);
  if (!module)
    return nullptr;
  module->context = context;
  module->dialect = dialect;
  module->next_symbol_suffix = 1;
  if (!IR_TABLE_RESERVE(module, types, 48) || !IR_TABLE_RESERVE(module, constants, 128) ||
      !IR_TABLE_RESERVE(module, metadata, 64) || !IR_TABLE_RESERVE(module, attribute_sets, 8) ||
      !IR_TABLE_RESERVE(module, attribute_lists, 8) ||
      !VECTOR_RESERVE(context, &module->metadata_kinds, 2 * IR_FIXED_KIND_COUNT))
    return nullptr;
  memcpy(module->types.items, first_types, sizeof first_types);
  module->types.count = IR_FIRST_FREE_TYPE;
  memcpy(module->metadata_kinds.items, fixed_kinds, sizeof fixed_kinds);
  module->metadata_kinds.count = IR_FIXED_KIND_COUNT;
  module->constants.items[module->constants.count++] = (IrConstant){};
  module->metadata.items[module->metadata.count++] = (IrMetadataNode){};
  module->attribute_sets.items[module->attribute_sets.count++] = (IrAttributeSetInfo){};
  module->attribute_lists.items[module->attribute_lists.count++] = (IrAttributeListInfo){};
  return module;
}

static void release_name(IrModule *module, const IrSymbol *symbol) {
  if (symbol->name.size)
    string_map_set(module->context, &module->symbols, symbol->name, 0);
}

// A taken name changes as it does in the dialect's LLVM, because parts of a container repeat symbols' names.
void ir_rename_symbol(IrModule *module, IrSymbol *symbol, String name) {
  release_name(module, symbol);
  symbol->name = ir_claim_name(module, &module->symbols, name, symbol->value,
                               module->dialect == IR_DIALECT_DXIL ? "" : ".", &module->next_symbol_suffix);
}

static bool add_symbol(IrModule *module, IrSymbol *symbol, String name, IrConstant address) {
  if (!IR_TABLE_RESERVE(module, constants, 1))
    return false;
  symbol->value = ir_tagged(IR_TAG_CONSTANT, module->constants.count);
  module->constants.items[module->constants.count++] = address;
  ir_rename_symbol(module, symbol, name);
  return true;
}

IrGlobal *ir_add_global(IrModule *module, String name, IrType type, uint32_t address_space) {
  IrGlobal *global = NEW(module->context, IrGlobal, 1);
  if (!global)
    return nullptr;
  global->symbol = (IrSymbol){.type = type, .index = module->globals.count};
  global->address_space = address_space;
  IrConstant address = {IR_CONSTANT_GLOBAL, .type = ir_pointer_to(module, type, address_space),
                        .global = global};
  return add_symbol(module, &global->symbol, name, address) &&
                 VECTOR_PUSH(module->context, &module->globals, global)
             ? global
             : nullptr;
}

IrFunction *ir_add_function(IrModule *module, String name, IrType type) {
  IrFunction *function = NEW(module->context, IrFunction, 1);
  if (!function)
    return nullptr;
  function->symbol = (IrSymbol){.type = type, .index = module->functions.count};
  IrConstant address = {IR_CONSTANT_FUNCTION, .type = ir_pointer_to(module, type, 0), .function = function};
  return add_symbol(module, &function->symbol, name, address) &&
                 VECTOR_PUSH(module->context, &module->functions, function)
             ? function
             : nullptr;
}

IrValue ir_find_symbol(const IrModule *module, String name) {
  return string_map_get(&module->symbols, name);
}

static bool renumber(IrModule *module, IrSymbol *symbol, const bool *keep, uint32_t *kept) {
  if (!keep[symbol->index]) {
    release_name(module, symbol);
    return false;
  }
  symbol->index = (*kept)++;
  return true;
}

void ir_keep_globals(IrModule *module, const bool *keep) {
  uint32_t kept = 0;
  for (uint32_t index = 0; index < module->globals.count; index++)
    if (renumber(module, &module->globals.items[index]->symbol, keep, &kept))
      module->globals.items[kept - 1] = module->globals.items[index];
  module->globals.count = kept;
}

void ir_keep_functions(IrModule *module, const bool *keep) {
  uint32_t kept = 0;
  for (uint32_t index = 0; index < module->functions.count; index++)
    if (renumber(module, &module->functions.items[index]->symbol, keep, &kept))
      module->functions.items[kept - 1] = module->functions.items[index];
  module->functions.count = kept;
}
