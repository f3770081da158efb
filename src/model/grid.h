// The registers of one signature's stream, and the rules on which elements may share them.
#ifndef DXK_MODEL_GRID_H
#define DXK_MODEL_GRID_H

#include "model/model.h"

typedef enum GridConflict {
  GRID_FITS,
  GRID_OUT_OF_RANGE,
  GRID_INDEXING,      // an array would make a system value indexable, or outgrow a tessellation factor
  GRID_INTERPOLATION, // a row has one mode
  GRID_DATA_WIDTH,    // a row holds either 16-bit or 32-bit components
  GRID_OVERLAP,
  GRID_ORDER // from left to right: arbitrary values, system values, system-generated values
} GridConflict;

typedef struct GridRow {
  uint8_t taken;     // a bit for each component
  uint8_t barred[3]; // the components that each of the three kinds of value may not take
  uint8_t interpolation, bits;
  uint8_t links; // whether an array joins it to the row above, and to the one below
  bool links_fixed;
} GridRow;

// A zeroed grid is empty.
typedef struct Grid {
  GridRow rows[SIGNATURE_ROWS];
  bool native_16_bits;  // otherwise 16-bit types take 32
  bool ignore_indexing; // treats an array's rows as separate elements
} Grid;

// What keeps the element from this position; its own start row and column play no part.
GridConflict grid_test(const Grid *grid, const ModelElement *element, uint32_t row, uint32_t column);

// The element must fit there.
void grid_place(Grid *grid, const ModelElement *element, uint32_t row, uint32_t column);

#endif
