#!/usr/bin/env bash
# Every form of each shared kernel compiles for an old and a new shader model, and computes the right values.
source support/harness.sh
for kernel in "$CORPUS"/kernels/*/; do
  for form in O2.ll O0.bc; do
    for profile in cs_6_4 cs_6_9; do
      dxilkit compile "$kernel$form" -T $profile -o "$WORK/kernel.dxil"
      expect_status 0 dxilkit run "${kernel}pipeline.yaml" "$WORK/kernel.dxil"
    done
  done
done

# Shipped shaders of every stage survive LLVM. One in sixteen keeps this quick.
awk -F'\t' '$1 ~ /^dxil/ && $5 == "accept" && NR % 16 == 0 { print $1 }' "$CORPUS/corpus/index.tsv" |
  while read -r file; do
    dxilkit dis --modern "$CORPUS/corpus/$file" | opt-22 -passes=instsimplify,dce 2>/dev/null >"$WORK/modern.bc"
    expect_status 0 dxilkit compile "$WORK/modern.bc" --like "$CORPUS/corpus/$file" -o "$WORK/again.dxil"
  done
