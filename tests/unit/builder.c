// The builder makes valid shaders of every stage, and answers each misuse with an error.
//
// With a folder as its argument it also saves the shaders there, for another validator to judge.
#include "dxilkit/builder.h"

#include "dxilkit/disassemble.h"
#include "support/failing_allocator.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>

static const char *folder;

static dxk_value i32(dxk_builder *b, int64_t number) {
  return dxk_int(b, DXK_I32, number);
}

static dxk_value f32(dxk_builder *b, double number) {
  return dxk_float(b, DXK_F32, number);
}

static dxk_value unused(dxk_builder *b) {
  return dxk_undef(b, DXK_VOID);
}

static dxk_value floats(dxk_builder *b, dxk_signature signature, const char *semantic, uint32_t columns,
                        uint32_t rows) {
  return dxk_add_element(b, signature, &(dxk_element_info){semantic, "F32", columns, .rows = rows});
}

static void store_position(dxk_builder *b, dxk_value value) {
  dxk_value position = floats(b, DXK_OUTPUTS, "SV_Position", 4, 1);
  for (int column = 0; column < 4; column++)
    DXK_OP(b, "StoreOutput", DXK_F32, position, i32(b, 0), i32(b, column), value);
}

static dxk_value output_buffer(dxk_builder *b) {
  dxk_resource_info info = {"results",           "TypedBuffer", true,
                            .first_register = 2, .count = 4,    .component_type = "U32",
                            .component_count = 1};
  return dxk_handle(b, dxk_add_resource(b, &info), i32(b, 1), false);
}

static void store_result(dxk_builder *b, dxk_value handle, dxk_value value) {
  DXK_OP(b, "BufferStore", DXK_I32, handle, i32(b, 0), unused(b), value, value, value, value, i32(b, 15));
}

static void begin_compute(dxk_builder *b) {
  dxk_begin_entry(b, &(dxk_entry_info){"main", "compute", .threads = {8, 1, 1}});
}

// A helper with a switch and a phi; a local in a later block; a table; atomics.
static void build_compute(dxk_builder *b) {
  dxk_value constants[] = {i32(b, 3), i32(b, 1), i32(b, -4)};
  dxk_value table = dxk_add_table(b, "digits", constants, 3);
  dxk_value shared = dxk_add_variable(b, DXK_GROUP_SHARED, "total", DXK_I32);
  dxk_function pick = dxk_begin_function(b, "pick", DXK_I32, (dxk_type[]){DXK_I32}, 1, false);
  dxk_block start = dxk_current_block(b);
  dxk_block small = dxk_new_block(b);
  dxk_block done = dxk_new_block(b);
  dxk_switch(b, dxk_parameter(b, 0), done, (dxk_case[]){{0, small}, {2, small}}, 2);
  dxk_begin_block(b, small);
  dxk_value digit = dxk_load(b, dxk_address(b, table, dxk_parameter(b, 0)));
  dxk_jump(b, done);
  dxk_begin_block(b, done);
  dxk_value chosen = dxk_phi(b, DXK_I32, 2);
  dxk_add_incoming(b, chosen, digit, small);
  dxk_add_incoming(b, chosen, i32(b, 9), start);
  dxk_return(b, &chosen);

  begin_compute(b);
  dxk_block later = dxk_new_block(b);
  dxk_jump(b, later);
  dxk_begin_block(b, later);
  dxk_value thread = DXK_OP(b, "threadid", DXK_I32, i32(b, 0));
  dxk_value slot =
      dxk_address(b, dxk_add_variable(b, DXK_LOCAL, "scratch", dxk_array_type(b, DXK_I32, 8)), thread);
  dxk_store(b, slot, dxk_call(b, pick, &thread, 1));
  dxk_value old = dxk_compare_exchange(b, shared, thread, dxk_atomic(b, "umax", shared, dxk_load(b, slot)));
  dxk_value real = dxk_cast(b, "uitofp", old, DXK_F32);
  dxk_set_precise(b, true);
  real = dxk_binary(b, "fmul", real, DXK_OP(b, "Sqrt", DXK_F32, real));
  dxk_set_precise(b, false);
  dxk_value big = dxk_compare(b, "ogt", real, f32(b, 2));
  store_result(b, output_buffer(b), dxk_select(b, big, old, thread));
  dxk_return(b, nullptr);
}

