// The rules that a root signature must follow, alone and as the layout of a shader's bindings.
#include "container/root_signature.h"

#include "base/floats.h"
#include "spec/shader_model.h"

#include <math.h>
#include <stdlib.h>

constexpr uint32_t KNOWN_ROOT_FLAGS = 0x80000FFF;
constexpr uint32_t FIRST_RESERVED_SPACE = 0xFFFFFFF0;
constexpr uint32_t NO_RANGE = UINT32_MAX;

enum {
  DATA_FLAGS = ROOT_DATA_VOLATILE | ROOT_DATA_STATIC_WHILE_SET | ROOT_DATA_STATIC,
  RANGE_FLAGS = DATA_FLAGS | ROOT_DESCRIPTORS_VOLATILE | ROOT_DESCRIPTORS_STATIC_KEEPING_BOUNDS,
  SAMPLER_FLAGS = 3,
  FILTER_REDUCTION = 0x180,
  FILTER_COMPARISON = 0x80
};

// A parameter, one of its ranges, or a static sampler.
typedef struct Origin {
  bool is_sampler;
  uint32_t index, range;
} Origin;

// The registers that an origin provides.
typedef struct Binding {
  uint32_t type, visibility, space, first, last;
  Origin origin;
  uint32_t order;
} Binding;

typedef struct Checker {
  Context *context;
  const char *rule;
  const RootSignature *signature;
  VECTOR(Binding) bindings;
  bool failed;
} Checker;

static String origin_name(Checker *checker, Origin origin) {
  Arena *arena = &checker->context->arena;
  if (origin.range != NO_RANGE)
    return arena_format(arena, "root parameter %u, range %u", origin.index, origin.range);
  return arena_format(arena, "%s %u", origin.is_sampler ? "static sampler" : "root parameter", origin.index);
}

static COLD PRINTF_LIKE(3) void fault(Checker *checker, const Origin *origin, const char *format, ...) {
  Place place = {.name = origin ? origin_name(checker, *origin) : STRING("root signature")};
  va_list arguments;
  va_start(arguments, format);
  context_report_list(checker->context, DXK_ERROR, checker->rule, place, format, arguments);
  va_end(arguments);
  checker->failed = true;
}

static String registers_name(Checker *checker, const Binding *binding) {
  Arena *arena = &checker->context->arena;
  char letter = "tubs"[binding->type];
  if (binding->last == binding->first)
    return arena_format(arena, "%c%u in space %u", letter, binding->first, binding->space);
  if (binding->last == UINT32_MAX)
    return arena_format(arena, "%c%u and up in space %u", letter, binding->first, binding->space);
  return arena_format(arena, "%c%u to %c%u in space %u", letter, binding->first, letter, binding->last,
                      binding->space);
}

static void provide(Checker *checker, Binding binding) {
  if (binding.space >= FIRST_RESERVED_SPACE)
    fault(checker, &binding.origin, "register space 0x%X is reserved for the system, like all from 0x%X",
          binding.space, FIRST_RESERVED_SPACE);
  binding.order = checker->bindings.count;
  if (binding.visibility < ROOT_VISIBILITIES)
    VECTOR_PUSH(checker->context, &checker->bindings, binding);
}

static void check_visibility(Checker *checker, Origin origin, uint32_t visibility) {
  if (visibility >= ROOT_VISIBILITIES)
    fault(checker, &origin, "%u is no shader visibility", visibility);
}

static void check_data_flags(Checker *checker, Origin origin, uint32_t flags, uint32_t known) {
  if (flags & ~known)
    fault(checker, &origin, "the flags 0x%X are not allowed here", flags & ~known);
  if (count_bits(flags & DATA_FLAGS) > 1)
    fault(checker, &origin, "at most one DATA_ flag may be set, but the flags are 0x%X", flags);
}

static void check_range_flags(Checker *checker, Origin origin, const RootRange *range) {
  check_data_flags(checker, origin, range->flags, RANGE_FLAGS);
  if (range->type == RANGE_SAMPLER && range->flags & DATA_FLAGS)
    fault(checker, &origin, "samplers have no data, so their range cannot have a DATA_ flag");
  else if (range->flags & ROOT_DATA_STATIC && range->flags & ROOT_DESCRIPTORS_VOLATILE)
    fault(checker, &origin, "DATA_STATIC cannot be combined with DESCRIPTORS_VOLATILE");
}

