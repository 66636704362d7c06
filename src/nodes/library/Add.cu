#include "Pixel.cuh"

extern "C" __global__ void add_images(cudaTextureObject_t a, cudaTextureObject_t b,
                                      cudaSurfaceObject_t result) {
    int x, y;
    if (!find_pixel(result, x, y)) {
        return;
    }
    Pixel sum = read_pixel(a, x, y);
    const Pixel other = read_pixel(b, x, y);
    EACH_LANE(lane) {
        sum[lane] += other[lane];
    }
    write_pixel(sum, result, x, y);
}
