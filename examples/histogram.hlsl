// Counts how many values fall into each of eight bins.
StructuredBuffer<float> Values : register(t0);
RWStructuredBuffer<uint> Bins : register(u0);

groupshared uint counts[8];

[numthreads(16, 1, 1)]
void main(uint thread : SV_GroupIndex) {
  if (thread < 8)
    counts[thread] = 0;
  GroupMemoryBarrierWithGroupSync();
  InterlockedAdd(counts[min((uint)(saturate(Values[thread]) * 8), 7u)], 1u);
  GroupMemoryBarrierWithGroupSync();
  if (thread < 8)
    Bins[thread] = counts[thread];
}
