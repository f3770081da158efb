#include "container/root_signature.h"

#include "base/floats.h"

#include <float.h>

NAMES(root_flag_name, "AllowInputAssemblerInputLayout", "DenyVertexShaderRootAccess",
      "DenyHullShaderRootAccess", "DenyDomainShaderRootAccess", "DenyGeometryShaderRootAccess",
      "DenyPixelShaderRootAccess", "AllowStreamOutput", "LocalRootSignature",
      "DenyAmplificationShaderRootAccess", "DenyMeshShaderRootAccess", "CBVSRVUAVHeapDirectlyIndexed",
      "SamplerHeapDirectlyIndexed");

NAMES(root_data_flag_name, "DESCRIPTORS_VOLATILE", "DATA_VOLATILE", "DATA_STATIC_WHILE_SET_AT_EXECUTE",
      "DATA_STATIC", [16] = "DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS");

NAMES(root_sampler_flag_name, "SAMPLER_FLAG_UINT_BORDER_COLOR", "SAMPLER_FLAG_NON_NORMALIZED_COORDINATES");

NAMES(root_visibility_name, "All", "Vertex", "Hull", "Domain", "Geometry", "Pixel", "Amplification", "Mesh");

NAMES(root_range_type_name, "SRV", "UAV", "CBuffer", "Sampler");

NAMES(root_address_name, [1] = "Wrap", "Mirror", "Clamp", "Border", "MirrorOnce");

NAMES(root_comparison_name, [1] = "Never", "Less", "Equal", "LessEqual", "Greater", "NotEqual",
      "GreaterEqual", "Always");

NAMES(root_border_name, "TransparentBlack", "OpaqueBlack", "OpaqueWhite", "OpaqueBlackUint",
      "OpaqueWhiteUint");

static NAMES(parameter_type_name, "DescriptorTable", "Constants32Bit", "CBV", "SRV", "UAV");

#define FILTERS(base, reduction)                                                                             \
  [base] = reduction "MinMagMipPoint", reduction "MinMagPointMipLinear",                                     \
  [(base) + 4] = reduction "MinPointMagLinearMipPoint", reduction "MinPointMagMipLinear",                    \
  [(base) + 0x10] = reduction "MinLinearMagMipPoint", reduction "MinLinearMagPointMipLinear",                \
  [(base) + 0x14] = reduction "MinMagLinearMipPoint", reduction "MinMagMipLinear",                           \
  [(base) + 0x55] = reduction "Anisotropic"

// NOLINTNEXTLINE(bugprone-suspicious-missing-comma): each name is a prefix joined to a stem.
NAMES(root_filter_name, FILTERS(0, ""), FILTERS(0x80, "Comparison"), FILTERS(0x100, "Minimum"),
      FILTERS(0x180, "Maximum"));

const char *root_descriptor_flag_name(uint32_t bit) {
  return bit >= 1 && bit <= 3 ? root_data_flag_name(bit) : nullptr;
}

#define HEADER(...) FIELD(RootSignature, __VA_ARGS__)
static const Field HEADER_FIELDS[] = {HEADER(version, "Version", 0, 4, FIELD_DERIVED),
                                      HEADER(parameter_count, "NumRootParameters", 4, 4, FIELD_DERIVED),
                                      HEADER(parameters_offset, "RootParametersOffset", 8, 4, FIELD_DERIVED),
                                      HEADER(sampler_count, "NumStaticSamplers", 12, 4, FIELD_DERIVED),
                                      HEADER(samplers_offset, "StaticSamplersOffset", 16, 4, FIELD_DERIVED),
                                      HEADER(flags, "", 20, 4, FIELD_FLAGS, 0, root_flag_name),
                                      {0}};

#define PARAMETER(...) FIELD(RootParameter, __VA_ARGS__)
static const Field PARAMETER_FIELDS[] = {
    PARAMETER(type, "ParameterType", 0, 4, FIELD_ENUM, 0, parameter_type_name),
    PARAMETER(visibility, "ShaderVisibility", 4, 4, FIELD_ENUM, 0, root_visibility_name),
    PARAMETER(payload_offset, "Offset", 8, 4, FIELD_DERIVED),
    {0}};

