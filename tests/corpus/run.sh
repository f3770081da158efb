#!/usr/bin/env bash
# The shared kernels compute their expected values, from DXC's build and from each of ours.
# shellcheck source=tests/support/harness.sh
source support/harness.sh

for kernel in "$CORPUS"/kernels/*/; do
  expect_status 0 dxilkit run "$kernel/pipeline.yaml" "$kernel/dxc.dxil"
  options=(-T cs_6_6)
  if grep -q ' half ' "$kernel/O2.ll"; then
    options+=(--enable-16bit-types)
  fi
  for input in O2.ll O0.bc source.hlsl; do
    expect_status 0 dxilkit compile "$kernel/$input" "${options[@]}" -o "$WORK/shader.dxil"
    expect_status 0 dxilkit run "$kernel/pipeline.yaml" "$WORK/shader.dxil"
  done
done
