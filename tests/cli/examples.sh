#!/usr/bin/env bash
# The builder's examples make the shaders that their comments describe.
# shellcheck source=tests/support/harness.sh
source support/harness.sh

"$BUILD/examples/example_textured" "$WORK/vertex.dxil" "$WORK/pixel.dxil"
"$BUILD/examples/example_reduce" "$WORK/reduce.dxil"
dxilkit validate --strict "$WORK"/{vertex,pixel,reduce}.dxil
dxilkit dis "$WORK/vertex.dxil" -o "$WORK/vertex.ll"
expect_text "$WORK/vertex.ll" "output 3 depends on inputs: { 0, 1, 2 }"
expect_text "$WORK/vertex.ll" "output 5 depends on inputs: { 5 }"
expect_text "$WORK/vertex.dxil" RTS0
dxilkit dis "$WORK/pixel.dxil" -o "$WORK/pixel.ll"
expect_text "$WORK/pixel.ll" "output 0 depends on inputs: { 4, 5 }"
dxilkit dis "$WORK/reduce.dxil" -o "$WORK/reduce.ll"
expect_no_text "$WORK/reduce.ll" alloca

# pipeline SPACE REGISTER: sums the numbers from 1 to 128, which are bound there, in two groups.
pipeline() {
  cat <<END
Shaders: [{Stage: Compute, Entry: main}]
DispatchParameters: {DispatchGroupCount: [2, 1, 1]}
Buffers:
  - {Name: Numbers, Format: UInt32, Stride: 4, Data: [$(seq -s, 128)]}
  - {Name: Sums, Format: UInt32, Stride: 4, FillSize: 8}
  - {Name: Expected, Format: UInt32, Stride: 4, Data: [2080, 6176]}
Results: [{Result: Sums, Rule: BufferExact, Actual: Sums, Expected: Expected}]
DescriptorSets:
  - Resources:
      - {Name: Numbers, Kind: StructuredBuffer, DirectXBinding: {Register: $2, Space: $1}}
      - {Name: Sums, Kind: RWStructuredBuffer, DirectXBinding: {Register: 0, Space: 0}}
END
}

pipeline 0 0 | expect_status 0 dxilkit run - "$WORK/reduce.dxil"
dxilkit rebind --in-place "$WORK/reduce.dxil" numbers=t6,space2
pipeline 2 6 | expect_status 0 dxilkit run - "$WORK/reduce.dxil"
pipeline 0 0 | expect_status 1 dxilkit run - "$WORK/reduce.dxil"
