// Drives the verifier, and checks variables, function declarations and comdats.
#include "ir/attributes.h"
#include "ir/verifier.h"

bool verify_fault(Verifier *verifier, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = arena_format_list(&verifier->context->arena, format, arguments).data;
  va_end(arguments);
  if (!verifier->fault->text && context_ok(verifier->context))
    verifier->fault->text = text;
  return false;
}

bool verify_mismatch(Verifier *verifier, const char *what, IrType wanted, IrType actual) {
  return verify_fault(verifier, "expected %s of type %s, found %s", what,
                      ir_type_text(verifier->module, wanted), ir_type_text(verifier->module, actual));
}

static bool is_sized_at(Verifier *verifier, IrType type, unsigned depth) {
  enum { UNKNOWN, UNSIZED, SIZED };
  const IrTypeInfo *info = ir_type(verifier->module, type);
  if (info->kind != IR_TYPE_ARRAY && info->kind != IR_TYPE_STRUCT)
    return info->kind >= IR_TYPE_INTEGER && info->kind != IR_TYPE_FUNCTION;
  uint8_t *state = &verifier->sized_types[type];
  if (*state != UNKNOWN)
    return *state == SIZED;
  // A struct that holds itself meets this mark.
  *state = UNSIZED;
  bool sized = !info->opaque && WITHIN_LIMIT(verifier->context, NESTING, depth);
  for (uint64_t index = 0; sized && index < (info->kind == IR_TYPE_ARRAY ? 1 : info->count); index++)
    sized = is_sized_at(verifier, ir_member_type(verifier->module, type, index), depth + 1);
  *state = sized ? SIZED : UNSIZED;
  return sized;
}

bool verify_is_sized(Verifier *verifier, IrType type) {
  return is_sized_at(verifier, type, 0);
}

static bool symbol_fault(Verifier *verifier, const IrSymbol *symbol, const char *problem) {
  return verify_fault(verifier, "'@%.*s' %s", SHOW(symbol->name), problem);
}

static bool verify_symbol(Verifier *verifier, const IrSymbol *symbol, bool defined) {
  enum { DLL_IMPORT = 1, LARGEST_ALIGNMENT = 30 };
  unsigned linkage = symbol->linkage;
  if (!defined && linkage != IR_EXTERNAL && linkage != IR_EXTERN_WEAK)
    return symbol_fault(verifier, symbol,
                        "has no definition, so its linkage must be external or extern_weak");
  if (symbol->alignment > LARGEST_ALIGNMENT && !verifier->modern)
    return symbol_fault(verifier, symbol, "is aligned to more than 2^29 bytes");
  if (linkage == IR_APPENDING && ir_type_kind(verifier->module, symbol->type) != IR_TYPE_ARRAY)
    return symbol_fault(verifier, symbol, "is not an array, so it cannot have appending linkage");
  if (symbol->comdat && (!defined || linkage == IR_AVAILABLE_EXTERNALLY || linkage == IR_COMMON))
    return symbol_fault(verifier, symbol, "is not defined by this module alone, so it cannot be in a comdat");
  if (symbol->dll_storage == DLL_IMPORT && linkage != IR_AVAILABLE_EXTERNALLY &&
      (defined || linkage != IR_EXTERNAL))
    return symbol_fault(verifier, symbol, "is dllimport, but not an external declaration");
  return true;
}

static bool is_pointer_to(const Verifier *verifier, IrType type, IrTypeKind pointee) {
  const IrTypeInfo *info = ir_type(verifier->module, type);
  return info->kind == IR_TYPE_POINTER &&
         (!info->element || ir_type_kind(verifier->module, info->element) == pointee);
}

static bool is_constructor_entry(const Verifier *verifier, IrType type) {
  const IrModule *module = verifier->module;
  const IrTypeInfo *entry = ir_type(module, type);
  if (entry->kind != IR_TYPE_STRUCT || entry->count < 2 || entry->count > 3 || entry->members[0] != IR_I32 ||
      !is_pointer_to(verifier, entry->members[1], IR_TYPE_FUNCTION))
    return false;
  if (verifier->modern)
    return true;
  const IrTypeInfo *pointer = ir_type(module, entry->members[1]), *called = ir_type(module, pointer->element);
  const IrTypeInfo *data = ir_type(module, entry->members[entry->count - 1]);
  return !pointer->count && called->element == IR_VOID && !called->count && !called->variadic &&
         (entry->count == 2 || (data->kind == IR_TYPE_POINTER && data->element == IR_I8));
}

static bool lists_named_symbols(const IrModule *module, IrValue initializer) {
  const IrConstant *list = ir_constant(module, initializer);
  for (uint32_t index = 0; index < list->operand_count; index++) {
    const IrConstant *member = ir_constant(module, list->operands[index]);
    while (member->kind == IR_CONSTANT_EXPRESSION &&
           (member->opcode == IR_BITCAST || member->opcode == IR_ADDRSPACECAST || member->opcode == IR_GEP))
      member = ir_constant(module, member->operands[0]);
    if (!(member->kind == IR_CONSTANT_GLOBAL && member->global->symbol.name.size) &&
        !(member->kind == IR_CONSTANT_FUNCTION && member->function->symbol.name.size))
      return false;
  }
  return list->kind == IR_CONSTANT_AGGREGATE;
}

