# The inputs of histogram.hlsl and what it should give, for `dxilkit run`.
Shaders:
  - {Stage: Compute, Entry: main}
Buffers:
  - Name: Values
    Format: Float32
    Stride: 4
    Data: [0.05, 0.1, 0.2, 0.3, 0.33, 0.4, 0.45, 0.47, 0.49, 0.5, 0.55, 0.6, 0.7, 0.8, 0.9, 1.5]
  - {Name: Bins, Format: UInt32, Stride: 4, FillSize: 32}
  - {Name: Expected, Format: UInt32, Stride: 4, Data: [2, 1, 2, 4, 3, 1, 1, 2]}
Results:
  - {Result: Histogram, Rule: BufferExact, Actual: Bins, Expected: Expected}
DescriptorSets:
  - Resources:
      - {Name: Values, Kind: StructuredBuffer, DirectXBinding: {Register: 0, Space: 0}}
      - {Name: Bins, Kind: RWStructuredBuffer, DirectXBinding: {Register: 0, Space: 0}}
