// How much each pixel has changed since the frame before, from 0 to 255.
extern "C" __global__ void motion(int width, int height, cudaTextureObject_t now,
                                  cudaTextureObject_t before, cudaSurfaceObject_t change) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    const uchar4 a = tex2D<uchar4>(now, x, y), b = tex2D<uchar4>(before, x, y);
    const int largest = max(abs(a.x - b.x), max(abs(a.y - b.y), abs(a.z - b.z)));
    // An episode's first frame has none before it: that reads as zeros, alpha included.
    surf2Dwrite((unsigned char)(b.w ? largest : 0), change, x, y);
}
