// Checks calls, attributes, and the intrinsics of LLVM 3.7 that have a place in shaders.
#include "base/buffer.h"
#include "ir/attributes.h"
#include "ir/verifier.h"

#define BIT(name) (UINT64_C(1) << IR_ATTRIBUTE_##name)
#define MEMORY_ATTRIBUTES (BIT(READ_NONE) | BIT(READ_ONLY))
#define INTEGER_ATTRIBUTES (BIT(SIGN_EXTEND) | BIT(ZERO_EXTEND))
#define PARAMETER_POINTER_ATTRIBUTES                                                                         \
  (BIT(BY_VALUE) | BIT(NEST) | BIT(NO_CAPTURE) | BIT(STRUCT_RETURN) | BIT(IN_ALLOCA) | MEMORY_ATTRIBUTES)
#define POINTER_ATTRIBUTES                                                                                   \
  (PARAMETER_POINTER_ATTRIBUTES | BIT(NO_ALIAS) | BIT(NON_NULL) | BIT(DEREFERENCEABLE) |                     \
   BIT(DEREFERENCEABLE_OR_NULL))
#define VALUE_ATTRIBUTES                                                                                     \
  (POINTER_ATTRIBUTES | INTEGER_ATTRIBUTES | BIT(ALIGN) | BIT(IN_REGISTER) | BIT(RETURNED))

static bool forbid(Verifier *verifier, uint64_t kinds, const char *where) {
  kinds &= ~BIT(STRING);
  return !kinds || verify_fault(verifier, "the attribute '%s' cannot be %s",
                                ir_attribute_name(trailing_zeros(kinds)), where);
}

static bool verify_compatible(Verifier *verifier, uint64_t kinds) {
  // No two of a group go together.
  static const uint64_t groups[] = {BIT(BY_VALUE) | BIT(IN_ALLOCA) | BIT(NEST) | BIT(STRUCT_RETURN),
                                    BIT(BY_VALUE) | BIT(IN_ALLOCA) | BIT(NEST) | BIT(IN_REGISTER),
                                    BIT(IN_ALLOCA) | BIT(READ_ONLY),
                                    BIT(STRUCT_RETURN) | BIT(RETURNED),
                                    INTEGER_ATTRIBUTES,
                                    MEMORY_ATTRIBUTES,
                                    BIT(NO_INLINE) | BIT(ALWAYS_INLINE),
                                    BIT(OPTIMIZE_NONE) | BIT(OPTIMIZE_FOR_SIZE),
                                    BIT(OPTIMIZE_NONE) | BIT(MIN_SIZE)};
  for (size_t index = 0; index < COUNT_OF(groups); index++) {
    uint64_t present = kinds & groups[index], others = present & (present - 1);
    if (others)
      return verify_fault(verifier, "the attributes '%s' and '%s' contradict each other",
                          ir_attribute_name(trailing_zeros(present)),
                          ir_attribute_name(trailing_zeros(others)));
  }
  return true;
}

static bool verify_value_attributes(Verifier *verifier, const IrAttributeSetInfo *set, IrType type) {
  const IrTypeInfo *info = ir_type(verifier->module, type);
  const IrAttribute *copied = ir_find_attribute(set, IR_ATTRIBUTE_BY_VALUE);
  IrType pointee = verifier->modern && copied ? (IrType)copied->value : info->element;
  if (verifier->modern)
    info = ir_type(verifier->module, ir_scalar_type(verifier->module, type));
  bool needs_size = copied || (set->kinds & BIT(IN_ALLOCA) && !verifier->modern);
  return forbid(verifier, set->kinds & ~VALUE_ATTRIBUTES, "on a parameter or a result") &&
         verify_compatible(verifier, set->kinds) &&
         forbid(verifier, info->kind == IR_TYPE_INTEGER ? 0 : set->kinds & INTEGER_ATTRIBUTES,
                "on what is not an integer") &&
         forbid(verifier, info->kind == IR_TYPE_POINTER ? 0 : set->kinds & POINTER_ATTRIBUTES,
                "on what is not a pointer") &&
         (!needs_size || verify_is_sized(verifier, pointee) ||
          forbid(verifier, set->kinds & (BIT(BY_VALUE) | BIT(IN_ALLOCA)), "on a type that has no size"));
}

