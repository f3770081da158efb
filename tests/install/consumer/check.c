// Validates the container that the command line names. It is both C and C++.
#include <dxilkit/dxilkit.h>

#include <stdio.h>

int main(int count, char **arguments) {
  static uint8_t bytes[1 << 16];
  FILE *file = count == 2 ? fopen(arguments[1], "rb") : nullptr;
  if (!file)
    return 2;
  dxk_bytes container = {bytes, fread(bytes, 1, sizeof bytes, file)};
  fclose(file);
  dxk_result result = dxk_validate(container, nullptr);
  int status = result.status != DXK_OK;
  dxk_result_free(&result);
  return status;
}
