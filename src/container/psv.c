#include "container/psv.h"

#include "container/signature.h"
#include "spec/dxil.h"
#include "spec/semantics.h"

static const uint32_t INFO_SIZES[PSV_LATEST_VERSION + 1] = {24, 36, 48, 52, 56};
enum { FIRST_RESOURCE_SIZE = 16, RESOURCE_SIZE = 24 };

static NAMES(resource_type_name, "Invalid", "Sampler", "CBV", "SRVTyped", "SRVRaw", "SRVStructured",
             "UAVTyped", "UAVRaw", "UAVStructured", "UAVStructuredWithCounter");

static NAMES(resource_flag_name, "UsedByAtomic64");

NAMES(psv_mask_name, "OutputVectorMasks[0]", "OutputVectorMasks[1]", "OutputVectorMasks[2]",
      "OutputVectorMasks[3]", "PatchOrPrimMasks", "InputOutputMap[0]", "InputOutputMap[1]",
      "InputOutputMap[2]", "InputOutputMap[3]", "InputPatchMap", "PatchOutputMap");

const char *const PSV_SIGNATURE_NAMES[] = {"SigInputElements", "SigOutputElements", "SigPatchOrPrimElements"};

#define INFO(...) FIELD(PsvInfo, __VA_ARGS__)
const Field PSV_INFO_FIELDS[] = {
    INFO(stage, "ShaderStage", 24, 1, FIELD_NUMBER),
    INFO(depth_output, "DepthOutput", 0, 1, FIELD_NUMBER, STAGE_BIT(PIXEL)),
    INFO(sample_frequency, "SampleFrequency", 1, 1, FIELD_NUMBER, STAGE_BIT(PIXEL)),
    INFO(input_primitive, "InputPrimitive", 0, 4, FIELD_NUMBER, STAGE_BIT(GEOMETRY)),
    INFO(output_topology, "OutputTopology", 4, 4, FIELD_NUMBER, STAGE_BIT(GEOMETRY)),
    INFO(stream_mask, "OutputStreamMask", 8, 4, FIELD_NUMBER, STAGE_BIT(GEOMETRY)),
    INFO(input_control_points, "InputControlPointCount", 0, 4, FIELD_NUMBER,
         STAGE_BIT(HULL) | STAGE_BIT(DOMAIN)),
    INFO(output_control_points, "OutputControlPointCount", 4, 4, FIELD_NUMBER, STAGE_BIT(HULL)),
    INFO(output_position_present, "OutputPositionPresent", 0, 1, FIELD_NUMBER, STAGE_BIT(VERTEX)),
    INFO(output_position_present, "OutputPositionPresent", 4, 1, FIELD_NUMBER, STAGE_BIT(DOMAIN)),
    INFO(output_position_present, "OutputPositionPresent", 12, 1, FIELD_NUMBER, STAGE_BIT(GEOMETRY)),
    INFO(tessellator_domain, "TessellatorDomain", 8, 4, FIELD_NUMBER, STAGE_BIT(HULL) | STAGE_BIT(DOMAIN)),
    INFO(tessellator_primitive, "TessellatorOutputPrimitive", 12, 4, FIELD_NUMBER, STAGE_BIT(HULL)),
    INFO(group_shared_bytes, "GroupSharedBytesUsed", 0, 4, FIELD_NUMBER, STAGE_BIT(MESH)),
    INFO(view_id_group_shared_bytes, "GroupSharedBytesDependentOnViewID", 4, 4, FIELD_NUMBER,
         STAGE_BIT(MESH)),
    INFO(payload_size, "PayloadSizeInBytes", 8, 4, FIELD_NUMBER, STAGE_BIT(MESH)),
    INFO(payload_size, "PayloadSizeInBytes", 0, 4, FIELD_NUMBER, STAGE_BIT(AMPLIFICATION)),
    INFO(max_output_vertices, "MaxOutputVertices", 12, 2, FIELD_NUMBER, STAGE_BIT(MESH)),
    INFO(max_output_primitives, "MaxOutputPrimitives", 14, 2, FIELD_NUMBER, STAGE_BIT(MESH)),
    INFO(minimum_wave_lanes, "MinimumWaveLaneCount", 16, 4, FIELD_NUMBER),
    INFO(maximum_wave_lanes, "MaximumWaveLaneCount", 20, 4, FIELD_NUMBER),
    INFO(uses_view_id, "UsesViewID", 25, 1, FIELD_NUMBER),
    INFO(max_vertex_count, "MaxVertexCount", 26, 2, FIELD_NUMBER, STAGE_BIT(GEOMETRY)),
    INFO(patch_or_primitive_vectors, "SigPatchConstOrPrimVectors", 26, 1, FIELD_NUMBER,
         STAGE_BIT(HULL) | STAGE_BIT(DOMAIN)),
    INFO(patch_or_primitive_vectors, "SigPrimVectors", 26, 1, FIELD_NUMBER, STAGE_BIT(MESH)),
    INFO(mesh_topology, "MeshOutputTopology", 27, 1, FIELD_NUMBER, STAGE_BIT(MESH)),
    INFO(element_counts[0], "SigInputElements", 28, 1, FIELD_DERIVED),
    INFO(element_counts[1], "SigOutputElements", 29, 1, FIELD_DERIVED),
    INFO(element_counts[2], "SigPatchOrPrimElements", 30, 1, FIELD_DERIVED),
    INFO(input_vectors, "SigInputVectors", 31, 1, FIELD_NUMBER),
    INFO(output_vectors[0], "SigOutputVectors[0]", 32, 1, FIELD_ITEM),
    INFO(output_vectors[1], "SigOutputVectors[1]", 33, 1, FIELD_ITEM),
    INFO(output_vectors[2], "SigOutputVectors[2]", 34, 1, FIELD_ITEM),
    INFO(output_vectors[3], "SigOutputVectors[3]", 35, 1, FIELD_ITEM),
    INFO(threads[0], "NumThreadsX", 36, 4, FIELD_NUMBER),
    INFO(threads[1], "NumThreadsY", 40, 4, FIELD_NUMBER),
    INFO(threads[2], "NumThreadsZ", 44, 4, FIELD_NUMBER),
    INFO(entry_name_offset, "EntryNameOffset", 48, 4, FIELD_DERIVED),
    INFO(total_group_shared_bytes, "NumBytesGroupSharedMemory", 52, 4, FIELD_NUMBER),
    {0}};