static bool casts_losslessly(const IrModule *module, IrType from, IrType to) {
  const IrTypeInfo *a = ir_type(module, from), *b = ir_type(module, to);
  if (a->kind == IR_TYPE_VECTOR && b->kind == IR_TYPE_VECTOR)
    return a->count * ir_bit_width(module, a->element) == b->count * ir_bit_width(module, b->element);
  return from == to || (a->kind == IR_TYPE_POINTER && b->kind == IR_TYPE_POINTER && a->count == b->count);
}

bool verify_attributes(Verifier *verifier, IrAttributeList list, IrType type, const IrValue *arguments,
                       uint32_t count) {
  const IrModule *module = verifier->module;
  const IrTypeInfo *function = ir_type(module, type);
  uint32_t slots = module->attribute_lists.items[list].count;
  if (verifier->fitting_types[list] == type)
    return true;
  if (slots > IR_SLOT_FIRST_PARAMETER + count)
    return verify_fault(verifier, "there are attributes for more than the %u parameters", (unsigned)count);
  uint64_t own = ir_attributes(module, list, IR_SLOT_FUNCTION)->kinds, seen = 0;
  const IrAttributeSetInfo *result = ir_attributes(module, list, IR_SLOT_RESULT);
  if (!forbid(verifier, own & VALUE_ATTRIBUTES & ~MEMORY_ATTRIBUTES, "on a function") ||
      !verify_compatible(verifier, own) ||
      !forbid(verifier, own & BIT(NO_INLINE) ? 0 : own & BIT(OPTIMIZE_NONE), "without 'noinline'") ||
      !forbid(verifier, result->kinds & (PARAMETER_POINTER_ATTRIBUTES | BIT(RETURNED)), "on a result") ||
      (result->kinds && !verify_value_attributes(verifier, result, function->element)))
    return false;
  for (uint32_t index = 0; IR_SLOT_FIRST_PARAMETER + index < slots; index++) {
    const IrAttributeSetInfo *set = ir_attributes(module, list, IR_SLOT_FIRST_PARAMETER + index);
    bool declared = index < function->count;
    IrType parameter =
        declared || !arguments ? function->members[index] : verify_type_of(verifier, arguments[index]);
    uint64_t misplaced = (index < 2 && declared ? 0 : BIT(STRUCT_RETURN)) |
                         (index + 1 == (declared ? function->count : count) ? 0 : BIT(IN_ALLOCA)) |
                         (casts_losslessly(module, parameter, function->element) ? 0 : BIT(RETURNED));
    if (!verify_value_attributes(verifier, set, parameter) ||
        !forbid(verifier, set->kinds & misplaced, "on this parameter") ||
        !forbid(verifier, set->kinds & seen & (BIT(NEST) | BIT(RETURNED) | BIT(STRUCT_RETURN)),
                "on two parameters"))
      return false;
    seen |= set->kinds;
  }
  verifier->fitting_types[list] = function->variadic ? 0 : type;
  return true;
}

// A signature has a letter for the result and one for each parameter, in upper case where the name ends in
// that type: v void, m metadata, b i1, c i8, w i32, l i64, p i8*, F a float, I an integer, P a pointer, and =
// the result's type. `constants` has a bit for each argument that must be an integer constant.
typedef struct Intrinsic {
  const char *name, *signature;
  uint8_t constants;
} Intrinsic;

enum { FIRST_INTRINSIC = VERIFY_UNKNOWN_INTRINSIC + 1, DEBUG_INTRINSICS = 2, MEMORY_INTRINSICS = 3 };

