// Under NVRTC, turns a user's kernels into functions that a generated entry calls.
#pragma once

#define HEDDLE_EXPORT extern "C" __device__
#define HEDDLE_ENTRY(threads)                                                                      \
    extern "C" __attribute__((global)) __attribute__((launch_bounds(threads)))

#undef __global__
#define __global__ __device__ __attribute__((always_inline))
// These describe a launch, and the entry has its own.
#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __maxnreg__
#define __maxnreg__(...)
#undef __grid_constant__
#define __grid_constant__

#ifdef HEDDLE_IS_PROBE
// Stands for whatever an entry will know and a probe must not: folding it would hide code.
HEDDLE_EXPORT unsigned heddle_unknown[3] = {};
#define HEDDLE_BLOCK_Z heddle_unknown[0]
#else
#define HEDDLE_BLOCK_Z (blockIdx.z % HEDDLE_GRID_DEPTH)
#endif

namespace heddle {

// Telling the compiler the launch's shape lets it fold the user's index arithmetic and bounds
// checks. A grid extent of zero is not known.
template <unsigned width, unsigned height, unsigned depth, unsigned columns, unsigned rows>
__device__ __forceinline__ void assume_shape() {
    __builtin_assume(blockDim.x == width);
    __builtin_assume(blockDim.y == height);
    __builtin_assume(blockDim.z == depth);
    __builtin_assume(threadIdx.x < width);
    __builtin_assume(threadIdx.y < height);
    __builtin_assume(threadIdx.z < depth);
    if constexpr (columns != 0) {
        __builtin_assume(gridDim.x == columns);
        __builtin_assume(gridDim.y == rows);
        __builtin_assume(blockIdx.x < columns);
        __builtin_assume(blockIdx.y < rows);
    }
}

// Which of the launch's environments, or groups of them, this block works on.
__device__ __forceinline__ unsigned batch_index() {
#ifdef HEDDLE_GRID_DEPTH
    return blockIdx.z / HEDDLE_GRID_DEPTH;
#else
    return 0;
#endif
}

} // namespace heddle

#ifdef HEDDLE_GRID_DEPTH
// The launch's z axis holds the user's own z axis once per environment. The user's indices are
// pure functions of the hardware's, so they are right in every helper function too.
__device__ __forceinline__ uint3 heddle_block_index(int) {
    return {blockIdx.x, blockIdx.y, HEDDLE_BLOCK_Z};
}

__device__ __forceinline__ dim3 heddle_grid_extent(int) {
    return {gridDim.x, gridDim.y, HEDDLE_GRID_DEPTH};
}

// With an argument, `uint3 blockIdx` cannot parse as a function declaration. Code that reuses
// the names fails to compile, and is then launched once per environment without these macros.
#define blockIdx heddle_block_index(0)
#define gridDim heddle_grid_extent(0)
#endif
