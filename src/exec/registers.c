// Lets values whose lives do not overlap share a register, which keeps a wave's registers in the cache.
//
// A wave only moves forward through the steps, except from a loop's last step to its first. So a life is a
// range of steps, widened to the whole of each loop that it enters or leaves.
#include "exec/decoder.h"

typedef struct Life {
  uint32_t first, last; // steps, counted from 1
  uint32_t next_ending; // links the registers whose lives end at one step
  uint32_t next_starting;
  uint32_t slot;
} Life;

static void note_lives(const Machine *machine, Life *lives) {
  for (uint32_t i = 0; i < machine->steps.count; i++) {
    const Step *step = &machine->steps.items[i];
    for (uint32_t j = 0; j < step->in_count + step->out_count; j++) {
      Life *life = &lives[step->in[j]]; // the outputs follow the inputs
      life->first = life->first ? life->first : i + 1;
      life->last = i + 1;
    }
  }
}

// Stores each step's innermost loop. Loops are listed in the order of their first steps.
static void note_loops(const Decoder *decoder, uint32_t *loop_of) {
  const StepLoop *loops = decoder->loops.items;
  for (uint32_t step = 0, open = 0, next = 1; step < decoder->machine->steps.count; step++) {
    while (step > loops[open].last)
      open = loops[open].parent;
    while (next < decoder->loops.count && loops[next].first == step)
      open = next++;
    loop_of[step] = open;
  }
}

static void widen(Life *life, const StepLoop *loops, const uint32_t *loop_of) {
  uint32_t first = life->first - 1, last = life->last - 1;
  for (uint32_t loop = loop_of[first]; loop && last > loops[loop].last; loop = loops[loop].parent)
    life->first = loops[loop].first + 1;
  for (uint32_t loop = loop_of[last]; loop && first < loops[loop].first; loop = loops[loop].parent)
    life->last = loops[loop].last + 1;
}

bool exec_allocate_registers(Decoder *decoder) {
  Machine *machine = decoder->machine;
  Context *context = decoder->context;
  Arena scratch = {.context = context};
  uint32_t step_count = machine->steps.count, register_count = decoder->registers.count;
  Life *lives = ARENA_NEW(&scratch, Life, register_count);
  uint32_t *loop_of = ARENA_NEW(&scratch, uint32_t, step_count);
  uint32_t *starting = ARENA_NEW(&scratch, uint32_t, step_count + 1);
  uint32_t *ending = ARENA_NEW(&scratch, uint32_t, step_count + 1);
  uint32_t *free_slots = ARENA_NEW(&scratch, uint32_t, register_count), free_count = 0;
  if (!context_ok(context))
    return false;
  note_lives(machine, lives);
  note_loops(decoder, loop_of);

  for (Register word = 0; word < register_count; word++) {
    Life *life = &lives[word];
    uint32_t value;
    if (life->first && decoder_is_constant(decoder, word, &value)) {
      life->slot = machine->constants.count;
      VECTOR_PUSH(context, &machine->constants, value);
    } else if (life->first) {
      widen(life, decoder->loops.items, loop_of);
      life->next_starting = starting[life->first];
      life->next_ending = ending[life->last];
      starting[life->first] = ending[life->last] = word;
    }
  }
  machine->register_count = machine->constants.count;
  for (uint32_t i = 1; i <= step_count; i++) {
    for (Register word = starting[i]; word; word = lives[word].next_starting)
      lives[word].slot = free_count ? free_slots[--free_count] : machine->register_count++;
    for (Register word = ending[i]; word; word = lives[word].next_ending)
      free_slots[free_count++] = lives[word].slot;
    Step *step = &machine->steps.items[i - 1];
    for (uint32_t j = 0; j < step->in_count + step->out_count; j++)
      step->in[j] = lives[step->in[j]].slot * machine->width;
  }
  arena_release(&scratch);
  return context_ok(context) &&
         WITHIN_LIMIT(context, THREAD_WORDS, (uint64_t)machine->register_count + machine->local_words);
}
