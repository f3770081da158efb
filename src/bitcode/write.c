// The module's block: attributes, types, symbols and their names.
#include "bitcode/writer.h"

#include "ir/attributes.h"

static void add_attribute(Sink *sink, const IrAttribute *attribute) {
  if (attribute->kind != IR_ATTRIBUTE_STRING) {
    bool has_value = attribute->value && bitcode_attribute_has_value(attribute->kind);
    sink_add(sink, has_value ? GROUP_NUMBER : GROUP_FLAG);
    sink_add(sink, attribute->kind);
    if (has_value)
      sink_add(sink, attribute->value);
    return;
  }
  sink_add(sink, attribute->text.size ? GROUP_KEY_AND_TEXT : GROUP_KEY);
  sink_add_text(sink, attribute->key);
  sink_add(sink, 0);
  sink_add_text(sink, attribute->text);
  if (attribute->text.size)
    sink_add(sink, 0);
}

static void write_attributes(Writer *writer) {
  Sink *sink = &writer->sink;
  const IrModule *module = writer->module;
  if (!writer->attribute_lists.ids.count)
    return;
  bitcode_enter(writer, STYLE_GROUPS);
  for (uint32_t index = 0; index < writer->groups.entries.count; index++) {
    NumberEntry group = writer->groups.entries.items[index];
    const IrAttributeSetInfo *set = &module->attribute_sets.items[(uint32_t)group.key];
    uint32_t slot = (uint32_t)(group.key >> 32);
    sink_add(sink, group.value);
    sink_add(sink, slot == IR_SLOT_FUNCTION ? GROUP_FUNCTION_INDEX : slot - IR_SLOT_RESULT);
    for (uint32_t item = 0; item < set->count; item++)
      add_attribute(sink, &set->items[item]);
    sink_record(sink, GROUPS_GROUP);
  }
  sink_leave(sink);
  bitcode_enter(writer, STYLE_ATTRIBUTES);
  for (uint32_t index = 0; index < writer->attribute_lists.ids.count; index++) {
    const IrAttributeListInfo *list =
        &module->attribute_lists.items[writer->attribute_lists.ids.items[index]];
    for (uint32_t position = 1; position <= list->count; position++) {
      uint32_t slot = position % list->count; // LLVM keeps the function's own attributes last
      if (list->slots[slot])
        sink_add(sink, number_map_get(&writer->groups, key_of_pair(slot, list->slots[slot])));
    }
    sink_record(sink, ATTRIBUTES_LIST);
  }
  sink_leave(sink);
}

static void write_text(Sink *sink, uint32_t code, String text) {
  if (!text.size)
    return;
  sink_add_text(sink, text);
  sink_record(sink, code);
}

static uint32_t foreign_type_code(Writer *writer, String name) {
  for (uint32_t code = 0; code < TYPES_TOKEN; code++)
    if (bitcode_foreign_type_name(code) && string_is(name, bitcode_foreign_type_name(code)))
      return code;
  return context_fail(writer->context, DXK_UNSUPPORTED, "cannot write %.*s as the bitcode of LLVM 3.7",
                      SHOW(name));
}

// Adds the type's operands and gives its record's code.
static uint32_t describe_type(Writer *writer, const IrTypeInfo *info) {
  Sink *sink = &writer->sink;
  switch (info->kind) {
  case IR_TYPE_VOID: return TYPES_VOID;
  case IR_TYPE_LABEL: return TYPES_LABEL;
  case IR_TYPE_METADATA: return TYPES_METADATA;
  case IR_TYPE_FLOAT: return info->count == 16 ? TYPES_HALF : info->count == 32 ? TYPES_FLOAT : TYPES_DOUBLE;
  case IR_TYPE_INTEGER: sink_add(sink, info->count); return TYPES_INTEGER;
  case IR_TYPE_POINTER:
    bitcode_add_type(writer, info->element);
    sink_add(sink, info->count);
    return TYPES_POINTER;
  case IR_TYPE_ARRAY:
  case IR_TYPE_VECTOR:
    sink_add(sink, info->count);
    bitcode_add_type(writer, info->element);
    return info->kind == IR_TYPE_ARRAY ? TYPES_ARRAY : TYPES_VECTOR;
  case IR_TYPE_FUNCTION:
    sink_add(sink, info->variadic);
    bitcode_add_type(writer, info->element);
    break;
  case IR_TYPE_STRUCT:
    write_text(sink, TYPES_STRUCT_NAME, info->name);
    sink_add(sink, info->packed);
    break;
  default: return foreign_type_code(writer, info->name);
  }
  for (uint64_t index = 0; index < info->count; index++)
    bitcode_add_type(writer, info->members[index]);
  if (info->kind == IR_TYPE_FUNCTION)
    return TYPES_FUNCTION;
  return !info->identified ? TYPES_STRUCT : info->opaque ? TYPES_OPAQUE : TYPES_NAMED_STRUCT;
}

