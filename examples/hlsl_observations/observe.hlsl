// From a camera's layers, one for each environment, to what a policy reads. A thread has one pixel.

cbuffer Task
{
    uint targetId;
};

Texture2DArray<float4> g_Color; // linear
Texture2DArray<uint> g_Segmentation;
RWStructuredBuffer<float> g_Planes; // [envs, 4, height, width]: red, green, blue, is the target

float3 ToneMap(float3 light)
{
    return pow(light / (1 + light), 1 / 2.2);
}

[numthreads(8, 8, 1)]
void main(uint3 pixel : SV_DispatchThreadID)
{
    uint width, height, envs;
    g_Color.GetDimensions(width, height, envs);
    if (any(pixel >= uint3(width, height, envs))) return;

    float3 color = ToneMap(g_Color.Load(int4(pixel, 0)).rgb);
    bool isTarget = g_Segmentation.Load(int4(pixel, 0)) == targetId;
    float4 values = float4(color, isTarget ? 1 : 0);

    [unroll]
    for (uint plane = 0; plane < 4; ++plane)
    {
        g_Planes[((pixel.z * 4 + plane) * height + pixel.y) * width + pixel.x] = values[plane];
    }
}
