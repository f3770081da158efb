// Groupshared, local and constant memory: objects, pointers into them, loads, stores and atomics.
//
// The first two inputs of each step here are a pointer: an object and an offset in words.
#include "exec/arithmetic.h"
#include "exec/combine.h"
#include "text/print.h"

static COLD void report_out_of_bounds(const Wave *wave, const Step *step, uint32_t lane,
                                      const Object *object) {
  static const char *const spaces[] = {"groupshared", "constant", "local"};
  if (!object->value) {
    exec_fault(wave, step, lane, DXK_INVALID, "goes through a null or undefined pointer");
    return;
  }
  TextExcerpts excerpts = {.module = wave->machine->model->module};
  String name = text_operand(&excerpts, object->function, object->value);
  exec_fault(wave, step, lane, DXK_INVALID,
             "is out of bounds at word %d of the %s variable %.*s, which has %u",
             (int32_t)step_input(wave, step, 1)[lane], spaces[object->space], SHOW(name), object->size);
}

// Where a lane's first word is and how far apart its words are; `first` is NULL after a fault.
typedef struct Cells {
  uint32_t *first;
  size_t stride;
} Cells;

static Cells locate(Wave *wave, const Step *step, uint32_t lane, uint32_t count) {
  const Machine *machine = wave->machine;
  uint32_t index = step_input(wave, step, 0)[lane], offset = step_input(wave, step, 1)[lane];
  const Object *object = &machine->objects.items[index < machine->objects.count ? index : 0];
  if ((uint64_t)offset + count > object->size) {
    report_out_of_bounds(wave, step, lane, object);
    return (Cells){nullptr, 0};
  }
  size_t word = (size_t)object->first + offset;
  return object->space == OBJECT_LOCAL ? (Cells){wave->locals + word * wave->width + lane, wave->width}
                                       : (Cells){machine->shared + word, 1};
}

static const Step *load_anything(Wave *wave, const Step *step) {
  EACH_ACTIVE_LANE(lane, wave) {
    Cells cells = locate(wave, step, lane, step->out_count);
    if (!cells.first)
      return nullptr;
    for (uint32_t i = 0; i < step->out_count; i++)
      step_output(wave, step, i)[lane] = cells.first[i * cells.stride];
  }
  return step + 1;
}

static const Step *store_anything(Wave *wave, const Step *step) {
  EACH_ACTIVE_LANE(lane, wave) {
    Cells cells = locate(wave, step, lane, step->in_count - 2);
    if (!cells.first)
      return nullptr;
    for (uint32_t i = 2; i < step->in_count; i++)
      cells.first[(i - 2) * cells.stride] = step_input(wave, step, i)[lane];
  }
  return step + 1;
}

// The steps below move one word of an object that is known: `detail` is its first word, `other` its size.

// Stores the offsets, with 0 for inactive lanes, and returns whether all are inside the object.
static bool check_offsets(const Wave *wave, const Step *step, uint32_t *restrict offsets) {
  const uint32_t *given = step_input(wave, step, 1);
  uint32_t last = step->other - 1, signs = 0;
  EACH_LANE(lane, wave->width) {
    uint32_t offset = offsets[lane] = given[lane] & wave->active[lane];
    signs |= offset | (last - offset);
  }
  return signs >> 31 == 0;
}

// Neighbouring threads mostly use neighbouring words or the same one, and a batch of such moves at once.
static bool is_run(const uint32_t *offsets, uint32_t stride) {
  uint32_t strays = 0;
  for (uint32_t i = 0; i < LANE_BATCH; i++)
    strays |= offsets[i] ^ (offsets[0] + i * stride);
  return !strays;
}

static VECTORISED const Step *load_shared(Wave *wave, const Step *step) {
  const uint32_t *words = wave->machine->shared + step->detail, *offsets = step_input(wave, step, 1);
  uint32_t *out = step_output(wave, step, 0);
  const size_t size = step->other, width = wave->width;
  for (size_t first = 0; first < width; first += LANE_BATCH) {
    size_t offset = offsets[first];
    if (offsets[first + 1] != offset && (uint64_t)offset + LANE_BATCH <= size && is_run(offsets + first, 1)) {
      lanes_move(out + first, words + offset, wave->active + first, LANE_BATCH);
    } else if (offset < size && is_run(offsets + first, 0)) {
      for (uint32_t i = 0, word = words[offset]; i < LANE_BATCH; i++)
        out[first + i] = word;
    } else {
      for (size_t lane = first; lane < first + LANE_BATCH; lane++) {
        offset = offsets[lane] & wave->active[lane];
        if (offset >= size)
          return load_anything(wave, step);
        out[lane] = words[offset];
      }
    }
  }
  return step + 1;
}

