// Finds the variables of a function that can live in registers, and splits each into slots.
//
// A variable that is only ever loaded and stored whole is one slot. Any other has a slot for each scalar of
// its type, and every access must then cover whole scalars at a constant offset.
#ifndef DXK_OPT_VARIABLES_H
#define DXK_OPT_VARIABLES_H

#include "ir/layout.h"
#include "opt/passes.h"

typedef struct Scalar {
  IrType type;
  uint32_t offset;
} Scalar;

// The scalars of a type by rising offset; `items` is NULL if there are too many.
typedef struct Scalars {
  const Scalar *items;
  uint32_t count;
} Scalars;

typedef struct Variable {
  IrType type;
  IrValue initializer; // 0 for an alloca
  bool stays;          // in memory
  bool split;
  bool padding_read, padding_written;
  uint32_t first_slot;
} Variable;

// Variable 0 stands for all other memory.
typedef struct Address {
  uint32_t variable, offset;
} Address;

typedef enum AccessKind {
  ACCESS_NONE,
  ACCESS_LOAD,
  ACCESS_STORE,
  ACCESS_COPY,
  ACCESS_FILL,
  ACCESS_LIFETIME
} AccessKind;

typedef struct Access {
  AccessKind kind;
  Address target, source;
  uint32_t size; // of a copy or a fill
  IrType type;   // of a load or a store
} Access;

// The slots that an access touches.
typedef struct SlotRange {
  uint32_t first, count;
  const Scalar *scalars; // NULL if the variable is one slot
} SlotRange;

typedef struct Variables {
  IrModule *module;
  const IrFunction *function;
  const uint32_t *global_users;
  Arena *arena;
  IrLayout layout;
  VECTOR(Variable) list;
  Address *addresses; // by instruction
  NumberMap of_globals, of_types;
  VECTOR(Scalars) type_scalars;
  uint32_t slot_count;
} Variables;

static inline bool opt_is_padding(const IrModule *module, IrType type) {
  return ir_type_kind(module, type) == IR_TYPE_TARGET && string_is(ir_type(module, type)->name, "dx.Padding");
}

// The first four fields must be set. Gives whether any variable can leave memory.
bool opt_find_variables(Variables *variables, const IrFlow *flow);
void opt_free_variables(Variables *variables);

Scalars opt_scalars_of(Variables *variables, IrType type);
Access opt_access_of(Variables *variables, const IrInstruction *instruction);

// Empty if the variable at that end of the access stays in memory.
SlotRange opt_slots_of(Variables *variables, const Access *access, Address address);

#endif
