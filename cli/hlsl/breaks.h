// Keeps a wave intrinsic that comes before a `break` or `return` inside its loop. In clang's IR that code
// can never reach the loop's next turn, so it counts as coming after the loop, where the lanes of all turns
// run it together. Its jump therefore gets a way back to the loop's start that no lane takes.
#ifndef DXK_CLI_HLSL_BREAKS_H
#define DXK_CLI_HLSL_BREAKS_H

#include <stdio.h>

// clang numbers blocks in the order of the source.
typedef struct Jump {
  unsigned long line, block, target;
  unsigned long loop; // the first block of the loop that it leaves
} Jump;

typedef struct Jumps {
  Jump *items;
  size_t count, capacity;
} Jumps;

// Starts zeroed.
typedef struct Breaks {
  unsigned long lines_noted, lines_written;
  unsigned long block, last_calling_block;
  Jumps conditions; // that can skip the current block
  Jumps candidates; // forward jumps that follow a call under the same condition
  Jumps exits;      // those of them that leave a loop
  bool uses_waves, has_rewritten;
} Breaks;

// Takes each line of a module in turn. False if memory runs out.
bool breaks_note(Breaks *breaks, const char *line);

// Takes the same lines again. True if it has written something in the line's place.
bool breaks_rewrite(Breaks *breaks, const char *line, FILE *out);

// Declares what the new lines call.
void breaks_finish(const Breaks *breaks, FILE *out);

void breaks_free(Breaks *breaks);

#endif
