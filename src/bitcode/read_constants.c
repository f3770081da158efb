// Blocks of constants. An aggregate or expression may precede its operands, so those are made at the end.
#include "bitcode/runs.h"

// Until then its entry in the value table is its position among the pending ones, under this tag.
#define TAG_PENDING IR_TAG_FORWARD

// For reserving room ahead.
enum { BITS_PER_CONSTANT = 16, MOST_EXPECTED_CONSTANTS = 1024 };

static bool add_constant(Reader *reader, IrValue constant) {
  return constant && bitcode_add_value(reader, constant, ir_constant(reader->module, constant)->type);
}

static void need(Reader *reader, uint64_t number, IrType type) {
  VECTOR_PUSH(reader->context, &reader->pending_operands, (TypedValue){(uint32_t)number, type});
}

// Takes the operands that need() has listed since the last call. A type of 0 is worked out at the end.
static bool postpone(Reader *reader, IrInstruction shape) {
  shape.first_operand = 0;
  if (reader->pending.count) {
    const PendingConstant *last = &reader->pending.items[reader->pending.count - 1];
    shape.first_operand = last->shape.first_operand + last->count;
  }
  PendingConstant pending = {shape, reader->pending_operands.count - shape.first_operand, reader->stream.code,
                             reader->stream.start};
  return bitcode_add_value(reader, ir_tagged(TAG_PENDING, reader->pending.count), 0) &&
         VECTOR_PUSH(reader->context, &reader->pending, pending);
}

// In modern IR an integer that needs more than 64 bits is an aggregate of i32 words, the lowest first.
static bool read_wide_integer(Reader *reader, IrType type) {
  Stream *stream = &reader->stream;
  if (!reader->modern)
    return stream_unsupported(stream, "DXIL has no integers that need more than 64 bits");
  uint32_t width = ir_bit_width(reader->module, type), count = (width + 31) / 32;
  if (!stream_spend(stream, count) || !VECTOR_RESIZE(reader->context, &reader->scratch, count))
    return false;
  for (uint32_t word = 0; word < count; word++) {
    uint64_t bits = signed_from_record(stream_optional(stream, word / 2)) >> word % 2 * 32;
    reader->scratch.items[word] = ir_i32(reader->module, (uint32_t)low_bits(bits, width - word * 32));
  }
  return add_constant(reader, ir_aggregate(reader->module, type, reader->scratch.items, count));
}

static bool read_integer(Reader *reader, IrType type) {
  Stream *stream = &reader->stream;
  if (ir_type_kind(reader->module, type) != IR_TYPE_INTEGER)
    return bitcode_fail_kind(reader, "an integer type for an integer constant", type);
  if (!stream_expect_at_least(stream, 1))
    return false;
  uint64_t bits = signed_from_record(stream->operands[0]);
  uint64_t width = ir_type(reader->module, type)->count;
  for (uint32_t word = 1; word * UINT64_C(64) < width; word++) {
    uint64_t high = stream->code == CONSTANTS_INTEGER ? 0 : signed_from_record(stream_optional(stream, word));
    if (low_bits(high ^ (0 - (bits >> 63)), width - word * UINT64_C(64)))
      return read_wide_integer(reader, type);
    if (word >= stream->count)
      break;
  }
  return bitcode_add_value(reader, ir_integer(reader->module, type, bits), type);
}

static bool read_float(Reader *reader, IrType type) {
  IrModule *module = reader->module;
  if (!stream_expect_at_least(&reader->stream, 1))
    return false;
  if (ir_type_kind(module, type) == IR_TYPE_FOREIGN)
    return stream_unsupported(&reader->stream, "DXIL has no constants of type %s",
                              ir_type_text(module, type));
  if (ir_type_kind(module, type) != IR_TYPE_FLOAT)
    return add_constant(reader, ir_undef(module, type));
  return bitcode_add_value(reader, ir_float_bits(module, type, reader->stream.operands[0]), type);
}

