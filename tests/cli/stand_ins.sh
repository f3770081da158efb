#!/usr/bin/env bash
# dxv's arguments, closing lines and exit status, and what libdxil.so needs and offers.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
dxv=$BUILD/compat/dxv
shader=fixtures/compat/shader.dxil

# overwrite FILE OFFSET BYTES
overwrite() {
  printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

cp $shader "$WORK/stale.dxil"
overwrite "$WORK/stale.dxil" 4 'stale'
expect_status 0 "$dxv" "$WORK/stale.dxil" -o "$WORK/signed.dxil"
expect_text "$WORK/out" "Signed DxilContainer written to \"$WORK/signed.dxil\""
expect_text "$WORK/out" "Validation succeeded."
cmp $shader "$WORK/signed.dxil"
expect_status 0 "$dxv" "--o=$WORK/signed.dxil" $shader
expect_text "$WORK/out" "Unchanged DxilContainer"

cp $shader "$WORK/invalid.dxil"
features=$(grep -abo SFI0 $shader | cut -d: -f1)
overwrite "$WORK/invalid.dxil" $((features + 8)) '\01'
expect_status 1 "$dxv" "$WORK/invalid.dxil" -o "$WORK/never.dxil"
expect_text "$WORK/out" "[CONTAINER."
expect_text "$WORK/out" "Validation failed."
[ ! -e "$WORK/never.dxil" ] || fail "an invalid shader was written"

dxilkit dis $shader -o "$WORK/shader.ll"
expect_status 0 "$dxv" "$WORK/shader.ll" -o "$WORK/never.dxil"
expect_text "$WORK/out" "Source was not a DxilContainer, no output file written."
[ ! -e "$WORK/never.dxil" ] || fail "text was written as a container"

expect_status 0 "$dxv" -help
expect_text "$WORK/out" "Usage: dxv"
expect_status 1 "$dxv" "$WORK/missing.dxil"
expect_status 1 "$dxv" $shader $shader
expect_status 1 "$dxv" $shader -o
expect_status 1 "$dxv" -x $shader
expect_text "$WORK/err" "unknown argument '-x'"

library=$BUILD/compat/libdxil.so
exports=$(nm -D --defined-only "$library" | awk '$2 == "T" { print $3 }' | xargs)
[ "$exports" = "DxcCreateInstance DxcCreateInstance2" ] || fail "the library exports $exports"
readelf -d "$library" | grep NEEDED >"$WORK/needed"
! grep -Ev 'libc\.so|lib[a-z]*san\.so|ld-linux' "$WORK/needed" || fail "the library needs more than libc"
