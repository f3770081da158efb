// Finds the identified structs that a module uses. LLVM lists them in the order of this walk.
#include "text/printer.h"

typedef struct Finder {
  Printer *printer;
  const IrModule *module;
  IdVector *structs;
  uint32_t missing; // identified structs not found yet; the walk ends early at 0
  bool *seen_types, *seen_constants, *seen_metadata;
  IdVector waiting_types, waiting_constants;
} Finder;

static void await_type(Finder *finder, IrType type) {
  if (!finder->seen_types[type]) {
    finder->seen_types[type] = true;
    VECTOR_PUSH(finder->printer->context, &finder->waiting_types, type);
  }
}

static void visit_new_type(Finder *finder, IrType root) {
  Printer *printer = finder->printer;
  for (await_type(finder, root); finder->waiting_types.count;) {
    IrType type = finder->waiting_types.items[--finder->waiting_types.count];
    const IrTypeInfo *info = ir_type(finder->module, type);
    if (info->identified) {
      VECTOR_PUSH(printer->context, finder->structs, type);
      finder->missing--;
      if (!info->name.size)
        number_map_set(printer->context, &printer->unnamed_structs, type,
                       printer->unnamed_structs.entries.count + 1);
    }
    for (uint64_t i = info->kind >= IR_TYPE_STRUCT ? info->count : 0; i--;)
      await_type(finder, info->members[i]);
    await_type(finder, info->element);
  }
}

static inline void visit_type(Finder *finder, IrType type) {
  if (UNLIKELY(!finder->seen_types[type]))
    visit_new_type(finder, type);
}

static void visit_constant(Finder *finder, IrValue root) {
  IdVector *waiting = &finder->waiting_constants;
  for (IrValue value = root;; value = waiting->items[--waiting->count]) {
    if (ir_is_constant(value) && !finder->seen_constants[ir_index(value)]) {
      const IrConstant *constant = ir_constant(finder->module, value);
      finder->seen_constants[ir_index(value)] = true;
      if (constant->kind < IR_CONSTANT_GLOBAL)
        visit_type(finder, constant->type);
      if (constant->kind == IR_CONSTANT_EXPRESSION && constant->opcode == IR_GEP && finder->printer->modern)
        visit_type(finder, constant->detail);
      if (constant->kind == IR_CONSTANT_AGGREGATE || constant->kind == IR_CONSTANT_EXPRESSION)
        for (uint32_t i = constant->operand_count; i--;)
          VECTOR_PUSH(finder->printer->context, waiting, constant->operands[i]);
    }
    if (!waiting->count)
      return;
  }
}

static void visit_metadata(Finder *finder, IrMetadata root) {
  for (IrMetadata node = root; node; node = print_next_metadata(finder->printer)) {
    if (finder->seen_metadata[node])
      continue;
    finder->seen_metadata[node] = true;
    const IrMetadataNode *entry = ir_metadata(finder->module, node);
    if (entry->kind == IR_METADATA_VALUE)
      visit_constant(finder, entry->value);
    else if (entry->kind >= IR_METADATA_TUPLE && finder->missing)
      print_enter_metadata(finder->printer, node);
  }
}

static inline void visit_operand(Finder *finder, IrValue value) {
  if (LIKELY(!ir_is_constant(value) || finder->seen_constants[ir_index(value)]))
    return;
  const IrConstant *constant = ir_constant(finder->module, value);
  if (constant->kind == IR_CONSTANT_METADATA)
    visit_metadata(finder, constant->detail);
  visit_constant(finder, value);
}

// Whether any operand is a constant that was not seen yet. This loop has no branch for the processor to miss.
static inline bool has_new_operand(const Finder *finder, const IrValue *operands, uint32_t count) {
  bool all_seen = true;
  for (uint32_t i = 0; i < count; i++)
    all_seen &= finder->seen_constants[ir_is_constant(operands[i]) ? ir_index(operands[i]) : 0];
  return !all_seen;
}

