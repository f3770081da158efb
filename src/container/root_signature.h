// RTS0: a root signature of version 1.0 to 1.2, its checks, and its form in HLSL.
#ifndef DXK_CONTAINER_ROOT_SIGNATURE_H
#define DXK_CONTAINER_ROOT_SIGNATURE_H

#include "container/psv.h"

enum { ROOT_VERSION_1_0 = 1, ROOT_VERSION_1_1, ROOT_VERSION_1_2 };

// The values of all enumerations and flags are Direct3D 12's.
typedef enum RootParameterType { ROOT_TABLE, ROOT_CONSTANTS, ROOT_CBV, ROOT_SRV, ROOT_UAV } RootParameterType;
typedef enum RootRangeType { RANGE_SRV, RANGE_UAV, RANGE_CBV, RANGE_SAMPLER } RootRangeType;

typedef enum RootVisibility {
  VISIBLE_TO_ALL,
  VISIBLE_TO_VERTEX,
  VISIBLE_TO_HULL,
  VISIBLE_TO_DOMAIN,
  VISIBLE_TO_GEOMETRY,
  VISIBLE_TO_PIXEL,
  VISIBLE_TO_AMPLIFICATION,
  VISIBLE_TO_MESH,
  ROOT_VISIBILITIES
} RootVisibility;

// Flags of ranges and root descriptors.
enum {
  ROOT_DESCRIPTORS_VOLATILE = 1,
  ROOT_DATA_VOLATILE = 2,
  ROOT_DATA_STATIC_WHILE_SET = 4,
  ROOT_DATA_STATIC = 8,
  ROOT_DESCRIPTORS_STATIC_KEEPING_BOUNDS = 0x10000
};

constexpr uint32_t ROOT_UNBOUNDED = UINT32_MAX; // as a range's count
constexpr uint32_t ROOT_APPEND = UINT32_MAX;    // as a range's offset

typedef struct RootRange {
  uint32_t type, count, base_register, space;
  uint32_t flags; // from version 1.1
  uint32_t offset;
} RootRange;

#define ROOT_DEFAULT_RANGE(range_type) ((RootRange){.type = (range_type), .count = 1, .offset = ROOT_APPEND})

typedef struct RootParameter {
  uint32_t type, visibility;
  uint32_t shader_register, space; // constants and descriptors
  uint32_t value_count;            // constants
  uint32_t flags;                  // descriptors, from version 1.1
  RootRange *ranges;               // tables
  uint32_t range_count;
  uint32_t payload_offset, ranges_offset; // layout
} RootParameter;

typedef struct RootSampler {
  uint32_t filter, address_u, address_v, address_w;
  uint32_t mip_lod_bias; // the bits of a float
  uint32_t max_anisotropy, comparison, border_color;
  uint32_t min_lod, max_lod; // the bits of floats
  uint32_t shader_register, space, visibility;
  uint32_t flags; // from version 1.2
} RootSampler;

typedef struct RootSignature {
  uint32_t version, flags;
  RootParameter *parameters;
  RootSampler *samplers;
  uint32_t parameter_count, sampler_count;
  uint32_t parameters_offset, samplers_offset, size; // layout
} RootSignature;

enum { ROOT_HEADER_SIZE = 24, ROOT_PARAMETER_SIZE = 12 };

// The records of a version. A parameter's payload lies apart from it.
Shape root_header_shape();
Shape root_parameter_shape();
Shape root_payload_shape(uint32_t version, uint32_t type);
Shape root_range_shape(uint32_t version);
Shape root_sampler_shape(uint32_t version);

NameOf root_flag_name, root_descriptor_flag_name, root_data_flag_name, root_sampler_flag_name,
    root_visibility_name, root_range_type_name, root_filter_name, root_address_name, root_comparison_name,
    root_border_name;

// A sampler with HLSL's defaults.
RootSampler root_sampler_default();

bool root_signature_decode(Context *context, Bytes bytes, RootSignature *signature, Problem *problem);

// Appends the part, after setting the layout members as DXC does. Checks nothing.
void root_signature_encode(RootSignature *signature, Buffer *output);

// The two halves of encoding, for callers with a layout of their own. `size` must cover every record.
bool root_signature_lay_out(Context *context, RootSignature *signature);
void root_signature_store(const RootSignature *signature, Buffer *output);

// These report each fault as an error of `rule`, which may be NULL, and return whether there was none.
// The second makes the checks of the first too; `stage` is the shader's.
bool root_signature_check(Context *context, const RootSignature *signature, const char *rule);
bool root_signature_check_shader(Context *context, const RootSignature *signature, uint32_t stage,
                                 const Psv *psv, const char *rule);

// Reads HLSL's root signature language; a syntax error fails the context, with line and column.
bool root_signature_parse(Context *context, String text, uint32_t version, RootSignature *signature);

// The same, but also for text in string literals, and for HLSL that defines it as a macro. `macro` may be
// empty if there is only one. Version 0 means the one that printed text states, or else 1.1.
bool root_signature_parse_hlsl(Context *context, String source, String macro, uint32_t version,
                               RootSignature *signature);

// Fails the context if the language cannot express some value.
bool root_signature_print(const RootSignature *signature, Buffer *output);

#endif
