#include "code_mutations.h"

#include "harness.h"
#include "ir/attributes.h"
#include "model/op_calls.h"

#include <math.h>

enum { MOST_OPERANDS = 24, MOST_ADDED = 64 };

typedef struct Mutator {
  Model *model;
  IrModule *module;
  OpDeclarations ops;
  IrFunction *function;
  IrBody *body;
  IrValue at; // the instruction to change, or to insert before
  Random random;
} Mutator;

static uint32_t below(Mutator *mutator, uint64_t limit) {
  return random_below(&mutator->random, limit);
}

#define PICK(mutator, array) ((array)[below(mutator, COUNT_OF(array))])

static IrInstruction *current(const Mutator *mutator) {
  return &mutator->body->instructions.items[mutator->at];
}

static IrValue *current_operands(const Mutator *mutator) {
  return mutator->body->operands.items + current(mutator)->first_operand;
}

static IrType type_of(const Mutator *mutator, IrValue value) {
  return ir_type_of(mutator->module, mutator->body, value);
}

// Each opcode and op that the function has is equally likely, however rare.
static void choose_instruction(Mutator *mutator) {
  uint32_t counts[IR_OPCODE_COUNT + OP_COUNT] = {}, kinds = 0;
  IrValue chosen[IR_OPCODE_COUNT + OP_COUNT] = {};
  const IrBody *body = mutator->body;
  for (IrValue value = body->blocks.items[0].first; value < body->instructions.count; value++) {
    Op op = op_of(mutator->module, body, ir_instruction(body, value));
    unsigned kind = op == OP_NONE ? ir_instruction(body, value)->opcode : IR_OPCODE_COUNT + (unsigned)op;
    if (!below(mutator, ++counts[kind]))
      chosen[kind] = value;
  }
  for (unsigned kind = 0; kind < COUNT_OF(counts); kind++)
    if (counts[kind] && !below(mutator, ++kinds))
      mutator->at = chosen[kind];
}

// A local of the type (or, given 0, of the kind) from the entry block or earlier in the current one; or 0.
static IrValue some_local(Mutator *mutator, IrType type, IrTypeKind kind) {
  const IrBody *body = mutator->body;
  IrValue block_start = body->blocks.items[ir_block_of(body, mutator->at)].first, chosen = 0;
  for (IrValue value = 1, count = 0; value < mutator->at; value++) {
    bool fits = type ? type_of(mutator, value) == type
                     : ir_type_kind(mutator->module, type_of(mutator, value)) == kind;
    if (fits && (value < body->blocks.items[0].end || value >= block_start) && !below(mutator, ++count))
      chosen = value;
  }
  return chosen;
}

static IrValue some_constant(Mutator *mutator, IrType type, IrValue old) {
  static const int64_t integers[] = {0,  0,  0,  1,  1,  2,  3,    4,    5,     7,        8,
                                     15, 16, -1, -8, -9, 32, 1024, 4096, 65536, INT32_MIN};
  static const double floats[] = {0, 1, -16, -16.5, 15.99, 16, INFINITY, -INFINITY, NAN};
  IrModule *module = mutator->module;
  const IrConstant *constant = ir_constant(module, old);
  if (constant->kind == IR_CONSTANT_INTEGER && below(mutator, 2))
    return ir_integer(module, type,
                      below(mutator, 2) ? constant->bits + below(mutator, 5) - 2
                                        : constant->bits ^ 1u << below(mutator, 18));
  bool is_expression = constant->kind == IR_CONSTANT_EXPRESSION;
  if ((is_expression || constant->kind == IR_CONSTANT_AGGREGATE) &&
      constant->operand_count <= MOST_OPERANDS) {
    IrValue elements[MOST_OPERANDS];
    memcpy(elements, constant->operands, constant->operand_count * sizeof *elements);
    IrValue *element = &elements[below(mutator, constant->operand_count)];
    IrType element_type = type_of(mutator, *element);
    *element =
        below(mutator, 6) ? some_constant(mutator, element_type, *element) : ir_undef(module, element_type);
    IrInstruction shape = {
        .opcode = constant->opcode, .flags = constant->flags, .type = type, .detail = constant->detail};
    return is_expression ? ir_expression(module, shape, elements, constant->operand_count)
                         : ir_aggregate(module, type, elements, constant->operand_count);
  }
  switch (ir_type_kind(module, type)) {
  case IR_TYPE_INTEGER: return ir_integer(module, type, (uint64_t)PICK(mutator, integers));
  case IR_TYPE_FLOAT: return ir_float(module, type, PICK(mutator, floats));
  default: return ir_null(module, type);
  }
}