static VECTORISED const Step *store_shared(Wave *wave, const Step *step) {
  const uint32_t *offsets = step_input(wave, step, 1), *values = step_input(wave, step, 2);
  uint32_t *words = wave->machine->shared + step->detail;
  const size_t size = step->other, width = wave->width;
  for (size_t first = 0; first < width; first += LANE_BATCH) {
    if ((uint64_t)offsets[first] + LANE_BATCH <= size && is_run(offsets + first, 1)) {
      lanes_move(words + offsets[first], values + first, wave->active + first, LANE_BATCH);
      continue;
    }
    for (size_t lane = first; lane < first + LANE_BATCH; lane++) {
      if (wave->active[lane] && offsets[lane] >= size)
        return store_anything(wave, step);
      if (wave->active[lane])
        words[offsets[lane]] = values[lane];
    }
  }
  return step + 1;
}

static VECTORISED const Step *load_local(Wave *wave, const Step *step) {
  uint32_t offsets[LARGEST_WAVE], *out = step_output(wave, step, 0);
  if (!check_offsets(wave, step, offsets))
    return load_anything(wave, step);
  const uint32_t *words = wave->locals + step->detail * wave->width;
  EACH_LANE(lane, wave->width) {
    out[lane] = words[offsets[lane] * wave->width + lane];
  }
  return step + 1;
}

static VECTORISED const Step *store_local(Wave *wave, const Step *step) {
  uint32_t offsets[LARGEST_WAVE], *words = wave->locals + step->detail * wave->width;
  if (!check_offsets(wave, step, offsets))
    return store_anything(wave, step);
  const uint32_t *values = step_input(wave, step, 2);
  EACH_LANE(lane, wave->width) {
    if (wave->active[lane])
      words[offsets[lane] * wave->width + lane] = values[lane];
  }
  return step + 1;
}

// After the pointer come a value and a comparand. `detail` is the Combination and `other` the width.
static const Step *update_atomically(Wave *wave, const Step *step) {
  bool is_wide = step->other > 32;
  EACH_ACTIVE_LANE(lane, wave) {
    Cells cells = locate(wave, step, lane, 1 + is_wide);
    if (!cells.first)
      return nullptr;
    uint64_t old = cells.first[0] | (is_wide ? (uint64_t)cells.first[cells.stride] << 32 : 0);
    uint64_t updated = exec_combine(step->detail, step->other, old, step_wide_input(wave, step, 2, lane),
                                    step_wide_input(wave, step, 4, lane));
    cells.first[0] = (uint32_t)updated;
    if (is_wide)
      cells.first[cells.stride] = (uint32_t)(updated >> 32);
    step_set_wide_output(wave, step, lane, old);
  }
  return step + 1;
}

// It saturates, so that an index far out of bounds cannot wrap around into the object.
static uint32_t advanced(uint32_t offset, int64_t index, uint32_t stride) {
  int64_t sum = (int32_t)offset + MAXIMUM(MINIMUM(index, INT32_MAX), INT32_MIN) * stride;
  return (uint32_t)MAXIMUM(MINIMUM(sum, INT32_MAX), INT32_MIN);
}

// Takes an offset and an index of `other` bits. `detail` is the stride.
static const Step *advance(Wave *wave, const Step *step) {
  EACH_LANE(lane, wave->width) {
    int64_t index = sign_extend(step_wide_input(wave, step, 1, lane), step->other);
    step_output(wave, step, 0)[lane] = advanced(step_input(wave, step, 0)[lane], index, step->detail);
  }
  return step + 1;
}

