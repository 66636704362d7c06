// CUDA's qualifiers and predefined macros, and the prelude's own vocabulary.
#pragma once

#define HEDDLE_HOST 1
#define HEDDLE_EXPORT extern "C" __attribute__((visibility("default"), used))
#define HEDDLE_FLAT_EXPORT extern "C" __attribute__((visibility("default"), used, flatten))

// A built-in function. As a template it costs nothing until it is called, and yields to a user's
// function of the same signature, as NVRTC's built-ins do.
#define HEDDLE_BUILTIN template <int = 0> inline

// The oldest architecture of CUDA 13, so that guarded code takes its most portable path.
#define __CUDA_ARCH__ 750
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define CUDART_VERSION 13000

#define __global__ __attribute__((always_inline))
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __inline_hint__
// Not always_inline, which refuses recursion.
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
// A block runs from start to end on one thread of the host. Kernels read shared arrays through
// wider types, counting on the generous alignment that a GPU happens to give.
#define __shared__ thread_local __attribute__((aligned(64)))
#ifdef __clang__
// Clang would carry a value read through such a pointer across a barrier.
#define __restrict__
#define __restrict
#endif
#define __builtin_assume(condition) ((void)0)

#define NULL __null
#define offsetof(type, member) __builtin_offsetof(type, member)

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

namespace heddle::host {

template <class To, class From> inline To bit_cast(const From &value) {
    static_assert(sizeof(To) == sizeof(From));
    To result;
    __builtin_memcpy(&result, &value, sizeof result);
    return result;
}

// The optimiser knows nothing of the result.
inline unsigned opaque(unsigned bits) {
    __asm__("" : "+r"(bits));
    return bits;
}

// The text is in the module if, and only if, the optimiser keeps this call.
inline void keep(const char *text) {
    __asm__ volatile("" : : "r"(text));
}

// A parameter of type same<T> takes no part in deducing T, and so converts its argument.
template <class T> struct identity {
    using type = T;
};
template <class T> using same = typename identity<T>::type;

template <size_t bytes> constexpr size_t alignment() {
    return bytes;
}
template <class T> constexpr size_t alignment() {
    return alignof(T);
}

} // namespace heddle::host
