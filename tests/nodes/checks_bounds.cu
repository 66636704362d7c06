// One mistake for each `mode`, made by one thread of the environment whose first pixel is marked.
// A comment names each line that a test looks for.
__device__ float table[6] = {1, 2, 3, 4, 5, 6};

__device__ __noinline__ void put(float *target, long long at) {
    target[at] = 1; // helper
}

extern "C" __global__ void kernel(float mode, long long at, uchar4 *color, float *out, int *counts,
                                  const float *weights, cudaSurfaceObject_t image) {
    __shared__ float tile[8];
    extern __shared__ float dynamic[];
    float local[3] = {1, 2, 3};
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int own = threadIdx.y * 4 + threadIdx.x;
    tile[own] = dynamic[own] = color[y * 8 + x].y;
    __syncthreads();
    float sum = tile[7 - own] + dynamic[own] + local[x % 3] + table[y] + weights[x % 2];
    if (x == 6 && y == 3 && color[0].x == 255) {
        switch (int(mode)) {
        case 1:
            out[at] = 1; // write
            break;
        case 2:
            sum += color[at].x; // read
            break;
        case 3:
            color[at].z = 0; // input
            break;
        case 4:
            const_cast<float *>(weights)[at] = 0; // array
            break;
        case 5:
            atomicAdd(counts + at, 1); // atomic
            break;
        case 6:
            put(out, at);
            break;
        case 7:
            memset(out, 0, at); // memset
            break;
        case 8:
            surf2Dwrite(1.0F, image, int(at), y); // surface
            break;
        case 9:
            tile[at] = 1; // shared
            break;
        case 10:
            dynamic[at] = 1; // dynamic
            break;
        case 11:
            sum += local[at]; // local
            break;
        case 12:
            sum += table[at]; // variable
            break;
        case 13:
            sum += *reinterpret_cast<float *>(at); // wild
            break;
        case 14:
            *reinterpret_cast<double *>(out + at) = 1; // misaligned
            break;
        default:
            break;
        }
    }
    out[y * 8 + x] = sum;
    surf2Dwrite(sum, image, 4 * x, y);
    atomicAdd(counts + x % 2, 1);
}
