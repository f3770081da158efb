// The fields of LLVM 3.7's debug information nodes: one table for bitcode and text, in both directions.
//
// A debug node is an IrMetadataNode of kind IR_METADATA_DEBUG. A field that refers to metadata is
// `operands[slot]`; the operands stand in the order in which LLVM visits them when it numbers nodes. Any
// other field is `numbers[slot]`, where slots start at 1 because `numbers[0]` counts them. The constant
// IR_DI_<node>_<field> is the field's slot. Modules of both dialects hold these nodes and no others.
//
// A bitcode record is the distinct flag and then the fields in table order. Its quirks:
// - a reference is the node's number plus one, or 0 for null, but a DILocation's scope is the plain number;
// - a DIExpression has no fields: its numbers are its elements;
// - a GenericDINode's further operands follow its fields, and are `operands: {...}` in text;
// - a DICompileUnit may lack its last field, and a DILocalVariable may have one more, which is ignored.
#ifndef DXK_IR_DEBUG_INFO_H
#define DXK_IR_DEBUG_INFO_H

#include "ir/metadata.h"

// The values are the record codes.
typedef enum IrDebugKind {
#define NODE(name, code, text, operands, numbers, fields) IR_DI_##name = (code),
#define FIELD(node, name, text, kind, slot, position, options, fallback)
#include "ir/debug_info.def"
#undef NODE
#undef FIELD
  IR_DI_KIND_LIMIT
} IrDebugKind;

enum {
#define NODE(name, code, text, operands, numbers, fields)
#define FIELD(node, name, text, kind, slot, position, options, fallback) IR_DI_##node##_##name = (slot),
#include "ir/debug_info.def"
#undef NODE
#undef FIELD
};

// Bounds on the table's counts, for arrays on the stack.
enum { IR_DEBUG_MOST_FIELDS = 18, IR_DEBUG_MOST_OPERANDS = 10, IR_DEBUG_MOST_NUMBERS = 8 };

typedef enum IrDebugFieldKind {
  IR_FIELD_NODE,   // an operand: any metadata, or null
  IR_FIELD_STRING, // an operand: a string, or null for the empty one; plain quoted text without a "!"
  IR_FIELD_BOOL,
  IR_FIELD_U16,
  IR_FIELD_U32,
  IR_FIELD_U64,
  IR_FIELD_SIGNED,  // two's complement, here and in the record
  IR_FIELD_ROTATED, // two's complement here; the record holds `n < 0 ? ~(n << 1) : n << 1`
  // Numbers that text may spell with the words of dwarf.def.
  IR_FIELD_TAG,
  IR_FIELD_LANGUAGE,
  IR_FIELD_ENCODING,
  IR_FIELD_VIRTUALITY,
  IR_FIELD_FLAGS,    // words and numbers joined by " | "
  IR_FIELD_OPERATION // an element of a DIExpression
} IrDebugFieldKind;

enum {
  IR_FIELD_ALWAYS = 1,   // printed even when it has its fallback value
  IR_FIELD_REQUIRED = 2, // text must give it
  IR_FIELD_NOT_NULL = 4,
  IR_FIELD_HIDDEN = 8 // only in the record, and always 0
};

enum {
  IR_DWARF_AUTO_VARIABLE = 0x100, // the tags of a DILocalVariable
  IR_DWARF_ARGUMENT_VARIABLE = 0x101,
  IR_DWARF_DEREF = 0x06,    // the operations of a DIExpression
  IR_DWARF_PLUS = 0x22,     // followed by the bytes to add
  IR_DWARF_BIT_PIECE = 0x9D // followed by offset and size; comes last
};

typedef struct IrDebugField {
  const char *name;
  uint8_t kind; // IrDebugFieldKind
  uint8_t slot;
  uint8_t position; // among the node's fields in text
  uint8_t options;
  uint8_t fallback; // its value when text leaves it out
} IrDebugField;

typedef struct IrDebugLayout {
  const char *name;           // "DILocation"
  const IrDebugField *fields; // in record order
  uint8_t kind;               // IrDebugKind
  uint8_t field_count, operand_count, number_count;
} IrDebugLayout;

// These give NULL if there is no such node or field.
const IrDebugLayout *ir_debug_layout(uint64_t record_code);
const IrDebugLayout *ir_debug_layout_named(String name);
const IrDebugField *ir_debug_field_named(const IrDebugLayout *layout, String name);

static inline bool ir_debug_field_is_operand(const IrDebugField *field) {
  return field->kind <= IR_FIELD_STRING;
}

// The word for a value of a field of this kind, such as "DW_TAG_member", or NULL; and the reverse.
const char *ir_debug_word(IrDebugFieldKind kind, uint64_t value);
bool ir_debug_word_value(IrDebugFieldKind kind, String word, uint64_t *value);

// A node being filled in: set `operands[slot]` and `numbers[slot]`, then intern it.
typedef struct IrDebugDraft {
  const IrDebugLayout *layout;
  bool distinct;
  IrMetadata operands[IR_DEBUG_MOST_OPERANDS];
  uint64_t numbers[1 + IR_DEBUG_MOST_NUMBERS];
} IrDebugDraft;

// Every field starts at its fallback value.
IrDebugDraft ir_debug_draft(IrDebugKind kind);

// A node that points into the draft, for ir_md_intern().
static inline IrMetadataNode ir_debug_node(const IrDebugDraft *draft) {
  return (IrMetadataNode){.kind = IR_METADATA_DEBUG,
                          .debug_kind = draft->layout->kind,
                          .distinct = draft->distinct,
                          .count = draft->layout->operand_count,
                          .operands = draft->operands,
                          .numbers = draft->numbers};
}

// The interned DILocation.
IrMetadata ir_debug_location(IrModule *module, uint32_t line, uint32_t column, IrMetadata scope,
                             IrMetadata inlined_at);

// These take any node. The kind is 0 unless it is a debug node, and a missing number is 0.
static inline unsigned ir_debug_kind(const IrModule *module, IrMetadata node) {
  const IrMetadataNode *entry = ir_metadata(module, node);
  return entry->kind == IR_METADATA_DEBUG ? entry->debug_kind : 0;
}

static inline uint64_t ir_debug_number(const IrModule *module, IrMetadata node, uint32_t slot) {
  const IrMetadataNode *entry = ir_metadata(module, node);
  return entry->kind == IR_METADATA_DEBUG && entry->numbers && slot <= entry->numbers[0]
             ? entry->numbers[slot]
             : 0;
}

// The operand that the node's field of this name ("scope", "file", "name") holds, or 0.
IrMetadata ir_debug_operand_named(const IrModule *module, IrMetadata node, String name);

typedef struct IrSourcePosition {
  String file;
  uint32_t line, column;
} IrSourcePosition;

// Where a DILocation points; zeroed for any other node.
IrSourcePosition ir_source_position(const IrModule *module, IrMetadata location);

#endif
