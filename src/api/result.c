#include "api/result.h"

enum { MEMORY_PER_BYTE = 16, SMALLEST_FIRST_CHUNK = 256 << 10, LARGEST_EXPECTED_INPUT = 256 << 10 };

bool api_begin(Context *context, const dxk_allocator *allocator, Bytes input) {
  context_begin(context, allocator);
  // One chunk that holds most of a call's memory also keeps glibc from giving that memory back to the system
  // after each call and faulting it in again. The part that is not used costs nothing.
  context->arena.chunk_size =
      MAXIMUM(MINIMUM(input.size, LARGEST_EXPECTED_INPUT) * MEMORY_PER_BYTE, SMALLEST_FIRST_CHUNK);
  if (!input.data && input.size)
    return context_fail(context, DXK_MISUSE, "the input has a size but no data");
  return WITHIN_LIMIT(context, INPUT_SIZE, input.size);
}

// The note takes the place of the last message that fitted.
static void note_dropped_messages(Context *context) {
  unsigned long dropped = context->dropped_messages + 1UL;
  String text = arena_format(&context->kept, "%lu more messages are not shown", dropped);
  context->messages[DXK_MOST_MESSAGES - 1] = (dxk_message){DXK_NOTE, "", "", text.data, "", 0, 0};
}

dxk_result api_finish(Context *context, Buffer *output) {
  static const dxk_message out_of_memory = {DXK_ERROR, "", "", "out of memory", "", 0, 0};
  if (context->dropped_messages)
    note_dropped_messages(context);
  dxk_result result = {.status = context_ok(context) && context->error_count ? DXK_INVALID : context->status,
                       .output = {(const uint8_t *)"", 0},
                       .messages = context->messages,
                       .message_count = context->message_count,
                       .internal = {context->allocator, nullptr}};
  if (result.status == DXK_OUT_OF_MEMORY) {
    result.messages = &out_of_memory;
    result.message_count = 1;
  }
  if (result.status == DXK_OK && output && output->data) {
    output->data[output->size] = '\0';
    result.output = buffer_as_bytes(output);
    memory_detach(context, output->data, &result.internal.blocks);
  }
  memory_detach(context, context->messages, &result.internal.blocks);
  arena_detach(&context->kept, &result.internal.blocks);
  context_end(context);
  return result;
}

void dxk_result_free(dxk_result *result) {
  if (!result)
    return;
  memory_free_list(&result->internal.allocator, result->internal.blocks);
  *result = (dxk_result){.status = result->status};
}

const char *dxk_status_name(dxk_status status) {
  static const char *const names[] = {"ok",           "invalid",       "malformed", "unsupported",
                                      "over a limit", "out of memory", "misuse"};
  return (size_t)status < COUNT_OF(names) ? names[status] : "unknown";
}

const char *dxk_version() {
  return DXK_VERSION;
}
