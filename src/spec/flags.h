// The module's shader flags, and the feature bits of SFI0 and RDAT that follow from them.
#ifndef DXK_SPEC_FLAGS_H
#define DXK_SPEC_FLAGS_H

#include "base/span.h"

enum { NO_BIT = 0xFF };

// Each value is the flag's bit in the module's flags.
typedef enum ShaderFlag {
#define FLAG(identifier, bit, feature_bit, name, feature_name, description) FLAG_##identifier = (bit),
#include "spec/flags.def"
#undef FLAG
  SHADER_FLAG_COUNT
} ShaderFlag;

typedef uint64_t ShaderFlags;

#define FLAG_BIT(identifier) (UINT64_C(1) << FLAG_##identifier)

// The flags that a shader's author chooses. The others follow from the code and the declarations.
#define FLAGS_CHOSEN                                                                                         \
  (FLAG_BIT(DISABLE_OPTIMIZATIONS) | FLAG_BIT(DISABLE_MATH_REFACTORING) | FLAG_BIT(EARLY_DEPTH_STENCIL) |    \
   FLAG_BIT(ALL_RESOURCES_BOUND) | FLAG_BIT(NATIVE_LOW_PRECISION))

// The flags that the validator compares with those that follow.
#define FLAGS_CHECKED                                                                                        \
  (((UINT64_C(1) << SHADER_FLAG_COUNT) - 1) &                                                                \
   ~(FLAGS_CHOSEN | FLAG_BIT(LEVEL9_COMPARISON_FILTERING) | FLAG_BIT(ROVS) | FLAG_BIT(RESERVED)))

// The flags that a function can have but a module cannot.
#define FLAGS_OF_FUNCTIONS (FLAG_BIT(USES_DERIVATIVES) | FLAG_BIT(REQUIRES_GROUP))

typedef struct ShaderFlagInfo {
  uint8_t bit;
  uint8_t feature_bit; // or NO_BIT
  const char *name;
  const char *feature_name; // or NULL
  const char *description;
} ShaderFlagInfo;

// These give NULL for a bit that means nothing.
const ShaderFlagInfo *shader_flag_info(unsigned bit);
const ShaderFlagInfo *shader_feature_info(unsigned feature_bit);

// The value of SFI0 for a module, or of a function's feature mask in RDAT.
uint64_t shader_features(ShaderFlags flags);

#endif
