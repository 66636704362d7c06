// Aims each kinematic body a little further on. A thread has one body of one environment.
#include "physics/rigid/physics_rigid_types.hlsli"

cbuffer Motion
{
    float3 direction;
    float dt;
};

StructuredBuffer<float> g_Speeds; // one for each body
StructuredBuffer<uint> g_BodyTypes;
StructuredBuffer<float4> g_Positions;
StructuredBuffer<float4> g_Orientations;
RWStructuredBuffer<float4> g_TargetPositions;
RWStructuredBuffer<float4> g_TargetOrientations;
RWStructuredBuffer<uint> g_TargetFlags;

[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID)
{
    uint body = thread.x, count, stride;
    g_Positions.GetDimensions(count, stride);
    if (body >= count || g_BodyTypes[body] != kRigidBodyTypeKinematic) return;

    g_TargetPositions[body] = float4(g_Positions[body].xyz + direction * g_Speeds[body] * dt, 0);
    g_TargetOrientations[body] = g_Orientations[body];
    g_TargetFlags[body] = kKinematicTargetEnabled;
}
