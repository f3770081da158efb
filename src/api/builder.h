// The state behind dxk_builder, and the checks that its calls share.
//
// Public ids index the builder's own tables, so a stale or made-up one is caught before it reaches the IR.
#ifndef DXK_API_BUILDER_H
#define DXK_API_BUILDER_H

#include "dxilkit/builder.h"
#include "ir/builder.h"
#include "ir/layout.h"
#include "model/model.h"
#include "model/op_calls.h"

typedef struct BuiltResource {
  uint32_t resource_class, position;
} BuiltResource;

struct dxk_builder {
  Context context;
  const char *call; // the public function that is running
  IrModule *module;
  Model model;
  OpDeclarations ops;
  IrLayout layout;
  StringMap op_names; // as they were spelled, to the opcode plus one
  bool pack_optimized, precise;
  IdVector types;     // by dxk_type
  IdVector functions; // by dxk_function, less one: their addresses
  VECTOR(BuiltResource) resources;

  // Those of each function follow those of the one before.
  IdVector values; // by dxk_value
  uint32_t first_value, first_block;

  IrBuilder code;     // its function is NULL before the first
  bool block_is_open; // it lacks its terminator
  NumberMap incoming; // from a phi to the number of its pairs that are set
  bool has_locals;
};

// Starts a public call. False if there is no builder or it has failed; the second also needs an open block.
bool builder_enter(dxk_builder *builder, const char *call);
bool builder_enter_block(dxk_builder *builder, const char *call);

// Fails with DXK_MISUSE, naming the call. Returns false.
COLD bool builder_misuse(dxk_builder *builder, const char *format, ...) PRINTF_LIKE(2);

static inline bool builder_ok(const dxk_builder *builder) {
  return context_ok(&builder->context);
}

// These take what the caller passed as `what`, and after a misuse give 0 or false.
IrType builder_type(dxk_builder *builder, dxk_type type, const char *what);
IrValue builder_value(dxk_builder *builder, dxk_value value, const char *what);
IrValue builder_typed(dxk_builder *builder, dxk_value value, IrType type, const char *what);
String builder_name(dxk_builder *builder, const char *name);
bool builder_list(dxk_builder *builder, const void *items, size_t count, const char *what);

// The number from `first` up to `end` that `name_of` gives this name; after a misuse, `first`.
uint32_t builder_choose(dxk_builder *builder, const char *name, const char *(*name_of)(uint32_t),
                        uint32_t first, uint32_t end, const char *what);

// The public id of a new value; 0 if the builder has failed.
dxk_value builder_publish(dxk_builder *builder, IrValue value);

static inline IrType builder_type_of(const dxk_builder *builder, IrValue value) {
  return ir_built_type(&builder->code, value);
}

// The integer constant, unless the number does not fit the type.
IrValue builder_integer(dxk_builder *builder, IrType type, int64_t number);

// `arguments` starts with room for the opcode.
IrValue builder_call_op(dxk_builder *builder, Op op, IrType overload, IrValue *arguments);

// Log2 of the type's alignment, plus one.
uint8_t builder_alignment(dxk_builder *builder, IrType type);

// Ends the current function, if there is one. The second then begins another, or gives NULL.
bool builder_end_function(dxk_builder *builder);
IrFunction *builder_begin_function(dxk_builder *builder, const char *name, IrType type);

#endif
