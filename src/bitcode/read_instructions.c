// The records of a function: instructions, decoded straight into the body, and their locations.
//
// An instruction's reader takes operands without looking for the record's end, which the stream's slack
// allows; one check afterwards finds a record that was too short. After an error every value is 0.
#include "bitcode/runs.h"

#include "ir/builder.h"

enum { PREDICATE_BITS = 15 }; // as many as LLVM keeps

typedef struct Decoder {
  Reader *reader;
  IrModule *module;
  const uint64_t *at, *end; // in the record
  IrValue *operands;        // of the instruction; there is room for one more than the record has
  uint32_t count;
  IrInstruction *shape; // in the body, just past its count
} Decoder;

static inline uint64_t take(Decoder *decoder) {
  return *decoder->at++;
}

static inline ptrdiff_t left(const Decoder *decoder) {
  return decoder->end - decoder->at;
}

// Whether the record has been read past its end, which explains any other fault; fails if so.
static bool fail_if_short(const Decoder *decoder) {
  Stream *stream = &decoder->reader->stream;
  return left(decoder) < 0 &&
         !stream_fail_count(stream, (uint32_t)(decoder->at - stream->operands), UINT32_MAX);
}

static COLD PRINTF_LIKE(2) bool fail(const Decoder *decoder, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!fail_if_short(decoder))
    stream_fail_list(&decoder->reader->stream, DXK_MALFORMED, format, arguments);
  va_end(arguments);
  return false;
}

static COLD bool fail_kind(const Decoder *decoder, const char *expected, IrType found) {
  return !fail_if_short(decoder) && bitcode_fail_kind(decoder->reader, expected, found);
}

static COLD bool fail_mismatch(const Decoder *decoder, const char *what, IrType expected, IrType found) {
  return !fail_if_short(decoder) && bitcode_fail_mismatch(decoder->reader, what, expected, found);
}

// Whether `least` to `most` operands are left; fails if not.
static bool expect_left(const Decoder *decoder, uint32_t least, uint32_t most) {
  Stream *stream = &decoder->reader->stream;
  uint32_t taken = (uint32_t)(decoder->at - stream->operands);
  return stream_expect(stream, taken + least, taken + most);
}

static IrType take_type(Decoder *decoder) {
  uint64_t number = take(decoder);
  if (UNLIKELY(left(decoder) < 0))
    return !fail_if_short(decoder);
  return bitcode_type(decoder->reader, number);
}

// Where a value implies the same, LLVM 3.7 takes a number that names no type for no statement.
static IrType take_optional_type(Decoder *decoder) {
  const Reader *reader = decoder->reader;
  if (reader->modern || (uint32_t)*decoder->at < reader->types.count)
    return take_type(decoder);
  take(decoder);
  return 0;
}

static void use_later_value(Decoder *decoder, uint32_t slot, uint32_t number, IrType type, bool wrapped) {
  Reader *reader = decoder->reader;
  IrBody *body = reader->body;
  ForwardUse use = {body->operands.count + slot, number, reader->stream.code, reader->stream.start, wrapped};
  decoder->operands[slot] = 0;
  if (VECTOR_PUSH(reader->context, &reader->forward_uses, use) &&
      VECTOR_PUSH(reader->context, &body->forwards, (IrForward){type}))
    decoder->operands[slot] = ir_tagged(IR_TAG_FORWARD, body->forwards.count - 1);
}

static void use_metadata(Decoder *decoder, uint32_t slot, uint32_t number) {
  Reader *reader = decoder->reader;
  if (number < reader->metadata.count && reader->metadata.items[number].local_type) {
    MetadataEntry local = reader->metadata.items[number];
    use_later_value(decoder, slot, local.id, local.local_type, true);
  } else {
    decoder->operands[slot] = ir_metadata_operand(decoder->module, bitcode_earlier_metadata(reader, number));
  }
}

