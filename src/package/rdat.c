// Derives a library's RDAT, and recovers the subobjects that only RDAT holds.
//
// References are offsets into pools, so the bytes depend on the order in which things are added.
#include "ir/layout.h"
#include "model/op_calls.h"
#include "package/parts.h"

#include <stdlib.h>

// A function's resources as records, and the undefined functions that it calls by their index.
typedef struct FunctionUses {
  uint32_t first, resource_count, dependency_count;
} FunctionUses;

typedef struct RdatMaker {
  const Model *model;
  const IrModule *module;
  Context *context;
  ShaderFlags subobject_flags;
  RdatBuilder builder;
  References references;
  IrLayout layout;
  NumberMap last_resource;    // by symbol: the position, plus one, of the last resource with it
  IdVector earlier_resource;  // by position: likewise for the one before with that symbol
  FunctionUses *uses;         // by function
  IdVector used;              // what `uses` points into
  uint32_t *dependency_names; // by function: its string, once some function depends on it
} RdatMaker;

static uint32_t resource_flags(const ModelResource *resource) {
  return (resource->globally_coherent ? RDAT_GLOBALLY_COHERENT : 0) |
         (resource->has_counter ? RDAT_HAS_COUNTER : 0) |
         (resource->rasterizer_ordered ? RDAT_RASTERIZER_ORDERED : 0) |
         (resource->atomic64 ? RDAT_USED_BY_ATOMIC64 : 0) |
         (resource->reorder_coherent ? RDAT_REORDER_COHERENT : 0);
}

static void add_resources(RdatMaker *maker) {
  for (uint32_t order = 0; order < RESOURCE_CLASS_COUNT; order++) {
    const ModelResources *resources = &maker->model->resources[package_class_order[order]];
    for (uint32_t index = 0; index < resources->count; index++) {
      const ModelResource *resource = &resources->items[index];
      RdatResource record = {resource->resource_class,
                             resource->kind,
                             resource->id,
                             resource->space,
                             resource->lower_bound,
                             model_upper_bound(resource),
                             rdat_add_string(&maker->builder, resource->name),
                             resource_flags(resource)};
      rdat_add_record(&maker->builder, RDAT_RESOURCES, &record);
      uint32_t earlier = number_map_get(&maker->last_resource, resource->symbol);
      if (VECTOR_PUSH(maker->context, &maker->earlier_resource, earlier))
        number_map_set(maker->context, &maker->last_resource, resource->symbol,
                       maker->earlier_resource.count);
    }
  }
}

static bool is_dependency(const IrFunction *function) {
  return function && !ir_has_body(function) && function->symbol.linkage == IR_EXTERNAL &&
         !op_is_function(function) && !string_starts_with(function->symbol.name, STRING("llvm."));
}

static int compare_numbers(const void *left, const void *right) {
  return (*(const uint32_t *)left > *(const uint32_t *)right) -
         (*(const uint32_t *)left < *(const uint32_t *)right);
}

// Sorts the numbers from `first` on, and counts them.
static uint32_t sort_tail(IdVector *numbers, uint32_t first) {
  if (numbers->count - first > 1)
    qsort(numbers->items + first, numbers->count - first, sizeof *numbers->items, compare_numbers);
  return numbers->count - first;
}

static void find_uses(RdatMaker *maker, const IrFunction *function) {
  FunctionUses *uses = &maker->uses[function->symbol.index];
  const IdVector *found = &maker->references.found;
  if (!references_begin(&maker->references))
    return;
  references_add_function(&maker->references, function, false);
  uses->first = maker->used.count;
  for (uint32_t index = 0; index < found->count; index++)
    for (uint32_t position = number_map_get(&maker->last_resource, found->items[index]); position;
         position = maker->earlier_resource.items[position - 1])
      VECTOR_PUSH(maker->context, &maker->used, position - 1);
  uses->resource_count = sort_tail(&maker->used, uses->first);
  for (uint32_t index = 0; index < found->count; index++) {
    const IrFunction *callee = ir_as_function(maker->module, found->items[index]);
    if (is_dependency(callee) && VECTOR_PUSH(maker->context, &maker->used, callee->symbol.index))
      maker->dependency_names[callee->symbol.index] = RDAT_NONE;
  }
  uses->dependency_count = sort_tail(&maker->used, uses->first + uses->resource_count);
}

// Counts what the function's callees use too.
static uint32_t group_shared_bytes(RdatMaker *maker, const IrFunction *function) {
  uint64_t size = 0;
  if (!references_begin(&maker->references))
    return 0;
  references_add_function(&maker->references, function, true);
  for (uint32_t index = 0; index < maker->references.found.count; index++) {
    const IrGlobal *global = ir_as_global(maker->module, maker->references.found.items[index]);
    if (!global || global->address_space != ADDRESS_SPACE_GROUP_SHARED)
      continue;
    if (!maker->layout.module)
      ir_layout_begin(&maker->layout, maker->module, maker->module->data_layout);
    size += ir_layout_of(&maker->layout, global->symbol.type).size;
  }
  return (uint32_t)size;
}

