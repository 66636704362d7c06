"""A URDF arm, converted and stepped beside MuJoCo."""

import mujoco
import numpy as np
import pytest
from pytest import approx

import heddle
from heddle.convert import scene_file
from support.worlds import World

pytestmark = pytest.mark.usefixtures("converters")

ROOT = "/arm"


def load(path, device, **options):
    sim = World(scene_file(path, **options), device=device, strict=False)
    assert not [line for line in sim.diagnostics() if "/Materials/" not in line]
    return sim


def test_it_falls_as_in_mujoco(device, arm):
    arm.write_text(arm.read_text().replace('velocity="3"', 'velocity="0"'))
    sim = load(arm, device)
    model = mujoco.MjModel.from_xml_path(str(arm))
    model.opt.timestep = 1e-3
    data = mujoco.MjData(model)
    assert sim["rigid.masses"][1:] == approx(model.body_mass[-6:])
    data.qpos[:] = sim["dof.positions"] = [0.4, 0.2, -0.5, 0.3, 0.02, -0.02]
    data.qvel[0], sim["dof.velocities"] = 2, [2]
    sim.step(0.2, substeps=200)
    mujoco.mj_step(model, data, 200)
    mujoco.mj_forward(model, data)
    assert data.qpos[1] > 0.5
    assert sim["dof.positions"][:4] == approx(data.qpos[:4], abs=1e-3)
    assert sim["rigid.positions"][1:5] == approx(data.xipos[-6:-2], abs=1e-3)


def test_drives_follow_targets_within_the_limits(device, arm):
    sim = load(arm, device, stiffness=3000, damping=200)
    assert sim["dof.max_forces"].tolist() == [60, 60, 40, 10, 30, 30]
    assert sim["dof.stiffnesses"] == approx([3000] * 5 + [0])
    goal = [2.5, -0.4, 0.5, -0.6, 0.03]
    sim.bind(ROOT, "articulation_dof_position_target").write(np.float32([[*goal, 0]]))
    speeds = np.abs(sim.record("dof.velocities", 2))
    assert speeds.max(0)[[0, 4]] == approx([3, 0.2], rel=1e-2)
    assert sim["dof.positions"] == approx([*goal, -0.03], abs=3e-3)


def test_too_little_effort_lets_it_sag(device, arm):
    arm.write_text(arm.read_text().replace('effort="60"', 'effort="1"'))
    sim = load(arm, device, stiffness=3000, damping=200)
    sim.run(1)
    assert sim["dof.positions"][1] == approx(1.5, abs=1e-3)


@pytest.mark.parametrize("floating", [False, True])
def test_the_base_is_fixed_unless_it_is_freed(device, arm, floating):
    sim = load(arm, device, floating=floating)
    root = sim.bind(ROOT, "articulation_root_pose")
    sim.step(0.1, substeps=100)
    assert root.is_fixed_base != floating
    assert root.read().numpy()[0, 2] == approx(-9.81 * 0.1**2 / 2 * floating, abs=1e-3)


def test_a_link_without_mass_weighs_nothing(arm):
    spacer = '<link name="gap"/><joint name="roll" type="continuous">'
    spacer += '<parent link="forearm"/><child link="gap"/></joint></robot>'
    text = arm.read_text().replace('<parent link="forearm"/>', '<parent link="gap"/>')
    arm.write_text(text.replace("</robot>", spacer))
    assert load(arm, "cpu")["rigid.masses"].sum() == approx(7.9, abs=1e-4)


def test_a_robot_and_a_model_are_referenced_side_by_side(device, arm, crane):
    stage = heddle.Stage()
    stage.reference("/Arm", arm)
    stage.reference("/Crane", crane)
    stage.set("/Crane.xformOp:translate", (3, 0, 0))
    sim = World(stage, device=device, strict=False)
    assert sim.bind("/Arm", "articulation_dof_position").read().numpy() == approx(0, abs=1e-6)
    positions = sim.bind("/Crane/Geometry/cart", "articulation_dof_position").read().numpy()
    assert positions[0, :4] == approx([0.05, 0, *np.radians([20, 15])], abs=1e-5)
    assert sim.bind("/Crane/**/*", "actuator_control").count == 10
