// Times disassembly and reflection in memory.
//
// Usage: bench_disassemble dis|reflect LIBDXCOMPILER CONTAINER...
// Prints the processor seconds of the best pass over the containers: ours and, unless the library is "",
// DXC's. They take turns, so that a busy machine slows them alike.
#include "dxilkit/disassemble.h"
#include "dxc.h"
#include "dxilkit/reflect.h"

enum { OURS, DXC, WAY_COUNT, ROUNDS = 8, DXIL_PART = 'D' | 'X' << 8 | 'I' << 16 | 'L' << 24 };

typedef struct CompilerMethods {
  UnknownMethods unknown;
  void (*compile)(), (*preprocess)();
  ComStatus(COM_CALL *disassemble)(void *self, void *container, void **text);
} CompilerMethods;

typedef struct ReflectorMethods {
  UnknownMethods unknown;
  ComStatus(COM_CALL *load)(void *self, void *container);
  void (*part_count)(), (*part_kind)(), (*part_content)();
  ComStatus(COM_CALL *find_part)(void *self, uint32_t kind, uint32_t *index);
  ComStatus(COM_CALL *reflect_part)(void *self, uint32_t index, const ComId *id, void **reflection);
} ReflectorMethods;

// clang-format off
static const ComId compiler_class  = {0x73E22D93, 0xE6CE, 0x47F3, {0xB5, 0xBF, 0xF0, 0x66, 0x4F, 0x39, 0xC1, 0xB0}};
static const ComId compiler_id     = {0x8C210BF3, 0x011F, 0x4422, {0x8D, 0x70, 0x6F, 0x9A, 0xCB, 0x8D, 0xB6, 0x17}};
static const ComId reflector_class = {0xB9F54489, 0x55B8, 0x400C, {0xBA, 0x3A, 0x16, 0x75, 0xE4, 0x72, 0x8B, 0x91}};
static const ComId reflector_id    = {0xD2C21B26, 0x8350, 0x4BDC, {0x97, 0x6A, 0x33, 0x1C, 0xE6, 0xF4, 0xC5, 0x4C}};
static const ComId shader_id       = {0x5A58797D, 0xA72C, 0x478D, {0x8B, 0xA2, 0xEF, 0xC6, 0xB0, 0xEF, 0xE8, 0x8E}};
static const ComId library_id      = {0x8E349D19, 0x54DB, 0x4A56, {0x9D, 0xC9, 0x11, 0x9D, 0x87, 0xBD, 0xB8, 0x04}};
// clang-format on

static bool run_ours(bool reflect, const Blob *container) {
  dxk_bytes input = {container->data, container->size};
  const dxk_reflection *reflection;
  dxk_result result = reflect ? dxk_reflect(input, nullptr, &reflection) : dxk_disassemble(input, nullptr);
  bool done = result.status == DXK_OK;
  dxk_result_free(&result);
  return done;
}

static bool run_dxc(bool reflect, void *tool, Blob *container) {
  void *answer = nullptr;
  uint32_t part = 0;
  const ReflectorMethods *reflector = METHODS(ReflectorMethods, tool);
  if (!reflect)
    METHODS(CompilerMethods, tool)->disassemble(tool, container, &answer);
  else if (reflector->load(tool, container) == COM_OK &&
           reflector->find_part(tool, DXIL_PART, &part) == COM_OK &&
           reflector->reflect_part(tool, part, &shader_id, &answer) != COM_OK)
    reflector->reflect_part(tool, part, &library_id, &answer);
  if (answer)
    METHODS(UnknownMethods, answer)->release(answer);
  return answer != nullptr;
}

int main(int count, char **arguments) {
  Blob *containers = count > 3 ? calloc((size_t)count, sizeof *containers) : nullptr;
  if (!containers)
    give_up("bench_disassemble dis|reflect LIBDXCOMPILER CONTAINER...", "usage");
  for (int index = 3; index < count; index++)
    containers[index] = read_blob(arguments[index]);
  bool reflect = strcmp(arguments[1], "reflect") == 0;
  void *tool = nullptr;
  if (*arguments[2] &&
      load_dxc_library(arguments[2])(reflect ? &reflector_class : &compiler_class,
                                     reflect ? &reflector_id : &compiler_id, &tool) != COM_OK)
    give_up("does not offer this", arguments[2]);
  int ways = tool ? WAY_COUNT : DXC;
  double best[WAY_COUNT] = {};
  for (int turn = 0; turn < ROUNDS * ways; turn++) {
    clock_t start = clock();
    for (int index = 3; index < count; index++)
      if (turn % ways == OURS ? !run_ours(reflect, &containers[index])
                              : !run_dxc(reflect, tool, &containers[index]))
        give_up("was refused", containers[index].path);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    if (turn < ways || seconds < best[turn % ways])
      best[turn % ways] = seconds;
  }
  for (int way = 0; way < ways; way++)
    printf("%.9f\n", best[way]);
  if (tool)
    METHODS(UnknownMethods, tool)->release(tool);
  free(containers);
  return 0;
}
