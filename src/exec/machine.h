// A decoded shader and the state in which it runs.
//
// A register holds one 32-bit word for each lane of a wave. Narrower values are zero-extended, a 64-bit value
// takes two registers, and vectors and structs are lists of registers. Steps compute every lane, active or
// not, so that their loops vectorise; only effects and the moves into phis heed the mask.
#ifndef DXK_EXEC_MACHINE_H
#define DXK_EXEC_MACHINE_H

#include "exec/views.h"

enum { SMALLEST_WAVE = 4, LARGEST_WAVE = 128, LANE_BATCH = 8 };

// A number while decoding, and from allocation on an offset into a wave's registers.
typedef uint32_t Register;

typedef struct Step Step;
typedef struct Wave Wave;

// Returns the next step, or NULL when the wave has ended, waits at a barrier or has failed the context.
typedef const Step *Handler(Wave *wave, const Step *step);

struct Step {
  Handler *run;
  Register *in, *out; // no output shares its register with an input
  uint32_t in_count, out_count;
  uint32_t detail, other; // the handler says what these mean
  const IrFunction *function;
  IrValue instruction;
};

// A global or an alloca. Its memory is words, laid out like registers; a pointer is the object's index and an
// offset in words.
typedef struct Object {
  enum { OBJECT_GROUP_SHARED, OBJECT_CONSTANT, OBJECT_LOCAL } space;
  uint32_t first, size;       // in the machine's `shared`, or in a thread's locals
  const uint32_t *initial;    // or NULL for zeros
  const IrFunction *function; // NULL for a global
  IrValue value;
} Object;

typedef struct Machine {
  Context *context;
  const Model *model;
  Views views;
  uint32_t wave_size;
  uint32_t width; // of a register: the wave size, but at least LANE_BATCH

  VECTOR(Step) steps;
  VECTOR(Object) objects;
  IdVector constants; // the values of the first registers
  uint32_t register_count, shared_words, local_words;
  bool uses_quads;

  uint32_t *shared;        // groupshared and constant objects
  uint32_t *thread_ids[4]; // by position in the group: x, y, z and the flattened index
  uint32_t group[3];
} Machine;

// Where lanes that do not exist wait.
enum { NEVER = INT32_MAX };

struct Wave {
  uint32_t *registers;
  size_t width;
  Machine *machine;
  uint32_t *locals;           // word N of a lane is at N * width + lane
  uint32_t first, lane_count; // the positions in the group of its threads
  const Step *next, *barrier; // where it goes on, and the barrier at which it waits
  int32_t next_waiting;       // the lowest `resume` of the inactive lanes
  uint32_t *active;           // all ones or zero
  int32_t *resume;            // of an inactive lane: the step at which it joins in again
};

static inline const uint32_t *step_input(const Wave *wave, const Step *step, uint32_t position) {
  return wave->registers + step->in[position];
}

static inline uint32_t *step_output(const Wave *wave, const Step *step, uint32_t position) {
  return wave->registers + step->out[position];
}

// For the hottest steps: where the loader can choose between two builds, one uses vectors of a whole batch.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx2", "default"), flatten))
#else
#define VECTORISED
#endif

// Knowing that the count is whole batches lets compilers vectorise the loop without a remainder.
#define EACH_LANE(lane, width)                                                                               \
  for (size_t lane = 0, lane##_end = (width) & ~(size_t)(LANE_BATCH - 1); lane < lane##_end; lane++)

#define EACH_ACTIVE_LANE(lane, wave)                                                                         \
  for (uint32_t lane = 0; lane < (wave)->lane_count; lane++)                                                 \
    if ((wave)->active[lane])

static inline void lanes_move(uint32_t *restrict to, const uint32_t *restrict from,
                              const uint32_t *restrict active, size_t width) {
  EACH_LANE(lane, width) {
    to[lane] ^= (to[lane] ^ from[lane]) & active[lane];
  }
}

// A running wave always has one.
static inline uint32_t wave_first_active_lane(const Wave *wave) {
  uint32_t lane = 0;
  while (!wave->active[lane])
    lane++;
  return lane;
}

// The value in the input at `position` and the one after it.
static inline uint64_t step_wide_input(const Wave *wave, const Step *step, uint32_t position, size_t lane) {
  return step_input(wave, step, position)[lane] | (uint64_t)step_input(wave, step, position + 1)[lane] << 32;
}

static inline void step_set_wide_output(const Wave *wave, const Step *step, uint32_t lane, uint64_t value) {
  step_output(wave, step, 0)[lane] = (uint32_t)value;
  step_output(wave, step, 1)[lane] = (uint32_t)(value >> 32);
}

// The function and the text of an instruction, for a message.
COLD Place exec_place(const Machine *machine, const IrFunction *function, IrValue instruction);

// Fails the context with the thread's name followed by the text, at the step's instruction. Returns NULL.
COLD const Step *exec_fault(const Wave *wave, const Step *step, uint32_t lane, dxk_status status,
                            const char *format, ...) PRINTF_LIKE(5);
COLD const Step *exec_miss_barrier(const Wave *wave, const Step *barrier, uint32_t lane);

#endif