// As in LLVM, the number of operands decides the length, whatever the current type says.
static bool read_elements(Reader *reader, IrType element, bool is_vector) {
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  uint32_t count = stream->count + (stream->code == CONSTANTS_C_STRING);
  if (!stream_expect_at_least(stream, 1) || !VECTOR_RESIZE(reader->context, &reader->scratch, count))
    return false;
  bool is_float = ir_type_kind(module, element) == IR_TYPE_FLOAT;
  for (uint32_t index = 0; index < count; index++) {
    uint64_t bits = stream_optional(stream, index);
    reader->scratch.items[index] =
        is_float ? ir_float_bits(module, element, bits) : ir_integer(module, element, bits);
  }
  IrType type = is_vector ? ir_vector_type(module, element, count) : ir_array_type(module, element, count);
  return add_constant(reader, ir_aggregate(module, type, reader->scratch.items, count));
}

static bool read_data(Reader *reader, IrType type) {
  const IrTypeInfo *info = ir_type(reader->module, type);
  bool packable = info->element >= IR_I8 && info->element <= IR_DOUBLE && info->kind != IR_TYPE_FUNCTION &&
                  (info->element != IR_HALF || reader->modern);
  if (!packable)
    return bitcode_fail_kind(reader, "an array or vector of 8-bit to 64-bit integers, floats or doubles",
                             type);
  return read_elements(reader, info->element, info->kind == IR_TYPE_VECTOR);
}

static bool read_aggregate(Reader *reader, IrType type) {
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  if (!stream_expect_at_least(stream, 1))
    return false;
  if (!ir_is_composite(module, type))
    return add_constant(reader, ir_undef(module, type));
  if (ir_type_kind(module, type) == IR_TYPE_VECTOR)
    type = ir_vector_type(module, ir_scalar_type(module, type), stream->count);
  if (ir_type(module, type)->count != stream->count)
    return stream_fail(stream, "expected the %" PRIu64 " elements of %s, found %" PRIu32,
                       ir_type(module, type)->count, ir_type_text(module, type), stream->count);
  for (uint32_t index = 0; index < stream->count; index++)
    need(reader, stream->operands[index], ir_member_type(module, type, index));
  return postpone(reader, (IrInstruction){.type = type});
}

static bool read_gep(Reader *reader) {
  Stream *stream = &reader->stream;
  const uint64_t *at = stream->operands, *end = at + stream->count;
  IrInstruction shape = {IR_GEP, .flags = stream->code == CONSTANTS_IN_BOUNDS_GEP ? IR_IN_BOUNDS : 0};
  bool flagged = stream->code == CONSTANTS_FLAGGED_GEP;
  if (!stream_expect_at_least(stream, flagged ? 4 : 2))
    return false;
  if (flagged || stream->count % 2)
    shape.detail = (uint32_t)*at++ < reader->types.count || flagged ? bitcode_type(reader, at[-1]) : 0;
  if (flagged && *at++ & 1)
    shape.flags = IR_IN_BOUNDS;
  for (; end - at >= 2; at += 2)
    need(reader, at[1], bitcode_type(reader, at[0]));
  return postpone(reader, shape);
}

// The index is the last operand, after its type unless the record is of the older, shorter form.
static void need_lane_index(Reader *reader) {
  const Stream *stream = &reader->stream;
  if (stream->count == 4)
    need(reader, stream->operands[3], bitcode_type(reader, stream->operands[2]));
  else
    need(reader, stream->operands[2], IR_I32);
}

static bool read_vector_expression(Reader *reader, IrType type) {
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  const uint64_t *at = stream->operands;
  bool extracts = stream->code == CONSTANTS_EXTRACTELEMENT;
  if (stream->code == CONSTANTS_RESIZING_SHUFFLE && !stream_expect_at_least(stream, 4))
    return false;
  IrType vector = extracts || stream->code == CONSTANTS_RESIZING_SHUFFLE ? bitcode_type(reader, *at++) : type;
  if (ir_type_kind(module, vector) != IR_TYPE_VECTOR)
    return bitcode_fail_kind(reader, "a vector", vector);
  IrType element = ir_scalar_type(module, vector);
  need(reader, at[0], vector);
  if (extracts) {
    need_lane_index(reader);
    return postpone(reader, (IrInstruction){IR_EXTRACTELEMENT, .type = element});
  }
  if (stream->code == CONSTANTS_INSERTELEMENT) {
    need(reader, at[1], element);
    need_lane_index(reader);
    return postpone(reader, (IrInstruction){IR_INSERTELEMENT, .type = vector});
  }
  if (ir_type_kind(module, type) != IR_TYPE_VECTOR)
    return bitcode_fail_kind(reader, "a vector", type);
  need(reader, at[1], vector);
  need(reader, at[2], ir_shaped_like(module, IR_I32, type));
  return postpone(reader, (IrInstruction){IR_SHUFFLEVECTOR, .type = ir_shaped_like(module, element, type)});
}

