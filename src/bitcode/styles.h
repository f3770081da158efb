// The id widths and abbreviations with which LLVM 3.7 writes each block. Drivers know them, so the writer
// uses them too, and the reader is fastest where it meets them.
#ifndef DXK_BITCODE_STYLES_H
#define DXK_BITCODE_STYLES_H

#include "bitcode/format.h"

enum {
  FORM_MOST_FIELDS = 5,
  // Stand for the number of bits that the module's type numbers and value numbers need.
  WIDTH_OF_TYPES = 254,
  WIDTH_OF_VALUES = 255
};

// An abbreviation. Its first field is the record's code, and an array can only come last but one.
typedef struct Form {
  uint8_t count;
  Field fields[FORM_MOST_FIELDS];

  // Its definition, without the entry's id. A width that depends on the module is left zero, and would
  // start at the one bit that is set in `open_width`.
  uint64_t definition, open_width;
  uint8_t definition_size; // in bits
  uint8_t open_field;      // that has this width
} Form;

// A kind of block. The block information defines its first `inherited` forms, and each block the others.
typedef struct BlockStyle {
  uint8_t block;
  uint8_t width; // of an entry's id
  uint8_t inherited, count;
  const Form *forms;
} BlockStyle;

typedef enum Style {
  STYLE_MODULE,
  STYLE_GROUPS,
  STYLE_ATTRIBUTES,
  STYLE_TYPES,
  STYLE_CONSTANTS,
  STYLE_METADATA,
  STYLE_PLAIN_METADATA,
  STYLE_NAMES,
  STYLE_CODE,
  STYLE_LOCAL_CONSTANTS,
  STYLE_ATTACHMENTS,
  STYLE_USES,
  STYLE_COUNT
} Style;

extern const BlockStyle bitcode_styles[STYLE_COUNT];

static inline bool form_has_array(const Form *form) {
  return form->count > 2 && form->fields[form->count - 2].encoding == FIELD_ARRAY;
}

// The operands that come before the form's array, or all of them.
static inline uint32_t form_scalar_count(const Form *form) {
  return form->count - (form_has_array(form) ? 3U : 1U);
}

#endif
