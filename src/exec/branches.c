// The steps that steer a wave's lanes apart and together again.
#include "exec/branches.h"

// Activates the lanes that wait at `next`, and returns the lowest step at which another does.
static int32_t activate(uint32_t *restrict active, const int32_t *resume, int32_t next, size_t width) {
  int32_t next_waiting = NEVER;
  EACH_LANE(lane, width) {
    uint32_t mask = active[lane] = 0 - (uint32_t)(resume[lane] == next);
    int32_t waits_at = resume[lane] | (int32_t)(mask >> 1);
    next_waiting = MINIMUM(next_waiting, waits_at);
  }
  return next_waiting;
}

// No lane may wait at a step before `next`.
static const Step *resume_at(Wave *wave, int32_t next) {
  wave->next_waiting = activate(wave->active, wave->resume, next, wave->width);
  return wave->machine->steps.items + next;
}

VECTORISED void exec_activate_all(Wave *wave) {
  int32_t *resume = wave->resume, lane_count = (int32_t)wave->lane_count, index = 0;
  EACH_LANE(lane, wave->width) {
    resume[lane] = index++ < lane_count ? 0 : NEVER;
  }
  resume_at(wave, 0);
}

// Makes each active lane wait at one of two steps.
static void park(int32_t *restrict resume, const uint32_t *active, const uint32_t *condition,
                 uint32_t if_true, uint32_t if_false, size_t width) {
  EACH_LANE(lane, width) {
    uint32_t target = if_false ^ ((if_true ^ if_false) & (0 - (condition[lane] & 1)));
    resume[lane] = (int32_t)((target & active[lane]) | (resume[lane] & ~active[lane]));
  }
}

static const Step *go_to(Wave *wave, uint32_t target) {
  if ((int32_t)target < wave->next_waiting)
    return wave->machine->steps.items + target;
  park(wave->resume, wave->active, wave->active, target, target, wave->width);
  return resume_at(wave, wave->next_waiting);
}

VECTORISED const Step *exec_jump(Wave *wave, const Step *step) {
  return go_to(wave, step->detail);
}

VECTORISED const Step *exec_branch(Wave *wave, const Step *step) {
  const uint32_t *condition = step_input(wave, step, 0);
  uint32_t some_true = 0, some_false = 0;
  EACH_LANE(lane, wave->width) {
    some_true |= wave->active[lane] & condition[lane];
    some_false |= wave->active[lane] & ~condition[lane];
  }
  if (!(some_true & some_false & 1))
    return go_to(wave, some_true & 1 ? step->detail : step->other);
  park(wave->resume, wave->active, condition, step->detail, step->other, wave->width);
  return resume_at(wave, MINIMUM((int32_t)MINIMUM(step->detail, step->other), wave->next_waiting));
}

VECTORISED const Step *exec_move(Wave *wave, const Step *step) {
  for (uint32_t i = 0; i < step->out_count; i++)
    lanes_move(step_output(wave, step, i), step_input(wave, step, i), wave->active, wave->width);
  return step + 1;
}
