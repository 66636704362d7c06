"""Joints, trees, mimic joints and tendons."""

from math import inf

import numpy as np
import pytest
from physics_text import (
    DEGREE,
    ROOT,
    apply,
    body,
    floats,
    joint,
    names,
    placed,
    prim,
    rotation,
    targets,
)
from pytest import approx

KINEMATIC = "bool physics:kinematicEnabled = 1"


def bodies(letters):
    return "\n".join(body(letter) for letter in letters)


def hinges(*edges):
    """Each is two letters, with _ for the world."""
    return "\n".join(joint("Revolute", edge, *[end.strip("_") for end in edge]) for edge in edges)


def moving(read):
    return [index for index, axis in enumerate(read.axes) if axis.moves]


def outline(scene):
    """Each body in order, with the joint that it hangs from."""
    paths = [*names(scene.joints), ""]
    return " ".join(f"{read.path[1:]}:{paths[read.joint]}" for read in scene.bodies)


@pytest.mark.parametrize(
    ("kind", "instance", "index", "unit"),
    [("Revolute", "angular", 4, DEGREE), ("Prismatic", "linear", 1, 1)],
)
def test_one_axis_is_converted_to_radians(load, kind, instance, index, unit):
    schemas = (
        "PhysicsDriveAPI",
        "PhysicsJointStateAPI",
        "PhysxJointAxisAPI",
        "PhysxDrivePerformanceEnvelopeAPI",
    )
    (read,) = load(
        body("A"),
        joint(
            kind,
            "J",
            "",
            "A",
            "token physics:axis = 'Y'",
            floats("physics", lowerLimit=-30, upperLimit=3.4e38, breakForce=3.4e38),
            floats(
                f"drive:{instance}:physics",
                stiffness=2,
                damping=3,
                targetPosition=4,
                targetVelocity=5,
                maxForce=6,
            ),
            f"token drive:{instance}:physics:type = 'acceleration'",
            floats(f"state:{instance}:physics", position=7),
            floats(
                f"physxJointAxis:{instance}",
                armature=8,
                maxJointVelocity=9,
                staticFrictionEffort=11,
                dynamicFrictionEffort=10,
                viscousFrictionCoefficient=12,
            ),
            floats(
                f"physxDrivePerformanceEnvelope:{instance}",
                speedEffortGradient=13,
                maxActuatorVelocity=14,
                velocityDependentResistance=15,
            ),
            floats("physxJoint", armature=99),
            apis=["PhysxJointAPI", *[f"{schema}:{instance}" for schema in schemas]],
        ),
    ).joints
    assert moving(read) == [index]
    axis = read.axes[index]
    assert axis.limits == approx([-30 * unit, inf])
    assert (axis.drive, axis.stiffness, axis.damping, axis.max_force) == approx(
        (2, 2 / unit, 3 / unit, 6)
    )
    assert (axis.target_position, axis.target_velocity) == approx((4 * unit, 5 * unit))
    assert (axis.has_position, axis.has_velocity, axis.position) == approx((1, 0, 7 * unit))
    assert (axis.armature, axis.max_velocity, *axis.friction) == approx(
        (8, 9 * unit, 11, 10, 12 / unit)
    )
    assert axis.drive_model == approx([13 * unit, 14 * unit, 15 / unit])


def test_other_engines_words(load):
    mujoco, newton = load(
        bodies("AB"),
        joint(
            "Revolute",
            "J",
            "",
            "A",
            floats("mjc", armature=1, damping=2, frictionloss=3),
            apis=["MjcJointAPI"],
        ),
        joint(
            "Revolute",
            "K",
            "",
            "B",
            floats("newton", armature=1, damping=2, friction=3, velocityLimit=90),
        ),
    ).joints
    first, second = mujoco.axes[3], newton.axes[3]
    assert (first.drive, first.armature, *first.friction) == approx((0, 1, 3, 3, 2))
    assert (second.armature, *second.friction) == approx((1, 3, 3, 2 / DEGREE))
    assert (first.max_velocity, second.max_velocity) == approx((inf, 90 * DEGREE))


def test_frames_pass_through_the_named_prim(load):
    scene = load(
        prim("Xform", "Post", placed((1, 2, 3), (0, 0, 90), (2, 2, 2))),
        body(
            "A", placed((4, 0, 0), (90, 0, 0), (1, 2, 3)), prim("Xform", "Pin", placed((1, 1, 1)))
        ),
        joint(
            "Fixed",
            "J",
            "Post",
            "A/Pin",
            "point3f physics:localPos0 = (1, 0, 0)",
            "point3f physics:localPos1 = (0, 0, 1)",
            "quatf physics:localRot0 = (2, 2, 0, 0)",
        ),
    )
    (read,) = scene.joints
    assert read.bodies == [-1, 0]
    assert read.frames[:3] == approx([1, 4, 3])
    assert rotation(read.frames[3:7]) == approx(np.roll(np.eye(3), 1, axis=0), abs=1e-6)
    assert apply(scene.bodies[0].placed, read.frames[7:10]) == approx([5, -6, 2], abs=1e-5)