static void use_unusual_value(Decoder *decoder, uint32_t slot, uint32_t number, IrType type) {
  Reader *reader = decoder->reader;
  decoder->operands[slot] = 0;
  if (fail_if_short(decoder))
    return;
  if (type == IR_METADATA)
    use_metadata(decoder, slot, number);
  else if (number >= reader->values.count)
    use_later_value(decoder, slot, number, type, false);
  else if (decoder->shape->opcode == IR_CALL)
    stream_fail(&reader->stream, "expected argument %" PRIu32 " of type %s, found %s", slot + 1,
                ir_type_text(decoder->module, type),
                ir_type_text(decoder->module, reader->values.items[number].type));
  else
    bitcode_fail_mismatch(reader, "an operand", type, reader->values.items[number].type);
}

static void use_value(Decoder *decoder, uint32_t slot, uint32_t number, IrType type) {
  const Reader *reader = decoder->reader;
  if (LIKELY(number < reader->values.count && reader->values.items[number].type == type))
    decoder->operands[slot] = reader->values.items[number].value;
  else
    use_unusual_value(decoder, slot, number, type);
}

static inline uint32_t value_number(const Reader *reader, uint64_t operand) {
  return LIKELY(reader->relative) ? reader->values.count - (uint32_t)operand : (uint32_t)operand;
}

// A value whose type is known.
static void take_value(Decoder *decoder, uint32_t slot, IrType type) {
  use_value(decoder, slot, value_number(decoder->reader, take(decoder)), type);
}

// A value whose type follows it if it is not defined yet. Gives the type.
static IrType take_typed(Decoder *decoder, uint32_t slot) {
  const Reader *reader = decoder->reader;
  uint32_t number = value_number(reader, take(decoder));
  if (LIKELY(number < reader->values.count)) {
    decoder->operands[slot] = reader->values.items[number].value;
    return reader->values.items[number].type;
  }
  IrType type = take_type(decoder);
  use_unusual_value(decoder, slot, number, type);
  return type;
}

static void take_block(Decoder *decoder, uint32_t slot) {
  uint32_t number = (uint32_t)take(decoder), count = decoder->reader->body->blocks.count;
  if (UNLIKELY(number >= count))
    fail(decoder, "expected one of %" PRIu32 " basic blocks, found number %" PRIu32, count, number);
  decoder->operands[slot] = ir_tagged(IR_TAG_BLOCK, number);
}

static inline bool made(Decoder *decoder, IrOpcode opcode, IrType type, uint32_t count) {
  decoder->shape->opcode = (uint8_t)opcode;
  decoder->shape->type = type;
  decoder->count = count;
  return true;
}

static bool is_float(const IrModule *module, IrType type) {
  return ir_type_kind(module, ir_scalar_type(module, type)) == IR_TYPE_FLOAT;
}

// Modern records of more kinds end in optional flags, which are math flags if the result is floating point.
static void take_modern_flags(Decoder *decoder, IrType type) {
  if (!decoder->reader->modern || left(decoder) <= 0)
    return;
  uint64_t flags = take(decoder);
  if (is_float(decoder->module, type))
    decoder->shape->flags = bitcode_math_flags(decoder->reader, flags);
}

static bool read_binary(Decoder *decoder) {
  IrType type = take_typed(decoder, 0);
  take_value(decoder, 1, type);
  uint64_t code = take(decoder);
  IrOpcode opcode = bitcode_binary_opcode(decoder->module, code, type);
  if (UNLIKELY(!opcode))
    return fail(decoder, "expected an operator on %s, found number %" PRIu64,
                ir_type_text(decoder->module, type), code);
  decoder->shape->flags = bitcode_binary_flags(decoder->reader, opcode, left(decoder) > 0 ? *decoder->at : 0);
  return made(decoder, opcode, type, 2);
}

static bool read_unary(Decoder *decoder, IrOpcode opcode) {
  IrType type = take_typed(decoder, 0);
  if (opcode == IR_FNEG && (take(decoder) || !is_float(decoder->module, type)))
    return fail_kind(decoder, "fneg of a floating-point value", type);
  take_modern_flags(decoder, type);
  return made(decoder, opcode, type, 1);
}

