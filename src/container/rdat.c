#include "container/rdat.h"

enum { HEADER_SIZE = 8, FIRST_FUNCTION_SIZE = 44, LONGEST_RECORD = 256 };

Shape rdat_shape(RdatSection table, uint32_t stride, const void *record) {
  const RdatTable *layout = &RDAT_TABLES[table];
  return (Shape){layout->fields, stride, layout->has_kinds ? field_get(layout->fields, record) : 0};
}

static bool decode_section(Context *context, Rdat *rdat, uint32_t type, Bytes data, uint32_t offset,
                           Problem *problem) {
  if (type >= RDAT_SECTIONS || !RDAT_TABLES[type].name)
    return true;
  uint32_t count = 0, stride = 0;
  if (RDAT_TABLES[type].fields) {
    count = words_at(data, 0);
    stride = words_at(data, 1);
    if (!bytes_hold(data, HEADER_SIZE, (uint64_t)count * stride) || (count && stride < 4))
      return container_problem(context, problem, "RDAT", offset,
                               "the %u bytes of %s cannot hold %u records of %u bytes", (unsigned)data.size,
                               RDAT_TABLES[type].name, count, stride);
    data = (Bytes){data.data + HEADER_SIZE, (size_t)count * stride};
  }
  if (!rdat->sections[type].data.data)
    rdat->order[strlen((const char *)rdat->order)] = (uint8_t)type;
  rdat->sections[type].data = data;
  rdat->sections[type].count = count;
  rdat->sections[type].stride = stride;
  return true;
}

bool rdat_decode(Context *context, Bytes bytes, Rdat *rdat, Problem *problem) {
  *rdat = (Rdat){.version = words_at(bytes, 0)};
  uint32_t count = words_at(bytes, 1);
  if (!bytes_hold(bytes, HEADER_SIZE, (uint64_t)count * 4))
    return container_problem(context, problem, "RDAT", 0,
                             "%u bytes cannot hold the header and the offsets of %u sections",
                             (unsigned)bytes.size, count);
  if (rdat->version < RDAT_VERSION)
    return container_problem(context, problem, "RDAT", 0,
                             "the version is 0x%X; released compilers write 0x%X", rdat->version,
                             (unsigned)RDAT_VERSION);
  size_t next = HEADER_SIZE + (size_t)count * 4;
  for (uint32_t index = 0; index < count; index++) {
    uint32_t offset = words_at(bytes, 2 + index);
    if (offset < next || !bytes_hold(bytes, offset, HEADER_SIZE))
      return container_problem(context, problem, "RDAT", HEADER_SIZE + (size_t)index * 4,
                               "section %u starts at %u, inside what precedes it or past the end", index,
                               offset);
    Bytes data = {bytes.data + offset + HEADER_SIZE, load_u32(bytes.data + offset + 4)};
    if (!bytes_hold(bytes, (uint64_t)offset + HEADER_SIZE, data.size))
      return container_problem(context, problem, "RDAT", offset,
                               "the %u bytes of section %u run past the end", (unsigned)data.size, index);
    if (!decode_section(context, rdat, load_u32(bytes.data + offset), data, offset, problem))
      return false;
    next = offset + HEADER_SIZE + data.size;
  }
  return true;
}

bool rdat_record(const Rdat *rdat, RdatSection table, uint32_t index, void *record) {
  memset(record, 0, RDAT_TABLES[table].record_size);
  if (index >= rdat->sections[table].count)
    return false;
  uint32_t stride = rdat->sections[table].stride;
  const uint8_t *bytes = rdat->sections[table].data.data + (size_t)index * stride;
  field_set(RDAT_TABLES[table].fields, record, load_u32(bytes));
  record_decode(rdat_shape(table, stride, record), bytes, record);
  return true;
}

String rdat_string(const Rdat *rdat, uint32_t reference) {
  return pool_string(rdat->sections[RDAT_STRINGS].data, reference);
}

