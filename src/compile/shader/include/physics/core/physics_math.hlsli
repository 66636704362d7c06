// Vectors and rotations, under CRESSim-Neo's names. Quaternions are x, y, z, w, angles are radians,
// and angular velocities are in the world's axes.
#ifndef HEDDLE_PHYSICS_MATH_HLSLI
#define HEDDLE_PHYSICS_MATH_HLSLI

#include "physics/core/physics_base.hlsli"

// `fallback` if `v` is no longer than kEpsilon.
float3 SafeNormalize(float3 v, float3 fallback)
{
    float size = length(v);
    if (size > kEpsilon) return v / size;
    return fallback;
}

// The identity if `q` is no longer than kEpsilon.
float4 QuaternionNormalize(float4 q)
{
    float size = length(q);
    if (size > kEpsilon) return q / size;
    return float4(0.0f, 0.0f, 0.0f, 1.0f);
}

float4 QuaternionConjugate(float4 q)
{
    return float4(-q.xyz, q.w);
}

// Turns by `b`, and then by `a`.
float4 QuaternionMul(float4 a, float4 b)
{
    return float4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// `q` has length 1.
float3 QuaternionRotate(float4 q, float3 v)
{
    float3 twice = 2.0f * cross(q.xyz, v);
    return v + q.w * twice + cross(q.xyz, twice);
}

float3 QuaternionInverseRotate(float4 q, float3 v)
{
    return QuaternionRotate(QuaternionConjugate(q), v);
}

// Turns about `v`, by its length.
float4 QuaternionFromRotationVector(float3 v)
{
    float angle = length(v);
    if (angle <= kEpsilon) return float4(0.5f * v, 1.0f);
    return float4(v * (sin(0.5f * angle) / angle), cos(0.5f * angle));
}

// Where `q` is after turning at `omega` for `dt` seconds.
float4 IntegrateOrientation(float4 q, float3 omega, float dt)
{
    return QuaternionNormalize(QuaternionMul(QuaternionFromRotationVector(omega * dt), q));
}

// The angular velocity that turns `previous` into `current` in `dt` seconds, the short way round.
// Zero if no time passes.
float3 AngularVelocityFromQuaternionDelta(float4 previous, float4 current, float dt)
{
    float4 turn = QuaternionMul(current, QuaternionConjugate(previous));
    if (turn.w < 0.0f) turn = -turn;
    float sine = length(turn.xyz); // of half the angle
    if (sine == 0.0f || dt == 0.0f) return float3(0.0f, 0.0f, 0.0f);
    return turn.xyz / sine * (2.0f * atan2(sine, turn.w) / dt);
}

#endif