static bool read_cast(Decoder *decoder) {
  take_typed(decoder, 0);
  IrType type = take_type(decoder);
  uint64_t code = take(decoder);
  IrOpcode opcode = bitcode_cast_opcode(code);
  if (!opcode)
    return fail(decoder, "expected a cast that DXIL has, found number %" PRIu64, code);
  take_modern_flags(decoder, opcode == IR_FPTRUNC || opcode == IR_FPEXT ? type : IR_VOID);
  return expect_left(decoder, 0, 0) && made(decoder, opcode, type, 1);
}

bool bitcode_shape_comparison(Reader *reader, IrInstruction *shape, IrType type, uint64_t predicate) {
  bool floating = is_float(reader->module, type);
  predicate = low_bits(predicate, PREDICATE_BITS);
  if (floating ? predicate > IR_FCMP_TRUE : predicate < IR_ICMP_EQ || predicate > IR_ICMP_SLE)
    return stream_fail(&reader->stream, "expected a predicate for %s, found number %" PRIu64,
                       ir_type_text(reader->module, type), predicate);
  shape->opcode = floating ? IR_FCMP : IR_ICMP;
  shape->detail = (uint32_t)predicate;
  shape->type = type < IR_FIRST_FREE_TYPE ? IR_I1 : ir_shaped_like(reader->module, IR_I1, type);
  return true;
}

static bool read_comparison(Decoder *decoder) {
  Reader *reader = decoder->reader;
  IrType type = take_typed(decoder, 0);
  take_value(decoder, 1, type);
  uint64_t predicate = take(decoder);
  if (left(decoder) > 0 && is_float(decoder->module, type))
    decoder->shape->flags = bitcode_math_flags(reader, take(decoder));
  else
    take_modern_flags(decoder, type);
  decoder->count = 2;
  return expect_left(decoder, 0, 0) && bitcode_shape_comparison(reader, decoder->shape, type, predicate);
}

static bool read_select(Decoder *decoder, bool states_condition_type) {
  IrType type = take_typed(decoder, 1), condition = IR_I1;
  take_value(decoder, 2, type);
  if (states_condition_type)
    condition = take_typed(decoder, 0);
  else
    take_value(decoder, 0, IR_I1);
  if (ir_scalar_type(decoder->module, condition) != IR_I1)
    return fail_mismatch(decoder, "a condition", IR_I1, condition);
  take_modern_flags(decoder, type);
  return made(decoder, IR_SELECT, type, 3);
}

static bool read_phi(Decoder *decoder) {
  Reader *reader = decoder->reader;
  IrType type = take_type(decoder);
  uint32_t count = 0;
  for (; left(decoder) >= 2; count += 2) {
    uint64_t operand = take(decoder); // signed, as a phi often looks ahead
    use_value(decoder, count, value_number(reader, reader->relative ? signed_from_record(operand) : operand),
              type);
    take_block(decoder, count + 1);
  }
  take_modern_flags(decoder, type);
  return expect_left(decoder, 0, 0) && made(decoder, IR_PHI, type, count);
}

static bool read_vector_operation(Decoder *decoder, IrOpcode opcode) {
  IrModule *module = decoder->module;
  IrType vector = take_typed(decoder, 0), element = ir_scalar_type(module, vector);
  if (ir_type_kind(module, vector) != IR_TYPE_VECTOR)
    return fail_kind(decoder, "a vector", vector);
  if (opcode == IR_EXTRACTELEMENT) {
    take_typed(decoder, 1);
    return made(decoder, opcode, element, 2);
  }
  take_value(decoder, 1, opcode == IR_INSERTELEMENT ? element : vector);
  IrType last = take_typed(decoder, 2);
  if (opcode == IR_INSERTELEMENT)
    return made(decoder, opcode, vector, 3);
  if (ir_type_kind(module, last) != IR_TYPE_VECTOR)
    return fail_kind(decoder, "a vector as the mask", last);
  return made(decoder, opcode, ir_shaped_like(module, element, last), 3);
}