// A mangled name is "\01?name@...".
static String unmangled(String name) {
  if (!string_starts_with(name, STRING("\001?")))
    return name;
  const char *end = memchr(name.data, '@', name.size);
  return string_skip((String){name.data, end ? (size_t)(end - name.data) : name.size}, 2);
}

static void describe_entry(RdatMaker *maker, const FunctionNeeds *needs, RdatFunction *record) {
  const ModelEntry *entry = needs->entry;
  record->kind = entry->stage;
  bool hit = entry->stage == STAGE_ANY_HIT || entry->stage == STAGE_CLOSEST_HIT;
  if (hit || entry->stage == STAGE_MISS || entry->stage == STAGE_CALLABLE)
    record->payload_size = entry->payload_size;
  if (hit)
    record->attribute_size = entry->attribute_size;
  if (!model_validator_from(maker->model, 8))
    return;
  if (entry->wave_size.minimum) {
    record->minimum_wave_lanes = (uint8_t)entry->wave_size.minimum;
    record->maximum_wave_lanes =
        (uint8_t)(entry->wave_size.maximum ? entry->wave_size.maximum : entry->wave_size.minimum);
  }
  if (model_is_node(entry)) {
    record->flags = entry->node.is_program_entry ? RDAT_NODE_PROGRAM_ENTRY : 0;
    record->stage_record =
        package_add_node_record(&maker->builder, entry, group_shared_bytes(maker, entry->function));
  } else if (version_major(maker->model->validator_version) == 0) {
    record->flags =
        package_signature_traits(entry) | (needs->flags & FLAG_BIT(VIEW_ID) ? RDAT_USES_VIEW_ID : 0);
    record->stage_record =
        package_add_stage_record(&maker->builder, entry, group_shared_bytes(maker, entry->function));
  }
}

static void add_function(RdatMaker *maker, const IrFunction *function, const FunctionNeeds *needs) {
  RdatBuilder *builder = &maker->builder;
  const FunctionUses *uses = &maker->uses[function->symbol.index];
  uint64_t features = shader_features(needs->flags | maker->subobject_flags);
  RdatFunction record = {.resources = RDAT_NONE,
                         .dependencies = RDAT_NONE,
                         .kind = STAGE_LIBRARY,
                         .features_low = (uint32_t)features,
                         .features_high = (uint32_t)(features >> 32),
                         .stage_mask = needs->stages,
                         .stage_record = RDAT_NONE};
  record.name = rdat_add_string(builder, function->symbol.name);
  record.unmangled_name = rdat_add_string(builder, unmangled(function->symbol.name));
  if (uses->resource_count)
    record.resources = rdat_add_array(builder, maker->used.items + uses->first, uses->resource_count);
  if (uses->dependency_count) {
    uint32_t *dependencies = maker->used.items + uses->first + uses->resource_count;
    for (uint32_t index = 0; index < uses->dependency_count; index++)
      dependencies[index] = maker->dependency_names[dependencies[index]];
    record.dependencies = rdat_add_array(builder, dependencies, uses->dependency_count);
  }
  if (needs->entry)
    describe_entry(maker, needs, &record);
  record.minimum_target =
      record.kind << 16 | version_major(needs->shader_model) << 4 | version_minor(needs->shader_model);
  rdat_add_record(builder, RDAT_FUNCTIONS, &record);
}

static void add_functions(RdatMaker *maker, const ModelAnalysis *analysis) {
  IrFunction *const *functions = maker->module->functions.items;
  uint32_t count = maker->module->functions.count;
  maker->uses = NEW(maker->context, FunctionUses, count);
  maker->dependency_names = NEW(maker->context, uint32_t, count);
  for (uint32_t index = 0; index < count && context_ok(maker->context); index++)
    if (ir_has_body(functions[index]))
      find_uses(maker, functions[index]);
  for (uint32_t index = 0; index < count && context_ok(maker->context); index++)
    if (maker->dependency_names[index])
      maker->dependency_names[index] = rdat_add_string(&maker->builder, functions[index]->symbol.name);
  for (uint32_t index = 0; index < count && context_ok(maker->context); index++)
    if (ir_has_body(functions[index]))
      add_function(maker, functions[index], &analysis->functions[index]);
}

