#include "Bayer.cuh"

extern "C" __global__ void mosaic(cudaTextureObject_t input, bool srgb, int pattern, int bit_depth,
                                  float black, float3 gains, cudaSurfaceObject_t output) {
    int x, y;
    if (!find_pixel(output, x, y)) {
        return;
    }
    const Pixel light = read_light(input, srgb, x, y);
    const int filter = filter_at(pattern, x, y);
    const float passed = filter == 0   ? light[0] * gains.x
                         : filter == 1 ? light[1] * gains.y
                                       : light[2] * gains.z;
    write_pixel({{light_to_raw(passed, bit_depth, black)}}, output, x, y);
}
