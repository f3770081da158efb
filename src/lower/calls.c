// Translates calls: to intrinsics, to ops, and to functions that stay calls.
#include "lower/translator.h"

enum { MOST_ARGUMENTS = 20 };

typedef struct LaneArguments {
  Lanes lanes[MOST_ARGUMENTS];
  IrType types[MOST_ARGUMENTS]; // the old scalar types
  uint32_t count;
  bool is_signed;
} LaneArguments;

static bool collect(Translator *translator, const IrValue *old_arguments, LaneArguments *arguments) {
  arguments->count = translator->instruction->operand_count - 1;
  arguments->is_signed =
      lower_intrinsic(translator->lowering, translator->old, translator->instruction)->role ==
      ROLE_SIGNED_VALUE;
  if (arguments->count > MOST_ARGUMENTS - 2)
    return lower_fail(translator->lowering, "no op takes this many operands");
  for (uint32_t index = 0; index < arguments->count; index++) {
    IrType type = old_type(translator, old_arguments[index]);
    if (lower_is_reference(translator->module, type))
      return lower_fail(translator->lowering, "an op cannot be given a pointer or a handle in this way");
    arguments->lanes[index] = lanes_of(translator, old_arguments[index]);
    arguments->types[index] = ir_scalar_type(translator->module, type);
  }
  return context_ok(translator->module->context);
}

static void pick_lane(Translator *translator, const LaneArguments *arguments, uint32_t lane,
                      IrValue *values) {
  for (uint32_t index = 0; index < arguments->count; index++) {
    values[index] = lane_at(arguments->lanes[index], lane);
    if (arguments->is_signed)
      values[index] = emit_signed(translator, values[index], arguments->types[index]);
  }
}

static IrValue check_result(Translator *translator, IrValue value, IrType type) {
  if (new_type(translator, value) != lower_legal_type(translator->lowering, type))
    return lower_fail(translator->lowering, "the op gives %s, not %s",
                      ir_type_text(translator->module, new_type(translator, value)),
                      ir_type_text(translator->module, type));
  return emit_wrap(translator, value, type);
}

void expand_op(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t detail) {
  IrModule *module = translator->module;
  Op op = detail & 0xFFFF;
  LaneArguments arguments = {};
  if (!collect(translator, old_arguments, &arguments))
    return;
  Leaves leaves = lower_leaves(translator->lowering, translator->instruction->type);
  const char *signature = op_info(op)->signature;
  size_t position = strcspn(signature + 1, "o");
  IrType overload = position < arguments.count && signature[position + 1] ? arguments.types[position]
                    : leaves.count                                        ? leaves.items[0].type
                                                                          : IR_VOID;
  overload = lower_legal_type(translator->lowering, overload);
  uint32_t lane = 0, count = arguments.count;
  IrValue values[MOST_ARGUMENTS];
  for (uint32_t shift = 16; detail >> 16 || op == OP_WAVE_ACTIVE_OP; shift += 8) {
    if (count >= op_operand_count(op) || shift > 24)
      break;
    values[count++] = ir_i32(module, detail >> shift & 0xFF);
  }
  do {
    pick_lane(translator, &arguments, lane, values);
    IrValue result = emit_op(translator, op, overload, values, count);
    bool gives_all = ir_type_kind(module, new_type(translator, result)) == IR_TYPE_STRUCT;
    for (uint32_t end = gives_all ? leaves.count : MINIMUM(lane + 1, leaves.count); lane < end; lane++)
      results[lane] =
          check_result(translator, gives_all ? ir_extract_value(&translator->builder, result, lane) : result,
                       leaves.items[lane].type);
  } while (lane < leaves.count);
}

static void expand_lanes(Translator *translator, const Intrinsic *intrinsic, IrValue *results) {
  LaneArguments arguments = {};
  IrType result = ir_scalar_type(translator->module, translator->instruction->type);
  if (!collect(translator, old_operands(translator), &arguments))
    return;
  for (uint32_t lane = 0; lane < lower_leaves(translator->lowering, translator->instruction->type).count;
       lane++) {
    IrValue values[MOST_ARGUMENTS];
    pick_lane(translator, &arguments, lane, values);
    results[lane] = check_result(
        translator, intrinsic->lane(translator, values, arguments.types[0], intrinsic->detail), result);
  }
}

