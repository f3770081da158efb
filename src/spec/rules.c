#include "spec/rules.h"

const char *rule_name(Rule rule) {
  static const char *const names[] = {
#define RULE(identifier, name, description) name,
#include "spec/rules.def"
#undef RULE
  };
  return names[rule];
}

static bool spells(String text, const char *name) {
  size_t position = 0;
  for (; *name; name++) {
    if (position < text.size && ascii_lower(text.data[position]) == ascii_lower(*name))
      position++;
    else if (*name != '.')
      return false;
  }
  return position == text.size;
}

Rule rule_find(String name) {
  unsigned rule = 0;
  while (rule < RULE_COUNT && !spells(name, rule_name((Rule)rule)))
    rule++;
  return (Rule)rule;
}
