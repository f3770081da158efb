// The formats of a pipeline's buffers, and their values as text.
#include "run/formats.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const Format formats[FORMAT_COUNT] = {{"Hex8", 1, DXK_CHANNEL_DECLARED},  {"Hex16", 2, DXK_CHANNEL_DECLARED},
                                      {"Hex32", 4, DXK_CHANNEL_DECLARED}, {"Hex64", 8, DXK_CHANNEL_DECLARED},
                                      {"UInt16", 2, DXK_CHANNEL_UINT},    {"UInt32", 4, DXK_CHANNEL_UINT},
                                      {"UInt64", 8, DXK_CHANNEL_UINT},    {"Int16", 2, DXK_CHANNEL_SINT},
                                      {"Int32", 4, DXK_CHANNEL_SINT},     {"Int64", 8, DXK_CHANNEL_SINT},
                                      {"Float16", 2, DXK_CHANNEL_FLOAT},  {"Float32", 4, DXK_CHANNEL_FLOAT},
                                      {"Float64", 8, DXK_CHANNEL_FLOAT},  {"Depth32", 4, DXK_CHANNEL_FLOAT},
                                      {"Bool", 4, DXK_CHANNEL_UINT}};

typedef union Bits {
  float single;
  double real;
  uint32_t word;
  uint64_t all;
} Bits;

static uint64_t all_ones(const Format *format) {
  return UINT64_MAX >> (64 - 8 * format->bytes);
}

static bool is_written_as_real(const Format *format) {
  return format->type == DXK_CHANNEL_FLOAT && format->bytes > 2;
}

static bool parse_real(const Format *format, const char *text, uint64_t *bits) {
  const char *magnitude = text + (*text == '-' || *text == '+');
  if (!strcasecmp(magnitude, ".inf") || !strcasecmp(magnitude, ".nan"))
    text = magnitude[1] == 'n' || magnitude[1] == 'N' ? "nan" : *text == '-' ? "-inf" : "inf";
  char *end;
  *bits =
      format->bytes == 4 ? (Bits){.single = strtof(text, &end)}.word : (Bits){.real = strtod(text, &end)}.all;
  return end != text && !*end;
}

// As in LLVM's YAML, 0x, 0b, 0o and a bare 0 choose the base.
static bool parse_integer(const Format *format, const char *text, uint64_t *bits) {
  bool is_negative = *text == '-', is_signed = format->type == DXK_CHANNEL_SINT;
  text += is_negative || *text == '+';
  int base = !strncasecmp(text, "0b", 2) ? 2 : !strncasecmp(text, "0o", 2) ? 8 : 0;
  text += base ? 2 : 0;
  if (*text < '0' || *text > '9')
    return false;
  char *end;
  errno = 0;
  uint64_t magnitude = strtoull(text, &end, base), highest = all_ones(format);
  if (is_negative)
    highest = is_signed ? highest / 2 + 1 : 0;
  else if (is_signed && strncasecmp(text, "0x", 2) != 0)
    highest /= 2;
  *bits = (is_negative ? 0 - magnitude : magnitude) & all_ones(format);
  return !errno && !*end && magnitude <= highest;
}

bool format_parse(const Format *format, const char *text, uint64_t *bits) {
  return (is_written_as_real(format) ? parse_real : parse_integer)(format, text, bits);
}

double format_real(const Format *format, uint64_t bits) {
  if (format->bytes > 2)
    return format->bytes == 4 ? (Bits){.word = (uint32_t)bits}.single : (Bits){.all = bits}.real;
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                     : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                    : ldexp(fraction, -24);
  return bits >> 15 ? -magnitude : magnitude;
}

static void print_real(const Format *format, uint64_t bits, char text[FORMAT_TEXT_SIZE]) {
  uint64_t read_back = ~bits;
  for (int digits = format->bytes == 4 ? 6 : 15; digits <= 17 && read_back != bits; digits++) {
    snprintf(text, FORMAT_TEXT_SIZE, "%.*g", digits, format_real(format, bits));
    parse_real(format, text, &read_back);
  }
}

void format_print(const Format *format, uint64_t bits, char text[FORMAT_TEXT_SIZE]) {
  if (is_written_as_real(format))
    print_real(format, bits, text);
  else if (format->type == DXK_CHANNEL_SINT && bits > all_ones(format) / 2)
    snprintf(text, FORMAT_TEXT_SIZE, "-%" PRIu64, (0 - bits) & all_ones(format));
  else if (format->type == DXK_CHANNEL_SINT || format->type == DXK_CHANNEL_UINT)
    snprintf(text, FORMAT_TEXT_SIZE, "%" PRIu64, bits);
  else
    snprintf(text, FORMAT_TEXT_SIZE, "0x%" PRIX64, bits);
}

uint64_t format_load(const Format *format, const uint8_t *data, size_t index) {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < format->bytes; i++)
    bits |= (uint64_t)data[index * format->bytes + i] << 8 * i;
  return bits;
}

void format_store(const Format *format, uint8_t *data, size_t index, uint64_t bits) {
  for (uint32_t i = 0; i < format->bytes; i++)
    data[index * format->bytes + i] = (uint8_t)(bits >> 8 * i);
}
