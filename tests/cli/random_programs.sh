#!/usr/bin/env bash
# Generated programs compute the same values after compiling as under LLVM's JIT.
source support/harness.sh
python3 support/random_programs.py "$WORK" 0 60
