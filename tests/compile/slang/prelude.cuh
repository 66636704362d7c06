// Just enough of a Slang prelude for mirror.slang, written on Heddle's own CUDA prelude.
#pragma once

typedef unsigned int uint;
typedef cudaTextureObject_t CUtexObject;
typedef cudaSurfaceObject_t CUsurfObject;
#define SLANG_CUDA_BOUNDARY_MODE cudaBoundaryModeZero
#define F32_sqrt sqrtf

template <class T, int size> struct FixedArray {
    T items[size];
    __device__ T &operator[](uint index) {
        return items[index];
    }
};

__device__ inline uint3 operator*(uint3 left, dim3 right) {
    return make_uint3(left.x * right.x, left.y * right.y, left.z * right.z);
}

__device__ inline uint3 operator+(uint3 left, uint3 right) {
    return make_uint3(left.x + right.x, left.y + right.y, left.z + right.z);
}

template <class T> __device__ T tex2Dfetch_int(CUtexObject texture, int x, int y, int) {
    return tex2D<T>(texture, x, y);
}
