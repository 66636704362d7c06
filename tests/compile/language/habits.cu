// What CUDA programmers commonly write, all of which NVRTC accepts.
#include <cuda_runtime.h>
#include <vector_types.h>

#if !defined(__CUDACC__) || __CUDA_ARCH__ < 700
#error "guarded code must take its device path"
#endif

// These names are the user's to define.
typedef unsigned int uint;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
struct half {};
__device__ const float gamma = 2.0f;
__constant__ float index[4] = {10, 20, 30, 40};
#define M_PI 3.14159f

// So are these, though CUDA has functions of the same names and signatures.
inline __device__ float rsqrtf(float x) {
    return -x;
}
template <class T> __device__ T max(T a, T b) {
    return a > b ? a : b;
}

template <class T> __host__ __device__ __forceinline__ T clamp(T x, T low, T high) {
    return min(max(x, low), high);
}
__device__ float3 operator+(float3 a, float3 b) {
    return make_float3(a.x + b.x, a.y + b.y, a.z + b.z);
}
__device__ float dot(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
__device__ float norm(float3 a) {
    return dot(a, a);
}
static __device__ __noinline__ float select(bool first, float a, float b) {
    return first ? a : b;
}
__device__ __forceinline__ uint32_t random(uint depth) {
    return depth ? 3 * random(depth - 1) : 1;
}

template <class T> constexpr bool has_layout(size_t size, size_t alignment) {
    return sizeof(T) == size && alignof(T) == alignment;
}
struct __align__(16) padded {
    float x;
};
static_assert(has_layout<char2>(2, 2) && has_layout<uchar3>(3, 1) && has_layout<uchar4>(4, 4));
static_assert(has_layout<short3>(6, 2) && has_layout<ushort4>(8, 8) && has_layout<int2>(8, 8));
static_assert(has_layout<float3>(12, 4) && has_layout<float4>(16, 16) && has_layout<dim3>(12, 4));
static_assert(has_layout<long2>(16, 16) && has_layout<double3>(24, 8));
static_assert(has_layout<double4>(32, 16) && has_layout<padded>(16, 16));

struct accumulator {
    float total;
    __device__ accumulator() {}
};

extern "C" __global__ void __launch_bounds__(64, 1)
    kernel(const float *__restrict__ in, float *__restrict__ out) {
    const dim3 thread = threadIdx;
    const float x = __ldg(in + thread.x);
    out += 8 * thread.x;
    const int y0 = 1, y1 = 2, j1 = 3, round = 4;
    const float3 narrowed = {y0, thread.x, 0.5};
    out[0] = norm(narrowed + make_float3(y1, j1, round));
    out[1] = clamp(x, 0.25f, 0.5f) * gamma;
    out[2] = select(x < 0.5f, index[thread.x % 4], rsqrtf(x));
    out[3] = random(thread.x % 5);

    static __shared__ accumulator sums[64];
    __shared__ __align__(16) volatile float tile[64];
    __shared__ alignas(64) char bytes[256];
    sums[thread.x].total = 0;
#pragma unroll
    for (float weight : {1.0f, 2.0f, 5.0f}) {
        sums[thread.x].total += weight;
    }
    tile[thread.x] = x;
    memcpy(bytes + 4 * thread.x, &x, sizeof x);
    __syncthreads();
    out[4] = sums[63 - thread.x].total * tile[63 - thread.x];
    out[5] = reinterpret_cast<float4 *>(bytes)[1].z + reinterpret_cast<size_t>(bytes) % 64;

    float *scratch = new float[2];
    assert(scratch != NULL && warpSize == 32);
    scratch[1] = std::move(x);
    out[6] = scratch[1];
    delete[] scratch;
    if (x < -1) {
        printf("never %f\n", x);
    }
#ifdef HEDDLE_HOST
    out[7] = thread.x % 32;
#else
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    out[7] = lane;
#endif
}