// Returns the slot at which an appended range would start.
static uint64_t check_range(Checker *checker, Origin origin, const RootRange *range, uint32_t visibility,
                            uint64_t next) {
  const uint64_t limit = UINT64_C(1) << 32;
  bool unbounded = range->count == ROOT_UNBOUNDED;
  uint64_t start = range->offset == ROOT_APPEND ? next : range->offset;
  uint64_t end = unbounded ? limit : start + range->count;
  uint64_t end_register = unbounded ? limit : (uint64_t)range->base_register + range->count;
  if (start >= limit)
    fault(checker, &origin, "a range that follows an unbounded one needs an explicit offset");
  else if (end > limit)
    fault(checker, &origin, "the range ends past the last slot that a table can have");
  if (checker->signature->version > ROOT_VERSION_1_0)
    check_range_flags(checker, origin, range);
  if (range->type > RANGE_SAMPLER)
    fault(checker, &origin, "%u is no range type", range->type);
  else if (!range->count)
    fault(checker, &origin, "the range has no descriptors");
  else if (end_register > limit)
    fault(checker, &origin, "%u registers from %u on run past the last register", range->count,
          range->base_register);
  else
    provide(checker, (Binding){range->type, visibility, range->space, range->base_register,
                               (uint32_t)(end_register - 1), origin});
  return end;
}

static void check_table(Checker *checker, Origin origin, const RootParameter *table) {
  const RootSignature *signature = checker->signature;
  uint32_t samplers = 0;
  uint64_t next = 0;
  for (uint32_t index = 0; index < table->range_count; index++) {
    samplers += table->ranges[index].type == RANGE_SAMPLER;
    next = check_range(checker, (Origin){false, origin.index, index}, &table->ranges[index],
                       table->visibility, next);
  }
  if (samplers && samplers < table->range_count)
    fault(checker, &origin, "a descriptor table cannot mix samplers with other resources");
  // DXC looks for room for one range even in an empty table.
  if (signature->size &&
      (uint64_t)table->ranges_offset + root_range_shape(signature->version).size > signature->size)
    fault(checker, &origin, "an empty descriptor table cannot end the root signature");
}

static void check_parameter(Checker *checker, uint32_t index) {
  const RootParameter *parameter = &checker->signature->parameters[index];
  Origin origin = {false, index, NO_RANGE};
  check_visibility(checker, origin, parameter->visibility);
  if (parameter->type == ROOT_TABLE) {
    check_table(checker, origin, parameter);
  } else if (parameter->type > ROOT_UAV) {
    fault(checker, &origin, "%u is no parameter type", parameter->type);
  } else {
    if (parameter->type != ROOT_CONSTANTS && checker->signature->version > ROOT_VERSION_1_0)
      check_data_flags(checker, origin, parameter->flags, DATA_FLAGS);
    uint32_t type = parameter->type == ROOT_SRV   ? RANGE_SRV
                    : parameter->type == ROOT_UAV ? RANGE_UAV
                                                  : RANGE_CBV;
    provide(checker, (Binding){type, parameter->visibility, parameter->space, parameter->shader_register,
                               parameter->shader_register, origin});
  }
}

