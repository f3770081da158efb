// Times the builder, from its first call to the signed container.
//
// Usage: bench_builder INSTRUCTIONS
// Prints the seconds of the best of several builds of a pixel shader, and the container's size.
#include "dxilkit/builder.h"

#include "dxc.h"

enum { ROUNDS = 7, INSTRUCTIONS_PER_STEP = 16, INPUTS = 8 };

// Mixes one input and one cbuffer row into the total, in a branch.
static void add_step(dxk_builder *b, dxk_value total, dxk_value inputs, dxk_value constants, long step) {
  dxk_value input = DXK_OP(b, "LoadInput", DXK_F32, inputs, dxk_int(b, DXK_I32, step % INPUTS),
                           dxk_int(b, DXK_I8, step % 3), dxk_undef(b, DXK_I32));
  dxk_value row = DXK_OP(b, "CBufferLoadLegacy", DXK_F32, constants, dxk_int(b, DXK_I32, step % 256));
  dxk_value value = dxk_load(b, total);
  for (uint32_t column = 0; column < 3; column++)
    value = dxk_binary(b, column % 2 ? "fadd" : "fmul", value, dxk_extract(b, row, column));
  dxk_block inside = dxk_new_block(b);
  dxk_block after = dxk_new_block(b);
  dxk_branch(b, dxk_compare(b, "olt", input, dxk_float(b, DXK_F32, (double)step)), inside, after);
  dxk_begin_block(b, inside);
  value = DXK_OP(b, "FMad", DXK_F32, DXK_OP(b, "Sin", DXK_F32, value), input, value);
  dxk_store(b, total, dxk_binary(b, "fsub", DXK_OP(b, "Saturate", DXK_F32, value), input));
  dxk_jump(b, after);
  dxk_begin_block(b, after);
}

static size_t build(long instructions) {
  dxk_builder *b = dxk_builder_create(&(dxk_builder_options){.profile = "ps_6_6"});
  dxk_begin_entry(b, &(dxk_entry_info){.name = "main"});
  dxk_value zero = dxk_int(b, DXK_I32, 0);
  dxk_value inputs =
      dxk_add_element(b, DXK_INPUTS, &(dxk_element_info){"TEXCOORD", "F32", 3, .rows = INPUTS});
  dxk_value target = dxk_add_element(b, DXK_OUTPUTS, &(dxk_element_info){"SV_Target", "F32", .columns = 1});
  dxk_resource buffer = dxk_add_resource(b, &(dxk_resource_info){"Constants", "CBuffer", .size = 4096});
  dxk_value constants = dxk_handle(b, buffer, zero, false);
  dxk_value total = dxk_add_variable(b, DXK_LOCAL, "total", DXK_F32);
  dxk_store(b, total, dxk_float(b, DXK_F32, 1));
  for (long step = 0; step < instructions / INSTRUCTIONS_PER_STEP; step++)
    add_step(b, total, inputs, constants, step);
  DXK_OP(b, "StoreOutput", DXK_F32, target, zero, zero, dxk_load(b, total));
  dxk_return(b, nullptr);
  dxk_result result = dxk_builder_finish(b);
  if (result.status != DXK_OK)
    give_up(result.messages[0].text, result.messages[0].place);
  size_t size = result.output.size;
  dxk_result_free(&result);
  return size;
}

int main(int count, char **arguments) {
  if (count != 2)
    give_up("bench_builder INSTRUCTIONS", "usage");
  double best = 0;
  size_t size = 0;
  for (int round = 0; round < ROUNDS; round++) {
    double start = now();
    size = build(strtol(arguments[1], nullptr, 10));
    double seconds = now() - start;
    if (!round || seconds < best)
      best = seconds;
  }
  printf("%.9f %zu\n", best, size);
  return 0;
}
