#include "model/op_calls.h"

#include "ir/attributes.h"

enum { LARGEST_SIGNATURE = 24 };

// The members of the dx.types structs that no overload changes, in signature letters; '*' is i8*.
static const char fixed_members['Z' + 1][5] = {['A'] = "ii",   ['B'] = "iii8", ['C'] = "i1", ['D'] = "iiii",
                                               ['F'] = "iiii", ['H'] = "*",    ['I'] = "ii", ['J'] = "ii",
                                               ['N'] = "*",    ['O'] = "*",    ['P'] = "ff", ['Q'] = "wwww",
                                               ['R'] = "*",    ['S'] = "ii",   ['T'] = "ii"};

static const char scalar_suffixes[IR_FIRST_FREE_TYPE][4] = {
    [IR_I1] = "i1",   [IR_I8] = "i8",    [IR_I16] = "i16",   [IR_I32] = "i32",
    [IR_I64] = "i64", [IR_HALF] = "f16", [IR_FLOAT] = "f32", [IR_DOUBLE] = "f64"};

static IrType scalar_of_letter(char letter) {
  static const uint8_t types[128] = {['1'] = IR_I1,    ['8'] = IR_I8,     ['w'] = IR_I16,
                                     ['i'] = IR_I32,   ['l'] = IR_I64,    ['h'] = IR_HALF,
                                     ['f'] = IR_FLOAT, ['d'] = IR_DOUBLE, ['v'] = IR_VOID};
  return types[letter & 127];
}

// What decides an overload's legality and name. DXC looks through pointers, so that float* counts as float.
static IrType overload_core(const IrModule *module, IrType type) {
  while (ir_type_kind(module, type) == IR_TYPE_POINTER)
    type = ir_type(module, type)->element;
  return type;
}

// "f32", "v4i16" or a struct's name.
static String overload_suffix(const IrModule *module, IrType overload) {
  IrType core = overload_core(module, overload);
  const IrTypeInfo *info = ir_type(module, core);
  if (ir_is_basic_scalar(core))
    return string_from(scalar_suffixes[core]);
  if (info->kind == IR_TYPE_VECTOR && ir_is_basic_scalar(info->element))
    return arena_format(&module->context->arena, "v%u%s", (unsigned)info->count,
                        scalar_suffixes[info->element]);
  return info->kind == IR_TYPE_STRUCT ? info->name : string_from(ir_type_text(module, overload));
}

static String join(const IrModule *module, const String *parts, size_t count) {
  size_t size = 0;
  for (size_t i = 0; i < count; i++)
    size += parts[i].size;
  char *text = NEW(module->context, char, size + 1);
  if (!text)
    return STRING("");
  for (size_t i = 0, at = 0; i < count; at += parts[i++].size)
    if (parts[i].size)
      memcpy(text + at, parts[i].data, parts[i].size);
  return (String){text, size};
}

static IrType named_struct(IrModule *module, String name, const IrType *members, uint32_t count) {
  IrType type = ir_find_struct(module, name);
  if (!type && (type = ir_identified_struct(module, name)) != 0)
    ir_define_struct(module, type, members, count, false);
  return type;
}

static IrType fixed_struct(OpDeclarations *declarations, char letter) {
  IrType *type = &declarations->structs[letter - 'A'];
  const char *letters = fixed_members[(uint8_t)letter];
  if (*type || !letters[0])
    return *type;
  IrType members[4];
  uint32_t count = 0;
  for (; letters[count]; count++)
    members[count] = letters[count] == '*' ? ir_pointer_to(declarations->module, IR_I8, 0)
                                           : scalar_of_letter(letters[count]);
  *type = named_struct(declarations->module, string_from(op_letter_text(letter) + 1), members, count);
  return *type;
}

static IrType resource_result(IrModule *module, IrType overload) {
  if (!ir_is_basic_scalar(ir_scalar_type(module, overload_core(module, overload))))
    return 0;
  String name[] = {STRING("dx.types.ResRet."), overload_suffix(module, overload)};
  IrType members[] = {overload, overload, overload, overload, IR_I32};
  uint32_t first = ir_type_kind(module, overload) == IR_TYPE_VECTOR ? 3 : 0;
  return named_struct(module, join(module, name, COUNT_OF(name)), members + first, COUNT_OF(members) - first);
}

