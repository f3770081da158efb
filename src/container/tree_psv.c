// The schema of PSV0.
#include "container/psv.h"
#include "container/tree_parts.h"
#include "spec/semantics.h"

#include <stdlib.h>

enum { LLVM_LATEST_VERSION = 3, RESOURCE_FLAGS_OFFSET = 20, LONGEST_RECORD = UINT16_MAX };

typedef struct PsvMapping {
  Mapper *mapper;
  Psv psv;
  NamePlacer placer;
} PsvMapping;

static void map_output_vectors(Mapper *mapper, PsvInfo *info) {
  uint32_t count = PSV_STREAMS;
  if (!map_open_list(mapper, "SigOutputVectors", OPTIONAL, &count))
    return;
  if (count > PSV_STREAMS)
    mapper_fail(mapper, nullptr, "SigOutputVectors has one number for each of %d streams, not %u",
                PSV_STREAMS, count);
  for (uint32_t stream = 0; stream < PSV_STREAMS; stream++)
    map_number(mapper, nullptr, OPTIONAL, &info->output_vectors[stream], UINT8_MAX);
  map_close(mapper);
}

static void map_info(PsvMapping *mapping) {
  Mapper *mapper = mapping->mapper;
  Psv *psv = &mapping->psv;
  uint32_t version = psv->version, stage = psv->info.stage;
  if (mapper->detail == DETAIL_LLVM) {
    version = MINIMUM(version, LLVM_LATEST_VERSION);
    stage = stage <= STAGE_AMPLIFICATION ? stage : STAGE_COMPUTE;
  }
  map_number(mapper, "Version", REQUIRED, &version, PSV_LATEST_VERSION);
  map_number(mapper, "ShaderStage", REQUIRED, &stage, UINT8_MAX);
  Psv usual = psv_begin(version, stage);
  if (mapper->reading) {
    *psv = usual;
    psv->info.maximum_wave_lanes = UINT32_MAX;
  } else if (mapper->detail == DETAIL_LLVM) {
    psv->version = version;
    psv->info.stage = stage;
    psv->info_size = usual.info_size;
    psv->resource_size = usual.resource_size;
    psv->element_size = usual.element_size;
  }
  if (map_number(mapper, "RuntimeInfoSize", only_if(psv->info_size != usual.info_size), &psv->info_size,
                 LONGEST_RECORD) &&
      psv->info_size < usual.info_size)
    mapper_fail(mapper, mapper->last, "RuntimeInfoSize is too small for the %u bytes of version %u",
                usual.info_size, version);
  for (const Field *field = PSV_INFO_FIELDS + 1; field->name; field++) {
    if (!shape_has(psv_info_shape(&usual), field))
      continue;
    if (field->style < FIELD_ITEM)
      map_field(mapper, field, OPTIONAL, &psv->info);
    else if (field->member == offsetof(PsvInfo, output_vectors))
      map_output_vectors(mapper, &psv->info);
  }
  if (version >= 3) {
    map_name(mapper, "EntryName", OPTIONAL, &psv->entry_name);
    map_name_offset(mapper, "EntryNameOffset", &mapping->placer, psv->entry_name,
                    &psv->info.entry_name_offset);
  }
}

static void map_resources(Mapper *mapper, Psv *psv) {
  map_number(mapper, "ResourceStride", OPTIONAL, &psv->resource_size, LONGEST_RECORD);
  if (!map_open_array(mapper, "Resources", OPTIONAL, (void *)&psv->resources, &psv->resource_count,
                      sizeof *psv->resources))
    return;
  uint32_t smallest = psv_begin(0, 0).resource_size;
  if (psv->resource_count && psv->resource_size < smallest)
    mapper_fail(mapper, nullptr, "ResourceStride is %u, too small for the %u bytes of a resource",
                psv->resource_size, smallest);
  if (!mapper_may_build(mapper, (uint64_t)psv->resource_count * psv->resource_size))
    return;
  for (uint32_t index = 0; index < psv->resource_count && map_open(mapper, nullptr, REQUIRED); index++) {
    PsvResource *resource = &psv->resources[index];
    map_record(mapper, (Shape){PSV_RESOURCE_FIELDS, MINIMUM(psv->resource_size, RESOURCE_FLAGS_OFFSET), 0},
               resource, "Type");
    // LLVM demands the flag even when it is false.
    bool is_atomic = resource->flags & PSV_USED_BY_ATOMIC64;
    if (psv->resource_size >= RESOURCE_FLAGS_OFFSET + 4 && map_open(mapper, "Flags", OPTIONAL)) {
      map_bool(mapper, "UsedByAtomic64", OPTIONAL, &is_atomic);
      resource->flags = is_atomic ? PSV_USED_BY_ATOMIC64 : 0;
      map_close(mapper);
    }
    if (mapper->reading && !mapper_peek(mapper, "UpperBound"))
      resource->upper_bound = resource->lower_bound;
    map_close(mapper);
  }
  map_close(mapper);
}

