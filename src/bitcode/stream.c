#include "bitcode/stream.h"

#include "base/buffer.h"
#include "bitcode/cursor.h"
#include "bitcode/definitions.h"

#include <inttypes.h>

void stream_begin(Stream *stream, Bytes bytes) {
  stream->bytes = bytes;
  stream->position = 32;
  stream->end = (uint64_t)bytes.size * 8;
  stream->safe_end = stream->end - MINIMUM(stream->end, 56);
  stream->scope = (Scope){NO_BLOCK, 2, 3};
  stream->code = NO_RECORD;
}

void stream_end(Stream *stream) {
  memory_free(stream->context, stream->operands);
}

bool stream_fail_list(Stream *stream, dxk_status status, const char *format, va_list arguments) {
  if (!context_ok(stream->context))
    return false;
  Buffer place = {.context = stream->context};
  if (stream->part)
    buffer_format(&place, "part %s, ", stream->part);
  if (stream->function && stream->function->symbol.name.size)
    buffer_format(&place, "function @%.*s, ", SHOW(stream->function->symbol.name));
  else if (stream->function)
    buffer_format(&place, "function number %" PRIu32 ", ", stream->function->symbol.index);
  const char *block = bitcode_block_name(stream->scope.block);
  if (block)
    buffer_format(&place, "%s block, ", block);
  const char *record = bitcode_record_name(stream->scope.block, stream->code);
  if (record)
    buffer_format(&place, "record %s, ", record);
  else if (stream->code != NO_RECORD)
    buffer_format(&place, "record %" PRIu32 ", ", stream->code);
  buffer_format(&place, "bit %" PRIu64, stream->start);
  return context_fail_list(stream->context, status, (Place){.name = buffer_as_string(&place)}, format,
                           arguments);
}

bool stream_fail(Stream *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  stream_fail_list(stream, DXK_MALFORMED, format, arguments);
  va_end(arguments);
  return false;
}

bool stream_unsupported(Stream *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  stream_fail_list(stream, DXK_UNSUPPORTED, format, arguments);
  va_end(arguments);
  return false;
}

bool stream_fail_count(Stream *stream, uint32_t least, uint32_t most) {
  uint32_t bound = stream->count < least ? least : most;
  const char *qualifier = least == most ? "" : stream->count < least ? "at least " : "at most ";
  return stream_fail(stream, "expected %s%" PRIu32 " operand%s, found %" PRIu32, qualifier, bound,
                     bound == 1 ? "" : "s", stream->count);
}

bool stream_fail_at_end(Stream *stream, const char *expected) {
  return stream_fail(stream, "expected %s, found the end of the %zu bytes of bitcode", expected,
                     stream->bytes.size);
}

static bool is_past_end(const Stream *stream) {
  return stream->position > stream->end;
}

uint64_t stream_peek_at_end(Bytes bytes, uint64_t position) {
  uint8_t last[8] = {};
  if (position >> 3 < bytes.size)
    memcpy(last, bytes.data + (position >> 3), bytes.size - (size_t)(position >> 3));
  return load_u64(last) >> (position & 7);
}

uint64_t stream_vbr(Bytes bytes, uint64_t *position, unsigned width, unsigned bits) {
  uint64_t more = UINT64_C(1) << (width - 1), value = 0, at = *position, word = 0, chunk = more;
  for (unsigned shift = 0, left = 0; chunk & more; shift += width - 1, left -= width, at += width) {
    if (left < width) {
      word = stream_peek(bytes, at);
      left = 57;
    }
    chunk = word;
    word >>= width;
    value |= (chunk & (more - 1)) << (shift & (bits - 1));
  }
  *position = at;
  return value;
}

static uint64_t read_rare_field(const Stream *stream, uint64_t *position, const Field *field) {
  if (field->encoding == FIELD_VBR)
    return stream_vbr(stream->bytes, position, field->width, 64);
  uint64_t low = stream_peek(stream->bytes, *position), high = stream_peek(stream->bytes, *position + 32);
  *position += field->width;
  return field->encoding == FIELD_CHAR6 ? (uint8_t)CHAR6_ALPHABET[low & 63]
                                        : low_bits((uint32_t)low | high << 32, field->width);
}