static void check_sampler(Checker *checker, uint32_t index) {
  const RootSampler *sampler = &checker->signature->samplers[index];
  Origin origin = {true, index, NO_RANGE};
  check_visibility(checker, origin, sampler->visibility);
  if (!root_filter_name(sampler->filter))
    fault(checker, &origin, "0x%X is no filter", sampler->filter);
  else if ((sampler->filter & FILTER_REDUCTION) == FILTER_COMPARISON &&
           !root_comparison_name(sampler->comparison))
    fault(checker, &origin, "a comparison filter needs a comparison function, and %u is none",
          sampler->comparison);
  const uint32_t modes[] = {sampler->address_u, sampler->address_v, sampler->address_w};
  for (size_t axis = 0; axis < COUNT_OF(modes); axis++)
    if (!root_address_name(modes[axis]))
      fault(checker, &origin, "address%c is %u, which is no address mode", "UVW"[axis], modes[axis]);
  float bias = float_from_bits(sampler->mip_lod_bias);
  if (!(bias >= -16.0F && bias <= 15.99F))
    fault(checker, &origin, "mipLODBias must lie between -16 and 15.99");
  if (sampler->max_anisotropy > 16)
    fault(checker, &origin, "maxAnisotropy is %u, but can be at most 16", sampler->max_anisotropy);
  if (isnan(float_from_bits(sampler->min_lod)) || isnan(float_from_bits(sampler->max_lod)))
    fault(checker, &origin, "minLOD and maxLOD cannot be NaN");
  if (checker->signature->version > ROOT_VERSION_1_1 && sampler->flags & ~(uint32_t)SAMPLER_FLAGS)
    fault(checker, &origin, "the flags 0x%X are unknown", sampler->flags & ~(uint32_t)SAMPLER_FLAGS);
  provide(checker, (Binding){RANGE_SAMPLER, sampler->visibility, sampler->space, sampler->shader_register,
                             sampler->shader_register, origin});
}

static int compare_bindings(const void *left, const void *right) {
  const Binding *a = left, *b = right;
  uint64_t first = key_of_pair(a->type, a->space), second = key_of_pair(b->type, b->space);
  if (first == second) {
    first = key_of_pair(a->first, a->order);
    second = key_of_pair(b->first, b->order);
  }
  return (first > second) - (first < second);
}

// Most root signatures have a handful of bindings, for which qsort() is slow.
static void sort_bindings(Binding *bindings, uint32_t count) {
  if (count > 16) {
    qsort(bindings, count, sizeof *bindings, compare_bindings);
    return;
  }
  for (uint32_t index = 1; index < count; index++) {
    Binding moved = bindings[index];
    uint32_t at = index;
    for (; at && compare_bindings(&bindings[at - 1], &moved) > 0; at--)
      bindings[at] = bindings[at - 1];
    bindings[at] = moved;
  }
}

static bool reaches(const Binding *earlier, const Binding *later) {
  return earlier && earlier->type == later->type && earlier->space == later->space &&
         earlier->last >= later->first;
}

// Sweeps the sorted bindings, keeping the one of each visibility that reaches furthest.
static void check_overlaps(Checker *checker) {
  const Binding *furthest[ROOT_VISIBILITIES] = {};
  uint32_t seen = 0; // a bit for each visibility in `furthest`
  sort_bindings(checker->bindings.items, checker->bindings.count);
  for (uint32_t index = 0; index < checker->bindings.count; index++) {
    const Binding *binding = &checker->bindings.items[index];
    uint32_t rivals = binding->visibility == VISIBLE_TO_ALL
                          ? seen
                          : seen & (1U << VISIBLE_TO_ALL | 1U << binding->visibility);
    for (; rivals; rivals &= rivals - 1) {
      const Binding *other = furthest[trailing_zeros(rivals)];
      if (reaches(other, binding))
        fault(checker, &binding->origin, "%s overlaps %s of %s", registers_name(checker, binding).data,
              registers_name(checker, other).data, origin_name(checker, other->origin).data);
    }
    seen |= 1U << binding->visibility;
    const Binding **own = &furthest[binding->visibility];
    if (!reaches(*own, binding) || (*own)->last < binding->last)
      *own = binding;
  }
}

static bool check_alone(Checker *checker) {
  const RootSignature *signature = checker->signature;
  if (signature->flags & ~KNOWN_ROOT_FLAGS)
    fault(checker, nullptr, "the root flags 0x%X are unknown", signature->flags & ~KNOWN_ROOT_FLAGS);
  for (uint32_t index = 0; index < signature->parameter_count; index++)
    check_parameter(checker, index);
  for (uint32_t index = 0; index < signature->sampler_count; index++)
    check_sampler(checker, index);
  check_overlaps(checker);
  return !checker->failed && context_ok(checker->context);
}

bool root_signature_check(Context *context, const RootSignature *signature, const char *rule) {
  Checker checker = {context, rule, signature};
  bool fine = check_alone(&checker);
  VECTOR_FREE(context, &checker.bindings);
  return fine;
}

