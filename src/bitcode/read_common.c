// Nine in ten of a shader's instructions are binary operators, calls and extractvalues, nearly always in the
// one encoding that LLVM 3.7 chooses for each. This decodes runs of those straight from the bits. It stops,
// having changed nothing, before anything else, right or wrong; read_instructions.c deals with that.
#include "bitcode/reader.h"

enum { ID_BITS = 4, ID_BINARY = 5, ID_FLAGGED_BINARY = 6, OPERATOR_BITS = 4, FLAG_BITS = 7 };
enum { MOST_OPERANDS = 31, LONGEST_NUMBER = 18 };

// A plain record's start: its id, its code in one chunk or two, and its count. A call's goes on with its
// attributes and its markers, which say only that the type is stated.
#define EXTRACT_HEADER (ENTRY_PLAIN | CODE_EXTRACTVALUE << 4 | 2 << 10)
#define CALL_HEADER (ENTRY_PLAIN | CODE_CALL << 4 | 1 << 10 | UINT64_C(0x060820) << 28)
#define CALL_HEADER_MASK (UINT64_C(0xFFFFFF) << 28 | 32 << 22 | 32 << 16 | 0xFFFF)
enum { EXTRACT_HEADER_BITS = 16, CALL_HEADER_BITS = 52, CALL_FIXED_OPERANDS = 4 };

typedef struct Run {
  const uint8_t *data;
  uint64_t position;
  uint64_t limit; // a load at any position below it stays inside the bitcode
  TypedValue *values;
  uint32_t value_count;
  IrValue *operands;
  uint32_t operand_count;
  IrValue value; // of the next instruction
  IrInstruction *instruction;
} Run;

static bool is_field(const Field *field, FieldEncoding encoding, unsigned width) {
  return field->encoding == encoding && field->width == width;
}

static bool is_binary_form(const Abbreviation *form, uint32_t count) {
  const Field *fields = form->fields;
  return form->scalar_count == count && !form->tail && is_field(fields, FIELD_LITERAL, 0) &&
         fields->literal == CODE_BINARY && is_field(&fields[1], FIELD_VBR, 6) &&
         is_field(&fields[2], FIELD_VBR, 6) && is_field(&fields[3], FIELD_FIXED, OPERATOR_BITS) &&
         (count == 4 || is_field(&fields[4], FIELD_FIXED, FLAG_BITS));
}

bool bitcode_has_common_encoding(const Reader *reader) {
  const Stream *stream = &reader->stream;
  const Abbreviation *forms = stream->scope.abbreviations.items;
  return !reader->modern && reader->relative && stream->scope.width == ID_BITS &&
         stream->scope.abbreviations.count > ID_FLAGGED_BINARY - ENTRY_FIRST_ABBREVIATION &&
         is_binary_form(&forms[ID_BINARY - ENTRY_FIRST_ABBREVIATION], 4) &&
         is_binary_form(&forms[ID_FLAGGED_BINARY - ENTRY_FIRST_ABBREVIATION], 5);
}

static ALWAYS_INLINE uint64_t load(const Run *run, uint64_t position) {
  return load_u64(run->data + (position >> 3)) >> (position & 7);
}

// Takes a number of up to three chunks off `*word`. A longer one gives UINT32_MAX, which names nothing.
static ALWAYS_INLINE uint32_t take(uint64_t *word, uint64_t *position) {
  uint32_t bits = (uint32_t)*word;
  uint32_t number = bits & 31;
  if (!(bits & 32)) {
    *word >>= 6;
    *position += 6;
    return number;
  }
  number |= bits >> 1 & 0x3E0;
  if (!(bits & 0x800)) {
    *word >>= 12;
    *position += 12;
    return number;
  }
  *word >>= 18;
  *position += 18;
  return bits & 0x20000 ? UINT32_MAX : number | (bits >> 2 & 0x7C00);
}

// NULL unless the value is defined already.
static ALWAYS_INLINE const TypedValue *take_value(const Run *run, uint64_t *word, uint64_t *position) {
  uint32_t distance = take(word, position);
  return LIKELY(distance - 1 < run->value_count) ? &run->values[run->value_count - distance] : NULL;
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
  instruction->operand_count = count & LIMIT_OPERANDS;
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
  if (UNLIKELY(position + total * LONGEST_NUMBER >= run->limit))
    return false;
  word = load(run, position);
  uint32_t type_number = take(&word, &position);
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
    word = load(run, position);
    const TypedValue *argument = take_value(run, &word, &position);
    if (UNLIKELY(!argument || argument->type != parameters[index]))
      return false;
    operands[index] = argument->value;
  }
  return finish(run, IR_CALL, 0, type->element, count + 1, bitcode_attribute_list(reader, attributes),
                position);
}

void bitcode_read_common_instructions(Reader *reader) {
  Stream *stream = &reader->stream;
  IrBody *body = reader->body;
  Run run = {
      stream->bytes.data,   stream->position,         stream->safe_end,
      reader->values.items, reader->values.count,     body->operands.items,
      body->operands.count, body->instructions.count, body->instructions.items + body->instructions.count};
  // Runs that are cut short by a lack of room go on once the general reader has made more.
  IrValue end = run.value + MINIMUM(MINIMUM(body->instructions.capacity - run.value,
                                            reader->values.capacity - run.value_count),
                                    (body->operands.capacity - run.operand_count) / MOST_OPERANDS);
  while (run.value < end && run.position < run.limit) {
    uint64_t word = load(&run, run.position);
    bool read = (word & 15) - ID_BINARY < 2                ? read_binary(&run, word)
                : (word & CALL_HEADER_MASK) == CALL_HEADER ? read_call(reader, &run, word)
                : (word & 0xFFFF) == EXTRACT_HEADER        ? read_extract_value(reader, &run, word)
                                                           : false;
    if (!read)
      break;
  }
  stream->position = run.position;
  reader->values.count = run.value_count;
  body->operands.count = run.operand_count;
  body->instructions.count = run.value;
}
