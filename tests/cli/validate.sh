#!/usr/bin/env bash
# The validate and sign commands.
# shellcheck source=tests/support/harness.sh
. support/harness.sh

good=fixtures/model/compute.dxil

# patch FILE OFFSET BYTES: BYTES is in printf's notation.
patch() {
  printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

cp "$good" "$WORK/unsigned.dxil"
dd if=/dev/zero of="$WORK/unsigned.dxil" bs=1 seek=4 count=16 conv=notrunc status=none
cp "$good" "$WORK/tampered.dxil"
patch "$WORK/tampered.dxil" 4 'oops'
cp "$WORK/unsigned.dxil" "$WORK/bad.dxil"
patch "$WORK/bad.dxil" "$(($(grep -abo SFI0 "$good" | head -n 1 | cut -d: -f1) + 15))" '\x40'

expect_status 0 dxilkit validate "$good"
expect_text "$WORK/out" "$good: valid"
expect_status 0 dxilkit validate - <"$good"
expect_status 0 dxilkit validate "$WORK/unsigned.dxil"
expect_text "$WORK/err" "note: the digest is zero"
expect_status 1 dxilkit validate --strict "$WORK/unsigned.dxil"
expect_status 1 dxilkit validate "$WORK/tampered.dxil"
expect_text "$WORK/err" "[DXK.DIGEST]"
expect_status 1 dxilkit validate "$WORK/bad.dxil"
expect_text "$WORK/err" "error: part SFI0: "
expect_status 1 dxilkit validate fixtures/model/compute.hlsl
expect_status 1 dxilkit validate --root-signature fixtures/model/graph.dxil
expect_text "$WORK/err" "no RTS0 part"
expect_status 2 dxilkit validate "$WORK/absent.dxil" "$good"
expect_text "$WORK/out" "$good: valid"
expect_status 2 dxilkit validate -j 0 "$good"

# Folders: in order whatever the number of threads, with other files skipped unless they are named like shaders.
mkdir -p "$WORK/tree/inner" "$WORK/empty"
for number in $(seq 100 199); do
  cp "$good" "$WORK/tree/$number.bin"
done
echo notes >"$WORK/tree/README"
ln -s .. "$WORK/tree/inner/loop"
expect_status 0 dxilkit validate "$WORK/tree"
expect_text "$WORK/out" "100 valid, 0 failed, 1 skipped"
: >"$WORK/tree/inner/cut.dxil"
cp "$WORK/bad.dxil" "$WORK/tree/inner/"$'\e[2J\xff"'
expect_status 1 dxilkit validate -j 1 "$WORK/tree"
mv "$WORK/out" "$WORK/serial"
expect_status 1 dxilkit validate -j 7 "$WORK/tree"
cmp "$WORK/serial" "$WORK/out"
head -n 100 "$WORK/out" | sort -c
expect_text "$WORK/out" 'inner/\x1B[2J\xFF": invalid'
expect_status 1 dxilkit validate --quiet "$WORK/tree"
[ "$(wc -l <"$WORK/out")" = 2 ] || fail "--quiet lists more than the failures"
expect_status 2 dxilkit validate "$WORK/empty"

expect_status 1 dxilkit validate --json "$WORK/tree"
python3 - "$WORK/out" <<'END'
import json, sys
report = json.load(open(sys.argv[1]))
assert (report["valid"], report["failed"], report["skipped"]) == (100, 2, 1)
assert [file["status"] for file in report["files"][-3:]] == ["valid", "invalid", "malformed"]
finding = report["files"][-2]["findings"][0]
assert (finding["severity"], finding["rule"], finding["place"]) == ("error", "CONTAINER.PARTMATCHES", "part SFI0")
END

for name in unsigned tampered; do
  expect_status 0 dxilkit sign "$WORK/$name.dxil" -o "$WORK/$name.dxil"
  cmp "$good" "$WORK/$name.dxil"
done
expect_status 1 dxilkit sign "$WORK/bad.dxil" -o "$WORK/signed.dxil"
[ ! -e "$WORK/signed.dxil" ] || fail "an invalid container was signed"
expect_status 2 dxilkit sign "$good"
