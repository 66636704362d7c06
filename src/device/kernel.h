/* The dialect of engine kernels: C that both the host's C compiler and NVRTC accept.
 *
 * A kernel lives in a file named *.kernel.c. It is a function of one item,
 *
 *     KERNEL_FUNCTION void fill_item(const fill_parameters *parameters, uint64_t item) { ... }
 *     KERNEL(fill, fill_parameters, fill_item)
 *
 * whose parameter struct has a member `uint64_t item_count`. Items run in any order, at once.
 *
 * Beyond plain C, kernels have:
 *
 *   KERNEL_WITHIN(registers, ...)
 *                              in place of KERNEL: a GPU's thread gets no more, and spills the rest
 *   KERNEL_ALIGNED             on a struct: aligns it to 16 bytes
 *   KERNEL_ROLLED              before a loop: keeps a GPU's compiler from unrolling it
 *   KERNEL_UNROLLED            before a loop of constant length: unrolls it, so that arrays that it
 *                              indexes stay in a GPU's registers
 *   KERNEL_CALLED              in place of KERNEL_FUNCTION: for large functions, not inlined
 *   kernel_load(pointer)       reads a KERNEL_ALIGNED struct that the launch does not write
 *   kernel_load_word(pointer)  the same for a uint64_t
 *   kernel_bits_of, kernel_float_of
 *                              the bits of a float, and back
 *   kernel_low_half, kernel_high_half
 *                              the value of a finite half in either end of a uint32_t
 *   kernel_saturate            clamps to [0, 1], and gives 0 for NaN
 *   kernel_atomic_xor          returns the old value; releases earlier writes and acquires others'
 *   kernel_count_bits, kernel_reverse_bits
 *                              of a word
 *   kernel_lowest_bit          its place, in a word that is not 0
 *   kernel_min, kernel_max     one instruction each; either operand may come back if one is NaN
 *   kernel_multiply, kernel_multiply_add
 *                              round alike wherever they are inlined, whereas a GPU's compiler
 *                              fuses a plain product with a later sum as it sees fit
 *   kernel_sine_cosine         good to a last place or two, with no slow path for huge angles
 *   kernel_reciprocal, kernel_sqrt, kernel_rsqrt, kernel_power
 *                              on a GPU, fast forms that are good to a few last places */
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
#define _Static_assert static_assert
#define __typeof__(type) type
#ifndef NULL
#define NULL nullptr
#endif

#define KERNEL_FUNCTION static __device__ __forceinline__
#define KERNEL_DECLARE(name) static_assert(true, #name)
#define KERNEL(name, parameters_type, item_function)                                               \
    KERNEL_BOUNDED(name, parameters_type, item_function, KERNEL_BLOCK_THREADS)
/* A multiprocessor has 65,536 registers. */
#define KERNEL_WITHIN(registers, name, parameters_type, item_function)                             \
    KERNEL_BOUNDED(name, parameters_type, item_function, KERNEL_BLOCK_THREADS,                     \
                   65536 / KERNEL_BLOCK_THREADS / (registers))
#define KERNEL_BOUNDED(name, parameters_type, item_function, ...)                                  \
    extern "C" __global__ void __launch_bounds__(__VA_ARGS__)                                      \
        name(const __grid_constant__ parameters_type parameters) {                                 \
        uint64_t item = (uint64_t)blockIdx.x * KERNEL_BLOCK_THREADS + threadIdx.x;                 \
        if (item < parameters.item_count) {                                                        \
            item_function(&parameters, item);                                                      \
        }                                                                                          \
    }

#define KERNEL_ALIGNED __align__(16)
#define KERNEL_ROLLED _Pragma("unroll 1")
#define KERNEL_UNROLLED _Pragma("unroll")
#define KERNEL_CALLED static __device__ __noinline__

template <typename type> KERNEL_FUNCTION type kernel_load(const type *source) {
    static_assert(alignof(type) == sizeof(float4), "declare the struct KERNEL_ALIGNED");
    union {
        float4 pieces[sizeof(type) / sizeof(float4)];
        type whole;
    } loaded;
#pragma unroll
    for (unsigned piece = 0; piece < sizeof(type) / sizeof(float4); piece++) {
        loaded.pieces[piece] = __ldg((const float4 *)source + piece);
    }
    return loaded.whole;
}

KERNEL_FUNCTION uint32_t kernel_atomic_xor(uint32_t *word, uint32_t bits) {
    uint32_t old;
    asm volatile("atom.acq_rel.gpu.xor.b32 %0, [%1], %2;"
                 : "=r"(old)
                 : "l"(word), "r"(bits)
                 : "memory");
    return old;
}