static void visit_body(Finder *finder, const IrBody *body) {
  const IrAttachment *attachments = body->attachments.items;
  uint32_t attached = 0;
  bool modern = finder->printer->modern,
       constants = has_new_operand(finder, body->operands.items, body->operands.count);
  for (IrValue value = 1; value < body->instructions.count && finder->missing; value++) {
    const IrInstruction *instruction = &body->instructions.items[value];
    visit_type(finder, instruction->type);
    // LLVM holds a store's value before its pointer.
    if (instruction->opcode == IR_STORE)
      visit_operand(finder, ir_operands(body, instruction)[1]);
    else if (modern && (instruction->opcode == IR_GEP || instruction->opcode == IR_ALLOCA))
      visit_type(finder, instruction->detail);
    for (uint32_t i = 0, count = constants ? instruction->operand_count : 0; i < count; i++)
      visit_operand(finder, body->operands.items[instruction->first_operand + i]);
    for (; attached < body->attachments.count && attachments[attached].instruction <= value; attached++)
      if (attachments[attached].instruction)
        visit_metadata(finder, attachments[attached].node);
  }
}

// What only modern text spells out, or what LLVM 3.7 overlooks and so prints without defining.
static void visit_remainder(Finder *finder) {
  const IrModule *module = finder->module;
  for (uint32_t i = 0; i < module->attribute_sets.count && finder->printer->modern; i++) {
    const IrAttributeSetInfo *set = &module->attribute_sets.items[i];
    for (uint32_t j = 0; j < set->count; j++) {
      const IrAttribute *attribute = &set->items[j];
      bool typed = attribute->kind == IR_ATTRIBUTE_BY_VALUE ||
                   attribute->kind == IR_ATTRIBUTE_STRUCT_RETURN || attribute->kind == IR_ATTRIBUTE_IN_ALLOCA;
      if (typed && attribute->value < module->types.count)
        visit_type(finder, (IrType)attribute->value);
    }
  }
  for (uint32_t i = 0; i < module->functions.count; i++) {
    const IrBody *body = &module->functions.items[i]->body;
    for (uint32_t j = 0; j < body->attachments.count && !body->attachments.items[j].instruction; j++)
      visit_metadata(finder, body->attachments.items[j].node);
  }
}

static void visit_module(Finder *finder) {
  const IrModule *module = finder->module;
  for (uint32_t i = 0; i < module->globals.count; i++) {
    visit_type(finder, module->globals.items[i]->symbol.type);
    visit_operand(finder, module->globals.items[i]->initializer);
  }
  for (uint32_t i = 0; i < module->functions.count; i++) {
    visit_type(finder, module->functions.items[i]->symbol.type);
    visit_body(finder, &module->functions.items[i]->body);
  }
  for (uint32_t i = 0; i < module->named_metadata.count; i++)
    for (uint32_t j = 0; j < module->named_metadata.items[i].count; j++)
      visit_metadata(finder, module->named_metadata.items[i].operands[j]);
  visit_remainder(finder);
}

void print_find_structs(Printer *printer, IdVector *structs) {
  const IrModule *module = printer->module;
  Finder finder = {.printer = printer, .module = module, .structs = structs};
  for (uint32_t type = IR_FIRST_FREE_TYPE; type < module->types.count; type++)
    finder.missing += ir_type(module, type)->identified;
  size_t entries = (size_t)module->types.count + module->constants.count + module->metadata.count;
  bool *seen = finder.missing ? HEAP_NEW(printer->context, bool, entries) : nullptr;
  if (!seen)
    return;
  finder.seen_types = seen;
  finder.seen_constants = seen + module->types.count;
  finder.seen_metadata = finder.seen_constants + module->constants.count;
  for (uint32_t i = 0; i < module->constants.count; i++) {
    unsigned kind = module->constants.items[i].kind;
    finder.seen_constants[i] =
        kind <= IR_CONSTANT_FLOAT ||
        (kind <= IR_CONSTANT_POISON && module->constants.items[i].type < IR_FIRST_FREE_TYPE) ||
        kind == IR_CONSTANT_GLOBAL || kind == IR_CONSTANT_FUNCTION;
  }
  visit_module(&finder);
  memory_free(printer->context, seen);
  VECTOR_FREE(printer->context, &finder.waiting_types);
  VECTOR_FREE(printer->context, &finder.waiting_constants);
}