static void build_heap_and_vectors(dxk_builder *b) {
  dxk_begin_entry(b, &(dxk_entry_info){"main", .threads = {32, 1, 1}, .wave_size = {16, 64, 32}});
  dxk_value lane = dxk_op(b, "WaveGetLaneIndex", DXK_VOID, nullptr, 0);
  dxk_value handle =
      dxk_heap_handle(b, &(dxk_resource_info){.kind = "RawBuffer", .writable = true}, lane, true);
  dxk_type vector = dxk_vector_type(b, DXK_F16, 8);
  dxk_value loaded =
      dxk_extract(b, DXK_OP(b, "RawBufferVectorLoad", vector, handle, i32(b, 0), unused(b), i32(b, 2)), 0);
  loaded = dxk_insert(b, DXK_OP(b, "Sin", vector, loaded), 7, dxk_extract(b, loaded, 0));
  DXK_OP(b, "RawBufferVectorStore", vector, handle, i32(b, 0), unused(b), loaded, i32(b, 2));
  dxk_return(b, nullptr);
}

static void build_pixel(dxk_builder *b) {
  dxk_begin_entry(b, &(dxk_entry_info){"main", .early_depth_stencil = true});
  floats(b, DXK_INPUTS, "SV_Position", 4, 1);
  dxk_value index = dxk_add_element(b, DXK_INPUTS, &(dxk_element_info){"INDEX", "U32", .columns = 1});
  dxk_value weights = floats(b, DXK_INPUTS, "WEIGHT2", 1, 3);
  dxk_value row = DXK_OP(b, "LoadInput", DXK_I32, index, i32(b, 0), i32(b, 0), unused(b));
  dxk_value weight = DXK_OP(b, "LoadInput", DXK_F32, weights, row, i32(b, 0), unused(b));
  dxk_resource_info info = {"layers",
                            "Texture2D",
                            .space = 1,
                            .first_register = 5,
                            .count = UINT32_MAX,
                            .component_type = "UNormF32",
                            .component_count = 4};
  dxk_value layer = dxk_handle(b, dxk_add_resource(b, &info), row, true);
  dxk_value texel = DXK_OP(b, "TextureLoad", DXK_F32, layer, i32(b, 0), row, row, unused(b), unused(b),
                           unused(b), unused(b));
  weight = dxk_binary(b, "fadd", weight, dxk_extract(b, texel, 0));
  DXK_OP(b, "StoreOutput", DXK_F32, floats(b, DXK_OUTPUTS, "SV_Target1", 1, 1), i32(b, 0), i32(b, 0), weight);
  dxk_return(b, nullptr);
}

static void build_geometry(dxk_builder *b) {
  dxk_begin_entry(b, &(dxk_entry_info){"main", .geometry = {"Triangle", "PointList", .max_vertices = 1}});
  dxk_add_element(b, DXK_INPUTS, &(dxk_element_info){"SV_PrimitiveID", "U32", .columns = 1});
  store_position(b, DXK_OP(b, "LoadInput", DXK_F32, floats(b, DXK_INPUTS, "SIZE", 1, 1), i32(b, 0), i32(b, 0),
                           i32(b, 2)));
  DXK_OP(b, "EmitStream", DXK_VOID, i32(b, 0));
  dxk_return(b, nullptr);
}

static void build_hull(dxk_builder *b) {
  dxk_begin_entry(b,
                  &(dxk_entry_info){"main", .tessellation = {"IsoLine", 2, 2, "Integer", .output = "Line"}});
  dxk_value size = floats(b, DXK_INPUTS, "SIZE", 1, 1);
  store_position(b, f32(b, 1));
  dxk_return(b, nullptr);
  dxk_begin_patch_function(b, "constants");
  dxk_value factors = floats(b, DXK_PATCH_CONSTANTS, "SV_TessFactor", 1, 2);
  for (int row = 0; row < 2; row++)
    DXK_OP(b, "StorePatchConstant", DXK_F32, factors, i32(b, row), i32(b, 0),
           DXK_OP(b, "LoadInput", DXK_F32, size, i32(b, 0), i32(b, 0), i32(b, row)));
  dxk_return(b, nullptr);
}

