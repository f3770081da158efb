#include "hlsl/breaks.h"

#include "hlsl/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define JUMP "  br label %"
#define LABEL "label %"

static bool push(Jumps *jumps, Jump jump) {
  if (jumps->count == jumps->capacity) {
    size_t capacity = 2 * jumps->capacity + 16;
    Jump *items = realloc(jumps->items, capacity * sizeof *items);
    if (!items)
      return false;
    *jumps = (Jumps){items, jumps->count, capacity};
  }
  jumps->items[jumps->count++] = jump;
  return true;
}

static const Jump *last(const Jumps *jumps) {
  return jumps->count ? &jumps->items[jumps->count - 1] : nullptr;
}

// The name tells only for what clang and hlsl.h define; the shader's own functions may do anything.
static bool may_call_waves(const char *line) {
  const char *call = strstr(line, " call "), *callee = call ? strchr(call, '@') : nullptr;
  if (!callee || starts_with(callee, "@llvm."))
    return false;
  bool is_ours =
      starts_with(callee, "@dxk.") || starts_with(callee, "@_ZN4hlsl") || starts_with(callee, "@_ZNK4hlsl");
  return !is_ours || strstr(callee, "Wave") || strstr(callee, "Quad");
}

// A jump back to `start` shows that the blocks since then are in a loop.
static bool close_loop(Breaks *breaks, unsigned long start) {
  for (const Jump *jump; (jump = last(&breaks->candidates)) && jump->block >= start;
       breaks->candidates.count--)
    if (jump->target > breaks->block &&
        !push(&breaks->exits, (Jump){jump->line, jump->block, jump->target, start}))
      return false;
  return true;
}

static bool note_jump(Breaks *breaks, const char *line, unsigned long target) {
  Jump jump = {breaks->lines_noted, breaks->block, target};
  if (target <= breaks->block)
    return close_loop(breaks, target);
  if (!starts_with(line, JUMP))
    return push(&breaks->conditions, jump);
  const Jump *condition = last(&breaks->conditions);
  return breaks->last_calling_block <= (condition ? condition->block : 0) || push(&breaks->candidates, jump);
}

bool breaks_note(Breaks *breaks, const char *line) {
  breaks->lines_noted++;
  if (starts_with(line, "define ")) {
    breaks->block = breaks->last_calling_block = 0;
    breaks->conditions.count = breaks->candidates.count = 0;
  } else if (starts_with(line, "declare ")) {
    breaks->uses_waves |= strstr(line, "@dxk.op.Wave") || strstr(line, "@dxk.op.Quad");
  } else if (isdigit((unsigned char)*line)) {
    breaks->block = strtoul(line, nullptr, 10);
    while (last(&breaks->conditions) && last(&breaks->conditions)->target <= breaks->block)
      breaks->conditions.count--;
  } else if (*line == ' ') {
    if (may_call_waves(line))
      breaks->last_calling_block = breaks->block;
    for (const char *at = line; (at = strstr(at, LABEL)); at++)
      if (!note_jump(breaks, line, strtoul(at + strlen(LABEL), nullptr, 10)))
        return false;
  }
  return true;
}

static int later_line_first(const void *first, const void *second) {
  unsigned long line = ((const Jump *)first)->line, other = ((const Jump *)second)->line;
  return (line < other) - (line > other);
}

// The condition holds in every lane that tests it, and no optimiser knows that.
bool breaks_rewrite(Breaks *breaks, const char *line, FILE *out) {
  if (!breaks->lines_written++ && breaks->exits.count)
    qsort(breaks->exits.items, breaks->exits.count, sizeof(Jump), later_line_first);
  const Jump *jump = last(&breaks->exits);
  if (!breaks->uses_waves || !jump || jump->line != breaks->lines_written)
    return false;
  breaks->has_rewritten = true;
  const char *attachments = line + strcspn(line, ",\n");
  fprintf(out, "  %%dxk.leaves.%lu = call i1 @llvm.dx.wave.any(i1 true)%s", jump->block, attachments);
  fprintf(out, "  br i1 %%dxk.leaves.%lu, label %%%lu, label %%%lu%s", jump->block, jump->target, jump->loop,
          attachments);
  breaks->exits.count--;
  return true;
}

void breaks_finish(const Breaks *breaks, FILE *out) {
  if (breaks->has_rewritten)
    fputs("declare i1 @llvm.dx.wave.any(i1)\n", out);
}

void breaks_free(Breaks *breaks) {
  free(breaks->conditions.items);
  free(breaks->candidates.items);
  free(breaks->exits.items);
}
