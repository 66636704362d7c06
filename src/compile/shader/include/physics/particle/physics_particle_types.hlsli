// CRESSim-Neo's structs for fluids, soft bodies, strands and sutures. No key holds them, but a
// buffer of the user's can. They are tightly packed.
#ifndef HEDDLE_PHYSICS_PARTICLE_TYPES_HLSLI
#define HEDDLE_PHYSICS_PARTICLE_TYPES_HLSLI

// 48 bytes
struct GpuFluidMaterial
{
    float restDensity, invRestDensity, smoothingRadius, densityConstraintScaleDerived;
    float viscosityDerived, cohesionDerived, cohesion1, cohesion2;
    float surfaceTensionDerived, vorticityConfinementDerived, gravityScale, cflRadius;
};

// 32 bytes
struct GpuSoftEdge
{
    uint particleA, particleB;
    float restLength, compliance;
    uint enabled, reserved0, reserved1, reserved2;
};

// 32 bytes
struct GpuSoftBend
{
    uint particle0, particle1, particle2;
    float restAngle, compliance;
    uint reserved0, reserved1, reserved2;
};

// 32 bytes
struct GpuSoftTet
{
    uint4 particleIndices;
    float restVolume, compliance;
    uint reserved0, reserved1;
};

// 16 bytes
struct GpuSoftConstraintRange
{
    uint start, count, reserved0, reserved1;
};

// 32 bytes
struct GpuStrandSegment
{
    uint particleA, particleB;
    float restLength, stretchShearCompliance;
    float4 restOrientation;
};

// 32 bytes
struct GpuStrandJoint
{
    uint segmentA, segmentB;
    float bendCompliance, twistCompliance;
    float4 restRelativeOrientation;
};

// 16 bytes
struct GpuStrandDistanceConstraint
{
    uint particleA, particleB;
    float restLength, distanceCompliance;
};

// 16 bytes
struct GpuStrandSegmentState
{
    float4 orientation;
};

// 16 bytes
struct GpuStrandIncidentJoint
{
    uint jointIndex, slot, reserved0, reserved1;
};

// 64 bytes
struct GpuSuturingPair
{
    uint suturingGroupId, softBodyIndex;
    uint strandParticleStart, strandParticleCount, tipParticleIndex;
    uint softTetStart, softTetCount;
    uint pathStart, pathCount;
    uint nodeStart, nodeCount;
    uint activePathIndex, environmentIndex;
    float pathNodeSpacing;
    uint reserved0, reserved1;
};

// 48 bytes
struct GpuSuturingInsertionStateStorage
{
    uint state; // 1 inside
    uint softBodyIndex, tetIndex, pathIndex, nearestNodeIndex, closestSegmentTBits;
    uint reserved0, reserved1;
    float4 barycentrics;
};

// 32 bytes
struct GpuSuturingPathHeader
{
    uint suturingGroupId, softBodyIndex, nodeStart, nodeCount, flags;
    uint reserved0, reserved1, reserved2;
};

// 48 bytes
struct GpuSuturingPathNode
{
    uint softBodyIndex, tetIndex;
    float4 barycentrics, tangentArcLength;
    uint reserved0, reserved1;
};

#endif
