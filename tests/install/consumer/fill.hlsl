#include "value.hlsli"

RWBuffer<uint> Out;

[numthreads(THREADS, 1, 1)] void fill(uint index : SV_GroupIndex) { Out[index] = VALUE; }
