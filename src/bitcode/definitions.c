#include "bitcode/definitions.h"

#include "bitcode/cursor.h"

#include <inttypes.h>

static ALWAYS_INLINE bool read_field_definition(Stream *stream, Cursor *cursor, Field *field) {
  uint64_t header = peek(cursor);
  cursor->position += header & 1 ? 1 : 4;
  if (header & 1) {
    *field = (Field){FIELD_LITERAL, 0, read_vbr(cursor, 8)};
    return true;
  }
  uint64_t encoding = header >> 1 & 7, width = encoding == FIELD_CHAR6 ? 6 : 0;
  if (encoding < FIELD_FIXED || encoding > FIELD_BLOB)
    return stream_fail(stream, "expected an abbreviation's encoding from 1 to 5, found %" PRIu64, encoding);
  if (encoding <= FIELD_VBR) {
    width = read_vbr(cursor, 5);
    if (width > 64)
      return stream_fail(stream, "expected an abbreviated field of at most 64 bits, found %" PRIu64, width);
    if (!width)
      encoding = FIELD_LITERAL;
  }
  *field = (Field){(uint8_t)encoding, (uint8_t)width, 0};
  return true;
}

static bool is_tail(const Field *field) {
  return field->encoding == FIELD_ARRAY || field->encoding == FIELD_BLOB;
}

static const char *find_fault(const Field *fields, uint32_t scalar_count, uint32_t count) {
  if (!scalar_count)
    return "it starts with an array or a blob";
  if (scalar_count == count)
    return nullptr;
  if (fields[scalar_count].encoding == FIELD_BLOB)
    return scalar_count + 1 == count ? nullptr : "its blob is not its last field";
  if (scalar_count + 2 != count)
    return "its array is not followed by exactly one field";
  if (is_tail(&fields[count - 1]) || fields[count - 1].encoding == FIELD_LITERAL)
    return "its array's elements are not numbers";
  return nullptr;
}

// Makes room for one more.
static ALWAYS_INLINE bool extend_abbreviations(Stream *stream, Abbreviations *list) {
  if (list->count >= list->capacity) {
    list->capacity = 2 * list->count + 8;
    Abbreviation *items = arena_allocate(&stream->context->arena, list->capacity, sizeof *items);
    if (!items)
      return false;
    if (list->count)
      memcpy(items, list->items, list->count * sizeof *items);
    list->items = items;
  }
  return true;
}

static bool add_abbreviation(Stream *stream, Abbreviations *list, Abbreviation abbreviation) {
  if (!WITHIN_LIMIT(stream->context, ABBREVIATIONS, list->count + 1) || !extend_abbreviations(stream, list))
    return false;
  list->items[list->count++] = abbreviation;
  return true;
}

// Takes the definitions that follow for as long as each is the form for its place in `list`. Comparing bits
// is several times faster than decoding them.
static void take_forms(Stream *stream, Abbreviations *list, const Form *forms, uint32_t count) {
  Cursor cursor = cursor_of(stream);
  unsigned id_width = stream->scope.width;
  while (list->count < count && cursor.position < cursor.safe_end && id_width <= 4) {
    const Form *form = &forms[list->count];
    unsigned size = id_width + form->definition_size;
    uint64_t bits = peek(&cursor) & ((UINT64_C(1) << size) - 1),
             open = bits >> id_width & form->open_width * 15;
    if (bits != (ENTRY_DEFINITION | (form->definition | open) << id_width) || (form->open_width && !open) ||
        !extend_abbreviations(stream, list))
      break;
    const Field *fields = form->fields;
    if (open) {
      Field *copy = arena_allocate(&stream->context->arena, 1, sizeof form->fields);
      if (!copy)
        break;
      fields = memcpy(copy, form->fields, sizeof form->fields);
      copy[form->open_field].width = (uint8_t)(open >> trailing_zeros(form->open_width));
    }
    list->items[list->count++] =
        (Abbreviation){fields, 1 + form_scalar_count(form), form_has_array(form) ? FIELD_ARRAY : 0, form};
    cursor.position += size;
  }
  stream->position = cursor.position;
}

bool stream_define_abbreviation(Stream *stream, Abbreviations *list) {
  Cursor cursor = cursor_of(stream);
  uint32_t count = read_vbr_32(&cursor, 5), scalars = count;
  if (!count)
    return stream_fail(stream, "expected an abbreviation with fields, found an empty one");
  if ((uint64_t)count * 4 > stream_bits_left(stream))
    return stream_fail_at_end(stream, "the rest of an abbreviation");
  if (!WITHIN_LIMIT(stream->context, ABBREVIATIONS, count))
    return false;
  Field *fields = arena_allocate(&stream->context->arena, count, sizeof *fields);
  if (!fields)
    return false;
  const char *fault = nullptr;
  for (uint32_t index = 0; index < count; index++) {
    if (!read_field_definition(stream, &cursor, &fields[index]))
      return false;
    if (is_tail(&fields[index]))
      scalars = MINIMUM(scalars, index);
    if (fields[index].width > 32 && fields[index].encoding == FIELD_VBR)
      fault = "its chunks are wider than 32 bits";
  }
  stream->position = cursor.position;
  Abbreviation abbreviation = {fields, scalars, scalars < count ? fields[scalars].encoding : 0, nullptr,
                               fault ? fault : find_fault(fields, scalars, count)};
  return !list || add_abbreviation(stream, list, abbreviation);
}

// Of the blocks that have abbreviations, as the module holds them.
static const BlockStyle *style_of_block(uint32_t block) {
  switch (block) {
  case BLOCK_TYPES: return &bitcode_styles[STYLE_TYPES];
  case BLOCK_CONSTANTS: return &bitcode_styles[STYLE_CONSTANTS];
  case BLOCK_METADATA: return &bitcode_styles[STYLE_METADATA];
  case BLOCK_NAMES: return &bitcode_styles[STYLE_NAMES];
  case BLOCK_CODE: return &bitcode_styles[STYLE_CODE];
  default: return nullptr;
  }
}

void stream_take_usual_definitions(Stream *stream) {
  const BlockStyle *style = style_of_block(stream->scope.block);
  if (style && stream->scope.width == style->width)
    take_forms(stream, &stream->scope.abbreviations, style->forms, style->count);
}

bool stream_read_information(Stream *stream) {
  if (stream->has_information)
    return stream_skip_unknown(stream);
  if (!stream_enter(stream))
    return false;
  Abbreviations *target = nullptr;
  while (stream_next_record(stream)) {
    if (stream->code == INFO_SET_BLOCK) {
      if (!stream_expect_at_least(stream, 1))
        return false;
      uint32_t block = (uint32_t)stream->operands[0];
      target = block > BLOCK_MODULE && block < BLOCK_ID_LIMIT ? &stream->inherited[block] : nullptr;
      stream->has_information = true;
      const BlockStyle *style = style_of_block(block);
      if (target && style)
        take_forms(stream, target, style->forms, style->inherited);
    } else if (!stream->has_information && (stream->code == INFO_BLOCK_NAME ||
                                            stream->code == INFO_RECORD_NAME || stream->code == NO_RECORD)) {
      stream_fail(stream, "expected a SET_BLOCK record, found what describes a block");
    } else if (stream->code == NO_RECORD) {
      stream_define_abbreviation(stream, target);
    }
  }
  return context_ok(stream->context);
}