// The lists through which a module talks to LLVM.
static bool verify_special_global(Verifier *verifier, const IrGlobal *global) {
  const IrSymbol *symbol = &global->symbol;
  const IrTypeInfo *type = ir_type(verifier->module, symbol->type);
  bool runs = string_is(symbol->name, "llvm.global_ctors") || string_is(symbol->name, "llvm.global_dtors");
  if (!runs && !string_is(symbol->name, "llvm.used") && !string_is(symbol->name, "llvm.compiler.used"))
    return true;
  if (global->initializer && symbol->linkage != IR_APPENDING)
    return symbol_fault(verifier, symbol, "must have appending linkage");
  if (type->kind != IR_TYPE_ARRAY)
    return true;
  if (runs)
    return is_constructor_entry(verifier, type->element) ||
           symbol_fault(verifier, symbol, "must be an array of { i32, void ()*, i8* }");
  if (ir_type_kind(verifier->module, type->element) != IR_TYPE_POINTER ||
      (global->initializer && !lists_named_symbols(verifier->module, global->initializer)))
    return symbol_fault(verifier, symbol, "must list named variables and functions");
  return true;
}

static bool verify_global(Verifier *verifier, const IrGlobal *global) {
  const IrSymbol *symbol = &global->symbol;
  IrValue initializer = global->initializer;
  IrTypeKind kind = ir_type_kind(verifier->module, symbol->type);
  if (kind < IR_TYPE_INTEGER || kind == IR_TYPE_FUNCTION)
    return symbol_fault(verifier, symbol, "has a type that no variable can have");
  if (initializer && ir_constant(verifier->module, initializer)->type != symbol->type)
    return symbol_fault(verifier, symbol, "has an initializer of another type than its own");
  if (initializer && symbol->linkage == IR_COMMON &&
      (global->is_constant || !ir_is_null(verifier->module, initializer)))
    return symbol_fault(verifier, symbol, "has common linkage, so it must be a variable that starts as zero");
  return verify_symbol(verifier, symbol, initializer != 0) &&
         (!initializer || verify_constant(verifier, initializer)) &&
         (!string_starts_with(symbol->name, STRING("llvm.")) || verify_special_global(verifier, global));
}

static bool takes_no_varargs(uint32_t convention) {
  enum { FAST = 8, COLD_CALL = 9, PTX_KERNEL = 71, PTX_DEVICE = 72, INTEL_OPENCL = 77 };
  return convention == FAST || convention == COLD_CALL || convention == PTX_KERNEL ||
         convention == PTX_DEVICE || convention == INTEL_OPENCL;
}

static bool verify_declaration(Verifier *verifier, const IrFunction *function) {
  const IrModule *module = verifier->module;
  const IrSymbol *symbol = &function->symbol;
  const IrTypeInfo *type = ir_type(module, symbol->type);
  bool known = verify_recognize_intrinsic(verifier, function), reserved = verifier->intrinsics[symbol->index];
  if (!verify_symbol(verifier, symbol, ir_has_body(function)))
    return false;
  if (symbol->linkage == IR_COMMON)
    return symbol_fault(verifier, symbol, "is a function, so it cannot have common linkage");
  if (reserved && ir_has_body(function))
    return symbol_fault(verifier, symbol, "has a body, but names that start with 'llvm.' are for intrinsics");
  if (type->kind != IR_TYPE_FUNCTION || type->element == IR_LABEL || type->element == IR_METADATA ||
      ir_type_kind(module, type->element) == IR_TYPE_FUNCTION)
    return symbol_fault(verifier, symbol, "has a result type that no function can have");
  if (type->variadic && takes_no_varargs(function->convention))
    return symbol_fault(verifier, symbol, "is variadic, which its calling convention does not allow");
  for (uint32_t index = 0; index < type->count; index++) {
    IrType parameter = type->members[index];
    if (parameter <= IR_VOID || (parameter == IR_METADATA && !reserved) ||
        ir_type_kind(module, parameter) == IR_TYPE_FUNCTION)
      return verify_fault(verifier, "'@%.*s' cannot take a parameter of type %s", SHOW(symbol->name),
                          ir_type_text(module, parameter));
  }
  // LLVM gives an intrinsic that it knows its own attributes, whatever the module says.
  if (known || !function->attributes)
    return true;
  uint64_t first_two = ir_attributes(module, function->attributes, IR_SLOT_FIRST_PARAMETER)->kinds |
                       ir_attributes(module, function->attributes, IR_SLOT_FIRST_PARAMETER + 1)->kinds;
  if (first_two & IR_ATTRIBUTE_BIT(STRUCT_RETURN) && type->element != IR_VOID)
    return symbol_fault(verifier, symbol, "has an 'sret' parameter, so it must return void");
  if (ir_has_attribute(module, function->attributes, IR_ATTRIBUTE_BUILTIN))
    return symbol_fault(verifier, symbol, "has the attribute 'builtin', which is only for calls");
  if (ir_has_attribute(module, function->attributes, IR_ATTRIBUTE_JUMP_TABLE) && !symbol->unnamed_address)
    return symbol_fault(verifier, symbol, "has the attribute 'jumptable', which needs 'unnamed_addr'");
  return verify_attributes(verifier, function->attributes, symbol->type, nullptr, (uint32_t)type->count);
}