KERNEL_FUNCTION float kernel_reciprocal(float value) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
}

KERNEL_FUNCTION float kernel_sqrt(float value) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
}

KERNEL_FUNCTION float kernel_rsqrt(float value) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
}

KERNEL_FUNCTION void kernel_sine_cosine(float angle, float *sine, float *cosine) {
    sincospif(angle * 0.318309886F, sine, cosine);
}

KERNEL_FUNCTION float kernel_low_half(uint32_t halves) {
    float value;
    asm("{.reg .b16 low, high; mov.b32 {low, high}, %1; cvt.f32.f16 %0, low;}"
        : "=f"(value)
        : "r"(halves));
    return value;
}

KERNEL_FUNCTION float kernel_high_half(uint32_t halves) {
    float value;
    asm("{.reg .b16 low, high; mov.b32 {low, high}, %1; cvt.f32.f16 %0, high;}"
        : "=f"(value)
        : "r"(halves));
    return value;
}

#define kernel_load_word __ldg
#define kernel_bits_of __float_as_uint
#define kernel_float_of __uint_as_float
#define kernel_saturate __saturatef
#define kernel_count_bits (uint32_t)__popc
#define kernel_lowest_bit(word) ((uint32_t)__ffs(word) - 1)
#define kernel_reverse_bits __brev
#define kernel_min fminf
#define kernel_max fmaxf
#define kernel_multiply __fmul_rn
#define kernel_multiply_add __fmaf_rn
#define kernel_power __powf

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

/* Without the optimiser, a kernel inlined whole takes minutes to compile. */
#ifdef __OPTIMIZE__
#define KERNEL_FUNCTION static inline __attribute__((always_inline))
#else
#define KERNEL_FUNCTION static inline
#endif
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

#define KERNEL_WITHIN(registers, ...) KERNEL(__VA_ARGS__)

#define KERNEL_ALIGNED __attribute__((aligned(16)))
#define KERNEL_ROLLED
#define KERNEL_UNROLLED
#define KERNEL_CALLED static __attribute__((noinline, unused))

#define kernel_load(source) (*(source))
#define kernel_load_word(source) (*(source))
#define kernel_atomic_xor(word, bits) __atomic_fetch_xor((word), (bits), __ATOMIC_ACQ_REL)
#define kernel_reciprocal(value) (1.0F / (value))
#define kernel_count_bits (uint32_t)__builtin_popcount
#define kernel_lowest_bit (uint32_t)__builtin_ctz
#define kernel_sqrt sqrtf
#define kernel_rsqrt(value) (1.0F / sqrtf(value))
#define kernel_multiply(left, right) ((left) * (right))
#define kernel_multiply_add(left, right, addend) ((left) * (right) + (addend))
#define kernel_power powf

KERNEL_FUNCTION void kernel_sine_cosine(float angle, float *sine, float *cosine) {
    *sine = sinf(angle);
    *cosine = cosf(angle);
}

KERNEL_FUNCTION float kernel_min(float left, float right) {
    return left < right ? left : right;
}

KERNEL_FUNCTION float kernel_max(float left, float right) {
    return left > right ? left : right;
}

KERNEL_FUNCTION uint32_t kernel_reverse_bits(uint32_t word) {
    word = (word >> 1U & 0x55555555U) | (word & 0x55555555U) << 1U;
    word = (word >> 2U & 0x33333333U) | (word & 0x33333333U) << 2U;
    return __builtin_bswap32((word >> 4U & 0x0F0F0F0FU) | (word & 0x0F0F0F0FU) << 4U);
}

KERNEL_FUNCTION float kernel_saturate(float value) {
    return kernel_min(kernel_max(value, 0), 1);
}

KERNEL_FUNCTION uint32_t kernel_bits_of(float value) {
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

KERNEL_FUNCTION float kernel_float_of(uint32_t bits) {
    float value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

KERNEL_FUNCTION float kernel_low_half(uint32_t halves) {
    float size = kernel_float_of(((halves & 0x7FFFU) << 13U) + (112U << 23U));
    /* The second is the lesser only for a subnormal half, which has no leading 1. */
    size = kernel_min(size, 2 * size - 0x1p-14F);
    return kernel_float_of(kernel_bits_of(size) | (halves & 0x8000U) << 16U);
}

KERNEL_FUNCTION float kernel_high_half(uint32_t halves) {
    return kernel_low_half(halves >> 16U);
}

#endif
#endif
