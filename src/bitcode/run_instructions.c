// Runs of binary operators, calls, extractvalues and accesses to arrays: nine in ten of a shader's
// instructions.
#include "bitcode/runs.h"

enum { ID_BITS = 4, ID_LOAD = 4, ID_BINARY = 5, ID_FLAGGED_BINARY = 6, ID_GEP = 11 };
enum { OPERATOR_BITS = 4, FLAG_BITS = 7, MOST_OPERANDS = 31 };

// A plain record's start: its id, its code in one chunk or two, and its count. A call's goes on with its
// attributes and its markers, which say only that the type is stated.
#define EXTRACT_HEADER (ENTRY_PLAIN | CODE_EXTRACTVALUE << 4 | 2 << 10)
#define STORE_HEADER (ENTRY_PLAIN | CODE_STORE << 4 | 1 << 10 | 4 << 16)
#define CALL_HEADER (ENTRY_PLAIN | CODE_CALL << 4 | 1 << 10 | UINT64_C(0x060820) << 28)
#define CALL_HEADER_MASK (UINT64_C(0xFFFFFF) << 28 | 32 << 22 | 32 << 16 | 0xFFFF)
enum {
  EXTRACT_HEADER_BITS = 16,
  STORE_HEADER_BITS = 22,
  CALL_HEADER_BITS = 52,
  CALL_FIXED_OPERANDS = 4,
  LONGEST_HEADER = 32
};

typedef struct Run {
  const uint8_t *data;
  uint64_t position;
  uint64_t limit; // a record other than a call that starts below it ends inside the bitcode
  TypedValue *values;
  uint32_t value_count;
  IrValue *operands;
  uint32_t operand_count;
  IrValue value; // of the next instruction
  IrInstruction *instruction;
} Run;

// NULL unless the value is defined already.
static ALWAYS_INLINE const TypedValue *take_value(const Run *run, uint64_t *word, uint64_t *position) {
  uint32_t distance = run_take(word, position);
  return LIKELY(distance - 1 < run->value_count) ? &run->values[run->value_count - distance] : nullptr;
}

// Copying a struct that was just filled in piece by piece would stall the processor, hence the single stores.
static ALWAYS_INLINE bool finish(Run *run, IrOpcode opcode, uint16_t flags, IrType type, uint32_t count,
                                 uint32_t detail, uint64_t position) {
  IrInstruction *instruction = run->instruction++;
  instruction->opcode = (uint8_t)opcode;
  instruction->alignment = 0;
  instruction->flags = flags;
  instruction->type = type;
  instruction->first_operand = run->operand_count;
  instruction->operand_count = count & DXK_MOST_OPERANDS;
  instruction->convention = 0;
  instruction->detail = detail;
  run->values[run->value_count].value = run->value++;
  run->values[run->value_count].type = type;
  run->value_count += type != IR_VOID;
  run->operand_count += count;
  run->position = position;
  return true;
}

static ALWAYS_INLINE bool read_binary(Run *run, uint64_t word) {
  bool has_flags = (word & 15) == ID_FLAGGED_BINARY;
  uint64_t position = run->position + ID_BITS + OPERATOR_BITS + (has_flags ? FLAG_BITS : 0);
  word >>= ID_BITS;
  const TypedValue *left = take_value(run, &word, &position), *right = take_value(run, &word, &position);
  unsigned code = word & 15;
  if (UNLIKELY(!left || !right || left->type != right->type || left->type < IR_I1 || left->type > IR_DOUBLE ||
               code >= BINARY_CODE_COUNT))
    return false;
  uint8_t opcode = bitcode_binary_opcodes[code][left->type >= IR_HALF];
  if (UNLIKELY(!opcode))
    return false;
  run->operands[run->operand_count] = left->value;
  run->operands[run->operand_count + 1] = right->value;
  uint16_t flags = bitcode_legacy_binary_flags(opcode, has_flags ? word >> OPERATOR_BITS : 0);
  return finish(run, opcode, flags, left->type, 2, 0, position);
}

