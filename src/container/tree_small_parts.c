// The schemas of DXIL, ILDB, SFI0, HASH, ILDN and VERS.
#include "container/small_parts.h"
#include "container/tree_parts.h"
#include "spec/flags.h"

enum { BITCODE_OFFSET = 16, LAST_FEATURE = 33 };

static void encode_program(Mapper *mapper, PartMapping *mapping, Program program, uint32_t bitcode_size) {
  const dxk_tree_node *size_node = mapper_peek(mapper, "Size");
  uint64_t start = (uint64_t)PROGRAM_HEADER_SIZE - BITCODE_OFFSET + program.bitcode_offset;
  uint64_t end = start + bitcode_size, words = (end + 3) / 4;
  if (bitcode_size < program.bitcode.size)
    mapper_fail(mapper, mapper_peek(mapper, "DXILSize"),
                "DXILSize is %u, too small for %u bytes of bitcode; leave it out to have it computed",
                bitcode_size, (unsigned)program.bitcode.size);
  if (program.bitcode_offset < BITCODE_OFFSET)
    mapper_fail(mapper, mapper_peek(mapper, "DXILOffset"),
                "DXILOffset must be at least %d, the size of the header that it counts from", BITCODE_OFFSET);
  if (size_node && program.size_in_words < words)
    mapper_fail(mapper, size_node,
                "Size is %u words, too small for the program's %u; leave it out to have it computed",
                program.size_in_words, (unsigned)words);
  words = size_node ? program.size_in_words : words;
  if (!context_ok(mapper->context) || !mapper_may_build(mapper, end))
    return;
  Buffer *output = mapping->output;
  Bytes bitcode = program.bitcode;
  program.bitcode.size = 0;
  program_encode(&program, output);
  if (!context_ok(mapper->context))
    return;
  uint8_t *header = output->data + output->size - PROGRAM_HEADER_SIZE;
  store_u32(header + 4, (uint32_t)words);
  store_u32(header + 16, program.bitcode_offset);
  store_u32(header + 20, bitcode_size);
  buffer_fill(output, 0, (size_t)start - PROGRAM_HEADER_SIZE);
  buffer_append(output, bitcode.data, bitcode.size);
  mapping->padding = (size_t)(align_up(end, 4) - start - bitcode.size);
}

bool tree_program(Mapper *mapper, PartMapping *mapping) {
  Program program = {.bitcode_offset = BITCODE_OFFSET};
  Problem problem;
  bool for_llvm = mapper->detail == DETAIL_LLVM;
  if (!mapper->reading && !program_decode(mapper->context, &mapping->part, &program, &problem))
    return false;
  program.dxil_major &= UINT8_MAX;
  uint32_t bitcode_size = (uint32_t)program.bitcode.size;
  map_number(mapper, "MajorVersion", REQUIRED, &program.major, 15);
  map_number(mapper, "MinorVersion", REQUIRED, &program.minor, 15);
  map_number(mapper, "ShaderKind", REQUIRED, &program.kind, UINT16_MAX);
  if (for_llvm)
    program.size_in_words = MAXIMUM(program.size_in_words, (PROGRAM_HEADER_SIZE + bitcode_size + 3) / 4);
  map_number(mapper, "Size", OPTIONAL, &program.size_in_words, UINT32_MAX);
  map_number(mapper, "DXILMajorVersion", REQUIRED, &program.dxil_major, UINT8_MAX);
  map_number(mapper, "DXILMinorVersion", REQUIRED, &program.dxil_minor, UINT8_MAX);
  map_number(mapper, "DXILOffset", only_if(program.bitcode_offset != BITCODE_OFFSET && !for_llvm),
             &program.bitcode_offset, UINT32_MAX);
  bool has_size = map_number(mapper, "DXILSize", OPTIONAL, &bitcode_size, UINT32_MAX);
  map_bytes(mapper, "DXIL", OPTIONAL, &program.bitcode, for_llvm);
  if (mapper->reading)
    encode_program(mapper, mapping, program, has_size ? bitcode_size : (uint32_t)program.bitcode.size);
  return true;
}

// Where LLVM's name for a feature is not ours.
static NAMES(llvm_feature_name, [5] = "DX11_1_DoubleExtensions", "DX11_1_ShaderExtensions",
             "LEVEL9ComparisonFiltering", [20] = "Raytracing_Tier_1_1", [27] = "RESERVED",
             [31] = "SampleCmpWithGradientOrBias", [33] = "NextUnusedBit");

bool tree_features(Mapper *mapper, PartMapping *mapping) {
  uint64_t features = 0;
  Problem problem;
  if (!mapper->reading && !features_decode(mapper->context, mapping->part.data, &features, &problem))
    return false;
  for (uint32_t bit = 0; bit <= LAST_FEATURE; bit++) {
    const ShaderFlagInfo *info = shader_feature_info(bit);
    const char *llvm_name = llvm_feature_name(bit);
    bool is_set = features >> bit & 1;
    // Reading takes either name.
    if (!(llvm_name && map_bool(mapper, llvm_name, OPTIONAL, &is_set)) && info)
      map_bool(mapper, info->feature_name, OPTIONAL, &is_set);
    features |= (uint64_t)is_set << bit;
  }
  if (mapper->reading)
    buffer_u64(mapping->output, features);
  return true;
}

bool tree_shader_hash(Mapper *mapper, PartMapping *mapping) {
  ShaderHash hash = {};
  Problem problem;
  if (!mapper->reading && !shader_hash_decode(mapper->context, mapping->part.data, &hash, &problem))
    return false;
  bool includes_source = hash.flags & SHADER_HASH_INCLUDES_SOURCE;
  map_bool(mapper, "IncludesSource", OPTIONAL, &includes_source);
  map_digest(mapper, "Digest", hash.digest);
  hash.flags = includes_source ? SHADER_HASH_INCLUDES_SOURCE : 0;
  if (mapper->reading)
    shader_hash_encode(&hash, mapping->output);
  return true;
}

bool tree_debug_name(Mapper *mapper, PartMapping *mapping) {
  DebugName name = {};
  Problem problem;
  if (!mapper->reading && !debug_name_decode(mapper->context, mapping->part.data, &name, &problem))
    return false;
  map_number(mapper, "Flags", OPTIONAL, &name.flags, UINT16_MAX);
  if (map_string(mapper, "Name", REQUIRED, &name.name) && name.name.size > UINT16_MAX)
    mapper_fail(mapper, mapper->last, "Name can have at most %d bytes", UINT16_MAX);
  if (mapper->reading)
    debug_name_encode(&name, mapping->output);
  return true;
}

bool tree_compiler_version(Mapper *mapper, PartMapping *mapping) {
  CompilerVersion version = {};
  Problem problem;
  if (!mapper->reading && !compiler_version_decode(mapper->context, mapping->part.data, &version, &problem))
    return false;
  map_number(mapper, "Major", REQUIRED, &version.major, UINT16_MAX);
  map_number(mapper, "Minor", REQUIRED, &version.minor, UINT16_MAX);
  map_number(mapper, "VersionFlags", OPTIONAL, &version.flags, UINT32_MAX);
  map_number(mapper, "CommitCount", OPTIONAL, &version.commit_count, UINT32_MAX);
  map_name(mapper, "CommitSha", OPTIONAL, &version.commit);
  map_name(mapper, "CustomVersionString", OPTIONAL, &version.custom);
  if (mapper->reading)
    compiler_version_encode(&version, mapping->output);
  return true;
}
