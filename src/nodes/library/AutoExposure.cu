// Every block meters the same points in the same order, and keeps its own copy of the state. So all
// agree on the gain, and none waits for another.
#include "Pixel.cuh"

constexpr int tile = 64, block_width = 32, block_height = 8, zones = 32;

// The sum and count of the finite luminances at this thread's points.
template <class Texture> DEVICE float2 meter(Texture input, bool srgb) {
    const auto format = heddle_format(input);
    const int x = (2 * threadIdx.x + 1) * format.width / (2 * zones);
    float2 total = {0, 0};
    for (int zone = threadIdx.y; zone < zones; zone += block_height) {
        const float luminance =
            read_luminance(input, srgb, x, (2 * zone + 1) * format.height / (2 * zones));
        if (isfinite(luminance)) {
            total = {total.x + fmaxf(luminance, 0.0f), total.y + 1};
        }
    }
    return total;
}

// `gains` has one for each block, which is zero until an episode's first frame.
extern "C" __global__ void auto_exposure(cudaTextureObject_t input, bool srgb, float target,
                                         float adaptation, float least, float most, float *gains,
                                         float *applied, cudaSurfaceObject_t output) {
    __shared__ float2 totals[block_height][block_width];
    float *kept = gains + blockIdx.y * gridDim.x + blockIdx.x;
    const float before = *kept;
    totals[threadIdx.y][threadIdx.x] = meter(input, srgb);
    __syncthreads();
    if (threadIdx.y == 0) {
        for (int row = 1; row < block_height; row++) {
            totals[0][threadIdx.x].x += totals[row][threadIdx.x].x;
            totals[0][threadIdx.x].y += totals[row][threadIdx.x].y;
        }
    }
    __syncthreads();
    float sum = 0, count = 0;
    for (int column = 0; column < block_width; column++) {
        sum += totals[0][column].x;
        count += totals[0][column].y;
    }
    const float wanted = fminf(fmaxf(sum > 0 ? target * count / sum : most, least), most);
    const float gain = before > 0 ? before * powf(wanted / before, adaptation) : wanted;
    if (threadIdx.x == 0 && threadIdx.y == 0) {
        *kept = gain;
        if (kept == gains) {
            *applied = gain;
        }
    }
    const auto format = heddle_format(input);
#pragma unroll 4
    for (int step = 0; step < tile * tile / (block_width * block_height); step++) {
        const int x = blockIdx.x * tile + step % 2 * block_width + threadIdx.x;
        const int y = blockIdx.y * tile + step / 2 * block_height + threadIdx.y;
        if (x < format.width && y < format.height) {
            Pixel light = read_light(input, srgb, x, y);
            for (int lane = 0; lane < color_lanes(input); lane++) {
                light[lane] *= gain;
            }
            write_light(light, output, srgb, x, y);
        }
    }
}
