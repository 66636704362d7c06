"""Runtime.profile: a step that reports each pass."""

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, luma, luma_scene, random_colors


def test_a_profile_is_a_step_that_names_its_passes(tmp_path, device):
    with heddle.Runtime(luma_scene(tmp_path), 3, device=device, strict=True) as sim:
        times = sim.profile()
        assert [time.name for time in times][-1] == "/Render/Test/Node"
        assert len({time.name for time in times}) == len(times) > 1
        assert all(time.seconds > 0 and time.launches > 0 for time in times)

        colors = random_colors(3, 4, 8)
        sim.feed(COLOR, colors)
        assert [time.name for time in sim.profile()] == ["/Render/Test/Node"]
        np.testing.assert_allclose(sim.tensor("Out").numpy()[..., 0], luma(colors), atol=1)

        assert sim.profile(products=[]) == []
        with pytest.raises(heddle.Error, match="there is no RenderProduct named 'Lost'"):
            sim.profile(products="Lost")


def test_earlier_frames_are_not_counted_as_physics(device):
    stage = heddle.Stage()
    stage.add_light()
    stage.set(stage.add_camera(size=(2, 2))["LdrColor"] + ".sourceName", "LdrColor:-1")
    with heddle.Runtime(stage, device=device) as sim:
        names = {time.name for time in sim.profile()}
    assert {"counting frames", "keeping frames"} < names and "physics" not in names


def test_a_pass_that_runs_in_each_substep_is_reported_once(device):
    stage = heddle.Stage()
    stage.define("/Box", "Cube", schemas=["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"])
    source = 'extern "C" __global__ void count(int *total) { if (threadIdx.x == 0) ++*total; }'
    with heddle.Runtime(stage, device=device) as sim:
        total = sim.buffer("total", shape=(1,), dtype="int32")
        sim.add_pass(
            source=source,
            entry="count",
            bindings={"total": "total"},
            groups=(1, 1, 1),
            stage="substep",
        )
        launches = {time.name: time.launches for time in sim.profile(substeps=5)}
        assert list(launches.values()) == [5, 5]
        assert list(launches)[1] == "physics"
        assert total.numpy()[0] == 5
