// Reads and writes a value inside a row that can only be loaded whole: a cbuffer's 16 bytes, a typed buffer's
// element, or words of a raw buffer.
#ifndef DXK_LOWER_ROWS_H
#define DXK_LOWER_ROWS_H

#include "lower/translator.h"

typedef struct Row {
  Piece cells[8];
  uint32_t count;
} Row;

// Where in its row a value starts, in bytes: at `first`, or if there is a `position`, at whichever of
// `first`, `first + step` and so on that turns out to be.
typedef struct Spot {
  IrValue position;
  uint32_t first, step, row_size;
} Spot;

// `row_size` is a power of two.
Spot row_locate(Translator *translator, Offset offset, IrType type, uint32_t row_size);

// The first `count` members of what a load op returned.
Row row_from_result(Translator *translator, IrValue result, IrType type, uint32_t count);

IrValue row_read(Translator *translator, const Row *row, Spot spot, IrType type);
void row_write(Translator *translator, Row *row, Spot spot, IrType type, IrValue value);

#endif
