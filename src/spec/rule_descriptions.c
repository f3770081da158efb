// Apart from the names, so that a library which only validates does not link these strings.
#include "spec/rules.h"

const char *rule_description(Rule rule) {
  static const char *const descriptions[] = {
#define RULE(identifier, name, description) description,
#include "spec/rules.def"
#undef RULE
  };
  return descriptions[rule];
}