static IrType cbuffer_row(const OpDeclarations *declarations, IrType overload) {
  IrModule *module = declarations->module;
  if (!ir_is_basic_scalar(overload_core(module, overload)))
    return 0;
  uint32_t bits = ir_bit_width(module, overload);
  uint32_t count = bits == 64 ? 2 : bits == 16 && declarations->native_16_bit ? 8 : 4;
  String name[] = {STRING("dx.types.CBufRet."), overload_suffix(module, overload), STRING(".8")};
  IrType members[] = {overload, overload, overload, overload, overload, overload, overload, overload};
  return named_struct(module, join(module, name, count == 8 ? 3 : 2), members, count);
}

IrType op_letter_type(OpDeclarations *declarations, char letter, IrType overload) {
  IrModule *module = declarations->module;
  IrType uncached = 0, *known = ir_is_basic_scalar(overload)
                                    ? &(letter == 'r' ? declarations->results : declarations->rows)[overload]
                                    : &uncached;
  switch (letter) {
  case 'p': return ir_pointer_to(module, IR_FLOAT, 0);
  case 'o': return overload;
  case 'e': return ir_type_kind(module, overload) == IR_TYPE_VECTOR ? ir_scalar_type(module, overload) : 0;
  case 'b': return ir_shaped_like(module, IR_I1, overload);
  case 'n': return ir_shaped_like(module, IR_I32, overload);
  case 'r':
  case 'c':
    if (!*known)
      *known = letter == 'r' ? resource_result(module, overload) : cbuffer_row(declarations, overload);
    return *known;
  case 'q':
    return overload == IR_I32 || overload == IR_I16
               ? fixed_struct(declarations, overload == IR_I32 ? 'F' : 'Q')
               : 0;
  default:
    return letter >= 'A' && letter <= 'Z' ? fixed_struct(declarations, letter) : scalar_of_letter(letter);
  }
}

IrType op_function_type(OpDeclarations *declarations, Op op, IrType overload) {
  const char *signature = op_info(op)->signature;
  IrType result = op_letter_type(declarations, signature[0], overload);
  IrType parameters[LARGEST_SIGNATURE] = {IR_I32};
  uint32_t count = 1;
  for (; signature[count]; count++) {
    parameters[count] = op_letter_type(declarations, signature[count], overload);
    if (parameters[count] <= IR_VOID)
      return 0;
  }
  return result ? ir_function_type(declarations->module, result, parameters, count, false) : 0;
}

String op_function_name(const IrModule *module, Op op, IrType overload) {
  String parts[4] = {STRING("dx.op."), string_from(op_info(op)->class_name), STRING(".")};
  if (overload != IR_VOID)
    parts[3] = overload_suffix(module, overload);
  return join(module, parts, overload == IR_VOID ? 2 : 4);
}

bool op_function_has_type(OpDeclarations *declarations, Op op, IrType overload, IrType type) {
  const char *signature = op_info(op)->signature;
  const IrTypeInfo *function = ir_type(declarations->module, type);
  if (function->kind != IR_TYPE_FUNCTION || function->variadic || !function->count ||
      function->members[0] != IR_I32)
    return false;
  uint64_t position = 0;
  for (; signature[position] && position < function->count; position++) {
    IrType found = position ? function->members[position] : function->element;
    if (found != scalar_of_letter(signature[position]) &&
        found != op_letter_type(declarations, signature[position], overload))
      return false;
  }
  return !signature[position] && position == function->count;
}

bool op_function_has_name(const IrModule *module, Op op, IrType overload, String name) {
  String prefix = STRING("dx.op."), class_name = string_from(op_info(op)->class_name);
  String rest = string_skip(name, prefix.size), suffix = string_skip(rest, class_name.size);
  if (!string_starts_with(name, prefix) || !string_starts_with(rest, class_name))
    return false;
  if (overload == IR_VOID)
    return !suffix.size;
  return suffix.size && suffix.data[0] == '.' &&
         string_equal(string_skip(suffix, 1), overload_suffix(module, overload));
}

