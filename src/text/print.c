// A module's outline, and the excerpts that messages quote.
#include "text/printer.h"

static void print_setting(Printer *printer, const char *lead, String value) {
  if (value.size) {
    print_word(printer, lead);
    print_quoted(printer, value);
    PRINT(printer, "\n");
  }
}

static String replaced(Context *context, String text, String old, const char *substitute) {
  for (size_t at = 0; at < text.size; at++) {
    if (string_starts_with(string_skip(text, at), old))
      return arena_format(&context->arena, "%.*s%s%.*s", (int)at, text.data, substitute,
                          (int)(text.size - at - old.size), text.data + at + old.size);
  }
  return text;
}

// Modern LLVM refuses DXIL's four-byte alignment of i8, and a slip in the layout that early compilers wrote.
static String modern_layout(Context *context, String layout) {
  layout = replaced(context, layout, STRING("-i8:32"), "-i8:8");
  return replaced(context, layout, STRING("-f:64:64"), "-f64:64");
}

static void print_settings(Printer *printer) {
  const IrModule *module = printer->module;
  if (printer->modern)
    print_setting(printer, "source_filename = ", module->source_name);
  print_setting(printer, "target datalayout = ",
                printer->modern ? modern_layout(printer->context, module->data_layout) : module->data_layout);
  print_setting(printer, "target triple = ", module->triple);
  if (module->assembly.size)
    PRINT(printer, "\n");
  for (String rest = module->assembly; rest.size;) {
    const char *end = memchr(rest.data, '\n', rest.size);
    String line = {rest.data, end ? (size_t)(end - rest.data) : rest.size};
    PRINT(printer, "module asm ");
    print_quoted(printer, line);
    PRINT(printer, "\n");
    rest = string_skip(rest, line.size + 1);
  }
}

static void print_structs(Printer *printer) {
  IdVector structs = {};
  print_find_structs(printer, &structs);
  if (structs.count)
    PRINT(printer, "\n");
  for (int named = 0; named < 2; named++) {
    for (uint32_t i = 0; i < structs.count; i++) {
      const IrTypeInfo *info = ir_type(printer->module, structs.items[i]);
      if ((info->name.size != 0) != named)
        continue;
      print_type(printer, structs.items[i]);
      PRINT(printer, " = type ");
      print_struct_body(printer, info, 0);
      PRINT(printer, "\n");
    }
  }
  VECTOR_FREE(printer->context, &structs);
}

// words[index], or nothing for an index past the end.
#define PRINT_CHOICE(printer, words, index)                                                                  \
  print_word(printer, (index) < COUNT_OF(words) ? (words)[index] : "")

static const IrComdat *comdat_of(const IrModule *module, const IrSymbol *symbol) {
  return symbol->comdat && symbol->comdat <= module->comdats.count
             ? &module->comdats.items[symbol->comdat - 1]
             : nullptr;
}

static void print_comdats(Printer *printer) {
  static const char *const selections[] = {"any", "any", "exactmatch", "largest", "noduplicates", "samesize"};
  const IrModule *module = printer->module;
  bool *printed = module->comdats.count ? NEW(printer->context, bool, module->comdats.count + 1) : nullptr;
  for (uint32_t i = 0; printed && i < module->functions.count + module->globals.count; i++) {
    const IrSymbol *symbol = i < module->functions.count
                                 ? &module->functions.items[i]->symbol
                                 : &module->globals.items[i - module->functions.count]->symbol;
    const IrComdat *comdat = comdat_of(module, symbol);
    if (!comdat || printed[symbol->comdat])
      continue;
    printed[symbol->comdat] = true;
    PRINT(printer, "\n$");
    ir_write_name(comdat->name, &printer->out);
    PRINT(printer, " = comdat ");
    const char *selection = selections[comdat->selection < COUNT_OF(selections) ? comdat->selection : 0];
    print_word(printer, printer->modern && selection[0] == 'n' ? "nodeduplicate" : selection);
    PRINT(printer, "\n");
  }
}

