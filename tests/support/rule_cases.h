// Reads the cases in fixtures/rules/. Each file is a valid module, and comments in it describe changes:
//
//   ; CASE RULE...   starts a case that breaks these rules, or with "valid" none; "beyond": DXC differs
//   ; - old text     text that stands exactly once outside the comments
//   ; + new text     what replaces it; pairs may repeat, and in both \n is a line break
//   ; = text         what some message must contain
#ifndef DXK_TESTING_RULE_CASES_H
#define DXK_TESTING_RULE_CASES_H

#include "base/buffer.h"
#include "base/vector.h"

typedef struct RuleCase {
  const char *origin; // file and line
  const char *words;  // those after CASE
  const char *text;   // the changed module
  const char *expected[4];
} RuleCase;

typedef VECTOR(RuleCase) RuleCases;

// Adds the file's unchanged module as a valid case, and then its cases.
void rule_cases_read(Context *context, const char *path, RuleCases *cases);

#endif
