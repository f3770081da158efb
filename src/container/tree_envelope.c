#include "container/tree_envelope.h"

static const PartKind KINDS[] = {{PART_DXIL, "Program", tree_program, true},
                                 {PART_SFI0, "Flags", tree_features, true},
                                 {PART_HASH, "Hash", tree_shader_hash, true},
                                 {PART_PSV0, "PSVInfo", tree_psv, true, true},
                                 {PART_ISG1, "Signature", tree_signature, true, true},
                                 {PART_OSG1, "Signature", tree_signature, true, true},
                                 {PART_PSG1, "Signature", tree_signature, true, true},
                                 {PART_RTS0, "RootSignature", tree_root_signature, true},
                                 {PART_ILDB, "Program", tree_program},
                                 {PART_RDAT, "RuntimeData", tree_rdat},
                                 {PART_ILDN, "DebugName", tree_debug_name},
                                 {PART_VERS, "CompilerVersion", tree_compiler_version}};

const PartKind *tree_part_kind(uint32_t name) {
  for (size_t index = 0; index < COUNT_OF(KINDS); index++)
    if (KINDS[index].name == name)
      return &KINDS[index];
  return nullptr;
}

bool map_content(Mapper *mapper, const char *key, const PartKind *kind, PartMapping *mapping) {
  if (!map_open(mapper, key, OPTIONAL))
    return false;
  bool decodes = kind->schema(mapper, mapping);
  map_close(mapper);
  return decodes;
}

void map_header(Mapper *mapper, Header *header, uint32_t part_count) {
  if (!map_open(mapper, "Header", OPTIONAL))
    return;
  map_digest(mapper, "Hash", header->digest);
  if (map_open(mapper, "Version", OPTIONAL)) {
    map_number(mapper, "Major", OPTIONAL, &header->major, UINT16_MAX);
    map_number(mapper, "Minor", OPTIONAL, &header->minor, UINT16_MAX);
    map_close(mapper);
  }
  header->size_node = mapper_peek(mapper, "FileSize");
  header->offsets_node = mapper_peek(mapper, "PartOffsets");
  map_number(mapper, "FileSize", OPTIONAL, &header->size, UINT32_MAX);
  map_count(mapper, "PartCount", part_count);
  if (map_words(mapper, "PartOffsets", OPTIONAL, &header->offsets, FIELD_NUMBER) &&
      words_count(header->offsets) != part_count)
    mapper_fail(mapper, header->offsets_node,
                "there are %u offsets for %u parts; leave PartOffsets out to have them computed",
                words_count(header->offsets), part_count);
  map_close(mapper);
}
