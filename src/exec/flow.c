// Decodes functions: the order of their blocks, their branches and phis, and calls, which are expanded.
#include "exec/branches.h"
#include "exec/decoder.h"
#include "exec/loops.h"

typedef struct Call {
  Frame frame;
  Decoder *decoder;
  Loops loops;
  bool *outlives_loop;  // by local: lanes that have left its loop read it, so later turns must spare them
  NumberMap incoming;   // by phi and block: the value that comes from there
  uint32_t first_label; // each block has two: its start and, for a header, the end of its loop
  uint32_t return_label;
  Words returned;
} Call;

static uint32_t new_labels(Decoder *decoder, uint32_t count) {
  uint32_t first = decoder->labels.count;
  VECTOR_RESIZE(decoder->context, &decoder->labels, (uint64_t)first + count);
  return first;
}

static void place_label(Decoder *decoder, uint32_t label) {
  if (label < decoder->labels.count)
    decoder->labels.items[label] = decoder->machine->steps.count;
}

static void jump(Decoder *decoder, uint32_t label) {
  decoder_step(decoder, exec_jump, NO_WORDS, 0, label, label);
}

static void move(Decoder *decoder, Words from, Words to) {
  from.count = to.count = MINIMUM(from.count, to.count);
  if (to.count)
    decoder_step_into(decoder, exec_move, from, to, 0, 0);
}

// A constant needs no copy, and stays known as such.
static Register copy_of(Decoder *decoder, Register word) {
  uint32_t value;
  if (decoder_is_constant(decoder, word, &value))
    return word;
  Register copy = decoder_new_register(decoder);
  move(decoder, WORDS(word), WORDS(copy));
  return copy;
}

static Words copies_of(Decoder *decoder, Words words) {
  Words copies = decoder_zero_words(decoder, words.count);
  for (uint32_t i = 0; i < copies.count; i++)
    copies.items[i] = copy_of(decoder, words.items[i]);
  return copies;
}

static void note_use(Call *call, const IrInstruction *user, IrValue value, uint32_t block) {
  const IrBody *body = call->frame.body;
  if (!ir_is_local(value))
    return;
  uint32_t member = user->opcode == IR_EXTRACTVALUE ? ir_index(ir_operands(body, user)[1]) : UINT32_MAX;
  call->frame.used_members[value] |= (uint8_t)(member < 8 ? 1 << member : 0xFF);
  uint32_t loop = call->loops.blocks[ir_block_of(body, value)].loop;
  if (loop && !exec_loop_holds(&call->loops, loop, block))
    call->outlives_loop[value] = true;
}

// Also gives the phis their registers, which edges write before the phi is reached.
static void note_uses(Call *call) {
  const IrBody *body = call->frame.body;
  for (uint32_t i = 0; i < call->loops.flow.reachable_count; i++) {
    uint32_t block = call->loops.flow.order[i];
    for (IrValue value = body->blocks.items[block].first; value < body->blocks.items[block].end; value++) {
      const IrInstruction *user = ir_instruction(body, value);
      const IrValue *operands = ir_operands(body, user);
      bool is_phi = user->opcode == IR_PHI;
      for (uint32_t j = 0; j < user->operand_count; j += is_phi ? 2 : 1)
        note_use(call, user, operands[j], is_phi ? ir_index(operands[j + 1]) : block);
      for (uint32_t j = 0; is_phi && j + 1 < user->operand_count; j += 2)
        number_map_set(call->decoder->context, &call->incoming, key_of_pair(value, ir_index(operands[j + 1])),
                       operands[j]);
      if (is_phi)
        call->frame.values[value] =
            decoder_new_words(call->decoder, decoder_size_of(call->decoder, user->type));
    }
  }
}

static bool has_phis(const IrBody *body, uint32_t block) {
  return ir_instruction(body, body->blocks.items[block].first)->opcode == IR_PHI;
}

