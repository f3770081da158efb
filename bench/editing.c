// Times the C calls behind the commands that look into and edit a container.
//
// Usage: bench_editing CONTAINER. Prints "command:seconds" for the best of several calls.
#include "dxc.h"
#include "dxilkit/dxilkit.h"

enum { ROUNDS = 50 };

static dxk_result info(dxk_bytes container) {
  const dxk_reflection *reflection;
  return dxk_reflect(container, &(dxk_reflect_options){.thorough = true}, &reflection);
}

static dxk_result list(dxk_bytes container) {
  const dxk_part *parts;
  size_t count;
  return dxk_list_parts(container, nullptr, &parts, &count);
}

static dxk_result extract(dxk_bytes container) {
  return dxk_extract_part(container, "DXIL", nullptr);
}

static dxk_result strip(dxk_bytes container) {
  return dxk_edit(container, &(dxk_edit_options){.strip = DXK_STRIP_ROOT_SIGNATURE});
}

static dxk_result rebind(dxk_bytes container) {
  return dxk_rebind(container,
                    &(dxk_rebind_options){nullptr, &(dxk_move){"u0", "u5"}, 1, .no_validate = true});
}

static dxk_result print(dxk_bytes container) {
  return dxk_print_root_signature(container, nullptr);
}

int main(int count, char **arguments) {
  static const struct {
    const char *command;
    dxk_result (*call)(dxk_bytes container);
  } jobs[] = {{"info", info},   {"part list", list}, {"part extract", extract},
              {"strip", strip}, {"rebind", rebind},  {"rootsig print", print}};
  if (count != 2)
    give_up("bench_editing CONTAINER", "usage");
  Blob blob = read_blob(arguments[1]);
  for (size_t job = 0; job < sizeof jobs / sizeof *jobs; job++) {
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
      double start = now();
      dxk_result result = jobs[job].call((dxk_bytes){blob.data, blob.size});
      if (result.status)
        give_up("failed", jobs[job].command);
      dxk_result_free(&result);
      double seconds = now() - start;
      best = !round || seconds < best ? seconds : best;
    }
    printf("%s:%.9f\n", jobs[job].command, best);
  }
  free(blob.data);
  return 0;
}
