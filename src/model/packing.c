#include "model/packing.h"

#include "model/grid.h"

#include <stdlib.h>

enum { CLIP_ROWS = 2, LAST_COLUMN = 3 };

static void unplace(ModelElement *element) {
  element->start_row = element->start_column = -1;
}

// Takes the first free place in the rows from `first_row` up to `end_row`, from `first_column` on.
static bool place_within(Grid *grid, ModelElement *element, uint32_t first_row, uint32_t end_row,
                         uint32_t first_column) {
  for (uint64_t row = first_row; row + element->rows <= MINIMUM(end_row, SIGNATURE_ROWS); row++)
    for (uint64_t column = first_column; column + element->columns <= 4; column++) {
      if (grid_test(grid, element, (uint32_t)row, (uint32_t)column) != GRID_FITS)
        continue;
      grid_place(grid, element, (uint32_t)row, (uint32_t)column);
      element->start_row = (int32_t)row;
      element->start_column = (int32_t)column;
      return true;
    }
  unplace(element);
  return false;
}

// An array of tessellation factors takes the last column, which leaves room to its left.
static bool place(Grid *grid, ModelElement *element) {
  bool factors = model_element_meaning(element) == MEANS_TESS_FACTOR && element->rows > 1;
  return place_within(grid, element, 0, SIGNATURE_ROWS, factors ? LAST_COLUMN : 0);
}

// Clip and cull distances may take two rows in all. To keep earlier elements where they are, whole rows are
// set aside for them as they are needed.
typedef struct ClipRows {
  Grid inside;
  uint32_t rows[CLIP_ROWS];
  uint32_t count;
} ClipRows;

static void place_distance(Grid *grid, ClipRows *clip, ModelElement *element) {
  if (!place_within(&clip->inside, element, 0, CLIP_ROWS, 0))
    return;
  uint32_t needed = (uint32_t)element->start_row + element->rows;
  ModelElement reservation = *element;
  reservation.columns = 4;
  reservation.rows = needed > clip->count ? needed - clip->count : 0;
  uint32_t first_row = element->rows > 1 && clip->count ? clip->rows[0] + 1 : 0;
  if (reservation.rows && place_within(grid, &reservation, first_row, SIGNATURE_ROWS, 0))
    for (uint32_t row = 0; row < reservation.rows; row++)
      clip->rows[clip->count++] = (uint32_t)reservation.start_row + row;
  if (clip->count < needed || (element->rows > 1 && clip->rows[1] != clip->rows[0] + 1))
    unplace(element);
  else
    element->start_row = (int32_t)clip->rows[element->start_row];
}

static void pack_in_order(Grid *grid, ModelElement **elements, uint32_t count) {
  ClipRows clip = {.inside.native_16_bits = grid->native_16_bits};
  for (uint32_t index = 0; index < count; index++)
    if (model_element_meaning(elements[index]) == MEANS_CLIP_CULL)
      place_distance(grid, &clip, elements[index]);
    else
      place(grid, elements[index]);
}

// Optimised packing takes the elements group by group.
typedef enum Group {
  WHOLE_ROWS,
  FACTOR_ARRAYS,
  ARBITRARY_VALUES,
  SYSTEM_VALUES,
  DISTANCES,
  GENERATED_VALUES
} Group;

static Group group_of(const ModelElement *element) {
  switch (model_element_meaning(element)) {
  case MEANS_ARBITRARY: return element->columns == 4 ? WHOLE_ROWS : ARBITRARY_VALUES;
  case MEANS_TESS_FACTOR: return element->rows > 1 ? FACTOR_ARRAYS : SYSTEM_VALUES;
  case MEANS_CLIP_CULL: return DISTANCES;
  case MEANS_GENERATED_VALUE: return GENERATED_VALUES;
  default: return element->columns == 4 ? WHOLE_ROWS : SYSTEM_VALUES;
  }
}

// By group, by interpolation, the larger first, and then as declared.
static int compare_elements(const void *left, const void *right) {
  const ModelElement *a = *(ModelElement *const *)left;
  const ModelElement *b = *(ModelElement *const *)right;
  int64_t differences[] = {(int64_t)group_of(a) - group_of(b), a->interpolation - b->interpolation,
                           (int64_t)b->rows - a->rows, (int64_t)b->columns - a->columns, a - b};
  for (size_t index = 0; index < COUNT_OF(differences); index++)
    if (differences[index])
      return differences[index] < 0 ? -1 : 1;
  return 0;
}

