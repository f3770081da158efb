#include "base/md5.h"

// Each step waits for the one before, so the speed is set by how few operations follow `b`. The functions are
// rearranged to add all that does not depend on it first.
static ALWAYS_INLINE uint32_t finish_step(uint32_t sum, uint32_t b, unsigned shift) {
  return b + (sum << shift | sum >> (32 - shift));
}

// Keeps the compiler from moving the early part of a sum after the late part.
static ALWAYS_INLINE uint32_t early(uint32_t sum) {
  __asm__("" : "+r"(sum));
  return sum;
}

static ALWAYS_INLINE uint32_t step_f(uint32_t sum, uint32_t b, uint32_t c, uint32_t d, unsigned turn) {
  return finish_step(early(sum) + ((early(c ^ d) & b) ^ d), b, 7 + 5 * turn);
}

static ALWAYS_INLINE uint32_t step_g(uint32_t sum, uint32_t b, uint32_t c, uint32_t d, unsigned turn) {
  return finish_step(early(sum + (c & ~d)) + (b & d), b, (const unsigned[]){5, 9, 14, 20}[turn]);
}

static ALWAYS_INLINE uint32_t step_h(uint32_t sum, uint32_t b, uint32_t c, uint32_t d, unsigned turn) {
  return finish_step(early(sum) + (early(c ^ d) ^ b), b, (const unsigned[]){4, 11, 16, 23}[turn]);
}

static ALWAYS_INLINE uint32_t step_i(uint32_t sum, uint32_t b, uint32_t c, uint32_t d, unsigned turn) {
  return finish_step(early(sum) + ((b | ~d) ^ c), b, (const unsigned[]){6, 10, 15, 21}[turn]);
}

// Four steps, each with its word of the block and its constant.
#define QUAD(step, word0, add0, word1, add1, word2, add2, word3, add3)                                       \
  (a = step(a + load_u32(blocks + 4 * (word0)) + (add0), b, c, d, 0),                                        \
   d = step(d + load_u32(blocks + 4 * (word1)) + (add1), a, b, c, 1),                                        \
   c = step(c + load_u32(blocks + 4 * (word2)) + (add2), d, a, b, 2),                                        \
   b = step(b + load_u32(blocks + 4 * (word3)) + (add3), c, d, a, 3))

Md5 md5_begin() {
  return (Md5){{0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476}};
}

void md5_blocks(Md5 *md5, const uint8_t *blocks, size_t count) {
  uint32_t a = md5->state[0], b = md5->state[1], c = md5->state[2], d = md5->state[3];
  for (; count; count--, blocks += MD5_BLOCK_SIZE) {
    uint32_t old_a = a, old_b = b, old_c = c, old_d = d;
    QUAD(step_f, 0, 0xD76AA478, 1, 0xE8C7B756, 2, 0x242070DB, 3, 0xC1BDCEEE);
    QUAD(step_f, 4, 0xF57C0FAF, 5, 0x4787C62A, 6, 0xA8304613, 7, 0xFD469501);
    QUAD(step_f, 8, 0x698098D8, 9, 0x8B44F7AF, 10, 0xFFFF5BB1, 11, 0x895CD7BE);
    QUAD(step_f, 12, 0x6B901122, 13, 0xFD987193, 14, 0xA679438E, 15, 0x49B40821);
    QUAD(step_g, 1, 0xF61E2562, 6, 0xC040B340, 11, 0x265E5A51, 0, 0xE9B6C7AA);
    QUAD(step_g, 5, 0xD62F105D, 10, 0x02441453, 15, 0xD8A1E681, 4, 0xE7D3FBC8);
    QUAD(step_g, 9, 0x21E1CDE6, 14, 0xC33707D6, 3, 0xF4D50D87, 8, 0x455A14ED);
    QUAD(step_g, 13, 0xA9E3E905, 2, 0xFCEFA3F8, 7, 0x676F02D9, 12, 0x8D2A4C8A);
    QUAD(step_h, 5, 0xFFFA3942, 8, 0x8771F681, 11, 0x6D9D6122, 14, 0xFDE5380C);
    QUAD(step_h, 1, 0xA4BEEA44, 4, 0x4BDECFA9, 7, 0xF6BB4B60, 10, 0xBEBFBC70);
    QUAD(step_h, 13, 0x289B7EC6, 0, 0xEAA127FA, 3, 0xD4EF3085, 6, 0x04881D05);
    QUAD(step_h, 9, 0xD9D4D039, 12, 0xE6DB99E5, 15, 0x1FA27CF8, 2, 0xC4AC5665);
    QUAD(step_i, 0, 0xF4292244, 7, 0x432AFF97, 14, 0xAB9423A7, 5, 0xFC93A039);
    QUAD(step_i, 12, 0x655B59C3, 3, 0x8F0CCC92, 10, 0xFFEFF47D, 1, 0x85845DD1);
    QUAD(step_i, 8, 0x6FA87E4F, 15, 0xFE2CE6E0, 6, 0xA3014314, 13, 0x4E0811A1);
    QUAD(step_i, 4, 0xF7537E82, 11, 0xBD3AF235, 2, 0x2AD7D2BB, 9, 0xEB86D391);
    a += old_a;
    b += old_b;
    c += old_c;
    d += old_d;
  }
  *md5 = (Md5){{a, b, c, d}};
}

void md5_store(const Md5 *md5, uint8_t digest[MD5_SIZE]) {
  for (size_t word = 0; word < 4; word++)
    store_u32(digest + 4 * word, md5->state[word]);
}

void md5_of(Bytes bytes, uint8_t digest[MD5_SIZE]) {
  Md5 md5 = md5_begin();
  size_t rest = bytes.size % MD5_BLOCK_SIZE, last_blocks = rest < MD5_BLOCK_SIZE - 8 ? 1 : 2;
  md5_blocks(&md5, bytes.data, bytes.size / MD5_BLOCK_SIZE);
  uint8_t last[2 * MD5_BLOCK_SIZE] = {};
  if (rest)
    memcpy(last, bytes.data + bytes.size - rest, rest);
  last[rest] = 0x80;
  store_u64(last + last_blocks * MD5_BLOCK_SIZE - 8, (uint64_t)bytes.size * 8);
  md5_blocks(&md5, last, last_blocks);
  md5_store(&md5, digest);
}
