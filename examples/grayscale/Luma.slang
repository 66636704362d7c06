// The same node in Slang. The texture converts between its bytes and floats from 0 to 1.
Texture2D<float4> color;
RWTexture2D<float4> gray;

[shader("compute")]
[numthreads(32, 32, 1)]
void luma(uint3 pixel: SV_DispatchThreadID) {
    uint width, height;
    gray.GetDimensions(width, height);
    if (pixel.x >= width || pixel.y >= height) {
        return;
    }
    float4 texel = color.Load(int3(pixel.xy, 0));
    // The weights of ITU-R BT.601.
    float level = dot(texel.rgb, float3(0.299, 0.587, 0.114));
    gray[pixel.xy] = float4(level, level, level, texel.a);
}
