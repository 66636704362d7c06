#include "Pixel.cuh"

// `output` is [channels][height][width], of halves or of floats.
extern "C" __global__ void normalize_image(cudaTextureObject_t input, int channels, float low,
                                           float high, float fill, float3 mean, float3 deviation,
                                           bool is_half, void *output) {
    int x, y;
    if (!find_pixel(input, x, y)) {
        return;
    }
    const auto format = heddle_format(input);
    const Pixel pixel = read_pixel(input, x, y);
    const Pixel means = {{mean.x, mean.y, mean.z, 0}};
    const Pixel deviations = {{deviation.x, deviation.y, deviation.z, 1}};
#pragma unroll
    for (int lane = 0; lane < format.lanes; lane++) {
        float value = pixel[lane] * (1 / full_scale(input));
        value = value < low ? low : value > high ? high : value;
        value = ((isfinite(value) ? value : fill) - means[lane]) * (1 / deviations[lane]);
        const size_t index = (size_t(lane) * format.height + y) * format.width + x;
        if (lane < channels && is_half) {
            static_cast<unsigned short *>(output)[index] =
                half_bits(fminf(fmaxf(value, -65504.0f), 65504.0f));
        } else if (lane < channels) {
            static_cast<float *>(output)[index] = value;
        }
    }
}
