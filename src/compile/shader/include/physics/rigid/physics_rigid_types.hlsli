// The elements of the `collider.*`, `joint.*` and `constraint.*` keys, under CRESSim-Neo's names.
// They are tightly packed, so a float4 need not start at a multiple of 16 bytes.
#ifndef HEDDLE_PHYSICS_RIGID_TYPES_HLSLI
#define HEDDLE_PHYSICS_RIGID_TYPES_HLSLI

#include "physics/core/physics_math.hlsli"

// rigid.body_types
static const uint kRigidBodyTypeStatic = 0u;
static const uint kRigidBodyTypeKinematic = 1u;
static const uint kRigidBodyTypeDynamic = 2u;

// collider.shape_types
static const uint kColliderSphere = 0u;
static const uint kColliderBox = 1u;
static const uint kColliderCapsule = 2u;

// A bit of rigid.kinematic_target_flags
static const uint kKinematicTargetEnabled = 1u;

// A joint's driveMode
static const uint kRigidJointDriveModeNone = 0u;
static const uint kRigidJointDriveModeTargetPosition = 1u;
static const uint kRigidJointDriveModeTargetVelocity = 2u;
static const uint kRigidJointDriveModeTargetOrientation = 3u;

// collider.geometry: 48 bytes
struct GpuColliderGeometryData
{
    float4 shapeParams; // a sphere's radius; a box's half extents; a capsule's radius, half height
    float4 localPosition, localOrientation;
};

// 32 bytes
struct GpuBodyAabb
{
    float4 minBounds, maxBounds;
};

// joint.ball: 48 bytes
struct GpuBallJoint
{
    uint bodyA, bodyB, enabled, reserved0;
    float4 localAnchorA, localAnchorB;
};

// joint.spherical: 144 bytes
struct GpuSphericalJoint
{
    uint bodyA, bodyB, enabled, driveMode;
    float4 localAnchorA, localAnchorB;
    float4 localRotationA, localRotationB;
    float4 limitParams0; // on, swing about Y, swing about Z, compliance
    float4 limitParams1; // least twist, most twist, swing compliance, twist compliance
    float4 driveTargetOrientation;
    float4 driveParams; // compliance
};

// joint.hinge: 192 bytes
struct GpuHingeJoint
{
    uint bodyA, bodyB, enabled, driveMode;
    float4 localAnchorA, localAnchorB;
    float4 localAxisA0, localAxisA1, localAxisB1;
    float4 projectionRow0, projectionRow1, projectionRow2;
    float4 limitParams;       // on, least, most, compliance
    float4 driveTargetParams; // angle, velocity, compliance
    float4 driveServoParams;  // damping, greatest velocity
};

// joint.slider: 192 bytes
struct GpuSliderJoint
{
    uint bodyA, bodyB, enabled, driveMode;
    float4 localAnchorA, localAnchorB;
    float4 localAxisA0, localAxisA1, localAxisA2;
    float4 projectionRow0, projectionRow1, projectionRow2;
    float4 limitParams;       // on, least, most, compliance
    float4 driveTargetParams; // position, rest offset, velocity, compliance
    float4 driveServoParams;  // damping, greatest velocity
};

// joint.hinge_runtime: 16 bytes
struct GpuHingeJointRuntimeState
{
    float4 angleState; // wrapped angle, unwrapped angle, velocity of B relative to A, initialised
};

// joint.slider_runtime: 16 bytes
struct GpuSliderJointRuntimeState
{
    float4 state; // position, velocity
};

// constraint.rigid_distance_constraints: 56 bytes
struct GpuRigidDistanceConstraint
{
    uint rigidBodyIndexA, rigidBodyIndexB;
    float restDistance, compliance;
    uint enabled, reserved0;
    float4 localAnchorA, localAnchorB;
};

// 32 bytes
struct GpuRigidParticleAttachmentConstraint
{
    uint particleIndex, rigidBodyIndex;
    float compliance;
    uint enabled;
    float4 localAnchor;
};

// 64 bytes
struct GpuStrandRigidAttachmentConstraint
{
    uint segmentIndex, rigidBodyIndex;
    float segmentT, translationCompliance, rotationCompliance;
    uint enabled, reserved0, reserved1;
    float4 localAnchor, localRotation;
};

// 32 bytes
struct GpuRoutedCableConstraint
{
    uint routePointStart, routePointCount;
    float targetLength, compliance;
    uint tensionOnly, enabled, reserved0, reserved1;
};

// 32 bytes
struct GpuRoutedCableRoutePoint
{
    uint rigidBodyIndex, reserved0, reserved1, reserved2;
    float4 localGuideOffset;
};

// 16 bytes
struct GpuRoutedCableDebugSegment
{
    uint routePointIndexA, routePointIndexB, envIndex, cableIndex;
};

#endif
