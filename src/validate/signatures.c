// Rules on how the elements of an entry point's signatures go together.
#include "model/grid.h"
#include "validate/families.h"

enum { MOST_CLIP_ROWS = 2, MOST_CLIP_COMPONENTS = 8 };

// What the elements so far have put into one stream of a signature.
typedef struct Stream {
  Grid grid;
  uint64_t semantics; // a bit for each Semantic
  uint32_t clip_rows[MOST_CLIP_ROWS + 1], clip_row_count, clip_components;
  bool has_barycentrics[2]; // with perspective, and without
  bool has_depth;
} Stream;

#define FINDING(rule, ...)                                                                                   \
  finding_in(validator, RULE_##rule, place_of_element(validator, entry, element), __VA_ARGS__)

typedef struct NamedRow {
  const ModelElement *element;
  uint32_t index;
} NamedRow;

static uint64_t hash_of_name(String name) {
  uint64_t hash = 0;
  for (size_t at = 0; at < name.size; at++)
    hash = hash * 131 + (uint8_t)ascii_lower(name.data[at]);
  return hash_mix(0, hash);
}

static void check_names(Validator *validator, const ModelEntry *entry, const ModelSignature *signature) {
  Context *context = validator->context;
  VECTOR(NamedRow) rows = {};
  Table table = {};
  if (!signature->count || (signature->count == 1 && signature->items->index_count < 2) ||
      !VECTOR_RESERVE(context, &rows, signature->count) || !rows.items)
    return;
  for (const ModelElement *element = signature->items; element < signature->items + signature->count;
       element++) {
    String name = model_element_name(element);
    uint64_t name_hash = hash_mix(hash_of_name(name), element->stream);
    for (uint32_t position = 0; position < element->index_count && context_ok(context); position++) {
      uint32_t index = element->indices[position], id;
      uint64_t hash = hash_mix(name_hash, index);
      TableSearch search = table_search(&table, hash);
      while ((id = table_next(&table, &search))) {
        NamedRow other = rows.items[id - 1];
        if (other.index == index && other.element->stream == element->stream &&
            string_equal_ignoring_case(model_element_name(other.element), name))
          break;
      }
      if (id)
        FINDING(META_NO_SEMANTIC_OVERLAP, "element %u already has this semantic with index %u",
                (unsigned)(rows.items[id - 1].element - signature->items), (unsigned)index);
      else if (VECTOR_PUSH(context, &rows, (NamedRow){element, index}))
        table_add(context, &table, hash, rows.count);
    }
  }
  table_free(context, &table);
  VECTOR_FREE(context, &rows);
}

static void check_clip_distance(Validator *validator, const ModelEntry *entry, const ModelElement *element,
                                Stream *stream) {
  for (uint32_t index = 0; index < element->rows && stream->clip_row_count <= MOST_CLIP_ROWS; index++) {
    uint32_t row = (uint32_t)element->start_row + index, position = 0;
    stream->clip_rows[stream->clip_row_count] = row;
    while (stream->clip_rows[position] != row)
      position++;
    stream->clip_row_count += position == stream->clip_row_count;
  }
  if (stream->clip_row_count > MOST_CLIP_ROWS)
    FINDING(META_CLIP_CULL_MAX_ROWS, "clip and cull distances take more than %d rows together",
            MOST_CLIP_ROWS);
  stream->clip_components += element->columns;
  if (stream->clip_components > MOST_CLIP_COMPONENTS)
    FINDING(META_CLIP_CULL_MAX_COMPONENTS, "clip and cull distances take %u columns together; the most is %d",
            (unsigned)stream->clip_components, MOST_CLIP_COMPONENTS);
}

static void check_repetition(Validator *validator, const ModelEntry *entry, const ModelElement *element,
                             Stream *stream) {
  uint32_t mode = element->interpolation;
  if (element->semantic == SEMANTIC_CLIP_DISTANCE || element->semantic == SEMANTIC_CULL_DISTANCE) {
    check_clip_distance(validator, entry, element, stream);
  } else if (semantic_is_depth(element->semantic)) {
    if (stream->has_depth)
      FINDING(SM_PS_MULTIPLE_DEPTH_SEMANTIC, "the shader already outputs a depth");
    stream->has_depth = true;
  } else if (element->semantic == SEMANTIC_BARYCENTRICS) {
    bool flat = mode == INTERPOLATION_NOPERSPECTIVE || mode == INTERPOLATION_NOPERSPECTIVE_CENTROID ||
                mode == INTERPOLATION_NOPERSPECTIVE_SAMPLE;
    if (stream->has_barycentrics[flat])
      FINDING(META_BARYCENTRICS_TWO_PERSPECTIVES, "the shader already has barycentrics %s perspective",
              flat ? "without" : "with");
    stream->has_barycentrics[flat] = true;
  } else if (element->semantic != SEMANTIC_ARBITRARY) {
    if (stream->semantics >> element->semantic & 1)
      FINDING(META_DUPLICATE_SYS_VALUE, "the signature already has %s", semantic_spelling(element->semantic));
    stream->semantics |= UINT64_C(1) << element->semantic;
  }
}

static void check_position(Validator *validator, const ModelEntry *entry, const ModelElement *element,
                           Grid *grid) {
  static const struct {
    Rule rule;
    const char *text;
  } conflicts[] = {
      [GRID_OUT_OF_RANGE] = {RULE_META_SIGNATURE_OUT_OF_RANGE, "lie outside the 32 rows of 4"},
      [GRID_INDEXING] = {RULE_META_SIGNATURE_INDEX_CONFLICT,
                         "put an array in a row with a system value that cannot be indexed that way"},
      [GRID_INTERPOLATION] = {RULE_META_INTERP_MODE_IN_ONE_ROW,
                              "share a row with another interpolation mode"},
      [GRID_DATA_WIDTH] = {RULE_META_SIGNATURE_DATA_WIDTH, "share a row with components of another width"},
      [GRID_OVERLAP] = {RULE_META_SIGNATURE_OVERLAP, "overlap an earlier element"},
      [GRID_ORDER] = {
          RULE_META_SIGNATURE_ILLEGAL_COMPONENT_ORDER,
          "break a row's order: arbitrary values, then system values, then system-generated ones"}};
  uint32_t row = (uint32_t)element->start_row, column = (uint32_t)element->start_column;
  GridConflict conflict = grid_test(grid, element, row, column);
  if (conflict == GRID_FITS)
    grid_place(grid, element, row, column);
  else
    finding_in(validator, conflicts[conflict].rule, place_of_element(validator, entry, element),
               "its %u x %u components from row %d, column %d %s", (unsigned)element->rows,
               (unsigned)element->columns, (int)element->start_row, (int)element->start_column,
               conflicts[conflict].text);
}

// The runtime passes the view ID as one more input. Having no type, it shares a row with no 32-bit value.
static void check_room_for_view_id(Validator *validator, const ModelEntry *entry, const Grid *grid) {
  ModelElement view_id = {.semantic = SEMANTIC_PRIMITIVE_ID,
                          .point = POINT_PIXEL_IN,
                          .interpolation = INTERPOLATION_CONSTANT,
                          .rows = 1,
                          .columns = 1};
  for (uint32_t component = 0; component < 4 * SIGNATURE_ROWS; component++)
    if (grid_test(grid, &view_id, component / 4, component % 4) == GRID_FITS)
      return;
  finding_at(validator, RULE_SM_VIEW_ID_NEEDS_SLOT, entry->function, 0,
             "it reads the view ID, but its inputs leave no row for it");
}

static void check_signature(Validator *validator, const ModelEntry *entry, SignatureKind kind) {
  const Model *model = validator->model;
  const ModelSignature *signature = &entry->signatures[kind];
  Stream streams[STREAM_COUNT];
  uint32_t stream_count = model->stage == STAGE_GEOMETRY && kind == SIGNATURE_OUTPUT ? STREAM_COUNT : 1;
  for (uint32_t index = 0; index < stream_count; index++)
    streams[index] = (Stream){.grid.native_16_bits = !model_uses_min_precision(model)};
  for (uint32_t index = 0; index < signature->count; index++) {
    const ModelElement *element = &signature->items[index];
    Stream *stream = &streams[element->stream < stream_count ? element->stream : 0];
    validate_element(validator, entry, element);
    // A target's row is its semantic index, which check_names() keeps unique.
    if (element->semantic == SEMANTIC_TARGET || element->semantic == SEMANTIC_INVALID)
      continue;
    check_repetition(validator, entry, element, stream);
    if (model_element_is_placed(element) && interpretation_is_packed(model_element_meaning(element)))
      check_position(validator, entry, element, &stream->grid);
  }
  check_names(validator, entry, signature);
  if (model->stage == STAGE_PIXEL && kind == SIGNATURE_INPUT &&
      (validator->analysis.flags & FLAG_BIT(VIEW_ID)))
    check_room_for_view_id(validator, entry, &streams[0].grid);
}

// A conservative depth is compared with the position's, which must then lie inside the primitive.
static void check_conservative_depth(Validator *validator, const ModelEntry *entry) {
  const ModelSignature *inputs = &entry->signatures[SIGNATURE_INPUT],
                       *outputs = &entry->signatures[SIGNATURE_OUTPUT];
  const ModelElement *element = nullptr;
  uint32_t depth = 0;
  while (depth < outputs->count && !semantic_is_depth(outputs->items[depth].semantic))
    depth++;
  if (depth == outputs->count || outputs->items[depth].semantic == SEMANTIC_DEPTH)
    return;
  for (uint32_t index = 0; index < inputs->count; index++) {
    const ModelElement *input = &inputs->items[index];
    if (input->semantic == SEMANTIC_SAMPLE_INDEX || interpolation_is_per_sample(input->interpolation))
      return;
    if (input->semantic == SEMANTIC_POSITION)
      element = input;
  }
  if (element && element->interpolation != INTERPOLATION_UNDEFINED &&
      element->interpolation != INTERPOLATION_NOPERSPECTIVE_CENTROID)
    FINDING(SM_PS_CONSISTENT_INTERP,
            "with %s, a shader that runs per pixel needs LinearNoperspectiveCentroid here, not %s",
            semantic_spelling(outputs->items[depth].semantic),
            interpolation_mode_name(element->interpolation));
}

static uint32_t check_mesh_rows(Validator *validator, const ModelEntry *entry, SignatureKind kind,
                                Rule rule) {
  uint32_t rows = 0;
  for (uint32_t index = 0; index < entry->signatures[kind].count; index++) {
    const ModelElement *element = &entry->signatures[kind].items[index];
    rows = MAXIMUM(rows, (uint32_t)element->start_row + element->rows);
  }
  if (rows > SIGNATURE_ROWS)
    finding_at(validator, rule, entry->function, 0, "its %s outputs take %u rows; the most is %d",
               kind == SIGNATURE_OUTPUT ? "vertex" : "primitive", (unsigned)rows, SIGNATURE_ROWS);
  return rows;
}

void validate_signatures(Validator *validator, const ModelEntry *entry) {
  const ModelSignature *signatures = entry->signatures;
  if (!signatures[SIGNATURE_INPUT].count && !signatures[SIGNATURE_OUTPUT].count &&
      !signatures[SIGNATURE_PATCH].count)
    return;
  if (stage_in(entry->stage, STAGES_RAY | STAGE_BIT(COMPUTE))) {
    finding_at(validator,
               entry->stage == STAGE_COMPUTE ? RULE_SM_CS_NO_SIGNATURES : RULE_SM_RAY_SHADER_SIGNATURES,
               entry->function, 0, "a %s shader has no signatures", stage_name(entry->stage));
    return;
  }
  for (unsigned kind = 0; kind < SIGNATURE_KIND_COUNT; kind++)
    if (signatures[kind].count)
      check_signature(validator, entry, (SignatureKind)kind);
  if (entry->stage == STAGE_PIXEL)
    check_conservative_depth(validator, entry);
  if (entry->stage != STAGE_MESH)
    return;
  uint64_t rows = check_mesh_rows(validator, entry, SIGNATURE_OUTPUT, RULE_SM_MESH_VSIG_ROW_COUNT);
  rows += check_mesh_rows(validator, entry, SIGNATURE_PATCH, RULE_SM_MESH_PSIG_ROW_COUNT);
  if (rows > SIGNATURE_ROWS)
    finding_at(validator, RULE_SM_MESH_TOTAL_SIG_ROW_COUNT, entry->function, 0,
               "its vertex and primitive outputs take %llu rows together; the most is %d",
               (unsigned long long)rows, SIGNATURE_ROWS);
}
