#!/usr/bin/env bash
# dxilkit asm: edits, what --like keeps, what is said without it, and bad input.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
fixtures=fixtures/model

# edit NAME SED-ARGUMENTS...: assembles the fixture's edited listing like the fixture, and lists the result.
edit() {
  local original=$fixtures/$1.dxil
  shift
  dxilkit dis "$original" -o "$WORK/original.ll"
  sed "$@" "$WORK/original.ll" >"$WORK/edited.ll"
  ! cmp -s "$WORK/original.ll" "$WORK/edited.ll" || fail "the edit changes nothing: $*"
  expect_status 0 dxilkit asm "$WORK/edited.ll" --like "$original" -o "$WORK/edited.dxil"
  dxilkit dis "$WORK/edited.dxil" -o "$WORK/result.ll"
}

edit compute 's/!{i32 64, i32 1, i32 1}/!{i32 8, i32 4, i32 2}/'
expect_text "$WORK/result.ll" "NumThreads=(8,4,2)"
expect_text "$WORK/result.ll" "float3 position;"
expect_text "$WORK/edited.dxil" RTS0
[ ! -s "$WORK/err" ] || fail "a message for a plain edit"

# One more resource, listed first: the others keep their names.
edit pixel -e 's/^!8 = !{!9}/!8 = !{!90, !9}/' -e 's/^!9 = !{i32 0,/!9 = !{i32 1,/' \
  -e 's/(i32 57, i8 1, i32 0,/(i32 57, i8 1, i32 1,/' \
  -e '/^target triple/a !90 = !{i32 0, %struct.SamplerState* undef, !"extra", i32 0, i32 0, i32 1, i32 11, i1 0, i1 0, i1 0, null}'
expect_text "$WORK/err" "flag EnableRawAndStructuredBuffers is set"
grep -q '^; extra  *UAV.* u0 ' "$WORK/result.ll" || fail "the new resource is not reflected"
grep -q '^; history  *UAV.* u2 ' "$WORK/result.ll" || fail "the old resource lost its name"

# A wave op. Without --like the flags are the text's, and wrong.
edit pixel -e 's/^  ret void/  %lanes = call i32 @dx.op.waveGetLaneCount(i32 112)\n&/' \
  -e '/^target triple/a declare i32 @dx.op.waveGetLaneCount(i32) nounwind readnone'
expect_text "$WORK/err" "flag WaveOps is set"
expect_text "$WORK/result.ll" "Wave level operations"
expect_status 1 dxilkit asm "$WORK/edited.ll" -o "$WORK/refused.dxil"
expect_text "$WORK/err" WaveOps
[ ! -e "$WORK/refused.dxil" ] || fail "an invalid module left a file"
expect_status 0 dxilkit asm "$WORK/edited.ll" --no-validate -o "$WORK/unsigned.dxil"
[ "$(od -An -tx1 -j4 -N16 "$WORK/unsigned.dxil" | tr -d ' 0\n')" = "" ] || fail "--no-validate wrote a digest"
expect_status 1 dxilkit validate "$WORK/unsigned.dxil"

# Even metadata that cannot be loaded makes a test case.
dxilkit dis $fixtures/compute.dxil | sed 's/!{i32 16, i32 64, i32 32}/!{i32 16, i32 64}/' >"$WORK/short.ll"
expect_status 1 dxilkit asm "$WORK/short.ll" -o "$WORK/refused.dxil"
expect_text "$WORK/err" "the wave size range must have 3 operands"
expect_status 0 dxilkit asm "$WORK/short.ll" --no-validate -o "$WORK/unsigned.dxil"
expect_text "$WORK/err" "the derived parts may be incomplete"
expect_status 1 dxilkit validate "$WORK/unsigned.dxil"
cat "$WORK/out" >>"$WORK/err"
expect_text "$WORK/err" "the wave size range must have 3 operands"

# One more output.
edit pixel -e 's/^!26 = !{!27, !29, !31}/!26 = !{!27, !29, !31, !90}/' \
  -e 's/^  ret void/  call void @dx.op.storeOutput.f32(i32 5, i32 3, i32 0, i8 0, float %6)\n&/' \
  -e '/^target triple/a !90 = !{i32 3, !"SV_Target", i8 9, i8 16, !{i32 2}, i8 0, i32 1, i8 1, i32 2, i8 0, null}'
expect_text "$WORK/err" "derived anew"
expect_text "$WORK/result.ll" "output 8 depends on inputs: { 8 }"

edit raytracing 's/float 1.000000e+02/float 2.000000e+02/'
expect_text "$WORK/result.ll" "HitGroup group"
expect_text "$WORK/edited.dxil" VERS

# Debug information that the text lacks is not taken over.
dxilkit dis $fixtures/pixel.dxil -o "$WORK/pixel.ll"
expect_status 0 dxilkit asm "$WORK/pixel.ll" --like $fixtures/pixel_debug.dxil -o "$WORK/plain.dxil"
expect_text "$WORK/err" "ILDB part is left out"
expect_no_text "$WORK/plain.dxil" ILDB

# Without --like, the listing's comments tell of losses, and only of real ones.
dxilkit dis $fixtures/raytracing.dxil | expect_status 0 dxilkit asm - -o "$WORK/alone.dxil"
expect_text "$WORK/err" "had subobjects"
expect_status 0 dxilkit asm "$WORK/pixel.ll" -o "$WORK/pixel.dxil"
expect_text "$WORK/err" "had reflection"
dxilkit dis "$WORK/pixel.dxil" | expect_status 0 dxilkit asm - -o "$WORK/alone.dxil"
[ ! -s "$WORK/err" ] || fail "a warning though nothing is lost: $(cat "$WORK/err")"
dxilkit dis $fixtures/pixel_debug.dxil | expect_status 0 dxilkit asm - -o "$WORK/alone.dxil"
[ ! -s "$WORK/err" ] || fail "a warning though the debug module holds all: $(cat "$WORK/err")"
expect_text "$WORK/alone.dxil" ILDB

{
  printf '\xef\xbb\xbf\r\n'
  sed 's/$/\r/' "$WORK/pixel.ll"
} >"$WORK/windows.ll"
expect_status 0 dxilkit asm "$WORK/windows.ll" -o "$WORK/windows.dxil"
expect_text "$WORK/err" "had reflection"
cmp "$WORK/windows.dxil" "$WORK/pixel.dxil"

printf 'define void @main() {\n  ret vod\n}\n' >"$WORK/bad.ll"
expect_status 1 dxilkit asm "$WORK/bad.ll" -o "$WORK/refused.dxil"
expect_text "$WORK/err" "bad.ll:2:7: error"
expect_status 1 dxilkit asm $fixtures/pixel.dxil -o "$WORK/refused.dxil"
expect_text "$WORK/err" "a container already"
expect_status 1 dxilkit asm "$WORK/pixel.ll" --like "$WORK/bad.ll" -o "$WORK/refused.dxil"
expect_text "$WORK/err" "the original is no readable container"
expect_status 1 dxilkit asm "$WORK/pixel.ll" --like /dev/null -o "$WORK/refused.dxil"
expect_status 2 dxilkit asm "$WORK/pixel.ll" --like "$WORK/missing" -o "$WORK/refused.dxil"
expect_status 2 dxilkit asm "$WORK/pixel.ll"
[ ! -e "$WORK/refused.dxil" ] || fail "bad input left a file"
