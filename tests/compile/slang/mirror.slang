// mirror.cu.txt is this file as Slang 2026.12 translates it to CUDA, with prelude.cuh as its prelude.
groupshared float4 tile[64];
[shader("compute")][numthreads(8,8,1)]
void kernel(uint3 id: SV_DispatchThreadID, uint index: SV_GroupIndex, uniform float gain,
            uniform Texture2D<float4> color, uniform RWTexture2D<float4> result) {
    tile[index] = color[id.xy];
    GroupMemoryBarrierWithGroupSync();
    float4 other = tile[63 - index];
    result[id.xy] = float4(sqrt(other.x) * gain, other.y, other.z, 1.0);
}
