// Takes metadata tuples apart for model_read(), and says where their shape is wrong.
//
// After the first fault every tuple is empty and every operand zero, so callers need not check.
#ifndef DXK_MODEL_READER_H
#define DXK_MODEL_READER_H

#include "model/model.h"

typedef struct ModelReader {
  Model *model;
  const IrModule *module;
  Context *context;
  const char *root; // the named metadata being read
  const char *item; // what is being read inside it, counted by `position`; or NULL
  uint32_t position;
  uint64_t operands; // opened so far
  bool lenient;      // a fault is passed over instead of failing the context
  bool failed;
} ModelReader;

constexpr uint32_t ANY_COUNT = UINT32_MAX;

typedef struct TupleShape {
  const char *name;
  const char *operands; // their names, joined by ", "; the last one stands for any that follow
  uint32_t least, most;
} TupleShape;

typedef struct Tuple {
  ModelReader *reader;
  const TupleShape *shape;
  const IrMetadata *items;
  uint32_t count;
} Tuple;

COLD void reader_fault(ModelReader *reader, const char *format, ...) PRINTF_LIKE(2);
COLD void reader_pass_over(ModelReader *reader, const char *format, ...) PRINTF_LIKE(2);
COLD void tuple_mismatch(const Tuple *tuple, uint32_t index, const char *expected);

// The operands of named metadata, which becomes the reader's root. Without it they are none, which is a fault
// if it is `required`.
Tuple tuple_named(ModelReader *reader, String name, uint32_t least, uint32_t most, bool required);

static inline IrMetadata tuple_at(const Tuple *tuple, uint32_t index) {
  return index < tuple->count ? tuple->items[index] : 0;
}

// The tuple that is operand `index` of another. In the second form a null operand gives an empty one.
Tuple tuple_open(const Tuple *parent, uint32_t index, const TupleShape *shape);
Tuple tuple_open_optional(const Tuple *parent, uint32_t index, const TupleShape *shape);

// The same for a list of tags and values.
Tuple tuple_open_tagged(const Tuple *parent, uint32_t index, const TupleShape *shape, bool optional);

// Takes an integer of any width, as DXC does.
static inline uint64_t tuple_u64(const Tuple *tuple, uint32_t index) {
  uint64_t bits = 0;
  if (UNLIKELY(!ir_md_as_integer(tuple->reader->module, tuple_at(tuple, index), &bits)))
    tuple_mismatch(tuple, index, "an integer");
  return bits;
}

static inline uint32_t tuple_u32(const Tuple *tuple, uint32_t index) {
  return (uint32_t)tuple_u64(tuple, index);
}

static inline bool tuple_bool(const Tuple *tuple, uint32_t index) {
  return tuple_u64(tuple, index) != 0;
}

String tuple_string(const Tuple *tuple, uint32_t index);
IrValue tuple_constant(const Tuple *tuple, uint32_t index);

// The tag at `index` of a list whose values may not be null.
uint32_t tuple_tag(const Tuple *tuple, uint32_t index);

// All operands as numbers, in the context's arena.
const uint32_t *tuple_numbers(const Tuple *tuple, uint32_t *count);

// A zeroed array with an item for each operand. If memory runs out the tuple becomes empty.
void *tuple_array(Tuple *tuple, size_t item_size);

// The content of a constant array of `element`, i8 or i32, that is the one operand of a tuple.
const void *tuple_data(const Tuple *tuple, IrType element, uint32_t *count);

// The bytes of the tuple at `index`, which wraps a serialised root signature.
Bytes tuple_root_signature(const Tuple *parent, uint32_t index);

// The parts of model_read().
void model_read_entries(ModelReader *reader);
void model_read_resources(const Tuple *entry_point, uint32_t index);
void model_read_annotations(ModelReader *reader);

#endif