static IrValue some_value(Mutator *mutator, IrType type, IrValue old) {
  uint32_t choice = below(mutator, 8);
  bool composite = ir_type_kind(mutator->module, type) > IR_TYPE_FLOAT && !ir_is_constant(old);
  IrValue local = choice < 2 || (composite && choice < 7) ? some_local(mutator, type, 0) : 0;
  return local ? local : choice > 5 ? ir_undef(mutator->module, type) : some_constant(mutator, type, old);
}

static IrType some_type(Mutator *mutator, unsigned depth) {
  IrModule *module = mutator->module;
  IrType scalar = IR_I1 + below(mutator, IR_DOUBLE - IR_I1 + 1),
         existing = below(mutator, module->types.count);
  switch (below(mutator, depth < 3 ? 14 : 1)) {
  case 1: return ir_integer_type(module, 2 + below(mutator, 40));
  case 2: return ir_vector_type(module, scalar, 1 + below(mutator, 5));
  case 3:
  case 4: return ir_array_type(module, some_type(mutator, depth + 1), UINT64_C(1) << below(mutator, 15));
  case 5: return ir_pointer_type(module, some_type(mutator, depth + 1), below(mutator, 2) * 3);
  case 6: return ir_struct_type(module, (IrType[]){some_type(mutator, depth + 1), scalar}, 2, false);
  case 7:
  case 8: return ir_is_composite(module, existing) && !ir_type(module, existing)->opaque ? existing : scalar;
  default: return scalar;
  }
}

// Inserts before the current instruction, or may give a constant expression. Names and locations stay where
// they were, which is harmless.
static IrValue insert(Mutator *mutator, IrInstruction instruction, const IrValue *operands, uint32_t count) {
  IrBody *body = mutator->body;
  bool can_be_constant = instruction.opcode == IR_GEP || ir_is_cast(instruction.opcode);
  for (uint32_t i = 0; i < count; i++)
    can_be_constant &= ir_is_constant(operands[i]);
  if (can_be_constant && ir_type_kind(mutator->module, instruction.type) == IR_TYPE_POINTER &&
      below(mutator, 2))
    return ir_expression(mutator->module, instruction, operands, count);
  IrValue at = mutator->at++;
  for (uint32_t i = 0; i < body->operands.count; i++)
    body->operands.items[i] += ir_is_local(body->operands.items[i]) && body->operands.items[i] >= at;
  for (uint32_t i = 0; i < body->blocks.count; i++) {
    body->blocks.items[i].first += body->blocks.items[i].first > at;
    body->blocks.items[i].end += body->blocks.items[i].end > at;
  }
  for (uint32_t i = 0; i < body->attachments.count; i++)
    body->attachments.items[i].instruction += body->attachments.items[i].instruction >= at;
  instruction.first_operand = body->operands.count;
  instruction.operand_count = count % (MOST_OPERANDS + 1) & 0x1F;
  memcpy(body->operands.items + body->operands.count, operands, count * sizeof *operands);
  body->operands.count += count;
  IrInstruction *place = body->instructions.items + at;
  memmove(place + 1, place, (body->instructions.count++ - at) * sizeof *place);
  *place = instruction;
  return at;
}

#define INSERT(mutator, name, result, more, ...)                                                             \
  insert(mutator, (IrInstruction){.opcode = (uint8_t)(name), .type = (result), .detail = (more)},            \
         (IrValue[]){__VA_ARGS__}, sizeof((IrValue[]){__VA_ARGS__}) / sizeof(IrValue))

