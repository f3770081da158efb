#include "spec/ops.h"

// The short words of ops.def's last columns.
enum {
  ALL = STAGES_ALL,
  PIXEL = STAGE_BIT(PIXEL),
  VERTEX = STAGE_BIT(VERTEX),
  GEOMETRY = STAGE_BIT(GEOMETRY),
  HULL = STAGE_BIT(HULL),
  DOMAIN = STAGE_BIT(DOMAIN),
  LIBRARY = STAGE_BIT(LIBRARY),
  RAY_GENERATION = STAGE_BIT(RAY_GENERATION),
  INTERSECTION = STAGE_BIT(INTERSECTION),
  ANY_HIT = STAGE_BIT(ANY_HIT),
  MISS = STAGE_BIT(MISS),
  CALLABLE = STAGE_BIT(CALLABLE),
  MESH = STAGE_BIT(MESH),
  AMPLIFICATION = STAGE_BIT(AMPLIFICATION),
  NODE = STAGE_BIT(NODE),
  GRAPHICS = STAGES_GRAPHICS,
  GROUPS = STAGES_THREAD_GROUP,
  QUADS = LIBRARY | PIXEL | GROUPS,
  HITS = LIBRARY | STAGES_HIT,
  RAYS = LIBRARY | STAGES_RAY,
  TRACERS = LIBRARY | RAY_GENERATION | STAGE_BIT(CLOSEST_HIT) | MISS,

  PURE = OP_IS_READ_NONE,
  READS = OP_IS_READ_ONLY,
  ARGUMENT_MEMORY = OP_IS_ARGUMENT_MEMORY_ONLY,
  NO_DUPLICATE = OP_IS_NO_DUPLICATE,
  NO_RETURN = OP_IS_NO_RETURN,
  WAVE = OP_IS_WAVE,
  QUAD = OP_IS_QUAD,
  GRADIENT = OP_IS_GRADIENT,
  BARRIER = OP_IS_BARRIER,
  FEEDBACK = OP_IS_FEEDBACK,
  TRANSLATED = OP_IS_TRANSLATED,
  RESERVED = OP_IS_RESERVED
};

const OpInfo op_table[OP_COUNT + 1] = {
#define OP(opcode, identifier, name, class_name, overloads, signature, operands, minor, stages, attributes,  \
           text)                                                                                             \
  [opcode] = {name, class_name, overloads, signature, operands, stages, attributes, minor},
#include "spec/ops.def"
#undef OP
    [OP_NONE] = {"", "", "", "v", "", ALL, 0, 0}};

String op_argument_name(uint64_t opcode, uint32_t position) {
  if (position == 0)
    return STRING("opcode");
  const char *name = op_info(opcode)->operand_names;
  for (; *name && position > 1; name++)
    position -= *name == ',';
  return (String){name, strcspn(name, ",")};
}

uint32_t op_cap(Version shader_model) {
  static const uint16_t caps[] = {137, 139, 141, 162, 165, 216, 222, 226, 258, OP_COUNT};
  return caps[MINIMUM(version_minor(shader_model), COUNT_OF(caps) - 1)];
}

Op op_find(String name) {
  unsigned opcode = 0;
  while (opcode < OP_COUNT && !string_equal_ignoring_case(name, string_from(op_table[opcode].name)))
    opcode++;
  return (Op)opcode;
}

const char *op_reserved_description(uint64_t opcode) {
  static const char *const descriptions[OP_COUNT + 1] = {
#define OP(opcode, identifier, name, class_name, overloads, signature, operands, minor, stages, attributes,  \
           text)                                                                                             \
  [opcode] = (attributes) & RESERVED ? text : nullptr,
#include "spec/ops.def"
#undef OP
  };
  return descriptions[MINIMUM(opcode, OP_NONE)];
}

const char *op_letter_text(char letter) {
  switch (letter) {
  case 'v': return "void";
  case '1': return "i1";
  case '8': return "i8";
  case 'w': return "i16";
  case 'i': return "i32";
  case 'l': return "i64";
  case 'h': return "half";
  case 'f': return "float";
  case 'd': return "double";
  case 'p': return "float*";
  case 'u': return "pointer to a struct";
  case 's': return "resource struct";
  case '<': return "vectors of these";
  case '>': return "in vectors only";
  case 'o': return "T";
  case 'b': return "i1 (for each element of T)";
  case 'n': return "i32 (for each element of T)";
  case 'e': return "element of T";
  case 'r': return "%dx.types.ResRet.T";
  case 'c': return "%dx.types.CBufRet.T";
  case 'q': return "%dx.types.fourT";
  case 'A': return "%dx.types.ResourceProperties";
  case 'B': return "%dx.types.ResBind";
  case 'C': return "%dx.types.i32c";
  case 'D': return "%dx.types.Dimensions";
  case 'F': return "%dx.types.fouri32";
  case 'H': return "%dx.types.Handle";
  case 'I': return "%dx.types.NodeInfo";
  case 'J': return "%dx.types.NodeRecordInfo";
  case 'N': return "%dx.types.NodeHandle";
  case 'O': return "%dx.types.HitObject";
  case 'P': return "%dx.types.SamplePos";
  case 'Q': return "%dx.types.fouri16";
  case 'R': return "%dx.types.NodeRecordHandle";
  case 'S': return "%dx.types.splitdouble";
  case 'T': return "%dx.types.twoi32";
  default: return "";
  }
}

const char *op_attribute_name(unsigned bit) {
  static const char names[][16] = {"readnone", "readonly", "argmemonly", "noduplicate",
                                   "noreturn", "wave",     "quad",       "gradient",
                                   "barrier",  "feedback", "translated", "reserved"};
  return bit < COUNT_OF(names) ? names[bit] : nullptr;
}