// Takes the rest of the record as indices into `type`, and gives the type that they reach, or 0.
static IrType take_indices(Decoder *decoder, IrType type, uint32_t slot) {
  do {
    const IrTypeInfo *info = ir_type(decoder->module, type);
    uint64_t index = take(decoder);
    if (UNLIKELY(info->kind != IR_TYPE_STRUCT && info->kind != IR_TYPE_ARRAY))
      return fail_kind(decoder, "a struct or an array to index", type);
    if (UNLIKELY(index >= info->count || index > IR_LARGEST_INDEX))
      return fail(decoder, "expected an index into %s, found %" PRIu64, ir_type_text(decoder->module, type),
                  index);
    type = info->kind == IR_TYPE_STRUCT ? info->members[index] : info->element;
    decoder->operands[slot++] = ir_tagged(IR_TAG_LITERAL, (uint32_t)index);
  } while (left(decoder) > 0);
  decoder->count = slot;
  return type;
}

static bool read_extract_value(Decoder *decoder) {
  IrType type = take_indices(decoder, take_typed(decoder, 0), 1);
  return made(decoder, IR_EXTRACTVALUE, type, decoder->count);
}

static bool read_insert_value(Decoder *decoder) {
  IrType aggregate = take_typed(decoder, 0), element = take_typed(decoder, 1);
  IrType member = take_indices(decoder, aggregate, 2);
  if (member != element)
    return fail_mismatch(decoder, "an element", member, element);
  return made(decoder, IR_INSERTVALUE, aggregate, decoder->count);
}

bool bitcode_shape_gep(Reader *reader, IrInstruction *shape, const IrValue *operands, uint32_t count) {
  IrModule *module = reader->module;
  IrType base = ir_type_of(module, reader->body, operands[0]);
  const IrTypeInfo *pointer = ir_type(module, ir_scalar_type(module, base));
  if (pointer->kind != IR_TYPE_POINTER)
    return bitcode_fail_kind(reader, "a pointer to index", base);
  if (!shape->detail)
    shape->detail = pointer->element;
  if (pointer->element && pointer->element != shape->detail)
    return bitcode_fail_mismatch(reader, "a pointer to an element", shape->detail, pointer->element);
  shape->type = ir_gep_type(module, reader->body, shape->detail, operands, count);
  return shape->type || stream_fail(&reader->stream, "expected indices that lead into %s, found others",
                                    ir_type_text(module, shape->detail));
}

static bool read_gep(Decoder *decoder, uint32_t code) {
  Reader *reader = decoder->reader;
  bool in_bounds = code == CODE_OLD_IN_BOUNDS_GEP;
  if (code == CODE_GEP) {
    in_bounds = take(decoder) & (reader->modern ? 1 : UINT64_MAX);
    decoder->shape->detail = take_optional_type(decoder);
  }
  decoder->shape->opcode = IR_GEP;
  decoder->shape->flags = in_bounds ? IR_IN_BOUNDS : 0;
  do
    take_typed(decoder, decoder->count++);
  while (left(decoder) > 0);
  return !fail_if_short(decoder) && context_ok(reader->context) &&
         bitcode_shape_gep(reader, decoder->shape, decoder->operands, decoder->count);
}

static bool set_alignment(Decoder *decoder, uint64_t operand) {
  decoder->shape->alignment = (uint8_t)operand;
  return bitcode_check_alignment(decoder->reader, operand);
}

static bool read_alloca(Decoder *decoder) {
  Reader *reader = decoder->reader;
  if (!expect_left(decoder, 4, reader->modern ? 5 : 4))
    return false;
  IrType type = take_type(decoder), count_type = take_optional_type(decoder);
  uint32_t count = (uint32_t)take(decoder);
  use_value(decoder, 0, count,
            count_type || count >= reader->values.count ? count_type : reader->values.items[count].type);
  uint64_t flags = take(decoder), space = left(decoder) ? take(decoder) : 0;
  if (!(flags & ALLOCA_STATES_TYPE)) {
    const IrTypeInfo *pointer = ir_type(decoder->module, type);
    if (pointer->kind != IR_TYPE_POINTER || !pointer->element)
      return fail_kind(decoder, "a pointer as the type of an alloca", type);
    type = pointer->element;
  }
  decoder->shape->detail = type;
  decoder->shape->flags = flags & ALLOCA_IN_ALLOCA ? IR_IN_ALLOCA : 0;
  return set_alignment(decoder, flags & ~(uint64_t)(ALLOCA_IN_ALLOCA | ALLOCA_STATES_TYPE)) &&
         made(decoder, IR_ALLOCA, ir_pointer_to(decoder->module, type, (uint32_t)space), 1);
}

