#!/usr/bin/env bash
# Makes a folder of first inputs for each fuzz target from the fixtures. Usage, in tests/: fuzz/seeds.sh FOLDER
# shellcheck source=tests/support/harness.sh
source support/harness.sh
out=$1
mkdir -p "$out"/{container,bitcode,text,yaml,root_signature,pipeline,validate,compile,run}

without_comments() {
  sed -E '/^;/d; s/ +; [^"]*$//'
}

for file in fixtures/*/*.dxil; do
  name=$(basename "$(dirname "$file")")-$(basename "$file" .dxil)
  cp "$file" "$out/container/$name"
  dxilkit to-yaml "$file" -o "$out/yaml/$name"
  dxilkit dis "$file" | without_comments >"$out/validate/$name"
  dxilkit part extract --bitcode "$file" DXIL -o "$out/bitcode/$name"
done
cp "$out"/validate/run-* "$out/run"

cp fixtures/compile/*.ll "$WORK"
for source in fixtures/run/reconvergence.hlsl fixtures/hlsl/{constants,layouts,waves}.hlsl ../examples/*.hlsl; do
  dxilkit compile "$source" -T cs_6_6 --enable-16bit-types --stop-after read -o "$WORK/$(basename "$source" .hlsl).ll"
done
dxilkit compile ../examples/histogram.hlsl -T cs_6_6 -O0 -g --stop-after read -o "$WORK/unoptimised.ll"
for file in "$WORK"/*.ll; do
  name=$(basename "$file" .ll)
  without_comments <"$file" >"$out/compile/$name"
  llvm-as-22 --disable-verify "$file" -o "$out/bitcode/$name"
  dxilkit compile -S "$file" | without_comments >"$out/run/$name"
done
for name in pixel hull raytracing; do
  dxilkit dis --modern fixtures/model/$name.dxil | without_comments >"$out/compile/$name"
done

for file in fixtures/rules/*.ll; do
  name=$(basename "$file" .ll)
  without_comments <"$file" >"$out/validate/rules-$name"
done

cp fixtures/*/*.pdb fixtures/container/*.bin "$out/container"
cp fixtures/*/*.bc "$out/bitcode"
for file in fixtures/{bitcode,listing,opt,parse}/*.ll "$out"/compile/*; do
  cp "$file" "$out/text"
done
cp fixtures/container/*.yaml "$out/yaml"
cp fixtures/container/{everything.expected,shader.hlsl,*.bin} "$out/root_signature"
cp fixtures/run/*.yaml fixtures/compile/*.yaml ../examples/*.yaml "$out/pipeline"
