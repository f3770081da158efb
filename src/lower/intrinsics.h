// Recognises the intrinsics that lowering knows. intrinsics.def lists them.
#ifndef DXK_LOWER_INTRINSICS_H
#define DXK_LOWER_INTRINSICS_H

#include "lower/lowering.h"

typedef struct Translator Translator;

// Lowers one lane of a call whose overload has the scalar type `type`.
typedef IrValue LaneExpansion(Translator *translator, const IrValue *arguments, IrType type, uint32_t detail);

// Lowers a whole call into `results`.
typedef void CallExpansion(Translator *translator, const IrValue *old_arguments, IrValue *results,
                           uint32_t detail);

// What the analyses need to know of an intrinsic.
typedef enum Role {
  ROLE_VALUE,        // computes values from values
  ROLE_SIGNED_VALUE, // the same, and takes its integers as signed
  ROLE_IGNORED,      // only a hint
  ROLE_BINDING,
  ROLE_IMPLICIT_BINDING,
  ROLE_POINTER, // into a resource
  ROLE_NON_UNIFORM,
  ROLE_RESOURCE, // works on the handle that is its first argument
  ROLE_COUNTER,
  ROLE_ATOMIC, // works on the pointer that is its first argument
  ROLE_COPY,
  ROLE_FILL
} Role;

struct Intrinsic {
  const char *name, *signature;
  Role role;
  LaneExpansion *lane;
  CallExpansion *call;
  uint32_t detail;
};

// Fills `lowering->intrinsics`. A declaration with a known name and the wrong type is an error.
bool lower_find_intrinsics(Lowering *lowering);

// NULL for any instruction that does not call one.
static inline const Intrinsic *lower_intrinsic(const Lowering *lowering, const IrBody *body,
                                               const IrInstruction *call) {
  const IrFunction *callee = ir_callee(lowering->module, body, call);
  return callee && callee->symbol.index < lowering->function_count
             ? lowering->intrinsics[callee->symbol.index]
             : nullptr;
}

// The `detail` of an op that takes up to two constants after the intrinsic's arguments.
#define OP_WITH(op, first, second) ((uint32_t)(op) | (uint32_t)(first) << 16 | (uint32_t)(second) << 24)

enum { ATOMIC_COMPARE_EXCHANGE = IR_ATOMIC_COUNT };

// calls.c
CallExpansion expand_op;

// float_math.c
LaneExpansion expand_scaled_exp, expand_scaled_log, expand_pow, expand_powi, expand_ldexp, expand_atan2,
    expand_copysign, expand_round, expand_fma, expand_propagating_bound, expand_class, expand_is_special,
    expand_saturating_convert, expand_angle, expand_lerp, expand_step;
CallExpansion expand_sincos, expand_modf, expand_frexp, expand_split_double, expand_cross, expand_normalize;

// integer_math.c
LaneExpansion expand_first, expand_abs, expand_sign, expand_clamp, expand_count, expand_find_bit,
    expand_reverse, expand_swap_bytes, expand_funnel, expand_saturating, expand_three_way;
CallExpansion expand_overflow;

// vectors.c
CallExpansion expand_reduce, expand_reduce_with_op, expand_any_or_all, expand_dot;

// buffers.c
CallExpansion expand_buffer_load, expand_buffer_store, expand_row_load, expand_counter, expand_dimensions,
    expand_cast_handle;

// memory.c and transfers.c
CallExpansion expand_atomic, expand_transfer;

#endif
