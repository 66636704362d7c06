#include "Pixel.cuh"

extern "C" __global__ void scale_image(cudaTextureObject_t input, float scale_x, float scale_y,
                                       cudaSurfaceObject_t output) {
    int x, y;
    if (find_pixel(output, x, y)) {
        const int column = __float2int_rz((x + 0.5f) / scale_x);
        const int row = __float2int_rz((y + 0.5f) / scale_y);
        write_bits(read_bits(input, column, row), output, x, y);
    }
}
