// Gives registers to the resources in use, checks that none overlap, and enters them in the model.
#include "lower/objects.h"

#include <stdlib.h>

typedef VECTOR(Resource *) Resources;

static int compare_numbers(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static uint64_t space_of(const Resource *resource) {
  return key_of_pair(resource->record.resource_class, resource->record.space);
}

// As in DXC, the cbuffer of loose globals is served first.
static uint64_t turn_of(const Resource *resource) {
  bool first = resource->implicit && string_is(resource->record.name, "$Globals");
  return key_of_pair(resource->implicit, first ? 0 : resource->record.lower_bound + resource->implicit);
}

// By register space; in each, those with registers by register, and then the others in source order.
static int compare_resources(const void *left, const void *right) {
  const Resource *a = *(Resource *const *)left, *b = *(Resource *const *)right;
  int order = compare_numbers(space_of(a), space_of(b));
  order = order ? order : compare_numbers(turn_of(a), turn_of(b));
  return order ? order : compare_numbers(a->record.id, b->record.id);
}

static uint64_t end_of(const ModelResource *record) {
  return record->range_size == RANGE_UNBOUNDED ? UINT64_C(1) << 32
                                               : (uint64_t)record->lower_bound + record->range_size;
}

static const char *describe(Lowering *lowering, const ModelResource *record) {
  Arena *arena = &lowering->context->arena;
  char letter = resource_register_letter(record->resource_class);
  const char *end =
      record->range_size == 1 ? ""
      : record->range_size == RANGE_UNBOUNDED
          ? " and up"
          : arena_format(arena, " to %c%llu", letter, (unsigned long long)end_of(record) - 1).data;
  return arena_format(arena, "'%.*s' (%c%u%s, space %u)", SHOW(record->name), letter,
                      (unsigned)record->lower_bound, end, (unsigned)record->space)
      .data;
}

typedef struct Gap {
  uint64_t start, end;
} Gap;

// `resources` share a class and a space. Each one without a register gets the first gap that it fits.
static bool bind_space(Lowering *lowering, Resource *const *resources, uint32_t count, Gap *gaps) {
  const uint64_t top = UINT64_C(1) << 32;
  uint32_t at = 0, gap_count = 1, first_open = 0;
  gaps[0] = (Gap){0, top};
  for (; at < count && !resources[at]->implicit; at++) {
    const ModelResource *record = &resources[at]->record;
    if (record->lower_bound < gaps[gap_count - 1].start)
      return context_fail(lowering->context, DXK_INVALID, "the bindings of %s and %s overlap",
                          describe(lowering, &resources[at - 1]->record), describe(lowering, record));
    if (end_of(record) > top)
      return context_fail(lowering->context, DXK_INVALID, "%s runs past the last register",
                          describe(lowering, record));
    gaps[gap_count - 1].end = record->lower_bound;
    gaps[gap_count++] = (Gap){end_of(record), top};
  }
  for (; at < count; at++) {
    ModelResource *record = &resources[at]->record;
    while (first_open + 1 < gap_count && gaps[first_open].start == gaps[first_open].end)
      first_open++;
    Gap *gap = &gaps[first_open], *last = &gaps[gap_count - 1];
    while (gap < last &&
           (record->range_size == RANGE_UNBOUNDED || gap->end - gap->start < record->range_size))
      gap++;
    record->lower_bound = (uint32_t)gap->start;
    if (gap->start == top || end_of(record) > top)
      return context_fail(lowering->context, DXK_INVALID, "no %c registers are left in space %u for '%.*s'",
                          resource_register_letter(record->resource_class), (unsigned)record->space,
                          SHOW(record->name));
    gap->start = end_of(record);
    resources[at]->implicit = false;
  }
  return true;
}

// The type without what LLVM 3.7 cannot spell: padding is left out, and dx.Layout is its struct.
static IrType plain_type(Lowering *lowering, NumberMap *done, IrType type, unsigned depth) {
  IrModule *module = lowering->module;
  const IrTypeInfo *info = ir_type(module, type);
  IrType plain = ir_bit_width(module, ir_scalar_type(module, type)) ? type : number_map_get(done, type);
  if (plain || !WITHIN_LIMIT(lowering->context, NESTING, depth))
    return plain;
  if (info->kind == IR_TYPE_ARRAY) {
    plain = ir_array_type(module, plain_type(lowering, done, info->element, depth + 1), info->count);
  } else if (info->kind == IR_TYPE_STRUCT) {
    IrType *members = NEW(lowering->context, IrType, (size_t)info->count);
    uint32_t count = 0;
    for (uint64_t index = 0; context_ok(lowering->context) && index < info->count; index++)
      if (!lower_is_padding(module, info->members[index]))
        members[count++] = plain_type(lowering, done, info->members[index], depth + 1);
    bool same = members && count == info->count &&
                (!count || !memcmp(members, info->members, count * sizeof *members));
    plain = same ? type : ir_struct_type(module, members, count, false);
  } else {
    plain = string_is(info->name, "dx.Layout") && info->count
                ? plain_type(lowering, done, info->members[0], depth + 1)
                : IR_I32;
  }
  number_map_set(lowering->context, done, type, plain);
  return plain;
}

// The struct that stands for the resource's HLSL type, such as %"class.RWBuffer<float>".
static IrType class_of(Lowering *lowering, const Resource *resource, NumberMap *plain_types) {
  IrModule *module = lowering->module;
  const ModelResource *record = &resource->record;
  IrType element =
      record->kind == RESOURCE_RAW_BUFFER ? IR_I32 : plain_type(lowering, plain_types, resource->element, 0);
  const IrTypeInfo *info = ir_type(module, element);
  const char *access = record->rasterizer_ordered            ? "RasterizerOrdered"
                       : record->resource_class == CLASS_UAV ? "RW"
                                                             : "";
  Arena *arena = &lowering->context->arena;
  String name = record->kind == RESOURCE_CBUFFER ? record->name
                : record->kind == RESOURCE_RAW_BUFFER
                    ? arena_format(arena, "struct.%sByteAddressBuffer", access)
                    : arena_format(arena, "class.%s%sBuffer<%s>", access,
                                   record->kind == RESOURCE_TYPED_BUFFER ? "" : "Structured",
                                   info->name.size ? arena_string(arena, info->name).data
                                                   : ir_type_text(module, element));
  IrType type = record->kind == RESOURCE_CBUFFER ? 0 : ir_find_struct(module, name);
  if (type && ir_member_type(module, type, 0) == element)
    return type;
  type = ir_identified_struct(module, name.size ? name : STRING("cbuffer"));
  if (record->kind == RESOURCE_CBUFFER && info->kind == IR_TYPE_STRUCT)
    ir_define_struct(module, type, info->members, (uint32_t)info->count, false);
  else
    ir_define_struct(module, type, &element, 1, false);
  return type;
}

static IrType range_of(IrModule *module, const ModelResource *record, IrType element) {
  return record->range_size == 1
             ? element
             : ir_array_type(module, element, record->range_size == RANGE_UNBOUNDED ? 0 : record->range_size);
}

// A library reaches its resources through globals, which a linker binds.
static void enter_resource(Lowering *lowering, Resource *resource, NumberMap *plain_types) {
  IrModule *module = lowering->module;
  Model *model = lowering->model;
  ModelResource *record = &resource->record;
  IrType class = class_of(lowering, resource, plain_types);
  record->id = model->resources[record->resource_class].count;
  record->type = ir_pointer_type(module, range_of(module, record, class), 0);
  record->symbol = ir_undef(module, record->type);
  if (model_is_library(model)) {
    IrType held = model->shader_model >= VERSION(6, 6) ? op_letter_type(&lowering->ops, 'H', IR_VOID) : class;
    IrGlobal *global = ir_add_global(module, record->name.size ? record->name : STRING("resource"),
                                     range_of(module, record, held), 0);
    if (!global)
      return;
    global->is_constant = true;
    record->symbol = global->symbol.value;
  }
  VECTOR_PUSH(lowering->context, &model->resources[record->resource_class], *record);
}

// Those that the input's own metadata has bound take part too, with no handle type.
static void list_resources(Lowering *lowering, Resources *list) {
  Context *context = lowering->context;
  for (uint32_t number = 1; number < lowering->objects.count; number++) {
    const Object *object = lower_object(lowering, number);
    if (object->resource && object->used && VECTOR_PUSH(context, list, object->resource))
      object->resource->record.id = number;
  }
  for (uint32_t class = 0; list->count && class < RESOURCE_CLASS_COUNT; class++) {
    const ModelResources *bound = &lowering->model->resources[class];
    for (uint32_t index = 0; index < bound->count && context_ok(context); index++) {
      Resource *resource = arena_copy(&context->arena, &(Resource){bound->items[index]}, 1, sizeof *resource);
      if (resource && resource->record.lower_bound != REGISTER_UNBOUND)
        VECTOR_PUSH(context, list, resource);
    }
  }
}

bool lower_bind_resources(Lowering *lowering) {
  Context *context = lowering->context;
  Resources list = {};
  list_resources(lowering, &list);
  Gap *gaps = NEW(context, Gap, list.count + 1);
  if (!list.count || !context_ok(context))
    return context_ok(context);
  qsort(list.items, list.count, sizeof *list.items, compare_resources);
  for (uint32_t first = 0, end = 0; first < list.count; first = end) {
    while (end < list.count && space_of(list.items[end]) == space_of(list.items[first]))
      end++;
    if (!bind_space(lowering, list.items + first, end - first, gaps))
      return false;
  }
  qsort(list.items, list.count, sizeof *list.items, compare_resources);
  NumberMap plain_types = {};
  for (uint32_t index = 0; index < list.count && context_ok(context); index++)
    if (list.items[index]->handle_type)
      enter_resource(lowering, list.items[index], &plain_types);
  return context_ok(context);
}
