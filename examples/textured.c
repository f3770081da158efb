// Builds a vertex and a pixel shader that draw a textured mesh. In HLSL they would be:
//
//   cbuffer Camera : register(b0) { row_major float4x4 transform; };
//   Texture2D<float4> albedo : register(t0);
//   SamplerState bilinear : register(s0);
//
//   void vertex(float3 position : POSITION, float2 uv : TEXCOORD,
//               out float4 clip : SV_Position, out float2 passed_uv : TEXCOORD) {
//     clip = mul(transform, float4(position, 1));
//     passed_uv = uv;
//   }
//
//   float4 pixel(float4 clip : SV_Position, float2 uv : TEXCOORD) : SV_Target {
//     return albedo.Sample(bilinear, uv);
//   }
#include "save.h"

static const char root_signature[] = "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT), CBV(b0), "
                                     "DescriptorTable(SRV(t0)), StaticSampler(s0)";

static dxk_value add_floats(dxk_builder *b, dxk_signature signature, const char *semantic, uint32_t columns) {
  return dxk_add_element(
      b, signature, &(dxk_element_info){.semantic = semantic, .component_type = "F32", .columns = columns});
}

static dxk_value load_input(dxk_builder *b, dxk_value element, uint32_t column) {
  return DXK_OP(b, "LoadInput", DXK_F32, element, dxk_int(b, DXK_I32, 0), dxk_int(b, DXK_I8, column),
                dxk_undef(b, DXK_I32));
}

static void store_output(dxk_builder *b, dxk_value element, uint32_t column, dxk_value value) {
  DXK_OP(b, "StoreOutput", DXK_F32, element, dxk_int(b, DXK_I32, 0), dxk_int(b, DXK_I8, column), value);
}

static dxk_value handle_of(dxk_builder *b, dxk_resource_info info) {
  return dxk_handle(b, dxk_add_resource(b, &info), dxk_int(b, DXK_I32, 0), false);
}

static dxk_builder *vertex_shader() {
  dxk_builder *b =
      dxk_builder_create(&(dxk_builder_options){.profile = "vs_6_0", .root_signature = root_signature});
  dxk_begin_entry(b, &(dxk_entry_info){.name = "vertex"});
  dxk_value position = add_floats(b, DXK_INPUTS, "POSITION", 3);
  dxk_value uv = add_floats(b, DXK_INPUTS, "TEXCOORD", 2);
  dxk_value clip = add_floats(b, DXK_OUTPUTS, "SV_Position", 4);
  dxk_value passed_uv = add_floats(b, DXK_OUTPUTS, "TEXCOORD", 2);
  dxk_value camera = handle_of(b, (dxk_resource_info){.name = "Camera", .kind = "CBuffer", .size = 64});

  // Dot4 takes the four components of one vector, and then those of the other.
  dxk_value dot[8];
  for (uint32_t column = 0; column < 3; column++)
    dot[4 + column] = load_input(b, position, column);
  dot[7] = dxk_float(b, DXK_F32, 1);
  for (uint32_t row = 0; row < 4; row++) {
    dxk_value loaded = DXK_OP(b, "CBufferLoadLegacy", DXK_F32, camera, dxk_int(b, DXK_I32, row));
    for (uint32_t column = 0; column < 4; column++)
      dot[column] = dxk_extract(b, loaded, column);
    store_output(b, clip, row, dxk_op(b, "Dot4", DXK_F32, dot, 8));
  }
  for (uint32_t column = 0; column < 2; column++)
    store_output(b, passed_uv, column, load_input(b, uv, column));
  dxk_return(b, nullptr);
  return b;
}

static dxk_builder *pixel_shader() {
  dxk_builder *b =
      dxk_builder_create(&(dxk_builder_options){.profile = "ps_6_0", .root_signature = root_signature});
  dxk_begin_entry(b, &(dxk_entry_info){.name = "pixel"});
  add_floats(b, DXK_INPUTS, "SV_Position", 4);
  dxk_value uv = add_floats(b, DXK_INPUTS, "TEXCOORD", 2);
  dxk_value target = add_floats(b, DXK_OUTPUTS, "SV_Target", 4);
  dxk_value albedo =
      handle_of(b, (dxk_resource_info){
                       .name = "albedo", .kind = "Texture2D", .component_type = "F32", .component_count = 4});
  dxk_value bilinear = handle_of(b, (dxk_resource_info){.name = "bilinear", .kind = "Sampler"});

  // Sample takes four coordinates, three offsets and a clamp, of which a 2D texture needs two, two and none.
  dxk_value u = load_input(b, uv, 0);
  dxk_value v = load_input(b, uv, 1);
  dxk_value zero = dxk_int(b, DXK_I32, 0);
  dxk_value unused = dxk_undef(b, DXK_VOID);
  dxk_value colour =
      DXK_OP(b, "Sample", DXK_F32, albedo, bilinear, u, v, unused, unused, zero, zero, unused, unused);
  for (uint32_t column = 0; column < 4; column++)
    store_output(b, target, column, dxk_extract(b, colour, column));
  dxk_return(b, nullptr);
  return b;
}

int main(int count, char **arguments) {
  if (count != 3) {
    fputs("usage: textured VERTEX.dxil PIXEL.dxil\n", stderr);
    return 2;
  }
  return save(vertex_shader(), arguments[1]) && save(pixel_shader(), arguments[2]) ? 0 : 1;
}
