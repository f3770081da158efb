// Decimal text to floating point and back, the same in every locale.
#ifndef DXK_BASE_DECIMAL_H
#define DXK_BASE_DECIMAL_H

#include "base/buffer.h"

// Reads all of `text` as [sign] digits [. digits] [e [sign] digits]. Too large a number gives an infinity.
bool decimal_read(String text, double *value);

// Rounds to the bits of a float, unless that would overflow.
bool decimal_fits_float(double value, uint32_t *bits);

// The fewest digits that decimal_read() and a cast turn back into this finite value.
void decimal_write_float(Buffer *output, float value);

#endif