static void write_types(Writer *writer) {
  Sink *sink = &writer->sink;
  bitcode_enter(writer, STYLE_TYPES);
  sink_add(sink, writer->types.ids.count);
  sink_record(sink, TYPES_COUNT);
  for (uint32_t index = 0; index < writer->types.ids.count; index++)
    sink_record(sink, describe_type(writer, ir_type(writer->module, writer->types.ids.items[index])));
  sink_leave(sink);
}

// The texts and comdats that symbols refer to by number.
typedef struct Shared {
  StringMap sections, collectors;
  NumberMap comdats;
} Shared;

static void declare_text(Writer *writer, StringMap *map, String text, uint32_t code) {
  uint32_t *number = text.size ? string_map_slot(writer->context, map, text) : nullptr;
  if (number && !*number) {
    *number = map->entries.count;
    write_text(&writer->sink, code, text);
  }
}

static void declare_comdat(Writer *writer, Shared *shared, uint32_t position) {
  uint32_t *number = position ? number_map_slot(writer->context, &shared->comdats, position) : nullptr;
  if (!number || *number)
    return;
  *number = shared->comdats.entries.count;
  const IrComdat *comdat = &writer->module->comdats.items[position - 1];
  sink_add(&writer->sink, comdat->selection);
  sink_add(&writer->sink, comdat->name.size);
  sink_add_text(&writer->sink, comdat->name);
  sink_record(&writer->sink, MODULE_COMDAT);
}

static void write_operands(Sink *sink, uint32_t code, const uint64_t *operands, size_t count) {
  for (size_t index = 0; index < count; index++)
    sink_add(sink, operands[index]);
  sink_record(sink, code);
}

static void write_global(Writer *writer, const Shared *shared, const IrGlobal *global) {
  const IrSymbol *symbol = &global->symbol;
  const uint64_t operands[] = {
      writer->types.numbers[symbol->type] - 1,
      (uint64_t)global->address_space << 2 | GLOBAL_STATES_TYPE | global->is_constant,
      global->initializer ? bitcode_constant_number(writer, global->initializer) + 1 : 0,
      bitcode_linkage_codes[symbol->linkage],
      symbol->alignment,
      string_map_get(&shared->sections, symbol->section),
      symbol->visibility,
      global->thread_local_mode,
      symbol->unnamed_address,
      global->externally_initialized,
      symbol->dll_storage,
      number_map_get(&shared->comdats, symbol->comdat)};
  enum { SHORT_FORM = 6 };
  size_t count = SHORT_FORM;
  for (size_t index = SHORT_FORM; index < COUNT_OF(operands); index++)
    if (operands[index])
      count = COUNT_OF(operands);
  write_operands(&writer->sink, MODULE_GLOBAL, operands, count);
}

static void write_function(Writer *writer, const Shared *shared, const IrFunction *function) {
  const IrSymbol *symbol = &function->symbol;
  const uint64_t operands[] = {writer->types.numbers[symbol->type] - 1,
                               function->convention,
                               !ir_has_body(function),
                               bitcode_linkage_codes[symbol->linkage],
                               writer->attribute_lists.numbers[function->attributes],
                               symbol->alignment,
                               string_map_get(&shared->sections, symbol->section),
                               symbol->visibility,
                               string_map_get(&shared->collectors, function->collector),
                               symbol->unnamed_address,
                               0, // prologue data
                               symbol->dll_storage,
                               number_map_get(&shared->comdats, symbol->comdat),
                               0,  // prefix data
                               0}; // personality
  write_operands(&writer->sink, MODULE_FUNCTION, operands, COUNT_OF(operands));
}