static ALWAYS_INLINE uint64_t read_field(Cursor *cursor, const Field *field) {
  if (field->encoding <= FIELD_FIXED && field->width <= 32)
    return field->literal | read_fixed(cursor, field->width);
  if (field->encoding == FIELD_VBR && field->width == 6)
    return read_vbr(cursor, 6);
  if (field->encoding == FIELD_VBR && field->width == 8)
    return read_vbr(cursor, 8);
  uint64_t after = cursor->position, value = read_rare_field(cursor->stream, &after, field);
  cursor->position = after;
  return value;
}

static COLD bool grow_operands(Stream *stream, uint64_t count) {
  if (!WITHIN_LIMIT(stream->context, TABLE_SIZE, count))
    return false;
  size_t capacity = (size_t)MAXIMUM(count + count / 2, 112);
  uint64_t *grown = HEAP_NEW(stream->context, uint64_t, capacity + STREAM_SLACK);
  if (!grown)
    return false;
  if (stream->operands)
    memcpy(grown, stream->operands, stream->capacity * sizeof *grown);
  memory_free(stream->context, stream->operands);
  stream->operands = grown;
  stream->capacity = (uint32_t)capacity;
  return true;
}

// Makes room for `count` more operands, each of which takes `width` bits or more.
static ALWAYS_INLINE bool make_room(Stream *stream, uint64_t count, unsigned width) {
  if (LIKELY(count + stream->count < stream->capacity))
    return true;
  if (count * width > stream_bits_left(stream))
    return stream_fail_at_end(stream,
                              arena_format(&stream->context->arena, "%" PRIu64 " operands", count).data);
  return grow_operands(stream, count + stream->count);
}

// Whether what is left of the record is a name, which is worth decoding straight into bytes.
static ALWAYS_INLINE bool rest_is_text(const Stream *stream, uint32_t code, uint32_t taken) {
  switch (stream->scope.block) {
  case BLOCK_METADATA:
    return taken ? taken == 1 && code == METADATA_KIND : code == METADATA_STRING || code == METADATA_NAME;
  case BLOCK_TYPES: return !taken && code == TYPES_STRUCT_NAME;
  case BLOCK_NAMES: return taken == 1;
  case BLOCK_MODULE: return !taken && (code == MODULE_TRIPLE || code == MODULE_DATA_LAYOUT);
  default: return false;
  }
}

// Room for `count` characters of at least `width` bits each, and for a word's worth more.
static ALWAYS_INLINE uint8_t *begin_text(Stream *stream, uint32_t count, unsigned width) {
  if (UNLIKELY((uint64_t)count * width > stream_bits_left(stream)))
    return stream_fail_at_end(stream,
                              arena_format(&stream->context->arena, "%" PRIu32 " characters", count).data),
           nullptr;
  uint8_t *text = arena_allocate(&stream->context->arena, (size_t)count + 8, 1);
  stream->text = (String){(const char *)text, count};
  return text;
}

// In a plain record a printable character takes two chunks, so a word holds four of them.
static bool read_plain_text(Stream *stream, uint32_t count) {
  uint8_t *at = begin_text(stream, count, 6);
  if (!at)
    return false;
  Cursor cursor = cursor_of(stream);
  for (const uint8_t *end = at + count; at < end;) {
    uint64_t word = peek(&cursor);
    if (end - at < 4 || (word & UINT64_C(0xE20E20E20E20)) != UINT64_C(0x020020020020)) {
      *at++ = (uint8_t)read_vbr(&cursor, 6);
      continue;
    }
    word = (word & UINT64_C(0x01F01F01F01F)) | (word >> 1 & UINT64_C(0x0E00E00E00E0));
    word = (word & UINT64_C(0x0000FF0000FF)) | (word >> 4 & UINT64_C(0x00FF0000FF00));
    store_u32(at, (uint32_t)((word & 0xFFFF) | (word >> 8 & 0xFFFF0000)));
    at += 4;
    cursor.position += 48;
  }
  stream->position = cursor.position;
  return true;
}

