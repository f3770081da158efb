// Gives globals and functions the types, linkage and attributes that they have in DXIL.
#include "ir/attributes.h"
#include "lower/translator.h"
#include "opt/opt.h"

static void set_type(IrModule *module, IrSymbol *symbol, IrType type, uint32_t address_space) {
  IrType pointer = ir_pointer_type(module, type, address_space);
  symbol->type = type;
  symbol->visibility = 0;
  symbol->comdat = 0;
  module->constants.items[ir_index(symbol->value)].type = pointer;
}

static IrValue without_poison(IrModule *module, IrValue value) {
  const IrConstant *constant = ir_constant(module, value);
  if (constant->kind != IR_CONSTANT_AGGREGATE)
    return constant->kind == IR_CONSTANT_POISON ? ir_undef(module, constant->type) : value;
  IrValue *elements = NEW(module->context, IrValue, constant->operand_count);
  for (uint32_t index = 0; elements && index < constant->operand_count; index++)
    elements[index] = without_poison(module, constant->operands[index]);
  return elements ? ir_aggregate(module, constant->type, elements, constant->operand_count) : 0;
}

// Group-shared memory starts undefined, whatever clang says it starts as; like DXC, declare it external.
static void retype_global(Lowering *lowering, IrGlobal *global, Object *object) {
  IrModule *module = lowering->module;
  bool flat = object->kind == OBJECT_FLAT && object->used;
  object->base = global->symbol.value;
  if (flat && !global->initializer && global->address_space != ADDRESS_SPACE_GROUP_SHARED)
    lower_fail(lowering,
               "'%.*s' is used, but is neither defined nor a member of a cbuffer that has a binding",
               SHOW(global->symbol.name));
  if (flat && global->address_space != ADDRESS_SPACE_DEFAULT &&
      global->address_space != ADDRESS_SPACE_GROUP_SHARED)
    lower_fail(lowering, "'%.*s' is in address space %u, where DXIL has no variables",
               SHOW(global->symbol.name), (unsigned)global->address_space);
  if (flat && global->address_space == ADDRESS_SPACE_GROUP_SHARED) {
    if (global->initializer && !ir_is_null(module, global->initializer) &&
        !ir_is_undef(module, global->initializer))
      lower_fail(lowering, "the group-shared variable '%.*s' cannot have an initial value",
                 SHOW(global->symbol.name));
    global->initializer = 0;
    global->symbol.linkage = IR_EXTERNAL;
  } else if (global->initializer && !string_is(global->symbol.name, "llvm.global_ctors")) {
    global->initializer = flat ? flat_initializer(lowering, object, global->initializer)
                               : without_poison(module, global->initializer);
    global->symbol.linkage = global->symbol.linkage == IR_PRIVATE ? IR_INTERNAL : global->symbol.linkage;
  }
  if (flat)
    global->symbol.alignment = (uint8_t)bit_length(MAXIMUM(object->unit, 4));
  set_type(module, &global->symbol, flat ? flat_type(lowering, object) : global->symbol.type,
           global->address_space);
}

static IrType legal_parameter(Lowering *lowering, const IrFunction *function, IrType type, IrValue argument) {
  IrModule *module = lowering->module;
  const IrTypeInfo *info = ir_type(module, type);
  if (info->kind == IR_TYPE_POINTER && argument && ir_has_body(function)) {
    const Object *object =
        lower_object(lowering, lowering->origins[function->symbol.index][argument].objects);
    return ir_pointer_type(module,
                           object->kind == OBJECT_FLAT ? flat_type(lowering, object) : object->declared,
                           (uint32_t)info->count);
  }
  bool whole =
      !ir_is_composite(module, type) || info->kind == IR_TYPE_VECTOR || lower_is_indivisible(lowering, type);
  if (!whole || (ir_has_body(function) && lower_is_reference(module, type)))
    lower_fail(lowering, "a function that is not inlined cannot take or return %s",
               ir_type_text(module, type));
  return op_is_function(function)
             ? type
             : ir_shaped_like(module, lower_legal_type(lowering, ir_scalar_type(module, type)), type);
}

