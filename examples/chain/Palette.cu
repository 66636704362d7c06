// Gives each of the 256 levels its colour from a table.
extern "C" __global__ void palette(int width, int height, const uchar4 *table,
                                   cudaTextureObject_t level, cudaSurfaceObject_t color) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        surf2Dwrite(table[tex2D<unsigned char>(level, x, y)], color, x * sizeof(uchar4), y);
    }
}
