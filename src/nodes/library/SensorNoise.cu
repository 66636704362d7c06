// The linear camera model of EMVA 1288. `full_well`, `dark` and `read_noise` are in electrons.
#include "Bayer.cuh"
#include "Noise.cuh"

extern "C" __global__ void sensor_noise(cudaTextureObject_t input, bool srgb, int bit_depth,
                                        float black, float full_well, float dark, float read_noise,
                                        heddle_random random, cudaSurfaceObject_t output) {
    int x, y;
    if (!find_pixel(output, x, y)) {
        return;
    }
    const bool is_raw = !holds_floats(input) && heddle_format(input).bits == 16;
    heddle_random stream = pixel_stream(random, input, x, y);
    Pixel pixel = is_raw ? read_pixel(input, x, y) : read_light(input, srgb, x, y);
#pragma unroll
    for (int lane = 0; lane < color_lanes(input); lane++) {
        const float light = is_raw ? raw_to_light(pixel[lane], bit_depth, black) : pixel[lane];
        const float2 normals = draw_normals(&stream);
        const float electrons =
            draw_poisson(fmaxf(light, 0.0f) * full_well + dark, normals.x, &stream);
        const float measured = (electrons + read_noise * normals.y) * (1 / full_well);
        pixel[lane] = is_raw            ? light_to_raw(measured, bit_depth, black)
                      : isfinite(light) ? measured
                                        : light;
    }
    if (is_raw) {
        write_pixel(pixel, output, x, y);
    } else {
        write_light(pixel, output, srgb, x, y);
    }
}