// A block's phis change all at once, so one that feeds another is saved first. Their registers are a run.
static void move_into_phis(Call *call, uint32_t from, uint32_t to) {
  Decoder *decoder = call->decoder;
  const IrBody *body = call->frame.body;
  IrValue first = body->blocks.items[to].first, end = first;
  uint32_t count = 0, moved = 0;
  while (ir_instruction(body, end)->opcode == IR_PHI)
    count += call->frame.values[end++].count;
  Words sources = decoder_zero_words(decoder, count), targets = decoder_zero_words(decoder, count);
  Register lowest = word_at(call->frame.values[first], 0);
  for (IrValue phi = first; phi < end && context_ok(decoder->context); phi++) {
    Words incoming = decoder_words(decoder, number_map_get(&call->incoming, key_of_pair(phi, from)));
    for (uint32_t i = 0; i < call->frame.values[phi].count; i++) {
      Register source = word_at(incoming, i), target = call->frame.values[phi].items[i];
      if (source == target)
        continue;
      sources.items[moved] = source - lowest < count ? copy_of(decoder, source) : source;
      targets.items[moved++] = target;
    }
  }
  move(decoder, (Words){sources.items, moved}, targets);
}

// A back edge leads to the end of the loop, where its lanes gather for the next turn.
static uint32_t edge_label(const Call *call, uint32_t from, uint32_t to) {
  return call->first_label + 2 * to + ir_dominates(&call->loops.flow, to, from);
}

static void take_edge(Call *call, uint32_t from, uint32_t to) {
  move_into_phis(call, from, to);
  jump(call->decoder, edge_label(call, from, to));
}

// Takes the edge in the lanes where `condition` holds. The others go to `otherwise`.
static void take_edge_if(Call *call, Register condition, uint32_t from, uint32_t to, uint32_t otherwise) {
  Decoder *decoder = call->decoder;
  bool moves = has_phis(call->frame.body, to);
  uint32_t label = moves ? new_labels(decoder, 1) : edge_label(call, from, to);
  decoder_step(decoder, exec_branch, WORDS(condition), 0, label, otherwise);
  if (moves) {
    place_label(decoder, label);
    take_edge(call, from, to);
  }
}

static void decode_branch(Call *call, uint32_t block) {
  Decoder *decoder = call->decoder;
  const IrValue *operands = decoder->operands;
  if (decoder->instruction->operand_count == 1) {
    take_edge(call, block, ir_index(operands[0]));
    return;
  }
  uint32_t if_false = ir_index(operands[2]);
  bool moves = has_phis(call->frame.body, if_false);
  uint32_t otherwise = moves ? new_labels(decoder, 1) : edge_label(call, block, if_false);
  take_edge_if(call, decoder_word(decoder, 0), block, ir_index(operands[1]), otherwise);
  if (moves) {
    place_label(decoder, otherwise);
    take_edge(call, block, if_false);
  }
}

static const Step *matches_case(Wave *wave, const Step *step) {
  EACH_LANE(lane, wave->width) {
    step_output(wave, step, 0)[lane] =
        step_input(wave, step, 0)[lane] == step->detail && step_input(wave, step, 1)[lane] == step->other;
  }
  return step + 1;
}

static void decode_switch(Call *call, uint32_t block) {
  Decoder *decoder = call->decoder;
  Scalar selector = decoder_scalar(decoder, 0, 0);
  for (uint32_t i = 2; i + 1 < decoder->instruction->operand_count; i += 2) {
    uint64_t value = ir_constant(decoder->module, decoder->operands[i])->bits;
    Words matches = decoder_step(decoder, matches_case, WORDS(selector.low, selector.high), 1,
                                 (uint32_t)value, (uint32_t)(value >> 32));
    uint32_t next_case = new_labels(decoder, 1);
    take_edge_if(call, word_at(matches, 0), block, ir_index(decoder->operands[i + 1]), next_case);
    place_label(decoder, next_case);
  }
  take_edge(call, block, ir_index(decoder->operands[1]));
}

static const Step *reach_unreachable(Wave *wave, const Step *step) {
  return exec_fault(wave, step, wave_first_active_lane(wave), DXK_INVALID,
                    "reaches code that is marked unreachable");
}

static void decode_function(Decoder *decoder, const IrFunction *function, Words *returned);

static void decode_value(Call *call) {
  Decoder *decoder = call->decoder;
  const IrFunction *callee = ir_callee(decoder->module, call->frame.body, decoder->instruction);
  IrValue value = decoder->value;
  Words result;
  if (callee && ir_has_body(callee)) {
    decode_function(decoder, callee, &result);
  } else {
    result = decoder->result =
        decoder_zero_words(decoder, decoder_size_of(decoder, decoder->instruction->type));
    decoder->filled = 0;
    exec_decode_instruction(decoder);
  }
  call->frame.values[value] = call->outlives_loop[value] ? copies_of(decoder, result) : result;
}

