#!/usr/bin/env bash
# dxilkit to-yaml and from-yaml: round trips, hand-written files, signing, LLVM's tools and bad input.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
fixtures=fixtures/container
by_hand=$fixtures/by_hand.yaml

without_sizes() {
  grep -vE '^ *(Size|DXILSize|FileSize|PartCount|PartOffsets|Num[A-Za-z]*(Parameters|Samplers|Ranges)):' |
    grep -vE '^ *((RootParameters|StaticSamplers|Ranges)Offset:|[A-Za-z0-9_]+: false$)'
}

for container in fixtures/model/*.dxil "$fixtures"/*.dxil "$fixtures"/*.bin; do
  dxilkit to-yaml "$container" -o "$WORK/whole.yaml"
  dxilkit from-yaml "$WORK/whole.yaml" | cmp - "$container"
  without_sizes <"$WORK/whole.yaml" | dxilkit from-yaml - | cmp - "$container"
  ! grep -A2 -E '^- Name: (PSV0|.SG1|RDAT|RTS0)' "$WORK/whole.yaml" | grep '^  Data:' || fail "raw bytes in $container"
done

dxilkit from-yaml "$by_hand" -o "$WORK/by_hand.dxil"
dxilkit to-yaml "$WORK/by_hand.dxil" -o "$WORK/by_hand.yaml"
expect_snapshot "$WORK/by_hand.yaml" "$fixtures/by_hand.expected"
dxilkit from-yaml "$fixtures/by_hand.expected" | cmp - "$WORK/by_hand.dxil"
{ printf '\357\273\277' && sed 's/$/\r/' "$WORK/by_hand.yaml"; } | dxilkit from-yaml - | cmp - "$WORK/by_hand.dxil"

dxilkit to-yaml fixtures/model/graph.dxil | tr -d ' \n' >"$WORK/graph"
expect_text "$WORK/graph" "DXILMajorVersion:1DXILMinorVersion:8"

# Each feature flag alone, by LLVM's name for it.
echo 'Parts: [{Name: SFI0, Flags: {}}]' | dxilkit from-yaml - | dxilkit to-yaml - >"$WORK/flags.yaml"
bit=0
while read -r flag; do
  echo "Parts: [{Name: SFI0, Flags: {$flag: true}}]" | dxilkit from-yaml - -o "$WORK/flag.dxil"
  [ "$(od -An -j44 -tu8 "$WORK/flag.dxil")" -eq $((1 << bit)) ] || fail "$flag is not bit $bit"
  [ "$(dxilkit to-yaml "$WORK/flag.dxil" | grep true)" = "    $flag: true" ] || fail "$flag does not come back"
  case $flag in
  SampleCmpWithGradientOrBias) [ $bit = 31 ] ;;
  ExtendedCommandInfo) [ $bit = 32 ] ;;
  esac
  bit=$((bit + 1))
done < <(sed -n 's/: false$//p' "$WORK/flags.yaml")
[ $bit = 34 ] || fail "$bit feature flags"

# An edited subobject is validated and signed, with the strings where DXC would put them.
dxilkit to-yaml fixtures/model/raytracing.dxil | without_sizes | sed 's/Name: state$/Name: other_name/' >"$WORK/edited.yaml"
dxilkit from-yaml --sign "$WORK/edited.yaml" -o "$WORK/edited.dxil"
expect_status 0 dxilkit validate --strict "$WORK/edited.dxil"
dxilkit to-yaml "$WORK/edited.dxil" -o "$WORK/again.yaml"
expect_text "$WORK/again.yaml" "Name: other_name"
expect_text "$WORK/again.yaml" "LocalRootSignature: true"
expect_no_text "$WORK/again.yaml" "- state"

# LLVM's layout of strings is one that DXC refuses, and --sign mends it.
dxilkit strip --root-signature --debug --reflection "$fixtures/shader.dxil" | dxilkit part remove - ILDN -o "$WORK/small.dxil"
expect_status 0 dxilkit to-yaml --llvm "$WORK/small.dxil" -o "$WORK/llvm.yaml"
expect_text "$WORK/err" "PSV0: left out the layout of strings"
dxilkit from-yaml --sign "$WORK/llvm.yaml" | cmp - "$WORK/small.dxil"
sed 's/LowerBound: 1$/LowerBound: 7/' "$WORK/llvm.yaml" >"$WORK/wrong.yaml"
expect_status 1 dxilkit from-yaml --sign "$WORK/wrong.yaml" -o "$WORK/never"
expect_text "$WORK/err" LowerBound
[ ! -e "$WORK/never" ] || fail "an invalid container was written"

if command -v obj2yaml-22 >/dev/null; then
  for container in fixtures/model/{hull,domain,geometry,mesh,raytracing}.dxil "$fixtures"/shader.dxil \
    "$fixtures"/*.bin "$WORK/by_hand.dxil"; do
    dxilkit to-yaml --llvm "$container" -o "$WORK/ours.yaml" 2>/dev/null
    yaml2obj-22 "$WORK/ours.yaml" | cmp - <(dxilkit from-yaml "$WORK/ours.yaml")
  done
  dxilkit rootsig compile - -o "$WORK/root.bin" <<<'SRV(t0), RootConstants(num32BitConstants = 2, b0), StaticSampler(s0)'
  for container in fixtures/model/{hull,domain,geometry,compute}.dxil "$WORK/root.bin"; do
    obj2yaml-22 "$container" -o "$WORK/theirs.yaml"
    yaml2obj-22 "$WORK/theirs.yaml" | cmp - <(dxilkit from-yaml "$WORK/theirs.yaml")
  done
fi

# refuse PLACE MESSAGE: the YAML on standard input is refused.
refuse() {
  cat >"$WORK/bad.yaml"
  expect_status 1 dxilkit from-yaml "$WORK/bad.yaml" -o "$WORK/never"
  expect_text "$WORK/err" "bad.yaml:$1: error: "
  expect_text "$WORK/err" "$2"
  [ ! -e "$WORK/never" ] || fail "output despite: $2"
}

refuse 1:30 "'Dubles' is unknown" <<<'Parts: [{Name: SFI0, Flags: {Dubles: true}}]'
refuse 1:10 "'Nme' is unknown here, and Name is missing" <<<'Parts: [{Nme: SFI0}]'
refuse 1:22 "'Name' is repeated" <<<'Parts: [{Name: SFI0, Name: HASH}]'
refuse 1:28 "too small for the 8 bytes" <<<'Parts: [{Name: SFI0, Size: 4, Flags: {}}]'
refuse 1:29 "from 0 to 255, not '256'" <<<'Parts: [{Name: PRIV, Data: [256]}]'
refuse 1:28 "pairs of hex digits" <<<'Parts: [{Name: PRIV, Data: ABC}]'
refuse 1:16 "four bytes" <<<'Parts: [{Name: PRIVATE}]'
refuse 1:21 "PartCount is 2" <<<'Header: {PartCount: 2}'$'\n''Parts: []'
refuse 1:9 "over the limit of 268435456 bytes" <<<'Parts: [{Name: PRIV, Size: 1073741824}]'
refuse 1:37 "over the limit" <<<'Parts: [{Name: RTS0, RootSignature: {Version: 2, StaticSamplersOffset: 1073741824}}]'
resources=$(printf '{Type: CBV}, %.0s' {1..5000})
refuse 2:12 "over the limit" <<<"Parts: [{Name: PSV0, PSVInfo: {Version: 0, ShaderStage: 5, ResourceStride: 65535,
Resources: [$resources]}}]"
refuse 1:20 "FileSize is 8, too small" <<<'Header: {FileSize: 8}'$'\n''Parts: []'
refuse 1:24 "offset 33 is too small" <<<'Header: {PartOffsets: [33]}'$'\n''Parts: [{Name: PRIV}]'
refuse 1:16 "16 bytes or none" <<<'Header: {Hash: [1]}'$'\n''Parts: []'
refuse 2:1 "not valid YAML" <<<'Parts: ['
refuse 1:5 "tagged !ELF" <<<'--- !ELF'$'\n''Parts: []'
refuse 2:1 "second document" <<<'Parts: []'$'\n''---'
printf '%0500d' 0 | tr 0 '[' | refuse 1:65 "over the limit of 64 levels"
sed 's/Cols: 4/Cols: 16/' "$by_hand" | refuse 22:32 "from 0 to 15"
sed 's/Type: UAVRaw/Type: Raw/' "$by_hand" | refuse 20:18 "one of Invalid, Sampler, CBV"
sed 's/\[0x11\]/[1, 2]/' "$by_hand" | refuse 25:25 "call for 1"
sed 's/AllowStreamOutput: true/StaticSamplersOffset: 24/' "$by_hand" | refuse 28:7 "overlap"

echo 'Header: {Hash: []}'$'\n''Parts: [{Name: HASH, Hash: }]' >"$WORK/empty_hash.yaml"
expect_status 0 dxilkit from-yaml "$WORK/empty_hash.yaml"

head -c 300 "$fixtures/shader.dxil" >"$WORK/cut.dxil"
expect_status 1 dxilkit to-yaml "$WORK/cut.dxil"
expect_text "$WORK/err" "offset 300"
expect_text "$WORK/err" "inside part PSV0"