static ALWAYS_INLINE bool read_plain_record(Stream *stream, Cursor cursor) {
  uint32_t code = stream->code = read_vbr_32(&cursor, 6), count = read_vbr_32(&cursor, 6);
  stream->position = cursor.position;
  if (UNLIKELY(!make_room(stream, count, 6)))
    return false;
  uint64_t *operands = stream->operands;
  uint32_t numbers = count;
  if (count > 4 && stream->scope.block != BLOCK_CODE)
    numbers = rest_is_text(stream, code, 0) ? 0 : rest_is_text(stream, code, 1) ? 1 : count;
  for (const uint64_t *end = operands + numbers; operands != end;)
    *operands++ = read_vbr(&cursor, 6);
  stream->position = cursor.position;
  stream->count = numbers;
  return numbers == count || read_plain_text(stream, count - numbers);
}

// Moves eight fields of `width` bits, 6 or 7, into the bytes of a word.
static ALWAYS_INLINE uint64_t spread(uint64_t word, unsigned width) {
  uint64_t half = low_bits(UINT64_MAX, 4 * width), quarters = low_bits(UINT64_MAX, 2 * width) * 0x100000001;
  uint64_t eighths = low_bits(UINT64_MAX, width) * UINT64_C(0x0001000100010001);
  word = (word & half) | (word >> 4 * width & half) << 32;
  word = (word & quarters) | (word >> 2 * width & quarters) << 16;
  return (word & eighths) | (word >> width & eighths) << 8;
}

// Turns eight codes into characters: each range of the alphabet adds its distance from the one before.
static ALWAYS_INLINE uint64_t decode_char6(uint64_t codes) {
  const uint64_t ones = UINT64_C(0x0101010101010101);
  uint64_t capitals = (codes + (64 - 26) * ones) >> 6 & ones, digits = (codes + (64 - 52) * ones) >> 6 & ones;
  uint64_t dots = (codes + (64 - 62) * ones) >> 6 & ones, underscores = (codes + ones) >> 6 & ones;
  return codes + 'a' * ones + underscores * ('_' - '.' - 1) - capitals * ('a' + 26 - 'A') -
         digits * ('A' + 26 - '0') - dots * ('0' + 10 - '.');
}

static bool read_characters(Stream *stream, uint32_t count, unsigned width) {
  uint8_t *at = begin_text(stream, count, width);
  if (!at)
    return false;
  Cursor cursor = cursor_of(stream);
  stream->position += (uint64_t)count * width;
  const uint8_t *end = at + count;
  if (width == 8)
    for (; at < end; at += 7, cursor.position += 56)
      store_u64(at, peek(&cursor));
  else if (width == 7)
    for (; at < end; at += 8, cursor.position += 56)
      store_u64(at, spread(peek(&cursor), 7));
  else
    for (; at < end; at += 8, cursor.position += 48)
      store_u64(at, decode_char6(spread(peek(&cursor), 6)));
  return true;
}

static bool read_array(Stream *stream, const Field *element) {
  Cursor cursor = cursor_of(stream);
  uint32_t count = read_vbr_32(&cursor, 6);
  stream->position = cursor.position;
  if (element->encoding != FIELD_VBR && rest_is_text(stream, stream->code, stream->count)) {
    // DXC reads the bytes of a metadata string whatever width its abbreviation states.
    if (element->encoding == FIELD_FIXED && stream->scope.block == BLOCK_METADATA &&
        stream->code == METADATA_STRING)
      return read_characters(stream, count, 8);
    if (element->encoding == FIELD_CHAR6 || element->width == 7 || element->width == 8)
      return read_characters(stream, count, element->width);
  }
  if (!make_room(stream, count, element->width))
    return false;
  uint64_t *operands = stream->operands + stream->count;
  const uint64_t *end = operands + count;
  const Field field = *element;
  stream->count += count;
  if (field.encoding == FIELD_FIXED && field.width <= 32)
    while (operands != end)
      *operands++ = read_fixed(&cursor, field.width);
  else
    while (operands != end)
      *operands++ = read_field(&cursor, element);
  stream->position = cursor.position;
  return true;
}

