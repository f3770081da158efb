#include "support/snapshot.h"

#include "ir/verify.h"
#include "text/parse.h"
#include "text/print.h"

#include <stdio.h>
#include <stdlib.h>

static String output_for(Context *context, const char *path, String text, SnapshotStep *step) {
  IrDialect dialect = strstr(path, "_dxil.ll") ? IR_DIALECT_DXIL : IR_DIALECT_MODERN;
  IrModule *module = text_parse_with(context, text, (TextParseOptions){dialect, .verify = true});
  if (module && step)
    step(module, place_in_text(text, 0).excerpt);
  Buffer output = {.context = context};
  if (!context_ok(context) || !ir_verify_or_fail(module) || !text_print(module, nullptr, &output))
    print_error("%s:\n", path);
  assert_context_ok(context);
  return buffer_as_string(&output);
}

static String as_saved_on_windows(Context *context, String text) {
  Buffer saved = {.context = context};
  buffer_text(&saved, "\xEF\xBB\xBF");
  for (size_t index = 0; index < text.size; index++)
    buffer_string(&saved, text.data[index] == '\n' ? STRING("\r\n") : (String){text.data + index, 1});
  return buffer_as_string(&saved);
}

static void assert_snapshot(Context *context, const char *path, SnapshotStep *step) {
  String text = bytes_as_string(test_read_file(context, path)),
         output = output_for(context, path, text, step);
  const char *expected = arena_format(&context->arena, "%.*sexpected", (int)strlen(path) - 2, path).data;
  FILE *file = getenv("UPDATE_SNAPSHOTS") ? fopen(expected, "wb") : nullptr;
  if (file) {
    assert_int_equal(fwrite(output.data, 1, output.size, file), output.size);
    assert_int_equal(fclose(file), 0);
  }
  if (!string_equal(output, bytes_as_string(test_read_file(context, expected))))
    fail_msg("%s differs; UPDATE_SNAPSHOTS=1 accepts the new output", expected);
  if (!string_equal(output, output_for(context, path, as_saved_on_windows(context, text), step)))
    fail_msg("%s reads differently with CRLF and a byte-order mark", path);
}

void assert_snapshots(const char *folder, SnapshotStep *step) {
  Context context;
  context_begin(&context, nullptr);
  for (const char **path = test_list_files(&context, folder, ".ll"); *path; path++)
    assert_snapshot(&context, *path, step);
  context_end(&context);
}