static const Intrinsic intrinsics[] = {{"dbg.declare", "vmmm"},
                                       {"dbg.value", "vmlmm"},
                                       {"memcpy", "vPPIwb", 0x18},
                                       {"memmove", "vPPIwb", 0x18},
                                       {"memset", "vPcIwb", 0x18},
                                       {"lifetime.start", "vlp", 1},
                                       {"lifetime.end", "vlp", 1},
                                       {"assume", "vb"},
                                       {"donothing", "v"},
                                       {"trap", "v"},
                                       {"debugtrap", "v"},
                                       {"stacksave", "p"},
                                       {"stackrestore", "vp"},
                                       {"ctlz", "I=b", 2},
                                       {"cttz", "I=b", 2},
                                       {"ctpop", "I="},
                                       {"bswap", "I="},
                                       {"expect", "I=="},
                                       {"fma", "F==="},
                                       {"fmuladd", "F==="},
                                       {"powi", "F=w"},
                                       {"pow", "F=="},
                                       {"minnum", "F=="},
                                       {"maxnum", "F=="},
                                       {"copysign", "F=="},
                                       {"sqrt", "F="},
                                       {"sin", "F="},
                                       {"cos", "F="},
                                       {"log", "F="},
                                       {"log10", "F="},
                                       {"log2", "F="},
                                       {"exp", "F="},
                                       {"exp2", "F="},
                                       {"fabs", "F="},
                                       {"floor", "F="},
                                       {"ceil", "F="},
                                       {"trunc", "F="},
                                       {"rint", "F="},
                                       {"nearbyint", "F="},
                                       {"round", "F="},
                                       {"canonicalize", "F="}};

bool verify_recognize_intrinsic(Verifier *verifier, const IrFunction *function) {
  if (!string_starts_with(function->symbol.name, STRING("llvm.")))
    return false;
  String name = string_skip(function->symbol.name, strlen("llvm."));
  uint8_t *found = &verifier->intrinsics[function->symbol.index];
  *found = VERIFY_UNKNOWN_INTRINSIC;
  for (size_t index = 0; index < COUNT_OF(intrinsics) && !verifier->modern; index++) {
    String stem = string_from(intrinsics[index].name), rest = string_skip(name, stem.size);
    bool overloaded = strpbrk(intrinsics[index].signature, "FIP") != nullptr;
    if (string_starts_with(name, stem) && (overloaded ? rest.size && rest.data[0] == '.' : !rest.size))
      *found = (uint8_t)(FIRST_INTRINSIC + index);
  }
  return *found >= FIRST_INTRINSIC;
}

static void append_suffix(const IrModule *module, IrType type, Buffer *name) {
  const IrTypeInfo *info = ir_type(module, type);
  for (int level = 0; level < 2 && (info->kind == IR_TYPE_POINTER || info->kind == IR_TYPE_VECTOR); level++) {
    buffer_format(name, "%c%u", info->kind == IR_TYPE_POINTER ? 'p' : 'v', (unsigned)info->count);
    info = ir_type(module, info->element);
  }
  if (info->kind == IR_TYPE_STRUCT)
    buffer_string(name, info->name);
  else
    buffer_format(name, "%c%u", info->kind == IR_TYPE_FLOAT ? 'f' : 'i', (unsigned)info->count);
}

static bool fits_letter(const IrModule *module, char letter, IrType type, IrType result) {
  static const char letters[] = "vmbcwl";
  static const IrType types[] = {IR_VOID, IR_METADATA, IR_I1, IR_I8, IR_I32, IR_I64};
  const IrTypeInfo *info = ir_type(module, type);
  switch (letter) {
  case '=': return type == result;
  case 'p': return info->kind == IR_TYPE_POINTER && !info->count && info->element == IR_I8;
  case 'P': return info->kind == IR_TYPE_POINTER;
  case 'F': return ir_type_kind(module, ir_scalar_type(module, type)) == IR_TYPE_FLOAT;
  case 'I': return ir_type_kind(module, ir_scalar_type(module, type)) == IR_TYPE_INTEGER;
  default: return type == types[strchr(letters, letter) - letters];
  }
}

