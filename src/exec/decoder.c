// The decoder's registers, constants, operands and steps.
#include "exec/decoder.h"

#include "ir/attributes.h"

void decoder_fail(Decoder *decoder, dxk_status status, const char *format, ...) {
  if (!context_ok(decoder->context))
    return;
  va_list arguments;
  va_start(arguments, format);
  Place place = exec_place(decoder->machine, decoder->frame->function, decoder->value);
  context_fail_list(decoder->context, status, place, format, arguments);
  va_end(arguments);
}

bool decoder_descend(Decoder *decoder) {
  if (!context_ok(decoder->context) || !WITHIN_LIMIT(decoder->context, NESTING, decoder->depth + 1))
    return false;
  decoder->depth++;
  return true;
}

void decoder_ascend(Decoder *decoder) {
  decoder->depth--;
}

static Register add_register(Decoder *decoder, RegisterInfo info) {
  return VECTOR_PUSH(decoder->context, &decoder->registers, info) ? decoder->registers.count - 1 : ZERO;
}

Register decoder_new_register(Decoder *decoder) {
  return add_register(decoder, (RegisterInfo){false, 0});
}

Register decoder_constant(Decoder *decoder, uint32_t value) {
  uint32_t *slot = value ? number_map_slot(decoder->context, &decoder->constant_registers, value) : nullptr;
  if (slot && !*slot)
    *slot = add_register(decoder, (RegisterInfo){true, value});
  return slot ? *slot : ZERO;
}

uint64_t decoder_offset_of(Decoder *decoder, IrType type, uint64_t member) {
  const IrTypeInfo *info = ir_type(decoder->module, type);
  if (info->kind != IR_TYPE_STRUCT)
    return MINIMUM(member, UINT32_MAX) * decoder_size_of(decoder, info->element);
  uint64_t offset = 0;
  for (uint64_t i = 0; i < MINIMUM(member, info->count); i++)
    offset += decoder_size_of(decoder, info->members[i]);
  return offset;
}

uint32_t decoder_size_of(Decoder *decoder, IrType type) {
  const IrTypeInfo *info = ir_type(decoder->module, type);
  if (info->kind == IR_TYPE_INTEGER || info->kind == IR_TYPE_FLOAT)
    return info->count > 32 ? 2 : 1;
  if (!ir_is_composite(decoder->module, type))
    return info->kind == IR_TYPE_POINTER ? 2 : 0;
  uint32_t known = number_map_get(&decoder->type_sizes, type);
  if (known || !decoder_descend(decoder))
    return known ? known - 1 : 0;
  uint64_t size = decoder_offset_of(decoder, type, info->count);
  decoder_ascend(decoder);
  if (!WITHIN_LIMIT(decoder->context, AGGREGATE_LEAVES, size))
    return 0;
  number_map_set(decoder->context, &decoder->type_sizes, type, (uint32_t)size + 1);
  return (uint32_t)size;
}

Words decoder_zero_words(Decoder *decoder, uint32_t count) {
  decoder->word_total += count;
  if (!context_ok(decoder->context) || !WITHIN_LIMIT(decoder->context, DECODED_WORDS, decoder->word_total))
    return NO_WORDS;
  Register *items = NEW(decoder->context, Register, count);
  return (Words){items, items ? count : 0};
}

Words decoder_new_words(Decoder *decoder, uint32_t count) {
  Words words = decoder_zero_words(decoder, count);
  for (uint32_t i = 0; i < words.count; i++)
    words.items[i] = decoder_new_register(decoder);
  return words;
}

static void fill_constant(Decoder *decoder, IrValue value, Words words) {
  const IrConstant *constant = ir_constant(decoder->module, value);
  switch (constant->kind) {
  case IR_CONSTANT_INTEGER:
  case IR_CONSTANT_FLOAT:
    for (uint32_t i = 0; i < words.count; i++)
      words.items[i] = decoder_constant(decoder, (uint32_t)(i ? constant->bits >> 32 : constant->bits));
    break;
  case IR_CONSTANT_AGGREGATE:
    for (uint32_t i = 0, filled = 0; i < constant->operand_count; i++) {
      Words element = decoder_words(decoder, constant->operands[i]);
      for (uint32_t j = 0; j < element.count && filled < words.count; j++)
        words.items[filled++] = element.items[j];
    }
    break;
  case IR_CONSTANT_GLOBAL:
  case IR_CONSTANT_EXPRESSION: exec_constant_pointer(decoder, value, words); break;
  default: break;
  }
}

