// A module of LLVM IR, in either dialect: DXIL's LLVM 3.7, or modern LLVM with opaque pointers.
//
// Types, constants, attributes and metadata are arrays indexed by id. A pointer to an entry stays readable
// for the life of the context, even after its array has grown. Strings are views, never copied: whoever makes
// one keeps it alive, in the context's arena or in the call's input.
#ifndef DXK_IR_MODULE_H
#define DXK_IR_MODULE_H

#include "ir/instruction.h"

typedef enum IrDialect { IR_DIALECT_DXIL, IR_DIALECT_MODERN } IrDialect;

typedef enum IrTypeKind {
  IR_TYPE_NONE,
  IR_TYPE_VOID,
  IR_TYPE_LABEL,
  IR_TYPE_METADATA,
  IR_TYPE_INTEGER,  // count: bits
  IR_TYPE_FLOAT,    // count: 16, 32 or 64 bits
  IR_TYPE_POINTER,  // count: address space; element: the pointee, or 0 if opaque
  IR_TYPE_ARRAY,    // count, element
  IR_TYPE_VECTOR,   // count, element
  IR_TYPE_STRUCT,   // count, members, name
  IR_TYPE_FUNCTION, // element: the result; count, members: the parameters
  IR_TYPE_TARGET,   // name; count, members: type parameters, followed by `number_count` integer parameters
  IR_TYPE_FOREIGN   // name: a type that DXIL has no use for (x86_fp80, fp128, token, ...)
} IrTypeKind;

// Every module starts with these.
enum {
  IR_NO_TYPE,
  IR_VOID,
  IR_LABEL,
  IR_METADATA,
  IR_I1,
  IR_I8,
  IR_I16,
  IR_I32,
  IR_I64,
  IR_HALF,
  IR_FLOAT,
  IR_DOUBLE,
  IR_FIRST_FREE_TYPE
};

typedef struct IrTypeInfo {
  uint8_t kind;    // IrTypeKind
  bool packed;     // struct
  bool identified; // struct: has an identity of its own, and usually a name
  bool opaque;     // identified struct without a body
  bool variadic;   // function
  uint16_t number_count;
  IrType element;
  IrType pointer; // to this type in address space 0, once there is one
  uint64_t count;
  const IrType *members;
  String name;
} IrTypeInfo;

typedef enum IrConstantKind {
  IR_CONSTANT_NONE,
  IR_CONSTANT_INTEGER, // bits: zero-extended; a type wider than 64 bits holds their sign extension
  IR_CONSTANT_FLOAT,   // bits: in the type's own format
  IR_CONSTANT_NULL,    // null, or zeroinitializer; never of an integer or floating-point type
  IR_CONSTANT_UNDEF,
  IR_CONSTANT_POISON,
  IR_CONSTANT_AGGREGATE,  // operands: one constant for each element; strings are arrays of i8
  IR_CONSTANT_EXPRESSION, // opcode, flags, detail and operands, as in an instruction
  IR_CONSTANT_GLOBAL,
  IR_CONSTANT_FUNCTION,
  IR_CONSTANT_METADATA // detail: the IrMetadata, as an argument of a call
} IrConstantKind;

typedef struct IrConstant {
  uint8_t kind; // IrConstantKind
  uint8_t opcode;
  uint16_t flags;
  IrType type;
  uint32_t detail;
  uint32_t operand_count;
  union {
    uint64_t bits;
    const IrValue *operands;
    IrGlobal *global;
    IrFunction *function;
  };
} IrConstant;

typedef enum IrMetadataKind {
  IR_METADATA_NULL, // id 0, and a reserved node that is not defined yet
  IR_METADATA_STRING,
  IR_METADATA_VALUE,
  IR_METADATA_TUPLE,
  IR_METADATA_DEBUG // a specialised node such as DILocation; debug_info.h lays out its fields
} IrMetadataKind;

typedef struct IrMetadataNode {
  uint8_t kind;       // IrMetadataKind
  uint8_t debug_kind; // the node's record code in LLVM 3.7's metadata block
  bool distinct;
  uint32_t count; // operands, or a string's bytes
  union {
    const char *text;
    IrValue value; // a constant
    const IrMetadata *operands;
  };
  const uint64_t *numbers; // a debug node's fields that are not metadata, after one that counts them
} IrMetadataNode;

typedef struct IrNamedMetadata {
  String name;
  const IrMetadata *operands;
  uint32_t count;
} IrNamedMetadata;

typedef struct IrAttachment {
  IrValue instruction; // 0 for the function itself
  uint32_t kind;       // indexes the module's metadata_kinds
  IrMetadata node;
} IrAttachment;

typedef struct IrAttribute {
  uint32_t kind;    // IrAttributeKind, see attributes.h
  uint64_t value;   // bytes for the alignment and dereferenceable kinds; the IrType of a modern byval or sret
  String key, text; // of a string attribute
} IrAttribute;

typedef struct IrAttributeSetInfo {
  uint64_t kinds;           // bit N: an attribute of kind N is present
  const IrAttribute *items; // by value and kind; string attributes last, by key
  uint32_t count;
} IrAttributeSetInfo;

enum { IR_SLOT_FUNCTION, IR_SLOT_RESULT, IR_SLOT_FIRST_PARAMETER };

typedef struct IrAttributeListInfo {
  const IrAttributeSet *slots; // the last one is never empty
  uint32_t count;
} IrAttributeListInfo;