static Register add_index(Decoder *decoder, Register offset, Scalar index, uint32_t width, uint32_t stride) {
  uint32_t base, low, high;
  bool is_constant =
      decoder_is_constant(decoder, index.low, &low) && decoder_is_constant(decoder, index.high, &high);
  if (is_constant && !low && !high)
    return offset;
  if (is_constant && decoder_is_constant(decoder, offset, &base))
    return decoder_constant(decoder, advanced(base, sign_extend(low | (uint64_t)high << 32, width), stride));
  if (offset == ZERO && stride == 1 && width == 32)
    return index.low;
  return word_at(decoder_step(decoder, advance, WORDS(offset, index.low, index.high), 1, stride, width), 0);
}

// The offset that a getelementptr, instruction or constant, arrives at.
static Register element_offset(Decoder *decoder, IrType type, const IrValue *operands, uint32_t count) {
  const IrModule *module = decoder->module;
  Register offset = word_at(decoder_words(decoder, operands[0]), 1);
  for (uint32_t i = 1; i < count; i++) {
    uint32_t width = ir_bit_width(module, ir_type_of(module, decoder->frame->body, operands[i]));
    uint64_t member = 0;
    if (!width) {
      decoder_fail(decoder, DXK_UNSUPPORTED, "cannot run a getelementptr of vectors");
    } else if (i > 1 && ir_type_kind(module, type) == IR_TYPE_STRUCT) {
      ir_as_integer(module, operands[i], &member);
      Scalar words = {decoder_constant(decoder, (uint32_t)decoder_offset_of(decoder, type, member)), ZERO};
      offset = add_index(decoder, offset, words, 32, 1);
      type = ir_member_type(module, type, member);
    } else {
      type = i > 1 ? ir_member_type(module, type, 0) : type;
      offset = add_index(decoder, offset, words_as_scalar(decoder_words(decoder, operands[i])), width,
                         decoder_size_of(decoder, type));
    }
  }
  return offset;
}

// Returns the register that names it.
static Register add_object(Decoder *decoder, Object object, uint64_t size) {
  Machine *machine = decoder->machine;
  uint32_t *used = object.space == OBJECT_LOCAL ? &machine->local_words : &machine->shared_words;
  if (!WITHIN_LIMIT(decoder->context, AGGREGATE_LEAVES, *used + size))
    return ZERO;
  object.first = *used;
  object.size = (uint32_t)size;
  *used += object.size;
  return VECTOR_PUSH(decoder->context, &machine->objects, object)
             ? decoder_constant(decoder, machine->objects.count - 1)
             : ZERO;
}

static Register add_global(Decoder *decoder, const IrGlobal *global) {
  Object object = {.space = global->address_space == ADDRESS_SPACE_GROUP_SHARED ? OBJECT_GROUP_SHARED
                            : global->is_constant                               ? OBJECT_CONSTANT
                                                                                : OBJECT_LOCAL,
                   .value = global->symbol.value};
  uint32_t size = decoder_size_of(decoder, global->symbol.type);
  Words words = global->initializer ? decoder_words(decoder, global->initializer) : NO_WORDS;
  uint32_t *initial = words.count ? NEW(decoder->context, uint32_t, size) : nullptr;
  for (uint32_t i = 0; initial && i < size; i++)
    decoder_is_constant(decoder, word_at(words, i), &initial[i]);
  object.initial = initial;
  return add_object(decoder, object, size);
}

void exec_constant_pointer(Decoder *decoder, IrValue value, Words pointer) {
  const IrConstant *constant = ir_constant(decoder->module, value);
  bool is_global = constant->kind == IR_CONSTANT_GLOBAL,
       is_element = !is_global && constant->opcode == IR_GEP;
  if (pointer.count != 2 || ir_type_kind(decoder->module, constant->type) != IR_TYPE_POINTER ||
      !(is_global || is_element || constant->opcode == IR_BITCAST || constant->opcode == IR_ADDRSPACECAST)) {
    decoder_fail(decoder, DXK_UNSUPPORTED, "cannot run a constant expression that computes a number");
  } else if (is_global) {
    pointer.items[0] = add_global(decoder, constant->global);
  } else {
    pointer.items[0] = word_at(decoder_words(decoder, constant->operands[0]), 0);
    pointer.items[1] = element_offset(decoder, constant->detail, constant->operands,
                                      is_element ? constant->operand_count : 1);
  }
}

