// A map of heights around a lidar, with the world's X to the right and its Y upwards.

// One thread for each point. A cell keeps its highest point, in millimetres above `lowest` plus
// one, so that zero means that it has none. `toWorld` differs between environments.
extern "C" __global__ void scatter(int capacity, const int *counts, const float *coordinates,
                                   const unsigned char *flags, const float *toWorld, int side,
                                   float cellSize, float lowest, unsigned *heights) {
    const unsigned char valid = 0x40;
    int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point >= counts[0] || !(flags[point] & valid)) {
        return;
    }
    float offset[3]; // from the lidar, along the world's axes
    for (int axis = 0; axis < 3; axis++) {
        const float *row = toWorld + 4 * axis;
        offset[axis] = row[0] * coordinates[point] + row[1] * coordinates[capacity + point] +
                       row[2] * coordinates[2 * capacity + point];
    }
    float column = floorf(0.5f * side + offset[0] / cellSize);
    float row = floorf(0.5f * side - offset[1] / cellSize);
    float height = fmaxf(toWorld[11] + offset[2] - lowest, 0.0f);
    if (column >= 0 && column < side && row >= 0 && row < side) {
        atomicMax(&heights[int(row) * side + int(column)], unsigned(height * 1000) + 1);
    }
}

// From blue to yellow at `span` metres; black where there is no point.
extern "C" __global__ void paint(int side, const unsigned *heights, float span,
                                 cudaSurfaceObject_t picture) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side) {
        return;
    }
    unsigned height = heights[y * side + x];
    unsigned char level = 255 * fminf(height / (1000 * span), 1.0f) + 0.5f;
    uchar4 color =
        height ? make_uchar4(level, 128 + level / 2, 255 - level, 255) : make_uchar4(0, 0, 0, 255);
    surf2Dwrite(color, picture, x * sizeof(uchar4), y);
}