static void print_linkage(Printer *printer, const IrSymbol *symbol) {
  static const char *const visibilities[] = {"", "hidden ", "protected "};
  static const char *const storages[] = {"", "dllimport ", "dllexport "};
  if (symbol->linkage != IR_EXTERNAL) {
    print_word(printer, ir_linkage_name(symbol->linkage));
    PRINT(printer, " ");
  }
  PRINT_CHOICE(printer, visibilities, symbol->visibility);
  PRINT_CHOICE(printer, storages, symbol->dll_storage);
}

// Section, comdat and alignment, which a variable separates with commas.
static void print_placement(Printer *printer, const IrSymbol *symbol, bool commas) {
  if (symbol->section.size) {
    print_word(printer, commas ? ", section " : " section ");
    print_quoted(printer, symbol->section);
  }
  const IrComdat *comdat = comdat_of(printer->module, symbol);
  if (comdat)
    print_word(printer, commas ? ", comdat" : " comdat");
  if (comdat && !string_equal(comdat->name, symbol->name)) {
    PRINT(printer, "($");
    ir_write_name(comdat->name, &printer->out);
    PRINT(printer, ")");
  }
  print_alignment(printer, commas ? ", align " : " align ", symbol->alignment);
}

static void print_global(Printer *printer, const IrGlobal *global) {
  static const char *const modes[] = {"", "thread_local ", "thread_local(localdynamic) ",
                                      "thread_local(initialexec) ", "thread_local(localexec) "};
  const IrSymbol *symbol = &global->symbol;
  print_value(printer, symbol->value);
  print_word(printer, !global->initializer && symbol->linkage == IR_EXTERNAL ? " = external " : " = ");
  print_linkage(printer, symbol);
  PRINT_CHOICE(printer, modes, global->thread_local_mode);
  if (symbol->unnamed_address)
    PRINT(printer, "unnamed_addr ");
  if (global->address_space) {
    PRINT(printer, "addrspace(");
    print_number(printer, global->address_space);
    PRINT(printer, ") ");
  }
  if (global->externally_initialized)
    PRINT(printer, "externally_initialized ");
  print_word(printer, global->is_constant ? "constant " : "global ");
  print_type(printer, symbol->type);
  if (global->initializer) {
    PRINT(printer, " ");
    print_value(printer, global->initializer);
  }
  print_placement(printer, symbol, true);
  PRINT(printer, "\n");
}

static void print_parameters(Printer *printer, const IrFunction *function) {
  const IrTypeInfo *type = ir_type(printer->module, function->symbol.type);
  PRINT(printer, "(");
  for (uint32_t i = 0; i < type->count; i++) {
    if (i)
      PRINT(printer, ", ");
    print_type(printer, type->members[i]);
    if (function->attributes)
      print_attributes(printer,
                       ir_attribute_slot(printer->module, function->attributes, IR_SLOT_FIRST_PARAMETER + i),
                       type->members[i]);
    if (ir_has_body(function) && (printer->modern || ir_name(&function->body, ir_argument(i)).size)) {
      PRINT(printer, " ");
      print_value(printer, ir_argument(i));
    }
  }
  print_word(printer, !type->variadic ? ")" : type->count ? ", ...)" : "...)");
}

// The subprogram that modern text attaches to a function: that of its last location, if no other has it.
static IrMetadata claim_subprogram(Printer *printer, const IrBody *body) {
  IrMetadata location = 0;
  for (uint32_t i = body->locations.count; printer->unit && !location && i; i--)
    location = body->locations.items[i - 1];
  IrMetadata subprogram = print_owner(printer, location);
  if (!subprogram || number_map_get(&printer->owners, subprogram))
    return 0;
  return number_map_set(printer->context, &printer->owners, subprogram, subprogram + 1) ? subprogram : 0;
}