Bytes rdat_array(const Rdat *rdat, uint32_t reference) {
  Bytes pool = rdat->sections[RDAT_ARRAYS].data;
  uint64_t start = (uint64_t)reference * 4 + 4, size = (uint64_t)words_at(pool, reference) * 4;
  return bytes_hold(pool, start, size) ? (Bytes){pool.data + start, (size_t)size} : (Bytes){};
}

Bytes rdat_bytes(const Rdat *rdat, RdatBytes reference) {
  Bytes pool = rdat->sections[RDAT_BYTES].data;
  return pool.data && bytes_hold(pool, reference.offset, reference.size)
             ? (Bytes){pool.data + reference.offset, reference.size}
             : (Bytes){};
}

// What a field stands for, so that a change to one pool entry does not show in every later reference.
static String reference_text(Context *context, const Rdat *rdat, const Field *field, const void *record) {
  uint32_t value = field_get(field, record);
  if (field->style == FIELD_STRING)
    return arena_format(&context->arena, "\"%.*s\"", SHOW(rdat_string(rdat, value)));
  if (field->style != FIELD_STRINGS && field->style != FIELD_NUMBERS)
    return field_text(context, field, value);
  Bytes array = rdat_array(rdat, value);
  Buffer text = {.context = context};
  buffer_char(&text, '[');
  for (uint32_t index = 0; index < words_count(array) && text.size < 256; index++) {
    buffer_text(&text, index ? ", " : "");
    if (field->style == FIELD_STRINGS)
      buffer_format(&text, "\"%.*s\"", SHOW(rdat_string(rdat, words_at(array, index))));
    else
      buffer_unsigned(&text, words_at(array, index));
  }
  buffer_char(&text, ']');
  return buffer_as_string(&text);
}

static void compare_table(Differences *differences, RdatSection table, const Rdat *expected,
                          const Rdat *found) {
  Context *context = differences->context;
  const char *name = RDAT_TABLES[table].name;
  uint32_t count = expected->sections[table].count, stride = expected->sections[table].stride;
  if (!number_compare(differences, arena_format(&context->arena, "number of %s", name).data, count,
                      found->sections[table].count) ||
      !count ||
      !number_compare(differences, arena_format(&context->arena, "record size of %s", name).data, stride,
                      found->sections[table].stride))
    return;
  for (uint32_t index = 0; index < count && differences->count < COUNT_OF(differences->items); index++) {
    RdatRecord wanted, actual;
    rdat_record(expected, table, index, &wanted);
    rdat_record(found, table, index, &actual);
    Shape shape = rdat_shape(table, stride, &wanted);
    for (const Field *field = shape.fields; field->name; field++) {
      if (!shape_has(shape, field))
        continue;
      String before = reference_text(context, expected, field, &wanted),
             after = reference_text(context, found, field, &actual);
      if (!string_equal(before, after))
        differences_add(differences, before, after, "%s[%u].%s", name, index, field->name);
    }
  }
}

bool rdat_compare(Differences *differences, Bytes expected, Bytes found) {
  if (bytes_equal(expected, found))
    return true;
  uint32_t known = differences->total;
  Rdat wanted, actual;
  Problem problem;
  if (rdat_decode(differences->context, expected, &wanted, &problem) &&
      rdat_decode(differences->context, found, &actual, &problem)) {
    for (uint32_t table = 0; table < RDAT_SECTIONS; table++)
      if (RDAT_TABLES[table].fields)
        compare_table(differences, table, &wanted, &actual);
    for (uint32_t section = 0; section < RDAT_SECTIONS && differences->total == known; section++)
      if (RDAT_TABLES[section].name)
        bytes_compare(differences, RDAT_TABLES[section].name, wanted.sections[section].data,
                      actual.sections[section].data);
  }
  return differences->total == known && bytes_compare(differences, "the part", expected, found);
}

