// What the code_*.c files share while one pass goes over every function's instructions.
//
// The verdict has to be DXC's, so these rules keep its quirks. What makes DXC throw or crash is an error.
#ifndef DXK_VALIDATE_CODE_CHECKER_H
#define DXK_VALIDATE_CODE_CHECKER_H

#include "ir/flow.h"
#include "model/op_calls.h"
#include "validate/code.h"

// What is known of a constant. The first three are set before the pass, the others during it.
enum {
  FACT_SUSPECT = 1 << 0,  // as an operand it needs a closer look
  FACT_SYMBOLIC = 1 << 1, // it is, or holds, the address of a global or a function
  FACT_OP_FUNCTION = 1 << 2,
  FACT_USED = 1 << 3,
  FACT_USED_BY_INSTRUCTION = 1 << 4,
  FACT_ADDRESS_TAKEN = 1 << 5, // used other than as a callee
  FACT_USED_OUTSIDE_CALLS = 1 << 6
};

// What is known of a type.
enum {
  TYPE_LEGAL_OUTSIDE = 1 << 0,
  TYPE_ILLEGAL_OUTSIDE = 1 << 1,
  TYPE_LEGAL_IN_STRUCT = 1 << 2,
  TYPE_ILLEGAL_IN_STRUCT = 1 << 3,
  TYPE_OP_RESULT = 1 << 4,
  TYPE_OBJECT_SEARCHED = 1 << 5,
  TYPE_HOLDS_OBJECT = 1 << 6
};

// A run of the checker's `references`.
typedef struct CodeRange {
  uint32_t first, end;
} CodeRange;

typedef struct CodeFunction {
  const ModelEntry *entry;     // NULL unless it is an entry point
  const ModelEntry *hull;      // the first hull shader whose patch constant function it is, or NULL
  CodeRange references;        // the symbolic constants that it uses, op functions aside
  IrValue reads_control_point; // its first call of LoadOutputControlPoint
  bool from_entry;             // the entry point, or a library's exports, can reach it
  const OpInfo *fitting_op;    // of an op's function: an op whose name and type it has, or NULL
} CodeFunction;

typedef struct CodeReference {
  IrValue constant, instruction; // the instruction is its first user in the function
  bool called;
} CodeReference;

// What an entry point's code does with its signatures.
typedef struct CodeEntry {
  uint32_t *written[SIGNATURE_KIND_COUNT]; // by element: its columns
  bool reads_coverage, reads_inner_coverage;
  const ModelEntry *next_hull; // with the same patch constant function
} CodeEntry;

typedef struct CodeResource {
  ResourceProperties properties;
  const ModelResource *declared; // NULL for what annotateHandle describes
  uint8_t counter_steps;         // bit 0: down; bit 1: up
} CodeResource;

// An op whose calls of one function have been found right in all but their operands.
typedef struct CodeOp {
  IrValue callee;
  uint8_t handles; // bit N: argument N is a handle to check
  uint8_t family;  // see code_ops.c
} CodeOp;

typedef struct CodeCall {
  IrValue value;
  Op op;
  const IrInstruction *instruction;
  const IrValue *arguments; // as many as the op's signature says; 0 is the opcode
} CodeCall;

// The function under check. Zeroed for each.
typedef struct CodeScope {
  const IrFunction *function;
  const IrBody *body;
  CodeFunction *facts;
  uint32_t stage;      // that its ops run in; STAGE_LIBRARY if that is open
  uint32_t *resources; // by instruction: its index in the checker's resources, once known
  IrValue *roots;      // by instruction: where its pointer comes from, once known
  uint8_t *dimensions; // by instruction: the components of GetDimensions that it may not give
  IrLists users;       // see code_users()
  IrFlow flow;         // see code_flow()
  IrValue mesh_counts, mesh_payload, dispatch_mesh;
} CodeScope;

typedef struct Checker {
  Validator *validator;
  Context *context;
  IrModule *module;
  const Model *model;
  uint32_t minor; // of the shader model
  bool is_library, warns, has_constant_global;
  OpDeclarations ops;
  IrType handle_type;
  uint32_t type_count, constant_count; // before the checker added any

  uint8_t *constant_facts;     // by constant: FACT_*
  uint32_t *constant_resource; // by constant: its index in `resources`
  uint32_t *last_reference;    // by constant: its position in `references`, plus one
  uint8_t *type_facts;         // by type: TYPE_*
  CodeFunction *functions;     // by symbol index
  CodeEntry *entries;          // as in the model
  VECTOR(CodeReference) references;
  VECTOR(CodeResource) resources; // entry 0 is invalid; the declared ones follow, class by class
  uint32_t first_resource[RESOURCE_CLASS_COUNT];
  CodeOp admitted[OP_COUNT + 1]; // by op, for `admitted_stage`
  uint32_t admitted_stage;
  StringMap struct_overloads; // from an op function's proper name to the function
  NumberMap visited_metadata; // from kind and node to a mark
  uint32_t attachment_number;

  Arena scratch; // released after each function
  CodeScope scope;
  IdVector mesh_stores, completions;
} Checker;

