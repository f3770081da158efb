// The limits on input, as DXK_MOST_NAME. Past one, a call gives DXK_LIMIT and a message that names it.
#ifndef DXILKIT_LIMITS_H
#define DXILKIT_LIMITS_H

enum {
#define DXK_LIMIT_ROW(name, maximum, counted) DXK_MOST_##name = (maximum),
#include "dxilkit/limits.def"
#undef DXK_LIMIT_ROW
};

#endif
