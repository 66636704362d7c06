"""Three robots of an outside corpus hold a pose, and are seen in it."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import heddle
from support.worlds import World

ROBOTS = Path(__file__).parents[3] / "shared/usd-corpus/newton-assets"

pytestmark = pytest.mark.skipif(not ROBOTS.exists(), reason="there is no corpus")


def load(file, device, eye, middle, ground=None):
    """The runtime, and a function that gives the share of pixels that have changed."""
    stage = heddle.Stage(ROBOTS / file)
    if ground is not None:
        stage.add_ground(ground)
    stage.add_light()
    (color,) = stage.add_camera(size=(96, 96), fov=50, position=eye, look_at=middle).values()
    sim = World(stage, device=device, strict=False)
    sim.refresh()
    before = sim.tensor(color).numpy().astype(int)

    def changed():
        sim.refresh()
        return (np.abs(sim.tensor(color).numpy() - before).max(-1) > 20).mean()

    return sim, changed


def settle(sim, seconds):
    for _ in range(60 * seconds):
        sim.step_physics()
    assert not sim["physics.diverged"] and not sim["physics.overflow"]
    assert np.abs(sim["rigid.linear_velocities"]).max() < 2e-3


def test_the_ur10_holds_a_pose(device):
    file = "universal_robots_ur10/usd/ur10_instanceable.usda"
    sim, changed = load(file, device, (1.6, -1.8, 1.2), (0.3, 0.1, 0.4))
    goal = np.float32([[0.6, -1.2, 1.0, -0.8, 0.9, 0.4]])
    targets = sim.bind("/ur10", "articulation_dof_position_target")
    assert targets.is_fixed_base
    targets.write(goal)
    settle(sim, 4)
    assert sim["dof.positions"] == approx(goal[0], abs=0.01)
    assert changed() > 0.03


def test_anymal_stands(device):
    file = "anybotics_anymal_d/usd/anymal_d.usda"
    sim, changed = load(file, device, (1.4, -1.7, 0.3), (0, 0, -0.3), ground=-0.75)
    targets = sim.bind("/anymal/base", "articulation_dof_position_target")
    bends = {"HAA": 0, "HFE": 0.5, "KFE": -1}
    goal = [bends[name[3:]] * (1 if name[1] == "F" else -1) for name in targets.dof_names]
    sim["dof.stiffnesses"], sim["dof.dampings"] = 800, 30
    targets.write(np.float32([goal]))
    feet = sim.bind_contacts("/anymal/*FOOT")
    settle(sim, 4)
    assert sim["dof.positions"] == approx(goal, abs=0.06)
    root = sim.bind("/anymal/base", "articulation_root_pose").read().numpy()[0]
    assert root[2] + 0.75 > 0.5 and abs(root[6]) > 0.999
    loads = feet.read_net_forces().numpy()[:, 2]
    assert loads.sum() == approx(9.81 * sim["rigid.masses"].sum(), rel=0.01) and loads.min() > 50
    assert changed() > 0.03


@pytest.mark.parametrize("by_controls", [True, False])
def test_the_shadow_hand_holds_a_pose(device, by_controls):
    file = "shadow_hand/usd_structured/left_shadow_hand.usda"
    sim, changed = load(file, device, (0.55, -0.2, 0.25), (0.32, 0, 0.02))
    targets = sim.bind("/left_shadow_hand/Geometry/lh_forearm", "articulation_dof_position_target")
    controls = sim.bind("/left_shadow_hand/Physics/*", "actuator_control")
    assert targets.dof_count == 24 and controls.count == 20
    pose = {
        "WRJ1": 0.2,
        "FFJ3": 0.9,
        "MFJ3": 0.5,
        "RFJ0": 1.4,
        "LFJ0": 2,
        "LFJ5": 0.3,
        "THJ4": 0.6,
        "THJ1": 0.5,
    }
    joints = [name[-4:] for name in targets.dof_names]
    actuators = [path[-4:] for path in controls.paths]
    # A tendon, named J0, moves the last two joints of a finger.
    gearing = np.float32(
        [
            [
                own == joint or (own[3] == "0" and joint in (own[:3] + "1", own[:3] + "2"))
                for joint in joints
            ]
            for own in actuators
        ]
    )
    goal = np.float32([pose.get(name, 0) for name in actuators])
    if by_controls:
        controls.write(goal)
    else:
        targets.write(((goal / gearing.sum(1)) @ gearing)[None])
    settle(sim, 4)
    # The servos are soft, so the hand sags until they bear its weight.
    assert gearing @ sim["dof.positions"] == approx(goal, abs=0.1)
    root = targets.paths[0]
    weight = sim.bind(root, "articulation_gravity_force").read().numpy()[0]
    assert sim["actuator.forces"] @ gearing == approx(weight, abs=0.011)
    assert changed() > 0.02