IrAttributeList op_function_attributes(IrModule *module, Op op) {
  // In the order of the OP_IS_* bits.
  static const uint8_t kinds[] = {IR_ATTRIBUTE_READ_NONE, IR_ATTRIBUTE_READ_ONLY,
                                  IR_ATTRIBUTE_ARGUMENT_MEMORY_ONLY, IR_ATTRIBUTE_NO_DUPLICATE,
                                  IR_ATTRIBUTE_NO_RETURN};
  uint64_t present = IR_ATTRIBUTE_BIT(NO_UNWIND);
  for (unsigned bit = 0; bit < COUNT_OF(kinds); bit++)
    present |= (uint64_t)op_is(op, 1u << bit) << kinds[bit];
  IrAttributeSet set = ir_attribute_set_of(module, present);
  return ir_attribute_list(module, &set, 1);
}

IrFunction *op_declare(OpDeclarations *declarations, Op op, IrType overload) {
  IrModule *module = declarations->module;
  uint32_t *address = number_map_slot(module->context, &declarations->functions, key_of_pair(op, overload));
  if (!address || *address)
    return address ? ir_as_function(module, *address) : nullptr;

  String name = op_function_name(module, op, overload);
  IrType type = op_function_type(declarations, op, overload);
  IrValue existing = ir_find_symbol(module, name);
  IrFunction *function = ir_as_function(module, existing);
  if (!type) {
    context_fail(module->context, DXK_UNSUPPORTED, "the op %s has no overload for %s", op_info(op)->name,
                 ir_type_text(module, overload));
    return nullptr;
  }
  if (existing && (!function || function->symbol.type != type)) {
    context_fail(module->context, DXK_UNSUPPORTED,
                 "@%.*s is already declared, but the op %s needs the type %s", SHOW(name), op_info(op)->name,
                 ir_type_text(module, type));
    return nullptr;
  }
  if (!function && (function = ir_add_function(module, name, type)) != nullptr)
    function->attributes = op_function_attributes(module, op);
  *address = function ? function->symbol.value : 0;
  return function;
}

bool op_overload_is_legal(const IrModule *module, Op op, IrType overload) {
  const char *overloads = op_info(op)->overloads;
  if (!overloads[0])
    return op < OP_COUNT && overload == IR_VOID;
  IrType core = overload_core(module, overload);
  const IrTypeInfo *info = ir_type(module, core);
  if (info->kind == IR_TYPE_STRUCT)
    return core != overload ? overloads[0] == 'u' : overloads[0] == 's' && info->name.size;
  bool vector = ir_type_kind(module, overload) == IR_TYPE_VECTOR, listed = false;
  IrType scalar = vector ? info->element : core;
  for (; *overloads && *overloads != '<' && *overloads != '>'; overloads++)
    listed |= scalar_of_letter(*overloads) == scalar;
  return listed && ir_is_basic_scalar(scalar) && (vector ? *overloads != '\0' : *overloads != '>');
}

IrType op_overload_of(const IrModule *module, Op op, IrType function_type) {
  const OpInfo *info = op_info(op);
  const IrTypeInfo *function = ir_type(module, function_type);
  if (!info->overloads[0])
    return IR_VOID;
  if (function->kind != IR_TYPE_FUNCTION)
    return 0;
  const char *first = strchr(info->signature, 'o');
  if (first == info->signature)
    return function->element;
  if (first) {
    size_t position = (size_t)(first - info->signature);
    return position < function->count ? function->members[position] : 0;
  }
  if (info->signature[0] == 'b') // no operand says which; i1 is the only one
    return IR_I1;
  bool is_struct = ir_type_kind(module, function->element) == IR_TYPE_STRUCT;
  return is_struct ? ir_member_type(module, function->element, 0) : 0;
}

