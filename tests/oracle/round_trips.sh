#!/usr/bin/env bash
# Usage: round_trips.sh DXILKIT DXV CONTAINER...
# Takes each container that DXC's dxv accepts through text in three ways, and has dxv judge the results: `asm`,
# `asm --like`, and `compile --like` after LLVM 22's opt. To compare the parts and listings of the first two,
# pass the containers to tests/unit/assemble.
set -euo pipefail
dxilkit=$1 dxv=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

accepted() {
  "$dxilkit" "$@" -o "$work/result.dxil" && "$dxv" "$work/result.dxil"
}

round_trips() {
  "$dxilkit" dis "$1" -o "$work/listing.ll" &&
    accepted asm "$work/listing.ll" &&
    accepted asm "$work/listing.ll" --like "$1" &&
    "$dxilkit" dis --modern "$1" | opt-22 -passes=instsimplify,dce -o "$work/modern.bc" &&
    accepted compile "$work/modern.bc" --like "$1"
}

tried=0 failed=0
for original in "$@"; do
  "$dxv" "$original" >/dev/null 2>&1 || continue
  tried=$((tried + 1))
  if ! round_trips "$original" >"$work/log" 2>&1; then
    failed=$((failed + 1))
    echo "$original: $(grep -m 1 error "$work/log" || tail -n 1 "$work/log")"
  fi
done
echo "$failed of $tried failed"
[ "$tried" -gt 0 ] && [ "$failed" = 0 ]
