// Turns accesses to cbuffers and to typed, raw and structured buffers into ops.
#include "lower/rows.h"
#include "lower/structures.h"

// One access to one buffer.
typedef struct Transaction {
  Translator *translator;
  const Resource *resource;
  const Address *address;
  IrValue handle;
  IrValue *mapped; // if not NULL, receives whether all that was loaded lies in mapped tiles
} Transaction;

static Transaction begin(Translator *translator, const Address *address) {
  return (Transaction){translator, lower_object(translator->lowering, address->objects)->resource, address,
                       handle_of(translator, address)};
}

static void check_mapped(const Transaction *transaction, IrValue result) {
  Translator *translator = transaction->translator;
  if (!transaction->mapped)
    return;
  IrValue mapped = EMIT_OP(translator, OP_CHECK_ACCESS_FULLY_MAPPED, IR_I32,
                           ir_extract_value(&translator->builder, result, 4));
  *transaction->mapped =
      *transaction->mapped ? emit_binary(translator, IR_AND, *transaction->mapped, mapped) : mapped;
}

// Whether the leaf at the offset can be moved as itself, not as part of some words.
static bool is_native(const Translator *translator, IrType type, Offset offset) {
  uint32_t size = lower_leaf_size(translator->module, type);
  uint32_t place = !offset.index       ? (uint32_t)offset.constant
                   : offset.scale == 1 ? 0
                                       : offset.scale | (uint32_t)offset.constant;
  return lower_legal_type(translator->lowering, type) == type && place % size == 0 &&
         (size != 2 || !model_uses_min_precision(translator->lowering->model));
}

static void load_cbuffer(const Transaction *transaction, Leaves leaves, IrValue *results) {
  Translator *translator = transaction->translator;
  Row row = {};
  int32_t loaded = 0;
  for (uint32_t index = 0; index < leaves.count; index++) {
    Leaf leaf = leaves.items[index];
    Offset offset = offset_plus(transaction->address->offset, leaf.offset);
    IrType type = is_native(translator, leaf.type, offset) ? leaf.type : IR_I32;
    Spot spot = row_locate(translator, offset, leaf.type, 16);
    if (row.cells[0].type != type || spot.position || loaded != (offset.constant & ~15)) {
      IrValue result = EMIT_OP(translator, OP_CBUFFER_LOAD_LEGACY, type, transaction->handle,
                               offset_in_units(translator, offset, 16));
      row = row_from_result(translator, result, type, 16 / lower_leaf_size(translator->module, type));
      loaded = offset.constant & ~15;
    }
    if (spot.first + lower_leaf_size(translator->module, leaf.type) > 16)
      lower_fail(translator->lowering, "this value straddles two rows of its cbuffer");
    results[index] = row_read(translator, &row, spot, leaf.type);
  }
}

// A typed buffer's element with nothing in it yet. Components of 64 bits are pairs of words.
static Row blank_element(const Transaction *transaction) {
  IrModule *module = transaction->translator->module;
  IrType scalar = ir_scalar_type(module, transaction->resource->element);
  uint32_t size = lower_leaf_size(module, scalar);
  IrType type = size == 8 || scalar == IR_I1 ? IR_I32 : scalar;
  Row row = {.count = ir_lane_count(module, transaction->resource->element) * (size == 8 ? 2 : 1)};
  for (uint32_t index = 0; index < row.count; index++)
    row.cells[index] = (Piece){ir_null(module, type), type, index * ir_bit_width(module, type)};
  return row;
}

static Row load_element(const Transaction *transaction) {
  Row blank = blank_element(transaction);
  IrValue result = EMIT_OP(transaction->translator, OP_BUFFER_LOAD, blank.cells[0].type, transaction->handle,
                           transaction->address->element, 0);
  check_mapped(transaction, result);
  return row_from_result(transaction->translator, result, blank.cells[0].type, blank.count);
}

static Spot spot_in_element(const Transaction *transaction, Leaf leaf) {
  return row_locate(transaction->translator, offset_plus(transaction->address->offset, leaf.offset),
                    leaf.type, 16);
}

static void load_typed(const Transaction *transaction, Leaves leaves, IrValue *results) {
  Row row = load_element(transaction);
  for (uint32_t index = 0; index < leaves.count; index++)
    results[index] = row_read(transaction->translator, &row,
                              spot_in_element(transaction, leaves.items[index]), leaves.items[index].type);
}