static ALWAYS_INLINE bool read_extract_value(const Reader *reader, Run *run, uint64_t word) {
  uint64_t position = run->position + EXTRACT_HEADER_BITS + 6;
  word >>= EXTRACT_HEADER_BITS;
  const TypedValue *aggregate = take_value(run, &word, &position);
  if (UNLIKELY(!aggregate))
    return false;
  const IrTypeInfo *type = ir_type(reader->module, aggregate->type);
  uint32_t index = word & 63;
  if (UNLIKELY(type->kind != IR_TYPE_STRUCT || index >= type->count || index >= 32))
    return false;
  run->operands[run->operand_count] = aggregate->value;
  run->operands[run->operand_count + 1] = ir_tagged(IR_TAG_LITERAL, index);
  return finish(run, IR_EXTRACTVALUE, 0, type->members[index], 2, 0, position);
}

static ALWAYS_INLINE bool read_call(const Reader *reader, Run *run, uint64_t word) {
  uint32_t total = word >> 16 & 31, attributes = word >> 22 & 31;
  uint64_t position = run->position + CALL_HEADER_BITS;
  if (UNLIKELY(position + total * LONGEST_SHORT_NUMBER >= run->limit))
    return false;
  word = run_load(run->data, position);
  uint32_t type_number = run_take(&word, &position);
  const TypedValue *callee = take_value(run, &word, &position);
  if (UNLIKELY(!callee || type_number >= reader->types.count))
    return false;
  const IrTypeInfo *pointer = ir_type(reader->module, callee->type);
  const IrTypeInfo *type = ir_type(reader->module, pointer->element);
  if (UNLIKELY(pointer->kind != IR_TYPE_POINTER || pointer->element != reader->types.items[type_number] ||
               type->kind != IR_TYPE_FUNCTION || type->count + CALL_FIXED_OPERANDS != total))
    return false;
  IrValue *operands = run->operands + run->operand_count;
  uint32_t count = total - CALL_FIXED_OPERANDS;
  operands[count] = callee->value;
  const IrType *parameters = type->members;
  for (uint32_t index = 0; index < count; index++) {
    word = run_load(run->data, position);
    const TypedValue *argument = take_value(run, &word, &position);
    if (UNLIKELY(!argument || argument->type != parameters[index]))
      return false;
    operands[index] = argument->value;
  }
  return finish(run, IR_CALL, 0, type->element, count + 1, bitcode_attribute_list(reader, attributes),
                position);
}

// Takes NULL, and gives 0 for what is not a pointer.
static ALWAYS_INLINE IrType pointee_of(const Reader *reader, const TypedValue *pointer) {
  const IrTypeInfo *info = ir_type(reader->module, pointer ? pointer->type : IR_NO_TYPE);
  return info->kind == IR_TYPE_POINTER ? info->element : IR_NO_TYPE;
}

// The type whose number starts `word`, or one that no value has.
static ALWAYS_INLINE IrType stated_type(const Reader *reader, uint64_t word, unsigned type_width) {
  uint64_t number = low_bits(word, type_width);
  return number < reader->types.count ? reader->types.items[number] : UINT32_MAX;
}

// `word` starts with an alignment, which must be below 8 and take `width` bits with a clear volatile flag.
static ALWAYS_INLINE bool finish_access(Run *run, IrOpcode opcode, IrType type, uint64_t word, unsigned width,
                                        uint64_t position) {
  if (UNLIKELY(low_bits(word, width) >= 8))
    return false;
  finish(run, opcode, 0, type, opcode == IR_STORE ? 2 : 1, 0, position + width);
  run->instruction[-1].alignment = word & 7;
  return true;
}

static ALWAYS_INLINE bool read_load(const Reader *reader, Run *run, uint64_t word, unsigned type_width) {
  uint64_t position = run->position + ID_BITS + type_width;
  word >>= ID_BITS;
  const TypedValue *pointer = take_value(run, &word, &position);
  IrType type = pointee_of(reader, pointer);
  if (UNLIKELY(!ir_is_basic_scalar(type) || type != stated_type(reader, word, type_width)))
    return false;
  run->operands[run->operand_count] = pointer->value;
  // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): `type_width` is below 16.
  return finish_access(run, IR_LOAD, type, word >> type_width, 5, position);
}

