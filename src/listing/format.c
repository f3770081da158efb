#include "listing/comments.h"

void listing_justify(Buffer *out, size_t start, int width) {
  size_t size = out->size - start, wanted = (size_t)(width < 0 ? -width : width);
  uint8_t *padding = size < wanted ? buffer_extend(out, wanted - size) : nullptr;
  if (!padding)
    return;
  if (width > 0) {
    padding = out->data + start;
    memmove(padding + wanted - size, padding, size);
  }
  memset(padding, ' ', wanted - size);
}

static void append_name(Buffer *out, const char *text, size_t size) {
  size_t start = 0;
  for (size_t at = 0; at < size; at++) {
    uint8_t byte = (uint8_t)text[at];
    if (UNLIKELY((byte < ' ' && byte != '\t') || byte == 0x7F)) {
      buffer_append(out, text + start, at - start);
      buffer_format(out, "\\%02X", byte);
      start = at + 1;
    }
  }
  buffer_append(out, text + start, size - start);
}

void listing_format(Buffer *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (const char *at; (at = strchr(format, '%')); format = at + 1) {
    buffer_append(out, format, (size_t)(at++ - format));
    int sign = *at == '-' ? -1 : 1, width = 0;
    for (at += sign < 0; *at >= '0' && *at <= '9'; at++)
      width = width * 10 + (*at - '0');
    if (*at == '*') {
      width = va_arg(arguments, int);
      at++;
    }
    size_t start = out->size;
    if (*at == 'u') {
      buffer_unsigned(out, va_arg(arguments, unsigned));
    } else if (*at == 's') {
      buffer_text(out, va_arg(arguments, const char *));
    } else {
      size_t size = (size_t)va_arg(arguments, int);
      append_name(out, va_arg(arguments, const char *), size);
      at += 2;
    }
    if (width)
      listing_justify(out, start, sign * width);
  }
  buffer_text(out, format);
  va_end(arguments);
}
