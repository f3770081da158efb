// One instruction: its opcode, flags and fields. opcodes.def gives each opcode's operands.
#ifndef DXK_IR_INSTRUCTION_H
#define DXK_IR_INSTRUCTION_H

#include "ir/ids.h"

typedef enum IrOpcode {
#define OPCODE(name, text) IR_##name,
#include "ir/opcodes.def"
#undef OPCODE
  IR_OPCODE_COUNT
} IrOpcode;

// Values as in bitcode.
typedef enum IrPredicate {
  IR_FCMP_FALSE,
  IR_FCMP_OEQ,
  IR_FCMP_OGT,
  IR_FCMP_OGE,
  IR_FCMP_OLT,
  IR_FCMP_OLE,
  IR_FCMP_ONE,
  IR_FCMP_ORD,
  IR_FCMP_UNO,
  IR_FCMP_UEQ,
  IR_FCMP_UGT,
  IR_FCMP_UGE,
  IR_FCMP_ULT,
  IR_FCMP_ULE,
  IR_FCMP_UNE,
  IR_FCMP_TRUE,
  IR_ICMP_EQ = 32,
  IR_ICMP_NE,
  IR_ICMP_UGT,
  IR_ICMP_UGE,
  IR_ICMP_ULT,
  IR_ICMP_ULE,
  IR_ICMP_SGT,
  IR_ICMP_SGE,
  IR_ICMP_SLT,
  IR_ICMP_SLE
} IrPredicate;

// Values as in bitcode. Those from FADD on are modern only.
typedef enum IrAtomicOperation {
  IR_ATOMIC_XCHG,
  IR_ATOMIC_ADD,
  IR_ATOMIC_SUB,
  IR_ATOMIC_AND,
  IR_ATOMIC_NAND,
  IR_ATOMIC_OR,
  IR_ATOMIC_XOR,
  IR_ATOMIC_MAX,
  IR_ATOMIC_MIN,
  IR_ATOMIC_UMAX,
  IR_ATOMIC_UMIN,
  IR_ATOMIC_FADD,
  IR_ATOMIC_FSUB,
  IR_ATOMIC_FMAX,
  IR_ATOMIC_FMIN,
  IR_ATOMIC_COUNT
} IrAtomicOperation;

// Values as in bitcode.
typedef enum IrOrdering {
  IR_NOT_ATOMIC,
  IR_UNORDERED,
  IR_MONOTONIC,
  IR_ACQUIRE,
  IR_RELEASE,
  IR_ACQ_REL,
  IR_SEQ_CST,
  IR_ORDERING_COUNT
} IrOrdering;

// What a bit of `flags` means depends on the opcode.
enum {
  // Floating-point operators, fcmp, and in modern IR also calls, selects, phis and casts. The low five are
  // LLVM 3.7's bits. IR_FAST is its "unsafe algebra", which modern IR spells as all seven of the others.
  IR_FAST = 1 << 0,
  IR_NO_NANS = 1 << 1,
  IR_NO_INFINITIES = 1 << 2,
  IR_NO_SIGNED_ZEROS = 1 << 3,
  IR_RECIPROCAL = 1 << 4,
  IR_CONTRACT = 1 << 5,
  IR_APPROXIMATE = 1 << 6,
  IR_REASSOCIATE = 1 << 7,
  IR_MATH_FLAGS = 0xFF,
  IR_LEGACY_MATH_FLAGS = 0x1F,

  // Readers drop modern flags that have no bit here (nneg, disjoint, samesign, nuw on GEP and trunc).
  IR_NO_UNSIGNED_WRAP = 1 << 8, // add, sub, mul, shl
  IR_NO_SIGNED_WRAP = 1 << 9,
  IR_EXACT = 1 << 8,     // udiv, sdiv, lshr, ashr
  IR_IN_BOUNDS = 1 << 8, // getelementptr
  IR_IN_ALLOCA = 1 << 8, // alloca
  IR_TAIL = 1 << 8,      // call
  IR_MUST_TAIL = 1 << 9,

  IR_VOLATILE = 1 << 8, // load, store, fence, cmpxchg, atomicrmw
  IR_SINGLE_THREAD = 1 << 9,
  IR_WEAK = 1 << 10,
  IR_ORDERING_SHIFT = 11 // three bits of IrOrdering
};

typedef struct IrInstruction {
  uint8_t opcode;    // IrOpcode
  uint8_t alignment; // log2 of the bytes, plus one; 0 if none is stated
  uint16_t flags;
  IrType type; // of the result; IR_VOID if there is none
  uint32_t first_operand;
  uint32_t operand_count : 22;
  uint32_t convention : 10; // of a call
  uint32_t detail;
} IrInstruction;

static inline IrOrdering ir_ordering(const IrInstruction *instruction) {
  return (IrOrdering)(instruction->flags >> IR_ORDERING_SHIFT & 7);
}

static inline bool ir_is_binary(unsigned opcode) {
  return opcode >= IR_ADD && opcode <= IR_FREM;
}

static inline bool ir_is_float_binary(unsigned opcode) {
  return opcode >= IR_FADD && opcode <= IR_FREM;
}

static inline bool ir_is_cast(unsigned opcode) {
  return opcode >= IR_TRUNC && opcode <= IR_ADDRSPACECAST;
}

static inline bool ir_is_terminator(unsigned opcode) {
  return opcode >= IR_RET;
}

// The words of the text form. Each gives NULL for a number that has none.
const char *ir_opcode_name(unsigned opcode);
const char *ir_predicate_name(unsigned predicate);
const char *ir_atomic_operation_name(unsigned operation);
const char *ir_ordering_name(unsigned ordering);
const char *ir_linkage_name(unsigned linkage);

#endif