// A typed store writes all four components, so storing part of an element has to load the rest.
static void store_typed(const Transaction *transaction, Leaves leaves, const IrValue *values) {
  Translator *translator = transaction->translator;
  Row row = blank_element(transaction);
  uint32_t covered = 0, size = row.count * lower_leaf_size(translator->module, row.cells[0].type);
  for (uint32_t index = 0; index < leaves.count && leaves.items[index].offset == covered; index++)
    covered += lower_leaf_size(translator->module, leaves.items[index].type);
  if (covered < size || transaction->address->offset.index || transaction->address->offset.constant)
    row = load_element(transaction);
  for (uint32_t index = 0; index < leaves.count && leaves.items[index].offset < size; index++)
    row_write(translator, &row, spot_in_element(transaction, leaves.items[index]), leaves.items[index].type,
              values[index]);
  IrValue components[4];
  for (uint32_t index = 0; index < 4; index++)
    components[index] = row.cells[index < row.count ? index : 0].value;
  EMIT_OP(translator, OP_BUFFER_STORE, row.cells[0].type, transaction->handle, transaction->address->element,
          0, components[0], components[1], components[2], components[3], ir_i32(translator->module, 15));
}

typedef struct Coordinates {
  IrValue first, second;
} Coordinates;

// A structured buffer takes an element and an offset, the others one number. `word` rounds down to a word.
static Coordinates coordinates_of(const Transaction *transaction, Offset offset, bool word) {
  Translator *translator = transaction->translator;
  IrValue bytes = offset_in_units(translator, offset, 1), element = transaction->address->element;
  bytes = word ? emit_binary_with(translator, IR_AND, bytes, ~UINT64_C(3)) : bytes;
  if (transaction->resource->record.kind == RESOURCE_STRUCTURED_BUFFER)
    return (Coordinates){element, bytes};
  return (Coordinates){emit_binary(translator, IR_ADD, element, bytes), 0};
}

static bool has_raw_ops(const Translator *translator) {
  return translator->lowering->model->shader_model >= VERSION(6, 2);
}

static Row load_run(const Transaction *transaction, Coordinates at, IrType type, uint32_t count) {
  Translator *translator = transaction->translator;
  IrModule *module = translator->module;
  IrValue result = has_raw_ops(translator)
                       ? EMIT_OP(translator, OP_RAW_BUFFER_LOAD, type, transaction->handle, at.first,
                                 at.second, ir_integer(module, IR_I8, (1U << count) - 1),
                                 ir_i32(module, lower_leaf_size(module, type)))
                       : EMIT_OP(translator, OP_BUFFER_LOAD, type, transaction->handle, at.first, at.second);
  check_mapped(transaction, result);
  return row_from_result(translator, result, type, count);
}

// The cells past the row's count must be zero.
static void store_run(const Transaction *transaction, Coordinates at, const Row *row) {
  Translator *translator = transaction->translator;
  IrType type = row->cells[0].type;
  IrValue arguments[] = {transaction->handle,
                         at.first,
                         at.second,
                         row->cells[0].value,
                         row->cells[1].value,
                         row->cells[2].value,
                         row->cells[3].value,
                         ir_integer(translator->module, IR_I8, (1U << row->count) - 1),
                         ir_i32(translator->module, lower_leaf_size(translator->module, type))};
  emit_op(translator, has_raw_ops(translator) ? OP_RAW_BUFFER_STORE : OP_BUFFER_STORE, type, arguments,
          8 + has_raw_ops(translator));
}

// How many leaves, from `first` on, one op can move as they are; 0 if the first must go as words.
static uint32_t native_run(const Transaction *transaction, Leaves leaves, uint32_t first) {
  const Translator *translator = transaction->translator;
  const Leaf *leaf = leaves.items + first;
  uint32_t size = lower_leaf_size(translator->module, leaf->type), count = 1;
  if (!is_native(translator, leaf->type, offset_plus(transaction->address->offset, leaf->offset)) ||
      (size == 8 && translator->lowering->model->shader_model < VERSION(6, 3)))
    return 0;
  while (count < 4 && first + count < leaves.count && leaf[count].type == leaf->type &&
         leaf[count].offset == leaf->offset + count * size)
    count++;
  return count;
}

// Moves one leaf through the words that it touches: loads it if `value` is 0, otherwise stores that.
static IrValue move_as_words(const Transaction *transaction, Offset offset, IrType type, IrValue value) {
  Translator *translator = transaction->translator;
  Spot spot = row_locate(translator, offset, type, 4);
  uint32_t size = lower_leaf_size(translator->module, type), last_start = spot.first + 4 - spot.step;
  Coordinates at = coordinates_of(transaction, offset, last_start != 0);
  Row row = {.count = (last_start + size + 3) / 4};
  for (uint32_t index = 0; index < row.count; index++)
    row.cells[index] = (Piece){ir_i32(translator->module, 0), IR_I32, 32 * index};
  if (!value || last_start || size % 4)
    row = load_run(transaction, at, IR_I32, row.count);
  if (!value)
    return row_read(translator, &row, spot, type);
  row_write(translator, &row, spot, type, value);
  store_run(transaction, at, &row);
  return 0;
}

