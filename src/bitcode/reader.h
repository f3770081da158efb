// The state of one bitcode_read(), and the readers of its blocks.
//
// Each block's reader is called once the block is entered, reads to its end and returns context_ok().
#ifndef DXK_BITCODE_READER_H
#define DXK_BITCODE_READER_H

#include "bitcode/bitcode.h"
#include "bitcode/stream.h"
#include "ir/debug_info.h"

#include <inttypes.h>

typedef struct TypedValue {
  IrValue value;
  IrType type;
} TypedValue;

// What a metadata number stands for: a node, or one of the function's values.
typedef struct MetadataEntry {
  uint32_t id;       // an IrMetadata, or the value's number
  IrType local_type; // 0 for a node
} MetadataEntry;

typedef struct AttributeGroup {
  uint32_t slot;
  IrAttributeSet set;
} AttributeGroup;

// An operand that names a value before its definition. Its type is in the body's `forwards`.
typedef struct ForwardUse {
  uint32_t operand; // in the body's operands
  uint32_t number;
  uint32_t code; // and the start of its record, for messages
  uint64_t start;
  bool wrapped;
} ForwardUse;

typedef struct Initializer {
  IrGlobal *global;
  uint32_t number;
} Initializer;

// A value that a function names as its prologue data, its prefix data or its personality.
typedef struct FunctionExtra {
  uint32_t number;
  bool is_misplaced; // the personality of a declaration
} FunctionExtra;

// An aggregate or expression, which may refer to later constants of its block.
typedef struct PendingConstant {
  IrInstruction shape; // IR_NOTHING for an aggregate; its operands are in `pending_operands`
  uint32_t count;
  uint32_t code; // and the start of its record, for messages
  uint64_t start;
  uint32_t height; // how deep it nests; 0 until it is visited
  IrValue value;   // 0 until it is made
} PendingConstant;

typedef struct Reader {
  Stream stream;
  Context *context;
  IrModule *module;
  unsigned options;
  bool modern;
  bool relative; // instructions count their operands back from themselves
  String string_table;

  // By their numbers in the bitcode. A function's values and metadata follow the module's.
  VECTOR(IrType) types;
  VECTOR(TypedValue) values;
  VECTOR(MetadataEntry) metadata;
  VECTOR(IrAttributeList) attribute_lists;
  VECTOR(String) sections, collectors;
  VECTOR(AttributeGroup) groups;
  NumberMap group_numbers; // to positions in `groups`, plus one
  uint32_t low_kinds[64];  // to the module's attachment kinds, plus one
  NumberMap high_kinds;

  VECTOR(Initializer) initializers;
  VECTOR(IrFunction *) definitions; // in the order of their bodies
  uint32_t bodies_read;
  VECTOR(FunctionExtra) extras;
  IrMetadata unresolved;
  VECTOR(PendingConstant) pending;
  VECTOR(TypedValue) pending_operands; // numbers, and the types expected of them
  IdVector scratch;
  Table locations; // DILocations that are not distinct
  bool has_locations;
  IdVector node_copies, unit_members; // for ir_link_debug_nodes()

  // The function being read.
  IrBody *body;
  IrValue first_instruction;
  uint32_t ended_blocks;
  IrMetadata last_location;
  VECTOR(ForwardUse) forward_uses;
} Reader;

bool bitcode_read_attribute_groups(Reader *reader);
bool bitcode_read_attribute_lists(Reader *reader);
bool bitcode_read_types(Reader *reader);
bool bitcode_read_constants(Reader *reader);
bool bitcode_read_metadata(Reader *reader);
bool bitcode_read_attachments(Reader *reader);
bool bitcode_read_names(Reader *reader);
bool bitcode_read_use_lists(Reader *reader);
bool bitcode_read_body(Reader *reader, IrFunction *function);

// The module's records that declare symbols.
bool bitcode_read_global(Reader *reader);
bool bitcode_read_function(Reader *reader);
bool bitcode_read_comdat(Reader *reader);

// Reads the function's records up to its end or its next block, in runs unless `type_width` is 0.
Entry bitcode_read_instructions(Reader *reader, unsigned type_width);

// Reads a LOCATION record of a function into `last_location`.
bool bitcode_read_location(Reader *reader);

// The constant that LLVM 3.7 makes of an expression; 0 after failing. It may change `operands`.
IrValue bitcode_fold(Reader *reader, IrInstruction shape, IdVector *operands);

// Makes the changes that LLVM 3.7 makes to every module that it has read.
bool bitcode_upgrade(Reader *reader);
IrMetadata bitcode_upgrade_alias_tag(IrModule *module, IrMetadata tag);

// The numbering of the metadata block being read, whose records may refer to later ones.
typedef struct MetadataBlock {
  Reader *reader;
  uint32_t first_number;
  IrMetadata first_id;
  uint64_t highest;       // number referred to, plus one
  uint64_t highest_start; // and the code of the record that does so
  uint32_t highest_code;
  bool has_debug_nodes;
  bool names_ahead; // named metadata refers to a later node
} MetadataBlock;

IrMetadata bitcode_earlier_metadata(Reader *reader, uint32_t number);

// The node that an operand refers to: 0 for null, otherwise its number plus one.
static inline IrMetadata bitcode_reference(MetadataBlock *block, uint64_t operand) {
  uint32_t reference = (uint32_t)operand;
  if (reference <= block->first_number)
    return reference ? bitcode_earlier_metadata(block->reader, reference - 1) : 0;
  if (reference > block->highest) {
    block->highest = reference;
    block->highest_start = block->reader->stream.start;
    block->highest_code = block->reader->stream.code;
  }
  return block->first_id + (reference - 1 - block->first_number);
}