static void build_domain(dxk_builder *b) {
  dxk_begin_entry(b, &(dxk_entry_info){"main", .tessellation = {"IsoLine", .input_points = 2}});
  dxk_value factors = floats(b, DXK_PATCH_CONSTANTS, "SV_TessFactor", 1, 2);
  store_position(b, DXK_OP(b, "LoadPatchConstant", DXK_F32, factors, i32(b, 1), i32(b, 0)));
  dxk_return(b, nullptr);
}

static dxk_type payload_type(dxk_builder *b) {
  return dxk_struct_type(b, "Payload", (dxk_type[]){DXK_F32, DXK_F32}, 2);
}

static void build_mesh(dxk_builder *b) {
  dxk_type payload = payload_type(b);
  dxk_begin_entry(
      b, &(dxk_entry_info){"main", .threads = {1, 1, 1}, .payload = payload, .mesh = {"Line", 2, 1}});
  dxk_value position = floats(b, DXK_OUTPUTS, "SV_Position", 4, 1);
  dxk_value shade = floats(b, DXK_PRIMITIVE_OUTPUTS, "SHADE", 1, 1);
  dxk_value value = dxk_load(b, dxk_address(b, dxk_op(b, "GetMeshPayload", payload, nullptr, 0), i32(b, 1)));
  DXK_OP(b, "SetMeshOutputCounts", DXK_VOID, i32(b, 2), i32(b, 1));
  for (int column = 0; column < 4; column++)
    DXK_OP(b, "StoreVertexOutput", DXK_F32, position, i32(b, 0), i32(b, column), value, i32(b, 0));
  DXK_OP(b, "StorePrimitiveOutput", DXK_F32, shade, i32(b, 0), i32(b, 0), value, i32(b, 0));
  dxk_return(b, nullptr);
}

static void build_amplification(dxk_builder *b) {
  dxk_type type = payload_type(b);
  dxk_begin_entry(b, &(dxk_entry_info){"main", .threads = {1, 1, 1}, .payload = type});
  dxk_value payload = dxk_add_variable(b, DXK_GROUP_SHARED, "payload", type);
  dxk_store(b, dxk_address(b, payload, i32(b, 1)), f32(b, 1));
  DXK_OP(b, "DispatchMesh", type, i32(b, 1), i32(b, 1), i32(b, 1), payload);
  dxk_return(b, nullptr);
}

static void build_raytracing(dxk_builder *b) {
  dxk_type type = payload_type(b);
  dxk_function twice = dxk_begin_function(b, "twice", DXK_F32, (dxk_type[]){DXK_F32}, 1, true);
  dxk_value sum = dxk_binary(b, "fadd", dxk_parameter(b, 0), dxk_parameter(b, 0));
  dxk_return(b, &sum);

  dxk_begin_entry(b, &(dxk_entry_info){"generate", .stage = "raygeneration"});
  dxk_value zero = i32(b, 0);
  dxk_value one = f32(b, 1);
  dxk_value scene = dxk_handle(
      b, dxk_add_resource(b, &(dxk_resource_info){"scene", .kind = "RTAccelerationStructure"}), zero, false);
  dxk_value payload = dxk_add_variable(b, DXK_LOCAL, "payload", type);
  DXK_OP(b, "TraceRay", type, scene, zero, i32(b, 255), zero, zero, zero, one, one, one, f32(b, 0), one, one,
         one, one, payload);
  store_result(b, output_buffer(b),
               dxk_cast(b, "bitcast", dxk_load(b, dxk_address(b, payload, zero)), DXK_I32));
  dxk_return(b, nullptr);

  dxk_begin_entry(b, &(dxk_entry_info){"hit", "closesthit", .payload = type, .attributes = type});
  dxk_value u = dxk_load(b, dxk_address(b, dxk_parameter(b, 1), zero));
  dxk_store(b, dxk_address(b, dxk_parameter(b, 0), zero), dxk_call(b, twice, &u, 1));
  dxk_return(b, nullptr);
}

