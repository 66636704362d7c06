"""The include files that shaders for CRESSim-Neo expect. One shader tries all that they define."""

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, product, variable, write_scene

FILES = [
    "structured_buffer_compat.hlsli",
    "physics/rigid/physics_rigid_types.hlsli",
    "physics/rigid/physics_rigid_broad_phase_types.hlsli",
    "physics/particle/physics_particle_types.hlsli",
    "physics/core/physics_math.hlsli",
    "physics/core/physics_base.hlsli",
]
SPELLINGS = {
    "whole": lambda file: f'"{file}"',
    "prefixed": lambda file: f'"include/{file}"',
    "bare": lambda file: f'"{file.split("/")[-1]}"',
    "angled": lambda file: f"<{file}>",
}

# Each struct's bytes, and its fields in order. "pad" is a count of uints with no meaning.
HEAD = "uint bodyA bodyB enabled driveMode; float4 localAnchorA localAnchorB"
TAIL = "projectionRow0 projectionRow1 projectionRow2 limitParams driveTargetParams driveServoParams"
STRUCTS = {
    "ColliderBroadPhaseData": (
        32,
        "uint ownerBody shapeType environmentIndex collisionLayer collisionMask enabledFlag; pad 2",
    ),
    "ColliderGeometryData": (48, "float4 shapeParams localPosition localOrientation"),
    "BallJoint": (48, "uint bodyA bodyB enabled; pad 1; float4 localAnchorA localAnchorB"),
    "SphericalJoint": (
        144,
        f"{HEAD} localRotationA localRotationB limitParams0 limitParams1 driveTargetOrientation"
        " driveParams",
    ),
    "HingeJoint": (192, f"{HEAD} localAxisA0 localAxisA1 localAxisB1 {TAIL}"),
    "SliderJoint": (192, f"{HEAD} localAxisA0 localAxisA1 localAxisA2 {TAIL}"),
    "HingeJointRuntimeState": (16, "float4 angleState"),
    "SliderJointRuntimeState": (16, "float4 state"),
    "RigidParticleAttachmentConstraint": (
        32,
        "uint particleIndex rigidBodyIndex; float compliance; uint enabled; float4 localAnchor",
    ),
    "StrandRigidAttachmentConstraint": (
        64,
        "uint segmentIndex rigidBodyIndex; float segmentT translationCompliance rotationCompliance;"
        " uint enabled; pad 2; float4 localAnchor localRotation",
    ),
    "RigidDistanceConstraint": (
        56,
        "uint rigidBodyIndexA rigidBodyIndexB; float restDistance compliance; uint enabled; pad 1;"
        " float4 localAnchorA localAnchorB",
    ),
    "RoutedCableConstraint": (
        32,
        "uint routePointStart routePointCount; float targetLength compliance;"
        " uint tensionOnly enabled; pad 2",
    ),
    "RoutedCableRoutePoint": (32, "uint rigidBodyIndex; pad 3; float4 localGuideOffset"),
    "RoutedCableDebugSegment": (16, "uint routePointIndexA routePointIndexB envIndex cableIndex"),
    "FluidMaterial": (
        48,
        "float restDensity invRestDensity smoothingRadius densityConstraintScaleDerived"
        " viscosityDerived cohesionDerived cohesion1 cohesion2 surfaceTensionDerived"
        " vorticityConfinementDerived gravityScale cflRadius",
    ),
    "SoftEdge": (32, "uint particleA particleB; float restLength compliance; uint enabled; pad 3"),
    "SoftBend": (32, "uint particle0 particle1 particle2; float restAngle compliance; pad 3"),
    "SoftTet": (32, "uint4 particleIndices; float restVolume compliance; pad 2"),
    "BodyAabb": (32, "float4 minBounds maxBounds"),
    "StrandSegment": (
        32,
        "uint particleA particleB; float restLength stretchShearCompliance; float4 restOrientation",
    ),
    "StrandJoint": (
        32,
        "uint segmentA segmentB; float bendCompliance twistCompliance;"
        " float4 restRelativeOrientation",
    ),
    "StrandDistanceConstraint": (
        16,
        "uint particleA particleB; float restLength distanceCompliance",
    ),
    "StrandSegmentState": (16, "float4 orientation"),
    "SoftConstraintRange": (16, "uint start count; pad 2"),
    "StrandIncidentJoint": (16, "uint jointIndex slot; pad 2"),
    "SuturingPair": (
        64,
        "uint suturingGroupId softBodyIndex strandParticleStart strandParticleCount"
        " tipParticleIndex softTetStart softTetCount pathStart pathCount nodeStart nodeCount"
        " activePathIndex environmentIndex; float pathNodeSpacing; pad 2",
    ),
    "SuturingInsertionStateStorage": (
        48,
        "uint state softBodyIndex tetIndex pathIndex nearestNodeIndex closestSegmentTBits; pad 2;"
        " float4 barycentrics",
    ),
    "SuturingPathHeader": (
        32,
        "uint suturingGroupId softBodyIndex nodeStart nodeCount flags; pad 3",
    ),
    "SuturingPathNode": (
        48,
        "uint softBodyIndex tetIndex; float4 barycentrics tangentArcLength; pad 2",
    ),
}
CONSTANTS = {
    "kInvalidIndex": 0xFFFFFFFF,
    "asuint(kEpsilon)": int(np.float32(1e-6).view(np.uint32)),
    "kRigidBodyTypeStatic": 0,
    "kRigidBodyTypeKinematic": 1,
    "kRigidBodyTypeDynamic": 2,
    "kColliderSphere": 0,
    "kColliderBox": 1,
    "kColliderCapsule": 2,
    "kKinematicTargetEnabled": 1,
    "kRigidJointDriveModeNone": 0,
    "kRigidJointDriveModeTargetPosition": 1,
    "kRigidJointDriveModeTargetVelocity": 2,
    "kRigidJointDriveModeTargetOrientation": 3,
}
CASES, DT = 32, 0.25

