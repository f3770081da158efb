#!/usr/bin/env bash
# Usage: assemble.sh DXILKIT DXV CONTAINER...
# Disassembles and assembles each container that DXC's dxv accepts, alone and with --like, and has dxv judge
# the results. To compare their parts and listings too, pass the containers to tests/unit/assemble.
set -euo pipefail
dxilkit=$1 dxv=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

accepted() {
  "$dxilkit" asm "$work/listing.ll" -o "$work/result.dxil" "$@" 2>"$work/log" &&
    "$dxv" "$work/result.dxil" >"$work/log" 2>&1
}

tried=0 failed=0
for original in "$@"; do
  "$dxv" "$original" >/dev/null 2>&1 || continue
  tried=$((tried + 1))
  if ! { "$dxilkit" dis "$original" -o "$work/listing.ll" && accepted && accepted --like "$original"; }; then
    failed=$((failed + 1))
    echo "$original: $(tail -n 1 "$work/log")"
  fi
done
echo "$failed of $tried failed"
[ "$tried" -gt 0 ] && [ "$failed" = 0 ]