static ALWAYS_INLINE bool read_store(const Reader *reader, Run *run) {
  uint64_t position = run->position + STORE_HEADER_BITS, word = run_load(run->data, position);
  const TypedValue *pointer = take_value(run, &word, &position), *value = take_value(run, &word, &position);
  if (UNLIKELY(!value || !ir_is_basic_scalar(value->type) || value->type != pointee_of(reader, pointer)))
    return false;
  run->operands[run->operand_count] = pointer->value;
  run->operands[run->operand_count + 1] = value->value;
  return finish_access(run, IR_STORE, IR_VOID, word, 2 * CHUNK_BITS, position);
}

// Only the address of an array's element, from two indices of type i32.
static ALWAYS_INLINE bool read_gep(const Reader *reader, Run *run, uint64_t word, unsigned type_width) {
  uint16_t flags = word >> ID_BITS & 1 ? IR_IN_BOUNDS : 0;
  IrType source = stated_type(reader, word >> (ID_BITS + 1), type_width);
  if ((word >> (ID_BITS + 1 + type_width) & 63) != 3)
    return false;
  uint64_t position = run->position + ID_BITS + 1 + type_width + CHUNK_BITS;
  word = run_load(run->data, position);
  const TypedValue *pointer = take_value(run, &word, &position), *first = take_value(run, &word, &position);
  const TypedValue *second = take_value(run, &word, &position);
  if (UNLIKELY(!first || !second || first->type != IR_I32 || second->type != IR_I32 || !pointer ||
               source != pointee_of(reader, pointer) ||
               ir_type_kind(reader->module, source) != IR_TYPE_ARRAY))
    return false;
  IrValue *operands = run->operands + run->operand_count;
  operands[0] = pointer->value;
  operands[1] = first->value;
  operands[2] = second->value;
  IrModule *module = reader->module;
  IrType type = ir_pointer_type(module, ir_type(module, source)->element,
                                (uint32_t)ir_type(module, pointer->type)->count);
  return finish(run, IR_GEP, flags, type, 3, source, position);
}

static ALWAYS_INLINE bool read_next(const Reader *reader, Run *run, unsigned type_width) {
  uint64_t word = run_load(run->data, run->position);
  unsigned id = word & 15;
  if (id == ID_BINARY || id == ID_FLAGGED_BINARY)
    return read_binary(run, word);
  if ((word & CALL_HEADER_MASK) == CALL_HEADER)
    return read_call(reader, run, word);
  if (low_bits(word, EXTRACT_HEADER_BITS) == EXTRACT_HEADER)
    return read_extract_value(reader, run, word);
  if (id == ID_GEP)
    return read_gep(reader, run, word, type_width);
  if (id == ID_LOAD)
    return read_load(reader, run, word, type_width);
  return low_bits(word, STORE_HEADER_BITS) == STORE_HEADER && read_store(reader, run);
}

void bitcode_run_instructions(Reader *reader, unsigned type_width) {
  Stream *stream = &reader->stream;
  IrBody *body = reader->body;
  Run run = {stream->bytes.data,
             stream->position,
             stream->safe_end - MINIMUM(stream->safe_end, LONGEST_HEADER),
             reader->values.items,
             reader->values.count,
             body->operands.items,
             body->operands.count,
             body->instructions.count,
             body->instructions.items + body->instructions.count};
  // Runs that are cut short by a lack of room go on once the general reader has made more.
  IrValue end = run.value + MINIMUM(MINIMUM(body->instructions.capacity - run.value,
                                            reader->values.capacity - run.value_count),
                                    (body->operands.capacity - run.operand_count) / MOST_OPERANDS);
  while (run.value < end && run.position < run.limit && read_next(reader, &run, type_width))
    ;
  stream->position = run.position;
  reader->values.count = run.value_count;
  body->operands.count = run.operand_count;
  body->instructions.count = run.value;
}
