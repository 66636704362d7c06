// Write it for one image. Heddle runs it on every environment's image in one launch.
struct Settings {
    float gain;
};

// The script binds these, in this order.
ParameterBlock<Settings> settings;
Texture2D<float4> image; // of an RGBA8 image, it sees 0 to 1
RWTexture2D<float4> result;

[shader("compute")]
[numthreads(16, 16, 1)]
void NODE_KERNEL(uint3 thread : SV_DispatchThreadID) {
    uint width, height;
    result.GetDimensions(width, height);
    if (thread.x >= width || thread.y >= height) {
        return;
    }
    const float4 pixel = image[thread.xy];
    result[thread.xy] = float4(saturate(pixel.rgb * settings.gain), pixel.a);
}
