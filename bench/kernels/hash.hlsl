// Mixes each number through 32 rounds of multiplying, shifting and rotating.
StructuredBuffer<uint> Input : register(t0);
RWStructuredBuffer<uint> Output : register(u0);

[numthreads(256, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint hash = Input[id.x];
  for (uint turn = 0; turn < 32; turn++) {
    hash = (hash ^ hash >> 16) * 0x7FEB352Du + turn;
    hash = (hash << 13 | hash >> 19) ^ id.x;
  }
  Output[id.x] = hash;
}
