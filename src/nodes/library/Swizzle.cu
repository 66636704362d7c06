#include "Pixel.cuh"

// Each lane of `sources` is a lane of the input, or 4 for zero, or 5 for one.
extern "C" __global__ void swizzle_image(cudaTextureObject_t input, int4 sources,
                                         cudaSurfaceObject_t output) {
    int x, y;
    if (!find_pixel(output, x, y)) {
        return;
    }
    const Bits given = read_bits(input, x, y);
    const Lanes<int> source = {{sources.x, sources.y, sources.z, sources.w}};
    const unsigned one = lane_bits(heddle_format(input).bits == 8 ? 255 : 1, output);
    Bits chosen;
    EACH_LANE(lane) {
        chosen[lane] = source[lane] == 5 ? one : 0;
        EACH_LANE(from) {
            chosen[lane] = source[lane] == from ? given[from] : chosen[lane];
        }
    }
    write_bits(chosen, output, x, y);
}
