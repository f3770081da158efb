#include "bitcode/stream.h"

#include "base/buffer.h"

#include <inttypes.h>

void stream_begin(Stream *stream, Context *context, Bytes bytes, const char *part) {
  *stream =
      (Stream){.context = context, .bytes = bytes, .position = 32, .scope = {NO_BLOCK, 2}, .part = part};
}

void stream_end(Stream *stream) {
  memory_free(stream->context, stream->operands);
  VECTOR_FREE(stream->context, &stream->own);
  for (uint32_t block = 0; block < BLOCK_ID_LIMIT; block++)
    if (stream->inherited[block].items)
      VECTOR_FREE(stream->context, &stream->inherited[block]);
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
  if (stream->in_record && record)
    buffer_format(&place, "record %s, ", record);
  else if (stream->in_record)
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

static COLD bool fail_at_end(Stream *stream, const char *expected) {
  return stream_fail(stream, "expected %s, found the end of the %zu bytes of bitcode", expected,
                     stream->bytes.size);
}

static bool is_past_end(const Stream *stream) {
  return stream->position > (uint64_t)stream->bytes.size * 8;
}

uint64_t stream_peek_at_end(Bytes bytes, uint64_t position) {
  uint8_t last[8] = {0};
  if (position >> 3 < bytes.size)
    memcpy(last, bytes.data + (position >> 3), bytes.size - (size_t)(position >> 3));
  return load_u64(last) >> (position & 7);
}

// `width` is at most 57.
static ALWAYS_INLINE uint64_t read_fixed(Bytes bytes, uint64_t *position, unsigned width) {
  uint64_t value = stream_peek(bytes, *position) & ((UINT64_C(1) << width) - 1);
  *position += width;
  return value;
}

uint64_t stream_vbr(Bytes bytes, uint64_t *position, unsigned width) {
  uint64_t more = UINT64_C(1) << (width - 1), value = 0, chunk = more;
  for (unsigned shift = 0; chunk & more; shift += width - 1) {
    chunk = read_fixed(bytes, position, width);
    value |= (chunk & (more - 1)) << (shift & 63);
  }
  return value;
}

// Most operands are numbers in chunks of six bits, whose top bit says that another follows. Their lengths
// are too irregular for a branch, so the ends are found, and the top bits squeezed out, by arithmetic.
#define CHUNK_TOPS UINT64_C(0x0020820820820820)

static ALWAYS_INLINE uint64_t join_four_chunks(uint64_t chunks) {
  uint64_t pairs = (chunks & 0x01F01F) | (chunks >> 1 & 0x3E03E0);
  return (pairs & 0x3FF) | (pairs >> 2 & 0xFFC00);
}

static ALWAYS_INLINE uint64_t read_vbr6(Bytes bytes, uint64_t *position) {
  uint64_t word = stream_peek(bytes, *position);
  uint64_t ends = ~word & 0x820820;
  if (UNLIKELY(!ends)) {
    uint64_t after = *position, value = stream_vbr(bytes, &after, 6);
    *position = after;
    return value;
  }
  *position += trailing_zeros(ends) + 1;
  return join_four_chunks(word & (ends ^ (ends - 1)));
}

// Reads two numbers with one load, and stores the position after each.
static ALWAYS_INLINE void read_two_vbr6(Bytes bytes, uint64_t position, uint64_t *values, uint64_t *after) {
  uint64_t word = stream_peek(bytes, position);
  uint64_t ends = ~word & CHUNK_TOPS, later_ends = ends & (ends - 1);
  unsigned first_end = trailing_zeros(ends | UINT64_C(1) << 62) + 1;
  uint64_t first = word & (ends ^ (ends - 1));
  uint64_t second = (word & (later_ends ^ (later_ends - 1))) >> first_end;
  if (UNLIKELY(!later_ends || (first | second) >> 24 || first_end > 24)) {
    uint64_t slow = position;
    values[0] = stream_vbr(bytes, &slow, 6);
    after[0] = slow;
    values[1] = stream_vbr(bytes, &slow, 6);
    after[1] = slow;
    return;
  }
  uint64_t both = first | second << 32;
  both = (both & UINT64_C(0x0001F01F0001F01F)) | (both >> 1 & UINT64_C(0x003E03E0003E03E0));
  both = (both & UINT64_C(0x000003FF000003FF)) | (both >> 2 & UINT64_C(0x000FFC00000FFC00));
  values[0] = (uint32_t)both;
  values[1] = both >> 32;
  after[0] = position + first_end;
  after[1] = position + trailing_zeros(later_ends) + 1;
}

// May store one value more than `count`. Returns the position after the last.
static ALWAYS_INLINE uint64_t read_many_vbr6(Bytes bytes, uint64_t position, uint64_t *values,
                                             uint64_t count) {
  uint64_t after[2] = {position, position};
  for (uint64_t index = 0; index < count; index += 2)
    read_two_vbr6(bytes, after[1], values + index, after);
  return count & 1 ? after[0] : after[1];
}

static uint64_t read_rare_field(Bytes bytes, uint64_t *position, const Field *field) {
  if (field->encoding == FIELD_VBR)
    return stream_vbr(bytes, position, field->width);
  if (field->encoding == FIELD_CHAR6)
    return (uint8_t)CHAR6_ALPHABET[read_fixed(bytes, position, 6)];
  uint64_t low = read_fixed(bytes, position, 32);
  return low | read_fixed(bytes, position, field->width - 32) << 32;
}

static ALWAYS_INLINE uint64_t read_field(Bytes bytes, uint64_t *position, const Field *field) {
  if (field->encoding <= FIELD_FIXED && field->width <= 32)
    return field->literal | read_fixed(bytes, position, field->width);
  if (field->encoding == FIELD_VBR && field->width == 6)
    return read_vbr6(bytes, position);
  uint64_t after = *position, value = read_rare_field(bytes, &after, field);
  *position = after;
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
    return fail_at_end(stream, arena_format(&stream->context->arena, "%" PRIu64 " operands", count).data);
  return grow_operands(stream, count + stream->count);
}

static ALWAYS_INLINE bool read_plain_record(Stream *stream) {
  uint64_t header[2], after[2];
  read_two_vbr6(stream->bytes, stream->position, header, after);
  uint32_t count = (uint32_t)header[1];
  stream->code = (uint32_t)header[0];
  stream->in_record = true;
  stream->position = after[1];
  if (!make_room(stream, count, 6))
    return false;
  stream->position = read_many_vbr6(stream->bytes, after[1], stream->operands, count);
  stream->count = count;
  return true;
}

// Whether what is left of the record is a name, which is worth decoding straight into bytes.
static bool rest_is_text(const Stream *stream) {
  switch (stream->scope.block) {
  case BLOCK_METADATA: return stream->code == METADATA_STRING && !stream->count;
  case BLOCK_TYPES: return stream->code == TYPES_STRUCT_NAME && !stream->count;
  case BLOCK_NAMES: return stream->count == 1;
  default: return false;
  }
}

// Decodes seven characters from each load.
static bool read_characters(Stream *stream, uint32_t count, unsigned width, bool char6) {
  if ((uint64_t)count * width > stream_bits_left(stream))
    return fail_at_end(stream, arena_format(&stream->context->arena, "%" PRIu32 " characters", count).data);
  uint8_t *text = arena_allocate(&stream->context->arena, (size_t)count + 8, 1);
  if (!text)
    return false;
  Bytes bytes = stream->bytes;
  uint64_t position = stream->position, mask = low_bits(UINT64_MAX, width);
  for (uint8_t *at = text; at < text + count; at += 7, position += 7 * width) {
    uint64_t word = stream_peek(bytes, position);
    if (width == 8)
      store_u64(at, word);
    else if (char6)
      for (unsigned index = 0; index < 7; index++, word >>= 6)
        at[index] = (uint8_t)CHAR6_ALPHABET[word & 63];
    else
      for (unsigned index = 0; index < 7; index++, word >>= width)
        at[index] = (uint8_t)(word & mask);
  }
  stream->position += (uint64_t)count * width;
  stream->text = (String){(const char *)text, count};
  return true;
}

static bool read_array(Stream *stream, const Field *element) {
  uint32_t count = (uint32_t)read_vbr6(stream->bytes, &stream->position);
  if (element->encoding != FIELD_VBR && rest_is_text(stream)) {
    // DXC reads the bytes of a metadata string whatever width its abbreviation states.
    bool whole_bytes = element->encoding == FIELD_FIXED && stream->scope.block == BLOCK_METADATA;
    if (whole_bytes || element->width <= 8)
      return read_characters(stream, count, whole_bytes ? 8 : element->width,
                             element->encoding == FIELD_CHAR6);
  }
  if (!make_room(stream, count, element->width))
    return false;
  Bytes bytes = stream->bytes;
  uint64_t position = stream->position, *operands = stream->operands + stream->count;
  if (element->encoding == FIELD_VBR && element->width == 6)
    position = read_many_vbr6(bytes, position, operands, count);
  else
    for (uint32_t index = 0; index < count; index++)
      operands[index] = read_field(bytes, &position, element);
  stream->position = position;
  stream->count += count;
  return true;
}

static bool read_blob(Stream *stream) {
  uint32_t size = (uint32_t)read_vbr6(stream->bytes, &stream->position);
  uint64_t offset = align_up(stream->position, 32) / 8;
  if (stream->strict)
    return stream_fail(stream, "expected operands, found a blob, which DXIL does not allow");
  if (!bytes_hold(stream->bytes, offset, size))
    return fail_at_end(stream, "the rest of a blob");
  stream->text = (String){(const char *)stream->bytes.data + offset, size};
  stream->position = align_up(offset + size, 4) * 8;
  return true;
}

static ALWAYS_INLINE bool read_abbreviated_record(Stream *stream, uint32_t id) {
  const Scope *scope = &stream->scope;
  uint32_t number = id - ENTRY_FIRST_ABBREVIATION;
  uint32_t known = scope->inherited_count + stream->own.count - scope->first_own;
  if (UNLIKELY(number >= known))
    return stream_fail(stream, "expected an abbreviation id below %" PRIu32 ", found %" PRIu32,
                       known + ENTRY_FIRST_ABBREVIATION, id);
  const Abbreviation *abbreviation =
      number < scope->inherited_count
          ? &scope->inherited[number]
          : &stream->own.items[scope->first_own + number - scope->inherited_count];
  if (UNLIKELY(abbreviation->fault))
    return stream_fail(stream, "abbreviation %" PRIu32 " cannot be used: %s", id, abbreviation->fault);
  uint32_t count = abbreviation->scalar_count - 1;
  if (!make_room(stream, count, 0))
    return false;
  const Field *fields = abbreviation->fields;
  Bytes bytes = stream->bytes;
  uint64_t position = stream->position, *operands = stream->operands;
  stream->code = (uint32_t)read_field(bytes, &position, fields);
  for (uint32_t index = 0; index < count; index++)
    operands[index] = read_field(bytes, &position, &fields[index + 1]);
  stream->position = position;
  stream->count = count;
  stream->in_record = true;
  if (!abbreviation->tail)
    return true;
  return abbreviation->tail == FIELD_ARRAY ? read_array(stream, &fields[count + 2]) : read_blob(stream);
}

static bool read_field_definition(Stream *stream, Field *field) {
  Bytes bytes = stream->bytes;
  uint64_t header = read_fixed(bytes, &stream->position, 1);
  if (header) {
    *field = (Field){FIELD_LITERAL, 0, stream_vbr(bytes, &stream->position, 8)};
    return true;
  }
  uint64_t encoding = read_fixed(bytes, &stream->position, 3), width = encoding == FIELD_CHAR6 ? 6 : 0;
  if (encoding < FIELD_FIXED || encoding > FIELD_BLOB)
    return stream_fail(stream, "expected an abbreviation's encoding from 1 to 5, found %" PRIu64, encoding);
  if (encoding <= FIELD_VBR) {
    width = stream_vbr(bytes, &stream->position, 5);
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
  for (uint32_t index = 0; index < count; index++)
    if (fields[index].encoding == FIELD_VBR && fields[index].width > 32)
      return "its chunks are wider than 32 bits";
  if (!scalar_count)
    return "it starts with an array or a blob";
  if (scalar_count == count)
    return NULL;
  if (fields[scalar_count].encoding == FIELD_BLOB)
    return scalar_count + 1 == count ? NULL : "its blob is not its last field";
  if (scalar_count + 2 != count)
    return "its array is not followed by exactly one field";
  if (is_tail(&fields[count - 1]) || fields[count - 1].encoding == FIELD_LITERAL)
    return "its array's elements are not numbers";
  return NULL;
}

static bool define_abbreviation(Stream *stream, Abbreviations *list) {
  uint32_t count = (uint32_t)stream_vbr(stream->bytes, &stream->position, 5);
  if (!count)
    return stream_fail(stream, "expected an abbreviation with fields, found an empty one");
  if ((uint64_t)count * 4 > stream_bits_left(stream))
    return fail_at_end(stream, "the rest of an abbreviation");
  if (!WITHIN_LIMIT(stream->context, ABBREVIATION_FIELDS, count))
    return false;
  Field *fields = arena_allocate(&stream->context->arena, count, sizeof *fields);
  if (!fields)
    return false;
  for (uint32_t index = 0; index < count; index++)
    if (!read_field_definition(stream, &fields[index]))
      return false;
  uint32_t scalars = 0;
  while (scalars < count && !is_tail(&fields[scalars]))
    scalars++;
  Abbreviation abbreviation = {fields, scalars, scalars < count ? fields[scalars].encoding : 0,
                               find_fault(fields, scalars, count)};
  return !list || VECTOR_PUSH(stream->context, list, abbreviation);
}

static void leave_block(Stream *stream) {
  stream->position = align_up(stream->position, 32);
  if (!stream->depth) {
    stream_fail(stream, "expected a block, found the end of one");
  } else if (is_past_end(stream)) {
    fail_at_end(stream, "the rest of the block");
  } else if (stream->scope.block == BLOCK_CODE && stream->position != stream->scope.stated_end) {
    stream_fail(stream, "expected the block to end at bit %" PRIu64 ", as its length says, found %" PRIu64,
                stream->scope.stated_end, stream->position);
  } else {
    stream->own.count = stream->scope.first_own;
    stream->scope = stream->parents[--stream->depth];
  }
}

static ALWAYS_INLINE uint32_t read_entry_id(Stream *stream) {
  stream->start = stream->position;
  stream->in_record = false;
  stream->count = 0;
  stream->text = (String){NULL, 0};
  uint64_t id = stream_peek(stream->bytes, stream->position);
  stream->position += stream->scope.width;
  return (uint32_t)id & (uint32_t)((UINT64_C(1) << stream->scope.width) - 1);
}

Entry stream_next(Stream *stream) {
  while (context_ok(stream->context)) {
    uint32_t id = read_entry_id(stream);
    if (LIKELY(id >= ENTRY_PLAIN)) {
      if (!(id == ENTRY_PLAIN ? read_plain_record(stream) : read_abbreviated_record(stream, id)))
        return AT_END;
      if (LIKELY(!is_past_end(stream)))
        return AT_RECORD;
      fail_at_end(stream, "the rest of the record");
    } else if (id == ENTRY_BLOCK) {
      stream->code = (uint32_t)stream_vbr(stream->bytes, &stream->position, 8);
      return AT_BLOCK;
    } else if (id == ENTRY_END) {
      leave_block(stream);
      return AT_END;
    } else if (stream->scope.block == BLOCK_INFO || !stream->depth) {
      stream->code = ENTRY_DEFINITION;
      return AT_RECORD; // with `in_record` false, for the caller to deal with
    } else {
      define_abbreviation(stream, &stream->own);
    }
  }
  return AT_END;
}

bool stream_next_record(Stream *stream) {
  Entry entry;
  while ((entry = stream_next(stream)) == AT_BLOCK)
    stream_skip_unknown(stream);
  return entry == AT_RECORD;
}

static Scope read_block_header(Stream *stream) {
  Scope scope = {stream->code, (uint32_t)stream_vbr(stream->bytes, &stream->position, 4)};
  stream->position = align_up(stream->position, 32);
  uint64_t words = read_fixed(stream->bytes, &stream->position, 32);
  scope.stated_end = stream->position + words * 32;
  return scope;
}

bool stream_enter(Stream *stream) {
  Scope scope = read_block_header(stream);
  if (scope.width < 1 || scope.width > 32)
    return stream_fail(stream, "expected a block whose ids have 1 to 32 bits, found %" PRIu32, scope.width);
  scope.inherited = stream->inherited[scope.block].items;
  scope.inherited_count = stream->inherited[scope.block].count;
  scope.first_own = stream->own.count;
  stream->parents[stream->depth++] = stream->scope;
  stream->scope = scope;
  return true;
}

bool stream_skip(Stream *stream) {
  stream->position = read_block_header(stream).stated_end;
  return !is_past_end(stream) || fail_at_end(stream, "the rest of a block");
}

bool stream_skip_unknown(Stream *stream) {
  if (stream->strict)
    return stream_fail(stream, "expected a block that DXIL allows here, found block %" PRIu32, stream->code);
  return stream_skip(stream);
}

bool stream_read_information(Stream *stream) {
  if (stream->has_information)
    return stream_skip_unknown(stream);
  if (!stream_enter(stream))
    return false;
  Abbreviations *target = NULL;
  while (stream_next_record(stream)) {
    if (stream->in_record && stream->code == INFO_SET_BLOCK) {
      if (!stream_expect_at_least(stream, 1))
        return false;
      uint32_t block = (uint32_t)stream->operands[0];
      target = block > BLOCK_MODULE && block < BLOCK_ID_LIMIT ? &stream->inherited[block] : NULL;
      stream->has_information = true;
    } else if (!stream->has_information &&
               (stream->code == INFO_BLOCK_NAME || stream->code == INFO_RECORD_NAME || !stream->in_record)) {
      stream_fail(stream, "expected a SET_BLOCK record, found what describes a block");
    } else if (!stream->in_record) {
      define_abbreviation(stream, target);
    }
  }
  return context_ok(stream->context);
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
