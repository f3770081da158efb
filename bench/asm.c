// Times assembling in memory.
//
// Usage: bench_asm LIBDXCOMPILER LISTING...
// Prints the seconds of the best pass over the listings: ours unsigned, ours validated and signed, and,
// unless the library is "", DXC's assembler, which does not validate. They take turns, so that a busy machine
// slows them alike.
#include "dxc.h"
#include "dxilkit/assemble.h"

enum { UNSIGNED, SIGNED, DXC, WAY_COUNT, ROUNDS = 12 };

typedef struct AssemblerMethods {
  UnknownMethods unknown;
  ComStatus(COM_CALL *assemble)(void *self, void *text, void **result);
} AssemblerMethods;

static void *create_assembler(const char *library) {
  static const ComId class_id = {
      0xD728DB68, 0xF903, 0x4F80, {0x94, 0xCD, 0xDC, 0xCF, 0x76, 0xEC, 0x71, 0x51}};
  static const ComId id = {0x091F7A26, 0x1C1F, 0x4948, {0x90, 0x4B, 0xE6, 0xE3, 0xA8, 0xA7, 0x71, 0xD5}};
  void *assembler = nullptr;
  if (load_dxc_library(library)(&class_id, &id, &assembler) != COM_OK)
    give_up("offers no assembler", library);
  return assembler;
}

static bool assemble(int way, void *assembler, Blob *text) {
  if (way == DXC) {
    void *result = nullptr;
    METHODS(AssemblerMethods, assembler)->assemble(assembler, text, &result);
    return finish_operation(result);
  }
  dxk_result result = dxk_assemble((dxk_bytes){text->data, text->size},
                                   &(dxk_assemble_options){.no_validate = way == UNSIGNED});
  bool assembled = result.status == DXK_OK;
  dxk_result_free(&result);
  return assembled;
}

int main(int count, char **arguments) {
  Blob *texts = count > 2 ? calloc((size_t)count, sizeof *texts) : nullptr;
  if (!texts)
    give_up("bench_asm LIBDXCOMPILER LISTING...", "usage");
  for (int index = 2; index < count; index++)
    texts[index] = read_blob(arguments[index]);
  void *assembler = *arguments[1] ? create_assembler(arguments[1]) : nullptr;
  int ways = assembler ? WAY_COUNT : DXC;
  double best[WAY_COUNT] = {};
  for (int turn = 0; turn < ROUNDS * ways; turn++) {
    double start = now();
    for (int index = 2; index < count; index++)
      if (!assemble(turn % ways, assembler, &texts[index]))
        give_up("was refused", texts[index].path);
    double seconds = now() - start;
    if (turn < ways || seconds < best[turn % ways])
      best[turn % ways] = seconds;
  }
  for (int way = 0; way < ways; way++)
    printf("%.9f\n", best[way]);
  free(texts);
  return 0;
}
