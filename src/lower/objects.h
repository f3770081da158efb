// The objects that pointers and handles refer to, sets of them, and the arithmetic of addresses within them.
#ifndef DXK_LOWER_OBJECTS_H
#define DXK_LOWER_OBJECTS_H

#include "lower/values.h"

// The pointer is good until the next object is added.
static inline Object *lower_object(const Lowering *lowering, uint32_t number) {
  return &lowering->objects.items[number];
}

// These give the object's number, or 0 after failing. `declared` may be 0 if it is not known.
uint32_t lower_add_variable(Lowering *lowering, IrType declared);

// The resource that a call of handlefrombinding or handlefromimplicitbinding names, added if it is new.
uint32_t lower_add_resource(Lowering *lowering, const IrBody *body, const IrInstruction *call, bool implicit);

// `set` must outlive the list, which may point to it.
static inline ObjectList lower_members(const Lowering *lowering, const ObjectSet *set) {
  return *set & OBJECT_LIST ? lowering->object_lists.items[*set & ~OBJECT_LIST]
                            : (ObjectList){set, *set != 0};
}

ObjectSet lower_unite(Lowering *lowering, ObjectSet first, ObjectSet second);

// One index of a GEP: it adds `value` times `stride`, if there is a value, and `constant` to the byte offset.
typedef struct Term {
  IrValue value;
  uint32_t stride, constant;
} Term;

// `value` times `stride`, with any constant factor and addend that computed `value` taken out of it.
Term lower_linear_term(const Lowering *lowering, const IrBody *body, IrValue value, uint32_t stride);

// The term for operand `position` of a GEP. `*type` starts as the source element type and follows the
// indices.
Term lower_gep_term(Lowering *lowering, const IrBody *body, IrType *type, uint32_t position, IrValue index);

// Of a local of the function whose origins are given, or of a constant. Null and undef have no objects.
Origin lower_origin(Lowering *lowering, const Origin *origins, IrValue value);

// Whether a handle that is stored at `pointer` is the same one all the time, so that it needs no memory.
const Origin *lower_fixed_handle(const Lowering *lowering, Origin pointer);

// Finds those handles, and with them the cbuffer of each global that `hlsl.cbs` lists.
bool lower_find_fixed_handles(Lowering *lowering);

// The pieces in which memcpy and memset move `size` bytes. Both origins are the same for memset.
Leaves lower_transfer_pieces(Lowering *lowering, Arena *arena, Origin target, Origin source, uint32_t size);

// How much of a transfer is moved at once: all of it if it is short, otherwise one round of a loop.
uint32_t lower_transfer_round(Lowering *lowering, const IrBody *body, IrValue length, Origin target,
                              Origin source);

#endif
