#!/usr/bin/env bash
# Each fuzz target keeps its promises on its seeds, on seeded mutations of them, and on what once broke it.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
shopt -s nullglob

bash fuzz/seeds.sh "$WORK/seeds"
for folder in "$WORK"/seeds/*; do
  target=$(basename "$folder")
  FUZZ_TARGET=$target expect_status 0 "$BUILD/tests/fuzz/fuzzer" 4 "$folder"/* fixtures/fuzz/"$target"-*
done
