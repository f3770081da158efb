#include "base/decimal.h"

#include "base/floats.h"

#include <stdio.h>
#include <stdlib.h>

// No double is decided by more digits than this.
enum { MOST_DIGITS = 800, LARGEST_EXPONENT = 100000000 };

static bool is_digit(String text, size_t at) {
  return at < text.size && text.data[at] >= '0' && text.data[at] <= '9';
}

static bool skip_sign(String text, size_t *at) {
  bool negative = *at < text.size && text.data[*at] == '-';
  *at += negative || (*at < text.size && text.data[*at] == '+');
  return negative;
}

static bool read_exponent(String text, size_t at, long long *exponent) {
  if (at == text.size)
    return true;
  if (ascii_lower(text.data[at++]) != 'e')
    return false;
  bool negative = skip_sign(text, &at), has_digits = is_digit(text, at);
  long long value = 0;
  for (; is_digit(text, at); at++)
    value = MINIMUM(value * 10 + (text.data[at] - '0'), LARGEST_EXPONENT);
  *exponent += negative ? -value : value;
  return has_digits && at == text.size;
}

// The decimal point is all that strtod() takes from the locale, so it is folded into the exponent.
bool decimal_read(String text, double *value) {
  char plain[MOST_DIGITS + 32] = "0";
  size_t at = 0, length = 1;
  long long exponent = 0;
  bool negative = skip_sign(text, &at), has_point = false, has_digits = false, is_cut = false;
  for (; is_digit(text, at) || (at < text.size && text.data[at] == '.' && !has_point); at++) {
    char digit = text.data[at];
    if (digit == '.') {
      has_point = true;
      continue;
    }
    has_digits = true;
    exponent += (length == MOST_DIGITS) - has_point;
    if (length == MOST_DIGITS)
      is_cut |= digit != '0';
    else if (digit != '0' || length > 1)
      plain[length++] = digit;
  }
  if (!has_digits || !read_exponent(text, at, &exponent))
    return false;
  snprintf(plain + length, sizeof plain - length, "%de%lld", is_cut, exponent - 1);
  *value = negative ? -strtod(plain, nullptr) : strtod(plain, nullptr);
  return true;
}

bool decimal_fits_float(double value, uint32_t *bits) {
  *bits = (uint32_t)float_convert(double_to_bits(value), 64, 32);
  return (*bits & 0x7F800000) != 0x7F800000;
}

void decimal_write_float(Buffer *output, float value) {
  char text[48];
  String plain = {text, 0};
  double read = 0;
  uint32_t bits = 0;
  // Nine digits always suffice. Starting with six keeps round numbers out of exponent form.
  for (int digits = 6; digits <= 9 && !(decimal_read(plain, &read) && decimal_fits_float(read, &bits) &&
                                        bits == float_to_bits(value));
       digits++) {
    snprintf(text, sizeof text, "%.*g", digits, (double)value);
    size_t point = strspn(text, "-0123456789"), point_size = strcspn(text + point, "0123456789e");
    if (point_size) {
      text[point] = '.';
      memmove(text + point + 1, text + point + point_size, strlen(text + point + point_size) + 1);
    }
    plain = string_from(text);
  }
  buffer_string(output, plain);
}