// The type that is accessed through `pointer`: `stated`, or if that is 0, the pointee. Gives 0 after failing.
static IrType accessed_type(Decoder *decoder, IrType pointer, IrType stated) {
  const IrTypeInfo *info = ir_type(decoder->module, pointer);
  if (info->kind != IR_TYPE_POINTER)
    return fail_kind(decoder, "a pointer", pointer);
  if (stated && info->element && stated != info->element)
    return fail_mismatch(decoder, "a pointer to a value", stated, info->element);
  IrType type = stated ? stated : info->element;
  if (type <= IR_METADATA || ir_type_kind(decoder->module, type) == IR_TYPE_FUNCTION)
    return fail_kind(decoder, "a type that can be loaded and stored", type);
  return type;
}

// The value that follows a pointer, with its type in newer records. Gives the type.
static IrType take_stored(Decoder *decoder, IrType pointer, bool states_type) {
  if (states_type)
    return accessed_type(decoder, pointer, take_typed(decoder, 1));
  IrType type = accessed_type(decoder, pointer, 0);
  take_value(decoder, 1, type);
  return type;
}

static void take_flag(Decoder *decoder, uint16_t flag) {
  if (take(decoder))
    decoder->shape->flags |= flag;
}

static IrOrdering decode_ordering(uint64_t operand) {
  return (IrOrdering)MINIMUM((uint32_t)operand, IR_SEQ_CST);
}

#define ORDERING_BIT(name) (1U << IR_##name)

// Takes an ordering, which must be atomic and not among `refused`, and a scope.
static bool take_ordering(Decoder *decoder, unsigned refused) {
  IrOrdering ordering = decode_ordering(take(decoder));
  if (ordering == IR_NOT_ATOMIC || refused >> ordering & 1)
    return fail(decoder, "expected an ordering that the instruction allows, found %s",
                ordering ? ir_ordering_name(ordering) : "none");
  decoder->shape->flags |= (uint16_t)(ordering << IR_ORDERING_SHIFT);
  if ((uint32_t)take(decoder) == SCOPE_SINGLE_THREAD)
    decoder->shape->flags |= IR_SINGLE_THREAD;
  return true;
}

// What ends a load or a store. `refused` is 0 unless it is atomic.
static bool take_access(Decoder *decoder, unsigned refused) {
  if (!expect_left(decoder, refused ? 4 : 2, refused ? 4 : 2) || !set_alignment(decoder, take(decoder)))
    return false;
  take_flag(decoder, IR_VOLATILE);
  if (refused && !decoder->shape->alignment)
    return fail(decoder, "expected an alignment for an atomic access, found none");
  return !refused || take_ordering(decoder, refused | ORDERING_BIT(ACQ_REL));
}

static bool read_load(Decoder *decoder, bool atomic) {
  IrType pointer = take_typed(decoder, 0);
  IrType type =
      accessed_type(decoder, pointer, left(decoder) > (atomic ? 4 : 2) ? take_optional_type(decoder) : 0);
  return take_access(decoder, atomic ? ORDERING_BIT(RELEASE) : 0) && made(decoder, IR_LOAD, type, 1);
}

static bool read_store(Decoder *decoder, bool states_type, bool atomic) {
  take_stored(decoder, take_typed(decoder, 0), states_type);
  return take_access(decoder, atomic ? ORDERING_BIT(ACQUIRE) : 0) && made(decoder, IR_STORE, IR_VOID, 2);
}