static bool is_declared_rightly(Verifier *verifier, const IrFunction *callee, const Intrinsic *intrinsic) {
  const IrTypeInfo *type = ir_type(verifier->module, callee->symbol.type);
  Buffer name = {.context = verifier->context};
  bool fits = !type->variadic && type->count + 1 == strlen(intrinsic->signature);
  for (uint32_t index = 0; fits && index <= type->count; index++) {
    char letter = intrinsic->signature[index];
    IrType part = index ? type->members[index - 1] : type->element;
    fits = fits_letter(verifier->module, letter, part, type->element);
    if (letter != ascii_lower(letter)) {
      buffer_char(&name, '.');
      append_suffix(verifier->module, part, &name);
    }
  }
  String suffix = string_skip(callee->symbol.name, strlen("llvm.") + strlen(intrinsic->name));
  fits &= name.data ? string_equal(suffix, buffer_as_string(&name)) : !suffix.size;
  buffer_free(&name);
  return fits;
}

static bool verify_intrinsic_call(Verifier *verifier, IrValue call, const IrFunction *callee,
                                  unsigned which) {
  const IrModule *module = verifier->module;
  const Intrinsic *intrinsic = &intrinsics[which];
  const IrValue *arguments = ir_operands(verifier->body, ir_instruction(verifier->body, call));
  bool *declared_rightly = &verifier->checked_constants[ir_index(callee->symbol.value)];
  if (!*declared_rightly && !(*declared_rightly = is_declared_rightly(verifier, callee, intrinsic)))
    return verify_fault(verifier, "the intrinsic '@%.*s' cannot have the type %s", SHOW(callee->symbol.name),
                        ir_type_text(module, callee->symbol.type));
  uint64_t value = 0;
  for (unsigned rest = intrinsic->constants; rest; rest &= rest - 1)
    if (!ir_as_integer(module, arguments[trailing_zeros(rest)], &value))
      return verify_fault(verifier, "expected a constant as argument %u of '@%.*s'", trailing_zeros(rest) + 1,
                          SHOW(callee->symbol.name));
  if (which < DEBUG_INTRINSICS)
    return verify_debug_call(verifier, call);
  if (which < DEBUG_INTRINSICS + MEMORY_INTRINSICS && ir_as_integer(module, arguments[3], &value) &&
      count_bits(value) > 1)
    return verify_fault(verifier, "expected a power of two as the alignment of '@%.*s'",
                        SHOW(callee->symbol.name));
  return true;
}

static bool congruent(const IrModule *module, IrType a, IrType b) {
  return a == b || (ir_type_kind(module, a) == IR_TYPE_POINTER && casts_losslessly(module, a, b));
}

static bool verify_must_tail(Verifier *verifier, IrValue call, const IrTypeInfo *callee) {
  const uint64_t passing =
      BIT(STRUCT_RETURN) | BIT(BY_VALUE) | BIT(IN_ALLOCA) | BIT(IN_REGISTER) | BIT(RETURNED) | BIT(ALIGN);
  const IrModule *module = verifier->module;
  const IrBody *body = verifier->body;
  const IrFunction *function = verifier->fault->function;
  const IrTypeInfo *caller = ir_type(module, function->symbol.type);
  const IrInstruction *instruction = ir_instruction(body, call);
  bool alike = caller->count == callee->count && caller->variadic == callee->variadic &&
               function->convention == instruction->convention &&
               congruent(module, caller->element, callee->element);
  for (uint32_t index = 0; alike && index < caller->count; index++)
    alike = congruent(module, caller->members[index], callee->members[index]) &&
            !((ir_attributes(module, function->attributes, IR_SLOT_FIRST_PARAMETER + index)->kinds ^
               ir_attributes(module, instruction->detail, IR_SLOT_FIRST_PARAMETER + index)->kinds) &
              passing);
  IrValue result = call;
  const IrInstruction *next = instruction + 1;
  if (next->opcode == IR_BITCAST && next->operand_count && ir_operands(body, next)[0] == call) {
    result++;
    next++;
  }
  if (!alike || next->opcode != IR_RET || (next->operand_count && ir_operands(body, next)[0] != result))
    return verify_fault(verifier,
                        "a 'musttail' call must be to a function like its caller, just before 'ret'");
  return true;
}

