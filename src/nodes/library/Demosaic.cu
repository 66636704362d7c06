// Bilinear interpolation, to which Malvar, He and Cutler (2004) add the Laplacian of the colour
// that the pixel does have.
#include "Bayer.cuh"

// Mirrors about the outermost pixel, which keeps the order of the filters.
DEVICE int mirror(int index, int extent) {
    return min(abs(index), 2 * (extent - 1) - index);
}

extern "C" __global__ void demosaic(cudaTextureObject_t input, int pattern, bool is_malvar,
                                    int bit_depth, float black, float3 gains, bool srgb,
                                    cudaSurfaceObject_t output) {
    int x, y;
    if (!find_pixel(output, x, y)) {
        return;
    }
    const auto format = heddle_format(input);
    const auto at = [&](int right, int down) {
        return float(tex2D<unsigned short>(input, mirror(x + right, format.width),
                                           mirror(y + down, format.height)));
    };
    // Each is the mean of some neighbours.
    const float own = at(0, 0);
    const float across = (at(-1, 0) + at(1, 0)) / 2, upright = (at(0, -1) + at(0, 1)) / 2;
    const float diagonal = (at(-1, -1) + at(1, -1) + at(-1, 1) + at(1, 1)) / 4;
    float from_row = across, from_column = upright;
    float from_sides = (across + upright) / 2, from_corners = diagonal;
    if (is_malvar) {
        const float far_across = (at(-2, 0) + at(2, 0)) / 2;
        const float far_upright = (at(0, -2) + at(0, 2)) / 2;
        const float laplacian = own - (far_across + far_upright) / 2;
        from_sides += laplacian / 2;
        from_corners += laplacian * 0.75f;
        from_row += (5 * own - 4 * diagonal - 2 * far_across + far_upright) / 8;
        from_column += (5 * own - 4 * diagonal - 2 * far_upright + far_across) / 8;
    }
    const int filter = filter_at(pattern, x, y);
    const bool has_red_beside = filter_at(pattern, x + 1, y) == 0;
    const float red = filter == 0      ? own
                      : filter == 2    ? from_corners
                      : has_red_beside ? from_row
                                       : from_column;
    const float green = filter == 1 ? own : from_sides;
    const float blue = filter == 2      ? own
                       : filter == 0    ? from_corners
                       : has_red_beside ? from_column
                                        : from_row;
    const auto light = [&](float raw) { return fmaxf(raw_to_light(raw, bit_depth, black), 0.0f); };
    write_light({{light(red) * gains.x, light(green) * gains.y, light(blue) * gains.z, 1}}, output,
                srgb, x, y);
}
