// The definitions of abbreviations, in a block or in the block information.
#ifndef DXK_BITCODE_DEFINITIONS_H
#define DXK_BITCODE_DEFINITIONS_H

#include "bitcode/stream.h"

// Reads the definition whose entry id has just been read, and adds it to `list` unless that is NULL.
bool stream_define_abbreviation(Stream *stream, Abbreviations *list);

// Takes those that LLVM puts at the start of the block just entered, as far as they are there.
void stream_take_usual_definitions(Stream *stream);

#endif
