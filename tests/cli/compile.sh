#!/usr/bin/env bash
# dxilkit compile, as a user meets it.
source support/harness.sh
blur=fixtures/compile/blur.ll

for source in fixtures/compile/*.ll; do
  dxilkit compile "$source" -S -o "$WORK/text"
  expect_snapshot "$WORK/text" "${source%.ll}.expected"
done

# The container is signed, and the same from text, bitcode, a pipe, and text as Windows saves it.
dxilkit compile $blur -o "$WORK/blur.dxil"
expect_status 0 dxilkit validate --strict "$WORK/blur.dxil"
llvm-as-22 $blur -o - | dxilkit compile - -o - | cmp - "$WORK/blur.dxil"
sed '1s/^/\xEF\xBB\xBF/; s/$/\r\n\r/' $blur | dxilkit compile - -o - | cmp - "$WORK/blur.dxil"

expect_status 0 dxilkit rootsig print "$WORK/blur.dxil"
expect_text "$WORK/out" 'UAV(u0, offset = 4,'
expect_text "$WORK/out" 'mipLODBias = 2'

dxilkit compile fixtures/compile/llvm21.ll -o "$WORK/llvm21.dxil"
expect_status 0 dxilkit run fixtures/compile/llvm21.yaml "$WORK/llvm21.dxil"

# Each pass adds what it is for, and no earlier one does.
expect_status 0 dxilkit compile $blur --stop-after optimize
expect_text "$WORK/out" '@llvm.dx.resource.getpointer'
expect_status 0 dxilkit compile $blur --stop-after ops
expect_text "$WORK/out" '@dx.op.cbufferLoadLegacy.f32(i32 59'
expect_no_text "$WORK/out" 'dx.entryPoints'
expect_status 0 dxilkit compile $blur --stop-after metadata
expect_text "$WORK/out" '!{!"cs", i32 6, i32 0}'
expect_no_text "$WORK/out" 'i32 0, i64 16'
expect_status 0 dxilkit compile $blur --stop-after flags
expect_text "$WORK/out" 'i32 0, i64 16'
expect_status 2 dxilkit compile $blur --stop-after nothing
expect_text "$WORK/err" 'the passes are read, target'

expect_status 0 dxilkit compile $blur -S -T cs_6_6 --validator-version 1.6
expect_text "$WORK/out" 'createHandleFromBinding'
expect_text "$WORK/out" '!{i32 1, i32 6}'
expect_text "$WORK/out" "$(sed -n 's/^!dx.version/!dx.valver/p' "$WORK/out")" # both are 1.6
expect_status 1 dxilkit compile $blur -S -T cs_6_6 --validator-version 1.5
expect_text "$WORK/err" 'needs a validator from 1.6'

# Line information is kept only when it is asked for.
for level in 0 2; do
  dxilkit compile ../examples/histogram.hlsl -T cs_6_0 -g -O$level -o "$WORK/debug.dxil"
  expect_status 0 dxilkit dis "$WORK/debug.dxil"
  expect_text "$WORK/out" '; line:12 '
  expect_status 0 dxilkit run ../examples/histogram.yaml "$WORK/debug.dxil"
done
expect_status 0 dxilkit part list "$WORK/blur.dxil"
expect_no_text "$WORK/out" ILDB

# DXIL goes through LLVM and comes back, root signature included.
dxilkit dis --modern "$WORK/blur.dxil" | opt-22 -O2 -S 2>/dev/null >"$WORK/modern.ll"
dxilkit compile "$WORK/modern.ll" --like "$WORK/blur.dxil" -o "$WORK/again.dxil"
expect_status 0 dxilkit rootsig print "$WORK/again.dxil"
expect_text "$WORK/out" 'UAV(u0, offset = 4,'

# Bad input names its place, and leaves the output as it was.
echo kept >"$WORK/kept"
printf 'define void @main() {\n  %%sum = add i32 1, 2.0\n}\n' >"$WORK/bad.ll"
expect_status 1 dxilkit compile "$WORK/bad.ll" -o "$WORK/kept"
expect_text "$WORK/err" 'bad.ll:2:21: error:'
expect_text "$WORK/err" '%sum = add i32 1, 2.0'
expect_text "$WORK/kept" kept
expect_status 1 dxilkit compile "$WORK/blur.dxil" -o "$WORK/none"
expect_text "$WORK/err" 'a container already'
echo 'float4 main(float4 colour : COLOR) : SV_Target { return colour; }' >"$WORK/pixel.hlsl"
expect_status 1 dxilkit compile "$WORK/pixel.hlsl" -T ps_6_0 -o "$WORK/none"
expect_text "$WORK/err" 'no usable signature'
[ ! -e "$WORK/none" ] || fail 'a failed compile left a file'
expect_status 2 dxilkit compile "$WORK/missing.ll" -o "$WORK/none"
expect_status 2 dxilkit compile $blur
