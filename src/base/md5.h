// MD5, whole and by blocks, since the container digest ends its last block in its own way.
#ifndef DXK_BASE_MD5_H
#define DXK_BASE_MD5_H

#include "base/span.h"

enum { MD5_SIZE = 16, MD5_BLOCK_SIZE = 64 };

typedef struct Md5 {
  uint32_t state[4];
} Md5;

Md5 md5_begin();
void md5_blocks(Md5 *md5, const uint8_t *blocks, size_t count);

// The state as a digest; the caller has fed the padding.
void md5_store(const Md5 *md5, uint8_t digest[MD5_SIZE]);

// The digest of RFC 1321.
void md5_of(Bytes bytes, uint8_t digest[MD5_SIZE]);

typedef struct Md5Text {
  char text[2 * MD5_SIZE + 1];
} Md5Text;

// In lower-case hexadecimal.
static inline Md5Text md5_text(const uint8_t digest[MD5_SIZE]) {
  Md5Text result = {{0}};
  for (size_t i = 0; i < MD5_SIZE; i++) {
    result.text[2 * i] = "0123456789abcdef"[digest[i] >> 4];
    result.text[2 * i + 1] = "0123456789abcdef"[digest[i] & 15];
  }
  return result;
}

#endif