#define RESOURCE(...) FIELD(PsvResource, __VA_ARGS__)
const Field PSV_RESOURCE_FIELDS[] = {RESOURCE(type, "Type", 0, 4, FIELD_ENUM, 0, resource_type_name),
                                     RESOURCE(space, "Space", 4, 4, FIELD_NUMBER),
                                     RESOURCE(lower_bound, "LowerBound", 8, 4, FIELD_NUMBER),
                                     RESOURCE(upper_bound, "UpperBound", 12, 4, FIELD_NUMBER),
                                     RESOURCE(kind, "Kind", 16, 4, FIELD_ENUM, 0, resource_kind_name),
                                     RESOURCE(flags, "Flags", 20, 4, FIELD_FLAGS, 0, resource_flag_name),
                                     {0}};

#define ELEMENT(...) FIELD(PsvElement, __VA_ARGS__)
const Field PSV_ELEMENT_FIELDS[] = {
    ELEMENT(name_offset, "NameOffset", 0, 4, FIELD_DERIVED),
    ELEMENT(indices_offset, "IndicesOffset", 4, 4, FIELD_DERIVED),
    ELEMENT(rows, "Rows", 8, 1, FIELD_DERIVED),
    ELEMENT(start_row, "StartRow", 9, 1, FIELD_NUMBER),
    BIT_FIELD(PsvElement, columns, "Cols", 10, 0, 4, FIELD_NUMBER),
    BIT_FIELD(PsvElement, start_column, "StartCol", 10, 4, 2, FIELD_NUMBER),
    BIT_FIELD(PsvElement, allocated, "Allocated", 10, 6, 1, FIELD_BOOL),
    ELEMENT(kind, "Kind", 11, 1, FIELD_ENUM, 0, semantic_name),
    ELEMENT(component_type, "ComponentType", 12, 1, FIELD_ENUM, 0, signature_component_name),
    ELEMENT(interpolation, "Interpolation", 13, 1, FIELD_ENUM, 0, interpolation_mode_name),
    BIT_FIELD(PsvElement, dynamic_mask, "DynamicMask", 14, 0, 4, FIELD_HEX),
    BIT_FIELD(PsvElement, stream, "Stream", 14, 4, 2, FIELD_NUMBER),
    {0}};

