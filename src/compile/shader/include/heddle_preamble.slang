// Comes before every shader, and mends intrinsics that Slang's CUDA target lacks or gets wrong.

// Slang's own leave out the fence that other groups need to see this group's writes.
[ForceInline] void DeviceMemoryBarrierWithGroupSync() {
    DeviceMemoryBarrier();
    GroupMemoryBarrierWithGroupSync();
}
[ForceInline] void AllMemoryBarrierWithGroupSync() { DeviceMemoryBarrierWithGroupSync(); }

// HLSL gives the exponent as a float.
float frexp(float x, out float exponent) {
    int whole;
    float mantissa = frexp(x, whole);
    exponent = float(whole);
    return mantissa;
}
vector<float, N> frexp<let N : int>(vector<float, N> x, out vector<float, N> exponent) {
    vector<int, N> whole;
    vector<float, N> mantissa = frexp(x, whole);
    exponent = vector<float, N>(whole);
    return mantissa;
}

// HLSL fills a matrix from any run of vectors and scalars. These are the usual ones.
extension float3x4 {
    __init(float3 a, float x, float3 b, float y, float3 c, float z) {
        this = float3x4(float4(a, x), float4(b, y), float4(c, z));
    }
}
extension float4x4 {
    __init(float3 a, float x, float3 b, float y, float3 c, float z, float3 d, float w) {
        this = float4x4(float4(a, x), float4(b, y), float4(c, z), float4(d, w));
    }
    __init(float3 a, float x, float3 b, float y, float3 c, float z, float4 d) {
        this = float4x4(float4(a, x), float4(b, y), float4(c, z), d);
    }
}

// HLSL lets an atomic on an int give the old value as a uint.
#define HEDDLE_INTO_UINT(name)                                                                     \
    [ForceInline] void name(__ref int target, int value, out uint original) {                      \
        int old;                                                                                   \
        name(target, value, old);                                                                  \
        original = uint(old);                                                                      \
    }
HEDDLE_INTO_UINT(InterlockedAdd)
HEDDLE_INTO_UINT(InterlockedMin)
HEDDLE_INTO_UINT(InterlockedMax)
HEDDLE_INTO_UINT(InterlockedExchange)
#undef HEDDLE_INTO_UINT
