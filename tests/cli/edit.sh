#!/usr/bin/env bash
# dxilkit part and strip: what stays signed, what is validated, and that a failed edit changes nothing.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
shader=fixtures/container/shader.dxil

expect_parts() {
  local found
  found=$(dxilkit part list "$1" | cut -c1-4 | xargs)
  [ "$found" = "$2" ] || fail "$1 has the parts $found instead of $2"
}

digest_of() {
  od -An -j4 -N16 -tx1 "$1" | tr -d ' '
}

expect_parts $shader "SFI0 ISG1 OSG1 PSV0 RTS0 ILDB STAT ILDN HASH DXIL"
[ "$(dxilkit part extract --bitcode $shader DXIL | head -c 2)" = BC ] || fail "no bitcode"

dxilkit strip $shader -o "$WORK/stripped"
expect_parts "$WORK/stripped" "SFI0 ISG1 OSG1 PSV0 RTS0 ILDN HASH DXIL"
expect_status 0 dxilkit validate --strict "$WORK/stripped"
dxilkit strip --root-signature $shader -o "$WORK/rootless"
expect_parts "$WORK/rootless" "SFI0 ISG1 OSG1 PSV0 ILDB STAT ILDN HASH DXIL"

# Each part goes back to its place, so the result is DXC's file with DXC's digest.
dxilkit part extract $shader STAT -o "$WORK/STAT"
dxilkit part add "$WORK/stripped" STAT "$WORK/STAT" | dxilkit part add - ILDB $shader | cmp - $shader
dxilkit part add "$WORK/rootless" RTS0 $shader | cmp - $shader

printf 'odd' >"$WORK/private"
cp $shader "$WORK/edited"
dxilkit part add --in-place "$WORK/edited" PRIV "$WORK/private"
expect_status 0 dxilkit validate --strict "$WORK/edited"
dxilkit part extract "$WORK/edited" PRIV | cmp - "$WORK/private"
dxilkit strip --private -i "$WORK/edited"
cmp "$WORK/edited" $shader

# A root signature that does not cover the shader, and a part that the shader needs.
echo 'CBV(b0)' | dxilkit rootsig compile - -o "$WORK/narrow"
expect_status 1 dxilkit part add -i "$WORK/edited" RTS0 "$WORK/narrow"
expect_text "$WORK/err" "the shader uses t0 in space 0"
expect_status 1 dxilkit part remove -i "$WORK/edited" PSV0
expect_status 1 dxilkit part add -i "$WORK/edited" ILDB "$WORK/private"
expect_text "$WORK/err" "not a whole ILDB part"
expect_status 1 dxilkit part remove -i "$WORK/edited" STAT PRIV
expect_text "$WORK/err" "no PRIV part"
cmp "$WORK/edited" $shader

# No harmless edit signs what was unsigned or wrongly signed.
zeros=00000000000000000000000000000000
dxilkit part remove --no-validate $shader PSV0 -o "$WORK/unsigned"
dxilkit strip -i "$WORK/unsigned"
[ "$(digest_of "$WORK/unsigned")" = $zeros ] || fail "an invalid container was signed"
dxilkit to-yaml $shader | sed 's/WaveOps: false/WaveOps: true/' | dxilkit from-yaml - -o "$WORK/forged"
expect_status 0 dxilkit strip -i "$WORK/forged"
expect_text "$WORK/err" "digest was wrong"
[ "$(digest_of "$WORK/forged")" = $zeros ] || fail "a wrong digest became a right one"

# A library keeps its subobjects.
dxilkit strip fixtures/model/raytracing.dxil | dxilkit part extract - RDAT |
  cmp - <(dxilkit part extract fixtures/model/raytracing.dxil RDAT)

expect_status 2 dxilkit part extract $shader TOOLONG
expect_status 2 dxilkit part add $shader PRIV
expect_status 2 dxilkit strip -i -o "$WORK/both" $shader
