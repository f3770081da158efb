// What the makers of file variants share.
#ifndef DXK_ORACLE_FILE_VARIANTS_H
#define DXK_ORACLE_FILE_VARIANTS_H

#include "harness.h"

// A number near `old`, or one at which checks tend to go wrong.
uint64_t random_number(Random *random, uint64_t old);

// Copies bitcode with one record changed, dropped or repeated. Describes the change, or gives NULL.
const char *change_record(Random *random, Bytes bitcode, Buffer *out);

#endif
