// The steps that steer a wave's lanes apart and together again.
//
// A wave always runs the lanes that wait at the lowest step. The decoder orders the steps so that this brings
// lanes together as early as possible: where paths join, at the end of each turn of a loop, and after it.
#ifndef DXK_EXEC_BRANCHES_H
#define DXK_EXEC_BRANCHES_H

#include "exec/machine.h"

// Readies the masks of a wave that is about to start.
void exec_activate_all(Wave *wave);

// Goes to step `detail`.
Handler exec_jump;

// Goes to step `detail` where the input is true, and to `other` elsewhere.
Handler exec_branch;

// Copies each input to its output in the active lanes only.
Handler exec_move;

#endif
