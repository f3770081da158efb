// The instruction statistics of dx.counters, which a container keeps in its reflection module.
#ifndef DXK_MODEL_COUNTERS_H
#define DXK_MODEL_COUNTERS_H

#include "ir/module.h"

// In metadata's order. Its names are these in lower case.
typedef enum Counter {
  COUNTER_ARRAY_LOCAL_BYTES,
  COUNTER_ARRAY_LOCAL_LDST,
  COUNTER_ARRAY_STATIC_BYTES,
  COUNTER_ARRAY_STATIC_LDST,
  COUNTER_ARRAY_TGSM_BYTES,
  COUNTER_ARRAY_TGSM_LDST,
  COUNTER_ATOMIC,
  COUNTER_BARRIER,
  COUNTER_BRANCHES,
  COUNTER_FENCE,
  COUNTER_FLOATS,
  COUNTER_GS_CUT,
  COUNTER_GS_EMIT,
  COUNTER_INSTS,
  COUNTER_INTS,
  COUNTER_SIG_LD,
  COUNTER_SIG_ST,
  COUNTER_TEX_BIAS,
  COUNTER_TEX_CMP,
  COUNTER_TEX_GRAD,
  COUNTER_TEX_LOAD,
  COUNTER_TEX_NORM,
  COUNTER_TEX_STORE,
  COUNTER_UINTS,
  COUNTER_COUNT
} Counter;

typedef struct Counters {
  uint32_t values[COUNTER_COUNT];
} Counters;

const char *model_counter_name(Counter counter);

// Zero for a counter that the metadata lacks.
Counters model_read_counters(const IrModule *module);

// Counts the module's code.
Counters model_count_instructions(const IrModule *module);

void model_write_counters(IrModule *module, const Counters *counters);

#endif
