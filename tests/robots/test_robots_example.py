"""The example that builds a scene around a URDF arm."""

import functools
import runpy

import numpy as np
import pytest
from pytest import approx

import heddle

pytestmark = pytest.mark.usefixtures("converters")


def test_the_wrist_camera_sees_the_cube_until_the_arm_turns(device, arm, monkeypatch):
    monkeypatch.chdir(arm.parent)
    monkeypatch.setattr(heddle, "Runtime", functools.partial(heddle.Runtime, device=device))
    script = arm.with_name("run.py")
    assert len([line for line in script.read_text().splitlines()[1:] if line]) < 10
    made = runpy.run_path(str(script))
    sim = made["sim"]

    def contrast():
        """Between the middle of the picture, and the floor near its edge."""
        picture = sim.tensor(made["camera"]).numpy().astype(int)
        return np.abs(picture[:, 32, 32] - picture[:, 4, 32]).max(-1)

    assert (contrast() > 30).all()
    goal = np.zeros((16, 6), np.float32)
    goal[8:, 0] = 1.5
    sim.bind("/arm", "articulation_dof_position_target").write(goal)
    for _ in range(60):
        sim.step_physics()
    sim.refresh()
    assert sim.tensor("dof.positions").numpy() == approx(goal, abs=5e-3)
    assert (contrast()[:8] > 30).all() and (contrast()[8:] < 30).all()
    cube = sim.bind("/Cube", "rigid_body_pose").read().numpy()
    assert cube[:, :3] == approx(np.tile([0.39, 0, 0.025], (16, 1)), abs=1e-3)
