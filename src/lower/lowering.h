// The state that the passes of lowering share, and the passes themselves.
//
// DXIL has no first-class pointers or handles, so neither survives lowering as a value. Each is traced back
// to the objects (variables and resources) that it can refer to, and becomes a few integers; an access is
// then spelled in the way that its object needs.
#ifndef DXK_LOWER_LOWERING_H
#define DXK_LOWER_LOWERING_H

#include "ir/layout.h"
#include "lower/lower.h"
#include "model/op_calls.h"

// One scalar of a value, and where it lies when the value is in memory.
typedef struct Leaf {
  IrType type;
  uint32_t offset;
} Leaf;

typedef struct Leaves {
  const Leaf *items;
  uint32_t count;
} Leaves;

typedef struct Resource {
  ModelResource record;
  IrType handle_type, element;
  bool implicit; // `record.lower_bound` is then its place in the source, until it is bound
} Resource;

typedef enum ObjectKind {
  OBJECT_NONE,
  OBJECT_FLAT,  // a variable that becomes an array of one scalar type
  OBJECT_TYPED, // a variable that keeps its type, because ops or other modules see it
  OBJECT_RESOURCE
} ObjectKind;

typedef struct Object {
  ObjectKind kind;
  IrType declared; // what a variable holds; 0 if that is not known
  uint64_t size;   // in bytes; 0 if it is not known
  bool used;
  uint32_t unit;  // flat: the largest power of two that divides the place and size of every access
  IrType seen[4]; // flat: by log2 of the size, the type that accesses of that size agree on
  IrType storage; // flat: the type of one unit
  IrValue base;   // its address in the new code; for a resource that is not an array, its handle
  Resource *resource;
} Object;

// An object's number, or OBJECT_LIST and the number of a list of them. 0 is the empty set.
typedef uint32_t ObjectSet;
constexpr uint32_t OBJECT_LIST = 0x80000000;

typedef struct ObjectList {
  const uint32_t *items; // ascending
  uint32_t count;
} ObjectList;

// What is known of a pointer or handle before the program runs.
typedef struct Origin {
  ObjectSet objects;
  uint32_t step; // the byte offset is `start` plus a multiple of this; 0 if it is constant
  int32_t start;
  IrValue slot;     // the index into an array of resources, if it is always this value
  bool non_uniform; // of a handle, or of an integer that comes from NonUniformResourceIndex
} Origin;

typedef struct Intrinsic Intrinsic;
typedef struct Structure Structure;

typedef struct Lowering {
  Context *context;
  IrModule *module;
  const LowerOptions *options;
  Model *model;
  IrLayout layout; // the input's
  OpDeclarations ops;
  bool from_dxil; // the input has DXIL's own metadata, as `dis --modern` writes it
  bool keeps_i16; // i16 is the program's own type, and not only an optimiser's narrowing

  VECTOR(Leaves) leaves;        // by type
  VECTOR(Structure) structures; // by type
  VECTOR(Object) objects;
  VECTOR(ObjectList) object_lists;
  NumberMap unions;          // from two sets to their union
  NumberMap objects_of_type; // from a handle type to the set of resources that have it
  Table resource_table;
  NumberMap
      fixed_handles; // from a global's object and an offset to the Origin, in `fixed_origins`, stored there
  VECTOR(Origin) fixed_origins;
  Origin *global_origins;       // by global
  Origin **origins;             // by function, then by instruction
  const Intrinsic **intrinsics; // by function; NULL for one that is no intrinsic
  uint32_t function_count;      // those of the input, which the last two arrays cover

  const IrFunction *function; // what messages point to
  IrValue instruction;
} Lowering;

// Fails with DXK_UNSUPPORTED, naming the current function and instruction. Returns false.
COLD bool lower_fail(Lowering *lowering, const char *format, ...) PRINTF_LIKE(2);

// target.c: settles the profile, the validator version and the entry points.
bool lower_choose_target(Lowering *lowering);

// root_signature.c: encodes the root signature that `dx.rootsignatures` gives a function, if it has one.
Bytes lower_root_signature(Lowering *lowering, const IrFunction *function);

// origins.c and survey.c: find each pointer's and handle's objects, and how each object is accessed.
bool lower_trace_origins(Lowering *lowering);
bool lower_survey_accesses(Lowering *lowering);

// bindings.c: gives registers to the resources in use, and enters them in the model.
bool lower_bind_resources(Lowering *lowering);

// symbols.c: gives globals and functions their DXIL types, and afterwards their linkage and attributes.
bool lower_retype_symbols(Lowering *lowering);
bool lower_finish_symbols(Lowering *lowering);

// translate.c: replaces a function's body with scalar code that calls ops.
bool lower_translate(Lowering *lowering, IrFunction *function);

#endif
