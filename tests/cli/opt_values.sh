#!/usr/bin/env bash
# The optimiser changes no value: random programs print the same under LLVM's interpreter before and after it.
# SEEDS and FUNCTIONS make it a longer run.
# shellcheck source=tests/support/harness.sh
source support/harness.sh

for seed in ${SEEDS:-1}; do
  python3 support/random_program.py "$seed" "${FUNCTIONS:-30}" >"$WORK/program.c"
  clang-22 -w -O0 -ffp-contract=off -S -emit-llvm "$WORK/program.c" -o "$WORK/plain.ll"
  # Each function runs once, as an entry point does, so its static variable can be promoted.
  sed -i 's/^attributes #0 = {/& "hlsl.shader"="compute"/' "$WORK/plain.ll"
  lli-22 -O0 "$WORK/plain.ll" >"$WORK/expected"
  opt-22 -S -passes='forceattrs,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg)' -force-remove-attribute=optnone \
    "$WORK/plain.ll" -o "$WORK/combined.ll"
  for input in plain combined; do
    "$BUILD/tests/unit_opt" "$WORK/$input.ll" >"$WORK/optimised.ll" || fail "seed $seed, $input: not optimised"
    lli-22 -O0 "$WORK/optimised.ll" >"$WORK/actual"
    diff "$WORK/expected" "$WORK/actual" || fail "seed $seed, $input: the optimiser changed a result"
    expect_no_text "$WORK/optimised.ll" "@bump("
  done
done
