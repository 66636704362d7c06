// Barriers and shared memory, in blocks of 96 threads. out is [block, result, thread].
extern __shared__ float at_file_scope[];

template <class T> __device__ T *dynamic_memory() {
    extern __shared__ __align__(16) unsigned char in_a_template[];
    return reinterpret_cast<T *>(in_a_template);
}

__device__ __noinline__ float running_total(float *__restrict__ cells) {
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        const float earlier = threadIdx.x >= step ? cells[threadIdx.x - step] : 0;
        __syncthreads();
        cells[threadIdx.x] += earlier;
        __syncthreads();
    }
    return cells[blockDim.x - 1] - cells[threadIdx.x];
}

extern "C" __global__ void kernel(const float *in, float *out) {
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const float value = in[block * 96 + threadIdx.x];
    out += block * 6 * 96 + threadIdx.x;
    __shared__ float fixed[96];
    extern __shared__ float in_the_kernel[];

    fixed[threadIdx.x] = -value;
    at_file_scope[threadIdx.x] = value;
    __syncthreads();
    out[0] = in_the_kernel[95 - threadIdx.x] + 2 * fixed[(threadIdx.x + 1) % 96];
    __syncthreads();
    out[96] = running_total(dynamic_memory<float>());
    out[2 * 96] = __syncthreads_count(value > 4);
    const int everyone = __syncthreads_and(value >= 0), not_all = __syncthreads_and(threadIdx.x);
    const int someone = __syncthreads_or(threadIdx.x == 70), no_one = __syncthreads_or(value < 0);
    out[3 * 96] = !!everyone + 2 * !!not_all + 4 * !!someone + 8 * !!no_one + 16 * gridDim.z;

    out[4 * 96] = out[5 * 96] = 0;
    if (threadIdx.x < 32 || threadIdx.x >= 80) {
        return;
    }
    fixed[threadIdx.x] = value;
    __syncthreads();
    out[4 * 96] = fixed[111 - threadIdx.x];
    out[5 * 96] = block;
}
