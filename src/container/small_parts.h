// SFI0, HASH, ILDN and VERS. Encoders append the part's content.
#ifndef DXK_CONTAINER_SMALL_PARTS_H
#define DXK_CONTAINER_SMALL_PARTS_H

#include "container/container.h"

// SFI0 is one 64-bit number: buffer_u64() encodes it.
bool features_decode(Context *context, Bytes bytes, uint64_t *features, Problem *problem);

enum { SHADER_HASH_INCLUDES_SOURCE = 1 };

// The plain MD5 of the DXIL part's bitcode, or of ILDB's if it includes the source.
typedef struct ShaderHash {
  uint32_t flags;
  uint8_t digest[MD5_SIZE];
} ShaderHash;

bool shader_hash_decode(Context *context, Bytes bytes, ShaderHash *hash, Problem *problem);
void shader_hash_encode(const ShaderHash *hash, Buffer *output);

typedef struct DebugName {
  uint32_t flags;
  String name; // at most 65535 bytes
} DebugName;

bool debug_name_decode(Context *context, Bytes bytes, DebugName *name, Problem *problem);
void debug_name_encode(const DebugName *name, Buffer *output);

typedef struct CompilerVersion {
  uint32_t major, minor, flags, commit_count;
  uint32_t strings_size; // as decoded; encoding computes its own
  String commit, custom;
} CompilerVersion;

// Refuses what DXC's validator refuses.
bool compiler_version_decode(Context *context, Bytes bytes, CompilerVersion *version, Problem *problem);
void compiler_version_encode(const CompilerVersion *version, Buffer *output);

#endif
