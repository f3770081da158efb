// The types that variables and memory accesses may have.
#include "validate/code_checker.h"

// Where a type was met: at an instruction of the function under check, or else in a global.
typedef struct TypeUse {
  Checker *checker;
  IrValue instruction;
  const IrGlobal *global;
} TypeUse;

static bool refuse(const TypeUse *use, Rule rule, IrType type, const char *fault) {
  Checker *checker = use->checker;
  const char *text = ir_type_text(checker->module, type);
  if (use->instruction)
    finding_at(checker->validator, rule, checker->scope.function, use->instruction, "the type %s %s", text,
               fault);
  else
    finding_in(checker->validator, rule, code_place_of_global(checker, use->global), "the type %s %s", text,
               fault);
  return false;
}

IrType code_strip_arrays(const IrModule *module, IrType type) {
  while (ir_type_kind(module, type) == IR_TYPE_ARRAY)
    type = ir_type(module, type)->element;
  return type;
}

static bool is_op_result(Checker *checker, IrType type) {
  const IrTypeInfo *info = ir_type(checker->module, type);
  if (info->kind != IR_TYPE_STRUCT || !string_starts_with(info->name, STRING("dx.types.")))
    return false;
  if (info->count == 2 || info->count == 4 || info->count == 5 || info->count == 8) {
    bool holds_vector = info->count == 2 && ir_type_kind(checker->module, info->members[0]) == IR_TYPE_VECTOR;
    if (type == op_letter_type(&checker->ops, holds_vector || info->count == 5 ? 'r' : 'c', info->members[0]))
      return true;
  }
  for (const char *letter = "CDFHPQST"; *letter; letter++)
    if (string_is(info->name, op_letter_text(*letter) + 1))
      return true;
  return false;
}

bool code_is_new_op_result(Checker *checker, IrType type) {
  if (is_op_result(checker, type))
    checker->type_facts[type] |= TYPE_OP_RESULT;
  return checker->type_facts[type] & TYPE_OP_RESULT;
}

static bool check_at_depth(const TypeUse *use, IrType type, unsigned depth);

static bool check_struct(const TypeUse *use, IrType type, unsigned depth) {
  const IrTypeInfo *info = ir_type(use->checker->module, type);
  if (string_starts_with(info->name, STRING("dx."))) {
    if (type == use->checker->handle_type || string_is(info->name, "dx.types.HitObject") ||
        string_starts_with(info->name, STRING("dx.types.LinAlgMatrix")))
      return true;
    if (code_is_op_result(use->checker, type))
      refuse(use, RULE_INSTR_DXIL_STRUCT_USER, type,
             "is the result of an op, which only extractvalue may take");
    return refuse(use, RULE_DECL_DXIL_NS_RESERVED, type,
                  "is kept in memory, but names that start with dx. are reserved");
  }
  bool legal = true;
  for (uint64_t i = 0; i < info->count; i++)
    legal &= check_at_depth(use, info->members[i], depth + 1);
  return legal;
}

static bool check_uncached(const TypeUse *use, IrType whole, unsigned depth) {
  const Checker *checker = use->checker;
  const IrModule *module = checker->module;
  IrType type = code_pointee(module, whole);
  if (type != whole && (depth || ir_type_kind(module, type) == IR_TYPE_POINTER))
    return refuse(use, RULE_TYPES_NO_PTR_TO_PTR, whole,
                  depth ? "is a pointer inside a struct" : "points to a pointer");
  IrType core = code_strip_arrays(module, type);
  if (!depth && core != type && core != ir_type(module, type)->element)
    return refuse(use, RULE_TYPES_NO_MULTI_DIM, type,
                  "is an array of arrays; outside a struct it must be flattened");

  const IrTypeInfo *info = ir_type(module, core);
  switch (info->kind) {
  case IR_TYPE_STRUCT: return check_struct(use, core, depth);
  case IR_TYPE_FLOAT: return true;
  case IR_TYPE_INTEGER:
    return core <= IR_I64 || refuse(use, RULE_TYPES_INT_WIDTH, core, "is not 1, 8, 16, 32 or 64 bits wide");
  case IR_TYPE_VECTOR:
    return checker->is_library || (checker->minor >= 9 && info->count > 1) ||
           refuse(use, RULE_TYPES_NO_VECTOR, core,
                  "needs a library, or else shader model 6.9 and at least two elements");
  default: return checker->is_library || refuse(use, RULE_TYPES_DEFINED, core, "is not one of DXIL's");
  }
}

