// Decodes the ops that read and write resources into the steps of access.h.
#include "exec/access.h"
#include "exec/arithmetic.h"
#include "exec/combine.h"

enum { STATUS_MEMBER = 4, ROW_BYTES = 16 };

typedef struct Address {
  Register words[ACCESS_INPUTS];
  uint32_t kind;   // ResourceKind
  uint32_t handle; // 0 unless it is a constant
} Address;

// The handle is operand 1. `coordinates` has those that the op gives, of which the kind picks its own.
static Address address_from(Decoder *decoder, Words coordinates, Register level) {
  static const uint8_t axes[RESOURCE_KIND_COUNT] = {
      [RESOURCE_TEXTURE_2D] = 2,       [RESOURCE_TEXTURE_2D_MS] = 2,       [RESOURCE_TEXTURE_3D] = 3,
      [RESOURCE_TEXTURE_2D_ARRAY] = 3, [RESOURCE_TEXTURE_2D_MS_ARRAY] = 3, [RESOURCE_STRUCTURED_BUFFER] = 2};
  Scalar handle = decoder_scalar(decoder, 1, 0);
  Address address = {.words = {handle.low, word_at(coordinates, 0)}};
  if (!decoder_is_constant(decoder, handle.high, &address.kind) || address.kind >= RESOURCE_KIND_COUNT) {
    decoder_fail(decoder, DXK_UNSUPPORTED, "cannot tell what kind of resource the handle stands for");
    address.kind = RESOURCE_INVALID;
  }
  if (!decoder_is_constant(decoder, handle.low, &address.handle) ||
      address.handle >= decoder->machine->views.count)
    address.handle = 0;
  for (uint32_t i = 1; i < axes[address.kind]; i++)
    address.words[ACCESS_X + i] = word_at(coordinates, i);
  if (address.kind == RESOURCE_TEXTURE_1D_ARRAY)
    address.words[ACCESS_Z] = word_at(coordinates, 1);
  address.words[ACCESS_LEVEL] = resource_is_texture(address.kind) ? level : ZERO;
  return address;
}

static Address address_at(Decoder *decoder, uint32_t first, uint32_t count, Register level) {
  Register coordinates[3] = {ZERO};
  for (uint32_t i = 0; i < count; i++)
    coordinates[i] = decoder_word(decoder, first + i);
  return address_from(decoder, (Words){coordinates, count}, level);
}

static Words step_on_view(Decoder *decoder, Handler *run, const Address *address, Words values,
                          uint32_t out_count, uint32_t detail, uint32_t other) {
  Words in = decoder_zero_words(decoder, ACCESS_INPUTS + values.count);
  for (uint32_t i = 0; i < in.count; i++)
    in.items[i] = i < ACCESS_INPUTS ? address->words[i] : values.items[i - ACCESS_INPUTS];
  return decoder_step(decoder, run, in, out_count, detail, other);
}

static bool has_texels(const Address *address) {
  return resource_is_typed(address->kind) || address->kind == RESOURCE_TBUFFER;
}

// How a value of the type lies in a resource. Texels and minimum precision both carry 16-bit values in 32.
typedef struct Storage {
  IrType type, carrier;
  uint32_t word_bytes, word_count;
} Storage;

static Storage storage_for(Decoder *decoder, const Address *address, IrType type) {
  uint32_t width = ir_bit_width(decoder->module, type);
  bool is_widened = width == 16 && (has_texels(address) || model_uses_min_precision(decoder->machine->model));
  IrType carrier = !is_widened ? type : type == IR_HALF ? IR_FLOAT : IR_I32;
  return (Storage){type, carrier, is_widened || width >= 32 ? 4 : width == 16 ? 2 : 1, width > 32 ? 2 : 1};
}

static void put_loaded(Decoder *decoder, Storage storage, Words words, uint32_t element) {
  Scalar value = {word_at(words, element * storage.word_count),
                  word_at(words, element * storage.word_count + 1)};
  if (storage.carrier != storage.type && value.low != ZERO)
    value = exec_convert(decoder, storage.type == IR_HALF ? IR_FPTRUNC : IR_TRUNC, (Scalar){value.low, ZERO},
                         storage.carrier, storage.type);
  decoder_put_scalar(decoder, value, storage.type);
}

