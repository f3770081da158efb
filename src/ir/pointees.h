// Carries what DXIL's pointers point to through modern LLVM, whose pointers are opaque.
//
// Inside a function, the pointee follows from the instructions. In signatures and in metadata it does not, so
// it is written down as a poison value of that type, or null for what is no pointer:
//
//   !dx.pointees = !{!0, ...}
//   !0 = !{ptr @function, <the result's>, <the first parameter's>, ...}
//   !1 = !{!"dx.pointer", ptr undef, %struct.Texture poison} ; stands for `%struct.Texture* undef`
#ifndef DXK_IR_POINTEES_H
#define DXK_IR_POINTEES_H

#include "ir/module.h"

// Adds these records to a DXIL module that is about to be printed with opaque pointers.
void ir_record_pointees(IrModule *module);

// Removes them from a modern module, and gives their typed pointers back to those functions, their arguments
// and the values in metadata. Records that no longer fit their function have no effect.
void ir_restore_pointees(IrModule *module);

#endif
