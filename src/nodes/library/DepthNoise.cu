// Distances are in metres.
#include "Noise.cuh"

template <class Texture> DEVICE bool is_at_edge(Texture input, float threshold, int x, int y) {
    const float depth = tex2D<float>(input, x, y);
    const auto differs = [&](int right, int down) {
        return !(fabsf(tex2D<float>(input, x + right, y + down) - depth) <= threshold * depth);
    };
    return differs(-1, 0) | differs(1, 0) | differs(0, -1) | differs(0, 1);
}

DEVICE float round_to(float value, float step) {
    return step > 0 ? rintf(value / step) * step : value;
}

extern "C" __global__ void depth_noise(cudaTextureObject_t input, float constant, float linear,
                                       float quadratic, float inverse_step, float step, float near,
                                       float far, float dropout, float edge_dropout,
                                       float edge_threshold, float missing, heddle_random random,
                                       cudaSurfaceObject_t output) {
    int x, y;
    if (!find_pixel(output, x, y)) {
        return;
    }
    heddle_random stream = pixel_stream(random, input, x, y);
    const float depth = tex2D<float>(input, x, y);
    const float deviation = constant + (linear + quadratic * depth) * depth;
    float measured = depth + deviation * draw_normals(&stream).x;
    if (inverse_step > 0) {
        measured = 1 / round_to(1 / measured, inverse_step);
    }
    measured = round_to(measured, step);
    const bool may_fray = edge_dropout > 0 && is_at_edge(input, edge_threshold, x, y);
    const float survival = (1 - dropout) * (may_fray ? 1 - edge_dropout : 1);
    // A pixel that had no reading gets none.
    const bool is_read = depth > 0 && isfinite(measured) && measured >= near && measured <= far &&
                         heddle_uniform(&stream) < survival;
    write_pixel({{is_read ? measured : missing}}, output, x, y);
}
