// Runs of constants and of metadata, and the test of whether a block is encoded as runs expect.
#include "bitcode/runs.h"

enum { WIDEST_TYPE_NUMBER = 16 };

unsigned bitcode_match_style(const Reader *reader, Style style) {
  const BlockStyle *wanted = &bitcode_styles[style];
  const Scope *scope = &reader->stream.scope;
  if (reader->modern || scope->width != wanted->width || scope->abbreviations.count < wanted->inherited)
    return 0;
  unsigned type_width = bit_length(reader->types.count);
  for (unsigned index = 0; index < wanted->inherited; index++) {
    const Form *form = &wanted->forms[index];
    const Abbreviation *found = &scope->abbreviations.items[index];
    if (found->field_count != form->count)
      return 0;
    for (unsigned position = 0; position < form->count; position++) {
      const Field *a = &form->fields[position], *b = &found->fields[position];
      if (a->encoding != b->encoding || a->literal != b->literal ||
          (a->width == WIDTH_OF_TYPES ? type_width : a->width) != b->width)
        return 0;
    }
  }
  return type_width <= WIDEST_TYPE_NUMBER ? type_width : 0;
}

void bitcode_run_constants(Reader *reader, unsigned type_width, IrType *type) {
  enum { ID_BITS = 4, ID_SET_TYPE = 4, ID_INTEGER = 5, ID_NULL = 7, LONGEST_INTEGER = 48 };
  enum { PLAIN_UNDEF = ENTRY_PLAIN | CONSTANTS_UNDEF << ID_BITS, PLAIN_UNDEF_BITS = 16 };
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  uint64_t position = stream->position;
  while (position < stream->safe_end) {
    uint64_t word = run_load(stream->bytes.data, position), number = 0;
    unsigned id = word & 15, length = 0;
    IrValue constant;
    if (id == ID_SET_TYPE) {
      number = low_bits(word >> ID_BITS, type_width);
      if (number >= reader->types.count)
        break;
      *type = reader->types.items[number];
      position += ID_BITS + type_width;
      continue;
    }
    if ((id == ID_INTEGER || id == ID_NULL) && *type >= IR_I1 && *type <= IR_I64) {
      uint64_t chunk = id == ID_INTEGER ? 0x80 : 0;
      for (; chunk & 0x80 && length < LONGEST_INTEGER; length += 8) {
        chunk = word >> (ID_BITS + length);
        number |= (chunk & 0x7F) << (length - length / 8);
      }
      if (chunk & 0x80)
        break;
      number = signed_from_record(number);
      constant = *type == IR_I32 ? ir_i32(module, (uint32_t)number) : ir_integer(module, *type, number);
      position += ID_BITS + length;
    } else if ((uint16_t)word == PLAIN_UNDEF) {
      constant = ir_undef(module, *type);
      position += PLAIN_UNDEF_BITS;
    } else {
      break;
    }
    if (!bitcode_add_value(reader, constant, *type))
      break;
  }
  stream->position = position;
}

// Gives the position after the operands, or 0 if one of them refers to a later node.
static ALWAYS_INLINE uint64_t take_references(const uint8_t *data, uint64_t position, IrMetadata *operands,
                                              uint32_t count, uint32_t defined) {
  for (uint32_t index = 0; index < count; index++) {
    uint64_t word = run_load(data, position);
    if (UNLIKELY((operands[index] = run_take(&word, &position)) > defined))
      return 0;
  }
  return position;
}

void bitcode_run_metadata(Reader *reader) {
  enum { PLAIN_VALUE = ENTRY_PLAIN | METADATA_VALUE << 3 | 2 << 9, PLAIN_VALUE_BITS = 15 };
  enum { PLAIN_TUPLE = ENTRY_PLAIN | METADATA_TUPLE << 3, PLAIN_TUPLE_BITS = 9 };
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  const uint8_t *data = stream->bytes.data;
  uint32_t defined = reader->metadata.count;
  uint32_t room = MINIMUM(reader->metadata.capacity, module->metadata.capacity - 1);
  for (uint64_t position = stream->position; position < stream->safe_end && defined < room; defined++) {
    uint64_t word = run_load(data, position);
    IrMetadataNode *node = &module->metadata.items[defined + 1];
    if (low_bits(word, PLAIN_VALUE_BITS) == PLAIN_VALUE) {
      word >>= PLAIN_VALUE_BITS;
      position += PLAIN_VALUE_BITS;
      uint32_t type = run_take(&word, &position), number = run_take(&word, &position);
      if (type >= reader->types.count || number >= reader->values.count ||
          reader->values.items[number].type != reader->types.items[type] ||
          reader->types.items[type] <= IR_METADATA)
        break;
      *node = (IrMetadataNode){IR_METADATA_VALUE, .value = reader->values.items[number].value};
    } else if (low_bits(word, PLAIN_TUPLE_BITS) == PLAIN_TUPLE) {
      word >>= PLAIN_TUPLE_BITS;
      position += PLAIN_TUPLE_BITS;
      uint32_t count = run_take(&word, &position);
      if (position + (uint64_t)count * LONGEST_SHORT_NUMBER >= stream->safe_end || count == UINT32_MAX)
        break;
      IrMetadata *operands = arena_allocate(&reader->context->arena, count, sizeof *operands);
      if (!operands || !(position = take_references(data, position, operands, count, defined)))
        break;
      *node = (IrMetadataNode){IR_METADATA_TUPLE, .count = count, .operands = operands};
    } else {
      break;
    }
    reader->metadata.items[defined] = (MetadataEntry){defined + 1, 0};
    stream->position = position;
  }
  reader->metadata.count = defined;
  module->metadata.count = defined + 1;
}
