// The state of one API call: its memory, its sticky status and its messages.
//
// Everything allocated through a context is released with it, so error paths need no clean-up. The first
// fatal error sticks; code that follows it only has to stay memory-safe and come to an end.
#ifndef DXK_BASE_CONTEXT_H
#define DXK_BASE_CONTEXT_H

#include "base/span.h"
#include "dxilkit/limits.h"

#include <stdarg.h>

typedef struct Context Context;
typedef struct Block Block;

// Memory that is handed out piece by piece and released as a whole. Starts as {.context = context}.
typedef struct Arena {
  Context *context;
  uint8_t *next, *end;
  void *chunks;
  size_t chunk_size;
} Arena;

enum { POOL_CLASS_COUNT = 5 };

struct Context {
  dxk_status status; // the first fatal error
  dxk_allocator allocator;
  Block *blocks;
  Arena pool;                            // for the small blocks
  Block *spare_blocks[POOL_CLASS_COUNT]; // of the pool, by size
  Arena arena;                           // lives as long as the context
  Arena kept;                            // lives as long as the call's result
  dxk_message *messages;
  uint32_t message_count, message_capacity;
  uint32_t dropped_messages; // those past DXK_MOST_MESSAGES
  uint32_t error_count;      // messages of severity DXK_ERROR, dropped ones included
};

typedef enum Limit {
#define DXK_LIMIT_ROW(name, maximum, counted) LIMIT_ID_##name,
#include "dxilkit/limits.def"
#undef DXK_LIMIT_ROW
  LIMIT_COUNT
} Limit;

typedef struct LimitInfo {
  unsigned long maximum;
  const char *counted;
} LimitInfo;

extern const LimitInfo limit_table[LIMIT_COUNT];

// Where a message points. Every field is optional; see dxk_message.
typedef struct Place {
  String name;
  String excerpt;
  uint32_t line, column;
} Place;

// `allocator` may be NULL. The context must not move afterwards.
void context_begin(Context *context, const dxk_allocator *allocator);

// Releases everything.
void context_end(Context *context);

static inline bool context_ok(const Context *context) {
  return context->status == DXK_OK;
}

// Record a fatal error unless there is one already. All return false, for `return context_fail(...)`.
COLD bool context_fail(Context *context, dxk_status status, const char *format, ...) PRINTF_LIKE(3);
COLD bool context_fail_at(Context *context, dxk_status status, Place place, const char *format, ...)
    PRINTF_LIKE(4);
COLD bool context_fail_list(Context *context, dxk_status status, Place place, const char *format,
                            va_list arguments);
COLD bool context_fail_limit(Context *context, Limit limit);
COLD bool context_fail_limit_at(Context *context, Place place, Limit limit);

// True if `count` is within the limit of that name; otherwise fails with DXK_LIMIT.
#define WITHIN_LIMIT(context, name, count)                                                                   \
  (LIKELY((uint64_t)(count) <= DXK_MOST_##name) || (context_fail_limit(context, LIMIT_ID_##name), false))

// Record a finding and carry on. `rule` is NULL or a string that is never freed. Does nothing after a fatal
// error, when findings would be about made-up data. An error makes the call's status DXK_INVALID.
COLD void context_report(Context *context, dxk_severity severity, const char *rule, Place place,
                         const char *format, ...) PRINTF_LIKE(5);
COLD void context_report_list(Context *context, dxk_severity severity, const char *rule, Place place,
                              const char *format, va_list arguments);

// The line, column and excerpt of the byte at `offset` in `text`.
Place place_in_text(String text, size_t offset);

#endif