static void map_element(PsvMapping *mapping, PsvElement *element) {
  Mapper *mapper = mapping->mapper;
  if (mapper->detail == DETAIL_LLVM && element->kind > SEMANTIC_CULL_PRIMITIVE)
    element->kind = UINT8_MAX;
  map_name(mapper, "Name", OPTIONAL, &element->name);
  map_name_offset(mapper, "NameOffset", &mapping->placer, element->name, &element->name_offset);
  if (map_words(mapper, "Indices", REQUIRED, &element->indices, FIELD_NUMBER) &&
      words_count(element->indices) > UINT8_MAX)
    mapper_fail(mapper, mapper_peek(mapper, "Indices"), "an element can have at most %d rows", UINT8_MAX);
  element->rows = words_count(element->indices);
  map_number(mapper, "IndicesOffset", only_if(mapper->detail == DETAIL_EXPLICIT), &element->indices_offset,
             UINT32_MAX);
  map_record(mapper, (Shape){PSV_ELEMENT_FIELDS, PSV_ELEMENT_SIZE, 0}, element, nullptr);
}

static void map_elements(PsvMapping *mapping, PsvSignature list) {
  Mapper *mapper = mapping->mapper;
  uint32_t *count = &mapping->psv.info.element_counts[list];
  if (!map_open_array(mapper, PSV_SIGNATURE_NAMES[list], OPTIONAL, (void *)&mapping->psv.elements[list],
                      count, sizeof(PsvElement)))
    return;
  if (*count > UINT8_MAX)
    mapper_fail(mapper, nullptr, "a signature can have at most %d elements", UINT8_MAX);
  for (uint32_t index = 0; index < *count && map_open(mapper, nullptr, REQUIRED); index++) {
    map_element(mapping, &mapping->psv.elements[list][index]);
    map_close(mapper);
  }
  map_close(mapper);
}

// One past the last row that the elements of a stream occupy.
static uint32_t vectors_used(const Psv *psv, PsvSignature list, uint32_t stream) {
  uint32_t vectors = 0;
  for (uint32_t index = 0; index < psv->info.element_counts[list]; index++) {
    const PsvElement *element = &psv->elements[list][index];
    if (element->allocated && element->stream == stream)
      vectors = MAXIMUM(vectors, element->start_row + element->rows);
  }
  return MINIMUM(vectors, UINT8_MAX);
}

static void count_vectors(Mapper *mapper, Psv *psv) {
  if (!mapper_peek(mapper, "SigInputVectors"))
    psv->info.input_vectors = vectors_used(psv, PSV_INPUT, 0);
  if (!mapper_peek(mapper, "SigPatchConstOrPrimVectors") && !mapper_peek(mapper, "SigPrimVectors"))
    psv->info.patch_or_primitive_vectors = vectors_used(psv, PSV_PATCH_OR_PRIMITIVE, 0);
  for (uint32_t stream = 0; stream < PSV_STREAMS && !mapper_peek(mapper, "SigOutputVectors"); stream++)
    psv->info.output_vectors[stream] = vectors_used(psv, PSV_OUTPUT, stream);
}

// LLVM also keeps masks for streams that the stage lacks, so those may have any length.
static void map_mask(PsvMapping *mapping, const char *key, Use use, PsvMask mask) {
  Mapper *mapper = mapping->mapper;
  const dxk_tree_node *node = mapper_peek(mapper, key);
  uint32_t wanted = psv_mask_words(&mapping->psv, mask);
  Bytes *words = &mapping->psv.masks[mask];
  if (map_words(mapper, key, use, words, FIELD_HEX) && mapper->reading && wanted && words->size &&
      words_count(*words) != wanted)
    mapper_fail(mapper, node,
                "%s has %u words, but the numbers of vectors call for %u; an empty list stands for zeros",
                psv_mask_name(mask), words_count(*words), wanted);
}