enum {
  TABLES = 1 << ROOT_TABLE,
  CONSTANTS = 1 << ROOT_CONSTANTS,
  DESCRIPTORS = 1 << ROOT_CBV | 1 << ROOT_SRV | 1 << ROOT_UAV
};

static const Field PAYLOAD_FIELDS[] = {
    PARAMETER(range_count, "NumRanges", 0, 4, FIELD_DERIVED, TABLES),
    PARAMETER(ranges_offset, "RangesOffset", 4, 4, FIELD_DERIVED, TABLES),
    PARAMETER(value_count, "Num32BitValues", 8, 4, FIELD_NUMBER, CONSTANTS),
    PARAMETER(space, "RegisterSpace", 4, 4, FIELD_NUMBER, CONSTANTS | DESCRIPTORS),
    PARAMETER(shader_register, "ShaderRegister", 0, 4, FIELD_NUMBER, CONSTANTS | DESCRIPTORS),
    PARAMETER(flags, "", 8, 4, FIELD_FLAGS, DESCRIPTORS, root_descriptor_flag_name),
    {0}};

// Version 1.1 put the flags before the offset.
enum { WITHOUT_FLAGS = 1 << 0, WITH_FLAGS = 1 << 1 };

#define RANGE(...) FIELD(RootRange, __VA_ARGS__)
static const Field RANGE_FIELDS[] = {
    RANGE(type, "RangeType", 0, 4, FIELD_ENUM, 0, root_range_type_name),
    RANGE(count, "NumDescriptors", 4, 4, FIELD_SIGNED),
    RANGE(base_register, "BaseShaderRegister", 8, 4, FIELD_NUMBER),
    RANGE(space, "RegisterSpace", 12, 4, FIELD_NUMBER),
    RANGE(offset, "OffsetInDescriptorsFromTableStart", 16, 4, FIELD_NUMBER, WITHOUT_FLAGS),
    RANGE(offset, "OffsetInDescriptorsFromTableStart", 20, 4, FIELD_NUMBER, WITH_FLAGS),
    RANGE(flags, "", 16, 4, FIELD_FLAGS, WITH_FLAGS, root_data_flag_name),
    {0}};

#define SAMPLER(...) FIELD(RootSampler, __VA_ARGS__)
static const Field SAMPLER_FIELDS[] = {
    SAMPLER(filter, "Filter", 0, 4, FIELD_ENUM, 0, root_filter_name),
    SAMPLER(address_u, "AddressU", 4, 4, FIELD_ENUM, 0, root_address_name),
    SAMPLER(address_v, "AddressV", 8, 4, FIELD_ENUM, 0, root_address_name),
    SAMPLER(address_w, "AddressW", 12, 4, FIELD_ENUM, 0, root_address_name),
    SAMPLER(mip_lod_bias, "MipLODBias", 16, 4, FIELD_FLOAT),
    SAMPLER(max_anisotropy, "MaxAnisotropy", 20, 4, FIELD_NUMBER),
    SAMPLER(comparison, "ComparisonFunc", 24, 4, FIELD_ENUM, 0, root_comparison_name),
    SAMPLER(border_color, "BorderColor", 28, 4, FIELD_ENUM, 0, root_border_name),
    SAMPLER(min_lod, "MinLOD", 32, 4, FIELD_FLOAT),
    SAMPLER(max_lod, "MaxLOD", 36, 4, FIELD_FLOAT),
    SAMPLER(shader_register, "ShaderRegister", 40, 4, FIELD_NUMBER),
    SAMPLER(space, "RegisterSpace", 44, 4, FIELD_NUMBER),
    SAMPLER(visibility, "ShaderVisibility", 48, 4, FIELD_ENUM, 0, root_visibility_name),
    SAMPLER(flags, "", 52, 4, FIELD_FLAGS, 0, root_sampler_flag_name),
    {0}};

Shape root_header_shape() {
  return (Shape){HEADER_FIELDS, ROOT_HEADER_SIZE, 0};
}