SHADER = """
struct Case { float4 a, b, v; };
struct Answers { float4 unit, normal, conjugate, product, turned, unturned, turn, moved, spin; };
CRESSIM_STRUCTURED_BUFFER(Case, cases) : register(t0);
CRESSIM_RW_STRUCTURED_BUFFER(Answers, answers);
CRESSIM_RW_STRUCTURED_BUFFER(uint, constants);
CRESSIM_RW_STRUCTURED_BUFFER(float, fields);
CRESSIM_GLOBALLYCOHERENT_RW_STRUCTURED_BUFFER(uint, counters);
DECLARATIONS

[numthreads(32, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    float4 a = CRESSIM_SB_LOAD(cases, thread.x).a, b = CRESSIM_SB_LOAD(cases, thread.x).b;
    float3 v = CRESSIM_SB_LOAD(cases, thread.x).v.xyz;
    Answers found;
    found.unit = float4(SafeNormalize(v, float3(7, 8, 9)), 0);
    found.normal = QuaternionNormalize(float4(v, v.x));
    found.conjugate = QuaternionConjugate(a);
    found.product = QuaternionMul(a, b);
    found.turned = float4(QuaternionRotate(a, v), 0);
    found.unturned = float4(QuaternionInverseRotate(a, v), 0);
    found.turn = QuaternionFromRotationVector(v);
    found.moved = IntegrateOrientation(a, v, 0.25);
    found.spin = AngularVelocityFromQuaternionDelta(a, b, 0).xyzx;
    CRESSIM_SB_STORE(answers, thread.x, found);
    CRESSIM_SB_REF(answers, thread.x).spin.xyz += AngularVelocityFromQuaternionDelta(a, b, 0.25);
    InterlockedAdd(CRESSIM_SB_REF(counters, 1 - 1), thread.x);
    if (thread.x != 0) return;

    CRESSIM_SB_REF(counters, 1) = 2 * CRESSIM_SB_STORE(counters, 1 + 1, 3 + 4);
    uint count, stride;
    READS
}
"""


def words_of(struct):
    """For each word of the struct, how to read it and its type; or None, for padding."""
    words = []
    for kind, *names in map(str.split, STRUCTS[struct][1].split(";")):
        if kind == "pad":
            words += [None] * int(names[0])
        else:
            lanes = [".x", ".y", ".z", ".w"] if kind.endswith("4") else [""]
            words += [(name + lane, kind.rstrip("4")) for name in names for lane in lanes]
    assert 4 * len(words) == STRUCTS[struct][0]
    return words


def two_elements(struct):
    """The words count from 1, each in its field's type."""
    kinds = [word and word[1] for word in words_of(struct)] * 2
    counts = np.arange(1, len(kinds) + 1, dtype=np.uint32)
    return np.where(np.equal(kinds, "float"), counts.astype(np.float32).view(np.uint32), counts)


def shader(spellings):
    """Row `i` of `fields` gets the second element of struct `i`, and its stride last."""
    reads = [f"constants[{index}] = {name};" for index, name in enumerate(CONSTANTS)]
    for row, struct in enumerate(STRUCTS):
        reads += [f"g_{struct}.GetDimensions(count, stride); fields[{64 * row + 63}] = stride;"]
        reads += [
            f"fields[{64 * row + column}] = float(g_{struct}[1].{word[0]});"
            for column, word in enumerate(words_of(struct))
            if word
        ]
    declarations = [f"CRESSIM_STRUCTURED_BUFFER(Gpu{name}, g_{name});" for name in STRUCTS]
    includes = [f"#include {SPELLINGS[name](file)}" for name in spellings for file in FILES]
    body = SHADER.replace("DECLARATIONS", "\n".join(declarations))
    return "\n".join(includes) + body.replace("READS", "\n".join(reads))


