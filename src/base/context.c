#include "base/context.h"

#include "base/vector.h"

#include <stdlib.h>

static void *resize_with_libc(void *, void *block, size_t size) {
  if (size)
    return realloc(block, size);
  free(block);
  return nullptr;
}

void context_begin(Context *context, const dxk_allocator *allocator) {
  *context = (Context){.allocator = allocator ? *allocator : (dxk_allocator){resize_with_libc, nullptr},
                       .pool = {.context = context},
                       .arena = {.context = context},
                       .kept = {.context = context}};
}

void context_end(Context *context) {
  memory_free_list(&context->allocator, context->blocks);
  context->blocks = nullptr;
}

static void add_message(Context *context, dxk_severity severity, const char *rule, Place place,
                        const char *format, va_list arguments) {
  enum { LONGEST_EXCERPT = 1000 };
  place.excerpt.size = MINIMUM(place.excerpt.size, LONGEST_EXCERPT);
  dxk_message message = {.severity = severity,
                         .rule = rule ? rule : "",
                         .place = arena_string(&context->kept, place.name).data,
                         .text = arena_format_list(&context->kept, format, arguments).data,
                         .excerpt = arena_string(&context->kept, place.excerpt).data,
                         .line = place.line,
                         .column = place.column};
  if (context->message_count < context->message_capacity ||
      vector_grow(context, &context->messages, &context->message_capacity, context->message_count + 1,
                  sizeof message))
    context->messages[context->message_count++] = message;
}

bool context_fail_list(Context *context, dxk_status status, Place place, const char *format,
                       va_list arguments) {
  if (context_ok(context)) {
    context->error_count++;
    add_message(context, DXK_ERROR, nullptr, place, format, arguments);
  }
  if (context_ok(context))
    context->status = status;
  return false;
}

bool context_fail_at(Context *context, dxk_status status, Place place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  context_fail_list(context, status, place, format, arguments);
  va_end(arguments);
  return false;
}

bool context_fail(Context *context, dxk_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  context_fail_list(context, status, (Place){}, format, arguments);
  va_end(arguments);
  return false;
}

const LimitInfo limit_table[LIMIT_COUNT] = {
#define DXK_LIMIT_ROW(name, maximum, counted) {maximum, counted},
#include "dxilkit/limits.def"
#undef DXK_LIMIT_ROW
};

bool context_fail_limit_at(Context *context, Place place, Limit limit) {
  return context_fail_at(context, DXK_LIMIT, place, "over the limit of %lu %s", limit_table[limit].maximum,
                         limit_table[limit].counted);
}

bool context_fail_limit(Context *context, Limit limit) {
  return context_fail_limit_at(context, (Place){}, limit);
}

void context_report_list(Context *context, dxk_severity severity, const char *rule, Place place,
                         const char *format, va_list arguments) {
  if (!context_ok(context))
    return;
  context->error_count += severity == DXK_ERROR;
  if (context->message_count < DXK_MOST_MESSAGES)
    add_message(context, severity, rule, place, format, arguments);
  else
    context->dropped_messages++;
}

void context_report(Context *context, dxk_severity severity, const char *rule, Place place,
                    const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  context_report_list(context, severity, rule, place, format, arguments);
  va_end(arguments);
}

Place place_in_text(String text, size_t offset) {
  Place place = {.line = 1};
  size_t start = 0;
  offset = MINIMUM(offset, text.size);
  for (size_t at = 0; at < offset; at++) {
    if (text.data[at] == '\n') {
      place.line++;
      start = at + 1;
    }
  }
  size_t end = offset;
  while (end < text.size && text.data[end] != '\n' && text.data[end] != '\r')
    end++;
  place.column = (uint32_t)(offset - start + 1);
  place.excerpt = (String){string_skip(text, start).data, end - start};
  return place;
}