OpBarrierNeeds op_barrier_needs(const IrModule *module, const IrBody *body, const IrInstruction *call,
                                Op op) {
  OpBarrierNeeds needs = {};
  if (!op_is(op, OP_IS_BARRIER))
    return needs;
  uint64_t first = 0, semantics = 0;
  bool constant = ir_as_integer(module, op_argument(body, call, 1), &first);
  if (op == OP_BARRIER) {
    needs.group = constant && first != BARRIER_MODE_UAV_GLOBAL;
    return needs;
  }
  ir_as_integer(module, op_argument(body, call, 2), &semantics);
  uint64_t memory = first == BARRIER_MEMORY_ALL ? BARRIER_MEMORY_UAV : first;
  uint64_t node_memory = BARRIER_MEMORY_NODE_INPUT | BARRIER_MEMORY_NODE_OUTPUT;
  uint64_t group_semantics = BARRIER_GROUP_SYNC | BARRIER_GROUP_SCOPE;
  needs.group = (memory & BARRIER_MEMORY_GROUP_SHARED) || (semantics & group_semantics);
  needs.node = op == OP_BARRIER_BY_NODE_RECORD_HANDLE || (memory & node_memory);
  needs.reorder = op != OP_BARRIER_BY_NODE_RECORD_HANDLE && (semantics & BARRIER_REORDER_SCOPE);

  bool fences_uavs =
      (memory & BARRIER_MEMORY_UAV) && (semantics & (BARRIER_GROUP_SCOPE | BARRIER_DEVICE_SCOPE));
  bool has_effect = fences_uavs || (first & BARRIER_MEMORY_GROUP_SHARED) || (semantics & BARRIER_GROUP_SYNC);
  needs.new_form = op != OP_BARRIER_BY_MEMORY_TYPE || !has_effect || memory >= BARRIER_MEMORY_NODE_INPUT ||
                   semantics >= BARRIER_REORDER_SCOPE;
  return needs;
}

static OpNeeds add_barrier_needs(OpNeeds needs, OpBarrierNeeds barrier) {
  if (barrier.new_form)
    needs.shader_model = VERSION(6, 8);
  if (barrier.reorder)
    needs = (OpNeeds){VERSION(6, 9), needs.stages & (STAGE_BIT(LIBRARY) | STAGE_BIT(RAY_GENERATION))};
  else if (barrier.node)
    needs.stages &= STAGE_BIT(LIBRARY) | STAGE_BIT(NODE);
  else if (barrier.group)
    needs.stages &= STAGE_BIT(LIBRARY) | STAGES_THREAD_GROUP;
  return needs;
}

OpNeeds op_call_needs(const IrModule *module, const IrBody *body, const IrInstruction *call, Op op,
                      Version validator, bool translated) {
  OpNeeds needs = {op_first_shader_model(op), op_info(op)->stages};
  // DXC's table states no model for the last three ops, and RDAT has to hold what DXC computes.
  if ((translated && op_is(op, OP_IS_TRANSLATED)) || op >= OP_VECTOR_REDUCE_AND)
    needs.shader_model = SHADER_MODEL_FIRST;

  if (validator < VERSION(1, 8) && op <= OP_DERIV_FINE_Y && op_is(op, OP_IS_GRADIENT))
    needs.stages &= ~(StageMask)(STAGE_BIT(COMPUTE) | STAGE_BIT(MESH) | STAGE_BIT(AMPLIFICATION));
  if (validator < VERSION(1, 5)) {
    if (op_is(op, OP_IS_WAVE))
      needs.stages = STAGE_BIT(MESH) - 1;
  } else if (op_is(op, OP_IS_BARRIER)) {
    needs = add_barrier_needs(needs, op_barrier_needs(module, body, call, op));
  } else if (op == OP_ATOMIC_BIN_OP || op == OP_ATOMIC_COMPARE_EXCHANGE) {
    if (call->type == IR_I64)
      needs.shader_model = VERSION(6, 6);
  } else if (validator == VERSION(1, 6) &&
             (op == OP_ANNOTATE_HANDLE || op == OP_CREATE_HANDLE_FROM_BINDING)) {
    needs.shader_model = VERSION(6, 6);
  }
  return needs;
}
