#!/usr/bin/env bash
# For every corpus shader that DXC accepts: what we derive equals what it holds, and it survives dis and asm.
# shellcheck source=tests/support/harness.sh
source support/harness.sh

cd "$CORPUS/corpus"
mapfile -t shaders < <(awk -F'\t' '$1 ~ /^dxil\// && $5 == "accept" { print $1 }' index.tsv)
[ "${#shaders[@]}" -gt 0 ] || fail "no shaders in the corpus"
"$BUILD/tests/unit_derived" "${shaders[@]}"
"$BUILD/tests/unit_assemble" "${shaders[@]}"
