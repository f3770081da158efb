#!/usr/bin/env bash
# dxilkit rootsig: DXC's bytes, printing, and each rule of a root signature.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
fixtures=fixtures/container
shader=$fixtures/shader.dxil

dxilkit rootsig compile -E EVERYTHING $fixtures/shader.hlsl | cmp - $fixtures/everything_1_1.bin
sed 's/$/\r/' $fixtures/shader.hlsl | dxilkit rootsig compile -E LAYOUT --version 1.0 - | cmp - $fixtures/layout_1_0.bin
dxilkit rootsig compile --part -E LAYOUT $fixtures/shader.hlsl | cmp - <(dxilkit part extract $shader RTS0)

dxilkit rootsig print $fixtures/everything_1_1.bin -o "$WORK/printed"
expect_snapshot "$WORK/printed" $fixtures/everything.expected
dxilkit rootsig compile "$WORK/printed" | cmp - $fixtures/everything_1_1.bin

sampler='StaticSampler(s0, flags = UINT_BORDER_COLOR | NON_NORMALIZED_COORDINATES)'
dxilkit rootsig compile --version 1.2 - -o "$WORK/1_2" <<<"$sampler"
expect_status 0 dxilkit rootsig print "$WORK/1_2"
expect_text "$WORK/out" "$sampler"
dxilkit rootsig print $fixtures/layout_1_0.bin | dxilkit rootsig compile - | cmp - $fixtures/layout_1_0.bin

expect_status 0 dxilkit rootsig check $shader
expect_status 0 dxilkit rootsig check $fixtures/everything_1_1.bin --shader $shader
expect_status 0 dxilkit validate --strict $fixtures/everything_1_1.bin

# refuse TEXT MESSAGE [OPTIONS...]
refuse() {
  echo "$1" >"$WORK/text"
  expect_status 1 dxilkit rootsig check "$WORK/text" "${@:3}"
  expect_text "$WORK/err" "$2"
}

refuse 'CBV(t0)' "text:1:5: error: expected a register such as b0, space, visibility or flags in CBV, but found 't0'"
refuse $'#define RS "CBV(b0), " \\\n  "SRV(t0, space = x)"' "text:2:20: error: expected a number"
refuse $'#define A "CBV(b0)"\n#define B "CBV(b1)"' "name the one"
refuse '#define RS RS' "levels of nesting" -E RS
refuse 'CBV(b0, space = 1, space = 2)' "space is given twice"
refuse 'CBV(b4294967296)' "expected a register"
refuse 'RootConstants(b0)' "needs num32BitConstants"
refuse 'SRV(t0, flags = DATA_STATIC)' "need root signature version 1.1" --version 1.0
refuse "$sampler" "need root signature version 1.2"
refuse 'CBV(b0) CBV(b1)' "expected ','"
refuse 'CBV(b0), DescriptorTable(CBV(b0), visibility = SHADER_VISIBILITY_PIXEL)' "overlaps b0 in space 0 of root parameter 0"
refuse 'CBV(b0, space = 4294967280)' "reserved for the system"
refuse 'DescriptorTable(SRV(t0), Sampler(s0))' "cannot mix samplers"
refuse 'DescriptorTable(SRV(t0, numDescriptors = 0))' "no descriptors"
refuse 'DescriptorTable(SRV(t0, numDescriptors = unbounded), UAV(u0))' "needs an explicit offset"
refuse 'DescriptorTable(SRV(t4294967295, numDescriptors = 2))' "past the last register"
refuse 'DescriptorTable(SRV(t0, numDescriptors = 3, offset = 4294967294))' "past the last slot"
refuse 'DescriptorTable(Sampler(s0, flags = DATA_STATIC))' "samplers have no data"
refuse 'DescriptorTable(SRV(t0, flags = DATA_STATIC | DESCRIPTORS_VOLATILE))' "cannot be combined"
refuse 'SRV(t0, flags = DATA_STATIC | DATA_VOLATILE)' "at most one DATA_ flag"
refuse 'StaticSampler(s0, mipLODBias = 16)' "between -16 and 15.99"
refuse 'StaticSampler(s0, maxAnisotropy = 17)' "at most 16"
refuse 'StaticSampler(s0, filter = FILTER_COMPARISON_ANISOTROPIC, comparisonFunc = COMPARISON_NONE)' "needs a comparison"

rest='CBV(b0), SRV(t1), StaticSampler(s0)'
refuse "$rest" "the shader uses t0 in space 0" --shader $shader
refuse "$rest, DescriptorTable(SRV(t0), visibility = SHADER_VISIBILITY_VERTEX)" "the shader uses t0" --shader $shader
refuse "$rest, SRV(t0)" "a texture or typed buffer" --shader $shader
refuse "$rest, DescriptorTable(SRV(t0)), RootFlags(DENY_PIXEL_SHADER_ROOT_ACCESS)" "DenyPixelShaderRootAccess" --shader $shader

# One register may serve different stages.
echo 'CBV(b0, visibility = SHADER_VISIBILITY_VERTEX), CBV(b0, visibility = SHADER_VISIBILITY_PIXEL)' |
  dxilkit rootsig check -

# A root signature in a container of its own is validated, with a reason.
dxilkit to-yaml $fixtures/layout_1_0.bin | sed 's/Filter: .*/Filter: 2/' | dxilkit from-yaml - -o "$WORK/bad"
expect_status 1 dxilkit sign "$WORK/bad" -o "$WORK/never"
expect_text "$WORK/err" "static sampler 0: 0x2 is no filter"
expect_status 1 dxilkit rootsig print "$WORK/bad"
expect_text "$WORK/err" "no word for filter 0x2"