def make_cases():
    """[CASES, 3, 4]: two unit quaternions and a vector."""
    cases = np.random.default_rng(0).normal(size=(CASES, 3, 4))
    cases[0, 2], cases[1, 2], cases[2, 2] = 0, 1e-8, 1e-4
    cases[0, 1], cases[1, 1], cases[2, 1] = cases[0, 0], -cases[1, 0], cases[2, 0] + 1e-3
    cases[:, :2] /= np.linalg.norm(cases[:, :2], axis=2, keepdims=True)
    return cases.astype(np.float32)


@pytest.fixture(
    scope="module",
    params=["hlsl prefixed whole bare angled", "slang bare prefixed whole angled"],
)
def results(request, device, tmp_path_factory):
    """The shader's outputs, by name, for a language and some ways to spell the includes."""
    language, *spellings = request.param.split()
    scene = write_scene(tmp_path_factory.mktemp("scene"), product("P", [COLOR], variable(COLOR)))
    arrays = {
        "cases": make_cases().reshape(CASES, 12),
        "answers": np.zeros((CASES, 36), np.float32),
        "constants": np.full(len(CONSTANTS), 99, np.uint32),
        "fields": np.zeros((len(STRUCTS), 64), np.float32),
        "counters": np.zeros(3, np.uint32),
    } | {f"g_{struct}": two_elements(struct) for struct in STRUCTS}
    with heddle.Runtime(scene, device=device, strict=True) as sim:
        buffers = {name: sim.buffer(name, data.shape, data.dtype) for name, data in arrays.items()}
        for name, buffer in buffers.items():
            buffer.write(arrays[name])
        sim.add_pass(shader(spellings), language=language, bindings=buffers).run()
        return {name: buffer.numpy() for name, buffer in buffers.items()}


def test_each_struct_has_its_stride_and_fields(results):
    for struct, row in zip(STRUCTS, results["fields"].tolist(), strict=True):
        words = words_of(struct)
        expected = [len(words) + index + 1 if word else 0 for index, word in enumerate(words)]
        assert (row[: len(words)], row[63]) == (expected, STRUCTS[struct][0]), struct


def test_each_constant_has_its_value(results):
    assert dict(zip(CONSTANTS, results["constants"].tolist(), strict=True)) == CONSTANTS


def test_the_macros_give_places_and_expressions(results):
    assert results["counters"].tolist() == [sum(range(CASES)), 14, 7]


def cross_matrix(v):
    return np.cross(np.eye(3), v)


def matrix_of(q):
    """Also checks the length, since only a unit quaternion gives a rotation."""
    v, w = q[:3].astype(float), float(q[3])
    return (w * w - v @ v) * np.eye(3) + 2 * np.outer(v, v) + 2 * w * cross_matrix(v)


def exponential(v):
    """The rotation about `v` by its length, as a limit of many small ones."""
    return np.linalg.matrix_power(np.eye(3) + cross_matrix(v.astype(float)) / 2**26, 2**26)


def test_the_functions_agree_with_rotation_matrices(results):
    def near(expected):
        return pytest.approx(np.array(expected), abs=1e-5)

    for (a, b, v), found in zip(make_cases(), results["answers"].reshape(-1, 9, 4), strict=True):
        unit, normal, conjugate, product, turned, unturned, turn, moved, spin = found
        v, loose, is_tiny = v[:3], v[[0, 1, 2, 0]], abs(v).max() < 1e-6
        assert unit[:3] == near([7, 8, 9] if is_tiny else v / np.linalg.norm(v))
        assert normal == near([0, 0, 0, 1] if is_tiny else loose / np.linalg.norm(loose))
        assert conjugate == near(a * [-1, -1, -1, 1])
        assert matrix_of(product) == near(matrix_of(a) @ matrix_of(b))
        assert product[3] == near(a[3] * b[3] - a[:3] @ b[:3])
        assert turned[:3] == near(matrix_of(a) @ v)
        assert unturned[:3] == near(matrix_of(a).T @ v)
        assert matrix_of(turn) == near(exponential(v))
        assert matrix_of(moved) == near(exponential(v * DT) @ matrix_of(a))
        assert exponential(spin[:3] * DT) @ matrix_of(a) == near(matrix_of(b))
        assert np.linalg.norm(spin[:3]) * DT <= np.pi and spin[3] == 0
