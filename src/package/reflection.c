// Derives STAT: the module without its code, with every name and annotation, and with instruction counts.
#include "bitcode/bitcode.h"
#include "ir/body.h"
#include "model/counters.h"
#include "model/dependencies.h"
#include "package/parts.h"

// Brings the names and annotations of another module's model into this one.
typedef struct Importer {
  Model *model;
  IrModule *module;
  Context *context;
  const Model *source;
  IrType *types; // by the source's type
} Importer;

static IrType import_type(Importer *importer, IrType type, unsigned depth);

static const IrType *import_members(Importer *importer, const IrTypeInfo *info, unsigned depth) {
  IrType *members = NEW(importer->context, IrType, (size_t)info->count);
  for (uint32_t index = 0; members && index < info->count; index++)
    members[index] = import_type(importer, info->members[index], depth + 1);
  return context_ok(importer->context) ? members : nullptr;
}

// A struct that the module has by name is the module's, whatever it now holds.
static IrType import_struct(Importer *importer, IrType type, unsigned depth) {
  const IrTypeInfo *info = ir_type(importer->source->module, type);
  IrType own = info->name.size ? ir_find_struct(importer->module, info->name) : 0;
  if (own)
    return own;
  if (info->identified)
    own = importer->types[type] = ir_identified_struct(importer->module, info->name);
  const IrType *members = import_members(importer, info, depth);
  if (!members || info->opaque)
    return own;
  if (!info->identified)
    return ir_struct_type(importer->module, members, (uint32_t)info->count, info->packed);
  ir_define_struct(importer->module, own, members, (uint32_t)info->count, info->packed);
  return own;
}

static IrType import_type(Importer *importer, IrType type, unsigned depth) {
  if (type < IR_FIRST_FREE_TYPE)
    return type;
  if (importer->types[type] || !WITHIN_LIMIT(importer->context, NESTING, depth))
    return importer->types[type];
  const IrTypeInfo *info = ir_type(importer->source->module, type);
  IrType element = import_type(importer, info->element, depth + 1);
  IrType own = 0;
  switch (info->kind) {
  case IR_TYPE_INTEGER: own = ir_integer_type(importer->module, (uint32_t)info->count); break;
  case IR_TYPE_POINTER: own = ir_pointer_type(importer->module, element, (uint32_t)info->count); break;
  case IR_TYPE_ARRAY: own = ir_array_type(importer->module, element, info->count); break;
  case IR_TYPE_VECTOR: own = ir_vector_type(importer->module, element, (uint32_t)info->count); break;
  case IR_TYPE_STRUCT: own = import_struct(importer, type, depth); break;
  default:
    context_fail(importer->context, DXK_UNSUPPORTED, "the original's reflection has a field of type %s",
                 ir_type_text(importer->source->module, type));
  }
  return importer->types[type] = own;
}

// An annotation is dropped if its struct has gained or lost members.
static void import_structs(Importer *importer) {
  ModelAnnotations *annotations = &importer->model->annotations;
  for (uint32_t index = 0; index < importer->source->annotations.structs.count; index++) {
    ModelStruct annotation = importer->source->annotations.structs.items[index];
    annotation.type = import_type(importer, annotation.type, 0);
    if (number_map_get(&annotations->struct_positions, annotation.type) ||
        (annotation.field_count &&
         annotation.field_count != ir_type(importer->module, annotation.type)->count))
      continue;
    ModelTemplateArgument *arguments =
        NEW(importer->context, ModelTemplateArgument, annotation.argument_count);
    for (uint32_t at = 0; arguments && at < annotation.argument_count; at++)
      arguments[at] = (ModelTemplateArgument){import_type(importer, annotation.arguments[at].type, 0),
                                              annotation.arguments[at].integer};
    annotation.arguments = arguments;
    if (VECTOR_PUSH(importer->context, &annotations->structs, annotation))
      number_map_set(importer->context, &annotations->struct_positions, annotation.type,
                     annotations->structs.count);
  }
}

static void import_prototypes(Importer *importer) {
  ModelAnnotations *annotations = &importer->model->annotations;
  if (annotations->prototypes.count)
    return;
  for (uint32_t index = 0; index < importer->source->annotations.prototypes.count; index++) {
    ModelPrototype prototype = importer->source->annotations.prototypes.items[index];
    prototype.function =
        ir_as_function(importer->module, ir_find_symbol(importer->module, prototype.function->symbol.name));
    if (prototype.function &&
        ir_type(importer->module, prototype.function->symbol.type)->count + 1 == prototype.count)
      VECTOR_PUSH(importer->context, &annotations->prototypes, prototype);
  }
}

static uint64_t resource_key(const ModelResource *resource, bool by_binding) {
  return by_binding ? key_of_pair(resource->space, resource->lower_bound) : resource->id;
}

// Names each nameless resource after the original's of its kind that has its register or, failing that, its
// id. No name is given twice.
static void import_names(Context *context, ModelResources *resources, const ModelResources *originals) {
  bool *taken = NEW(context, bool, originals->count);
  for (int by_binding = 1; taken && by_binding >= 0; by_binding--) {
    NumberMap positions = {};
    for (uint32_t index = 0; index < originals->count; index++)
      number_map_set(context, &positions, resource_key(&originals->items[index], by_binding), index + 1);
    for (uint32_t index = 0; index < resources->count; index++) {
      ModelResource *resource = &resources->items[index];
      uint32_t position = number_map_get(&positions, resource_key(resource, by_binding));
      if (resource->name.size || !position || taken[position - 1] ||
          originals->items[position - 1].kind != resource->kind)
        continue;
      resource->name = originals->items[position - 1].name;
      taken[position - 1] = true;
    }
    number_map_free(context, &positions);
  }
}

// For validator 1.0 the ViewID state is in STAT alone.
static void import_view_id_state(Model *model, const Model *source) {
  Model with_state = *model;
  with_state.view_id_state = source->view_id_state;
  with_state.view_id_state_count = source->view_id_state_count;
  if (!model_validator_from(model, 1) && !model->view_id_state_count && model_dependencies_fit(&with_state))
    *model = with_state;
}

bool package_import_reflection(Model *model, Bytes bitcode) {
  Context *context = model->module->context;
  IrModule *module = bitcode_read(context, bitcode, "the original's STAT", BITCODE_SKIP_BODIES);
  Model source;
  if (!module || !model_read(&source, module))
    return false;
  Importer importer = {model, model->module, context, &source, NEW(context, IrType, module->types.count)};
  if (!importer.types)
    return false;
  import_structs(&importer);
  import_prototypes(&importer);
  import_view_id_state(model, &source);
  for (uint32_t resource_class = 0; resource_class < RESOURCE_CLASS_COUNT; resource_class++)
    import_names(context, &model->resources[resource_class], &source.resources[resource_class]);
  return context_ok(context);
}

bool package_reflection(const Model *model, Buffer *out) {
  IrModule *module = model->module;
  Counters counters = model_count_instructions(module);
  Model unversioned = *model;
  unversioned.validator_version = VERSION(0, 0);
  if (!context_ok(module->context) || !model_write(&unversioned))
    return false;
  model_write_counters(module, &counters);
  for (uint32_t index = 0; index < module->functions.count; index++) {
    IrFunction *function = module->functions.items[index];
    if (ir_has_body(function))
      function->symbol.linkage = IR_EXTERNAL;
    ir_body_free(module->context, &function->body);
  }
  return context_ok(module->context) && bitcode_write(module, out);
}
