// Write it for one image. Heddle runs it on every environment's image in one launch.
extern "C" __global__ void NODE_KERNEL( // the script passes these, in this order
    int width, int height, float gain, cudaTextureObject_t image, cudaSurfaceObject_t result) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    uchar4 pixel = tex2D<uchar4>(image, x, y);
    pixel.x = fminf(fmaxf(pixel.x * gain, 0), 255);
    pixel.y = fminf(fmaxf(pixel.y * gain, 0), 255);
    pixel.z = fminf(fmaxf(pixel.z * gain, 0), 255);
    surf2Dwrite(pixel, result, x * sizeof(uchar4), y); // a surface counts x in bytes
}