// In the order of their values' numbers.
static const IrSymbol *symbol_at(const IrModule *module, uint32_t number) {
  return number < module->globals.count ? &module->globals.items[number]->symbol
                                        : &module->functions.items[number - module->globals.count]->symbol;
}

static void write_symbols(Writer *writer, uint32_t count) {
  const IrModule *module = writer->module;
  Shared shared = {};
  for (uint32_t number = 0; number < count; number++)
    declare_comdat(writer, &shared, symbol_at(module, number)->comdat);
  write_text(&writer->sink, MODULE_TRIPLE, module->triple);
  write_text(&writer->sink, MODULE_DATA_LAYOUT, module->data_layout);
  write_text(&writer->sink, MODULE_ASSEMBLY, module->assembly);
  for (uint32_t number = 0; number < count; number++)
    declare_text(writer, &shared.sections, symbol_at(module, number)->section, MODULE_SECTION_NAME);
  for (uint32_t index = 0; index < module->functions.count; index++)
    declare_text(writer, &shared.collectors, module->functions.items[index]->collector,
                 MODULE_COLLECTOR_NAME);
  for (uint32_t index = 0; index < module->globals.count; index++)
    write_global(writer, &shared, module->globals.items[index]);
  for (uint32_t index = 0; index < module->functions.count; index++)
    write_function(writer, &shared, module->functions.items[index]);
  string_map_free(writer->context, &shared.sections);
  string_map_free(writer->context, &shared.collectors);
  number_map_free(writer->context, &shared.comdats);
}

static void write_names(Writer *writer, uint32_t count) {
  if (!count)
    return;
  bitcode_enter(writer, STYLE_NAMES);
  for (uint32_t number = 0; number < count; number++)
    bitcode_write_name(writer, NAMES_VALUE, number, symbol_at(writer->module, number)->name);
  sink_leave(&writer->sink);
}

static void write_module(Writer *writer) {
  static const BlockStyle *const inheriting[] = {
      &bitcode_styles[STYLE_NAMES], &bitcode_styles[STYLE_CONSTANTS], &bitcode_styles[STYLE_CODE]};
  Sink *sink = &writer->sink;
  const IrModule *module = writer->module;
  uint32_t symbol_count = module->globals.count + module->functions.count;
  sink->type_width = (uint8_t)bit_length(writer->types.ids.count);
  sink->value_width = (uint8_t)bit_length(writer->constants.ids.count | 1);
  bitcode_enter(writer, STYLE_MODULE);
  sink_add(sink, 1); // operands count back from their instruction
  sink_record(sink, MODULE_VERSION);
  sink_write_information(sink, inheriting, COUNT_OF(inheriting));
  write_attributes(writer);
  write_types(writer);
  write_symbols(writer, symbol_count);
  bitcode_write_constants(writer, symbol_count, STYLE_CONSTANTS);
  bitcode_write_metadata(writer);
  write_names(writer, symbol_count);
  for (uint32_t index = 0; index < module->functions.count && context_ok(writer->context); index++)
    if (ir_has_body(module->functions.items[index]))
      bitcode_write_body(writer, module->functions.items[index]);
  sink_leave(sink);
}

bool bitcode_write(const IrModule *module, Buffer *out) {
  Context *context = module->context;
  Writer writer = {.context = context, .module = module, .scratch = {.context = context}};
  if (context_ok(context) && bitcode_number_module(&writer)) {
    sink_begin(&writer.sink, out);
    write_module(&writer);
  }
  void *blocks[] = {writer.sink.operands.items,       writer.types.ids.items,
                    writer.constants.ids.items,       writer.metadata.ids.items,
                    writer.attribute_lists.ids.items, writer.type_steps.items,
                    writer.metadata_steps.items,      writer.locals.items};
  for (size_t index = 0; index < COUNT_OF(blocks); index++)
    memory_free(context, blocks[index]);
  number_map_free(context, &writer.groups);
  arena_release(&writer.scratch);
  return context_ok(context);
}
