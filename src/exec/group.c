// The ops that concern a thread group: the ids of its threads, and barriers.
#include "exec/decoder.h"

enum { FLATTENED = 3 };

static void offset_ids(uint32_t *restrict out, const uint32_t *ids, uint32_t mask, uint32_t base,
                       size_t width) {
  EACH_LANE(lane, width) {
    out[lane] = (ids[lane] & mask) + base;
  }
}

// Gives the thread's id on axis `detail`, plus the group's id times `other`.
static const Step *thread_id(Wave *wave, const Step *step) {
  const Machine *machine = wave->machine;
  offset_ids(step_output(wave, step, 0), machine->thread_ids[step->detail] + wave->first, UINT32_MAX,
             step->other ? machine->group[step->detail] * step->other : 0, wave->width);
  return step + 1;
}

static const Step *group_id(Wave *wave, const Step *step) {
  const Machine *machine = wave->machine;
  offset_ids(step_output(wave, step, 0), machine->thread_ids[0], 0, machine->group[step->detail],
             wave->width);
  return step + 1;
}

// Lanes that wait further on, or have returned, can no longer come to this barrier with the others.
static const Step *wait_for_group(Wave *wave, const Step *step) {
  if (wave->next_waiting == NEVER) {
    wave->barrier = step;
    return nullptr;
  }
  uint32_t lane = 0;
  while (wave->active[lane])
    lane++;
  return exec_miss_barrier(wave, step, lane);
}

static void put_id(Decoder *decoder, Handler *run, bool in_dispatch) {
  uint32_t axis = decoder_immediate(decoder, 1);
  if (axis > 2) {
    decoder_fail(decoder, DXK_INVALID, "the component has to be 0, 1 or 2");
    return;
  }
  uint32_t scale = in_dispatch ? model_entry(decoder->machine->model)->threads[axis] : 0;
  decoder_put(decoder, word_at(decoder_step(decoder, run, NO_WORDS, 1, axis, scale), 0));
}

// Every write is visible at once, so a barrier matters only if it makes threads wait.
static void decode_barrier(Decoder *decoder, bool synchronises) {
  if (synchronises)
    decoder_step(decoder, wait_for_group, NO_WORDS, 0, 0, 0);
}

bool exec_decode_group_op(Decoder *decoder, Op op) {
  switch (op) {
  case OP_THREAD_ID: put_id(decoder, thread_id, true); break;
  case OP_THREAD_ID_IN_GROUP: put_id(decoder, thread_id, false); break;
  case OP_GROUP_ID: put_id(decoder, group_id, false); break;
  case OP_FLATTENED_THREAD_ID_IN_GROUP:
    decoder_put(decoder, word_at(decoder_step(decoder, thread_id, NO_WORDS, 1, FLATTENED, 0), 0));
    break;
  case OP_BARRIER: decode_barrier(decoder, decoder_immediate(decoder, 1) & BARRIER_MODE_SYNC_GROUP); break;
  case OP_BARRIER_BY_MEMORY_TYPE:
  case OP_BARRIER_BY_MEMORY_HANDLE:
    decode_barrier(decoder, decoder_immediate(decoder, 2) & BARRIER_GROUP_SYNC);
    break;
  default: return false;
  }
  return true;
}
