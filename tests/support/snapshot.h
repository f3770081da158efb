// Tests that are a folder of IR files, each beside the output that it must give.
#ifndef DXK_SNAPSHOT_H
#define DXK_SNAPSHOT_H

#include "ir/module.h"
#include "support/testing.h"

// Changes the module as the first line of its text asks.
typedef void SnapshotStep(IrModule *module, String first_line);

// Parses and verifies each NAME.ll of the folder (as DXIL if NAME ends in "_dxil"), runs `step` if there is
// one, verifies again, and compares the printed module with NAME.expected. UPDATE_SNAPSHOTS=1 rewrites those.
// The same file with a byte-order mark and CRLF must give the same.
void assert_snapshots(const char *folder, SnapshotStep *step);

#endif
