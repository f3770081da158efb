// Runs of types, constants and metadata, and the test of whether a block is encoded as runs expect.
#include "bitcode/runs.h"

unsigned bitcode_match_style(const Reader *reader, Style style) {
  const BlockStyle *wanted = &bitcode_styles[style];
  const Scope *scope = &reader->stream.scope;
  unsigned type_width = bit_length(reader->types.count);
  if (reader->modern || scope->width != wanted->width || scope->abbreviations.count < wanted->count)
    return 0;
  for (unsigned index = 0; index < wanted->count; index++) {
    const Form *form = &wanted->forms[index];
    const Abbreviation *found = &scope->abbreviations.items[index];
    if (found->form != form || (form->open_width && found->fields[form->open_field].width != type_width))
      return 0;
  }
  return type_width;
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

// Gives the position after the characters, or 0 if they come too near the end.
static ALWAYS_INLINE uint64_t take_string(Reader *reader, uint64_t position, IrMetadataNode *node) {
  const uint8_t *data = reader->stream.bytes.data;
  uint64_t word = run_load(data, position) >> 3;
  position += 3;
  uint32_t size = run_take(&word, &position);
  uint64_t end = position + (uint64_t)size * 8;
  uint8_t *text = end < reader->stream.safe_end && size != UINT32_MAX
                      ? arena_allocate(&reader->context->arena, (size_t)size + 8, 1)
                      : nullptr;
  if (!text)
    return 0;
  *node = (IrMetadataNode){IR_METADATA_STRING, .count = size, .text = (const char *)text};
  for (; position < end; position += 56, text += 7)
    store_u64(text, run_load(data, position));
  return end;
}

void bitcode_run_metadata(Reader *reader) {
  enum { PLAIN_VALUE = ENTRY_PLAIN | METADATA_VALUE << 3 | 2 << 9, PLAIN_VALUE_BITS = 15 };
  enum { PLAIN_TUPLE = ENTRY_PLAIN | METADATA_TUPLE << 3, PLAIN_TUPLE_BITS = 9 };
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  const uint8_t *data = stream->bytes.data;
  const Abbreviations *known = &stream->scope.abbreviations;
  bool has_strings = known->count && known->items[0].form;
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
    } else if ((word & 7) != ENTRY_FIRST_ABBREVIATION || !has_strings ||
               !(position = take_string(reader, position, node))) {
      break;
    }
    reader->metadata.items[defined] = (MetadataEntry){defined + 1, 0};
    stream->position = position;
  }
  reader->metadata.count = defined;
  module->metadata.count = defined + 1;
}

// Four characters as a plain record holds them, in two chunks each.
static ALWAYS_INLINE uint64_t plain_text_bits(uint32_t characters) {
  uint64_t word = (characters & 0xFFFF) | (uint64_t)(characters >> 16) << 24;
  word = (word & UINT64_C(0x0000FF0000FF)) | (word & UINT64_C(0x00FF0000FF00)) << 4;
  return word + (word & UINT64_C(0x0E00E00E00E0)) + UINT64_C(0x020020020020);
}

static ALWAYS_INLINE bool spells(const uint8_t *data, uint64_t position, String name) {
  uint64_t differences = 0;
  size_t at = 0;
  for (; at + 4 <= name.size; at += 4, position += 8 * CHUNK_BITS)
    differences |=
        low_bits(run_load(data, position), 48) ^ plain_text_bits(load_u32((const uint8_t *)name.data + at));
  for (; at < name.size; at++, position += 2 * CHUNK_BITS)
    differences |= (run_load(data, position) ^ plain_text_bits((uint8_t)name.data[at])) & 0xFFF;
  return !differences;
}

void bitcode_run_fixed_kinds(Reader *reader) {
  enum { PLAIN_KIND = ENTRY_PLAIN | METADATA_KIND << 3, HEADER_BITS = 3 + 3 * CHUNK_BITS };
  Stream *stream = &reader->stream;
  for (uint32_t kind = 0; kind < IR_FIXED_KIND_COUNT && !reader->low_kinds[kind]; kind++) {
    String name = reader->module->metadata_kinds.items[kind];
    uint64_t start = stream->position + HEADER_BITS, end = start + name.size * 2 * CHUNK_BITS;
    if (end >= stream->safe_end ||
        low_bits(run_load(stream->bytes.data, stream->position), HEADER_BITS) !=
            (PLAIN_KIND | (name.size + 1) << 9 | kind << 15) ||
        !spells(stream->bytes.data, start, name))
      return;
    reader->low_kinds[kind] = kind + 1;
    stream->position = end;
  }
}

uint32_t bitcode_run_pointers(Reader *reader, unsigned type_width, uint32_t defined, uint32_t *heights) {
  enum { ID_BITS = 4, ID_POINTER = 4 };
  Stream *stream = &reader->stream;
  IrType *types = reader->types.items;
  for (; stream->position < stream->safe_end && defined < reader->types.count; defined++) {
    uint64_t word = run_load(stream->bytes.data, stream->position),
             pointee = low_bits(word >> ID_BITS, type_width);
    if ((word & 15) != ID_POINTER || pointee >= defined || types[pointee] <= IR_METADATA || types[defined] ||
        heights[pointee] > DXK_MOST_NESTING ||
        !(types[defined] = ir_pointer_to(reader->module, types[pointee], 0)))
      break;
    heights[defined] = heights[pointee] + 1;
    stream->position += ID_BITS + type_width;
  }
  return defined;
}

bool bitcode_take_type_list(Stream *stream, unsigned type_width) {
  enum { ID_BITS = 4, HEADER_BITS = ID_BITS + 1 + CHUNK_BITS, MOST_PARTS = 31 };
  static const uint8_t codes[16] = {[5] = TYPES_FUNCTION, [6] = TYPES_STRUCT, [8] = TYPES_NAMED_STRUCT};
  uint64_t position = stream->position + HEADER_BITS;
  if (position + MOST_PARTS * type_width >= stream->safe_end || stream->capacity <= MOST_PARTS)
    return false;
  uint64_t word = run_load(stream->bytes.data, stream->position), mask = low_bits(UINT64_MAX, type_width);
  uint32_t count = word >> (ID_BITS + 1) & 63;
  if (!codes[word & 15] || count > MOST_PARTS)
    return false;
  uint64_t *operands = stream->operands;
  operands[0] = word >> ID_BITS & 1;
  for (uint32_t index = 1; index <= count; index++, position += type_width)
    operands[index] = run_load(stream->bytes.data, position) & mask;
  stream->start = stream->position;
  stream->position = position;
  stream->code = codes[word & 15];
  stream->count = count + 1;
  return true;
}
