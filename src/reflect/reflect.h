// Turns a shader's metadata and parts into the public structs of dxilkit/reflect.h.
#ifndef DXK_REFLECT_REFLECT_H
#define DXK_REFLECT_REFLECT_H

#include "base/context.h"
#include "dxilkit/reflect.h"

// The result is in the context's `kept` arena. NULL after failing the context.
const dxk_reflection *reflect_shader(Context *context, Bytes input, const dxk_reflect_options *options);

#endif
