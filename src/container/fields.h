// Tables that describe binary records, and serve to decode, encode, compare and name their fields.
//
// In memory a record is a struct with one uint32_t per field, whatever the field's width in the file.
#ifndef DXK_CONTAINER_FIELDS_H
#define DXK_CONTAINER_FIELDS_H

#include "container/container.h"

#include <stddef.h>

// The name of an enumerator, or of the flag with this bit number; NULL if it has none.
typedef const char *NameOf(uint32_t value);

// Defines a NameOf from the initialisers of an array. The last line only takes the semicolon.
#define NAMES(function, ...)                                                                                 \
  const char *function(uint32_t value) {                                                                     \
    static const char *const names[] = {__VA_ARGS__};                                                        \
    return value < COUNT_OF(names) ? names[value] : nullptr;                                                 \
  }                                                                                                          \
  struct Field

enum { LAST_NAMED_VALUE = 511 };

bool value_named(NameOf *name_of, String name, uint32_t *value);

typedef enum FieldStyle {
  FIELD_NUMBER,
  FIELD_SIGNED,
  FIELD_HEX,
  FIELD_BOOL,
  FIELD_FLOAT,
  FIELD_ENUM,
  FIELD_FLAGS,
  FIELD_ITEM,    // a number that YAML shows in a list with its neighbours
  FIELD_DERIVED, // a count or offset that follows from other content
  // References into RDAT's pools and tables.
  FIELD_STRING,
  FIELD_STRINGS,
  FIELD_NUMBERS, // plain, or indices of records
  FIELD_BYTES,   // an offset; the next field is the size
  FIELD_RECORD   // an index
} FieldStyle;

typedef struct Field {
  const char *name; // its key in YAML, where "" puts flags beside the other fields; NULL ends the table
  uint16_t member;  // its offset in the struct
  uint16_t bit;     // its offset in the file's record
  uint8_t width;
  uint8_t style;
  uint32_t variants; // one bit for each stage or kind of record that has the field, or 0 for all
  NameOf *name_of;   // for FIELD_ENUM and FIELD_FLAGS
} Field;

// A field of `bytes` bytes at byte `at`, and one of `width` bits from bit `shift` of byte `at`.
#define FIELD(Type, member, name, at, bytes, ...)                                                            \
  {name, offsetof(Type, member), 8 * (at), 8 * (bytes), __VA_ARGS__}
#define BIT_FIELD(Type, member, name, at, shift, width, ...)                                                 \
  {name, offsetof(Type, member), 8 * (at) + (shift), width, __VA_ARGS__}

// Which fields of a table a record has. Formats grow by appending, so the size stands for the version.
typedef struct Shape {
  const Field *fields;
  uint32_t size;
  uint32_t variant;
} Shape;

static inline bool shape_has(Shape shape, const Field *field) {
  return (uint32_t)(field->bit + field->width + 7) / 8 <= shape.size &&
         (!field->variants || (shape.variant < 32 && field->variants >> shape.variant & 1));
}

static inline uint32_t field_get(const Field *field, const void *record) {
  return *(const uint32_t *)((const char *)record + field->member);
}

static inline void field_set(const Field *field, void *record, uint32_t value) {
  *(uint32_t *)((char *)record + field->member) = value;
}

// A field is a whole word, or lies within one or two bytes.
static ALWAYS_INLINE uint32_t field_load(const Field *field, const uint8_t *bytes) {
  const uint8_t *at = bytes + field->bit / 8;
  if (field->width == 32)
    return load_u32(at);
  uint32_t bits = field->bit % 8 + field->width > 8 ? load_u16(at) : at[0];
  return bits >> field->bit % 8 & ((1U << field->width) - 1);
}

static ALWAYS_INLINE void field_store(const Field *field, uint8_t *bytes, uint32_t value) {
  uint8_t *at = bytes + field->bit / 8;
  if (field->width == 32) {
    store_u32(at, value);
    return;
  }
  uint32_t mask = ((1U << field->width) - 1) << field->bit % 8, bits = value << field->bit % 8 & mask;
  for (; mask; mask >>= 8, bits >>= 8, at++)
    *at = (uint8_t)((*at & ~mask) | bits);
}

static ALWAYS_INLINE void field_decode(Shape shape, const Field *field, const uint8_t *bytes, void *record) {
  if (shape_has(shape, field))
    field_set(field, record, field_load(field, bytes));
}

static ALWAYS_INLINE void field_encode(Shape shape, const Field *field, const void *record, uint8_t *bytes) {
  if (shape_has(shape, field))
    field_store(field, bytes, field_get(field, record));
}

// Reads `shape.size` bytes. Members for fields that the shape lacks are left alone.
void record_decode(Shape shape, const uint8_t *bytes, void *record);

// Sets the fields' bits in `shape.size` bytes. Values are cut to their field's width.
void record_store(Shape shape, const void *record, uint8_t *bytes);

// The same for the records of every shader, in the file that defines their table: the loop is unrolled, so
// that the compiler turns the table into plain loads and stores.
#define UNROLLED _Pragma("GCC unroll 64")

static ALWAYS_INLINE void fields_decode(Shape shape, size_t count, const uint8_t *bytes, void *record) {
  UNROLLED
  for (size_t index = 0; index < count; index++)
    field_decode(shape, &shape.fields[index], bytes, record);
}

// Appends the record.
static ALWAYS_INLINE void fields_encode(Shape shape, size_t count, const void *record, Buffer *output) {
  uint8_t *bytes = buffer_extend(output, shape.size);
  if (!bytes)
    return;
  memset(bytes, 0, shape.size);
  UNROLLED
  for (size_t index = 0; index < count; index++)
    field_encode(shape, &shape.fields[index], record, bytes);
}

#define RECORD_DECODE(table, size, variant, bytes, record)                                                   \
  fields_decode((Shape){table, size, variant}, COUNT_OF(table) - 1, bytes, record)
#define RECORD_ENCODE(table, size, variant, record, output)                                                  \
  fields_encode((Shape){table, size, variant}, COUNT_OF(table) - 1, record, output)

// The value for a message: a number, an enumerator or a list of flags.
String field_text(Context *context, const Field *field, uint32_t value);

typedef struct Difference {
  String field; // such as "Resources[2].Space"
  String expected, found;
} Difference;

// Starts as {.context = context}. Keeps the first few differences and counts all.
typedef struct Differences {
  Context *context;
  Difference items[8];
  uint32_t count, total;
} Differences;

// The format gives the field's name.
COLD void differences_add(Differences *differences, String expected, String found, const char *format, ...)
    PRINTF_LIKE(4);

// These return whether the two are equal.
bool number_compare(Differences *differences, const char *name, uint64_t expected, uint64_t found);
bool bytes_compare(Differences *differences, const char *name, Bytes expected, Bytes found);

// `list` and `index` name the record; `list` may be NULL. A found name without `data` differs from all.
bool name_compare(Differences *differences, const char *list, uint32_t index, const char *field,
                  String expected, String found);

// Skips FIELD_DERIVED.
bool record_compare(Differences *differences, Shape shape, const char *list, uint32_t index,
                    const void *expected, const void *found);

#endif
