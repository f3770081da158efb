// Finishes an example's shader and writes it to a file.
#ifndef DXK_EXAMPLES_SAVE_H
#define DXK_EXAMPLES_SAVE_H

#include <dxilkit/builder.h>

#include <stdio.h>

static inline bool save(dxk_builder *builder, const char *path) {
  dxk_result result = dxk_builder_finish(builder);
  for (size_t index = 0; index < result.message_count; index++)
    fprintf(stderr, "%s: %s\n", result.messages[index].place, result.messages[index].text);
  FILE *file = result.status == DXK_OK ? fopen(path, "wb") : nullptr;
  bool saved = file && fwrite(result.output.data, result.output.size, 1, file) == 1;
  if (file && fclose(file) != 0)
    saved = false;
  if (result.status == DXK_OK && !saved)
    perror(path);
  dxk_result_free(&result);
  return saved;
}

#endif