uint32_t psv_version_for_validator(uint32_t major, uint32_t minor) {
  if (major != 1)
    return PSV_LATEST_VERSION;
  return (uint32_t)((minor >= 1) + (minor >= 6) + (minor >= 8) + (minor >= 10));
}

Psv psv_begin(uint32_t version, uint32_t stage) {
  return (Psv){.version = version,
               .info_size = INFO_SIZES[MINIMUM(version, PSV_LATEST_VERSION)],
               .resource_size = version < 2 ? FIRST_RESOURCE_SIZE : RESOURCE_SIZE,
               .element_size = PSV_ELEMENT_SIZE,
               .info.stage = stage};
}

Shape psv_info_shape(const Psv *psv) {
  return (Shape){PSV_INFO_FIELDS, psv->info_size, psv->info.stage};
}

// A mask has a bit for each component of `outputs` vectors. A map has a mask for each input component.
static uint32_t mask_words(uint32_t outputs) {
  return ((outputs & 255) + 7) / 8;
}

static uint32_t map_words(uint32_t inputs, uint32_t outputs) {
  return (inputs & 255) * 4 * mask_words(outputs);
}

uint32_t psv_mask_words(const Psv *psv, PsvMask mask) {
  const PsvInfo *info = &psv->info;
  uint32_t stage = info->stage, patch = info->patch_or_primitive_vectors;
  if (!psv->version)
    return 0;
  switch (mask) {
  case PSV_VIEW_ID_PATCH_OR_PRIMITIVE:
    return info->uses_view_id && (stage == STAGE_HULL || stage == STAGE_MESH) ? mask_words(patch) : 0;
  case PSV_INPUT_TO_PATCH: return stage == STAGE_HULL ? map_words(info->input_vectors, patch) : 0;
  case PSV_PATCH_TO_OUTPUT: return stage == STAGE_DOMAIN ? map_words(patch, info->output_vectors[0]) : 0;
  default: break;
  }
  bool is_map = mask >= PSV_INPUT_TO_OUTPUTS;
  uint32_t stream = is_map ? mask - PSV_INPUT_TO_OUTPUTS : mask;
  uint32_t outputs = !stream || stage == STAGE_GEOMETRY ? info->output_vectors[stream] : 0;
  if (is_map)
    return stage == STAGE_MESH ? 0 : map_words(info->input_vectors, outputs);
  return info->uses_view_id ? mask_words(outputs) : 0;
}

typedef struct Reader {
  Context *context;
  Problem *problem;
  Bytes bytes;
  size_t at;
} Reader;

static bool take(Reader *reader, uint64_t size, const char *what, Bytes *taken) {
  *taken = (Bytes){};
  if (!bytes_hold(reader->bytes, reader->at, size)) {
    container_problem(reader->context, reader->problem, "PSV0", reader->at,
                      "only %u bytes remain for %s (%llu bytes)", (unsigned)(reader->bytes.size - reader->at),
                      what, (unsigned long long)size);
    return false;
  }
  *taken = (Bytes){reader->bytes.data + reader->at, (size_t)size};
  reader->at += (size_t)size;
  return true;
}

