// Every thread of every block updates one set of totals, and the last to finish reports them.
struct totals {
    int sum, negated, least, greatest, swapped, lock, guarded;
    unsigned up, down, bits_or, bits_and, bits_xor, finished;
    unsigned long long wide;
    float real;
    double precise;
    int histogram[8];
};
__device__ totals shared_by_all = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ~0u};

extern "C" __global__ void kernel(const float *in, double *out) {
    totals &all = shared_by_all;
    const int value = in[blockIdx.x * blockDim.x + threadIdx.x];
    atomicAdd(&all.sum, value);
    atomicSub_system(&all.negated, value);
    atomicMin(&all.least, -value);
    atomicMax(&all.greatest, value);
    atomicInc(&all.up, 99);
    atomicDec(&all.down, 99);
    atomicOr(&all.bits_or, 1u << value % 20);
    atomicAnd(&all.bits_and, ~(1u << value % 20));
    atomicXor(&all.bits_xor, value);
    atomicAdd(&all.wide, (unsigned long long)value << 24);
    atomicAdd(&all.real, 0.5f * value);
    atomicAdd(&all.precise, 0.25 * value);
    for (int seen = 0, expected = -1; seen != expected;) {
        expected = seen;
        seen = atomicCAS(&all.swapped, expected, expected + 3);
    }

    __shared__ int bins[8];
    if (threadIdx.x < 8) {
        bins[threadIdx.x] = 0;
    }
    __syncthreads();
    atomicAdd_block(&bins[value % 8], 1);
    __syncthreads();
    if (threadIdx.x < 8) {
        atomicAdd(&all.histogram[threadIdx.x], bins[threadIdx.x]);
    }
    if (threadIdx.x == 0) {
        while (atomicExch(&all.lock, 1)) {
        }
        __threadfence();
        *(volatile int *)&all.guarded = *(volatile int *)&all.guarded + 1;
        __threadfence();
        atomicExch(&all.lock, 0);
    }

    __threadfence();
    if (atomicAdd(&all.finished, 1) + 1 < gridDim.x * blockDim.x) {
        return;
    }
    __threadfence();
    const volatile totals &done = all;
    const double results[] = {double(done.sum),
                              double(done.negated),
                              double(done.least),
                              double(done.greatest),
                              double(done.swapped),
                              double(done.guarded),
                              double(done.up),
                              double(done.down),
                              double(done.bits_or),
                              double(done.bits_and),
                              double(done.bits_xor),
                              double(done.wide),
                              done.real,
                              done.precise};
    for (double result : results) {
        *out++ = result;
    }
    for (int bin = 0; bin < 8; bin++) {
        *out++ = done.histogram[bin];
    }
}
