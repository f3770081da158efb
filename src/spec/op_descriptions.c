// Apart from the table of ops, so that a library which only validates does not link these strings.
#include "spec/ops.h"

const char *op_description(uint64_t opcode) {
  static const char *const descriptions[OP_COUNT] = {
#define OP(opcode, identifier, name, class_name, overloads, signature, operands, minor, stages, attributes,  \
           text)                                                                                             \
  [opcode] = text,
#include "spec/ops.def"
#undef OP
  };
  return opcode < OP_COUNT ? descriptions[opcode] : "";
}
