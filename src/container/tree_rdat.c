// The schema of RDAT. Strings and arrays stand where they are used; records refer to records by index.
#include "container/rdat.h"
#include "container/root_signature.h"
#include "container/tree_parts.h"

typedef struct RdatMapping {
  Mapper *mapper;
  Rdat rdat;            // writing
  uint64_t shown_bytes; // writing: of pool entries, which may be shared
  size_t part_size;     // writing
  bool broken;          // writing: a reference leads nowhere
  RdatBuilder builder;  // reading
} RdatMapping;

static bool may_show(RdatMapping *mapping, Bytes entry) {
  mapping->shown_bytes += entry.size;
  mapping->broken |= !entry.data || mapping->shown_bytes / DXK_MOST_SHARING > mapping->part_size;
  return !mapping->broken;
}

static void map_string_reference(RdatMapping *mapping, const char *key, uint32_t *reference) {
  Mapper *mapper = mapping->mapper;
  String text = mapper->reading || mapping->broken ? STRING("") : rdat_string(&mapping->rdat, *reference);
  if (!mapper->reading && !may_show(mapping, string_as_bytes(text)))
    return;
  map_name(mapper, key, OPTIONAL, &text);
  if (mapper->reading)
    *reference = rdat_add_string(&mapping->builder, text);
}

static uint32_t add_words(RdatMapping *mapping, Bytes words) {
  uint32_t count = words_count(words), *numbers = NEW(mapping->mapper->context, uint32_t, count);
  for (uint32_t index = 0; numbers && index < count; index++)
    numbers[index] = words_at(words, index);
  return rdat_add_array(&mapping->builder, numbers, numbers ? count : 0);
}

// An absent key stands for RDAT_NONE, which is not the same as an empty array.
static void map_array_reference(RdatMapping *mapping, const Field *field, uint32_t *reference) {
  Mapper *mapper = mapping->mapper;
  Bytes words = rdat_array(&mapping->rdat, *reference);
  if (mapper->reading)
    *reference = RDAT_NONE;
  else if (*reference == RDAT_NONE || !may_show(mapping, words))
    return;
  if (field->style == FIELD_NUMBERS) {
    if (map_words(mapper, field->name, OPTIONAL, &words, FIELD_NUMBER) && mapper->reading)
      *reference = add_words(mapping, words);
    return;
  }
  uint32_t count = words_count(words), *strings = nullptr;
  if (!map_open_array(mapper, field->name, OPTIONAL, (void *)&strings, &count, sizeof *strings))
    return;
  for (uint32_t index = 0; index < count; index++) {
    uint32_t stored = words_at(words, index);
    map_string_reference(mapping, nullptr, strings ? &strings[index] : &stored);
  }
  map_close(mapper);
  if (mapper->reading)
    *reference = rdat_add_array(&mapping->builder, strings, count);
}

// Whether fields alone give back these bytes of a root signature.
static bool is_plain_root_signature(Context *context, Bytes bytes) {
  RootSignature signature;
  Problem problem;
  Buffer encoded = {.context = context};
  if (root_signature_decode(context, bytes, &signature, &problem))
    root_signature_encode(&signature, &encoded);
  bool is_plain = encoded.size && bytes_equal(bytes, buffer_as_bytes(&encoded));
  buffer_free(&encoded);
  return is_plain;
}

static void map_bytes_reference(RdatMapping *mapping, const Field *field, RdatBytes *reference) {
  Mapper *mapper = mapping->mapper;
  Bytes bytes = rdat_bytes(&mapping->rdat, *reference);
  if (!mapper->reading && ((!reference->offset && !reference->size) || !may_show(mapping, bytes)))
    return;
  const dxk_tree_node *node = mapper_peek(mapper, field->name);
  bool as_fields = strcmp(field->name, "RootSignature") == 0 &&
                   (mapper->reading ? node && node->kind == DXK_TREE_MAP
                                    : is_plain_root_signature(mapper->context, bytes));
  if (as_fields && map_open(mapper, field->name, OPTIONAL)) {
    Buffer encoded = {.context = mapper->context};
    Detail detail = mapper->detail;
    mapper->detail = DETAIL_CONTENT;
    tree_root_signature(mapper, &(PartMapping){.part.data = bytes, .output = &encoded});
    mapper->detail = detail;
    map_close(mapper);
    bytes = buffer_as_bytes(&encoded);
  } else {
    map_bytes(mapper, field->name, OPTIONAL, &bytes, false);
  }
  if (node)
    *reference = rdat_add_bytes(&mapping->builder, bytes);
}

