#include "bitcode/sink.h"

// No operand takes more: 64 bits in chunks of four.
enum { MOST_OPERAND_BYTES = 11, MOST_HEADER_BYTES = 128 };

static bool make_room(Sink *sink, size_t operands) {
  Context *context = sink->out->context;
  return context_ok(context) &&
         WITHIN_LIMIT(context, OUTPUT_SIZE, sink->out->size + (uint64_t)operands * MOST_OPERAND_BYTES) &&
         buffer_reserve(sink->out, MOST_HEADER_BYTES + operands * MOST_OPERAND_BYTES);
}

// `value` must fit into `width` bits, at most 32, and the buffer must have room.
static ALWAYS_INLINE void put_fixed(Sink *sink, uint64_t value, unsigned width) {
  sink->bits |= value << sink->bit_count;
  sink->bit_count += width;
  if (sink->bit_count >= 32) {
    store_u32(sink->out->data + sink->out->size, (uint32_t)sink->bits);
    sink->out->size += 4;
    sink->bits >>= 32;
    sink->bit_count -= 32;
  }
}

static ALWAYS_INLINE void put_vbr(Sink *sink, uint64_t value, unsigned width) {
  uint64_t more = UINT64_C(1) << (width - 1);
  for (; value >= more; value >>= width - 1)
    put_fixed(sink, (value & (more - 1)) | more, width);
  put_fixed(sink, value, width);
}

static void finish_word(Sink *sink) {
  if (sink->bit_count)
    put_fixed(sink, 0, 32 - sink->bit_count);
}

static void put_entry(Sink *sink, unsigned id) {
  put_fixed(sink, id, sink->open[sink->depth].style->width);
}

static unsigned width_of(const Sink *sink, const Field *field) {
  return field->width == WIDTH_OF_TYPES    ? sink->type_width
         : field->width == WIDTH_OF_VALUES ? sink->value_width
                                           : field->width;
}

// 64 for any other character.
static unsigned char6_of(uint64_t character) {
  if (character >= 'a' && character <= 'z')
    return (unsigned)character - 'a';
  if (character >= 'A' && character <= 'Z')
    return (unsigned)character - 'A' + 26;
  if (character >= '0' && character <= '9')
    return (unsigned)character - '0' + 52;
  return character == '.' ? 62 : character == '_' ? 63 : 64;
}

static void define_form(Sink *sink, const Form *form) {
  if (!make_room(sink, 0))
    return;
  put_entry(sink, ENTRY_DEFINITION);
  put_vbr(sink, form->count, 5);
  for (const Field *field = form->fields; field < form->fields + form->count; field++) {
    put_fixed(sink, field->encoding == FIELD_LITERAL, 1);
    if (field->encoding == FIELD_LITERAL)
      put_vbr(sink, field->literal, 8);
    else
      put_fixed(sink, field->encoding, 3);
    if (field->encoding == FIELD_FIXED || field->encoding == FIELD_VBR)
      put_vbr(sink, width_of(sink, field), 5);
  }
}

void sink_begin(Sink *sink, Buffer *out) {
  static const BlockStyle top = {.width = 2};
  *sink = (Sink){.out = out, .open = {{&top}}};
  buffer_u32(out, BITCODE_MAGIC);
}

void sink_enter(Sink *sink, const BlockStyle *style) {
  if (make_room(sink, 0)) {
    put_entry(sink, ENTRY_BLOCK);
    put_vbr(sink, style->block, 8);
    put_vbr(sink, style->width, 4);
    finish_word(sink);
    put_fixed(sink, 0, 32);
  }
  sink->open[++sink->depth] = (OpenBlock){style, sink->out->size - 4};
  for (unsigned index = style->inherited; index < style->count; index++)
    define_form(sink, &style->forms[index]);
}

void sink_leave(Sink *sink) {
  if (make_room(sink, 0)) {
    put_entry(sink, ENTRY_END);
    finish_word(sink);
    size_t offset = sink->open[sink->depth].length_offset;
    store_u32(sink->out->data + offset, (uint32_t)((sink->out->size - offset) / 4 - 1));
  }
  sink->depth--;
}

void sink_write_information(Sink *sink, const BlockStyle *const *styles, size_t count) {
  static const BlockStyle information = {BLOCK_INFO, 2};
  sink_enter(sink, &information);
  for (size_t style = 0; style < count; style++) {
    sink_add(sink, styles[style]->block);
    sink_record(sink, INFO_SET_BLOCK);
    for (unsigned index = 0; index < styles[style]->inherited; index++)
      define_form(sink, &styles[style]->forms[index]);
  }
  sink_leave(sink);
}

void sink_add_text(Sink *sink, String text) {
  if (!VECTOR_RESERVE(sink->out->context, &sink->operands, text.size))
    return;
  for (size_t index = 0; index < text.size; index++)
    sink->operands.items[sink->operands.count++] = (uint8_t)text.data[index];
}

static ALWAYS_INLINE bool fits_field(const Sink *sink, const Field *field, uint64_t value) {
  switch (field->encoding) {
  case FIELD_LITERAL: return value == field->literal;
  case FIELD_FIXED: return !(value >> width_of(sink, field));
  case FIELD_CHAR6: return char6_of(value) < 64;
  default: return true;
  }
}

static ALWAYS_INLINE void put_field(Sink *sink, const Field *field, uint64_t value) {
  switch (field->encoding) {
  case FIELD_FIXED: put_fixed(sink, value, width_of(sink, field)); break;
  case FIELD_VBR: put_vbr(sink, value, field->width); break;
  case FIELD_CHAR6: put_fixed(sink, char6_of(value), 6); break;
  default: break;
  }
}

static bool fits_form(const Sink *sink, const Form *form) {
  uint32_t scalars = form_scalar_count(form), count = sink->operands.count;
  if (form_has_array(form) ? count < scalars : count != scalars)
    return false;
  for (uint32_t index = 0; index < count; index++)
    if (!fits_field(sink, &form->fields[index < scalars ? index + 1 : scalars + 2],
                    sink->operands.items[index]))
      return false;
  return true;
}

static void put_abbreviated(Sink *sink, const Form *form, uint32_t code) {
  uint32_t scalars = form_scalar_count(form), count = sink->operands.count;
  const uint64_t *operands = sink->operands.items;
  put_field(sink, form->fields, code);
  for (uint32_t index = 0; index < scalars; index++)
    put_field(sink, &form->fields[index + 1], operands[index]);
  if (!form_has_array(form))
    return;
  put_vbr(sink, count - scalars, 6);
  for (uint32_t index = scalars; index < count; index++)
    put_field(sink, &form->fields[scalars + 2], operands[index]);
}

static void put_record(Sink *sink, uint32_t code) {
  const BlockStyle *style = sink->open[sink->depth].style;
  for (unsigned index = style->count; index--;) {
    const Form *form = &style->forms[index];
    if (fits_field(sink, form->fields, code) && fits_form(sink, form)) {
      put_entry(sink, ENTRY_FIRST_ABBREVIATION + index);
      put_abbreviated(sink, form, code);
      return;
    }
  }
  put_entry(sink, ENTRY_PLAIN);
  put_vbr(sink, code, 6);
  put_vbr(sink, sink->operands.count, 6);
  for (uint32_t index = 0; index < sink->operands.count; index++)
    put_vbr(sink, sink->operands.items[index], 6);
}

void sink_record(Sink *sink, uint32_t code) {
  if (make_room(sink, sink->operands.count))
    put_record(sink, code);
  sink->operands.count = 0;
}