static void decode_alloca(Decoder *decoder) {
  Object object = {.space = OBJECT_LOCAL, .function = decoder->frame->function, .value = decoder->value};
  uint64_t size = decoder_size_of(decoder, decoder->instruction->detail);
  decoder_put(decoder, add_object(decoder, object, size * decoder_immediate(decoder, 0)));
}

// Loads if there are no values to store.
static void decode_access(Decoder *decoder, Words values) {
  Scalar pointer = decoder_scalar(decoder, 0, 0);
  Words in = decoder_zero_words(decoder, 2 + values.count);
  for (uint32_t i = 0; i < in.count; i++)
    in.items[i] = i == 0 ? pointer.low : i == 1 ? pointer.high : word_at(values, i - 2);
  uint32_t index, count = values.count + decoder->result.count;
  bool is_known =
      decoder_is_constant(decoder, pointer.low, &index) && index < decoder->machine->objects.count;
  Object object = decoder->machine->objects.items[is_known ? index : 0];
  Handler *run = !object.size || count != 1     ? (values.count ? store_anything : load_anything)
                 : object.space == OBJECT_LOCAL ? (values.count ? store_local : load_local)
                                                : (values.count ? store_shared : load_shared);
  Words out =
      count ? decoder_step(decoder, run, in, decoder->result.count, object.first, object.size) : NO_WORDS;
  for (uint32_t i = 0; i < out.count; i++)
    decoder_put(decoder, out.items[i]);
}

static Scalar decode_atomic(Decoder *decoder, Combination how, uint32_t value_position) {
  Scalar pointer = decoder_scalar(decoder, 0, 0), comparand = decoder_scalar(decoder, 1, 0);
  Scalar value = decoder_scalar(decoder, value_position, 0);
  IrType type = decoder_operand_type(decoder, 1);
  Words in = WORDS(pointer.low, pointer.high, value.low, value.high, comparand.low, comparand.high);
  uint32_t width = MAXIMUM(ir_bit_width(decoder->module, type), 1);
  Scalar old = words_as_scalar(decoder_step(decoder, update_atomically, in, 2, how, width));
  decoder_put_scalar(decoder, old, type);
  return old;
}

static void decode_compare_exchange(Decoder *decoder) {
  Scalar old = decode_atomic(decoder, COMBINE_COMPARE_EXCHANGE, 2), comparand = decoder_scalar(decoder, 1, 0);
  decoder_put(decoder, exec_are_equal(decoder, decoder_operand_type(decoder, 1), old, comparand));
}

bool exec_decode_memory(Decoder *decoder) {
  static const Combination atomics[] = {[IR_ATOMIC_XCHG] = COMBINE_EXCHANGE,
                                        [IR_ATOMIC_ADD] = COMBINE_ADD,
                                        [IR_ATOMIC_SUB] = COMBINE_SUBTRACT,
                                        [IR_ATOMIC_AND] = COMBINE_AND,
                                        [IR_ATOMIC_NAND] = COMBINE_NAND,
                                        [IR_ATOMIC_OR] = COMBINE_OR,
                                        [IR_ATOMIC_XOR] = COMBINE_XOR,
                                        [IR_ATOMIC_MAX] = COMBINE_MAXIMUM_SIGNED,
                                        [IR_ATOMIC_MIN] = COMBINE_MINIMUM_SIGNED,
                                        [IR_ATOMIC_UMAX] = COMBINE_MAXIMUM_UNSIGNED,
                                        [IR_ATOMIC_UMIN] = COMBINE_MINIMUM_UNSIGNED};
  const IrInstruction *instruction = decoder->instruction;
  switch (instruction->opcode) {
  case IR_ALLOCA: decode_alloca(decoder); break;
  case IR_GEP:
    decoder_put(decoder, decoder_word(decoder, 0));
    decoder_put(decoder,
                element_offset(decoder, instruction->detail, decoder->operands, instruction->operand_count));
    break;
  case IR_LOAD: decode_access(decoder, NO_WORDS); break;
  case IR_STORE: decode_access(decoder, decoder_operand(decoder, 1)); break;
  case IR_CMPXCHG: decode_compare_exchange(decoder); break;
  case IR_ATOMICRMW:
    if (instruction->detail >= COUNT_OF(atomics))
      return false;
    decode_atomic(decoder, atomics[instruction->detail], 1);
    break;
  case IR_FENCE: break;
  default: return false;
  }
  return true;
}
