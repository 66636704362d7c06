#include "Pixel.cuh"

extern "C" __global__ void copy_image(cudaTextureObject_t input, cudaSurfaceObject_t output) {
    int x, y;
    if (find_pixel(output, x, y)) {
        write_bits(read_bits(input, x, y), output, x, y);
    }
}
