"""The MuJoCo schemas as other tools write them, without the layer that heddle.convert adds."""

import pytest
from pytest import approx

import heddle
from support.worlds import World, ball, body, bystanders, floor, joint, prim, write_world

WHEEL = [
    body("Wheel", (0, 0, 1)),
    joint("Revolute", "Axle", (None, "Wheel"), ((0, 0, 1), (0, 0, 0))),
]
SERVO = [
    'uniform token mjc:biasType = "affine"',
    "uniform double[] mjc:biasPrm = [0, -1, -0.2]",
    "rel mjc:target = </Axle>",
]


def hinge(name, lines, schemas=("MjcJointAPI",)):
    lines = ["double mjc:damping = 0.2", *lines]
    return [
        body(name, (0, 0, 0)),
        joint("Revolute", f"{name}Axle", (None, name), lines=lines, schemas=schemas),
    ]


def scene(folder, *prims, settings=""):
    path = write_world(folder, *prims)
    path.write_text(
        path.read_text().replace(
            "vector3f physics:gravityD", f"{settings}\nvector3f physics:gravityD"
        )
    )
    return path


@pytest.mark.parametrize("crowd", [[], bystanders()], ids=["small", "wide"])
def test_a_servo_inherits_its_joints_range(device, tmp_path, crowd):
    limits = ["float physics:lowerLimit = -90", "float physics:upperLimit = 180"]
    axle = joint("Revolute", "Axle", (None, "Wheel"), lines=limits)
    servo = prim("MjcActuator", "Servo", [], [*SERVO, "double mjc:inheritRange = 0.5"])
    sim = World(
        scene(tmp_path, floor(), body("Wheel", (0, 0, 0)), axle, servo, *crowd), device=device
    )
    sim["actuator.controls"] = 9
    sim.run(2)
    assert sim["dof.positions"] == approx(3.14159 * (45 + 135 / 2) / 180, abs=1e-4)


def test_the_scene_gives_the_unit_of_angles_and_can_turn_contacts_off(device, tmp_path):
    leader = hinge("Leader", ["double mjc:stiffness = 2", "double mjc:springref = 0.5"])
    follows = ["rel mjc:target = </LeaderAxle>", "double mjc:coef0 = 0.1", "double mjc:coef1 = 0.5"]
    follower = hinge("Follower", follows, ["MjcJointAPI", "MjcEqualityJointAPI"])
    settings = 'token mjc:compiler:angle = "radian"\nbool mjc:flag:contact = 0'
    prims = [*leader, *follower, floor(), ball("Ball", (0, 0, 1))]
    sim = World(scene(tmp_path, *prims, settings=settings), device=device)
    sim.run(3)
    assert sim["dof.positions"] == approx([0.5, 0.35], abs=1e-4)
    assert sim["rigid.positions"][-1, 2] < -10


@pytest.mark.parametrize(("schemas", "dofs"), [([], 6), (["PhysxArticulationAPI"], 0)])
def test_a_bare_joint_to_the_world_anchors_only_a_physx_articulation(tmp_path, schemas, dofs):
    parts = [body("Base", (0, 0, 0)), joint("", "Root", ("Robot/Base", None))]
    path = scene(tmp_path, prim("Xform", "Robot", ["PhysicsArticulationRootAPI", *schemas], parts))
    assert World(path, device="cpu").bind("/Robot", "articulation_root_pose").dof_count == dofs


@pytest.mark.parametrize(
    ("kind", "lines", "words"),
    [
        (
            "MjcActuator",
            [*SERVO, "double mjc:ctrlRange:min = 1"],
            "must be less than mjc:ctrlRange",
        ),
        ("MjcActuator", [*SERVO, "double[] mjc:gear = [inf]"], "mjc:gear must hold finite"),
        ("MjcActuator", [*SERVO, 'token mjc:dynType = "muscle"'], "/A: an actuator does nothing"),
        ("MjcActuator", ["rel mjc:target = </Wheel>"], "/A: an actuator does nothing unless"),
        ("MjcActuator", [SERVO[0], SERVO[1].replace("-0.2", "1"), SERVO[2]], "damping ratio"),
        ("MjcTendon", ["rel mjc:path = </Axle>", "int[] mjc:path:indices = [1]"], "has 1 targets"),
        ("MjcTendon", [], "/A: a tendon is ignored"),
        (
            "MjcTendon",
            ["rel mjc:path = </Wheel>", 'token mjc:type = "fixed"'],
            "/A: a fixed tendon",
        ),
    ],
)
def test_what_is_wrong_or_not_honoured_is_named(tmp_path, kind, lines, words):
    with pytest.raises(heddle.Error, match=words):
        World(scene(tmp_path, *WHEEL, prim(kind, "A", [], lines)), device="cpu")
