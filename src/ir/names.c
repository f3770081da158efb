// Unique names, and the words that IR text has for opcodes and other numbers.
#include "ir/names.h"

String ir_claim_name(IrModule *module, StringMap *names, String name, uint32_t id, const char *separator,
                     uint32_t *next_suffix) {
  String candidate = name;
  while (candidate.size) {
    uint32_t *slot = string_map_slot(module->context, names, candidate);
    if (!slot)
      break;
    if (!*slot) {
      *slot = id;
      return candidate;
    }
    candidate = arena_format(&module->context->arena, "%.*s%s%u", (int)name.size, name.data, separator,
                             (unsigned)(*next_suffix)++);
  }
  return (String){nullptr, 0};
}

#define LOOK_UP(names, index) ((index) < COUNT_OF(names) ? (names)[index] : nullptr)

const char *ir_opcode_name(unsigned opcode) {
  static const char *const names[] = {
#define OPCODE(name, text) text,
#include "ir/opcodes.def"
#undef OPCODE
  };
  return LOOK_UP(names, opcode);
}

const char *ir_predicate_name(unsigned predicate) {
  static const char *const floats[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                       "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
  static const char *const integers[] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
  return predicate < IR_ICMP_EQ ? LOOK_UP(floats, predicate) : LOOK_UP(integers, predicate - IR_ICMP_EQ);
}

const char *ir_atomic_operation_name(unsigned operation) {
  static const char *const names[] = {"xchg", "add",  "sub",  "and",  "nand", "or",   "xor", "max",
                                      "min",  "umax", "umin", "fadd", "fsub", "fmax", "fmin"};
  return LOOK_UP(names, operation);
}

const char *ir_ordering_name(unsigned ordering) {
  static const char *const names[] = {nullptr,   "unordered", "monotonic", "acquire",
                                      "release", "acq_rel",   "seq_cst"};
  return LOOK_UP(names, ordering);
}

const char *ir_linkage_name(unsigned linkage) {
  static const char *const names[] = {"external",  "available_externally",
                                      "linkonce",  "linkonce_odr",
                                      "weak",      "weak_odr",
                                      "appending", "internal",
                                      "private",   "extern_weak",
                                      "common"};
  return LOOK_UP(names, linkage);
}