static void map_stream_masks(PsvMapping *mapping, const char *key, Use use, PsvMask first) {
  uint32_t count = PSV_STREAMS;
  if (!map_open_list(mapping->mapper, key, use, &count))
    return;
  if (count > PSV_STREAMS)
    mapper_fail(mapping->mapper, nullptr, "%s has one list for each of %d streams, not %u", key, PSV_STREAMS,
                count);
  for (uint32_t stream = 0; stream < PSV_STREAMS; stream++)
    map_mask(mapping, nullptr, OPTIONAL, first + stream);
  map_close(mapping->mapper);
}

static void map_masks(PsvMapping *mapping) {
  const Psv *psv = &mapping->psv;
  uint32_t stage = psv->info.stage;
  if (psv->info.uses_view_id) {
    bool has_primitives =
        psv_mask_words(psv, PSV_VIEW_ID_PATCH_OR_PRIMITIVE) && mapping->mapper->detail != DETAIL_LLVM;
    map_stream_masks(mapping, "OutputVectorMasks", OPTIONAL, PSV_VIEW_ID_OUTPUTS);
    if (stage == STAGE_HULL || has_primitives)
      map_mask(mapping, "PatchOrPrimMasks", OPTIONAL, PSV_VIEW_ID_PATCH_OR_PRIMITIVE);
  }
  map_stream_masks(mapping, "InputOutputMap", OPTIONAL, PSV_INPUT_TO_OUTPUTS);
  if (stage == STAGE_HULL)
    map_mask(mapping, "InputPatchMap", OPTIONAL, PSV_INPUT_TO_PATCH);
  if (stage == STAGE_DOMAIN)
    map_mask(mapping, "PatchOutputMap", OPTIONAL, PSV_PATCH_TO_OUTPUT);
}

typedef struct NameUse {
  String name;
  uint32_t *offset;
} NameUse;

typedef VECTOR(NameUse) NameUses;

static NameUses list_names(Context *context, Psv *psv) {
  NameUses uses = {};
  for (uint32_t list = 0; list < PSV_SIGNATURES; list++)
    for (uint32_t index = 0; index < psv->info.element_counts[list]; index++)
      VECTOR_PUSH(context, &uses,
                  (NameUse){psv->elements[list][index].name, &psv->elements[list][index].name_offset});
  if (psv->version >= 3)
    VECTOR_PUSH(context, &uses, (NameUse){psv->entry_name, &psv->info.entry_name_offset});
  return uses;
}

// Descending by the last byte, then the one before: a string comes right after those that end with it.
static int compare_tails(const void *left, const void *right) {
  String a = ((const NameUse *)left)->name, b = ((const NameUse *)right)->name;
  for (size_t back = 1; back <= a.size && back <= b.size; back++)
    if (a.data[a.size - back] != b.data[b.size - back])
      return (uint8_t)b.data[b.size - back] - (uint8_t)a.data[a.size - back];
  return (a.size < b.size) - (a.size > b.size);
}

// LLVM lets a name be the tail of another.
static bool lay_out_as_llvm(Context *context, Psv *psv) {
  NameUses uses = list_names(context, psv);
  if (uses.count)
    qsort(uses.items, uses.count, sizeof *uses.items, compare_tails);
  Pool table = {.bytes.context = context};
  String previous = STRING("");
  pool_add_string(&table, previous, false);
  for (uint32_t index = 0; index < uses.count; index++) {
    String name = uses.items[index].name;
    bool is_tail =
        name.size <= previous.size && string_equal(string_skip(previous, previous.size - name.size), name);
    if (!is_tail) {
      pool_add_string(&table, name, false);
      previous = name;
    }
    *uses.items[index].offset = (uint32_t)(table.bytes.size - name.size - 1);
  }
  buffer_align(&table.bytes, 4);
  psv->strings = buffer_as_bytes(&table.bytes);
  return psv_lay_out_indices(context, psv);
}

