#!/usr/bin/env bash
# `dxilkit reflect` and `dxilkit info`.
# shellcheck source=tests/support/harness.sh
source support/harness.sh

for name in layouts miss; do
  dxilkit reflect fixtures/reflect/$name.dxil -o "$WORK/$name.json"
  expect_snapshot "$WORK/$name.json" fixtures/reflect/$name.json
done
for name in layouts mesh miss; do
  dxilkit info fixtures/reflect/$name.dxil
done >"$WORK/info.txt"
expect_snapshot "$WORK/info.txt" fixtures/reflect/info.txt

# expect_json FILE TEXT looks in the reflection with its white space taken out.
expect_json() {
  dxilkit reflect "$1" | tr -d ' \n' >"$WORK/json"
  expect_text "$WORK/json" "$2"
}
expect_json fixtures/reflect/mesh.dxil '"threads":[2,3,1],"payload_size":0,"mesh":{"topology":"Triangle"'
expect_json fixtures/reflect/layouts_stripped.dxil '"missing":["names","layouts"]'
expect_json fixtures/reflect/layouts.pdb '"name":"roughness"'
expect_json fixtures/model/geometry.dxil '"geometry":{"input_primitive":'
expect_json fixtures/model/hull.dxil '"tessellation":{"domain":'
expect_json fixtures/model/graph.dxil '"node":{"launch":"Broadcasting"'
expect_json fixtures/model/raytracing.dxil '"kind":"HitGroup","type":'

expect_status 0 dxilkit info fixtures/reflect/layouts_stripped.dxil
expect_text "$WORK/out" "Stripped of   resource names and buffer layouts"

# Names stay text, whatever their bytes. Changing one also spoils the digest.
LC_ALL=C sed "s/paintSky/p\x1B\xFF\"\\\\Sky/g" fixtures/reflect/miss.dxil >"$WORK/named.dxil"
expect_json "$WORK/named.dxil" '"demangled_name":"p\\x1B\\xFF\"\\Sky"'
expect_status 0 dxilkit info "$WORK/named.dxil"
expect_text "$WORK/out" 'p\x1B\xFF"\Sky: '
expect_text "$WORK/out" "WRONG"

LC_ALL=C sed 's/DXIL/SHEX/' fixtures/reflect/mesh.dxil >"$WORK/legacy.dxbc"
expect_status 1 dxilkit reflect "$WORK/legacy.dxbc"
expect_text "$WORK/err" "holds DXBC code"
expect_status 0 dxilkit info "$WORK/legacy.dxbc"
expect_text "$WORK/out" "holds no DXIL"
expect_text "$WORK/out" "SHEX"
expect_status 1 dxilkit info fixtures/reflect/mesh.hlsl
