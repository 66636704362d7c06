Texture2D<float4> image;
RWTexture2D<float4> result;

[shader("compute")]
[numthreads(16, 16, 1)]
void tint(uint2 pixel: SV_DispatchThreadID, uniform float3 gains) {
    result[pixel] = image[pixel] * float4(gains, 1);
}

[shader("compute")]
[numthreads(16, 16, 1)]
void invert(uint2 pixel: SV_DispatchThreadID, uniform float strength) {
    float4 color = image[pixel];
    result[pixel] = float4(color.rgb + strength * (1 - 2 * color.rgb), color.a);
}
