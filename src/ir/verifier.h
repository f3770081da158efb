// The state and the checks that the files of the verifier share. A check gives false at the first fault.
#ifndef DXK_IR_VERIFIER_H
#define DXK_IR_VERIFIER_H

#include "ir/metadata.h"
#include "ir/verify.h"

enum { VERIFY_UNKNOWN_INTRINSIC = 1 };

typedef struct Verifier {
  IrModule *module;
  Context *context;
  IrFault *fault; // its function and instruction follow the walk
  bool modern;
  const IrBody *body;
  Arena arena;
  bool walks_nodes, has_in_alloca;

  // What has been checked already, by id.
  uint8_t *sized_types;
  bool *checked_constants, *checked_nodes;
  IrType *fitting_types; // by attribute list: the last function type that it was found to fit
  uint8_t *intrinsics;   // by function: 0, or VERIFY_UNKNOWN_INTRINSIC or above for "llvm.*"

  // The types of the constants that have no parts, followed by those of the locals that dominate the
  // instruction being checked; 0 for the others.
  IrType *plain_types;

  IdVector stack;
  IdVector type_names;    // the strings by which debug nodes refer to types
  IdVector subprograms;   // the reached ones that name a function
  IdVector pieces;        // pairs of a variable and an expression that ends in a bit piece
  IrMetadata *chain_ends; // by node: where its chain of scopes, inlined locations or base types ends
} Verifier;

COLD bool verify_fault(Verifier *verifier, const char *format, ...) PRINTF_LIKE(2);

// "expected <what> of type <wanted>, found <actual>"
COLD bool verify_mismatch(Verifier *verifier, const char *what, IrType wanted, IrType actual);

static inline bool verify_type(Verifier *verifier, const char *what, IrType wanted, IrType actual) {
  return LIKELY(wanted == actual) || verify_mismatch(verifier, what, wanted, actual);
}

static inline IrType verify_type_of(const Verifier *verifier, IrValue value) {
  return ir_type_of(verifier->module, verifier->body, value);
}

// Whether values of the type take up a known amount of memory. Not a check: it makes no fault.
bool verify_is_sized(Verifier *verifier, IrType type);

// verify_operations.c

// The operand count and the types of an instruction other than a call, or of a constant expression.
bool verify_operation(Verifier *verifier, const IrInstruction *shape, const IrValue *operands);
bool verify_constant(Verifier *verifier, IrValue constant);

// verify_calls.c

// The attributes of a function of this type, or of a call to one with `count` arguments.
bool verify_attributes(Verifier *verifier, IrAttributeList list, IrType type, const IrValue *arguments,
                       uint32_t count);
bool verify_call(Verifier *verifier, IrValue call);

// Fills in the function's entry of `intrinsics`, and gives whether LLVM 3.7 knows it by name.
bool verify_recognize_intrinsic(Verifier *verifier, const IrFunction *function);

// verify_body.c
bool verify_body(Verifier *verifier, const IrFunction *function);

// verify_metadata.c

// Whether there is any node that verify_node() could find fault with.
bool verify_nodes_can_fail(const IrModule *module);

// The node and all that it reaches.
bool verify_node(Verifier *verifier, IrMetadata node);
bool verify_attachments(Verifier *verifier);
bool verify_named_metadata(Verifier *verifier);

// verify_debug.c
bool verify_debug_node(Verifier *verifier, IrMetadata node);
bool verify_debug_call(Verifier *verifier, IrValue call);

// What can be checked only once every node has been reached.
bool verify_debug_links(Verifier *verifier);

#endif
