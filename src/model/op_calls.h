// Declares dx.op.* functions, and reads the calls to them.
#ifndef DXK_MODEL_OP_CALLS_H
#define DXK_MODEL_OP_CALLS_H

#include "ir/body.h"
#include "spec/ops.h"

// Starts as {.module = module, .native_16_bit = ...}. Start a new one after removing functions.
typedef struct OpDeclarations {
  IrModule *module;
  bool native_16_bit; // a constant buffer's row then holds eight 16-bit values, not four
  IrType structs[26]; // by signature letter
  IrType results[IR_FIRST_FREE_TYPE], rows[IR_FIRST_FREE_TYPE]; // ResRet and CBufRet, by scalar
  NumberMap functions; // from opcode and overload to the function's address
} OpDeclarations;

// The type of a signature letter of ops.def, such as 'H' for %dx.types.Handle. A dx.types struct that the
// module already has is taken as it is. `overload` matters only to the letters that depend on it. Gives 0 if
// there is no such type.
IrType op_letter_type(OpDeclarations *declarations, char letter, IrType overload);

// The type of an op's function, or 0 if the overload cannot make one. `overload` is IR_VOID for an op that
// has no overloads.
IrType op_function_type(OpDeclarations *declarations, Op op, IrType overload);

// The name of an op's function, such as dx.op.unary.f32; it lives as long as the context.
String op_function_name(const IrModule *module, Op op, IrType overload);

// These compare with what the two above would give, without building it.
bool op_function_has_type(OpDeclarations *declarations, Op op, IrType overload, IrType type);
bool op_function_has_name(const IrModule *module, Op op, IrType overload, String name);

// The attributes of an op's declaration.
IrAttributeList op_function_attributes(IrModule *module, Op op);

// The function for an op and overload, declared on first use; `->symbol.value` is the callee and
// `->symbol.type` its type. Does not ask whether the overload is legal. Gives NULL only after failing the
// context: for want of memory, or because the name is taken by something of another type.
IrFunction *op_declare(OpDeclarations *declarations, Op op, IrType overload);

bool op_overload_is_legal(const IrModule *module, Op op, IrType overload);

// The overload that a function of this type would be of the op: IR_VOID if the op has none, 0 if the type has
// the wrong shape to tell.
IrType op_overload_of(const IrModule *module, Op op, IrType function_type);

// Takes NULL.
static inline bool op_is_function(const IrFunction *function) {
  return function && string_starts_with(function->symbol.name, STRING("dx.op."));
}

// The op that an instruction calls. OP_NONE for any other instruction, and for an opcode that is not a
// constant or is out of range. Unless the module is valid, the call may have too few operands for its op.
static inline Op op_of(const IrModule *module, const IrBody *body, const IrInstruction *instruction) {
  uint64_t opcode = OP_NONE;
  if (op_is_function(ir_callee(module, body, instruction)))
    ir_as_integer(module, ir_operands(body, instruction)[0], &opcode);
  return (Op)MINIMUM(opcode, OP_NONE);
}

// Argument `position` of a call, where 0 is the opcode; 0 if the call has too few.
static inline IrValue op_argument(const IrBody *body, const IrInstruction *call, uint32_t position) {
  return position + 1 < call->operand_count ? ir_operands(body, call)[position] : 0;
}

// The operand of OP_BARRIER.
enum {
  BARRIER_MODE_SYNC_GROUP = 1,
  BARRIER_MODE_UAV_GLOBAL = 2,
  BARRIER_MODE_UAV_GROUP = 4,
  BARRIER_MODE_GROUP_SHARED = 8
};

// The first operand of OP_BARRIER_BY_MEMORY_TYPE.
enum {
  BARRIER_MEMORY_UAV = 1,
  BARRIER_MEMORY_GROUP_SHARED = 2,
  BARRIER_MEMORY_NODE_INPUT = 4,
  BARRIER_MEMORY_NODE_OUTPUT = 8,
  BARRIER_MEMORY_ALL = 15 // means whatever the stage has
};

// The second operand of the OP_BARRIER_BY_* ops.
enum { BARRIER_GROUP_SYNC = 1, BARRIER_GROUP_SCOPE = 2, BARRIER_DEVICE_SCOPE = 4, BARRIER_REORDER_SCOPE = 8 };

// What the constant operands of a barrier ask of the shader around it.
typedef struct OpBarrierNeeds {
  bool group;    // a visible thread group
  bool node;     // a node's records
  bool reorder;  // shader execution reordering
  bool new_form; // more than OP_BARRIER can say
} OpBarrierNeeds;

// All false for an op that is no barrier.
OpBarrierNeeds op_barrier_needs(const IrModule *module, const IrBody *body, const IrInstruction *call, Op op);

typedef struct OpNeeds {
  Version shader_model;
  StageMask stages;
} OpNeeds;

// The first shader model and the stages that allow a call of `op`, as the given validator version reckons
// them. `translated` counts on a linker to rewrite the ops that it can, as the figures in RDAT do.
OpNeeds op_call_needs(const IrModule *module, const IrBody *body, const IrInstruction *call, Op op,
                      Version validator, bool translated);

#endif
