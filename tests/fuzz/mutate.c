// Changes text by words and lines, so that much of it still parses and reaches the code behind the reader.
#include "base/span.h"
#include "fuzz.h"

#include <ctype.h>

typedef struct Text {
  uint8_t *data;
  size_t size, capacity;
  uint64_t *seed;
} Text;

typedef struct Range {
  size_t start, end;
} Range;

enum { LONGEST_PIECE = 1000, TRIES = 60 };

// Words that can stand in for each other. The first list also stands in for any number or value.
static const char *const families[] = {
    ("0 1 2 3 4 5 7 8 12 15 16 17 31 32 33 63 64 65 127 128 255 256 1023 1024 4095 4096 65535 65536 -1 -2 -8 "
     "16777216 1073741824 2147483647 -2147483648 4294967295 4294967296 9223372036854775807 "
     "-9223372036854775808 undef poison null zeroinitializer true false "),
    "i1 i3 i8 i16 i24 i32 i33 i64 i65 i128 i1024 half float double bfloat fp128 ptr {} void ",
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor ",
    "fadd fsub fmul fdiv frem ",
    "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast addrspacecast ",
    "eq ne ult ule ugt uge slt sle sgt sge oeq one olt ole ogt oge ord uno ueq une ",
    "xchg add sub and nand or xor max min umax umin fadd fmax uinc_wrap ",
    "internal private external weak linkonce_odr appending ",
    "global constant ",
    "alwaysinline noinline convergent nounwind readnone readonly noduplicate ",
    "compute pixel vertex library mesh amplification geometry hull domain ",
};

size_t fuzz_random(uint64_t *seed, size_t bound) {
  *seed = *seed * 6364136223846793005u + 1442695040888963407u;
  return bound ? (size_t)(*seed >> 33) % bound : 0;
}

static bool is_in_word(uint8_t character) {
  return isalnum(character) || (character && strchr("%@!#._-", character));
}

static bool is_in_line(uint8_t character) {
  return character != '\n';
}

static Range range_at(const Text *text, size_t at, bool (*belongs)(uint8_t)) {
  Range range = {at, at};
  while (range.start && belongs(text->data[range.start - 1]))
    range.start--;
  while (range.end < text->size && belongs(text->data[range.end]))
    range.end++;
  return range;
}

static String string_of(const Text *text, Range range) {
  return (String){(const char *)text->data + range.start, range.end - range.start};
}

static size_t place_near(const Text *text, size_t at) {
  size_t reach = (size_t)200 << fuzz_random(text->seed, 8), start = at - MINIMUM(at, reach);
  return start + fuzz_random(text->seed, MINIMUM(at + reach, text->size) - start);
}

static bool replace(Text *text, Range range, String piece) {
  size_t size = text->size - (range.end - range.start) + piece.size;
  char copy[LONGEST_PIECE];
  if (size > text->capacity || piece.size > sizeof copy)
    return false;
  memcpy(copy, piece.data, piece.size);
  memmove(text->data + range.start + piece.size, text->data + range.end, text->size - range.end);
  memcpy(text->data + range.start, copy, piece.size);
  text->size = size;
  return true;
}

static String word_from(Text *text, const char *family) {
  size_t at = fuzz_random(text->seed, strlen(family));
  while (at && family[at - 1] != ' ')
    at--;
  return (String){family + at, strcspn(family + at, " ")};
}

static bool is_in_family(const char *family, String word) {
  for (size_t size; *family; family += size + 1)
    if ((size = strcspn(family, " ")) == word.size && memcmp(family, word.data, size) == 0)
      return true;
  return false;
}

static int class_of(uint8_t first) {
  return isdigit(first) || first == '-' ? '0' : isupper(first) ? 'A' : islower(first) ? 'a' : first;
}

static String stand_in_for(Text *text, Range word) {
  int class = class_of(text->data[word.start]);
  if ((class == '0' || class == '%') && fuzz_random(text->seed, class == '0' ? 4 : 2))
    return word_from(text, families[0]);
  for (size_t i = 0; i < COUNT_OF(families); i++)
    if (is_in_family(families[i], string_of(text, word)) && fuzz_random(text->seed, 4))
      return word_from(text, families[i]);
  for (int tries = 0; tries < TRIES; tries++) {
    Range other = range_at(text, place_near(text, word.start), is_in_word);
    if (other.end > other.start && class_of(text->data[other.start]) == class)
      return string_of(text, other);
  }
  return STRING("");
}

// A type changes in all its places at once, or the uses would no longer match.
static void replace_everywhere(Text *text, Range range, String piece) {
  char old[LONGEST_PIECE], new[LONGEST_PIECE];
  size_t size = range.end - range.start;
  if (size > sizeof old || piece.size > sizeof new)
    return;
  memcpy(old, text->data + range.start, size);
  memcpy(new, piece.data, piece.size);
  for (size_t at = 0; at + size <= text->size; at++)
    if (text->data[at] == (uint8_t)old[0] && memcmp(text->data + at, old, size) == 0 &&
        !(at && is_in_word(text->data[at - 1])) &&
        !(at + size < text->size && is_in_word(text->data[at + size])) &&
        replace(text, (Range){at, at + size}, (String){new, piece.size}) && piece.size)
      at += piece.size - 1;
}

static void change_word(Text *text, size_t at) {
  Range word = range_at(text, at, is_in_word);
  if (word.end == word.start)
    return;
  String piece = stand_in_for(text, word);
  size_t way = fuzz_random(text->seed, 6);
  if (way == 0)
    replace_everywhere(text, word, piece);
  else
    replace(text, word, piece);
}

static void change_line(Text *text, size_t at) {
  Range line = range_at(text, at, is_in_line), other = range_at(text, place_near(text, at), is_in_line);
  other.end += other.end < text->size;
  size_t way = fuzz_random(text->seed, 3), size = other.end - other.start;
  if (way == 0)
    replace(text, line, STRING(""));
  else if (replace(text, (Range){line.start, line.start}, string_of(text, other)) && way == 1) {
    size_t moved = other.start + (other.start >= line.start ? size : 0);
    replace(text, (Range){moved, moved + size}, STRING(""));
  }
}

size_t fuzz_mutate_text(uint8_t *data, size_t size, size_t capacity, uint64_t *seed) {
  Text text = {data, size, capacity, seed};
  if (size)
    (fuzz_random(seed, 5) ? change_word : change_line)(&text, fuzz_random(seed, size));
  return text.size;
}