static IrValue pointer_argument(Translator *translator, IrValue old, IrType parameter) {
  IrModule *module = translator->module;
  const IrTypeInfo *type = ir_type(module, parameter);
  Address address = address_of(translator, old);
  if (type->element && !address.objects && ir_is_constant(old))
    return ir_is_null(module, old) ? ir_null(module, parameter) : ir_undef(module, parameter);
  if (!type->element || (address.objects & OBJECT_LIST) ||
      lower_object(translator->lowering, address.objects)->kind != OBJECT_TYPED)
    return lower_fail(translator->lowering, "a function that is only declared can take a pointer only if "
                                            "dx.pointees gives its type, and only to one variable");
  return emit_cast(translator, IR_ADDRSPACECAST, typed_pointer(translator, &address, type->element),
                   parameter);
}

// An op tells undef from zero, and takes constants of types that no instruction may have.
static IrValue plain_argument(Translator *translator, IrValue old, IrType parameter) {
  IrModule *module = translator->module;
  if (ir_type_kind(module, parameter) == IR_TYPE_POINTER)
    return pointer_argument(translator, old, parameter);
  if (ir_is_undef(module, old))
    return ir_undef(module, parameter);
  if (ir_constant(module, old)->kind == IR_CONSTANT_INTEGER)
    return ir_integer(module, parameter, ir_constant(module, old)->bits);
  IrValue value =
      lower_is_handle(module, parameter) ? 0 : join_lanes(translator, lanes_of(translator, old), parameter);
  if (new_type(translator, value) != parameter)
    return lower_fail(translator->lowering, "DXIL cannot pass this %s to a function",
                      ir_type_text(module, parameter));
  return value;
}

static bool may_stay_a_call(Translator *translator, const IrFunction *callee) {
  Lowering *lowering = translator->lowering;
  if (!callee)
    return lower_fail(lowering, "DXIL has no indirect calls");
  String name = callee->symbol.name;
  if (string_starts_with(name, STRING("llvm.")) || string_starts_with(name, STRING("dxk.")))
    return lower_fail(lowering, "the intrinsic '%.*s' has no equivalent in DXIL%s", SHOW(name),
                      string_starts_with(name, STRING("llvm.dx.load.input")) ||
                              string_starts_with(name, STRING("llvm.dx.store.output"))
                          ? " without a signature, and clang 22 emits no usable one"
                          : "");
  if (!op_is_function(callee) && !ir_has_body(callee) && !model_is_library(lowering->model))
    return lower_fail(lowering, "'%.*s' is declared but not defined, which only a library allows",
                      SHOW(name));
  return true;
}

IrValue translate_plain_call(Translator *translator) {
  IrModule *module = translator->module;
  const IrInstruction *call = translator->instruction;
  IrFunction *callee = ir_callee(module, translator->old, call);
  uint32_t count = call->operand_count - 1;
  IrValue *arguments = ARENA_NEW(&translator->arena, IrValue, count);
  if (!arguments || !may_stay_a_call(translator, callee))
    return 0;
  const IrTypeInfo *type = ir_type(module, callee->symbol.type);
  if (type->variadic || type->count != count)
    return lower_fail(translator->lowering, "DXIL has no functions with a variable number of arguments");
  Op op = op_of(module, translator->old, call);
  if (op != OP_NONE)
    callee->attributes = op_function_attributes(module, op);
  for (uint32_t index = 0; index < count; index++)
    arguments[index] = plain_argument(translator, old_operands(translator)[index], type->members[index]);
  return ir_call(&translator->builder, callee, arguments, count);
}

void translate_call(Translator *translator, IrValue *results) {
  const Intrinsic *intrinsic =
      lower_intrinsic(translator->lowering, translator->old, translator->instruction);
  IrType type = translator->instruction->type;
  if (intrinsic && intrinsic->role <= ROLE_SIGNED_VALUE &&
      ir_bit_width(translator->module,
                   ir_scalar_type(translator->module, old_type(translator, old_operands(translator)[0]))) >
          64)
    lower_fail(translator->lowering, "intrinsics are lowered only for integers of up to 64 bits");
  else if (intrinsic && intrinsic->lane)
    expand_lanes(translator, intrinsic, results);
  else if (intrinsic && intrinsic->call)
    intrinsic->call(translator, old_operands(translator), results, intrinsic->detail);
  else if (!intrinsic)
    split_lanes(translator, translate_plain_call(translator), results,
                lower_leaves(translator->lowering, type).count);
}
