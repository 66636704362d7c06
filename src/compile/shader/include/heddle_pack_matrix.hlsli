// From a #pragma pack_matrix on, each matrix type has the layout that HEDDLE_MATRIX_ORDER names.
#pragma once

typealias HeddleRowMajor<T = float, let R : int = 4, let C : int = 4> = matrix<T, R, C, 1>;
typealias HeddleColumnMajor<T = float, let R : int = 4, let C : int = 4> = matrix<T, R, C, 2>;

#define matrix HEDDLE_MATRIX_ORDER
#define float2x2 matrix<float, 2, 2>
#define float2x3 matrix<float, 2, 3>
#define float2x4 matrix<float, 2, 4>
#define float3x2 matrix<float, 3, 2>
#define float3x3 matrix<float, 3, 3>
#define float3x4 matrix<float, 3, 4>
#define float4x2 matrix<float, 4, 2>
#define float4x3 matrix<float, 4, 3>
#define float4x4 matrix<float, 4, 4>
#define double2x2 matrix<double, 2, 2>
#define double2x3 matrix<double, 2, 3>
#define double2x4 matrix<double, 2, 4>
#define double3x2 matrix<double, 3, 2>
#define double3x3 matrix<double, 3, 3>
#define double3x4 matrix<double, 3, 4>
#define double4x2 matrix<double, 4, 2>
#define double4x3 matrix<double, 4, 3>
#define double4x4 matrix<double, 4, 4>
#define int2x2 matrix<int, 2, 2>
#define int2x3 matrix<int, 2, 3>
#define int2x4 matrix<int, 2, 4>
#define int3x2 matrix<int, 3, 2>
#define int3x3 matrix<int, 3, 3>
#define int3x4 matrix<int, 3, 4>
#define int4x2 matrix<int, 4, 2>
#define int4x3 matrix<int, 4, 3>
#define int4x4 matrix<int, 4, 4>
#define uint2x2 matrix<uint, 2, 2>
#define uint2x3 matrix<uint, 2, 3>
#define uint2x4 matrix<uint, 2, 4>
#define uint3x2 matrix<uint, 3, 2>
#define uint3x3 matrix<uint, 3, 3>
#define uint3x4 matrix<uint, 3, 4>
#define uint4x2 matrix<uint, 4, 2>
#define uint4x3 matrix<uint, 4, 3>
#define uint4x4 matrix<uint, 4, 4>
