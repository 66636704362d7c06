"""Running a scene that has bodies."""

import numpy as np
import pytest

import heddle
from support.bodies import body_scene


def test_a_scene_without_products_saves_its_state(command, tmp_path, device):
    path = body_scene(tmp_path, None)
    options = ("--envs=2", "--frames=20", "--dt=0.02", "--substeps=3", "--solver-iterations=2")
    result = command("run", path, "--device", device, "--strict", "--format=npy", *options)
    assert "out/physics/rigid.positions.{0000..0019}.npy" in result.stdout
    with heddle.Runtime(path, 2, device=device, solver_iterations=2) as sim:
        for _ in range(20):
            sim.step(0.02, 3)
        for name in ("rigid.positions", "rigid.orientations", "dof.velocities"):
            saved = np.load(tmp_path / f"out/physics/{name}.0019.npy")
            np.testing.assert_array_equal(saved, sim.tensor(name).numpy())


def test_an_overflow_is_a_warning(command, tmp_path, device):
    arguments = ("run", body_scene(tmp_path, None), "--device", device, "--frames=40", "--as-is")
    result = command(*arguments, "--max-contacts=1")
    assert "warning" in result.stderr and "max_contacts" in result.stderr
    command(*arguments, "--max-contacts=1", "--strict", status=1)


@pytest.mark.parametrize("flag", ["--substeps", "--max-contacts", "--solver-iterations"])
@pytest.mark.parametrize("value", [0, 2**30])
def test_a_physics_option_out_of_range_is_wrong_usage(command, flag, value):
    assert f"{flag} cannot be '{value}'" in command("demo", flag, value, status=2).stderr