static bool verify_comdats(Verifier *verifier) {
  const IrModule *module = verifier->module;
  for (uint32_t index = 0; index < module->comdats.count; index++) {
    IrValue address = ir_find_symbol(module, module->comdats.items[index].name);
    const IrGlobal *global = ir_as_global(module, address);
    const IrFunction *function = ir_as_function(module, address);
    const IrSymbol *symbol = global ? &global->symbol : function ? &function->symbol : nullptr;
    if (symbol && symbol->linkage == IR_PRIVATE)
      return symbol_fault(verifier, symbol, "names a comdat, so it cannot be private");
  }
  return true;
}

static bool list_plain_types(Verifier *verifier) {
  const IrModule *module = verifier->module;
  size_t locals = 0;
  for (uint32_t index = 0; index < module->functions.count; index++)
    locals = MAXIMUM(locals, module->functions.items[index]->body.instructions.count);
  IrType *types = memory_resize(verifier->context, nullptr, module->constants.count + locals, sizeof *types);
  const IrConstant *constants = module->constants.items;
  for (uint32_t index = 0, count = types ? module->constants.count : 0; index < count; index++)
    types[index] = constants[index].type & (0U - (constants[index].kind < IR_CONSTANT_AGGREGATE));
  verifier->plain_types = types;
  return types != nullptr;
}

static bool verify_module(Verifier *verifier) {
  const IrModule *module = verifier->module;
  for (uint32_t index = 0; index < module->functions.count; index++) {
    verifier->fault->function = module->functions.items[index];
    if (!verify_declaration(verifier, verifier->fault->function))
      return false;
  }
  verifier->fault->function = nullptr;
  for (uint32_t index = 0; index < module->globals.count; index++)
    if (!verify_global(verifier, module->globals.items[index]))
      return false;
  if (!verify_comdats(verifier) || !verify_named_metadata(verifier))
    return false;
  for (uint32_t index = 0; index < module->functions.count; index++)
    if (ir_has_body(module->functions.items[index]) && !verify_body(verifier, module->functions.items[index]))
      return false;
  *verifier->fault = (IrFault){};
  verifier->fault->harmless = !verify_debug_links(verifier);
  return !verifier->fault->harmless;
}

bool ir_verify(IrModule *module, IrFault *fault) {
  static const IrBody no_body;
  Context *context = module->context;
  Verifier verifier = {module, context, fault, module->dialect == IR_DIALECT_MODERN, &no_body, {context}};
  verifier.walks_nodes = verify_nodes_can_fail(module);
  for (uint32_t set = 1; set < module->attribute_sets.count; set++)
    verifier.has_in_alloca |= (module->attribute_sets.items[set].kinds & IR_ATTRIBUTE_BIT(IN_ALLOCA)) != 0;
  *fault = (IrFault){};
  size_t lists = module->attribute_lists.count * sizeof(IrType), types = module->types.count,
         constants = module->constants.count, nodes = module->metadata.count;
  uint8_t *marks = HEAP_NEW(context, uint8_t, lists + types + constants + nodes + module->functions.count);
  if (!marks || !context_ok(context))
    return false;
  verifier.fitting_types = (IrType *)marks;
  verifier.sized_types = marks + lists;
  verifier.checked_constants = (bool *)(marks + lists + types);
  verifier.checked_nodes = verifier.checked_constants + constants;
  verifier.intrinsics = marks + lists + types + constants + nodes;
  bool valid = list_plain_types(&verifier) && verify_module(&verifier);
  void *blocks[] = {marks,
                    verifier.plain_types,
                    verifier.stack.items,
                    verifier.type_names.items,
                    verifier.subprograms.items,
                    verifier.pieces.items,
                    verifier.chain_ends};
  for (size_t index = 0; index < COUNT_OF(blocks); index++)
    memory_free(context, blocks[index]);
  arena_release(&verifier.arena);
  return valid && context_ok(context);
}

bool ir_verify_or_fail(IrModule *module) {
  Context *context = module->context;
  IrFault fault;
  if (ir_verify(module, &fault) || !fault.text || fault.harmless)
    return context_ok(context);
  Place place = {{nullptr, 0}};
  const IrBody *body = fault.function ? &fault.function->body : nullptr;
  if (body && body->blocks.count && fault.instruction >= body->blocks.items[0].first)
    place.name = arena_format(&context->arena, "function '%.*s', instruction %u (%s)",
                              SHOW(fault.function->symbol.name),
                              (unsigned)(fault.instruction - body->blocks.items[0].first),
                              ir_opcode_name(ir_instruction(body, fault.instruction)->opcode));
  else if (body)
    place.name = arena_format(&context->arena, "function '%.*s'", SHOW(fault.function->symbol.name));
  return context_fail_at(context, DXK_MALFORMED, place, "%s", fault.text);
}