static void build_node(dxk_builder *b) {
  enum { THREAD_INPUT = 0x21, EMPTY_OUTPUT = 0xA };
  dxk_type record = dxk_struct_type(b, "Record", (dxk_type[]){DXK_I32}, 1);
  dxk_port_info input = {THREAD_INPUT, 4, .record_alignment = 4};
  dxk_port_info output = {EMPTY_OUTPUT, .node = "next", .max_records = 1};
  dxk_begin_entry(
      b, &(dxk_entry_info){"step",
                           "node",
                           {1, 1, 1},
                           .node = {"Thread", .input = &input, .outputs = &output, .output_count = 1}});
  dxk_value handle = DXK_OP(b, "CreateNodeInputRecordHandle", DXK_VOID, i32(b, 0));
  handle = DXK_OP(b, "AnnotateNodeRecordHandle", DXK_VOID, handle,
                  dxk_op_struct(b, "NodeRecordInfo", (uint32_t[]){THREAD_INPUT, 4}, 2));
  dxk_value pointer = DXK_OP(b, "GetNodeRecordPtr", record, handle, i32(b, 0));
  store_result(b, output_buffer(b), dxk_load(b, dxk_address(b, pointer, i32(b, 0))));
  dxk_return(b, nullptr);
}

typedef struct Shader {
  const char *profile;
  void (*build)(dxk_builder *b);
  const char *shown[3]; // in its listing
} Shader;

static const Shader shaders[] = {
    {"cs_6_0", build_compute, {"(i32 57, i8 1, i32 0, i32 3, i1 false)", "= fmul float", "!dx.precise"}},
    {"cs_6_7",
     build_compute,
     {"ResBind { i32 2, i32 5, i32 0, i8 1 }, i32 3,", "fcmp fast ogt", "i64 8589934592"}},
    {"lib_6_3",
     build_compute,
     {"createHandleForLib", "@digits = internal constant [3 x i32] [i32 3, i32 1, i32 -4]"}},
    {"cs_6_9", build_heap_and_vectors, {"i8:8-i16:16", "Resource descriptor heap", "<8 x half>"}},
    {"ps_6_0",
     build_pixel,
     {"output 4 depends on inputs: { 4, 8, 12, 16 }", "t5,space1unbounded", "!{i32 0, i64 8}"}},
    {"gs_6_0", build_geometry, {"InputPrimitive=triangle", "OutputStreamMask=1"}},
    {"hs_6_0", build_hull, {"LINEDEN", "Inputs contributing to computation of PCOutputs:\n;   output 3"}},
    {"ds_6_0", build_domain, {"output 0 depends on inputs: { 7 }"}},
    {"ms_6_5", build_mesh, {"MeshOutputTopology=line", "nointerpolation"}},
    {"as_6_5", build_amplification, {"%struct.Payload addrspace(3)* @payload"}},
    {"lib_6_5", build_raytracing, {"define float @twice(float)", "i32 6, i32 8, i32 7, i32 8"}},
    {"lib_6_6", build_raytracing, {"@results = external constant [4 x %dx.types.Handle]"}},
    {"lib_6_8", build_node, {"%struct.Record addrspace(6)*", "!{!\"next\", i32 0}"}},
};

static dxk_result build(const Shader *shader, const dxk_allocator *allocator) {
  dxk_builder *b = dxk_builder_create(&(dxk_builder_options){
      allocator, shader->profile, .native_16_bit_types = shader->build == build_heap_and_vectors});
  shader->build(b);
  return dxk_builder_finish(b);
}

static void save(const char *profile, dxk_bytes container) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s.dxil", folder, profile);
  FILE *file = fopen(path, "wb");
  assert_true(file && fwrite(container.data, container.size, 1, file) == 1 && fclose(file) == 0);
}

static void every_stage_can_be_built(void **) {
  for (const Shader *shader = shaders; shader < shaders + COUNT_OF(shaders); shader++) {
    dxk_result result = build(shader, nullptr);
    if (result.status != DXK_OK)
      fail_msg("%s: %s: %s", shader->profile, result.messages[0].place, result.messages[0].text);
    if (folder)
      save(shader->profile, result.output);
    dxk_result listing = dxk_disassemble(result.output, nullptr);
    for (size_t index = 0; index < COUNT_OF(shader->shown) && shader->shown[index]; index++)
      if (!listing.output.data || !strstr((const char *)listing.output.data, shader->shown[index]))
        fail_msg("%s does not show %s", shader->profile, shader->shown[index]);
    dxk_result_free(&listing);
    dxk_result_free(&result);
  }
}