static void retype_function(Lowering *lowering, IrFunction *function) {
  IrModule *module = lowering->module;
  const IrTypeInfo *old = ir_type(module, function->symbol.type);
  IrType *parameters = NEW(lowering->context, IrType, (size_t)old->count);
  if (!parameters || lowering->intrinsics[function->symbol.index] ||
      string_starts_with(function->symbol.name, STRING("llvm.")))
    return;
  lowering->function = function;
  lowering->instruction = 0;
  for (uint32_t index = 0; index < old->count; index++)
    parameters[index] = legal_parameter(lowering, function, old->members[index], ir_argument(index));
  IrType result = legal_parameter(lowering, function, old->element, 0);
  set_type(module, &function->symbol,
           ir_function_type(module, result, parameters, (uint32_t)old->count, old->variadic), 0);
  lowering->function = nullptr;
}

// The pointer in a struct such as %dx.types.Handle is always an i8*.
static void retype_struct(IrModule *module, IrType type) {
  const IrTypeInfo *info = ir_type(module, type);
  IrType *members =
      info->identified && !info->opaque ? NEW(module->context, IrType, (size_t)info->count) : nullptr;
  for (uint64_t index = 0; members && index < info->count; index++) {
    const IrTypeInfo *member = ir_type(module, info->members[index]);
    members[index] = member->kind == IR_TYPE_POINTER && !member->element
                         ? ir_pointer_type(module, IR_I8, (uint32_t)member->count)
                         : info->members[index];
  }
  if (members)
    ir_define_struct(module, type, members, (uint32_t)info->count, info->packed);
}

bool lower_retype_symbols(Lowering *lowering) {
  IrModule *module = lowering->module;
  for (IrType type = IR_FIRST_FREE_TYPE; type < module->types.count; type++)
    retype_struct(module, type);
  module->dialect = IR_DIALECT_DXIL;
  lowering->ops = (OpDeclarations){module, !model_uses_min_precision(lowering->model)};
  // The globals are objects 1 to N.
  for (uint32_t index = 0; index < module->globals.count; index++)
    retype_global(lowering, module->globals.items[index], lower_object(lowering, index + 1));
  for (uint32_t index = 0; index < lowering->function_count; index++)
    retype_function(lowering, module->functions.items[index]);
  for (uint32_t class = 0; class < RESOURCE_CLASS_COUNT; class++) {
    const ModelResources *resources = &lowering->model->resources[class];
    for (ModelResource *resource = resources->items;
         resources->count && resource < resources->items + resources->count; resource++)
      if (!ir_type(module, resource->type)->element)
        resource->type = ir_constant(module, resource->symbol)->type;
  }
  return context_ok(lowering->context);
}

// The few that DXIL's validator and drivers know. An optimiser's other findings may no longer hold.
static IrAttributeList legal_attributes(Lowering *lowering, const IrFunction *function) {
  static const char *const keys[] = {"fp32-denorm-mode", "waveops-include-helper-lanes"};
  IrModule *module = lowering->module;
  const IrAttributeSetInfo *old = ir_attributes(module, function->attributes, IR_SLOT_FUNCTION);
  IrAttribute items[COUNT_OF(keys) + 2] = {{IR_ATTRIBUTE_NO_UNWIND}};
  uint32_t count = 1;
  if (lowering->from_dxil && (old->kinds & IR_ATTRIBUTE_BIT(NO_INLINE)))
    items[count++].kind = IR_ATTRIBUTE_NO_INLINE;
  for (size_t index = 0; index < COUNT_OF(keys); index++) {
    const IrAttribute *attribute = ir_find_string_attribute(old, string_from(keys[index]));
    if (attribute)
      items[count++] = *attribute;
  }
  IrAttributeSet set = ir_attribute_set(module, items, count);
  return ir_attribute_list(module, &set, 1);
}