@pytest.mark.parametrize(
    ("limits", "axes", "is_ball"),
    [
        ({}, [0, 1, 2, 3, 4, 5], True),
        ({"transX": (1, -1), "transZ": (1, -1), "rotY": (-85, 30)}, [1, 3, 4, 5], False),
        ({"transY": (0, 0), "rotY": (-30, 86)}, [0, 1, 2, 3, 4, 5], True),
        ({"rotZ": (1, -1)}, [0, 1, 2, 3, 4], False),
    ],
)
def test_a_generic_joint_moves_where_it_is_not_locked(load, limits, axes, is_ball):
    lines = [
        floats(f"limit:{name}:physics", low=low, high=high) for name, (low, high) in limits.items()
    ]
    apis = [f"PhysicsLimitAPI:{name}" for name in limits]
    (read,) = load(body("A"), joint("", "J", "", "A", *lines, apis=apis)).joints
    assert (moving(read), read.is_ball) == (axes, is_ball)
    assert read.axes[4].limits == approx(np.multiply(limits.get("rotY", (-inf, inf)), DEGREE))


def test_spherical_and_distance_joints(load):
    ball, rope = load(
        bodies("AB"),
        joint(
            "Spherical",
            "J",
            "",
            "A",
            "token physics:axis = 'Z'",
            floats("physics", coneAngle0Limit=30),
        ),
        joint(
            "Distance",
            "K",
            "A",
            "B",
            floats("physics", minDistance=-1, maxDistance=2),
            floats(
                "physxPhysicsDistanceJoint", springEnabled=1, springStiffness=3, springDamping=4
            ),
            apis=["PhysxPhysicsDistanceJointAPI"],
        ),
        joint(
            "Fixed",
            "Off",
            "A",
            "B",
            "bool physics:jointEnabled = 0",
            floats("physics", breakForce=1),
        ),
    ).joints
    assert (moving(ball), ball.is_ball, ball.cone_axis) == ([3, 4, 5], 1, 2)
    assert ball.cone_angles == approx([inf, 30 * DEGREE])
    assert (rope.is_distance, rope.closes_loop, len(moving(rope))) == (1, 1, 6)
    assert (*rope.distance_limits, rope.distance_stiffness, rope.distance_damping) == (0, 2, 3, 4)


@pytest.mark.parametrize(
    ("prims", "expected"),
    [
        ([bodies("ABCDE"), hinges("DC", "DA", "CE")], "D: C:DC E:CE A:DA B:"),
        ([bodies("ABC"), hinges("AB", "BC", "C_")], "C:C_ B:BC A:AB"),
        ([bodies("AB"), hinges("_A", "AB"), joint("Fixed", "F", "", "B")], "B:F A:AB"),
        ([bodies("ABC"), hinges("CA", "AB", "BC")], "A: B:AB C:BC"),
        ([body("A"), body("B", apis=[ROOT]), hinges("AB")], "B: A:AB"),
        (
            [body("A"), body("B", KINEMATIC), body("C", KINEMATIC), hinges("_A", "AB", "CA")],
            "B: A:AB C:",
        ),
        (
            [
                bodies("AB"),
                joint("Fixed", "F", "A", "B", "bool physics:excludeFromArticulation = 1"),
            ],
            "A: B:",
        ),
    ],
)
def test_joints_form_a_forest(load, prims, expected):
    scene = load(*prims)
    assert outline(scene) == expected
    used = {read.joint for read in scene.bodies}
    assert [read.closes_loop for read in scene.joints] == [
        index not in used for index in range(len(scene.joints))
    ]
    for index, read in enumerate(scene.bodies):
        tree = scene.trees[read.tree]
        assert 0 <= index - tree.first_body < tree.body_count
        assert (read.parent == -1) == (index == tree.first_body) and read.parent < index
        assert read.joint == -1 or {*scene.joints[read.joint].bodies} == {index, read.parent}
    assert all(scene.bodies[collider.body].path == collider.path for collider in scene.colliders)


