#include "model/grid.h"

enum { LINK_ABOVE = 1, LINK_BELOW = 2 };

static unsigned rank_of(Interpretation meaning) {
  return meaning == MEANS_ARBITRARY ? 0 : meaning == MEANS_GENERATED_VALUE ? 2 : 1;
}

static bool cannot_be_indexed(Interpretation meaning) {
  return meaning == MEANS_SYSTEM_VALUE || meaning == MEANS_GENERATED_VALUE;
}

// 0 for a 64-bit or invalid type.
static uint8_t stored_bits(const Grid *grid, const ModelElement *element) {
  uint32_t bits = component_bits(element->component_type);
  return bits == 16 && grid->native_16_bits ? 16 : bits == 1 || bits == 16 || bits == 32 ? 32 : 0;
}

static unsigned links_of(const Grid *grid, const ModelElement *element, uint32_t index) {
  return grid->ignore_indexing ? 0
                               : (index ? LINK_ABOVE : 0U) | (index + 1 < element->rows ? LINK_BELOW : 0U);
}

GridConflict grid_test(const Grid *grid, const ModelElement *element, uint32_t row, uint32_t column) {
  if ((uint64_t)row + element->rows > SIGNATURE_ROWS || (uint64_t)column + element->columns > 4)
    return GRID_OUT_OF_RANGE;
  Interpretation meaning = model_element_meaning(element);
  unsigned mask = ((1U << element->columns) - 1) << column, bits = stored_bits(grid, element);
  for (uint32_t index = 0; index < element->rows; index++) {
    const GridRow *target = &grid->rows[row + index];
    unsigned links = links_of(grid, element, index);
    if ((target->links && cannot_be_indexed(meaning)) || (target->links_fixed && (links & ~target->links)) ||
        (meaning == MEANS_TESS_FACTOR && (target->links & ~links)))
      return GRID_INDEXING;
    if (target->interpolation != INTERPOLATION_UNDEFINED && target->interpolation != element->interpolation)
      return GRID_INTERPOLATION;
    if (target->bits && target->bits != bits)
      return GRID_DATA_WIDTH;
    unsigned refused = mask & (target->taken | target->barred[rank_of(meaning)]);
    if (refused)
      return target->taken >> trailing_zeros(refused) & 1 ? GRID_OVERLAP : GRID_ORDER;
  }
  return GRID_FITS;
}

void grid_place(Grid *grid, const ModelElement *element, uint32_t row, uint32_t column) {
  Interpretation meaning = model_element_meaning(element);
  unsigned left = (1U << column) - 1, mask = ((1U << element->columns) - 1) << column, own = rank_of(meaning);
  for (uint32_t index = 0; index < element->rows; index++) {
    GridRow *target = &grid->rows[row + index];
    target->taken |= (uint8_t)mask;
    for (unsigned rank = 0; rank < COUNT_OF(target->barred); rank++)
      target->barred[rank] |= (uint8_t)(rank > own ? left : rank < own ? ~(left | mask) : 0);
    target->interpolation = element->interpolation;
    target->bits = stored_bits(grid, element);
    target->links |= (uint8_t)links_of(grid, element, index);
    target->links_fixed |= cannot_be_indexed(meaning) || meaning == MEANS_TESS_FACTOR;
  }
}
