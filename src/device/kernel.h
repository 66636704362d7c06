/* The dialect of engine kernels: C that both the host's C compiler and NVRTC accept.
 *
 * A kernel lives in a file named *.kernel.c. It is a function of one item,
 *
 *     KERNEL_FUNCTION void fill_item(const fill_parameters *parameters, uint64_t item) { ... }
 *     KERNEL(fill, fill_parameters, fill_item)
 *
 * whose parameter struct has a member `uint64_t item_count`. Items run in any order, at once. */
#ifndef DEVICE_KERNEL_H
#define DEVICE_KERNEL_H

enum { KERNEL_BLOCK_THREADS = 128 };

#ifdef __CUDACC_RTC__

typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

#define INFINITY __int_as_float(0x7f800000)
#define NULL nullptr

#define KERNEL_FUNCTION static __device__ __forceinline__
#define KERNEL_DECLARE(name) static_assert(true, #name)
#define KERNEL(name, parameters_type, item_function)                                               \
    extern "C" __global__ void __launch_bounds__(KERNEL_BLOCK_THREADS)                             \
        name(const __grid_constant__ parameters_type parameters) {                                 \
        uint64_t item = (uint64_t)blockIdx.x * KERNEL_BLOCK_THREADS + threadIdx.x;                 \
        if (item < parameters.item_count) {                                                        \
            item_function(&parameters, item);                                                      \
        }                                                                                          \
    }

#else

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct launch_shape {
    uint32_t grid[3];      /* blocks */
    uint32_t block[3];     /* threads */
    uint32_t shared_bytes; /* dynamic shared memory per block */
} launch_shape;

/* One thread's share of a launch on the CPU. */
typedef struct cpu_blocks {
    launch_shape shape;
    uint64_t first, last;      /* blocks [first, last), numbered with x fastest */
    struct cpu_worker *worker; /* services for kernels whose threads wait for each other */
} cpu_blocks;

typedef void (*cpu_kernel)(const void *parameters, const cpu_blocks *blocks);

#define KERNEL_FUNCTION static inline
#define KERNEL_DECLARE(name) void name(const void *parameters, const cpu_blocks *blocks)
#define KERNEL(name, parameters_type, item_function)                                               \
    KERNEL_DECLARE(name) {                                                                         \
        const parameters_type typed = *(const parameters_type *)parameters;                        \
        uint64_t last = blocks->last * KERNEL_BLOCK_THREADS;                                       \
        last = last < typed.item_count ? last : typed.item_count;                                  \
        for (uint64_t item = blocks->first * KERNEL_BLOCK_THREADS; item < last; item++) {          \
            item_function(&typed, item);                                                           \
        }                                                                                          \
    }

#endif
#endif