static bool verify_in_alloca(Verifier *verifier, const IrInstruction *call, const IrFunction *callee) {
  const IrBody *body = verifier->body;
  uint32_t last = call->operand_count - 2U, slot = IR_SLOT_FIRST_PARAMETER + last;
  if (call->operand_count < 2 ||
      !((ir_attributes(verifier->module, call->detail, slot)->kinds |
         ir_attributes(verifier->module, callee ? callee->attributes : 0, slot)->kinds) &
        BIT(IN_ALLOCA)))
    return true;
  const IrInstruction *source = ir_instruction(body, ir_operands(body, call)[last]);
  for (unsigned steps = 0; steps < DXK_MOST_NESTING && source->operand_count; steps++) {
    IrValue base = ir_operands(body, source)[0];
    if (base >= body->instructions.count ||
        !(source->opcode == IR_BITCAST || source->opcode == IR_ADDRSPACECAST ||
          (source->opcode == IR_GEP && source->flags & IR_IN_BOUNDS)))
      break;
    source = ir_instruction(body, base);
  }
  return source->opcode != IR_ALLOCA || source->flags & IR_IN_ALLOCA ||
         verify_fault(verifier, "an 'inalloca' argument must come from an 'inalloca' alloca");
}

bool verify_call(Verifier *verifier, IrValue call) {
  const IrModule *module = verifier->module;
  const IrInstruction *instruction = ir_instruction(verifier->body, call);
  const IrValue *arguments = ir_operands(verifier->body, instruction);
  if (!instruction->operand_count)
    return verify_fault(verifier, "expected a function to call");
  uint32_t count = instruction->operand_count - 1U;
  const IrFunction *callee = ir_as_function(module, arguments[count]);
  const IrTypeInfo *pointer = ir_type(module, verify_type_of(verifier, arguments[count]));
  if (!callee && pointer->kind == IR_TYPE_POINTER && !pointer->element)
    return true;
  IrType type = callee ? callee->symbol.type : pointer->kind == IR_TYPE_POINTER ? pointer->element : 0;
  const IrTypeInfo *info = ir_type(module, type);
  if (info->kind != IR_TYPE_FUNCTION)
    return verify_fault(verifier, "expected a function to call");
  if (count != info->count && (count < info->count || !info->variadic))
    return verify_fault(verifier, "expected %u arguments, found %u", (unsigned)info->count, (unsigned)count);
  for (uint32_t index = 0; index < info->count; index++) {
    IrType actual = verify_type_of(verifier, arguments[index]);
    if (UNLIKELY(actual != info->members[index]) || (!callee && actual == IR_METADATA))
      return verify_fault(verifier, "expected argument %u to have type %s, found %s", (unsigned)index + 1,
                          ir_type_text(module, info->members[index]), ir_type_text(module, actual));
  }
  unsigned intrinsic = callee ? verifier->intrinsics[callee->symbol.index] : 0;
  return verify_type(verifier, "a result", info->element, instruction->type) &&
         (!instruction->detail || verify_attributes(verifier, instruction->detail, type, arguments, count)) &&
         (intrinsic < FIRST_INTRINSIC ||
          verify_intrinsic_call(verifier, call, callee, intrinsic - FIRST_INTRINSIC)) &&
         verify_in_alloca(verifier, instruction, callee) &&
         (!(instruction->flags & IR_MUST_TAIL) || verify_must_tail(verifier, call, info));
}
