// Two per-pixel nodes that follow the grayscale example's.
__device__ unsigned char to_byte(float level) {
    return (unsigned char)fminf(fmaxf(level + 0.5f, 0.0f), 255.0f);
}

extern "C" __global__ void tint(int width, int height, float3 gains, cudaTextureObject_t image,
                                cudaSurfaceObject_t result) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    const uchar4 texel = tex2D<uchar4>(image, x, y);
    const uchar4 tinted = {to_byte(texel.x * gains.x), to_byte(texel.y * gains.y),
                           to_byte(texel.z * gains.z), texel.w};
    surf2Dwrite(tinted, result, x * sizeof(uchar4), y);
}

extern "C" __global__ void invert(int width, int height, float strength, cudaTextureObject_t image,
                                  cudaSurfaceObject_t result) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    const uchar4 texel = tex2D<uchar4>(image, x, y);
    const auto blend = [&](float level) { return to_byte(level + strength * (255 - 2 * level)); };
    const uchar4 blended = {blend(texel.x), blend(texel.y), blend(texel.z), texel.w};
    surf2Dwrite(blended, result, x * sizeof(uchar4), y);
}