static bool read_blob(Stream *stream) {
  uint32_t size = (uint32_t)stream_vbr(stream->bytes, &stream->position, 6, 32);
  uint64_t offset = align_up(stream->position, 32) / 8;
  if (stream->strict)
    return stream_fail(stream, "expected operands, found a blob, which DXIL does not allow");
  if (!bytes_hold(stream->bytes, offset, size))
    return stream_fail_at_end(stream, "the rest of a blob");
  stream->text = (String){(const char *)stream->bytes.data + offset, size};
  stream->position = align_up(offset + size, 4) * 8;
  return true;
}

static COLD bool fail_abbreviation(Stream *stream, uint32_t id) {
  const Abbreviations *known = &stream->scope.abbreviations;
  stream->code = NO_RECORD;
  if (id - ENTRY_FIRST_ABBREVIATION < known->count)
    return stream_fail(stream, "abbreviation %" PRIu32 " cannot be used: %s", id,
                       known->items[id - ENTRY_FIRST_ABBREVIATION].fault);
  return stream_fail(stream, "expected an abbreviation id below %" PRIu32 ", found %" PRIu32,
                     known->count + ENTRY_FIRST_ABBREVIATION, id);
}

static ALWAYS_INLINE bool read_abbreviated_record(Stream *stream, Cursor cursor, uint32_t id) {
  const Abbreviations *known = &stream->scope.abbreviations;
  if (UNLIKELY(id - ENTRY_FIRST_ABBREVIATION >= known->count ||
               known->items[id - ENTRY_FIRST_ABBREVIATION].fault))
    return fail_abbreviation(stream, id);
  const Abbreviation *abbreviation = &known->items[id - ENTRY_FIRST_ABBREVIATION];
  const Field *field = abbreviation->fields, *end = field + abbreviation->scalar_count;
  if (UNLIKELY(!make_room(stream, abbreviation->scalar_count, 0) ||
               !stream_spend(stream, abbreviation->scalar_count)))
    return false;
  stream->code =
      (uint32_t)(LIKELY(field->encoding == FIELD_LITERAL) ? field->literal : read_field(&cursor, field));
  stream->count = abbreviation->scalar_count - 1;
  for (uint64_t *operands = stream->operands; ++field != end;)
    *operands++ = read_field(&cursor, field);
  stream->position = cursor.position;
  if (!abbreviation->tail)
    return true;
  return abbreviation->tail == FIELD_ARRAY ? read_array(stream, end + 1) : read_blob(stream);
}

// LLVM steps over a function by its length, and reads it later. DXC finds a wrong length by the bits that
// then go unread or are misread, which misses an error of one word where only the module's end follows.
static bool settle_function_end(Stream *stream) {
  uint64_t stated = stream->scope.stated_end, last_word = stream->end - 32;
  if (stream->position == stream->end && stated == last_word)
    stream->position = stated;
  return stream->position == stated ||
         (stream->position == last_word && stated == stream->end && stated % 64);
}

static void leave_block(Stream *stream) {
  stream->position = align_up(stream->position, 32);
  if (!stream->depth) {
    stream_fail(stream, "expected a block, found the end of one");
  } else if (is_past_end(stream)) {
    stream_fail_at_end(stream, "the rest of the block");
  } else if (stream->scope.block == BLOCK_CODE && !settle_function_end(stream)) {
    stream_fail(stream, "expected the block to end at bit %" PRIu64 ", as its length says, found %" PRIu64,
                stream->scope.stated_end, stream->position);
  } else {
    stream->scope = stream->parents[--stream->depth];
  }
}

