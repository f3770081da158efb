#include "spec/dxil.h"

#define ENUMERATION(type, function)                                                                          \
  const char *function(uint32_t value) {                                                                     \
    static const char *const names[] = {
#define VALUE(identifier, number, name) [number] = (name),
#define END(type, count)                                                                                     \
  }                                                                                                          \
  ;                                                                                                          \
  return value < (count) ? names[value] : nullptr;                                                           \
  }
#include "spec/enumerations.def"

char resource_register_letter(uint32_t resource_class) {
  return "tubs?"[MINIMUM(resource_class, RESOURCE_CLASS_COUNT)];
}

uint32_t component_bits(uint32_t type) {
  static const uint8_t bits[COMPONENT_TYPE_COUNT] = {0,  1,  16, 16, 32, 32, 64, 64, 16, 32, 64, 16,
                                                     16, 32, 32, 64, 64, 32, 32, 8,  8,  8,  8};
  return type < COMPONENT_TYPE_COUNT ? bits[type] : 0;
}

bool component_is_float(uint32_t type) {
  return type >= COMPONENT_F16 && type <= COMPONENT_UNORM_F64;
}
