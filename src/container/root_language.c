#include "container/root_language.h"

static const char *sampler_flag_word(uint32_t bit) {
  const char *name = root_sampler_flag_name(bit);
  return name ? name + strlen("SAMPLER_FLAG_") : nullptr;
}

static const char *root_flag_word(uint32_t bit) {
  return bit == 10 ? "CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED" : root_flag_name(bit);
}

#define ARGUMENT(Type, member, keyword, ...) {keyword, offsetof(Type, member), __VA_ARGS__}
#define SPACE(Type) ARGUMENT(Type, space, "space", FIELD_NUMBER)
#define VISIBILITY(Type)                                                                                     \
  ARGUMENT(Type, visibility, "visibility", FIELD_ENUM, 0, root_visibility_name, "SHADER_VISIBILITY_")
#define ADDRESS(member, keyword)                                                                             \
  ARGUMENT(RootSampler, member, keyword, FIELD_ENUM, 0, root_address_name, "TEXTURE_ADDRESS_")

static const RootArgument TABLE[] = {VISIBILITY(RootParameter), {0}};

static const RootArgument CONSTANTS[] = {
    ARGUMENT(RootParameter, value_count, "num32BitConstants", FIELD_NUMBER, .required = true),
    SPACE(RootParameter),
    VISIBILITY(RootParameter),
    {0}};

static const RootArgument DESCRIPTOR[] = {
    SPACE(RootParameter),
    VISIBILITY(RootParameter),
    ARGUMENT(RootParameter, flags, "flags", FIELD_FLAGS, ROOT_VERSION_1_1, root_descriptor_flag_name, ""),
    {0}};

static const RootArgument RANGE[] = {
    ARGUMENT(RootRange, count, "numDescriptors", FIELD_NUMBER, .special = "unbounded", ROOT_UNBOUNDED),
    SPACE(RootRange),
    ARGUMENT(RootRange, offset, "offset", FIELD_NUMBER, .special = "DESCRIPTOR_RANGE_OFFSET_APPEND",
             ROOT_APPEND),
    ARGUMENT(RootRange, flags, "flags", FIELD_FLAGS, ROOT_VERSION_1_1, root_data_flag_name, ""),
    {0}};

static const RootArgument SAMPLER[] = {
    ARGUMENT(RootSampler, filter, "filter", FIELD_ENUM, 0, root_filter_name, "FILTER_"),
    ADDRESS(address_u, "addressU"),
    ADDRESS(address_v, "addressV"),
    ADDRESS(address_w, "addressW"),
    ARGUMENT(RootSampler, mip_lod_bias, "mipLODBias", FIELD_FLOAT),
    ARGUMENT(RootSampler, max_anisotropy, "maxAnisotropy", FIELD_NUMBER),
    ARGUMENT(RootSampler, comparison, "comparisonFunc", FIELD_ENUM, 0, root_comparison_name, "COMPARISON_",
             "COMPARISON_NONE", 0),
    ARGUMENT(RootSampler, border_color, "borderColor", FIELD_ENUM, 0, root_border_name,
             "STATIC_BORDER_COLOR_"),
    ARGUMENT(RootSampler, min_lod, "minLOD", FIELD_FLOAT),
    ARGUMENT(RootSampler, max_lod, "maxLOD", FIELD_FLOAT),
    SPACE(RootSampler),
    VISIBILITY(RootSampler),
    ARGUMENT(RootSampler, flags, "flags", FIELD_FLAGS, ROOT_VERSION_1_2, sampler_flag_word, ""),
    {0}};

#define PARAMETER_CLAUSE(keyword, type, letter, arguments)                                                   \
  {keyword, type, letter, offsetof(RootParameter, shader_register), arguments}
const RootClause ROOT_PARAMETER_CLAUSES[] = {
    PARAMETER_CLAUSE("DescriptorTable", ROOT_TABLE, 0, TABLE),
    PARAMETER_CLAUSE("RootConstants", ROOT_CONSTANTS, 'b', CONSTANTS),
    PARAMETER_CLAUSE("CBV", ROOT_CBV, 'b', DESCRIPTOR),
    PARAMETER_CLAUSE("SRV", ROOT_SRV, 't', DESCRIPTOR),
    PARAMETER_CLAUSE("UAV", ROOT_UAV, 'u', DESCRIPTOR),
    {0}};

#define RANGE_CLAUSE(keyword, type, letter) {keyword, type, letter, offsetof(RootRange, base_register), RANGE}
const RootClause ROOT_RANGE_CLAUSES[] = {RANGE_CLAUSE("SRV", RANGE_SRV, 't'),
                                         RANGE_CLAUSE("UAV", RANGE_UAV, 'u'),
                                         RANGE_CLAUSE("CBV", RANGE_CBV, 'b'),
                                         RANGE_CLAUSE("Sampler", RANGE_SAMPLER, 's'),
                                         {0}};

const RootClause ROOT_SAMPLER_CLAUSE = {"StaticSampler", 0, 's', offsetof(RootSampler, shader_register),
                                        SAMPLER};

const RootArgument ROOT_FLAGS_ARGUMENT =
    ARGUMENT(RootSignature, flags, "RootFlags", FIELD_FLAGS, 0, root_flag_word, "");

static bool is_lower(char letter) {
  return letter >= 'a' && letter <= 'z';
}

// "LessEqual" is spelled "LESS_EQUAL".
RootWord root_word(const RootArgument *argument, uint32_t value) {
  RootWord word = {""};
  const char *name = argument->name_of(value);
  if (!name)
    return word;
  size_t length = strlen(argument->prefix);
  memcpy(word.text, argument->prefix, length);
  for (const char *at = name; *at; at++) {
    if (at > name && is_lower(at[-1]) && !is_lower(*at))
      word.text[length++] = '_';
    word.text[length++] = (char)(is_lower(*at) ? *at - 'a' + 'A' : *at);
  }
  return word;
}
