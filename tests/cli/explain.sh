#!/usr/bin/env bash
# The explain command.
# shellcheck source=tests/support/harness.sh
. support/harness.sh

explains() {
  expect_status 0 dxilkit explain "$1"
  expect_text "$WORK/out" "$2"
}

explains sin "Opcode 13: Sin"
explains 57 "@dx.op.createHandle(i32 57, i8 %resourceClass"
explains 226 "WaveMatrix"
explains 12345 "12345 is no opcode"
explains @dx.op.unary.f32 "Opcode 24: Sqrt"
explains WaveOps "bit 19 (0x80000)"
explains MinimumPrecision "Flag LowPrecisionPresent"
explains 0x80010 "EnableRawAndStructuredBuffers"
explains 524288 "WaveOps"
explains 0x8000000000000000 "has no meaning"
explains Meta.FlagsUsage "Rule META.FLAGSUSAGE"
explains ViewID "Opcode 138"
expect_text "$WORK/out" "Flag ViewID"
explains flags "Flag RequiresGroup"
explains rules "FLOW.DEADLOOP"
explains ops "StoreOutput"
[ "$(wc -l <"$WORK/out")" = 312 ] || fail "the table of ops does not have 312 rows"

expect_status 1 dxilkit explain prefix
expect_text "$WORK/err" "WavePrefixOp"
expect_status 1 dxilkit explain 99999999999999999999