// Modern atomics end in an alignment.
static bool take_atomic_end(Decoder *decoder) {
  return expect_left(decoder, 0, decoder->reader->modern) &&
         (!left(decoder) || set_alignment(decoder, take(decoder)));
}

static bool read_compare_exchange(Decoder *decoder, bool states_type) {
  IrType members[] = {take_stored(decoder, take_typed(decoder, 0), states_type), IR_I1};
  take_value(decoder, 2, members[0]);
  take_flag(decoder, IR_VOLATILE);
  if (!take_ordering(decoder, ORDERING_BIT(UNORDERED)))
    return false;
  decoder->shape->detail = decode_ordering(take(decoder));
  take_flag(decoder, IR_WEAK);
  return take_atomic_end(decoder) &&
         made(decoder, IR_CMPXCHG, ir_struct_type(decoder->module, members, 2, false), 3);
}

static bool read_atomic_operation(Decoder *decoder, bool states_type) {
  IrType type = take_stored(decoder, take_typed(decoder, 0), states_type);
  uint32_t operation = (uint32_t)take(decoder);
  if (operation >= (decoder->reader->modern ? IR_ATOMIC_COUNT : IR_ATOMIC_FADD))
    return fail(decoder, "expected an atomic operation that DXIL has, found number %" PRIu32, operation);
  decoder->shape->detail = operation;
  take_flag(decoder, IR_VOLATILE);
  return take_ordering(decoder, ORDERING_BIT(UNORDERED)) && take_atomic_end(decoder) &&
         made(decoder, IR_ATOMICRMW, type, 2);
}

static bool read_fence(Decoder *decoder) {
  return expect_left(decoder, 2, 2) &&
         take_ordering(decoder, ORDERING_BIT(UNORDERED) | ORDERING_BIT(MONOTONIC)) &&
         made(decoder, IR_FENCE, IR_VOID, 0);
}

// The record has the callee before the arguments. It goes into slot 0, and is moved once they are counted.
static const IrTypeInfo *take_callee(Decoder *decoder, bool states_type) {
  IrModule *module = decoder->module;
  IrType stated = states_type ? take_type(decoder) : 0, callee = take_typed(decoder, 0);
  const IrTypeInfo *pointer = ir_type(module, callee);
  IrType type = pointer->element;
  if (UNLIKELY(decoder->reader->modern)) {
    const IrFunction *function = ir_as_function(module, decoder->operands[0]);
    if (!function)
      return stream_unsupported(&decoder->reader->stream, "DXIL has no indirect calls"), nullptr;
    type = function->symbol.type;
  }
  if (UNLIKELY(pointer->kind != IR_TYPE_POINTER || ir_type_kind(module, type) != IR_TYPE_FUNCTION))
    return fail_kind(decoder, "a pointer to a function to call", callee), nullptr;
  if (UNLIKELY(states_type && stated != type))
    return fail_mismatch(decoder, "a callee", stated, type), nullptr;
  return ir_type(module, type);
}

static bool read_call(Decoder *decoder) {
  Reader *reader = decoder->reader;
  decoder->shape->opcode = IR_CALL;
  decoder->shape->detail = bitcode_attribute_list(reader, take(decoder));
  uint32_t markers = (uint32_t)take(decoder);
  decoder->shape->convention = markers >> 1 & 0x3FF;
  decoder->shape->flags = markers & CALL_MUST_TAIL ? IR_MUST_TAIL : markers & CALL_TAIL ? IR_TAIL : 0;
  if (UNLIKELY(markers & CALL_HAS_MATH_FLAGS && reader->modern))
    decoder->shape->flags |= bitcode_math_flags(reader, take(decoder));
  const IrTypeInfo *type = take_callee(decoder, markers & CALL_STATES_TYPE);
  if (UNLIKELY(!type || !expect_left(decoder, (uint32_t)type->count,
                                     type->variadic ? DXK_MOST_TABLE_SIZE : (uint32_t)type->count)))
    return false;
  IrValue callee = decoder->operands[0];
  uint32_t count = 0;
  for (; count < type->count; count++) {
    if (UNLIKELY(type->members[count] == IR_LABEL))
      take_block(decoder, count);
    else
      take_value(decoder, count, type->members[count]);
  }
  while (UNLIKELY(left(decoder) > 0))
    take_typed(decoder, count++);
  decoder->operands[count] = callee;
  if (UNLIKELY(ir_tag(callee) == IR_TAG_FORWARD))
    reader->forward_uses.items[ir_index(callee)].operand += count;
  return made(decoder, IR_CALL, type->element, count + 1);
}