Shape root_parameter_shape() {
  return (Shape){PARAMETER_FIELDS, ROOT_PARAMETER_SIZE, 0};
}

Shape root_payload_shape(uint32_t version, uint32_t type) {
  bool has_third_word = type == ROOT_CONSTANTS || (type != ROOT_TABLE && version > ROOT_VERSION_1_0);
  return (Shape){PAYLOAD_FIELDS, type > ROOT_UAV ? 0 : has_third_word ? 12 : 8, type};
}

Shape root_range_shape(uint32_t version) {
  return version > ROOT_VERSION_1_0 ? (Shape){RANGE_FIELDS, 24, 1} : (Shape){RANGE_FIELDS, 20, 0};
}

Shape root_sampler_shape(uint32_t version) {
  return (Shape){SAMPLER_FIELDS, version > ROOT_VERSION_1_1 ? 56 : 52, 0};
}

RootSampler root_sampler_default() {
  enum { ANISOTROPIC = 0x55, WRAP = 1, LESS_EQUAL = 4, OPAQUE_WHITE = 2 };
  return (RootSampler){.filter = ANISOTROPIC,
                       .address_u = WRAP,
                       .address_v = WRAP,
                       .address_w = WRAP,
                       .max_anisotropy = 16,
                       .comparison = LESS_EQUAL,
                       .border_color = OPAQUE_WHITE,
                       .max_lod = float_to_bits(FLT_MAX)};
}

typedef struct Decoder {
  Context *context;
  Problem *problem;
  Bytes bytes;
  uint64_t record_bytes; // records may be shared, so their sum can exceed the part
} Decoder;

// Checks that `count` records lie at `offset`, and returns as many zeroed structs of `size` bytes, or NULL.
static void *allocate_records(Decoder *decoder, Shape shape, uint32_t offset, uint32_t count, size_t size,
                              const char *what) {
  uint64_t total = (uint64_t)count * shape.size;
  decoder->record_bytes += total;
  if (!bytes_hold(decoder->bytes, offset, total)) {
    container_problem(decoder->context, decoder->problem, "RTS0", offset,
                      "%u %s of %u bytes each do not fit in a part of %u bytes", count, what, shape.size,
                      (unsigned)decoder->bytes.size);
    return nullptr;
  }
  if (decoder->record_bytes > 2 * (uint64_t)decoder->bytes.size + 65536) {
    container_problem(decoder->context, decoder->problem, "RTS0", offset,
                      "too many tables share the same ranges");
    return nullptr;
  }
  return arena_zeroed(&decoder->context->arena, count, size);
}

static bool decode_payload(Decoder *decoder, uint32_t version, uint32_t index, RootParameter *parameter) {
  Shape shape = root_payload_shape(version, parameter->type);
  if (!shape.size)
    return container_problem(decoder->context, decoder->problem, "RTS0", parameter->payload_offset,
                             "parameter %u has the unknown type %u", index, parameter->type);
  if (!bytes_hold(decoder->bytes, parameter->payload_offset, shape.size))
    return container_problem(decoder->context, decoder->problem, "RTS0", parameter->payload_offset,
                             "the content of parameter %u lies outside the part", index);
  RECORD_DECODE(PAYLOAD_FIELDS, shape.size, shape.variant, decoder->bytes.data + parameter->payload_offset,
                parameter);
  if (parameter->type != ROOT_TABLE)
    return true;
  shape = root_range_shape(version);
  parameter->ranges = allocate_records(decoder, shape, parameter->ranges_offset, parameter->range_count,
                                       sizeof(RootRange), "ranges");
  for (size_t slot = 0; parameter->ranges && slot < parameter->range_count; slot++)
    RECORD_DECODE(RANGE_FIELDS, shape.size, shape.variant,
                  decoder->bytes.data + parameter->ranges_offset + slot * shape.size,
                  &parameter->ranges[slot]);
  return parameter->ranges != nullptr;
}

