// What the optimiser's files share.
#ifndef DXK_OPT_PASSES_H
#define DXK_OPT_PASSES_H

#include "ir/attributes.h"
#include "ir/flow.h"
#include "ir/rewriter.h"
#include "opt/opt.h"

// The IR_ATTRIBUTE_BITs of a call's function slot and its callee's.
static inline uint64_t opt_call_attributes(const IrModule *module, const IrInstruction *call,
                                           const IrFunction *callee) {
  return ir_attributes(module, call->detail, IR_SLOT_FUNCTION)->kinds |
         (callee ? ir_attributes(module, callee->attributes, IR_SLOT_FUNCTION)->kinds : 0);
}

static inline bool opt_is_commutative(unsigned opcode) {
  return opcode == IR_ADD || opcode == IR_MUL || (opcode >= IR_AND && opcode <= IR_FADD) || opcode == IR_FMUL;
}

static inline bool opt_is_plain_access(const IrInstruction *access) {
  return !(access->flags & IR_VOLATILE) && ir_ordering(access) == IR_NOT_ATOMIC;
}

// Whether an instruction other than a terminator does more than compute its result.
static inline bool opt_has_effect(const IrModule *module, const IrBody *body,
                                  const IrInstruction *instruction) {
  if (instruction->opcode == IR_CALL)
    return !(opt_call_attributes(module, instruction, ir_callee(module, body, instruction)) &
             (IR_ATTRIBUTE_BIT(READ_NONE) | IR_ATTRIBUTE_BIT(READ_ONLY)));
  return instruction->opcode == IR_LOAD
             ? !opt_is_plain_access(instruction)
             : instruction->opcode >= IR_STORE && instruction->opcode <= IR_ATOMICRMW;
}

static inline bool opt_calls_intrinsic(const IrFunction *callee, String prefix) {
  return callee && string_starts_with(callee->symbol.name, prefix);
}

// A function's new body, being built from its old one. It must not move.
typedef struct OptCopy {
  IrBuilder builder;
  IrRewriter rewriter;
} OptCopy;

// Starts the new body with the old one's arguments and attachments. False if memory ran out.
bool opt_copy_begin(OptCopy *copy, IrModule *module, IrFunction *function);
bool opt_copy_finish(OptCopy *copy);

// Whether every cycle of the graph is entered through one block.
bool opt_is_reducible(const IrFlow *flow);

// Builds the graph of a function, after simplifying it if it has unreachable blocks.
bool opt_reachable_flow(IrModule *module, IrFunction *function, IrFlow *flow, Arena *arena);

// Who refers to each symbol, among the roots and what they reach.
enum { OPT_NO_USER = 0, OPT_MANY_USERS = 1, OPT_FIRST_USER = 2 };

typedef struct OptUsers {
  uint32_t *of_globals,
      *of_functions; // by symbol: one of the above, or OPT_FIRST_USER and a function's index
  bool *escapes;     // by function: it is a root, or is used other than by calling it
} OptUsers;

static inline bool opt_is_private_variable(const IrGlobal *global) {
  return global->initializer && !global->address_space && !global->is_constant &&
         !global->externally_initialized;
}

// Roots count as having many users. False if memory ran out.
bool opt_find_users(const IrModule *module, OptUsers *users, Arena *arena);

// opt_inline(), which also tells for each remaining function whether anything was inlined into it: its
// address is then a key of `changed`.
bool opt_inline_noting(IrModule *module, NumberMap *changed);

// One round of opt_promote(), which gives whether it changed anything. Variables whose entry in
// `global_users` (which may be NULL) names this function are taken to start afresh with each call of it.
bool opt_promote_once(IrModule *module, IrFunction *function, const uint32_t *global_users);
bool opt_promote_fully(IrModule *module, IrFunction *function, const uint32_t *global_users);

#endif