static void print_function(Printer *printer, const IrFunction *function) {
  const IrModule *module = printer->module;
  const IrSymbol *symbol = &function->symbol;
  if ((printer->modern && string_starts_with(symbol->name, STRING("llvm.dbg."))) ||
      !print_enter_function(printer, function))
    return;
  printer->subprogram = printer->modern ? claim_subprogram(printer, &function->body) : 0;
  IrAttributeSet group = ir_attribute_slot(module, function->attributes, IR_SLOT_FUNCTION);
  if (group && module->attribute_sets.items[group].items[0].kind != IR_ATTRIBUTE_STRING) {
    PRINT(printer, "\n; Function Attrs:");
    print_function_attributes(printer, group, false);
  }
  print_word(printer, ir_has_body(function) ? "\ndefine " : "\ndeclare ");
  print_linkage(printer, symbol);
  if (function->convention)
    print_convention(printer, function->convention);
  else if (context_ok(printer->context))
    printer->out.size--; // what follows brings its own space
  IrType result = ir_type(module, symbol->type)->element;
  print_attributes(printer, ir_attribute_slot(module, function->attributes, IR_SLOT_RESULT), result);
  PRINT(printer, " ");
  print_type(printer, result);
  PRINT(printer, " ");
  print_value(printer, symbol->value);
  print_parameters(printer, function);
  if (symbol->unnamed_address)
    PRINT(printer, " unnamed_addr");
  if (group) {
    PRINT(printer, " #");
    print_number(printer, print_number_of(printer, &printer->attribute_groups, group));
  }
  print_placement(printer, symbol, false);
  if (function->collector.size) {
    PRINT(printer, " gc ");
    print_quoted(printer, function->collector);
  }
  if (ir_has_body(function)) {
    print_attachments(printer, 0);
    PRINT(printer, " {");
    print_blocks(printer);
    PRINT(printer, "}");
  }
  PRINT(printer, "\n");
}

static void print_attribute_groups(Printer *printer) {
  const IdVector *groups = &printer->attribute_groups.order;
  if (groups->count)
    PRINT(printer, "\n");
  for (uint32_t i = 0; i < groups->count; i++) {
    PRINT(printer, "attributes #");
    print_number(printer, i);
    PRINT(printer, " = {");
    print_function_attributes(printer, groups->items[i], true);
    PRINT(printer, " }\n");
  }
}

static void print_all_metadata(Printer *printer) {
  const IrModule *module = printer->module;
  if (module->named_metadata.count)
    PRINT(printer, "\n");
  for (uint32_t i = 0; i < module->named_metadata.count; i++) {
    const IrNamedMetadata *named = &module->named_metadata.items[i];
    print_metadata_name(printer, named->name);
    PRINT(printer, " = !{");
    for (uint32_t j = 0; j < named->count; j++) {
      if (j)
        PRINT(printer, ", ");
      print_metadata_operand(printer, named->operands[j]);
    }
    PRINT(printer, "}\n");
  }
  if (printer->metadata.order.count)
    PRINT(printer, "\n");
  for (uint32_t i = 0; i < printer->metadata.order.count && context_ok(printer->context); i++) {
    PRINT(printer, "!");
    print_number(printer, i);
    PRINT(printer, " = ");
    print_metadata_content(printer, printer->metadata.order.items[i]);
    PRINT(printer, "\n");
  }
}

// Named metadata and the attribute groups of functions take the first numbers; the rest come as they are met.
static void number_outline(Printer *printer) {
  const IrModule *module = printer->module;
  print_number_named_metadata(printer);
  for (uint32_t i = 0; i < module->functions.count; i++) {
    IrAttributeSet group =
        ir_attribute_slot(module, module->functions.items[i]->attributes, IR_SLOT_FUNCTION);
    if (group)
      print_number_of(printer, &printer->attribute_groups, group);
  }
  const IrNamedMetadata *units = ir_named_metadata(module, STRING("llvm.dbg.cu"));
  printer->unit = units && units->count ? units->operands[0] : 0;
}

