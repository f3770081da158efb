#include "container/small_parts.h"

#include "container/pool.h"

enum { HASH_SIZE = 4 + MD5_SIZE, VERSION_HEADER_SIZE = 16 };

static bool require_size(Context *context, Problem *problem, const char *part, Bytes bytes, uint64_t size) {
  return bytes.size == size ||
         container_problem(context, problem, part, 0, "the part has %u bytes instead of %llu",
                           (unsigned)bytes.size, (unsigned long long)size);
}

bool features_decode(Context *context, Bytes bytes, uint64_t *features, Problem *problem) {
  *features = bytes.size >= 8 ? load_u64(bytes.data) : 0;
  return require_size(context, problem, "SFI0", bytes, 8);
}

bool shader_hash_decode(Context *context, Bytes bytes, ShaderHash *hash, Problem *problem) {
  *hash = (ShaderHash){};
  if (!require_size(context, problem, "HASH", bytes, HASH_SIZE))
    return false;
  hash->flags = load_u32(bytes.data);
  memcpy(hash->digest, bytes.data + 4, MD5_SIZE);
  return true;
}

void shader_hash_encode(const ShaderHash *hash, Buffer *output) {
  buffer_u32(output, hash->flags);
  buffer_append(output, hash->digest, MD5_SIZE);
}

bool debug_name_decode(Context *context, Bytes bytes, DebugName *name, Problem *problem) {
  *name = (DebugName){};
  size_t length = bytes.size >= 4 ? load_u16(bytes.data + 2) : 0;
  if (!require_size(context, problem, "ILDN", bytes, align_up(4 + length + 1, 4)))
    return false;
  *name = (DebugName){load_u16(bytes.data), {(const char *)bytes.data + 4, length}};
  return true;
}

void debug_name_encode(const DebugName *name, Buffer *output) {
  buffer_u16(output, (uint16_t)name->flags);
  buffer_u16(output, (uint16_t)name->name.size);
  buffer_string(output, name->name);
  buffer_fill(output, 0, 4 - name->name.size % 4);
}

bool compiler_version_decode(Context *context, Bytes bytes, CompilerVersion *version, Problem *problem) {
  *version = (CompilerVersion){};
  uint32_t size = bytes.size >= VERSION_HEADER_SIZE ? load_u32(bytes.data + 12) : 0;
  if (!require_size(context, problem, "VERS", bytes, align_up((uint64_t)VERSION_HEADER_SIZE + size, 4)))
    return false;
  Bytes strings = {bytes.data + VERSION_HEADER_SIZE, size};
  String commit = pool_string(strings, 0), custom = pool_string(strings, (uint32_t)commit.size + 1);
  size_t used = (commit.data ? commit.size + 1 : 0) + (custom.data ? custom.size + 1 : 0);
  if (used != size)
    return container_problem(context, problem, "VERS", VERSION_HEADER_SIZE + used,
                             "the %u bytes of version text are not one or two terminated strings", size);
  for (size_t at = VERSION_HEADER_SIZE + used; at < bytes.size; at++)
    if (bytes.data[at])
      return container_problem(context, problem, "VERS", at, "the padding is not zero");
  *version = (CompilerVersion){load_u16(bytes.data),
                               load_u16(bytes.data + 2),
                               load_u32(bytes.data + 4),
                               load_u32(bytes.data + 8),
                               size,
                               commit,
                               custom};
  return true;
}

void compiler_version_encode(const CompilerVersion *version, Buffer *output) {
  size_t size = version->commit.size + version->custom.size + 2;
  buffer_u16(output, (uint16_t)version->major);
  buffer_u16(output, (uint16_t)version->minor);
  buffer_u32(output, version->flags);
  buffer_u32(output, version->commit_count);
  buffer_u32(output, (uint32_t)size);
  buffer_string(output, version->commit);
  buffer_char(output, '\0');
  buffer_string(output, version->custom);
  buffer_fill(output, 0, 1 + (0 - size) % 4);
}