static bool read_expression(Reader *reader, IrType type) {
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  if (!stream_expect_at_least(stream, stream->code == CONSTANTS_COMPARE ? 4 : 3))
    return false;
  const uint64_t *operands = stream->operands;
  IrInstruction shape = {.type = type};
  IrType first = type;
  switch (stream->code) {
  case CONSTANTS_BINARY:
    shape.opcode = (uint8_t)bitcode_binary_opcode(module, operands[0], type);
    if (shape.opcode && !ir_is_float_binary(shape.opcode))
      shape.flags = bitcode_binary_flags(reader, shape.opcode, stream_optional(stream, 3));
    break;
  case CONSTANTS_CAST:
    shape.opcode = (uint8_t)bitcode_cast_opcode(operands[0]);
    if (!shape.opcode)
      break;
    need(reader, operands[2], bitcode_type(reader, operands[1]));
    return postpone(reader, shape);
  case CONSTANTS_SELECT:
    shape.opcode = IR_SELECT;
    need(reader, operands[0], ir_shaped_like(module, IR_I1, type));
    break;
  case CONSTANTS_COMPARE:
    first = bitcode_type(reader, operands[0]);
    if (!bitcode_shape_comparison(reader, &shape, first, operands[3]))
      return false;
    break;
  default: return read_vector_expression(reader, type);
  }
  if (!shape.opcode && reader->modern)
    return stream_unsupported(stream, "DXIL has no such operator as number %" PRIu64, operands[0]);
  if (!shape.opcode)
    return add_constant(reader, ir_undef(module, type));
  need(reader, operands[1], first);
  need(reader, operands[2], first);
  return postpone(reader, shape);
}

static bool read_constant(Reader *reader, IrType type) {
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  switch (reader->modern || stream->code <= CONSTANTS_ASSEMBLY ? stream->code : CONSTANTS_UNDEF) {
  case CONSTANTS_INTEGER:
  case CONSTANTS_WIDE_INTEGER: return read_integer(reader, type);
  case CONSTANTS_FLOAT: return read_float(reader, type);
  case CONSTANTS_NULL:
    if (type <= IR_METADATA || ir_type_kind(module, type) == IR_TYPE_FUNCTION)
      return bitcode_fail_kind(reader, "a type that has a null value", type);
    return add_constant(reader, ir_null(module, type));
  case CONSTANTS_POISON: return add_constant(reader, ir_poison(module, type));
  case CONSTANTS_AGGREGATE: return read_aggregate(reader, type);
  case CONSTANTS_STRING:
  case CONSTANTS_C_STRING: return read_elements(reader, IR_I8, false);
  case CONSTANTS_DATA: return read_data(reader, type);
  case CONSTANTS_GEP:
  case CONSTANTS_IN_BOUNDS_GEP:
  case CONSTANTS_FLAGGED_GEP: return read_gep(reader);
  case CONSTANTS_BINARY:
  case CONSTANTS_CAST:
  case CONSTANTS_SELECT:
  case CONSTANTS_COMPARE:
  case CONSTANTS_EXTRACTELEMENT:
  case CONSTANTS_INSERTELEMENT:
  case CONSTANTS_SHUFFLE:
  case CONSTANTS_RESIZING_SHUFFLE: return read_expression(reader, type);
  case CONSTANTS_OLD_ASSEMBLY:
  case CONSTANTS_ASSEMBLY:
  case CONSTANTS_BLOCK_ADDRESS:
    return stream_fail(stream,
                       "expected a constant that DXIL can hold, found inline assembly or a block's address");
  default: // LLVM 3.7 takes every record that it does not know for undef
    if (reader->modern && stream->code != CONSTANTS_UNDEF)
      return stream_unsupported(stream, "DXIL has no such kind of constant");
    return add_constant(reader, ir_undef(module, type));
  }
}

static void blame(Reader *reader, const PendingConstant *pending) {
  bitcode_blame(reader, BLOCK_CONSTANTS, pending->code, pending->start);
}