bool root_signature_decode(Context *context, Bytes bytes, RootSignature *signature, Problem *problem) {
  *signature = (RootSignature){};
  if (bytes.size < ROOT_HEADER_SIZE)
    return container_problem(context, problem, "RTS0", 0,
                             "the part has %u bytes, too few for a root signature's header",
                             (unsigned)bytes.size);
  RootSignature read = {.size = (uint32_t)bytes.size};
  RECORD_DECODE(HEADER_FIELDS, ROOT_HEADER_SIZE, 0, bytes.data, &read);
  if (read.version < ROOT_VERSION_1_0 || read.version > ROOT_VERSION_1_2)
    return container_problem(context, problem, "RTS0", 0,
                             "the version is %u, but must be 1, 2 or 3 (for 1.0, 1.1 or 1.2)", read.version);
  Decoder decoder = {context, problem, bytes, 0};
  read.parameters = allocate_records(&decoder, root_parameter_shape(), read.parameters_offset,
                                     read.parameter_count, sizeof(RootParameter), "parameters");
  if (!read.parameters)
    return false;
  for (uint32_t index = 0; index < read.parameter_count; index++) {
    RECORD_DECODE(PARAMETER_FIELDS, ROOT_PARAMETER_SIZE, 0,
                  bytes.data + read.parameters_offset + (size_t)index * ROOT_PARAMETER_SIZE,
                  &read.parameters[index]);
    if (!decode_payload(&decoder, read.version, index, &read.parameters[index]))
      return false;
  }
  Shape shape = root_sampler_shape(read.version);
  read.samplers = allocate_records(&decoder, shape, read.samplers_offset, read.sampler_count,
                                   sizeof(RootSampler), "static samplers");
  if (!read.samplers)
    return false;
  for (size_t index = 0; index < read.sampler_count; index++)
    RECORD_DECODE(SAMPLER_FIELDS, shape.size, 0, bytes.data + read.samplers_offset + index * shape.size,
                  &read.samplers[index]);
  *signature = read;
  return true;
}

bool root_signature_lay_out(Context *context, RootSignature *signature) {
  uint64_t end = ROOT_HEADER_SIZE + (uint64_t)signature->parameter_count * ROOT_PARAMETER_SIZE;
  signature->parameters_offset = ROOT_HEADER_SIZE;
  for (uint32_t index = 0; index < signature->parameter_count; index++) {
    RootParameter *parameter = &signature->parameters[index];
    parameter->payload_offset = (uint32_t)end;
    end += root_payload_shape(signature->version, parameter->type).size;
    parameter->ranges_offset = (uint32_t)end;
    end += (uint64_t)parameter->range_count * root_range_shape(signature->version).size;
  }
  signature->samplers_offset = (uint32_t)end;
  end += (uint64_t)signature->sampler_count * root_sampler_shape(signature->version).size;
  signature->size = (uint32_t)end;
  return WITHIN_LIMIT(context, OUTPUT_SIZE, end);
}

void root_signature_store(const RootSignature *signature, Buffer *output) {
  uint8_t *bytes = buffer_extend(output, signature->size);
  if (!bytes)
    return;
  Shape range = root_range_shape(signature->version), sampler = root_sampler_shape(signature->version);
  record_store(root_header_shape(), signature, memset(bytes, 0, signature->size));
  for (size_t index = 0; index < signature->parameter_count; index++) {
    const RootParameter *parameter = &signature->parameters[index];
    record_store(root_parameter_shape(), parameter,
                 bytes + signature->parameters_offset + index * ROOT_PARAMETER_SIZE);
    record_store(root_payload_shape(signature->version, parameter->type), parameter,
                 bytes + parameter->payload_offset);
    for (size_t slot = 0; slot < parameter->range_count; slot++)
      record_store(range, &parameter->ranges[slot], bytes + parameter->ranges_offset + slot * range.size);
  }
  for (size_t index = 0; index < signature->sampler_count; index++)
    record_store(sampler, &signature->samplers[index],
                 bytes + signature->samplers_offset + index * sampler.size);
}

void root_signature_encode(RootSignature *signature, Buffer *output) {
  if (root_signature_lay_out(output->context, signature))
    root_signature_store(signature, output);
}
