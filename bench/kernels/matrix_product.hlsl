// The product of two 512 x 512 matrices, in tiles of 16 x 16 that a group shares.
StructuredBuffer<float> Input : register(t0);
RWStructuredBuffer<float> Output : register(u0);

static const uint SIDE = 512, TILE = 16;
groupshared float left[TILE][TILE], right[TILE][TILE];

[numthreads(16, 16, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID) {
  float sum = 0;
  for (uint start = 0; start < SIDE; start += TILE) {
    left[local.y][local.x] = Input[id.y * SIDE + start + local.x];
    right[local.y][local.x] = Input[(SIDE + start + local.y) * SIDE + id.x];
    GroupMemoryBarrierWithGroupSync();
    for (uint k = 0; k < TILE; k++)
      sum += left[local.y][k] * right[k][local.x];
    GroupMemoryBarrierWithGroupSync();
  }
  Output[id.y * SIDE + id.x] = sum;
}