static bool change_operand(Mutator *mutator) {
  uint32_t count = current(mutator)->operand_count, is_call = current(mutator)->opcode == IR_CALL;
  if (count <= 2 * is_call)
    return false;
  IrValue *operand = current_operands(mutator) + is_call + below(mutator, count - 2 * is_call),
          old = *operand;
  if (ir_tag(old) == IR_TAG_BLOCK)
    *operand = ir_tagged(IR_TAG_BLOCK, below(mutator, mutator->body->blocks.count));
  else if (ir_is_local(old) || ir_is_constant(old))
    *operand = some_value(mutator, type_of(mutator, old), old);
  return *operand != old;
}

static bool change_opcode(Mutator *mutator) {
  IrInstruction *instruction = current(mutator);
  Op op = op_of(mutator->module, mutator->body, instruction);
  if (op != OP_NONE)
    current_operands(mutator)[0] = below(mutator, 4)
                                       ? ir_i32(mutator->module, op + below(mutator, 17) - 8)
                                       : some_value(mutator, IR_I32, current_operands(mutator)[0]);
  else if (instruction->opcode >= IR_ADD && instruction->opcode <= IR_XOR)
    *instruction = (IrInstruction){(uint8_t)(IR_ADD + below(mutator, IR_XOR - IR_ADD + 1)),
                                   0,
                                   0,
                                   instruction->type,
                                   instruction->first_operand,
                                   2,
                                   0,
                                   0};
  else if (ir_is_terminator(instruction->opcode))
    *instruction = (IrInstruction){.opcode = below(mutator, 2) ? IR_UNREACHABLE : IR_RET, .type = IR_VOID};
  else if (instruction->opcode != IR_STORE)
    return false;
  else
    *instruction =
        (IrInstruction){.opcode = IR_FENCE, .flags = IR_SEQ_CST << IR_ORDERING_SHIFT, .type = IR_VOID};
  return true;
}

// Calls the function with the operands of `like` as far as their types fit.
static void insert_call(Mutator *mutator, const IrFunction *callee, IrValue opcode,
                        const IrInstruction *like) {
  const IrTypeInfo *type = ir_type(mutator->module, callee->symbol.type);
  IrValue operands[MOST_OPERANDS] = {opcode};
  uint32_t count = (uint32_t)MINIMUM(type->count, MOST_OPERANDS - 1);
  for (uint32_t i = opcode != 0; i < count; i++) {
    IrValue old = like->opcode == IR_CALL ? op_argument(mutator->body, like, i) : 0;
    operands[i] = type_of(mutator, old) == type->members[i] ? old : some_value(mutator, type->members[i], 0);
  }
  operands[count] = callee->symbol.value;
  IrValue call =
      insert(mutator, (IrInstruction){.opcode = IR_CALL, .type = type->element}, operands, count + 1);
  uint32_t member = below(mutator, 5);
  IrType member_type = ir_type_kind(mutator->module, type->element) == IR_TYPE_STRUCT
                           ? ir_member_type(mutator->module, type->element, member)
                           : 0;
  if (member_type && below(mutator, 2))
    INSERT(mutator, IR_EXTRACTVALUE, member_type, 0, call, ir_tagged(IR_TAG_LITERAL, member));
}

static bool add_op(Mutator *mutator) {
  IrInstruction like = *current(mutator);
  Op near = op_of(mutator->module, mutator->body, &like);
  Op op = (Op)(near != OP_NONE && below(mutator, 3) ? (near + below(mutator, 13) - 6) % OP_COUNT
                                                    : below(mutator, OP_COUNT));
  IrType overload = IR_VOID;
  for (unsigned tries = below(mutator, 8) ? 100 : 1;
       tries && !op_overload_is_legal(mutator->module, op, overload); tries--)
    overload = op_info(op)->overloads[0] ? some_type(mutator, 1) : IR_VOID;
  const IrFunction *callee = op_declare(&mutator->ops, op, overload);
  if (callee)
    insert_call(mutator, callee, ir_i32(mutator->module, op), &like);
  return callee;
}

