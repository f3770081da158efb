// The state of translating one function, and the pieces from which its new code is built.
//
// Each old value becomes a list of lanes, one for each of its leaves, or an Address if it is a pointer or a
// handle. Blocks are visited in reverse postorder, so only a phi can meet a value that is not translated yet.
#ifndef DXK_LOWER_TRANSLATOR_H
#define DXK_LOWER_TRANSLATOR_H

#include "ir/rewriter.h"
#include "lower/intrinsics.h"
#include "lower/objects.h"

typedef struct Lanes {
  const IrValue *items;
  uint32_t count;
} Lanes;

// A scalar serves as every lane of a vector.
static inline IrValue lane_at(Lanes lanes, uint32_t index) {
  return lanes.count ? lanes.items[MINIMUM(index, lanes.count - 1)] : 0;
}

// A number of bytes: `index` (an i32, or 0 for none) times `scale`, plus `constant`.
typedef struct Offset {
  IrValue index;
  uint32_t scale;
  int32_t constant;
} Offset;

typedef struct Address {
  ObjectSet objects;
  IrValue selector; // the object's number, if there are several
  IrValue slot;     // which of an array of resources
  IrValue element;  // which element of a buffer; for a byte-address buffer, which byte
  Offset offset;    // within the variable, the element or the cbuffer
  IrValue typed;    // the same place as a typed pointer, if one is at hand
  bool non_uniform;
} Address;

typedef struct Edge Edge;

struct Translator {
  Lowering *lowering;
  IrModule *module;
  const IrBody *old;
  const Origin *origins;
  IrBuilder builder;
  IrRewriter rewriter;
  Arena arena; // lives as long as this function's translation
  union {
    const IrValue *lanes;
    const Address *address;
  } *results;                       // by old instruction
  const IrInstruction *instruction; // the old one being translated
  VECTOR(Edge) edges;
  uint32_t *first_edge; // by old block
  uint32_t precise_kind, non_uniform_kind, loop_kind, hint_kind, clang_hint_kind;
};

static inline IrType old_type(const Translator *translator, IrValue old) {
  return ir_type_of(translator->module, translator->old, old);
}

static inline IrType new_type(const Translator *translator, IrValue value) {
  return ir_built_type(&translator->builder, value);
}

static inline const IrValue *old_operands(const Translator *translator) {
  return ir_operands(translator->old, translator->instruction);
}

// lanes.c

Lanes constant_lanes(Translator *translator, IrValue constant);

static inline Lanes lanes_of(Translator *translator, IrValue old) {
  if (!ir_is_local(old))
    return constant_lanes(translator, old);
  const IrValue *items = translator->results[old].lanes;
  return (Lanes){items, items ? lower_leaves(translator->lowering, old_type(translator, old)).count : 0};
}

static inline IrValue scalar_of(Translator *translator, IrValue old) {
  return lane_at(lanes_of(translator, old), 0);
}

// Between lanes and the whole value that a call takes or gives, whose vectors stay vectors.
IrValue join_lanes(Translator *translator, Lanes lanes, IrType type);
void split_lanes(Translator *translator, IrValue value, IrValue *lanes, uint32_t count);

// emit.c: these fold what they can.

IrValue emit_binary(Translator *translator, IrOpcode opcode, IrValue left, IrValue right);
IrValue emit_cast(Translator *translator, IrOpcode opcode, IrValue value, IrType type);
IrValue emit_compare(Translator *translator, IrPredicate predicate, IrValue left, IrValue right);
IrValue emit_select(Translator *translator, IrValue condition, IrValue if_true, IrValue if_false);

// With an integer constant of the left operand's type on the right.
IrValue emit_binary_with(Translator *translator, IrOpcode opcode, IrValue left, uint64_t right);
IrValue emit_compare_with(Translator *translator, IrPredicate predicate, IrValue left, uint64_t right);

// Truncates or extends an integer to `type`.
IrValue emit_resize(Translator *translator, IrValue value, IrType type, bool is_signed);

// For a value of the old type `type` in a wider one: clears the bits above it, or copies its sign into them.
IrValue emit_wrap(Translator *translator, IrValue value, IrType type);
IrValue emit_signed(Translator *translator, IrValue value, IrType type);

// Calls an op, failing if the shader model lacks it or its overload. An argument of 0 is undef, and an
// integer is resized to its parameter.
IrValue emit_op(Translator *translator, Op op, IrType overload, const IrValue *arguments, uint32_t count);

#define EMIT_OP(translator, op, overload, ...)                                                               \
  emit_op(translator, op, overload, (IrValue[]){__VA_ARGS__},                                                \
          sizeof((IrValue[]){__VA_ARGS__}) / sizeof(IrValue))

// bits.c

// A value of the old scalar type `type`, at a bit position in some run of bits.
typedef struct Piece {
  IrValue value;
  IrType type;
  uint32_t position;
} Piece;

