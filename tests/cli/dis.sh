#!/usr/bin/env bash
# `dxilkit dis`: DXC's listing, the other formats, and bad input.
# shellcheck source=tests/support/harness.sh
source support/harness.sh

# dxc_hashes.txt has the start of the SHA-256 of `dxc -dumpbin` for each file.
while read -r hash file; do
  expect_status 0 dxilkit dis "$file"
  [ "$(sha256sum <"$WORK/out" | cut -c1-16)" = "$hash" ] || fail "the listing of $file is not DXC's"
done <fixtures/listing/dxc_hashes.txt

shader=fixtures/reflect/layouts.dxil
dxilkit dis $shader -o "$WORK/listing"
dxilkit dis - <$shader | cmp - "$WORK/listing"

# The program part and its bitcode give the same code as the container.
dxilkit dis --code $shader -o "$WORK/code"
[ "$(head -c 6 "$WORK/code")" = target ] || fail "--code starts with comments"
dxilkit part extract $shader DXIL -o "$WORK/part"
tail -c +25 "$WORK/part" >"$WORK/bitcode"
for input in part bitcode; do
  dxilkit dis "$WORK/$input" >"$WORK/out"
  expect_text "$WORK/out" "; Resource Bindings:"
  dxilkit dis --code "$WORK/$input" | cmp - "$WORK/code"
done

# Colour adds escape sequences and nothing else, and only where it is wanted.
escape=$'\033'
expect_no_text "$WORK/listing" "$escape"
dxilkit dis --color always $shader >"$WORK/coloured"
expect_text "$WORK/coloured" "${escape}[36m%1${escape}[0m = ${escape}[1mcall${escape}[0m"
sed "s/$escape\[[0-9]*m//g" "$WORK/coloured" | cmp - "$WORK/listing"
TERM=xterm NO_COLOR='' script -qec "dxilkit dis $shader" /dev/null >"$WORK/terminal"
expect_text "$WORK/terminal" "$escape"
TERM=xterm NO_COLOR=1 script -qec "dxilkit dis $shader" /dev/null >"$WORK/terminal"
expect_no_text "$WORK/terminal" "$escape"

# A name cannot leave its comment.
LC_ALL=C sed "s/SV_Position/SV_${escape}\\nsition/" fixtures/reflect/mesh.dxil >"$WORK/named.dxil"
expect_status 0 dxilkit dis "$WORK/named.dxil"
expect_text "$WORK/out" '; SV_\1B\0Asition'

expect_status 0 dxilkit dis --dot fixtures/listing/tour.bc
expect_snapshot "$WORK/out" fixtures/listing/tour.dot
expect_status 0 dxilkit dis --dot --function paintSky fixtures/reflect/miss.dxil
expect_text "$WORK/out" 'label="@\"\\01?paintSky@@'
expect_no_text "$WORK/out" count
expect_status 2 dxilkit dis --dot --function paint fixtures/reflect/miss.dxil
expect_text "$WORK/err" "no function named 'paint'"

for file in fixtures/model/*.dxil fixtures/reflect/*.pdb fixtures/listing/tour.bc; do
  dxilkit dis --modern "$file" -o "$WORK/modern.ll"
  expect_status 0 llvm-as-22 "$WORK/modern.ll" -o "$WORK/modern.bc"
  [ ! -s "$WORK/err" ] || fail "LLVM has doubts about $file: $(cat "$WORK/err")"
done
dxilkit dis --modern fixtures/reflect/miss.dxil | opt-22 -O2 -S 2>/dev/null >"$WORK/optimised.ll"
expect_text "$WORK/optimised.ll" '!dx.pointees'
expect_text "$WORK/optimised.ll" '%struct.Payload poison'
expect_text "$WORK/optimised.ll" '!dx.entryPoints'

expect_status 2 dxilkit dis --dot --modern $shader
expect_status 2 dxilkit dis --function main $shader
expect_status 2 dxilkit dis --color sometimes $shader
expect_status 1 dxilkit dis fixtures/reflect/layouts.hlsl
expect_text "$WORK/err" "not a shader"
head -c 3000 $shader >"$WORK/cut.dxil"
expect_status 1 dxilkit dis "$WORK/cut.dxil" -o "$WORK/nothing"
[ ! -e "$WORK/nothing" ] || fail "a failure left an output file"
LC_ALL=C sed 's/DXIL/SHEX/' $shader >"$WORK/legacy.dxbc"
expect_status 1 dxilkit dis "$WORK/legacy.dxbc"
expect_text "$WORK/err" "holds DXBC code"
