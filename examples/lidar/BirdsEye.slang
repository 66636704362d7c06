// The same two nodes in Slang.
struct Map {
    float4x4 modelToAppTransform; // differs between environments
    uint maxPoints;
    int side;
    float cellSize;
    float lowest;
};

ParameterBlock<Map> map;
StructuredBuffer<int> counts;
StructuredBuffer<float> coordinates;
Buffer<uint> flags; // a typed buffer widens the bytes
RWStructuredBuffer<uint> cells;

[shader("compute")]
[numthreads(256, 1, 1)]
void scatter(uint3 thread: SV_DispatchThreadID) {
    const uint valid = 0x40;
    uint point = thread.x;
    if (point >= uint(counts[0]) || (flags[point] & valid) == 0) {
        return;
    }
    float4 measured = float4(coordinates[point], coordinates[map.maxPoints + point],
                             coordinates[2 * map.maxPoints + point], 0);
    float3 offset = mul(map.modelToAppTransform, measured).xyz;
    float2 cell = floor(0.5 * map.side + float2(offset.x, -offset.y) / map.cellSize);
    float height = max(map.modelToAppTransform[2].w + offset.z - map.lowest, 0.0);
    if (all(cell >= 0) && all(cell < map.side)) {
        InterlockedMax(cells[int(cell.y) * map.side + int(cell.x)], uint(height * 1000) + 1);
    }
}

StructuredBuffer<uint> heights;
RWTexture2D<float4> picture;

[shader("compute")]
[numthreads(16, 16, 1)]
void paint(uint3 pixel: SV_DispatchThreadID, uniform float span) {
    uint side, rows;
    picture.GetDimensions(side, rows);
    if (pixel.x >= side || pixel.y >= rows) {
        return;
    }
    uint height = heights[pixel.y * side + pixel.x];
    float level = saturate(height / (1000 * span));
    picture[pixel.xy] = float4(height != 0 ? float3(level, 0.5 + level / 2, 1 - level) : 0, 1);
}