static bool place_all_within(Grid *grid, ModelElement **elements, uint32_t count, uint32_t first_row,
                             uint32_t end_row) {
  bool placed = true;
  for (uint32_t index = 0; index < count; index++)
    placed &= place_within(grid, elements[index], first_row, end_row, 0);
  return placed;
}

// With an array among them, all distances go into the first two adjacent rows that have room.
static void pack_distance_arrays(Grid *grid, ModelElement **elements, uint32_t count) {
  for (uint32_t row = 0; row + CLIP_ROWS <= SIGNATURE_ROWS; row++) {
    Grid trial = *grid;
    if (place_all_within(&trial, elements, count, row, row + CLIP_ROWS)) {
      *grid = trial;
      return;
    }
  }
}

// Otherwise they are split into two runs, and each run goes where there is room for all of it.
static void pack_distances(Grid *grid, ModelElement **elements, uint32_t count) {
  for (uint32_t index = 0; index < count; index++)
    if (elements[index]->rows > 1) {
      pack_distance_arrays(grid, elements, count);
      return;
    }
  Grid runs = {.native_16_bits = grid->native_16_bits};
  place_all_within(&runs, elements, count, 0, CLIP_ROWS);
  ModelElement whole[CLIP_ROWS] = {};
  for (uint32_t index = 0; index < count; index++)
    if (model_element_is_placed(elements[index])) {
      ModelElement *run = &whole[elements[index]->start_row];
      *run = *elements[index];
      run->columns += (uint32_t)run->start_column;
    }
  for (uint32_t row = 0; row < CLIP_ROWS && whole[row].columns; row++)
    place(grid, &whole[row]);
  for (uint32_t index = 0; index < count; index++)
    if (model_element_is_placed(elements[index])) {
      const ModelElement *run = &whole[elements[index]->start_row];
      elements[index]->start_row = run->start_row;
      elements[index]->start_column += run->start_column;
    }
}

static void pack_optimized(Grid *grid, ModelElement **elements, uint32_t count) {
  qsort(elements, count, sizeof *elements, compare_elements);
  for (uint32_t index = 0; index < count;) {
    uint32_t end = index;
    while (end < count && group_of(elements[end]) == DISTANCES)
      end++;
    if (end > index)
      pack_distances(grid, elements + index, end - index);
    else
      place(grid, elements[end++]);
    index = end;
  }
}

static void pack_stream(ModelElement **elements, uint32_t count, PackingMode mode, bool min_precision) {
  Grid grid = {.native_16_bits = !min_precision};
  Packing rules = (Packing)signature_point_info(elements[0]->point)->packing;
  if (rules == PACKING_VERTEX || rules == PACKING_PATCH_CONSTANT) {
    (mode == PACK_OPTIMIZED ? pack_optimized : pack_in_order)(&grid, elements, count);
    return;
  }
  // A vertex input starts a row of its own, and a render target has the row of its index.
  uint64_t next_row = 0;
  for (uint32_t index = 0; index < count; index++) {
    ModelElement *element = elements[index];
    uint64_t row = rules == PACKING_TARGET && element->index_count ? element->indices[0] : next_row;
    next_row = row + element->rows;
    if (next_row <= SIGNATURE_ROWS) {
      element->start_row = (int32_t)row;
      element->start_column = 0;
    }
  }
}

bool model_pack_signature(Context *context, ModelSignature *signature, PackingMode mode, bool min_precision) {
  ModelElement **elements = NEW(context, ModelElement *, signature->count);
  for (uint32_t index = 0; index < signature->count; index++)
    unplace(&signature->items[index]);
  for (uint32_t stream = 0; elements && stream < STREAM_COUNT; stream++) {
    uint32_t count = 0;
    for (uint32_t index = 0; index < signature->count; index++) {
      ModelElement *element = &signature->items[index];
      if (element->stream == stream && element->rows && element->columns &&
          interpretation_is_packed(model_element_meaning(element)))
        elements[count++] = element;
    }
    if (count)
      pack_stream(elements, count, mode, min_precision);
  }
  for (uint32_t index = 0; index < signature->count; index++) {
    const ModelElement *element = &signature->items[index];
    Interpretation meaning = model_element_meaning(element);
    String name = model_element_name(element);
    if (interpretation_is_packed(meaning) && !model_element_is_placed(element))
      return context_fail(context, DXK_INVALID, "signature element %u (%.*s, %u by %u) does not fit into %s",
                          index, SHOW(name), element->rows, element->columns,
                          meaning == MEANS_CLIP_CULL ? "the two rows of clip and cull distances"
                                                     : "the signature's 32 rows of 4 columns");
  }
  return context_ok(context);
}