static void decode_block(Call *call, uint32_t block) {
  Decoder *decoder = call->decoder;
  const IrBody *body = call->frame.body;
  IrBlock range = body->blocks.items[block];
  place_label(decoder, call->first_label + 2 * block);
  for (IrValue value = range.first; value < range.end && context_ok(decoder->context); value++) {
    decoder->value = value;
    decoder->instruction = ir_instruction(body, value);
    decoder->operands = ir_operands(body, decoder->instruction);
    switch (decoder->instruction->opcode) {
    case IR_PHI: break;
    case IR_BR: decode_branch(call, block); break;
    case IR_SWITCH: decode_switch(call, block); break;
    case IR_UNREACHABLE: decoder_step(decoder, reach_unreachable, NO_WORDS, 0, 0, 0); break;
    case IR_RET:
      move(decoder, decoder_operand(decoder, 0), call->returned);
      jump(decoder, call->return_label);
      break;
    default: decode_value(call); break;
    }
  }
}

static void decode_loop(Call *call, uint32_t header);

static void decode_members(Call *call, uint32_t header) {
  const LoopBlock *blocks = call->loops.blocks;
  decode_block(call, header);
  for (uint32_t block = blocks[header].first_member; block; block = blocks[block].next_member)
    (blocks[block].loop == block ? decode_loop : decode_block)(call, block);
}

static void decode_loop(Call *call, uint32_t header) {
  Decoder *decoder = call->decoder;
  StepLoop loop = {decoder->machine->steps.count, 0, decoder->open_loop};
  if (!VECTOR_PUSH(decoder->context, &decoder->loops, loop) || !decoder_descend(decoder))
    return;
  uint32_t index = decoder->open_loop = decoder->loops.count - 1;
  decode_members(call, header);
  place_label(decoder, call->first_label + 2 * header + 1);
  decoder->loops.items[index].last = decoder->machine->steps.count;
  jump(decoder, call->first_label + 2 * header);
  decoder->open_loop = loop.parent;
  decoder_ascend(decoder);
}

// The arguments are the operands of the instruction in hand, if there is one.
static void decode_function(Decoder *decoder, const IrFunction *function, Words *returned) {
  *returned = NO_WORDS;
  if (!decoder_descend(decoder))
    return;
  Arena scratch = {.context = decoder->context};
  const IrBody *body = &function->body;
  const IrTypeInfo *type = ir_type(decoder->module, function->symbol.type);
  uint32_t count = body->instructions.count;
  Call call = {
      .frame = {function, body, ARENA_NEW(&scratch, Words, count), ARENA_NEW(&scratch, uint8_t, count)},
      .decoder = decoder,
      .outlives_loop = ARENA_NEW(&scratch, bool, count),
      .first_label = new_labels(decoder, 2 * body->blocks.count),
      .return_label = new_labels(decoder, 1),
      .returned = decoder_new_words(decoder, decoder_size_of(decoder, type->element))};
  if (context_ok(decoder->context) && exec_find_loops(&call.loops, &scratch, function)) {
    for (uint32_t i = 0; i < type->count && decoder->instruction; i++)
      call.frame.values[ir_argument(i)] = decoder_operand(decoder, i);
    Frame *caller = decoder->frame;
    IrValue call_site = decoder->value;
    decoder->frame = &call.frame;
    note_uses(&call);
    decode_members(&call, 0);
    place_label(decoder, call.return_label);
    decoder->frame = caller;
    decoder->value = call_site;
    *returned = call.returned;
  }
  number_map_free(decoder->context, &call.incoming);
  arena_release(&scratch);
  decoder_ascend(decoder);
}

static const Step *finish(Wave *, const Step *) {
  return nullptr;
}

void exec_decode_entry(Decoder *decoder, const IrFunction *function) {
  Words returned;
  decode_function(decoder, function, &returned);
  decoder_step(decoder, finish, NO_WORDS, 0, 0, 0);
  for (uint32_t i = 0; i < decoder->machine->steps.count && context_ok(decoder->context); i++) {
    Step *step = &decoder->machine->steps.items[i];
    if (step->run == exec_jump || step->run == exec_branch) {
      step->detail = decoder->labels.items[step->detail];
      step->other = decoder->labels.items[step->other];
    }
  }
}
