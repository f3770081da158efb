// The formats of a pipeline's buffers, and their values as text.
#ifndef DXK_CLI_RUN_FORMATS_H
#define DXK_CLI_RUN_FORMATS_H

#include "dxilkit/run.h"

typedef struct Format {
  const char *name;
  uint32_t bytes;
  dxk_channel_type type; // DXK_CHANNEL_DECLARED for the hexadecimal ones
} Format;

enum { FORMAT_COUNT = 15, FORMAT_TEXT_SIZE = 32 };

extern const Format formats[FORMAT_COUNT];

// False if the text is no value of the format. A half is written as its bits.
bool format_parse(const Format *format, const char *text, uint64_t *bits);

// Writes what format_parse() reads back as the same value.
void format_print(const Format *format, uint64_t bits, char text[FORMAT_TEXT_SIZE]);

// The value of a floating-point format's bits.
double format_real(const Format *format, uint64_t bits);

uint64_t format_load(const Format *format, const uint8_t *data, size_t index);
void format_store(const Format *format, uint8_t *data, size_t index, uint64_t bits);

#endif