static uint32_t used_members(const Decoder *decoder) {
  return decoder->frame->used_members[decoder->value];
}

// The result is four scalars or one vector, and then the status.
static void decode_load(Decoder *decoder, Address address) {
  IrType member = ir_member_type(decoder->module, decoder->instruction->type, 0);
  bool is_vector = ir_type_kind(decoder->module, member) == IR_TYPE_VECTOR;
  Storage storage = storage_for(decoder, &address, ir_scalar_type(decoder->module, member));
  uint32_t count = is_vector ? ir_lane_count(decoder->module, member) : 4;
  uint32_t word_count =
      storage.word_count * (is_vector ? count : MAXIMUM(bit_length(used_members(decoder) & 15), 1));
  Words words = has_texels(&address) ? step_on_view(decoder, exec_load_texel, &address, NO_WORDS, 4, 0, 0)
                                     : step_on_view(decoder, exec_load_words, &address, NO_WORDS, word_count,
                                                    storage.word_bytes, address.handle);
  for (uint32_t i = 0; i < count; i++)
    put_loaded(decoder, storage, words, i);
  if (used_members(decoder) >> (is_vector ? 1 : STATUS_MEMBER))
    decoder_put(decoder, word_at(step_on_view(decoder, exec_is_mapped, &address, NO_WORDS, 1,
                                              word_count * storage.word_bytes, 0),
                                 0));
}

// The values are the vector at `first`, or those of the four scalars from there that `mask` selects. A valid
// mask has no gaps.
static void decode_store(Decoder *decoder, Address address, uint32_t first, uint32_t mask) {
  IrType type = decoder_operand_type(decoder, first);
  Storage storage = storage_for(decoder, &address, ir_scalar_type(decoder->module, type));
  bool is_vector = storage.type != type;
  uint32_t count = has_texels(&address) ? 4
                   : is_vector          ? ir_lane_count(decoder->module, type)
                                        : bit_length(mask & 15);
  Words words = decoder_zero_words(decoder, count * storage.word_count);
  for (uint32_t i = 0; i < words.count / storage.word_count; i++) {
    Scalar value = decoder_scalar(decoder, is_vector ? first : first + i, i);
    if (storage.type == IR_HALF)
      value = exec_convert(decoder, IR_FPEXT, value, storage.type, storage.carrier);
    words.items[i * storage.word_count] = value.low;
    if (storage.word_count > 1)
      words.items[i * 2 + 1] = value.high;
  }
  if (has_texels(&address))
    step_on_view(decoder, exec_store_texel, &address, words, 0, storage.type == IR_I16 ? 16 : 32, 0);
  else if (count)
    step_on_view(decoder, exec_store_words, &address, words, 0, storage.word_bytes, address.handle);
}

static void decode_texture_load(Decoder *decoder) {
  Register coordinates[3];
  for (uint32_t i = 0; i < 3; i++) {
    Register offset = decoder_word(decoder, 6 + i);
    coordinates[i] = decoder_word(decoder, 3 + i);
    if (offset != ZERO)
      coordinates[i] = exec_compute(decoder, exec_add, coordinates[i], offset, ZERO);
  }
  decode_load(decoder, address_from(decoder, (Words){coordinates, 3}, decoder_word(decoder, 2)));
}

// Constants cannot change during a dispatch, so those at a known address are read here and now.
static void load_constants(Decoder *decoder, Register offset, IrType type, uint32_t count) {
  Address address = address_from(decoder, WORDS(offset), ZERO);
  Storage storage = storage_for(decoder, &address, type);
  uint32_t known, word_count = count * storage.word_count;
  Words words;
  if (address.handle && decoder_is_constant(decoder, offset, &known)) {
    const View *view = &decoder->machine->views.items[address.handle];
    words = decoder_zero_words(decoder, word_count);
    for (uint32_t i = 0; i < words.count; i++)
      words.items[i] =
          decoder_constant(decoder, exec_read_word(view, known, i * storage.word_bytes, storage.word_bytes));
  } else {
    words = step_on_view(decoder, exec_load_words, &address, NO_WORDS, word_count, storage.word_bytes,
                         address.handle);
  }
  for (uint32_t i = 0; i < count; i++)
    put_loaded(decoder, storage, words, i);
}

