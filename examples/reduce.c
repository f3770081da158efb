// Builds a compute shader that sums each group's 64 numbers. In HLSL it would be:
//
//   StructuredBuffer<uint> numbers : register(t0);
//   RWStructuredBuffer<uint> sums : register(u0);
//   groupshared uint partial[64];
//
//   [numthreads(64, 1, 1)]
//   void main(uint thread : SV_DispatchThreadID, uint lane : SV_GroupIndex, uint group : SV_GroupID) {
//     partial[lane] = numbers[thread];
//     for (uint step = 32; step != 0; step >>= 1) {
//       GroupMemoryBarrierWithGroupSync();
//       if (lane < step)
//         partial[lane] += partial[lane + step];
//     }
//     if (lane == 0)
//       sums[group] = partial[0];
//   }
#include "save.h"

enum { GROUP_SIZE = 64, SYNC_GROUP_SHARED = 9, ONLY_X = 1, ALIGNMENT = 4 };

static dxk_value number(dxk_builder *b, uint32_t value) {
  return dxk_int(b, DXK_I32, value);
}

static dxk_value buffer_of_uints(dxk_builder *b, const char *name, bool writable) {
  dxk_resource_info info = {.name = name, .kind = "StructuredBuffer", .writable = writable, .size = 4};
  return dxk_handle(b, dxk_add_resource(b, &info), number(b, 0), false);
}

// Begins the block that runs if the condition holds, and gives the one after it, for end_if().
static dxk_block begin_if(dxk_builder *b, dxk_value condition) {
  dxk_block inside = dxk_new_block(b);
  dxk_block after = dxk_new_block(b);
  dxk_branch(b, condition, inside, after);
  dxk_begin_block(b, inside);
  return after;
}

static void end_if(dxk_builder *b, dxk_block after) {
  dxk_jump(b, after);
  dxk_begin_block(b, after);
}

// The loop's counter is a local variable, which becomes a phi.
static void reduce(dxk_builder *b, dxk_value partial, dxk_value lane) {
  dxk_value counter = dxk_add_variable(b, DXK_LOCAL, "step", DXK_I32);
  dxk_block loop = dxk_new_block(b);
  dxk_block done = dxk_new_block(b);
  dxk_store(b, counter, number(b, GROUP_SIZE / 2));
  dxk_jump(b, loop);

  dxk_begin_block(b, loop);
  dxk_value step = dxk_load(b, counter);
  DXK_OP(b, "Barrier", DXK_VOID, number(b, SYNC_GROUP_SHARED));
  dxk_block after = begin_if(b, dxk_compare(b, "ult", lane, step));
  dxk_value own = dxk_address(b, partial, lane);
  dxk_value other = dxk_load(b, dxk_address(b, partial, dxk_binary(b, "add", lane, step)));
  dxk_store(b, own, dxk_binary(b, "add", dxk_load(b, own), other));
  end_if(b, after);
  dxk_value next = dxk_binary(b, "lshr", step, number(b, 1));
  dxk_store(b, counter, next);
  dxk_branch(b, dxk_compare(b, "ne", next, number(b, 0)), loop, done);
  dxk_begin_block(b, done);
}

static dxk_builder *compute_shader() {
  dxk_builder *b = dxk_builder_create(&(dxk_builder_options){.profile = "cs_6_6"});
  dxk_value partial =
      dxk_add_variable(b, DXK_GROUP_SHARED, "partial", dxk_array_type(b, DXK_I32, GROUP_SIZE));
  dxk_value zero = number(b, 0);
  dxk_value unused = dxk_undef(b, DXK_VOID);

  dxk_begin_entry(b, &(dxk_entry_info){.name = "main", .threads = {GROUP_SIZE, 1, 1}});
  dxk_value numbers = buffer_of_uints(b, "numbers", false);
  dxk_value sums = buffer_of_uints(b, "sums", true);
  dxk_value thread = DXK_OP(b, "ThreadId", DXK_I32, zero);
  dxk_value lane = dxk_op(b, "FlattenedThreadIdInGroup", DXK_I32, nullptr, 0);
  dxk_value loaded =
      DXK_OP(b, "RawBufferLoad", DXK_I32, numbers, thread, zero, number(b, ONLY_X), number(b, ALIGNMENT));
  dxk_value first = dxk_extract(b, loaded, 0);
  dxk_store(b, dxk_address(b, partial, lane), first);
  reduce(b, partial, lane);

  dxk_block after = begin_if(b, dxk_compare(b, "eq", lane, zero));
  dxk_value group = DXK_OP(b, "GroupId", DXK_I32, zero);
  dxk_value sum = dxk_load(b, dxk_address(b, partial, zero));
  DXK_OP(b, "RawBufferStore", DXK_I32, sums, group, zero, sum, unused, unused, unused, number(b, ONLY_X),
         number(b, ALIGNMENT));
  end_if(b, after);
  dxk_return(b, nullptr);
  return b;
}

int main(int count, char **arguments) {
  if (count != 2) {
    fputs("usage: reduce OUT.dxil\n", stderr);
    return 2;
  }
  return save(compute_shader(), arguments[1]) ? 0 : 1;
}
