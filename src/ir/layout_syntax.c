// The syntax of a data layout string, which LLVM checks as it loads a module.
#include "ir/layout.h"

enum { MOST_FIELDS = 4 };

// Takes the text before the next separator off `*rest`. False if either side of a separator is empty.
static bool take(String *rest, char separator, String *piece) {
  const char *found = rest->size ? memchr(rest->data, separator, rest->size) : nullptr;
  *piece = (String){rest->data, found ? (size_t)(found - rest->data) : rest->size};
  *rest = string_skip(*rest, piece->size + 1);
  return !found || (piece->size && rest->size);
}

static bool read_number(String text, uint64_t *number) {
  *number = 0;
  for (size_t at = 0; at < text.size; at++) {
    if (text.data[at] < '0' || text.data[at] > '9' || *number > UINT32_MAX)
      return false;
    *number = *number * 10 + (uint64_t)(text.data[at] - '0');
  }
  return *number <= UINT32_MAX;
}

static bool is_alignment(uint64_t bits, uint64_t most_bytes) {
  return bits % 8 == 0 && count_bits(bits) <= 1 && bits / 8 <= most_bytes;
}

// An item that ends in an alignment and a preferred one, from field `first` on. LLVM ignores what follows.
static bool has_alignments(String field, String rest, unsigned first, uint64_t numbers[MOST_FIELDS]) {
  unsigned count = 0;
  while (read_number(field, &numbers[count++]) && count < first + 2 && rest.size)
    if (!take(&rest, ':', &field))
      return false;
  if (count <= first || !read_number(field, &numbers[count - 1]))
    return false;
  uint64_t needed = numbers[first], preferred = numbers[count - 1],
           most = first == 1 ? UINT16_MAX : UINT32_MAX;
  return numbers[0] < 1 << 24 && is_alignment(needed, most) && is_alignment(preferred, most) &&
         preferred >= needed;
}

static bool is_item(String rest) {
  String field;
  uint64_t numbers[MOST_FIELDS] = {};
  if (!take(&rest, ':', &field))
    return false;
  char letter = field.data[0];
  field = string_skip(field, 1);
  switch (letter) {
  case 's':
  case 'e':
  case 'E': return true;
  case 'm': return !field.size && rest.size == 1 && rest.data[0] && strchr("eomwx", rest.data[0]);
  case 'S': return field.size && read_number(field, numbers) && numbers[0] % 8 == 0;
  case 'p': return has_alignments(field, rest, 2, numbers) && numbers[1] && numbers[1] % 8 == 0 && numbers[2];
  case 'a': return has_alignments(field, rest, 1, numbers) && !numbers[0];
  case 'i':
  case 'f':
  case 'v': return has_alignments(field, rest, 1, numbers) && numbers[1];
  case 'n':
    while (read_number(field, numbers) && numbers[0]) {
      if (!rest.size)
        return true;
      if (!take(&rest, ':', &field))
        break;
    }
    return false;
  default: return false;
  }
}

bool ir_layout_parses(String layout, String *wrong_item) {
  if (ir_is_dxil_layout(layout))
    return true;
  for (String rest = layout; rest.size;)
    if (!take(&rest, '-', wrong_item) || !is_item(*wrong_item))
      return false;
  return true;
}