typedef enum IrLinkage {
  IR_EXTERNAL,
  IR_AVAILABLE_EXTERNALLY,
  IR_LINKONCE,
  IR_LINKONCE_ODR,
  IR_WEAK_ANY,
  IR_WEAK_ODR,
  IR_APPENDING,
  IR_INTERNAL,
  IR_PRIVATE,
  IR_EXTERN_WEAK,
  IR_COMMON,
  IR_LINKAGE_COUNT
} IrLinkage;

// What globals and functions have in common.
typedef struct IrSymbol {
  String name; // empty if it is only numbered
  String section;
  IrValue value;       // the constant that is its address
  IrType type;         // of what it holds, or the function type
  uint32_t index;      // in the module's globals or functions
  uint8_t linkage;     // IrLinkage
  uint8_t visibility;  // as in bitcode: default, hidden, protected
  uint8_t dll_storage; // as in bitcode: default, import, export
  uint8_t alignment;   // log2 of the bytes, plus one; 0 if none is stated
  bool unnamed_address;
  uint32_t comdat; // position in the module's comdats, plus one
} IrSymbol;

typedef struct IrComdat {
  String name;
  uint32_t selection; // as in bitcode
} IrComdat;

struct IrGlobal {
  IrSymbol symbol;
  IrValue initializer; // 0 for a declaration
  uint32_t address_space;
  uint8_t thread_local_mode; // as in bitcode
  bool is_constant;
  bool externally_initialized;
};

// A run of instructions, from `first` up to but not including `end`. Block 0 is the entry.
typedef struct IrBlock {
  IrValue first, end;
} IrBlock;

// The order in which LLVM would list a block's uses, where bitcode states it (USELIST_CODE_BB).
typedef struct IrUseOrder {
  uint32_t block, count;
  const uint32_t *positions;
} IrUseOrder;

typedef struct IrForward {
  IrType type;
  IrValue value; // 0 until it is resolved
} IrForward;

// Instruction 0 is IR_NOTHING, the arguments follow from 1, and then the blocks in order with no gaps. The
// side arrays may be shorter than what they describe; the rest is empty. Unlike the module's arrays, these
// move when they grow, so a pointer into a body under construction is good only until the next append.
typedef struct IrBody {
  VECTOR(IrInstruction) instructions;
  VECTOR(IrValue) operands;
  VECTOR(IrBlock) blocks;
  VECTOR(String) names;             // by instruction
  VECTOR(String) block_names;       // by block
  VECTOR(IrMetadata) locations;     // by instruction: its !dbg
  VECTOR(IrAttachment) attachments; // the other attachments, by instruction and then kind
  VECTOR(IrUseOrder) use_orders;
  VECTOR(IrForward) forwards; // empty once the body is finished
} IrBody;

struct IrFunction {
  IrSymbol symbol;
  IrAttributeList attributes;
  uint32_t convention;
  String collector; // the "gc" name
  IrBody body;      // no blocks for a declaration
};

struct IrModule {
  Context *context;
  IrDialect dialect;
  String triple, data_layout, source_name, assembly;
  VECTOR(IrGlobal *) globals;
  VECTOR(IrFunction *) functions;
  VECTOR(IrComdat) comdats;
  VECTOR(IrNamedMetadata) named_metadata;
  VECTOR(String) metadata_kinds; // starts with LLVM 3.7's fixed kinds

  // These grow inside the context's arena, through IR_TABLE_RESERVE.
  VECTOR(IrTypeInfo) types;
  VECTOR(IrConstant) constants;
  VECTOR(IrMetadataNode) metadata;
  VECTOR(IrAttributeSetInfo) attribute_sets;
  VECTOR(IrAttributeListInfo) attribute_lists;

  Table type_table, constant_table, metadata_table, attribute_set_table, attribute_list_table;
  StringMap struct_names, symbols, kind_names, named_metadata_names;
  uint32_t next_symbol_suffix, next_struct_suffix; // for a name that is taken
  IrValue small_integers[320]; // the i32 constants that opcodes and indices keep asking for
};

// NULL only when memory runs out.
IrModule *ir_module_create(Context *context, IrDialect dialect);

// Makes room for `extra` more entries in one of the module's arena tables; readers that know a count call it
// ahead.
#define IR_TABLE_RESERVE(module, table, extra)                                                               \
  (LIKELY((uint64_t)(extra) <= (module)->table.capacity - (module)->table.count) ||                          \
   ir_table_grow(module, &(module)->table.items, (module)->table.count, &(module)->table.capacity, extra,    \
                 sizeof *(module)->table.items))
bool ir_table_grow(IrModule *module, void *items, uint32_t count, uint32_t *capacity, uint64_t extra,
                   size_t size);

// These append a symbol with external linkage, whose address is a typed or an opaque pointer by the module's
// dialect. They give NULL when memory runs out. The name may be empty; a taken name gets a numeric suffix.
IrGlobal *ir_add_global(IrModule *module, String name, IrType type, uint32_t address_space);
IrFunction *ir_add_function(IrModule *module, String name, IrType type);
void ir_rename_symbol(IrModule *module, IrSymbol *symbol, String name);

// The address of the global or function with this name, or 0.
IrValue ir_find_symbol(const IrModule *module, String name);

// Drop the symbols whose `keep[symbol.index]` is false, free their names and renumber the others.
void ir_keep_globals(IrModule *module, const bool *keep);
void ir_keep_functions(IrModule *module, const bool *keep);

static inline bool ir_has_body(const IrFunction *function) {
  return function->body.blocks.count != 0;
}

#endif
