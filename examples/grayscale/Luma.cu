// Written for one image. Heddle runs it on every environment's image in one launch.
extern "C" __global__ void luma(int width, int height, cudaTextureObject_t color,
                                cudaSurfaceObject_t gray) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) {
        return;
    }
    const uchar4 texel = tex2D<uchar4>(color, column, row);
    // The weights of ITU-R BT.601.
    const float level = 0.299f * texel.x + 0.587f * texel.y + 0.114f * texel.z;
    const unsigned char rounded = (unsigned char)fminf(level + 0.5f, 255.0f);
    // A surface counts x in bytes.
    surf2Dwrite(make_uchar4(rounded, rounded, rounded, texel.w), gray, column * sizeof(uchar4),
                row);
}
