// The element of `collider.broad_phase`, under CRESSim-Neo's names.
#ifndef HEDDLE_PHYSICS_RIGID_BROAD_PHASE_TYPES_HLSLI
#define HEDDLE_PHYSICS_RIGID_BROAD_PHASE_TYPES_HLSLI

// 32 bytes
struct GpuColliderBroadPhaseData
{
    uint ownerBody, shapeType, environmentIndex;
    uint collisionLayer, collisionMask, enabledFlag;
    uint reserved0, reserved1;
};

#endif
