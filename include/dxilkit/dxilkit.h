// All of dxilkit.
#ifndef DXILKIT_DXILKIT_H
#define DXILKIT_DXILKIT_H

#include "dxilkit/assemble.h"
#include "dxilkit/builder.h"
#include "dxilkit/compile.h"
#include "dxilkit/core.h"
#include "dxilkit/disassemble.h"
#include "dxilkit/edit.h"
#include "dxilkit/explain.h"
#include "dxilkit/limits.h"
#include "dxilkit/rebind.h"
#include "dxilkit/reflect.h"
#include "dxilkit/root_signature.h"
#include "dxilkit/run.h"
#include "dxilkit/tree.h"
#include "dxilkit/validate.h"

#endif
