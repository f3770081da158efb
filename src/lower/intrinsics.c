#include "lower/intrinsics.h"

#include "lower/values.h"

static const Intrinsic known[] = {
#define LANES(name, signature, role, expansion, detail)                                                      \
  {name, signature, ROLE_##role, expansion, nullptr, detail},
#define WHOLE(name, signature, role, expansion, detail)                                                      \
  {name, signature, ROLE_##role, nullptr, expansion, detail},
#define TO_OP(name, signature, role, op) {name, signature, ROLE_##role, nullptr, expand_op, op},
#define TRACED(name, signature, role) {name, signature, ROLE_##role},
#include "lower/intrinsics.def"
};

// Whether what follows an intrinsic's name spells types (".v4f32.p0"), and is not more of another name.
static bool is_type_suffix(String suffix) {
  if (!suffix.size)
    return true;
  return suffix.size >= 3 && suffix.data[0] == '.' &&
         ((suffix.data[2] >= '0' && suffix.data[2] <= '9') || string_starts_with(suffix, STRING(".tdx.")) ||
          string_starts_with(suffix, STRING(".s_")) || string_starts_with(suffix, STRING(".sl_")));
}

static const Intrinsic *find_by_name(Lowering *lowering, String name) {
  if (string_starts_with(name, STRING("dxk.op."))) {
    String rest = string_skip(name, strlen("dxk.op."));
    const char *dot = rest.size ? memchr(rest.data, '.', rest.size) : nullptr;
    Op op = op_find((String){rest.data, dot ? (size_t)(dot - rest.data) : rest.size});
    Intrinsic direct = {"dxk.op", "?*", ROLE_VALUE, nullptr, expand_op, op};
    return op == OP_NONE ? nullptr : arena_copy(&lowering->context->arena, &direct, 1, sizeof direct);
  }
  bool ours = string_starts_with(name, STRING("dxk."));
  for (size_t index = 0; (ours || string_starts_with(name, STRING("llvm."))) && index < COUNT_OF(known);
       index++) {
    String start = string_from(known[index].name), suffix = string_skip(name, start.size);
    if (string_starts_with(name, start) && (is_type_suffix(suffix) || (ours && suffix.data[0] == '.')))
      return &known[index];
  }
  return nullptr;
}

static bool fits_letter(IrModule *module, char letter, IrType type, IrType overload) {
  const IrTypeInfo *info = ir_type(module, type);
  IrTypeKind scalar = ir_type_kind(module, ir_scalar_type(module, type));
  switch (letter) {
  case 'F': return type == overload && scalar == IR_TYPE_FLOAT;
  case 'I': return type == overload && scalar == IR_TYPE_INTEGER;
  case 'N': return type == overload && (scalar == IR_TYPE_FLOAT || scalar == IR_TYPE_INTEGER);
  case 'e': return type == ir_scalar_type(module, overload);
  case 'b': return type == ir_shaped_like(module, IR_I1, overload);
  case 'n': return type == ir_shaped_like(module, IR_I32, overload);
  case 'f': return type == ir_shaped_like(module, IR_FLOAT, overload);
  case 'd': return type == ir_shaped_like(module, IR_DOUBLE, overload);
  case 'S': return info->kind == IR_TYPE_INTEGER;
  case 'i': return type == IR_I32;
  case '1': return type == IR_I1;
  case 'h': return type == IR_HALF;
  case 'v': return type == IR_VOID;
  case 'p': return info->kind == IR_TYPE_POINTER;
  case 'H': return info->kind == IR_TYPE_TARGET;
  case '4': return info->count == 4 && ir_member_type(module, type, 0) == IR_I32;
  case 'P':
  case 'R':
    return info->kind == IR_TYPE_STRUCT && info->count == 2 &&
           (letter == 'R' ? info->members[1] == IR_I1
                          : info->members[0] == overload &&
                                ir_bit_width(module, ir_scalar_type(module, info->members[1])) &&
                                ir_lane_count(module, info->members[1]) == ir_lane_count(module, overload));
  default: return true;
  }
}

static bool fits_signature(IrModule *module, const char *signature, const IrTypeInfo *function) {
  size_t count = strcspn(signature, "*") - 1, first = strcspn(signature, "FINP");
  if (function->count < count || (function->count > count && !signature[count + 1]))
    return false;
  IrType overload = !signature[first] ? 0 : first ? function->members[first - 1] : function->element;
  if (signature[first] == 'P')
    overload = ir_member_type(module, overload, 0);
  for (size_t at = 0; at <= count; at++)
    if (!fits_letter(module, signature[at], at ? function->members[at - 1] : function->element, overload))
      return false;
  return true;
}

bool lower_find_intrinsics(Lowering *lowering) {
  IrModule *module = lowering->module;
  lowering->function_count = module->functions.count;
  lowering->intrinsics = NEW(lowering->context, const Intrinsic *, module->functions.count);
  for (uint32_t index = 0; context_ok(lowering->context) && index < lowering->function_count; index++) {
    const IrFunction *function = module->functions.items[index];
    const Intrinsic *intrinsic =
        ir_has_body(function) ? nullptr : find_by_name(lowering, function->symbol.name);
    if (intrinsic && !fits_signature(module, intrinsic->signature, ir_type(module, function->symbol.type)))
      return context_fail(
          lowering->context, DXK_MALFORMED, "'%.*s' is declared as %s, which is not a type that %s has",
          SHOW(function->symbol.name), ir_type_text(module, function->symbol.type), intrinsic->name);
    lowering->intrinsics[index] = intrinsic;
  }
  return context_ok(lowering->context);
}