static bool make_pending(Reader *reader, PendingConstant *pending, uint32_t depth);

// Replaces the operand's number by its value, and raises the user's height above the operand's.
static bool resolve_operand(Reader *reader, PendingConstant *user, TypedValue *operand, uint32_t depth) {
  blame(reader, user);
  if (operand->value >= reader->values.count)
    return stream_fail(&reader->stream, "expected one of %" PRIu32 " values, found number %" PRIu32,
                       reader->values.count, operand->value);
  IrValue value = reader->values.items[operand->value].value;
  if (ir_tag(value) == TAG_PENDING) {
    PendingConstant *pending = &reader->pending.items[ir_index(value)];
    if (!make_pending(reader, pending, depth + 1))
      return false;
    blame(reader, user);
    user->height = MAXIMUM(user->height, pending->height + 1);
    value = pending->value;
  }
  if (!ir_is_constant(value))
    return stream_fail(&reader->stream, "expected a constant, found a value of the function");
  IrType type = ir_constant(reader->module, value)->type;
  operand->value = value;
  return type == operand->type || bitcode_fail_mismatch(reader, "an operand", operand->type, type);
}

static bool make_pending(Reader *reader, PendingConstant *pending, uint32_t depth) {
  if (pending->value)
    return true;
  if (pending->height)
    return stream_fail(&reader->stream,
                       "expected a constant that does not contain itself, found one that does");
  pending->height = 1;
  TypedValue *operands = reader->pending_operands.items + pending->shape.first_operand;
  for (uint32_t index = 0; index < pending->count; index++)
    if (!WITHIN_LIMIT(reader->context, NESTING, depth) ||
        !resolve_operand(reader, pending, &operands[index], depth))
      return false;
  IdVector *values = &reader->scratch;
  if (!WITHIN_LIMIT(reader->context, NESTING, pending->height) ||
      !VECTOR_RESIZE(reader->context, values, pending->count))
    return false;
  for (uint32_t index = 0; index < pending->count; index++)
    values->items[index] = operands[index].value;
  IrInstruction shape = pending->shape;
  if (shape.opcode == IR_GEP && !bitcode_shape_gep(reader, &shape, values->items, values->count))
    return false;
  if (!shape.opcode)
    pending->value = ir_aggregate(reader->module, shape.type, values->items, values->count);
  else if (reader->modern)
    pending->value = ir_expression(reader->module, shape, values->items, values->count);
  else
    pending->value = bitcode_fold(reader, shape, values);
  return pending->value != 0;
}

static bool make_all_pending(Reader *reader, uint32_t first) {
  uint32_t parent = reader->stream.scope.block;
  for (uint32_t index = 0; index < reader->pending.count; index++)
    if (!make_pending(reader, &reader->pending.items[index], 0))
      return false;
  for (uint32_t number = first; reader->pending.count && number < reader->values.count; number++) {
    TypedValue *entry = &reader->values.items[number];
    if (ir_tag(entry->value) == TAG_PENDING) {
      entry->value = reader->pending.items[ir_index(entry->value)].value;
      entry->type = ir_constant(reader->module, entry->value)->type;
    }
  }
  reader->stream.scope.block = parent;
  reader->pending.count = reader->pending_operands.count = 0;
  return true;
}

bool bitcode_read_constants(Reader *reader) {
  Stream *stream = &reader->stream;
  uint32_t first = reader->values.count;
  IrType type = IR_I32;
  unsigned type_width = bitcode_match_style(reader, STYLE_LOCAL_CONSTANTS);
  uint64_t expected = MINIMUM(stream_bits_in_block(stream) / BITS_PER_CONSTANT, MOST_EXPECTED_CONSTANTS);
  if (!IR_TABLE_RESERVE(reader->module, constants, expected) ||
      !VECTOR_RESERVE(reader->context, &reader->values, expected))
    return false;
  for (;;) {
    if (type_width)
      bitcode_run_constants(reader, type_width, &type);
    if (!stream_next_record(stream))
      break;
    if (stream->code != CONSTANTS_SET_TYPE)
      read_constant(reader, type);
    else if (stream_expect_at_least(stream, 1))
      type = bitcode_type(reader, MINIMUM(stream->operands[0], UINT32_MAX));
  }
  return context_ok(reader->context) && make_all_pending(reader, first);
}
