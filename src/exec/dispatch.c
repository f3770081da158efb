// Runs the thread groups of a dispatch one after the other, and within a group one wave at a time.
#include "exec/branches.h"
#include "exec/decoder.h"

enum {
  MOST_THREADS = 1024,
  MOST_GROUPS = 65535,
  MASK_REGISTERS = 2, // a wave's `active` and `resume`
  SLICE = 1 << 16     // steps after which a wave gives way, in case it spins on another
};

typedef struct Scheduler {
  Machine *machine;
  Wave *waves;
  uint32_t wave_count;
  uint64_t step_limit, steps_left;

  // Registers and locals that no wave is using. Without barriers, one set serves all waves in turn.
  uint32_t *spare[MOST_THREADS / SMALLEST_WAVE];
  uint32_t spare_count;
} Scheduler;

static bool choose_wave_size(Machine *machine, uint32_t asked) {
  ModelWaveSize wanted = model_entry(machine->model)->wave_size;
  uint32_t lowest = wanted.minimum ? wanted.minimum : SMALLEST_WAVE;
  uint32_t highest = wanted.minimum ? MAXIMUM(wanted.minimum, wanted.maximum) : LARGEST_WAVE;
  uint32_t size = asked              ? asked
                  : wanted.preferred ? wanted.preferred
                                     : MINIMUM(MAXIMUM(DXK_DEFAULT_WAVE_SIZE, lowest), highest);
  if (size < SMALLEST_WAVE || size > LARGEST_WAVE || size & (size - 1))
    return context_fail(machine->context, DXK_MISUSE, "the wave size %u is not a power of two from 4 to 128",
                        size);
  if (size < lowest || size > highest)
    return context_fail(machine->context, DXK_INVALID, "the shader needs a wave size of at %s %u, not %u",
                        size < lowest ? "least" : "most", size < lowest ? lowest : highest, size);
  machine->wave_size = size;
  machine->width = MAXIMUM(size, LANE_BATCH);
  return true;
}

// Threads fill waves in the order of their flattened index, except that from shader model 6.6 the quads of a
// group with even width and height are squares.
static bool number_threads(Machine *machine, uint32_t thread_count) {
  const uint32_t *size = model_entry(machine->model)->threads;
  bool squares = machine->uses_quads && machine->model->shader_model >= VERSION(6, 6) && size[0] % 2 == 0 &&
                 size[1] % 2 == 0;
  for (size_t i = 0; i < COUNT_OF(machine->thread_ids); i++)
    machine->thread_ids[i] = NEW(machine->context, uint32_t, thread_count + LARGEST_WAVE);
  for (uint32_t position = 0; position < thread_count && context_ok(machine->context); position++) {
    uint32_t in_row_pair = position % (2 * size[0]), index = position;
    if (squares)
      index = position - in_row_pair + (position >> 1 & 1) * size[0] + in_row_pair / 4 * 2 + (position & 1);
    machine->thread_ids[0][position] = index % size[0];
    machine->thread_ids[1][position] = index / size[0] % size[1];
    machine->thread_ids[2][position] = index / size[0] / size[1];
    machine->thread_ids[3][position] = index;
  }
  return context_ok(machine->context);
}

static void fill(uint32_t *words, const uint32_t *values, size_t count, size_t width) {
  if (!values)
    memset(words, 0, count * width * sizeof *words);
  for (size_t i = 0; values && i < count; i++)
    for (size_t lane = 0; lane < width; lane++)
      words[i * width + lane] = values[i];
}

// Memory that Direct3D leaves undefined starts as zeros, so that a run can be repeated.
static void reset_objects(const Machine *machine, unsigned space, uint32_t *words, size_t width) {
  for (uint32_t i = 0; i < machine->objects.count; i++) {
    const Object *object = &machine->objects.items[i];
    if (object->space == space)
      fill(words + object->first * width, object->initial, object->size, width);
  }
}

static uint32_t *new_registers(const Machine *machine) {
  enum { CACHE_LINE = 64 };
  size_t count = ((size_t)machine->register_count + MASK_REGISTERS + machine->local_words) * machine->width;
  uint32_t *block = HEAP_NEW(machine->context, uint32_t, count + CACHE_LINE / sizeof *block);
  if (!block)
    return nullptr;
  block += (0 - (uintptr_t)block) % CACHE_LINE / sizeof *block;
  fill(block, machine->constants.items, machine->constants.count, machine->width);
  return block;
}

static bool start_wave(Scheduler *scheduler, Wave *wave) {
  const Machine *machine = scheduler->machine;
  wave->registers =
      scheduler->spare_count ? scheduler->spare[--scheduler->spare_count] : new_registers(machine);
  if (!wave->registers)
    return false;
  wave->active = wave->registers + machine->register_count * wave->width;
  wave->resume = (int32_t *)wave->active + wave->width;
  wave->locals = wave->active + MASK_REGISTERS * wave->width;
  if (machine->local_words)
    reset_objects(machine, OBJECT_LOCAL, wave->locals, wave->width);
  exec_activate_all(wave);
  return true;
}

