#include "spec/flags.h"

static const ShaderFlagInfo table[SHADER_FLAG_COUNT] = {
#define FLAG(identifier, bit, ...) [bit] = {bit, __VA_ARGS__},
#include "spec/flags.def"
};

const ShaderFlagInfo *shader_flag_info(unsigned bit) {
  return bit < SHADER_FLAG_COUNT ? &table[bit] : nullptr;
}

const ShaderFlagInfo *shader_feature_info(unsigned feature_bit) {
  for (unsigned bit = 0; bit < SHADER_FLAG_COUNT && feature_bit != NO_BIT; bit++)
    if (table[bit].feature_bit == feature_bit)
      return &table[bit];
  return nullptr;
}

uint64_t shader_features(ShaderFlags flags) {
  // 16-bit types are one feature or the other, and neither if they do not occur.
  if (!(flags & FLAG_BIT(LOW_PRECISION)))
    flags &= ~FLAG_BIT(NATIVE_LOW_PRECISION);
  if (flags & FLAG_BIT(NATIVE_LOW_PRECISION))
    flags &= ~FLAG_BIT(LOW_PRECISION);
  uint64_t features = 0;
  for (flags = low_bits(flags & ~FLAG_BIT(RESERVED), SHADER_FLAG_COUNT); flags; flags &= flags - 1) {
    unsigned feature_bit = table[trailing_zeros(flags)].feature_bit;
    if (feature_bit != NO_BIT)
      features |= UINT64_C(1) << feature_bit;
  }
  return features;
}