static void add_subobject(RdatMaker *maker, const ModelSubobject *subobject) {
  RdatBuilder *builder = &maker->builder;
  RdatSubobject record = {.kind = subobject->kind,
                          .name = rdat_add_string(builder, subobject->name),
                          .flags = subobject->flags,
                          .max_payload_size = subobject->max_payload_size,
                          .max_attribute_size = subobject->max_attribute_size,
                          .max_recursion_depth = subobject->max_recursion_depth,
                          .hit_group_type = subobject->hit_group_type};
  if (subobject->kind == SUBOBJECT_GLOBAL_ROOT_SIGNATURE ||
      subobject->kind == SUBOBJECT_LOCAL_ROOT_SIGNATURE) {
    record.root_signature = rdat_add_bytes(builder, subobject->root_signature);
  } else if (subobject->kind == SUBOBJECT_ASSOCIATION) {
    record.subobject = rdat_add_string(builder, subobject->associated);
    maker->used.count = 0;
    for (uint32_t index = 0; index < subobject->export_count; index++)
      VECTOR_PUSH(maker->context, &maker->used, rdat_add_string(builder, subobject->exports[index]));
    record.exports = rdat_add_array(builder, maker->used.items, maker->used.count);
  } else if (subobject->kind == SUBOBJECT_HIT_GROUP) {
    record.any_hit = rdat_add_string(builder, subobject->any_hit);
    record.closest_hit = rdat_add_string(builder, subobject->closest_hit);
    record.intersection = rdat_add_string(builder, subobject->intersection);
  }
  rdat_add_record(builder, RDAT_SUBOBJECTS, &record);
}

bool package_rdat(const Model *model, const ModelAnalysis *analysis, Buffer *out) {
  RdatMaker maker = {.model = model,
                     .module = model->module,
                     .context = out->context,
                     .subobject_flags = model_subobject_flags(model),
                     .references.module = model->module};
  rdat_begin(out->context, &maker.builder, version_major(model->validator_version),
             version_minor(model->validator_version));
  add_resources(&maker);
  add_functions(&maker, analysis);
  for (uint32_t index = 0; index < model->subobjects.count && model_validator_from(model, 4); index++)
    add_subobject(&maker, &model->subobjects.items[index]);
  if (context_ok(out->context))
    rdat_encode(&maker.builder, out);
  return context_ok(out->context);
}

static ModelSubobject read_subobject(Context *context, const Rdat *rdat, const RdatSubobject *record) {
  ModelSubobject subobject = {.name = rdat_string(rdat, record->name),
                              .kind = record->kind,
                              .flags = record->flags,
                              .max_payload_size = record->max_payload_size,
                              .max_attribute_size = record->max_attribute_size,
                              .max_recursion_depth = record->max_recursion_depth,
                              .hit_group_type = record->hit_group_type};
  if (record->kind == SUBOBJECT_GLOBAL_ROOT_SIGNATURE || record->kind == SUBOBJECT_LOCAL_ROOT_SIGNATURE) {
    subobject.root_signature = rdat_bytes(rdat, record->root_signature);
  } else if (record->kind == SUBOBJECT_ASSOCIATION) {
    Bytes names = rdat_array(rdat, record->exports);
    String *exports = NEW(context, String, words_count(names));
    subobject.associated = rdat_string(rdat, record->subobject);
    subobject.exports = exports;
    subobject.export_count = exports ? words_count(names) : 0;
    for (uint32_t index = 0; index < subobject.export_count; index++)
      exports[index] = rdat_string(rdat, words_at(names, index));
  } else if (record->kind == SUBOBJECT_HIT_GROUP) {
    subobject.any_hit = rdat_string(rdat, record->any_hit);
    subobject.closest_hit = rdat_string(rdat, record->closest_hit);
    subobject.intersection = rdat_string(rdat, record->intersection);
  }
  return subobject;
}

bool package_read_subobjects(Model *model, Bytes bytes, Problem *problem) {
  Context *context = model->module->context;
  Rdat rdat;
  if (!rdat_decode(context, bytes, &rdat, problem))
    return false;
  StringMap names = {};
  uint64_t exports = 0;
  RdatSubobject record;
  for (uint32_t index = 0; rdat_record(&rdat, RDAT_SUBOBJECTS, index, &record); index++) {
    ModelSubobject subobject = read_subobject(context, &rdat, &record);
    if (!subobject_kind_name(subobject.kind))
      return container_problem(context, problem, "RDAT", 0, "subobject %u has the unknown kind %u", index,
                               subobject.kind);
    if (!subobject.name.size || string_map_get(&names, subobject.name))
      return container_problem(context, problem, "RDAT", 0,
                               "the name \"%.*s\" of subobject %u is empty or taken", SHOW(subobject.name),
                               index);
    if (!WITHIN_LIMIT(context, METADATA_OPERANDS, exports += subobject.export_count) ||
        !string_map_set(context, &names, subobject.name, 1) ||
        !VECTOR_PUSH(context, &model->subobjects, subobject))
      return false;
  }
  return context_ok(context);
}
