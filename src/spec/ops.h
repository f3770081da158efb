// The table of DXIL's operations, which programs call as dx.op.* functions with the opcode as first argument.
#ifndef DXK_SPEC_OPS_H
#define DXK_SPEC_OPS_H

#include "spec/shader_model.h"

typedef enum Op {
#define OP(opcode, identifier, ...) OP_##identifier = (opcode),
#include "spec/ops.def"
#undef OP
  OP_COUNT,
  OP_NONE = OP_COUNT // not an op; op_info() gives an empty row for it
} Op;

// Every op is also nounwind.
enum {
  OP_IS_READ_NONE = 1 << 0, // the attributes that LLVM knows
  OP_IS_READ_ONLY = 1 << 1,
  OP_IS_ARGUMENT_MEMORY_ONLY = 1 << 2,
  OP_IS_NO_DUPLICATE = 1 << 3,
  OP_IS_NO_RETURN = 1 << 4,
  OP_IS_WAVE = 1 << 5,     // works across the lanes of a wave
  OP_IS_QUAD = 1 << 6,     // a wave op on a quad's four lanes
  OP_IS_GRADIENT = 1 << 7, // takes derivatives, openly or to choose a mip level
  OP_IS_BARRIER = 1 << 8,
  OP_IS_FEEDBACK = 1 << 9,    // writes sampler feedback
  OP_IS_TRANSLATED = 1 << 10, // a linker can rewrite it for shader model 6.0
  OP_IS_RESERVED = 1 << 11    // an error in every shader model; op_description() says what it was
};

// ops.def explains the letters of `overloads` and `signature`.
typedef struct OpInfo {
  const char *name;          // "Sin"
  const char *class_name;    // "unary", as in dx.op.unary.f32
  const char *overloads;     // empty if the function's name has no suffix
  const char *signature;     // the result, then each operand after the opcode
  const char *operand_names; // those after the opcode, joined by commas as listings show them
  uint16_t stages;           // StageMask
  uint16_t attributes;       // OP_IS_*
  uint8_t first_minor;       // of the first shader model with this op
} OpInfo;

extern const OpInfo op_table[OP_COUNT + 1];

// Takes any number.
static inline const OpInfo *op_info(uint64_t opcode) {
  return &op_table[MINIMUM(opcode, OP_NONE)];
}

// Whether the op has any of these OP_IS_* attributes.
static inline bool op_is(uint64_t opcode, unsigned attributes) {
  return (op_info(opcode)->attributes & attributes) != 0;
}

static inline Version op_first_shader_model(uint64_t opcode) {
  return VERSION(6, op_info(opcode)->first_minor);
}

// The number of operands after the opcode.
static inline uint32_t op_operand_count(uint64_t opcode) {
  return (uint32_t)strlen(op_info(opcode)->signature) - 1;
}

// The name of argument `position` of a call; argument 0 is "opcode". Empty past the last.
String op_argument_name(uint64_t opcode, uint32_t position);

// The number of opcodes in a shader model's version of DXIL.
uint32_t op_cap(Version shader_model);

// The op with this name in any letter case, or OP_NONE.
Op op_find(String name);

// One sentence on what the op does, or on what a reserved opcode was.
const char *op_description(uint64_t opcode);

// The same for a reserved opcode, and NULL for any other. It links none of the other descriptions.
const char *op_reserved_description(uint64_t opcode);

// The type that a letter of `overloads` or `signature` stands for, in words: "float", "%dx.types.Handle".
const char *op_letter_text(char letter);

// The word for bit `bit` of `attributes`: "readnone", "wave". NULL past the last.
const char *op_attribute_name(unsigned bit);

#endif
