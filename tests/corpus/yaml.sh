#!/usr/bin/env bash
# The corpus comes back from YAML byte for byte. STEP=1 takes every file instead of every eighth.
# shellcheck source=tests/support/harness.sh
source support/harness.sh

containers=("$CORPUS"/corpus/{dxil,legacy,rootsig,variants}/*)
for ((index = 0; index < ${#containers[@]}; index += ${STEP:-8})); do
  dxilkit to-yaml "${containers[index]}" | dxilkit from-yaml - | cmp - "${containers[index]}"
done