static bool add_call(Mutator *mutator) {
  IrModule *module = mutator->module;
  IrInstruction like = *current(mutator);
  IrFunction *callee = like.opcode == IR_CALL ? ir_callee(module, mutator->body, &like) : mutator->function;
  if (!below(mutator, 3))
    callee = module->functions.items[below(mutator, module->functions.count)];
  else if (!below(mutator, 4))
    callee = ir_add_function(module, STRING("added"),
                             ir_function_type(module, IR_VOID, (IrType[]){some_type(mutator, 0)}, 1, false));
  if (callee)
    insert_call(mutator, callee, 0, &like);
  return callee;
}

static IrValue some_pointer(Mutator *mutator) {
  IrModule *module = mutator->module;
  IrValue local = some_local(mutator, 0, IR_TYPE_POINTER);
  if (local && below(mutator, 2))
    return local;
  if (module->globals.count && below(mutator, 2))
    return module->globals.items[below(mutator, module->globals.count)]->symbol.value;
  IrType type = some_type(mutator, 0);
  IrGlobal *global = below(mutator, 2) ? ir_add_global(module, STRING("added"), type,
                                                       below(mutator, 3) ? 3 : below(mutator, 7))
                                       : nullptr;
  if (!global)
    return INSERT(mutator, IR_ALLOCA, ir_pointer_type(module, type, 0), type, ir_i32(module, 1));
  global->initializer = ir_undef(module, type);
  global->symbol.linkage = below(mutator, 4) ? IR_INTERNAL : (uint8_t)(below(mutator, 2) * IR_PRIVATE);
  global->is_constant = !below(mutator, 6);
  return global->symbol.value;
}

static bool add_memory_access(Mutator *mutator) {
  IrModule *module = mutator->module;
  IrValue pointer = some_pointer(mutator);
  for (unsigned steps = 1 + below(mutator, 3); steps; steps--) {
    IrType type = type_of(mutator, pointer), pointee = ir_type(module, type)->element;
    uint32_t space = (uint32_t)ir_type(module, type)->count;
    bool is_struct = ir_type_kind(module, pointee) == IR_TYPE_STRUCT;
    IrValue index = is_struct ? ir_i32(module, 0) : some_value(mutator, IR_I32, 0),
            value = some_value(mutator, pointee, 0);
    switch (ir_is_composite(module, pointee) && below(mutator, 2) ? 0 : below(mutator, 9)) {
    case 0:
      if (ir_member_type(module, pointee, 0))
        pointer = INSERT(mutator, IR_GEP, ir_pointer_type(module, ir_member_type(module, pointee, 0), space),
                         pointee, pointer, ir_i32(module, 0), index);
      break;
    case 1: pointer = INSERT(mutator, IR_GEP, type, pointee, pointer, index); break;
    case 2:
      pointer =
          INSERT(mutator, IR_BITCAST, ir_pointer_type(module, some_type(mutator, 1), space), 0, pointer);
      break;
    case 3:
      pointer = INSERT(mutator, IR_ADDRSPACECAST,
                       ir_pointer_type(module, pointee, (space + 1 + below(mutator, 4)) % 5), 0, pointer);
      break;
    case 4:
      pointer = INSERT(mutator, IR_SELECT, type, 0, some_value(mutator, IR_I1, 0), pointer, pointer);
      break;
    case 5: INSERT(mutator, IR_LOAD, pointee, 0, pointer); break;
    case 6: INSERT(mutator, IR_STORE, IR_VOID, 0, pointer, value); break;
    default:
      if (ir_type_kind(module, pointee) == IR_TYPE_INTEGER)
        insert(mutator,
               (IrInstruction){
                   .opcode = IR_ATOMICRMW, .flags = IR_SEQ_CST << IR_ORDERING_SHIFT, .type = pointee},
               (IrValue[]){pointer, value}, 2);
    }
  }
  return true;
}

