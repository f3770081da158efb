// Gives signature elements their rows and columns, as DXC does.
#ifndef DXK_MODEL_PACKING_H
#define DXK_MODEL_PACKING_H

#include "model/model.h"

typedef enum PackingMode {
  PACK_PREFIX_STABLE, // DXC's default: adding elements at the end moves none of the others
  PACK_OPTIMIZED      // fewest rows; stages only link if their signatures are the same
} PackingMode;

// Each element needs its semantic, point, type, interpolation, size, indices and stream. Fails the context
// with DXK_INVALID, naming the element, if one finds no room.
bool model_pack_signature(Context *context, ModelSignature *signature, PackingMode mode, bool min_precision);

#endif
