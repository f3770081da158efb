// The steps that read and write views.
//
// Each starts with the inputs that ACCESS_INPUTS counts: a handle, three coordinates, and a mip level or
// sample. A buffer's coordinates are an element and a byte offset into it. What lies outside a view reads as
// zero and is not written.
#ifndef DXK_EXEC_ACCESS_H
#define DXK_EXEC_ACCESS_H

#include "exec/machine.h"

enum { ACCESS_HANDLE, ACCESS_X, ACCESS_Y, ACCESS_Z, ACCESS_LEVEL, ACCESS_INPUTS };

// Raw, structured and constant buffers: words of `detail` bytes each, one after the other. `other` is the
// handle if it is the same for all lanes, and otherwise 0. A store's words follow its address.
Handler exec_load_words, exec_store_words;

// Typed buffers and textures: four channels as 32-bit integers or floats. In a store, `detail` is the width
// that integers had in the shader.
Handler exec_load_texel, exec_store_texel;

// Gives whether a texel, or `detail` bytes of a buffer, have memory behind them.
Handler exec_is_mapped;

// Takes a value and a comparand, and gives the old value. `detail` is the Combination, `other` the width.
Handler exec_update_view;

// Adds `detail`, which is 1 or -1. Gives the count before an increment and after a decrement.
Handler exec_update_counter;

// Gives the four results of GetDimensions.
Handler exec_get_dimensions;

// What a load gives for `bytes` bytes at an address in a raw, structured or constant buffer.
uint32_t exec_read_word(const View *view, uint32_t element, uint64_t offset, uint32_t bytes);

#endif
