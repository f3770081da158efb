// Rules on the offsets that type annotations give the members of a constant buffer.
//
// Sums wrap at 32 bits, as they do in DXC.
#include "validate/families.h"

#include <stdlib.h>

enum { ROW_BYTES = 16 };

// Bytes that one member takes. A struct has none of its own, since other members may lie in its gaps.
typedef struct Extent {
  uint32_t first, last;
  uint32_t order;
  const ModelField *field;
} Extent;

typedef struct Walk {
  Validator *validator;
  String place;
  VECTOR(Extent) extents;
  uint32_t steps;
  bool repeating; // inside a later element of an array, whose faults the first has shown
} Walk;

// The bytes of one element of a member, whose type without arrays is `type`.
static uint32_t element_size(const Validator *validator, const ModelField *field, IrType type) {
  if (ir_type_kind(validator->module, type) != IR_TYPE_STRUCT) {
    uint32_t bits = component_bits(field->component_type);
    uint32_t bytes = bits == 64 ? 8 : bits == 16 && !model_uses_min_precision(validator->model) ? 2 : 4;
    return bytes * ir_lane_count(validator->module, type);
  }
  const ModelStruct *nested = model_struct(&validator->model->annotations, type);
  if (nested)
    return nested->size;
  if (!model_field_has(field, TAG_FIELD_MATRIX) || field->orientation == MATRIX_UNDEFINED)
    return 0;
  bool by_columns = field->orientation == MATRIX_COLUMN_MAJOR;
  return ((by_columns ? field->columns : field->rows) - 1) * ROW_BYTES +
         (by_columns ? field->rows : field->columns) * 4;
}

static void walk_struct(Walk *walk, const ModelStruct *owner, uint32_t base, uint32_t depth);

static void walk_member(Walk *walk, const ModelStruct *owner, uint32_t position, uint32_t base,
                        uint32_t depth) {
  Validator *validator = walk->validator;
  const ModelField *field = &owner->fields[position];
  IrType member = ir_member_type(validator->module, owner->type, position), type = member;
  uint32_t count = 1;
  for (; ir_type_kind(validator->module, type) == IR_TYPE_ARRAY;
       type = ir_type(validator->module, type)->element)
    count *= (uint32_t)ir_type(validator->module, type)->count;
  uint32_t size = element_size(validator, field, type), stride = (uint32_t)align_up(size, ROW_BYTES);
  uint32_t offset = field->tags >> TAG_FIELD_OFFSET & 1 ? field->offset : UINT32_MAX; // as DXC has it
  uint32_t total = (count - 1) * stride + size, start = base + offset;
  const ModelStruct *nested = model_struct(&validator->model->annotations, type);
  bool was_repeating = walk->repeating;
  if (type != member && offset % ROW_BYTES) {
    if (!was_repeating)
      finding_in(validator, RULE_SM_CBUFFER_ARRAY_OFFSET_ALIGNMENT, walk->place,
                 "array \"%.*s\" starts at byte %u, which is not a multiple of %d", SHOW(field->name),
                 (unsigned)offset, ROW_BYTES);
  } else if (offset + total > owner->size) {
    if (!was_repeating)
      finding_in(validator, RULE_SM_CBUFFER_ELEMENT_OVERFLOW, walk->place,
                 "member \"%.*s\" takes %u bytes from byte %u of a struct of %u bytes", SHOW(field->name),
                 (unsigned)total, (unsigned)offset, (unsigned)owner->size);
  } else if (nested) {
    for (uint32_t index = 0; index < count && nested->field_count && context_ok(validator->context);
         index++) {
      walk->repeating = was_repeating || index;
      walk_struct(walk, nested, start + index * stride, depth + 1);
    }
    walk->repeating = was_repeating;
  } else if (size) {
    VECTOR_PUSH(validator->context, &walk->extents, (Extent){start, start + total - 1, walk->steps, field});
  }
}

static void walk_struct(Walk *walk, const ModelStruct *owner, uint32_t base, uint32_t depth) {
  Context *context = walk->validator->context;
  for (uint32_t position = 0; position < owner->field_count && context_ok(context); position++)
    if (WITHIN_LIMIT(context, NESTING, depth) && WITHIN_LIMIT(context, AGGREGATE_LEAVES, ++walk->steps))
      walk_member(walk, owner, position, base, depth);
}

static int compare_extents(const void *left, const void *right) {
  const Extent *a = left, *b = right;
  uint64_t first = key_of_pair(a->first, a->order), second = key_of_pair(b->first, b->order);
  return (first > second) - (first < second);
}

static void check_overlap(Walk *walk) {
  Extent *extents = walk->extents.items, *end = extents + walk->extents.count, *furthest = extents;
  bool sorted = true;
  for (const Extent *extent = extents + 1; extent < end; extent++)
    sorted &= extent[-1].first <= extent->first;
  if (!sorted)
    qsort(extents, walk->extents.count, sizeof *extents, compare_extents);
  const Extent *reported = extents;
  for (Extent *extent = extents + 1; extent < end; extent++) {
    if (extent->first <= furthest->last && extent->last >= furthest->first &&
        (reported == extents || extent->field != reported->field)) {
      finding_in(walk->validator, RULE_SM_CBUFFER_OFFSET_OVERLAP, walk->place,
                 "member \"%.*s\" starts at byte %u, inside \"%.*s\" (bytes %u to %u)",
                 SHOW(extent->field->name), (unsigned)extent->first, SHOW(furthest->field->name),
                 (unsigned)furthest->first, (unsigned)furthest->last);
      reported = extent;
    }
    if (extent->last > furthest->last)
      furthest = extent;
  }
}

void validate_cbuffer_layout(Validator *validator, String place, IrType type) {
  Walk walk = {.validator = validator, .place = place};
  walk_struct(&walk, model_struct(&validator->model->annotations, type), 0, 0);
  if (walk.extents.count > 1)
    check_overlap(&walk);
  VECTOR_FREE(validator->context, &walk.extents);
}