static bool read_return(Decoder *decoder) {
  uint32_t count = left(decoder) != 0;
  if (count)
    take_typed(decoder, 0);
  return expect_left(decoder, 0, 0) && made(decoder, IR_RET, IR_VOID, count);
}

static bool read_branch(Decoder *decoder) {
  if (left(decoder) <= 1) {
    take_block(decoder, 0);
    return made(decoder, IR_BR, IR_VOID, 1);
  }
  take_block(decoder, 1);
  take_block(decoder, 2);
  take_value(decoder, 0, IR_I1);
  return expect_left(decoder, 0, 0) && made(decoder, IR_BR, IR_VOID, 3);
}

static bool read_switch(Decoder *decoder) {
  IrType type = take_type(decoder);
  take_value(decoder, 0, type);
  take_block(decoder, 1);
  uint32_t count = 2;
  for (; left(decoder) > 0; count += 2) {
    use_value(decoder, count, (uint32_t)take(decoder), type);
    if (ir_constant(decoder->module, decoder->operands[count])->kind != IR_CONSTANT_INTEGER)
      return fail(decoder, "expected an integer constant for case %" PRIu32 ", found another value",
                  count / 2);
    take_block(decoder, count + 1);
  }
  return made(decoder, IR_SWITCH, IR_VOID, count);
}

static bool decode(Decoder *decoder, uint32_t code) {
  switch (decoder->reader->modern || code < CODE_OPERAND_BUNDLE ? code : 0) {
  case CODE_CALL: return read_call(decoder);
  case CODE_BINARY: return read_binary(decoder);
  case CODE_EXTRACTVALUE: return read_extract_value(decoder);
  case CODE_CAST: return read_cast(decoder);
  case CODE_COMPARE:
  case CODE_OLD_COMPARE: return read_comparison(decoder);
  case CODE_SELECT:
  case CODE_OLD_SELECT: return read_select(decoder, code == CODE_SELECT);
  case CODE_PHI: return read_phi(decoder);
  case CODE_UNARY: return read_unary(decoder, IR_FNEG);
  case CODE_FREEZE: return read_unary(decoder, IR_FREEZE);
  case CODE_EXTRACTELEMENT: return read_vector_operation(decoder, IR_EXTRACTELEMENT);
  case CODE_INSERTELEMENT: return read_vector_operation(decoder, IR_INSERTELEMENT);
  case CODE_SHUFFLEVECTOR: return read_vector_operation(decoder, IR_SHUFFLEVECTOR);
  case CODE_INSERTVALUE: return read_insert_value(decoder);
  case CODE_GEP:
  case CODE_OLD_GEP:
  case CODE_OLD_IN_BOUNDS_GEP: return read_gep(decoder, code);
  case CODE_ALLOCA: return read_alloca(decoder);
  case CODE_LOAD:
  case CODE_ATOMIC_LOAD: return read_load(decoder, code == CODE_ATOMIC_LOAD);
  case CODE_STORE:
  case CODE_OLD_STORE: return read_store(decoder, code == CODE_STORE, false);
  case CODE_ATOMIC_STORE:
  case CODE_OLD_ATOMIC_STORE: return read_store(decoder, code == CODE_ATOMIC_STORE, true);
  case CODE_CMPXCHG:
  case CODE_OLD_CMPXCHG: return read_compare_exchange(decoder, code == CODE_CMPXCHG);
  case CODE_ATOMICRMW:
  case CODE_TYPED_ATOMICRMW: return read_atomic_operation(decoder, code == CODE_TYPED_ATOMICRMW);
  case CODE_FENCE: return read_fence(decoder);
  case CODE_RET: return read_return(decoder);
  case CODE_BR: return read_branch(decoder);
  case CODE_SWITCH: return read_switch(decoder);
  case CODE_UNREACHABLE: return made(decoder, IR_UNREACHABLE, IR_VOID, 0);
  default: return fail(decoder, "expected an instruction that DXIL can hold, found another record");
  }
}