// An error about an instruction of the function under check; about the function itself, given 0.
#define CODE_ERROR(checker, rule, instruction, ...)                                                          \
  finding_at((checker)->validator, RULE_##rule, (checker)->scope.function, instruction, __VA_ARGS__)

static inline uint8_t *code_facts(const Checker *checker, IrValue constant) {
  return &checker->constant_facts[ir_index(constant)];
}

static inline CodeEntry *code_entry(const Checker *checker, const ModelEntry *entry) {
  return &checker->entries[entry - checker->model->entries.items];
}

static inline IrType code_type_of(const Checker *checker, IrValue value) {
  return ir_type_of(checker->module, checker->scope.body, value);
}

// What a pointer points to; any other type itself.
static inline IrType code_pointee(const IrModule *module, IrType type) {
  return ir_type_kind(module, type) == IR_TYPE_POINTER ? ir_type(module, type)->element : type;
}

// DXC keeps sizes in 32 bits.
static inline uint32_t code_size_of(Checker *checker, IrType type) {
  return (uint32_t)validator_size_of(checker->validator, type);
}

static inline bool code_is_undef(const Checker *checker, const CodeCall *call, uint32_t position) {
  return ir_is_undef(checker->module, call->arguments[position]);
}

static inline bool code_integer(const Checker *checker, const CodeCall *call, uint32_t position,
                                uint64_t *bits) {
  return ir_as_integer(checker->module, call->arguments[position], bits);
}

static inline const char *code_op_name(const CodeCall *call) {
  return op_info(call->op)->name;
}

// Takes NULL.
static inline bool code_is_lifetime_marker(const IrFunction *function) {
  return function && (string_is(function->symbol.name, "llvm.lifetime.start") ||
                      string_is(function->symbol.name, "llvm.lifetime.end"));
}

// code.c. The analyses of the function under check are built on first use; without memory the list is empty,
// or the flow NULL.
IrList code_users(Checker *checker, IrValue local);
const IrFlow *code_flow(Checker *checker);
IrValue code_fold_address(const IrModule *module, IrValue address);
bool code_has_undef_operand(const IrModule *module, const IrConstant *expression);
void code_note_use(Checker *checker, IrValue instruction, IrValue constant, unsigned facts);

// code_instructions.c and code_attachments.c
void check_instructions(Checker *checker);
void check_attachments(Checker *checker);

// code_types.c. A type's faults are reported once, at the first place that has it.
bool check_new_type(Checker *checker, IrType type, IrValue instruction, const IrGlobal *global);
bool code_is_new_op_result(Checker *checker, IrType type);
IrType code_strip_arrays(const IrModule *module, IrType type);

bool code_holds_object(Checker *checker, IrType type);

static inline bool check_type(Checker *checker, IrType type, IrValue instruction) {
  return LIKELY(checker->type_facts[type] & TYPE_LEGAL_OUTSIDE) ||
         check_new_type(checker, type, instruction, nullptr);
}

static inline bool code_is_op_result(Checker *checker, IrType type) {
  return LIKELY(checker->type_facts[type] & TYPE_OP_RESULT) || code_is_new_op_result(checker, type);
}

// code_ops.c. The first checks all of a call but its operands, and on success fills in the op's `admitted`.
bool code_admit_op(Checker *checker, IrValue value, IrValue opcode_argument, IrValue callee);
void check_op_operands(Checker *checker, IrValue value, Op op, const IrInstruction *instruction);
bool check_constant_argument(Checker *checker, const CodeCall *call, uint32_t position, uint64_t *bits);
void check_argument_below(Checker *checker, const CodeCall *call, uint32_t position, uint64_t limit);

// code_handles.c. code_resource() gives entry 0 for a value that is no valid handle.
bool code_prepare_resources(Checker *checker);
void check_resource_uses(Checker *checker);
void check_handle_creation(Checker *checker, const CodeCall *call);
void check_handle_argument(Checker *checker, const CodeCall *call, uint32_t position);
CodeResource *code_resource(Checker *checker, IrValue handle);

// code_resources.c and code_signatures.c
void check_resource_call(Checker *checker, const CodeCall *call);
void check_signature_call(Checker *checker, const CodeCall *call);
void check_signature_use(Checker *checker, const ModelEntry *entry);

// code_flow.c
void check_flow(Checker *checker, bool is_last_function);

// code_symbols.c
COLD String code_place_of_global(const Checker *checker, const IrGlobal *global);
void check_definition(Checker *checker);
void check_declaration(Checker *checker, const IrFunction *function);
void check_global(Checker *checker, const IrGlobal *global);

// code_calls.c
void check_call_graph(Checker *checker);

#endif
