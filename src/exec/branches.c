// The steps that steer a wave's lanes apart and together again.
#include "exec/branches.h"

// Activates the lanes that wait at `next`, the lowest step at which any does.
static const Step *resume_at(Wave *wave, int32_t next) {
  int32_t next_waiting = NEVER;
  EACH_LANE(lane, wave->width) {
    uint32_t active = 0 - (uint32_t)(wave->resume[lane] == next);
    int32_t waits_at = wave->resume[lane] | (int32_t)(active >> 1);
    wave->active[lane] = active;
    next_waiting = MINIMUM(next_waiting, waits_at);
  }
  wave->next_waiting = next_waiting;
  return wave->machine->steps.items + next;
}

static const Step *go_to(Wave *wave, uint32_t target) {
  if ((int32_t)target < wave->next_waiting)
    return wave->machine->steps.items + target;
  EACH_LANE(lane, wave->width) {
    wave->resume[lane] =
        (int32_t)((target & wave->active[lane]) | (wave->resume[lane] & ~wave->active[lane]));
  }
  return resume_at(wave, wave->next_waiting);
}

const Step *exec_jump(Wave *wave, const Step *step) {
  return go_to(wave, step->detail);
}

static void part_ways(Wave *restrict wave, const uint32_t *restrict condition, uint32_t if_true,
                      uint32_t if_false) {
  EACH_LANE(lane, wave->width) {
    uint32_t target = if_false ^ ((if_true ^ if_false) & (0 - (condition[lane] & 1)));
    wave->resume[lane] =
        (int32_t)((target & wave->active[lane]) | (wave->resume[lane] & ~wave->active[lane]));
  }
}

const Step *exec_branch(Wave *wave, const Step *step) {
  const uint32_t *condition = step_input(wave, step, 0);
  uint32_t some_true = 0, some_false = 0;
  EACH_LANE(lane, wave->width) {
    some_true |= wave->active[lane] & condition[lane];
    some_false |= wave->active[lane] & ~condition[lane];
  }
  if (!(some_true & some_false & 1))
    return go_to(wave, some_true & 1 ? step->detail : step->other);
  part_ways(wave, condition, step->detail, step->other);
  return resume_at(wave, MINIMUM((int32_t)MINIMUM(step->detail, step->other), wave->next_waiting));
}

static void move_lanes(uint32_t *restrict to, const uint32_t *restrict from, const uint32_t *restrict active,
                       size_t width) {
  EACH_LANE(lane, width) {
    to[lane] ^= (to[lane] ^ from[lane]) & active[lane];
  }
}

const Step *exec_move(Wave *wave, const Step *step) {
  for (uint32_t i = 0; i < step->out_count; i++)
    move_lanes(step_output(wave, step, i), step_input(wave, step, i), wave->active, wave->width);
  return step + 1;
}