static void load_raw(const Transaction *transaction, Leaves leaves, IrValue *results) {
  for (uint32_t first = 0, count; first < leaves.count; first += MAXIMUM(count, 1)) {
    Offset offset = offset_plus(transaction->address->offset, leaves.items[first].offset);
    count = native_run(transaction, leaves, first);
    Row row = count ? load_run(transaction, coordinates_of(transaction, offset, false),
                               leaves.items[first].type, count)
                    : (Row){};
    for (uint32_t index = 0; index < count; index++)
      results[first + index] = row.cells[index].value;
    if (!count)
      results[first] = move_as_words(transaction, offset, leaves.items[first].type, 0);
  }
}

static void store_raw(const Transaction *transaction, Leaves leaves, const IrValue *values) {
  for (uint32_t first = 0, count; first < leaves.count; first += MAXIMUM(count, 1)) {
    Offset offset = offset_plus(transaction->address->offset, leaves.items[first].offset);
    Row row = {.count = count = native_run(transaction, leaves, first)};
    for (uint32_t index = 0; index < count; index++)
      row.cells[index] = (Piece){values[first + index], leaves.items[first].type};
    if (count)
      store_run(transaction, coordinates_of(transaction, offset, false), &row);
    else
      move_as_words(transaction, offset, leaves.items[first].type, values[first]);
  }
}

// An access with one result more than it has leaves asks whether they were mapped.
static void load_in_place(Translator *translator, const Address *address, const Access *access,
                          IrValue *results) {
  Transaction transaction = begin(translator, address);
  uint32_t kind = transaction.resource->record.kind;
  transaction.mapped = access->result_count > access->leaves.count ? &results[access->leaves.count] : nullptr;
  (kind == RESOURCE_CBUFFER        ? load_cbuffer
   : kind == RESOURCE_TYPED_BUFFER ? load_typed
                                   : load_raw)(&transaction, access->leaves, results);
}

static bool require_writable(const Transaction *transaction) {
  const ModelResource *record = &transaction->resource->record;
  return record->resource_class == CLASS_UAV ||
         lower_fail(transaction->translator->lowering, "'%.*s' is read-only", SHOW(record->name));
}

static void store_in_place(Translator *translator, const Address *address, const Access *access, IrValue *) {
  Transaction transaction = begin(translator, address);
  if (require_writable(&transaction))
    (transaction.resource->record.kind == RESOURCE_TYPED_BUFFER ? store_typed : store_raw)(
        &transaction, access->leaves, access->values);
}

static void atomic_in_place(Translator *translator, const Address *address, const Access *access,
                            IrValue *results) {
  static const uint8_t codes[] = {[IR_ATOMIC_ADD] = 0,  [IR_ATOMIC_AND] = 1,  [IR_ATOMIC_OR] = 2,
                                  [IR_ATOMIC_XOR] = 3,  [IR_ATOMIC_MIN] = 4,  [IR_ATOMIC_MAX] = 5,
                                  [IR_ATOMIC_UMIN] = 6, [IR_ATOMIC_UMAX] = 7, [IR_ATOMIC_XCHG] = 8};
  Transaction transaction = begin(translator, address);
  if (!require_writable(&transaction))
    return;
  if (transaction.resource->record.kind == RESOURCE_TYPED_BUFFER &&
      ir_lane_count(translator->module, transaction.resource->element) > 1)
    lower_fail(translator->lowering, "an atomic on a typed buffer needs elements of one component");
  Coordinates at = coordinates_of(&transaction, address->offset, false);
  results[0] = access->detail == ATOMIC_COMPARE_EXCHANGE
                   ? EMIT_OP(translator, OP_ATOMIC_COMPARE_EXCHANGE, access->type, transaction.handle,
                             at.first, at.second, 0, access->values[0], access->values[1])
                   : EMIT_OP(translator, OP_ATOMIC_BIN_OP, access->type, transaction.handle,
                             ir_i32(translator->module, codes[access->detail]), at.first, at.second, 0,
                             access->values[0]);
}

static void access_buffer(Translator *translator, const Address *address, Accessor *accessor,
                          const Access *access, IrValue *results) {
  const Resource *resource = lower_object(translator->lowering, address->objects)->resource;
  if (resource->record.kind == RESOURCE_STRUCTURED_BUFFER &&
      lower_structure(translator->lowering, resource->element).has_moved)
    structure_access(translator, resource->element, address, accessor, access, results);
  else
    accessor(translator, address, access, results);
}

void buffer_load(Translator *translator, const Address *address, const Access *access, IrValue *results) {
  access_buffer(translator, address, load_in_place, access, results);
}

void buffer_store(Translator *translator, const Address *address, const Access *access, IrValue *results) {
  access_buffer(translator, address, store_in_place, access, results);
}

void buffer_atomic(Translator *translator, const Address *address, const Access *access, IrValue *results) {
  access_buffer(translator, address, atomic_in_place, access, results);
}