static bool add_operation(Mutator *mutator) {
  IrModule *module = mutator->module;
  IrType type = some_type(mutator, 2), other = some_type(mutator, 2);
  IrValue value = some_value(mutator, type, 0), second = some_value(mutator, type, 0),
          zero = ir_i32(module, 0);
  IrType member = ir_member_type(module, type, 0);
  if (ir_type_kind(module, type) == IR_TYPE_VECTOR && below(mutator, 2))
    INSERT(mutator, IR_INSERTELEMENT, type, 0, value, some_value(mutator, member, 0), zero);
  else if (ir_type_kind(module, type) == IR_TYPE_VECTOR)
    INSERT(mutator, IR_SHUFFLEVECTOR, type, 0, value, second,
           ir_null(module, ir_shaped_like(module, IR_I32, type)));
  else if (member)
    INSERT(mutator, IR_EXTRACTVALUE, member, 0, value, ir_tagged(IR_TAG_LITERAL, 0));
  else if (ir_type_kind(module, type) == IR_TYPE_INTEGER && below(mutator, 2))
    INSERT(mutator, IR_ADD + below(mutator, IR_XOR - IR_ADD + 1), type, 0, value, second);
  else if (ir_bit_width(module, type) == ir_bit_width(module, other))
    INSERT(mutator, IR_BITCAST, other, 0, value);
  else
    INSERT(mutator, IR_TRUNC + below(mutator, IR_BITCAST - IR_TRUNC), other, 0, value);
  return true;
}

static IrMetadata some_node(Mutator *mutator, unsigned depth) {
  static const char *const texts[] = {"llvm.loop.unroll.full", "llvm.loop.unroll.count",
                                      "llvm.loop.unroll.disable", "x"};
  IrModule *module = mutator->module;
  IrMetadata self = ir_md_reserve(module, 1), *operands = NEW(module->context, IrMetadata, 4);
  uint32_t count = 1 + below(mutator, 4);
  bool distinct = !below(mutator, 3);
  for (uint32_t i = 0; operands && i < count; i++) {
    uint32_t choice = below(mutator, depth < 2 && i < 2 ? 4 : 2);
    operands[i] = !i && distinct ? self
                  : choice > 1   ? some_node(mutator, depth + 1)
                  : choice && i < 2
                      ? ir_md_string(module, string_from(PICK(mutator, texts)))
                      : ir_md_integer(module, IR_I32, below(mutator, 2) ? 1 : below(mutator, 7));
  }
  ir_md_define(module, self,
               (IrMetadataNode){
                   .kind = IR_METADATA_TUPLE, .distinct = distinct, .count = count, .operands = operands});
  return self;
}

static bool add_metadata(Mutator *mutator) {
  static const char *const kinds[] = {
      "dx.precise", "dx.nonuniform", "dx.controlflow.hints", "llvm.loop", "tbaa", "noalias", "other"};
  IrValue places[] = {mutator->at, mutator->at, mutator->body->blocks.items[0].end - 1,
                      below(mutator, 4) ? mutator->at : 0};
  ir_attach(mutator->module->context, mutator->body, PICK(mutator, places),
            ir_metadata_kind(mutator->module, string_from(PICK(mutator, kinds))), some_node(mutator, 0));
  return true;
}

