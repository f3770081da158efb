// The numbers of the bitcode format, and the encodings that its reader and its writer share.
#ifndef DXK_BITCODE_FORMAT_H
#define DXK_BITCODE_FORMAT_H

#include "ir/attributes.h"

enum {
#define BLOCK(name, id, text) BLOCK_##name = (id),
#define RECORD(block, name, code) block##_##name = (code),
#include "bitcode/records.def"
#undef BLOCK
#undef RECORD
  BLOCK_ID_LIMIT = 24
};

constexpr uint32_t BITCODE_MAGIC = 0xDEC04342;
constexpr uint32_t BITCODE_WRAPPER_MAGIC = 0x0B17C0DE;
constexpr uint32_t GROUP_FUNCTION_INDEX = 0xFFFFFFFF;

// Each entry of a block starts with one of these, or with the number of an abbreviation.
enum { ENTRY_END, ENTRY_BLOCK, ENTRY_DEFINITION, ENTRY_PLAIN, ENTRY_FIRST_ABBREVIATION };

typedef enum FieldEncoding {
  FIELD_LITERAL,
  FIELD_FIXED,
  FIELD_VBR,
  FIELD_ARRAY, // of the next field
  FIELD_CHAR6,
  FIELD_BLOB
} FieldEncoding;

// One field of an abbreviation.
typedef struct Field {
  uint8_t encoding; // FieldEncoding
  uint8_t width;
  uint64_t literal;
} Field;

#define CHAR6_ALPHABET "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

// What precedes each attribute of a group. Those from GROUP_NO_TYPE on are modern.
enum {
  GROUP_FLAG,
  GROUP_NUMBER,
  GROUP_KEY = 3,
  GROUP_KEY_AND_TEXT,
  GROUP_NO_TYPE,
  GROUP_TYPE,
  GROUP_RANGE,
  GROUP_RANGES
};

enum {
  CALL_TAIL = 1 << 0, // the convention follows it
  CALL_MUST_TAIL = 1 << 14,
  CALL_STATES_TYPE = 1 << 15,
  CALL_HAS_MATH_FLAGS = 1 << 17,
  ALLOCA_ALIGNMENT = 31,
  ALLOCA_IN_ALLOCA = 1 << 5,
  ALLOCA_STATES_TYPE = 1 << 6,
  GLOBAL_IS_CONSTANT = 1 << 0,
  GLOBAL_STATES_TYPE = 1 << 1, // the address space follows it
  SCOPE_SINGLE_THREAD = 0,
  SCOPE_ALL_THREADS = 1
};

// A binary operator's flags in a record are the IR's, shifted down by this much unless they are math flags.
enum { OPERATOR_FLAG_SHIFT = 8 };

// Signed numbers have their sign in the lowest bit, and "minus zero" is the most negative one.
static inline uint64_t signed_from_record(uint64_t operand) {
  return operand == 1 ? UINT64_C(1) << 63 : operand & 1 ? 0 - (operand >> 1) : operand >> 1;
}

static inline uint64_t signed_to_record(int64_t number) {
  return number < 0 ? (0 - (uint64_t)number) << 1 | 1 : (uint64_t)number << 1;
}

static inline bool bitcode_attribute_has_value(uint32_t kind) {
  return kind == IR_ATTRIBUTE_ALIGN || kind == IR_ATTRIBUTE_STACK_ALIGN ||
         kind == IR_ATTRIBUTE_DEREFERENCEABLE || kind == IR_ATTRIBUTE_DEREFERENCEABLE_OR_NULL;
}

enum { BINARY_CODE_COUNT = 13 };

// By a record's operator code: the opcode for integers, then the one for floating point or IR_NOTHING.
extern const uint8_t bitcode_binary_opcodes[BINARY_CODE_COUNT][2];

// By IrLinkage: its number in a record.
extern const uint8_t bitcode_linkage_codes[IR_LINKAGE_COUNT];

// The name of the IR_TYPE_FOREIGN that a type record stands for, or NULL.
const char *bitcode_foreign_type_name(uint64_t code);

// For messages; NULL if the block or record is unknown.
const char *bitcode_block_name(uint64_t block);
const char *bitcode_record_name(uint64_t block, uint64_t code);

#endif
