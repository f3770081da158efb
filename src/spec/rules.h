// The rules that the validator's findings name.
#ifndef DXK_SPEC_RULES_H
#define DXK_SPEC_RULES_H

#include "base/span.h"

typedef enum Rule {
#define RULE(identifier, name, description) RULE_##identifier,
#include "spec/rules.def"
#undef RULE
  RULE_COUNT
} Rule;

// Such as "META.WELLFORMED".
const char *rule_name(Rule rule);

// One sentence on what the rule demands.
const char *rule_description(Rule rule);

// The rule with this name, in any letter case and with or without its dot; otherwise RULE_COUNT.
Rule rule_find(String name);

#endif
