// The container's digest: MD5 of all that follows it, with the length placed differently in the last block.
#include "container/container.h"

void digest_compute(Bytes container, uint8_t digest[MD5_SIZE]) {
  const uint8_t *data = container.data + CONTAINER_DIGEST_OFFSET + MD5_SIZE;
  size_t size = container.size - CONTAINER_DIGEST_OFFSET - MD5_SIZE, rest = size % MD5_BLOCK_SIZE;
  Md5 md5 = md5_begin();
  md5_blocks(&md5, data, size / MD5_BLOCK_SIZE);
  // The last block starts with the number of bits. The rest of the data follows it if it fits, and otherwise
  // has a block of its own before.
  bool fits = rest < MD5_BLOCK_SIZE - 8;
  uint8_t blocks[2 * MD5_BLOCK_SIZE] = {};
  uint8_t *tail = blocks + (fits ? 4 : 0), *last = blocks + (fits ? 0 : MD5_BLOCK_SIZE);
  memcpy(tail, data + size - rest, rest);
  tail[rest] = 0x80;
  store_u32(last, (uint32_t)size << 3);
  store_u32(last + MD5_BLOCK_SIZE - 4, (uint32_t)size << 1 | 1);
  md5_blocks(&md5, blocks, fits ? 1 : 2);
  md5_store(&md5, digest);
}

static DigestState marker_state(Bytes container) {
  static const DigestState markers[] = {DIGEST_ZERO, DIGEST_BYPASS, DIGEST_PREVIEW};
  const uint8_t *stored = container.data + CONTAINER_DIGEST_OFFSET;
  bool uniform = memcmp(stored, stored + 1, MD5_SIZE - 1) == 0;
  return uniform && stored[0] < COUNT_OF(markers) ? markers[stored[0]] : DIGEST_MISMATCH;
}

DigestState digest_compare(Bytes container, const uint8_t right[MD5_SIZE]) {
  return memcmp(container.data + CONTAINER_DIGEST_OFFSET, right, MD5_SIZE) == 0 ? DIGEST_MATCHES
                                                                                : marker_state(container);
}

DigestState digest_state(Bytes container) {
  DigestState state = marker_state(container);
  if (state != DIGEST_MISMATCH)
    return state;
  uint8_t right[MD5_SIZE];
  digest_compute(container, right);
  return digest_compare(container, right);
}

const char *digest_state_name(DigestState state) {
  static const char *const names[] = {"matches", "zero", "bypass", "preview", "mismatch"};
  return names[state];
}
