// Comes before every HLSL source, and gives it the defaults of Microsoft's compiler.

// These name a least precision, and have 32 bits. The types with exactly 16 are float16_t, int16_t
// and uint16_t.
#define half float
#define half2 float2
#define half3 float3
#define half4 float4
#define half2x2 float2x2
#define half2x3 float2x3
#define half2x4 float2x4
#define half3x2 float3x2
#define half3x3 float3x3
#define half3x4 float3x4
#define half4x2 float4x2
#define half4x3 float4x3
#define half4x4 float4x4
#define min16float float
#define min16float2 float2
#define min16float3 float3
#define min16float4 float4
#define min16float2x2 float2x2
#define min16float2x3 float2x3
#define min16float2x4 float2x4
#define min16float3x2 float3x2
#define min16float3x3 float3x3
#define min16float3x4 float3x4
#define min16float4x2 float4x2
#define min16float4x3 float4x3
#define min16float4x4 float4x4
#define min16int int
#define min16int2 int2
#define min16int3 int3
#define min16int4 int4
#define min16int2x2 int2x2
#define min16int2x3 int2x3
#define min16int2x4 int2x4
#define min16int3x2 int3x2
#define min16int3x3 int3x3
#define min16int3x4 int3x4
#define min16int4x2 int4x2
#define min16int4x3 int4x3
#define min16int4x4 int4x4
#define min16uint uint
#define min16uint2 uint2
#define min16uint3 uint3
#define min16uint4 uint4
#define min16uint2x2 uint2x2
#define min16uint2x3 uint2x3
#define min16uint2x4 uint2x4
#define min16uint3x2 uint3x2
#define min16uint3x3 uint3x3
#define min16uint3x4 uint3x4
#define min16uint4x2 uint4x2
#define min16uint4x3 uint4x3
#define min16uint4x4 uint4x4
#define min10float float
#define min12int int
#define dword uint

// Slang gives one answer for the whole vector.
vector<bool, N> WaveActiveAllEqual<T : __BuiltinType, let N : int>(vector<T, N> value) {
    vector<bool, N> result;
    for (int lane = 0; lane < N; lane++) {
        result[lane] = WaveActiveAllEqual(value[lane]);
    }
    return result;
}

// The CUDA target has no offsets in texels.
extension<T : ITexelElement> Texture2D<T> {
    T Load(int3 place, int2 offset) { return Load(place + int3(offset, 0)); }
}
extension<T : ITexelElement> Texture2DArray<T> {
    T Load(int4 place, int2 offset) { return Load(place + int4(offset, 0, 0)); }
}

// What the stand-ins for a template take. Nothing converts to an empty struct.
struct HeddleTemplate {};
struct HeddleOtherTemplate {};

// Around what is cast to a struct. A number becomes what no struct can be made from.
struct HeddleNumberAsStruct {};
T heddle_not_a_number<T>(T value) { return value; }
#define HEDDLE_NOT_AS_STRUCT(Type)                                                                 \
    HeddleNumberAsStruct heddle_not_a_number(Type value) { return {}; }                            \
    HeddleNumberAsStruct heddle_not_a_number(Type##2 value) { return {}; }                         \
    HeddleNumberAsStruct heddle_not_a_number(Type##3 value) { return {}; }                         \
    HeddleNumberAsStruct heddle_not_a_number(Type##4 value) { return {}; }
HEDDLE_NOT_AS_STRUCT(float)
HEDDLE_NOT_AS_STRUCT(int)
HEDDLE_NOT_AS_STRUCT(uint)
#undef HEDDLE_NOT_AS_STRUCT
