// The cartpole task, written as for CRESSim-Neo. A thread has one environment.
#include "structured_buffer_compat.hlsli"
#include "physics/rigid/physics_rigid_types.hlsli"

cbuffer TaskConstants
{
    uint envCount;
    uint maxAge;    // steps
    float maxSpeed; // m/s
    float maxTilt;  // radians, at the start
    float2 bounds;  // of the cart's position and the pole's angle
};

// Where an environment's bodies and joints are.
struct Slots
{
    uint cart, pole, slider, hinge;
};

struct Episode
{
    uint number, age;
};

CRESSIM_STRUCTURED_BUFFER(Slots, g_Slots);
CRESSIM_STRUCTURED_BUFFER(float, g_Actions);
CRESSIM_RW_STRUCTURED_BUFFER(float4, g_Observations);
CRESSIM_RW_STRUCTURED_BUFFER(float, g_Rewards);
CRESSIM_RW_STRUCTURED_BUFFER(uint, g_Done);
CRESSIM_RW_STRUCTURED_BUFFER(Episode, g_Episodes);

CRESSIM_RW_STRUCTURED_BUFFER(GpuSliderJoint, g_Sliders);
CRESSIM_STRUCTURED_BUFFER(GpuHingeJoint, g_Hinges);
CRESSIM_STRUCTURED_BUFFER(GpuSliderJointRuntimeState, g_SliderStates);
CRESSIM_STRUCTURED_BUFFER(GpuHingeJointRuntimeState, g_HingeStates);
CRESSIM_RW_STRUCTURED_BUFFER(float4, g_Positions);
CRESSIM_RW_STRUCTURED_BUFFER(float4, g_Orientations);
CRESSIM_RW_STRUCTURED_BUFFER(float4, g_LinearVelocities);
CRESSIM_RW_STRUCTURED_BUFFER(float4, g_AngularVelocities);

// The cart's position and the pole's angle, then their velocities.
float4 State(uint env)
{
    float4 cart = g_SliderStates[g_Slots[env].slider].state;
    float4 pole = g_HingeStates[g_Slots[env].hinge].angleState;
    return float4(cart.x, pole.x, cart.y, pole.z);
}

// PCG's permutation.
uint Hash(uint bits)
{
    bits = bits * 747796405u + 2891336453u;
    bits = ((bits >> ((bits >> 28) + 4)) ^ bits) * 277803737u;
    return (bits >> 22) ^ bits;
}

void PlaceAtRest(uint body, float3 position, float4 orientation)
{
    g_Positions[body].xyz = position; // w is the inverse mass
    g_Orientations[body] = orientation;
    g_LinearVelocities[body] = 0;
    g_AngularVelocities[body] = 0;
}

[numthreads(64, 1, 1)]
void Act(uint env : SV_DispatchThreadID)
{
    if (env >= envCount) return;
    uint slider = g_Slots[env].slider;
    g_Sliders[slider].driveMode = kRigidJointDriveModeTargetVelocity;
    g_Sliders[slider].driveTargetParams.z = maxSpeed * clamp(g_Actions[env], -1, 1);
}

[numthreads(64, 1, 1)]
void Reward(uint env : SV_DispatchThreadID)
{
    if (env >= envCount) return;
    float4 state = State(env);
    bool hasFailed = any(abs(state.xy) > bounds);
    uint age = ++g_Episodes[env].age;
    g_Rewards[env] = hasFailed ? 0 : cos(state.y);
    g_Done[env] = hasFailed || age >= maxAge ? 1 : 0;
}

// Where g_Done is set, centres the cart and tilts the pole at random.
[numthreads(64, 1, 1)]
void Reset(uint env : SV_DispatchThreadID)
{
    if (env >= envCount || g_Done[env] == 0) return;
    g_Episodes[env].age = 0;
    uint number = ++g_Episodes[env].number;
    float tilt = maxTilt * (float(Hash(Hash(env) + number) >> 8) / (1 << 23) - 1);

    Slots slots = g_Slots[env];
    GpuHingeJoint hinge = g_Hinges[slots.hinge];
    float4 turn = QuaternionFromRotationVector(float3(0, tilt, 0));
    float3 cart = float3(0, g_Positions[slots.cart].yz);
    float3 pole = cart + hinge.localAnchorA.xyz - QuaternionRotate(turn, hinge.localAnchorB.xyz);
    PlaceAtRest(slots.cart, cart, float4(0, 0, 0, 1));
    PlaceAtRest(slots.pole, pole, turn);
}

[numthreads(64, 1, 1)]
void Observe(uint env : SV_DispatchThreadID)
{
    if (env < envCount) g_Observations[env] = State(env);
}
