// Compares a pipeline's buffers under the rules of its results.
#include "run/pipeline.h"

#include "cli.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_SHOWN = 8, VALUE_TEXT_SIZE = 2 * FORMAT_TEXT_SIZE + 4 };

// Numbers the floats in order, with -0 just below +0.
static uint64_t rank(const Format *format, uint64_t bits) {
  uint64_t sign = UINT64_C(1) << (8 * format->bytes - 1);
  return bits & sign ? ~bits & (sign - 1) : bits | sign;
}

static bool is_acceptable(const PipelineResult *result, uint64_t actual_bits, uint64_t expected_bits) {
  if (actual_bits == expected_bits || result->rule == RULE_EXACT)
    return actual_bits == expected_bits;
  const Format *format = result->actual->format;
  double actual = format_real(format, actual_bits), expected = format_real(format, expected_bits);
  if (actual == expected || isnan(actual) || isnan(expected))
    return actual == expected || (isnan(actual) && isnan(expected));

  // Halves have to keep their denormals.
  bool is_denormal = format->bytes > 2 && fabs(expected) < (format->bytes == 4 ? FLT_MIN : DBL_MIN);
  if (result->may_flush && is_denormal && actual == 0 && !signbit(actual) == !signbit(expected))
    return true;
  if (result->rule == RULE_EPSILON)
    return fabs(actual - expected) < result->epsilon;
  if (result->zero_tolerance > 0 && fmin(fabs(actual), fabs(expected)) <= result->zero_tolerance)
    return fabs(actual - expected) <= result->zero_tolerance;
  uint64_t a = rank(format, actual_bits), b = rank(format, expected_bits);
  return (a > b ? a - b : b - a) <= result->ulps;
}

// Adds the number to a half's bits, and the bits to a NaN, since two that differ would look the same.
static void describe(const Format *format, uint64_t bits, char text[VALUE_TEXT_SIZE]) {
  format_print(format, bits, text);
  size_t size = strlen(text);
  if (format->type == DXK_CHANNEL_FLOAT && format->bytes == 2)
    snprintf(text + size, VALUE_TEXT_SIZE - size, " (%g)", format_real(format, bits));
  else if (format->type == DXK_CHANNEL_FLOAT && isnan(format_real(format, bits)))
    snprintf(text + size, VALUE_TEXT_SIZE - size, " (0x%llX)", (unsigned long long)bits);
}

// Returns how many values of one of the array's elements differ; `earlier` did in those before it.
static size_t check_element(const Pipeline *pipeline, const PipelineResult *result, uint32_t element,
                            size_t earlier) {
  const PipelineBuffer *buffer = result->actual;
  const uint8_t *actual = buffer->data + element * buffer->size;
  const uint8_t *expected = result->expected->data + element * buffer->size;
  if (!memcmp(actual, expected, buffer->size))
    return 0;
  const Format *format = buffer->size % buffer->format->bytes ? &formats[0] : buffer->format;
  char prefix[FORMAT_TEXT_SIZE] = "", actual_text[VALUE_TEXT_SIZE], expected_text[VALUE_TEXT_SIZE];
  if (buffer->array_size > 1)
    snprintf(prefix, sizeof prefix, "[%u]", element);
  size_t wrong = 0;
  for (size_t i = 0; i < buffer->size / format->bytes; i++) {
    uint64_t actual_bits = format_load(format, actual, i), expected_bits = format_load(format, expected, i);
    if (is_acceptable(result, actual_bits, expected_bits) || earlier + wrong++ >= MOST_SHOWN)
      continue;
    describe(format, actual_bits, actual_text);
    describe(format, expected_bits, expected_text);
    document_error(pipeline->path, result->name, "result '%.64s': %.64s%s[%zu]: expected %s, actual %s",
                   result->name->text, buffer->name->text, prefix, i, expected_text, actual_text);
  }
  return wrong;
}

static bool check_result(const Pipeline *pipeline, const PipelineResult *result) {
  const PipelineBuffer *actual = result->actual, *expected = result->expected;
  if (actual->size != expected->size || actual->array_size != expected->array_size) {
    document_error(pipeline->path, result->name,
                   "result '%.64s': %.64s is %u x %zu bytes, but %.64s is %u x %zu", result->name->text,
                   actual->name->text, actual->array_size, actual->size, expected->name->text,
                   expected->array_size, expected->size);
    return false;
  }
  size_t wrong = 0;
  for (uint32_t element = 0; element < actual->array_size; element++)
    wrong += check_element(pipeline, result, element, wrong);
  if (wrong > MOST_SHOWN)
    document_error(pipeline->path, result->name, "result '%.64s': %zu more values differ", result->name->text,
                   wrong - MOST_SHOWN);
  return !wrong;
}

int pipeline_check(const Pipeline *pipeline) {
  bool all_hold = true;
  for (size_t i = 0; i < pipeline->result_count; i++)
    all_hold &= check_result(pipeline, &pipeline->results[i]);
  return all_hold ? EXIT_OK : EXIT_BAD_INPUT;
}
