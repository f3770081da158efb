#include "hlsl/headers.h"

static const char main_text[] = {
#embed "../../hlsl/hlsl.h" suffix(, 0)
};

static const char bits_text[] = {
#embed "../../hlsl/hlsl_bits.h" suffix(, 0)
};

static const char geometry_text[] = {
#embed "../../hlsl/hlsl_geometry.h" suffix(, 0)
};

static const char math_text[] = {
#embed "../../hlsl/hlsl_math.h" suffix(, 0)
};

static const char memory_text[] = {
#embed "../../hlsl/hlsl_memory.h" suffix(, 0)
};

static const char types_text[] = {
#embed "../../hlsl/hlsl_types.h" suffix(, 0)
};

static const char waves_text[] = {
#embed "../../hlsl/hlsl_waves.h" suffix(, 0)
};

const HlslHeader hlsl_headers[] = {{"/hlsl.h", main_text},
                                   {"/hlsl_bits.h", bits_text},
                                   {"/hlsl_geometry.h", geometry_text},
                                   {"/hlsl_math.h", math_text},
                                   {"/hlsl_memory.h", memory_text},
                                   {"/hlsl_types.h", types_text},
                                   {"/hlsl_waves.h", waves_text},
                                   {}};