// The bindings are sorted, and those that one stage sees do not overlap.
static const Binding *find_provider(const Checker *checker, const Binding *wanted) {
  uint32_t low = 0, high = checker->bindings.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (compare_bindings(&checker->bindings.items[middle], wanted) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  const Binding *before = low ? &checker->bindings.items[low - 1] : nullptr;
  return reaches(before, wanted) && before->last >= wanted->last ? before : nullptr;
}

// Returns whether the resource is of a type that a root signature binds.
static bool check_resource(Checker *checker, const PsvResource *resource, uint32_t visibility) {
  static const uint8_t types[] = {[PSV_SAMPLER] = RANGE_SAMPLER,
                                  RANGE_CBV,
                                  RANGE_SRV,
                                  RANGE_SRV,
                                  RANGE_SRV,
                                  RANGE_UAV,
                                  RANGE_UAV,
                                  RANGE_UAV,
                                  RANGE_UAV};
  if (resource->type == PSV_INVALID || resource->type >= COUNT_OF(types))
    return false;
  // Of an unbounded array only the first register has to be bound.
  uint32_t first = resource->lower_bound,
           last = resource->upper_bound == UINT32_MAX ? first : resource->upper_bound;
  Binding wanted = {types[resource->type], visibility,           resource->space,
                    MINIMUM(first, last),  MAXIMUM(first, last), .order = UINT32_MAX};
  const Binding *provider = find_provider(checker, &wanted);
  bool is_typed = resource->type == PSV_SRV_TYPED || resource->type == PSV_UAV_TYPED;
  if (!provider)
    fault(checker, nullptr, "the shader uses %s, which no single parameter or range visible to it binds",
          registers_name(checker, &wanted).data);
  else if (provider->origin.range == NO_RANGE &&
           (is_typed || resource->type == PSV_UAV_STRUCTURED_WITH_COUNTER))
    fault(checker, &provider->origin, "a root descriptor cannot bind %s, which is %s; use a descriptor table",
          registers_name(checker, &wanted).data,
          is_typed ? "a texture or typed buffer" : "a buffer with a counter");
  return true;
}

bool root_signature_check_shader(Context *context, const RootSignature *signature, uint32_t stage,
                                 const Psv *psv, const char *rule) {
  static const struct {
    uint32_t visibility, deny_flag;
  } stages[STAGE_COUNT] = {
      [STAGE_VERTEX] = {VISIBLE_TO_VERTEX, 0x2}, [STAGE_HULL] = {VISIBLE_TO_HULL, 0x4},
      [STAGE_DOMAIN] = {VISIBLE_TO_DOMAIN, 0x8}, [STAGE_GEOMETRY] = {VISIBLE_TO_GEOMETRY, 0x10},
      [STAGE_PIXEL] = {VISIBLE_TO_PIXEL, 0x20},  [STAGE_AMPLIFICATION] = {VISIBLE_TO_AMPLIFICATION, 0x100},
      [STAGE_MESH] = {VISIBLE_TO_MESH, 0x200}};
  uint32_t row = stage < STAGE_COUNT ? stage : STAGE_COMPUTE, visibility = stages[row].visibility,
           visible = 0;
  Checker checker = {context, rule, signature};
  if (!check_alone(&checker))
    return false;
  for (uint32_t index = 0; index < checker.bindings.count; index++) {
    Binding binding = checker.bindings.items[index];
    if (binding.visibility == VISIBLE_TO_ALL || binding.visibility == visibility)
      checker.bindings.items[visible++] = binding;
  }
  checker.bindings.count = visible;
  bool has_bindings = false;
  for (uint32_t index = 0; index < psv->resource_count; index++)
    has_bindings |= check_resource(&checker, &psv->resources[index], visibility);
  if (has_bindings && signature->flags & stages[row].deny_flag)
    fault(&checker, nullptr, "the %s shader has bindings, but the flag %s is set", stage_name(stage),
          root_flag_name(trailing_zeros(stages[row].deny_flag)));
  VECTOR_FREE(context, &checker.bindings);
  return !checker.failed && context_ok(context);
}
