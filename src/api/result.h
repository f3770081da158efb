// Turns the context of a public call into its result.
#ifndef DXK_API_RESULT_H
#define DXK_API_RESULT_H

#include "base/buffer.h"

// Begins the context and checks the input's pointer and size. Returns context_ok().
bool api_begin(Context *context, const dxk_allocator *allocator, Bytes input);

// Ends the context. The result takes over the messages, the `kept` arena and, if the call succeeded,
// `output`, which may be NULL. Without a fatal error, any error message makes the status DXK_INVALID.
dxk_result api_finish(Context *context, Buffer *output);

#endif
