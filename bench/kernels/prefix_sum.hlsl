// The inclusive prefix sums of each 256 numbers, by doubling the distance eight times.
StructuredBuffer<uint> Input : register(t0);
RWStructuredBuffer<uint> Output : register(u0);

groupshared uint sums[256];

[numthreads(256, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint local : SV_GroupIndex) {
  sums[local] = Input[id.x];
  GroupMemoryBarrierWithGroupSync();
  for (uint distance = 1; distance < 256; distance *= 2) {
    uint earlier = 0;
    if (local >= distance)
      earlier = sums[local - distance];
    GroupMemoryBarrierWithGroupSync();
    sums[local] += earlier;
    GroupMemoryBarrierWithGroupSync();
  }
  Output[id.x] = sums[local];
}
