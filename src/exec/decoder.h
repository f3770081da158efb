// Turns a shader's instructions into steps. Each family of instructions has a file with its steps.
//
// After a failure every function here stays harmless, so callers check the context once per instruction.
#ifndef DXK_EXEC_DECODER_H
#define DXK_EXEC_DECODER_H

#include "exec/machine.h"
#include "model/op_calls.h"

// The constant 0, which also stands for undef.
enum { ZERO = 0 };

typedef struct Words {
  Register *items;
  uint32_t count;
} Words;

// `high` is ZERO below 64 bits.
typedef struct Scalar {
  Register low, high;
} Scalar;

typedef struct RegisterInfo {
  bool is_constant;
  uint32_t value;
} RegisterInfo;

// A loop's steps, `last` included. Loop 0 stands for none.
typedef struct StepLoop {
  uint32_t first, last, parent;
} StepLoop;

// One call of a function; calls are decoded in place.
typedef struct Frame {
  const IrFunction *function;
  const IrBody *body;
  Words *values;         // by local
  uint8_t *used_members; // by local: bit N is set if member N of a struct result may be read
} Frame;

typedef struct Decoder {
  Machine *machine;
  Context *context;
  IrModule *module;
  bool flushes_denormals;
  VECTOR(RegisterInfo) registers;
  NumberMap constant_registers; // by value
  Words *constant_words;        // by constant of the module
  uint32_t constant_count;
  NumberMap type_sizes;
  uint64_t word_total;
  IdVector labels; // the step of each
  VECTOR(StepLoop) loops;
  uint32_t open_loop, depth;
  NumberMap ranges[RESOURCE_CLASS_COUNT][2]; // positions plus one, by first register and by id
  const char *binding_problem;               // the first

  // The instruction in hand.
  Frame *frame;
  IrValue value;
  const IrInstruction *instruction;
  const IrValue *operands;
  Words result; // starts as all ZERO
  uint32_t filled;
} Decoder;

// Fills the machine's steps, objects and constants.
bool exec_decode(Machine *machine);

COLD void decoder_fail(Decoder *decoder, dxk_status status, const char *format, ...) PRINTF_LIKE(3);

// Guard recursion. Call the second only if the first gave true.
bool decoder_descend(Decoder *decoder);
void decoder_ascend(Decoder *decoder);

Register decoder_new_register(Decoder *decoder);
Register decoder_constant(Decoder *decoder, uint32_t value);

static inline bool decoder_is_constant(const Decoder *decoder, Register word, uint32_t *value) {
  *value = decoder->registers.items[word].value;
  return decoder->registers.items[word].is_constant;
}

// The number of registers or words of memory that a type takes, and the position of a member among them.
uint32_t decoder_size_of(Decoder *decoder, IrType type);
uint64_t decoder_offset_of(Decoder *decoder, IrType type, uint64_t member);

// All ZERO, or all new registers; empty after a failure.
Words decoder_zero_words(Decoder *decoder, uint32_t count);
Words decoder_new_words(Decoder *decoder, uint32_t count);

static inline Register word_at(Words words, uint64_t position) {
  return position < words.count ? words.items[position] : ZERO;
}

Words decoder_words(Decoder *decoder, IrValue value);

// These take the position of an operand of the instruction in hand; an op's opcode is operand 0.
IrType decoder_operand_type(const Decoder *decoder, uint32_t position);
Words decoder_operand(Decoder *decoder, uint32_t position);
Register decoder_word(Decoder *decoder, uint32_t position);

// Element `element` of a vector operand, or a scalar operand itself.
Scalar decoder_scalar(Decoder *decoder, uint32_t position, uint32_t element);

// An operand that has to be a constant.
uint32_t decoder_immediate(Decoder *decoder, uint32_t position);

// Append to the result of the instruction in hand.
void decoder_put(Decoder *decoder, Register word);
void decoder_put_scalar(Decoder *decoder, Scalar scalar, IrType type);

// Appends a step with `out_count` new registers, and returns those.
Words decoder_step(Decoder *decoder, Handler *run, Words in, uint32_t out_count, uint32_t detail,
                   uint32_t other);

// The same for a step that writes given registers.
void decoder_step_into(Decoder *decoder, Handler *run, Words in, Words out, uint32_t detail, uint32_t other);

#define WORDS(...) ((Words){(Register[]){__VA_ARGS__}, sizeof((Register[]){__VA_ARGS__}) / sizeof(Register)})
#define NO_WORDS ((Words){nullptr, 0})

static inline Scalar words_as_scalar(Words words) {
  return (Scalar){word_at(words, 0), word_at(words, 1)};
}

// flow.c: decodes the entry function and all that it calls.
void exec_decode_entry(Decoder *decoder, const IrFunction *function);

// instructions.c: decodes the instruction in hand, unless it is a phi, a terminator or a call of a function.
void exec_decode_instruction(Decoder *decoder);

// These return whether the instruction or op is one of their family.
bool exec_decode_arithmetic(Decoder *decoder);
bool exec_decode_memory(Decoder *decoder);
bool exec_decode_arithmetic_op(Decoder *decoder, Op op);
bool exec_decode_handle_op(Decoder *decoder, Op op);
bool exec_decode_resource_op(Decoder *decoder, Op op);
bool exec_decode_wave_op(Decoder *decoder, Op op);
bool exec_decode_group_op(Decoder *decoder, Op op);

// memory.c: the two words of a pointer to a global, or of a constant expression.
void exec_constant_pointer(Decoder *decoder, IrValue value, Words pointer);

// registers.c: lets values whose lives do not overlap share a register, and turns registers into offsets.
bool exec_allocate_registers(Decoder *decoder);

#endif