def test_articulation_roots_mark_trees(load):
    scene = load(
        prim(
            "Xform",
            "R",
            bodies("ABCD"),
            joint("Revolute", "J", "R/A", "R/B"),
            joint("Revolute", "K", "", "R/C"),
            "bool physxArticulation:enabledSelfCollisions = 0",
            apis=[ROOT, "PhysxArticulationAPI"],
        ),
        body("E"),
        joint("Fixed", "F", "", "E", apis=[ROOT]),
        body("G", "bool newton:selfCollisionEnabled = 0", apis=["NewtonArticulationRootAPI"]),
    )
    assert [tree.articulation for tree in scene.trees] == ["/R", "/R", "", "/F", "/G"]
    assert [tree.collides_with_itself for tree in scene.trees] == [0, 0, 1, 1, 0]


def terms(read):
    return [(term.joint, term.axis, approx(term.factor)) for term in read.terms]


def test_mimic_joints(load):
    physx, newton = load(
        bodies("ABC"),
        hinges("_A"),
        joint(
            "Prismatic",
            "J",
            "A",
            "B",
            targets("physxMimicJoint:rotZ:referenceJoint", "_A"),
            floats("physxMimicJoint:rotZ", gearing=2, offset=3),
            apis=["PhysxMimicJointAPI:rotZ"],
        ),
        joint(
            "Revolute",
            "K",
            "A",
            "C",
            targets("newton:mimicJoint", "_A"),
            floats("newton", mimicCoef0=10, mimicCoef1=-4),
            apis=["NewtonMimicAPI"],
        ),
    ).couplings
    assert (terms(physx), physx.offset) == ([(1, 0, 1), (0, 3, 2 / DEGREE)], 3)
    assert (terms(newton), newton.offset) == ([(2, 3, 1), (0, 3, 4)], approx(-10 * DEGREE))


def test_fixed_tendons_of_one_name_stay_in_their_branches(load):
    def root(name, first, second, *lines):
        return joint(
            "Revolute",
            name,
            first,
            second,
            "float[] physxTendon:t:gearing = [0.5]",
            *lines,
            apis=["PhysxTendonAxisRootAPI:t"],
        )

    spring = floats(
        "physxTendon:t",
        stiffness=1,
        damping=2,
        limitStiffness=3,
        offset=4,
        restLength=5,
        lowerLimit=-6,
    )
    first, second = load(
        bodies("ABCDE"),
        joint(
            "Prismatic",
            "BC",
            "B",
            "C",
            "float[] physxTendon:t:gearing = [-2]",
            apis=["PhysxTendonAxisAPI:t"],
        ),
        root("AB", "A", "B", spring),
        root("AD", "A", "D"),
        root("AE", "A", "E", "bool physxTendon:t:tendonEnabled = 0"),
    ).fixed_tendons
    assert (first.name, first.spring, first.rest_length, first.limits) == (
        "t",
        [1, 2, 3, 4],
        5,
        [-6, inf],
    )
    assert terms(first) == [(1, 3, 0.5 / DEGREE), (0, 0, -2)]
    assert terms(second) == [(2, 3, 0.5 / DEGREE)]


def attached(name, schema, parent, *lines):
    link = [
        targets("physxTendon:t:parentLink", parent),
        "token physxTendon:t:parentAttachment = 't'",
    ]
    return body(
        name, *(link if parent else []), *lines, apis=[f"PhysxTendonAttachment{schema}API:t"]
    )


def test_a_spatial_tendon_has_a_path_to_each_leaf(load):
    (tendon,) = load(
        attached("A", "Root", "", floats("physxTendon:t", stiffness=7)),
        attached(
            "B",
            "",
            "A",
            placed(scale=(1, 2, 3)),
            "point3f physxTendon:t:localPos = (1, 1, 1)",
            floats("physxTendon:t", gearing=2),
        ),
        attached("C", "Leaf", "B", floats("physxTendon:t", restLength=3, upperLimit=4)),
        attached("D", "Leaf", "A"),
        hinges("AB", "BC", "CD"),
    ).spatial_tendons
    long, short = tendon.paths
    assert tendon.spring == [7, 0, 0, 0]
    assert [(at.body, at.factor) for at in long.attachments] == [(0, 1), (1, 2), (2, 1)]
    assert long.attachments[1].position == [1, 2, 3]
    assert [at.body for at in short.attachments] == [0, 3]
    assert (long.rest_length, long.limits, short.rest_length) == (3, [-inf, 4], -1)


def test_a_cycle_of_attachments_is_refused(try_load):
    scene = try_load(attached("A", "Leaf", "B"), attached("B", "", "A"), hinges("AB"))
    assert '/A: the tendon\'s leaf "t" reaches no root' in scene.error