static bool lay_out_as_given(Context *context, Psv *psv) {
  NamePlacer placer = placer_begin(context, psv->strings);
  NameUses uses = list_names(context, psv);
  // An empty name may point into the padding.
  buffer_align(&placer.table, 4);
  for (uint32_t index = 0; index < uses.count; index++)
    *uses.items[index].offset = placer_find(&placer, uses.items[index].name, *uses.items[index].offset);
  buffer_align(&placer.table, 4);
  psv->strings = buffer_as_bytes(&placer.table);
  Bytes table = psv->indices;
  bool all_placed = true;
  for (uint32_t list = 0; list < PSV_SIGNATURES; list++)
    for (uint32_t index = 0; index < psv->info.element_counts[list]; index++) {
      const PsvElement *element = &psv->elements[list][index];
      uint64_t start = (uint64_t)element->indices_offset * 4;
      all_placed &= !element->rows ||
                    (bytes_hold(table, start, element->indices.size) &&
                     bytes_equal(element->indices, (Bytes){table.data + start, element->indices.size}));
    }
  return all_placed ? context_ok(context) : psv_lay_out_indices(context, psv);
}

// The masks are written as given, since LLVM keeps some that the part has no place for.
static void encode(const Psv *psv, Buffer *output) {
  psv_encode(psv, output);
  if (!context_ok(output->context))
    return;
  for (uint32_t mask = 0; mask < PSV_MASKS; mask++)
    output->size -= (size_t)psv_mask_words(psv, mask) * 4;
  for (uint32_t mask = 0; mask < PSV_MASKS; mask++) {
    buffer_append(output, psv->masks[mask].data, psv->masks[mask].size);
    buffer_fill(output, 0, psv->masks[mask].size ? 0 : (size_t)psv_mask_words(psv, mask) * 4);
  }
}

static void lay_out_and_encode(Context *context, PartMapping *part, Psv *psv, bool has_table, bool as_dxc) {
  if (has_table ? lay_out_as_given(context, psv)
      : as_dxc  ? psv_lay_out(context, psv)
                : lay_out_as_llvm(context, psv))
    encode(psv, part->output);
}

static bool references_resolve(const Psv *psv) {
  bool fine = psv->version < 3 || psv->entry_name.data;
  for (uint32_t list = 0; list < PSV_SIGNATURES; list++)
    for (uint32_t index = 0; index < psv->info.element_counts[list]; index++) {
      const PsvElement *element = &psv->elements[list][index];
      fine &= element->name.data && (element->indices.data || !element->rows);
    }
  return fine;
}

static bool map_layout_choice(Mapper *mapper) {
  String layout = STRING("DXC");
  if (!map_string(mapper, "StringLayout", only_if(mapper->detail == DETAIL_COMMON), &layout))
    return false;
  if (!string_is(layout, "DXC") && !string_is(layout, "LLVM"))
    mapper_fail(mapper, mapper->last, "StringLayout must be DXC or LLVM, not '%.*s'", SHOW(layout));
  return string_is(layout, "DXC");
}

bool tree_psv(Mapper *mapper, PartMapping *part) {
  PsvMapping mapping = {.mapper = mapper};
  Psv *psv = &mapping.psv;
  Problem problem;
  if (!mapper->reading &&
      !(psv_decode(mapper->context, part->part.data, part->stage, psv, &problem) && references_resolve(psv)))
    return false;
  mapping.placer = placer_begin(mapper->context, psv->strings);
  map_info(&mapping);
  map_resources(mapper, psv);
  bool has_table = false, as_dxc = true;
  if (psv->version) {
    if (map_number(mapper, "ElementStride", only_if(psv->element_size != PSV_ELEMENT_SIZE),
                   &psv->element_size, LONGEST_RECORD) &&
        psv->element_size < PSV_ELEMENT_SIZE)
      mapper_fail(mapper, mapper->last, "ElementStride is too small for the %d bytes of an element",
                  PSV_ELEMENT_SIZE);
    for (uint32_t list = 0; list < PSV_SIGNATURES; list++)
      map_elements(&mapping, list);
    if (mapper->reading && context_ok(mapper->context))
      count_vectors(mapper, psv);
    map_masks(&mapping);
    as_dxc = map_layout_choice(mapper) || part->dxc_layout;
    has_table = map_string_table(mapper, "StringTable", only_if(mapper->detail == DETAIL_EXPLICIT),
                                 &psv->strings, true);
    map_words(mapper, "IndexTable", only_if(mapper->detail == DETAIL_EXPLICIT), &psv->indices, FIELD_NUMBER);
  }
  if (mapper->reading && context_ok(mapper->context))
    lay_out_and_encode(mapper->context, part, psv, has_table, as_dxc);
  return true;
}