static bool read_instruction(Reader *reader) {
  Context *context = reader->context;
  Stream *stream = &reader->stream;
  IrBody *body = reader->body;
  if (UNLIKELY(reader->ended_blocks == body->blocks.count))
    return stream_fail(stream,
                       "expected the end of the function after its %" PRIu32 " basic blocks, found more",
                       body->blocks.count);
  if (!WITHIN_LIMIT(context, OPERANDS, stream->count) ||
      !VECTOR_RESERVE(context, &body->operands, stream->count + STREAM_SLACK) ||
      !VECTOR_RESERVE(context, &body->instructions, 1))
    return false;
  Decoder decoder = {reader,
                     reader->module,
                     stream->operands,
                     stream->operands + stream->count,
                     body->operands.items + body->operands.count,
                     0,
                     &body->instructions.items[body->instructions.count]};
  *decoder.shape = (IrInstruction){.first_operand = body->operands.count};
  bool read = decode(&decoder, stream->code);
  if (UNLIKELY(!read || left(&decoder) < 0))
    return read && !fail_if_short(&decoder);
  IrValue value = body->instructions.count++;
  decoder.shape->operand_count = decoder.count & DXK_MOST_OPERANDS;
  body->operands.count += decoder.count;
  if (ir_is_terminator(decoder.shape->opcode)) {
    uint32_t block = reader->ended_blocks++;
    body->blocks.items[block] =
        (IrBlock){block ? body->blocks.items[block - 1].end : reader->first_instruction, value + 1};
  }
  return decoder.shape->type == IR_VOID || bitcode_add_value(reader, value, decoder.shape->type);
}

static bool declare_blocks(Reader *reader) {
  Stream *stream = &reader->stream;
  uint64_t count = stream_optional(stream, 0);
  if (reader->body->blocks.count)
    return stream_fail(stream, "expected the basic blocks to be declared once, found a second time");
  if (!count || count > stream_bits_left(stream) / 2)
    return stream_fail(stream, "expected a number of basic blocks that the function can hold, found %" PRIu64,
                       count);
  return VECTOR_RESIZE(reader->context, &reader->body->blocks, count);
}

static bool locate_last_instruction(Reader *reader) {
  IrBody *body = reader->body;
  if (body->instructions.count == reader->first_instruction)
    return stream_fail(&reader->stream, "expected an instruction before its location, found none");
  if (reader->stream.code == CODE_LOCATION && !bitcode_read_location(reader))
    return false;
  ir_set_location(reader->context, body, body->instructions.count - 1, reader->last_location);
  return true;
}

// Operand bundles and the records of variables' values have no place in the IR.
static bool is_dropped(uint32_t code) {
  return code == CODE_OPERAND_BUNDLE || (code >= CODE_FIRST_DEBUG_RECORD && code <= CODE_LAST_DEBUG_RECORD);
}

Entry bitcode_read_instructions(Reader *reader, unsigned type_width) {
  Stream *stream = &reader->stream;

  for (;;) {
    if (type_width && reader->ended_blocks < reader->body->blocks.count)
      bitcode_run_instructions(reader, type_width);
    Entry entry = stream_next(stream);
    if (entry != AT_RECORD)
      return entry;
    if (stream->code == CODE_LOCATION || stream->code == CODE_SAME_LOCATION)
      locate_last_instruction(reader);
    else if (stream->code == CODE_DECLARE_BLOCKS)
      declare_blocks(reader);
    else if (!reader->modern || !is_dropped(stream->code))
      read_instruction(reader);
  }
}
