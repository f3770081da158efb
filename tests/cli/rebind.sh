#!/usr/bin/env bash
# dxilkit rebind: code, metadata and parts move together, and a failed edit changes nothing.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
fixtures=fixtures/model

rebind() {
  expect_status 0 dxilkit rebind "$@" -o "$WORK/moved.dxil"
  dxilkit validate --strict "$WORK/moved.dxil" >/dev/null
  dxilkit dis "$WORK/moved.dxil" | tr -s ' ' >"$WORK/moved.ll"
}

rebind $fixtures/arrays.dxil layers=t10,space2 u1,space3=u0
expect_text "$WORK/moved.ll" "; layers texture f32 buf T1 t10,space2 4"
expect_text "$WORK/moved.ll" "u0,space3unbounded"
expect_text "$WORK/moved.ll" "(i32 57, i8 0, i32 1, i32 11, i1 false)"
expect_text "$WORK/moved.ll" "(i32 57, i8 0, i32 0, i32 0, i1 false)"
grep -q 'add i32 %[0-9]*, 8$' "$WORK/moved.ll" || fail "the dynamic index has not moved"

# The listing shows the debug module, so the program is looked at without it too.
rebind $fixtures/arrays_debug.dxil first=space7 'layers=t0, space0'
for _ in debug plain; do
  expect_text "$WORK/moved.ll" "%dx.types.ResBind { i32 0, i32 0, i32 7, i8 0 }, i32 0,"
  expect_text "$WORK/moved.ll" "%dx.types.ResBind { i32 0, i32 3, i32 0, i8 0 }, i32 1,"
  expect_text "$WORK/moved.ll" "; first texture f32 buf T0 t0,space7 1"
  dxilkit strip --debug "$WORK/moved.dxil" | dxilkit dis - | tr -s ' ' >"$WORK/moved.ll"
done

# Two resources change places within the root signature, and keep their names. Other parts keep their bytes.
rebind $fixtures/compute.dxil totals=u1 survivors=u0
expect_text "$WORK/moved.ll" "; totals UAV struct r/w U0 u1 1"
for part in RTS0 SFI0 ISG1; do
  cmp <(dxilkit part extract $fixtures/compute.dxil $part) <(dxilkit part extract "$WORK/moved.dxil" $part)
done

rebind $fixtures/raytracing.dxil image=u4,space1
expect_text "$WORK/moved.ll" "u4,space1"
expect_text "$WORK/moved.ll" "HitGroup group"

refused() {
  local status=$1 message=$2
  shift 2
  cp "$1" "$WORK/kept.dxil"
  expect_status "$status" dxilkit rebind --in-place "$WORK/kept.dxil" "${@:2}"
  expect_text "$WORK/err" "$message"
  cmp "$1" "$WORK/kept.dxil"
}

refused 1 "SM.RESOURCERANGEOVERLAP" $fixtures/arrays.dxil first=t3
refused 1 "root signature" $fixtures/compute.dxil particles=t9
refused 1 "no resource 't3'; the shader has first at t0,space0; layers at t2,space0" $fixtures/arrays.dxil t3=t9
refused 1 "needs a t register" $fixtures/arrays.dxil first=u0
refused 1 "past the last register" $fixtures/arrays.dxil layers=t4294967293
refused 2 "is moved twice" $fixtures/arrays.dxil first=t8 t0=t9
for place in "" t t1x space t1,2 x1 t99999999999; do
  refused 2 "is not a place" $fixtures/arrays.dxil "first=$place"
done
refused 2 "is not a move" $fixtures/arrays.dxil first

expect_status 0 dxilkit rebind $fixtures/compute.dxil particles=t9 --no-validate -o "$WORK/unsigned.dxil"
[ "$(od -An -tx1 -j4 -N16 "$WORK/unsigned.dxil" | tr -d ' 0\n')" = "" ] || fail "--no-validate wrote a digest"