static void any_allocation_may_fail(void **) {
  for (const Shader *shader = shaders; shader < shaders + COUNT_OF(shaders); shader++) {
    FailingAllocator heap = {.refused = true};
    for (long granted = 0; heap.refused; granted++) {
      dxk_result result = build(shader, failing_allocator(&heap, granted));
      assert_int_equal(result.status, heap.refused ? DXK_OUT_OF_MEMORY : DXK_OK);
      dxk_result_free(&result);
      assert_int_equal(heap.live, 0);
    }
  }
}

static void expect_refusal(dxk_builder *b, dxk_status status, const char *message) {
  dxk_return(b, nullptr);
  dxk_result result = dxk_builder_finish(b);
  if (result.status != status || !strstr(result.messages[0].text, message))
    fail_msg("instead of \"%s\": %s", message, result.message_count ? result.messages[0].text : "success");
  assert_int_equal(result.output.size, 0);
  dxk_result_free(&result);
}

static dxk_builder *new_compute() {
  dxk_builder *b = dxk_builder_create(&(dxk_builder_options){.profile = "cs_6_0"});
  begin_compute(b);
  return b;
}

// Runs the statements in a compute shader's open first block.
#define MISUSE(message, ...) (b = new_compute(), (__VA_ARGS__), expect_refusal(b, DXK_MISUSE, message))

static void wrong_instructions_are_named(void **) {
  dxk_builder *b = nullptr;
  MISUSE("there is no op 'Sine'", DXK_OP(b, "Sine", DXK_F32, f32(b, 1)));
  MISUSE("there is no op ''", dxk_op(b, nullptr, DXK_VOID, nullptr, 0));
  MISUSE("Sin takes 1 operands (value), not 0", dxk_op(b, "Sin", DXK_F32, nullptr, 0));
  MISUSE("have a count but no data", dxk_op(b, "Sin", DXK_F32, nullptr, 1));
  MISUSE("Sin has no overload for i32", DXK_OP(b, "Sin", DXK_I32, i32(b, 1)));
  MISUSE("the operand value of Sin must have type float, but has type i32",
         DXK_OP(b, "Sin", DXK_F32, i32(b, 1)));
  MISUSE("IsHelperLane needs shader model 6.6", dxk_op(b, "IsHelperLane", DXK_I1, nullptr, 0));
  MISUSE("is 'add', but must be one of fadd, fsub", dxk_binary(b, "add", f32(b, 1), f32(b, 1)));
  MISUSE("the right operand must have type i32", dxk_compare(b, "eq", i32(b, 1), f32(b, 1)));
  MISUSE("not one of this builder's values", dxk_binary(b, "add", (dxk_value){999}, (dxk_value){}));
  MISUSE("zext does not turn i32 into i16", dxk_cast(b, "zext", i32(b, 1), DXK_I16));
  MISUSE("the condition must have type i1", dxk_select(b, i32(b, 1), i32(b, 1), i32(b, 1)));
  MISUSE("has no part 0", dxk_extract(b, i32(b, 1), 0));
  MISUSE("256 is not a value of type i8", dxk_int(b, DXK_I8, 256));
  MISUSE("not one of this builder's types", dxk_undef(b, 77));
  MISUSE("a pointer is needed", dxk_load(b, i32(b, 0)));
  MISUSE("names no part of [2 x i32]",
         dxk_address(b, dxk_add_variable(b, DXK_STATIC, "a", dxk_array_type(b, DXK_I32, 2)), i32(b, 2)));
}