Words decoder_words(Decoder *decoder, IrValue value) {
  if (ir_is_local(value))
    return decoder->frame->values[value];
  if (!ir_is_constant(value) || ir_index(value) >= decoder->constant_count)
    return NO_WORDS;
  Words *words = &decoder->constant_words[ir_index(value)];
  if (!words->items && decoder_descend(decoder)) {
    *words = decoder_zero_words(decoder, decoder_size_of(decoder, ir_constant(decoder->module, value)->type));
    fill_constant(decoder, value, *words);
    decoder_ascend(decoder);
  }
  return *words;
}

static IrValue operand_at(const Decoder *decoder, uint32_t position) {
  return position < decoder->instruction->operand_count ? decoder->operands[position] : 0;
}

IrType decoder_operand_type(const Decoder *decoder, uint32_t position) {
  return ir_type_of(decoder->module, decoder->frame->body, operand_at(decoder, position));
}

Words decoder_operand(Decoder *decoder, uint32_t position) {
  return decoder_words(decoder, operand_at(decoder, position));
}

Register decoder_word(Decoder *decoder, uint32_t position) {
  return word_at(decoder_operand(decoder, position), 0);
}

Scalar decoder_scalar(Decoder *decoder, uint32_t position, uint32_t element) {
  Words words = decoder_operand(decoder, position);
  IrType type = decoder_operand_type(decoder, position), scalar = ir_scalar_type(decoder->module, type);
  uint32_t size = decoder_size_of(decoder, scalar), first = scalar == type ? 0 : element * size;
  return (Scalar){word_at(words, first), size > 1 ? word_at(words, first + 1) : ZERO};
}

uint32_t decoder_immediate(Decoder *decoder, uint32_t position) {
  uint32_t value;
  if (!decoder_is_constant(decoder, decoder_word(decoder, position), &value))
    decoder_fail(decoder, DXK_UNSUPPORTED, "operand %u has to be a constant", position);
  return value;
}

void decoder_put(Decoder *decoder, Register word) {
  if (decoder->filled < decoder->result.count)
    decoder->result.items[decoder->filled++] = word;
}

void decoder_put_scalar(Decoder *decoder, Scalar scalar, IrType type) {
  decoder_put(decoder, scalar.low);
  if (decoder_size_of(decoder, type) > 1)
    decoder_put(decoder, scalar.high);
}

void decoder_step_into(Decoder *decoder, Handler *run, Words in, Words out, uint32_t detail, uint32_t other) {
  Machine *machine = decoder->machine;
  Words copy = decoder_zero_words(decoder, in.count + out.count);
  if (!context_ok(decoder->context) ||
      !WITHIN_LIMIT(decoder->context, EXPANDED_INSTRUCTIONS, machine->steps.count))
    return;
  for (uint32_t i = 0; i < copy.count; i++)
    copy.items[i] = i < in.count ? in.items[i] : out.items[i - in.count];
  VECTOR_PUSH(decoder->context, &machine->steps,
              (Step){run, copy.items, copy.items + in.count, in.count, out.count, detail, other,
                     decoder->frame->function, decoder->value});
}

Words decoder_step(Decoder *decoder, Handler *run, Words in, uint32_t out_count, uint32_t detail,
                   uint32_t other) {
  Words out = decoder_new_words(decoder, out_count);
  decoder_step_into(decoder, run, in, out, detail, other);
  return out;
}

// Where a shader leaves the choice open, Direct3D's older rule holds, which is to flush.
static bool flushes_denormals(const IrModule *module, const IrFunction *function) {
  const IrAttribute *attribute = ir_find_string_attribute(
      ir_attributes(module, function->attributes, IR_SLOT_FUNCTION), STRING("fp32-denorm-mode"));
  return !attribute || !string_is(attribute->text, "preserve");
}

bool exec_decode(Machine *machine) {
  Context *context = machine->context;
  IrModule *module = machine->model->module;
  const IrFunction *entry = model_entry(machine->model)->function;
  Frame outside = {.function = entry};
  Decoder decoder = {.machine = machine,
                     .context = context,
                     .module = module,
                     .flushes_denormals = flushes_denormals(module, entry),
                     .constant_words = NEW(context, Words, module->constants.count),
                     .constant_count = module->constants.count,
                     .frame = &outside};

  // Register ZERO, loop 0, and the empty object that null and undefined pointers name.
  add_register(&decoder, (RegisterInfo){true, 0});
  VECTOR_PUSH(context, &decoder.loops, (StepLoop){0, UINT32_MAX, 0});
  VECTOR_PUSH(context, &machine->objects, (Object){.space = OBJECT_CONSTANT});
  if (context_ok(context))
    exec_decode_entry(&decoder, entry);
  if (decoder.binding_problem)
    context_fail(context, DXK_INVALID, "the shader %s", decoder.binding_problem);
  return context_ok(context) && exec_allocate_registers(&decoder);
}
