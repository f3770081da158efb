// A function's block: its arguments, its tables, and the checks once all its instructions are read.
#include "bitcode/runs.h"

#include "ir/body.h"

// Shaders take about this many bits for an instruction and for an operand, and seldom fewer.
enum { BITS_PER_INSTRUCTION = 48, BITS_PER_OPERAND = 12, SPARE_OPERANDS = 128 };

static bool begin_body(Reader *reader, IrFunction *function) {
  Context *context = reader->context;
  Stream *stream = &reader->stream;
  IrBody *body = &function->body;
  const IrTypeInfo *type = ir_type(reader->module, function->symbol.type);
  uint64_t bits = stream_bits_in_block(stream);
  uint64_t instructions = 1 + type->count + bits / BITS_PER_INSTRUCTION;
  if (!VECTOR_RESERVE(context, &body->instructions, instructions) ||
      !VECTOR_RESERVE(context, &body->operands, bits / BITS_PER_OPERAND + SPARE_OPERANDS) ||
      !VECTOR_RESERVE(context, &reader->values, instructions))
    return false;
  body->instructions.items[body->instructions.count++] = (IrInstruction){IR_NOTHING};
  for (uint32_t position = 0; position < type->count; position++) {
    body->instructions.items[body->instructions.count++] =
        (IrInstruction){IR_ARGUMENT, .type = type->members[position], .detail = position};
    bitcode_add_value(reader, ir_argument(position), type->members[position]);
  }
  stream->function = function;
  reader->body = body;
  reader->first_instruction = body->instructions.count;
  reader->ended_blocks = 0;
  reader->last_location = 0;
  reader->forward_uses.count = 0;
  return true;
}

static bool read_table(Reader *reader) {
  Stream *stream = &reader->stream;
  switch (stream->block) {
  case BLOCK_CONSTANTS: return stream_enter(stream) && bitcode_read_constants(reader);
  case BLOCK_METADATA: return stream_enter(stream) && bitcode_read_metadata(reader);
  case BLOCK_NAMES: return stream_enter(stream) && bitcode_read_names(reader);
  case BLOCK_ATTACHMENTS: return stream_enter(stream) && bitcode_read_attachments(reader);
  case BLOCK_USES: return stream_enter(stream) && bitcode_read_use_lists(reader);
  default: return stream_skip_unknown(stream);
  }
}

static bool resolve_forward_uses(Reader *reader) {
  IrBody *body = reader->body;
  for (uint32_t index = 0; index < reader->forward_uses.count; index++) {
    const ForwardUse *use = &reader->forward_uses.items[index];
    IrType expected = body->forwards.items[index].type;
    bool is_defined = use->number < reader->values.count;
    TypedValue found = is_defined ? reader->values.items[use->number] : (TypedValue){};
    if (!is_defined || found.type != expected || (use->wrapped && !ir_is_local(found.value))) {
      bitcode_blame(reader, BLOCK_CODE, use->code, use->start);
      if (is_defined)
        return bitcode_fail_mismatch(reader, "a later value", expected, found.type);
      return stream_fail(&reader->stream,
                         "expected one of the function's %" PRIu32 " values, found number %" PRIu32,
                         reader->values.count, use->number);
    }
    body->operands.items[use->operand] = use->wrapped ? ir_tagged(IR_TAG_WRAPPED, found.value) : found.value;
  }
  VECTOR_FREE(reader->context, &body->forwards);
  return true;
}

bool bitcode_read_body(Reader *reader, IrFunction *function) {
  Stream *stream = &reader->stream;
  uint32_t module_values = reader->values.count, module_metadata = reader->metadata.count;
  if (!begin_body(reader, function))
    return false;
  unsigned type_width = reader->relative ? bitcode_match_style(reader, STYLE_CODE) : 0;
  while (bitcode_read_instructions(reader, type_width) == AT_BLOCK)
    read_table(reader);
  uint32_t blocks = function->body.blocks.count;
  if (!blocks)
    return stream_fail(stream, "expected a body with basic blocks, found none");
  if (reader->ended_blocks < blocks)
    return stream_fail(stream, "expected %" PRIu32 " basic blocks that end in a terminator, found %" PRIu32,
                       blocks, reader->ended_blocks);
  if (!context_ok(reader->context) || !resolve_forward_uses(reader))
    return false;
  reader->values.count = module_values;
  reader->metadata.count = module_metadata;
  reader->body = nullptr;
  stream->function = nullptr;
  return true;
}
