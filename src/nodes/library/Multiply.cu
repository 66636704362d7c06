#include "Pixel.cuh"

extern "C" __global__ void multiply_images(cudaTextureObject_t a, cudaTextureObject_t b,
                                           cudaSurfaceObject_t result) {
    int x, y;
    if (!find_pixel(result, x, y)) {
        return;
    }
    Pixel product = read_pixel(a, x, y);
    const Pixel other = read_pixel(b, x, y);
    EACH_LANE(lane) {
        product[lane] = product[lane] * other[lane] * (1 / full_scale(result));
    }
    write_pixel(product, result, x, y);
}