void rdat_begin(Context *context, RdatBuilder *builder, uint32_t validator_major, uint32_t validator_minor) {
  uint32_t minor = validator_major == 1 ? validator_minor : UINT32_MAX;
  *builder = (RdatBuilder){.share_records = minor >= 7,
                           .order = {RDAT_STRINGS,
                                     RDAT_RESOURCES,
                                     RDAT_FUNCTIONS,
                                     RDAT_ARRAYS,
                                     RDAT_BYTES,
                                     RDAT_SUBOBJECTS,
                                     RDAT_NODE_IDS,
                                     RDAT_NODE_ATTRIBUTES,
                                     RDAT_IO_ATTRIBUTES,
                                     RDAT_IO_NODES,
                                     RDAT_NODE_SHADERS,
                                     RDAT_ELEMENTS,
                                     RDAT_VERTEX_SHADERS,
                                     RDAT_PIXEL_SHADERS,
                                     RDAT_HULL_SHADERS,
                                     RDAT_DOMAIN_SHADERS,
                                     RDAT_GEOMETRY_SHADERS,
                                     RDAT_COMPUTE_SHADERS,
                                     RDAT_MESH_SHADERS,
                                     RDAT_AMPLIFICATION_SHADERS}};
  for (uint32_t section = 0; section < RDAT_SECTIONS; section++) {
    builder->sections[section].bytes.context = context;
    builder->strides[section] = RDAT_TABLES[section].stride;
  }
  if (minor < 8)
    builder->strides[RDAT_FUNCTIONS] = FIRST_FUNCTION_SIZE;
  rdat_add_string(builder, STRING(""));
}

uint32_t rdat_add_string(RdatBuilder *builder, String text) {
  return pool_add_string(&builder->sections[RDAT_STRINGS], text, true);
}

uint32_t rdat_add_array(RdatBuilder *builder, const uint32_t *numbers, uint32_t count) {
  Pool *pool = &builder->sections[RDAT_ARRAYS];
  Buffer array = {.context = pool->bytes.context};
  buffer_u32(&array, count);
  for (uint32_t index = 0; index < count; index++)
    buffer_u32(&array, numbers[index]);
  uint32_t offset = pool_add_bytes(pool, buffer_as_bytes(&array), true);
  buffer_free(&array);
  return offset / 4;
}

RdatBytes rdat_add_bytes(RdatBuilder *builder, Bytes bytes) {
  return (RdatBytes){pool_add_bytes(&builder->sections[RDAT_BYTES], bytes, true), (uint32_t)bytes.size};
}

uint32_t rdat_add_record(RdatBuilder *builder, RdatSection table, const void *record) {
  uint8_t bytes[LONGEST_RECORD] = {};
  uint32_t stride = MINIMUM(builder->strides[table], LONGEST_RECORD);
  record_store(rdat_shape(table, stride, record), record, bytes);
  return pool_add_bytes(&builder->sections[table], (Bytes){bytes, stride}, builder->share_records) / stride;
}

static size_t section_size(const RdatBuilder *builder, RdatSection section) {
  size_t size = builder->sections[section].bytes.size;
  return size ? (size_t)align_up(size, 4) + (RDAT_TABLES[section].fields ? HEADER_SIZE : 0) : 0;
}

void rdat_encode(const RdatBuilder *builder, Buffer *output) {
  uint8_t sections[RDAT_SECTIONS];
  uint32_t count = 0;
  for (const uint8_t *section = builder->order; *section; section++)
    if (section_size(builder, *section))
      sections[count++] = *section;
  buffer_u32(output, RDAT_VERSION);
  buffer_u32(output, count);
  size_t offset = HEADER_SIZE + (size_t)count * 4;
  for (uint32_t index = 0; index < count; index++) {
    buffer_u32(output, (uint32_t)offset);
    offset += HEADER_SIZE + section_size(builder, sections[index]);
  }
  for (uint32_t index = 0; index < count; index++) {
    RdatSection section = sections[index];
    const Buffer *content = &builder->sections[section].bytes;
    buffer_u32(output, section);
    buffer_u32(output, (uint32_t)section_size(builder, section));
    if (RDAT_TABLES[section].fields) {
      buffer_u32(output, (uint32_t)(content->size / builder->strides[section]));
      buffer_u32(output, builder->strides[section]);
    }
    buffer_append(output, content->data, content->size);
    buffer_fill(output, 0, (0 - content->size) % 4);
  }
}