// The value of the old type `type` that the run of bits has at `position`. Bits that no piece has are 0.
IrValue gather_bits(Translator *translator, const Piece *pieces, uint32_t count, uint32_t position,
                    IrType type);

// The value of `cell` once `piece` has been written over the bits that they share.
IrValue overlay_bits(Translator *translator, Piece cell, Piece piece);

// Reads the lanes of one scalar or vector type as those of another, as a bitcast does.
void repack_lanes(Translator *translator, Lanes source, IrType from, IrType to, IrValue *results);

static inline IrValue reinterpret(Translator *translator, IrValue value, IrType from, IrType to) {
  return from == to ? value : gather_bits(translator, &(Piece){value, from, 0}, 1, 0, to);
}

// addresses.c

Address address_of(Translator *translator, IrValue old);

// Of the current instruction, whose result is a pointer or a handle, and which is no phi, load or plain call.
Address translate_address(Translator *translator);

// For the current instruction, whose first operand is a pointer: its result, if it is a comparison.
IrValue compare_addresses(Translator *translator);

Offset offset_add(Translator *translator, Offset offset, IrValue index, uint32_t scale);

static inline Offset offset_plus(Offset offset, uint32_t bytes) {
  offset.constant = (int32_t)((uint32_t)offset.constant + bytes);
  return offset;
}

// The offset as an i32, divided by `unit` and rounded down.
IrValue offset_in_units(Translator *translator, Offset offset, uint32_t unit);

// These step into an array or a struct: they give the element or member that `*offset` lies in, and leave the
// offset within that.
IrValue offset_take_index(Translator *translator, Offset *offset, uint32_t stride);
uint32_t offset_take_member(Translator *translator, Offset *offset, IrType type);

// An address as the integers that a phi or a select can merge into one with the given origin, and back.
enum { ADDRESS_LANES = 4 };
void address_to_lanes(Translator *translator, Address address, Origin origin, IrValue *lanes);
Address address_from_lanes(Origin origin, const IrValue *lanes);

// A handle as one i32, for memory and aggregates, and back.
IrValue pack_handle(Translator *translator, Address handle);
Address unpack_handle(Translator *translator, IrValue packed, Origin origin);

// memory.c

typedef struct Access Access;

// Does an access to the one object that `address` names.
typedef void Accessor(Translator *translator, const Address *address, const Access *access, IrValue *results);

struct Access {
  Leaves leaves;         // of what is loaded or stored
  IrType type;           // of all of it; 0 if the leaves are just pieces of a transfer
  const IrValue *values; // to store, or an atomic's operands
  uint32_t result_count;
  uint32_t detail; // an atomic's operation; for a load, whether it names a cbuffer's row directly
};

// Branches to the object that the address turns out to be in, if there are several.
void access_each(Translator *translator, Address address, Accessor *accessor, const Access *access,
                 IrValue *results);

Accessor access_load, access_store;
void translate_memory(Translator *translator, IrValue *results);

// flat_variables.c, typed_variables.c, buffers.c and stated_layouts.c

Accessor flat_load, flat_store, typed_load, typed_store, buffer_load, buffer_store, buffer_atomic,
    stated_layout_load;

// What a flat variable becomes, and what it holds at first.
IrType flat_type(Lowering *lowering, const Object *object);
IrValue flat_initializer(Lowering *lowering, const Object *object, IrValue old);
IrValue flat_pointer(Translator *translator, const Object *object, Offset offset);

// A constant expression if all operands are constants.
IrValue emit_gep(Translator *translator, const IrValue *operands, uint32_t count, uint16_t flags);

// A pointer to a `type` at the address, cast if the variable has something else there.
IrValue typed_pointer(Translator *translator, const Address *address, IrType type);

// What the current GEP, or a constant one, gives when it starts from a typed pointer; 0 if its types differ.
IrValue typed_gep(Translator *translator, IrValue pointer, IrInstruction gep, const IrValue *old_operands);

// handles.c

// Makes the handles that need no index, at the start of the function.
void prepare_handles(Translator *translator);
IrValue handle_of(Translator *translator, const Address *address);

// arithmetic.c, wide.c, vectors.c, calls.c and control.c: each translates the current instruction.

void translate_arithmetic(Translator *translator, IrValue *results);
void translate_wide(Translator *translator, IrValue *results, uint32_t width);
void translate_vector(Translator *translator, IrValue *results);
void translate_call(Translator *translator, IrValue *results);
IrValue translate_plain_call(Translator *translator);
void translate_phi(Translator *translator, IrValue *results, uint32_t count);
void translate_terminator(Translator *translator);

// Before and after all blocks.
bool prepare_phis(Translator *translator);
void complete_phis(Translator *translator, const uint32_t *block_positions);

#endif