static bool run_wave(Scheduler *scheduler, Wave *wave) {
  if (!wave->registers && !start_wave(scheduler, wave))
    return false;
  const Step *step = wave->next;
  uint32_t allowed = (uint32_t)MINIMUM(scheduler->steps_left, SLICE), left = allowed;
  for (; step && left; left--)
    step = step->run(wave, step);
  scheduler->steps_left -= allowed - left;
  wave->next = step;
  if (step && !scheduler->steps_left)
    exec_fault(wave, step, wave_first_active_lane(wave), DXK_LIMIT,
               "has not ended when its group reaches the step limit of %llu",
               (unsigned long long)scheduler->step_limit);
  if (!step && !wave->barrier) {
    scheduler->spare[scheduler->spare_count++] = wave->registers;
    wave->registers = nullptr;
  }
  return context_ok(scheduler->machine->context);
}

// Once no wave can go on, all have ended or all wait at one barrier. Returns whether they go on from it.
static bool pass_barrier(Scheduler *scheduler) {
  const Step *barrier = nullptr;
  for (uint32_t i = 0; i < scheduler->wave_count && !barrier; i++)
    barrier = scheduler->waves[i].barrier;
  for (uint32_t i = 0; i < scheduler->wave_count && barrier; i++) {
    Wave *wave = &scheduler->waves[i];
    if (wave->barrier != barrier)
      return exec_miss_barrier(wave, barrier, 0);
    wave->next = barrier + 1;
    wave->barrier = nullptr;
  }
  return barrier != nullptr;
}

static bool run_group(Scheduler *scheduler) {
  Machine *machine = scheduler->machine;
  reset_objects(machine, OBJECT_GROUP_SHARED, machine->shared, 1);
  scheduler->steps_left = scheduler->step_limit;
  for (uint32_t i = 0; i < scheduler->wave_count; i++)
    scheduler->waves[i].next = machine->steps.items;
  bool running;
  do {
    running = false;
    for (Wave *wave = scheduler->waves; wave < scheduler->waves + scheduler->wave_count; wave++) {
      if (wave->next && !run_wave(scheduler, wave))
        return false;
      running |= wave->next != nullptr;
    }
  } while (running || pass_barrier(scheduler));
  return context_ok(machine->context);
}

static bool run_groups(Machine *machine, const uint32_t groups[3], uint32_t thread_count,
                       uint64_t step_limit) {
  Scheduler scheduler = {.machine = machine,
                         .wave_count = (thread_count + machine->wave_size - 1) / machine->wave_size,
                         .step_limit = step_limit ? step_limit : DXK_DEFAULT_STEP_LIMIT};
  scheduler.waves = NEW(machine->context, Wave, scheduler.wave_count);
  machine->shared = NEW(machine->context, uint32_t, machine->shared_words);
  if (!number_threads(machine, thread_count))
    return false;
  reset_objects(machine, OBJECT_CONSTANT, machine->shared, 1);
  for (uint32_t i = 0, first = 0; i < scheduler.wave_count; i++, first += machine->wave_size)
    scheduler.waves[i] = (Wave){.width = machine->width,
                                .machine = machine,
                                .first = first,
                                .lane_count = MINIMUM(thread_count - first, machine->wave_size)};
  uint32_t *group = machine->group;
  for (group[2] = 0; group[2] < groups[2] && groups[0]; group[2]++)
    for (group[1] = 0; group[1] < groups[1]; group[1]++)
      for (group[0] = 0; group[0] < groups[0]; group[0]++)
        if (!run_group(&scheduler))
          return false;
  return true;
}

bool exec_dispatch(const Model *model, const RootSignature *root, const uint32_t groups[3],
                   const dxk_run_options *options) {
  Context *context = model->module->context;
  if (model->stage != STAGE_COMPUTE)
    return context_fail(context, DXK_UNSUPPORTED, "only compute shaders can be run, and this is a %s shader",
                        stage_name(model->stage));
  const ModelEntry *entry = model_entry(model);
  uint64_t thread_count = 1;
  for (int axis = 0; axis < 3; axis++) {
    thread_count *= MINIMUM(entry->threads[axis], MOST_THREADS + 1);
    if (groups[axis] > MOST_GROUPS)
      return context_fail(context, DXK_MISUSE, "a dispatch has at most 65535 groups on each axis, not %u",
                          groups[axis]);
  }
  if (!entry->function || !ir_has_body(entry->function) || !thread_count || thread_count > MOST_THREADS)
    return context_fail(context, DXK_INVALID, "the entry point needs a body and 1 to 1024 threads");
  Machine machine = {.context = context, .model = model};
  return choose_wave_size(&machine, options->wave_size) &&
         views_begin(&machine.views, context, root, options) && exec_decode(&machine) &&
         run_groups(&machine, groups, (uint32_t)thread_count, options->step_limit);
}