static bool change_symbol(Mutator *mutator) {
  static const char *const keys[] = {"fp32-denorm-mode", "waveops-include-helper-lanes", "other"},
                           *const texts[] = {"ftz", "", "other"};
  IrModule *module = mutator->module;
  IrFunction *function = module->functions.items[below(mutator, module->functions.count)];
  IrGlobal *global =
      module->globals.count ? module->globals.items[below(mutator, module->globals.count)] : nullptr;
  IrSymbol *symbol = global && below(mutator, 2) ? &global->symbol : &function->symbol;
  IrAttribute attribute = {.key = string_from(PICK(mutator, keys)),
                           .text = string_from(PICK(mutator, texts))};
  IrType type = below(mutator, module->types.count);
  switch (below(mutator, 5)) {
  case 0:
    function->attributes =
        ir_attribute_list(module, (IrAttributeSet[]){ir_attribute_set(module, &attribute, 1)}, 1);
    break;
  case 1:
    ir_rename_symbol(module, symbol, arena_format(&module->context->arena, "%.*s2", SHOW(symbol->name)));
    break;
  case 2:
    symbol->linkage =
        symbol->linkage == IR_EXTERNAL ? IR_INTERNAL : (uint8_t)(below(mutator, 2) * IR_PRIVATE);
    break;
  case 3:
    if (ir_type(module, type)->identified)
      ir_name_struct(module, type, below(mutator, 2) ? STRING("dx.other") : STRING("class.RWBuffer<other>"));
    return ir_type(module, type)->identified;
  default:
    if (global)
      global->is_constant = !global->is_constant;
    return global;
  }
  return true;
}

static bool change_version(Mutator *mutator) {
  Model *model = mutator->model;
  model->shader_model = VERSION(6, below(mutator, 10));
  model->dxil_version = shader_model_dxil_version(model->shader_model);
  model->validator_version = MAXIMUM(VERSION(1, below(mutator, 10)), model->dxil_version);
  return profile_exists((Profile){model->stage, model->shader_model}) && model_write(model);
}

static bool change_entry(Mutator *mutator) {
  Model *model = mutator->model;
  if (!model->entries.count)
    return false;
  ModelEntry *entry = &model->entries.items[below(mutator, model->entries.count)];
  switch (below(mutator, 4)) {
  case 0: entry->threads[below(mutator, 3)] = 1 + below(mutator, 4); break;
  case 1: entry->payload_size = below(mutator, 2) ? below(mutator, 20) : 16380 + below(mutator, 8); break;
  case 2:
    entry->node.launch = entry->stage == STAGE_NODE ? LAUNCH_BROADCASTING + below(mutator, 3) : 0;
    break;
  default: entry->stage = model_is_library(model) ? STAGE_RAY_GENERATION + below(mutator, 6) : entry->stage;
  }
  return model_write(model);
}

const char *mutate_code(Model *model, uint64_t seed) {
  static const struct {
    const char *name;
    bool (*apply)(Mutator *);
    unsigned weight;
  } mutations[] = {
      {"operand", change_operand, 10}, {"opcode", change_opcode, 2},     {"op", add_op, 8},
      {"call", add_call, 2},           {"memory", add_memory_access, 4}, {"operation", add_operation, 2},
      {"metadata", add_metadata, 2},   {"symbol", change_symbol, 2},     {"version", change_version, 2},
      {"entry", change_entry, 1}};
  IrModule *module = model->module;
  Mutator mutator = {
      model, module, {.module = module, .native_16_bit = !model_uses_min_precision(model)}, .random = {seed}};
  for (uint32_t i = 0, count = 0; i < module->functions.count; i++)
    if (ir_has_body(module->functions.items[i]) && !below(&mutator, ++count))
      mutator.function = module->functions.items[i];
  if (!mutator.function)
    return nullptr;
  mutator.body = &mutator.function->body;
  if (!VECTOR_RESERVE(module->context, &mutator.body->instructions, MOST_ADDED) ||
      !VECTOR_RESERVE(module->context, &mutator.body->operands, MOST_ADDED))
    return nullptr;
  mutator.body->names.count = mutator.body->use_orders.count = 0;
  choose_instruction(&mutator);
  size_t chosen = 0;
  for (unsigned i = 0, total = 0; i < COUNT_OF(mutations); i++)
    if (below(&mutator, total += mutations[i].weight) < mutations[i].weight)
      chosen = i;
  while (current(&mutator)->opcode == IR_PHI && mutations[chosen].apply != change_operand)
    mutator.at++;
  return mutations[chosen].apply(&mutator) && context_ok(module->context) ? mutations[chosen].name : nullptr;
}
