// Prints a root signature in HLSL's language, one clause a line, leaving out arguments that have their
// default.
#include "base/decimal.h"
#include "base/floats.h"
#include "container/root_language.h"

#include <math.h>

static uint32_t member_of(const void *record, uint16_t offset) {
  return *(const uint32_t *)((const char *)record + offset);
}

static void refuse(Buffer *output, const char *what, uint32_t value) {
  context_fail(output->context, DXK_UNSUPPORTED,
               "HLSL's root signature language has no word for %s 0x%X; to-yaml shows any value", what,
               value);
}

// Returns whether the language has the word.
static bool print_word(Buffer *output, const RootArgument *argument, uint32_t value) {
  RootWord word = root_word(argument, value);
  buffer_text(output, word.text);
  return word.text[0] != '\0';
}

static bool print_value(Buffer *output, const RootArgument *argument, uint32_t value) {
  bool fine = true;
  if (argument->special && value == argument->special_value) {
    buffer_text(output, argument->special);
  } else if (argument->style == FIELD_ENUM) {
    fine = print_word(output, argument, value);
  } else if (argument->style == FIELD_FLOAT && value == float_to_bits(-0.0F)) {
    buffer_text(output, "-0.0");
  } else if (argument->style == FIELD_FLOAT) {
    fine = isfinite(float_from_bits(value));
    decimal_write_float(output, fine ? float_from_bits(value) : 0);
  } else if (argument->style == FIELD_FLAGS && value) {
    for (uint32_t rest = value; rest; rest &= rest - 1) {
      buffer_text(output, rest == value ? "" : " | ");
      fine &= print_word(output, argument, trailing_zeros(rest));
    }
  } else {
    buffer_unsigned(output, value);
  }
  if (!fine)
    refuse(output, argument->keyword, value);
  return fine;
}

// `separator` comes before the first argument.
static void print_arguments(Buffer *output, const RootClause *clause, const void *record,
                            const void *defaults, const char *separator) {
  for (const RootArgument *argument = clause->arguments; argument->keyword; argument++) {
    uint32_t value = member_of(record, argument->member);
    if (value == member_of(defaults, argument->member) && !argument->required && *separator)
      continue;
    buffer_format(output, "%s%s = ", separator, argument->keyword);
    print_value(output, argument, value);
    separator = ", ";
  }
  buffer_char(output, ')');
}

static void print_clause(Buffer *output, const RootClause *clause, const void *record, const void *defaults) {
  buffer_format(output, "%s(%c%u", clause->keyword, clause->letter,
                member_of(record, clause->register_member));
  print_arguments(output, clause, record, defaults, ", ");
}

static void print_table(Buffer *output, const RootParameter *table) {
  const RootClause *clause = &ROOT_PARAMETER_CLAUSES[ROOT_TABLE];
  buffer_format(output, "%s(", clause->keyword);
  for (uint32_t index = 0; index < table->range_count; index++) {
    const RootRange *range = &table->ranges[index];
    buffer_text(output, index ? ",\n                " : "");
    if (range->type > RANGE_SAMPLER)
      refuse(output, "the range type", range->type);
    else
      print_clause(output, &ROOT_RANGE_CLAUSES[range->type], range, &ROOT_DEFAULT_RANGE(range->type));
  }
  print_arguments(output, clause, table, &(RootParameter){}, table->range_count ? ", " : "");
}

bool root_signature_print(const RootSignature *signature, Buffer *output) {
  RootSampler defaults = root_sampler_default();
  if (signature->version != ROOT_VERSION_1_1)
    buffer_format(output, "// Version 1.%u\n", signature->version - 1);
  buffer_text(output, "RootFlags(");
  print_value(output, &ROOT_FLAGS_ARGUMENT, signature->flags);
  buffer_char(output, ')');
  for (uint32_t index = 0; index < signature->parameter_count; index++) {
    const RootParameter *parameter = &signature->parameters[index];
    buffer_text(output, ",\n");
    if (parameter->type == ROOT_TABLE)
      print_table(output, parameter);
    else if (parameter->type > ROOT_UAV)
      refuse(output, "the parameter type", parameter->type);
    else
      print_clause(output, &ROOT_PARAMETER_CLAUSES[parameter->type], parameter, &(RootParameter){});
  }
  for (uint32_t index = 0; index < signature->sampler_count; index++) {
    buffer_text(output, ",\n");
    print_clause(output, &ROOT_SAMPLER_CLAUSE, &signature->samplers[index], &defaults);
  }
  buffer_char(output, '\n');
  return context_ok(output->context);
}