static Entry read_other_entry(Stream *stream, uint32_t id) {
  stream->code = NO_RECORD;
  if (id == ENTRY_BLOCK) {
    stream->block = (uint32_t)stream_vbr(stream->bytes, &stream->position, 8, 32);
    return AT_BLOCK;
  }
  if (id == ENTRY_END) {
    leave_block(stream);
    return AT_END;
  }
  // Here a definition is for the caller to deal with, as a record whose code is NO_RECORD.
  if (stream->scope.block == BLOCK_INFO || !stream->depth)
    return AT_RECORD;
  stream_define_abbreviation(stream, &stream->scope.abbreviations);
  return AT_NOTHING;
}

Entry stream_next(Stream *stream) {
  while (LIKELY(context_ok(stream->context))) {
    Cursor cursor = cursor_of(stream);
    stream->start = cursor.position;
    stream->count = 0;
    stream->text.data = nullptr;
    uint32_t id = (uint32_t)peek(&cursor) & stream->scope.mask;
    cursor.position += stream->scope.width;
    if (UNLIKELY(id < ENTRY_PLAIN)) {
      stream->position = cursor.position;
      Entry entry = read_other_entry(stream, id);
      if (entry != AT_NOTHING)
        return entry;
    } else if (id == ENTRY_PLAIN ? read_plain_record(stream, cursor)
                                 : read_abbreviated_record(stream, cursor, id)) {
      if (LIKELY(!is_past_end(stream)))
        return AT_RECORD;
      stream_fail_at_end(stream, "the rest of the record");
    }
  }
  return AT_END;
}

static Scope read_block_header(Stream *stream) {
  Cursor cursor = cursor_of(stream);
  Scope scope = {stream->block, read_vbr_32(&cursor, 4)};
  cursor.position = align_up(cursor.position, 32);
  uint64_t words = read_fixed(&cursor, 32);
  stream->position = cursor.position;
  scope.stated_end =
      cursor.position + (stream->bytes.size >> 29 ? words * 32 : (uint32_t)(words * 32)); // as LLVM wraps
  return scope;
}

bool stream_enter(Stream *stream) {
  Scope scope = read_block_header(stream);
  if (scope.width < 1 || scope.width > 32)
    return stream_fail(stream, "expected a block whose ids have 1 to 32 bits, found %" PRIu32, scope.width);
  scope.mask = (uint32_t)low_bits(UINT32_MAX, scope.width);
  scope.abbreviations =
      (Abbreviations){stream->inherited[scope.block].items, stream->inherited[scope.block].count};
  stream->parents[stream->depth++] = stream->scope;
  stream->scope = scope;
  if (stream->depth == 2)
    stream_take_usual_definitions(stream);
  return true;
}

bool stream_skip(Stream *stream) {
  stream->position = read_block_header(stream).stated_end;
  return !is_past_end(stream) || stream_fail_at_end(stream, "the rest of a block");
}

bool stream_leave(Stream *stream) {
  if (stream->scope.stated_end < stream->position || stream->scope.stated_end > stream->end)
    return stream_fail(stream, "expected the block to end at bit %" PRIu64 ", as its length says",
                       stream->scope.stated_end);
  stream->position = stream->scope.stated_end;
  stream->scope = stream->parents[--stream->depth];
  return true;
}

bool stream_skip_unknown(Stream *stream) {
  if (stream->strict)
    return stream_fail(stream, "expected a block that DXIL allows here, found block %" PRIu32, stream->block);
  return stream_skip(stream);
}

String stream_text(Stream *stream, uint32_t first) {
  if (stream->text.data)
    return stream->text;
  uint32_t size = stream->count - MINIMUM(first, stream->count);
  char *text = arena_allocate(&stream->context->arena, size, 1);
  if (!text)
    return (String){"", 0};
  const uint64_t *operands = stream->operands + first;
  for (uint32_t index = 0; index < size; index++)
    text[index] = (char)operands[index];
  return (String){text, size};
}