static void map_rdat_record(RdatMapping *mapping, RdatSection table, uint32_t stride, RdatRecord *record) {
  Mapper *mapper = mapping->mapper;
  for (const Field *field = RDAT_TABLES[table].fields; field->name; field++) {
    if (!shape_has(rdat_shape(table, stride, record), field))
      continue;
    uint32_t *member = (uint32_t *)((char *)record + field->member);
    switch (field->style) {
    case FIELD_DERIVED: break;
    case FIELD_STRING: map_string_reference(mapping, field->name, member); break;
    case FIELD_STRINGS:
    case FIELD_NUMBERS: map_array_reference(mapping, field, member); break;
    case FIELD_BYTES: map_bytes_reference(mapping, field, (RdatBytes *)member); break;
    case FIELD_RECORD:
      if (!map_number(mapper, field->name, only_if(*member != RDAT_NONE), member, UINT32_MAX))
        *member = RDAT_NONE;
      break;
    default: map_field(mapper, field, OPTIONAL, record);
    }
  }
}

static void map_table(RdatMapping *mapping, RdatSection table) {
  Mapper *mapper = mapping->mapper;
  uint32_t count = mapping->rdat.sections[table].count;
  if (!map_open_list(mapper, RDAT_TABLES[table].name, only_if(count), &count))
    return;
  for (uint32_t index = 0; index < count && !mapping->broken && map_open(mapper, nullptr, REQUIRED);
       index++) {
    RdatRecord record;
    rdat_record(&mapping->rdat, table, index, &record);
    map_rdat_record(mapping, table, mapping->builder.strides[table], &record);
    if (mapper->reading)
      rdat_add_record(&mapping->builder, table, &record);
    map_close(mapper);
  }
  map_close(mapper);
}

// The pools' entries in their order, which is otherwise that of their first use.
static void map_pools(RdatMapping *mapping) {
  Mapper *mapper = mapping->mapper;
  Bytes strings = mapping->rdat.sections[RDAT_STRINGS].data,
        arrays = mapping->rdat.sections[RDAT_ARRAYS].data;
  if (map_string_table(mapper, "StringBuffer", only_if(mapper->detail >= DETAIL_COMMON), &strings, true) &&
      mapper->reading) {
    String entry;
    for (uint32_t offset = 0; (entry = pool_string(strings, offset)).data; offset += (uint32_t)entry.size + 1)
      rdat_add_string(&mapping->builder, entry);
  }
  uint32_t count = 0;
  if (!map_open_list(mapper, "IndexArrays", only_if(mapper->detail == DETAIL_EXPLICIT), &count))
    return;
  Bytes array = {};
  for (uint32_t offset = 0; offset < words_count(arrays); offset += words_count(array) + 1) {
    array = rdat_array(&mapping->rdat, offset);
    map_words(mapper, nullptr, REQUIRED, &array, FIELD_NUMBER);
  }
  for (; count && map_words(mapper, nullptr, REQUIRED, &array, FIELD_NUMBER); count--)
    add_words(mapping, array);
  map_close(mapper);
}

bool tree_rdat(Mapper *mapper, PartMapping *part) {
  RdatMapping mapping = {.mapper = mapper, .part_size = part->part.data.size};
  RdatBuilder *builder = &mapping.builder;
  Problem problem;
  if (!mapper->reading && !rdat_decode(mapper->context, part->part.data, &mapping.rdat, &problem))
    return false;
  rdat_begin(mapper->context, builder, 0, 0);
  builder->share_records = false;
  uint32_t *stride = &builder->strides[RDAT_FUNCTIONS], latest = *stride;
  if (mapping.rdat.sections[RDAT_FUNCTIONS].count)
    *stride = mapping.rdat.sections[RDAT_FUNCTIONS].stride;
  if (map_number(mapper, "FunctionStride", only_if(*stride != latest), stride, latest) && mapper->reading &&
      (*stride < 4 || *stride % 4))
    return mapper_fail(mapper, mapper->last, "FunctionStride must be a positive multiple of 4");
  if (mapper->reading)
    map_pools(&mapping);
  for (const uint8_t *table = builder->order; *table; table++)
    if (RDAT_TABLES[*table].fields)
      map_table(&mapping, *table);
  if (mapper->reading)
    rdat_encode(builder, part->output);
  else
    map_pools(&mapping);
  return !mapping.broken;
}