static bool take_number(Reader *reader, uint32_t lowest, const char *what, uint32_t *number) {
  Bytes word;
  if (!take(reader, 4, what, &word))
    return false;
  *number = load_u32(word.data);
  return *number >= lowest || container_problem(reader->context, reader->problem, "PSV0", reader->at - 4,
                                                "%s is %u, but must be at least %u", what, *number, lowest);
}

static bool decode_resources(Reader *reader, Psv *psv) {
  uint32_t count;
  Bytes records;
  if (!take_number(reader, 0, "the number of resources", &count))
    return false;
  if (!count)
    return true;
  if (!take_number(reader, FIRST_RESOURCE_SIZE, "the size of a resource", &psv->resource_size) ||
      !take(reader, (uint64_t)count * psv->resource_size, "the resources", &records))
    return false;
  psv->resources = NEW(reader->context, PsvResource, count);
  if (!psv->resources)
    return false;
  psv->resource_count = count;
  for (uint32_t index = 0; index < count; index++)
    RECORD_DECODE(PSV_RESOURCE_FIELDS, psv->resource_size, 0,
                  records.data + (size_t)index * psv->resource_size, &psv->resources[index]);
  return true;
}

static bool decode_tables(Reader *reader, Psv *psv) {
  uint32_t size, count;
  if (!take_number(reader, 0, "the size of the string table", &size))
    return false;
  if (size % 4)
    return container_problem(reader->context, reader->problem, "PSV0", reader->at - 4,
                             "the size of the string table is %u, not a multiple of 4", size);
  if (!take(reader, size, "the string table", &psv->strings) ||
      !take_number(reader, 0, "the size of the index table", &count))
    return false;
  psv->entry_name = psv->version >= 3 ? pool_string(psv->strings, psv->info.entry_name_offset) : STRING("");
  return take(reader, (uint64_t)count * 4, "the index table", &psv->indices);
}

static bool has_elements(const Psv *psv) {
  const uint32_t *counts = psv->info.element_counts;
  return counts[PSV_INPUT] || counts[PSV_OUTPUT] || counts[PSV_PATCH_OR_PRIMITIVE];
}

static bool decode_elements(Reader *reader, Psv *psv) {
  if (!has_elements(psv))
    return true;
  if (!take_number(reader, PSV_ELEMENT_SIZE, "the size of a signature element", &psv->element_size))
    return false;
  for (uint32_t list = 0; list < PSV_SIGNATURES; list++) {
    uint32_t count = psv->info.element_counts[list];
    Bytes records;
    psv->elements[list] = NEW(reader->context, PsvElement, count);
    if (!psv->elements[list] ||
        !take(reader, (uint64_t)count * psv->element_size, PSV_SIGNATURE_NAMES[list], &records))
      return false;
    for (uint32_t index = 0; index < count; index++) {
      PsvElement *element = &psv->elements[list][index];
      RECORD_DECODE(PSV_ELEMENT_FIELDS, PSV_ELEMENT_SIZE, 0, records.data + (size_t)index * psv->element_size,
                    element);
      element->name = pool_string(psv->strings, element->name_offset);
      if (bytes_hold(psv->indices, (uint64_t)element->indices_offset * 4, (uint64_t)element->rows * 4))
        element->indices =
            (Bytes){psv->indices.data + (size_t)element->indices_offset * 4, (size_t)element->rows * 4};
    }
  }
  return true;
}