static bool check_at_depth(const TypeUse *use, IrType type, unsigned depth) {
  uint8_t *facts = &use->checker->type_facts[type];
  unsigned legal = depth ? TYPE_LEGAL_IN_STRUCT : TYPE_LEGAL_OUTSIDE, illegal = legal << 1;
  if (!(*facts & (legal | illegal))) {
    bool passed = WITHIN_LIMIT(use->checker->context, NESTING, depth) && check_uncached(use, type, depth);
    *facts |= (uint8_t)(passed || !context_ok(use->checker->context) ? legal : illegal);
  }
  return *facts & legal;
}

bool check_new_type(Checker *checker, IrType type, IrValue instruction, const IrGlobal *global) {
  return check_at_depth(&(TypeUse){checker, instruction, global}, type, 0);
}

static String without_prefix(String name, const char *prefix) {
  return string_starts_with(name, string_from(prefix)) ? string_skip(name, strlen(prefix)) : name;
}

// `names` has a space after each name. One that ends in '<' is a template, and matches as a prefix.
static bool is_among(String name, const char *names) {
  for (size_t size; (size = strcspn(names, " ")) != 0; names += size + 1)
    if (string_starts_with(name, (String){names, size}) && (names[size - 1] == '<' || name.size == size))
      return true;
  return false;
}

static bool names_object(String name) {
  if (string_starts_with(name, STRING("dx.types.")))
    return true;
  String slice = STRING("_slice_type");
  if (name.size >= slice.size && string_equal(string_skip(name, name.size - slice.size), slice))
    return false;
  String bare = without_prefix(without_prefix(name, "class."), "struct.");
  return is_among(bare,
                  "SamplerState SamplerComparisonState AppendStructuredBuffer< ConsumeStructuredBuffer< "
                  "RaytracingAccelerationStructure ConstantBuffer< TextureBuffer< FeedbackTexture2D< "
                  "FeedbackTexture2DArray< TriangleStream< PointStream< LineStream< ") ||
         is_among(
             without_prefix(without_prefix(bare, "RasterizerOrdered"), "RW"),
             "ByteAddressBuffer Buffer< StructuredBuffer< Texture1D< Texture1DArray< Texture2D< "
             "Texture2DArray< Texture3D< TextureCube< TextureCubeArray< Texture2DMS< Texture2DMSArray< ") ||
         is_among(without_prefix(name, "struct."),
                  "DispatchNodeInputRecord< RWDispatchNodeInputRecord< GroupNodeInputRecords< "
                  "RWGroupNodeInputRecords< ThreadNodeInputRecord< RWThreadNodeInputRecord< EmptyNodeInput "
                  "GroupNodeOutputRecords< ThreadNodeOutputRecords< NodeOutput< EmptyNodeOutput "
                  "NodeOutputArray< EmptyNodeOutputArray ");
}

static bool holds_object(Checker *checker, IrType type, unsigned depth) {
  const IrModule *module = checker->module;
  while (ir_type_kind(module, type) == IR_TYPE_POINTER)
    type = ir_type(module, type)->element;
  type = code_strip_arrays(module, type);
  const IrTypeInfo *info = ir_type(module, type);
  uint8_t *facts = &checker->type_facts[type];
  if (info->kind == IR_TYPE_STRUCT && !(*facts & TYPE_OBJECT_SEARCHED) &&
      WITHIN_LIMIT(checker->context, NESTING, depth)) {
    *facts |= TYPE_OBJECT_SEARCHED;
    bool found = names_object(info->name);
    for (uint64_t i = 0; i < info->count && !found; i++)
      found = holds_object(checker, info->members[i], depth + 1);
    *facts |= found ? TYPE_HOLDS_OBJECT : 0;
  }
  return *facts & TYPE_HOLDS_OBJECT;
}

bool code_holds_object(Checker *checker, IrType type) {
  return holds_object(checker, type, 0);
}