static void wrong_structure_is_named(void **) {
  dxk_builder *b = nullptr;
  dxk_value value = {};
  dxk_block block = {};
  MISUSE("the block has ended", dxk_return(b, nullptr));
  MISUSE("the block before has not ended", dxk_begin_block(b, dxk_new_block(b)));
  MISUSE("block 2 was made but never begun", dxk_new_block(b));
  MISUSE("block 9 is not one of this function's", dxk_jump(b, (dxk_block){9}));
  MISUSE("a phi for 1 predecessors got only 0", dxk_phi(b, DXK_I32, 1));
  MISUSE("no phi that lacks a predecessor", dxk_add_incoming(b, i32(b, 1), i32(b, 1), dxk_current_block(b)));
  MISUSE("the function's result is void", dxk_return(b, (dxk_value[]){i32(b, 1)}));
  MISUSE("the last block has not ended", begin_compute(b));
  MISUSE("only a library has several entry points", dxk_return(b, nullptr), begin_compute(b));
  MISUSE("there is no parameter 0", dxk_parameter(b, 0));
  MISUSE("a value of another function", value = DXK_OP(b, "GroupId", DXK_I32, i32(b, 0)),
         dxk_return(b, nullptr), dxk_begin_function(b, "f", DXK_VOID, nullptr, 0, false),
         dxk_binary(b, "add", value, value));
  MISUSE("no recursion", dxk_return(b, nullptr),
         dxk_call(b, dxk_begin_function(b, "f", DXK_VOID, nullptr, 0, false), nullptr, 0));
  MISUSE("in main: ", block = dxk_new_block(b),
         dxk_branch(b, dxk_undef(b, DXK_I1), block, (dxk_block){dxk_new_block(b).id}),
         dxk_begin_block(b, block), value = DXK_OP(b, "GroupId", DXK_I32, i32(b, 0)), dxk_return(b, nullptr),
         dxk_begin_block(b, (dxk_block){block.id + 1}), dxk_binary(b, "add", value, value));
}

static void wrong_declarations_are_named(void **) {
  dxk_builder *b = nullptr;
  MISUSE("must be one of Texture1D, Texture2D,",
         dxk_add_resource(b, &(dxk_resource_info){"a", .kind = "Texture"}));
  MISUSE("info is NULL", dxk_add_resource(b, nullptr));
  MISUSE("a name is needed", dxk_add_resource(b, &(dxk_resource_info){.kind = "Sampler"}));
  MISUSE("only a writable texture or buffer",
         dxk_add_resource(b, &(dxk_resource_info){"a", "Sampler", .writable = true}));
  MISUSE("positive, even number", dxk_add_resource(b, &(dxk_resource_info){"a", .kind = "CBuffer"}));
  MISUSE("the index lies outside a",
         dxk_handle(b, dxk_add_resource(b, &(dxk_resource_info){"a", .kind = "Sampler"}), i32(b, 1), false));
  MISUSE("the resource is not one", dxk_handle(b, (dxk_resource){}, i32(b, 0), false));
  MISUSE("needs shader model 6.6",
         dxk_heap_handle(b, &(dxk_resource_info){.kind = "Sampler"}, i32(b, 0), false));
  MISUSE("a compute shader has no such signature", floats(b, DXK_OUTPUTS, "A", 1, 1));
  MISUSE("an op reads it", floats(b, DXK_INPUTS, "SV_GroupID", 3, 1));
  MISUSE("'SV_Target' is not allowed", floats(b, DXK_INPUTS, "SV_Target", 4, 1));
  MISUSE("a prefix that DXIL reserves", dxk_add_variable(b, DXK_STATIC, "dx.op.x", DXK_I32));
  expect_refusal(dxk_builder_create(nullptr), DXK_UNSUPPORTED, "profile");
  expect_refusal(dxk_builder_create(&(dxk_builder_options){.profile = "cs_6_0"}), DXK_MISUSE,
                 "no function has begun");
  expect_refusal(dxk_builder_create(&(dxk_builder_options){.profile = "cs_6_9", .validator_version = "1.8"}),
                 DXK_MISUSE, "one of 1.9, 1.10");
  expect_refusal(nullptr, DXK_OUT_OF_MEMORY, "no builder");
}

static void an_invalid_shader_is_not_signed(void **) {
  dxk_builder *b = new_compute();
  DXK_OP(b, "Discard", DXK_VOID, dxk_int(b, DXK_I1, 1));
  assert_int_equal(dxk_builder_status(b), DXK_OK);
  expect_refusal(b, DXK_INVALID, "Discard");
  dxk_builder_abandon(new_compute());
}

int main(int count, char **arguments) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_stage_can_be_built),     cmocka_unit_test(any_allocation_may_fail),
      cmocka_unit_test(wrong_instructions_are_named), cmocka_unit_test(wrong_structure_is_named),
      cmocka_unit_test(wrong_declarations_are_named), cmocka_unit_test(an_invalid_shader_is_not_signed)};
  folder = count > 1 ? arguments[1] : nullptr;
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
