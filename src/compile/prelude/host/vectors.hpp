// Vector types, with CUDA's sizes and alignments.
#pragma once

#include "compile/prelude/host/language.hpp"

// clang-format off
#define HEDDLE_VECTOR4(name, T, alignment)                                                         \
    struct alignas(alignment) name { T x, y, z, w; };                                              \
    HEDDLE_BUILTIN name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }

#define HEDDLE_VECTORS(name, T)                                                                    \
    struct name##1 { T x; };                                                                       \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                             \
    struct name##3 { T x, y, z; };                                                                 \
    HEDDLE_BUILTIN name##1 make_##name##1(T x) { return {x}; }                                     \
    HEDDLE_BUILTIN name##2 make_##name##2(T x, T y) { return {x, y}; }                             \
    HEDDLE_BUILTIN name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                     \
    HEDDLE_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define HEDDLE_WIDE_VECTORS(name, T)                                                               \
    HEDDLE_VECTORS(name, T)                                                                        \
    HEDDLE_VECTOR4(name##4_16a, T, 16)                                                             \
    HEDDLE_VECTOR4(name##4_32a, T, 32)
// clang-format on

HEDDLE_VECTORS(char, signed char);
HEDDLE_VECTORS(uchar, unsigned char);
HEDDLE_VECTORS(short, short);
HEDDLE_VECTORS(ushort, unsigned short);
HEDDLE_VECTORS(int, int);
HEDDLE_VECTORS(uint, unsigned);
HEDDLE_VECTORS(float, float);
HEDDLE_WIDE_VECTORS(long, long);
HEDDLE_WIDE_VECTORS(ulong, unsigned long);
HEDDLE_WIDE_VECTORS(longlong, long long);
HEDDLE_WIDE_VECTORS(ulonglong, unsigned long long);
HEDDLE_WIDE_VECTORS(double, double);

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 value) : x(value.x), y(value.y), z(value.z) {}
    constexpr operator uint3() const {
        return {x, y, z};
    }
};