bool psv_decode(Context *context, Bytes bytes, uint32_t stage, Psv *psv, Problem *problem) {
  Reader reader = {context, problem, bytes, 0};
  uint32_t size, version = 0;
  Bytes info;
  *psv = psv_begin(0, stage);
  if (!take_number(&reader, INFO_SIZES[0], "the size of the runtime info", &size) ||
      !take(&reader, size, "the runtime info", &info))
    return false;
  while (version < PSV_LATEST_VERSION && size >= INFO_SIZES[version + 1])
    version++;
  *psv = psv_begin(version, version ? info.data[INFO_SIZES[0]] : stage);
  RECORD_DECODE(PSV_INFO_FIELDS, psv->info_size, psv->info.stage, info.data, &psv->info);
  psv->info_size = size;
  psv->info_bytes = info;
  bool fine = decode_resources(&reader, psv) &&
              (!version || (decode_tables(&reader, psv) && decode_elements(&reader, psv)));
  for (uint32_t mask = 0; fine && mask < PSV_MASKS; mask++)
    fine = take(&reader, psv_mask_words(psv, mask) * 4, psv_mask_name(mask), &psv->masks[mask]);
  if (!fine)
    memset(psv->info.element_counts, 0, sizeof psv->info.element_counts);
  return fine && take(&reader, bytes.size - reader.at, "the rest", &psv->trailing);
}

// An element's indices may be any run of the table that is already there.
static uint32_t place_indices(Buffer *table, Bytes indices) {
  for (size_t at = 0; at + indices.size <= table->size; at += 4)
    if (!indices.size || memcmp(table->data + at, indices.data, indices.size) == 0)
      return (uint32_t)(at / 4);
  uint32_t offset = words_count(buffer_as_bytes(table));
  buffer_append(table, indices.data, indices.size);
  return offset;
}

bool psv_lay_out_indices(Context *context, Psv *psv) {
  Buffer table = {.context = context};
  for (uint32_t list = 0; list < PSV_SIGNATURES; list++)
    for (uint32_t index = 0; index < psv->info.element_counts[list]; index++) {
      PsvElement *element = &psv->elements[list][index];
      element->indices_offset = place_indices(&table, element->indices);
    }
  psv->indices = buffer_as_bytes(&table);
  return context_ok(context);
}

bool psv_lay_out(Context *context, Psv *psv) {
  Pool strings = {.bytes.context = context};
  pool_add_string(&strings, STRING(""), false);
  for (uint32_t list = 0; list < PSV_SIGNATURES; list++)
    for (uint32_t index = 0; index < psv->info.element_counts[list]; index++) {
      PsvElement *element = &psv->elements[list][index];
      element->name_offset = element->name.size ? pool_add_string(&strings, element->name, false) : 0;
    }
  if (psv->version >= 3)
    psv->info.entry_name_offset = pool_add_string(&strings, psv->entry_name, false);
  buffer_align(&strings.bytes, 4);
  psv->strings = buffer_as_bytes(&strings.bytes);
  return psv_lay_out_indices(context, psv);
}

void psv_encode(const Psv *psv, Buffer *output) {
  buffer_u32(output, psv->info_size);
  RECORD_ENCODE(PSV_INFO_FIELDS, psv->info_size, psv->info.stage, &psv->info, output);
  buffer_u32(output, psv->resource_count);
  if (psv->resource_count)
    buffer_u32(output, psv->resource_size);
  for (uint32_t index = 0; index < psv->resource_count; index++)
    RECORD_ENCODE(PSV_RESOURCE_FIELDS, psv->resource_size, 0, &psv->resources[index], output);
  if (!psv->version)
    return;
  buffer_u32(output, (uint32_t)psv->strings.size);
  buffer_append(output, psv->strings.data, psv->strings.size);
  buffer_u32(output, words_count(psv->indices));
  buffer_append(output, psv->indices.data, psv->indices.size);
  if (has_elements(psv))
    buffer_u32(output, psv->element_size);
  for (uint32_t list = 0; list < PSV_SIGNATURES; list++)
    for (uint32_t index = 0; index < psv->info.element_counts[list]; index++)
      RECORD_ENCODE(PSV_ELEMENT_FIELDS, psv->element_size, 0, &psv->elements[list][index], output);
  for (uint32_t mask = 0; mask < PSV_MASKS; mask++)
    for (uint32_t word = 0, count = psv_mask_words(psv, mask); word < count; word++)
      buffer_u32(output, words_at(psv->masks[mask], word));
}