static void decode_row_load(Decoder *decoder) {
  enum { PAST_ANY_BUFFER = INT32_MAX / ROW_BYTES + 1 };
  Register row = decoder_word(decoder, 2), offset;
  uint32_t known;
  if (decoder_is_constant(decoder, row, &known)) {
    offset = decoder_constant(decoder, MINIMUM(known, PAST_ANY_BUFFER) * ROW_BYTES);
  } else {
    row = exec_compute(decoder, exec_minimum_unsigned, row, decoder_constant(decoder, PAST_ANY_BUFFER), ZERO);
    offset = exec_compute(decoder, exec_multiply, row, decoder_constant(decoder, ROW_BYTES), ZERO);
  }
  load_constants(decoder, offset, ir_member_type(decoder->module, decoder->instruction->type, 0),
                 MAXIMUM(bit_length(used_members(decoder)), 1));
}

static void decode_atomic(Decoder *decoder, uint32_t how, uint32_t first_coordinate) {
  Address address = address_at(decoder, first_coordinate, 3, ZERO);
  Scalar value = decoder_scalar(decoder, 6, 0), comparand = decoder_scalar(decoder, 5, 0);
  IrType type = decoder->instruction->type;
  Words values = WORDS(value.low, value.high, comparand.low, comparand.high);
  Words old = step_on_view(decoder, exec_update_view, &address, values, 2, how, type == IR_I64 ? 64 : 32);
  decoder_put_scalar(decoder, words_as_scalar(old), type);
}

static void decode_query(Decoder *decoder, Handler *run, Register level, uint32_t detail,
                         uint32_t out_count) {
  Address address = address_from(decoder, NO_WORDS, level);
  Words out = step_on_view(decoder, run, &address, NO_WORDS, out_count, detail, 0);
  for (uint32_t i = 0; i < out.count; i++)
    decoder_put(decoder, out.items[i]);
}

bool exec_decode_resource_op(Decoder *decoder, Op op) {
  switch (op) {
  case OP_CBUFFER_LOAD:
    load_constants(decoder, decoder_word(decoder, 2), decoder->instruction->type, 1);
    break;
  case OP_CBUFFER_LOAD_LEGACY: decode_row_load(decoder); break;
  case OP_BUFFER_LOAD:
  case OP_RAW_BUFFER_LOAD:
  case OP_RAW_BUFFER_VECTOR_LOAD: decode_load(decoder, address_at(decoder, 2, 2, ZERO)); break;
  case OP_TEXTURE_LOAD: decode_texture_load(decoder); break;
  case OP_BUFFER_STORE:
  case OP_RAW_BUFFER_STORE:
    decode_store(decoder, address_at(decoder, 2, 2, ZERO), 4, decoder_immediate(decoder, 8));
    break;
  case OP_RAW_BUFFER_VECTOR_STORE: decode_store(decoder, address_at(decoder, 2, 2, ZERO), 4, 1); break;
  case OP_TEXTURE_STORE: decode_store(decoder, address_at(decoder, 2, 3, ZERO), 5, 15); break;
  case OP_TEXTURE_STORE_SAMPLE:
    decode_store(decoder, address_at(decoder, 2, 3, decoder_word(decoder, 10)), 5, 15);
    break;
  case OP_ATOMIC_BIN_OP:
    if (decoder_immediate(decoder, 2) > COMBINE_EXCHANGE)
      decoder_fail(decoder, DXK_INVALID, "there is no such atomic operation");
    decode_atomic(decoder, decoder_immediate(decoder, 2), 3);
    break;
  case OP_ATOMIC_COMPARE_EXCHANGE: decode_atomic(decoder, COMBINE_COMPARE_EXCHANGE, 2); break;
  case OP_BUFFER_UPDATE_COUNTER:
    decode_query(decoder, exec_update_counter, ZERO, (uint32_t)sign_extend(decoder_immediate(decoder, 2), 8),
                 1);
    break;
  case OP_GET_DIMENSIONS: decode_query(decoder, exec_get_dimensions, decoder_word(decoder, 2), 0, 4); break;
  case OP_CHECK_ACCESS_FULLY_MAPPED:
    decoder_put(decoder, exec_compute(decoder, exec_unequal, decoder_word(decoder, 1), ZERO, ZERO));
    break;
  default: return false;
  }
  return true;
}
