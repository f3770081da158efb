#!/usr/bin/env bash
# HLSL in one step: the values of the intrinsics and layouts, clang's command line, and what is refused.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
export TMPDIR=$WORK/temporary
mkdir "$TMPDIR"

for source in fixtures/hlsl/*.hlsl; do
  cat fixtures/hlsl/pipeline.yaml "${source%.hlsl}.yaml" >"$WORK/pipeline.yaml"
  for level in 2 0; do
    expect_status 0 dxilkit compile "$source" -T cs_6_6 -O$level --enable-16bit-types -o "$WORK/shader.dxil"
    expect_status 0 dxilkit run "$WORK/pipeline.yaml" "$WORK/shader.dxil"
  done
done

# A scalar where dst takes a vector, and a barrier on one resource.
cat >"$WORK/forms.hlsl" <<'END'
RWBuffer<float4> Out;
[numthreads(1, 1, 1)] void main() {
  Out[0] = dst(2.0, float4(3, 4, 5, 6));
  Barrier(Out, GROUP_SCOPE | GROUP_SYNC);
}
END
expect_status 0 dxilkit compile "$WORK/forms.hlsl" -T cs_6_8 -S
expect_text "$WORK/out" 'float 1.000000e+00, float 8.000000e+00, float 2.000000e+00, float 6.000000e+00'
expect_text "$WORK/out" 'barrierByMemoryType(i32 244, i32 1, i32 3)'

# Names that a shell or clang could take for something else.
cd "$WORK"
mkdir '@ folder'
printf '\xEF\xBB\xBF#define BASE 40\r\n' >'@ folder/base.hlsli'
cat >'@a b;c.hlsl' <<'END'
#include "base.hlsli"
RWBuffer<uint> Out;
[numthreads(1, 1, 1)] void start() { Out[0] = BASE + EXTRA; }
END
expect_status 0 dxilkit compile '@a b;c.hlsl' -T cs_6_0 -E start -I '@ folder' -D 'EXTRA=1 + 1' -S
expect_text out 'i32 42, i32 42'
expect_status 0 dxilkit compile '@a b;c.hlsl' -T cs_6_0 -E start -I '@ folder' -D EXTRA -g -o first.dxil
expect_status 0 dxilkit compile '@a b;c.hlsl' -T cs_6_0 -E start -I '@ folder' -D EXTRA -g -o second.dxil
cmp first.dxil second.dxil

# Without -E the entry point is main, whatever others there are. Thin matrices have only one order.
cat >two.hlsl <<'END'
RWBuffer<float> Out;
groupshared struct { float3 place; uint count; } cell;
[shader("compute")] [numthreads(2, 1, 1)] void other() { InterlockedAdd(cell.count, 1); }
[shader("compute")] [numthreads(1, 1, 1)] void main() {
  column_major float2x2 square = {1, 0, 0, 1};
  float all[6] = {float3x1(1, 2, 3), float1x3(4, 5, 6)};
  Out[0] = all[4] + square[1][0] + square[0][1] + pow(Out[1], 2);
}
END
expect_status 0 dxilkit compile two.hlsl -T cs_6_0 -O0 -S
expect_text out ', 5.000000e+00'
expect_no_text out 'Log(value)'

# refuses TEXT SOURCE
refuses() {
  echo "RWBuffer<float> Out; $2" >bad.hlsl
  expect_status 1 dxilkit compile bad.hlsl -T cs_6_6 -o bad.dxil
  expect_text err "$1"
  [ ! -e bad.dxil ] || fail "an output for: $2"
}
main='[numthreads(1, 1, 1)] void main()'
refuses "bad.hlsl:1:67: error: use of undeclared identifier 'missing'" "$main { Out[0] = missing; }"
refuses 'no matching function' "$main { uint local = 0; InterlockedAdd(local, 1); }"
refuses 'cbuffer C: clang 22 lays out a matrix' "cbuffer C { float3x3 m; }; $main { Out[0] = m[1][1]; }"
refuses 'in an array of structs' "struct S { float a; float2 b; }; cbuffer C { S s[2]; }; $main { Out[0] = s[1].a; }"
refuses 'matrix of bools' "$main { bool2x2 m = (bool)Out[1]; Out[0] = transpose(m)[0][1]; }"
refuses 'row of a matrix of bools' "$main { bool2x2 m = (bool)Out[1]; bool2 row = m[1]; Out[0] = row.x; }"
refuses 'bad.hlsl:1:75: error: clang 22 transposes' \
  "$main { float2x2 m[1] = {float2x2(1, 2, 3, 4)}; Out[0] = m[0][0][1]; }"
refuses 'clang 22 transposes' "$main { float2x2 m = Out[1]; float4 v = {m}; Out[0] = v.y; }"
refuses 'clang 22 transposes' "$main { int2x2 m = Out[1]; int4x4 n = {m, m, m, m}; Out[0] = n[0][1]; }"
refuses 'clang 22 transposes' "$main { float4 v = {float2x2(1, 2, 3, Out[1])}; Out[0] = v.y; }"
refuses "cbuffer \$Globals: clang" "float3x3 m; $main { Out[0] = m[1][1]; }"
refuses 'part of a matrix' "$main { float3x3 m = Out[1]; m[1].y = 2; Out[0] = m[1][1]; }"
refuses 'part of a matrix' "cbuffer C { float4x4 m; }; $main { Out[0] = (m[3]).z; }"
refuses 'in one bit' "$main { bool2 b = Out[1]; Out[0] = ((int2)(b + b)).x; }"
refuses 'move them one by one' "struct S { float3 a; float b; }; ByteAddressBuffer In; $main { Out[0] = In.Load<S>(0).b; }"

expect_status 2 dxilkit compile bad.hlsl -o bad.dxil
expect_text err 'needs a profile'
expect_status 2 dxilkit compile absent.hlsl -T cs_6_6 -o bad.dxil
expect_status 2 dxilkit compile bad.hlsl -T cs_6_0 --enable-16bit-types -o bad.dxil
expect_status 2 dxilkit compile bad.hlsl -T cs_6_6 --clang ./absent -o bad.dxil
expect_text err 'install the package clang-22'
printf '#!/bin/sh\necho 19.1.7\n' >old-clang
chmod +x old-clang
expect_status 2 dxilkit compile bad.hlsl -T cs_6_6 --clang ./old-clang -o bad.dxil
expect_text err 'the version of ./old-clang is 19.1.7'

[ -z "$(ls -A "$TMPDIR")" ] || fail "temporary files are left: $(ls -A "$TMPDIR")"