// A library's constructors mostly just make handles, and are empty once those are gone.
static void retype_constructors(Lowering *lowering) {
  IrModule *module = lowering->module;
  IrGlobal *list = ir_as_global(module, ir_find_symbol(module, STRING("llvm.global_ctors")));
  const IrConstant *old = ir_constant(module, list ? list->initializer : 0);
  IrValue *records = list ? NEW(lowering->context, IrValue, old->operand_count) : nullptr;
  if (!records)
    return;
  IrType members[] = {IR_I32,
                      ir_pointer_type(module, ir_function_type(module, IR_VOID, nullptr, 0, false), 0),
                      ir_pointer_type(module, IR_I8, 0)};
  IrType record = ir_struct_type(module, members, COUNT_OF(members), false);
  uint32_t count = 0;
  for (uint32_t index = 0; old->kind == IR_CONSTANT_AGGREGATE && index < old->operand_count; index++) {
    IrValue fields[] = {ir_constant_element(module, old->operands[index], 0),
                        ir_constant_element(module, old->operands[index], 1), ir_null(module, members[2])};
    const IrFunction *function = ir_as_function(module, fields[1]);
    if (function && function->body.instructions.count != 2)
      records[count++] = ir_aggregate(module, record, fields, COUNT_OF(fields));
  }
  set_type(module, &list->symbol, ir_array_type(module, record, count), 0);
  list->initializer = ir_aggregate(module, list->symbol.type, records, count);
  list->symbol.linkage = count ? list->symbol.linkage : IR_INTERNAL;
}

static bool keeps_named_metadata(const Lowering *lowering, String name) {
  if (string_is(name, "llvm.dbg.cu"))
    return lowering->options->debug;
  return string_is(name, "llvm.ident") || (lowering->from_dxil && string_starts_with(name, STRING("dx.")));
}

// Where debug information names a function that was inlined away, it holds an untyped undef. And LLVM 3.7
// drops debug information that does not state its version.
static void finish_debug_information(IrModule *module) {
  IrValue gone =
      ir_undef(module, ir_pointer_type(module, ir_function_type(module, IR_VOID, nullptr, 0, false), 0));
  for (IrMetadata id = 1; id < module->metadata.count; id++) {
    const IrTypeInfo *type = ir_type(module, ir_constant(module, ir_md_as_value(module, id))->type);
    if (type->kind == IR_TYPE_POINTER && !type->element)
      module->metadata.items[id].value = gone;
  }
  IrMetadata flag[] = {ir_md_integer(module, IR_I32, 2), ir_md_string(module, STRING("Debug Info Version")),
                       ir_md_integer(module, IR_I32, 3)};
  IrMetadata node = ir_md_tuple(module, flag, COUNT_OF(flag));
  ir_set_named_metadata(module, STRING("llvm.module.flags"), &node, 1);
}

bool lower_finish_symbols(Lowering *lowering) {
  IrModule *module = lowering->module;
  for (uint32_t index = 0; index < module->functions.count; index++) {
    IrFunction *function = module->functions.items[index];
    if (op_is_function(function))
      continue;
    function->attributes = legal_attributes(lowering, function);
    function->convention = 0;
    function->symbol.unnamed_address = false;
    function->symbol.alignment = 0;
  }
  retype_constructors(lowering);
  for (uint32_t index = module->named_metadata.count; index--;)
    if (!keeps_named_metadata(lowering, module->named_metadata.items[index].name))
      ir_remove_named_metadata(module, module->named_metadata.items[index].name);
  if (ir_named_metadata(module, STRING("llvm.dbg.cu")))
    finish_debug_information(module);
  module->comdats.count = 0;
  module->source_name = (String){};
  module->triple = STRING("dxil-ms-dx");
  module->data_layout =
      model_uses_min_precision(lowering->model) ? STRING(IR_MIN_PRECISION_LAYOUT) : STRING(IR_NATIVE_LAYOUT);
  return context_ok(lowering->context);
}
