#!/usr/bin/env bash
# dxilkit run: Direct3D's rules, reconvergence, what is reported, and bad pipelines.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
cp fixtures/run/* "$WORK"
cd "$WORK"

expect_status 0 dxilkit run rules.yaml rules.dxil
sed 's/Expected: Flushed/Expected: Preserved/' rules.yaml >preserve.yaml
expect_status 0 dxilkit run preserve.yaml rules_preserve.dxil
expect_status 1 dxilkit run preserve.yaml rules.dxil
expect_text err "preserve.yaml:17:14: error: result 'Denormals': Denormal[0]: expected 0x200, actual 0x0"
expect_status 0 dxilkit run --dump vectors.yaml vectors.dxil
expect_text out '[11, 5, 4, 11, 91, 17, -6, 2, 5, 10, 55, 16]'
{ printf '\xEF\xBB\xBF' && sed 's/$/\r/; s/17,  -6/17,, -6/' vectors.yaml; } >saved.yaml
expect_status 0 dxilkit run saved.yaml vectors.dxil

for level in 2 0; do
  dxilkit compile reconvergence.hlsl -T cs_6_0 -O$level -o lanes.dxil
  for size in 4 8 16 32 64 128; do
    expect_status 0 dxilkit run --wave-size $size ones.yaml lanes.dxil
  done
done
expect_status 2 dxilkit run --wave-size 24 ones.yaml lanes.dxil

# build BODY [ATTRIBUTE]
build() {
  echo "RWStructuredBuffer<uint> Out; RWBuffer<uint> Others[2] : register(u4); groupshared uint cells[40];
    ${2:-} [numthreads(70, 1, 1)] void main(uint i : SV_GroupIndex) { $1 }" >shader.hlsl
  dxilkit compile shader.hlsl -T cs_6_6 -o shader.dxil
}

# reports TEXT BODY
reports() {
  build "$2"
  expect_status 1 dxilkit run --step-limit 1000000 ones.yaml shader.dxil
  expect_text err "$1"
}
reports 'thread (5, 0, 0) of group (0, 0, 0) does not reach a barrier' 'if (i < 5) AllMemoryBarrierWithGroupSync();'
expect_text err '@dx.op.barrier(i32 80'
reports 'thread (64, 0, 0) of group (0, 0, 0) does not reach a barrier' 'if (i < 64) AllMemoryBarrierWithGroupSync();'
reports 'thread (40, 0, 0) of group (0, 0, 0) is out of bounds at word 40 of the groupshared' 'cells[i] = 1;'
reports 'thread (0, 0, 0) of group (0, 0, 0) is out of bounds at word -1 of' 'Out[i] = cells[i - 1];'
reports 'thread (9, 0, 0) of group (0, 0, 0) is out of bounds at word 9 of the local' \
  'uint own[9]; own[Out[0]] = 1; Out[i] = own[i];'
reports 'reaches the step limit of 1000000' 'uint old = 0; while (!old) InterlockedOr(Out[0], 0, old);'
reports 'thread (0, 0, 0) of group (0, 0, 0) needs the RWBuffer Others at u4, space 0: nothing is bound' \
  'Others[i][0] = 1;'
reports "needs a counter, but 'Out' is bound without one" 'Out.IncrementCounter();'
reports "result 'AllAgree': 62 more values differ" 'Out[i] = 2;'

# The first wave spins until the last one has run.
build 'uint seen = 0; if (i == 69) InterlockedOr(cells[0], 1); if (i < 32) while (!seen) InterlockedOr(cells[0], 0, seen);
  Out[i] = 1;'
expect_status 0 dxilkit run ones.yaml shader.dxil

build 'Out[i] = WaveGetLaneCount() == 16;' '[WaveSize(16)]'
expect_status 0 dxilkit run ones.yaml shader.dxil
expect_status 1 dxilkit run --wave-size 32 ones.yaml shader.dxil
expect_text err 'needs a wave size of at most 16, not 32'

expect_status 1 dxilkit run ones.yaml sampling.dxil
expect_text err 'cannot run the op SampleLevel (62)'
head -c 900 lanes.dxil >cut.dxil
expect_status 1 dxilkit run ones.yaml cut.dxil
expect_status 2 dxilkit run absent.yaml lanes.dxil

# rejects EDIT TEXT
rejects() {
  sed "$1" ones.yaml >bad.yaml
  expect_status 1 dxilkit run bad.yaml lanes.dxil
  expect_text err "$2"
}
rejects 's/Register: 0/Register: 1/' 'needs the RWStructuredBuffer Out at u0, space 0: nothing is bound there'
rejects 's/RWStructuredBuffer/RWBuffer/' "'Out' is bound as a RWBuffer, but the shader declares a RWStructuredBuffer"
rejects 's/FillValue/FilValue/' "bad.yaml:3:49: error: unknown key 'FilValue'; expected one of Name, Format"
rejects 's/FillValue: 1/FillValue: -1/' "bad.yaml:3:60: error: '-1' is not a value of UInt32"
rejects 's/Name: Ones/Name: Out/' "bad.yaml:3:12: error: there is already a buffer 'Out'"
rejects 's/Actual: Out/Actual: Gone/' "bad.yaml:5:51: error: there is no buffer 'Gone'"
rejects 's/, Space: 0//' "bad.yaml:10:25: error: the key 'Space' is missing"
rejects 's/BufferExact/BufferFloatULP, ULPT: 1/' 'needs two buffers of the same floating-point format'
rejects '2s/280/600000000/' 'over the limit of 512 MiB in all buffers'
rejects '3s/280/284/' 'Out is 1 x 280 bytes, but Ones is 1 x 284'
rejects '1i Shaders: [{Stage: Pixel}]' "expected one of Compute, not 'Pixel'"

# compares STATUS RULE ACTUAL EXPECTED
compares() {
  echo "Buffers: [{Name: Out, Format: UInt32, FillSize: 4}, {Name: A, Format: Float32, Data: [$3]},
  {Name: B, Format: Float32, Data: [$4]}]
Results: [{Result: R, Actual: A, Expected: B, Rule: $2}]
$(sed -n '/^DescriptorSets/,$p' ones.yaml)" >floats.yaml
  expect_status "$1" dxilkit run floats.yaml lanes.dxil
}
compares 0 'BufferFloatULP, ULPT: 2' '0x1.000004p0, nan, -0, 0' '1, -.nan, 0, 1e-40'
compares 1 'BufferFloatULP, ULPT: 1' 0x1.000004p0 1
compares 1 'BufferFloatULP, ULPT: 9, DenormMode: Preserve' 0 1e-40
compares 0 'BufferFloatULP, ULPT: 0, ZeroTolerance: 1e-6' -1e-7 1e-7
compares 1 'BufferFloatEpsilon, Epsilon: 0.5' 1.5 1
compares 1 'BufferFloatEpsilon, Epsilon: 0.5' nan 1
compares 1 BufferExact -0 0

# rejects_texture KIND PROPERTIES TEXT
rejects_texture() {
  rejects "s/Kind: RWStructuredBuffer/Kind: $1/; s/Name: Out, Format/OutputProps: {Width: 1, $2}, &/" "$3"
}
rejects_texture RWTexture1D 'Height: 2, Depth: 1' 'a Texture1D needs a Height of 1'
rejects_texture Texture2DArray 'Height: 1, Depth: 2' 'needs a Depth of 1; ArraySlices counts layers'
rejects_texture Texture3D 'Height: 1, Depth: 2, ArraySlices: 2' 'needs ArraySlices to be 1'
rejects_texture TextureCube 'Height: 1, Depth: 1' 'needs ArraySlices to be 6'
rejects_texture TextureCubeArray 'Height: 1, Depth: 1, ArraySlices: 8' 'a multiple of 6'