// A guess that usually spares the output from being moved as it grows.
static size_t expected_size(const IrModule *module) {
  uint64_t size = 2048 + 128 * (uint64_t)module->functions.count + 32 * (uint64_t)module->metadata.count;
  for (uint32_t i = 0; i < module->functions.count; i++) {
    const IrBody *body = &module->functions.items[i]->body;
    size += 32 * (uint64_t)body->instructions.count + 16 * (uint64_t)body->operands.count +
            32 * (uint64_t)body->locations.count;
  }
  return (size_t)MINIMUM(size, DXK_MOST_PRINTED_TEXT / 4);
}

static Printer printer_for(const IrModule *module, const TextOptions *options) {
  Printer printer = {.context = module->context, .module = module};
  printer.out.context = printer.spellings.context = module->context;
  if (options)
    printer.options = *options;
  printer.modern = printer.options.modern || module->dialect == IR_DIALECT_MODERN;
  return printer;
}

bool text_print(const IrModule *module, const TextOptions *options, Buffer *out) {
  Printer printer = printer_for(module, options);
  printer.out = *out;
  if (print_prepare(&printer) &&
      buffer_reserve(&printer.spellings, 32 * ((size_t)module->types.count + module->constants.count)) &&
      VECTOR_RESERVE(printer.context, &printer.metadata.order, module->metadata.count) &&
      print_reserve(&printer, expected_size(module))) {
    print_settings(&printer);
    print_structs(&printer);
    number_outline(&printer);
    print_comdats(&printer);
    if (module->globals.count)
      PRINT(&printer, "\n");
    for (uint32_t i = 0; i < module->globals.count; i++)
      print_global(&printer, module->globals.items[i]);
    for (uint32_t i = 0; i < module->functions.count && context_ok(printer.context); i++)
      print_function(&printer, module->functions.items[i]);
    print_attribute_groups(&printer);
    print_all_metadata(&printer);
  }
  *out = printer.out;
  print_release(&printer);
  return context_ok(module->context);
}

static bool is_labelled(const Printer *printer, const IrFunction *function) {
  const IrBody *then = &printer->labelled, *now = &function->body;
  return printer->function == function && then->instructions.items == now->instructions.items &&
         then->instructions.count == now->instructions.count && then->blocks.count == now->blocks.count &&
         then->operands.count == now->operands.count;
}

static Printer *begin_excerpt(TextExcerpts *excerpts, const IrFunction *function) {
  if (!excerpts->printer) {
    excerpts->printer = NEW(excerpts->module->context, Printer, 1);
    if (!excerpts->printer)
      return nullptr;
    *excerpts->printer = printer_for(excerpts->module, nullptr);
    excerpts->printer->excerpt = true;
  }
  Printer *printer = excerpts->printer;
  printer->out.size = 0;
  if (!print_prepare(printer) ||
      (function && !is_labelled(printer, function) && !print_enter_function(printer, function)))
    return nullptr;
  return printer;
}

static String end_excerpt(Printer *printer) {
  return printer ? arena_string(&printer->context->arena, buffer_as_string(&printer->out)) : STRING("");
}

String text_instruction(TextExcerpts *excerpts, const IrFunction *function, IrValue instruction) {
  Printer *printer = begin_excerpt(excerpts, function);
  if (printer && instruction < printer->locals.count &&
      function->body.instructions.items[instruction].opcode > IR_ARGUMENT)
    print_instruction(printer, instruction);
  else if (printer)
    print_typed(printer, instruction);
  return end_excerpt(printer);
}

String text_operand(TextExcerpts *excerpts, const IrFunction *function, IrValue value) {
  Printer *printer = begin_excerpt(excerpts, function);
  if (printer)
    print_value(printer, value);
  return end_excerpt(printer);
}

String text_metadata(TextExcerpts *excerpts, IrMetadata node) {
  Printer *printer = begin_excerpt(excerpts, nullptr);
  if (printer)
    print_metadata_content(printer, node);
  return end_excerpt(printer);
}
