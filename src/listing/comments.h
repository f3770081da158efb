// What the files that write a listing's comments share.
#ifndef DXK_LISTING_COMMENTS_H
#define DXK_LISTING_COMMENTS_H

#include "listing/listing.h"
#include "model/model.h"

// Several times faster than printf, and knows only %s, %.*s and %u, with widths as in %5u, %-20s and %*s.
// Control characters in a %.*s come out as \XX, so that a name from the shader cannot leave its comment.
void listing_format(Buffer *out, const char *format, ...) PRINTF_LIKE(2);

// The two arguments of a "%.*s".
#define WHOLE(string) (int)(string).size, (string).size ? (string).data : ""

// Pads what was written from `start` on to `width` columns: on its left, or on its right if that is negative.
void listing_justify(Buffer *out, size_t start, int width);

// words[index], or `otherwise` where the array has none.
#define WORD_OR(words, index, otherwise)                                                                     \
  ((index) < COUNT_OF(words) && (words)[index] ? (words)[index] : (otherwise))

void listing_parts(Context *context, const OpenShader *shader, Buffer *out);
void listing_buffers(const Model *model, Buffer *out);

#endif