// These decode the record of a debug node.
bool bitcode_read_debug_node(MetadataBlock *block, IrMetadataNode *node);
bool bitcode_read_modern_debug_node(MetadataBlock *block, IrMetadataNode *node);
void bitcode_decode_field(MetadataBlock *block, IrDebugDraft *draft, const IrDebugField *field,
                          uint64_t operand);

// Makes `*node` a copy of the draft that lives in the arena.
bool bitcode_keep_draft(Reader *reader, const IrDebugDraft *draft, IrMetadataNode *node);

// Checks and indexes the debug nodes from `first` on, once all that they refer to is defined.
bool bitcode_finish_debug_nodes(Reader *reader, IrMetadata first);

// The tuple or debug node with this number; 0 after failing.
IrMetadata bitcode_node(Reader *reader, uint32_t number);

COLD IrType bitcode_fail_type(Reader *reader, uint64_t number);

// The type with this number; 0 after failing.
static inline IrType bitcode_type(Reader *reader, uint64_t number) {
  return LIKELY((uint32_t)number < reader->types.count) ? reader->types.items[(uint32_t)number]
                                                        : bitcode_fail_type(reader, number);
}

// As in LLVM, a number that names no list means no attributes.
static inline IrAttributeList bitcode_attribute_list(const Reader *reader, uint64_t number) {
  uint32_t index = (uint32_t)number - 1;
  return index < reader->attribute_lists.count ? reader->attribute_lists.items[index] : 0;
}

static inline bool bitcode_add_value(Reader *reader, IrValue value, IrType type) {
  return VECTOR_PUSH(reader->context, &reader->values, (TypedValue){value, type});
}

// These fail the context and return false.
COLD bool bitcode_fail_mismatch(Reader *reader, const char *what, IrType expected, IrType found);
COLD bool bitcode_fail_kind(Reader *reader, const char *expected, IrType found);

// Makes an earlier record the place of the next error.
static inline void bitcode_blame(Reader *reader, uint32_t block, uint32_t code, uint64_t start) {
  reader->stream.scope.block = block;

  reader->stream.code = code;
  reader->stream.start = start;
}

// Whether `operand` is an alignment that LLVM allows; fails if not.
static inline bool bitcode_check_alignment(Reader *reader, uint64_t operand) {
  return operand <= (reader->modern ? 33U : 30U) ||
         stream_fail(&reader->stream, "expected an alignment that LLVM allows, found 2 to the power %" PRIu64,
                     operand - 1);
}

// The opcode of a binary operator on `type`, or IR_NOTHING.
static inline IrOpcode bitcode_binary_opcode(const IrModule *module, uint64_t code, IrType type) {
  IrTypeKind kind = ir_type_kind(module, ir_scalar_type(module, type));
  if ((uint32_t)code >= BINARY_CODE_COUNT || (kind != IR_TYPE_INTEGER && kind != IR_TYPE_FLOAT))
    return IR_NOTHING;
  return (IrOpcode)bitcode_binary_opcodes[(uint32_t)code][kind == IR_TYPE_FLOAT];
}

// "Unsafe algebra" implies LLVM 3.7's other flags.
static inline uint16_t bitcode_legacy_binary_flags(IrOpcode opcode, uint64_t operand) {
  enum { WRAPS = IR_NO_UNSIGNED_WRAP | IR_NO_SIGNED_WRAP, MATH = IR_LEGACY_MATH_FLAGS };
  static const uint16_t allowed[IR_FREM + 1] = {
      [IR_ADD] = WRAPS,     [IR_SUB] = WRAPS,     [IR_MUL] = WRAPS,     [IR_SHL] = WRAPS,
      [IR_UDIV] = IR_EXACT, [IR_SDIV] = IR_EXACT, [IR_LSHR] = IR_EXACT, [IR_ASHR] = IR_EXACT,
      [IR_FADD] = MATH,     [IR_FSUB] = MATH,     [IR_FMUL] = MATH,     [IR_FDIV] = MATH,
      [IR_FREM] = MATH};
  return (uint16_t)((operand << OPERATOR_FLAG_SHIFT | (operand & MATH) | (operand & IR_FAST) * MATH) &
                    allowed[opcode]);
}

// Modern IR spells "fast" as all the other flags.
static inline uint16_t bitcode_math_flags(const Reader *reader, uint64_t operand) {
  if (!reader->modern)
    return bitcode_legacy_binary_flags(IR_FADD, operand);
  bool fast = operand & IR_FAST || ((operand | IR_FAST) & IR_MATH_FLAGS) == IR_MATH_FLAGS;
  return fast ? IR_MATH_FLAGS : operand & IR_MATH_FLAGS;
}

static inline uint16_t bitcode_binary_flags(const Reader *reader, IrOpcode opcode, uint64_t operand) {
  return ir_is_float_binary(opcode) ? bitcode_math_flags(reader, operand)
                                    : bitcode_legacy_binary_flags(opcode, operand);
}

// The opcode of a cast, or IR_NOTHING.
static inline IrOpcode bitcode_cast_opcode(uint64_t code) {
  return (uint32_t)code <= IR_ADDRSPACECAST - IR_TRUNC ? (IrOpcode)(IR_TRUNC + (uint32_t)code) : IR_NOTHING;
}

// Gives a comparison of two values of `type` its opcode, predicate and result type.
bool bitcode_shape_comparison(Reader *reader, IrInstruction *shape, IrType type, uint64_t predicate);

// Gives a GEP its result type. `shape->detail` is the source type that the record states, or 0.
bool bitcode_shape_gep(Reader *reader, IrInstruction *shape, const IrValue *operands, uint32_t count);

#endif
