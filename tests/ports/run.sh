#!/usr/bin/env bash
# Cross-compiles the core for a target, runs the unit tests there, and compares its outputs with this machine's.
# Usage, in tests/ and with BUILD naming a finished native build: ports/run.sh windows|aarch64|wasm32...
# shellcheck source=tests/support/harness.sh
source support/harness.sh
export WINEDEBUG=-all WINEPREFIX=$BUILD-windows/wine
jobs=$(nproc)

mkdir "$WORK/inputs"
for file in fixtures/*/*.dxil fixtures/compile/*.ll; do
  cp "$file" "$WORK/inputs/$(basename "$(dirname "$file")")-$(basename "$file")"
done
[ -z "$CORPUS" ] || cp "$CORPUS"/corpus/dxil/* "$WORK/inputs"
python3 support/random_programs.py "$WORK/inputs" 0 40
for source in fixtures/hlsl/*.hlsl; do
  for level in 0 2; do
    dxilkit compile "$source" -T cs_6_6 -O$level --enable-16bit-types --stop-after read \
      -o "$WORK/inputs/$(basename "$source" .hlsl)$level.ll"
  done
done

# outputs FOLDER BUILD SUFFIX [EMULATOR...]
outputs() {
  local folder=$WORK/$1 build=$2 suffix=$3
  shift 3
  mkdir "$folder"
  (cd "$folder" &&
    "$@" "$build/tests/fingerprints$suffix" ../inputs | tr -d '\r' >fingerprints &&
    "$@" "$build/examples/example_reduce$suffix" reduce.dxil &&
    "$@" "$build/examples/example_textured$suffix" vertex.dxil pixel.dxil)
}

outputs native "$BUILD" ""
for target in "$@"; do
  build=$BUILD-$target
  cmake -S .. -B "$build" -G Ninja --toolchain "$PWD/ports/$target.cmake" -DDXK_PROGRAM=OFF -DDXK_WERROR=ON >/dev/null
  cmake --build "$build" -j "$jobs"
  # Tests that start together would race to set up Wine's folder.
  [ "$target" != windows ] || wine wineboot --init
  ctest --test-dir "$build" -j "$jobs" --output-on-failure
  mapfile -t emulator <"$build/tests/emulator"
  outputs "$target" "$build" "$([ "$target" != windows ] || echo .exe)" "${emulator[@]}"
  diff -r "$WORK/native" "$WORK/$target" || fail "the outputs of $target differ"
  echo "$target: $(wc -l <"$WORK/native/fingerprints") outputs are the same"
done
